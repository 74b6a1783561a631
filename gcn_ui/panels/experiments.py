"""The body of the Experiments page: its progress and figures, and in the sidebar the way to run it."""

from dataclasses import replace

import streamlit as st

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.state.experiments import STARTED, STORED
from gcn_core.text.translation import _, ngettext
from gcn_ui import controls, frame
from gcn_ui.panels import job_progress
from gcn_ui.session import Session


def show_experiment(session: Session, context: ViewContext[Settings], name: str) -> None:
    """Draw the experiment with this name: its stored result, one of the user's, or one that is running."""
    experiments = session.tab_state.experiments

    def start() -> None:
        settings = session.editor.settings  # They include a number of seeds typed just before the click.
        experiments.start(name, settings.seeds, settings.device)

    with st.sidebar, st.container():
        is_unfinished = name in experiments.unfinished
        controls.button(_("Run it here"), start, type="primary", disabled=is_unfinished, width="stretch")
        choice = _choose_result(session, name)

    if name in experiments.jobs:
        job_progress.rerun_on_progress(experiments.jobs[name])
    result, cancelled = experiments.result_to_show(name, choice)
    with st.container():
        _show_progress(session, name, cancelled)
    if choice == STARTED and result is None:
        view = View(answer=_("No run has finished yet."))
    else:
        view = session.build_view(replace(context, result=result, cancelled=cancelled))
    # An experiment brings its own graphs, so a warning about the chosen graph does not apply.
    frame.show_view(view, replace(context, note=""))


def _choose_result(session: Session, name: str) -> str:
    """Return which result to show, and draw the choice if there is more than one."""
    experiments = session.tab_state.experiments
    choices = experiments.choices(name)
    choice = experiments.choice(name, in_talk=session.talk is not None)
    titles = {STORED: _("Stored result"), STARTED: _("This run")}
    for entry_id, result in experiments.results(name).items():
        titles[entry_id] = ngettext("My run with {n} seed", "My run with {n} seeds", result.seeds)
    labels = tuple(titles.get(offered) for offered in choices)
    key = f"result-{name}-{choice}-{hash(labels)}"

    def remember_choice() -> None:
        experiments.chosen[name] = st.session_state[key]

    if len(choices) > 1:
        st.radio(
            _("Result to show"),
            choices,
            index=choices.index(choice),
            format_func=titles.__getitem__,
            key=key,
            on_change=remember_choice,
        )
    return choice


def _show_progress(session: Session, name: str, cancelled: bool) -> None:
    experiments = session.tab_state.experiments
    job = experiments.jobs.get(name)
    if job is None:
        return
    unfinished = experiments.unfinished
    if name in unfinished:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(_("Cancel"), on_click=job.cancel)
            if unfinished[0] == name:
                st.progress(job.latest.progress if job.latest else 0.0)
            else:
                running = _(EXPERIMENTS[unfinished[0]].title)
                st.text(
                    _("This experiment waits for its turn, because “{name}” is still running.", name=running)
                )
    status = job_progress.describe_status(job)
    if status:
        frame.show_problem(status)
    elif cancelled:
        frame.show_problem(_("This experiment was cancelled before it was done."))
