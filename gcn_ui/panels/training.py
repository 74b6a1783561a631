"""The panels of the Train page that act on a training: its buttons, and fixes for features."""

from dataclasses import replace
from functools import partial

import streamlit as st

from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train import sentences
from gcn_core.lessons.train.feature_checks import FeatureProblem, fix_features
from gcn_core.lessons.train.views import find_feature_problems
from gcn_core.state.runs import has_trained
from gcn_core.state.training import Training
from gcn_core.text.translation import N_, _, pgettext
from gcn_ui import controls
from gcn_ui.session import Session

#: The label of the button that fixes each kind of `FeatureProblem`.
_FIX_LABELS = {
    "label": N_("Leave it out"),
    "id": N_("Leave it out"),
    "scale": N_("Standardise the features"),
    "rows": N_("Do not row-normalise"),
}
#: The first button keeps this width in pixels whatever its label, so that those beside it do not move.
_MAIN_BUTTON_WIDTH = 116


def is_under_way(job: Training) -> bool:
    """Return whether the training has been started and is not over. It may be paused."""
    return not job.done and (job.playing or has_trained(job))


def show_buttons(session: Session, context: ViewContext[Settings], job: Training) -> None:
    """Draw Train or Pause, and Step and Stop where they apply."""
    if job.error and context.settings.trains_user_model:
        return  # The error has a button of its own.

    def start() -> None:
        session.change_settings({"epoch": None})
        session.editor.pin_graph()
        new_job = session.runs.training(context, restart=job.done)
        new_job.pace = job.pace
        new_job.play()

    main_button = partial(st.button, type="primary", width=_MAIN_BUTTON_WIDTH)
    if job.playing:
        main_button(_("Pause"), key="once-pause", icon=":material/pause:", on_click=job.pause)
    else:
        main_button(_start_label(job), key="once-train", icon=":material/play_arrow:", on_click=start)
    if not job.done and not job.playing:
        controls.button(pgettext("button: train for one step", "Step"), job.step)
    if is_under_way(job):
        st.button(_("Stop"), on_click=job.stop, help=_("End the training at this step, and test the model."))


def _start_label(job: Training) -> str:
    if job.done:
        return _("Retrain")
    if has_trained(job):
        return _("Resume")
    return _("Train")


def show_feature_problems(session: Session, context: ViewContext[Settings]) -> None:
    """Draw a warning for each feature that would mislead the training, with a button that fixes it."""
    with st.container(gap="xxsmall"):
        if session.talk is not None or not context.settings.learns_nodes:
            return
        for problem in find_feature_problems(context):
            with st.container(key=f"concern-{problem.kind}", horizontal=True, vertical_alignment="center"):
                st.text(sentences.describe_feature_problem(problem, context.graph), width="stretch")
                fix = partial(_fix_problem, session, context, problem)
                controls.button(_(_FIX_LABELS[problem.kind]), fix, once=f"fix-{problem.kind}")


def _fix_problem(session: Session, context: ViewContext[Settings], problem: FeatureProblem) -> None:
    """Apply a fix. The first edit of a graph goes into a copy, so that the graph as loaded is kept."""
    editor = session.editor
    if problem.kind == "rows":
        editor.change({"normalise_features": False})
    elif editor.context().graph == context.graph:  # After a change, the problem may name another column.
        drawing = editor.drawing()
        is_copy = _("{name}, edited", name="") in editor.title
        editor.edit(replace(drawing, graph=fix_features(drawing.graph, problem)), as_copy=not is_copy)
