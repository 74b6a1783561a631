"""Read the folder of a data set in the layout of OGB or of TUDataset, from disk or from a ZIP file."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import Arrays, to_texts
from gcn_core.files.readers.indexed_arrays import read_indexed_arrays
from gcn_core.files.readers.notices import notice_left_out, quote_names
from gcn_core.files.readers.options import MAX_BYTES, Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names
from gcn_core.files.readers.unpacking import check_unpacked_size, unpack
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _

#: A folder on disk or in a ZIP file, or a file in one.
Entry = Path | zipfile.Path

#: The files that are read, without their endings, and the arrays that they hold. TU's start with a prefix.
_OGB_FILES = {
    "edge": "edge_index",
    "node-feat": "x",
    "node-label": "y",
    "edge-feat": "edge_feat",
    "edge_weight": "edge_weight",
    "num-node-list": "num_nodes",
    "num-edge-list": "num_edges",
}
_TU_FILES = {
    "A": "edge_index",
    "node_attributes": "x",
    "node_labels": "y",
    "edge_attributes": "edge_attr",
    "graph_indicator": "graph",
}
_EDGE_FILE_NAME = re.compile(r"(edge\.csv|.+_A\.txt)(\.gz)?")
#: The files may lie so many folders down, as in "download/MUTAG/raw".
_MAX_DEPTH = 3


def read_folder(root: Entry, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the data set in a folder or below it. Several graphs become the components of one."""
    *_ancestors, parent, folder, edge_file = _path_to_edge_file(root)
    is_ogb = _stem(edge_file) == "edge"
    prefix = _stem(edge_file).removesuffix("edge" if is_ogb else "A")
    array_names = _OGB_FILES if is_ogb else _TU_FILES
    files = {}
    unused = []
    for file in _entries(folder):
        name = array_names.get(_stem(file).removeprefix(prefix))
        if name and file.is_file():
            files[name] = file
        else:
            unused.append(file.name)
    split_files = _ogb_split_files(parent / "split", log) if is_ogb else {}
    arrays = _read_tables(files | split_files)

    first_node = 0 if is_ogb else 1
    arrays["edge_index"] = arrays["edge_index"].T - first_node
    check_size(0, arrays["edge_index"].shape[-1] // 2)
    graph_of_node = _number_ogb_nodes(arrays) if is_ogb else arrays.pop("graph", np.zeros(0)).ravel()
    if len(graph_of_node):
        arrays["num_nodes"] = np.array(len(graph_of_node))
    n_graphs = len(np.unique(graph_of_node))
    if n_graphs > 1:  # The split is then one of graphs.
        arrays = {name: array for name, array in arrays.items() if name not in split_files}
        unused += [file.name for file in split_files.values()]
    parsed = read_indexed_arrays(arrays, options, log)
    notice_left_out(unused, log)
    if n_graphs > 1:
        log.add(
            _("The data set holds {n:,} graphs. They were read as the components of one graph.", n=n_graphs)
        )
        parsed.columns["attribute:graph"] = to_texts(graph_of_node).tolist()
    if is_ogb:  # OGB lists an undirected edge once, so its files do not show the direction.
        return replace(parsed, directed=None, unless_symmetric=False)
    return replace(parsed, ids=numbers_as_names(len(parsed.ids), first_node))


def _stem(file: Entry) -> str:
    return PurePosixPath(file.name.removesuffix(".gz")).stem


def _entries(folder: Entry) -> list[Entry]:
    """Return what a folder holds, by name, without the hidden files that macOS adds."""
    visible = (entry for entry in folder.iterdir() if not entry.name.startswith((".", "__")))
    return sorted(visible, key=lambda entry: entry.name)


def _path_to_edge_file(root: Entry) -> list[Entry]:
    """Return the file of edges, after the folders that lead to it, of which there are at least two."""
    above_root = root.parent if isinstance(root, Path) else root
    paths: list[list[Entry]] = [[above_root, root]]
    for _depth in range(_MAX_DEPTH + 1):
        paths = [[*path, entry] for path in paths if path[-1].is_dir() for entry in _entries(path[-1])]
        found = [path for path in paths if _EDGE_FILE_NAME.fullmatch(path[-1].name)]
        if len(found) > 1:
            names = quote_names("/".join(entry.name for entry in path[2:]) for path in found)
            raise ExplorerError(_("There are several data sets here: {names}. Choose one.", names=names))
        if found:
            return found[0]
    raise ExplorerError(
        _(
            "This folder or archive holds no data set of OGB (edge.csv.gz) or TUDataset (NAME_A.txt). "
            "Choose the file of edges itself, and add any node tables ({control}).",
            control=option_hint("nodes"),
        )
    )


def _ogb_split_files(folder: Entry, log: ReadLog) -> dict[str, Entry]:
    """Return the files of the first split, which OGB keeps beside the folder "raw"."""
    splits = [entry for entry in _entries(folder) if entry.is_dir()] if folder.exists() else []
    if len(splits) > 1:
        names = quote_names([splits[0].name])
        log.add(_("Of several stored splits, the first was used: {names}.", names=names))
    files = _entries(splits[0]) if splits else []
    notice_left_out([file.name for file in files if ".csv" not in file.name], log)
    return {f"{_stem(file)}_idx": file for file in files if ".csv" in file.name}


def _read_tables(files: dict[str, Entry]) -> Arrays:
    """Read files of numbers, each as a matrix. All of them together are held to the limit for one file."""
    arrays = {}
    n_bytes = 0
    for name, file in files.items():
        with file.open("rb") as stream:
            data = unpack(stream.read(MAX_BYTES + 1))
        n_bytes += len(data)
        check_unpacked_size(n_bytes)
        if not data.strip():
            arrays[name] = np.zeros((0, 1))
            continue
        try:  # A blank line is a node without a label.
            table = pd.read_csv(io.BytesIO(data.rstrip()), header=None, dtype=float, skip_blank_lines=False)
        except ValueError as error:
            raise ExplorerError(
                _("“{name}” is not a table of numbers: {detail}", name=file.name, detail=str(error)[:200])
            ) from None
        arrays[name] = table.to_numpy()
    return arrays


def _number_ogb_nodes(arrays: Arrays) -> Array:
    """Number the nodes through all graphs, where OGB starts each at 0. Return each node's graph."""
    edge_counts = arrays.pop("num_edges", None)
    if "num_nodes" not in arrays:
        return np.zeros(0)
    node_counts = arrays["num_nodes"].ravel().astype(int)
    check_size(int(node_counts.sum()))
    if len(node_counts) > 1:
        if edge_counts is None or edge_counts.sum() != arrays["edge_index"].shape[1]:
            raise ExplorerError(_("num-edge-list does not say which graph each edge belongs to."))
        first_nodes = node_counts.cumsum() - node_counts
        arrays["edge_index"] = arrays["edge_index"] + first_nodes.repeat(edge_counts.ravel().astype(int))
    return np.arange(len(node_counts)).repeat(node_counts)
