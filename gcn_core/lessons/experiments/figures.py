"""An experiment's result as a figure, with its spread over seeds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import FigureBuilder, Panel, PlotlyDict, to_json_list
from gcn_core.learning.experiments.catalogue import EXPERIMENTS, VARIANTS
from gcn_core.learning.experiments.result import Cell, Result
from gcn_core.lessons.experiments.report import (
    published_means,
    rows_and_columns,
    variant_accuracies,
    variant_gradients,
)
from gcn_core.text.notation import display_width
from gcn_core.text.translation import _

#: In single precision, an energy below this is rounding noise.
_ENERGY_NOISE = 1e-12
#: Multiples of this, taken modulo 1, are spread evenly however many there are.
_GOLDEN_RATIO = 0.618
#: An axis of accuracy reaches so many percentage points beyond its values.
_RANGE_MARGIN = 2
_LINES_MARGIN = (52, 14, 30, 72)


class _Summary(NamedTuple):
    """A measure over the seeds of one cell."""

    centre: float
    spread: float


def result_figure(result: Result) -> PlotlyDict:
    """Return lines if the experiment's columns lie along a scale, and otherwise a dot for each seed."""
    if EXPERIMENTS[result.experiment].axis:
        return _line_figure(result)
    return _dot_figure(result)


def ablation_figure(result: Result) -> PlotlyDict:
    """Return the accuracy of each variant of the plain GCN against depth, beside its first gradient."""
    depths = EXPERIMENTS[result.experiment].ablation_depths
    accuracies = {
        place: _mean_and_spread(values / 100) for place, values in variant_accuracies(result).items()
    }
    gradients = {place: _Summary(norm, 0.0) for place, norm in variant_gradients(result).items()}
    builder = FigureBuilder(1, 340, _LINES_MARGIN)
    builder.show_legend()
    xaxis = _scale_axis(_("Layers k"), [str(layers) for layers in depths])
    accuracy_axis = _accuracy_axis(accuracies.values())
    accuracy_panel = builder.add_panel((0, 0.5), title=_("Test accuracy"), xaxis=xaxis, yaxis=accuracy_axis)
    gradient_title = _("First layer's gradient at the start")
    gradient_panel = builder.add_panel((0.6, 1), title=gradient_title, xaxis=xaxis, yaxis={"type": "log"})
    plots.set_log_range(gradient_panel, [np.array([summary.centre for summary in gradients.values()])])

    for number, (name, variant) in enumerate(VARIANTS.items()):
        dash = "dash" if variant.smooths_features else "solid"
        for panel, summaries in ((accuracy_panel, accuracies), (gradient_panel, gradients)):
            points = {x: summaries[name, k] for x, k in enumerate(depths) if (name, k) in summaries}
            _add_line(panel, _(variant.title), points, number, dash=dash, showlegend=panel is accuracy_panel)
    return builder.figure()


def _percent_range(percentages: Sequence[float]) -> list[float]:
    """Return a range with a margin round these values, which ends just outside 0 and 100% at the latest."""
    low = min(percentages, default=0) - _RANGE_MARGIN
    high = max(percentages, default=100) + _RANGE_MARGIN
    return [max(low, -1), min(high, 101)]


def _dot_figure(result: Result) -> PlotlyDict:
    """Return a panel for each column, with a dot for each seed and a diamond for the published figure."""
    rows, columns = rows_and_columns(result)
    published = published_means(result)
    left_margin = 16 + 7 * max(map(display_width, rows))
    builder = FigureBuilder(1, 110 + 20 * max(len(rows), 4), (left_margin, 14, 30, 66))
    builder.show_legend()
    percentages = [100 * accuracy for cell in result.cells for accuracy in cell.test]
    percentages.extend(published.values())
    x_range = _percent_range(percentages)
    metric = _(EXPERIMENTS[result.experiment].metric)
    dot = {"size": 6, "color": theme.ACCENT, "opacity": 0.55}
    diamond = {"size": 13, "symbol": "diamond-open", "color": theme.HIGHLIGHT, "line": {"width": 2.5}}

    for number, column in enumerate(columns):
        is_first = number == 0
        xaxis = plots.axis(_("{metric} (%)", metric=metric), range=x_range)
        yaxis = {
            "tickvals": list(range(len(rows))),
            "ticktext": [_(row) for row in rows],
            "showticklabels": is_first,
            "range": [len(rows) - 0.5, -0.5],
        }
        x = ((number + 0.02) / len(columns), (number + 0.98) / len(columns))
        panel = builder.add_panel(x, title=_(column), xaxis=xaxis, yaxis=yaxis)
        _add_markers(panel, _("One seed"), _seed_points(result, column, rows), dot, in_legend=is_first)
        references = [(published[row, column], i) for i, row in enumerate(rows) if (row, column) in published]
        _add_markers(panel, _("Published"), references, diamond, in_legend=is_first)
    return builder.figure()


