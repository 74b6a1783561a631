"""The trainings behind the Train page, and the table of their runs."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.gpu_problems import has_nvidia_driver
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.plotted_runs import EarlierRun
from gcn_core.lessons.train.run_log import RunEntry, RunLog, run_identity
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime import memory
from gcn_core.state.scene_replay import SceneReplay
from gcn_core.state.training import LargeModelFound, Report, Training

#: Maps each value of the setting ``pace`` to steps per second.
PACES = {"slow": 10, "steady": 30, "full": math.inf}
#: Rounds of label propagation are shown so many times slower, since the first few already reach most nodes.
_ROUND_SLOWDOWN = 6
#: This many trainings keep their model. Of older ones, the run log keeps the curves and the result.
_MAX_TRAININGS = 6
_REPORT_INTERVAL_SECONDS = 0.02


class TrainingManager:
    """Starts and discards trainings, and records their runs in a log.

    Parameters
    ----------
    of_one_scene
        Whether it serves a single scene of a deck. A scene that names its runs then shows no others.

    Attributes
    ----------
    trainings
        The trainings that still have their model, least recently used first.
    run_log
        The curves and results of all runs.
    autoplay
        Whether the next training starts without a click. A scene of a talk sets this.
    replay
        The runs that the latest scene or link has brought, if any.
    """

    def __init__(self, of_one_scene: bool = False) -> None:
        self.trainings: dict[tuple[object, ...], Training] = {}
        self.run_log = RunLog()
        self.autoplay = False
        self.replay: SceneReplay | None = None
        self._of_one_scene = of_one_scene
        #: The setting ``plotted_runs`` that `replay` was made for, with the key of its training.
        self._replay_key: object = None

    def training(self, context: ViewContext[Settings], restart: bool = False) -> Training:
        """Return the training for exactly this graph and these settings, creating it if need be.

        A new one builds its model and then waits. A large one does not even build it until it is played.
        """
        settings = context.settings
        key = _training_key(context)
        stop_step = None if restart else settings.plotted.stopped_at
        brings_runs = bool(settings.plotted_runs) and (settings.plotted_runs, key) != self._replay_key
        self._update_log()
        job = self.trainings.pop(key, None)
        if job is not None:
            job.touch()
            if restart or job.is_evicted or (brings_runs and job.stop_step != stop_step):
                job.discard()
                job = None
        if job is None:
            job = _new_training(context, stop_step)
        self._discard_all_but(_MAX_TRAININGS - 1)
        self.trainings[key] = job
        if brings_runs:
            self._replay_key = settings.plotted_runs, key
            self._prepare_replay(context, job)
        return job

    def existing_training(self, context: ViewContext[Settings]) -> Training | None:
        """Return the training for exactly this graph and these settings, if there is one."""
        return self.trainings.get(_training_key(context))

    def start_if_due(self, job: Training) -> None:
        """Start a live training if `autoplay` asks for that, and once it has started, a scene's earlier runs.

        Those wait so long because together they may be the answer to a question. Nothing large starts by
        itself.
        """
        replay = self.replay
        has_large_replay = replay is not None and replay.is_large
        if self.autoplay and not job.large_model_bytes and not has_large_replay:
            job.play()
        self.autoplay = False
        if replay is not None and replay.missing and (job.playing or has_trained(job)):
            replay.job.play()

    def missing_runs(self, fingerprint: str) -> list[EarlierRun]:
        """Return the runs that a scene has brought for this task's chart, and that are not on it yet."""
        replay = self.replay
        if replay is None:
            return []
        is_same_chart = (
            TaskId.parse(replay.fingerprint).comparison_key == TaskId.parse(fingerprint).comparison_key
        )
        return list(replay.missing) if is_same_chart else []

    def context_with_runs(
        self, context: ViewContext[Settings], job: Training, with_earlier: bool
    ) -> ViewContext[Settings]:
        """Return the context with the job's runs, followed by earlier runs if ``with_earlier`` is set.

        Runs on another graph are never among them.
        """
        runs = job.latest
        self._update_log(runs)
        if not runs or not with_earlier:
            return replace(context, runs=runs)
        runs, colours = self.run_log.runs_to_plot(runs)
        return replace(context, runs=runs, colours=colours)

    def entries(self, context: ViewContext[Settings]) -> list[RunEntry]:
        """Return the rows of the table of runs for this graph and task."""
        self._update_log()
        return self.run_log.entries(task_of(context).fingerprint)

    def delete(self, run: Run) -> None:
        """Remove a run from the log, and from the training that made it."""
        self._update_log()
        for key, job in list(self.trainings.items()):
            runs = job.latest
            remaining = tuple(other for other in runs if run_identity(other) != run_identity(run))
            if len(remaining) == len(runs):
                continue
            if job.done and job.latest[0] in remaining:  # A baseline goes, and the main model stays.
                job.keep_only(remaining)
            else:
                self.trainings.pop(key).discard()
        self.run_log.delete(run)

    def pause(self) -> None:
        """Pause every training."""
        for training in self.trainings.values():
            training.pause()
        if self.replay is not None:
            self.replay.job.pause()

    def _prepare_replay(self, context: ViewContext[Settings], job: Training) -> None:
        if self.replay is not None:
            self.replay.job.cancel()
        entries = self.run_log.entries(task_of(context).fingerprint)
        if self._of_one_scene:
            for entry in entries:
                entry.shown = False
        self.replay = SceneReplay(context, job, known=[entry.run for entry in entries])

    def _discard_all_but(self, count: int) -> None:
        """Keep the ``count`` most recent trainings that have been started, and discard all others."""
        started = [key for key, job in self.trainings.items() if job.playing or has_trained(job)]
        for key in set(self.trainings) - set(started[-count:]):
            self.trainings.pop(key).discard()

    def _update_log(self, more_runs: tuple[Run, ...] = ()) -> None:
        """Record every training's latest runs in the log."""
        runs: list[Run] = []
        for job in self.trainings.values():
            runs += job.latest
        runs += more_runs
        # This comes after the runs have been read, so that none is recorded before it has the scene's colour.
        if self.replay is not None:
            self.replay.deliver(self.run_log)
        # The log is saved in the library, where a problem of this server's GPU does not belong.
        self.run_log.record(replace(run, gpu_problem=None) for run in runs)


