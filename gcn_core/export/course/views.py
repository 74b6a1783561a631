"""What a course's page shows of a view: while a question is open, and once it is answered."""

from dataclasses import replace

from gcn_core.export.print_layout import at_frame
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.chart_copies import with_each_chart, with_figure
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.open_question import before_answer, task_replaces_captions, trains_live
from gcn_core.state.scenes import Scene


def open_view(view: View, settings: Settings, scene: Scene) -> View:
    """Return the view as it stands beside the scene's open question.

    An animation's later frames may show the answer. So a task's stands still, and any other ends early.
    """
    shown = before_answer(view.for_projector(settings.figures), scene)
    if not shown.rows or trains_live(scene):
        return shown
    if not scene.task:
        return with_each_chart(shown, lambda chart: _without_later_frames(chart, settings))
    if TASKS[scene.task].needs_layers:
        return shown
    shown = with_each_chart(shown, lambda chart: _still(chart, settings))
    if task_replaces_captions(scene):
        return View(with_each_chart(shown, _without_caption).rows, shown.formula)
    return shown


def answered_view(view: View, settings: Settings) -> View:
    """Return the view with the scene's figures. If cells can be clicked, the formula has their arithmetic."""
    shown = view.for_projector(settings.figures)
    has_cells = any('"column":' in chart.json and '"columns":' in chart.json for chart in shown.charts)
    return replace(shown, formula=view.formula) if has_cells else shown


def with_clickable_nodes(view: View) -> View:
    """Return the view with networks whose nodes report a click, which in the app a canvas would take."""

    def make_clickable(chart: Chart) -> Chart:
        if chart.network is None:
            return chart
        drawn_graph, _placement = chart.network
        figure = chart.figure
        for trace in figure["data"]:
            if trace.get("name") == "nodes":
                trace["meta"] = {"row": "node", "rows": list(drawn_graph.ids)}
        return with_figure(chart, figure)

    return with_each_chart(view, make_clickable)


def _without_later_frames(chart: Chart, settings: Settings) -> Chart:
    last = chart.frame_index(settings)
    if last == 0:
        return _still(chart, settings)
    figure = chart.figure
    del figure["frames"][last + 1 :]
    del figure["layout"]["meta"]["frames"][last + 1 :]
    return with_figure(chart, figure)


def _still(chart: Chart, settings: Settings) -> Chart:
    """Return the chart at its frame alone. A blank cell may hold a number, so cells lose their tooltips."""
    if not chart.n_frames:
        return chart
    figure = at_frame(chart.figure, chart.frame_index(settings))
    figure["frames"] = []
    figure["layout"]["meta"] |= {"frames": [], "moving": None, "autoplay": None}
    for trace in figure["data"]:
        if trace.get("type") == "heatmap":
            trace.pop("hovertemplate", None)
            trace["hoverinfo"] = "none"
    return with_figure(chart, figure)


def _without_caption(chart: Chart) -> Chart:
    bare = with_figure(chart, chart.figure)
    bare.caption = ""
    return bare
