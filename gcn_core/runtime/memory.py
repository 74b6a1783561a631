"""One memory budget for the models of all users: those that train, are paused, or are kept afterwards.

Work reserves its estimated peak before it allocates anything, and waits in a queue until that fits. A quarter
of the budget is for small work only, so that a large model never holds up a class. When the work at the head
of the queue needs room, memory that has been idle for a while is taken back from its owners.

There is no deadlock as long as no work asks for a second reservation while it holds one that cannot be taken
back. Work that waits for memory gives up its worker slot meanwhile.
"""

import ctypes
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Protocol, Self
from weakref import WeakSet

from gcn_core.errors import ExplorerError
from gcn_core.runtime import scheduler
from gcn_core.text.translation import _

GB = 2**30
BUDGET_VARIABLE = "GCN_EXPLORER_MEMORY_GB"
#: Memory that has been used within so many seconds is not taken back.
IDLE_SECONDS = 10.0
_DEFAULT_BUDGET = 4 * GB
_MAX_SMALL_WORK_BYTES = GB // 4
_POLL_SECONDS = 0.05
#: After smaller work, handing memory back to the system would cost more time than it is worth.
_MIN_TRIMMED_BYTES = GB // 16
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class OwningJob(Protocol):
    """The background job that some work belongs to."""

    done: bool

    @property
    def busy(self) -> bool:
        """Whether the job is running or waiting to run."""


class Cancelled(Exception):
    """The job was cancelled while its work was waiting or catching up."""


#: The job that this thread is advancing. It is None in a page's run and in a user's own program.
current_job: ContextVar[OwningJob | None] = ContextVar("current_job", default=None)


@cache
def budget() -> int:
    """Return the bytes that all reservations may add up to: by default 4 GB, or half the memory if less."""
    setting = os.environ.get(BUDGET_VARIABLE)
    if not setting:
        return int(min(_DEFAULT_BUDGET, _machine_memory() / 2))
    with suppress(ValueError, OverflowError):
        if float(setting) > 0:
            return int(float(setting) * GB)
    raise ExplorerError(_("{variable} must be a positive number of gigabytes.", variable=BUDGET_VARIABLE))


def _machine_memory() -> float:
    """Return the physical memory or the container's limit, or infinity if the system reports neither."""
    limits = [math.inf]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            limits.append(int(Path(path).read_text(encoding="ascii")))
    return min(limit for limit in limits if limit > 0)


def _share_for_small_work() -> int:
    return budget() // 4


def largest_reservation() -> int:
    """Return the most bytes that one reservation can get."""
    return budget() - _share_for_small_work()


def is_large(size: int) -> bool:
    """Return whether work of so many bytes must be started with a button, and not just by opening a page."""
    return size > min(_MAX_SMALL_WORK_BYTES, _share_for_small_work())


def refuse_if_too_large(size: int) -> None:
    """Raise an error for the user if work of so many bytes could never fit into the budget."""
    if size > largest_reservation():
        raise ExplorerError(
            _(
                "This model would need about {needed:.1f} GB, and {available:.1f} GB are "
                "available to it. Use fewer layers or a smaller hidden width.",
                needed=size / GB,
                available=largest_reservation() / GB,
            )
        )


def raise_if_cancelled() -> None:
    """Raise `Cancelled` if the job that this thread is advancing has been cancelled."""
    job = current_job.get()
    if job is not None and job.done:
        raise Cancelled


