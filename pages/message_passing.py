"""One layer from one node's point of view."""

import streamlit as st

from gcn_core.graphs.node_data import FEATURES
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.lessons.message_passing.views import compare_with_gcn
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, LayerRule
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import sidebar

session, context, view, room = frame.begin()
settings = context.settings

with st.sidebar:
    with st.container():
        if view == "steps":
            controls.select("aggregate", _("Aggregate"), AGGREGATORS)
        elif view == "reach":
            controls.slider("hops", _("Layers of the tree"), 1, 3)
    if view != "race":
        with sidebar.folded(session):
            controls.node("node", _("Node"), context.graph)
            if view == "steps":
                controls.select("message", _("Message"), MESSAGES)
                controls.select("update", _("Update"), UPDATES)
                controls.select("features", _("Features"), FEATURES)
                controls.select("activation", _("Activation σ"), ACTIVATIONS)
                controls.seed(label=_("Seed of the weights"))

if view == "steps" and context.graph.n_nodes and compare_with_gcn(context).kind != "gcn":
    gcn = {step: getattr(LayerRule(), step) for step in ("message", "aggregate", "update")} | {
        "norm": "sym",
        "loops": True,
    }
    room.button(_("Make it a GCN layer"), on_click=session.change_settings, args=(gcn,))
elif view == "race":
    room.button(_("Race again"), on_click=session.change_settings, args=({"heat": settings.heat + 1},))

frame.show(context)
