"""An experiment's result as a figure, with its spread over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import FigureBuilder, Panel, PlotlyDict, to_json_list
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Cell, Result
from gcn_core.lessons.experiments.report import published_means, rows_and_columns
from gcn_core.text.notation import display_width
from gcn_core.text.translation import _

#: In single precision, an energy below this is rounding noise.
_ENERGY_NOISE = 1e-12
#: Multiples of this, taken modulo 1, are spread evenly however many there are.
_GOLDEN_RATIO = 0.618


class _Summary(NamedTuple):
    """A measure over the seeds of one cell."""

    centre: float
    spread: float


def result_figure(result: Result) -> PlotlyDict:
    """Return lines if the experiment's columns lie along a scale, and otherwise a dot for each seed."""
    if EXPERIMENTS[result.experiment].axis:
        return _line_figure(result)
    return _dot_figure(result)


def _dot_figure(result: Result) -> PlotlyDict:
    """Return a panel for each column, with a dot for each seed and a diamond for the published figure."""
    rows, columns = rows_and_columns(result)
    published = published_means(result)
    left_margin = 16 + 7 * max(map(display_width, rows))
    builder = FigureBuilder(1, 130 + 24 * max(len(rows), 5), (left_margin, 14, 30, 66))
    builder.show_legend()
    percentages = [100 * accuracy for cell in result.cells for accuracy in cell.test]
    percentages.extend(published.values())
    x_range = [min(percentages, default=0) - 2, max(percentages, default=98) + 2]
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
        titles |= {"train": _("Training accuracy"), "energy": _("Energy")}
    is_single = len(titles) == 1
    builder = FigureBuilder(1, 300 if is_single else 380, (52, 14, 30, 72))
    builder.show_legend()
    xaxis = plots.axis(
        _(experiment.axis),
        tickvals=list(range(len(columns))),
        ticktext=columns,
        range=[-0.3, len(columns) - 0.7],
    )
    for number, (measure, title) in enumerate(titles.items()):
        left = number * 0.357
        x = (0.15, 0.85) if is_single else (left, left + 0.285)
        yaxis = {"type": "log"} if measure == "energy" else {"tickformat": ".0%"}
        panel = builder.add_panel(x, title=title, xaxis=xaxis, yaxis=yaxis)
        _add_lines(panel, result, measure, in_legend=number == 0)
        if measure == "energy":
            centres = [_summarise(cell, measure).centre for cell in result.cells]
            plots.set_log_range(panel, [np.array(centres)])
    return builder.figure()


def _add_lines(panel: Panel, result: Result, measure: str, *, in_legend: bool) -> None:
    """Add a line for each row of the result, with error bars of one standard deviation."""
    rows, columns = rows_and_columns(result)
    hidden_rows = EXPERIMENTS[result.experiment].hidden_rows
    for number, row in enumerate(rows):
        cells = [cell for cell in result.cells if cell.row == row]
        centres, spreads = np.array([_summarise(cell, measure) for cell in cells]).reshape(-1, 2).T
        error_bars = {
            "array": to_json_list(spreads),
            "thickness": 1.2,
            "width": 3,
            "visible": measure != "energy",
        }
        plots.add_curve(
            panel,
            _(row),
            [columns.index(cell.column) for cell in cells],
            centres,
            theme.colour(number),
            width=2.5,
            error_y=error_bars,
            mode="lines+markers",
            marker={"symbol": number, "size": 8},
            showlegend=in_legend,
            visible="legendonly" if row in hidden_rows else True,
            hovertemplate="%{y:.3~g}",
        )


def _summarise(cell: Cell, measure: str) -> _Summary:
    """Return the mean and standard deviation. Energies span many powers of ten, so they get the median."""
    values = [value for value in getattr(cell, measure) if value is not None]
    if measure != "energy":
        return _Summary(float(np.mean(values)), float(np.std(values)))
    if values and np.median(values) > _ENERGY_NOISE:
        return _Summary(float(np.median(values)), 0.0)
    return _Summary(np.nan, 0.0)
