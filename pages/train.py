"""Train a model, live, and look at what it learned."""

import streamlit as st

from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import training, watching

session, subject, view, room = frame.begin()

if not subject.graph.classes:
    if subject.graph.n_edges:
        room.button(_("Use communities as labels"), on_click=session.change, args=({"communities": True},))
    frame.show(subject)
else:
    job = (watching.live_training if view == "live" else watching.finished_training)(session, subject)
    with st.sidebar:
        with st.container():
            if view == "nodes":
                controls.node("node", _("Node"), subject.graph)
        training.model_controls(session, subject, job)
    if view == "live":
        with room:
            training.transport(session, subject, job)
    training.warnings(session, subject)
    watching.show_training(session, subject, job, live=view == "live")
    with st.container(key="backstage-tables"):
        if not training.is_under_way(job):
            with st.expander(_("Every run, and every node's prediction"), key="tables"):
                training.table_of_runs(session, subject)
                training.table_of_predictions(subject, job)
