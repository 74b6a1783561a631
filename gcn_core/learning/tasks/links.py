"""The task of finding hidden edges. As in Kipf and Welling's graph auto-encoder, a pair scores zᵢ · zⱼ."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph, Role, adjacency_matrix
from gcn_core.graphs.structure import undirected_adjacency
from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.learning.tasks.task import Task
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.translation import _

#: The share of the edges that is hidden: a third of it for validation, and the rest for the test.
DEFAULT_HIDDEN_SHARE = 0.15
_EMBEDDING_WIDTH = 16
_MIN_EDGES = 4
_EDGE = 1
_NON_EDGE = 0


@dataclass(frozen=True, eq=False)
class Links(Task):
    """A task whose items are pairs of nodes. In each role, half are edges (class 1) and half are not.

    ``graph`` lacks the edges that are held out, in both directions.

    Attributes
    ----------
    pairs
        The nodes i < j of each item, of shape (items, 2).
    seed
        The seed that chooses the hidden edges and the non-edges.
    """

    pairs: Array
    seed: int

    metric_title: ClassVar[str] = "AUC"
    resamples_items: ClassVar[bool] = True

    @classmethod
    def from_graph(cls, graph: Graph, share: float = DEFAULT_HIDDEN_SHARE, seed: int = 0) -> "Links":
        """Hide this share of the graph's edges, and match every edge with a random non-edge."""
        n = graph.n_nodes
        rng = np.random.default_rng(seed)
        upper_triangle = sp.triu(undirected_adjacency(graph), k=1)
        edges = rng.permutation(np.transpose(upper_triangle.nonzero()).astype(np.int64))
        n_non_edges = _count_pairs(n) - len(edges)
        if len(edges) < _MIN_EDGES or n_non_edges < 2:
            raise ExplorerError(
                _(
                    "To hide edges and look for them, a graph needs at least {n} edges, and two pairs of "
                    "nodes that are not joined.",
                    n=_MIN_EDGES,
                )
            )

        n_hidden = min(max(2, round(share * len(edges))), n_non_edges)
        roles = np.full(len(edges), Role.TRAIN)
        roles[:n_hidden] = Role.TEST
        roles[: count_validation_edges(n_hidden)] = Role.VALIDATION
        hidden_edges = edges[:n_hidden]
        visible_edges = edges[n_hidden:]
        held_out_non_edges = _sample_non_edges(adjacency_matrix(n, *edges.T), n_hidden, rng)
        training_non_edges = _sample_non_edges(adjacency_matrix(n, *visible_edges.T), len(visible_edges), rng)

        is_hidden = adjacency_matrix(n, *hidden_edges.T)
        visible_adjacency = graph.adjacency - graph.adjacency.multiply(is_hidden)
        return cls(
            replace(graph, adjacency=visible_adjacency),
            labels=np.repeat([_EDGE, _NON_EDGE], len(edges)),
            split=np.tile(roles, 2),
            n_outputs=_EMBEDDING_WIDTH,
            fingerprint=TaskId(graph.fingerprint, "links", hidden_edges=n_hidden, seed=seed).fingerprint,
            pairs=np.concatenate([edges, held_out_non_edges, training_non_edges]),
            seed=seed,
        )

    def nodes(self, items: Array) -> Array:
        """Return all nodes, because a step may draw any pair as a non-edge."""
        return np.arange(self.graph.n_nodes)

    def scores(self, outputs: Any, items: Array, step: int = 0) -> Any:
        """Score the two classes as 0 and zᵢ · zⱼ, so that the softmax is the sigmoid of the product.

        Each training step draws new non-edges. It knows only the visible graph, so it may draw a hidden edge.
        """
        from torch.nn.functional import pad

        from gcn_core.learning.sparse_ops import pair_products

        pairs = self.pairs.take(items, axis=0)
        if step:
            non_edges = np.flatnonzero(self.labels[items] == _NON_EDGE)
            rng = np.random.default_rng([self.seed, step])
            pairs[non_edges] = _sample_non_edges(self._visible_adjacency, len(non_edges), rng)
        # In memory the pairs are the last axis, which is how the loss takes them.
        return pad(pair_products(outputs, pairs)[:, None], (0, 0, 1, 0)).mT

    def metric(self, scores: Any, labels: Any) -> Any:
        """Return each seed's AUC, which is how often an edge outscores a non-edge. A tie counts half."""
        import torch

        # NumPy sorts ten times as fast as torch does on the CPU.
        is_edge = labels[0].cpu().numpy() == _EDGE
        aucs = [_auc(products[is_edge], products[~is_edge]) for products in scores[:, _EDGE].cpu().numpy()]
        return torch.tensor(aucs, dtype=torch.float64, device=scores.device)

    def predict(self, scores: Array) -> tuple[Array, Array]:
        """Return each pair's class and its score. A pair counts as an edge in the upper half of its role."""
        products = scores[:, _EDGE]
        predicted = np.zeros(len(scores), int)
        for role in (Role.TRAIN, Role.VALIDATION, Role.TEST):
            items = self.items(role)
            predicted[items] = products[items] > np.median(products[items])
        return predicted, products

    def baseline(self, role: Role) -> float:
        """Return the AUC of scoring each pair by its common neighbours in the visible graph."""
        items = self.items(role)
        counts = self.common_neighbours(self.pairs[items])
        is_edge = self.labels[items] == _EDGE
        return _auc(counts[is_edge], counts[~is_edge])

    def common_neighbours(self, pairs: Array) -> Array:
        """Count the common neighbours in the visible graph for each of these pairs, of shape (pairs, 2)."""
        adjacency = self._visible_adjacency
        is_common = adjacency[pairs[:, 0]].multiply(adjacency[pairs[:, 1]])
        return is_common.sum(axis=1).astype(int)

    @cached_property
    def _visible_adjacency(self) -> sp.csr_array:
        edges = self.pairs[(self.split == Role.TRAIN) & (self.labels == _EDGE)]
        return adjacency_matrix(self.graph.n_nodes, *edges.T)


