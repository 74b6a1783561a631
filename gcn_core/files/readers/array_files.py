"""Load the named arrays of an .npy, .npz or .mat file. Nothing is ever unpickled.

The sizes and the nesting that a .mat file declares are checked before SciPy allocates anything for them.
After a header, it is a series of elements. Each starts with a tag of 8 bytes: its type and its length.
An element of the type "matrix" holds further elements: its flags, its dimensions, its name and its contents.
"""

import io
import math
import struct
import subprocess
import sys
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.nesting import check_depth
from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.unpacking import Container, check_unpacked_size
from gcn_core.files.readers.vocabulary import SPARSE_PARTS
from gcn_core.graphs.graph import MAX_NODES, check_size
from gcn_core.text.translation import _

_MATLAB_TIMEOUT_SECONDS = 30
# These describe the elements of a .mat file.
_HEADER_BYTES = 128
_TAG_BYTES = 8
_MATRIX_TYPE = 14
_COMPRESSED_TYPE = 15
_INTEGER_TYPES = (5, 6)
_SPARSE_CLASS = 5
#: SciPy refuses an array with more dimensions.
_MAX_DIMENSIONS = 32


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
        arrays[prefix.rstrip("_.") or "array"] = _build_sparse(parts | {"shape": shape})


def _build_sparse(parts: dict[str, Any]) -> sp.csr_array:
    """Load a sparse matrix through SciPy. Research code stores its parts without naming the layout."""
    npz = io.BytesIO()
    np.savez(npz, allow_pickle=False, **{"format": np.array("csr" if "indptr" in parts else "coo")} | parts)
    matrix = sp.load_npz(io.BytesIO(npz.getvalue()))
    if "indptr" in parts:
        matrix.check_format(full_check=True)  # SciPy's routines trust the indices.
    return sp.csr_array(matrix)


def _matlab_to_npz(data: bytes) -> bytes:
    _check_matlab_limits(data)
    # -P keeps this folder off the import path, where numbers.py would hide the standard library's module.
    command = [sys.executable, "-P", str(Path(__file__).with_name("matlab.py"))]
    try:
        process = subprocess.run(
            command, input=data, capture_output=True, check=True, timeout=_MATLAB_TIMEOUT_SECONDS
        )
    except subprocess.SubprocessError:
        raise _damaged_matlab_error() from None
    return process.stdout


def _damaged_matlab_error() -> ExplorerError:
    return ExplorerError(_("This MATLAB file is damaged: its variables could not be read."))


def _check_matlab_limits(data: bytes) -> None:
    """Refuse a file that unpacks to too much, is nested too deeply, or declares more than it holds."""
    endian_mark = data[_HEADER_BYTES - 2 : _HEADER_BYTES]
    byte_order = "<" if endian_mark == b"IM" else ">"
    offset = _HEADER_BYTES
    unpacked_bytes = 0
    while offset + _TAG_BYTES <= len(data):
        element_type, length = struct.unpack_from(f"{byte_order}II", data, offset)
        variable = data[offset : offset + _TAG_BYTES + length]
        offset += len(variable)
        if element_type == _COMPRESSED_TYPE:
            variable = zlib.decompressobj().decompress(variable[_TAG_BYTES:], MAX_BYTES + 1)
        unpacked_bytes += len(variable)
        check_unpacked_size(unpacked_bytes)
        _check_variable(variable, byte_order)


def _check_variable(variable: bytes, byte_order: str) -> None:
    offset = 0
    ends_of_open_matrices: list[int] = []
    while offset + _TAG_BYTES <= len(variable):
        while ends_of_open_matrices and ends_of_open_matrices[-1] <= offset:
            ends_of_open_matrices.pop()
        element_type, length = struct.unpack_from(f"{byte_order}II", variable, offset)
        offset += _TAG_BYTES
        is_small = element_type >> 16  # A small element holds its contents inside its tag.
        if element_type == _MATRIX_TYPE:
            end = min(offset + length, len(variable))
            ends_of_open_matrices.append(end)
            check_depth(len(ends_of_open_matrices))
            _check_dimensions(memoryview(variable)[offset:end], byte_order)
        elif not is_small:
            padding = -length % _TAG_BYTES
            offset += length + padding


def _check_dimensions(matrix: memoryview, byte_order: str) -> None:
    """Refuse a dense array with more entries than bytes, because each entry takes at least one."""
    # The array's flags stand between their own tag and 4 unused bytes. The tag of the dimensions follows.
    opening = struct.Struct(f"{byte_order}8xI4xII")
    if len(matrix) < opening.size:
        return
    flags, element_type, length = opening.unpack_from(matrix)
    array_class = flags & 0xFF
    if array_class == _SPARSE_CLASS or element_type not in _INTEGER_TYPES:
        return
    count = min(length // 4, _MAX_DIMENSIONS)
    dimensions = struct.unpack_from(f"{byte_order}{count}I", matrix, opening.size)
    if math.prod(dimensions) > len(matrix):
        raise _damaged_matlab_error()
