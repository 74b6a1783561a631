"""Every user's records, in the SQLite file. Each method is one transaction, and may raise `StorageError`."""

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
from gcn_core.storage.records import TRASH_CAPACITY, Change, Record, new_id
from gcn_core.storage.sqlite_file import SqliteFile

Connection = sqlite3.Connection
#: What a row costs beside its content and its name, in bytes, roughly.
_ROW_BYTES = 256
_FIELDS = "id, kind, name, made, changed, deleted, version, format"


@dataclass(frozen=True)
class Account:
    """How one user's library stands."""

    #: It differs whenever the records do.
    revision: str = ""
    used: int = 0
    #: When this guest's records last went to the owner.
    adopted: float = 0.0


@dataclass(frozen=True)
class ImportedRecord:
    """A record from a browser's storage. ``key`` is what the browser knows it by."""

    key: str
    record: Record
    content: bytes


class Database:
    def __init__(self, folder: Path, quotas: Quotas) -> None:
        self.file = SqliteFile(folder / "library.sqlite3", _salvage)
        self.quotas = quotas

    def account(self, user: str) -> Account:
        return self.file.read(lambda connection: _account(connection, user), Account())

    def records(self, user: str) -> list[Record]:
        """All of this user's, the deleted ones too. No content is read."""

        def query(connection: Connection) -> list[Record]:
            rows = connection.execute(f"SELECT {_FIELDS} FROM records WHERE user = ?", [user])
            return [_record(row) for row in rows]

        return self.file.read(query, [])

    def content(self, user: str, version: str) -> bytes | None:
        """None if this user has no such version, as when another tab has just replaced it."""

        def query(connection: Connection) -> bytes | None:
            sql = "SELECT content FROM records JOIN contents USING (number) WHERE user = ? AND version = ?"
            row = connection.execute(sql, [user, version]).fetchone()
            return None if row is None else row[0]

        return self.file.read(query, None)

    def apply(self, user: str, change: Change) -> None:
        def write(connection: Connection) -> None:
            removed = [(user, version) for version in change.replaces]
            connection.executemany("DELETE FROM records WHERE user = ? AND version = ?", removed)
            if change.record is not None:
                if change.content is None or not _insert(connection, user, change.record, change.content):
                    _update(connection, user, change.record)
                if change.record.deleted:
                    _trim_trash(connection, user, change.record.kind)
            self._note_change(connection, user)

        self.file.write(write)

    def restore(self, user: str, record: Record, content: bytes) -> bool:
        """Add a record from a backup, or take it out of the trash. False if it was there already."""

        def write(connection: Connection) -> bool:
            is_new = _insert(connection, user, record, content)
            if not is_new and not record.deleted:
                sql = "UPDATE records SET deleted = 0 WHERE user = ? AND version = ? AND deleted"
                is_new = connection.execute(sql, [user, record.version]).rowcount > 0
            self._note_change(connection, user)
            return is_new

        return self.file.write(write)

    def empty_trash(self, user: str) -> None:
        def write(connection: Connection) -> None:
            connection.execute("DELETE FROM records WHERE user = ? AND deleted", [user])
            self._note_change(connection, user)

        self.file.write(write)

    # What released versions kept in the browser

    def imported_keys(self, user: str) -> set[str]:
        def query(connection: Connection) -> set[str]:
            return {key for (key,) in connection.execute("SELECT key FROM imported WHERE user = ?", [user])}

        return self.file.read(query, set())

    def import_once(self, user: str, batch: Iterable[ImportedRecord], skipped: Iterable[str] = ()) -> None:
        """Add the records whose keys are new. The ``skipped`` keys are only noted as done."""

        def write(connection: Connection) -> None:
            sql = "INSERT OR IGNORE INTO imported VALUES (?, ?)"
            for each in batch:
                if connection.execute(sql, [user, each.key]).rowcount:
                    _insert(connection, user, each.record, each.content)
            connection.executemany(sql, [(user, key) for key in skipped])
            self._note_change(connection, user)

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

        if self.account(guest).used:
            self.file.write(write)

    def remove_guests(self, unchanged_since: float) -> list[int]:
        """Delete all data of the guests who have saved nothing since then. Returns the bytes of each."""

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

    def _note_change(self, connection: Connection, user: str) -> None:
        """Ends each change. It refuses one that takes a guest further past a quota."""
        before = _account(connection, user).used
        after = _recount(connection, user)
        if user != OWNER and after > before:
            (total,) = connection.execute("SELECT sum(used) FROM users WHERE id != ?", [OWNER]).fetchone()
            self.quotas.check(after, total)


