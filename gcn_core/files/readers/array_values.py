"""Tell what kind of values an array holds, and turn them into the texts of a grid."""

import math
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, check_table_size
from gcn_core.files.readers.records import is_too_sparse
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

#: From here on, a float no longer holds every whole number.
_MAX_EXACT_INTEGER = 2**53


def holds_text(array: Any) -> bool:
    """Return whether an array holds strings or bytes."""
    return array.dtype.kind in "US"


def holds_reals(array: Any) -> bool:
    """Return whether an array holds booleans, integers or floats."""
    return array.dtype.kind in "biuf"


def holds_integers(array: Array) -> bool:
    """Return whether a dense array holds only whole numbers, even if it stores them as floats."""
    if array.dtype.kind in "biu":
        return True
    if not holds_reals(array):
        return False
    is_whole = (abs(array) < _MAX_EXACT_INTEGER) & (array == np.floor(array))
    return bool(is_whole.all())


def to_texts(array: Array) -> Array:
    """Return a dense array's values as texts, without decimals if all of them are whole numbers."""
    if array.dtype.kind == "S":
        array = np.strings.decode(array)
    if holds_text(array):
        return np.strings.strip(array).astype(object)
    if holds_integers(array):
        array = array.astype(np.int64)
    return array.astype(str).astype(object)


def array_to_grid(array: Any) -> Grid:
    """Return a dense or sparse array as a table. A vector becomes one column."""
    check_table_size(array.shape[0], math.prod(array.shape[1:]))
    if sp.issparse(array):
        return Grid.from_cells(_sparse_to_texts(array))
    return Grid.from_cells(to_texts(array.reshape(len(array), -1)))


def _sparse_to_texts(matrix: Any) -> Array:
    if is_too_sparse(matrix.shape[0] * matrix.shape[1], matrix.nnz):
        raise ExplorerError(
            _(
                "This matrix is too large and sparse to be read as a node table. "
                "Save it in the graph's own .npz or .mat file, under the name “features”."
            )
        )
    entries = matrix.tocoo()
    entries.sum_duplicates()
    # A zero is appended so that it is written like the other values. Millions of cells may share it.
    texts = to_texts(np.append(entries.data, entries.dtype.type(0)))
    cells = np.full(entries.shape, texts[-1:], dtype=object)
    cells[entries.row, entries.col] = texts[:-1]
    return cells
