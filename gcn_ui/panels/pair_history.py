"""The Limits page's Undo and Redo."""

from weakref import WeakKeyDictionary

import streamlit as st

from gcn_core.lessons.limits.history import PairHistory
from gcn_core.state.workbench import Workbench
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session

#: A history lasts as long as its tab's workbench, which outlives a reload.
_HISTORIES: WeakKeyDictionary[Workbench, PairHistory] = WeakKeyDictionary()


def observed(session: Session) -> PairHistory:
    """The tab's history, once it has taken in any edit since the page last ran."""
    bench = session.bench
    history = _HISTORIES.setdefault(bench, PairHistory(bench.settings))
    history.observe(bench.settings)
    return history


def buttons(session: Session) -> None:
    history, bench = observed(session), session.bench
    with st.container(horizontal=True):
        controls.button(
            _("Undo"),
            lambda: bench.change(history.undo(bench.settings)),
            disabled=not history.can_undo,
            help=_("Takes back the last edit, and brings back the pair that it replaced."),
        )
        controls.button(
            _("Redo"), lambda: bench.change(history.redo(bench.settings)), disabled=not history.can_redo
        )
