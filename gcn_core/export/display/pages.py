"""A page's view for a notebook, with the words that the page writes above it."""

from collections.abc import Generator
from dataclasses import replace
from typing import TypeVar

from gcn_core.export.display.notebook_view import NotebookView
from gcn_core.export.staging import needs_training, train_for_view, with_plotted_runs, with_runs
from gcn_core.export.tasks import ExportProgress
from gcn_core.graphs.datasets import DATASETS
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings, build_view, view_needs, view_spec, view_title
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.specs import Body
from gcn_core.lessons.common.view import View
from gcn_core.lessons.graph.page import NETWORK_VIEW
from gcn_core.lessons.graph.sentences import describe_graph
from gcn_core.lessons.train.sentences import describe_feature_problem
from gcn_core.lessons.train.tasks import has_task, task_of
from gcn_core.lessons.train.views import find_feature_problems
from gcn_core.runtime.cache import cached
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _, unknown_choice_error

T = TypeVar("T")
_BODIES_WITH_FACTS = (Body.FACTS, Body.GRAPH_EDITOR, Body.LOAD)


def page_view(scene: Scene) -> tuple[NotebookView, list[str]]:
    """Build the scene's view, after any training that it needs. Return it with the training's notices."""
    context = scene.context()
    notices: list[str] = []
    if needs_training(scene) and has_task(context):
        runs, notices = _cached_training(context)
        context = with_runs(context, runs)
        if scene.settings.plotted_runs:
            steps = with_plotted_runs(context, runs, ExportProgress(0), _as_notice)
            context, replay_notices = _run_to_end(steps)
            notices = [*notices, *replay_notices]
    view = _chosen_figures(_build_for_notebook(scene.page, context), scene.settings.figures)
    frames = {chart.name: chart.frame_index(scene.settings) for chart in view.charts}
    return NotebookView(view, _title(scene), _lead(scene, context), frames), notices


def _as_notice(problem: object) -> ExportProgress:
    return ExportProgress(0, notice=str(problem))


def _build_for_notebook(page: str, context: ViewContext[Settings]) -> View:
    """Build the view. In place of the form that loads a graph, show the network and name the call."""
    if view_spec(page, context.settings).body is not Body.LOAD:
        return build_view(page, context)
    network = build_view(page, context.with_settings(view=NETWORK_VIEW))
    answer = _("In the app this view is a form. In Python, gcn.load_graph(path) reads a file.")
    return replace(network, answer=answer)


def _cached_training(context: ViewContext[Settings]) -> tuple[tuple[Run, ...], list[str]]:
    """Return the runs that the settings describe, which several views share, and the training's notices."""
    settings = context.settings
    key = ("view's runs", task_of(context).fingerprint, settings.setups(), settings.seed, settings.device)
    stop_step = settings.plotted.stopped_at
    return cached((*key, stop_step), lambda: _run_to_end(train_for_view(context, ExportProgress(0))))


def _run_to_end(steps: Generator[ExportProgress, None, T]) -> tuple[T, list[str]]:
    """Return the result of these steps, and their notices."""
    notices = []
    try:
        while True:
            notices.append(next(steps).notice)
    except StopIteration as end:
        return end.value, [notice for notice in notices if notice]


def _chosen_figures(view: View, names: tuple[str, ...]) -> View:
    """Return the view with only the charts that the setting ``figures`` names, if it names any."""
    if not names:
        return view
    choices = [*(chart.name for chart in view.charts), "formula"]
    for name in names:
        if name not in choices:
            raise unknown_choice_error("figure", name, choices)
    return replace(view.for_projector(names), footnotes=view.footnotes)


def _title(scene: Scene) -> str:
    title = view_title(scene.page, scene.settings)
    if not view_needs(scene.page, scene.settings).graph:
        return title
    graph_name = _(DATASETS[scene.settings.graph].title) if scene.own is None else scene.own.name
    return f"{title} · {graph_name}" if graph_name else title


def _lead(scene: Scene, context: ViewContext[Settings]) -> list[str]:
    """Return the paragraphs that stand above the figures."""
    body = view_spec(scene.page, scene.settings).body
    if body in _BODIES_WITH_FACTS:
        return [describe_graph(context.graph)]
    if needs_training(scene) and not has_task(context) and not context.graph.classes:
        return [_("With communities=True, the graph's communities serve as labels.")]
    if body is Body.TRAINING and context.runs and scene.settings.learns_nodes:
        problems = find_feature_problems(context)
        return [describe_feature_problem(problem, context.graph) for problem in problems]
    return []
