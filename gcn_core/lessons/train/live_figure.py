"""The figure of a run while it trains: its curves, beside the panels of its task."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import PAGE_WIDTH, FigureBuilder, Panel, PlotlyDict, TraceChanges, to_json_list
from gcn_core.figures.conclusions import mark_conclusion
from gcn_core.graphs.graph import NO_LABEL, Array, Role
from gcn_core.graphs.layout import Placement
from gcn_core.learning.run import Run, Snapshot
from gcn_core.learning.tasks.task import Task
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart
from gcn_core.lessons.train.run_log import counts_rounds, has_begun, is_over, run_name
from gcn_core.text.notation import display_width
from gcn_core.text.translation import _

#: A graph of up to this many nodes is drawn whole.
MAX_WHOLE_NODES = 150
#: Of a larger graph, up to this many nodes are drawn.
MAX_PART_NODES = 60
_CURVES_X = (0, 0.29)
#: The heights in pixels of the figure without its legend: alone, and with room for notes under it.
FULL_HEIGHT = 385
HEIGHT_ABOVE_HINT = 345
HEIGHT_ABOVE_DIAGNOSIS = 305
#: The pixels under the curves for the axis of steps, and between their two panels for a title.
_STEP_AXIS_HEIGHT = 46
_TITLE_HEIGHT = 32
#: The label of a level line takes this much of the axis of accuracies.
_LABEL_ROOM = 0.2
#: The most captions that are sent with one update of a live figure.
_MAX_CAPTIONS = 200
#: The seconds of a frame in a replay. The first rounds of label propagation, where most happens, are slower.
_FRAME_SECONDS = 0.12
_FIRST_ROUND_SECONDS = 0.7
_SLOW_ROUNDS = 6

#: A function that returns the state of some traces, by their numbers, at the step of a snapshot.
SnapshotPainter = Callable[[Snapshot], TraceChanges]


class _CurveStyle(NamedTuple):
    """How the curves of the training items, or of the validation items, are drawn."""

    part: str
    dash: str
    width: int


_TRAINING = _CurveStyle("train", "dot", 2)
_VALIDATION = _CurveStyle("validation", "solid", 3)


class _CurvePanel(NamedTuple):
    """The panel of the "loss", of the "accuracy", or of the "reach" of label propagation."""

    measure: str
    panel: Panel
    #: The values at the bottom and the top of its axis.
    y_ends: list[float]
    logarithmic: bool = False


def part_around(context: ViewContext[Any], centre: int) -> Placement:
    """Return the part of a large graph that is drawn, within three hops of this node."""
    return context.placement_around(centre, 3, MAX_WHOLE_NODES, MAX_PART_NODES)


def shown_runs(context: ViewContext[Any]) -> dict[Run, int]:
    """Return the runs whose curves are drawn, each with its index into `RUN_COLOURS`."""
    colours = context.colours or range(len(context.runs))
    return {run: colour for run, colour in zip(context.runs, colours, strict=True) if colour is not None}


def live_chart(
    context: ViewContext[Any],
    task: Task,
    add_panels: Callable[[FigureBuilder], SnapshotPainter],
    caption: str,
    describe_progress: Callable[[Run], str],
    *,
    largest_class: float | None = None,
    height: int = FULL_HEIGHT,
) -> Chart:
    """Return the loss and the metric of the runs that are shown, beside the task's panels of the first run.

    Once that run is over, its snapshots are the frames. Before that, the figure may be an update for
    ``live_player.js``, which has only the new snapshots, and a caption for each new step.

    Parameters
    ----------
    context
        Holds the runs, of which the first is the current one.
    task
        What the runs are trained on.
    add_panels
        Adds the task's own panels to the figure, and returns what fills them in at a snapshot.
    caption
        The chart's caption.
    describe_progress
        Returns the caption of a run that has reached some step.
    largest_class
        The accuracy of always answering the largest class, which is drawn as a line.
    height
        The height in pixels, without the legend.
    """
    current = context.runs[0]
    runs = shown_runs(context)
    legend_height = 20 * _count_legend_lines(runs)
    builder = FigureBuilder(1, height + legend_height, (44, 8, 26, 6 + legend_height))
    builder.show_legend()
    builder.layout["legend"] |= {"x": 0, "xanchor": "left"}
    styles = [_TRAINING, _VALIDATION] if Role.VALIDATION in task.split else [_TRAINING]
    panels = _add_curve_panels(builder, task, current, runs, styles)
    traces = _add_curves([curves for curves in panels if curves.measure != "reach"], runs, styles)
    if largest_class is not None:
        curve_end = current.history[f"{styles[-1].part}_accuracy"][-1]
        _add_largest_class_line(panels[1].panel, largest_class, curve_end)

    paint = add_panels(builder)
    if counts_rounds(current):
        paint = _with_reach_curve(paint, panels[0].panel, current, runs.get(current))
    latest = paint(current.snapshots[-1])
    builder.update_traces(latest)
    if not has_begun(current):
        mark_conclusion(builder.layout, chain.from_iterable(traces.values()))
        if context.settings.task == "links":
            # Random weights already find most of the hidden edges.
            mark_conclusion(builder.layout, latest)
    if is_over(current):
        _add_replay_frames(builder, current, paint, panels)
    elif context.since is not None:
        _add_new_frames(builder, current.snapshots, paint, context.since)
        training = context.runs[: len(context.settings.setups())]
        until = max(run.steps for run in training)
        new_steps = range(max(context.since, until - _MAX_CAPTIONS) + 1, until + 1)
        builder.layout["meta"]["live"] = {
            "since": context.since,
            "until": until,
            "growing": [trace for run in training for trace in traces.get(run, ())],
            "captions": [describe_progress(current.up_to(step)) for step in new_steps],
        }
    return Chart("training", builder.figure(), caption, frame_setting="epoch")


def _add_largest_class_line(panel: Panel, accuracy: float, curve_end: float) -> None:
    """Draw a line at this accuracy, with its label on the side away from the curve if there is room."""
    panel.add_level_line(accuracy)
    is_label_below = accuracy > 1 - _LABEL_ROOM or _LABEL_ROOM < accuracy < curve_end
    label = {
        "text": _("baseline: largest class"),
        "font": {"size": 13, "color": theme.MUTED},
        "x": 1,
        "y": accuracy,
        "xref": f"{panel.x} domain",
        "yref": panel.y,
        "xanchor": "right",
        "yanchor": "top" if is_label_below else "bottom",
        "showarrow": False,
    }
    panel.builder.layout["annotations"].append(label)


def _count_legend_lines(runs: Collection[Run]) -> int:
    # In a legend of several lines, Plotly gives every entry the width of the longest.
    longest_name = max((display_width(run_name(run)) for run in runs), default=0)
    entries_per_line = max(1, PAGE_WIDTH // (50 + 7 * longest_name))
    return math.ceil(len(runs) / entries_per_line)


def _add_replay_frames(
    builder: FigureBuilder,
    run: Run,
    paint: SnapshotPainter,
    panels: Sequence[_CurvePanel],
) -> None:
    """Add a frame for each snapshot, with a vertical line at its step in the curves' panels."""
    line = {"color": theme.MUTED, "width": 1}
    cursors = [curves.panel.add(x=[], y=curves.y_ends, mode="lines", line=line) for curves in panels]
    for snapshot in run.snapshots:
        changes = paint(snapshot) | {cursor: {"x": [snapshot.step, snapshot.step]} for cursor in cursors}
        name = _("Step {step}", step=snapshot.step)
        seconds = _FRAME_SECONDS
        if counts_rounds(run):
            name = _("Round {round}", round=snapshot.step)
            if snapshot.step <= _SLOW_ROUNDS:
                seconds = _FIRST_ROUND_SECONDS
        builder.add_frame(name, changes, seconds, passing=True)