class Reservation:
    """A part of the budget. It ends with `release`, at the end of a ``with`` block, or when it is collected.

    Parameters
    ----------
    size
        The bytes to reserve.
    evict
        Frees the memory and releases the reservation. It is called from another user's thread.
    in_use
        Returns whether the memory is needed right now. By default it always is.
    """

    def __init__(
        self, size: int, evict: Callable[[], None] = lambda: None, in_use: Callable[[], bool] = lambda: True
    ) -> None:
        self.size = size
        self.evict = evict
        self._in_use = in_use
        self.job = current_job.get()
        self.touch()

    def touch(self) -> None:
        """Note that the memory has just been used."""
        self._last_used = time.monotonic()

    @property
    def is_idle(self) -> bool:
        """Whether the memory may be taken back."""
        return time.monotonic() - self._last_used >= IDLE_SECONDS and not self._in_use()

    def acquire(self) -> None:
        """Wait until there is room. What could never fit is refused at once."""
        refuse_if_too_large(self.size)
        with _lock:
            _waiting.append(self)
        try:
            if not self._try_to_acquire():
                with scheduler.slot_released():
                    self._wait()
        except BaseException:
            self.release()
            raise
        self.touch()

    def record(self, size: int) -> None:
        """Count memory that is allocated already, such as a result, without waiting."""
        with _lock:
            self.size = size
            _held.add(self)
        self.touch()

    def release(self) -> None:
        """Give the memory back to the budget, or leave the queue."""
        if self.size > _MIN_TRIMMED_BYTES and self in _held:
            _trim_heap()
        with _lock:
            _held.discard(self)
            if self in _waiting:
                _waiting.remove(self)

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def _wait(self) -> None:
        while not self._try_to_acquire():
            raise_if_cancelled()
            self._evict_idle()
            report = scheduler.progress_reporter.get()
            if report is not None:  # A page is waiting, and shows this in its progress bar.
                report(0.0, waiting_message(self._queue_position()))
            time.sleep(_POLL_SECONDS)

    def _queue_position(self) -> int:
        """Return its position, counted from 1. Large and small work each have a queue of their own."""
        with _lock:
            queue = [other for other in _waiting if is_large(other.size) == is_large(self.size)]
            return queue.index(self) + 1

    def _try_to_acquire(self) -> bool:
        with _lock:
            if self._queue_position() > 1 or not self._fits_beside(_held):
                return False
            _waiting.remove(self)
            _held.add(self)
            return True

    def _fits_beside(self, others: Iterable["Reservation"]) -> bool:
        sizes = [self.size, *(other.size for other in others)]
        if sum(sizes) > budget():
            return False
        large_total = sum(size for size in sizes if is_large(size))
        if is_large(self.size):
            return large_total <= largest_reservation()
        # Small work passes large work only within its own share, or the large work might wait for ever.
        large_is_waiting = any(is_large(other.size) for other in _waiting)
        small_total = sum(sizes) - large_total
        return not large_is_waiting or small_total <= _share_for_small_work()

    def _evict_idle(self) -> None:
        """Evict as few idle reservations as will make room, and none if all of them would not be enough."""
        with _lock:
            held = list(_held)
        # The owners have locks of their own, so their callbacks are called outside this module's lock.
        idle = [other for other in held if other.is_idle]
        idle.sort(key=lambda other: other.size)
        staying = [other for other in held if other not in idle]
        to_evict = []
        with _lock:
            if self._queue_position() > 1 or not self._fits_beside(staying):
                return
            for other in idle:
                if self._fits_beside([*staying, other]):
                    staying.append(other)
                else:
                    to_evict.append(other)
        for other in to_evict:
            other.evict()


#: It is re-entrant because the garbage collector may end a generator, and so a reservation, at any point.
_lock = threading.RLock()
_waiting: list[Reservation] = []
_held: WeakSet[Reservation] = WeakSet()


def _trim_heap() -> None:
    """Return freed memory to the system.

    Otherwise glibc keeps it for the thread that freed it, where the next user's work could not reuse it.
    """
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # Other C libraries have no such function.
            ctypes.CDLL(None).malloc_trim(0)


def reserved_bytes() -> int:
    """Return the bytes that are reserved now."""
    with _lock:
        return sum(reservation.size for reservation in _held)


def queue_position_of(job: OwningJob) -> int:
    """Return a job's position in the queue for memory, counted from 1, or 0 if it is not waiting for any."""
    with _lock:
        for reservation in _waiting:
            if reservation.job is job:
                return reservation._queue_position()
    return 0


def waiting_message(place: int) -> str:
    """Return the message for a user who has this position in the queue for memory."""
    return _("Waiting for memory that other training is using: place {place} in the queue.", place=place)
