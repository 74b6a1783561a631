"""The controls that graphs and decks have alike: name, new, duplicate, and delete with undo."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

import streamlit as st

from gcn_core.state.deck_editor import DeckEditor
from gcn_core.state.repository import Repository
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session


def distinct(names: Mapping[str, str]) -> dict[str, str]:
    """A list's choices are told apart by their labels alone."""
    labels: dict[str, str] = {}
    for entry, name in names.items():
        tries = (f"{shorten(name, 60)} ({n})" if n > 1 else shorten(name, 60) for n in count(1))
        labels[entry] = next(label for label in tries if label not in labels.values())
    return labels


def name_field(session: Session, repository: Repository[Any], entry: str, label: str, **more: Any) -> None:
    name = repository.names()[entry]

    def rename(typed: str) -> None:
        if typed.strip() and entry in repository.names():
            repository.rename(entry, typed)
            session.field_version("name", (entry, repository.names()[entry]), typed=True)

    key = controls.watch_field(f"name-{session.field_version('name', (entry, name))}", name, rename)
    st.text_input(label, name, key=key, live=True, placeholder=name, **more)


def buttons(
    session: Session, repository: Repository[Any], holder: SceneEditor | DeckEditor, delete: str, copies: bool
) -> None:
    entry = holder.entry_id

    def remove() -> None:
        if entry and holder.entry_id == entry:
            session.send(notice=_("“{name}” is deleted.", name=repository.names()[entry]))
            holder.delete()

    def button(label: str, key: str, action: Callable[[], None], possible: bool = True) -> None:
        controls.button(label, action, once=f"{key}-entry", disabled=not possible)

    button(_("New"), "new", holder.new)
    button(_("Duplicate"), "duplicate", holder.duplicate, copies)
    button(delete, "delete", remove, bool(entry))
    if repository.latest(deleted=True):
        button(_("Undo delete"), "undelete", lambda: holder.choose(repository.undelete()))
