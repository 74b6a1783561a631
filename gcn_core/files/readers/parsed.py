"""What every reader produces: the graph as the file states it, and a log of how the file was understood."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, adjacency_matrix, is_symmetric
from gcn_core.text.characters import escape_surrogates
from gcn_core.text.translation import join_sentences

#: More columns of numbers than this are one block, such as a bag of words, and are not kept as text besides.
MAX_SEPARATE_COLUMNS = 100
_MAX_ROW_NUMBER_DIGITS = 6

#: The nodes' attributes by name, as text, with an empty text where a node has no value.
Columns = dict[str, list[str]]
#: Whether edges are arrows: one flag for the whole graph, one for each edge, or None if the file is silent.
Direction = bool | Array | None


class File(NamedTuple):
    """The content of a file, and its name, which is a hint at what it holds."""

    content: bytes
    name: str = ""


@dataclass
class ReadLog:
    """What the readers have to tell the user about a file.

    It is filled on the way, so that even after a refusal it holds what is needed to choose otherwise.

    Attributes
    ----------
    notices
        Sentences on what was guessed, merged or left out.
    resolved_options
        The value that was used for each field of ``Options`` that mattered, whether chosen or guessed.
    choices
        For each option whose values depend on the file, such as a column, the values on offer.
    preview_rows, node_preview_rows
        The cells of the first rows of the graph's file and of the node table, by line number.
    """

    notices: list[str] = field(default_factory=list)
    resolved_options: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)
    preview_rows: dict[int, list[str]] = field(default_factory=dict)
    node_preview_rows: dict[int, list[str]] = field(default_factory=dict)

    def add(self, *sentences: str) -> None:
        """Add a notice of some whole sentences, unless it is there already. Empty ones are left out."""
        notice = join_sentences(*sentences)
        if notice not in self.notices:
            self.notices.append(notice)

    def make_encodable(self) -> None:
        """Escape the lone surrogates that an escape in JSON or Python can leave in text from the file."""
        tables: list[dict[Any, list[str]]] = [self.choices, self.preview_rows, self.node_preview_rows]
        for table in tables:
            for key, texts in table.items():
                table[key] = list(map(escape_surrogates, texts))
        self.notices[:] = map(escape_surrogates, self.notices)
        for option, value in self.resolved_options.items():
            if isinstance(value, str):
                self.resolved_options[option] = escape_surrogates(value)


def numbers_as_names(count: int, start: int = 0) -> list[str]:
    """Return so many consecutive whole numbers as texts, for nodes or columns that have no other names."""
    return [f"{number}" for number in range(start, start + count)]


def node_numbers(ids: Collection[str]) -> Array | None:
    """Return the ids as numbers, or None unless there are some and all could be the numbers of rows."""
    if not ids or not all(name.isdecimal() and len(name) <= _MAX_ROW_NUMBER_DIGITS for name in ids):
        return None
    return np.array(list(map(int, ids)))


@dataclass
class ParsedGraph:
    """The n nodes and m edges that a file states, before any rule has been applied to them.

    Attributes
    ----------
    ids
        The name of each node.
    senders, receivers
        The two ends of each edge, as positions in ``ids``, of shape (m,).
    weights
        The weight of each edge, of shape (m,), or None if the file gives none.
    directed
        What the file says of the edges' direction.
    columns
        The nodes' attributes.
    keep_order
        Whether the order of the nodes is meant, so that numeric names must not be sorted.
    lines
        The line of the file that each edge stands on, of shape (m,), or None if the format has no lines.
    feature_blocks
        The numbers that can be features, by name. Each block is a dense or sparse matrix with n rows.
    is_own_format
        Whether this product saved the file, so that no name or class is to be interpreted.
    has_column_names
        Whether the file named the nodes' columns.
    label_guesses
        The columns that may hold the labels although they are not called so, with the likeliest first.
    split
        Each node's `Role`, of shape (n,), if the file gives it other than in a column.
    unless_symmetric
        Whether ``assemble`` is to do what ``undirected_if_symmetric`` does. That saves building A twice.
    """

    ids: list[str]
    senders: Array
    receivers: Array
    weights: Array | None = None
    directed: Direction = None
    columns: Columns = field(default_factory=dict)
    keep_order: bool = False
    lines: Array | None = None
    feature_blocks: dict[str, Any] = field(default_factory=dict)
    is_own_format: bool = False
    has_column_names: bool = True
    label_guesses: tuple[str, ...] = ()
    split: Array | None = None
    unless_symmetric: bool = False


def undirected_if_symmetric(parsed: ParsedGraph) -> ParsedGraph:
    """Make the graph undirected if every edge is there both ways, which is how code stores such a graph."""
    weights = None if parsed.weights is None else np.nan_to_num(parsed.weights)
    matrix = adjacency_matrix(len(parsed.ids), parsed.senders, parsed.receivers, weights, directed=True)
    if matrix.nnz == 0 or not is_symmetric(matrix):
        return parsed
    one_way = parsed.senders <= parsed.receivers
    return replace(
        parsed,
        senders=parsed.senders[one_way],
        receivers=parsed.receivers[one_way],
        weights=None if parsed.weights is None else parsed.weights[one_way],
        lines=None if parsed.lines is None else parsed.lines[one_way],
        directed=False,
    )


def with_nodes_first(parsed: ParsedGraph, first_ids: Iterable[str]) -> ParsedGraph:
    """Put some nodes before the rest, with their edges and data. A new node gets empty texts and zeros."""
    ids = list(dict.fromkeys([*first_ids, *parsed.ids]))
    if ids == parsed.ids:
        return parsed
    position_of = {node: position for position, node in enumerate(ids)}
    new_positions = np.array([position_of[node] for node in parsed.ids], dtype=int)
    columns = {}
    for name, values in parsed.columns.items():
        cells = np.full(len(ids), "", dtype=object)
        cells[new_positions] = values
        columns[name] = list(cells)
    move_rows = sp.eye_array(len(ids), format="csr")[:, new_positions]
    return replace(
        parsed,
        ids=ids,
        senders=new_positions[parsed.senders],
        receivers=new_positions[parsed.receivers],
        columns=columns,
        feature_blocks={name: move_rows @ block for name, block in parsed.feature_blocks.items()},
        split=None if parsed.split is None else move_rows @ parsed.split,
    )


def with_renamed_columns(parsed: ParsedGraph, new_names: dict[str, str]) -> ParsedGraph:
    """Rename some of the nodes' columns and features."""
    return replace(
        parsed,
        columns={new_names.get(name, name): cells for name, cells in parsed.columns.items()},
        feature_blocks={new_names.get(name, name): block for name, block in parsed.feature_blocks.items()},
        label_guesses=tuple(new_names.get(name, name) for name in parsed.label_guesses),
    )
