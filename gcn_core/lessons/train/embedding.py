"""A trained model's embedding in two dimensions."""

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import aligned_pca

#: With fewer rows than this, t-SNE has no neighbourhoods to keep.
_MIN_TSNE_ROWS = 8


def tsne(h: Array) -> tuple[Array, bool]:
    """Return the rows of ``h`` in two dimensions, and whether t-SNE placed them.

    The result is seeded. A handful of rows, or rows that are all equal, are shown on their principal axes.
    """
    h = np.nan_to_num(h.astype(float), nan=0, posinf=0, neginf=0)
    start = aligned_pca(h, None)
    if len(h) < _MIN_TSNE_ROWS or not start.std():
        return start, False
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(h) - 1) / 3)
    method = TSNE(perplexity=perplexity, init=1e-4 * start / start.std(), max_iter=400, random_state=0)
    return method.fit_transform(h / abs(h).max()), True


def decision_regions(plane: Array, box: Array) -> list[Array]:
    """Return, for each class, the polygon in which its score is the highest.

    Parameters
    ----------
    plane
        Shape (3, n_classes). The scores at a point are ``[x, y, 1] @ plane``.
    box
        The ends of the axes, as ``[[left, right], [low, high]]``.

    Returns
    -------
    list of Array
        Each of shape (4 + n_classes, 2). The last corner is repeated to give all polygons that many, so
        that a player can move between them.
    """
    (left, right), (low, high) = box
    class_planes = np.nan_to_num(plane.T.astype(float), posinf=0, neginf=0)
    n_corners = 4 + len(class_planes)
    regions = []
    for own in class_planes:
        corners = np.array([(left, low, 1), (right, low, 1), (right, high, 1), (left, high, 1)])
        for other in class_planes:
            corners = _clip_polygon(corners, own - other)
        if not len(corners):
            corners = np.array([(left, low, 1)])
        padded = np.minimum(np.arange(n_corners), len(corners) - 1)
        regions.append(corners[padded, :2])
    return regions


def _clip_polygon(corners: Array, half_plane: Array) -> Array:
    """Return the part of a convex polygon where ``corner @ half_plane >= 0``. A corner is [x, y, 1]."""
    heights = corners @ half_plane
    kept = []
    for i, corner in enumerate(corners):
        is_inside = heights[i] >= 0
        if is_inside != (heights[i - 1] >= 0):
            crossing = corner + (corners[i - 1] - corner) * heights[i] / (heights[i] - heights[i - 1])
            kept.append(crossing)
        if is_inside:
            kept.append(corner)
    return np.reshape(kept, (-1, 3))
