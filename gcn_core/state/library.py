"""What the browser keeps for its user, and the changes that are on their way there.

The browser's store is a set of records that are never altered: a change adds a record and removes the one
that it was made from. So no tab overwrites another. Where two have changed one entry, two records with its id
remain, and both are shown.
"""

import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from gcn_core.text.translation import _

#: Of each kind, so many deleted entries can be brought back.
TRASH = 20


@dataclass(frozen=True)
class Record:
    id: str
    kind: str
    name: str
    #: None if it is too big to be kept.
    content: str | None
    made: float
    changed: float = 0.0
    deleted: bool = False
    #: The store's key, which is new at every change.
    version: str = ""
    format: Literal[1] = 1


_RECORD = TypeAdapter(Record)


@dataclass
class _Change:
    ticket: str
    put: Record | None
    replaces: frozenset[str]
    failed: bool


def new_id() -> str:
    return secrets.token_hex(8)


class Library:
    def __init__(self) -> None:
        #: By id, oldest first, as this tab sees them.
        self.records: dict[str, Record] = {}
        #: For the user. They are taken from here and shown.
        self.problems: list[str] = []
        self._stored: dict[str, Record] = {}
        self._changes: dict[str, _Change] = {}

    def put(self, record: Record) -> None:
        later = max(time.time(), record.changed + 1e-3)
        self._change(record.id, replace(record, version=new_id(), changed=later))
        trash = [each for each in self.records.values() if each.deleted and each.kind == record.kind]
        for old in sorted(trash, key=lambda each: each.changed)[:-TRASH]:
            self.remove(old.id)

    def take_in(self, record: Record) -> None:
        """A record from an older release, once. Every tab makes the same of it, and it is never removed."""
        if record.id not in self.records:
            self._change(record.id, replace(record, made=0.0, version=f"{record.id}-0"))

    def remove(self, entry: str) -> None:
        if entry in self.records and self.records[entry].made:
            self._change(entry, None)

    def is_kept(self, entry: str) -> bool:
        return not (entry in self._changes and self._changes[entry].failed)

    def changes(self) -> list[dict[str, Any]]:
        """What the browser is to do, each change whole or not at all. They stand until it has reported."""
        return [
            {"ticket": each.ticket, "put": each.put and asdict(each.put), "replaces": sorted(each.replaces)}
            for each in self._changes.values()
            if not each.failed
        ]

    def hear(self, report: Mapping[str, Any]) -> dict[str, str]:
        """Take the browser's report of its store. Returns the ids that records on view have changed to."""
        known = self._stored | {each.version: each for each in _readable(report["records"])}
        for entry, change in list(self._changes.items()):
            if change.ticket in report["done"]:
                known |= {change.ticket: change.put} if change.put else {}
                del self._changes[entry]
            elif change.ticket in report["failed"]:
                change.failed = True
                self.problems.append(
                    _(
                        "This browser could not keep your latest change: its storage is full or switched "
                        "off. Save your graphs and decks as files before you close the tab."
                    )
                )
        self._stored = {version: known[version] for version in report["versions"] if version in known}
        before = {record.version: entry for entry, record in self.records.items()}
        self._gather()
        now = {record.version: entry for entry, record in self.records.items()}
        return {entry: now[version] for version, entry in before.items() if now.get(version, entry) != entry}

    def _change(self, entry: str, record: Record | None) -> None:
        replaces = self._changes[entry].replaces if entry in self._changes else frozenset()
        if entry in self.records:
            replaces |= {self.records[entry].version}
        ticket = record.version if record else new_id()
        self._changes[entry] = _Change(ticket, record, replaces, bool(record and record.content is None))
        self._gather()

    def _gather(self) -> None:
        """Of several records with one id the latest has it, and the others go by their versions."""
        gone = {version for change in self._changes.values() for version in change.replaces}
        coming = {change.ticket: change.put for change in self._changes.values() if change.put}
        live = [record for version, record in (self._stored | coming).items() if version not in gone]
        records: dict[str, Record] = {}
        for record in sorted(live, key=lambda r: (r.content is None, r.changed, r.version), reverse=True):
            if record.id in records:
                name = _("{name} (other version)", name=record.name)
                record = replace(record, id=record.version, name=name)
            records[record.id] = record
        self.records = dict(sorted(records.items(), key=lambda item: (item[1].made, item[0])))


def _readable(records: Iterable[object]) -> Iterable[Record]:
    """Those of a later release stay in the store, untouched."""
    for record in records:
        with suppress(ValidationError):
            yield _RECORD.validate_python(record)
