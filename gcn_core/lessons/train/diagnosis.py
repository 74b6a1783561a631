"""Where a trained model is right and wrong."""

import numpy as np

from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.graphs.projection import aligned

_DEGREE_BINS = (0, 2, 3, 5, 10, 30, 100)


def judged_nodes(graph: Graph) -> tuple[Array, str]:
    """The test nodes, or all labelled ones where there are none; and what to call them."""
    test = np.flatnonzero(with_split(graph).split == Role.TEST)
    return (test, "test") if len(test) else (np.flatnonzero(graph.labels != NO_LABEL), "labelled")


def confusion(labels: Array, predicted: Array, n_classes: int) -> Array:
    """Entry (t, p) counts the nodes of class t that were taken for class p."""
    return np.bincount(labels * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def accuracy_by_degree(neighbours: Array, correct: Array) -> list[tuple[str, float, int]]:
    """For each range of degrees that occurs: its name, its accuracy and its number of nodes."""
    bins, rows = np.digitize(neighbours, _DEGREE_BINS), []
    for number in np.unique(bins):
        own = bins == number
        low, high = neighbours[own].min(), neighbours[own].max()
        rows.append(
            (str(low) if low == high else f"{low}–{high}", float(correct[own].mean()), int(own.sum()))
        )
    return rows


def tsne(h: Array) -> Array:
    """Seeded. What t-SNE cannot take, a handful of rows or all the same, is shown by its principal axes."""
    h = np.nan_to_num(h.astype(float), nan=0, posinf=0, neginf=0)
    start = aligned(h, None)
    if len(h) < 8 or not start.std():
        return start
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(h) - 1) / 3)
    method = TSNE(perplexity=perplexity, init=1e-4 * start / start.std(), max_iter=400, random_state=0)
    return method.fit_transform(h / abs(h).max())
