"""Work that runs behind the page, a step at a time, in one bounded pool that all users share."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from gcn_core.errors import ExplorerError
from gcn_core.text.translation import _

T = TypeVar("T")

WORKERS = 4
#: After this long a job goes to the back of the queue, so that an hour's experiment holds nobody up.
_TURN_SECONDS = 5

_pool = ThreadPoolExecutor(WORKERS, "gcn-job")
_lock = threading.RLock()
_waiting: list["Job[Any]"] = []
_all: WeakSet["Job[Any]"] = WeakSet()


class Job(Generic[T]):
    """Advances an iterator on request. A paused job holds no worker.

    ``work`` is given a function that says whether the user has asked it to wrap up.
    """

    def __init__(self, work: Callable[[Callable[[], bool]], Iterator[T]]) -> None:
        self.latest: T | None = None
        self.error = ""
        self.done = False
        #: The most steps a second.
        self.pace = math.inf
        self._steps: Iterator[T] = work(lambda: self._ending)
        #: It speaks the language of whoever started it.
        self._context = copy_context()
        self._allowed = 0.0
        self._ending = self._has_worker = False
        with _lock:
            _all.add(self)

    @property
    def busy(self) -> bool:
        """Running, or waiting for a worker."""
        return self._has_worker

    @property
    def playing(self) -> bool:
        return self._allowed == math.inf and not self.done

    @property
    def place(self) -> int:
        """Its place in the queue, from 1; or 0 if it is not waiting."""
        with _lock:
            return _waiting.index(self) + 1 if self in _waiting else 0

    def play(self) -> None:
        self._allow(math.inf)

    def pause(self) -> None:
        self._allow(0)

    def step(self) -> None:
        with _lock:
            self._allow(1 if self.playing else self._allowed + 1)

    def stop(self) -> None:
        """Let the work wrap up with what it has."""
        self._ending = True
        self.play()

    def cancel(self) -> None:
        """Drop the work where it stands."""
        with _lock:
            self.done, self._allowed, self._steps = True, 0, iter(())

    def wait(self, seconds: float) -> None:
        """Until it has no more to do for now, or the time is up."""
        deadline = time.perf_counter() + seconds
        while self.busy and time.perf_counter() < deadline:
            time.sleep(0.005)

    def _allow(self, steps: float) -> None:
        with _lock:
            self._allowed = 0 if self.done else steps
            if self._allowed and not self._has_worker:
                self._has_worker = True
                _waiting.append(self)
                _pool.submit(self._run)

    def _run(self) -> None:
        with _lock:
            _waiting.remove(self)
        began = start = time.perf_counter()
        while True:
            with _lock:
                if self._allowed < 1 or (_waiting and start - began > _TURN_SECONDS):
                    self._has_worker = False
                    self._allow(self._allowed)
                    return
                self._allowed -= 1
            start = time.perf_counter()
            self._context.run(self._advance)
            if self.playing and not self._ending:
                time.sleep(max(0, 1 / self.pace - (time.perf_counter() - start)))

    def _advance(self) -> None:
        try:
            self.latest = next(self._steps)
            return
        except StopIteration:
            pass
        except ExplorerError as error:
            self.error = str(error)
        except Exception as error:  # a worker has no page to raise it on
            logging.getLogger(__name__).exception("A background job failed")
            self.error = _(
                "The work stopped unexpectedly: {detail}", detail=str(error) or type(error).__name__
            )
        self.cancel()


def cancel_all() -> None:
    """For a server that is shutting down."""
    with _lock:
        for job in list(_all):
            job.cancel()
