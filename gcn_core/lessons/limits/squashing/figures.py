"""The graph coloured by influence, with its current and its shortcut, and the table of measurements."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import FigureBuilder, Panel, PlotlyDict, path_with_gaps, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common.context import position_in
from gcn_core.lessons.limits.squashing.findings import Reach, SmoothingRate
from gcn_core.maths.resistance import UnitCurrent
from gcn_core.text.notation import format_decimal, format_distinct_from
from gcn_core.text.translation import _

_HEIGHT = 300
_TITLE_HEIGHT = 24
_KEY_HEIGHT = 34
_KEY_SHADES = 4
#: An edge with the whole current is this many pixels wide. Widths are rounded, so few traces draw them all.
_FULL_CURRENT_WIDTH = 10
_NO_INFLUENCE = theme.tint("#8c8c8c", 0.7)
_SENDER_FRAME = {"symbol": "square", "color": theme.MUTED}
_SHORTCUT = theme.fade(theme.colour(2), 0.55).fill
#: The shortcut is a band, wider than any current that is drawn on it.
_SHORTCUT_WIDTH = 14


@dataclass(frozen=True)
class _LogScale:
    """Shades for the numbers from ``low`` to ``high``, on a logarithmic scale."""

    low: float
    high: float

    @classmethod
    def covering(cls, values: Array) -> "_LogScale":
        """Return the scale of the positive values. It spans a factor of 10 at least."""
        positive = values[values > 0]
        if not len(positive):
            return cls(0.1, 1)
        return cls(min(positive.min(), positive.max() / 10), positive.max())

    @property
    def ticks(self) -> list[float]:
        """Round numbers for the key."""
        return [float(f"{value:.1g}") for value in np.geomspace(self.low, self.high, _KEY_SHADES)]

    def colour(self, value: float) -> str:
        if not value:
            return _NO_INFLUENCE
        position = np.interp(np.log(value), np.log([self.low, self.high]), [0, 1])
        stops = np.array([stop for stop, _code in theme.SHADES], dtype=float)
        channels = np.array([list(bytes.fromhex(str(code)[1:])) for _stop, code in theme.SHADES]).T
        return "#" + bytes(round(np.interp(position, stops, channel)) for channel in channels).hex()


def influence_figure(
    graph: Graph, placement: Placement, reaches: Sequence[Reach], shortcut: Sequence[int]
) -> PlotlyDict:
    """Draw the graph once for each reach, on one colour scale.

    ``shortcut`` has the two ends of the edge that the second panel adds, or the one end that has been clicked
    so far, or nothing.
    """
    is_compared = len(reaches) > 1
    top_margin = _TITLE_HEIGHT if is_compared else 4
    builder = FigureBuilder(1.0, _HEIGHT, (8, 8, top_margin, _KEY_HEIGHT))
    scale = _LogScale.covering(np.concatenate([reach.influences[placement.nodes] for reach in reaches]))
    titles = [_("As it is"), _("With the shortcut")] if is_compared else [""]
    domains = [(0.0, 0.49), (0.51, 1.0)] if is_compared else [(0.0, 1.0)]
    ends = [_position(placement, node) for node in shortcut]
    for reach, title, domain in zip(reaches, titles, domains, strict=True):
        receiver = _position(placement, reach.pair.receiver)
        network = NetworkPanel.create(builder, graph, placement, domain, title=title, focus=receiver)
        network.draw_edges()
        if reach is reaches[-1]:
            _draw_shortcut(network, ends)
        if reach.flow is not None:
            _draw_current(network, reach.flow)
        if graph.weighted:
            network.draw_weights()
        _draw_nodes(network, reach, scale)
    has_current = any(reach.flow is not None for reach in reaches)
    _add_key(network.panel, scale, has_current, has_shortcut=bool(shortcut))
    return builder.figure()


def _position(placement: Placement, node: int) -> int:
    position = position_in(placement, node)
    assert position is not None
    return position


def _draw_current(network: NetworkPanel, flow: UnitCurrent) -> None:
    """Draw over each edge a line as wide as its current."""
    positions = np.full(network.graph.n_nodes, -1)
    positions[network.placement.nodes] = np.arange(len(network.placement.nodes))
    edges = positions[flow.edges]
    widths = (_FULL_CURRENT_WIDTH * flow.currents.round(9)).round()
    widths[(edges < 0).any(axis=1)] = 0
    for width in np.unique(widths[widths > 0]):
        starts, ends = network.points[edges[widths == width].T]
        x, y = path_with_gaps(starts, ends).T
        line = {"width": float(width), "color": theme.ACCENT}
        network.panel.add(x=to_json_list(x), y=to_json_list(y), mode="lines", line=line)


def _draw_shortcut(network: NetworkPanel, ends: Sequence[int]) -> None:
    if ends:
        network.draw_markers(network.points[ends], {"size": network.node_size + 20, "color": _SHORTCUT})
    if len(ends) == 2:
        network.draw_edge(ends[0], ends[1], _SHORTCUT_WIDTH, _SHORTCUT)


def _draw_nodes(network: NetworkPanel, reach: Reach, scale: _LogScale) -> None:
    placement = network.placement
    influences = reach.influences[placement.nodes]
    frame = _SENDER_FRAME | {"size": network.node_size + 7}
    network.draw_markers(network.points[[_position(placement, reach.pair.sender)]], frame)
    shading = {"color": [scale.colour(value) for value in influences]}
    trace = network.draw_nodes(network.focus, pick="node", shading=shading)
    network.panel.builder.update_traces({trace: {"hovertext": network.value_hover_texts(influences)}})


def _add_key(panel: Panel, scale: _LogScale, has_current: bool, has_shortcut: bool) -> None:
    panel.builder.show_legend()
    panel.builder.layout["legend"] |= {
        "title": {"text": _("Influence")},
        "itemclick": False,
        "itemdoubleclick": False,
    }

    def add_entry(name: str, mode: str, **style: PlotlyDict) -> None:
        panel.add("scatter", name=name, x=[None], y=[None], mode=mode, showlegend=True, **style)

    for value in [0.0, *scale.ticks]:
        swatch = {"size": 14, "color": scale.colour(value), "line": {"color": theme.INK, "width": 0.8}}
        add_entry(format_decimal(value), "markers", marker=swatch)
    ring = {"size": 12, "color": theme.TRANSPARENT, "line": {"color": theme.HIGHLIGHT, "width": 3}}
    add_entry(_("Receiver v"), "markers", marker=ring)
    add_entry(_("Sender u"), "markers", marker=_SENDER_FRAME | {"size": 14})
    if has_current:
        add_entry(_("Current"), "lines", line={"color": theme.ACCENT, "width": 5})
    if has_shortcut:
        add_entry(_("Shortcut"), "lines", line={"color": _SHORTCUT, "width": _SHORTCUT_WIDTH})


def influence_table(graph: Graph, placement: Placement, reaches: Sequence[Reach]) -> Table:
    """Return the influence of each drawn node, for export."""
    header = ["node", "influence", "influence_with_shortcut"][: 1 + len(reaches)]
    rows = [
        [graph.ids[node], *(float(reach.influences[node]) for reach in reaches)] for node in placement.nodes
    ]
    return Table(header, rows)


def measurements_table(reaches: Sequence[Reach]) -> Table:
    """Return a row of measurements for the graph as it is, and one for the graph with its shortcut."""
    header = [
        _("Graph"),
        _("Influence"),
        _("Effective resistance"),
        _("Smoothing rate λ"),
        _("Layers to smooth"),
    ]
    rows = []
    for title, reach in zip((_("As it is"), _("With the shortcut")), reaches, strict=False):
        influence = format_decimal(reach.influence)
        rows.append(
            [title, influence, _resistance_text(reach.resistance), *_smoothing_texts(reach.smoothing)]
        )
    if all(reach.obstacle for reach in reaches):
        return Table(header[:2], [row[:2] for row in rows])
    return Table(header, rows)


def _resistance_text(resistance: float | None) -> str:
    if resistance is None:
        return "–"
    return "∞" if math.isinf(resistance) else format_decimal(resistance)


def _smoothing_texts(smoothing: SmoothingRate | None) -> tuple[str, str]:
    if smoothing is None:
        return "–", "–"
    if smoothing.layers is None:
        return "1", "∞" if smoothing.oscillates else "–"
    return format_distinct_from(1, smoothing.rate, 4), f"{smoothing.layers:,}"
