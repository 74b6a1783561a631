"""What message passing cannot see."""

from contextlib import suppress
from functools import partial

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.graphs.node_data import FEATURES
from gcn_core.lessons.limits.pairs import OWN, PAIRS, SIDEBAR
from gcn_core.lessons.limits.views import pair_texts
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import pair_history, sidebar

session, context, view, room = frame.begin()
settings = context.settings
pair_history.observed(session)  # A talk shows no sidebar, but its clicks edit the pair too.


def edit(side: str, text: str) -> None:
    session.change_settings({**pair_texts(session.editor.context()), "pair": OWN, side: text})


with st.sidebar:
    with st.container():
        if view == "apart":
            controls.select("pair", _("Pair"), PAIRS)
            how = _(
                "1-2-3-1, 4 is a triangle and a lone node. Names that differ only in their last digits, such "
                "as a1 and a2, start with the same features."
            )
            with suppress(ExplorerError):  # the view says why there are none
                for side, text in pair_texts(context).items():
                    label = _("Left graph") if side == "left" else _("Right graph")
                    key = controls.watch_field(
                        f"{side}-{session.field_version(side, text)}", text, partial(edit, side)
                    )
                    st.text_area(label, text, 68, key=key, help=how)
            pair_history.buttons(session)
    with sidebar.folded(session):
        if view == "shuffle":
            controls.select("features", _("Features"), FEATURES)
        controls.seed(label=_("Seed of W"))

again = {"shuffles": settings.shuffles % 999_999 + 1}
if view == "shuffle":
    room.button(_("Shuffle again"), type="primary", on_click=session.change_settings, args=(again,))
elif settings.pair == SIDEBAR:
    room.button(_("Rewire again"), on_click=session.change_settings, args=(again,))

frame.show(context)
