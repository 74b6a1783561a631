"""The bar above a scene while a deck is being presented."""

import streamlit as st

from gcn_core.paths import ASSETS
from gcn_core.state.course import Course
from gcn_core.state.talk import Talk
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.panels import language
from gcn_ui.session import Session, current_session

_TALK, _PROJECTED = ((ASSETS / f"{name}.css").read_text(encoding="utf-8") for name in ("talk", "projected"))


def show_bar(session: Session) -> None:
    if (talk := session.talk) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="talk"):
        with st.container(key="talk-title"):
            st.text(talk.scene.title or talk.deck.title)
        if isinstance(talk, Course):
            _contents(talk)
        else:
            st.text(f"{talk.index + 1} / {len(talk.deck.scenes)}", width="content")
        with st.container(width="content"):
            if isinstance(talk, Course) or not session.is_projected:
                controls.button(_("Reset"), talk.reset, help=_("Show this scene as the deck has it."))
        _moves(session, talk)
        if talk.scene.notes:
            with st.popover(_("Notes")):
                st.text(talk.scene.notes)
                st.button(_("Open the notes in a second window"), key="notes-window")
        with st.container(width="content"):
            if not session.is_projected:
                language.show_switch(session)
        st.toggle(_("Controls"), key="talk-controls")
        controls.button(_("End"), session.tab_state.end_talk)
    if talk.scene.question:
        with st.container(key="question"):
            st.text(talk.scene.question)
    if talk.scene.afterword and not talk.is_question_open and not has_text_column(talk):
        with st.container(key="afterword"):
            st.text(talk.scene.afterword)
    st.html(f"<style>{_TALK}{_PROJECTED if session.is_projected else ''}</style>")


def has_text_column(talk: Talk) -> bool:
    """Whether the scene has words of its own beside the figure, or in its place."""
    return bool(talk.scene.text or talk.scene.task)


def show_text(talk: Talk) -> None:
    st.text(talk.scene.text)
    if talk.scene.afterword and not talk.is_question_open:
        with st.container(key="afterword"):
            st.text(talk.scene.afterword)


def _contents(course: Course) -> None:
    marks = course.progress.marks(course.deck)
    steps = [f"{i + 1} · {scene.title} {'✓' * bool(marks[i])}" for i, scene in enumerate(course.deck.scenes)]
    key = controls.watch_field(
        f"step-{current_session().field_version('steps', (course.index, steps))}", course.index, course.jump
    )
    st.selectbox(
        _("Step"),
        range(len(steps)),
        course.index,
        steps.__getitem__,
        key,
        label_visibility="collapsed",
        width=300,
    )


def _moves(session: Session, talk: Talk) -> None:
    """In a course, Next is never the answer: that has a button beside the question."""
    if talk.scene.task:
        last = len(talk.deck.scenes) - 1
        controls.button(_("Back"), lambda: talk.jump(talk.index - 1), disabled=not talk.index)
        controls.button(_("Next"), lambda: talk.jump(talk.index + 1), disabled=talk.index == last)
    else:
        controls.button(_("Back"), lambda: session.tab_state.advance(-1), disabled=not talk.can_move(-1))
        label = _("Reveal") if talk.is_question_open else _("Next")
        controls.button(
            label, lambda: session.tab_state.advance(1), type="primary", disabled=not talk.can_move(1)
        )
