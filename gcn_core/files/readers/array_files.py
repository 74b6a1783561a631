"""Load the named arrays of an .npy, .npz or .mat file. Nothing is ever unpickled."""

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
from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.unpacking import Container
from gcn_core.files.readers.vocabulary import SPARSE_PARTS
from gcn_core.graphs.graph import MAX_NODES, Array, check_size
from gcn_core.text.translation import _

_MATLAB_TIMEOUT_SECONDS = 30


def load_arrays(data: bytes, container: Container, log: ReadLog) -> dict[str, Any]:
    """Return a file's dense and sparse arrays by their names. One that has no name is called "array"."""
    if container == "npy":
        loaded = {"array": _load_unless_pickled(partial(np.load, io.BytesIO(data), allow_pickle=False))}
    else:
        npz = _matlab_to_npz(data) if container == "mat" else data
        with np.load(io.BytesIO(npz), allow_pickle=False) as archive:
            loaded = {name: _load_unless_pickled(partial(archive.get, name)) for name in archive.files}
    arrays = {name: array for name, array in loaded.items() if array is not None}
    pickles = [name for name in loaded if name not in arrays]
    reason = _("An array of objects is a pickle, which is never opened. Save arrays of numbers instead.")
    if pickles and not arrays:
        raise ExplorerError(reason)
    notice_left_out(pickles, log, reason)
    for array in arrays.values():
        if not array.nbytes:  # An array that takes no room in the file can still declare any shape.
            check_size(max((array.size, *array.shape)))
    _join_sparse_parts(arrays)
    return arrays


def _load_unless_pickled(load: Callable[[], Any]) -> Any:
    try:
        return load()
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise ExplorerError(_("This NumPy file is damaged. It may have been cut short.")) from error
        return None


def _join_sparse_parts(arrays: dict[str, Any]) -> None:
    """Replace the arrays that store one sparse matrix, whose names share a prefix, by that matrix."""
    prefixes = [name.removesuffix("shape") for name in arrays if name.endswith("shape")]
    for prefix in prefixes:
        if f"{prefix}data" not in arrays:
            continue
        shape = tuple(map(int, arrays[f"{prefix}shape"]))
        check_size(shape[0])
        if len(shape) != 2 or shape[1] > MAX_NODES:
            raise ExplorerError(_("A sparse matrix has rows, and up to {limit:,} columns.", limit=MAX_NODES))
        parts = {part: arrays.pop(prefix + part) for part in SPARSE_PARTS.split() if prefix + part in arrays}
        arrays[prefix.rstrip("_.") or "array"] = _build_sparse(parts)


def _build_sparse(parts: dict[str, Array]) -> sp.csr_array:
    """Load a sparse matrix through SciPy. Research code stores its parts without naming the layout."""
    npz = io.BytesIO()
    np.savez(npz, allow_pickle=False, **{"format": np.array("csr" if "indptr" in parts else "coo")} | parts)
    matrix = sp.load_npz(io.BytesIO(npz.getvalue()))
    if "indptr" in parts:
        matrix.check_format(full_check=True)  # SciPy's routines trust the indices.
    return sp.csr_array(matrix)


def _matlab_to_npz(data: bytes) -> bytes:
    check_matlab_limits(data)
    # -P keeps this folder off the import path, where numbers.py would hide the standard library's module.
    command = [sys.executable, "-P", str(Path(__file__).with_name("matlab.py"))]
    try:
        process = subprocess.run(
            command, input=data, capture_output=True, check=True, timeout=_MATLAB_TIMEOUT_SECONDS
        )
    except subprocess.SubprocessError:
        raise damaged_matlab_error() from None
    return process.stdout
