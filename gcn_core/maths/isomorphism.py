"""Whether two small undirected graphs are one graph with its nodes renamed, and rewiring into another.

NetworkX's tests for this have no bound on their time, which a few dozen nodes can drive to hours. Here the
work is counted, and the answer is None if it runs out. Graphs are dense adjacency matrices of 0 and 1.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csgraph

from gcn_core.graphs.graph import Array
from gcn_core.maths.refinement import refine_colours

#: How many partial matchings are tried. Two copies of one graph seldom need more than one a node.
_MAX_MATCHINGS = 200
#: How many swaps are compared by their spectra, and how many by a search for a matching.
_MOST_SPECTRA, _MOST_SEARCHES = 2000, 4


def is_isomorphic(left: Array, right: Array, colours: Array) -> bool | None:
    """Whether renaming the nodes turns one graph into the other and keeps their colours.

    `colours` has the left graph's nodes first. The search gives one node of each graph a new colour, refines
    the colours, and goes on until each colour is on one node of each graph.
    """
    n_nodes = len(left)
    if n_nodes != len(right):
        return False
    adjacency = block_diag(left, right)
    pending = [_with_surroundings(adjacency, colours)]
    for _attempt in range(_MAX_MATCHINGS):
        refined = refine_colours(adjacency, pending.pop())[-1]
        if np.array_equal(np.sort(refined[:n_nodes]), np.sort(refined[n_nodes:])):
            if refined.max() + 1 == n_nodes:
                return True
            pending += _guesses(refined, n_nodes)
        if not pending:
            return False
    return None


def rewire(adjacency: Array, seed: int) -> Array:
    """A different graph with the same degrees, made by letting two edges swap ends.

    Swaps lead from any graph to every other with its degrees. So if each single swap only renames the nodes,
    there is no other such graph. Where none is found, the graph is returned as it is.
    """
    spectrum = _spectrum(adjacency)
    for swapped in islice(_swaps(adjacency, seed), _MOST_SPECTRA):
        if not np.allclose(_spectrum(swapped), spectrum, rtol=0, atol=1e-9):
            return swapped
    uncoloured = np.zeros(2 * len(adjacency), dtype=int)
    for swapped in islice(_swaps(adjacency, seed), _MOST_SEARCHES):
        if is_isomorphic(adjacency, swapped, uncoloured) is False:
            return swapped
    return adjacency


def _with_surroundings(adjacency: Array, colours: Array) -> Array:
    """The colours, split by what refinement cannot see: each node's distances and its triangles."""
    distances = np.sort(csgraph.shortest_path(adjacency, unweighted=True), axis=1)
    triangles = np.vecdot(adjacency @ adjacency, adjacency)
    traits = np.column_stack([colours, triangles, distances])
    return np.unique(traits, axis=0, return_inverse=True)[1]


def _guesses(colours: Array, n_left: int) -> Iterator[Array]:
    """Each way to match one left node, of a colour that several have, with a right node of that colour."""
    counts = np.bincount(colours[:n_left])
    colour = np.where(counts > 1, counts, np.inf).argmin()
    nodes = np.flatnonzero(colours == colour)
    for partner in nodes[nodes >= n_left]:
        guess = colours.copy()
        guess[[nodes[0], partner]] = colours.max() + 1
        yield guess


def _spectrum(adjacency: Array) -> Array:
    """Renaming nodes leaves it as it is. With the degrees mixed in, few other graphs share it."""
    return np.linalg.eigvalsh(adjacency + np.diag(np.sqrt(adjacency.sum(axis=1) + 0.5)))


def _swaps(adjacency: Array, seed: int) -> Iterator[Array]:
    """In random order, each graph in which edges a–b and c–d have become a–d and c–b. Loops stay."""
    is_loop = np.eye(len(adjacency), dtype=bool)
    is_free = (adjacency == 0) & ~is_loop
    starts, ends = np.nonzero((adjacency > 0) & ~is_loop)
    may_join = is_free[np.ix_(starts, ends)]
    # Each swap would be met four times. Keep the one in which a is the first of its four nodes.
    is_first = (starts < ends)[:, None] & (starts[:, None] < np.minimum(starts, ends))
    swaps = np.argwhere(may_join & may_join.T & is_first)
    for one, other in np.random.default_rng(seed).permutation(swaps):
        a, b, c, d = starts[one], ends[one], starts[other], ends[other]
        swapped = adjacency.copy()
        swapped[[a, b, c, d], [b, a, d, c]] = 0
        swapped[[a, d, c, b], [d, a, b, c]] = 1
        yield swapped
