"""The queries and changes that keep every user's records in the SQLite file."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gcn_core.storage.identity import OWNER
from gcn_core.storage.location import data_folder
from gcn_core.storage.quotas import Quotas
from gcn_core.storage.records import TRASH_CAPACITY, Change, Record, StorageError, new_id
from gcn_core.storage.sqlite_file import SqliteFile

Connection = sqlite3.Connection
#: A row takes about this many bytes besides its content and its name.
_ROW_BYTES = 256
_RECORD_COLUMNS = "id, kind, name, made, changed, deleted, version, format"


@dataclass(frozen=True)
class Account:
    """The state of one user's library as a whole."""

    #: This token changes whenever the user's records do.
    revision: str = ""
    #: The records take this many bytes, which count against the quota.
    used: int = 0
    #: This is when a guest's records were last moved to the owner, in seconds since 1970.
    adopted: float = 0.0


@dataclass(frozen=True)
class ImportedRecord:
    """A record from a browser's storage. ``key`` is the name under which the browser keeps it."""

    key: str
    record: Record
    content: bytes


class Database:
    """The records of all users, in the file ``library.sqlite3`` of one folder.

    Each read and each change is one transaction, and may raise `StorageError`. A ``user`` is `OWNER` or a
    guest's id.
    """

    def __init__(self, folder: Path, quotas: Quotas) -> None:
        self.file = SqliteFile(folder / "library.sqlite3", _salvage)
        self.quotas = quotas
        #: The guests whom a quota has refused. Their tabs may hold changes that are stored nowhere.
        self._refused_guests: set[str] = set()

    def account(self, user: str) -> Account:
        """Return the state of a user's library. A user who has saved nothing has an empty one."""
        return self.file.read(lambda connection: _read_account(connection, user), empty=Account())

    def records(self, user: str) -> list[Record]:
        """Return all of a user's records, including those in the trash. No content is read."""

        def query(connection: Connection) -> list[Record]:
            rows = connection.execute(f"SELECT {_RECORD_COLUMNS} FROM records WHERE user = ?", [user])
            return [_record_from_row(row) for row in rows]

        return self.file.read(query, empty=[])

    def content(self, user: str, version: str) -> bytes | None:
        """Return a version's content, or None if there is none, as when another tab has just replaced it."""

        def query(connection: Connection) -> bytes | None:
            sql = "SELECT content FROM records JOIN contents USING (number) WHERE user = ? AND version = ?"
            row = connection.execute(sql, [user, version]).fetchone()
            return None if row is None else row[0]

        return self.file.read(query, empty=None)

    def apply(self, user: str, change: Change) -> None:
        """Write a change to a user's library, either completely or not at all."""

        def write(connection: Connection) -> None:
            removed = [(user, version) for version in change.replaces]
            connection.executemany("DELETE FROM records WHERE user = ? AND version = ?", removed)
            if change.record is not None:
                _insert_or_update(connection, user, change.record, change.content)
            self._finish_change(connection, user)

        self.file.write(write)

    def restore(self, user: str, record: Record, content: bytes) -> bool:
        """Add a record from a backup, or take it out of the trash. Return False if it was there already."""

        def write(connection: Connection) -> bool:
            is_new = _insert(connection, user, record, content)
            if not is_new and not record.deleted:
                sql = "UPDATE records SET deleted = 0 WHERE user = ? AND version = ? AND deleted"
                is_new = connection.execute(sql, [user, record.version]).rowcount > 0
            self._finish_change(connection, user)
            return is_new

        return self.file.write(write)

    def empty_trash(self, user: str) -> None:
        """Remove a user's deleted records for good."""

        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM records WHERE user = ? AND deleted", [user])
            self._finish_change(connection, user)

        self.file.write(write)

    # Importing what earlier releases kept in the browser

    def imported_keys(self, user: str) -> set[str]:
        """Return the keys in the browser's storage that have already been imported or skipped."""

        def query(connection: Connection) -> set[str]:
            return {key for (key,) in connection.execute("SELECT key FROM imported WHERE user = ?", [user])}

        return self.file.read(query, empty=set())

    def import_once(self, user: str, batch: Iterable[ImportedRecord], skipped: Iterable[str] = ()) -> None:
        """Add the records whose keys are new. The ``skipped`` keys are only marked as done."""

        def write(connection: Connection) -> None:
            sql = "INSERT OR IGNORE INTO imported VALUES (?, ?)"
            for imported in batch:
                is_new = connection.execute(sql, [user, imported.key]).rowcount > 0
                if is_new:
                    _insert(connection, user, imported.record, imported.content)
            connection.executemany(sql, [(user, key) for key in skipped])
            self._finish_change(connection, user)

        self.file.write(write)

    # Guests

    def adopt(self, guest: str) -> None:
        """Move a guest's records into the owner's library. Versions that both have are kept once."""

        def write(connection: Connection) -> None:
            for table in ("records", "imported"):
                connection.execute(f"UPDATE OR IGNORE {table} SET user = ? WHERE user = ?", [OWNER, guest])
                connection.execute(f"DELETE FROM {table} WHERE user = ?", [guest])
            _recount(connection, guest)
            _recount(connection, OWNER)
            connection.execute("UPDATE users SET adopted = ? WHERE id = ?", [time.time(), guest])

        if self.account(guest).used or guest in self._refused_guests:
            self.file.write(write)
            self._refused_guests.discard(guest)

    def remove_guests(self, unchanged_since: float) -> list[int]:
        """Delete all data of the guests who have saved nothing since a given time.

        Parameters
        ----------
        unchanged_since : float
            The time, in seconds since 1970.

        Returns
        -------
        list of int
            The bytes that each removed guest had used. Guests who had nothing are not listed.
        """

        def write(connection: Connection) -> list[int]:
            sql = "SELECT id, used FROM users WHERE id != ? AND changed <= ?"
            guests = connection.execute(sql, [OWNER, unchanged_since]).fetchall()
            for guest, _used in guests:
                connection.execute("DELETE FROM records WHERE user = ?", [guest])
                connection.execute("DELETE FROM imported WHERE user = ?", [guest])
                connection.execute("DELETE FROM users WHERE id = ?", [guest])
            return [used for _guest, used in guests if used]

        sizes = self.file.write(write)
        self.file.compact()
        return sizes

    def _finish_change(self, connection: Connection, user: str) -> None:
        """Update the account after a change, and refuse a change that takes a guest further past a quota."""
        before = _read_account(connection, user).used
        after = _recount(connection, user)
        if user != OWNER and after > before:
            (total,) = connection.execute("SELECT sum(used) FROM users WHERE id != ?", [OWNER]).fetchone()
            try:
                self.quotas.check(after, total)
            except StorageError:
                self._refused_guests.add(user)
                raise


