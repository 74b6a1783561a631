"""A small graph drawn several times side by side, each time with another number at its nodes."""

import math
from collections.abc import Mapping

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import FigureBuilder, PlotlyDict
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.text.notation import format_decimal

_TITLE_HEIGHT = 36
_PANEL_GAP = 0.03
#: Nodes in a row need this height in pixels, and nodes on a circle that one.
_ROW_HEIGHT = 190
_CIRCLE_HEIGHT = 300
_MAX_NODES_IN_ROW = 3
#: The pixels between a node's edge and the middle of its number.
_VALUE_OFFSET = 20


def format_output(value: float) -> str:
    """Format a layer's output to four digits, with PyTorch's spelling of what is not finite.

    >>> format_output(5.70711), format_output(math.nan), format_output(1e-9)
    ('5.707', 'nan', '0')
    """
    if not math.isfinite(value):
        return str(value)
    return format_decimal(round(value, 6), digits=4)


def node_values_figure(graph: Graph, values_by_title: Mapping[str, Array], marked: Array) -> PlotlyDict:
    """Draw the graph once for each title. In the last drawing, the numbers of the marked nodes stand out."""
    is_row = graph.n_nodes <= _MAX_NODES_IN_ROW
    height = _ROW_HEIGHT if is_row else _CIRCLE_HEIGHT
    builder = FigureBuilder(height=height, margin=(8, 8, _TITLE_HEIGHT, 8))
    placement = Placement(np.arange(graph.n_nodes), _points(graph.n_nodes, is_row))
    share = 1 / len(values_by_title)
    for position, (title, values) in enumerate(values_by_title.items()):
        span = (position * share + _PANEL_GAP, (position + 1) * share - _PANEL_GAP)
        network = NetworkPanel.create(builder, graph, placement, span, title=title, with_values=True)
        network.draw_edges()
        if graph.weighted:
            network.draw_weights()
        network.draw_nodes()
        is_last = position == len(values_by_title) - 1
        for node, value in enumerate(values):
            _write_value(network, node, value, is_marked=is_last and node in marked)
    return builder.figure()


def _points(n_nodes: int, is_row: bool) -> Array:
    if is_row:
        return np.column_stack([np.arange(n_nodes), np.zeros(n_nodes)])
    angles = 2 * np.pi * (np.arange(n_nodes) - 0.5) / n_nodes
    return np.column_stack([np.sin(angles), -np.cos(angles)])


def _write_value(network: NetworkPanel, node: int, value: float, is_marked: bool) -> None:
    """Write a number on the outer side of its node. In a row, the numbers take turns below and above."""
    x, y = network.points[node]
    is_above = node % 2 == 1 if len(network.points) == _MAX_NODES_IN_ROW else y > 0
    offset = (network.node_size / 2 + _VALUE_OFFSET) * network.units_per_pixel
    y += offset if is_above else -offset
    text = f"<b>✗ {format_output(value)}</b>" if is_marked else format_output(value)
    network.panel.add_text([x], [y], [text], size=16, colour=theme.HIGHLIGHT if is_marked else theme.INK)
