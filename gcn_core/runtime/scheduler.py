"""A few seats for heavy work, which all users of a server take in turn.

Work runs on its own thread, inside `worker_slot`, and calls `checkpoint` now and then. Users go round, however much
work each has. What has only just begun goes first, so that everybody soon sees something happen.
"""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

#: More would only queue for Python's own lock.
MAX_WORKERS = min(4, max(2, (os.cpu_count() or 2) // 2))
TURN_SECONDS = 1.0

#: Whoever this thread is working for, and what tells them how far the work has come.
current_user: ContextVar[object] = ContextVar("user", default=None)
progress_reporter: ContextVar[Callable[[float, str], None] | None] = ContextVar("reporter", default=None)


@dataclass(eq=False)
class SlotRequest:
    #: The seconds of work for which it still goes first. The default is for a page that is awaited.
    head_start: float = 2.0
    user: object = field(default_factory=current_user.get)
    since: float = 0.0
    seated: threading.Event = field(default_factory=threading.Event)

    def end_head_start(self) -> None:
        """At the next checkpoint."""
        self.head_start = min(self.head_start, math.ulp(0))

    @property
    def queue_position(self) -> int:
        """In the queue, from 1; or 0 if it is not waiting."""
        with _lock:
            return _in_order().index(self) + 1 if self in _waiting else 0


_lock = threading.Lock()
_waiting: list[SlotRequest] = []
_running: set[SlotRequest] = set()
_thread_state = threading.local()


@contextmanager
def worker_slot(ticket: SlotRequest | None = None) -> Iterator[None]:
    """Work within other work stays on that one's seat."""
    if getattr(_thread_state, "request", None) is not None:
        yield
        return
    _thread_state.request = ticket = ticket or SlotRequest()
    _queue(ticket)
    try:
        yield
    finally:
        _thread_state.request = None
        _leave(ticket)


@contextmanager
def slot_released() -> Iterator[None]:
    """Give up the seat while waiting for other work, which may need it."""
    if (ticket := getattr(_thread_state, "request", None)) is not None:
        _leave(ticket)
    try:
        yield
    finally:
        if ticket is not None:
            _queue(ticket, at_front=True)


def checkpoint(share: float = 0.0, doing: str = "") -> None:
    """Give way if it is someone else's turn. With ``doing``, tell the user how far the work has come."""
    if doing and (report := progress_reporter.get()):
        report(share, doing)
    if not _waiting or (ticket := getattr(_thread_state, "request", None)) is None:
        return
    used = time.perf_counter() - ticket.since
    is_over = used > TURN_SECONDS or 0 < ticket.head_start < used
    if is_over or (ticket.head_start <= 0 and any(each.head_start > 0 for each in list(_waiting))):
        _queue(ticket, at_front=not is_over)


class ExpiringLock:
    """Lets short work through in single file, since many threads that share Python's lock all end late.

    Work that takes longer than ``seconds`` no longer holds up the next.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds, self._gate = seconds, threading.Lock()
        self._last = threading.Event(), 0.0

    @contextmanager
    def hold(self) -> Iterator[None]:
        with self._gate:
            through, deadline = self._last
            through.wait(max(0, deadline - time.perf_counter()))
            self._last = (mine := threading.Event()), time.perf_counter() + self._seconds
        try:
            yield
        finally:
            mine.set()


def _queue(ticket: SlotRequest, at_front: bool = False) -> None:
    with _lock:
        _vacate(ticket)
        _waiting.insert(0 if at_front else len(_waiting), ticket)
        _call()
    ticket.seated.wait()


def _leave(ticket: SlotRequest) -> None:
    with _lock:
        _vacate(ticket)
        _call()


def _vacate(ticket: SlotRequest) -> None:
    if ticket in _running:
        _running.remove(ticket)
        ticket.seated.clear()
        ticket.head_start -= time.perf_counter() - ticket.since


def _call() -> None:
    while _waiting and len(_running) < MAX_WORKERS:
        _waiting.remove(ticket := _in_order()[0])
        _waiting.sort(key=lambda each: each.user == ticket.user)  # that user's other work goes to the back
        _running.add(ticket)
        ticket.since = time.perf_counter()
        ticket.seated.set()


def _in_order() -> list[SlotRequest]:
    return sorted(_waiting, key=lambda each: each.head_start <= 0)
