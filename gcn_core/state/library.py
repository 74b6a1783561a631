"""One user's library as one tab sees it.

An edit adds a record and removes the one that it was made from, so no tab overwrites another. If two tabs
have edited one entry, two records with its id remain, and both are shown. A change that the database refuses
stays in memory, where it can be used like any other, and is tried again.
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

#: A change that was refused is tried again after this many seconds.
_RETRY_SECONDS = 5
#: It is not known which guests a damaged file held, so all who come within 30 days are told.
_GUEST_DAMAGE_NOTICE_SECONDS = 30 * 24 * 3600


class Library:
    """One tab's view of one user's records.

    Without a ``user``, the library belongs to a new guest whom no cookie will find again.

    Attributes
    ----------
    records
        The records by entry id, oldest first.
    account
        The user's account as it was at the last `refresh`.
    problems
        Messages for the user. The interface takes them from this list and shows them.
    save_count
        How many changes this tab has written. The browser tells its other tabs when this goes up.
    """

    def __init__(self, user: str | None = None, database: Database | None = None) -> None:
        self.user = user or identity.guest_id(identity.new_secret())
        self.database = database or open_database()
        self.records: dict[str, Record] = {}
        self.account = Account()
        self.problems: list[str] = []
        self.save_count = 0
        self._opened_at = time.time()
        self._stored_by_version: dict[str, Record] = {}
        #: Holds the changes that the database has refused, by entry id.
        self._unsaved: dict[str, Change] = {}
        self._has_written_since_reload = False
        self._read_failure = ""
        self._write_failure = ""
        self._retry_at = 0.0
        self._known_damaged_files: set[str] = set()
        self.refresh()

    @classmethod
    def from_cookies(cls, cookies: Mapping[str, str]) -> "Library":
        """Open the library of the browser that sent these cookies.

        What the browser made as a guest joins the owner's library once it has shown the owner's key.
        """
        user = identity.user_of(cookies)
        guest_secret = identity.guest_secret(cookies)
        if user == OWNER and guest_secret is not None:
            with suppress(StorageError):  # The next page tries again.
                open_database().adopt(identity.guest_id(guest_secret))
        library = cls(user)
        if user is None:
            library.problems.append(
                _("This browser sends no cookies, so it will not find your work again. Save it as files.")
            )
        return library

    @property
    def failure(self) -> str:
        """Why work is not being saved, or an empty string if all is well."""
        return self._write_failure if self._unsaved else self._read_failure

    def content(self, record: Record) -> bytes | None:
        """Return a record's content, or None if another tab has replaced it since the last `refresh`."""
        for change in list(self._unsaved.values()):
            if change.record and change.record.version == record.version and change.content is not None:
                return change.content
        return self.database.content(self.user, record.version)

    def other_versions(self, entry_id: str) -> list[str]:
        """Return the ids under which the earlier records with this entry's id are shown."""
        versions = [version for version, record in self._stored_by_version.items() if record.id == entry_id]
        return [version for version in versions if version in self.records]

    def put(self, record: Record, content: bytes) -> Record:
        """Save new content for the entry with the record's id, and return the record with its new version."""
        record = replace(record, version=new_id(), changed=self._next_timestamp(record))
        self._apply_change(record.id, Change(record, content, self._versions_to_replace(record.id)))
        return record

    def update(self, record: Record) -> None:
        """Save an entry's new name, or move it into or out of the trash."""
        unsaved = self._unsaved.get(record.id, Change(record=None))
        record = replace(record, changed=self._next_timestamp(record))
        self._apply_change(record.id, replace(unsaved, record=record))

    def remove(self, entry_id: str) -> None:
        """Remove an entry permanently, without moving it to the trash."""
        self._apply_change(entry_id, Change(record=None, replaces=self._versions_to_replace(entry_id)))

    def empty_trash(self) -> None:
        """Remove all deleted entries permanently. Refused changes are retried at the next `refresh`."""
        self.database.empty_trash(self.user)
        for entry_id, change in list(self._unsaved.items()):
            if change.record is not None and change.record.deleted:
                self.remove(entry_id)
        self._retry_at = 0.0

    def refresh(self) -> dict[str, str]:
        """Retry refused changes, and take in what other tabs have done.

        Returns
        -------
        dict
            The new id of each record that is now shown under another id, by its old id. That happens when
            two tabs have edited one entry.
        """
        if time.monotonic() >= self._retry_at:
            for entry_id in list(self._unsaved):
                self._try_write(entry_id)
        ids_before = self._ids_by_version()
        try:
            self._reload()
            self._read_failure = ""
        except StorageError as error:
            self._read_failure = str(error)

        ids_after = self._ids_by_version()
        new_ids = {}
        for version, old_id in ids_before.items():
            if version in ids_after and ids_after[version] != old_id:
                new_ids[old_id] = ids_after[version]
        return new_ids

    def report_damage(self) -> None:
        """Add a problem for each damaged file that has been set aside, once for each user."""
        for name, set_aside_at in self.database.file.damaged_files().items():
            if name in self._known_damaged_files:
                continue
            self._known_damaged_files.add(name)
            if self.user != OWNER and time.time() - set_aside_at > _GUEST_DAMAGE_NOTICE_SECONDS:
                continue
            with suppress(StorageError):
                # The file's name is noted like an imported key, which is also handled only once.
                if name in self.database.imported_keys(self.user):
                    continue
                self.database.import_once(self.user, [], skipped=[name])
            self.problems.append(
                _(
                    "The library's file was damaged. It is set aside as {name}, and what could still be "
                    "read has been copied to a new one. If something is missing, restore a backup.",
                    name=name,
                )
            )

    def current_records(self) -> list[Record]:
        """Return what the database holds now, with this tab's unsaved changes. Any thread may call this."""
        stored: list[Record] = []
        try:
            stored = self.database.records(self.user)
        except StorageError:
            if not self._unsaved:
                raise
        return self._with_unsaved({record.version: record for record in stored})

    def _ids_by_version(self) -> dict[str, str]:
        return {record.version: entry_id for entry_id, record in self.records.items()}

    def _reload(self) -> None:
        account = self.database.account(self.user)
        if account.adopted > self._opened_at:  # This browser has shown the owner's key in another tab.
            self.user = OWNER
            self._retry_at = 0.0
            account = self.database.account(OWNER)
        # A guest who has been removed has the same revision as one who has never saved anything.
        if account.revision != self.account.revision or self._has_written_since_reload:
            self._stored_by_version = {record.version: record for record in self.database.records(self.user)}
            self.account = account
            self._has_written_since_reload = False
            self._rebuild_records()

    def _next_timestamp(self, record: Record) -> float:
        """Return the time now, or just after the latest change if the clock is behind that or too coarse."""
        latest = max((other.changed for other in self.records.values()), default=record.changed)
        return max(time.time(), math.nextafter(latest, math.inf))

    def _versions_to_replace(self, entry_id: str) -> frozenset[str]:
        """Return the versions that a new change to this entry supersedes."""
        versions: frozenset[str] = frozenset()
        if entry_id in self._unsaved:
            versions = self._unsaved[entry_id].replaces
        if entry_id in self.records:
            versions |= {self.records[entry_id].version}
        return versions

    def _apply_change(self, entry_id: str, change: Change) -> None:
        self._unsaved[entry_id] = change
        self._try_write(entry_id)
        self._rebuild_records()

    def _try_write(self, entry_id: str) -> None:
        """Write an entry's unsaved change. If the database refuses it, it stays unsaved."""
        change = self._unsaved[entry_id]
        try:
            self.database.apply(self.user, change)
        except StorageError as error:
            self._write_failure = str(error)
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            return
        _apply_in_memory(change, self._stored_by_version)
        del self._unsaved[entry_id]
        self._has_written_since_reload = True
        self.save_count += 1

    def _with_unsaved(self, stored_by_version: Mapping[str, Record]) -> list[Record]:
        records = dict(stored_by_version)
        for change in list(self._unsaved.values()):
            _apply_in_memory(change, records)
        return list(records.values())

    def _rebuild_records(self) -> None:
        """Rebuild ``records``. Of several with one id the latest keeps it, and the rest use their version."""
        all_records = self._with_unsaved(self._stored_by_version)
        latest_first = sorted(all_records, key=lambda record: (record.changed, record.version), reverse=True)
        records: dict[str, Record] = {}
        for record in latest_first:
            if record.id in records:
                name = _("{name} (other version)", name=record.name)
                record = replace(record, id=record.version, name=name)
            records[record.id] = record
        oldest_first = sorted(records.values(), key=lambda record: (record.made, record.id))
        self.records = {record.id: record for record in oldest_first}


def _apply_in_memory(change: Change, records_by_version: dict[str, Record]) -> None:
    for version in change.replaces:
        records_by_version.pop(version, None)
    if change.record is not None:
        records_by_version[change.record.version] = change.record
