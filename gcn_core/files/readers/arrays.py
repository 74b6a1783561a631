"""Tell which of some named arrays are the graph, its features, its labels and its split."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import holds_integers, holds_reals, holds_text, to_texts
from gcn_core.files.readers.grid import Grid, numbers_as_names
from gcn_core.files.readers.matrix import graph_from_matrix
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, quote_names, with_new_ids
from gcn_core.files.readers.table_formats import read_table_as
from gcn_core.files.readers.vocabulary import (
    FEATURE_WORDS,
    GRAPH_WORDS,
    LABEL_ARRAY_WORDS,
    MASK_WORDS_BY_ROLE,
    NODE_LIST_WORDS,
    find_edge_ends,
    find_weights,
    matching_names,
    name_matches,
    split_words,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, join_with_commas, ngettext

_MAX_LISTED_ARRAYS = 12
#: A name with more digits is not taken for the number of a row.
_MAX_INDEX_DIGITS = 8

#: Dense or sparse arrays by their names.
Arrays = dict[str, Any]


def read_arrays(arrays: Arrays, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a graph and its nodes' data from named arrays. Those that are used are taken out of ``arrays``."""
    _join_end_vectors(arrays)
    name = _choose_graph_array(arrays, options, log)
    array = arrays.pop(name)
    if _is_adjacency_matrix(name, array, options):
        parsed = _read_adjacency_matrix(name, array, options, log)
    else:
        parsed = _read_edge_array(array, arrays, options, log)
    parsed = _with_node_arrays(parsed, arrays, log)
    if arrays:
        log.notices.append(
            ngettext(
                "The array {names} was left out.",
                "The arrays {names} were left out.",
                len(arrays),
                names=quote_names(arrays),
            )
        )
    return parsed


def _join_end_vectors(arrays: Arrays) -> None:
    """Replace two vectors such as "src" and "dst" by one array of two columns, called "src+dst"."""
    vectors = [name for name, array in arrays.items() if array.ndim == 1]
    ends = find_edge_ends(vectors)
    if ends is None:
        return
    source, target = (vectors[end] for end in ends)
    if arrays[source].shape == arrays[target].shape:
        arrays[f"{source}+{target}"] = np.array([arrays.pop(source), arrays.pop(target)]).T


def _choose_graph_array(arrays: Arrays, options: Options, log: ReadLog) -> str:
    matrices = [name for name, array in arrays.items() if array.ndim == 2]
    if len(matrices) > 1:
        log.choices["sheet"] = matrices
    if options.sheet is None:
        candidates = _likely_graph_arrays(matrices, arrays)
    else:
        candidates = [name for name in matrices if name == options.sheet]
    if not candidates:
        descriptions = [_name_with_shape(name, array) for name, array in arrays.items()]
        raise ExplorerError(
            _(
                "No array here is a graph, which is a square matrix or two rows or columns of edges. "
                "The file holds: {arrays}.",
                arrays=join_with_commas(descriptions[:_MAX_LISTED_ARRAYS]) or "–",
            )
        )
    if len(candidates) > 1:
        log.notices.append(
            _(
                "Several arrays could be the graph: {names}. "
                "“{name}” was read; another can be chosen ({control}).",
                names=quote_names(candidates),
                name=candidates[0],
                control=option_hint("sheet"),
            )
        )
    if len(matrices) > 1:
        log.resolved_options["sheet"] = candidates[0]
    return candidates[0]


def _likely_graph_arrays(matrices: list[str], arrays: Arrays) -> list[str]:
    with_graph_shape = [name for name in matrices if _could_be_graph(arrays[name])]
    with_graph_name = [
        name
        for name in matching_names(with_graph_shape, GRAPH_WORDS)
        if not name_matches(name, f"{FEATURE_WORDS} {LABEL_ARRAY_WORDS}")
    ]
    joined_vectors = [name for name in with_graph_shape if "+" in name]
    return with_graph_name or joined_vectors or with_graph_shape


def _could_be_graph(array: Any) -> bool:
    n_rows, n_columns = array.shape
    if n_rows == n_columns:
        return holds_reals(array) or n_rows == 2
    has_shape_of_edges = n_rows == 2 or n_columns in (2, 3)
    if sp.issparse(array) or not has_shape_of_edges:
        return False
    ends = array[:, :2] if n_columns <= 3 else array
    return holds_text(array) or holds_integers(ends)


def _is_adjacency_matrix(name: str, array: Any, options: Options) -> bool:
    if sp.issparse(array):
        return True
    if options.input_format:
        return options.input_format == "matrix"
    n_rows, n_columns = array.shape
    is_called_index = n_columns > 2 and "index" in split_words(name)
    return n_rows == n_columns and holds_reals(array) and not is_called_index


