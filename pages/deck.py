"""The Deck page: the user's own decks of scenes. During a talk, it shows the scenes that have only text."""

import streamlit as st

from gcn_core.text.translation import _
from gcn_ui.panels import deck_editor, decks, talk
from gcn_ui.session import current_session

session = current_session()

if session.talk is not None:
    with st.container(key="text-alone"):
        talk.show_text(session.talk)
else:
    decks.show_deck_menu(session)
    with st.container():
        if session.tab_state.decks.entry_id:
            decks.show_toolbar(session)
    if session.tab_state.decks.deck.scenes:
        deck_editor.show_scenes(session)
    else:
        st.caption(
            _(
                "A deck is a list of scenes to present, or to export as slides. On any page, **Share → Add "
                "to my deck** adds what you see to the deck that is chosen here. To start from a lecture or "
                "the course, **Open** a copy. Decks stay in your library; **Save** makes a file of one."
            )
        )
