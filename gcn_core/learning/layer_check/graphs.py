"""The small graphs that a layer is tried on.

None has a self-loop, because textbooks differ on whether A + I doubles a loop that is already there.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph
from gcn_core.maths.operators import build_operator


@dataclass(frozen=True)
class SmallGraph:
    """A graph as a layer is given it, in which the order of the edges counts.

    Attributes
    ----------
    n_nodes
        The nodes are numbered from 0.
    edges
        Pairs (sender, receiver). An undirected edge is there once in each direction.
    weights
        One for each pair, or None for a graph without weights.
    """

    n_nodes: int
    edges: tuple[tuple[int, int], ...]
    weights: tuple[float, ...] | None = None

    @property
    def adjacency(self) -> Array:
        """The dense matrix A, whose entry (i, j) is the weight with which j sends to i."""
        matrix = np.zeros((self.n_nodes, self.n_nodes))
        for position, (sender, receiver) in enumerate(self.edges):
            matrix[receiver, sender] = self.weights[position] if self.weights else 1
        return matrix

    @property
    def directed(self) -> bool:
        """Whether some edge has no edge that leads back."""
        return any((receiver, sender) not in self.edges for sender, receiver in self.edges)

    @property
    def a_hat(self) -> Array:
        """The dense matrix Â of a GCN."""
        return build_operator(self.to_graph()).matrix.toarray()

    def to_graph(self) -> Graph:
        """Return it as a `Graph`, whose nodes are named by their numbers."""
        ids = tuple(str(node) for node in range(self.n_nodes))
        return Graph(ids, sp.csr_array(self.adjacency), self.directed)

    def with_edge_order(self, order: Iterable[int]) -> "SmallGraph":
        """Return the same unweighted graph, with its edges listed in another order."""
        return replace(self, edges=tuple(self.edges[position] for position in order))

    def renumbered(self, new_numbers: Sequence[int]) -> "SmallGraph":
        """Return the same graph, in which node i has the number ``new_numbers[i]``."""
        edges = tuple((new_numbers[sender], new_numbers[receiver]) for sender, receiver in self.edges)
        return replace(self, edges=edges)


def undirected(n_nodes: int, pairs: Sequence[tuple[int, int]], weights: Sequence[float] = ()) -> SmallGraph:
    """Return the graph that joins these pairs in both directions, with its edges sorted as in PyG."""
    weight_of = {}
    for position, (one, other) in enumerate(pairs):
        weight_of[one, other] = weight_of[other, one] = weights[position] if weights else 1.0
    edges = tuple(sorted(weight_of))
    if not weights:
        return SmallGraph(n_nodes, edges)
    return SmallGraph(n_nodes, edges, tuple(weight_of[edge] for edge in edges))


def disjoint_pairs(n_pairs: int) -> SmallGraph:
    """Return the graph that joins node 0 to node 1, node 2 to node 3, and so on."""
    return undirected(2 * n_pairs, [(2 * pair, 2 * pair + 1) for pair in range(n_pairs)])


_UNEVEN_PAIRS = [(0, 3), (1, 2), (1, 3), (1, 5), (2, 3), (3, 4), (3, 6), (5, 6)]

SINGLE_NODE = undirected(1, [])
PAIR = disjoint_pairs(1)
PATH = undirected(3, [(0, 1), (1, 2)])
STAR = undirected(4, [(0, 1), (0, 2), (0, 3)])
TRIANGLE_WITH_TAIL = undirected(4, [(0, 1), (0, 2), (0, 3), (2, 3)])
#: Its degrees are 1, 2, 3 and 5, so no two ways to normalise agree on it.
UNEVEN = undirected(7, _UNEVEN_PAIRS)
UNEVEN_WEIGHTED = undirected(7, _UNEVEN_PAIRS, [2, 0.5, 3, 1.5, 4, 0.75, 2.5, 1])
WEIGHTED_PAIR = undirected(2, [(0, 1)], [3])
WEIGHTED_PATH = undirected(3, [(0, 1), (1, 2)], [3, 1])
ARROW = SmallGraph(2, ((0, 1),))
#: Every node sends and receives, so no way to count degrees gives 0.
DIRECTED_CYCLE = SmallGraph(4, ((0, 1), (1, 2), (2, 3), (3, 0)))
#: A layer that counts the nodes by the highest number in the edge list misses only the first one's.
WITH_ISOLATED_NODE = (undirected(3, [(0, 1)]), undirected(3, [(1, 2)]))

#: A layer must match a rule on these. They have no isolated node, which is checked by itself.
PROBE_GRAPHS = (UNEVEN, TRIANGLE_WITH_TAIL)
#: The graphs on which a mistake is shown, from the smallest up.
EXAMPLE_GRAPHS = (SINGLE_NODE, PAIR, PATH, STAR, TRIANGLE_WITH_TAIL, UNEVEN)
