"""What the library knows of an entry without reading its content."""

import secrets
from dataclasses import dataclass

from gcn_core.errors import ExplorerError

#: This many deleted entries of each kind can be brought back.
TRASH_CAPACITY = 20


class StorageError(ExplorerError):
    """The library cannot be read or written just now. The message says why."""


@dataclass(frozen=True)
class Record:
    """One version of an entry. Its content never changes: an edit makes a record with a new version.

    Attributes
    ----------
    id : str
        The entry's identifier, which all its versions share.
    kind : str
        What the entry is, such as a graph or a deck.
    name : str
        The name that the user sees.
    made, changed : float
        When the entry was created and last changed, in seconds since 1970.
    deleted : bool
        Whether it is in the trash.
    version : str
        The identifier of this content, which is unique among one user's records.
    format : int
        The number of the format in which the content of this kind is encoded.
    """

    id: str
    kind: str
    name: str
    made: float
    changed: float = 0.0
    deleted: bool = False
    version: str = ""
    format: int = 1


@dataclass(frozen=True)
class Change:
    """A change to the library, which is written either completely or not at all."""

    #: This record is written. With None, the change only removes versions.
    record: Record | None
    #: This is the record's content. With None, an existing record is renamed, deleted or restored.
    content: bytes | None = None
    #: These versions are removed.
    replaces: frozenset[str] = frozenset()


def new_id() -> str:
    """Return 16 random hexadecimal digits, to identify an entry, a version or a revision."""
    return secrets.token_hex(8)
