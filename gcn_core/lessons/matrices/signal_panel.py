"""A network whose nodes are coloured by a signal, above the key to its colours."""

from dataclasses import dataclass

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, Interval, TraceChanges, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.text.notation import format_decimal

#: The nodes of a larger graph are dots, whose size shows the signal together with their colour.
MAX_NODES_WITHOUT_DOTS = 150
#: Among dots, this share of those that are not 0 get the fullest colour.
_SATURATED_SHARE = 0.1
#: These are diameters in pixels. Dots of the fullest colour grow until they cover this share of the panel.
_MIN_DOT = 2
_MAX_DOT = 12
_COVERED_SHARE = 0.12
#: Dots with less than this shade are translucent, so that they do not hide the coloured ones under them.
_FAINT_SHADE = 0.05
_FAINT_OPACITY = 0.25
#: The key's height, and the size of its squares, in pixels.
_KEY_HEIGHT = 22
_SWATCH_SIZE = 12
_KEY_SHADES = np.linspace(-1, 1, 5)


@dataclass(frozen=True)
class SignalPanel:
    """A network that shows a signal, which is one number for each node. Each signal gets its own scale."""

    network: NetworkPanel
    nodes_trace: int
    #: The trace with the numbers at the two ends of the key.
    key_trace: int

    @classmethod
    def create(
        cls,
        builder: FigureBuilder,
        context: ViewContext[MatricesSettings],
        title: str,
        x: Interval,
        y: Interval = (0, 1),
        pick: str = "",
        chosen: int | None = None,
    ) -> "SignalPanel":
        """Draw the network and its key, without a signal. ``pick`` and ``chosen`` are as for `draw_nodes`."""
        graph = context.graph
        margin = builder.layout["margin"]
        key_top = y[0] + _KEY_HEIGHT / (builder.height - margin["t"] - margin["b"])
        network = NetworkPanel.create(builder, graph, context.placement, x, (key_top, y[1]), title)
        has_dots = graph.n_nodes > MAX_NODES_WITHOUT_DOTS
        network.draw_edges(faint=has_dots)
        if graph.weighted and pick:  # Only the panel that can be clicked shows the weights.
            network.draw_weights()
        scale = theme.DIVERGING if has_dots else theme.BEHIND_TEXT.signed
        shading = {"colorscale": scale, "cmin": -1, "cmax": 1}
        nodes_trace = network.draw_nodes(position_in(context.placement, chosen), pick, shading)
        if network.names_fit:
            builder.update_traces({nodes_trace: {"textfont": {"color": theme.INK}}})

        # The key's x axis counts pixels from its middle.
        key = builder.add_panel(x, (y[0], key_top), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
        key.set_ranges((-key.width / 2, key.width / 2), (-1, 1))
        centres = _KEY_SHADES * _SWATCH_SIZE * (len(_KEY_SHADES) - 1) / 2
        swatches = shading | {"color": _KEY_SHADES.tolist(), "symbol": "square", "size": _SWATCH_SIZE}
        key.add(x=centres.tolist(), y=[0] * len(centres), mode="markers", marker=swatches)
        end = centres[-1] + _SWATCH_SIZE
        key_trace = key.add_text([-end, end], [0, 0], ["", ""], size=13, colour=theme.MUTED)
        builder.update_traces({key_trace: {"textposition": ["middle left", "middle right"]}})
        return cls(network, nodes_trace, key_trace)

    def trace_changes(self, signal: Array, negligible: float = 0) -> TraceChanges:
        """Return the changes that show a signal. Values up to ``negligible`` are rounding error."""
        values = signal[self.network.placement.nodes]
        largest = abs(values).max()
        values = np.where(abs(values) > max(negligible, 1e-10 * largest), values, 0)
        has_dots = self.network.graph.n_nodes > MAX_NODES_WITHOUT_DOTS
        limit = _colour_limit(values, _SATURATED_SHARE if has_dots else 0)
        shades = (values / limit).clip(-1, 1)

        marker = {"color": to_json_list(shades, digits=3)}
        if has_dots:
            marker["size"] = self._dot_sizes(shades).round(1).tolist()
            marker["opacity"] = np.where(abs(shades) < _FAINT_SHADE, _FAINT_OPACITY, 1).tolist()
        return {
            self.nodes_trace: {"marker": marker, "hovertext": self.network.value_hover_texts(values)},
            self.key_trace: {"text": _key_texts(limit, is_clipped=largest > 1.05 * limit)},
        }

    def painting_changes(self, unpainted: Array) -> TraceChanges:
        """Return the changes by which a click sends a node's name together with its value without paint."""
        values = unpainted[self.network.placement.nodes].tolist()
        rows = [list(row) for row in zip(self.network.names, values, strict=True)]
        return {self.nodes_trace: {"meta": {"rows": rows}}}

    def _dot_sizes(self, shades: Array) -> Array:
        """Return the dots' diameters. The fewer are coloured, the larger those are, so that they show."""
        panel = self.network.panel
        area_per_dot = _COVERED_SHARE * panel.width * panel.height / max(abs(shades).sum(), 1)
        fullest = max(self.network.node_size, min(_MAX_DOT, area_per_dot**0.5))
        return _MIN_DOT + (fullest - _MIN_DOT) * np.sqrt(abs(shades))


def _colour_limit(values: Array, saturated_share: float) -> float:
    """Return the size of the values that get the fullest colour.

    An eigenvector of a large graph often has a few huge entries, beside which all others would look like 0.
    """
    sizes = abs(values[values != 0])
    if not len(sizes):
        return 1.0
    return float(np.quantile(sizes, 1 - saturated_share, method="higher"))


def _key_texts(limit: float, is_clipped: bool) -> list[str]:
    low = format_decimal(-limit, digits=2)
    high = format_decimal(limit, digits=2)
    if is_clipped:
        return [f"≤ {low}", f"≥ {high}"]
    return [low, f"+{high}"]
