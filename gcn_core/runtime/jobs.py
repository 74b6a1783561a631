"""Background jobs: iterators that a thread advances step by step, whenever the scheduler gives it a slot."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import copy_context
from typing import Any, Generic, TypeVar
from weakref import WeakSet

from gcn_core.errors import ExplorerError
from gcn_core.runtime import memory, scheduler
from gcn_core.runtime.torch_import import guard_torch_import
from gcn_core.text.translation import _

T = TypeVar("T")

#: A job has priority until it has something to show, but for no longer than this.
_PRIORITY_SECONDS = 0.5
_POLL_SECONDS = 0.01
_lock = threading.RLock()
_all_jobs: WeakSet["Job[Any]"] = WeakSet()

# Any job may be the first to import torch, while other jobs and pages go on.
guard_torch_import()


class Job(Generic[T]):
    """Advances an iterator in the background, on behalf of the user who created it and in their language.

    A new job is paused.

    Attributes
    ----------
    latest
        The last value that the iterator has yielded.
    error
        A message for the user if the iterator has failed.
    done
        Whether the iterator has ended, failed or been cancelled.
    """

    def __init__(self, steps: Iterator[T]) -> None:
        self.latest: T | None = None
        self.error = ""
        self.done = False
        self._steps = steps
        self._allowed_steps = 0.0
        self._request: scheduler.SlotRequest | None = None
        self._context = copy_context()
        # The job outlives the page that it would report its progress to.
        self._context.run(scheduler.progress_reporter.set, None)
        with _lock:
            _all_jobs.add(self)

    @property
    def busy(self) -> bool:
        """Whether the job is running or waiting to run."""
        return self._request is not None

    @property
    def queue_position(self) -> int:
        """Its position in the queue for memory or for a worker slot, from 1, or 0 if it is not waiting."""
        request = self._request
        if request is None:
            return 0
        return memory.queue_position_of(self) or request.queue_position

    @property
    def waits_for_memory(self) -> bool:
        """Whether the job is in the queue for memory."""
        return memory.queue_position_of(self) > 0

    def play(self) -> None:
        """Let the job run to its end."""
        self.allow_steps(math.inf)

    def pause(self) -> None:
        """Stop the job after its current step."""
        self.allow_steps(0)

    def allow_steps(self, steps: float) -> None:
        """Let the job take this many more steps, in place of any that were allowed before."""
        with _lock:
            self._allowed_steps = 0 if self.done else steps
            if self._allowed_steps > 0 and self._request is None:
                self._start_thread()

    def cancel(self) -> None:
        """Drop the work where it stands."""
        with _lock:
            self.done = True
            self._allowed_steps = 0
            self._steps = iter(())

    def wait(self, seconds: float) -> None:
        """Block until the job is no longer busy, but for no longer than this."""
        wait_while(lambda: self.busy, seconds)

    def _start_thread(self) -> None:
        user = self._context.get(scheduler.current_user)
        self._request = scheduler.SlotRequest(_PRIORITY_SECONDS, user)
        context = self._context.copy()
        threading.Thread(target=context.run, args=[self._run, self._request], name="gcn-job").start()

    def _run(self, request: scheduler.SlotRequest) -> None:
        memory.current_job.set(self)
        with scheduler.worker_slot(request):
            while self._claim_step():
                self._advance()
                request.end_priority()
                if self._allowed_steps > 0:
                    scheduler.checkpoint()

    def _claim_step(self) -> bool:
        """Use up one of the allowed steps. If none is left, mark the job as idle and return False."""
        with _lock:
            if self._allowed_steps < 1:
                self._request = None
                return False
            self._allowed_steps -= 1
            return True

    def _advance(self) -> None:
        try:
            self.latest = next(self._steps)
            return
        except (StopIteration, memory.Cancelled):
            pass
        except ExplorerError as error:
            self.error = str(error)
        except Exception as error:  # A background thread has no page to raise it on.
            logging.getLogger(__name__).exception("A background job failed")
            detail = str(error) or type(error).__name__
            self.error = _("The work stopped unexpectedly: {detail}", detail=detail)
        self.cancel()


def wait_while(is_busy: Callable[[], bool], seconds: float) -> None:
    """Block while ``is_busy`` returns true, but for no longer than this."""
    deadline = time.perf_counter() + seconds
    while is_busy() and time.perf_counter() < deadline:
        time.sleep(_POLL_SECONDS)


def cancel_all() -> None:
    """Cancel every job, as when the server is shutting down."""
    with _lock:
        for job in list(_all_jobs):
            job.cancel()
