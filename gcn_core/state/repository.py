"""The library's entries of one kind, as the values that they stand for."""

import time
from dataclasses import replace
from itertools import count
from typing import Generic, TypeVar

from gcn_core.errors import ExplorerError
from gcn_core.state.codecs import Codec
from gcn_core.state.library import Library
from gcn_core.storage.records import Record, StorageError, new_id
from gcn_core.text.translation import _, join_sentences

T = TypeVar("T")


class Repository(Generic[T]):
    """Listing reads no content. An entry is read when `get` first asks for it."""

    def __init__(self, library: Library, codec: Codec[T]) -> None:
        self.library, self._codec = library, codec
        #: Id → the version that was read, and its value, which is None if it is damaged.
        self._values: dict[str, tuple[str, T | None]] = {}

    def names(self) -> dict[str, str]:
        """By id, oldest first."""
        return {record.id: record.name for record in self._records(deleted=False)}

    def latest(self, deleted: bool = False) -> Record | None:
        return max(self._records(deleted), key=lambda record: record.changed, default=None)

    def has(self, entry: str) -> bool:
        record = self.library.records.get(entry)
        return record is not None and not record.deleted and record.kind == self._codec.kind

    def is_loaded(self, entry: str) -> bool:
        """Whether this tab has read or written the entry."""
        return entry in self._values

    def get(self, entry: str) -> T | None:
        if not self.has(entry):
            return None
        record = self.library.records[entry]
        version, value = self._values.get(entry, (None, None))
        if version != record.version:
            try:
                content = self.library.content(record)
            except StorageError as error:
                self.library.problems.append(str(error))
                return value
            if content is None:  # another tab has just replaced it, which the next refresh will show
                return value
            value = self._decode(record, content)
        if value is not None:
            value = self._codec.named(value, record.name)
        self._values[entry] = record.version, value
        return value

    def add(self, value: T, name: str) -> str:
        entry = new_id()
        self.save(entry, value, name)
        return entry

    def save(self, entry: str, value: T, name: str = "") -> None:
        """The name is for an entry that is not there. One that was deleted comes back."""
        record = self.library.records.get(entry) or Record(entry, self._codec.kind, name, time.time())
        record = replace(record, deleted=False, format=self._codec.format)
        saved = self.library.put(record, self._codec.encode(value))
        self._values[entry] = saved.version, value

    def rename(self, entry: str, name: str) -> None:
        self.library.update(replace(self.library.records[entry], name=name.strip()))

    def delete(self, entry: str) -> None:
        self.library.update(replace(self.library.records[entry], deleted=True))

    def undelete(self) -> str:
        """Bring back what was deleted last. Returns its id, which is empty if there is none."""
        if (record := self.latest(deleted=True)) is None:
            return ""
        self.library.update(replace(record, deleted=False, name=self.unique_name(record.name)))
        return record.id

    def unique_name(self, name: str) -> str:
        taken = set(self.names().values())
        return next(each for n in count(1) if (each := f"{name} {n}" if n > 1 else name) not in taken)

    def _records(self, deleted: bool) -> list[Record]:
        records = self.library.records.values()
        return [record for record in records if record.kind == self._codec.kind and record.deleted == deleted]

    def _decode(self, record: Record, content: bytes) -> T | None:
        try:
            return self._codec.decode(content, record.format)
        except ExplorerError as error:
            lead = _("“{name}” is in your library, but cannot be read.", name=record.name)
            self.library.problems.append(join_sentences(lead, str(error)))
            return None
