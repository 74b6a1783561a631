"""Views that follow a job while it runs."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from gcn_core.export.tasks import ExportProgress
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.runtime.jobs import Job
from gcn_core.runtime.memory import GB, waiting_message
from gcn_core.state.runs import PACES, has_trained
from gcn_core.state.training import Training
from gcn_core.text.translation import _
from gcn_ui import controls, frame
from gcn_ui.components import mount
from gcn_ui.session import Session, current_session

#: Work that takes less than this is waited for, so that no message flashes up.
_BLINK = 0.4
#: The browser gets at most so many steps ahead of the one on view.
_AHEAD = 120
#: The least seconds from one piece of a live figure to the next, and from one note to the next.
_BETWEEN_PIECES, _BETWEEN_NOTES = 0.25, 1.5


def rerun_when(is_due: Callable[[], bool], not_before: float = 0) -> None:
    earliest = time.perf_counter() + not_before
    current_session().poll.rerun_conditions.append(lambda: time.perf_counter() >= earliest and is_due())


def follow(job: Job[Any]) -> None:
    """Call it before showing how the job stands. The page runs again when that has changed."""
    latest, place = job.latest, job.queue_position
    if job.busy:
        rerun_when(lambda: job.latest is not latest or job.queue_position != place, 1)


def mount_long_poll(session: Session) -> None:
    """Last in a run, when the page has said what it waits for."""
    if session.poll.rerun_conditions:
        mount("long_poll", {"secret": session.poll_secret})


def status(job: Job[Any] | Training) -> str:
    """The job's error, or what it is waiting for."""
    place = job.queue_position
    if job.error or not place:
        return job.error
    if job.waits_for_memory:
        return waiting_message(place)
    return _("Waiting for a turn: place {place} in the queue.", place=place)


def show_export_bar(session: Session) -> None:
    if (job := session.tab_state.export_job) is None:
        return
    follow(job)
    now = job.latest or ExportProgress(0)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="exporting"):
        st.progress(now.share, status(job) or now.status or _("Making the file"))
        controls.button(_("Cancel"), job.cancel, "cancel-export")


def live_training(session: Session, context: ViewContext[Settings]) -> Training:
    job = session.runs.training(context)
    job.pace = PACES[context.settings.pace]
    if not job.playing:
        job.wait(_BLINK)
    if session.runs.autoplay:
        session.runs.autoplay = False
        if not job.large_model_bytes:
            job.play()
    return job


def finished_training(session: Session, context: ViewContext[Settings]) -> Training:
    """For views of a trained model: it trains at full speed, unless it is large or the user has paused it."""
    job = session.runs.training(context)
    job.pace = PACES["full"]
    starts_by_itself = not (job.large_model_bytes or has_trained(job))
    if job.playing or starts_by_itself:
        job.play()
        job.wait(2 * _BLINK)
    return job


def show_training(session: Session, context: ViewContext[Settings], job: Training, live: bool) -> None:
    is_busy, over = job.busy, job.done  # asked first, so that the runs taken next are the last
    paused = not (live or is_busy or over)
    with st.container(horizontal=True):
        if paused and job.awaits_start:
            st.button(
                _("Train"), "once-train", icon=":material/play_arrow:", type="primary", on_click=job.play
            )
        elif paused:
            st.button(_("Train to the end"), type="primary", on_click=job.play)
            st.button(_("Stop here and test"), on_click=job.stop)
    trained = session.runs.context_with_runs(context, job, with_earlier=live)
    has_view = trained.runs and (live or over) and not job.error
    view = session.build_view(trained) if has_view else _Steps(job, paused).view()
    if is_busy:
        session.poll.feed = _Figure(job, trained, view) if has_view else _Steps(job, paused)
        rerun_when(lambda: not job.busy or (live and not trained.runs and job.shown_step >= 0))
    if has_view:
        # A live view says for itself why the GPU is not in use.
        fallback = "" if live else trained.runs[0].fallback
        view = replace(view, notes=[status(job), *view.notes, fallback])
    frame.draw(view, context)


class _Steps:
    """How far a training has come, in place of a view that needs all of it."""

    def __init__(self, job: Training, paused: bool) -> None:
        self.job, self.paused, self.told_at = job, paused, time.perf_counter()

    def is_due(self) -> bool:
        return time.perf_counter() - self.told_at > (
            _BETWEEN_NOTES if self.job.queue_position else _BETWEEN_PIECES
        )

    def next_update(self) -> dict[str, Any]:
        self.told_at = time.perf_counter()
        return {"notes": self.view().notes}

    def view(self) -> View:
        step = self.job.shown_step
        if self.job.awaits_start:
            note = _(
                "This model needs about {size:.1f} GB of memory, so it starts only when you press Train.",
                size=self.job.large_model_bytes / GB,
            )
        elif step < 0:
            note = _("Building the model.")
        elif self.paused:
            note = _("Training is paused at step {step}, and this view needs a run that is over.", step=step)
        else:
            note = _("Training: step {step}.", step=step)
        return View(notes=[status(self.job) or note])


class _Figure:
    """The live figure's next steps, which the browser plays at the training's pace."""

    def __init__(self, job: Training, context: ViewContext[Settings], first: View) -> None:
        self.job, self.context, self.notes = job, context, first.notes
        self.sent = max(run.steps for run in context.runs[: len(job.latest)])
        self.queue_position, self.told_at = job.queue_position, 0.0

    def is_due(self) -> bool:
        waited = time.perf_counter() - self.told_at
        if self._has_steps():
            return waited > _BETWEEN_PIECES
        return waited > _BETWEEN_NOTES and self.job.queue_position != self.queue_position

    def next_update(self) -> dict[str, Any]:
        said: dict[str, Any] = {}
        if self._has_steps():
            since, self.sent = self.sent, min(self.job.computed_step, self.job.shown_step + _AHEAD)
            view = build_view("train", replace(self._at(self.sent), since=since))
            pace = None if self.job.pace == math.inf else self.job.pace
            said, self.notes = {"json": view.charts[0].json, "pace": pace}, view.notes
        self.queue_position, self.told_at = self.job.queue_position, time.perf_counter()
        return said | {"notes": list(filter(None, [status(self.job), *self.notes]))}

    def view(self) -> View:
        return build_view("train", self._at(self.job.shown_step))

    def _has_steps(self) -> bool:
        return self.sent < self.job.computed_step and self.sent < self.job.shown_step + _AHEAD // 2

    def _at(self, step: int) -> ViewContext[Settings]:
        own = self.job.report_at(step)
        return replace(self.context, runs=(*own, *self.context.runs[len(own) :]))
