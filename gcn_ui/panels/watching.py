"""Views that follow a job while it runs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.subject import Subject
from gcn_core.lessons.common.view import View
from gcn_core.runtime.jobs import Job
from gcn_ui import frame
from gcn_ui.runs import PACES, Training
from gcn_ui.session import Session

#: Work that takes less than this is waited for, so that no message flashes up.
_BLINK = 0.4


def follow(is_busy: Callable[[], bool], paint: Callable[[], None], seconds: float = 0.2) -> None:
    """Paint again and again while there is work, then rerun the page so that its buttons follow."""
    was_busy = is_busy()

    @st.fragment(run_every=seconds if was_busy else None)
    def repaint() -> None:
        if was_busy and not is_busy():
            st.rerun()
        paint()

    repaint()


def status(job: Job[Any]) -> list[str]:
    return (
        [job.error]
        if job.error
        else [f"Waiting for a turn: place {job.place} in the queue."] * bool(job.place)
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
    """For views of a trained model: what is left of the training runs at full speed."""
    job = session.runs.training(subject)
    job.pace = PACES["full"]
    job.play()
    job.wait(2 * _BLINK)
    return job


def show_training(session: Session, subject: Subject[Settings], job: Training, live: bool) -> None:
    def paint() -> None:
        trained = session.runs.attach(subject, job, with_earlier=live)
        if job.error or not trained.runs or not (live or job.done):
            steps = f"Training: step {trained.runs[0].steps}." if trained.runs else "Building the model."
            frame.draw(View(notes=status(job) or [steps]), subject)
        else:
            view = build_view(session.bench.page, trained)
            frame.draw(replace(view, notes=status(job) + view.notes), subject)

    follow(lambda: session.runs.busy if live else job.busy, paint)
