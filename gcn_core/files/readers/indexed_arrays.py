"""Read arrays whose rows are numbered nodes or edges, as PyG keeps them: edge_index, x, y and the like.

They come from an .npz or .mat file, a data set's folder, a PyG object or the attributes of a graph's nodes.
"""

import math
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
from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names
from gcn_core.files.readers.stored_splits import take_split_arrays
from gcn_core.files.readers.vocabulary import (
    FEATURE_WORDS,
    LABEL_ARRAY_WORDS,
    NODE_LIST_WORDS,
    find_weights,
    matching_names,
    split_words,
)
from gcn_core.files.readers.weights import EDGE_FEATURE_NAMES, choose_weights
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import N_, _

#: An array with one of these words in its name is not about all the nodes.
_OTHER_SUBJECTS = {"edge", "graph", "train", "val", "valid", "test"}


def read_indexed_arrays(arrays: Arrays, options: Options, log: ReadLog) -> ParsedGraph:
    """Read ``edge_index``, and ``num_nodes``, ``x``, ``y``, weights and splits if they are there."""
    edge_index = _checked_edge_index(arrays.pop("edge_index"))
    n_nodes = _count_nodes(arrays, edge_index)
    senders, receivers = edge_index
    weights = pop_weights(arrays, len(senders), options, log)
    ids = numbers_as_names(n_nodes)
    parsed = ParsedGraph(ids, senders, receivers, weights, True, keep_order=True, unless_symmetric=True)
    if "y" in arrays and arrays["y"].shape == (1, n_nodes):
        arrays["y"] = arrays["y"].T
    add_node_arrays(parsed, arrays, options, log)
    lacks_labels = "y" in arrays and not parsed.columns
    advice = _("To give the labels, “y” must hold one class for each node.") if lacks_labels else ""
    notice_left_out(list(arrays), log, advice)
    return parsed


def _checked_edge_index(edge_index: Array) -> Array:
    if edge_index.size == 0:
        return np.zeros((2, 0), dtype=int)
    if edge_index.ndim != 2 or len(edge_index) != 2:
        raise ExplorerError(
            _(
                "edge_index has the shape {shape}, but must have the shape (2, edges): sources above, "
                "targets below. If each row is an edge, pass edge_index.t().",
                shape=edge_index.shape,
            )
        )
    if not holds_integers(edge_index) or edge_index.min() < 0:
        raise ExplorerError(_("edge_index must hold the indices of nodes: whole numbers from 0 up."))
    return edge_index.astype(np.int64, copy=False)


def _count_nodes(arrays: Arrays, edge_index: Array) -> int:
    """Return the stated number of nodes, or else the one that the features, labels or edges show."""
    n_named = int(edge_index.max(initial=-1)) + 1
    rows = {name: arrays[name].shape[0] if arrays[name].ndim else 1 for name in ("x", "y") if name in arrays}
    if "num_nodes" in arrays:
        n_nodes = int(arrays.pop("num_nodes").sum())
        problem = N_("edge_index names node {node:,}, but num_nodes is {n:,}. Nodes count from 0.")
    else:
        n_nodes = rows.get("x", max(n_named, rows.get("y", 0)))
        problem = N_("edge_index names node {node:,}, but x has {n:,} rows. Nodes count from 0.")
    if n_named > n_nodes:
        raise ExplorerError(_(problem, node=n_named - 1, n=n_nodes))
    # Indices that are far apart would make millions of nodes of which nothing is known.
    check_size(n_nodes - edge_index.size - rows.get("x", 0))
    for name, n_rows in rows.items():
        is_label_of_whole_graph = name == "y" and n_rows == 1
        if n_rows != n_nodes and not is_label_of_whole_graph:
            described = name_with_shape(name, arrays[name])
            raise ExplorerError(
                _("“{name}” must have a row for each of the {n:,} nodes.", name=described, n=n_nodes)
            )
    return n_nodes


def pop_weights(arrays: Arrays, n_edges: int, options: Options, log: ReadLog) -> Array | None:
    """Take out the edges' weights, of shape (edges,): those that were chosen, or those that are called so."""
    shapes = ((n_edges,), (n_edges, 1), (1, n_edges))
    names = [name for name, array in arrays.items() if array.shape in shapes and holds_reals(array)]
    if "edge_weight" in arrays.keys() - names and options.weight is None:
        described = name_with_shape("edge_weight", arrays["edge_weight"])
        raise ExplorerError(
            _("“{name}” must have one number for each of the {n:,} edges.", name=described, n=n_edges)
        )
    usual = [i for i, name in enumerate(names) if name == "edge_weight"]
    guesses = [i for i in find_weights(names) if "node" not in names[i]]
    # Features with a 0 or a negative number are something else, such as kinds of edge.
    guesses += [i for i, name in enumerate(names) if name in EDGE_FEATURE_NAMES and (arrays[name] > 0).all()]
    position = choose_weights(names, usual, guesses, options, log)
    return None if position is None else arrays.pop(names[position]).ravel().astype(float)


