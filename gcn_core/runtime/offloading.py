"""Moves a page's computations to other threads, so that the page can show their progress and stop waiting.

A page waits for each result, so its code reads as if it had computed that itself. Work that is abandoned ends
at its next `checkpoint`. One call into a library cannot be interrupted, and runs to its end unseen.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

from gcn_core.runtime import scheduler
from gcn_core.runtime.memory import Cancelled

T = TypeVar("T")

#: One thread may be finishing work that was abandoned, while the other does what is wanted now.
_THREADS_PER_TAB = 2

#: Computes a value for a page. It takes the value's key, and the function to call.
PageComputer = Callable[[object, Callable[[], Any]], Any]
#: Its attribute ``computer`` is set on a page's own thread. A context variable would pass on to its jobs.
_thread_state = threading.local()


@contextmanager
def offloading_to(computer: PageComputer) -> Iterator[None]:
    """Have `offload` use this function on this thread, during the block."""
    _thread_state.computer = computer
    try:
        yield
    finally:
        _thread_state.computer = None


def offload(key: object, compute: Callable[[], T]) -> T:
    """Return the result of ``compute``, which the page that is being drawn, if any, may stop waiting for."""
    computer = getattr(_thread_state, "computer", None)
    # A slot belongs to its thread. Waiting for another thread while holding one could block all workers.
    if computer is None or scheduler.holds_slot():
        return compute()
    return computer(key, compute)


class Computation:
    """One value that is being computed for a page.

    Attributes
    ----------
    share, status
        What its last `checkpoint` has said: how much is done, and what is under way.
    """

    def __init__(self, key: object, compute: Callable[[], Any], executor: ThreadPoolExecutor) -> None:
        self.key = key
        self.share = 0.0
        self.status = ""
        self._started_at = time.perf_counter()
        self._is_abandoned = False
        context = copy_context()
        context.run(scheduler.progress_reporter.set, self._report)
        self.future: Future[Any] = executor.submit(context.run, compute)

    @property
    def seconds(self) -> float:
        """The time since it was asked for."""
        return time.perf_counter() - self._started_at

    def abandon(self) -> None:
        """Have the work end as soon as it can."""
        self._is_abandoned = True
        self.future.cancel()

    def _report(self, share: float, status: str) -> None:
        if self._is_abandoned:
            raise Cancelled
        self.share = share
        self.status = status


class TabComputations:
    """The computation that one tab's page is waiting for. It outlasts a run of the page that is cut short.

    Attributes
    ----------
    cancelled_key
        The key of the computation that the user has cancelled, which is not started again unasked.
    """

    def __init__(self) -> None:
        self.cancelled_key: object = None
        self._current: Computation | None = None
        self._executor = ThreadPoolExecutor(_THREADS_PER_TAB, thread_name_prefix="gcn-page")

    def start(self, key: object, compute: Callable[[], Any]) -> Computation:
        """Return the computation of this key. Unless that is under way, it takes the place of any other."""
        if self._current is None or self._current.key != key:
            self.abandon()
            self._current = Computation(key, compute, self._executor)
        return self._current

    def abandon(self) -> None:
        """Stop waiting for the current computation, which is over or no longer wanted."""
        if self._current is not None:
            self._current.abandon()
            self._current = None

    def cancel(self) -> None:
        """Abandon the current computation at the user's wish."""
        if self._current is not None:
            self.cancelled_key = self._current.key
        self.abandon()

    def forget_cancellation(self) -> None:
        """Allow the cancelled computation to start again."""
        self.cancelled_key = None
