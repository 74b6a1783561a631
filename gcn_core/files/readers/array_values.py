"""Tell what kind of values an array holds, and turn them into texts."""

from typing import Any

import numpy as np

from gcn_core.graphs.graph import Array

#: Dense or sparse arrays by their names.
Arrays = dict[str, Any]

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
    is_whole = (abs(array) < np.float64(_MAX_EXACT_INTEGER)) & (array == np.floor(array))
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


def name_with_shape(name: str, array: Any) -> str:
    """Return an array's name for a message, such as "x (34×8)"."""
    shape = "×".join(map(str, array.shape)) or "1"
    return f"{name} ({shape})"
