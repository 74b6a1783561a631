"""A trained model's embedding in two dimensions."""

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import aligned_pca


def tsne(h: Array) -> tuple[Array, bool]:
    """Seeded; and whether it is t-SNE. A handful of rows, or all the same, are shown by principal axes."""
    h = np.nan_to_num(h.astype(float), nan=0, posinf=0, neginf=0)
    start = aligned_pca(h, None)
    if len(h) < 8 or not start.std():
        return start, False
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(h) - 1) / 3)
    method = TSNE(perplexity=perplexity, init=1e-4 * start / start.std(), max_iter=400, random_state=0)
    return method.fit_transform(h / abs(h).max()), True


def decision_regions(plane: Array, box: Array) -> list[Array]:
    """For each class, the polygon in which its score [x, y, 1]·plane is highest. ``box`` has the axes' ends.

    All have as many corners, so that a player can move between them.
    """
    (left, right), (low, high) = box
    regions = []
    for own in np.nan_to_num(plane.T.astype(float), posinf=0, neginf=0):
        corners = np.array([(left, low, 1), (right, low, 1), (right, high, 1), (left, high, 1)])
        for other in np.nan_to_num(plane.T.astype(float), posinf=0, neginf=0):
            lead, kept = corners @ (own - other), []
            for i in range(len(corners)):
                if (lead[i - 1] >= 0) != (lead[i] >= 0):
                    kept.append(
                        corners[i] + (corners[i - 1] - corners[i]) * lead[i] / (lead[i] - lead[i - 1])
                    )
                kept += [corners[i]] * bool(lead[i] >= 0)
            corners = np.reshape(kept, (-1, 3))
        corners = corners if len(corners) else np.array([(left, low, 1)])
        regions.append(corners[np.minimum(np.arange(4 + plane.shape[1]), len(corners) - 1), :2])
    return regions
