"""Finding hidden edges with Kipf and Welling's graph auto-encoder: a pair's score is zᵢ · zⱼ."""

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
_WIDTH = 16
_FEWEST = 4


@dataclass(frozen=True, eq=False)
class Links(Task):
    """Items are pairs of nodes. In each role, half are edges (class 1) and half are not.

    ``graph`` has lost the edges that are held out, in both directions.
    """

    pairs: Array
    seed: int

    metric_title: ClassVar[str] = "AUC"
    redraws: ClassVar[bool] = True

    @classmethod
    def from_graph(cls, graph: Graph, share: float = DEFAULT_HIDDEN_SHARE, seed: int = 0) -> "Links":
        n, rng = graph.n_nodes, np.random.default_rng(seed)
        edges = rng.permutation(
            np.transpose(sp.triu(undirected_adjacency(graph), k=1).nonzero()).astype(np.int64)
        )
        gaps = n * (n - 1) // 2 - len(edges)
        if len(edges) < _FEWEST or gaps < 2:
            raise ExplorerError(
                _(
                    "To hide edges and look for them, a graph needs at least {n} edges, and two pairs of "
                    "nodes that are not joined.",
                    n=_FEWEST,
                )
            )
        held = min(max(2, round(share * len(edges))), gaps)
        roles = np.full(len(edges), Role.TRAIN)
        roles[:held], roles[: count_validation_edges(held)] = Role.TEST, Role.VALIDATION
        pairs = np.concatenate(
            [edges, _non_edges(n, edges, held, rng), _non_edges(n, edges[held:], len(edges) - held, rng)]
        )
        hidden = adjacency_matrix(n, *edges[:held].T)
        visible = replace(graph, adjacency=graph.adjacency - graph.adjacency.multiply(hidden))
        labels = np.repeat([1, 0], len(edges))
        name = TaskId(graph.fingerprint, "links", hidden_edges=held, seed=seed).fingerprint
        return cls(visible, labels, np.tile(roles, 2), _WIDTH, name, pairs, seed)

    def nodes(self, items: Array) -> Array:
        return np.arange(self.graph.n_nodes)

    def scores(self, outputs: Any, items: Array, step: int = 0) -> Any:
        """The two classes score 0 and zᵢ · zⱼ, so the softmax is the sigmoid of the product.

        Each step draws its non-edges anew. It knows only the visible graph, so it may draw a hidden edge.
        """
        pairs = self.pairs[items]
        if step:
            fresh, rng = self.labels[items] == 0, np.random.default_rng([self.seed, step])
            pairs[fresh] = _non_edges(self.graph.n_nodes, self._visible, int(fresh.sum()), rng)
        from torch.nn.functional import pad

        from gcn_core.learning.sparse_ops import Ends

        one, other = (Ends(ends, self.graph.n_nodes, outputs.device).gather(outputs) for ends in pairs.T)
        return pad((one * other).sum(dim=-1, keepdim=True), (1, 0))

    def metric(self, scores: Any, labels: Any) -> Any:
        """AUC: how often an edge outscores a non-edge. A tie counts half."""
        from torch import searchsorted

        edges, others = (scores[:, 1, labels[0] == label].contiguous() for label in (1, 0))
        others = others.sort().values
        beaten = searchsorted(others, edges) + searchsorted(others, edges, right=True)
        return (beaten.double() + 0 * edges).mean(dim=-1) / (2 * others.shape[1])  # NaN stays NaN

    def verdicts(self, scores: Array) -> tuple[Array, Array]:
        """A pair counts as an edge if it is in the upper half of its role. With that goes its score."""
        products, taken = scores[:, 1], np.zeros(len(scores), int)
        for items in map(self.items, (Role.TRAIN, Role.VALIDATION, Role.TEST)):
            taken[items] = products[items] > np.median(products[items])
        return taken, products

    def baseline(self, role: Role) -> float:
        """The AUC of scoring a pair by its common neighbours in the visible graph."""
        from scipy.stats import mannwhitneyu

        items = self.items(role)
        counts, is_edge = self.common_neighbours(self.pairs[items]), self.labels[items] == 1
        wins = mannwhitneyu(counts[is_edge], counts[~is_edge], method="asymptotic").statistic
        return float(wins / is_edge.sum() ** 2)

    def common_neighbours(self, pairs: Array) -> Array:
        joined = adjacency_matrix(self.graph.n_nodes, *self._visible.T)
        return joined[pairs[:, 0]].multiply(joined[pairs[:, 1]]).sum(axis=1).astype(int)

    @cached_property
    def _visible(self) -> Array:
        return self.pairs[(self.split == Role.TRAIN) & (self.labels == 1)]


def count_validation_edges(hidden: int) -> int:
    """How many of the hidden edges are for validation. The others are for the test."""
    return max(1, round(hidden / 3))


def _non_edges(n: int, edges: Array, count: int, rng: np.random.Generator) -> Array:
    """Pairs i < j at random, with none twice unless there are too few. Pair number j (j − 1) / 2 + i."""
    total = n * (n - 1) // 2
    drawn = rng.choice(total, min(total, count + len(edges)), replace=False)
    numbers = np.resize(drawn[~np.isin(drawn, edges[:, 1] * (edges[:, 1] - 1) // 2 + edges[:, 0])], count)
    j = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(np.int64)
    return np.column_stack([numbers - j * (j - 1) // 2, j])
