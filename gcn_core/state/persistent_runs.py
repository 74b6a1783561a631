"""The user's table of runs, held level with the library in both directions."""

from dataclasses import replace

from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.run_log import RunEntry, has_begun, run_identity
from gcn_core.lessons.train.tasks import task_of
from gcn_core.state.repository import Repository
from gcn_core.state.runs import TrainingManager
from gcn_core.state.training import Training
from gcn_core.storage.records import new_id

_Key = tuple[object, ...]


class PersistentTrainingManager(TrainingManager):
    def __init__(self, repository: Repository[RunEntry]) -> None:
        super().__init__()
        self._repository = repository
        #: Each run as it stood when table and library were last level.
        self._level: dict[_Key, RunEntry] = {}
        #: The fingerprints of the graphs whose runs have been read. A record has its graph's as its name.
        self._graphs: set[str] = set()

    @property
    def has_stored_runs(self) -> bool:
        return bool(self._repository.names())

    def training(self, context: ViewContext[Settings], restart: bool = False) -> Training:
        self._read_runs_of(context)
        return super().training(context, restart)

    def entries(self, context: ViewContext[Settings]) -> list[RunEntry]:
        self._read_runs_of(context)
        return super().entries(context)

    def _read_runs_of(self, context: ViewContext[Settings]) -> None:
        task = TaskId.parse(task_of(context).fingerprint)
        if self._graphs >= {task.source, task.graph}:
            return
        self._graphs |= {task.source, task.graph}
        for record, name in self._repository.names().items():
            if not name and (entry := self._repository.get(record)):  # browsers kept runs without names
                self._repository.rename(record, _graph_of(entry))
        self.save_results()

    def save_results(self) -> None:
        """A run is written when it stands still, and not at each of its steps."""
        moving = {run_identity(run) for job in self.trainings.values() if job.busy for run in job.latest}
        self._note()
        table = {key: entry for key, entry in self.run_log.rows.items() if has_begun(entry.run)}
        stored: dict[_Key, dict[str, RunEntry]] = {}
        for each, graph in self._repository.names().items():
            if graph in self._graphs and (entry := self._repository.get(each)):
                # Two tabs may have made the same run.
                stored.setdefault(run_identity(entry.run), {})[each] = entry
        for key in dict.fromkeys([*self._level, *stored, *table]):
            if key not in moving:
                self._settle(key, table.get(key), stored.get(key, {}))

    def _settle(self, key: _Key, here: RunEntry | None, stored: dict[str, RunEntry]) -> None:
        """A change in the table wins over one in the library, unless that run has got further."""
        there, level = max(stored.values(), key=_progress, default=None), self._level.pop(key, None)
        is_behind = here and there and _progress(here) < _progress(there)
        if _state(here) != _state(level) and not is_behind:
            first = next(iter(stored), "") if here else ""
            for each in stored.keys() - {first}:
                self._repository.library.remove(each)
            if here:
                self._level[key] = replace(here)
                self._repository.save(first or new_id(), self._level[key], _graph_of(here))
        elif there:
            self._level[key] = there
            if _state(there) != _state(here):
                self.run_log.rows[key] = replace(there)
        elif here:
            self.delete(here.run)


def _graph_of(entry: RunEntry) -> str:
    return TaskId.parse(entry.run.fingerprint).source


def _progress(entry: RunEntry) -> tuple[bool, int]:
    return entry.state != "unfinished", entry.run.steps


def _state(entry: RunEntry | None) -> object:
    return entry and (_progress(entry), entry.colour, entry.shown)
