"""Training runs: the jobs behind the page, and their table."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.gpu_problems import has_nvidia_driver
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.run_log import RunEntry, RunLog, run_identity
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime import memory
from gcn_core.state.training import Report, Training

#: Pace → steps a second.
PACES = {"slow": 10, "steady": 30, "full": math.inf}
#: So many trainings keep their model. Of older ones, the table keeps the curves and the result.
_KEPT = 6
#: Seconds from one report to the next.
_BETWEEN = 0.02


class TrainingManager:
    def __init__(self) -> None:
        self.trainings: dict[tuple[object, ...], Training] = {}
        self.run_log = RunLog()
        #: Set by a scene of a talk: its training starts without a click.
        self.autoplay = False

    def training(self, context: ViewContext[Settings], restart: bool = False) -> Training:
        """The job for exactly this graph and these settings.

        A new one builds its model, and then waits. A large one does not even build it until it is played.
        """
        settings, setups, task = context.settings, context.settings.setups(), task_of(context)
        key = (task.fingerprint, setups, settings.seed, settings.device)
        self._note()
        job = self.trainings.pop(key, None)
        if job is not None:
            job.touch()
            if restart or job.is_evicted:
                job.discard()
                job = None
        if job is None:
            job = _new_training(context)
        used = [other for other, each in self.trainings.items() if each.playing or has_trained(each)]
        for other in set(self.trainings) - set(used[1 - _KEPT :]):
            self.trainings.pop(other).discard()
        self.trainings[key] = job
        return job

    def context_with_runs(
        self, context: ViewContext[Settings], job: Training, with_earlier: bool
    ) -> ViewContext[Settings]:
        """The job's runs come first. Runs on another graph are never among them."""
        runs = job.latest
        self._note(runs)
        if not (runs and with_earlier):
            return replace(context, runs=runs)
        runs, colours = self.run_log.runs_to_plot(runs)
        return replace(context, runs=runs, colours=colours)

    def entries(self, context: ViewContext[Settings]) -> list[RunEntry]:
        self._note()
        return self.run_log.entries(task_of(context).fingerprint)

    def delete(self, run: Run) -> None:
        self._note()
        for key, job in list(self.trainings.items()):
            kept = tuple(each for each in job.latest if run_identity(each) != run_identity(run))
            if job.latest and kept != job.latest:
                if job.done and job.latest[0] in kept:  # a baseline goes, and the model beside it stays
                    job.keep_only(kept)
                else:
                    self.trainings.pop(key).discard()
        self.run_log.delete(run)

    def _note(self, current: tuple[Run, ...] = ()) -> None:
        """The table is stored in the browser, where a problem of this server's GPU has no place."""
        runs = [*(run for job in self.trainings.values() for run in job.latest), *current]
        self.run_log.record(replace(run, gpu_problem=None) for run in runs)

    def pause(self) -> None:
        for training in self.trainings.values():
            training.pause()


def _new_training(context: ViewContext[Settings]) -> Training:
    settings, setups, task = context.settings, context.settings.setups(), task_of(context)
    size = training_bytes(task, setups)
    may_use_gpu = settings.device != "cpu" and has_nvidia_driver()
    is_refused = size > memory.largest_reservation() and not may_use_gpu

    def work(last_step: Callable[[], float]) -> Iterator[Report]:
        if is_refused:
            memory.refuse_if_too_large(size)
        from gcn_core.learning.live import live_training

        yield from live_training(task, setups, settings.seed, settings.device, last_step, _BETWEEN)

    return Training(work, size if memory.is_large(size) and not is_refused else 0)


def has_trained(job: Training) -> bool:
    return bool(latest := job.latest) and latest[0].steps > 0
