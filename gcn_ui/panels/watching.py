"""Views that follow a job while it runs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import View
from gcn_core.runtime.jobs import Job
from gcn_core.state.runs import PACES, Training, has_trained
from gcn_core.text.translation import _
from gcn_ui import frame
from gcn_ui.session import Session, current

#: Work that takes less than this is waited for, so that no message flashes up.
_BLINK = 0.4


def _poll(seconds: float | None, is_over: Callable[[], bool], paint: Callable[[], None]) -> None:
    """Paint now and at that interval, and rerun the page once the work is over. Two traps of Streamlit:

    - When a poll overtakes the run before it, what that run's fragment drew is dropped, but the fragment's
      siblings are sent, and so is an element that the browser has cached. Either would arrive at a place that
      is not there, and blank the page. So the fragment has no siblings, and no two of its views are equal.
    - A poll that is due at a click carries the click too, ahead of the click's own request.
    """

    @st.fragment(run_every=seconds)
    def poll() -> None:
        session = current()
        session.speak()
        session.wishes.clear()
        if is_over():
            st.rerun()
        session.polls += 1
        paint()

    with st.container():
        poll()


def follow(is_busy: Callable[[], bool], paint: Callable[[], None], seconds: float = 0.2) -> None:
    """Paint again and again while there is work, then rerun the page so that its buttons follow."""
    was_busy = is_busy()
    _poll(seconds if was_busy else None, lambda: was_busy and not is_busy(), paint)


def mind_work(session: Session) -> None:
    """What a job finds goes to the browser, and the next experiment starts, whichever page is open."""
    if at_work := session.desk.at_work:
        until(lambda: session.desk.at_work < at_work, 2)


def until(is_ready: Callable[[], bool], seconds: float) -> None:
    """Rerun the page then."""
    _poll(seconds, is_ready, lambda: None)


def status(job: Job[Any]) -> str:
    return job.error or (
        _("Waiting for a turn: place {place} in the queue.", place=job.place) if job.place else ""
    )


def live_training(session: Session, subject: Subject[Settings]) -> Training:
    job = session.runs.training(subject)
    job.pace = PACES[subject.settings.pace]
    if not job.playing:
        job.wait(_BLINK)
    if session.runs.autoplay:
        session.runs.autoplay = False
        job.play()
    return job


def finished_training(session: Session, subject: Subject[Settings]) -> Training:
    """For views of a trained model: it trains at full speed, unless the user has paused it on the way."""
    job = session.runs.training(subject)
    job.pace = PACES["full"]
    if job.playing or not has_trained(job):
        job.play()
        job.wait(2 * _BLINK)
    return job


def show_training(session: Session, subject: Subject[Settings], job: Training, live: bool) -> None:
    paused = not (live or job.playing or job.done)
    with st.container(horizontal=True):
        if paused:
            st.button(_("Train to the end"), type="primary", on_click=job.play)
            st.button(_("Stop here and test"), on_click=job.stop)

    def paint() -> None:
        over = job.done  # asked first, so that the runs taken next are the last
        trained = session.runs.attach(subject, job, with_earlier=live)
        if trained.runs and (live or over) and not job.error:
            view = session.build(trained)
            frame.draw(replace(view, notes=[status(job), *view.notes]), subject)
            return
        if not trained.runs:
            note = _("Building the model.")
        elif paused:
            note = _(
                "Training is paused at step {step}, and this view needs a run that is over.",
                step=trained.runs[0].steps,
            )
        else:
            note = _("Training: step {step}.", step=trained.runs[0].steps)
        frame.draw(View(notes=[status(job) or note]), subject)

    follow(lambda: session.runs.busy if live else job.busy, paint)
