"""Builds a scene's view without a page, after running the training that the page would have run."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

from gcn_core.errors import ExplorerError
from gcn_core.export.tasks import ExportProgress
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings, build_view, view_needs
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train.run_log import RunLog, is_over
from gcn_core.lessons.train.tasks import has_task, task_of
from gcn_core.runtime import memory
from gcn_core.state.scene_runs import has_large_earlier_run, replay_earlier_runs, train_until
from gcn_core.state.scenes import TEXT_PAGE, Scene
from gcn_core.text.translation import _


def needs_training(scene: Scene) -> bool:
    """Return whether the scene's view shows a training, live or finished."""
    return view_needs(scene.page, scene.settings).training is not None


def trains_large_model(scene: Scene) -> bool:
    """Return whether the scene needs a training that should start only when a user asks for it."""
    if not needs_training(scene):
        return False
    try:
        context = scene.context()
        if not has_task(context):
            return False
        needed_bytes = training_bytes(task_of(context), context.settings.setups())
        return memory.is_large(needed_bytes) or has_large_earlier_run(context)
    except ExplorerError:
        return False  # `build_scene_view` reports the error.


def build_scene_view(
    scene: Scene, progress: ExportProgress, earlier: Sequence[Run] = (), untrained: bool = False
) -> Generator[ExportProgress, None, tuple[View, ViewContext[Settings]]]:
    """Build a scene's view as it looks once its training is over, and return it with its context.

    If the view cannot be built, the result is a view whose answer says why.

    Parameters
    ----------
    scene
        The scene to build.
    progress
        Is yielded between the steps of the work. A copy with a notice reports a problem.
    earlier
        The runs from before a reveal, with that view's own first. Unless the scene names its runs, those on
        its graph are plotted too.
    untrained
        Whether to stop as soon as the model is built, before its first step.
    """

    def report(problem: object) -> ExportProgress:
        return replace(progress, notice=_("“{title}”: {note}", title=scene.title or scene.page, note=problem))

    yield progress
    context = Scene().context()
    if scene.page == TEXT_PAGE:
        return View(), context
    try:
        context = scene.context()
        if context.note:
            yield report(context.note)
        if needs_training(scene) and has_task(context):
            runs = () if untrained else _same_training(context, earlier)
            if not runs:
                runs = yield from train_for_view(context, progress, untrained)
            if untrained or not scene.settings.plotted_runs:
                context = with_runs(context, runs, earlier)
            else:
                context = yield from with_plotted_runs(context, runs, progress, report, earlier)
        return build_view(scene.page, context), context
    except ExplorerError as error:
        yield report(error)
        return View(answer=str(error)), context


def _same_training(context: ViewContext[Settings], earlier: Sequence[Run]) -> tuple[Run, ...]:
    """Return the earlier view's own runs if these settings would only make them again, and otherwise none."""
    settings = context.settings
    fingerprint = task_of(context).fingerprint
    wanted = [(fingerprint, setup, settings.seed) for setup in settings.setups()]
    runs = tuple(earlier[: len(wanted)])
    is_same = wanted == [(run.fingerprint, run.setup, run.seed) for run in runs]
    is_whole = settings.plotted.stopped_at is None and all(is_over(run) and not run.stopped for run in runs)
    return runs if is_same and is_whole else ()


def with_runs(
    context: ViewContext[Settings], runs: tuple[Run, ...], earlier: Sequence[Run] = ()
) -> ViewContext[Settings]:
    """Return the context with these runs to plot, beside those of the earlier ones that are on its graph."""
    run_log = RunLog()
    if context.settings.plotted_runs:
        for run, colour in zip(runs, context.settings.plotted.own_colours(len(runs)), strict=True):
            run_log.adopt(run, colour)
    run_log.record([*earlier, *runs])
    plotted, colours = run_log.runs_to_plot(runs)
    return replace(context, runs=plotted, colours=colours)


def with_plotted_runs(
    context: ViewContext[Settings],
    runs: tuple[Run, ...],
    progress: ExportProgress,
    report: Callable[[object], ExportProgress],
    known: Sequence[Run] = (),
) -> Generator[ExportProgress, None, ViewContext[Settings]]:
    """Return the context with its own runs and those that ``plotted_runs`` names, which this trains.

    It yields ``progress`` meanwhile, and the ``report`` of any run that cannot be made.
    """
    plotted = list(runs)
    colours = context.settings.plotted.own_colours(len(runs))
    for replay in replay_earlier_runs(context, known):
        if replay is None:
            yield progress
        elif replay.run is None:
            yield report(replay.problem)
        else:
            plotted.append(replay.run)
            colours.append(replay.record.colour)
    return replace(context, runs=tuple(plotted), colours=tuple(colours))


def train_for_view(
    context: ViewContext[Settings], progress: ExportProgress, untrained: bool = False
) -> Generator[ExportProgress, None, tuple[Run, ...]]:
    """Run the training that the settings describe, yielding ``progress`` meanwhile, and return its runs."""
    runs: tuple[Run, ...] = ()
    for latest in train_until(context, context.settings.plotted.stopped_at):
        runs = latest
        if untrained:
            break
        yield progress
    if runs[0].fallback:
        # A problem with the GPU is for whoever exports, and does not belong on a slide.
        yield replace(progress, notice=runs[0].fallback)
        runs = tuple(replace(run, gpu_problem=None) for run in runs)
    return runs
