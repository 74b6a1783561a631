"""Follows a background job from a page: when to run the page again, and what to show meanwhile.

A page never polls by running again. It leaves conditions and a feed in ``session.poll``, which
``gcn_ui/long_poll.py`` serves to the browser.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from gcn_core.export.tasks import ExportProgress
from gcn_core.learning.user_models.model_files import MODEL_FILES
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.lessons.train.run_log import is_over
from gcn_core.lessons.train.tasks import task_of
from gcn_core.runtime.jobs import Job
from gcn_core.runtime.memory import GB, waiting_message
from gcn_core.state.runs import PACES, has_trained, live_pace
from gcn_core.state.training import Training
from gcn_core.text.translation import _, join_sentences, ngettext
from gcn_ui import controls, frame
from gcn_ui.components import mount
from gcn_ui.session import Session, current_session

#: The page waits this many seconds for a job, so that no message flashes up for work that is quickly done.
_BRIEF_WAIT = 0.4
#: The browser is sent at most this many steps beyond the one on view.
_MAX_STEPS_AHEAD = 120
#: The least seconds between two updates that bring new steps, and between two about the place in the queue.
_STEP_INTERVAL = 0.25
_QUEUE_INTERVAL = 1.5


def rerun_when(condition: Callable[[], bool], delay: float = 0) -> None:
    """Have the page run again once the condition holds, but not before ``delay`` seconds have passed."""
    earliest = time.perf_counter() + delay
    current_session().poll.rerun_conditions.append(lambda: time.perf_counter() >= earliest and condition())


def rerun_on_progress(job: Job[Any]) -> None:
    """Have the page run again when the job has moved on. Call this before drawing the job's state."""
    latest = job.latest
    position = job.queue_position
    if job.busy:
        rerun_when(lambda: job.latest is not latest or job.queue_position != position, delay=1)


def mount_long_poll(session: Session) -> None:
    """Have the browser wait for the page's conditions. Call this last in a run, when all are known."""
    if session.poll.rerun_conditions:
        mount("long_poll", {"secret": session.poll_secret})


def describe_status(job: Job[Any] | Training) -> str:
    """Return the job's error, or what it is waiting for. The result is empty if there is neither."""
    position = job.queue_position
    if job.error or not position:
        return job.error
    if job.waits_for_memory:
        return waiting_message(position)
    return _("The server is busy. This job is number {place} in the queue.", place=position)


def show_export_bar(session: Session) -> None:
    """Draw the progress of the export that is under way, if there is one, with Cancel."""
    job = session.tab_state.export_job
    if job is None:
        return
    rerun_on_progress(job)
    progress = job.latest or ExportProgress(0)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="exporting"):
        st.progress(progress.share, describe_status(job) or progress.status or _("Making the file"))
        controls.button(_("Cancel"), job.cancel, once="cancel-export")


def live_training(session: Session, context: ViewContext[Settings]) -> Training:
    """Return the training for a live view. It waits for the user, unless a scene of a talk starts it."""
    job = session.runs.training(context)
    job.pace = live_pace(context.settings)
    if not job.playing:
        job.wait(_BRIEF_WAIT)
    session.runs.start_if_due(job)
    replay = session.runs.replay
    if replay is not None:
        replay.job.wait(_BRIEF_WAIT)
        if replay.job.busy:
            rerun_when(lambda: not replay.job.busy)
    return job


def finished_training(session: Session, context: ViewContext[Settings]) -> Training:
    """Return the training for a view of a trained model.

    It runs at full speed, unless the model is large or the user has paused it.
    """
    job = session.runs.training(context)
    job.pace = PACES["full"]
    starts_by_itself = not job.large_model_bytes and not has_trained(job)
    if job.playing or starts_by_itself:
        job.play()
        job.wait(2 * _BRIEF_WAIT)
    return job


def show_training(session: Session, context: ViewContext[Settings], job: Training, live: bool) -> None:
    """Draw the view of a training or, until there is one, a note on how far the training has come.

    A ``live`` view is drawn as soon as the model is built, and any other once the run is over.
    """
    # These are read before the runs, so that the runs of a job that is done are its last.
    is_busy = job.busy
    is_playing = job.playing
    is_done = job.done
    is_paused = not (live or is_busy or is_done)
    with st.container(horizontal=True):
        if is_paused:
            _show_resume_buttons(job)
    if is_done and job.error and context.settings.trains_user_model:
        _show_user_model_error(session, context, job.error)
        return

    trained = session.runs.context_with_runs(context, job, with_earlier=live)
    has_view = bool(trained.runs) and (live or is_done) and not job.error
    view = session.build_view(trained) if has_view else _ProgressFeed(job, is_paused).view()
    # A talk's audience sees no buttons, and so is not told of them.
    if has_view and not is_over(trained.runs[0]) and not session.is_projected:
        state = _describe_state(is_playing, trained.runs[0].steps)
        view = replace(view, answer=join_sentences(state, view.answer))
    if is_busy:
        if has_view:
            session.poll.feed = _LiveFigureFeed(job, session.editor.page, trained, view)
        else:
            session.poll.feed = _ProgressFeed(job, is_paused)
        waits_for_model = live and not trained.runs
        rerun_when(lambda: not job.busy or (waits_for_model and job.shown_step >= 0))
    if has_view:
        # A live view says for itself why the GPU is not in use.
        fallback = "" if live else trained.runs[0].fallback
        replay_status = _describe_replay(session, context) if live else ""
        view = replace(view, notes=[describe_status(job), replay_status, *view.notes, fallback])
    frame.show_view(view, context)


