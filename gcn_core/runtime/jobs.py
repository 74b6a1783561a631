"""Work that runs behind the page, a step at a time, when it is its turn."""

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

#: A job goes first until it has something to show, but for no more seconds than these.
_HEAD_START = 0.5
_lock = threading.RLock()
_all: WeakSet["Job[Any]"] = WeakSet()

# Any job may be the first to import torch, while other jobs and pages go on.
guard_torch_import()


class Job(Generic[T]):
    """Advances an iterator on request, for whoever made it and in their language."""

    def __init__(self, steps: Iterator[T]) -> None:
        self.latest: T | None = None
        self.error = ""
        self.done = False
        self._steps, self._allowed = steps, 0.0
        self._ticket: scheduler.SlotRequest | None = None
        self._context = copy_context()
        self._context.run(
            scheduler.progress_reporter.set, None
        )  # it outlives the page that it would report to
        with _lock:
            _all.add(self)

    @property
    def busy(self) -> bool:
        """Running, or waiting for its turn."""
        return self._ticket is not None

    @property
    def queue_position(self) -> int:
        """Its place in the queue for memory or for a seat, from 1; or 0 if it is not waiting."""
        ticket = self._ticket
        if ticket is None:
            return 0
        return memory.place_of(self) or ticket.queue_position

    @property
    def waits_for_memory(self) -> bool:
        return memory.place_of(self) > 0

    def play(self) -> None:
        self.allow_steps(math.inf)

    def pause(self) -> None:
        self.allow_steps(0)

    def allow_steps(self, steps: float) -> None:
        """So many more, in place of all that were allowed before."""
        with _lock:
            self._allowed = 0 if self.done else steps
            if self._allowed > 0 and self._ticket is None:
                self._ticket = scheduler.SlotRequest(_HEAD_START, self._context.get(scheduler.current_user))
                threading.Thread(
                    target=self._context.copy().run, args=[self._run, self._ticket], name="gcn-job"
                ).start()

    def cancel(self) -> None:
        """Drop the work where it stands."""
        with _lock:
            self.done, self._allowed, self._steps = True, 0, iter(())

    def wait(self, seconds: float) -> None:
        wait_while(lambda: self.busy, seconds)

    def _run(self, ticket: scheduler.SlotRequest) -> None:
        memory.current_job.set(self)
        with scheduler.worker_slot(ticket):
            while self._may_go_on():
                self._advance()
                ticket.end_head_start()
                if self._allowed > 0:
                    scheduler.checkpoint()

    def _may_go_on(self) -> bool:
        with _lock:
            if self._allowed < 1:
                self._ticket = None
                return False
            self._allowed -= 1
            return True

    def _advance(self) -> None:
        try:
            self.latest = next(self._steps)
            return
        except (StopIteration, memory.Cancelled):
            pass
        except ExplorerError as error:
            self.error = str(error)
        except Exception as error:  # a worker has no page to raise it on
            logging.getLogger(__name__).exception("A background job failed")
            self.error = _(
                "The work stopped unexpectedly: {detail}", detail=str(error) or type(error).__name__
            )
        self.cancel()


def wait_while(is_busy: Callable[[], bool], seconds: float) -> None:
    deadline = time.perf_counter() + seconds
    while is_busy() and time.perf_counter() < deadline:
        time.sleep(0.01)


def cancel_all() -> None:
    """For a server that is shutting down."""
    with _lock:
        for job in list(_all):
            job.cancel()
