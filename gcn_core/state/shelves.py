"""The library's entries of one kind, as the values that they stand for."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Generic, TypeVar

from gcn_core.errors import ExplorerError
from gcn_core.state.library import Library, Record, new_id
from gcn_core.text.translation import _, paragraph

T = TypeVar("T")


@dataclass(frozen=True)
class Kind(Generic[T]):
    key: str
    #: Gives None for a value that is too big to be kept.
    write: Callable[[T], str | None]
    read: Callable[[str], T]
    #: For a value that carries its entry's name.
    named: Callable[[T, str], T] = lambda value, name: value


class Shelf(Generic[T]):
    def __init__(self, library: Library, kind: Kind[T]) -> None:
        self.library, self._kind = library, kind
        #: Id → content and its value, which is None if it is damaged. An entry is read when it is opened.
        self._values: dict[str, tuple[str | None, T | None]] = {}

    def names(self) -> dict[str, str]:
        """By id, oldest first."""
        return {record.id: record.name for record in self._records(deleted=False)}

    def latest(self, deleted: bool = False) -> Record | None:
        return max(self._records(deleted), key=lambda record: record.changed, default=None)

    def get(self, entry: str) -> T | None:
        record = self.library.records.get(entry)
        if record is None or record.deleted or record.kind != self._kind.key:
            return None
        content, value = self._values.get(entry, ("", None))
        if content != record.content:
            value = self._read(record)
        if value is not None:
            value = self._kind.named(value, record.name)
        self._values[entry] = record.content, value
        return value

    def add(self, value: T, name: str) -> str:
        self.save(entry := new_id(), value, name)
        return entry

    def take_in(self, value: T, name: str, entry: str) -> None:
        self.library.take_in(Record(entry, self._kind.key, name, self._kind.write(value), 0.0))

    def save(self, entry: str, value: T, name: str = "") -> None:
        """The name is for an entry that is not there. One that was deleted comes back."""
        new = Record(entry, self._kind.key, name, None, time.time())
        self._put(self.library.records.get(entry, new), value)

    def rename(self, entry: str, name: str) -> None:
        self.library.put(replace(self.library.records[entry], name=name.strip()))

    def delete(self, entry: str) -> None:
        self.library.put(replace(self.library.records[entry], deleted=True))

    def undelete(self) -> str:
        """Bring back what was deleted last. Returns its id, which is empty if there is none."""
        if (record := self.latest(deleted=True)) is None:
            return ""
        self.library.put(replace(record, deleted=False, name=self.free_name(record.name)))
        return record.id

    def free_name(self, name: str) -> str:
        taken = set(self.names().values())
        return next(each for n in count(1) if (each := f"{name} {n}" if n > 1 else name) not in taken)

    def _records(self, deleted: bool) -> list[Record]:
        return [r for r in self.library.records.values() if (r.kind, r.deleted) == (self._kind.key, deleted)]

    def _put(self, record: Record, value: T) -> None:
        content = self._kind.write(value)
        if content is None and self.library.is_kept(record.id):
            self.library.problems.append(
                _(
                    "“{name}” is too big for the browser to keep. Once this tab is closed or the "
                    "app is restarted, you will need its file.",
                    name=record.name,
                )
            )
        self._values[record.id] = content, value
        self.library.put(replace(record, content=content, deleted=False))

    def _read(self, record: Record) -> T | None:
        try:
            return self._kind.read(record.content or "")
        except (ValueError, TypeError, LookupError) as error:
            self.library.problems.append(
                paragraph(
                    _("“{name}” is in this browser, but cannot be read.", name=record.name),
                    str(error) if isinstance(error, ExplorerError) else "",
                )
            )
            return None