def open_database() -> Database:
    """The database in the user's data folder. The file is made by the first write."""
    return _database_in(data_folder(), Quotas.from_environment())


_database_in = cache(Database)


def _record(row: Sequence[Any]) -> Record:
    entry, kind, name, made, changed, deleted, version, content_format = row
    return Record(entry, kind, name, made, changed, bool(deleted), version, content_format)


def _account(connection: Connection, user: str) -> Account:
    row = connection.execute("SELECT revision, used, adopted FROM users WHERE id = ?", [user]).fetchone()
    return Account() if row is None else Account(*row)


def _values(user: str, record: Record) -> dict[str, object]:
    name = record.name.encode(errors="replace").decode()  # SQLite takes no lone surrogate
    return vars(record) | {"user": user, "name": name}


def _insert(connection: Connection, user: str, record: Record, content: bytes) -> bool:
    """False if the user has this version already."""
    cursor = connection.execute(
        f"""INSERT OR IGNORE INTO records (user, {_FIELDS}, size)
        VALUES (:user, :id, :kind, :name, :made, :changed, :deleted, :version, :format, :size)""",
        _values(user, record) | {"size": len(content)},
    )
    if not cursor.rowcount:
        return False
    connection.execute("INSERT INTO contents VALUES (?, ?)", [cursor.lastrowid, content])
    return True


def _update(connection: Connection, user: str, record: Record) -> None:
    """If another tab has replaced this version, its edit is not deleted, but does take the new name."""
    values = _values(user, record)
    cursor = connection.execute(
        """UPDATE records SET id = :id, name = :name, changed = :changed, deleted = :deleted
        WHERE user = :user AND version = :version""",
        values,
    )
    if not cursor.rowcount and not record.deleted:
        connection.execute("UPDATE records SET name = :name WHERE user = :user AND id = :id", values)


def _trim_trash(connection: Connection, user: str, kind: str) -> None:
    connection.execute(
        """DELETE FROM records WHERE number IN (
            SELECT number FROM records WHERE user = ? AND kind = ? AND deleted
            ORDER BY changed DESC LIMIT -1 OFFSET ?
        )""",
        [user, kind, TRASH_CAPACITY],
    )


def _recount(connection: Connection, user: str) -> int:
    """Give the user's library a new revision. Returns the bytes that it takes."""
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
    """Copy each record that can still be read. What a browser holds will be imported again."""
    users = set()
    sql = f"SELECT user, content, {_FIELDS} FROM records JOIN contents USING (number) WHERE number = ?"
    for number in set(_record_numbers(damaged)):
        with suppress(sqlite3.Error, TypeError, ValueError):
            user, content, *fields = damaged.execute(sql, [number]).fetchone()
            _insert(new, user, _record(fields), content)
            users.add(user)
    for user in users:
        _recount(new, user)


def _record_numbers(damaged: Connection) -> Iterator[int]:
    """From both ends of the table and from its index, since a damaged page ends each walk."""
    for order in ("number", "number DESC", "user, version"):
        with suppress(sqlite3.Error):
            for (number,) in damaged.execute(f"SELECT number FROM records ORDER BY {order}"):
                yield number
