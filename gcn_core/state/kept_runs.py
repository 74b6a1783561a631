"""The user's table of runs, held level with the library in both directions."""

from dataclasses import replace

from gcn_core.lessons.train.ledger import Entry, has_begun, identity
from gcn_core.state.runs import Runs
from gcn_core.state.shelves import Shelf


class KeptRuns(Runs):
    def __init__(self, shelf: Shelf[Entry]) -> None:
        super().__init__()
        self._shelf = shelf
        #: Each run as it stood when table and library were last level.
        self._level: dict[tuple[object, ...], Entry] = {}

    def settle(self) -> None:
        """A run is written when it stands still, and not at each of its steps."""
        moving = {identity(run) for job in self.trainings.values() if job.busy for run in job.latest or ()}
        self._note()
        table = {key: entry for key, entry in self.ledger.rows.items() if has_begun(entry.run)}
        ids: dict[tuple[object, ...], list[str]] = {}
        stored: dict[tuple[object, ...], Entry] = {}
        for each in self._shelf.names():
            if entry := self._shelf.get(each):
                key = identity(entry.run)
                ids.setdefault(key, []).append(each)  # two tabs may have made the same run
                stored[key] = max(stored.get(key, entry), entry, key=_progress)
        for key in [key for key in self._level | stored | table if key not in moving]:
            here, there, level = table.get(key), stored.get(key), self._level.pop(key, None)
            if here and there and _progress(there) > _progress(here):
                self._level[key], self.ledger.rows[key] = there, replace(there)
            elif _state(here) != _state(level):
                for each in ids.get(key, [])[bool(here) :]:
                    self._shelf.library.remove(each)
                if here:
                    self._level[key] = copy = replace(here)
                    self._shelf.save(ids[key][0], copy) if there else self._shelf.add(copy, "run")
            elif there:
                self._level[key] = there
                if _state(there) != _state(here):
                    self.ledger.rows[key] = replace(there)
            elif here:
                self.delete(here.run)


def _progress(entry: Entry) -> tuple[bool, int]:
    return entry.state != "unfinished", entry.run.steps


def _state(entry: Entry | None) -> object:
    return entry and (_progress(entry), entry.colour, entry.shown)
