"""The Deck page: lectures, worksheets and the user's own decks. In a talk, it shows scenes of only text."""

import streamlit as st

from gcn_ui.panels import deck_editor, decks, talk, teaching
from gcn_ui.session import current_session

session = current_session()

if session.talk is not None:
    with st.container(key="text-alone"):
        talk.show_text_scene(session.talk)
else:
    teaching.show_heading()
    decks.show_deck_menu(session)
    with st.container():
        if session.tab_state.decks.entry_id:
            decks.show_toolbar(session)
    if session.tab_state.decks.deck.scenes:
        deck_editor.show_scenes(session)
    else:
        teaching.show_ways_to_teach(session)
