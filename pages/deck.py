"""The user's own deck of scenes."""

import streamlit as st

from gcn_core.text.translation import _
from gcn_ui.panels import decks
from gcn_ui.session import current

session = current()
decks.toolbar(session)
decks.scene_list(session)
st.caption(
    _(
        "A deck is a list of scenes to present. On any page, **Share → Add to my deck** adds what you see. "
        "To start from one of the two lectures, open a copy. The deck stays in this browser; "
        "**Save** makes a file of it."
    )
)
