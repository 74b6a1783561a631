"""Train a model, live, and look at what it learned."""

import streamlit as st

from gcn_ui import controls, frame
from gcn_ui.panels import training, watching

session, subject, view, room = frame.begin()

if not subject.graph.classes:
    if subject.graph.n_edges:
        room.button("Use communities as labels", on_click=session.change, args=({"communities": True},))
    frame.show(subject)
else:
    job = (watching.live_training if view == "live" else watching.finished_training)(session, subject)
    with st.sidebar:
        if view == "nodes":
            controls.node("node", "Node", subject.graph)
        training.model_controls(subject)
        training.downloads(session, subject, job)
    if view == "live":
        with room:
            training.transport(session, subject, job)
    watching.show_training(session, subject, job, live=view == "live")
