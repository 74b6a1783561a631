"""Accuracy over many seeds, beside the published figures."""

from dataclasses import replace

import streamlit as st

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.panels import training, watching

session, subject, name, room = frame.begin()
settings, job = subject.settings, session.runs.experiments.get(name)

with st.sidebar:
    st.caption(_("Experiments bring their own graphs and operators; the controls above do not change them."))
    controls.number("seeds", _("Seeds"), 1, 100, shown=settings.seeds or EXPERIMENTS[name].seeds)
    training.device_control()

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{_(EXPERIMENTS[name].question)}**", width="stretch")
    if job is not None and job.busy:
        st.button(_("Cancel"), on_click=job.cancel)
    else:
        if job is not None:
            st.button(_("Stored result"), on_click=session.runs.forget_experiment, args=(name,))
        st.button(
            _("Run it here"),
            type="primary",
            on_click=session.runs.start_experiment,
            args=(name, settings.seeds, settings.device),
        )


def paint() -> None:
    cancelled, result = (job.done, job.latest) if job else (False, None)
    with st.container():
        if job is not None and job.busy:
            st.progress(result.progress if result else 0.0)
        if job is not None and (line := watching.status(job)):
            frame.problem(line)
        elif cancelled and (result is None or result.progress < 1):
            frame.problem(_("This experiment was cancelled before it was done."))
    frame.draw(session.build(replace(subject, result=result, cancelled=cancelled)), replace(subject, note=""))


watching.follow(lambda: job is not None and job.busy, paint, seconds=0.5)
