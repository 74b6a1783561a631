"""Encode a graph and its positions as the content of a library record.

Both formats are sparse and store the graph field by field. The app's graph file would not do: for Cora with
named features, it takes 80 MB.
"""

import io
import json
import zipfile
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import TooLargeError
from gcn_core.graphs.editing import Drawing
from gcn_core.graphs.graph import Graph
from gcn_core.state.packing import inflate
from gcn_core.text.characters import escape_unsavable, escape_unsavable_names

_HEADER_NAME = "graph.json"
_HEADER_FIELDS = ("ids", "directed", "feature_names", "classes", "attributes", "name", "colours")
_NAME_LIST_FIELDS = ("ids", "feature_names", "classes")
_MATRIX_FIELDS = ("adjacency", "features")
_CSR_PARTS = ("data", "indices", "indptr", "shape")
#: No file that can be loaded unpacks to more: 50 MB of one-byte features take 600 MB as CSR.
_MAX_UNPACKED_BYTES = 900 * 2**20


def write_arrays(drawing: Drawing) -> bytes:
    """Write format 2, which is a ZIP of NumPy arrays with all text in one JSON file."""
    graph = drawing.graph
    header = {name: getattr(graph, name) for name in _HEADER_FIELDS}
    arrays = {"labels": graph.labels, "split": graph.split, "positions": drawing.positions}
    for name in _MATRIX_FIELDS:
        matrix = getattr(graph, name)
        if matrix is not None:
            arrays |= {f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in _CSR_PARTS}

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_HEADER_NAME, json.dumps(header))
        for name, array in arrays.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def read_arrays(content: bytes) -> Drawing:
    """Read format 2, which `write_arrays` writes."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise TooLargeError
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        fields = json.loads(arrays[_HEADER_NAME])
        fields |= {name: arrays.get(name) for name in ("labels", "split", "positions")}
        for name in _MATRIX_FIELDS:
            if f"{name}.data" in arrays:
                fields[name] = {part: arrays[f"{name}.{part}"] for part in _CSR_PARTS}
            else:
                fields[name] = None
    return _drawing_from_fields(fields)


def read_packed_json(content: bytes) -> Drawing:
    """Read format 1, which earlier releases kept in the browser."""
    fields = json.loads(inflate(content.decode()))
    return _drawing_from_fields(_escape_text_fields(fields))


def _escape_text_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Escape control characters, which the first release could store but `Graph` refuses."""
    escaped: dict[str, Any] = {name: escape_unsavable_names(fields[name]) for name in _NAME_LIST_FIELDS}
    attribute_names = escape_unsavable_names(list(fields["attributes"]))
    attribute_columns = [escape_unsavable_names(column) for column in fields["attributes"].values()]
    escaped["attributes"] = dict(zip(attribute_names, attribute_columns, strict=True))
    colours = fields.get("colours", {})
    escaped["colours"] = {escape_unsavable(name): number for name, number in colours.items()}
    return fields | escaped


def _drawing_from_fields(fields: dict[str, Any]) -> Drawing:
    positions = fields.pop("positions")
    fields |= {name: tuple(fields[name]) for name in _NAME_LIST_FIELDS}
    fields |= {name: _matrix_from_parts(fields[name]) for name in _MATRIX_FIELDS}
    fields["attributes"] = {name: tuple(column) for name, column in fields["attributes"].items()}
    graph = Graph(**fields)
    if positions is None:
        return Drawing(graph, None)
    return Drawing(graph, np.array(positions, dtype=float).reshape(-1, 2))


def _matrix_from_parts(parts: dict[str, Any] | None) -> sp.csr_array | None:
    if parts is None:
        return None
    csr_arrays = (parts["data"], parts["indices"], parts["indptr"])
    matrix = sp.csr_array(csr_arrays, shape=tuple(parts["shape"]), dtype=float)
    matrix.check_format(full_check=True)
    return matrix