def _with_reach_curve(paint: SnapshotPainter, panel: Panel, run: Run, colour: int | None) -> SnapshotPainter:
    """Add the share of nodes that the labels have reached. Until the run is over, the painter extends it."""
    rounds = np.array([snapshot.step for snapshot in run.snapshots])
    shares = np.array([(snapshot.predicted != NO_LABEL).mean() for snapshot in run.snapshots])
    line_colour = theme.MUTED if colour is None else theme.RUN_COLOURS[colour]
    mode = "lines" if run.steps else "markers"
    trace = plots.add_curve(
        panel, _("Nodes reached"), rounds, shares, line_colour, showlegend=False, mode=mode, cliponaxis=False
    )
    if is_over(run):
        return paint

    def paint_with_curve(snapshot: Snapshot) -> TraceChanges:
        is_past = rounds <= snapshot.step
        return paint(snapshot) | {
            trace: {"x": rounds[is_past].tolist(), "y": to_json_list(shares[is_past], 3)}
        }

    return paint_with_curve


def _add_new_frames(
    builder: FigureBuilder, snapshots: Sequence[Snapshot], paint: SnapshotPainter, since: int
) -> None:
    """Add a frame for the snapshot that is showing at the step after ``since``, and for each later one."""
    n_reached = sum(snapshot.step <= since + 1 for snapshot in snapshots)
    for snapshot in snapshots[n_reached - 1 :]:
        builder.add_frame("", paint(snapshot), seconds=0, step=snapshot.step)