def _describe_replay(session: Session, context: ViewContext[Settings]) -> str:
    """Say why some of the runs that a scene has brought are not on the chart."""
    replay = session.runs.replay
    missing = session.runs.missing_runs(task_of(context).fingerprint)
    if replay is None or not missing:
        return ""
    if replay.job.done:
        return join_sentences(*dict.fromkeys(replay.problems), replay.job.error)
    if replay.job.busy or not session.is_projected or replay.is_large:
        return ngettext(
            "{n} more run is trained with this one, and appears when it has finished.",
            "{n} more runs are trained with this one, and appear when they have finished.",
            len(missing),
        )
    return ""


def _describe_state(is_playing: bool, steps_taken: int) -> str:
    """Return the sentence that leads the answer of a live view until its run is over."""
    if is_playing:
        return _("Training is under way.")
    if steps_taken:
        return _("Training is paused.")
    return _("Press Train to find out.")


def _show_user_model_error(session: Session, context: ViewContext[Settings], error: str) -> None:
    """Draw the error with its line of code. Every run of the page reads the model's file anew."""
    file = MODEL_FILES.get(context.settings.model or "")

    def try_again() -> None:
        if file is not None:
            file.forget_import_error()
        session.runs.training(context, restart=True)

    frame.show_problem(error, key="model-error")
    if file is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.button(_("Try again"), try_again, once="retry-model")
            st.caption(_("Save your changes to the file first. The app need not be restarted."))
    frame.show_view(View(answer=_("The model could not be trained, because of this error.")), context)


def _show_resume_buttons(job: Training) -> None:
    if job.awaits_start:
        st.button(
            _("Train"), key="once-train", icon=":material/play_arrow:", type="primary", on_click=job.play
        )
    else:
        st.button(_("Train to the end"), type="primary", on_click=job.play)
        st.button(_("Stop here and test"), on_click=job.stop)


class _ProgressFeed:
    """Sends the browser a note on how far a training has come, in place of a view that needs all of it."""

    def __init__(self, job: Training, is_paused: bool) -> None:
        self._job = job
        self._is_paused = is_paused
        self._updated_at = time.perf_counter()

    def is_due(self) -> bool:
        interval = _QUEUE_INTERVAL if self._job.queue_position else _STEP_INTERVAL
        return time.perf_counter() - self._updated_at > interval

    def next_update(self) -> dict[str, Any]:
        self._updated_at = time.perf_counter()
        return {"answer": self.view().answer, "notes": []}

    def view(self) -> View:
        step = self._job.shown_step
        if self._job.awaits_start:
            note = _(
                "This model needs about {size:.1f} GB of memory, so it starts only when you press Train.",
                size=self._job.large_model_bytes / GB,
            )
        elif step < 0:
            note = _("Building the model.")
        elif self._is_paused:
            note = _("Training is paused at step {step}, but this view needs a trained model.", step=step)
        else:
            note = _("Training: step {step}. The results appear when it has finished.", step=step)
        return View(answer=describe_status(self._job) or note)


class _LiveFigureFeed:
    """Sends the browser the live figure's next steps, which it plays at the training's pace."""

    def __init__(self, job: Training, page: str, context: ViewContext[Settings], first_view: View) -> None:
        self._job = job
        self._page = page
        self._context = context
        # The steps that are sent run ahead of the picture, so they must not change the answer.
        self._answer = first_view.answer
        self._notes = first_view.notes
        # The job's own runs come first in the context, before the earlier ones that are drawn beside them.
        self._last_sent_step = max(run.steps for run in context.runs[: len(job.latest)])
        self._queue_position = job.queue_position
        self._updated_at = 0.0

    def is_due(self) -> bool:
        waited = time.perf_counter() - self._updated_at
        if self._has_steps_to_send():
            return waited > _STEP_INTERVAL
        return waited > _QUEUE_INTERVAL and self._job.queue_position != self._queue_position

    def next_update(self) -> dict[str, Any]:
        job = self._job
        update: dict[str, Any] = {}
        if self._has_steps_to_send():
            since = self._last_sent_step
            self._last_sent_step = min(job.computed_step, job.shown_step + _MAX_STEPS_AHEAD)
            view = build_view(self._page, replace(self._context_at(self._last_sent_step), since=since))
            self._notes = view.notes
            update["json"] = view.charts[0].json
            update["pace"] = None if job.pace == math.inf else job.pace
        self._queue_position = job.queue_position
        self._updated_at = time.perf_counter()
        update["answer"] = self._answer
        update["notes"] = [note for note in (describe_status(job), *self._notes) if note]
        return update

    def view(self) -> View:
        return build_view(self._page, self._context_at(self._job.shown_step))

    def _has_steps_to_send(self) -> bool:
        """Return whether new steps are ready, and the browser has played half of those that it may hold."""
        is_running_low = self._last_sent_step < self._job.shown_step + _MAX_STEPS_AHEAD // 2
        return is_running_low and self._last_sent_step < self._job.computed_step

    def _context_at(self, step: int) -> ViewContext[Settings]:
        own_runs = self._job.report_at(step)
        earlier_runs = self._context.runs[len(own_runs) :]
        return replace(self._context, runs=(*own_runs, *earlier_runs))
