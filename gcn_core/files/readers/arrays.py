"""Tell which of some named arrays are the graph, its features, its labels and its split."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, check_cells
from gcn_core.files.readers.matrix import from_matrix
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, is_too_empty, quote_names
from gcn_core.files.readers.table_formats import read_shaped
from gcn_core.files.readers.vocabulary import (
    FEATURES,
    GRAPH,
    LABEL_ARRAYS,
    MASKS,
    NODES,
    find,
    find_edge_ends,
    find_weight,
    words,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, join_with_commas, ngettext


def read_arrays(arrays: dict[str, Any], options: Options, log: ReadLog) -> ParsedGraph:
    """The arrays that are used are taken out of ``arrays``."""
    name = _graph_array(arrays, options, log)
    array = arrays.pop(name)
    rows, width = array.shape
    numbered = width > 2 and "index" in words(name)
    kind = options.input_format
    if (
        sp.issparse(array)
        or kind == "matrix"
        or (not kind and rows == width and _is_real(array) and not numbered)
    ):
        if rows != width or not _is_real(array):
            raise ExplorerError(
                _(
                    "An adjacency matrix is square and real, and “{name}” is not.",
                    name=_described(name, array),
                )
            )
        check_size(rows, int((array != 0).sum()) // 2)
        log.resolved_options["input_format"] = "matrix"
        parsed = from_matrix([str(i) for i in range(rows)], array, options, log)
    else:
        check_size(0, max(rows, width))
        parsed = _edges(array, arrays, options, log)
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


def array_grid(array: Any) -> Grid:
    """An array as a table; a vector is one column."""
    check_cells(array.shape[0], int(np.prod(array.shape[1:])))
    if sp.issparse(array):
        if is_too_empty(array.shape[0] * array.shape[1], array.nnz):
            raise ExplorerError(
                _(
                    "This matrix is too large and sparse to be read as a node table. "
                    "Save it in the graph's own .npz or .mat file, under the name “features”."
                )
            )
        entries = array.tocoo()
        entries.sum_duplicates()
        texts = _texts(np.append(entries.data, entries.dtype.type(0)))
        # The zeros, which may be millions, share one text.
        cells = np.full(entries.shape, texts[-1:], dtype=object)
        cells[entries.row, entries.col] = texts[:-1]
    else:
        cells = _texts(array.reshape(len(array), -1))
    return Grid.of(cells, np.arange(1, len(cells) + 1))


def _graph_array(arrays: dict[str, Any], options: Options, log: ReadLog) -> str:
    flat = [name for name, array in arrays.items() if array.ndim == 1]
    if (ends := find_edge_ends(flat)) and len({arrays[flat[end]].shape for end in ends}) == 1:
        arrays["+".join(flat[end] for end in ends)] = np.array([arrays.pop(flat[end]) for end in ends]).T
    names = [name for name, array in arrays.items() if array.ndim == 2]
    if len(names) > 1:
        log.choices["sheet"] = names
    fitting = [name for name in names if _could_be_graph(arrays[name])]
    named = [
        fitting[i] for i in find(fitting, GRAPH) if not find(fitting[i : i + 1], f"{FEATURES} {LABEL_ARRAYS}")
    ]
    likely = named or [name for name in fitting if "+" in name] or fitting
    if options.sheet is not None:
        likely = [name for name in names if name == options.sheet]
    if not likely:
        raise ExplorerError(
            _(
                "No array here is a graph, which is a square matrix or two rows or columns of edges. "
                "The file holds: {arrays}.",
                arrays=join_with_commas(_described(*item) for item in list(arrays.items())[:12]) or "–",
            )
        )
    if len(likely) > 1:
        log.notices.append(
            _(
                "Several arrays could be the graph: {names}. "
                "“{name}” was read; another can be chosen ({control}).",
                names=quote_names(likely),
                name=likely[0],
                control=option_hint("sheet"),
            )
        )
    if len(names) > 1:
        log.resolved_options["sheet"] = likely[0]
    return likely[0]


def _could_be_graph(array: Any) -> bool:
    rows, width = array.shape
    if rows == width or sp.issparse(array):
        return rows == width and (_is_real(array) or rows == 2)
    ends = array[:, :2] if width <= 3 else array
    return (rows == 2 or width in (2, 3)) and (array.dtype.kind in "US" or _is_whole(ends))


def _edges(array: Array, arrays: dict[str, Any], options: Options, log: ReadLog) -> ParsedGraph:
    two_rows = len(array) == 2 != array.shape[1] and (array.shape[1] > 3 or _is_whole(array))
    kind = options.input_format or ("edge-index" if two_rows else "edges")
    if kind == "edges" and array.dtype.kind == "f" and _is_whole(array[:, :2]):
        cells = np.hstack([_texts(array[:, :2]), _texts(array[:, 2:])])
    else:
        cells = _texts(array)
    names = [name for name, each in arrays.items() if each.shape == (array.size // 2,) and _is_real(each)]
    if 2 in array.shape and (found := find_weight(names)):
        weights = _texts(arrays.pop(names[found[0]]))
        cells = np.vstack([cells, weights]) if kind == "edge-index" else np.column_stack([cells, weights])
    grid = Grid.of(cells, np.arange(1, len(cells) + 1))
    return read_shaped(grid, kind, replace(options, header=False), log)


def _with_node_arrays(parsed: ParsedGraph, arrays: dict[str, Any], log: ReadLog) -> ParsedGraph:
    """Row i of each belongs to the node that is called i."""
    if not all(name.isdecimal() and len(name) < 9 for name in parsed.ids):
        return parsed
    place = np.array(list(map(int, parsed.ids)), dtype=int)
    least, n = int(place.max(initial=0)) + 1, 0

    def take(vocabulary: str, fits: Callable[[Any], Any]) -> Any:
        nonlocal n
        names = [name for name, array in arrays.items() if array.ndim in (1, 2) and "edge" not in words(name)]
        for name in (names[i] for i in find(names, vocabulary)):
            rows = arrays[name].shape[0]
            exact = n or (least if log.resolved_options["input_format"] == "matrix" else 0)
            if (rows == exact if exact else rows >= least) and fits(arrays[name]):
                check_size(n := rows)
                return arrays.pop(name)
        return None

    columns, measured = {}, {}
    if (features := take(FEATURES, _is_real)) is not None:
        measured["features"] = sp.csr_array(features.reshape(n, -1), dtype=float)
        entries = measured["features"].tocoo()
        if len(bad := entries.row[~np.isfinite(entries.data)]):
            raise ExplorerError(_("A feature of node {name} is not a finite number.", name=bad[0]))
    if (labels := take(LABEL_ARRAYS, lambda array: _classes(array) is not None)) is not None:
        columns["label"] = list(_classes(labels))
    split = np.full(n, "", dtype=object)
    for role, vocabulary in MASKS.items():
        if n and (mask := take(vocabulary, lambda a: a.ndim == 1 and np.isin(a, (0, 1)).all())) is not None:
            split[mask.astype(bool)] = role
            columns["split"] = list(split)
    names = take(NODES, lambda a: a.ndim == 1 and a.dtype.kind in "US" and len(set(_texts(a))) == len(a))
    if not n:
        return parsed
    return replace(
        parsed,
        ids=[str(i) for i in range(n)] if names is None else list(_texts(names)),
        senders=place[parsed.senders],
        receivers=place[parsed.receivers],
        columns=columns,
        measured=measured,
        keep_order=True,
    )


def _classes(array: Any) -> Any:
    """Each node's class as text, from a vector or from one-hot rows. None if it is neither."""
    if array.ndim == 1 or array.shape[1] == 1:
        vector = (array.toarray() if sp.issparse(array) else array).ravel()
        return _texts(vector) if vector.dtype.kind in "US" or _is_whole(np.nan_to_num(vector)) else None
    if not _is_real(array):
        return None
    marks = sp.csr_array(array != 0)
    if ((count := marks.sum(axis=1)) > 1).any():
        return None
    return np.where(count == 1, _texts(marks.argmax(axis=1)), "")


def _texts(array: Array) -> Array:
    if array.dtype.kind in "US":
        return np.strings.strip(np.strings.decode(array) if array.dtype.kind == "S" else array).astype(object)
    return (array.astype(np.int64) if _is_whole(array) else array).astype(str).astype(object)


def _is_real(array: Any) -> bool:
    return array.dtype.kind in "biuf"


def _is_whole(array: Array) -> bool:
    return array.dtype.kind in "biu" or (
        _is_real(array) and bool(((abs(array) < 2**53) & (array == np.floor(array))).all())
    )


def _described(name: str, array: Any) -> str:
    return f"{name} ({'×'.join(map(str, array.shape)) or 1})"
