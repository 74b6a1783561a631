"""What every format's reader hands over: nodes and edges as the file states them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.numbers import parse_numbers
from gcn_core.files.readers.options import NONE, OWN_VERSION, Options
from gcn_core.files.readers.vocabulary import choose, find, find_weight
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, ngettext


@dataclass
class Log:
    """What a reading has to tell: notices, the choices that it made, and what else could be chosen."""

    notices: list[str] = field(default_factory=list)
    understood: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Parsed:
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
    #: Columns of a node table that hold numbers, and so are taken as features.
    measured: list[str] = field(default_factory=list)


Record = Mapping[str, Any]


def from_records(
    nodes: Sequence[tuple[Any, Record]],
    edges: Sequence[tuple[Any, Any, Record]],
    directed: bool | Array | None,
    options: Options,
    log: Log,
    version: Any = None,
) -> Parsed:
    """For the formats that list nodes and edges with attributes. ``version`` is the value of ``OWN_MARK``."""
    if version is not None and str(version) != str(OWN_VERSION):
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
    if len(names) * len(nodes) > 20_000_000:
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
    if len({name.strip() for name in ids}) == len(ids):  # as in a table
        ids = [name.strip() for name in ids]
    ends = np.array([(index[source], index[target]) for source, target, _record in edges], dtype=int).reshape(
        -1, 2
    )
    weights = _weights(edges, options, log)
    return Parsed(ids, ends[:, 0], ends[:, 1], weights, directed, columns, keep_order=version is not None)


def _weights(edges: Sequence[tuple[Any, Any, Record]], options: Options, log: Log) -> Array | None:
    names = log.choices["weight"] = _keys(record for *_ends, record in edges)
    if options.weight is None:
        found = find_weight(names)
    else:
        found = [] if options.weight == NONE else [choose(names, options.weight)]
    name = log.understood["weight"] = names[found[0]] if found else NONE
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
