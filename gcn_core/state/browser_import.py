"""Taking over what released versions kept in the browser. `assets/js/library.js` sends it, in batches.

Each batch is one transaction that also notes its keys as done. So an interrupted import goes on where it
stopped, and nothing comes twice, even after the user has edited or deleted it.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from gcn_core.errors import ExplorerError
from gcn_core.graphs.editing import Drawing, blank_drawing
from gcn_core.state import codecs
from gcn_core.state.backup import CheckedRecord
from gcn_core.state.deck_files import read_deck
from gcn_core.state.packing import unpack_legacy_drawing
from gcn_core.storage.database import Database, ImportedRecord
from gcn_core.storage.records import Record
from gcn_core.text.translation import _, join_sentences

#: The two `localStorage` keys of the first release, without their prefix.
SLOTS = ("drawing", "deck")


def missing_keys(database: Database, user: str, keys: Iterable[str]) -> list[str]:
    done = database.imported_keys(user)
    return [key for key in keys if key not in done]


def import_batch(
    database: Database, user: str, headers: Sequence[Mapping[str, Any]], contents: Sequence[bytes]
) -> list[str]:
    """Store one batch, and return what the user should be told about it.

    A header has the browser's ``key``, and either the ``record`` of an IndexedDB entry or the ``slot`` of a
    `localStorage` one. The browser sends the slots last.
    """
    batch: list[ImportedRecord] = []
    skipped, problems = [], []
    for header, content in zip(headers, contents, strict=True):
        key = str(header["key"])[:200]
        if header.get("slot") not in SLOTS:
            batch += _from_indexed_db(key, header.get("record"), content)
            continue
        skipped.append(key)
        try:
            batch += _from_slot(header["slot"], content, database.records(user))
        except ValueError as error:
            lead = _("What an earlier version kept in this browser cannot be read.")
            problems.append(join_sentences(lead, str(error) if isinstance(error, ExplorerError) else ""))
    database.import_once(user, batch, skipped)
    return problems


def _from_indexed_db(key: str, fields: object, content: bytes) -> list[ImportedRecord]:
    """A record of a format that was never released is left in the browser."""
    if not isinstance(fields, dict) or fields.get("format", 1) != 1:
        return []
    name = str(fields.get("name", "")).encode(errors="replace").decode()
    try:
        record = CheckedRecord.model_validate(fields | {"name": name}).record()
    except ValidationError:
        return []
    return [ImportedRecord(key, record, content)]


def _from_slot(slot: str, content: bytes, records: Sequence[Record]) -> list[ImportedRecord]:
    """It gets the id and the version under which the second release copied it into IndexedDB."""
    entry = hashlib.sha256(content).hexdigest()[:16]
    if any(record.id == entry for record in records):
        return []
    codec: codecs.Codec[Any]
    if slot == "deck":
        codec, name = codecs.DECK, read_deck(content).title or _("My lecture")
    else:
        graph, positions = unpack_legacy_drawing(content.decode())
        if graph is None:
            return []
        codec, name = codecs.GRAPH, _("My graph") if graph.name == blank_drawing().graph.name else graph.name
        content = codec.encode(Drawing(graph, positions))
    record = Record(entry, codec.kind, name, made=0.0, version=f"{entry}-0", format=codec.format)
    return [ImportedRecord(record.version, record, content)]
