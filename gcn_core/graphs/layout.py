"""Decide where nodes are drawn.

Every layout is seeded, so a graph always looks the same. The units are canvas pixels, and y points downwards.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.projection import principal_axes
from gcn_core.graphs.structure import components, undirected_adjacency
from gcn_core.runtime.cache import array_digest, cached

#: Graphs up to this size can be edited, and are laid out by NetworkX.
MAX_EDITABLE_NODES = 300
#: Of a graph that is larger than this, only the `_CORE_NODES` best-connected nodes are drawn.
MAX_DRAWN_NODES = 3500
_CORE_NODES = 2000
#: A layout of more nodes than this is heavy work, which waits for a free worker.
_MAX_QUICK_NODES = 100
#: A component of up to this many nodes gets a second try at its layout if edges cross in the first.
_MAX_NODES_TO_UNTANGLE = 12
#: Layouts are scaled so that this is the median distance from a node to the nearest other one.
_SPACING = 90.0
#: Positions from a file are left as they are if that distance is in this range.
_MIN_SPACING = 20
_MAX_SPACING = 400


@dataclass(frozen=True, eq=False)
class Placement:
    """The nodes that are drawn, and where.

    Attributes
    ----------
    nodes : ndarray of int, shape (m,)
        The indices of the nodes in their graph.
    points : ndarray, shape (m, 2)
        Their coordinates.
    """

    nodes: Array
    points: Array


def place_nodes(graph: Graph, positions: Array | None = None) -> Placement:
    """Choose the nodes to draw, and their coordinates.

    Parameters
    ----------
    graph : Graph
    positions : ndarray, shape (n, 2), optional
        Positions from a file or from dragging. Without them the graph is laid out automatically.

    Returns
    -------
    Placement
        All nodes, or only the best-connected ones if there are more than `MAX_DRAWN_NODES`.

    Examples
    --------
    >>> place_nodes(Graph.from_edges([(1, 2)])).points
    array([[-45.,   0.],
           [ 45.,   0.]])
    """
    nodes = np.arange(graph.n_nodes)
    if graph.n_nodes > MAX_DRAWN_NODES:
        by_falling_degree = np.argsort(-graph.degrees, kind="stable")
        nodes = np.sort(by_falling_degree[:_CORE_NODES])
    if positions is None:
        return Placement(nodes, layout_of(graph, nodes))
    return Placement(nodes, positions[nodes])


def layout_of(graph: Graph, nodes: Array, from_distances: bool = False) -> Array:
    """Lay out some of a graph's nodes as if there were no others.

    The result is cached. It depends only on which nodes are joined, and not on weights or arrows.

    Parameters
    ----------
    graph : Graph
    nodes : ndarray of int, shape (m,)
    from_distances : bool
        Whether the layout of a small graph always starts from the hop distances. The usual start is a circle.

    Returns
    -------
    ndarray, shape (m, 2)

    Examples
    --------
    >>> layout_of(Graph.from_edges([(1, 2), (2, 3)]), nodes=np.array([1, 2]))
    array([[-45.,   0.],
           [ 45.,   0.]])
    """
    is_joined = undirected_adjacency(graph)[nodes][:, nodes] != 0
    pattern = sp.csr_array(is_joined, dtype=float)

    def compute() -> Array:
        if len(nodes) <= MAX_EDITABLE_NODES:
            return _pack_components(pattern, from_distances)
        return _force_layout(pattern)

    key = ("layout", from_distances, array_digest(pattern.indptr), array_digest(pattern.indices))
    return cached(key, compute, heavy=len(nodes) > _MAX_QUICK_NODES)


def place_molecule(graph: Graph) -> Placement:
    """Lay out a small graph of rings, such as a molecule. From its usual start, a layout often twists a ring.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    Placement
        All of the nodes.

    Examples
    --------
    >>> benzene = Graph.from_edges([(i, (i + 1) % 6) for i in range(6)])
    >>> np.linalg.norm(place_molecule(benzene).points, axis=1).round(-1)
    array([90., 90., 90., 90., 90., 90.])
    """
    nodes = np.arange(graph.n_nodes)
    return Placement(nodes, layout_of(graph, nodes, from_distances=True))


def scale_to_canvas(positions: Array) -> Array:
    """Rescale a file's positions if its nodes would be drawn on top of each other or out of sight.

    Parameters
    ----------
    positions : ndarray, shape (n, 2)

    Returns
    -------
    ndarray, shape (n, 2)

    Examples
    --------
    >>> scale_to_canvas(np.array([[0, 0], [1, 0]]))
    array([[ 0.,  0.],
           [90.,  0.]])
    """
    if _MIN_SPACING <= _median_spacing(positions) <= _MAX_SPACING:
        return positions
    return _with_standard_spacing(positions)


def _median_spacing(points: Array) -> float:
    """Return the median distance from a point to the nearest different one."""
    distinct = np.unique(points, axis=0)
    if len(distinct) < 2:
        return _SPACING
    distances, _ = KDTree(distinct).query(distinct, k=2)
    return float(np.median(distances[:, 1]))  # Column 0 is each point's distance to itself.


def _with_standard_spacing(points: Array) -> Array:
    return points * _SPACING / _median_spacing(points)


def _pack_components(pattern: sp.csr_array, from_distances: bool) -> Array:
    """Lay out each component by itself, and arrange them in rows, starting with the largest."""
    points = np.zeros((pattern.shape[0], 2))
    if not len(points):
        return points
    component = components(pattern)
    members = [np.flatnonzero(component == number) for number in np.unique(component)]
    layouts = [_layout_component(pattern[nodes][:, nodes], from_distances) for nodes in members]
    sizes = [np.ptp(layout, axis=0) + _SPACING for layout in layouts]
    total_area = sum(size.prod() for size in sizes)
    row_width = 1.5 * np.sqrt(total_area)

    x = y = row_height = 0.0
    for nodes, layout, (width, height) in zip(members, layouts, sizes, strict=True):
        is_row_full = x > 0.8 * row_width
        if is_row_full:
            x = 0.0
            y += row_height
            row_height = 0.0
        row_height = max(row_height, height)
        corner = (x, y + (row_height - height) / 2)
        points[nodes] = layout - layout.min(axis=0) + corner
        x += width
    return (points - points.mean(axis=0)).round()


def _layout_component(pattern: sp.csr_array, from_distances: bool) -> Array:
    """Lay out a connected graph. From a circle, even five nodes often come to rest with crossing edges."""
    points = _layout_from_start(pattern, from_distances)
    if from_distances or len(points) > _MAX_NODES_TO_UNTANGLE:
        return points
    n_crossings = _count_crossings(pattern, points)
    if not n_crossings:
        return points
    other_points = _layout_from_start(pattern, from_distances=True)
    return other_points if _count_crossings(pattern, other_points) < n_crossings else points


def _count_crossings(pattern: sp.csr_array, points: Array) -> int:
    """Count the pairs of edges that cross. Two edges do if each one's line separates the other's ends."""
    edges = sp.triu(pattern, k=1)
    starts = points[edges.row]
    directions = points[edges.col] - starts
    to_nodes = points[None, :] - starts[:, None]
    # Entry (e, v) is the side of edge e on which node v lies. It is 0 for the edge's own ends.
    sides = np.sign(directions[:, [0]] * to_nodes[:, :, 1] - directions[:, [1]] * to_nodes[:, :, 0])
    separates = sides[:, edges.row] * sides[:, edges.col] < 0
    return int((separates & separates.T).sum()) // 2


def _layout_from_start(pattern: sp.csr_array, from_distances: bool) -> Array:
    """Lay out a connected graph with NetworkX, with its longest axis horizontal."""
    n = pattern.shape[0]
    if n < 3:
        return np.arange(n)[:, None] * np.array([_SPACING, 0])
    import networkx as nx

    network = nx.from_scipy_sparse_array(pattern)
    # Kamada–Kawai draws regular shapes faithfully, but hides the clusters of a larger, denser graph.
    is_large_and_dense = n > 60 and pattern.nnz > 4 * n
    if is_large_and_dense:
        positions = nx.spring_layout(network, seed=0)
    else:
        start = dict(enumerate(_classical_scaling(pattern))) if from_distances else None
        positions = nx.kamada_kawai_layout(network, pos=start)
    points = np.array([positions[node] for node in range(n)])
    points -= points.mean(axis=0)
    points = points @ principal_axes(points)
    points *= np.where(points[0] > 1e-6, -1, 1)  # Mirror the picture so that the first node is top left.
    return _push_apart(_with_standard_spacing(points))


def _classical_scaling(pattern: sp.csr_array) -> Array:
    """Embed the hop distances in the plane, with a little noise to separate nodes that would coincide."""
    n = pattern.shape[0]
    centring = np.eye(n) - 1 / n
    gram = -centring @ shortest_path(pattern) ** 2 @ centring / 2
    values, vectors = np.linalg.eigh(gram)
    points = vectors[:, -2:] * np.sqrt(abs(values[-2:]))
    return points + np.random.default_rng(0).normal(0, 0.05, size=points.shape)


def _push_apart(points: Array) -> Array:
    """Move apart the nodes that would overlap."""
    # The noise gives two nodes in the same place a direction in which to part.
    points = points + np.random.default_rng(0).normal(0, 0.01, size=points.shape)
    # A wide picture is shown smaller, so its nodes need more room.
    room_per_node = np.ptp(points) / (1.9 * np.sqrt(len(points)) + 2)
    min_distance = max(0.7 * _SPACING, room_per_node)
    for _round in range(40):
        i, j = KDTree(points).query_pairs(min_distance, output_type="ndarray").T
        gaps = points[i] - points[j]
        distances = np.linalg.norm(gaps, axis=1, keepdims=True)
        push = 0.3 * gaps * (min_distance / distances - 1)
        np.add.at(points, i, push)
        np.subtract.at(points, j, push)
    return points


def _force_layout(pattern: sp.csr_array) -> Array:
    """Lay out a large graph as LargeVis does: edges pull, and in each step a few random nodes push.

    NetworkX takes 30 times as long on Cora. Each point is held as one complex number.
    """
    n_steps = 250
    n_pushing_nodes = 5
    n = pattern.shape[0]
    rng = np.random.default_rng(0)
    neighbour_mean = sp.diags_array(1 / (pattern.sum(axis=1) + 1)) @ (pattern + sp.eye_array(n))
    z = _smooth_random_start(neighbour_mean, rng)

    edges = pattern.tocoo()
    # Each edge of a node with many edges pulls less. The diagonal holds 1 / (degree + 1).
    edge_strengths = neighbour_mean.diagonal()[edges.row] ** 0.6
    sum_by_node = sp.csr_array((edge_strengths, (edges.row, np.arange(edges.nnz))), shape=(n, edges.nnz))
    for step in range(n_steps):
        to_neighbours = z[edges.col] - z[edges.row]
        from_others = z - z[rng.integers(n, size=(n_pushing_nodes, n))]
        pull = sum_by_node @ (to_neighbours / (1 + 0.3 * abs(to_neighbours)))
        push = (from_others / (0.2 + abs(from_others) ** 2)).sum(axis=0)
        gravity = 0.008 * z
        move = 0.5 * pull + 0.3 * push - gravity
        cooling = 1 - step / n_steps
        z = z + cooling * move / np.maximum(1, abs(move) / 2)

    # Small components drift far out and would leave the rest little room, so they are drawn back in.
    rim = np.percentile(abs(z), 88)
    z *= np.minimum(1, 0.35 + 0.65 * rim / abs(z))
    return _with_standard_spacing(np.column_stack([z.real, z.imag])).round()


def _smooth_random_start(neighbour_mean: sp.csr_array, rng: np.random.Generator) -> Array:
    """Return complex points that fill a disc evenly, with neighbours already near each other."""
    n = neighbour_mean.shape[0]
    noise = rng.normal(size=n) + 1j * rng.normal(size=n)
    z = noise
    for _round in range(40):
        z = neighbour_mean @ z
    z += 1e-12 * noise  # Averaging takes a well-connected graph to a single point.
    z -= np.median(z.real) + 1j * np.median(z.imag)
    disc_radius = 12
    distance_ranks = abs(z).argsort().argsort()
    return disc_radius * z / abs(z) * np.sqrt(distance_ranks / n)
