"""The geometry of the graph on a worksheet, which the templates draw in SVG and in TikZ.

All lengths are in millimetres, and y runs downwards.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BPoly

from gcn_core.graphs.graph import Array, Graph
from gcn_core.text.notation import format_decimal, width_in_ems

#: The width and height that a small graph may take. One with more nodes gets more height.
_ROOM = np.array([130, 42])
_FEW_NODES = 8
#: The radius of a node with a short name. A longer name makes its ellipse wider.
_NODE_RADIUS = 3.2
#: How far above its node a self-loop is centred.
_LOOP_OFFSET = 5
#: The room that an edge keeps from the nodes that it passes.
_CLEARANCE = 0.6
#: How far an edge may bend to either side, in the order of preference.
_BENDS = (0, 4, -4, 8, -8, 12, -12)


class Node(NamedTuple):
    """An ellipse round a node's name."""

    name: str
    centre: list[float]
    radii: list[float]


class Edge(NamedTuple):
    """A cubic Bézier curve from the rim of one node to that of another. The label is its weight, if any."""

    points: list[list[float]]
    label: str
    label_at: list[float]


class Loop(NamedTuple):
    """A circle above a node. The label is its weight, if any, and stands at the circle's centre."""

    label: str
    label_at: list[float]


@dataclass(frozen=True)
class Diagram:
    """A graph that is ready to be drawn."""

    width: float
    height: float
    nodes: list[Node]
    edges: list[Edge]
    loops: list[Loop]
    directed: bool


def graph_diagram(graph: Graph, points: Array) -> Diagram:
    """Lay the graph out for a sheet. ``points``, of shape (n, 2), are its nodes' positions on the canvas."""
    half_widths = [max(_NODE_RADIUS, 1.7 * width_in_ems(name) + 1.2) for name in graph.ids]
    radii = np.array([[half_width, _NODE_RADIUS] for half_width in half_widths])
    room = _ROOM if graph.n_nodes <= _FEW_NODES else _ROOM * (1, 1.8)
    scales_that_fit = room / np.maximum(np.ptp(points, axis=0), 1)
    scale = min(*scales_that_fit, 0.2 * radii.max() / _NODE_RADIUS)
    top_margin = 7 if graph.n_self_loops else 4
    margin = radii.max(axis=0) + np.array([1, top_margin])
    centres = (points - points.min(axis=0)) * scale + margin
    size = (centres.max(axis=0) + radii.max(axis=0) + (1, 4)).round(1)
    router = _EdgeRouter(centres, radii, size)

    edges = []
    loops = []
    for sender, receiver, weight in zip(*graph.edge_list(), strict=True):
        label = format_decimal(weight) if graph.weighted else ""
        if sender == receiver:
            loops.append(Loop(label, _rounded(centres[sender] - (0, _LOOP_OFFSET))))
            continue
        curve = router.route(sender, receiver)
        # Off the middle, the labels of two opposite arrows do not meet.
        label_share = 0.65 if graph.directed else 0.5
        [label_at] = _points_along(curve, np.array([label_share]))
        edges.append(Edge([_rounded(point) for point in curve], label, _rounded(label_at)))
    nodes = [Node(name, _rounded(centres[i]), _rounded(radii[i])) for i, name in enumerate(graph.ids)]
    width, height = size.tolist()
    return Diagram(width, height, nodes, edges, loops, graph.directed)


@dataclass(frozen=True, eq=False)
class _EdgeRouter:
    """Finds curves between nodes, given their centres and radii, of shape (n, 2), and the diagram's size."""

    centres: Array
    radii: Array
    size: Array

    def route(self, sender: int, receiver: int) -> Array:
        """Return a cubic's four points. It is straight, or bent just enough to pass the other nodes."""
        others = np.setdiff1d(range(len(self.centres)), [sender, receiver])
        curves = [self._bent_curve(sender, receiver, bend) for bend in _BENDS]
        return min(curves, key=lambda curve: self._count_hits(curve, others))

    def _bent_curve(self, sender: int, receiver: int, bend: float) -> Array:
        start, end = self.centres[[sender, receiver]]
        along = end - start
        normal = along[::-1] * (1, -1) / (np.linalg.norm(along) or 1)
        controls = [start + share * along + bend * normal for share in (1 / 3, 2 / 3)]
        first_control, second_control = np.clip(controls, 0, self.size)
        first = self._rim_point(sender, towards=first_control)
        last = self._rim_point(receiver, towards=second_control)
        if not bend:
            return np.linspace(first, last, 4)
        return np.array([first, first_control, second_control, last])

    def _rim_point(self, node: int, towards: Array) -> Array:
        direction = towards - self.centres[node]
        return self.centres[node] + direction / (np.linalg.norm(direction / self.radii[node]) or 1)

    def _count_hits(self, curve: Array, nodes: Array) -> int:
        """Return how many of these nodes the curve runs through, or passes too closely."""
        samples = _points_along(curve, np.linspace(0, 1, 40))
        offsets = (samples[:, None] - self.centres[nodes]) / (self.radii[nodes] + _CLEARANCE)
        is_inside = np.linalg.norm(offsets, axis=2) < 1
        return int(is_inside.any(axis=0).sum())


def _points_along(cubic: Array, shares: Array) -> Array:
    """Return the points of a Bézier curve at these values of its parameter, which runs from 0 to 1."""
    return BPoly(cubic[:, None], [0, 1])(shares)


def _rounded(point: Array) -> list[float]:
    return point.round(2).tolist()
