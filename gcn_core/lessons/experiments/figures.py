"""An experiment's result, with its spread over seeds."""

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import FigureBuilder, PlotlyDict, to_json_list
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Cell, Result
from gcn_core.lessons.experiments.report import published_figures, rows_and_columns
from gcn_core.text.notation import display_width
from gcn_core.text.translation import _


def result_figure(result: Result) -> PlotlyDict:
    return _along_a_scale(result) if EXPERIMENTS[result.experiment].axis else _seed_by_seed(result)


def _seed_by_seed(result: Result) -> PlotlyDict:
    """A panel for each column: a dot a seed, and a diamond for the published figure."""
    rows, columns = rows_and_columns(result)
    theirs, metric = published_figures(result), _(EXPERIMENTS[result.experiment].metric)
    builder = FigureBuilder(
        1, 130 + 24 * max(len(rows), 5), (16 + 7 * max(map(display_width, rows)), 14, 30, 66)
    )
    builder.show_legend()
    values = [100 * v for cell in result.cells for v in cell.test] + [
        float(t.split()[0]) for t in theirs.values()
    ]
    span = [min(values, default=0) - 2, max(values, default=98) + 2]
    for c, column in enumerate(columns):
        yaxis = {
            "tickvals": list(range(len(rows))),
            "ticktext": list(map(_, rows)),
            "showticklabels": c == 0,
            "range": [len(rows) - 0.5, -0.5],
        }
        x = ((c + 0.02) / len(columns), (c + 0.98) / len(columns))
        panel = builder.add_panel(
            x, title=_(column), xaxis=plots.axis(_("{metric} (%)", metric=metric), range=span), yaxis=yaxis
        )
        dots = np.array(
            [
                (100 * v, rows.index(cell.row) + 0.5 * ((i * 0.618 + 0.5) % 1 - 0.5))
                for cell in result.cells
                if cell.column == column
                for i, v in enumerate(cell.test)
            ]
        ).reshape(-1, 2)
        diamonds = np.array(
            [(float(t.split()[0]), rows.index(row)) for (row, own), t in theirs.items() if own == column]
        ).reshape(-1, 2)
        for name, points, marker in (
            (_("One seed"), dots, {"size": 6, "color": theme.ACCENT, "opacity": 0.55}),
            (
                _("Published"),
                diamonds,
                {"size": 13, "symbol": "diamond-open", "color": theme.HIGHLIGHT, "line": {"width": 2.5}},
            ),
        ):
            x_values, y_values = map(to_json_list, points.T)
            panel.add(
                name=name,
                x=x_values,
                y=y_values,
                mode="markers",
                marker=marker,
                showlegend=c == 0 and bool(len(points)),
                hoverinfo="x",
            )
    return builder.figure()


def _along_a_scale(result: Result) -> PlotlyDict:
    """A line for each row, with bars of one standard deviation."""
    experiment, (rows, columns) = EXPERIMENTS[result.experiment], rows_and_columns(result)
    panels = {"test": _("Test accuracy")} | (
        {"train": _("Training accuracy"), "energy": _("Energy")} if experiment.measures_energy else {}
    )
    builder = FigureBuilder(1, 300 if len(panels) == 1 else 380, (52, 14, 30, 72))
    builder.show_legend()
    xaxis = plots.axis(
        _(experiment.axis),
        tickvals=list(range(len(columns))),
        ticktext=columns,
        range=[-0.3, len(columns) - 0.7],
    )
    for number, (measure, title) in enumerate(panels.items()):
        x = (0.15, 0.85) if len(panels) == 1 else (number * 0.357, number * 0.357 + 0.285)
        panel = builder.add_panel(
            x,
            title=title,
            xaxis=xaxis,
            yaxis={"type": "log"} if measure == "energy" else {"tickformat": ".0%"},
        )
        for r, row in enumerate(rows):
            cells = [cell for cell in result.cells if cell.row == row]
            centres, spreads = np.array([_summary(cell, measure) for cell in cells]).reshape(-1, 2).T
            bars = {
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
                theme.colour(r),
                width=2.5,
                error_y=bars,
                mode="lines+markers",
                marker={"symbol": r, "size": 8},
                showlegend=number == 0,
                visible="legendonly" if row in experiment.hidden_rows else True,
                hovertemplate="%{y:.3~g}",
            )
        if measure == "energy":
            plots.set_log_range(panel, [np.array([_summary(cell, measure)[0] for cell in result.cells])])
    return builder.figure()


def _summary(cell: Cell, measure: str) -> tuple[float, float]:
    """Energies span many powers of ten, so theirs is the median.

    In single precision, under 10⁻¹² is noise.
    """
    values = [value for value in getattr(cell, measure) if value is not None]
    if measure == "energy":
        return (float(np.median(values)) if values and np.median(values) > 1e-12 else np.nan), 0.0
    return float(np.mean(values)), float(np.std(values))
