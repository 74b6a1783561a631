"""The user's own decks of scenes."""

import streamlit as st

from gcn_core.text.translation import _
from gcn_ui.panels import decks
from gcn_ui.session import current

session = current()
decks.chooser(session)
with st.container():
    if session.desk.decks.entry:
        decks.toolbar(session)
        decks.scene_list(session)
st.caption(
    _(
        "A deck is a list of scenes to present. On any page, **Share → Add to my deck** adds what you see "
        "to the deck that is chosen here. To start from a lecture or the course, open a copy. Decks stay in "
        "this browser; **Save** makes a file of one."
    )
)
