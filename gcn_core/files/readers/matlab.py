"""A program that turns a .mat file on its input into an .npz file on its output.

It is a process of its own because SciPy's reader can crash or hang on a damaged file.
"""

import io
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp


def flatten_variable(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Yield the plain arrays of a MATLAB variable, each with its name.

    A struct gives its fields. A sparse matrix gives its parts, named as `scipy.sparse.save_npz` would.
    """
    if isinstance(value, dict):
        fields = {key: field for key, field in value.items() if not key.startswith("__")}
        for key, field in fields.items():
            is_only_struct = len(fields) == 1 and isinstance(field, dict)  # Its name tells nothing apart.
            field_name = name if is_only_struct else f"{name}.{key}".lstrip(".")
            yield from flatten_variable(field_name, field)
    elif sp.issparse(value):
        value.check_format(full_check=True)
        entries = value.tocoo()
        for part in ("row", "col", "data", "shape"):
            yield f"{name}_{part}", getattr(entries, part)
    else:
        yield name, _without_objects(value)


def _without_objects(value: Any) -> np.ndarray:
    """Return an array that needs no pickle. Cells that are not all text become one empty text."""
    array = np.asarray(value if isinstance(value, np.ndarray) else str(value))
    if array.dtype == object and all(isinstance(cell, str) for cell in array.flat):
        return array.astype(str)
    if array.dtype.hasobject:
        return np.array("")
    return array


if __name__ == "__main__":
    variables = scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()), simplify_cells=True, spmatrix=False)
    npz = io.BytesIO()
    np.savez(npz, allow_pickle=False, **dict(flatten_variable("", variables)))
    sys.stdout.buffer.write(npz.getvalue())
