"""The two graphs of the Limits page as editable text, with Undo and Redo."""

from functools import partial
from weakref import WeakKeyDictionary

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.limits.history import PairHistory
from gcn_core.lessons.limits.views import as_own_pair, pair_texts
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session

#: A history lasts as long as its tab's editor, which outlives a reload.
_HISTORIES: WeakKeyDictionary[SceneEditor, PairHistory] = WeakKeyDictionary()


def update_history(session: Session) -> PairHistory:
    """Record any edit of the pair since the page last ran, and return the tab's history."""
    editor = session.editor
    history = _HISTORIES.setdefault(editor, PairHistory(editor.settings))
    history.observe(editor.settings)
    return history


def show_editor(session: Session, context: ViewContext[Settings]) -> None:
    """Draw a text field for each graph of the pair, and the Undo and Redo buttons."""
    try:
        texts = pair_texts(context)
    except ExplorerError:
        texts = {}  # The view says why there is no pair.
    hint = _(
        "Join nodes with dashes, and separate paths with commas: 1-2-3-1, 4 is a triangle and an isolated "
        "node. To give nodes features, name them a1, a2, b1 and so on."
    )
    for side, text in texts.items():
        label = _("Left graph") if side == "left" else _("Right graph")
        key = f"{side}-{session.field_version(side, text)}"
        controls.watch_field(key, text, partial(_edit_side, session, side))
        st.text_area(label, text, height=68, key=key, help=hint)
    _show_undo_and_redo(session)


def _edit_side(session: Session, side: str, text: str) -> None:
    """Make the pair on view the user's own, with new text for one of its graphs."""
    texts = pair_texts(session.editor.context())
    session.change_settings(as_own_pair(session.editor.settings, texts | {side: text}))


def _show_undo_and_redo(session: Session) -> None:
    history = update_history(session)
    editor = session.editor
    with st.container(horizontal=True):
        controls.button(
            _("Undo"),
            lambda: editor.change(history.undo(editor.settings)),
            disabled=not history.can_undo,
            help=_("Undo the last edit, and restore the pair that it replaced."),
        )
        controls.button(
            _("Redo"), lambda: editor.change(history.redo(editor.settings)), disabled=not history.can_redo
        )
