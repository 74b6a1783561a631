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

#: Each item holds the statements that lead from one version of the schema to the next. SQLite's
#: `user_version` counts the items that have been applied.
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
#: A transaction waits this long for another process that is writing.
_BUSY_SECONDS = 30
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_JOURNAL_SUFFIXES = ("-wal", "-shm")


class SqliteFile:
    """An SQLite file that is created on the first write, and replaced if it turns out to be damaged.

    Every failure of SQLite or the disk is raised as a `StorageError`.

    Parameters
    ----------
    path : Path
    salvage : callable
        It takes connections to a damaged database and to a new one, and copies what can still be read.
    """

    def __init__(self, path: Path, salvage: Callable[[sqlite3.Connection, sqlite3.Connection], None]) -> None:
        self.path = path
        self._salvage = salvage
        #: SQLite makes writers poll for their turn. Threads that queue here are served sooner.
        self._write_lock = threading.RLock()

    def read(self, query: Transaction[T], empty: T) -> T:
        """Run a query in a transaction and return its result, or ``empty`` if nothing was ever written."""
        return self._run_with_recovery(lambda: self._read(query, empty))

    def write(self, change: Transaction[T]) -> T:
        """Run a change in a transaction and return its result.

        Once this returns, the change is on the disk. If it raises, nothing has changed.
        """
        with self._write_lock:
            return self._run_with_recovery(lambda: self._write(change))

    def compact(self) -> None:
        """Give the space of deleted records back to the disk."""

        def vacuum() -> None:
            with closing(_connect(self.path, "mode=rw")) as connection:
                connection.execute("VACUUM")

        self._run_with_recovery(vacuum)

    def damaged_files(self) -> dict[str, float]:
        """Return the names of the damaged files that any process has set aside, and when it did so."""
        try:
            files = self.path.parent.glob(f"damaged-*{self.path.suffix}")
            return {file.name: file.stat().st_mtime for file in files}
        except OSError:
            return {}

    def _run_with_recovery(self, work: Callable[[], T]) -> T:
        """Run the work. If the file turns out to be damaged, replace it and run the work once more."""
        try:
            inode = self._inode()
            if self._is_empty_file():
                # SQLite would take it for a new database, but ours has a header from the start.
                self._replace_damaged(inode)
            try:
                return work()
            except sqlite3.Error as error:
                if _error_code(error) not in _DAMAGE_CODES:
                    raise
            self._replace_damaged(inode)
            return work()
        except (sqlite3.Error, OSError) as error:
            raise StorageError(_describe_error(error)) from error

    def _read(self, query: Transaction[T], empty: T) -> T:
        if not self.path.exists():
            return empty
        try:
            return _query(self.path, "mode=rw", query, empty)
        except sqlite3.OperationalError as error:
            if _error_code(error) == sqlite3.SQLITE_BUSY or self._has_write_ahead_data():
                raise
        # Even a reader makes journal files, which a full disk or a read-only folder does not allow.
        # With an empty write-ahead log, the main file holds everything.
        return _query(self.path, "immutable=1", query, empty)

    def _has_write_ahead_data(self) -> bool:
        log = Path(f"{self.path}-wal")
        return log.exists() and log.stat().st_size > 0

    def _write(self, change: Transaction[T]) -> T:
        if not self.path.exists():
            self._create()
        with closing(_connect(self.path, "mode=rw")) as connection:
            _schema_version(connection)  # This refuses a newer file before anything is written to it.
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("BEGIN IMMEDIATE")
            _migrate(connection)
            result = change(connection)
            connection.execute("COMMIT")
            return result

    def _create(self) -> None:
        """Create the file under another name, and link it into place.

        So it is already in WAL mode when it appears. SQLite does not wait its turn to change the mode.
        """
        make_private_folder(self.path.parent)
        draft = self.path.with_name(f"new-{new_id()}")
        try:
            draft.touch(0o600)
            with closing(_connect(draft, "mode=rw")) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
            with suppress(FileExistsError):  # Another process has created it first.
                os.link(draft, self.path)
        finally:
            draft.unlink(missing_ok=True)

    def _inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def _is_empty_file(self) -> bool:
        try:
            return self.path.stat().st_size == 0
        except FileNotFoundError:
            return False

    def _replace_damaged(self, inode: int | None) -> None:
        """Move the damaged file, which had this inode, aside and salvage its records into a new one."""
        with self._write_lock:
            if self._inode() != inode:  # Another thread or process has already replaced it.
                return
            stamp = time.strftime("%Y-%m-%d")
            aside = self.path.with_stem(f"damaged-{stamp}-{new_id()[:6]}")
            for suffix in _JOURNAL_SUFFIXES:
                with suppress(FileNotFoundError):
                    os.rename(f"{self.path}{suffix}", f"{aside}{suffix}")  # noqa: PTH104
            self.path.rename(aside)
            aside.touch()
            logging.getLogger(__name__).warning("The library was damaged, and is set aside as %s", aside)
            with suppress(sqlite3.Error), closing(_connect(aside, "mode=ro")) as damaged:
                # Without this setting, SQLite refuses a file that was cut short.
                damaged.execute("PRAGMA writable_schema = ON")
                self._write(lambda new: self._salvage(damaged, new))


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?{mode}", timeout=_BUSY_SECONDS, isolation_level=None, uri=True)


def _query(path: Path, mode: str, query: Transaction[T], empty: T) -> T:
    with closing(_connect(path, mode)) as connection:
        connection.execute("BEGIN")
        if _schema_version(connection) == 0:
            return empty
        return query(connection)


def _schema_version(connection: sqlite3.Connection) -> int:
    """Return the version of the file's schema, and refuse one that is newer than this program's."""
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
    """Return SQLite's primary result code, or 0 for any other error."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _describe_error(error: sqlite3.Error | OSError) -> str:
    """Return the message for the user. Guests read it too, so it names no path."""
    code = _error_code(error)
    if code == sqlite3.SQLITE_FULL:
        return _("The disk that holds the library is full.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) or isinstance(error, PermissionError):
        return _("The library's folder is read-only.")
    detail = error.strerror if isinstance(error, OSError) else str(error)
    return _("The library's file cannot be used ({detail}). The disk may be full.", detail=detail)
