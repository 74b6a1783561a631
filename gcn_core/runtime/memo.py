"""One bounded cache for everything computed from a graph.

Keys hold its fingerprint, so users can share it. A value that holds the graph's name or colours has `exactly`
in its key instead, or one user's would reach another.
"""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache, cached

T = TypeVar("T")

MAX_BYTES = 256 * 2**20


def _size(value: Any) -> int:
    """Roughly the bytes that a value keeps alive. Long lists are judged by their first item."""
    if isinstance(value, np.ndarray):
        return value.nbytes + 100
    if isinstance(value, Mapping):
        return sys.getsizeof(value) + sum(map(_size, value.values()))
    if isinstance(value, list | tuple):
        items = len(value) * _size(value[0]) if len(value) > 20 else sum(map(_size, value))
        return sys.getsizeof(value) + items
    return _size(vars(value)) if hasattr(value, "__dict__") else sys.getsizeof(value)


@cached(LRUCache(MAX_BYTES, getsizeof=_size), key=lambda key, make: key, condition=threading.Condition())
def _cached(key: Hashable, make: Callable[[], Any]) -> Any:
    return make()


def remember(key: Hashable, make: Callable[[], T]) -> T:
    """What ``make`` returns, computed once for this key even if many users ask at the same time."""
    return _cached(key, make)
