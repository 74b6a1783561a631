"""Turn what a file states into a Graph, by the same rules for every format."""

import re
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.node_columns import read_node_data
from gcn_core.files.readers.notices import notice_near_duplicates, quote_names
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, with_renamed_columns
from gcn_core.files.readers.vocabulary import TOTAL_NAME
from gcn_core.files.readers.weights import usable_weights
from gcn_core.graphs.graph import Array, Graph, adjacency_matrix, is_symmetric
from gcn_core.text.characters import escape_unsavable_names
from gcn_core.text.translation import N_, _, ngettext

#: Whole numbers that fit into 64 bits, each followed by a NUL.
_JOINED_INTEGERS = re.compile(r"(?:-?[0-9]{1,18}\0)*+")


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
    weights, weight_problem = usable_weights(parsed, options)
    if weight_problem:
        log.add(weight_problem)
    adjacency = _build_adjacency(parsed, weights, options, log)
    notice_near_duplicates(parsed.ids, N_("“{one}” and “{other}” are two nodes."), log)
    totals = [name for name in parsed.ids[-2:] if TOTAL_NAME.fullmatch(name)]
    if totals and not parsed.is_own_format:
        log.add(_("“{name}” was read as a node. If it stands for totals, delete it.", name=totals[0]))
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


def _with_savable_text(parsed: ParsedGraph, log: ReadLog) -> ParsedGraph:
    """Write the characters that cannot be saved as their codes, because a `Graph` refuses them."""
    changed_texts: list[str] = []

    def escape(texts: list[str]) -> list[str]:
        escaped = escape_unsavable_names(texts)
        if escaped != texts:
            changed_texts.extend(new for old, new in zip(texts, escaped, strict=True) if new != old)
        return escaped

    ids = escape(parsed.ids)
    names = list(parsed.columns | parsed.feature_blocks)
    parsed = with_renamed_columns(parsed, dict(zip(names, escape(names), strict=True)))
    columns = {name: escape(cells) for name, cells in parsed.columns.items()}
    if changed_texts:
        log.add(
            _(
                "Characters that cannot be saved, such as control characters, were replaced, as in {names}.",
                names=quote_names(changed_texts[:1]),
            )
        )
    return replace(parsed, ids=ids, columns=columns)


def _build_adjacency(parsed: ParsedGraph, weights: Array, options: Options, log: ReadLog) -> sp.csr_array:
    """Build A, without the edges of weight 0 and with repeated edges merged."""
    senders, receivers = parsed.senders, parsed.receivers
    if options.reverse:
        senders, receivers = receivers, senders
    if parsed.directed is None and options.directed is None:
        log.add(_("The file does not say whether edges have a direction; they were read without."))
    stated = bool(options.directed) if parsed.directed is None else parsed.directed
    directed = bool(np.any(stated)) if options.directed is None else options.directed
    both_ways = np.logical_not(stated) & (senders != receivers)

    kept = weights != 0
    if not kept.all():
        n_zeros = int((~kept).sum())
        log.add(ngettext("Left out {n:,} edge of weight 0.", "Left out {n:,} edges of weight 0.", n_zeros))
        senders, receivers, weights, both_ways = (
            senders[kept],
            receivers[kept],
            weights[kept],
            both_ways[kept],
        )
    if directed and both_ways.any():
        log.add(
            ngettext(
                "{n:,} undirected edge became two arrows.",
                "{n:,} undirected edges became two arrows each.",
                int(both_ways.sum()),
            )
        )
        senders, receivers = (
            np.append(senders, receivers[both_ways]),
            np.append(receivers, senders[both_ways]),
        )
        weights = np.append(weights, weights[both_ways])

    adjacency = adjacency_matrix(len(parsed.ids), senders, receivers, weights, directed)
    n_merged = len(senders) - count_edges(adjacency, directed)
    if n_merged:
        log.add(
            ngettext(
                "Merged {n:,} repeated edge, keeping the largest weight.",
                "Merged {n:,} repeated edges, keeping the largest weight.",
                n_merged,
            )
        )
    if parsed.unless_symmetric and options.directed is None:
        directed = not is_symmetric(adjacency)
        if directed and parsed.weights is not None and _is_symmetric_but_for_rounding(adjacency):
            adjacency = sp.csr_array(adjacency.maximum(adjacency.T))
            directed = False
    log.resolved_options["directed"] = directed
    return adjacency


def _is_symmetric_but_for_rounding(adjacency: sp.csr_array) -> bool:
    """Return whether the two directions differ by no more than weights computed in float32 may."""
    if not is_symmetric(adjacency.sign()):
        return False
    return bool(np.allclose(adjacency.data, adjacency.T.tocsr().data, rtol=1e-6, atol=0))


def count_edges(adjacency: sp.csr_array, directed: bool) -> int:
    """Return the number of arrows or of undirected edges, loops included."""
    if directed:
        return adjacency.nnz
    return (adjacency.nnz + int(np.count_nonzero(adjacency.diagonal()))) // 2


def _numeric_order(ids: tuple[str, ...]) -> Array | None:
    """Return the order that sorts the ids as numbers, if all are whole numbers and are not sorted yet."""
    if not _JOINED_INTEGERS.fullmatch("\0".join([*ids, ""])):
        return None
    numbers = np.array(list(map(int, ids)), dtype=np.int64)
    if (np.diff(numbers) >= 0).all():
        return None
    return np.argsort(numbers, kind="stable")
