"""How busy the server is with its users' clicks, so that work which nobody waits for can give way."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from gcn_core.runtime import scheduler

#: The server is busy if this many page runs began within this many seconds, as they do in a class.
_BUSY_RUNS = 20
_BUSY_SECONDS = 3.0

_start_times: deque[float] = deque(maxlen=_BUSY_RUNS)
_unfinished_runs: set[object] = set()


@contextmanager
def page_run() -> Iterator[None]:
    """Count the block as a page run. It should include the wait for the run's turn."""
    run = object()
    _start_times.append(time.monotonic())
    _unfinished_runs.add(run)
    try:
        yield
    finally:
        _unfinished_runs.remove(run)


def is_idle() -> bool:
    """Return whether neither a page nor a job is running, or waiting to run."""
    return not _unfinished_runs and scheduler.is_idle()


def is_busy() -> bool:
    """Return whether pages have lately run so often that the next click cannot be far off."""
    return len(_start_times) == _BUSY_RUNS and time.monotonic() - _start_times[0] < _BUSY_SECONDS
