"""The user's table of training runs, synchronised with the library in both directions."""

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

_RunIdentity = tuple[object, ...]
#: Earlier releases gave the records of runs these names, which do not say what their graph is.
_LEGACY_NAMES = ("", "run")


class PersistentTrainingManager(TrainingManager):
    """A `TrainingManager` whose run log is stored in the library.

    The record of a run is named by its graph's fingerprint, so a graph's runs are read only when needed.
    """

    def __init__(self, repository: Repository[RunEntry]) -> None:
        super().__init__()
        self._repository = repository
        #: Holds each run as it stood when the log and the library last agreed on it.
        self._last_synced: dict[_RunIdentity, RunEntry] = {}
        #: The runs of the graphs with these fingerprints have been read.
        self._loaded_graphs: set[str] = set()

    @property
    def has_stored_runs(self) -> bool:
        """Whether the library holds a run on any graph."""
        return bool(self._repository.names())

    def training(self, context: ViewContext[Settings], restart: bool = False) -> Training:
        """Return the training for this context, after loading its graph's stored runs."""
        self._load_runs(context)
        return super().training(context, restart)

    def entries(self, context: ViewContext[Settings]) -> list[RunEntry]:
        """Return the table of runs for this context, after loading its graph's stored runs."""
        self._load_runs(context)
        return super().entries(context)

    def save_results(self) -> None:
        """Synchronise the log and the library. A run is written once it stands still, not at every step."""
        running: set[_RunIdentity] = set()
        for job in self.trainings.values():
            if job.busy:
                running.update(run_identity(run) for run in job.latest)
        self._update_log()
        logged = {identity: entry for identity, entry in self.run_log.rows.items() if has_begun(entry.run)}
        stored = self._stored_copies()
        for identity in dict.fromkeys([*self._last_synced, *stored, *logged]):
            if identity not in running:
                self._sync_run(identity, logged.get(identity), stored.get(identity, {}))

    def _load_runs(self, context: ViewContext[Settings]) -> None:
        task = TaskId.parse(task_of(context).fingerprint)
        graphs = {task.source, task.graph}
        if graphs <= self._loaded_graphs:
            return
        self._loaded_graphs |= graphs
        for entry_id, name in self._repository.names().items():
            if name not in _LEGACY_NAMES:
                continue
            entry = self._repository.get(entry_id)
            if entry is not None:
                self._repository.rename(entry_id, _graph_fingerprint(entry))
        self.save_results()

    def _stored_copies(self) -> dict[_RunIdentity, dict[str, RunEntry]]:
        """Return the stored copies of each run by entry id. Two tabs may have made the same run."""
        copies: dict[_RunIdentity, dict[str, RunEntry]] = {}
        for entry_id, graph in self._repository.names().items():
            if graph not in self._loaded_graphs:
                continue
            entry = self._repository.get(entry_id)
            if entry is not None:
                copies.setdefault(run_identity(entry.run), {})[entry_id] = entry
        return copies

    def _sync_run(self, identity: _RunIdentity, logged: RunEntry | None, copies: dict[str, RunEntry]) -> None:
        """Synchronise one run. A change in the log wins, unless the library's copy has got further."""
        stored = max(copies.values(), key=_progress, default=None)
        last_synced = self._last_synced.pop(identity, None)
        has_changed_here = _sync_state(logged) != _sync_state(last_synced)
        is_behind = logged is not None and stored is not None and _progress(logged) < _progress(stored)
        if has_changed_here and not is_behind:
            self._write_run(identity, logged, list(copies))
        elif stored is not None:
            self._last_synced[identity] = stored
            if _sync_state(stored) != _sync_state(logged):
                self.run_log.rows[identity] = replace(stored)
        elif logged is not None:  # Another tab has deleted the run.
            self.delete(logged.run)

    def _write_run(self, identity: _RunIdentity, logged: RunEntry | None, entry_ids: list[str]) -> None:
        """Replace a run's stored copies by the log's version, or remove them all if the log has none."""
        if logged is None:
            for entry_id in entry_ids:
                self._repository.library.remove(entry_id)
            return
        kept_id, *duplicate_ids = entry_ids or [new_id()]
        for entry_id in duplicate_ids:
            self._repository.library.remove(entry_id)
        # The log changes its entries in place, so the library gets a copy.
        copy = replace(logged)
        self._last_synced[identity] = copy
        self._repository.save(kept_id, copy, name=_graph_fingerprint(logged))


def _graph_fingerprint(entry: RunEntry) -> str:
    return TaskId.parse(entry.run.fingerprint).source


def _progress(entry: RunEntry) -> tuple[bool, int]:
    """Return a sort key for how far a run has got."""
    return entry.state != "unfinished", entry.run.steps


def _sync_state(entry: RunEntry | None) -> object:
    """Return all that can differ between two versions of one run."""
    if entry is None:
        return None
    return _progress(entry), entry.colour, entry.shown
