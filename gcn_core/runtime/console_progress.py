"""Shows slow work on standard error: its name, how far it has come, and how long it has taken.

The work says where it is by calling `checkpoint`, as it does for the app. A thread of its own does the
printing, so the seconds also count on during one long call into a library.
"""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TextIO

from gcn_core.runtime.memory import Cancelled
from gcn_core.runtime.scheduler import progress_reporter
from gcn_core.text.notation import shorten

SECONDS_BEFORE_SHOWING = 2.0
SECONDS_BETWEEN_REDRAWS = 0.5
SECONDS_BETWEEN_LOG_LINES = 10.0

_current: ContextVar["_Progress | None"] = ContextVar("console_progress", default=None)


@contextmanager
def console_progress(title: str, in_logs: bool = False) -> Iterator[None]:
    """Show the progress of the block, once it has turned out to be slow.

    A terminal or a notebook gets one line, which is redrawn and erased at the end. A file or a pipe gets a
    line now and then, but only with ``in_logs``. Inside another such block, that one shows the progress.
    Work on another thread that outlives the block, as after Ctrl-C, ends at its next `checkpoint`.
    """
    if progress_reporter.get() is not None:
        yield
        return
    progress = _Progress(title, sys.stderr)
    reporter_token = progress_reporter.set(progress.report_step)
    current_token = _current.set(progress)
    try:
        is_wanted = os.environ.get("GCN_EXPLORER_PROGRESS") != "0"
        if is_wanted and (progress.is_interactive or in_logs):
            threading.Thread(target=progress.show_until_closed, name="gcn-progress", daemon=True).start()
        yield
    finally:
        progress.close()
        _current.reset(current_token)
        progress_reporter.reset(reporter_token)


def report_overall_share(share: float) -> None:
    """Say how much of a task of many parts is done. The shares that its parts report are then not shown."""
    progress = _current.get()
    if progress is not None:
        progress.overall_share = share


def print_notice(message: str) -> None:
    """Print to standard error, on a line of its own. That keeps standard output free for the result."""
    progress = _current.get()
    if progress is not None:
        progress.erase()
    print(message, file=sys.stderr, flush=True)


class _Progress:
    """How far one piece of work has come, and the line that shows it."""

    def __init__(self, title: str, stream: TextIO | None) -> None:
        self.is_interactive = _is_interactive(stream)
        self.overall_share: float | None = None
        self._title = title
        self._stream = stream
        self._step_share = 0.0
        self._step = ""
        self._started_at = time.perf_counter()
        self._drawn_width = 0
        self._closed = threading.Event()
        #: It is held while the line is written or erased.
        self._lock = threading.Lock()

    def report_step(self, share: float, step: str) -> None:
        """Take note of a `checkpoint`."""
        if self._closed.is_set():
            raise Cancelled
        self._step_share = share
        self._step = step

    def show_until_closed(self) -> None:
        """Wait for the work to turn out slow, and then keep showing it."""
        pause = SECONDS_BEFORE_SHOWING
        while not self._closed.wait(pause):
            self._draw()
            pause = SECONDS_BETWEEN_REDRAWS if self.is_interactive else SECONDS_BETWEEN_LOG_LINES

    def erase(self) -> None:
        """Blank the line, if there is one that gets redrawn."""
        with self._lock:
            if self._drawn_width:
                self._write("\r" + " " * self._drawn_width + "\r")
                self._drawn_width = 0

    def close(self) -> None:
        """Stop showing the work."""
        self._closed.set()
        self.erase()

    def _draw(self) -> None:
        line = self._describe()
        with self._lock:
            if self._closed.is_set():
                return
            if not self.is_interactive:
                self._write(line + "\n")
                return
            # A line that wraps could not be redrawn.
            line = shorten(line, shutil.get_terminal_size().columns - 1)
            self._write("\r" + line.ljust(self._drawn_width))
            # A Chinese character takes two columns.
            self._drawn_width = sum(1 if character.isascii() else 2 for character in line)

    def _describe(self) -> str:
        seconds = time.perf_counter() - self._started_at
        share = self._step_share if self.overall_share is None else self.overall_share
        parts = [f"{seconds:.0f} s", f"{share:.0%}" if share else "", self._title, self._step]
        return " | ".join(part for part in parts if part)

    def _write(self, text: str) -> None:
        print(text, end="", file=self._stream, flush=True)


def _is_interactive(stream: TextIO | None) -> bool:
    """Return whether the stream is a terminal's or a notebook's. A program without a console has none."""
    if stream is None:
        return False
    return stream.isatty() or type(stream).__module__.startswith("ipykernel")
