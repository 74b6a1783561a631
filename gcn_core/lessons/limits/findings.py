"""What a shuffle changes, and what tells two graphs apart. Both are measured."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist

from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.limits.pairs import name_stem, names_suggest_features
from gcn_core.maths.isomorphism import is_isomorphic
from gcn_core.maths.operators import build_operator
from gcn_core.maths.refinement import AGGREGATORS, refine_colours, untrained_embeddings

#: Embeddings, whose entries lie within ±1, count as equal if they are closer than this.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class ShuffledLayer:
    """One layer, H = ÂXW, computed on a graph and again with its nodes in another order."""

    #: For each new place, the node that stands there.
    order: Array
    #: The graph in the new order.
    graph: Graph
    #: H in the original order.
    before: Array
    #: H of the shuffled graph.
    after: Array
    #: How many entries of A differ.
    n_changed_entries: int
    #: The most by which an entry of a node's output differs, relative to the largest entry.
    relative_error: float

    @classmethod
    def of(cls, graph: Graph, x: Array, weight: Array, norm: str, loops: bool, seed: int) -> "ShuffledLayer":
        """Shuffle the nodes by this seed, and compute both layers. The seed 0 leaves the order as it is."""
        order = np.arange(graph.n_nodes)
        if seed:
            drawn = np.random.default_rng(seed).permutation(graph.n_nodes)
            # A few nodes often come out in the order that they had, which would show nothing.
            order = np.roll(order, 1) if np.array_equal(drawn, order) else drawn
        shuffled = graph.subgraph(order)
        before = build_operator(graph, norm, self_loops=loops).matrix @ x @ weight
        after = build_operator(shuffled, norm, self_loops=loops).matrix @ x[order] @ weight
        n_changed_entries = (graph.adjacency != shuffled.adjacency).nnz
        relative_error = float(abs(after - before[order]).max() / (abs(before).max() or 1))
        return cls(order, shuffled, before, after, n_changed_entries, relative_error)


@dataclass(frozen=True, eq=False)
class EmbeddingComparison:
    """Whether the embeddings of two graphs' nodes tell the graphs apart."""

    #: A row for each node of both graphs, the left graph's first.
    h: Array
    #: For each node, whether no node of the other graph has its embedding.
    is_unmatched: Array
    #: "apart" if some node is unmatched. Otherwise "count" if the graphs have an embedding different numbers
    #: of times, and "same" if they do not.
    verdict: Literal["apart", "count", "same"]

    @classmethod
    def of(cls, h: Array, n_left: int) -> "EmbeddingComparison":
        """Compare the first ``n_left`` rows of ``h`` with the others."""
        first_equal_row = (cdist(h, h, "chebyshev") < _ROUNDING).argmax(axis=1)
        left = Counter(first_equal_row[:n_left].tolist())
        right = Counter(first_equal_row[n_left:].tolist())
        is_unmatched = np.isin(first_equal_row, list(left.keys() ^ right.keys()))
        if left == right:
            return cls(h, is_unmatched, "same")
        return cls(h, is_unmatched, "apart" if is_unmatched.any() else "count")


@dataclass(frozen=True, eq=False)
class RefinementRound:
    """Two graphs after k rounds of colour refinement, and after k layers of each aggregator."""

    #: The colour of each node of both graphs, the left graph's first.
    colours: Array
    #: How many nodes of each colour the left graph has, and how many the right has.
    colour_counts: tuple[Array, Array]
    #: The embeddings, by aggregator.
    comparisons: dict[str, EmbeddingComparison]
    #: Whether the two are one graph with its nodes renamed. None if the search for a renaming gave up.
    are_isomorphic: bool | None

    @property
    def counts_differ(self) -> bool:
        """Whether the Weisfeiler–Leman test has told the graphs apart by this round."""
        return not np.array_equal(*self.colour_counts)

    @classmethod
    def all_of(
        cls, left: Graph, right: Graph, seed: int, letter_features: bool | None = None
    ) -> list["RefinementRound"]:
        """Return the rounds up to the first that splits no colour, after which no round will.

        All nodes start with one colour or, with ``letter_features``, with one for each stem of a name. None
        leaves that choice to the names.
        """
        if letter_features is None:
            letter_features = names_suggest_features(left, right)
        features = [name_stem(name) if letter_features else "" for name in (*left.ids, *right.ids)]
        adjacency = block_diag(left.adjacency.toarray(), right.adjacency.toarray())
        n = left.n_nodes
        colourings = refine_colours(adjacency, np.array(features))
        are_isomorphic = is_isomorphic(adjacency[:n, :n], adjacency[n:, n:], colourings[0])
        layers = {}
        for aggregator in AGGREGATORS:
            embeddings = untrained_embeddings(adjacency, colourings[0], aggregator, seed)
            layers[aggregator] = list(islice(embeddings, len(colourings)))

        rounds = []
        for k, colours in enumerate(colourings):
            n_colours = colours.max() + 1
            left_counts = np.bincount(colours[:n], minlength=n_colours)
            right_counts = np.bincount(colours[n:], minlength=n_colours)
            comparisons = {name: EmbeddingComparison.of(layers[name][k], n) for name in AGGREGATORS}
            rounds.append(cls(colours, (left_counts, right_counts), comparisons, are_isomorphic))
        return rounds


@dataclass(frozen=True)
class FirstDifference:
    """The first round in which the Weisfeiler–Leman test tells two graphs apart."""

    round: int
    #: How many nodes of each graph have the colour whose counts differ most in that round.
    n_left: int
    n_right: int

    @classmethod
    def of(cls, rounds: Sequence[RefinementRound]) -> "FirstDifference | None":
        """Find that round, or return None if the counts are the same in every round."""
        for k, current in enumerate(rounds):
            if current.counts_differ:
                left_counts, right_counts = current.colour_counts
                colour = abs(left_counts - right_counts).argmax()
                return cls(k, int(left_counts[colour]), int(right_counts[colour]))
        return None
