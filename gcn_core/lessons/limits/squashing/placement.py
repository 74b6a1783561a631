"""Chooses the part of a large graph that lies between two nodes, and lays it out from left to right."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import breadth_first_order

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement, layout_of
from gcn_core.graphs.structure import hops_to, undirected_adjacency
from gcn_core.lessons.limits.squashing.findings import Bottleneck, Reach

#: A graph of up to this many nodes is drawn whole.
MAX_WHOLE_NODES = 100
#: A part is filled up to this many nodes, and to this many at each distance from the receiver.
_PART_NODES = 22
_COLUMN_NODES = 4
#: A part that would have more columns than this is laid out like any other graph.
_MAX_COLUMNS = 14
#: A column bends by this share of the gap between columns, so that the edges within it can be seen.
_COLUMN_BEND = 0.3
_SPACING = 90


def place_part(graph: Graph, reach: Reach, shortcut: list[int], aspect: float) -> Placement:
    """Place the nodes between the receiver and the sender, ``aspect`` times as wide as high.

    The part has a shortest path between the two, the bottleneck, the ends of the shortcut, and the nodes
    around those that carry the most current. A shortcut within the part does not change it.
    """
    pair = reach.pair
    undirected = undirected_adjacency(graph)
    along_arrows = undirected if pair.hops is None else graph.adjacency
    nodes = list(dict.fromkeys([pair.receiver, *_path_to(along_arrows, pair.receiver, pair.sender)]))
    if reach.flow is not None:
        nodes = _with_paths(undirected, nodes, list(Bottleneck.of(reach.flow).ends))
    nodes = _filled_up(undirected, nodes, _node_flow(reach))
    part = np.array(_with_paths(undirected, nodes, shortcut))

    joined = undirected[part][:, part]
    hops = hops_to(joined, np.array([0]), limit=len(part))
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    if hops.max() >= _MAX_COLUMNS:
        return Placement(part, layout_of(graph, part))
    return Placement(part, _in_columns(joined.toarray() > 0, hops, aspect))


def _path_to(adjacency: sp.csr_array, receiver: int, start: int) -> list[int]:
    """Return the nodes of a shortest path from ``start`` to the receiver, or only ``start`` without one."""
    _order, next_nodes = breadth_first_order(adjacency, receiver)
    path = [start]
    while next_nodes[path[-1]] >= 0:
        path.append(int(next_nodes[path[-1]]))
    return path


def _with_paths(adjacency: sp.csr_array, nodes: list[int], wanted: list[int]) -> list[int]:
    """Add each wanted node that is missing, with its path to the first of the nodes."""
    for node in wanted:
        if node not in nodes:
            nodes = list(dict.fromkeys([*nodes, *_path_to(adjacency, nodes[0], node)]))
    return nodes


def _node_flow(reach: Reach) -> Array:
    """Return the current in each node's edges or, where no current flows at all, each node's influence."""
    if reach.flow is None:
        return reach.influences
    currents = reach.flow.currents.round(9)
    return np.bincount(reach.flow.edges.ravel(), currents.repeat(2), len(reach.influences))


def _filled_up(adjacency: sp.csr_array, nodes: list[int], flow: Array) -> list[int]:
    """Add the neighbour with the most flow, again and again, while there is room at its distance."""
    hops = hops_to(adjacency, np.array(nodes[:1]), limit=len(flow))
    nodes = nodes.copy()
    while len(nodes) < _PART_NODES:
        distances, counts = np.unique(hops[nodes], return_counts=True)
        frontier = np.setdiff1d(adjacency[nodes].indices, nodes)
        frontier = frontier[~np.isin(hops[frontier], distances[counts >= _COLUMN_NODES])]
        if not len(frontier):
            break
        nodes.append(int(frontier[flow[frontier].argmax()]))
    return nodes


def _in_columns(joined: Array, hops: Array, aspect: float) -> Array:
    """Give each distance a column, in which the nodes stand in the order of their neighbours on the left."""
    x = hops.copy()
    y = np.zeros(len(hops))
    for distance in np.unique(hops):
        column = np.flatnonzero(hops == distance)
        links = joined[column] & (hops < distance)
        neighbour_heights = links @ y / links.sum(axis=1).clip(min=1)
        column = column[np.argsort(neighbour_heights, kind="stable")]
        y[column] = np.arange(len(column)) - (len(column) - 1) / 2
        x[column] += _COLUMN_BEND * (y[column] / max(y[column].max(), 1)) ** 2
    x *= aspect * max(np.ptp(y), 1) / np.ptp(x)
    return _SPACING * np.column_stack([x, y])
