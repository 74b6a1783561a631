"""One bounded cache for everything computed from a graph.

Keys hold its fingerprint, so users can share it. A value that holds the graph's name or colours has `exactly`
in its key instead, or one user's would reach another.
One that holds words has their language.
"""

import hashlib
import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from contextlib import nullcontext, suppress
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from gcn_core.runtime import scheduler

T = TypeVar("T")

MAX_BYTES = 256 * 2**20


def _size(value: Any) -> int:
    """Roughly the bytes that a value keeps alive. Long lists are judged by their first item."""
    if isinstance(value, np.ndarray):
        return value.nbytes + 100
    if isinstance(value, Mapping):
        return sys.getsizeof(value) + sum(map(_size, list(value.values())))  # another thread may add one
    if isinstance(value, list | tuple):
        items = len(value) * _size(value[0]) if len(value) > 20 else sum(map(_size, value))
        return sys.getsizeof(value) + items
    return _size(vars(value)) if hasattr(value, "__dict__") else sys.getsizeof(value)


_cache: LRUCache[Hashable, Any] = LRUCache(MAX_BYTES, getsizeof=_size)
_under_way: dict[Hashable, threading.Event] = {}
_lock = threading.Lock()


def array_digest(array: np.ndarray | None) -> bytes | None:
    """For a key. The limit counts only values, so keys must be small."""
    return None if array is None else hashlib.sha256(array.tobytes()).digest()


def cached(key: Hashable, make: Callable[[], T], heavy: bool = False) -> T:
    """What ``make`` returns, computed once for this key even if many users ask at the same time.

    What is ``heavy`` waits for its turn.
    """
    while True:
        with _lock:
            if key in _cache:
                return _cache[key]
            if (other := _under_way.get(key)) is None:
                _under_way[key] = threading.Event()
                break
        with scheduler.slot_released():
            other.wait()
    try:
        with scheduler.worker_slot() if heavy else nullcontext():
            value = make()
        with _lock, suppress(ValueError):  # it is larger than the whole cache
            _cache[key] = value
        return value
    finally:
        with _lock:
            _under_way.pop(key).set()
