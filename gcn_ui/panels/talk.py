"""The bar above a scene while a deck is being presented."""

import streamlit as st

from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session

_WITHOUT_SIDEBAR = '[data-testid="stSidebar"] { display: none }'
_PRESENTING = """
[data-testid="stHeader"], [data-testid="stSidebarCollapseButton"] { display: none }
.stApp [data-testid="stMainBlockContainer"] { padding-top: 0.6rem }
"""


def bar(session: Session) -> None:
    if (talk := session.talk) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", key="talk"):
        with st.container(key="talk-title"):
            st.text(talk.scene.title or talk.deck.title)
        st.text(f"{talk.index + 1} / {len(talk.deck.scenes)}", width="content")
        controls.button(_("Back"), lambda: session.desk.advance(-1), disabled=not talk.can_move(-1))
        label = _("Reveal") if talk.asks else _("Next")
        controls.button(label, lambda: session.desk.advance(1), type="primary", disabled=not talk.can_move(1))
        with st.popover(_("Notes"), disabled=not talk.scene.notes):
            st.text(talk.scene.notes)
        shown = st.toggle(_("Controls"), key="talk-controls")
        controls.button(_("Reset"), talk.reset, help=_("Show this scene as the deck has it."))
        controls.button(_("End"), session.desk.end_talk)
    if talk.scene.question:
        with st.container(key="question"):
            st.text(talk.scene.question)
    hidden = "" if shown else f"{_WITHOUT_SIDEBAR} .st-key-views, .st-key-runs {{ display: none }}"
    st.html(f"<style>{_PRESENTING}{hidden}</style>")
