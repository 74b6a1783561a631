"""A run while it trains: its curves, beside the pictures of its task."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import PAGE_WIDTH, FigureBuilder, Panel, PlotlyDict
from gcn_core.graphs.graph import Array, Role
from gcn_core.learning.run import Run, Snapshot
from gcn_core.learning.tasks.task import Task
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart
from gcn_core.lessons.train.run_log import run_name
from gcn_core.text.notation import display_width
from gcn_core.text.translation import _

_CURVES = (0, 0.29)
#: The picture has a whole graph of up to so many nodes, or else a part of so many.
WHOLE, PART = 150, 60
#: Gives the state of some traces at a step.
SnapshotPainter = Callable[[Snapshot], dict[int, PlotlyDict]]


def shown_runs(context: ViewContext[Any]) -> dict[Run, int]:
    """Those whose curves are drawn, with their colours."""
    pairs = zip(context.runs, context.colours or range(len(context.runs)), strict=True)
    return {run: colour for run, colour in pairs if colour is not None}


def live_chart(
    context: ViewContext[Any],
    task: Task,
    pictures: Callable[[FigureBuilder], SnapshotPainter],
    caption: str,
    progress: Callable[[Run], str],
) -> Chart:
    """Loss and metric of the runs that are shown, and the task's own pictures of the first run.

    Once that run is over, its snapshots are frames. Before that, a piece for ``live_player.js`` has the new
    ones, and the ``progress`` at each new step.
    """
    first, runs = context.runs[0], shown_runs(context)
    names = {run: run_name(run) for run in runs}
    # Plotly gives every entry of a legend of several lines the width of the longest.
    lines = -(
        -len(runs) // max(1, PAGE_WIDTH // (50 + 7 * max(map(display_width, names.values()), default=0)))
    )
    builder = FigureBuilder(1, 420 + 20 * lines, (44, 8, 26, 56 + 20 * lines))
    builder.show_legend()
    builder.layout["legend"] |= {"x": 0, "xanchor": "left"}
    panels, traces = _curves(builder, task, first, runs)

    snapshots, at = first.snapshots, pictures(builder)
    builder.update_traces(at(snapshots[-1]))
    if first.probabilities is not None:
        line = {"color": theme.MUTED, "width": 1}
        cursors = [panel.add(x=[], y=ends, mode="lines", line=line) for panel, ends in panels]
        for each in snapshots:
            changes = at(each) | {cursor: {"x": [each.step] * 2} for cursor in cursors}
            builder.add_frame(_("Step {step}", step=each.step), changes, 0.12, passing=True)
    elif (since := context.since) is not None:
        for each in snapshots[sum(each.step <= since + 1 for each in snapshots) - 1 :]:
            builder.add_frame("", at(each), 0, step=each.step)
        own = context.runs[: len(context.settings.setups())]
        until = max(run.steps for run in own)
        builder.layout["meta"]["live"] = {
            "since": since,
            "until": until,
            "growing": [trace for run in own for trace in traces.get(run, ())],
            "captions": [
                progress(first.up_to(step)) for step in range(max(since, until - 200) + 1, until + 1)
            ],
        }
    return Chart("training", builder.figure(), caption, frame_setting="epoch")


def _curves(
    builder: FigureBuilder, task: Task, first: Run, runs: Mapping[Run, int]
) -> tuple[list[tuple[Panel, list[float]]], dict[Run, list[int]]]:
    """The panels of loss and accuracy, each with the ends of its axis; and each run's traces."""
    span = max(
        1, *(run.steps if run.probabilities is not None else run.setup.steps for run in (first, *runs))
    )
    parts = [
        ("train", "dot", 2),
        *[("validation", "solid", 3)] * (Role.VALIDATION in task.split),
    ]

    def history(run: Run, name: str) -> Array:
        return np.where(
            np.isfinite(run.history["train_loss"]) & np.isfinite(run.history[name]), run.history[name], np.nan
        )

    loss = builder.add_panel(_CURVES, (0.58, 1), _("Loss"), {"range": [0, span], "showticklabels": False})
    losses = np.concatenate(
        [np.zeros(1), *(history(run, f"{part}_loss") for run in runs for part, *_look in parts)]
    )
    usual, highest = np.log(max(task.labels.max() + 1, 2)), np.nanmax(losses)
    ends = [0.0, float(max(1.25 * usual, 1.05 * highest))]
    yaxis = builder.layout[f"yaxis{loss.number}"]
    yaxis["range"] = ends
    if highest > 4 * usual:  # a sum-GNN's loss can start a thousand times higher than the rest
        yaxis["type"] = "log"
        plots.set_log_range(loss, [losses])
        ends = [10**end for end in yaxis["range"]]
    xaxis = plots.axis(_("Step"), range=[0, span])
    accuracy = builder.add_panel(
        _CURVES,
        (0, 0.46),
        _(task.metric_title),
        xaxis,
        {"tickformat": ".0%", "range": [0, 1.03], "dtick": 0.25},
    )
    traces: dict[Run, list[int]] = {run: [] for run in runs}
    for run, number in reversed(list(runs.items())):
        name, named = run_name(run), parts[-1][0]
        for panel, measure in ((loss, "loss"), (accuracy, "accuracy")):
            for part, dash, width in parts:
                values = history(run, f"{part}_{measure}")
                trace = plots.add_curve(
                    panel,
                    name if part == named else _("{name}, training", name=name),
                    np.arange(run.steps + 1),
                    np.where(values > 0, values, np.nan) if panel is loss and "type" in yaxis else values,
                    theme.RUN_COLOURS[number],
                    dash,
                    width,
                    legendgroup=name,
                    legendrank=number,
                    cliponaxis=bool(run.steps),
                    showlegend=(part, measure) == (named, "loss"),
                    mode="lines" if run.steps else "markers",
                )
                traces[run].append(trace)
    if len(parts) > 1:
        builder.layout[f"xaxis{accuracy.number}"]["title"]["text"] = _(
            "Step; dotted: training, solid: validation"
        )
    return [(loss, ends), (accuracy, [0, 1.03])], traces
