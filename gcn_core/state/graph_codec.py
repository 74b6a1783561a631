"""A graph and its positions as the content of a record.

Both formats are sparse and go field by field. A graph file of Cora with named features would take 80 MB.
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

_TEXT_FIELDS = ("ids", "directed", "feature_names", "classes", "attributes", "name", "colours")
_MATRICES = ("adjacency", "features")
_CSR_PARTS = ("data", "indices", "indptr", "shape")
_HEADER = "graph.json"
#: More than any file that can be loaded unpacks to: 50 MB of one-byte features take 600 MB as CSR.
_MAX_UNPACKED = 900 * 2**20


def write_arrays(drawing: Drawing) -> bytes:
    """Format 2: a ZIP of NumPy arrays, with all text in one JSON file."""
    graph = drawing.graph
    arrays = {"labels": graph.labels, "split": graph.split, "positions": drawing.positions}
    for name in _MATRICES:
        if (matrix := getattr(graph, name)) is not None:
            arrays |= {f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in _CSR_PARTS}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_HEADER, json.dumps({name: getattr(graph, name) for name in _TEXT_FIELDS}))
        for name, array in arrays.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w") as file:
                    np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def read_arrays(content: bytes) -> Drawing:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
            raise TooLargeError
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        fields = json.loads(arrays[_HEADER])
        fields |= {name: arrays.get(name) for name in ("labels", "split", "positions")}
        for name in _MATRICES:
            is_there = f"{name}.data" in arrays
            fields[name] = {part: arrays[f"{name}.{part}"] for part in _CSR_PARTS} if is_there else None
    return _drawing(fields)


def read_packed_json(content: bytes) -> Drawing:
    """Format 1, which released versions kept in the browser."""
    return _drawing(_with_savable_text(json.loads(inflate(content.decode()))))


def _with_savable_text(fields: dict[str, Any]) -> dict[str, Any]:
    """A graph that the first release stored may hold control characters, which `Graph` refuses."""
    names = {key: escape_unsavable_names(fields[key]) for key in ("ids", "feature_names", "classes")}
    keys = escape_unsavable_names(list(fields["attributes"]))
    columns = map(escape_unsavable_names, fields["attributes"].values())
    colours = {escape_unsavable(name): number for name, number in fields.get("colours", {}).items()}
    return fields | names | {"attributes": dict(zip(keys, columns, strict=True)), "colours": colours}


def _drawing(fields: dict[str, Any]) -> Drawing:
    positions = fields.pop("positions")
    fields |= {name: tuple(fields[name]) for name in ("ids", "feature_names", "classes")}
    fields |= {name: _matrix(fields[name]) for name in _MATRICES}
    fields["attributes"] = {name: tuple(column) for name, column in fields["attributes"].items()}
    graph = Graph(**fields)
    return Drawing(graph, None if positions is None else np.array(positions, float).reshape(-1, 2))


def _matrix(parts: dict[str, Any] | None) -> sp.csr_array | None:
    if parts is None:
        return None
    matrix = sp.csr_array((parts["data"], parts["indices"], parts["indptr"]), tuple(parts["shape"]), float)
    matrix.check_format(full_check=True)
    return matrix
