"""Accuracy over many seeds, beside the published figures."""

from dataclasses import replace

import streamlit as st

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.common.view import View
from gcn_core.state.experiments import STARTED
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import experiments, job_progress, training

session, context, name, room = frame.begin()
settings, lab = context.settings, session.tab_state.experiments

with st.sidebar:
    st.caption(_("Experiments bring their own graphs and operators."))
    controls.number("seeds", _("Seeds"), 1, 100, shown=settings.seeds or EXPERIMENTS[name].seeds)
    training.device_control()

with st.container(horizontal=True, vertical_alignment="center", key="hide-in-talk-question"):
    st.markdown(f"**{_(EXPERIMENTS[name].question)}**", width="stretch")
    choice = experiments.chooser(session, name)
    controls.button(
        _("Run it here"),
        lambda: lab.start(name, session.editor.settings.seeds, session.editor.settings.device),
        type="primary",
        disabled=name in lab.unfinished,
    )

if name in lab.jobs:
    job_progress.follow(lab.jobs[name])
result, cancelled = lab.result_to_show(name, choice)
with st.container():
    experiments.progress(session, name, cancelled)
has_nothing = choice == STARTED and result is None
view = View() if has_nothing else session.build_view(replace(context, result=result, cancelled=cancelled))
frame.draw(view, replace(context, note=""))
