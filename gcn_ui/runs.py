"""One user's background work: their latest training runs, and an experiment."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from gcn_core.learning.experiments.result import Result
from gcn_core.learning.run import Run
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.subject import Subject
from gcn_core.runtime.jobs import Job

#: Pace → steps a second.
PACES = {"slow": 10, "steady": 30, "full": math.inf}
_KEPT = 6
Training = Job[tuple[Run, ...]]


class Runs:
    def __init__(self) -> None:
        self.trainings: dict[tuple[object, ...], Training] = {}
        self.experiments: dict[str, Job[Result]] = {}
        #: Set by a scene of a talk: its training starts without a click.
        self.autoplay = False

    def training(self, subject: Subject[Settings], anew: bool = False) -> Training:
        """The job for exactly this graph and these settings. A new one stands ready before its first step."""
        settings, setups = subject.settings, subject.settings.setups()
        key = (subject.graph.fingerprint, setups, settings.seed, settings.device)
        job = self.trainings.pop(key, None)
        if job is not None and anew:
            job.cancel()
        if job is None or anew:

            def work(should_stop: Callable[[], bool]) -> Iterator[tuple[Run, ...]]:
                from gcn_core.learning.live import live_training

                yield from live_training(subject.graph, setups, settings.seed, settings.device, should_stop)

            job = Job(work)
            job.step()
        used = [other for other, each in self.trainings.items() if each.playing or _has_trained(each)]
        for other in set(self.trainings) - set(used[1 - _KEPT :]):
            self.trainings.pop(other).cancel()
        self.trainings[key] = job
        return job

    def attach(self, subject: Subject[Settings], job: Training, with_earlier: bool) -> Subject[Settings]:
        """The job's runs come first. Runs on another graph are never among them."""
        runs = list(job.latest or ())
        for (fingerprint, *_), other in reversed(self.trainings.items()):
            if runs and with_earlier and fingerprint == subject.graph.fingerprint and _has_trained(other):
                runs += [run for run in other.latest or () if run.key not in {each.key for each in runs}]
        return replace(subject, runs=tuple(runs[:_KEPT]))

    def forget(self, keep: int) -> None:
        """Drop all trainings but so many of the latest."""
        for key in list(self.trainings)[::-1][keep:]:
            self.trainings.pop(key).cancel()

    def start_experiment(self, name: str, seeds: int | None, device: str) -> None:
        """One at a time. What the others have found so far stays."""

        def work(should_stop: Callable[[], bool]) -> Iterator[Result]:
            from gcn_core.learning.experiments.runner import run_experiment

            yield from run_experiment(name, seeds, device)

        for job in self.experiments.values():
            job.cancel()
        self.experiments[name] = Job(work)
        self.experiments[name].play()

    def forget_experiment(self, name: str) -> None:
        self.experiments.pop(name, None)

    @property
    def busy(self) -> bool:
        return any(job.busy for job in self.trainings.values())

    def pause(self) -> None:
        for training in self.trainings.values():
            training.pause()
        for experiment in self.experiments.values():
            experiment.cancel()


def _has_trained(job: Training) -> bool:
    return job.latest is not None and job.latest[0].steps > 0
