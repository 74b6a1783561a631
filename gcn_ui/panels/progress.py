"""What a user sees while a page is being computed."""

import json
import time

import streamlit as st

from gcn_core.runtime import turns
from gcn_core.text.translation import _

#: Seconds before a bar appears, and between its moves.
_QUIET, _BETWEEN = 1.0, 0.2


def report_progress() -> None:
    """A report is also where Streamlit can drop this run for a newer one."""
    with st.container(key="progress"):
        bar, due = st.empty(), time.perf_counter() + _QUIET

    def report(share: float, doing: str) -> None:
        nonlocal due
        if time.perf_counter() > due:
            due = time.perf_counter() + _BETWEEN
            bar.progress(min(share, 1.0), doing)

    turns.reporter.set(report)


def working_style() -> str:
    """The browser shows this by itself, so it covers all work, and costs the server nothing."""
    text = json.dumps(_("Computing…"), ensure_ascii=False)
    return f'.stApp[data-test-script-state="running"]::after {{ content: {text}; }}'
