"""The part that is common to all formats that list nodes and edges as records of attributes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.readers.indexed_arrays import EDGE_FEATURE_NAMES, notice_left_out, notice_weights_from
from gcn_core.files.readers.node_arrays import to_feature_block, with_node_arrays
from gcn_core.files.readers.numbers import is_number, parse_numbers
from gcn_core.files.readers.options import NONE_CHOICE, OWN_FORMAT_VERSION, Options, option_hint
from gcn_core.files.readers.parsed import Direction, ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.vocabulary import (
    LABEL_ARRAY_WORDS,
    column_index,
    find_names,
    find_weights,
    name_matches,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, join_sentences, ngettext

#: The memory that the defaults of a file may take, besides a share for each of the file's characters.
_MAX_DEFAULT_BYTES = 32_000_000
_BYTES_PER_VALUE = 32
_MAX_ATTRIBUTE_CELLS = 20_000_000
#: So many edges are looked at to tell whether an attribute holds numbers.
_SAMPLE_EDGES = 20
#: These attributes hold further records, which have been unpacked or say only how to draw a node.
_NESTED_KEYS = ("data", "attributes", "graphics", "viz")
#: A vector of one of these names is no feature.
_NOT_FEATURE_WORDS = "pos position positions color colour rgb rgba mask"

#: The attributes of one node or edge.
Record = Mapping[str, Any]
#: A node's key, and its attributes.
NodeRecord = tuple[Any, Record]
#: The keys of an edge's source and target, and its attributes.
EdgeRecord = tuple[Any, Any, Record]


def graph_from_records(
    nodes: Sequence[NodeRecord],
    edges: Sequence[EdgeRecord],
    directed: Direction,
    options: Options,
    log: ReadLog,
    own_version: Any = None,
    *,
    keys_are_names: bool = False,
) -> ParsedGraph:
    """Build a graph from lists of nodes and edges. Each end of an edge must be among the nodes.

    ``own_version`` is the file's value for ``OWN_FORMAT_KEY``, which only the files that we save have.
    Unless ``keys_are_names``, an attribute such as "label" may give the nodes' names.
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
    position_of = _node_positions(nodes)
    _check_edge_ends(edges, position_of)
    columns = _attribute_columns(nodes)
    ids = [str(key) for key in position_of]
    if not (is_own_format or keys_are_names):
        ids = _strip_if_still_unique(_pop_name_column(columns) or ids)
    pairs = [(position_of[source], position_of[target]) for source, target, _record in edges]
    senders, receivers = np.array(pairs, dtype=int).reshape(-1, 2).T
    weights = _edge_weights(edges, options, log)
    parsed = ParsedGraph(
        ids,
        senders,
        receivers,
        weights,
        directed,
        columns,
        keep_order=is_own_format,
        is_own_format=is_own_format,
    )
    return _with_vectors(parsed, [record for _key, record in nodes], log)


def _with_vectors(parsed: ParsedGraph, records: list[Record], log: ReadLog) -> ParsedGraph:
    """Add the attributes that hold a vector for every node, and name any others that are no columns."""
    filled_keys = dict.fromkeys(
        key for record in records for key, value in record.items() if value is not None
    )
    keys = [key for key in filled_keys if key not in parsed.columns and key not in _NESTED_KEYS]
    arrays = {}
    left_out = []
    for key in keys:
        values = [record.get(key) for record in records]
        if all(map(_is_scalar, values)):  # It has become the nodes' names.
            continue
        try:
            arrays[key] = np.array(values, dtype=float)
        except (ValueError, TypeError):
            left_out.append(key)
    parsed = with_node_arrays(parsed, arrays, log)
    for key, array in arrays.items():
        if name_matches(key, f"{LABEL_ARRAY_WORDS} {_NOT_FEATURE_WORDS}") or not np.isfinite(array).all():
            left_out.append(key)
        else:
            parsed.feature_blocks[key] = to_feature_block(array, parsed.ids)
    notice_left_out(left_out, log)
    return parsed


def graph_from_edges(
    edges: Sequence[EdgeRecord],
    options: Options,
    log: ReadLog,
    *,
    names: Iterable[str] = (),
    directed: Direction = None,
) -> ParsedGraph:
    """Build a graph from typed edges, which may name nodes that are not among ``names``."""
    all_names = dict.fromkeys([*names, *edge_ends(edges)])
    return graph_from_records([(name, {}) for name in all_names], edges, directed, options, log)


def edge_ends(edges: Iterable[EdgeRecord]) -> list[Any]:
    """Return the source and the target of each edge, in one list."""
    return [end for source, target, _record in edges for end in (source, target)]


def _node_positions(nodes: Sequence[NodeRecord]) -> dict[Any, int]:
    position_of: dict[Any, int] = {}
    for key, _record in nodes:
        if key in position_of:
            raise ExplorerError(_("The node “{name}” is listed twice.", name=key))
        position_of[key] = len(position_of)
    return position_of


