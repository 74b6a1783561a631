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


def plain_arrays(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Structs give their fields, and a sparse matrix its parts, named as `scipy.sparse.save_npz` would."""
    if isinstance(value, dict):
        fields = {key: each for key, each in value.items() if not key.startswith("__")}
        for key, each in fields.items():
            alone = len(fields) == 1 and isinstance(each, dict)  # its name tells nothing apart
            yield from plain_arrays(name if alone else f"{name}.{key}".lstrip("."), each)
    elif sp.issparse(value):
        value.check_format(full_check=True)
        entries = value.tocoo()
        yield from ((f"{name}_{part}", getattr(entries, part)) for part in ("row", "col", "data", "shape"))
    else:
        array = np.asarray(value if isinstance(value, np.ndarray) else str(value))
        is_text = array.dtype == object and all(isinstance(cell, str) for cell in array.flat)
        yield name, array.astype(str) if is_text else np.array("") if array.dtype.hasobject else array


if __name__ == "__main__":
    variables = scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()), simplify_cells=True, spmatrix=False)
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **dict(plain_arrays("", variables)))
    sys.stdout.buffer.write(packed.getvalue())
