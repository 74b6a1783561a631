"""What the library knows of an entry without reading its content."""

import secrets
from dataclasses import dataclass

from gcn_core.errors import ExplorerError

#: Of each kind, so many deleted entries can be brought back.
TRASH_CAPACITY = 20


class StorageError(ExplorerError):
    """The library cannot be read or written just now. The message says why."""


@dataclass(frozen=True)
class Record:
    """One version of an entry. Its content never changes: an edit makes a record with a new version."""

    id: str
    kind: str
    name: str
    #: Seconds since 1970.
    made: float
    changed: float = 0.0
    deleted: bool = False
    version: str = ""
    #: How the content of this kind is encoded.
    format: int = 1


@dataclass(frozen=True)
class Change:
    """What is written whole or not at all."""

    #: None only removes versions.
    record: Record | None
    #: None renames, deletes or restores a record that is there.
    content: bytes | None = None
    #: The versions that go.
    replaces: frozenset[str] = frozenset()


def new_id() -> str:
    return secrets.token_hex(8)
