"""A deck's scenes as thumbnails, the fields of the selected one, and the bar for changing its picture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gcn_core.export.slides.thumbnails import thumbnail_key
from gcn_core.lessons.catalogue import view_title
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.scenes import TEXT_PAGE, Scene
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.components import mount
from gcn_ui.panels import job_progress
from gcn_ui.session import Session


def scenes(session: Session) -> None:
    """Typing keeps the controls. Any other change makes new ones, so a late click finds none."""
    decks = session.tab_state.decks
    mark = session.field_version("scenes", (decks.entry_id, decks.deck.scenes))
    left, right = st.columns([0.56, 0.44], gap="small")
    with left:
        _cards(session, mark)
    with right, st.container(key="scene", gap="xsmall"):
        if decks.deck.scenes:
            _fields(session, decks.selected, mark)


def add_text(session: Session) -> None:
    decks = session.tab_state.decks
    decks.add_scene(Scene(TEXT_PAGE), decks.selected + 1)


def show_revision_bar(session: Session) -> None:
    if (revision := session.tab_state.revision) is None:
        return
    names = {"number": revision.index + 1, "title": _name(revision.scene)}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="revision"):
        st.text(
            _("Set what the answer of scene {number} is to show: {title}", **names)
            if revision.is_answer
            else _("Set what scene {number} is to show, on any page: {title}", **names),
            width="stretch",
        )
        controls.button(
            _("Save to the deck"), partial(session.tab_state.end_revision, True), "keep", type="primary"
        )
        controls.button(_("Cancel"), partial(session.tab_state.end_revision, False), "drop")


def _name(scene: Scene) -> str:
    return scene.title or (_("Text") if scene.page == TEXT_PAGE else view_title(scene.page, scene.settings))


def _cards(session: Session, mark: str) -> None:
    decks, made, cards, wanted = session.tab_state.decks, session.thumbnails, [], dict[str, Scene]()
    for index, scene in enumerate(decks.deck.scenes):
        states = {f"{index + 1} · {_name(scene)}": scene}
        if scene.reveal:
            answered = replace(scene.with_reveal_applied(), question="", reveal={}, task="", afterword="")
            states[_("Answer of {number}", number=index + 1)] = answered
        for label, state in states.items():
            is_text = state.page == TEXT_PAGE
            key = "" if is_text else thumbnail_key(state)
            wanted |= {key: state} if key else {}
            cards.append({"index": index, "key": key, "label": label, "text": state.text[:400] * is_text})
    made.request(wanted)
    is_busy = made.busy  # asked first, so that no picture arrives unseen
    while made.ready:
        key, boxes = made.ready.popleft()
        session.send(thumbnail=key, boxes=boxes)
    mount("scene_list", {"cards": cards, "selected": decks.selected, "version": mark})
    if is_busy:
        job_progress.rerun_when(lambda: bool(made.ready) or not made.busy, 1)


def _fields(session: Session, index: int, mark: str) -> None:
    tab_state, decks = session.tab_state, session.tab_state.decks
    scene, count = decks.deck.scenes[index], len(decks.deck.scenes)
    has_picture = scene.page != TEXT_PAGE

    def if_on_view(action: Callable[..., object], *arguments: Any, typed: bool = False) -> None:
        if session.field_versions.get("scenes") == ((decks.entry_id, decks.deck.scenes), mark):
            session.attempt(partial(action, *arguments))
            session.field_version("scenes", (decks.entry_id, decks.deck.scenes), typed)

    def button(label: str, key: str, action: Callable[..., object], *arguments: Any, **more: Any) -> None:
        controls.button(label, partial(if_on_view, action, *arguments), f"{key}-{index}-{mark}", **more)

    def text(label: str, field: str, height: int = 0, **more: Any) -> None:
        value, write = getattr(scene, field), partial(if_on_view, decks.set_text, index, field, typed=True)
        key = controls.watch_field(f"{field}-{index}-{mark}", value, write)
        if height:
            st.text_area(label, value, height, key=key, **more)
        else:
            st.text_input(label, value, key=key, live=True, autocomplete="off", **more)

    with st.container(horizontal=True, gap="xsmall"):
        button(_("Earlier"), "up", decks.move, index, index - 1, disabled=not index)
        button(_("Later"), "down", decks.move, index, index + 1, disabled=index == count - 1)
        button(_("Copy"), "copy", lambda: decks.add_scene(decks.deck.scenes[index], index + 1))
        button(_("Delete"), "delete", decks.reorder, [i for i in range(count) if i != index])
        button(_("Present from here"), "present", tab_state.present, decks.entry_id, index)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        text(_("Title of scene {number}", number=index + 1), "title")
        if has_picture:
            button(_("Edit the picture"), "edit", tab_state.start_revision)
    text(_("Text beside the picture") if has_picture else _("Text"), "text", 68 if has_picture else 150)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        text(_("Question for the room"), "question")
        if has_picture:
            says = _("Change any setting. The next key press in a talk makes that change.")
            button(
                _("Edit the reveal") if scene.reveal else _("Add a reveal"),
                "reveal",
                tab_state.start_revision,
                True,
                help=says,
            )
        if scene.reveal and not scene.task:
            button(
                _("Remove it"),
                "unreveal",
                lambda: decks.replace_scene(index, replace(decks.deck.scenes[index], reveal={})),
            )
    with st.container(horizontal=True, gap="xsmall"):
        text(_("Answer in words"), "afterword", 68)
        text(_("Speaker's notes"), "notes", 68)
    if has_picture:
        tasks = {"": _("None")} | {name: _(task.title) for name, task in TASKS.items()}
        key = controls.watch_field(
            f"task-{index}-{mark}", scene.task, partial(if_on_view, decks.set_task, index)
        )
        says = _("A task makes the scene a step of a course. It brings its own view of the scene's graph.")
        st.selectbox(
            _("Task that the app marks"),
            list(tasks),
            list(tasks).index(scene.task),
            tasks.__getitem__,
            key,
            says,
        )
