"""What message passing cannot see."""

from contextlib import suppress

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.graphs.node_data import FEATURES
from gcn_core.lessons.limits.pairs import PAIRS, SIDEBAR
from gcn_core.lessons.limits.views import texts_of
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import sidebar

session, subject, view, room = frame.begin()
settings = subject.settings

with st.sidebar:
    with st.container():
        if view == "apart":
            controls.select("pair", _("Pair"), PAIRS)
            how = _(
                "1-2-3-1, 4 is a triangle and a lone node. Names that differ only in their last digits, such "
                "as a1 and a2, start with the same features."
            )
            with suppress(ExplorerError):  # the view says why there are none
                texts = texts_of(subject)
                controls.text("left", _("Left graph"), texts["left"], help=how)
                controls.text("right", _("Right graph"), texts["right"], help=how)
    with sidebar.folded(session):
        if view == "shuffle":
            controls.select("features", _("Features"), FEATURES)
        controls.seed(label=_("Seed of W"))

again = {"shuffles": settings.shuffles % 999_999 + 1}
if view == "shuffle":
    room.button(_("Shuffle again"), type="primary", on_click=session.change, args=(again,))
elif settings.pair == SIDEBAR:
    room.button(_("Rewire again"), on_click=session.change, args=(again | {"right": ""},))
if view == "apart" and (settings.left or settings.right):
    room.button(_("Undo my edits"), on_click=session.change, args=({"left": "", "right": ""},))

frame.show(subject)
