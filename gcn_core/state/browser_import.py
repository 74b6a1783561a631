"""Import what earlier releases kept in the browser. `assets/js/library.js` sends it in batches.

Each batch is one transaction that also marks its keys as done. An interrupted import therefore resumes where
it stopped, and nothing is imported twice, even after the user has edited or deleted it.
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

#: The first release used these two `localStorage` keys, which are given here without their prefix.
SLOTS = ("drawing", "deck")
_MAX_KEY_LENGTH = 200


def missing_keys(database: Database, user: str, keys: Iterable[str]) -> list[str]:
    """Return those of the browser's keys that have not been imported yet."""
    imported = database.imported_keys(user)
    return [key for key in keys if key not in imported]


def import_batch(
    database: Database, user: str, headers: Sequence[Mapping[str, Any]], contents: Sequence[bytes]
) -> list[str]:
    """Store one batch, and return the problems that the user should be told about.

    A header has the browser's ``key``, and either the ``record`` of an IndexedDB entry or the ``slot`` of a
    `localStorage` one. The browser sends the slots last.
    """
    batch: list[ImportedRecord] = []
    slot_keys = []
    problems = []
    for header, content in zip(headers, contents, strict=True):
        key = str(header["key"])[:_MAX_KEY_LENGTH]
        if header.get("slot") not in SLOTS:
            batch += _from_indexed_db(key, header.get("record"), content)
            continue
        slot_keys.append(key)
        try:
            batch += _from_slot(header["slot"], content, database.records(user))
        except ValueError as error:
            lead = _("What an earlier version kept in this browser cannot be read.")
            cause = str(error) if isinstance(error, ExplorerError) else ""
            problems.append(join_sentences(lead, cause))
    database.import_once(user, batch, slot_keys)
    return problems


def _from_indexed_db(key: str, fields: object, content: bytes) -> list[ImportedRecord]:
    """Return the record to import, if any. One in a format that was never released stays in the browser."""
    if not isinstance(fields, dict) or fields.get("format", 1) != 1:
        return []
    name = str(fields.get("name", "")).encode(errors="replace").decode()
    try:
        record = CheckedRecord.model_validate(fields | {"name": name}).to_record()
    except ValidationError:
        return []
    return [ImportedRecord(key, record, content)]


def _from_slot(slot: str, content: bytes, existing: Sequence[Record]) -> list[ImportedRecord]:
    """Return the record to import from a `localStorage` slot, if any.

    It gets the id and the version under which the second release copied it into IndexedDB.
    """
    entry_id = hashlib.sha256(content).hexdigest()[:16]
    if any(record.id == entry_id for record in existing):
        return []
    codec: codecs.Codec[Any]
    if slot == "deck":
        codec = codecs.DECK
        name = read_deck(content).title or _("My lecture")
    else:
        graph, positions = unpack_legacy_drawing(content.decode())
        if graph is None:
            return []
        codec = codecs.GRAPH
        is_unnamed = graph.name == blank_drawing().graph.name
        name = _("My graph") if is_unnamed else graph.name
        content = codec.encode(Drawing(graph, positions))
    record = Record(entry_id, codec.kind, name, made=0.0, version=f"{entry_id}-0", format=codec.format)
    return [ImportedRecord(record.version, record, content)]
