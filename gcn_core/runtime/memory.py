"""One memory budget for the models of all users: those that train, are paused, or are kept afterwards.

Work reserves its estimated peak before it allocates anything, and waits in a queue until that fits. A quarter
of the budget is for small work only, so that a large model never holds up a class. When the work at the head
of the queue needs room, memory that has been idle for a while is taken back from its owners.

There is no deadlock as long as no work asks for a second reservation while it holds one that cannot be taken
back. Work that waits gives up its seat in `turns`.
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
_LARGE = GB // 4
_POLL_SECONDS = 0.05
#: After smaller work, handing memory back to the system would cost more time than it is worth.
_WORTH_TRIMMING = GB // 16
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Owner(Protocol):
    """The background job that some work belongs to."""

    done: bool

    @property
    def busy(self) -> bool: ...


class Cancelled(Exception):
    """The job was cancelled while its work was waiting or catching up."""


#: The job that this thread is advancing. It is None in a page's run and in a user's own program.
current_job: ContextVar[Owner | None] = ContextVar("current_job", default=None)


@cache
def budget() -> int:
    """The bytes that all reservations may add up to. By default it is 4 GB, or half the memory if less."""
    setting = os.environ.get(BUDGET_VARIABLE)
    if not setting:
        return int(min(_DEFAULT_BUDGET, _machine_memory() / 2))
    with suppress(ValueError, OverflowError):
        if float(setting) > 0:
            return int(float(setting) * GB)
    raise ExplorerError(_("{variable} must be a positive number of gigabytes.", variable=BUDGET_VARIABLE))


def _machine_memory() -> float:
    """The physical memory or the container's limit. It is infinite where the system tells neither."""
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
    return budget() - _share_for_small_work()


def is_large(size: int) -> bool:
    """Whether work of so many bytes must be asked for with a button, and not just by opening a page."""
    return size > min(_LARGE, _share_for_small_work())


def refuse_if_too_large(size: int) -> None:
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
    job = current_job.get()
    if job is not None and job.done:
        raise Cancelled


class Reservation:
    """A part of the budget. It ends with `release`, with a ``with`` block, or when it is garbage.

    Args:
        size: The bytes to reserve.
        evict: Frees the memory and releases the reservation. It is called from another user's thread.
        in_use: Whether the memory is needed right now. By default it always is.
    """

    def __init__(
        self, size: int, evict: Callable[[], None] = lambda: None, in_use: Callable[[], bool] = lambda: True
    ) -> None:
        self.size, self.evict, self._in_use = size, evict, in_use
        self.job = current_job.get()
        self.touch()

    def touch(self) -> None:
        """Note that the memory has just been used."""
        self._last_used = time.monotonic()

    @property
    def is_idle(self) -> bool:
        return time.monotonic() - self._last_used >= IDLE_SECONDS and not self._in_use()

    def acquire(self) -> None:
        """Wait until there is room. What could never fit is refused at once."""
        refuse_if_too_large(self.size)
        with _lock:
            _waiting.append(self)
        try:
            if not self._try_to_start():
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
        if self.size > _WORTH_TRIMMING and self in _held:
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
        while not self._try_to_start():
            raise_if_cancelled()
            self._evict_idle()
            report = scheduler.progress_reporter.get()
            if report is not None:  # A page is waiting, and shows this in its progress bar.
                report(0.0, waiting_message(self._place()))
            time.sleep(_POLL_SECONDS)

    def _place(self) -> int:
        """Large and small work each have a queue of their own, which counts from 1."""
        with _lock:
            queue = [each for each in _waiting if is_large(each.size) == is_large(self.size)]
            return queue.index(self) + 1

    def _try_to_start(self) -> bool:
        with _lock:
            if self._place() > 1 or not self._fits_beside(_held):
                return False
            _waiting.remove(self)
            _held.add(self)
            return True

    def _fits_beside(self, others: Iterable["Reservation"]) -> bool:
        sizes = [self.size, *(each.size for each in others)]
        if sum(sizes) > budget():
            return False
        large_total = sum(filter(is_large, sizes))
        if is_large(self.size):
            return large_total <= largest_reservation()
        # Small work passes large work only within its own share, or the large work might wait for ever.
        large_is_waiting = any(is_large(each.size) for each in _waiting)
        return not large_is_waiting or sum(sizes) - large_total <= _share_for_small_work()

    def _evict_idle(self) -> None:
        """Evict as few as will make room, and none if that would not be enough."""
        with _lock:
            held = list(_held)
        # The owners have locks of their own, so they are asked and told outside this module's lock.
        idle = sorted((each for each in held if each.is_idle), key=lambda each: each.size)
        staying = [each for each in held if each not in idle]
        victims = []
        with _lock:
            if self._place() > 1 or not self._fits_beside(staying):
                return
            for each in idle:
                if self._fits_beside([*staying, each]):
                    staying.append(each)
                else:
                    victims.append(each)
        for each in victims:
            each.evict()


#: It is re-entrant because the garbage collector may end a generator, and so a reservation, at any point.
_lock = threading.RLock()
_waiting: list[Reservation] = []
_held: WeakSet[Reservation] = WeakSet()


def _trim_heap() -> None:
    """glibc keeps what a thread has freed for that thread, where the next user's work could not reuse it."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # Other C libraries have no such function.
            ctypes.CDLL(None).malloc_trim(0)


def reserved_bytes() -> int:
    """The bytes that are reserved now."""
    with _lock:
        return sum(each.size for each in _held)


def place_of(job: Owner) -> int:
    """A job's place in the queue for memory, from 1; or 0 if it is not waiting for any."""
    with _lock:
        return next((each._place() for each in _waiting if each.job is job), 0)


def waiting_message(place: int) -> str:
    return _("Waiting for memory that other training is using: place {place} in the queue.", place=place)
