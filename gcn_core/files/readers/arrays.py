"""Tell which of some named arrays are the graph, its features, its labels and its split."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import (
    Arrays,
    holds_integers,
    holds_reals,
    holds_text,
    name_with_shape,
    to_texts,
)
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.indexed_arrays import add_node_arrays, node_array_names, pop_weights
from gcn_core.files.readers.matrix import graph_from_matrix
from gcn_core.files.readers.notices import notice_left_out, notice_other_candidates, quote_names
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import (
    ParsedGraph,
    ReadLog,
    node_numbers,
    numbers_as_names,
    with_nodes_first,
)
from gcn_core.files.readers.stored_splits import role_named_by
from gcn_core.files.readers.table_formats import read_table_as
from gcn_core.files.readers.vocabulary import (
    FEATURE_WORDS,
    GRAPH_WORDS,
    LABEL_ARRAY_WORDS,
    NODE_LIST_WORDS,
    find_edge_ends,
    matching_names,
    split_words,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _


def read_arrays(arrays: Arrays, options: Options, log: ReadLog, *, is_matlab: bool) -> ParsedGraph:
    """Read a graph and its nodes' data from named arrays. Those that are used are taken out of ``arrays``."""
    _join_end_vectors(arrays)
    name = _choose_graph_array(arrays, options, log)
    array = arrays.pop(name)
    if _is_adjacency_matrix(name, array, options):
        check_size(array.shape[0], int((array != 0).sum()) // 2)
        log.resolved_options["input_format"] = "matrix"
        parsed = graph_from_matrix(numbers_as_names(array.shape[0]), array, options, log)
    else:
        parsed = _read_edge_array(name, array, arrays, options, log)
    parsed = _with_node_arrays(parsed, arrays, options, log, is_matlab)
    notice_left_out(list(arrays), log)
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
    matrices = [name for name, array in arrays.items() if array.ndim == 2 and not role_named_by(name)]
    if len(matrices) > 1:
        log.choices["sheet"] = matrices
    with_graph_shape = [name for name in matrices if _could_be_graph(arrays[name])]
    about_nodes = matching_names(with_graph_shape, f"{FEATURE_WORDS} {LABEL_ARRAY_WORDS}")
    with_graph_name = [
        name for name in matching_names(with_graph_shape, GRAPH_WORDS) if name not in about_nodes
    ]
    joined_vectors = [name for name in with_graph_shape if "+" in name]
    candidates = with_graph_name or joined_vectors or with_graph_shape
    if options.sheet is not None:
        candidates = [name for name in matrices if name == options.sheet]
    if not candidates:
        raise ExplorerError(
            _(
                "No array here is a graph, which is a square matrix or two rows or columns of edges. "
                "The file holds: {arrays}.",
                arrays=quote_names(name_with_shape(name, array) for name, array in arrays.items()) or "–",
            )
        )
    notice_other_candidates(candidates, log)
    if len(matrices) > 1:
        log.resolved_options["sheet"] = candidates[0]
    return candidates[0]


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
    return n_rows == n_columns and holds_reals(array) and "index" not in split_words(name)


def _read_edge_array(name: str, array: Array, arrays: Arrays, options: Options, log: ReadLog) -> ParsedGraph:
    """Read an array that has an edge in each row or column, with any vector of weights among ``arrays``."""
    n_rows, n_columns = array.shape
    check_size(0, max(n_rows, n_columns))
    has_shape_of_index = n_columns > 3 or (n_columns != 2 and holds_integers(array))
    is_edge_index = n_rows == 2 and (has_shape_of_index or "index" in split_words(name))
    table_format = options.input_format or ("edge-index" if is_edge_index else "edges")
    # The ends are converted apart from the weights, so that they lose their decimals.
    parts = np.hsplit(array, [2]) if table_format == "edges" else [array]
    cells = np.hstack(list(map(to_texts, parts)))
    weights = pop_weights(arrays, array.size // 2, options, log) if 2 in array.shape else None
    if weights is not None:
        stack = np.vstack if table_format == "edge-index" else np.column_stack
        cells = stack([cells, to_texts(weights)])
        options = replace(options, weight="3")
    return read_table_as(Grid.from_cells(cells), table_format, replace(options, header=False), log)


def _with_node_arrays(
    parsed: ParsedGraph, arrays: Arrays, options: Options, log: ReadLog, is_matlab: bool
) -> ParsedGraph:
    """Add the features, labels, split and names of the nodes. Row i belongs to the node that is called i."""
    numbers = node_numbers(parsed.ids)
    if numbers is None:
        return parsed
    last = int(numbers.max())
    words = f"{FEATURE_WORDS} {LABEL_ARRAY_WORDS} {NODE_LIST_WORDS}"
    row_counts = [arrays[name].shape[0] for name in node_array_names(arrays, words)]
    # A matrix has every node, but a list of edges may lack the last ones, and MATLAB's counts from 1.
    lowest_count = last + 1 if 0 in numbers else last
    is_matrix = log.resolved_options["input_format"] == "matrix"
    fitting = [n for n in row_counts if n == last + 1 or (n >= lowest_count and not is_matrix)]
    if not fitting and not any(map(role_named_by, arrays)):
        return parsed
    n_nodes = fitting[0] if fitting else last + 1
    check_size(n_nodes)
    first = 1 if n_nodes == last else 0
    parsed = with_nodes_first(replace(parsed, ids=list(map(str, numbers))), numbers_as_names(n_nodes, first))
    add_node_arrays(parsed, arrays, options, log, first_index=int(first or (is_matlab and is_matrix)))
    return replace(parsed, keep_order=True)
