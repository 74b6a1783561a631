"""From what a file states to a Graph, by the same rules for every format."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import NONE, Options
from gcn_core.files.readers.parsed import Log, Parsed
from gcn_core.files.readers.vocabulary import LABEL, MISSING, choose, find
from gcn_core.graphs.graph import Array, Graph, adjacency_matrix, check_size
from gcn_core.graphs.node_data import (
    MAX_CLASSES,
    ROLE_NAMES,
    numeric_attributes,
    with_feature_columns,
    with_labels,
)
from gcn_core.text.translation import _, ngettext, paragraph

_ROLES = {name: role for role, name in enumerate(ROLE_NAMES)} | {"training": 1, "val": 2, "valid": 2}
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


@dataclass(frozen=True)
class Reading:
    """A file as it was understood. With a ``weight_problem``, ``graph`` has the structure but no weights."""

    graph: Graph
    positions: Array | None
    notices: tuple[str, ...]
    understood: Options
    choices: dict[str, list[str]]
    weight_problem: str = ""

    def check_weights(self) -> None:
        if self.weight_problem:
            raise ExplorerError(self.weight_problem)


def assemble(parsed: Parsed, options: Options, log: Log, name: str) -> Reading:
    check_size(len(parsed.ids), 0)
    graph, problem = _edges(parsed, options, log)
    _notice_twins(graph.ids, log)
    graph, positions = _node_data(replace(graph, name=name) if name else graph, parsed, options, log)
    if not parsed.keep_order and (order := _numeric_order(graph.ids)) is not None:
        graph, positions = graph.subgraph(order), None if positions is None else positions[order]
    return Reading(
        graph, positions, tuple(log.notices), replace(options, **log.understood), log.choices, problem
    )


def _edges(parsed: Parsed, options: Options, log: Log) -> tuple[Graph, str]:
    senders, receivers = (
        (parsed.receivers, parsed.senders) if options.reverse else (parsed.senders, parsed.receivers)
    )
    weights, problem = _usable_weights(parsed, options, log)
    if parsed.directed is None and options.directed is None:
        log.notices.append(_("The file does not say whether edges have a direction; they were read without."))
    arrows = np.broadcast_to(
        bool(options.directed) if parsed.directed is None else parsed.directed, len(senders)
    )
    stated = bool(np.any(False if parsed.directed is None else parsed.directed))
    directed = log.understood["directed"] = stated if options.directed is None else options.directed

    if not (kept := weights != 0).all():
        log.notices.append(
            ngettext(
                "Left out {n:,} edge of weight 0.", "Left out {n:,} edges of weight 0.", int((~kept).sum())
            )
        )
        senders, receivers, weights, arrows = senders[kept], receivers[kept], weights[kept], arrows[kept]
    if directed and (back := ~arrows & (senders != receivers)).any():
        log.notices.append(
            ngettext(
                "{n:,} undirected edge became two arrows.",
                "{n:,} undirected edges became two arrows each.",
                int(back.sum()),
            )
        )
        senders, receivers = np.append(senders, receivers[back]), np.append(receivers, senders[back])
        weights = np.append(weights, weights[back])
    adjacency = adjacency_matrix(len(parsed.ids), senders, receivers, weights, directed)
    loops = np.count_nonzero(adjacency.diagonal())
    distinct = adjacency.nnz if directed else (adjacency.nnz + loops) // 2
    check_size(0, distinct)
    if merged := len(senders) - distinct:
        log.notices.append(_merged(int(merged), directed))
    return Graph(tuple(parsed.ids), adjacency, directed), problem


def _merged(n: int, directed: bool) -> str:
    if directed:
        return ngettext(
            "Merged {n:,} repeated edge, keeping the largest weight.",
            "Merged {n:,} repeated edges, keeping the largest weight.",
            n,
        )
    return ngettext(
        "Merged {n:,} repeated or reversed edge, keeping the largest weight.",
        "Merged {n:,} repeated or reversed edges, keeping the largest weight.",
        n,
    )


def _notice_twins(ids: tuple[str, ...], log: Log) -> None:
    """Names that a reader would take for the same are most likely one node, typed in two ways."""
    typed = "\0".join([*ids, ""])
    plain = unicodedata.normalize("NFKC", typed).casefold().translate(_PLAIN_PUNCTUATION).replace(".\0", "\0")
    if plain == typed:
        return
    first: dict[str, str] = {}
    keyed = zip(ids, plain.split("\0"), strict=False)
    if twins := [(first[key], name) for name, key in keyed if first.setdefault(key, name) != name]:
        found = _(
            "“{one}” and “{other}” are two nodes: they differ in letter case, punctuation or "
            "the way a character is stored.",
            one=twins[0][0],
            other=twins[0][1],
        )
        more = ngettext("So is {n:,} more pair.", "So are {n:,} more pairs.", len(twins) - 1)
        log.notices.append(paragraph(found, more if len(twins) > 1 else ""))


def _usable_weights(parsed: Parsed, options: Options, log: Log) -> tuple[Array, str]:
    weights, ones = parsed.weights, np.ones(len(parsed.senders))
    if weights is None:
        return ones, ""
    if options.negative == "ignore" or options.weight == NONE:
        return ones, ""
    if options.negative == "abs":
        weights = abs(weights)
    sizes = abs(weights)
    unusable = ~np.isfinite(weights) | (sizes > 1e100) | ((sizes < 1e-100) & (sizes > 0))
    if not len(bad := np.flatnonzero(unusable | (weights < 0))):
        return weights, ""
    problem = _weight_problem(parsed, weights, bad, only_negative=not unusable.any())
    log.notices.append(problem)
    return ones * (weights != 0), problem


def _weight_problem(parsed: Parsed, weights: Array, bad: Array, only_negative: bool) -> str:
    first = {
        "weight": weights[bad[0]],
        "line": None if parsed.lines is None else parsed.lines[bad[0]],
        "source": parsed.ids[parsed.senders[bad[0]]],
        "target": parsed.ids[parsed.receivers[bad[0]]],
    }
    if only_negative and parsed.lines is None:
        found = ngettext(
            "Found {n:,} negative weight: {weight:g}, from “{source}” to “{target}”.",
            "Found {n:,} negative weights, first {weight:g}, from “{source}” to “{target}”.",
            len(bad),
            **first,
        )
    elif only_negative:
        found = ngettext(
            "Found {n:,} negative weight: {weight:g} on line {line}, from “{source}” to “{target}”.",
            "Found {n:,} negative weights, first {weight:g} on line {line}, from “{source}” to “{target}”.",
            len(bad),
            **first,
        )
    elif parsed.lines is None:
        found = ngettext(
            "Found {n:,} negative, non-finite or extreme weight: {weight:g}, from “{source}” to “{target}”.",
            "Found {n:,} negative, non-finite or extreme weights, first {weight:g}, "
            "from “{source}” to “{target}”.",
            len(bad),
            **first,
        )
    else:
        found = ngettext(
            "Found {n:,} negative, non-finite or extreme weight: {weight:g} on line {line}, "
            "from “{source}” to “{target}”.",
            "Found {n:,} negative, non-finite or extreme weights, first {weight:g} on line {line}, "
            "from “{source}” to “{target}”.",
            len(bad),
            **first,
        )
    if only_negative:
        way_out = _(
            "A GCN needs positive degrees: choose to use absolute values (--negative abs) or "
            "to ignore the weights (--negative ignore)."
        )
    else:
        way_out = _(
            "A weight must be from 1e-100 to 1e100: choose to ignore the weights (--negative ignore)."
        )
    return paragraph(found, way_out)


def _node_data(graph: Graph, parsed: Parsed, options: Options, log: Log) -> tuple[Graph, Array | None]:
    """Sort the node columns into positions, split, labels, features and the rest."""
    if not parsed.columns and not (options.label or options.features):
        return graph, None
    columns = dict(parsed.columns)
    positions, taken = _positions(columns)
    split = None
    for key in [key for key in columns if key.casefold() == "split"]:
        if all(value.casefold() in _ROLES for value in set(columns[key])):
            split = np.array([_ROLES[value.casefold()] for value in columns.pop(key)])
    wide, colours = _wide_features(columns), _colours(columns)
    saved = [key for key in columns if key.startswith("feature:")]
    names = [key for key in columns if key not in saved]

    if options.label is None:
        label = next(
            (key for key in (names[i] for i in find(names, LABEL)) if _could_label(key, columns, taken)), NONE
        )
    else:
        label = NONE if options.label == NONE else names[choose(names, options.label)]
    graph = replace(graph, attributes={key: tuple(values) for key, values in columns.items()})
    if options.features is None:
        skipped = {label, *taken, *(names[i] for i in find(names, "id index", partly=False))}
        features = saved or [key for key in parsed.measured if key in columns and key not in skipped]
    else:
        features = [list(columns)[choose(list(columns), key)] for key in options.features]
    log.choices |= {"label": names, "features": [] if saved else numeric_attributes(graph)}
    log.understood |= {"label": label} | ({} if saved else {"features": tuple(features)})
    graph = with_feature_columns(graph, features) if features else replace(graph, features=wide)
    if label != NONE:
        own = label == "class"  # as saved here, where a class may well be called "None"
        graph = with_labels(graph, ["" if not own and v.casefold() in MISSING else v for v in columns[label]])
        graph = replace(graph, colours=colours if own else {})

    feature_names = tuple(key.removeprefix("feature:") for key in features)
    unnamed = feature_names == tuple(f"#{i + 1}" for i in range(len(features)))
    rest = {
        key.removeprefix("attribute:"): graph.attributes[key]
        for key in names
        if key != "class" or label != key
    }
    return replace(
        graph, split=split, attributes=rest, feature_names=() if unnamed else feature_names
    ), positions


def _wide_features(columns: dict[str, list[str]]) -> sp.csr_array | None:
    """Take out the column "features:WIDTH" of a saved graph, whose cells list "column:value"."""
    for key in [key for key in columns if re.fullmatch(r"features:[0-9]{1,6}", key)]:
        rows = [cell.replace(":", " ").split() for cell in columns.pop(key)]
        places, values = np.array([part for row in rows for part in row], dtype=float).reshape(-1, 2).T
        nodes = np.repeat(np.arange(len(rows)), [len(row) // 2 for row in rows])
        return sp.csr_array((values, (nodes, places.astype(int))), shape=(len(rows), int(key.split(":")[1])))
    return None


def _colours(columns: dict[str, list[str]]) -> dict[str, int]:
    """Take out the column "class:colour" of a saved graph, which counts from 1."""
    cells = zip(columns.get("class", ()), columns.pop("class:colour", ()), strict=False)
    return {name: int(cell) - 1 for name, cell in cells if re.fullmatch("[1-9][0-9]{0,2}", cell)}


def _could_label(key: str, columns: dict[str, list[str]], taken: set[str]) -> bool:
    values = [value for value in columns[key] if value]
    distinct = len(set(values))
    if key.casefold() == "class":
        return distinct <= MAX_CLASSES
    measured = any(re.fullmatch(r"-?\d*\.\d*[1-9]\d*", value) for value in values[:100])
    return 2 <= distinct <= min(MAX_CLASSES, len(values) - 1) and not (measured or ":" in key or key in taken)


def _positions(columns: dict[str, list[str]]) -> tuple[Array | None, set[str]]:
    """Every node's place, if the columns give it, and the names of those columns."""
    own = {key: columns.pop(key) for key in ("position:x", "position:y") if key in columns}
    pairs = [own] + [{key: columns[key] for key in keys if key in columns} for keys in ("xy", "XY")]
    for pair in pairs:
        try:
            places = np.array(list(pair.values()), dtype=float).T
        except ValueError:
            continue
        if len(pair) == 2 and (abs(places) < 1e12).all() and 2 * len(np.unique(places, axis=0)) > len(places):
            return places, set(pair)
    return None, set()


def _numeric_order(ids: tuple[str, ...]) -> Array | None:
    """The order that sorts ids as numbers, if all are whole numbers and are not in it already."""
    if not re.fullmatch(r"(?:-?[0-9]{1,18}\0)*+", "\0".join([*ids, ""])):
        return None
    numbers = np.array(list(map(int, ids)), dtype=np.int64)
    return None if (np.diff(numbers) >= 0).all() else np.argsort(numbers, kind="stable")
