"""The part that is common to all formats that list nodes and edges as records of attributes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.readers.indexed_arrays import add_node_arrays, to_feature_block
from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.numbers import is_number, parse_numbers
from gcn_core.files.readers.options import OWN_FORMAT_VERSION, Options
from gcn_core.files.readers.parsed import Columns, Direction, ParsedGraph, ReadLog
from gcn_core.files.readers.vocabulary import (
    LABEL_ARRAY_WORDS,
    NOT_FEATURE_WORDS,
    find_weights,
    matching_names,
    name_matches,
)
from gcn_core.files.readers.weights import (
    EDGE_FEATURE_NAMES,
    choose_weights,
    notice_blank_weights,
    notice_unused_columns,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, ngettext

#: The memory that the defaults of a file may take, besides a share for each of the file's characters.
_MAX_DEFAULT_BYTES = 32_000_000
_BYTES_PER_VALUE = 32
_MAX_ATTRIBUTE_CELLS = 20_000_000
_SCALAR = (str, int, float, np.number)
#: These attributes hold further records, which have been unpacked or say only how to draw a node.
_NESTED_KEYS = ("data", "attributes", "graphics", "viz")

#: The attributes of one node or edge.
Record = Mapping[str, Any]


class Edge(NamedTuple):
    """The keys of an edge's ends, its attributes, and its direction in a format that gives one to each."""

    source: Any
    target: Any
    record: Record
    is_arrow: bool | None = None


def graph_from_records(
    nodes: Sequence[tuple[Any, Record]],
    edges: Sequence[Edge],
    directed: Direction,
    options: Options,
    log: ReadLog,
    own_version: Any = None,
    *,
    keys_are_names: bool = False,
) -> ParsedGraph:
    """Build a graph from its nodes' keys and attributes, and from edges between those keys.

    ``directed`` holds unless the edges have directions of their own. ``own_version`` is the file's value for
    ``OWN_FORMAT_KEY``. Unless ``keys_are_names``, an attribute such as "label" may give the nodes' names.
    """
    is_own_format = own_version is not None
    if is_own_format and str(own_version) != str(OWN_FORMAT_VERSION):
        raise ExplorerError(
            _(
                "This file is in format {version}, which is unknown here. "
                "If it is from a newer GCN Explorer, please upgrade.",
                version=own_version,
            )
        )
    check_size(len(nodes), len(edges))
    keys = [key for key, _record in nodes]
    senders, receivers = _edge_positions(keys, edges)
    columns, vectors = _node_attributes([record for _key, record in nodes])
    ids = list(map(str, keys))
    if not (is_own_format or keys_are_names):
        ids = _take_names(ids, columns)
    if edges and edges[0].is_arrow is not None:
        directed = np.array([edge.is_arrow for edge in edges])
    parsed = ParsedGraph(ids, senders, receivers, _edge_weights(edges, options, log), directed, columns)
    parsed = replace(parsed, keep_order=is_own_format, is_own_format=is_own_format)
    _add_vectors(parsed, vectors, options, log)
    return parsed


def graph_from_edges(
    edges: Sequence[Edge], options: Options, log: ReadLog, names: Iterable[str] = ()
) -> ParsedGraph:
    """Build a graph from typed edges, which may name nodes that are not among ``names``."""
    all_names = dict.fromkeys([*names, *edge_ends(edges)])
    return graph_from_records([(name, {}) for name in all_names], edges, None, options, log)


def edge_ends(edges: Iterable[Edge]) -> list[Any]:
    """Return the source and the target of each edge, in one list."""
    return [end for edge in edges for end in (edge.source, edge.target)]


def _edge_positions(keys: list[Any], edges: Sequence[Edge]) -> Array:
    """Return the positions of the edges' ends among the nodes, of shape (2, edges)."""
    position_of = {key: position for position, key in enumerate(keys)}
    if len(position_of) < len(keys):
        raise ExplorerError(_("The node “{name}” is listed twice.", name=Counter(keys).most_common(1)[0][0]))
    try:
        return np.array([position_of[end] for end in edge_ends(edges)], dtype=int).reshape(-1, 2).T
    except KeyError as error:
        raise ExplorerError(
            _("An edge names the node “{name}”, which is not listed.", name=error.args[0])
        ) from None


