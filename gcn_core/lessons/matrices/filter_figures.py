"""Signals on a graph, beside their frequencies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, Panel, PlotlyDict, escape_label, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import ViewContext, position_in
from gcn_core.lessons.matrices.findings import FilteredSignal, FittedFilter, HighestFrequency, SignalComponent
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.maths.filters import FourierBasis
from gcn_core.text.notation import format_decimal, format_percent
from gcn_core.text.translation import _, ngettext

_STEMS = 50
_ALL = np.linspace(0, 2, 201)


@dataclass(frozen=True)
class _Shaded:
    """A graph with a number on each node."""

    network: NetworkPanel
    trace: int

    @classmethod
    def on(
        cls,
        builder: FigureBuilder,
        context: ViewContext[MatricesSettings],
        x: tuple[float, float],
        y: tuple[float, float],
        title: str,
        pick: str = "",
        chosen: int | None = None,
    ) -> "_Shaded":
        network = NetworkPanel.create(builder, context.graph, context.placement, x, y, title)
        network.draw_edges(faint=context.graph.n_nodes > 150)
        if context.graph.weighted and pick:
            network.draw_weights()
        shading = {"colorscale": theme.COLD_TO_HOT, "cmin": -1, "cmax": 1}
        return cls(network, network.draw_nodes(position_in(context.placement, chosen), pick, shading))

    def showing(self, values: Array, fullest: float) -> dict[int, PlotlyDict]:
        own = values[self.network.placement.nodes]
        own = np.where(abs(own) > 1e-12 * fullest, own, 0)
        hover = [
            escape_label(f"{name}: {format_decimal(x)}")
            for name, x in zip(self.network.names, own, strict=True)
        ]
        return {self.trace: {"marker": {"color": to_json_list(own / (fullest or 1), 3)}, "hovertext": hover}}


def _frequency_panel(
    builder: FigureBuilder, x: tuple[float, float], title: str, y: tuple[float, float]
) -> Panel:
    xaxis = plots.axis(_("Frequency λ"), range=[-0.04, 2.04], dtick=0.5, showgrid=False)
    yaxis = {"range": list(y), "dtick": 0.5, "zeroline": True, "zerolinecolor": theme.EDGE}
    return builder.add_panel(x, (0.13, 1), title, xaxis, yaxis)


def filtering_figure(
    context: ViewContext[MatricesSettings],
    waves: FourierBasis,
    highest: HighestFrequency,
    found: Sequence[FilteredSignal],
    captions: Sequence[str],
) -> PlotlyDict:
    builder, given, loops = FigureBuilder(1, 380, (4, 4, 28, 4)), found[0].values, context.settings.loops
    before = _Shaded.on(builder, context, (0, 0.29), (0, 1), _("The signal x"), "paint")
    panel = _frequency_panel(builder, (0.335, 0.69), _("Its waves, and (1 − λ)ᵏ"), (-1.08, 1.08))
    after = _Shaded.on(builder, context, (0.71, 1), (0, 1), _("After k layers"))
    builder.update_traces(before.showing(given, abs(given).max()))

    for at, label, is_on, height in (
        (highest.looped, _("highest, with loops"), loops, -0.72),
        (highest.plain, _("highest, without"), not loops, -0.92),
    ):
        colour = theme.INK if is_on else theme.MUTED
        line = {"color": colour, "width": 2 if is_on else 1, "dash": "solid" if is_on else "dot"}
        panel.add(x=[at, at], y=[height - 0.08, 0], mode="lines", line=line)
        panel.add_text(
            [at + (0.03 if at < 1 else -0.03)],
            [height],
            [label],
            13,
            f"middle {'right' if at < 1 else 'left'}",
            colour,
        )

    groups, amplitudes = waves.groups(_STEMS), waves.amplitudes(given)
    places = np.bincount(groups, waves.frequencies) / np.bincount(groups)
    tallest = np.sqrt(np.bincount(groups, amplitudes**2).max()) or 1.0

    def heights(k: int) -> list[float]:
        sizes = np.sqrt(np.bincount(groups, (amplitudes * (1 - waves.frequencies) ** k) ** 2)) / tallest
        return to_json_list((sizes * np.where(places > 1, (-1) ** k, 1)).round(9), 4)

    def stems(name: str, colour: str) -> int:
        look = {"marker": {"color": colour}, "width": 0.032, "hovertemplate": "λ = %{x:.3f}: %{y:.3f}"}
        return panel.add("bar", name=name, x=to_json_list(places), y=heights(0), **look)

    builder.layout["barmode"] = "overlay"
    stems(_("before"), theme.EDGE)
    kept = stems(_("after"), theme.ACCENT)
    response = plots.add_curve(panel, "(1 − λ)ᵏ", _ALL, 1 - _ALL, theme.HIGHLIGHT, showlegend=False)
    states = [
        after.showing(each.values, abs(given).max())
        | {kept: {"y": heights(each.layers)}, response: {"y": to_json_list((1 - _ALL) ** each.layers, 4)}}
        for each in found
    ]
    for each, state, caption in zip(found, states, captions, strict=True):
        builder.add_frame(ngettext("{n} layer", "{n} layers", each.layers), state, 1, caption)
    builder.update_traces(states[0])
    return builder.figure()


def waves_figure(
    context: ViewContext[MatricesSettings], given: Array, parts: Sequence[SignalComponent]
) -> PlotlyDict:
    builder, rows = FigureBuilder(1, 440, (4, 4, 28, 4)), 1 if len(parts) < 4 else 2
    columns = -(-(len(parts) + 1) // rows)

    def at(number: int) -> tuple[tuple[float, float], tuple[float, float]]:
        row, column = divmod(number, columns)
        bottom = 1 - (row + 1) / rows
        return (column / columns, (column + 0.96) / columns), (bottom, 1 - row / rows - 0.07 * row)

    signal = _Shaded.on(builder, context, *at(0), _("The signal x"), "paint")
    builder.update_traces(signal.showing(given, abs(given).max()))
    for number, part in enumerate(parts, 1):
        holes = {
            "frequency": format_decimal(round(part.frequency, 4)),
            "share": format_percent(round(part.share, 3)),
        }
        title = _("λ = {frequency}: {share} of x", **holes) if given.any() else f"λ = {holes['frequency']}"
        builder.update_traces(
            _Shaded.on(builder, context, *at(number), title).showing(part.shape, abs(part.shape).max())
        )
    return builder.figure()


def fitting_figure(
    context: ViewContext[MatricesSettings],
    node: int,
    found: Mapping[str, FittedFilter],
    accuracies: Sequence[tuple[str, str]],
    captions: Sequence[str],
) -> PlotlyDict:
    """A frame for each step. ``accuracies``, ours and the published, belong to all but the first."""
    builder, steps = FigureBuilder(1, 370, (40, 4, 28, 4)), list(found.values())
    curves = [each.response(_ALL) for each in steps]
    panel = _frequency_panel(builder, (0, 0.3), _("The filter g(λ)"), (-1.08, max(1, np.max(curves)) + 0.08))
    plots.add_curve(panel, _("chosen"), _ALL, curves[0], theme.EDGE, "dash", 2, showlegend=False)
    curve = plots.add_curve(panel, _("in use"), _ALL, curves[0], theme.HIGHLIGHT, showlegend=False)
    marker = {"size": 8 if context.graph.n_nodes <= 60 else 4, "color": theme.ACCENT}
    dots = panel.add(x=[], y=[], mode="markers", marker=marker)
    echo = _Shaded.on(builder, context, (0.315, 0.645), (0, 1), _("What it makes of a spike"), "node", node)

    table = builder.add_panel(
        (0.66, 1), (0.13, 1), _("Table 3: accuracy on Cora (%)"), HIDDEN_AXIS, HIDDEN_AXIS
    )
    table.set_ranges((0, 1), (len(accuracies) - 0.5, -1.2))
    band = table.add(x=[0, 1], y=[None] * 2, mode="lines", line={"color": theme.GRID, "width": 40})
    lines = np.arange(len(accuracies))
    table.add_text(0.02 + 0 * lines, lines, list(found)[1:], 15, "middle right")
    for x, column in zip((0.8, 0.98), zip((_("here"), "Kipf"), *accuracies, strict=True), strict=True):
        table.add_text([x] * len(column), [-0.8, *lines], list(column), 15, "middle left")

    states = []
    for number, (each, values) in enumerate(zip(steps, curves, strict=True)):
        at = np.unique(each.frequencies.round(2))
        state = echo.showing(each.impulse_response, abs(each.impulse_response).max())
        state[curve], state[band] = (
            {"y": to_json_list(values, 4)},
            {"y": [number - 1 if number else None] * 2},
        )
        states.append(state | {dots: {"x": to_json_list(at), "y": to_json_list(each.response(at), 4)}})
    for name, state, caption in zip(found, states, captions, strict=True):
        builder.add_frame(name, state, 1.2, caption)
    builder.update_traces(states[0])
    return builder.figure()
