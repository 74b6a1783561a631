"""What a shuffle changes, and what tells two graphs apart. Both are measured."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist

from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.limits.pairs import node_kind
from gcn_core.maths.isomorphism import is_isomorphic
from gcn_core.maths.operators import build_operator
from gcn_core.maths.refinement import AGGREGATORS, refine_colours, untrained_embeddings

#: Embeddings, whose entries lie within ±1, are the same if they are closer than this.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class ShuffledLayer:
    """One layer, computed anew on the graph with its nodes in another order.

    Attributes:
        order: Which node stands in each new place.
        changed: How many entries of A differ.
        gap: The most by which an entry of a node's output differs, relative to the largest.
    """

    order: Array
    graph: Graph
    before: Array
    after: Array
    changed: int
    gap: float

    @classmethod
    def of(cls, graph: Graph, x: Array, weight: Array, norm: str, loops: bool, seed: int) -> "ShuffledLayer":
        """The seed 0 leaves the order as it is."""
        order = np.random.default_rng(seed).permutation(graph.n_nodes) if seed else np.arange(graph.n_nodes)
        other = graph.subgraph(order)
        before, after = (
            build_operator(each, norm, self_loops=loops).matrix @ rows @ weight
            for each, rows in ((graph, x), (other, x[order]))
        )
        gap = float(abs(after - before[order]).max() / (abs(before).max() or 1))
        return cls(order, other, before, after, (graph.adjacency != other.adjacency).nnz, gap)


@dataclass(frozen=True, eq=False)
class EmbeddingComparison:
    """Embeddings of both graphs' nodes, the left one's first.

    They tell the graphs ``apart`` if some node has no like in the other graph. Otherwise there may be other
    numbers of each, so that only a ``count`` tells.
    """

    h: Array
    #: Which nodes have no like in the other graph.
    alone: Array
    verdict: Literal["apart", "count", "same"]

    @classmethod
    def of(cls, h: Array, n_left: int) -> "EmbeddingComparison":
        like = (cdist(h, h, "chebyshev") < _ROUNDING).argmax(axis=1)
        left, right = Counter(like[:n_left].tolist()), Counter(like[n_left:].tolist())
        alone = np.isin(like, list(left.keys() ^ right.keys()))
        return cls(h, alone, "same" if left == right else "apart" if alone.any() else "count")


@dataclass(frozen=True, eq=False)
class RefinementRound:
    """So many rounds of colour refinement, beside as many layers of each aggregator."""

    colours: Array
    #: How many nodes of each colour the left graph has, and the right.
    tallies: tuple[Array, Array]
    comparisons: dict[str, EmbeddingComparison]
    #: Whether the two are one graph with its nodes renamed. None if the search for a renaming gave up.
    same_graph: bool | None

    @property
    def counts_differ(self) -> bool:
        return not np.array_equal(*self.tallies)

    @classmethod
    def all_of(cls, left: Graph, right: Graph, seed: int) -> list["RefinementRound"]:
        """Up to the first round that splits no colour, after which no round will."""
        adjacency, n = block_diag(left.adjacency.toarray(), right.adjacency.toarray()), left.n_nodes
        rounds = refine_colours(adjacency, np.array([node_kind(name) for name in (*left.ids, *right.ids)]))
        same_graph = is_isomorphic(adjacency[:n, :n], adjacency[n:, n:], rounds[0])
        layers = {
            name: list(islice(untrained_embeddings(adjacency, rounds[0], name, seed), len(rounds)))
            for name in AGGREGATORS
        }

        def tally(colours: Array, part: slice) -> Array:
            return np.bincount(colours[part], minlength=colours.max() + 1)

        return [
            cls(
                colours,
                (tally(colours, slice(n)), tally(colours, slice(n, None))),
                {name: EmbeddingComparison.of(each[k], n) for name, each in layers.items()},
                same_graph,
            )
            for k, colours in enumerate(rounds)
        ]