def _finite_history(run: Run, key: str) -> Array:
    """Return one curve of a run, with NaN wherever it or the training loss is not finite."""
    is_finite = np.isfinite(run.history["train_loss"]) & np.isfinite(run.history[key])
    return np.where(is_finite, run.history[key], np.nan)


def _expected_steps(run: Run) -> int:
    return run.steps if is_over(run) else run.setup.steps


def _add_curve_panels(
    builder: FigureBuilder, task: Task, current: Run, runs: Collection[Run], styles: Sequence[_CurveStyle]
) -> list[_CurvePanel]:
    """Add empty panels for the loss and for the metric, whose axes hold the curves of all the runs.

    Label propagation minimises no loss, so its first panel is for how far the labels have reached.
    """
    last_step = max(1, *(_expected_steps(run) for run in (current, *runs)))
    xaxis: PlotlyDict = {"range": [0, last_step], "showticklabels": False}
    percent_ends = [0, 1.03]
    percent_axis = {"tickformat": ".0%", "range": percent_ends, "dtick": 0.25}
    bottom = builder.share_of_height(_STEP_AXIS_HEIGHT)
    panel_height = (1 - bottom - builder.share_of_height(_TITLE_HEIGHT)) / 2
    upper_y = (1 - panel_height, 1)
    has_validation = _VALIDATION in styles
    if counts_rounds(current):
        reach_panel = builder.add_panel(_CURVES_X, upper_y, _("Nodes reached"), xaxis, percent_axis)
        upper = _CurvePanel("reach", reach_panel, percent_ends)
        step_title = _("Round (dotted: training, solid: validation)") if has_validation else _("Round")
    else:
        upper = _fit_loss_panel(builder.add_panel(_CURVES_X, upper_y, _("Loss"), xaxis), task, runs, styles)
        step_title = _("Step (dotted: training, solid: validation)") if has_validation else _("Step")
    metric_panel = builder.add_panel(
        _CURVES_X,
        (bottom, bottom + panel_height),
        _(task.metric_title),
        xaxis=plots.axis(step_title, range=[0, last_step]),
        yaxis=percent_axis,
    )
    return [upper, _CurvePanel("accuracy", metric_panel, percent_ends)]


def _fit_loss_panel(
    panel: Panel, task: Task, runs: Collection[Run], styles: Sequence[_CurveStyle]
) -> _CurvePanel:
    """Give the panel an axis that holds the losses of all the runs."""
    histories = [_finite_history(run, f"{style.part}_loss") for run in runs for style in styles]
    losses = np.concatenate([np.zeros(1), *histories])
    chance_loss = np.log(max(task.labels.max() + 1, 2))
    highest = np.nanmax(losses)
    y_ends = [0.0, float(max(1.25 * chance_loss, 1.05 * highest))]
    yaxis = panel.yaxis
    yaxis["range"] = y_ends
    # A sum-GNN's loss can start a thousand times higher than the others.
    logarithmic = bool(highest > 4 * chance_loss)
    if logarithmic:
        yaxis["type"] = "log"
        plots.set_log_range(panel, [losses])
        y_ends = [10**exponent for exponent in yaxis["range"]]
    return _CurvePanel("loss", panel, y_ends, logarithmic)


def _add_curves(
    panels: Sequence[_CurvePanel], runs: Mapping[Run, int], styles: Sequence[_CurveStyle]
) -> dict[Run, list[int]]:
    """Add each run's curves to these panels, and return the numbers of each run's traces."""
    traces: dict[Run, list[int]] = {run: [] for run in runs}
    # The first run is added last, so that it lies on top.
    for run, colour in reversed(list(runs.items())):
        name = run_name(run)
        for curves, style in product(panels, styles):
            values = _finite_history(run, f"{style.part}_{curves.measure}")
            if curves.logarithmic:
                values = np.where(values > 0, values, np.nan)
            is_main_curve = style == styles[-1]
            trace = plots.add_curve(
                curves.panel,
                name if is_main_curve else _("{name}, training", name=name),
                np.arange(run.steps + 1),
                values,
                theme.RUN_COLOURS[colour],
                style.dash,
                style.width,
                legendgroup=name,
                legendrank=colour,
                cliponaxis=bool(run.steps),
                showlegend=is_main_curve and curves is panels[0],
                mode="lines" if run.steps else "markers",
            )
            traces[run].append(trace)
    return traces
