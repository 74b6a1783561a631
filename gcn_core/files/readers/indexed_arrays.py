"""Read a graph whose nodes are numbered from 0, as PyG keeps it: an edge_index, and arrays beside it."""

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import Arrays, holds_integers, holds_reals, name_with_shape
from gcn_core.files.readers.node_arrays import with_node_arrays
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import (
    UNLESS_SYMMETRIC,
    ParsedGraph,
    ReadLog,
    numbers_as_names,
    quote_names,
)
from gcn_core.files.readers.vocabulary import column_index, find_weights
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import N_, _, ngettext

#: What PyG and OGB call the edges' features. A single column of them usually holds the weights.
EDGE_FEATURE_NAMES = ("edge_attr", "edge_feat")


def read_indexed_arrays(arrays: Arrays, options: Options, log: ReadLog) -> ParsedGraph:
    """Read ``edge_index``, and ``num_nodes``, ``x``, ``y``, weights and splits if they are there."""
    edge_index = _checked_edge_index(arrays.pop("edge_index"))
    n_nodes = _count_nodes(arrays, edge_index)
    _check_rows(arrays, n_nodes)
    senders, receivers = edge_index
    weights = pop_weights(arrays, len(senders), options, log)
    parsed = ParsedGraph(
        numbers_as_names(n_nodes), senders, receivers, weights, UNLESS_SYMMETRIC, keep_order=True
    )
    parsed = with_node_arrays(parsed, arrays, log)
    if "y" in arrays:
        log.notices.append(
            _(
                "“{name}” was left out: it does not hold one class for each node.",
                name=name_with_shape("y", arrays.pop("y")),
            )
        )
    notice_left_out(list(arrays), log)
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
    if options.weight == NONE_CHOICE:
        return None
    shapes = ((n_edges,), (n_edges, 1), (1, n_edges))
    fitting = [name for name, array in arrays.items() if array.shape in shapes and holds_reals(array)]
    if options.weight is not None:
        name = fitting[column_index(fitting, options.weight)]
    elif "edge_weight" in arrays:
        name = "edge_weight"
    else:
        called_weight = [fitting[i] for i in find_weights(fitting) if "node" not in fitting[i]]
        # Features with a 0 or a negative number are something else, such as kinds of edge.
        features = [name for name in fitting if name in EDGE_FEATURE_NAMES and (arrays[name] > 0).all()]
        if not called_weight and not features:
            return None
        name = [*called_weight, *features][0]
        notice_weights_from(name, log)
    if name not in fitting:
        described = name_with_shape(name, arrays[name])
        raise ExplorerError(
            _("“{name}” must have one number for each of the {n:,} edges.", name=described, n=n_edges)
        )
    return arrays.pop(name).ravel().astype(float)


def notice_weights_from(name: str, log: ReadLog) -> None:
    """Add the notice that the weights were found under a name other than the usual one."""
    control = option_hint("weight", NONE_CHOICE)
    log.notices.append(_("The weights came from “{name}” ({control}).", name=name, control=control))


def notice_left_out(names: list[str], log: ReadLog) -> None:
    """Name the arrays, attributes or files that the graph does not hold."""
    if names:
        log.notices.append(
            ngettext("{names} was left out.", "{names} were left out.", len(names), names=quote_names(names))
        )
