"""A graph as an electrical network, in which an edge of weight w is a resistor of 1/w.

With the Laplacian L = D − A, its pseudoinverse L⁺, and b = eᵤ − eᵥ:

    R(u, v) = bᵀ L⁺ b                       the effective resistance
    n ‖L⁺ b‖² / (1/w + R(u, v))             by how much a new edge u–v lowers the sum of R over all pairs

The second follows from the Sherman–Morrison formula. Black et al. (2023) add edges by that criterion.
The graph must be connected and undirected. Self-loops play no part.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import inv
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import splu

from gcn_core.graphs.graph import Array

#: Gains that differ by less than this share are equal but for rounding.
_TIE = 1e-9
#: Rounding cannot make a current of 1 look smaller than this.
_NEARLY_ALL = 0.99
#: The search for the best shortcut takes this many nodes at a time.
_BLOCK_SIZE = 128


class UnitCurrent(NamedTuple):
    """A current of 1 that enters the graph at one node and leaves it at another."""

    #: The effective resistance, which is the voltage between the two nodes.
    resistance: float
    #: The edges, in an array of shape (edges, 2) with the lower index first.
    edges: Array
    #: The size of the current in each edge, from 0 to 1.
    currents: Array


class BestShortcut(NamedTuple):
    """The new edge that lowers the total effective resistance most."""

    #: The lower index comes first.
    ends: tuple[int, int]
    #: The sum of the effective resistances of all pairs of nodes, without the new edge and with it.
    total_before: float
    total_after: float


def unit_current(adjacency: sp.csr_array, source: int, sink: int) -> UnitCurrent:
    """Send a current of 1 from one node to another, by one sparse solve.

    Parameters
    ----------
    adjacency : scipy.sparse.csr_array, shape (n, n)
    source, sink : int
        Two different nodes.

    Returns
    -------
    UnitCurrent

    Examples
    --------
    In a triangle, the direct edge takes twice as much as the way round.

    >>> flow = unit_current(sp.csr_array(1 - np.eye(3)), source=0, sink=1)
    >>> print(round(flow.resistance, 3), flow.currents.round(3))
    0.667 [0.667 0.333 0.333]
    """
    edges = sp.triu(adjacency, k=1, format="coo")
    n = adjacency.shape[0]
    # Holding the sink at the voltage 0 removes its row and column, and leaves a positive definite matrix.
    others = np.delete(np.arange(n), sink)
    grounded = sp.csc_array(_laplacian(edges)[others][:, others])
    factors = splu(grounded, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    voltages = np.zeros(n)
    voltages[others] = factors.solve((others == source).astype(float))
    currents = edges.data * abs(voltages[edges.row] - voltages[edges.col])
    return UnitCurrent(float(voltages[source]), np.column_stack([edges.row, edges.col]), currents.clip(max=1))


def carrying_bridges(flow: UnitCurrent) -> list[int]:
    """Find the edges that carry all of a current, because every path between its two nodes crosses them.

    A current near 1 only makes an edge a candidate. The graph's structure decides, and not rounding.

    Parameters
    ----------
    flow : UnitCurrent

    Returns
    -------
    list of int
        Indices into ``flow.edges``, in rising order.

    Examples
    --------
    >>> from gcn_core import Graph
    >>> triangle_with_tail = Graph.from_edges([(0, 1), (0, 2), (1, 2), (2, 3)])
    >>> carrying_bridges(unit_current(triangle_with_tail.adjacency, source=0, sink=3))
    [3]
    """
    import networkx as nx

    is_candidate = flow.currents > _NEARLY_ALL
    # Merging the ends of all other edges keeps the candidates' bridges, and leaves a tiny graph to search.
    others = flow.edges[~is_candidate]
    n = flow.edges.max() + 1
    _count, part = connected_components(
        sp.csr_array((np.ones(len(others)), others.T), (n, n)), directed=False
    )
    merged_ends = {int(edge): part[flow.edges[edge]].tolist() for edge in np.flatnonzero(is_candidate)}
    merged = nx.MultiGraph([ends for ends in merged_ends.values() if ends[0] != ends[1]])
    bridges = set(map(frozenset, nx.bridges(merged)))
    return [edge for edge, ends in merged_ends.items() if frozenset(ends) in bridges]


def best_shortcut(adjacency: sp.csr_array, weight: float = 1.0) -> BestShortcut | None:
    """Find the missing edge that lowers the total effective resistance most.

    The search is exact. It inverts a dense matrix, and so takes O(n³) time and O(n²) memory.

    Parameters
    ----------
    adjacency : scipy.sparse.csr_array, shape (n, n)
    weight : float
        The weight of the new edge.

    Returns
    -------
    BestShortcut or None
        None if every two nodes are already joined.

    Examples
    --------
    On a path of ten nodes, it is better not to join the very ends.

    >>> from gcn_core import Graph
    >>> best_shortcut(Graph.from_edges([(i, i + 1) for i in range(9)]).adjacency).ends
    (1, 8)
    """
    n = adjacency.shape[0]
    # In units of the new edge's weight, the numbers stay near 1.
    edges = sp.triu(adjacency, k=1, format="coo") / weight
    if edges.nnz == n * (n - 1) // 2:
        return None
    pseudoinverse = _pseudoinverse(_laplacian(edges))
    own_resistances = pseudoinverse.diagonal()
    squared_lengths = np.vecdot(pseudoinverse, pseudoinverse)

    def gains_from(nodes: Array) -> Array:
        """Return the fall of the total for an edge from each of these nodes to each node."""
        rows = pseudoinverse[nodes]
        resistances = own_resistances[nodes, None] + own_resistances - 2 * rows
        squared_distances = squared_lengths[nodes, None] + squared_lengths - 2 * rows @ pseudoinverse
        gains = n * squared_distances / (1 + resistances)
        gains[adjacency[nodes].nonzero()] = -np.inf
        gains[np.arange(len(nodes)), nodes] = -np.inf
        return gains

    best_gains = np.full(n, -np.inf)
    longest_first = np.argsort(-squared_lengths, kind="stable")
    for start in range(0, n, _BLOCK_SIZE):
        nodes = longest_first[start : start + _BLOCK_SIZE]
        # Two of the remaining rows are at most twice the longest one's length apart.
        if 4 * n * squared_lengths[nodes[0]] < best_gains.max():
            break
        best_gains[nodes] = gains_from(nodes).max(axis=1)

    one = _first_largest(best_gains)
    other = _first_largest(gains_from(np.array([one]))[0])
    total = float(n * own_resistances.sum())
    ends = (min(one, other), max(one, other))
    return BestShortcut(ends, total / weight, float(total - best_gains[one]) / weight)


def _laplacian(edges: sp.coo_array) -> sp.csr_array:
    """Return L from the entries of A above the diagonal."""
    return sp.csr_array(laplacian(edges + edges.T))


def _pseudoinverse(matrix: sp.csr_array) -> Array:
    """Return the dense L⁺ of a connected graph.

    Adding 1 to one diagonal entry makes L invertible. That inverse, with its rows and columns centred, is L⁺.
    """
    n = matrix.shape[0]
    best_connected = matrix.diagonal().argmax()
    grounded = matrix + sp.csr_array(([1.0], ([best_connected], [best_connected])), shape=(n, n))
    inverse = _inverse(grounded)
    means = inverse.mean(axis=1)
    inverse -= means[:, None]
    inverse -= means - means.mean()
    return inverse


def _inverse(matrix: sp.csr_array) -> Array:
    """Invert a sparse, positive definite matrix.

    Nodes without an edge between them have a diagonal block, so the dense solver needs only the Schur
    complement of that block. On Cora that has under half of the rows.
    """
    is_apart = _independent_set(matrix)
    apart = np.flatnonzero(is_apart)
    rest = np.flatnonzero(~is_apart)
    inverse_diagonal = 1 / matrix.diagonal()[apart]
    coupling = sp.diags_array(inverse_diagonal) @ matrix[apart][:, rest]
    schur = matrix[rest][:, rest] - matrix[rest][:, apart] @ coupling
    # The inverse is E S⁻¹ Eᵀ plus the inverse of the diagonal block, where E extends a vector to all nodes.
    extension = sp.vstack([sp.eye_array(len(rest)), -coupling], format="csr")[np.argsort([*rest, *apart])]
    inverse = extension @ (extension @ inv(schur.toarray(), assume_a="pos")).T
    inverse[apart, apart] += inverse_diagonal
    return inverse


def _independent_set(matrix: sp.csr_array) -> Array:
    """Mark nodes of which no two are joined, greedily from those with the fewest neighbours."""
    is_chosen = np.zeros(matrix.shape[0], bool)
    for node in np.argsort(np.diff(matrix.indptr), kind="stable"):
        neighbours = matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]
        is_chosen[node] = not is_chosen[neighbours].any()
    return is_chosen


def _first_largest(values: Array) -> int:
    """Return the index of the first value that ties for the largest, so that rounding does not choose."""
    largest = values.max()
    return int(np.argmax(values >= largest - _TIE * abs(largest)))