def _read_adjacency_matrix(name: str, array: Any, options: Options, log: ReadLog) -> ParsedGraph:
    n_rows, n_columns = array.shape
    if n_rows != n_columns or not holds_reals(array):
        raise ExplorerError(
            _(
                "An adjacency matrix is square and real, and “{name}” is not.",
                name=_name_with_shape(name, array),
            )
        )
    check_size(n_rows, int((array != 0).sum()) // 2)
    log.resolved_options["input_format"] = "matrix"
    return graph_from_matrix(numbers_as_names(n_rows), array, options, log)


def _read_edge_array(array: Array, arrays: Arrays, options: Options, log: ReadLog) -> ParsedGraph:
    """Read an array that has an edge in each row or column, with any vector of weights among ``arrays``."""
    check_size(0, max(array.shape))
    table_format = options.input_format or ("edge-index" if _is_edge_index(array) else "edges")
    if table_format == "edges" and array.dtype.kind == "f" and holds_integers(array[:, :2]):
        # The ends are converted apart from the weights, so that they lose their decimals.
        cells = np.hstack([to_texts(array[:, :2]), to_texts(array[:, 2:])])
    else:
        cells = to_texts(array)
    weights = _pop_weights(arrays, n_edges=array.size // 2) if 2 in array.shape else None
    if weights is not None:
        stack = np.vstack if table_format == "edge-index" else np.column_stack
        cells = stack([cells, to_texts(weights)])
    return read_table_as(Grid.from_cells(cells), table_format, replace(options, header=False), log)


def _is_edge_index(array: Array) -> bool:
    n_rows, n_columns = array.shape
    if n_rows != 2 or n_columns == 2:
        return False
    return n_columns > 3 or holds_integers(array)


def _pop_weights(arrays: Arrays, n_edges: int) -> Array | None:
    names = [name for name, array in arrays.items() if array.shape == (n_edges,) and holds_reals(array)]
    found = find_weights(names)
    return arrays.pop(names[found[0]]) if found else None


class _NodeArrays:
    """Hands out the arrays that have a row for each node, and holds all of them to one number of rows."""

    def __init__(self, arrays: Arrays, min_rows: int, *, allow_more_rows: bool) -> None:
        self._arrays = arrays
        self._min_rows = min_rows
        self._allow_more_rows = allow_more_rows
        #: The number of rows of the arrays that were taken, or 0 while none has been.
        self.n_rows = 0

    def take(self, vocabulary: str, is_suitable: Callable[[Any], bool]) -> Any:
        """Take out the suitable array whose name a vocabulary matches best, or return None."""
        names = [
            name
            for name, array in self._arrays.items()
            if array.ndim in (1, 2) and "edge" not in split_words(name)
        ]
        for name in matching_names(names, vocabulary):
            array = self._arrays[name]
            if self._accepts(array.shape[0]) and is_suitable(array):
                self.n_rows = array.shape[0]
                check_size(self.n_rows)
                return self._arrays.pop(name)
        return None

    def _accepts(self, n_rows: int) -> bool:
        if self.n_rows:
            return n_rows == self.n_rows
        if self._allow_more_rows:
            return n_rows >= self._min_rows
        return n_rows == self._min_rows


def _with_node_arrays(parsed: ParsedGraph, arrays: Arrays, log: ReadLog) -> ParsedGraph:
    """Add the features, labels, split and names of the nodes. Row i belongs to the node that is called i."""
    if not all(name.isdecimal() and len(name) <= _MAX_INDEX_DIGITS for name in parsed.ids):
        return parsed
    row_of_node = np.array(list(map(int, parsed.ids)), dtype=int)
    # A matrix has every node, but a list of edges may lack the last ones.
    is_matrix = log.resolved_options["input_format"] == "matrix"
    node_arrays = _NodeArrays(arrays, int(row_of_node.max(initial=0)) + 1, allow_more_rows=not is_matrix)

    feature_blocks = {}
    features = node_arrays.take(FEATURE_WORDS, holds_reals)
    if features is not None:
        feature_blocks["features"] = _to_feature_block(features)
    columns = {}
    labels = node_arrays.take(LABEL_ARRAY_WORDS, lambda array: _to_classes(array) is not None)
    if labels is not None:
        columns["label"] = list(_to_classes(labels))
    split = _take_split(node_arrays)
    if split is not None:
        columns["split"] = split
    names = node_arrays.take(NODE_LIST_WORDS, _are_unique_names)
    if node_arrays.n_rows == 0:
        return parsed

    ids = numbers_as_names(node_arrays.n_rows) if names is None else list(to_texts(names))
    parsed = with_new_ids(parsed, ids, row_of_node)
    return replace(parsed, columns=columns, feature_blocks=feature_blocks, keep_order=True)


def _to_feature_block(features: Any) -> sp.csr_array:
    block = sp.csr_array(features.reshape(features.shape[0], -1), dtype=float)
    entries = block.tocoo()
    bad_rows = entries.row[~np.isfinite(entries.data)]
    if len(bad_rows):
        raise ExplorerError(_("A feature of node {name} is not a finite number.", name=bad_rows[0]))
    return block


def _take_split(node_arrays: _NodeArrays) -> list[str] | None:
    """Return each node's role from masks such as "train_mask". They count only beside features or labels."""
    if node_arrays.n_rows == 0:
        return None
    roles = np.full(node_arrays.n_rows, "", dtype=object)
    has_mask = False
    for role, vocabulary in MASK_WORDS_BY_ROLE.items():
        mask = node_arrays.take(vocabulary, _is_mask)
        if mask is not None:
            roles[mask.astype(bool)] = role
            has_mask = True
    return list(roles) if has_mask else None


def _is_mask(array: Any) -> bool:
    return array.ndim == 1 and bool(np.isin(array, (0, 1)).all())


def _are_unique_names(array: Any) -> bool:
    return array.ndim == 1 and holds_text(array) and len(set(to_texts(array))) == len(array)


def _to_classes(array: Any) -> Any:
    """Return each node's class as text, from a vector or from one-hot rows, or None if it is neither."""
    if array.ndim == 1 or array.shape[1] == 1:
        dense = array.toarray() if sp.issparse(array) else array
        vector = dense.ravel()
        if holds_text(vector) or holds_integers(np.nan_to_num(vector)):
            return to_texts(vector)
        return None
    if not holds_reals(array):
        return None
    is_hot = sp.csr_array(array != 0)
    n_hot = is_hot.sum(axis=1)
    if (n_hot > 1).any():
        return None
    return np.where(n_hot == 1, to_texts(is_hot.argmax(axis=1)), "")


def _name_with_shape(name: str, array: Any) -> str:
    shape = "×".join(map(str, array.shape)) or "1"
    return f"{name} ({shape})"
