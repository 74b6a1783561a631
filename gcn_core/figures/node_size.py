"""How large nodes are drawn, and how a crowded layout is stretched to make room for them."""

import numpy as np
from scipy.spatial import KDTree

from gcn_core.figures.builder import Panel
from gcn_core.graphs.graph import Array
from gcn_core.graphs.layout import Placement

#: The spacing between nodes is measured only in graphs of up to this many nodes.
_MAX_NODES_FOR_SPACING = 20
#: Nodes that stand this many pixels apart, or closer, are crowded.
_CROWDED_SPACING = 60
_MAX_STRETCH = 3
#: This many pixels of a panel's width and height are left for the outer nodes and their labels.
_BORDER = 90
_MIN_DIAMETER = 3.5
_MAX_DIAMETER = 38
#: Close spacing alone does not shrink nodes below this diameter, at which they can still be named.
MIN_DIAMETER_FOR_NAMES = 16


def node_diameter(points: Array, panel: Panel) -> float:
    """Return the diameter in pixels for nodes at these points, which have the shape (n, 2)."""
    pixels_per_node = np.sqrt(panel.width * panel.height / max(len(points), 1))
    by_area = 0.33 * pixels_per_node
    by_shorter_side = min(panel.width, panel.height) / 7.5
    by_spacing = max(MIN_DIAMETER_FOR_NAMES, 0.62 * _close_spacing(points, panel))
    diameter = min(by_area, by_shorter_side, by_spacing)
    return float(np.clip(diameter, _MIN_DIAMETER, _MAX_DIAMETER).round(1))


def stretch_if_crowded(placement: Placement, panel: Panel) -> Placement:
    """Stretch a small, crowded graph along the axis on which the panel has room to spare."""
    if _close_spacing(placement.points, panel) > _CROWDED_SPACING:
        return placement
    scales = _scales_to_fill(placement.points, panel)
    stretch = (scales / scales.min()).clip(1, _MAX_STRETCH)
    return Placement(placement.nodes, placement.points * stretch)


def _scales_to_fill(points: Array, panel: Panel) -> Array:
    """Return the pixels per unit at which the points would fill the panel's width, and its height."""
    room = np.subtract((panel.width, panel.height), _BORDER).clip(20)
    extent = np.ptp(points, axis=0).clip(1)
    return room / extent


def _close_spacing(points: Array, panel: Panel) -> float:
    """Return the pixels between nodes where they stand close, or infinity unless the graph is small."""
    if not 1 < len(points) <= _MAX_NODES_FOR_SPACING:
        return np.inf
    # A point's nearest neighbour is the point itself, so the second nearest is wanted.
    distances, _neighbours = KDTree(points).query(points, k=[2])
    return float(_scales_to_fill(points, panel).min() * np.percentile(distances, 20))
