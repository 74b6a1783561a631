"""Read a graph whose nodes are numbered from 0, as PyG keeps it: an edge_index, and arrays beside it."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import Arrays, holds_integers, holds_reals, name_with_shape
from gcn_core.files.readers.node_arrays import with_node_arrays
from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names
from gcn_core.files.readers.vocabulary import find_weights
from gcn_core.files.readers.weights import EDGE_FEATURE_NAMES, choose_weights
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import N_, _


def read_indexed_arrays(arrays: Arrays, options: Options, log: ReadLog) -> ParsedGraph:
    """Read ``edge_index``, and ``num_nodes``, ``x``, ``y``, weights and splits if they are there."""
    edge_index = _checked_edge_index(arrays.pop("edge_index"))
    n_nodes = _count_nodes(arrays, edge_index)
    _check_rows(arrays, n_nodes)
    senders, receivers = edge_index
    weights = pop_weights(arrays, len(senders), options, log)
    ids = numbers_as_names(n_nodes)
    parsed = ParsedGraph(ids, senders, receivers, weights, True, keep_order=True, unless_symmetric=True)
    parsed = with_node_arrays(parsed, arrays, log)
    advice = _("To give the labels, “y” must hold one class for each node.") if "y" in arrays else ""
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
    rows = {name: arrays[name].shape[0] for name in ("x", "y") if name in arrays and arrays[name].ndim}
    if "num_nodes" in arrays:
        n_nodes = int(arrays.pop("num_nodes").sum())
        problem = N_("edge_index names node {node:,}, but num_nodes is {n:,}. Nodes count from 0.")
    elif "x" in rows:
        n_nodes = rows["x"]
        problem = N_("edge_index names node {node:,}, but x has {n:,} rows. Nodes count from 0.")
    else:
        n_nodes = max(n_named, rows.get("y", 0))
        problem = ""
    if n_named > n_nodes:
        raise ExplorerError(_(problem, node=n_named - 1, n=n_nodes))
    # Indices that are far apart would make millions of nodes of which nothing is known.
    check_size(n_nodes - edge_index.size - rows.get("x", 0))
    return n_nodes


def _check_rows(arrays: Arrays, n_nodes: int) -> None:
    """Refuse features or labels that belong to another number of nodes. A whole graph may have one label."""
    for name in arrays.keys() & {"x", "y"}:
        shape = arrays[name].shape
        is_label_of_graph = name == "y" and shape[:1] in ((), (1,))
        if shape[:1] != (n_nodes,) and not is_label_of_graph:
            raise ExplorerError(
                _(
                    "“{name}” must have a row for each of the {n:,} nodes.",
                    name=name_with_shape(name, arrays[name]),
                    n=n_nodes,
                )
            )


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
