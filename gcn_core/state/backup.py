"""Back up a whole library as one ZIP file, and restore it on any machine."""

import io
import json
import zipfile
import zlib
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
_MANIFEST_NAME = "library.json"
_MAX_MANIFEST_BYTES = 32 * 2**20
#: SQLite cannot store a larger value.
_MAX_CONTENT_BYTES = 900 * 2**20
_RecordId = Annotated[str, Field(min_length=1, max_length=10_000)]
_Timestamp = Annotated[float, Field(ge=0, le=1e11)]


class CheckedRecord(BaseModel):
    """The validated fields of a `Record` that comes from a backup or a browser."""

    model_config = ConfigDict(allow_inf_nan=False)

    id: _RecordId
    kind: str = Field(max_length=40)
    name: str
    made: _Timestamp
    changed: _Timestamp = 0.0
    deleted: bool = False
    version: str = Field(min_length=1, max_length=100)
    format: int = Field(1, ge=1, le=1000)

    def to_record(self) -> Record:
        """Return the `Record` that the database stores."""
        return Record(**self.model_dump())


class _Manifest(BaseModel):
    format: Literal["gcn-explorer-library"]
    version: Literal[1]
    #: Maps the name of each file in the ZIP to the record whose content it holds.
    records: dict[str, CheckedRecord]


@dataclass(frozen=True)
class RestoreResult:
    """How many entries a backup added to the library, and how many were there already."""

    added: int
    already_present: int

    def summary(self) -> str:
        """Return the counts as a message for the user."""
        added = ngettext("{n:,} entry was restored.", "{n:,} entries were restored.", self.added)
        if not self.already_present:
            return added
        present = ngettext("{n:,} was there already.", "{n:,} were there already.", self.already_present)
        return join_sentences(added, present)


class _ChunkBuffer(io.RawIOBase):
    """A stream that collects what `zipfile` writes until `drain` takes it."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        data = b"".join(self._chunks)
        self._chunks = []
        return data


def backup_chunks(library: Library) -> Iterator[bytes]:
    """Yield the backup file in pieces, so that it needs no room on a disk that may be full.

    Changes that the database has refused to save are included.
    """
    buffer = _ChunkBuffer()
    records_by_file: dict[str, dict[str, Any]] = {}
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for record, content in _records_with_content(library):
            kind = record.kind if record.kind.isalpha() else "entry"
            file_name = f"{kind}s/{len(records_by_file) + 1}"
            # Only decks are worth compressing. Graphs and runs are compressed already.
            method = zipfile.ZIP_DEFLATED if record.kind == "deck" else zipfile.ZIP_STORED
            archive.writestr(file_name, content, method)
            records_by_file[file_name] = asdict(record)
            yield buffer.drain()
        manifest = {"format": BACKUP_FORMAT, "version": BACKUP_VERSION, "records": records_by_file}
        archive.writestr(_MANIFEST_NAME, json.dumps(manifest, ensure_ascii=False).encode(errors="replace"))
    yield buffer.drain()


def restore_backup(library: Library, file: IO[bytes]) -> RestoreResult:
    """Add a backup's entries to the library.

    Nothing is overwritten: an entry that differs is kept in both versions. A damaged file is refused whole.
    If saving fails part of the way, restoring again brings the rest.
    """
    added = 0
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = _read_manifest(archive)
            _check_contents(archive, manifest, library)
            for file_name, checked in manifest.records.items():
                if library.database.restore(library.user, checked.to_record(), archive.read(file_name)):
                    added += 1
    except ExplorerError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, RuntimeError, OSError):
        raise ExplorerError(_("This is not a backup of a GCN Explorer library, or it is damaged.")) from None
    return RestoreResult(added=added, already_present=len(manifest.records) - added)


def _records_with_content(library: Library) -> Iterator[tuple[Record, bytes]]:
    """Yield each record with its content. An entry that a tab replaces meanwhile comes in its new version."""
    seen_versions: set[str] = set()
    is_complete = False
    while not is_complete:
        is_complete = True
        for record in library.current_records():
            if record.version in seen_versions:
                continue
            seen_versions.add(record.version)
            content = library.content(record)
            if content is None:
                is_complete = False
            else:
                yield record, content


def _read_manifest(archive: zipfile.ZipFile) -> _Manifest:
    if archive.getinfo(_MANIFEST_NAME).file_size > _MAX_MANIFEST_BYTES:
        raise ValueError(_MANIFEST_NAME)
    document = json.loads(archive.read(_MANIFEST_NAME))
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > BACKUP_VERSION:
        raise ExplorerError(_("This backup is from a newer GCN Explorer. Please upgrade."))
    return _Manifest.model_validate(document)


def _check_contents(archive: zipfile.ZipFile, manifest: _Manifest, library: Library) -> None:
    """Raise if the backup passes a size limit or has a damaged file, before anything is stored."""
    sizes = [archive.getinfo(file_name).file_size for file_name in manifest.records]
    if library.user != OWNER:
        library.database.quotas.check(sum(sizes))
    if max(sizes, default=0) > _MAX_CONTENT_BYTES:
        raise StorageError(_("This backup has an entry that is larger than any that the app saves."))
    for file_name in manifest.records:
        archive.read(file_name)  # Reading a file verifies its checksum.
