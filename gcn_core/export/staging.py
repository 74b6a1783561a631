"""A scene's view without a page, with the training that the page would have run."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from gcn_core.errors import ExplorerError
from gcn_core.export.tasks import ExportProgress
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings, build_view, view_name
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train.run_log import RunLog
from gcn_core.lessons.train.tasks import has_task, task_of
from gcn_core.lessons.train.views import LIVE_VIEWS
from gcn_core.runtime import memory
from gcn_core.state.scenes import TEXT_PAGE, Scene
from gcn_core.text.translation import _


def trains_live(scene: Scene) -> bool:
    return scene.page == "train" and view_name(scene.page, scene.settings) in LIVE_VIEWS


def trains_large_model(scene: Scene) -> bool:
    """Whether the scene needs a training that should start only when a user asks for it."""
    if not _shows_training(scene):
        return False
    try:
        context = scene.context()
        return has_task(context) and memory.is_large(
            training_bytes(task_of(context), context.settings.setups())
        )
    except ExplorerError:
        return False  # `build_scene_view` says why the scene cannot be had.


def _shows_training(scene: Scene) -> bool:
    return scene.page == "train" or (scene.page == "depth" and scene.settings.shows_trained)


def build_scene_view(
    scene: Scene, progress: ExportProgress, earlier: Sequence[Run] = (), untrained: bool = False
) -> Generator[ExportProgress, None, tuple[View, ViewContext[Settings]]]:
    """As it ends up, beside earlier runs on its graph. A view that cannot be had says why."""

    def notice(note: object) -> ExportProgress:
        return replace(progress, notice=_("“{title}”: {note}", title=scene.title or scene.page, note=note))

    yield progress
    context = Scene().context()
    if scene.page == TEXT_PAGE:
        return View(), context
    try:
        context = scene.context()
        settings = context.settings
        if context.note:
            yield notice(context.note)
        if has_task(context) and _shows_training(scene):
            from gcn_core.learning.live import live_training

            for latest in live_training(task_of(context), settings.setups(), settings.seed, settings.device):
                context = replace(context, runs=latest)
                if untrained:
                    break
                yield progress
            if context.runs[0].fallback:
                # This is for whoever exports, and does not belong on a slide.
                yield replace(progress, notice=context.runs[0].fallback)
                context = replace(context, runs=tuple(replace(run, gpu_problem=None) for run in context.runs))
            run_log = RunLog()
            run_log.record([*earlier, *context.runs])
            runs, colours = run_log.runs_to_plot(context.runs)
            context = replace(context, runs=runs, colours=colours)
        return build_view(scene.page, context), context
    except ExplorerError as error:
        yield notice(error)
        return View(notes=[str(error)]), context
