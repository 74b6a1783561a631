"""Check the sizes and the nesting that a .mat file declares, before SciPy allocates anything for them.

After a header, the file is a series of elements. Each starts with a tag of 8 bytes: its type and its length.
An element of the type "matrix" holds further elements: its flags, its dimensions, its name and its contents.
"""

import math
import struct
import zlib

from gcn_core.errors import ExplorerError
from gcn_core.files.nesting import check_depth
from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.files.readers.unpacking import check_unpacked_size
from gcn_core.text.translation import _

_HEADER_BYTES = 128
_TAG_BYTES = 8
_MATRIX_TYPE = 14
_COMPRESSED_TYPE = 15
_INTEGER_TYPES = (5, 6)
_SPARSE_CLASS = 5
#: SciPy refuses an array with more dimensions.
_MAX_DIMENSIONS = 32


def damaged_matlab_error() -> ExplorerError:
    """Return the error for a .mat file that cannot be read."""
    return ExplorerError(_("This MATLAB file is damaged: its variables could not be read."))


def check_matlab_limits(data: bytes) -> None:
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
        raise damaged_matlab_error()
