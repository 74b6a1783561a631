"""The figures of the Filters view, which show signals on a graph beside their frequencies."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    Interval,
    Panel,
    PlotlyDict,
    to_json_list,
)
from gcn_core.figures.conclusions import mark_conclusion
from gcn_core.graphs.graph import Array
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.matrices.findings import FilteredSignal, FittedFilter, HighestFrequency, SignalComponent
from gcn_core.lessons.matrices.settings import MatricesSettings
from gcn_core.lessons.matrices.signal_panel import SignalPanel
from gcn_core.maths.filters import FourierBasis
from gcn_core.text.notation import format_decimal, format_percent
from gcn_core.text.translation import _, ngettext

#: Frequencies are merged into at most this many stems.
_MAX_STEMS = 50
#: A filter's curve is drawn through these frequencies, which span all that a graph can have.
_FREQUENCY_GRID = np.linspace(0, 2, 201)
#: A frequency panel's y axis goes this far beyond its values.
_Y_PADDING = 0.08
#: The panels beside the networks start this high, to leave room for an axis and its title.
_ABOVE_AXIS = (0.14, 1)
#: Blue and orange stand for signs in the panels beside it, so what a filter gives has another hue.
_FILTERED_COLOUR = theme.PALETTE[2]
#: The lines of a key are this far apart, in the units of a frequency panel's y axis.
_KEY_LINE_HEIGHT = 0.16


class Accuracy(NamedTuple):
    """A propagation rule's accuracy on Cora as text, measured here and published by Kipf and Welling."""

    ours: str
    published: str


def _add_frequency_panel(builder: FigureBuilder, title: str, x: Interval, highest_value: float = 1) -> Panel:
    xaxis = plots.axis(_("Frequency λ"), range=[-0.04, 2.04], dtick=0.5, showgrid=False)
    y_range = [-1 - _Y_PADDING, highest_value + _Y_PADDING]
    yaxis = {"range": y_range, "dtick": 0.5, "zeroline": True, "zerolinecolor": theme.EDGE}
    return builder.add_panel(x, _ABOVE_AXIS, title, xaxis, yaxis)


def filtering_figure(
    context: ViewContext[MatricesSettings],
    basis: FourierBasis,
    highest: HighestFrequency,
    filtered: Sequence[FilteredSignal],
    unpainted: Array,
    captions: Sequence[str],
) -> PlotlyDict:
    """Draw a signal, its spectrum, and what layers make of both, with a frame for each of ``filtered``.

    The first of ``filtered`` is the signal itself, after no layers. ``unpainted`` is for clicks on it.
    """
    signal = filtered[0].values
    builder = FigureBuilder(height=350, margin=(4, 4, 28, 4))
    before = SignalPanel.create(builder, context, _("The signal x"), x=(0, 0.29), pick="paint")
    spectrum = _add_frequency_panel(builder, _("Amplitude at each frequency"), x=(0.335, 0.69))
    after = SignalPanel.create(builder, context, _("After k layers"), x=(0.71, 1))
    builder.update_traces(before.trace_changes(signal))
    builder.update_traces(before.painting_changes(unpainted))

    loops = context.settings.loops
    _mark_frequency(spectrum, highest.with_loops, _("highest λ with self-loops"), y=-0.72, is_in_use=loops)
    _mark_frequency(spectrum, highest.without_loops, _("highest λ without"), y=-0.92, is_in_use=not loops)

    stems = _Stems.of(basis, signal)
    builder.layout["barmode"] = "overlay"
    stems.add_to(spectrum, _("before"), theme.EDGE)
    stems_trace = stems.add_to(spectrum, _("after"), _FILTERED_COLOUR)
    factors = 1 - _FREQUENCY_GRID
    curve_trace = plots.add_curve(
        spectrum, "(1 − λ)ᵏ", _FREQUENCY_GRID, factors, theme.INK, width=2, showlegend=False
    )
    key = {_("before"): theme.EDGE, _("after"): _FILTERED_COLOUR, _("factor (1 − λ)ᵏ"): theme.INK}
    _add_key(spectrum, key, x=0.02, top=-0.16)

    frames = []
    for state, caption in zip(filtered, captions, strict=True):
        changes = after.trace_changes(state.values, negligible=1e-12 * abs(signal).max())
        changes[stems_trace] = {"y": stems.heights(state.layers)}
        changes[curve_trace] = {"y": to_json_list(factors**state.layers, digits=4)}
        builder.add_frame(
            ngettext("{n} layer", "{n} layers", state.layers), changes, seconds=1, caption=caption
        )
        frames.append(changes)
    builder.update_traces(frames[0])
    return builder.figure()


