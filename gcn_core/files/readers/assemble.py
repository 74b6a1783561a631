"""Turn what a file states into a Graph, by the same rules for every format."""

import re
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.near_duplicates import notice_near_duplicates
from gcn_core.files.readers.node_columns import read_node_data
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import UNLESS_SYMMETRIC, ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.vocabulary import TOTAL_NAME
from gcn_core.graphs.graph import Array, Graph, adjacency_matrix, is_symmetric, is_usable_weight
from gcn_core.text.characters import escape_unsavable_names
from gcn_core.text.translation import N_, _, join_sentences, ngettext

#: Whole numbers that fit into 64 bits, each followed by a NUL.
_JOINED_INTEGERS = re.compile(r"(?:-?[0-9]{1,18}\0)*+")
_NEAR_DUPLICATE_NODES = N_(
    "“{one}” and “{other}” are two nodes: they differ in letter case, punctuation or "
    "the way a character is stored."
)


@dataclass(frozen=True)
class ReadResult:
    """A file as it was understood.

    Attributes
    ----------
    graph
        The graph. With a ``weight_problem``, it has the file's structure but no weights.
    positions
        The place of each node, of shape (n, 2), or None if the file gives none.
    notices, resolved_options, choices
        What the ``ReadLog`` held at the end.
    weight_problem
        Why the file's weights cannot be used, or an empty text if they can.
    """

    graph: Graph
    positions: Array | None
    notices: tuple[str, ...]
    resolved_options: Options
    choices: dict[str, list[str]]
    weight_problem: str = ""

    def check_weights(self) -> None:
        """Raise an ``ExplorerError`` if the file's weights could not be used."""
        if self.weight_problem:
            raise ExplorerError(self.weight_problem)


def assemble(parsed: ParsedGraph, options: Options, log: ReadLog, name: str) -> ReadResult:
    """Build the graph called ``name``: settle its direction, weights, node data and node order."""
    parsed = _with_savable_text(parsed, log)
    weights, weight_problem = _usable_weights(parsed, options)
    if weight_problem:
        log.notices.append(weight_problem)
    adjacency = _build_adjacency(parsed, weights, options, log)
    notice_near_duplicates(parsed.ids, _NEAR_DUPLICATE_NODES, log)
    if not parsed.is_own_format:
        _notice_node_called_total(parsed.ids, log)
    node_data, positions = read_node_data(parsed, options, log)
    directed = log.resolved_options["directed"]
    graph = Graph(tuple(parsed.ids), adjacency, directed, name=name or "graph", **node_data)

    order = None if parsed.keep_order else _numeric_order(graph.ids)
    if order is not None:
        graph = graph.subgraph(order)
        positions = None if positions is None else positions[order]
    log.make_encodable()
    resolved_options = replace(options, **log.resolved_options)
    return ReadResult(graph, positions, tuple(log.notices), resolved_options, log.choices, weight_problem)


def _notice_node_called_total(ids: list[str], log: ReadLog) -> None:
    totals = [name for name in ids[-2:] if TOTAL_NAME.fullmatch(name)]
    if totals:
        log.notices.append(
            _("“{name}” was read as a node. If it stands for totals, delete it.", name=totals[0])
        )


def _with_savable_text(parsed: ParsedGraph, log: ReadLog) -> ParsedGraph:
    """Write the characters that cannot be saved as their codes, because a `Graph` refuses them."""
    changed_texts: list[str] = []

    def escape(texts: list[str]) -> list[str]:
        escaped = escape_unsavable_names(texts)
        if escaped != texts:
            changed_texts.extend(new for old, new in zip(texts, escaped, strict=True) if new != old)
        return escaped

    ids = escape(parsed.ids)
    old_names = list(parsed.columns | parsed.feature_blocks)
    new_name = dict(zip(old_names, escape(old_names), strict=True))
    columns = {new_name[name]: escape(cells) for name, cells in parsed.columns.items()}
    feature_blocks = {new_name[name]: block for name, block in parsed.feature_blocks.items()}
    if changed_texts:
        log.notices.append(
            _(
                "Characters that cannot be saved, such as control characters, were replaced, as in {names}.",
                names=quote_names(changed_texts[:1]),
            )
        )
    guesses = tuple(new_name[name] for name in parsed.label_guesses)
    return replace(parsed, ids=ids, columns=columns, feature_blocks=feature_blocks, label_guesses=guesses)