def node_array_names(arrays: Arrays, vocabulary: str) -> list[str]:
    """Return the arrays that a vocabulary matches and that could be about the nodes, with the best first."""
    names = [name for name in arrays if arrays[name].ndim and _OTHER_SUBJECTS.isdisjoint(split_words(name))]
    return matching_names(names, vocabulary)


def add_node_arrays(
    parsed: ParsedGraph, arrays: Arrays, options: Options, log: ReadLog, first_index: int = 0
) -> None:
    """Add the arrays that have a row for each node, and take them out of ``arrays``.

    ``first_index`` is what the indices of a stored split call the first node.
    """
    n_nodes = len(parsed.ids)

    def candidates(vocabulary: str) -> list[str]:
        return [name for name in node_array_names(arrays, vocabulary) if arrays[name].shape[0] == n_nodes]

    has_node_rows = [name for name, array in arrays.items() if array.shape[:1] == (n_nodes,)]
    chosen_features = [name for name in has_node_rows if name in (options.features or ())]
    x = ["x"] if "x" in has_node_rows and arrays["x"].ndim > 1 else []
    numeric = [name for name in [*x, *candidates(FEATURE_WORDS)] if holds_reals(arrays[name])]
    for name in chosen_features or numeric[:1]:
        block = to_feature_block(arrays.pop(name), parsed.ids)
        parsed.feature_blocks[name if chosen_features else "features"] = block
    preferred = [name for name in (options.label, "y") if name in has_node_rows and name in arrays]
    for name in [*preferred, *candidates(LABEL_ARRAY_WORDS)]:
        if (classes := to_classes(arrays[name])) is not None:
            parsed.columns[name if name == options.label else "class"] = classes
            del arrays[name]
            break
    for name in candidates("split"):
        if arrays[name].ndim == 1 and holds_text(arrays[name]):
            parsed.columns[name] = to_texts(arrays.pop(name)).tolist()
    for name in candidates(NODE_LIST_WORDS):
        if arrays[name].ndim == 1 and holds_text(arrays[name]) and len(set(arrays[name])) == n_nodes:
            parsed.ids = to_texts(arrays.pop(name)).tolist()
            break
    parsed.split = take_split_arrays(arrays, n_nodes, log, first_index)


def to_feature_block(features: Any, ids: list[str]) -> sp.csr_array:
    """Return the features as a sparse matrix (nodes, columns), and refuse any that is not finite."""
    block = sp.csr_array(features.reshape(len(ids), math.prod(features.shape[1:])), dtype=float)
    is_finite = np.isfinite(block.data)
    if not is_finite.all():
        node = block.tocoo().row[is_finite.argmin()]
        raise ExplorerError(_("A feature of node {name} is not a finite number.", name=ids[node]))
    return block


def to_classes(array: Any) -> list[str] | None:
    """Return each node's class as text, from a vector or from one-hot rows, or None if it is neither."""
    if array.ndim == 2 and array.shape[1] > 1:
        return _one_hot_to_classes(array) if holds_reals(array) else None
    vector = (array.toarray() if sp.issparse(array) else array).ravel()
    if len(vector) != array.shape[0]:
        return None
    distinct, positions = np.unique(vector, return_inverse=True)
    texts = np.full(len(distinct), "nan", dtype=object)
    is_known = distinct == distinct  # Only NaN differs from itself.
    if not (holds_text(distinct) or holds_integers(distinct[is_known])):
        return None
    texts[is_known] = to_texts(distinct[is_known])
    return texts[positions].tolist()


def _one_hot_to_classes(array: Any) -> list[str] | None:
    matrix = sp.csr_array(array, dtype=float, copy=True)
    matrix.data = np.nan_to_num(matrix.data)  # A row of NaN is a node without a label.
    matrix.eliminate_zeros()
    n_hot = np.diff(matrix.indptr)
    if (n_hot > 1).any() or (matrix.data != 1).any():
        return None
    classes = np.full(len(n_hot), "", dtype=object)
    classes[n_hot == 1] = to_texts(matrix.indices)
    return classes.tolist()
