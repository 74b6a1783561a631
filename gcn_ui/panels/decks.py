"""The Deck page's controls for choosing, presenting, saving and exporting a whole deck."""

from functools import partial
from typing import Any

import streamlit as st

from gcn_core.export.course.page import is_course
from gcn_core.export.decks import IMAGE_FORMATS, export_deck
from gcn_core.export.tasks import slugify
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.lectures import SHIPPED_DECKS, load_lecture
from gcn_core.state.scenes import Deck
from gcn_core.text.translation import _
from gcn_ui import bridge, controls
from gcn_ui.panels import backup, deck_editor, library, teaching
from gcn_ui.session import Session


def show_deck_menu(session: Session) -> None:
    """Draw the top row: the menu of the user's decks, the ways to add or delete one, and Backup."""
    decks = session.tab_state.decks
    labels = library.distinct_labels(decks.repository.names())
    version = session.field_version("decks", (decks.entry_id, labels))
    chosen = decks.entry_id or None
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.selectbox(
            _("My decks"),
            list(labels),
            index=None if chosen is None else list(labels).index(chosen),
            format_func=labels.__getitem__,
            key=controls.watch_field(f"deck-{version}", chosen, decks.choose),
            placeholder=_("None yet"),
            disabled=not labels,
        )
        library.show_buttons(
            session, decks.repository, decks, delete_label=_("Delete deck"), can_duplicate=chosen is not None
        )
        with st.popover(_("Open")):
            st.file_uploader(_("Deck file"), key="deck-file", on_change=_open_upload, args=(session,))
            for name, title in SHIPPED_DECKS.items():
                label = _("A copy of “{title}”", title=_(title))
                controls.button(label, partial(decks.add, load_lecture(name)), once=name)
        if decks.deck.scenes:  # Otherwise `teaching.show_ways_to_teach` offers these.
            with st.popover(_("Lectures")):
                teaching.show_lectures(session)
            teaching.show_worksheet_menu(session)
        backup.show_menu(session)


def show_toolbar(session: Session) -> None:
    """Draw the chosen deck's title, and the buttons that act on that deck."""
    decks = session.tab_state.decks
    is_empty = not decks.deck.scenes

    def save() -> None:
        bridge.send_file(session, f"{_file_stem(decks.deck)}.json", write_deck(decks.deck))

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        library.show_name_field(session, decks.repository, decks.entry_id, _("Title of the deck"))
        controls.button(
            _("Present"), lambda: session.tab_state.present(decks.entry_id), type="primary", disabled=is_empty
        )
        hint = _("Downloads the deck as a file that others can open. It is kept in your library in any case.")
        controls.button(_("Save"), save, once="save-deck", disabled=is_empty, help=hint)
        with st.popover(_("Export"), disabled=is_empty):
            _show_export_menu(session)
        controls.button(
            _("Add text"),
            partial(deck_editor.add_text_scene, session),
            once="add-text",
            help=_("Adds a scene that has only text, after the selected one."),
        )
        controls.button(_("Undo"), decks.undo, disabled=not decks.can_undo)


def _file_stem(deck: Deck) -> str:
    return slugify(deck.title) or "deck"


def _open_upload(session: Session) -> None:
    upload = st.session_state["deck-file"]
    if upload is not None:
        session.attempt(lambda: session.tab_state.decks.add(read_deck(upload.getvalue())))


def _show_export_menu(session: Session) -> None:
    def export_button(label: str, file_format: str, size: str = "slide", **options: Any) -> None:
        start = partial(_start_export, session, file_format, size)
        controls.button(label, start, once=f"export-{file_format}", **options)

    st.caption(_("As slides, with their titles, formulas, captions and notes"))
    with st.container(horizontal=True, gap="xsmall"):
        export_button("PowerPoint", "pptx")
        export_button("Beamer", "beamer")
        hint = _("A single file that works offline and keeps the tooltips and animations.")
        if is_course(session.tab_state.decks.deck):
            hint = _("This deck has exercises, so the file is a course that marks answers offline.")
        export_button(_("Web page"), "html", help=hint)
    st.caption(_("As a ZIP file with a separate image of each figure"))
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        for_paper = st.toggle(
            _("For a paper"), help=_("Each figure keeps its own proportions, instead of a slide's 16:9.")
        )
        for file_format in IMAGE_FORMATS:
            export_button(file_format.upper(), file_format, size="paper" if for_paper else "slide")


def _start_export(session: Session, file_format: str, size: str) -> None:
    deck = session.tab_state.decks.deck
    bridge.start_export(session, export_deck(deck, file_format, size), f"{_file_stem(deck)}-{file_format}")
