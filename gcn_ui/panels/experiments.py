"""The Experiments page's controls."""

import streamlit as st

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.state.experiments import STARTED, STORED
from gcn_core.text.translation import _, ngettext
from gcn_ui import frame
from gcn_ui.panels import job_progress
from gcn_ui.session import Session


def chooser(session: Session, name: str) -> str:
    """Which result to show, where the user has any of their own."""
    lab = session.tab_state.experiments
    choices, choice = lab.choices(name), lab.choice(name, in_talk=session.talk is not None)
    titles = {STORED: _("Stored result"), STARTED: _("This run")} | {
        entry: ngettext("Mine, {n} seed", "Mine, {n} seeds", result.seeds)
        for entry, result in lab.results(name).items()
    }
    key = f"result-{name}-{choice}-{hash(tuple(map(titles.get, choices)))}"
    with st.container(width="content"):
        if len(choices) > 1:
            st.segmented_control(
                _("Result"),
                choices,
                default=choice,
                required=True,
                format_func=titles.__getitem__,
                key=key,
                on_change=lambda: lab.chosen.update({name: st.session_state[key]}),
                label_visibility="collapsed",
            )
    return choice


def progress(session: Session, name: str, cancelled: bool) -> None:
    lab = session.tab_state.experiments
    if (job := lab.jobs.get(name)) is None:
        return
    if name in lab.unfinished:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(_("Cancel"), on_click=job.cancel)
            if (first := lab.unfinished[0]) == name:
                st.progress(job.latest.progress if job.latest else 0.0)
            else:
                st.text(_("It waits for its turn, as “{name}” is running.", name=_(EXPERIMENTS[first].title)))
    if line := job_progress.status(job):
        frame.show_problem(line)
    elif cancelled:
        frame.show_problem(_("This experiment was cancelled before it was done."))
