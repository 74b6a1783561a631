"""Completes the scene in an editor with the runs that are on its chart."""

from dataclasses import replace
from typing import NamedTuple

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import Settings, view_needs
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.specs import TrainingMode
from gcn_core.lessons.train.plotted_runs import MAX_EARLIER_RUNS, PlottedRuns
from gcn_core.lessons.train.run_log import RunEntry, is_comparable, run_identity, run_name
from gcn_core.lessons.train.tasks import has_task, task_of
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scene_runs import record_of
from gcn_core.state.scenes import Scene
from gcn_core.text.translation import _, join_with_commas


class Capture(NamedTuple):
    """What is on screen as a scene, and a sentence on any runs that the scene cannot hold."""

    scene: Scene
    notice: str = ""


def capture_scene(scene: Scene, runs: TrainingManager, spell_out: bool = False) -> Capture:
    """Return the scene with the setting ``plotted_runs`` as its chart has them now.

    Where the other settings give the same chart by themselves, it is left empty, unless ``spell_out`` is set.
    """
    try:
        plotted, notice = _plotted_runs(scene, runs)
    except ExplorerError:  # The page shows that error in place of a chart.
        plotted, notice = PlottedRuns(), ""
    text = "" if plotted.is_plain and not spell_out else plotted.text
    if text == scene.settings.plotted_runs:
        return Capture(scene, notice)
    return Capture(replace(scene, settings=scene.settings.with_changes({"plotted_runs": text})), notice)


def _plotted_runs(scene: Scene, runs: TrainingManager) -> tuple[PlottedRuns, str]:
    mode = view_needs(scene.page, scene.settings).training
    if mode is None:
        return PlottedRuns(), ""
    context = scene.context()
    if not has_task(context):
        return PlottedRuns(), ""
    job = runs.existing_training(context)
    if job is None and scene.settings.plotted_runs:  # The scene has been opened, but not drawn yet.
        return scene.settings.plotted, ""
    stopped_at = None if job is None else job.stop_step
    if mode is TrainingMode.FINISHED:
        return PlottedRuns(stopped_at=stopped_at), ""

    fingerprint = task_of(context).fingerprint
    entries = [entry for entry in runs.entries(context) if is_comparable(entry.run, fingerprint)]
    own_entries = [runs.run_log.rows.get(run_identity(run)) for run in (job.latest if job else ())]
    colours = tuple(entry.colour if entry.shown else None for entry in own_entries if entry is not None)
    drawn = [entry for entry in entries if entry.shown and entry not in own_entries]
    if not own_entries:
        colours = scene.settings.plotted.colours
        drawn = [entry for entry in drawn if not _is_about_to_be_repeated(entry, context)]

    earlier = runs.missing_runs(fingerprint)
    left_out = []
    for entry in drawn[::-1]:
        record = record_of(entry.run, entry.colour, scene.settings)
        if record is None or len(earlier) >= MAX_EARLIER_RUNS:
            left_out.append(entry)
        elif record not in earlier:
            earlier.insert(0, record)
    return PlottedRuns(colours=colours, stopped_at=stopped_at, earlier=tuple(earlier)), _describe(left_out)


def _is_about_to_be_repeated(entry: RunEntry, context: ViewContext[Settings]) -> bool:
    """Return whether this is the run that the settings describe, whose model has yet to be built."""
    settings = context.settings
    fingerprint = task_of(context).fingerprint
    return run_identity(entry.run) in [
        (fingerprint, setup, settings.seed, None) for setup in settings.setups()
    ]


def _describe(left_out: list[RunEntry]) -> str:
    if not left_out:
        return ""
    return _(
        "A scene trains its runs again, so it holds at most {most} earlier runs, and none whose code has "
        "changed or is missing. Left out: {names}.",
        most=MAX_EARLIER_RUNS,
        names=join_with_commas(_("“{name}”", name=run_name(entry.run)) for entry in left_out),
    )
