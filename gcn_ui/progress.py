"""What a user sees while a page is being computed."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.runtime import scheduler
from gcn_core.text.translation import _

#: Seconds before a bar appears, and between its moves.
_QUIET, _BETWEEN = 1.0, 0.2
_bar: ContextVar[DeltaGenerator] = ContextVar("bar")


def reserve() -> None:
    with st.container(key="progress"):
        _bar.set(st.empty())


@contextmanager
def shown() -> Iterator[None]:
    """At a report Streamlit may drop this run for a newer one, so the work must be such as is begun again."""
    due = time.perf_counter() + _QUIET

    def report(share: float, doing: str) -> None:
        nonlocal due
        if time.perf_counter() > due:
            due = time.perf_counter() + _BETWEEN
            _bar.get().progress(min(share, 1.0), doing)

    before = scheduler.progress_reporter.set(report)
    try:
        yield
    finally:
        scheduler.progress_reporter.reset(before)


def working_style() -> str:
    """The browser shows this by itself, so it covers all work, and costs the server nothing."""
    text = json.dumps(_("Computing…"), ensure_ascii=False)
    return f'.stApp[data-test-script-state="running"]::after {{ content: {text}; }}'
