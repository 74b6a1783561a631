"""Train a model, live, and look at what it learned."""

import streamlit as st

from gcn_core.lessons.train.tasks import has_task
from gcn_core.lessons.train.views import LIVE_VIEWS
from gcn_core.text.translation import _
from gcn_ui import frame
from gcn_ui.panels import job_progress, training

session, context, view, room = frame.begin()

if not has_task(context):
    if context.graph.n_edges:
        room.button(
            _("Use communities as labels"), on_click=session.change_settings, args=({"communities": True},)
        )
    frame.show(context)
else:
    job = (job_progress.live_training if view in LIVE_VIEWS else job_progress.finished_training)(
        session, context
    )
    with st.sidebar:
        with st.container():
            training.view_controls(view, context)
        training.model_controls(session, context, job)
    if view in LIVE_VIEWS:
        with room:
            training.transport(session, context, job)
            if view == "molecules" and context.settings.molecule:
                st.button(_("All molecules"), on_click=session.change_settings, args=({"molecule": 0},))
    training.warnings(session, context)
    job_progress.show_training(session, context, job, live=view in LIVE_VIEWS)
    with st.container(key="hide-in-talk-tables"):
        if not training.is_under_way(job):
            of_nodes = context.settings.learns_nodes
            title = _("Every run, and every node's prediction") if of_nodes else _("Every run")
            tables = st.expander(title, key="tables", on_change="rerun")
            with tables:
                training.table_of_runs(session, context)
                if of_nodes and tables.open:
                    training.table_of_predictions(context, job)