def live_pace(settings: Settings) -> float:
    """Return the steps per second at which a live view shows the training."""
    pace = PACES[settings.pace]
    return pace / _ROUND_SLOWDOWN if settings.setups()[0].model == "label-propagation" else pace


def has_trained(job: Training) -> bool:
    """Return whether the training has shown at least one step."""
    runs = job.latest
    return bool(runs) and runs[0].steps > 0


def _training_key(context: ViewContext[Settings]) -> tuple[object, ...]:
    settings = context.settings
    return task_of(context).fingerprint, settings.setups(), settings.seed, settings.device


def _new_training(context: ViewContext[Settings], stop_step: int | None) -> Training:
    settings = context.settings
    setups = settings.setups()
    task = task_of(context)
    needed_bytes = training_bytes(task, setups)
    may_use_gpu = settings.device != "cpu" and has_nvidia_driver()
    can_never_fit = needed_bytes > memory.largest_reservation() and not may_use_gpu

    def work(last_step: Callable[[], float]) -> Iterator[Report]:
        nonlocal needed_bytes
        if can_never_fit:
            memory.refuse_if_too_large(needed_bytes)
        from gcn_core.learning.live import live_training

        reports = live_training(
            task, setups, settings.seed, settings.device, last_step, _REPORT_INTERVAL_SECONDS
        )
        with closing(reports):
            first_report = next(reports)
            # The size of a user's module is known only now that it has been built.
            was_large = memory.is_large(needed_bytes)
            needed_bytes = training_bytes(task, setups)
            if memory.is_large(needed_bytes) and not was_large:
                raise LargeModelFound(needed_bytes)
            yield first_report
            yield from reports

    # A training that can never fit starts at once, so that its user sees the refusal without a click.
    if memory.is_large(needed_bytes) and not can_never_fit:
        return Training(work, large_model_bytes=needed_bytes, stop_step=stop_step)
    return Training(work, stop_step=stop_step)
