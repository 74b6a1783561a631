"""The Deck page's parts."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gcn_core.errors import ExplorerError
from gcn_core.export.decks import deck_zip, slug
from gcn_core.lessons.catalogue import PAGES
from gcn_core.state.lectures import LECTURES, lecture
from gcn_core.state.presenting import Talk
from gcn_core.state.scenes import read_deck, write_deck
from gcn_core.text.translation import _
from gcn_ui.bridge import deliver
from gcn_ui.session import Session


def toolbar(session: Session) -> None:
    deck, empty = session.deck, not session.deck.scenes
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _text(session, _("Title of the deck"), deck.title, None, "title")
        st.button(
            _("Present"), type="primary", disabled=empty, on_click=session.present, args=(Talk("deck", deck),)
        )
        st.download_button(
            _("Save"), lambda: write_deck(deck), f"{slug(deck.title) or 'deck'}.json", disabled=empty
        )
        with st.popover(_("Open")):
            st.file_uploader(_("Deck file"), key="deck-file", on_change=_open, args=(session,))
            for name, title in LECTURES.items():
                st.button(
                    _("A copy of “{title}”", title=_(title)), on_click=session.set_deck, args=(lecture(name),)
                )
        with st.popover(_("Export"), disabled=empty):
            _export(session)
        earlier = session.earlier_deck
        st.button(_("Undo"), disabled=earlier is None, on_click=session.set_deck, args=(earlier,))


def scene_list(session: Session) -> None:
    scenes = session.deck.scenes

    def arrange(order: list[int]) -> None:
        session.set_deck(replace(session.deck, scenes=tuple(session.deck.scenes[i] for i in order)))

    for i, scene in enumerate(scenes):
        others = [j for j in range(len(scenes)) if j != i]
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            page = _(PAGES[scene.page].title)
            st.button(f"{i + 1} · {page}", on_click=session.show, args=(scene,), width=170)
            _text(session, _("Title of scene {number}", number=i + 1), scene.title, i, "title", width=220)
            notes = _("Notes of scene {number}", number=i + 1)
            _text(session, notes, scene.notes, i, "notes", placeholder=_("Notes"))
            for way, label, place in (("up", _("Up"), i - 1), ("down", _("Down"), i + 1)):
                order, possible = [*others[:place], i, *others[place:]], 0 <= place < len(scenes)
                st.button(label, key=f"{way}-{i}", disabled=not possible, on_click=arrange, args=(order,))
            st.button(_("Delete"), key=f"delete-{i}", on_click=arrange, args=(others,))


def _text(session: Session, label: str, value: str, index: int | None, field: str, **more: Any) -> None:
    """A field of the deck, or of one of its scenes. The key follows the value, so reordering shows."""
    key = f"{field}-{index}-{hash(value)}"

    def store() -> None:
        deck, change = session.deck, {field: st.session_state[key]}
        if index is not None:
            change = {
                "scenes": tuple(replace(s, **change) if i == index else s for i, s in enumerate(deck.scenes))
            }
        session.set_deck(replace(deck, **change))

    st.text_input(label, value, key=key, on_change=store, label_visibility="collapsed", **more)


def _open(session: Session) -> None:
    if (upload := st.session_state["deck-file"]) is not None:
        try:
            session.set_deck(read_deck(upload.getvalue()))
        except ExplorerError as error:
            session.warn(error)


def _export(session: Session) -> None:
    kind = st.segmented_control(
        _("Format"), ["pdf", "svg", "png"], default="pdf", required=True, format_func=str.upper
    )
    sizes = {"slide": _("slide"), "paper": _("paper")}
    size = st.segmented_control(
        _("Size"), list(sizes), default="slide", required=True, format_func=sizes.__getitem__
    )
    if st.button(_("All figures as a ZIP")):
        try:
            with st.spinner(_("Training the models and drawing the figures")):
                content = deck_zip(session.deck, kind, size, lambda text: session.send(notice=text))
            deliver(session, f"{slug(session.deck.title) or 'deck'}-{kind}.zip", content)
        except ExplorerError as error:
            session.warn(error)
        st.rerun()
