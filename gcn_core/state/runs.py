"""The trainings behind the Train page, and the table of their runs."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.gpu_problems import has_nvidia_driver
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.run_log import RunEntry, RunLog, run_identity
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime import memory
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

    Attributes
    ----------
    trainings
        The trainings that still have their model, least recently used first.
    run_log
        The curves and results of all runs.
    autoplay
        Whether the next training starts without a click. A scene of a talk sets this.
    """

    def __init__(self) -> None:
        self.trainings: dict[tuple[object, ...], Training] = {}
        self.run_log = RunLog()
        self.autoplay = False

    def training(self, context: ViewContext[Settings], restart: bool = False) -> Training:
        """Return the training for exactly this graph and these settings, creating it if need be.

        A new one builds its model and then waits. A large one does not even build it until it is played.
        """
        settings = context.settings
        setups = settings.setups()
        key = (task_of(context).fingerprint, setups, settings.seed, settings.device)
        self._update_log()
        job = self.trainings.pop(key, None)
        if job is not None:
            job.touch()
            if restart or job.is_evicted:
                job.discard()
                job = None
        if job is None:
            job = _new_training(context)
        self._discard_all_but(_MAX_TRAININGS - 1)
        self.trainings[key] = job
        return job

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


def _new_training(context: ViewContext[Settings]) -> Training:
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
        return Training(work, large_model_bytes=needed_bytes)
    return Training(work)
