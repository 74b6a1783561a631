"""A graph as an electrical network, in which an edge of weight w is a resistor of 1/w.

With the Laplacian L = D − A, its pseudoinverse L⁺, and b = eᵤ − eᵥ:

    R(u, v) = bᵀ L⁺ b                       the effective resistance
    n ‖L⁺ b‖² / (1/w + R(u, v))             by how much a new edge u–v lowers the sum of R over all pairs

The second follows from the Sherman–Morrison formula. Black et al. (2023) add edges by that criterion.
Every function here takes the adjacency matrix of a connected, undirected graph. Self-loops play no part.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg import inv
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import splu

from gcn_core.graphs.graph import Array

#: Gains that differ by less than this share are equal but for rounding.
_TIE = 1e-9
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
    """Return the dense L⁺ of a connected graph, which is (L + 11ᵀ/n)⁻¹ − 11ᵀ/n."""
    shift = 1 / matrix.shape[0]
    shifted = matrix.toarray(order="F")
    shifted += shift
    inverse = inv(shifted, overwrite_a=True, check_finite=False, assume_a="pos")
    inverse -= shift
    return inverse.T if inverse.flags.f_contiguous else inverse  # It is symmetric, and is read by rows.


def _first_largest(values: Array) -> int:
    """Return the index of the first value that ties for the largest, so that rounding does not choose."""
    largest = values.max()
    return int(np.argmax(values >= largest - _TIE * abs(largest)))
