"""The Deck page's controls for a deck as a whole."""

from functools import partial
from typing import Any

import streamlit as st

from gcn_core.export.decks import IMAGE_FORMATS, export_deck
from gcn_core.export.tasks import slugify
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.lectures import SHIPPED_DECKS, load_lecture
from gcn_core.text.translation import _
from gcn_ui import bridge, controls
from gcn_ui.panels import backup, deck_editor, library, worksheets
from gcn_ui.session import Session


def chooser(session: Session) -> None:
    decks = session.tab_state.decks
    names = library.distinct(decks.repository.names())
    key = f"deck-{session.field_version('decks', (decks.entry_id, names))}"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.selectbox(
            _("My decks"),
            list(names),
            list(names).index(decks.entry_id) if decks.entry_id else None,
            names.__getitem__,
            controls.watch_field(key, decks.entry_id or None, decks.choose),
            placeholder=_("None yet"),
            disabled=not names,
        )
        library.buttons(session, decks.repository, decks, _("Delete deck"), copies=bool(decks.entry_id))
        with st.popover(_("Open")):
            st.file_uploader(_("Deck file"), key="deck-file", on_change=_open, args=(session,))
            for name, title in SHIPPED_DECKS.items():
                label = _("A copy of “{title}”", title=_(title))
                controls.button(label, partial(decks.add, load_lecture(name)), once=name)
        with st.popover(_("Worksheet")):
            worksheets.maker(session)
        backup.show_menu(session)


def toolbar(session: Session) -> None:
    decks, empty = session.tab_state.decks, not session.tab_state.decks.deck.scenes

    def save() -> None:
        bridge.send_file(session, f"{slugify(decks.deck.title) or 'deck'}.json", write_deck(decks.deck))

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        library.name_field(session, decks.repository, decks.entry_id, _("Title of the deck"))
        controls.button(
            _("Present"), lambda: session.tab_state.present(decks.entry_id), type="primary", disabled=empty
        )
        controls.button(_("Save"), save, "save-deck", disabled=empty)
        with st.popover(_("Export"), disabled=empty):
            _export(session)
        controls.button(
            _("Add text"),
            partial(deck_editor.add_text, session),
            "add-text",
            help=_("A scene without a picture."),
        )
        controls.button(_("Undo"), decks.undo, disabled=not decks.can_undo)


def _open(session: Session) -> None:
    if (upload := st.session_state["deck-file"]) is not None:
        session.attempt(lambda: session.tab_state.decks.add(read_deck(upload.getvalue())))


def _export(session: Session) -> None:
    def button(label: str, kind: str, size: str = "slide", **more: Any) -> None:
        def start() -> None:
            deck = session.tab_state.decks.deck
            bridge.start_export(
                session, export_deck(deck, kind, size), f"{slugify(deck.title) or 'deck'}-{kind}"
            )

        controls.button(label, start, f"export-{kind}", **more)

    st.caption(_("Slides, with their titles, formulas, captions and notes"))
    with st.container(horizontal=True, gap="xsmall"):
        button("PowerPoint", "pptx")
        button("Beamer", "beamer")
        button(_("Web page"), "html", help=_("One file that works offline, with hover and animations."))
    st.caption(_("Every figure by itself, in a ZIP"))
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        size = (
            "paper"
            if st.toggle(_("For a paper"), help=_("Each in its own shape, and not 16:9."))
            else "slide"
        )
        for kind in IMAGE_FORMATS:
            button(kind.upper(), kind, size)
