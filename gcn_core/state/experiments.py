"""One user's experiments, which run one after another. Their results are saved to the library."""

from collections.abc import Iterator
from typing import NamedTuple

from gcn_core.learning.experiments.result import Result
from gcn_core.runtime.jobs import Job
from gcn_core.state.repository import Repository

#: This choice shows the result that ships with the app.
STORED = "stored"
#: This choice shows the run that the user started last.
STARTED = "started"


class ShownResult(NamedTuple):
    """What the Experiments page shows. A ``result`` of None stands for the one that ships with the app."""

    result: Result | None
    is_cancelled: bool


class ExperimentQueue:
    """Runs one user's experiments in turn, and tracks which result of each is on view.

    Attributes
    ----------
    jobs
        The jobs by experiment name, in the order of their start. A job leaves once its result is saved.
    chosen
        For each experiment's name, which of its `choices` is on view.
    """

    def __init__(self, repository: Repository[Result]) -> None:
        self._repository = repository
        self.jobs: dict[str, Job[Result]] = {}
        self.chosen: dict[str, str] = {}

    def start(self, name: str, seeds: int | None, device: str) -> None:
        """Put the experiment at the end of the queue, unless it is running or waiting already."""
        if name in self.unfinished:
            return

        def work() -> Iterator[Result]:
            from gcn_core.learning.experiments.runner import run_experiment

            yield from run_experiment(name, seeds, device)

        self.jobs.pop(name, None)
        self.jobs[name] = Job(work())
        self.chosen[name] = STARTED
        self.save_results()

    @property
    def unfinished(self) -> list[str]:
        """The names of the experiment that is running, and then of those that wait for it."""
        return [name for name, job in self.jobs.items() if not job.done]

    def results(self, name: str) -> dict[str, Result]:
        """Return the user's own results of this experiment by entry id, oldest first."""
        results = {}
        for entry_id, experiment in self._repository.names().items():
            if experiment != name:
                continue
            result = self._repository.get(entry_id)
            if result is not None:
                results[entry_id] = result
        return results

    def choices(self, name: str) -> list[str]:
        """Return what can be shown: `STORED`, the ids of the user's results, and `STARTED` if it applies."""
        choices = [STORED, *self.results(name)]
        if name in self.jobs:
            choices.append(STARTED)
        return choices

    def choice(self, name: str, in_talk: bool) -> str:
        """Return the choice on view.

        Unless the user has made one, a talk shows the stored result, and the page shows the user's latest.
        """
        choices = self.choices(name)
        if self.chosen.get(name) in choices:
            return self.chosen[name]
        return STORED if in_talk else choices[-1]

    def result_to_show(self, name: str, choice: str) -> ShownResult:
        """Return the result that one of the `choices` stands for."""
        if choice != STARTED or name not in self.jobs:
            return ShownResult(self.results(name).get(choice), is_cancelled=False)
        job = self.jobs[name]
        return ShownResult(job.latest, is_cancelled=job.done and _complete_result(job) is None)

    def save_results(self) -> None:
        """Save the results of finished experiments, and start the next one that is waiting."""
        for name, job in list(self.jobs.items()):
            result = _complete_result(job)
            if result is not None:
                self._save(name, result)
                del self.jobs[name]
        unfinished = self.unfinished
        if unfinished:
            self.jobs[unfinished[0]].play()

    def pause(self) -> None:
        """Pause all experiments until the next `save_results`."""
        for job in self.jobs.values():
            job.pause()

    def _save(self, name: str, result: Result) -> None:
        """Save a result in place of any earlier one with the same number of seeds."""
        for entry_id, earlier in self.results(name).items():
            if earlier.seeds == result.seeds:
                self._repository.library.remove(entry_id)
        entry_id = self._repository.add(result, name)
        if self.chosen[name] == STARTED:
            self.chosen[name] = entry_id


def _complete_result(job: Job[Result]) -> Result | None:
    """Return the job's result if it has run to its end, and None otherwise."""
    if not job.done:
        return None
    result = job.latest
    if result is None or result.progress != 1:
        return None
    return result