def _seed_points(result: Result, column: str, rows: list[str]) -> list[tuple[float, float]]:
    """Return a point for each seed: its accuracy in per cent, and its row with some jitter."""
    points = []
    for cell in result.cells:
        if cell.column == column:
            for seed, accuracy in enumerate(cell.test):
                jitter = 0.5 * ((seed * _GOLDEN_RATIO + 0.5) % 1 - 0.5)
                points.append((100 * accuracy, rows.index(cell.row) + jitter))
    return points


def _add_markers(
    panel: Panel, name: str, points: Sequence[tuple[float, float]], marker: PlotlyDict, *, in_legend: bool
) -> None:
    x, y = np.array(points).reshape(-1, 2).T
    panel.add(
        name=name,
        x=to_json_list(x),
        y=to_json_list(y),
        mode="markers",
        marker=marker,
        showlegend=in_legend and bool(points),
        hoverinfo="x",
    )


def _line_figure(result: Result) -> PlotlyDict:
    """Return a panel for each measure, with a line for each row."""
    experiment = EXPERIMENTS[result.experiment]
    _rows, columns = rows_and_columns(result)
    titles = {"test": _("Test accuracy")}
    if experiment.measures_energy:
        titles |= {"train": _("Training accuracy"), "energy": _("Dirichlet energy")}
    is_single = len(titles) == 1
    builder = FigureBuilder(1, 340 if is_single else 380, _LINES_MARGIN)
    builder.show_legend()
    xaxis = _scale_axis(_(experiment.axis), columns)
    accuracy_measures = [measure for measure in titles if measure != "energy"]
    accuracy_axis = _accuracy_axis(
        _summarise(cell, measure) for cell in result.cells for measure in accuracy_measures
    )
    for number, (measure, title) in enumerate(titles.items()):
        left = number * 0.357
        x = (0.15, 0.85) if is_single else (left, left + 0.285)
        yaxis = {"type": "log"} if measure == "energy" else accuracy_axis
        panel = builder.add_panel(x, title=title, xaxis=xaxis, yaxis=yaxis)
        _add_lines(panel, result, measure, in_legend=number == 0)
        if measure == "energy":
            centres = [_summarise(cell, measure).centre for cell in result.cells]
            plots.set_log_range(panel, [np.array(centres)])
    return builder.figure()


def _scale_axis(title: str, steps: list[str]) -> PlotlyDict:
    """Return an axis on which the steps of a scale are evenly spaced, at 0, 1, 2 and so on."""
    return plots.axis(title, tickvals=list(range(len(steps))), ticktext=steps, range=[-0.3, len(steps) - 0.7])


def _accuracy_axis(summaries: Iterable[_Summary]) -> PlotlyDict:
    """Return an axis of fractions, written in per cent, that holds these means with their error bars."""
    ends = []
    for centre, spread in summaries:
        ends += [100 * (centre - spread), 100 * (centre + spread)]
    return {"tickformat": ".0%", "range": [end / 100 for end in _percent_range(ends)]}


def _add_lines(panel: Panel, result: Result, measure: str, *, in_legend: bool) -> None:
    """Add a line for each row of the result."""
    rows, columns = rows_and_columns(result)
    hidden_rows = EXPERIMENTS[result.experiment].hidden_rows
    for number, row in enumerate(rows):
        cells = [cell for cell in result.cells if cell.row == row]
        points = {columns.index(cell.column): _summarise(cell, measure) for cell in cells}
        visible = "legendonly" if row in hidden_rows else True
        _add_line(panel, _(row), points, number, showlegend=in_legend, visible=visible)


def _add_line(panel: Panel, name: str, points: Mapping[int, _Summary], number: int, **more: Any) -> None:
    """Add a line through summaries by their x, with error bars. ``number`` chooses its colour and marker."""
    centres, spreads = np.array(list(points.values())).reshape(-1, 2).T
    error_bars = {
        "array": to_json_list(spreads),
        "thickness": 1.2,
        "width": 3,
        "visible": bool(spreads.any()),
    }
    plots.add_curve(
        panel,
        name,
        list(points),
        centres,
        theme.colour(number),
        width=2.5,
        error_y=error_bars,
        mode="lines+markers",
        marker={"symbol": number, "size": 8},
        hovertemplate="%{y:.3~g}",
        **more,
    )


def _summarise(cell: Cell, measure: str) -> _Summary:
    """Return the mean and standard deviation. Energies span many powers of ten, so they get the median."""
    values = [value for value in getattr(cell, measure) if value is not None]
    if measure != "energy":
        return _mean_and_spread(values)
    if values and np.median(values) > _ENERGY_NOISE:
        return _Summary(float(np.median(values)), 0.0)
    return _Summary(np.nan, 0.0)


def _mean_and_spread(values: ArrayLike) -> _Summary:
    array = np.asarray(values)
    return _Summary(float(array.mean()), float(array.std()))
