"""The whole model on one screen, forward and backward."""

import streamlit as st

from gcn_core.graphs.node_data import FEATURES
from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.model.settings import MAX_STEPS_TAKEN
from gcn_core.lessons.model.stages import LAST_FORWARD_STAGE
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import sidebar, training

session, context, view, room = frame.begin()
taken = context.settings.taken

with st.sidebar:
    with st.container():
        if context.graph.n_nodes > MAX_WHOLE:
            controls.node("centre", _("Follow the node"), context.graph)
    with sidebar.folded(session):
        controls.select("features", _("Features"), FEATURES)
        training.split_control(context)
        controls.seed(label=_("Seed of the weights"))
        controls.number("rate", _("Learning rate η"), 1e-6, 1e6, 0.1, format="%g")

with room:
    if session.talk is None:
        st.button(
            _("Next step"),
            on_click=session.change_settings,
            args=({"taken": taken + 1, "phase": LAST_FORWARD_STAGE},),
            disabled=taken >= MAX_STEPS_TAKEN,
            help=_("Keep the updated weights, and look at the step after this one."),
        )
        if taken:
            st.button(
                _("First step"),
                on_click=session.change_settings,
                args=({"taken": 0, "phase": LAST_FORWARD_STAGE},),
            )
        elif context.graph.n_nodes <= MAX_WHOLE:
            st.button(
                _("Other weights"),
                on_click=session.change_settings,
                args=({"seed": (context.settings.seed + 1) % 10**6},),
                help=_("Draw new weights, from the next seed."),
            )
        if context.graph.n_nodes <= MAX_WHOLE:
            st.caption(
                _("Click a number or node for its arithmetic. Type over X, Y, W or η."),
                width="content",
            )

frame.show(context)
