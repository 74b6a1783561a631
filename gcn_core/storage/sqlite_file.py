"""The SQLite file: its schema, its transactions, and what is done when it cannot be used.

Each transaction has a connection of its own. So no thread shares one, and no process goes on writing to a
file that another has set aside.
"""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from gcn_core.storage.location import make_private_folder
from gcn_core.storage.records import StorageError, new_id
from gcn_core.text.translation import _

T = TypeVar("T")
Transaction = Callable[[sqlite3.Connection], T]

#: The statements that lead to each version of the schema from the one before. `user_version` counts them.
MIGRATIONS = (
    (
        """CREATE TABLE users (
            id TEXT PRIMARY KEY,
            revision TEXT NOT NULL, -- new at every change of this user's records
            used INTEGER NOT NULL, -- bytes, for the quota
            changed REAL NOT NULL,
            adopted REAL NOT NULL DEFAULT 0 -- when this guest's records last went to the owner
        )""",
        """CREATE TABLE records (
            number INTEGER PRIMARY KEY,
            user TEXT NOT NULL,
            id TEXT NOT NULL,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            made REAL NOT NULL,
            changed REAL NOT NULL,
            deleted INTEGER NOT NULL,
            version TEXT NOT NULL,
            format INTEGER NOT NULL,
            size INTEGER NOT NULL,
            UNIQUE (user, version)
        )""",
        """CREATE TABLE contents ( -- apart, so that listing and renaming never touch them
            number INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE,
            content BLOB NOT NULL
        )""",
        """CREATE TABLE imported ( -- what has come from a browser's storage, and must not come again
            user TEXT NOT NULL,
            key TEXT NOT NULL,
            PRIMARY KEY (user, key)
        )""",
    ),
)
#: Seconds to wait for another process that is writing.
_BUSY_SECONDS = 30
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_JOURNALS = ("-wal", "-shm")


class SqliteFile:
    """``salvage`` copies what can still be read from a damaged database into a new one."""

    def __init__(self, path: Path, salvage: Callable[[sqlite3.Connection, sqlite3.Connection], None]) -> None:
        self.path = path
        #: The names that this process has given to damaged files.
        self.set_aside: list[str] = []
        self._salvage = salvage
        #: SQLite makes writers poll for their turn. Threads that queue here are served sooner.
        self._writing = threading.RLock()

    def read(self, query: Transaction[T], empty: T) -> T:
        """The query's result, which is ``empty`` while nothing has ever been written."""
        return self._guarded(lambda: self._read(query, empty))

    def write(self, change: Transaction[T]) -> T:
        """Once this returns, the change is on the disk. If it raises, nothing has changed."""
        with self._writing:
            return self._guarded(lambda: self._write(change))

    def compact(self) -> None:
        """Give the room of deleted records back to the disk."""

        def vacuum() -> None:
            with closing(_connect(self.path, "mode=rw")) as connection:
                connection.execute("VACUUM")

        self._guarded(vacuum)

    def _guarded(self, work: Callable[[], T]) -> T:
        """Runs the work, and once more on a new file if it finds this one damaged."""
        try:
            before = self._file_number()
            try:
                return work()
            except sqlite3.Error as error:
                if _error_code(error) not in _DAMAGE:
                    raise
            self._replace_damaged(before)
            return work()
        except (sqlite3.Error, OSError) as error:
            raise StorageError(_explain(error)) from error

    def _read(self, query: Transaction[T], empty: T) -> T:
        if not self.path.exists():
            return empty
        try:
            return _query(self.path, "mode=rw", query, empty)
        except sqlite3.OperationalError as error:
            log = Path(f"{self.path}-wal")
            if _error_code(error) == sqlite3.SQLITE_BUSY or (log.exists() and log.stat().st_size):
                raise
        # Even a reader makes journal files, which a full disk or a read-only folder does not allow.
        # With an empty log, the main file holds everything.
        return _query(self.path, "immutable=1", query, empty)

    def _write(self, change: Transaction[T]) -> T:
        if not self.path.exists():
            self._create()
        with closing(_connect(self.path, "mode=rw")) as connection:
            _schema_version(connection)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("BEGIN IMMEDIATE")
            _migrate(connection)
            result = change(connection)
            connection.execute("COMMIT")
            return result

    def _create(self) -> None:
        """The file is in WAL mode when it appears, since SQLite does not wait its turn to change the mode."""
        make_private_folder(self.path.parent)
        draft = self.path.with_name(f"new-{new_id()}")
        try:
            draft.touch(0o600)
            with closing(_connect(draft, "mode=rw")) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            with suppress(FileExistsError):  # another process was first
                os.link(draft, self.path)
        finally:
            draft.unlink(missing_ok=True)

    def _file_number(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def _replace_damaged(self, file_number: int | None) -> None:
        with self._writing:
            if self._file_number() != file_number:  # another thread or process has done it
                return
            stamp = time.strftime("%Y-%m-%d")
            aside = self.path.with_stem(f"damaged-{stamp}-{new_id()[:6]}")
            for ending in _JOURNALS:
                with suppress(FileNotFoundError):
                    os.rename(f"{self.path}{ending}", f"{aside}{ending}")  # noqa: PTH104
            self.path.rename(aside)
            self.set_aside.append(aside.name)
            logging.getLogger(__name__).warning("The library was damaged, and is set aside as %s", aside)
            with suppress(sqlite3.Error), closing(_connect(aside, "mode=ro")) as damaged:
                damaged.execute("PRAGMA writable_schema = ON")  # or a file that was cut short is refused
                self._write(lambda new: self._salvage(damaged, new))


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?{mode}", _BUSY_SECONDS, isolation_level=None, uri=True)


def _query(path: Path, mode: str, query: Transaction[T], empty: T) -> T:
    with closing(_connect(path, mode)) as connection:
        connection.execute("BEGIN")
        return query(connection) if _schema_version(connection) else empty


def _schema_version(connection: sqlite3.Connection) -> int:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise StorageError(
            _("The library was written by a newer GCN Explorer, and is left as it is. Please upgrade.")
        )
    return int(version)


def _migrate(connection: sqlite3.Connection) -> None:
    for version in range(_schema_version(connection), len(MIGRATIONS)):
        for statement in MIGRATIONS[version]:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {version + 1}")


def _error_code(error: Exception) -> int:
    """SQLite's primary result code, or 0 for any other error."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _explain(error: sqlite3.Error | OSError) -> str:
    """Guests read this too, so it names no path."""
    code = _error_code(error)
    if code == sqlite3.SQLITE_FULL:
        return _("The disk that holds the library is full.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) or isinstance(error, PermissionError):
        return _("The library's folder is read-only.")
    detail = error.strerror if isinstance(error, OSError) else str(error)
    return _("The library's file cannot be used ({detail}). The disk may be full.", detail=detail)