def _add_key(panel: Panel, colours: Mapping[str, str], x: float, top: float) -> None:
    """Write each name beside a square of its colour, one below the other."""
    y = top - _KEY_LINE_HEIGHT * np.arange(len(colours))
    squares = {"symbol": "square", "size": 10, "color": list(colours.values())}
    font = {"size": 13, "color": theme.INK}
    panel.add(
        x=[x + 0.03] * len(y),
        y=to_json_list(y),
        mode="markers+text",
        marker=squares,
        text=list(colours),
        textposition="middle right",
        textfont=font,
    )


def _mark_frequency(panel: Panel, frequency: float, label: str, y: float, is_in_use: bool) -> None:
    """Draw a line down from a frequency, with a label at the height ``y`` on the side that has more room."""
    if is_in_use:
        colour = theme.INK
        line = {"color": colour, "width": 2, "dash": "solid"}
    else:
        colour = theme.MUTED
        line = {"color": colour, "width": 1, "dash": "dot"}
    line_trace = panel.add(x=[frequency, frequency], y=[y - 0.08, 0], mode="lines", line=line)
    x, side = (frequency + 0.03, "middle right") if frequency < 1 else (frequency - 0.03, "middle left")
    label_trace = panel.add_text([x], [y], [label], size=13, at=side, colour=colour)
    if not is_in_use:  # It shows where the other choice of self-loops would move the frequency.
        mark_conclusion(panel.builder.layout, [line_trace, label_trace])


@dataclass(frozen=True, eq=False)
class _Stems:
    """A signal's spectrum as a stem plot, in which waves of nearby frequencies share a stem."""

    #: These three have one entry for each wave.
    frequencies: Array
    amplitudes: Array
    stem_of_wave: Array
    #: The mean frequency of each stem's waves.
    positions: Array

    @classmethod
    def of(cls, basis: FourierBasis, signal: Array) -> "_Stems":
        stem_of_wave = basis.groups(_MAX_STEMS)
        positions = np.bincount(stem_of_wave, basis.frequencies) / np.bincount(stem_of_wave)
        return cls(basis.frequencies, basis.amplitudes(signal), stem_of_wave, positions)

    def heights(self, layers: int) -> list[float]:
        """Return the stems' heights after so many layers, where the tallest before any layer is 1."""
        tallest = self._sizes(self.amplitudes).max() or 1.0
        sizes = self._sizes(self.amplitudes * (1 - self.frequencies) ** layers) / tallest
        signs = np.where(self.positions > 1, (-1) ** layers, 1)
        return to_json_list((sizes * signs).round(9), digits=4)

    def add_to(self, panel: Panel, name: str, colour: str) -> int:
        """Draw the stems as they are before any layer, and return their trace's number."""
        return panel.add(
            "bar",
            name=name,
            x=to_json_list(self.positions),
            y=self.heights(layers=0),
            marker={"color": colour},
            width=0.032,
            hovertemplate="λ = %{x:.3f}: %{y:.3f}",
        )

    def _sizes(self, amplitudes: Array) -> Array:
        return np.sqrt(np.bincount(self.stem_of_wave, amplitudes**2))


def waves_figure(
    context: ViewContext[MatricesSettings],
    signal: Array,
    unpainted: Array,
    components: Sequence[SignalComponent],
) -> PlotlyDict:
    """Draw a grid of networks: the signal first, and then each of its components."""
    n_panels = len(components) + 1
    n_rows = 1 if n_panels <= 4 else 2
    builder = FigureBuilder(height=320 if n_rows == 1 else 405, margin=(4, 4, 28, 4))
    n_columns = math.ceil(n_panels / n_rows)

    def add_signal(number: int, title: str, values: Array, pick: str = "") -> SignalPanel:
        row, column = divmod(number, n_columns)
        x = (column / n_columns, (column + 0.96) / n_columns)
        room_for_title = 0.07 * row  # The first row's titles are in the margin.
        y = (1 - (row + 1) / n_rows, 1 - row / n_rows - room_for_title)
        panel = SignalPanel.create(builder, context, title, x, y, pick)
        builder.update_traces(panel.trace_changes(values))
        return panel

    signal_panel = add_signal(0, _("The signal x"), signal, pick="paint")
    builder.update_traces(signal_panel.painting_changes(unpainted))
    for number, component in enumerate(components, start=1):
        frequency = format_decimal(round(component.frequency, 4))
        if signal.any():
            share = format_percent(round(component.share, 3))
            title = _("λ = {frequency}: {share} of x", frequency=frequency, share=share)
        else:
            title = f"λ = {frequency}"
        add_signal(number, title, component.shape)
    return builder.figure()


