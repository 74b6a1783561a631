"""One bounded cache for everything computed from a graph.

A key holds the graph's fingerprint, so that users can share the value. If a value holds the graph's name or
colours, its key must hold ``exactly(graph)`` instead, or one user's would reach another. If a value holds
words, its key must hold their language.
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
from gcn_core.runtime.offloading import offload

T = TypeVar("T")

MAX_BYTES = 256 * 2**20
_ARRAY_OVERHEAD_BYTES = 100
#: The size of a longer list is judged by its first item.
_MAX_MEASURED_ITEMS = 20


def _estimate_bytes(value: Any) -> int:
    """Estimate the memory that a value keeps alive."""
    if isinstance(value, np.ndarray):
        return value.nbytes + _ARRAY_OVERHEAD_BYTES
    if isinstance(value, Mapping):
        items = list(value.values())  # They are copied, because another thread may add one.
        return sys.getsizeof(value) + sum(map(_estimate_bytes, items))
    if isinstance(value, list | tuple):
        if len(value) > _MAX_MEASURED_ITEMS:
            return sys.getsizeof(value) + len(value) * _estimate_bytes(value[0])
        return sys.getsizeof(value) + sum(map(_estimate_bytes, value))
    if hasattr(value, "__dict__"):
        return _estimate_bytes(vars(value))
    return sys.getsizeof(value)


_cache: LRUCache[Hashable, Any] = LRUCache(MAX_BYTES, getsizeof=_estimate_bytes)
#: For each value that is being computed, the event that is set when its computation ends.
_in_progress: dict[Hashable, threading.Event] = {}
_lock = threading.Lock()


def array_digest(array: np.ndarray | None) -> bytes | None:
    """Return a hash to stand for an array in a key. The limit counts only values, so keys must be small."""
    return None if array is None else hashlib.sha256(array.tobytes()).digest()


def cached(key: Hashable, make: Callable[[], T], heavy: bool = False) -> T:
    """Return the value of ``make``, computed only once for this key even if many users ask at the same time.

    If the computation is ``heavy``, it waits for a worker slot. A page may stop waiting; see `offload`.
    """
    with _lock:
        if key in _cache:
            return _cache[key]
    return offload(key, lambda: _compute_once(key, make, heavy))


def _compute_once(key: Hashable, make: Callable[[], T], heavy: bool) -> T:
    while True:
        with _lock:
            if key in _cache:
                return _cache[key]
            other_thread_finished = _in_progress.get(key)
            if other_thread_finished is None:
                _in_progress[key] = threading.Event()
                break
        with scheduler.slot_released():
            other_thread_finished.wait()
    try:
        with scheduler.worker_slot() if heavy else nullcontext():
            value = make()
        # A value that is larger than the whole cache raises ValueError, and is not stored.
        with _lock, suppress(ValueError):
            _cache[key] = value
        return value
    finally:
        with _lock:
            _in_progress.pop(key).set()