def _check_edge_ends(edges: Sequence[EdgeRecord], position_of: dict[Any, int]) -> None:
    for source, target, _record in edges:
        if source not in position_of or target not in position_of:
            raise ExplorerError(
                _(
                    "The edge from “{source}” to “{target}” names a node that is not listed.",
                    source=source,
                    target=target,
                )
            )


def _attribute_columns(nodes: Sequence[NodeRecord]) -> dict[str, list[str]]:
    records = [record for _key, record in nodes]
    names = _scalar_keys(records)
    n_cells = len(names) * len(records)
    if n_cells > _MAX_ATTRIBUTE_CELLS or is_too_sparse(n_cells, sum(map(len, records))):
        raise ExplorerError(
            ngettext(
                "The nodes have {n:,} attribute, too many for a graph of this size.",
                "The nodes have {n:,} attributes, too many for a graph of this size.",
                len(names),
            )
        )
    return {name: _attribute_texts(records, name) for name in names}


def _pop_name_column(columns: dict[str, list[str]]) -> list[str] | None:
    """Take out the column "label" or "name" if it gives every node a name of its own."""
    keys = list(columns)
    for i in find_names(keys, "label name", partly=False):
        column = columns[keys[i]]
        if "" not in column and len(set(column)) == len(column):
            return columns.pop(keys[i])
    return None


def _strip_if_still_unique(ids: list[str]) -> list[str]:
    """Trim the names, as those in a table are, unless two of them would become the same."""
    stripped = [name.strip() for name in ids]
    return stripped if len(set(stripped)) == len(ids) else ids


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


def notice_first_graph(n_graphs: int, log: ReadLog) -> None:
    """Add a notice if a file holds more graphs than the one that is read."""
    if n_graphs > 1:
        log.notices.append(
            ngettext(
                "The file holds {n} graph; the first was read.",
                "The file holds {n} graphs; the first was read.",
                n_graphs,
            )
        )


def notice_unused_columns(names: Sequence[str], log: ReadLog, *, could_be_weight: bool) -> None:
    """Name the edges' columns that the graph does not hold, and say if one could give the weights."""
    if not names:
        return
    left_out = ngettext(
        "The edges' column {names} was left out.",
        "The edges' columns {names} were left out.",
        len(names),
        names=quote_names(names),
    )
    advice = ""
    if could_be_weight:
        advice = _("A column of numbers can be the weight ({control}).", control=option_hint("weight"))
    log.notices.append(join_sentences(left_out, advice))


def _edge_weights(edges: Sequence[EdgeRecord], options: Options, log: ReadLog) -> Array | None:
    records = [_without_brackets(record) for _source, _target, record in edges]
    keys = _scalar_keys(records)
    log.choices["weight"] = keys
    weight_key = _weight_key(keys, records, options, log)
    log.resolved_options["weight"] = NONE_CHOICE if weight_key is None else weight_key

    all_keys = dict.fromkeys(key for record in records for key in record)
    unused = [key for key in all_keys if key not in (weight_key, "id", "key", *_NESTED_KEYS)]
    sample = records[:_SAMPLE_EDGES]
    has_numbers = any(is_number(_to_text(record.get(key))) for record in sample for key in unused)
    notice_unused_columns(unused, log, could_be_weight=has_numbers and weight_key is None)
    if weight_key is None:
        return None

    texts = np.array(_attribute_texts(records, weight_key), dtype=object)
    is_blank = texts == ""
    if is_blank.any():
        log.notices.append(
            ngettext(
                "{n:,} edge without a weight got the weight 1.",
                "{n:,} edges without a weight got the weight 1.",
                int(is_blank.sum()),
            )
        )
        texts[is_blank] = "1"

    def locate(position: int, problem: str) -> str:
        return _(
            "The “{name}” of edge {number}: {problem}", name=weight_key, number=position + 1, problem=problem
        )

    return parse_numbers(texts, options.decimal, locate).values


def _without_brackets(record: Record) -> Record:
    """Replace each list of one value by that value."""
    singles = {key: value[0] for key, value in record.items() if isinstance(value, list) and len(value) == 1}
    return {**record, **singles} if singles else record


def _weight_key(keys: list[str], records: list[Record], options: Options, log: ReadLog) -> str | None:
    if options.weight == NONE_CHOICE:
        return None
    if options.weight is not None:
        return keys[column_index(keys, options.weight)]
    for position in find_weights(keys):
        return keys[position]
    for key in EDGE_FEATURE_NAMES:
        values = (record.get(key) for record in records)
        if key in keys and all(isinstance(value, int | float) and value > 0 for value in values):
            notice_weights_from(key, log)
            return key
    return None


def _scalar_keys(records: Iterable[Record]) -> list[str]:
    """Return the attributes that hold a single value in some record, in the order in which they are met."""
    keys: dict[str, None] = {}
    for record in records:
        for key, value in record.items():
            if _is_scalar(value):
                keys[str(key)] = None
    return list(keys)


def _attribute_texts(records: Iterable[Record], key: str) -> list[str]:
    return [_to_text(record.get(key)) for record in records]


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float | np.number)


def _to_text(value: Any) -> str:
    return str(value) if _is_scalar(value) else ""
