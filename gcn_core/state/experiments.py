"""One user's experiments: they run one after another, and what they find is kept."""

from collections.abc import Iterator

from gcn_core.learning.experiments.result import Result
from gcn_core.runtime.jobs import Job
from gcn_core.state.repository import Repository

#: As a choice of what to show: the result that ships, and the experiment that was started last.
STORED, STARTED = "stored", "started"


class ExperimentQueue:
    def __init__(self, repository: Repository[Result]) -> None:
        self._repository = repository
        #: In the order of their start. One that has found its result is no longer here.
        self.jobs: dict[str, Job[Result]] = {}
        #: Experiment → one of its `choices`.
        self.chosen: dict[str, str] = {}

    def start(self, name: str, seeds: int | None, device: str) -> None:
        def work() -> Iterator[Result]:
            from gcn_core.learning.experiments.runner import run_experiment

            yield from run_experiment(name, seeds, device)

        if name not in self.unfinished:
            self.jobs.pop(name, None)
            self.jobs[name], self.chosen[name] = Job(work()), STARTED
            self.save_results()

    @property
    def unfinished(self) -> list[str]:
        """The one that is running, and then those that wait for it."""
        return [name for name, job in self.jobs.items() if not job.done]

    def results(self, name: str) -> dict[str, Result]:
        """The user's own, by id, oldest first."""
        entries = [entry for entry, experiment in self._repository.names().items() if experiment == name]
        found = {entry: self._repository.get(entry) for entry in entries}
        return {entry: result for entry, result in found.items() if result is not None}

    def choices(self, name: str) -> list[str]:
        return [STORED, *self.results(name), *[STARTED] * (name in self.jobs)]

    def choice(self, name: str, in_talk: bool) -> str:
        """Unless one has been chosen, a talk shows the stored result, and the page the user's latest."""
        choices = self.choices(name)
        return self.chosen[name] if self.chosen.get(name) in choices else choices[0 if in_talk else -1]

    def result_to_show(self, name: str, choice: str) -> tuple[Result | None, bool]:
        """None stands for the stored result. And whether it was cancelled."""
        if choice != STARTED or (job := self.jobs.get(name)) is None:
            return self.results(name).get(choice), False
        return job.latest, job.done and not (job.latest and job.latest.progress == 1)

    def save_results(self) -> None:
        """Keep what has been found, and give the next its turn. As many seeds again replace a result."""
        for name, job in list(self.jobs.items()):
            if job.done and (result := job.latest) and result.progress == 1:
                for entry, old in self.results(name).items():
                    if old.seeds == result.seeds:
                        self._repository.library.remove(entry)
                entry = self._repository.add(result, name)
                self.chosen[name] = entry if self.chosen[name] == STARTED else self.chosen[name]
                del self.jobs[name]
        for name in self.unfinished[:1]:
            self.jobs[name].play()

    def pause(self) -> None:
        """Until the next `save_results`."""
        for job in self.jobs.values():
            job.pause()