def _build_adjacency(parsed: ParsedGraph, weights: Array, options: Options, log: ReadLog) -> sp.csr_array:
    """Build A, without the edges of weight 0 and with repeated edges merged."""
    senders, receivers = parsed.senders, parsed.receivers
    if options.reverse:
        senders, receivers = receivers, senders
    directed, is_arrow = _resolve_direction(parsed, options, log)

    kept = weights != 0
    if not kept.all():
        log.notices.append(
            ngettext(
                "Left out {n:,} edge of weight 0.", "Left out {n:,} edges of weight 0.", int((~kept).sum())
            )
        )
        senders, receivers, weights, is_arrow = (
            part[kept] for part in (senders, receivers, weights, is_arrow)
        )

    both_ways = ~is_arrow & (senders != receivers)
    if directed and both_ways.any():
        log.notices.append(
            ngettext(
                "{n:,} undirected edge became two arrows.",
                "{n:,} undirected edges became two arrows each.",
                int(both_ways.sum()),
            )
        )
        return_senders = receivers[both_ways]
        return_receivers = senders[both_ways]
        senders = np.append(senders, return_senders)
        receivers = np.append(receivers, return_receivers)
        weights = np.append(weights, weights[both_ways])

    adjacency = adjacency_matrix(len(parsed.ids), senders, receivers, weights, directed)
    n_loops = np.count_nonzero(adjacency.diagonal())
    n_distinct = adjacency.nnz if directed else (adjacency.nnz + n_loops) // 2
    n_merged = int(len(senders) - n_distinct)
    if n_merged:
        log.notices.append(_merged_edges_notice(n_merged, directed))
    if parsed.directed is UNLESS_SYMMETRIC and options.directed is None:
        log.resolved_options["directed"] = not is_symmetric(adjacency)
    return adjacency


def _resolve_direction(parsed: ParsedGraph, options: Options, log: ReadLog) -> tuple[bool, Array]:
    """Return whether the graph is directed, and for each edge whether it is an arrow."""
    stated = True if parsed.directed is UNLESS_SYMMETRIC else parsed.directed
    if stated is None:
        stated = bool(options.directed)
        if options.directed is None:
            log.notices.append(
                _("The file does not say whether edges have a direction; they were read without.")
            )
    is_arrow = np.broadcast_to(stated, len(parsed.senders))
    directed = bool(np.any(stated)) if options.directed is None else options.directed
    log.resolved_options["directed"] = directed
    return directed, is_arrow


def _merged_edges_notice(n: int, directed: bool) -> str:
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


def _usable_weights(parsed: ParsedGraph, options: Options) -> tuple[Array, str]:
    """Return a weight for each edge, and the reason if the file's own weights had to be replaced by 1."""
    ones = np.ones(len(parsed.senders))
    if parsed.weights is None or options.negative == "ignore" or options.weight == NONE_CHOICE:
        return ones, ""
    weights = abs(parsed.weights) if options.negative == "abs" else parsed.weights
    is_extreme = (weights != 0) & ~is_usable_weight(abs(weights))
    bad_edges = np.flatnonzero(is_extreme | (weights < 0))
    if len(bad_edges) == 0:
        return weights, ""

    first = bad_edges[0]
    first_edge = {
        "weight": weights[first],
        "line": None if parsed.lines is None else parsed.lines[first],
        "source": parsed.ids[parsed.senders[first]],
        "target": parsed.ids[parsed.receivers[first]],
    }
    describe = _describe_extreme_weights if is_extreme.any() else _describe_negative_weights
    return (weights != 0).astype(float), describe(len(bad_edges), first_edge)


def _describe_negative_weights(n: int, first_edge: dict[str, object]) -> str:
    if first_edge["line"] is None:
        finding = ngettext(
            "Found {n:,} negative weight: {weight:g}, from “{source}” to “{target}”.",
            "Found {n:,} negative weights, first {weight:g}, from “{source}” to “{target}”.",
            n,
            **first_edge,
        )
    else:
        finding = ngettext(
            "Found {n:,} negative weight: {weight:g} on line {line}, from “{source}” to “{target}”.",
            "Found {n:,} negative weights, first {weight:g} on line {line}, from “{source}” to “{target}”.",
            n,
            **first_edge,
        )
    advice = _(
        "A GCN needs positive degrees: choose to use absolute values or to ignore the weights ({control}).",
        control=option_hint("negative", "abs"),
    )
    return join_sentences(finding, advice)


def _describe_extreme_weights(n: int, first_edge: dict[str, object]) -> str:
    if first_edge["line"] is None:
        finding = ngettext(
            "Found {n:,} negative, non-finite or extreme weight: {weight:g}, from “{source}” to “{target}”.",
            "Found {n:,} negative, non-finite or extreme weights, first {weight:g}, "
            "from “{source}” to “{target}”.",
            n,
            **first_edge,
        )
    else:
        finding = ngettext(
            "Found {n:,} negative, non-finite or extreme weight: {weight:g} on line {line}, "
            "from “{source}” to “{target}”.",
            "Found {n:,} negative, non-finite or extreme weights, first {weight:g} on line {line}, "
            "from “{source}” to “{target}”.",
            n,
            **first_edge,
        )
    advice = _(
        "A weight must be from 1e-100 to 1e100: choose to ignore the weights ({control}).",
        control=option_hint("negative", "ignore"),
    )
    return join_sentences(finding, advice)


def _numeric_order(ids: tuple[str, ...]) -> Array | None:
    """Return the order that sorts the ids as numbers, if all are whole numbers and are not sorted yet."""
    if not _JOINED_INTEGERS.fullmatch("\0".join([*ids, ""])):
        return None
    numbers = np.array(list(map(int, ids)), dtype=np.int64)
    if (np.diff(numbers) >= 0).all():
        return None
    return np.argsort(numbers, kind="stable")
