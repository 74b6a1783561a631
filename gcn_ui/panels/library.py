"""What the menus of graphs and decks share: their labels, renaming, and New, Duplicate and Delete."""

from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from gcn_core.graphs.datasets import DATASETS
from gcn_core.state.deck_editor import DeckEditor
from gcn_core.state.repository import Repository
from gcn_core.state.scene_editor import SceneEditor
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session

_MAX_LABEL_LENGTH = 60


def own_graph_titles(session: Session) -> dict[str, str]:
    """Return the names of the user's graphs by entry id, each with a star."""
    return {entry_id: f"★ {name}" for entry_id, name in session.editor.graphs.names().items()}


def dataset_titles(names: Iterable[str]) -> dict[str, str]:
    """Return the translated titles of these built-in graphs, by name."""
    return {name: _(DATASETS[name].title) for name in names}


def distinct_labels(titles: Mapping[str, str]) -> dict[str, str]:
    """Shorten a menu's titles and number any repeats, since the browser knows a choice by its label alone."""
    labels: dict[str, str] = {}
    for choice, title in titles.items():
        short_title = shorten(title, _MAX_LABEL_LENGTH)
        label = short_title
        number = 1
        while label in labels.values():
            number += 1
            label = f"{short_title} ({number})"
        labels[choice] = label
    return labels


def graph_labels(session: Session, default: str, built_in: Iterable[str]) -> dict[str, str]:
    """Return a menu's labels: the default, the user's graphs, and then these built-in ones."""
    return distinct_labels({"": default} | own_graph_titles(session) | dataset_titles(built_in))


def show_name_field(session: Session, repository: Repository[Any], entry_id: str, label: str) -> None:
    """Draw a field that renames an entry as the user types."""
    name = repository.names()[entry_id]

    def rename(new_name: str) -> None:
        if new_name.strip() and repository.has(entry_id):
            repository.rename(entry_id, new_name)
            session.field_version("name", (entry_id, repository.names()[entry_id]), typed=True)

    version = session.field_version("name", (entry_id, name))
    key = controls.watch_field(f"name-{version}", name, rename)
    st.text_input(label, name, key=key, live=True, placeholder=name)


def show_buttons(
    session: Session,
    repository: Repository[Any],
    editor: SceneEditor | DeckEditor,
    delete_label: str,
    can_duplicate: bool,
) -> None:
    """Draw New, Duplicate and Delete for the entry that ``editor`` has open, and Undo delete if possible."""
    entry_id = editor.entry_id

    def delete() -> None:
        # A late click must not delete another entry that has been opened since.
        if entry_id and editor.entry_id == entry_id:
            session.send(
                notice=_(
                    "“{name}” has been deleted. “Undo delete” brings it back.",
                    name=repository.names()[entry_id],
                )
            )
            editor.delete()

    controls.button(_("New"), editor.new, once="new-entry")
    controls.button(_("Duplicate"), editor.duplicate, once="duplicate-entry", disabled=not can_duplicate)
    controls.button(delete_label, delete, once="delete-entry", disabled=not entry_id)
    if repository.latest(deleted=True):
        controls.button(_("Undo delete"), lambda: editor.choose(repository.undelete()), once="undelete-entry")
