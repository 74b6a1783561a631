"""What a user sees while a page is being computed: a label, and a bar if the progress is known."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.runtime import scheduler
from gcn_core.text.translation import _
from gcn_ui.components import text_variables

_SECONDS_BEFORE_BAR = 1.0
_SECONDS_BETWEEN_UPDATES = 0.2
_bar: ContextVar[DeltaGenerator] = ContextVar("bar")


def reserve_bar() -> None:
    """Reserve the place on the page where `show_bar` draws."""
    with st.container(key="progress"):
        _bar.set(st.empty())


@contextmanager
def show_bar() -> Iterator[None]:
    """Show a progress bar for any slow work in the block that reports its progress.

    Whenever the bar is updated, Streamlit may abandon this run for a newer one. So the work must be of a
    kind that the next run starts again.
    """
    next_update = time.perf_counter() + _SECONDS_BEFORE_BAR

    def report(fraction: float, status: str) -> None:
        nonlocal next_update
        if time.perf_counter() > next_update:
            next_update = time.perf_counter() + _SECONDS_BETWEEN_UPDATES
            _bar.get().progress(min(fraction, 1.0), status)

    reset_token = scheduler.progress_reporter.set(report)
    try:
        yield
    finally:
        scheduler.progress_reporter.reset(reset_token)


def busy_label_style() -> str:
    """Return the CSS that gives the label its text.

    ``streamlit.css`` shows the label during any long run, so it covers all work and costs the server nothing.
    """
    return text_variables({"busy-text": _("Computing…")})
