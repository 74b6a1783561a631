"""The Deck page's parts."""

from functools import partial
from typing import Any

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.export.decks import deck_zip, slug
from gcn_core.lessons.catalogue import PAGES
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.lectures import SHIPPED, lecture
from gcn_core.state.places import Place
from gcn_core.state.scenes import read_deck, write_deck
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.bridge import deliver
from gcn_ui.panels import library
from gcn_ui.session import Session


def chooser(session: Session) -> None:
    decks = session.desk.decks
    names = library.distinct(decks.shelf.names())
    key = f"deck-{session.mark('decks', (decks.entry, names))}"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.selectbox(
            _("My decks"),
            list(names),
            list(names).index(decks.entry) if decks.entry else None,
            names.__getitem__,
            controls.watch(key, decks.entry or None, decks.choose),
            placeholder=_("None yet"),
            disabled=not names,
        )
        library.buttons(session, decks.shelf, decks, _("Delete deck"), copies=bool(decks.entry))
        with st.popover(_("Open")):
            st.file_uploader(_("Deck file"), key="deck-file", on_change=_open, args=(session,))
            for name, title in SHIPPED.items():
                label = _("A copy of “{title}”", title=_(title))
                controls.button(label, partial(decks.add, lecture(name)), once=name)


def toolbar(session: Session) -> None:
    decks, empty = session.desk.decks, not session.desk.decks.deck.scenes

    def save() -> None:
        deliver(session, f"{slug(decks.deck.title) or 'deck'}.json", write_deck(decks.deck))

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        library.name_field(session, decks.shelf, decks.entry, _("Title of the deck"))
        controls.button(
            _("Present"), lambda: session.desk.present(decks.entry), type="primary", disabled=empty
        )
        controls.button(_("Save"), save, "save-deck", disabled=empty)
        with st.popover(_("Export"), disabled=empty):
            _export(session)
        controls.button(_("Undo"), decks.undo, disabled=not decks.can_undo)


def scene_list(session: Session) -> None:
    """Typing keeps the rows' controls. Any other change makes new ones, so a late click finds none."""
    decks = session.desk.decks

    def shown() -> object:
        return decks.entry, decks.deck.scenes

    scenes, mark = decks.deck.scenes, session.mark("scenes", shown())

    def is_on_view() -> bool:
        return session.marks["scenes"] == (shown(), mark)

    def arrange(order: list[int]) -> None:
        if is_on_view():
            decks.arrange(order)

    def write(index: int, field: str, typed: str) -> None:
        if is_on_view():
            session.attempt(
                partial(decks.set_task, index, typed)
                if field == "task"
                else partial(decks.write, index, field, typed)
            )
            session.mark("scenes", shown(), typed=True)

    def text(label: str, index: int, field: str, **more: Any) -> None:
        value = getattr(scenes[index], field)
        key = controls.watch(f"{field}-{index}-{mark}", value, partial(write, index, field))
        st.text_input(label, value, key=key, live=True, label_visibility="collapsed", **more)

    for i, scene in enumerate(scenes):
        others = [j for j in range(len(scenes)) if j != i]
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            page = _(PAGES[scene.page].title)
            controls.button(f"{i + 1} · {page}", partial(session.desk.show, Place(scene)), width=150)
            text(_("Title of scene {number}", number=i + 1), i, "title", width=220)
            text(_("Notes of scene {number}", number=i + 1), i, "notes", placeholder=_("Notes"))
            with st.popover(
                _("As a step"), help=_("A paragraph and a task make the scene a step of a course.")
            ):
                key = controls.watch(f"text-{i}-{mark}", scene.text, partial(write, i, "text"))
                st.text_area(_("Plain text beside the figure"), scene.text, key=key, width=420)
                tasks = {"": _("None")} | {name: _(task.title) for name, task in TASKS.items()}
                key = controls.watch(f"task-{i}-{mark}", scene.task, partial(write, i, "task"))
                st.selectbox(
                    _("Task, which brings its own view of the scene's graph"),
                    list(tasks),
                    list(tasks).index(scene.task),
                    tasks.__getitem__,
                    key,
                )
                key = controls.watch(f"after-{i}-{mark}", scene.afterword, partial(write, i, "afterword"))
                st.text_area(_("Plain text after the answer"), scene.afterword, key=key, height=70)
            for way, label, place in (("up", _("Up"), i - 1), ("down", _("Down"), i + 1)):
                order, possible = [*others[:place], i, *others[place:]], 0 <= place < len(scenes)
                controls.button(
                    label, partial(arrange, order), once=f"{way}-{i}-{mark}", disabled=not possible
                )
            controls.button(_("Delete"), partial(arrange, others), once=f"delete-{i}-{mark}")


def _open(session: Session) -> None:
    if (upload := st.session_state["deck-file"]) is not None:
        session.attempt(lambda: session.desk.decks.add(read_deck(upload.getvalue())))


def _export(session: Session) -> None:
    kind = st.segmented_control(
        _("Format"), ["pdf", "svg", "png"], default="pdf", required=True, format_func=str.upper
    )
    sizes = {"slide": _("slide"), "paper": _("paper")}
    size = st.segmented_control(
        _("Size"), list(sizes), default="slide", required=True, format_func=sizes.__getitem__
    )
    if st.button(_("All figures as a ZIP")):
        deck = session.desk.decks.deck
        try:
            with st.spinner(_("Training the models and drawing the figures")):
                content = deck_zip(deck, kind, size, lambda text: session.send(notice=text))
                deliver(session, f"{slug(deck.title) or 'deck'}-{kind}.zip", content)
        except ExplorerError as error:
            session.warn(error)
