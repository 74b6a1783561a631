"""What every format's reader hands over: nodes and edges as the file states them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.readers.numbers import is_number, parse_numbers
from gcn_core.files.readers.options import NONE_CHOICE, OWN_FORMAT_VERSION, Options, option_hint
from gcn_core.files.readers.vocabulary import column_index, find, find_weight
from gcn_core.graphs.graph import Array, adjacency_matrix, check_size
from gcn_core.text.characters import escape_surrogates
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_sentences, join_with_commas, ngettext

#: The memory that the defaults of a file may take, besides a share for each of the file's characters.
_MAX_DEFAULT_BYTES = 32_000_000
_BYTES_PER_VALUE = 32


@dataclass
class ReadLog:
    """What a reading has to tell: notices, the choices that it made, and what else could be chosen.

    It is filled on the way, so after a refusal it holds what is needed to choose otherwise.
    """

    notices: list[str] = field(default_factory=list)
    resolved_options: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)
    #: The first rows of the graph's file and of the node table, as they stand: line → cells.
    preview_rows: dict[int, list[str]] = field(default_factory=dict)
    node_preview_rows: dict[int, list[str]] = field(default_factory=dict)

    def make_encodable(self) -> None:
        """Mend the text from the file, in which an escape of JSON or Python can give half a character."""
        tables: list[dict[Any, list[str]]] = [self.choices, self.preview_rows, self.node_preview_rows]
        for table in tables:
            table.update({key: list(map(escape_surrogates, texts)) for key, texts in table.items()})
        self.notices[:] = map(escape_surrogates, self.notices)
        for option, value in self.resolved_options.items():
            if isinstance(value, str):
                self.resolved_options[option] = escape_surrogates(value)


def quote_names(names: Iterable[object]) -> str:
    """The first few names, for a notice."""
    shown = [f"“{shorten(str(name), 40)}”" for name in islice(names, 7)]
    return join_with_commas(shown if len(shown) < 7 else [*shown[:6], "…"])


@dataclass
class ParsedGraph:
    ids: list[str]
    senders: Array
    receivers: Array
    weights: Array | None = None
    #: For the whole graph or for each edge; None where the file does not say.
    directed: bool | Array | None = None
    #: Node attributes as text, empty where a node has no value.
    columns: dict[str, list[str]] = field(default_factory=dict)
    keep_order: bool = False
    #: The line of each edge, where there are lines.
    lines: Array | None = None
    #: What is taken as features: each a matrix, dense or sparse, with one row a node.
    measured: dict[str, Any] = field(default_factory=dict)
    #: Saved by this product, so that no name or class is to be interpreted.
    own: bool = False
    #: Whether the node columns had names.
    headed: bool = True


def undirected_if_symmetric(parsed: ParsedGraph) -> ParsedGraph:
    """Undirected, if every edge is there both ways, as code stores an undirected graph."""
    values = None if parsed.weights is None else np.nan_to_num(parsed.weights)
    matrix = adjacency_matrix(len(parsed.ids), parsed.senders, parsed.receivers, values, True)
    if (matrix != matrix.T).nnz or not matrix.nnz:
        return parsed
    once = parsed.senders <= parsed.receivers
    return replace(
        parsed,
        senders=parsed.senders[once],
        receivers=parsed.receivers[once],
        weights=None if parsed.weights is None else parsed.weights[once],
        lines=None if parsed.lines is None else parsed.lines[once],
        directed=False,
    )


Record = Mapping[str, Any]


def graph_from_records(
    nodes: Sequence[tuple[Any, Record]],
    edges: Sequence[tuple[Any, Any, Record]],
    directed: bool | Array | None,
    options: Options,
    log: ReadLog,
    version: Any = None,
) -> ParsedGraph:
    """For the formats that list nodes and edges with attributes. ``version`` is the value of ``OWN_MARK``."""
    if version is not None and str(version) != str(OWN_FORMAT_VERSION):
        raise ExplorerError(
            _(
                "This file is in format {version}, which is unknown here. "
                "If it is from a newer GCN Explorer, please upgrade.",
                version=version,
            )
        )
    check_size(len(nodes), len(edges))
    index: dict[Any, int] = {}
    for key, _record in nodes:
        if key in index:
            raise ExplorerError(_("The node “{name}” is listed twice.", name=key))
        index[key] = len(index)
    for source, target, _record in edges:
        if source not in index or target not in index:
            raise ExplorerError(
                _(
                    "The edge from “{source}” to “{target}” names a node that is not listed.",
                    source=source,
                    target=target,
                )
            )

    names = _keys(record for _key, record in nodes)
    cells = len(names) * len(nodes)
    if cells > 20_000_000 or is_too_empty(cells, sum(len(record) for _key, record in nodes)):
        raise ExplorerError(
            ngettext(
                "The nodes have {n:,} attribute, too many for a graph of this size.",
                "The nodes have {n:,} attributes, too many for a graph of this size.",
                len(names),
            )
        )
    columns = {name: [_text(record.get(name)) for _key, record in nodes] for name in names}
    ids = [str(key) for key in index]
    for i in find(names, "label name", partly=False) if version is None else ():
        column = columns[names[i]]
        if "" not in column and len(set(column)) == len(column):
            ids = columns.pop(names[i])
            break
    if version is None and len({name.strip() for name in ids}) == len(ids):  # as in a table
        ids = [name.strip() for name in ids]
    ends = np.array([(index[source], index[target]) for source, target, _record in edges], dtype=int).reshape(
        -1, 2
    )
    weights = _weights(edges, options, log)
    own = version is not None
    return ParsedGraph(ids, ends[:, 0], ends[:, 1], weights, directed, columns, keep_order=own, own=own)


def graph_from_edges(
    names: Iterable[str],
    edges: Sequence[tuple[str, str, Record]],
    directed: bool | Array | None,
    options: Options,
    log: ReadLog,
) -> ParsedGraph:
    """For what is typed, where an edge may name a node that is listed nowhere else."""
    nodes = dict.fromkeys([*names, *(end for edge in edges for end in edge[:2])])
    return graph_from_records([(name, {}) for name in nodes], edges, directed, options, log)


def is_too_empty(cells: int, filled: int) -> bool:
    """Whether a table would be far larger than the file that lists only its filled cells.

    Bags of words, such as Cora's and Citeseer's, fill about one cell in a hundred.
    """
    return cells > 1_000_000 + 250 * filled


def attribute_bytes(attributes: Mapping[str, str]) -> int:
    """Roughly how many bytes these attributes take for each node or edge that has them."""
    return _BYTES_PER_VALUE * len(attributes) + sum(map(len, attributes.values()))


def check_size_of_defaults(size: int, file_length: int) -> None:
    """Refuse a file whose defaults, copied to each node and edge, would take ``size`` bytes: far too many."""
    if size > _MAX_DEFAULT_BYTES + _BYTES_PER_VALUE * file_length:
        raise TooLargeError(
            _(
                "This file's default attributes are too large to be repeated for each node and edge. "
                "Remove those that are not needed."
            )
        )


def notice_first_graph(count: int, log: ReadLog) -> None:
    """Say so if a file holds more graphs than the one that is read."""
    if count > 1:
        log.notices.append(
            ngettext(
                "The file holds {n} graph; the first was read.",
                "The file holds {n} graphs; the first was read.",
                count,
            )
        )


def notice_unused(names: Sequence[str], could_weigh: bool, log: ReadLog) -> None:
    """Name the edges' columns that the graph does not hold."""
    if names:
        left_out = ngettext(
            "The edges' column {names} was left out.",
            "The edges' columns {names} were left out.",
            len(names),
            names=quote_names(names),
        )
        way_out = _("A column of numbers can be the weight ({control}).", control=option_hint("weight"))
        log.notices.append(join_sentences(left_out, way_out if could_weigh else ""))


