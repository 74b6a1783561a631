"""From what a file states to a Graph, by the same rules for every format."""

import re
from dataclasses import dataclass, replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.near_duplicates import notice_near_duplicates
from gcn_core.files.readers.node_columns import with_node_data
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.vocabulary import TOTAL
from gcn_core.graphs.graph import Array, Graph, adjacency_matrix, check_size, is_usable_weight
from gcn_core.text.characters import escape_unsavable_names
from gcn_core.text.translation import N_, _, join_sentences, ngettext


@dataclass(frozen=True)
class ReadResult:
    """A file as it was understood. With a ``weight_problem``, ``graph`` has the structure but no weights."""

    graph: Graph
    positions: Array | None
    notices: tuple[str, ...]
    resolved_options: Options
    choices: dict[str, list[str]]
    weight_problem: str = ""

    def check_weights(self) -> None:
        if self.weight_problem:
            raise ExplorerError(self.weight_problem)


def assemble(parsed: ParsedGraph, options: Options, log: ReadLog, name: str) -> ReadResult:
    check_size(len(parsed.ids), 0)
    parsed = _with_savable_text(parsed, log)
    graph, problem = _edges(parsed, options, log)
    notice_near_duplicates(
        graph.ids,
        N_(
            "“{one}” and “{other}” are two nodes: they differ in letter case, punctuation or "
            "the way a character is stored."
        ),
        log,
    )
    if graph.ids and not parsed.own and (last := [name for name in graph.ids[-2:] if TOTAL.fullmatch(name)]):
        log.notices.append(
            _("“{name}” was read as a node. If it stands for totals, delete it.", name=last[0])
        )
    graph, positions = with_node_data(replace(graph, name=name) if name else graph, parsed, options, log)
    if not parsed.keep_order and (order := _numeric_order(graph.ids)) is not None:
        graph, positions = graph.subgraph(order), None if positions is None else positions[order]
    log.make_encodable()
    return ReadResult(
        graph, positions, tuple(log.notices), replace(options, **log.resolved_options), log.choices, problem
    )


def _with_savable_text(parsed: ParsedGraph, log: ReadLog) -> ParsedGraph:
    """A `Graph` refuses the characters that cannot be saved, so they are written as their codes."""
    new_texts: list[str] = []

    def mended(texts: list[str]) -> list[str]:
        result = escape_unsavable_names(texts)
        if result != texts:
            new_texts.extend(new for old, new in zip(texts, result, strict=True) if new != old)
        return result

    ids = mended(parsed.ids)
    old_names = list(parsed.columns | parsed.measured)
    new_name = dict(zip(old_names, mended(old_names), strict=True))
    columns = {new_name[name]: mended(cells) for name, cells in parsed.columns.items()}
    measured = {new_name[name]: block for name, block in parsed.measured.items()}
    if new_texts:
        log.notices.append(
            _(
                "Characters that cannot be saved, such as control characters, were replaced, as in {names}.",
                names=quote_names(new_texts[:1]),
            )
        )
    return replace(parsed, ids=ids, columns=columns, measured=measured)


def _edges(parsed: ParsedGraph, options: Options, log: ReadLog) -> tuple[Graph, str]:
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
    directed = log.resolved_options["directed"] = stated if options.directed is None else options.directed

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


def _usable_weights(parsed: ParsedGraph, options: Options, log: ReadLog) -> tuple[Array, str]:
    weights, ones = parsed.weights, np.ones(len(parsed.senders))
    if weights is None:
        return ones, ""
    if options.negative == "ignore" or options.weight == NONE_CHOICE:
        return ones, ""
    if options.negative == "abs":
        weights = abs(weights)
    unusable = (weights != 0) & ~is_usable_weight(abs(weights))
    if not len(bad := np.flatnonzero(unusable | (weights < 0))):
        return weights, ""
    problem = _weight_problem(parsed, weights, bad, only_negative=not unusable.any())
    log.notices.append(problem)
    return ones * (weights != 0), problem


def _weight_problem(parsed: ParsedGraph, weights: Array, bad: Array, only_negative: bool) -> str:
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
            "A GCN needs positive degrees: choose to use absolute values "
            "or to ignore the weights ({control}).",
            control=option_hint("negative", "abs or --negative ignore"),
        )
    else:
        way_out = _(
            "A weight must be from 1e-100 to 1e100: choose to ignore the weights ({control}).",
            control=option_hint("negative", "ignore"),
        )
    return join_sentences(found, way_out)


def _numeric_order(ids: tuple[str, ...]) -> Array | None:
    """The order that sorts ids as numbers, if all are whole numbers and are not in it already."""
    if not re.fullmatch(r"(?:-?[0-9]{1,18}\0)*+", "\0".join([*ids, ""])):
        return None
    numbers = np.array(list(map(int, ids)), dtype=np.int64)
    return None if (np.diff(numbers) >= 0).all() else np.argsort(numbers, kind="stable")
