"""Shares a few worker slots for heavy work fairly among all users of a server.

The scheduling is cooperative. Work runs on its own thread, inside `worker_slot`, and calls `checkpoint` now
and then, where it may have to give up its slot and wait for another. Users are served round-robin, however
much work each has. Work that has only just begun has priority, so that everybody soon sees something happen.
"""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

#: More workers would only queue for Python's global interpreter lock.
MAX_WORKERS = min(4, max(2, (os.cpu_count() or 2) // 2))
#: How long work may keep a slot while other work is waiting.
TIME_SLICE_SECONDS = 1.0

#: The user whom this thread is working for.
current_user: ContextVar[object] = ContextVar("current_user", default=None)
#: Shows that user how far the work has come. It takes the share that is done, and a message.
progress_reporter: ContextVar[Callable[[float, str], None] | None] = ContextVar(
    "progress_reporter", default=None
)


@dataclass(eq=False)
class SlotRequest:
    """One piece of work's claim to a worker slot, whether it is waiting or running.

    Attributes
    ----------
    priority_seconds
        For how much longer it may run with priority. The default suits a page that a user is waiting for.
    user
        The user whose work it is.
    granted_at
        When it last got a slot, by ``time.perf_counter``.
    granted
        An event that is set while it has a slot.
    """

    priority_seconds: float = 2.0
    user: object = field(default_factory=current_user.get)
    granted_at: float = 0.0
    granted: threading.Event = field(default_factory=threading.Event)

    @property
    def has_priority(self) -> bool:
        """Whether it goes before the requests that have used up their priority."""
        return self.priority_seconds > 0

    def end_priority(self) -> None:
        """Let its priority run out at the next checkpoint."""
        # The smallest positive float is used up at once. With 0, the checkpoint would not notice the change.
        self.priority_seconds = min(self.priority_seconds, math.ulp(0))

    @property
    def queue_position(self) -> int:
        """Its position in the queue, counted from 1, or 0 if it is not waiting."""
        with _lock:
            if self not in _waiting:
                return 0
            return _waiting_by_priority().index(self) + 1


#: It guards the next two collections.
_lock = threading.Lock()
_waiting: list[SlotRequest] = []
_running: set[SlotRequest] = set()
#: Its attribute ``request`` is the request of the work on this thread.
_thread_state = threading.local()


@contextmanager
def worker_slot(request: SlotRequest | None = None) -> Iterator[None]:
    """Wait for a slot, and hold it during the block. A nested block uses the slot of the outer one."""
    if _current_request() is not None:
        yield
        return
    if request is None:
        request = SlotRequest()
    _thread_state.request = request
    _wait_for_slot(request)
    try:
        yield
    finally:
        _thread_state.request = None
        _release_slot(request)


@contextmanager
def slot_released() -> Iterator[None]:
    """Give up this thread's slot during a block that waits for other work, which may need the slot."""
    request = _current_request()
    if request is None:
        yield
        return
    _release_slot(request)
    try:
        yield
    finally:
        _wait_for_slot(request, at_front=True)


def checkpoint(share: float = 0.0, message: str = "") -> None:
    """Let other work run if it is due, and return when this work may go on.

    With a ``message``, also show the user that this ``share`` of the work is done.
    """
    report = progress_reporter.get()
    if message and report:
        report(share, message)
    if not _waiting:
        return
    request = _current_request()
    if request is None:
        return

    elapsed = time.perf_counter() - request.granted_at
    priority_has_run_out = 0 < request.priority_seconds < elapsed
    if elapsed > TIME_SLICE_SECONDS or priority_has_run_out:
        _wait_for_slot(request)
    elif not request.has_priority and any(other.has_priority for other in list(_waiting)):
        # It is pre-empted within its time slice, so it does not go to the back of the queue.
        _wait_for_slot(request, at_front=True)


def is_idle() -> bool:
    """Return whether no heavy work is running or waiting."""
    return not _running and not _waiting


def holds_slot() -> bool:
    """Return whether this thread is inside `worker_slot`."""
    return _current_request() is not None


def _current_request() -> SlotRequest | None:
    return getattr(_thread_state, "request", None)


def _wait_for_slot(request: SlotRequest, at_front: bool = False) -> None:
    """Give up the request's slot if it has one, join the queue, and block until it is granted a slot."""
    with _lock:
        _stop_running(request)
        if at_front:
            _waiting.insert(0, request)
        else:
            _waiting.append(request)
        _grant_free_slots()
    request.granted.wait()


def _release_slot(request: SlotRequest) -> None:
    with _lock:
        _stop_running(request)
        _grant_free_slots()


# The functions from here to the next class must be called with the lock held.


def _stop_running(request: SlotRequest) -> None:
    if request in _running:
        _running.remove(request)
        request.granted.clear()
        request.priority_seconds -= time.perf_counter() - request.granted_at


def _grant_free_slots() -> None:
    while _waiting and len(_running) < MAX_WORKERS:
        request = _waiting_by_priority()[0]
        _waiting.remove(request)
        _move_to_back(request.user)
        _running.add(request)
        request.granted_at = time.perf_counter()
        request.granted.set()


def _move_to_back(user: object) -> None:
    """Move a user's waiting requests behind everybody else's, so that users are served round-robin."""
    _waiting.sort(key=lambda request: request.user == user)


def _waiting_by_priority() -> list[SlotRequest]:
    return sorted(_waiting, key=lambda request: not request.has_priority)


class ExpiringLock:
    """A lock that stops blocking others once it has been held for ``seconds``.

    It makes short pieces of work run one after another, because many threads that share Python's global
    interpreter lock all finish late. Long work does not hold up the rest.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._entry_lock = threading.Lock()
        #: The latest holder sets this event when it has finished.
        self._released = threading.Event()
        self._expires_at = 0.0

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Wait until the previous holder has finished or its time is up, and then run the block."""
        released = threading.Event()
        with self._entry_lock:
            self._released.wait(timeout=max(0, self._expires_at - time.perf_counter()))
            self._released = released
            self._expires_at = time.perf_counter() + self._seconds
        try:
            yield
        finally:
            released.set()
