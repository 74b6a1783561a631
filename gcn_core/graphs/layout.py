"""Where nodes are drawn. Seeded, so a graph always looks the same. Units are canvas pixels, y downwards."""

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
#: Of a larger graph than this, only the best-connected nodes are drawn.
MAX_DRAWN_NODES = 3500
_CORE_NODES = 2000
_SPACING = 90.0


@dataclass(frozen=True, eq=False)
class Placement:
    """The nodes that are drawn, and their places."""

    nodes: Array
    points: Array


def place_nodes(graph: Graph, positions: Array | None = None) -> Placement:
    """``positions``, from a file or from dragging, are used where there are any."""
    nodes = np.arange(graph.n_nodes)
    if graph.n_nodes > MAX_DRAWN_NODES:
        nodes = np.sort(np.argsort(-graph.degrees, kind="stable")[:_CORE_NODES])
    return Placement(nodes, layout_of(graph, nodes) if positions is None else positions[nodes])


def layout_of(graph: Graph, nodes: Array, from_distances: bool = False) -> Array:
    """Places for some of a graph's nodes, as if there were no others. Only the edges matter to the cache."""
    pattern = sp.csr_array(undirected_adjacency(graph)[nodes][:, nodes] != 0, dtype=float)
    key = ("layout", from_distances, array_digest(pattern.indptr), array_digest(pattern.indices))
    return cached(
        key,
        lambda: _packed(pattern, from_distances) if len(nodes) <= MAX_EDITABLE_NODES else _forces(pattern),
        len(nodes) > 100,
    )


def place_molecule(graph: Graph) -> Placement:
    """For a small graph of rings, such as a molecule. From its usual start, a layout often twists one."""
    nodes = np.arange(graph.n_nodes)
    return Placement(nodes, layout_of(graph, nodes, from_distances=True))


def scale_to_canvas(positions: Array) -> Array:
    """A file's positions, rescaled if nodes would be drawn on top of each other or out of sight."""
    return positions if 20 <= _spacing(positions) <= 400 else positions * _SPACING / _spacing(positions)


def _spacing(points: Array) -> float:
    distinct = np.unique(points, axis=0)
    return float(np.median(KDTree(distinct).query(distinct, 2)[0][:, 1])) if len(distinct) > 1 else _SPACING


def _packed(pattern: sp.csr_array, from_distances: bool) -> Array:
    """Each component by itself, then in rows from the largest."""
    component, points = components(pattern), np.zeros((pattern.shape[0], 2))
    groups = [np.flatnonzero(component == number) for number in np.unique(component)]
    shapes = [_connected(pattern[nodes][:, nodes], from_distances) for nodes in groups]
    sizes = [np.ptp(shape, axis=0) + _SPACING for shape in shapes]
    row_width = 1.5 * np.sqrt(sum(size.prod() for size in sizes))
    x = y = row_height = 0.0
    for nodes, shape, size in zip(groups, shapes, sizes, strict=True):
        if x > 0.8 * row_width:
            x, y, row_height = 0.0, y + row_height, 0.0
        row_height = max(row_height, size[1])
        points[nodes] = shape - shape.min(axis=0) + (x, y + (row_height - size[1]) / 2)
        x += size[0]
    return (points - points.mean(axis=0)).round() if len(points) else points


def _connected(pattern: sp.csr_array, from_distances: bool) -> Array:
    n = pattern.shape[0]
    if n < 3:
        return np.arange(n)[:, None] * np.array([_SPACING, 0])
    import networkx as nx

    network = nx.from_scipy_sparse_array(pattern)
    # Kamada–Kawai draws regular shapes truly, but hides the clusters of a larger, denser graph.
    start = dict(enumerate(_by_distances(pattern))) if from_distances else None
    is_dense = n > 60 and pattern.nnz > 4 * n
    found = nx.spring_layout(network, seed=0) if is_dense else nx.kamada_kawai_layout(network, pos=start)
    points = np.array([found[node] for node in range(n)])
    points -= points.mean(axis=0)
    points = points @ principal_axes(points)
    points *= np.where(points[0] > 1e-6, -1, 1)
    return _apart(points * _SPACING / _spacing(points))


def _by_distances(pattern: sp.csr_array) -> Array:
    """Classical scaling of the hops, with a little noise to part the nodes that it puts in one place."""
    centring = np.eye(pattern.shape[0]) - 1 / pattern.shape[0]
    values, vectors = np.linalg.eigh(-centring @ shortest_path(pattern) ** 2 @ centring / 2)
    points = vectors[:, -2:] * np.sqrt(abs(values[-2:]))
    return points + np.random.default_rng(0).normal(0, 0.05, points.shape)


def _apart(points: Array) -> Array:
    """Nudge nodes that would overlap."""
    points = points + np.random.default_rng(0).normal(0, 0.01, points.shape)
    least = max(0.7 * _SPACING, np.ptp(points) / (1.9 * np.sqrt(len(points)) + 2))
    for _ in range(40):
        i, j = KDTree(points).query_pairs(least, output_type="ndarray").T
        gap = points[i] - points[j]
        push = 0.3 * gap * (least / np.linalg.norm(gap, axis=1, keepdims=True) - 1)
        np.add.at(points, i, push)
        np.subtract.at(points, j, push)
    return points


def _forces(pattern: sp.csr_array) -> Array:
    """Edges pull, and a few random nodes a step push, as in LargeVis.

    NetworkX takes 30 times as long on Cora.
    """
    n, rng = pattern.shape[0], np.random.default_rng(0)
    mean = sp.diags_array(1 / (pattern.sum(axis=1) + 1)) @ (pattern + sp.eye_array(n))
    start = noise = rng.normal(size=n) + 1j * rng.normal(size=n)
    for _ in range(40):
        start = mean @ start
    start += 1e-12 * noise  # averaging takes a well-connected graph to a single point
    start -= np.median(start.real) + 1j * np.median(start.imag)
    z = 12 * start / abs(start) * np.sqrt(abs(start).argsort().argsort() / n)
    entries, steps = pattern.tocoo(), 250
    gather = sp.csr_array(
        (mean.diagonal()[entries.row] ** 0.6, (entries.row, np.arange(entries.nnz))), (n, entries.nnz)
    )
    for step in range(steps):
        along = z[entries.col] - z[entries.row]
        away = z - z[rng.integers(n, size=(5, n))]
        pull = gather @ (along / (1 + 0.3 * abs(along)))
        move = 0.5 * pull + 0.3 * (away / (0.2 + abs(away) ** 2)).sum(axis=0) - 0.008 * z
        z = z + (1 - step / steps) * move / np.maximum(1, abs(move) / 2)
    # Small components drift far out, and would leave the rest little room.
    rim = np.percentile(abs(z), 88)
    z *= np.minimum(1, 0.35 + 0.65 * rim / abs(z))
    points = np.column_stack([z.real, z.imag])
    return (points * _SPACING / _spacing(points)).round()
