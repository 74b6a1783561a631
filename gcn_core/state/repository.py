"""Typed access to the library's entries of one kind."""

import time
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from gcn_core.errors import ExplorerError
from gcn_core.state.codecs import Codec
from gcn_core.state.library import Library
from gcn_core.storage.records import Record, StorageError, new_id
from gcn_core.text.translation import _, join_sentences

T = TypeVar("T")


@dataclass(frozen=True)
class _Loaded(Generic[T]):
    """The version of an entry that was read or written, and its value, which is None if it is damaged."""

    version: str
    value: T | None


class Repository(Generic[T]):
    """The library's entries of one kind, as the values that they encode.

    Listing the entries reads no content. An entry is read when `get` first asks for it.
    """

    def __init__(self, library: Library, codec: Codec[T]) -> None:
        self.library = library
        self._codec = codec
        self._loaded: dict[str, _Loaded[T]] = {}

    def names(self) -> dict[str, str]:
        """Return the entries' names by id, oldest first. Entries in the trash are left out."""
        return {record.id: record.name for record in self._records(deleted=False)}

    def latest(self, deleted: bool = False) -> Record | None:
        """Return the record that was changed last, among those in the trash if ``deleted`` is set."""
        return max(self._records(deleted), key=lambda record: record.changed, default=None)

    def has(self, entry_id: str) -> bool:
        """Return whether this is the id of an entry of this kind that is not in the trash."""
        record = self.library.records.get(entry_id)
        return record is not None and not record.deleted and record.kind == self._codec.kind

    def is_loaded(self, entry_id: str) -> bool:
        """Return whether this tab has read or written the entry."""
        return entry_id in self._loaded

    def get(self, entry_id: str) -> T | None:
        """Return an entry's value, or None if it is missing or cannot be read.

        If only its latest version is out of reach, this returns the version that was read before. Problems
        are added to the library's ``problems``, and are not raised.
        """
        if not self.has(entry_id):
            return None
        record = self.library.records[entry_id]
        loaded = self._loaded.get(entry_id)
        value = None if loaded is None else loaded.value
        if loaded is None or loaded.version != record.version:
            try:
                content = self.library.content(record)
            except StorageError as error:
                self.library.problems.append(str(error))
                return value
            if content is None:  # Another tab has just replaced it, which the next refresh will show.
                return value
            value = self._decode(record, content)
        if value is not None:
            value = self._codec.with_name(value, record.name)
        self._loaded[entry_id] = _Loaded(record.version, value)
        return value

    def add(self, value: T, name: str) -> str:
        """Save the value as a new entry, and return its id."""
        entry_id = new_id()
        self.save(entry_id, value, name)
        return entry_id

    def save(self, entry_id: str, value: T, name: str = "") -> None:
        """Save an entry's value. A missing entry is created under ``name``, and a deleted one comes back."""
        record = self.library.records.get(entry_id)
        if record is None:
            record = Record(entry_id, self._codec.kind, name, made=time.time())
        record = replace(record, deleted=False, format=self._codec.format)
        saved = self.library.put(record, self._codec.encode(value))
        self._loaded[entry_id] = _Loaded(saved.version, value)

    def rename(self, entry_id: str, name: str) -> None:
        """Give an entry another name, without the spaces around it."""
        self.library.update(replace(self.library.records[entry_id], name=name.strip()))

    def delete(self, entry_id: str) -> None:
        """Move an entry to the trash."""
        self.library.update(replace(self.library.records[entry_id], deleted=True))

    def undelete(self) -> str:
        """Bring back the entry that was deleted last, and return its id, or an empty string if none was."""
        record = self.latest(deleted=True)
        if record is None:
            return ""
        self.library.update(replace(record, deleted=False, name=self.unique_name(record.name)))
        return record.id

    def unique_name(self, name: str) -> str:
        """Return the name, with a number from 2 upwards after it if another entry has it."""
        taken = set(self.names().values())
        candidate = name
        number = 1
        while candidate in taken:
            number += 1
            candidate = f"{name} {number}"
        return candidate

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