def count_validation_edges(hidden: int) -> int:
    """Return how many of the hidden edges are for validation. The others are for the test."""
    return max(1, round(hidden / 3))


def _count_pairs(n: Any) -> Any:
    """Count the pairs i < j among n nodes. It takes an integer or an array of them."""
    return n * (n - 1) // 2


def _sample_non_edges(adjacency: sp.csr_array, count: int, rng: np.random.Generator) -> Array:
    """Draw pairs i < j that a symmetric matrix does not join. None comes twice, unless there are too few."""
    n_pairs = _count_pairs(adjacency.shape[0])
    n_edges = adjacency.nnz // 2
    numbers = rng.choice(n_pairs, min(n_pairs, count + n_edges), replace=False)
    # The pair (i, j) has the number j (j − 1) / 2 + i.
    j = ((1 + np.sqrt(1 + 8 * numbers)) / 2).astype(np.int64)
    i = numbers - _count_pairs(j)
    kept = np.resize(np.flatnonzero(adjacency[i, j] == 0), count)
    return np.column_stack([i[kept], j[kept]])


def _auc(edge_scores: Array, non_edge_scores: Array) -> float:
    """Return how often an edge outscores a non-edge. It is NaN without edges, or for a diverged model."""
    if not len(edge_scores) or not np.isfinite(edge_scores).all():
        return np.nan
    edges = np.sort(edge_scores)  # This only makes the search faster.
    non_edges = np.sort(non_edge_scores)
    n_below = np.searchsorted(non_edges, edges)
    n_below_or_tied = np.searchsorted(non_edges, edges, side="right")
    return float((n_below + n_below_or_tied).mean() / (2 * len(non_edges)))