def _node_attributes(records: list[Record]) -> tuple[Columns, dict[str, list[Any]]]:
    """Return the attributes that hold single values, as texts, and the others as they are."""
    keys = dict.fromkeys(key for record in records for key in record if record[key] is not None)
    n_cells = len(keys) * len(records)
    if n_cells > _MAX_ATTRIBUTE_CELLS or is_too_sparse(n_cells, sum(map(len, records))):
        raise ExplorerError(
            ngettext(
                "The nodes have {n:,} attribute, too many for a graph of this size.",
                "The nodes have {n:,} attributes, too many for a graph of this size.",
                len(keys),
            )
        )
    columns = {}
    others = {}
    for key in keys:
        values = [record.get(key) for record in records]
        if any(isinstance(value, _SCALAR) for value in values):
            columns[str(key)] = list(map(_to_text, values))
        elif key not in _NESTED_KEYS:
            others[str(key)] = values
    return columns, others


def _take_names(ids: list[str], columns: Columns) -> list[str]:
    """Return the nodes' names, trimmed. A column "label" or "name" that tells them apart is taken out."""
    for key in matching_names(list(columns), "label name", partly=False):
        if len(set(columns[key]) - {""}) == len(ids):
            ids = columns.pop(key)
            break
    trimmed = [name.strip() for name in ids]
    return trimmed if len(set(trimmed)) == len(ids) else ids


def _add_vectors(parsed: ParsedGraph, vectors: dict[str, list[Any]], options: Options, log: ReadLog) -> None:
    """Add the attributes that hold a vector of numbers for every node, and name the others."""
    arrays = {}
    left_out = []
    for key, values in vectors.items():
        try:
            arrays[key] = np.array(values, dtype=float)
        except (ValueError, TypeError):
            left_out.append(key)
    add_node_arrays(parsed, arrays, options, log)
    for key, array in arrays.items():
        if name_matches(key, f"{LABEL_ARRAY_WORDS} {NOT_FEATURE_WORDS}") or not np.isfinite(array).all():
            left_out.append(key)
        else:
            parsed.feature_blocks[key] = to_feature_block(array, parsed.ids)
    notice_left_out(left_out, log, _("A vector gives features if every node has one, of one length."))


def is_too_sparse(n_cells: int, n_filled: int) -> bool:
    """Return whether a table would be far larger than the file that lists only its filled cells.

    Bags of words, such as Cora's and Citeseer's, fill about one cell in a hundred.
    """
    return n_cells > 1_000_000 + 250 * n_filled


def attribute_bytes(attributes: Mapping[str, str]) -> int:
    """Estimate how many bytes these attributes take for each node or edge that has them."""
    return _BYTES_PER_VALUE * len(attributes) + sum(map(len, attributes.values()))


def check_size_of_defaults(n_bytes: int, file_length: int) -> None:
    """Refuse a file whose defaults take far too many bytes once they are copied to each node and edge."""
    if n_bytes > _MAX_DEFAULT_BYTES + _BYTES_PER_VALUE * file_length:
        raise TooLargeError(
            _(
                "This file's default attributes are too large to be repeated for each node and edge. "
                "Remove those that are not needed."
            )
        )


def _edge_weights(edges: Sequence[Edge], options: Options, log: ReadLog) -> Array | None:
    """Return the weights, if an attribute holds them, and name the edges' other attributes."""

    def is_positive(key: str) -> bool:
        values = (_without_brackets(edge.record.get(key)) for edge in edges)
        return all(isinstance(value, int | float) and value > 0 for value in values)

    examples = {str(key): value for edge in edges for key, value in edge.record.items() if value is not None}
    keys = [key for key, value in examples.items() if isinstance(_without_brackets(value), _SCALAR)]
    guesses = [i for i, key in enumerate(keys) if key in EDGE_FEATURE_NAMES and is_positive(key)]
    position = choose_weights(keys, find_weights(keys), guesses, options, log)
    name = None if position is None else keys[position]
    unused = [key for key in examples if key not in (name, "id", "key", *_NESTED_KEYS)]
    has_numbers = any(is_number(_to_text(examples[key])) for key in unused)
    notice_unused_columns(unused, log, could_be_weight=has_numbers and name is None)
    if name is None:
        return None

    def locate(position: int, problem: str) -> str:
        return _("The “{name}” of edge {number}: {problem}", name=name, number=position + 1, problem=problem)

    texts = np.array([_to_text(_without_brackets(edge.record.get(name))) for edge in edges], dtype=object)
    notice_blank_weights(texts == "", log)
    weights, _mark = parse_numbers(np.where(texts == "", "1", texts), options.decimal, locate)
    return weights


def _without_brackets(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _to_text(value: Any) -> str:
    return str(value) if isinstance(value, _SCALAR) else ""