def open_database() -> Database:
    """Return the database in the user's data folder. Its file is created by the first write."""
    return _database_in(data_folder(), Quotas.from_environment())


#: All threads share one `Database` for each folder, and so one lock for writing.
_database_in = cache(Database)


def _record_from_row(row: Sequence[Any]) -> Record:
    entry_id, kind, name, made, changed, deleted, version, content_format = row
    return Record(entry_id, kind, name, made, changed, bool(deleted), version, content_format)


def _read_account(connection: Connection, user: str) -> Account:
    row = connection.execute("SELECT revision, used, adopted FROM users WHERE id = ?", [user]).fetchone()
    return Account() if row is None else Account(*row)


def _sql_parameters(user: str, record: Record) -> dict[str, object]:
    name = record.name.encode(errors="replace").decode()  # SQLite does not accept a lone surrogate.
    return vars(record) | {"user": user, "name": name}


def _insert_or_update(connection: Connection, user: str, record: Record, content: bytes | None) -> None:
    is_inserted = content is not None and _insert(connection, user, record, content)
    if not is_inserted:
        _update(connection, user, record)
    if record.deleted:
        _trim_trash(connection, user, record.kind)


def _insert(connection: Connection, user: str, record: Record, content: bytes) -> bool:
    """Insert a record with its content. Return False if the user has this version already."""
    cursor = connection.execute(
        f"""INSERT OR IGNORE INTO records (user, {_RECORD_COLUMNS}, size)
        VALUES (:user, :id, :kind, :name, :made, :changed, :deleted, :version, :format, :size)""",
        _sql_parameters(user, record) | {"size": len(content)},
    )
    if not cursor.rowcount:
        return False
    connection.execute("INSERT INTO contents VALUES (?, ?)", [cursor.lastrowid, content])
    return True


def _update(connection: Connection, user: str, record: Record) -> None:
    """Rename, delete or restore a record that exists.

    If another tab has replaced this version, that tab's edit is not deleted, but it does take the new name.
    """
    values = _sql_parameters(user, record)
    cursor = connection.execute(
        """UPDATE records SET id = :id, name = :name, changed = :changed, deleted = :deleted
        WHERE user = :user AND version = :version""",
        values,
    )
    if not cursor.rowcount and not record.deleted:
        connection.execute("UPDATE records SET name = :name WHERE user = :user AND id = :id", values)


def _trim_trash(connection: Connection, user: str, kind: str) -> None:
    """Keep only the most recently deleted records of this kind."""
    connection.execute(
        """DELETE FROM records WHERE number IN (
            SELECT number FROM records WHERE user = ? AND kind = ? AND deleted
            ORDER BY changed DESC LIMIT -1 OFFSET ?
        )""",
        [user, kind, TRASH_CAPACITY],
    )


def _recount(connection: Connection, user: str) -> int:
    """Count and return the bytes that a user's library takes, and give it a new revision."""
    (used,) = connection.execute(
        """SELECT (SELECT total(size + length(CAST(name AS BLOB)) + :row) FROM records WHERE user = :user)
        + (SELECT count(*) * :row FROM imported WHERE user = :user)""",
        {"user": user, "row": _ROW_BYTES},
    ).fetchone()
    connection.execute(
        """INSERT INTO users (id, revision, used, changed) VALUES (:user, :revision, :used, :now)
        ON CONFLICT (id) DO UPDATE SET revision = :revision, used = :used, changed = :now""",
        {"user": user, "revision": new_id(), "used": int(used), "now": time.time()},
    )
    return int(used)


def _salvage(damaged: Connection, new: Connection) -> None:
    """Copy each record that can still be read.

    The imported keys are not copied, so whatever a browser holds will be imported again.
    """
    users = set()
    sql = (
        f"SELECT user, content, {_RECORD_COLUMNS} FROM records JOIN contents USING (number) WHERE number = ?"
    )
    for number in set(_record_numbers(damaged)):
        with suppress(sqlite3.Error, TypeError, ValueError):
            user, content, *fields = damaged.execute(sql, [number]).fetchone()
            _insert(new, user, _record_from_row(fields), content)
            users.add(user)
    for user in users:
        _recount(new, user)


def _record_numbers(damaged: Connection) -> Iterator[int]:
    """Yield the numbers of the records that can be found, some of them more than once.

    A damaged page ends a scan, so the table is scanned from both ends and through its index.
    """
    for order in ("number", "number DESC", "user, version"):
        with suppress(sqlite3.Error):
            for (number,) in damaged.execute(f"SELECT number FROM records ORDER BY {order}"):
                yield number