def fitting_figure(
    context: ViewContext[MatricesSettings],
    node: int,
    fits: Mapping[str, FittedFilter],
    accuracies: Sequence[Accuracy],
    captions: Sequence[str],
) -> PlotlyDict:
    """Draw a filter's curve, its impulse response and its accuracy, with a frame for each step towards Â.

    Parameters
    ----------
    node
        The node on which the impulse stands.
    fits
        Each step's filter, by the step's title. The first is the target.
    accuracies
        One for each step after the first.
    """
    builder = FigureBuilder(height=340, margin=(40, 4, 28, 4))
    curves = [fit.response(_FREQUENCY_GRID) for fit in fits.values()]
    target = curves[0]
    panel = _add_frequency_panel(
        builder, _("Frequency response g(λ)"), x=(0, 0.3), highest_value=max(1, np.max(curves))
    )
    plots.add_curve(
        panel, _("target filter"), _FREQUENCY_GRID, target, theme.EDGE, "dash", width=2, showlegend=False
    )
    curve_trace = plots.add_curve(
        panel, _("this step"), _FREQUENCY_GRID, target, _FILTERED_COLOUR, showlegend=False
    )
    dot = {"size": 8 if context.graph.n_nodes <= 60 else 4, "color": theme.INK}
    dots_trace = panel.add(x=[], y=[], mode="markers", marker=dot)
    key = {
        _("target filter"): theme.EDGE,
        _("this step"): _FILTERED_COLOUR,
        _("the graph's frequencies"): theme.INK,
    }
    _add_key(panel, key, x=0.02, top=-0.58)
    impulse_panel = SignalPanel.create(
        builder, context, _("Response to a 1 on the ringed node"), x=(0.315, 0.645), pick="node", chosen=node
    )
    band_trace = _add_accuracy_table(builder, list(fits)[1:], accuracies)

    frames = []
    for step, (title, fit) in enumerate(fits.items()):
        frequencies = np.unique(fit.frequencies.round(2))
        table_row = step - 1 if step else None
        changes = impulse_panel.trace_changes(fit.impulse_response)
        changes[curve_trace] = {"y": to_json_list(curves[step], digits=4)}
        changes[band_trace] = {"y": [table_row, table_row]}
        changes[dots_trace] = {
            "x": to_json_list(frequencies),
            "y": to_json_list(fit.response(frequencies), digits=4),
        }
        builder.add_frame(title, changes, seconds=1.2, caption=captions[step])
        frames.append(changes)
    builder.update_traces(frames[0])
    return builder.figure()


def _add_accuracy_table(builder: FigureBuilder, titles: list[str], accuracies: Sequence[Accuracy]) -> int:
    """Add the table of accuracies, and return the number of the trace that highlights one of its rows."""
    title = _("Test accuracy on Cora (%)")
    table = builder.add_panel((0.66, 1), _ABOVE_AXIS, title, HIDDEN_AXIS, HIDDEN_AXIS)
    n_rows = len(accuracies)
    table.set_ranges((0, 1), (n_rows - 0.5, -1.2))
    band_trace = table.add(x=[0, 1], y=[None, None], mode="lines", line={"color": theme.GRID, "width": 40})
    table.add_text([0.02] * n_rows, range(n_rows), titles, size=15, at="middle right")

    header_y = -0.8
    ours = [_("ours"), *(accuracy.ours for accuracy in accuracies)]
    published = [_("paper"), *(accuracy.published for accuracy in accuracies)]
    for x, column in ((0.8, ours), (0.98, published)):
        table.add_text([x] * len(column), [header_y, *range(n_rows)], column, size=15, at="middle left")
    return band_trace
