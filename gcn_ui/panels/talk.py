"""The bar above a scene while a deck is being presented."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gcn_core.state.course import Course
from gcn_core.state.talk import Talk
from gcn_core.text.translation import _, ngettext
from gcn_ui import controls, scene_text
from gcn_ui.components import style_sheet
from gcn_ui.panels import language
from gcn_ui.session import Session

_RESET_MENU_KEY = "reset-menu"
_RESET_MENU_WIDTH = 300
_TEXT_AND_PICTURE_WIDTHS = (0.43, 0.57)


def show_bar(session: Session) -> None:
    """During a talk, draw the scene's title, the buttons that move through the deck, and any question."""
    talk = session.talk
    if talk is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="talk"):
        with st.container(key="talk-title"):
            st.text(talk.scene.title or talk.deck.title)
        if isinstance(talk, Course):
            _show_step_menu(session, talk)
        else:
            st.text(f"{talk.index + 1} / {len(talk.deck.scenes)}", width="content")
        with st.container(width="content"):
            if isinstance(talk, Course):
                _show_reset_menu(session, talk)
            elif not session.is_projected:
                controls.button(_("Reset"), talk.reset, help=_("Show this scene as it was saved."))
        _show_back_and_next(session, talk)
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
            scene_text.show_markdown(talk.scene.question)
    if talk.scene.afterword and not talk.is_question_open and not has_text_column(talk):
        with st.container(key="afterword"):
            scene_text.show_markdown(talk.scene.afterword)
    style = style_sheet("talk.css")
    if session.is_projected:
        style += style_sheet("projected.css")  # It hides the controls, until the lecturer asks for them.
    st.html(f"<style>{style}</style>")


def has_text_column(talk: Talk) -> bool:
    """Return whether the scene has text or an image of its own beside the figure, or in its place."""
    return bool(talk.scene.text or talk.scene.task or talk.scene.picture)


def show_text(talk: Talk) -> None:
    """Draw the scene's text, the answer in words once the question is answered, and the scene's image."""
    _show_words(talk)
    scene_text.show_picture(talk.scene.picture)


def show_text_scene(talk: Talk) -> None:
    """Draw a scene that has no figure. An image takes the figure's place, beside the text."""
    scene = talk.scene
    if not (scene.picture and (scene.text or scene.afterword)):
        show_text(talk)
        return
    text_column, picture_column = st.columns(_TEXT_AND_PICTURE_WIDTHS)
    with text_column:
        _show_words(talk)
    with picture_column:
        scene_text.show_picture(scene.picture)


def _show_words(talk: Talk) -> None:
    scene_text.show_markdown(talk.scene.text)
    if talk.scene.afterword and not talk.is_question_open:
        with st.container(key="afterword"):
            scene_text.show_markdown(talk.scene.afterword)


def _show_step_menu(session: Session, course: Course) -> None:
    """Draw the menu of a course's steps, with a tick beside those that the student has solved."""
    marks = course.progress.marks(course.deck)
    labels = []
    for index, scene in enumerate(course.deck.scenes):
        tick = "✓" if marks[index] else ""
        labels.append(f"{index + 1} · {scene.title} {tick}")
    version = session.field_version("steps", (course.index, labels))
    st.selectbox(
        _("Step"),
        range(len(labels)),
        index=course.index,
        format_func=labels.__getitem__,
        key=controls.watch_field(f"step-{version}", course.index, course.jump),
        label_visibility="collapsed",
        width=300,
    )


def _show_reset_menu(session: Session, course: Course) -> None:
    """Draw the choice between repeating this step and clearing the progress of the whole course."""

    def close_menu_and(action: Callable[[], None]) -> None:
        st.session_state[_RESET_MENU_KEY] = False
        action()

    n_done = sum(mark is not None for mark in course.progress.marks(course.deck))
    menu = st.popover(_("Reset"), key=_RESET_MENU_KEY, on_change="rerun")
    with menu, st.container(width=_RESET_MENU_WIDTH):
        controls.button(_("Try this step again"), partial(close_menu_and, course.reset))
        if not n_done:
            return
        warning = ngettext(
            "Starting over clears your {n} completed step and goes back to step 1. Your graphs are kept.",
            "Starting over clears your {n} completed steps and goes back to step 1. Your graphs are kept.",
            n_done,
        )
        st.text(warning)
        restart = partial(close_menu_and, session.tab_state.restart_course)
        controls.button(_("Clear my progress and start over"), restart, once="start-over")


def _show_back_and_next(session: Session, talk: Talk) -> None:
    """Draw Back and Next. On a task, Next never reveals the answer, which has a button of its own."""
    if talk.scene.task:
        last = len(talk.deck.scenes) - 1
        controls.button(_("Back"), lambda: talk.jump(talk.index - 1), disabled=talk.index == 0)
        controls.button(_("Next"), lambda: talk.jump(talk.index + 1), disabled=talk.index == last)
    else:
        controls.button(_("Back"), lambda: session.tab_state.advance(-1), disabled=not talk.can_move(-1))
        label = _("Reveal") if talk.is_question_open else _("Next")
        controls.button(
            label, lambda: session.tab_state.advance(1), type="primary", disabled=not talk.can_move(1)
        )
