"""A trained model's last layer in two dimensions."""

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.graphs.projection import aligned


def tsne(h: Array) -> tuple[Array, bool]:
    """Seeded; and whether it is t-SNE. A handful of rows, or all the same, are shown by principal axes."""
    h = np.nan_to_num(h.astype(float), nan=0, posinf=0, neginf=0)
    start = aligned(h, None)
    if len(h) < 8 or not start.std():
        return start, False
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(h) - 1) / 3)
    method = TSNE(perplexity=perplexity, init=1e-4 * start / start.std(), max_iter=400, random_state=0)
    return method.fit_transform(h / abs(h).max()), True