def _weights(edges: Sequence[tuple[Any, Any, Record]], options: Options, log: ReadLog) -> Array | None:
    names = log.choices["weight"] = _keys(record for *_ends, record in edges)
    if options.weight is None:
        found = find_weight(names)
    else:
        found = [] if options.weight == NONE_CHOICE else [column_index(names, options.weight)]
    name = log.resolved_options["weight"] = names[found[0]] if found else NONE_CHOICE
    unused = [key for key in names if key not in (name, "id", "key")]
    numeric = any(is_number(_text(record.get(key))) for *_ends, record in edges[:20] for key in unused)
    notice_unused(unused, numeric and not found, log)
    if not found:
        return None
    texts = np.array([_text(record.get(name)) for *_ends, record in edges], dtype=object)
    if blank := int((texts == "").sum()):
        log.notices.append(
            ngettext(
                "{n:,} edge without a weight got the weight 1.",
                "{n:,} edges without a weight got the weight 1.",
                blank,
            )
        )
        texts[texts == ""] = "1"

    def locate(position: int, problem: str) -> str:
        return _("The “{name}” of edge {number}: {problem}", name=name, number=position + 1, problem=problem)

    return parse_numbers(texts, options.decimal, locate)[0]


def _keys(records: Iterable[Record]) -> list[str]:
    """The attributes that hold a single value somewhere, as first met."""
    return list({str(key): None for record in records for key, value in record.items() if _is_plain(value)})


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float | np.number)


def _text(value: Any) -> str:
    return str(value) if _is_plain(value) else ""
