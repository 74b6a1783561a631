"""One user's library as one tab sees it.

An edit adds a record and removes the one that it was made from, so no tab overwrites another. Where two tabs
have edited one entry, two records with its id remain, and both are shown. A change that the database refuses
stays here, in full use, and is tried again.
"""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from gcn_core.storage import identity
from gcn_core.storage.database import Account, Database, open_database
from gcn_core.storage.identity import OWNER
from gcn_core.storage.records import Change, Record, StorageError, new_id
from gcn_core.text.translation import _

#: Seconds between two tries of a change that was refused.
_RETRY_SECONDS = 5


class Library:
    """Without a ``user``, it belongs to a new guest whom no cookie will find again."""

    def __init__(self, user: str | None = None, database: Database | None = None) -> None:
        self.user = user or identity.guest_id(identity.new_secret())
        self.database = database or open_database()
        #: By id, oldest first.
        self.records: dict[str, Record] = {}
        self.account = Account()
        #: For the user. They are taken from here and shown.
        self.problems: list[str] = []
        #: How many changes this tab has written. The browser tells its other tabs when it goes up.
        self.save_count = 0
        self._opened = time.time()
        #: By version.
        self._stored: dict[str, Record] = {}
        #: By id: the changes that the database has refused.
        self._unsaved: dict[str, Change] = {}
        self._read_failure = self._write_failure = ""
        self._retry_at = 0.0
        self._damage_told = 0
        self.refresh()

    @classmethod
    def from_cookies(cls, cookies: Mapping[str, str]) -> "Library":
        """What this browser made as a guest joins the owner's library once it has shown the key."""
        user, secret = identity.user_of(cookies), identity.guest_secret(cookies)
        if user == OWNER and secret is not None:
            with suppress(StorageError):  # the next page tries again
                open_database().adopt(identity.guest_id(secret))
        library = cls(user)
        if user is None:
            library.problems.append(
                _("This browser sends no cookies, so it will not find your work again. Save it as files.")
            )
        return library

    @property
    def failure(self) -> str:
        """Why work is not being kept, or an empty string if all is well."""
        return self._write_failure if self._unsaved else self._read_failure

    def content(self, record: Record) -> bytes | None:
        """None if another tab has replaced this version since the last `refresh`."""
        for change in list(self._unsaved.values()):
            if change.record and change.record.version == record.version and change.content is not None:
                return change.content
        return self.database.content(self.user, record.version)

    def other_versions(self, entry: str) -> list[str]:
        """The ids under which the earlier records with this entry's id are shown."""
        versions = [version for version, record in self._stored.items() if record.id == entry]
        return [version for version in versions if version in self.records]

    def put(self, record: Record, content: bytes) -> Record:
        """Save new content for the entry with the record's id. Returns the record with its new version."""
        record = replace(record, version=new_id(), changed=self._later_than(record))
        self._change(record.id, Change(record, content, self._versions_to_replace(record.id)))
        return record

    def update(self, record: Record) -> None:
        """Save an entry's new name, or move it into or out of the trash."""
        unsaved = self._unsaved.get(record.id, Change(None))
        self._change(record.id, replace(unsaved, record=replace(record, changed=self._later_than(record))))

    def remove(self, entry: str) -> None:
        """For good, and not to the trash."""
        self._change(entry, Change(None, replaces=self._versions_to_replace(entry)))

    def empty_trash(self) -> None:
        self.database.empty_trash(self.user)
        for entry, change in list(self._unsaved.items()):
            if change.record is not None and change.record.deleted:
                self.remove(entry)
        self._retry_at = 0.0

    def refresh(self) -> dict[str, str]:
        """Take in what other tabs have done. Returns the ids that records on view have changed to."""
        if time.monotonic() >= self._retry_at:
            for entry in list(self._unsaved):
                self._write(entry)
        before = {record.version: entry for entry, record in self.records.items()}
        try:
            self._reload()
            self._read_failure = ""
        except StorageError as error:
            self._read_failure = str(error)
        self._report_damage()
        now = {record.version: entry for entry, record in self.records.items()}
        return {entry: now[version] for version, entry in before.items() if now.get(version, entry) != entry}

    def current_records(self) -> list[Record]:
        """What the database holds now, with this tab's unsaved changes. Any thread may ask."""
        stored: list[Record] = []
        try:
            stored = self.database.records(self.user)
        except StorageError:
            if not self._unsaved:
                raise
        return self._with_unsaved({record.version: record for record in stored})

    def _reload(self) -> None:
        account = self.database.account(self.user)
        if account.adopted > self._opened:  # this browser has shown the key in another tab
            self.user = OWNER
            account = self.database.account(OWNER)
        if account.revision != self.account.revision:
            self._stored = {record.version: record for record in self.database.records(self.user)}
            self.account = account
            self._gather()

    def _report_damage(self) -> None:
        set_aside = self.database.file.set_aside
        for name in set_aside[self._damage_told :]:
            self.problems.append(
                _(
                    "The library's file was damaged. It is set aside as {name}, and what could still be "
                    "read has been copied to a new one. If something is missing, restore a backup.",
                    name=name,
                )
            )
        self._damage_told = len(set_aside)

    def _later_than(self, record: Record) -> float:
        """The time now, unless the clock has been set back or is too coarse to have moved."""
        latest = max((each.changed for each in self.records.values()), default=record.changed)
        return max(time.time(), math.nextafter(latest, math.inf))

    def _versions_to_replace(self, entry: str) -> frozenset[str]:
        versions = self._unsaved[entry].replaces if entry in self._unsaved else frozenset()
        return versions | {self.records[entry].version} if entry in self.records else versions

    def _change(self, entry: str, change: Change) -> None:
        self._unsaved[entry] = change
        self._write(entry)
        self._gather()

    def _write(self, entry: str) -> None:
        change = self._unsaved[entry]
        try:
            self.database.apply(self.user, change)
        except StorageError as error:
            self._write_failure, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
            return
        for version in change.replaces:
            self._stored.pop(version, None)
        if change.record is not None:
            self._stored[change.record.version] = change.record
        del self._unsaved[entry]
        self.save_count += 1

    def _with_unsaved(self, stored: Mapping[str, Record]) -> list[Record]:
        records = dict(stored)
        for change in list(self._unsaved.values()):
            for version in change.replaces:
                records.pop(version, None)
            if change.record is not None:
                records[change.record.version] = change.record
        return list(records.values())

    def _gather(self) -> None:
        """Of several records with one id the latest has it, and the others go by their versions."""
        records: dict[str, Record] = {}
        latest_first = sorted(self._with_unsaved(self._stored), key=_age, reverse=True)
        for record in latest_first:
            if record.id in records:
                name = _("{name} (other version)", name=record.name)
                record = replace(record, id=record.version, name=name)
            records[record.id] = record
        self.records = dict(sorted(records.items(), key=lambda item: (item[1].made, item[0])))


def _age(record: Record) -> tuple[float, str]:
    return record.changed, record.version
