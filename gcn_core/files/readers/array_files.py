"""The named arrays of an .npy, .npz or .mat file. Nothing is unpickled."""

import io
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.matlab_limits import check_matlab_limits, damaged_matlab_error
from gcn_core.files.readers.parsed import ReadLog, quote_names
from gcn_core.graphs.graph import MAX_NODES, check_size
from gcn_core.text.translation import _, ngettext

_MATLAB_SECONDS = 30


def load_arrays(data: bytes, kind: str, log: ReadLog) -> dict[str, Any]:
    """Dense or sparse. One that has no name is called "array"."""
    if kind == "npy":
        arrays = {"array": _without_pickles(lambda: np.load(io.BytesIO(data), allow_pickle=False))}
    else:
        with np.load(
            io.BytesIO(_from_matlab(data) if kind == "mat" else data), allow_pickle=False
        ) as archive:
            arrays = {name: _without_pickles(partial(archive.get, name)) for name in archive.files}
    if pickled := [name for name, array in arrays.items() if array is None]:
        if len(pickled) == len(arrays):
            raise ExplorerError(
                _(
                    "This file holds Python objects as a pickle, which is never opened. "
                    "Save an array of numbers, or a sparse matrix with scipy.sparse.save_npz."
                )
            )
        log.notices.append(
            ngettext(
                "{names} is a pickle, which is never opened, and was left out.",
                "{names} are pickles, which are never opened, and were left out.",
                len(pickled),
                names=quote_names(pickled),
            )
        )
    arrays = {name: array for name, array in arrays.items() if array is not None}
    for array in arrays.values():
        if not array.nbytes:  # An array that takes no room in the file can still declare any shape.
            check_size(max((array.size, *array.shape)))
    return _with_sparse(arrays)


def _without_pickles(load: Callable[[], Any]) -> Any:
    try:
        return load()
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        return None


def _with_sparse(arrays: dict[str, Any]) -> dict[str, Any]:
    """A sparse matrix is saved as several arrays, whose names share a prefix."""
    for prefix in [name.removesuffix("shape") for name in arrays if name.endswith("shape")]:
        if f"{prefix}data" not in arrays:
            continue
        shape = tuple(map(int, arrays[f"{prefix}shape"]))
        check_size(shape[0])
        if len(shape) != 2 or shape[1] > MAX_NODES:
            raise ExplorerError(_("A sparse matrix has rows, and up to {limit:,} columns.", limit=MAX_NODES))
        known = (
            "data",
            "indices",
            "indptr",
            "row",
            "col",
            "coords",
            "offsets",
            "format",
            "shape",
            "_is_array",
        )
        parts = {part: arrays.pop(prefix + part) for part in known if prefix + part in arrays}
        layout = parts["format"].astype(str).item() if "format" in parts else "csr"
        if "indptr" in parts:
            build = {"csr": sp.csr_array, "csc": sp.csc_array, "bsr": sp.bsr_array}[layout]
            matrix = build((parts["data"], parts["indices"], parts["indptr"]), shape=shape)
            matrix.check_format(full_check=True)  # SciPy's routines trust the indices
        elif "offsets" in parts:
            matrix = sp.dia_array((parts["data"], parts["offsets"]), shape=shape)
        else:
            places = parts["coords"] if "coords" in parts else (parts["row"], parts["col"])
            matrix = sp.coo_array((parts["data"], tuple(places)), shape=shape)
        arrays[prefix.rstrip("_.") or "array"] = sp.csr_array(matrix)
    return arrays


def _from_matlab(data: bytes) -> bytes:
    check_matlab_limits(data)
    command = [sys.executable, "-P", str(Path(__file__).with_name("matlab.py"))]
    try:
        return subprocess.run(
            command, input=data, capture_output=True, check=True, timeout=_MATLAB_SECONDS
        ).stdout
    except subprocess.SubprocessError:
        raise damaged_matlab_error() from None
