"""One layer from one node's point of view."""

import streamlit as st

from gcn_core.graphs.node_data import FEATURES
from gcn_core.learning.setup import ACTIVATIONS
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, Rule
from gcn_ui import controls, frame

session, subject, view, room = frame.begin()
settings = subject.settings

with st.sidebar:
    if view != "race":
        controls.node("node", "Node", subject.graph)
    if view == "steps":
        controls.select("message", "Message", MESSAGES)
        controls.select("aggregate", "Aggregate", AGGREGATORS)
        controls.select("update", "Update", UPDATES)
        with st.expander("Settings"):
            controls.select("features", "Features", FEATURES)
            controls.select("activation", "Activation σ", ACTIVATIONS)
            controls.seed(label="Seed of the weights")
    elif view == "reach":
        controls.slider("hops", "Layers of the tree", 1, 3)

if view == "steps" and not settings.rule().is_gcn:
    gcn = {step: getattr(Rule(), step) for step in ("message", "aggregate", "update")}
    room.button("Make it a GCN layer", on_click=session.change, args=(gcn,))
elif view == "race":
    room.button("Race again", on_click=session.change, args=({"heat": settings.heat + 1},))

frame.show(subject)
