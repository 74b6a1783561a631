"""The Limits page's Undo and Redo."""

from weakref import WeakKeyDictionary

import streamlit as st

from gcn_core.lessons.limits.history import PairHistory
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session

#: A history lasts as long as its tab's workbench, which outlives a reload.
_HISTORIES: WeakKeyDictionary[SceneEditor, PairHistory] = WeakKeyDictionary()


def observed(session: Session) -> PairHistory:
    """The tab's history, once it has taken in any edit since the page last ran."""
    editor = session.editor
    history = _HISTORIES.setdefault(editor, PairHistory(editor.settings))
    history.observe(editor.settings)
    return history


def buttons(session: Session) -> None:
    history, editor = observed(session), session.editor
    with st.container(horizontal=True):
        controls.button(
            _("Undo"),
            lambda: editor.change(history.undo(editor.settings)),
            disabled=not history.can_undo,
            help=_("Takes back the last edit, and brings back the pair that it replaced."),
        )
        controls.button(
            _("Redo"), lambda: editor.change(history.redo(editor.settings)), disabled=not history.can_redo
        )
