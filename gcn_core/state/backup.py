"""A whole library as one ZIP file, which restores on any machine."""

import io
import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import IO, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gcn_core.errors import ExplorerError
from gcn_core.state.library import Library
from gcn_core.storage.identity import OWNER
from gcn_core.storage.records import Record, StorageError
from gcn_core.text.translation import _, join_sentences, ngettext

BACKUP_FORMAT = "gcn-explorer-library"
BACKUP_VERSION = 1
_MANIFEST = "library.json"
_MAX_MANIFEST_BYTES = 32 * 2**20
#: SQLite takes no larger value.
_MAX_CONTENT_BYTES = 900 * 2**20
_Key = Annotated[str, Field(min_length=1, max_length=10_000)]
_Time = Annotated[float, Field(ge=0, le=1e11)]


class CheckedRecord(BaseModel):
    """The fields of a `Record` that comes from outside."""

    model_config = ConfigDict(allow_inf_nan=False)

    id: _Key
    kind: str = Field(max_length=40)
    name: str
    made: _Time
    changed: _Time = 0.0
    deleted: bool = False
    version: str = Field(min_length=1, max_length=100)
    format: int = Field(1, ge=1, le=1000)

    def record(self) -> Record:
        return Record(**self.model_dump())


class _Manifest(BaseModel):
    format: Literal["gcn-explorer-library"]
    version: Literal[1]
    #: The name of a file in the ZIP → the record whose content it is.
    records: dict[str, CheckedRecord]


@dataclass(frozen=True)
class RestoreResult:
    """The number of entries that a backup has added, and of those that were there already."""

    added: int
    already_present: int

    def summary(self) -> str:
        added = ngettext("{n:,} entry was restored.", "{n:,} entries were restored.", self.added)
        present = ngettext("{n:,} was there already.", "{n:,} were there already.", self.already_present)
        return join_sentences(added, present if self.already_present else "")


class _Pipe(io.RawIOBase):
    """Collects what `zipfile` writes, until it is taken."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def backup_chunks(library: Library) -> Iterator[bytes]:
    """The file in pieces, so that it needs no room on a disk that may be full. Unsaved work is in it too."""
    pipe = _Pipe()
    written: dict[str, dict[str, Any]] = {}
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for record, content in _contents(library):
            name = f"{record.kind if record.kind.isalpha() else 'entry'}s/{len(written) + 1}"
            # Only decks are worth compressing. Graphs and runs are compressed already.
            method = zipfile.ZIP_DEFLATED if record.kind == "deck" else zipfile.ZIP_STORED
            archive.writestr(name, content, method)
            written[name] = asdict(record)
            yield pipe.take()
        manifest = {"format": BACKUP_FORMAT, "version": BACKUP_VERSION, "records": written}
        archive.writestr(_MANIFEST, json.dumps(manifest, ensure_ascii=False).encode(errors="replace"))
    yield pipe.take()


def restore_backup(library: Library, file: IO[bytes]) -> RestoreResult:
    """Add a backup's entries. Nothing is overwritten: an entry that differs is kept in both versions.

    A damaged file is refused whole. If saving fails on the way, restoring again brings the rest.
    """
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = _read_manifest(archive)
            _check_contents(archive, manifest, library)
            outcomes = Counter(
                library.database.restore(library.user, checked.record(), archive.read(name))
                for name, checked in manifest.records.items()
            )
    except ExplorerError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, RuntimeError, OSError):
        raise ExplorerError(_("This is not a backup of a GCN Explorer library, or it is damaged.")) from None
    return RestoreResult(added=outcomes[True], already_present=outcomes[False])


def _contents(library: Library) -> Iterator[tuple[Record, bytes]]:
    """An entry that a tab replaces meanwhile comes in its new version."""
    seen: set[str] = set()
    is_complete = False
    while not is_complete:
        is_complete = True
        for record in library.current_records():
            if record.version in seen:
                continue
            seen.add(record.version)
            content = library.content(record)
            if content is None:
                is_complete = False
            else:
                yield record, content


def _read_manifest(archive: zipfile.ZipFile) -> _Manifest:
    if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise ValueError(_MANIFEST)
    document = json.loads(archive.read(_MANIFEST))
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > BACKUP_VERSION:
        raise ExplorerError(_("This backup is from a newer GCN Explorer. Please upgrade."))
    return _Manifest.model_validate(document)


def _check_contents(archive: zipfile.ZipFile, manifest: _Manifest, library: Library) -> None:
    sizes = [archive.getinfo(name).file_size for name in manifest.records]
    if library.user != OWNER:
        library.database.quotas.check(sum(sizes))
    if max(sizes, default=0) > _MAX_CONTENT_BYTES:
        raise StorageError(_("This backup has an entry that is larger than any that the app saves."))
    for name in manifest.records:
        archive.read(name)  # which checks its checksum
