"""Test whether two small undirected graphs are isomorphic, and rewire a graph into one that is not.

NetworkX's isomorphism tests have no bound on their time, which a few dozen nodes can drive to hours. Here the
work is counted, and the answer is None if it runs out. Graphs are dense adjacency matrices of 0 and 1.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csgraph

from gcn_core.graphs.graph import Array
from gcn_core.maths.refinement import refine_colours

#: At most this many partial matchings are tried. Two copies of one graph seldom need more than one a node.
_MAX_MATCHINGS = 200
#: At most this many edge swaps are compared with the original graph by their spectra.
_MAX_SPECTRA = 2000
#: After that, at most this many are compared by a search for a matching.
_MAX_SEARCHES = 4


def is_isomorphic(left: Array, right: Array, colours: Array) -> bool | None:
    """Return whether renaming the nodes turns one graph into the other and keeps their colours.

    The search gives one node of each graph a new colour, refines the colours, and goes on until each colour
    is on one node of each graph.

    Parameters
    ----------
    left, right : ndarray, shapes (n, n) and (m, m)
        The adjacency matrices of the two graphs.
    colours : ndarray of int, shape (n + m,)
        The colour of each node, with the left graph's nodes first.

    Returns
    -------
    bool or None
        None if the search was given up.

    Examples
    --------
    >>> path = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> star = np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    >>> is_isomorphic(path, star, colours=np.zeros(6, dtype=int))
    True
    >>> is_isomorphic(path, star, colours=np.array([1, 0, 0, 1, 0, 0]))
    False
    """
    n_nodes = len(left)
    if n_nodes != len(right):
        return False
    adjacency = block_diag(left, right)
    pending = [_split_by_invariants(adjacency, colours)]
    for _attempt in range(_MAX_MATCHINGS):
        refined = refine_colours(adjacency, pending.pop())[-1]
        left_colours = np.sort(refined[:n_nodes])
        right_colours = np.sort(refined[n_nodes:])
        if np.array_equal(left_colours, right_colours):
            n_colours = refined.max() + 1
            if n_colours == n_nodes:
                return True
            pending += _candidate_matchings(refined, n_nodes)
        if not pending:
            return False
    return None


def rewire(adjacency: Array, seed: int) -> Array:
    """Return a different graph with the same degrees, made by letting two edges swap ends.

    Swaps lead from any graph to every other with its degrees. So if each single swap only renames the nodes,
    there is no other such graph.

    Parameters
    ----------
    adjacency : ndarray, shape (n, n)
    seed : int
        The seed of the order in which swaps are tried.

    Returns
    -------
    ndarray, shape (n, n)
        A graph that is not isomorphic to the given one, or the given one if no such graph was found.

    Examples
    --------
    A ring of six nodes becomes two triangles.

    >>> ring = np.roll(np.eye(6), 1, axis=0) + np.roll(np.eye(6), -1, axis=0)
    >>> _, component = csgraph.connected_components(rewire(ring, seed=0))
    >>> np.bincount(component)
    array([3, 3])
    """
    spectrum = _invariant_spectrum(adjacency)
    for swapped in islice(_edge_swaps(adjacency, seed), _MAX_SPECTRA):
        if not np.allclose(_invariant_spectrum(swapped), spectrum, rtol=0, atol=1e-9):
            return swapped
    uncoloured = np.zeros(2 * len(adjacency), dtype=int)
    for swapped in islice(_edge_swaps(adjacency, seed), _MAX_SEARCHES):
        if is_isomorphic(adjacency, swapped, uncoloured) is False:
            return swapped
    return adjacency


def _split_by_invariants(adjacency: Array, colours: Array) -> Array:
    """Split the colours by what refinement cannot see: each node's distances and its triangles."""
    distances = np.sort(csgraph.shortest_path(adjacency, unweighted=True), axis=1)
    triangles = np.vecdot(adjacency @ adjacency, adjacency)
    invariants = np.column_stack([colours, triangles, distances])
    _, new_colours = np.unique(invariants, axis=0, return_inverse=True)
    return new_colours


def _candidate_matchings(colours: Array, n_left: int) -> Iterator[Array]:
    """Yield each way to match one left node, whose colour is not unique, with a right node of that colour.

    The matched pair is marked by a new colour.
    """
    counts = np.bincount(colours[:n_left])
    rarest_shared_colour = np.where(counts > 1, counts, np.inf).argmin()
    nodes = np.flatnonzero(colours == rarest_shared_colour)
    left_node = nodes[0]
    for right_node in nodes[nodes >= n_left]:
        candidate = colours.copy()
        candidate[[left_node, right_node]] = colours.max() + 1
        yield candidate


def _invariant_spectrum(adjacency: Array) -> Array:
    """Return eigenvalues that renaming the nodes does not change.

    The degrees are mixed into the matrix, so that few other graphs have the same eigenvalues.
    """
    degrees = adjacency.sum(axis=1)
    return np.linalg.eigvalsh(adjacency + np.diag(np.sqrt(degrees + 0.5)))


def _edge_swaps(adjacency: Array, seed: int) -> Iterator[Array]:
    """Yield, in random order, each graph in which edges a–b and c–d have become a–d and c–b. Loops stay."""
    is_loop = np.eye(len(adjacency), dtype=bool)
    is_free = (adjacency == 0) & ~is_loop
    starts, ends = np.nonzero((adjacency > 0) & ~is_loop)
    may_join = is_free[np.ix_(starts, ends)]
    # Each swap would be met four times. Keep the one in which a is the first of its four nodes.
    is_first = (starts < ends)[:, None] & (starts[:, None] < np.minimum(starts, ends))
    edge_pairs = np.argwhere(may_join & may_join.T & is_first)
    for first, second in np.random.default_rng(seed).permutation(edge_pairs):
        a, b = starts[first], ends[first]
        c, d = starts[second], ends[second]
        swapped = adjacency.copy()
        swapped[[a, b, c, d], [b, a, d, c]] = 0
        swapped[[a, d, c, b], [d, a, b, c]] = 1
        yield swapped
