"""The Backup menu, and the warning that shows while the user's work cannot be saved."""

import streamlit as st

from gcn_core.storage.identity import OWNER
from gcn_core.storage.quotas import MEGABYTE
from gcn_core.text.languages import current_language
from gcn_core.text.translation import _, join_sentences, ngettext
from gcn_ui import controls
from gcn_ui.components import mount
from gcn_ui.session import Session


def show_menu(session: Session) -> None:
    """Draw a menu of its own for the backup."""
    with st.popover(_("Backup")), st.container(width=400):
        show_controls(session)


def show_controls(session: Session) -> None:
    """Say where the library is, and draw the buttons that save it, restore it and empty its trash."""
    library = session.tab_state.library
    with st.container(key="backup-menu"):
        st.text(_describe_storage(session))
        mount("backup", _button_data(session, can_restore=True))
        n_in_trash = sum(record.deleted for record in library.records.values())
        if n_in_trash:
            label = ngettext("Empty the trash ({n} entry)", "Empty the trash ({n} entries)", n_in_trash)
            hint = _("Removes your deleted graphs and decks for good. “Undo delete” cannot bring them back.")
            controls.button(label, library.empty_trash, once="empty-trash", help=hint)


def show_unsaved_warning(session: Session) -> None:
    """Draw a warning with a download button if the last attempt to save has failed."""
    failure = session.tab_state.library.failure
    if not failure:
        return
    with st.container(key="unsaved", horizontal=True, vertical_alignment="center"):
        advice = _("Your changes exist only in this tab, so download them before you close it.")
        st.text(join_sentences(_("Your work is not being saved."), failure, advice), width="stretch")
        with st.container(width="content"):
            mount("backup", _button_data(session, can_restore=False), key="backup-unsaved")


def _button_data(session: Session, can_restore: bool) -> dict[str, object]:
    language = current_language.get().script_data
    return {"secret": session.backup_secret, "can_restore": can_restore, "language": language}


def _describe_storage(session: Session) -> str:
    library = session.tab_state.library
    used = library.account.used / MEGABYTE
    if library.user == OWNER:
        return _(
            "Your graphs, decks, runs and progress take {used:,.1f} MB in {folder}.",
            used=used,
            folder=library.database.file.path.parent,
        )
    return _(
        "You are a guest. Your graphs, decks, runs and progress take {used:,.1f} of {quota:,} MB on the "
        "computer that runs the app, and only this browser can reach them. If you started the app "
        "yourself, open the address that it printed to reach them from any browser.",
        used=used,
        quota=library.database.quotas.per_guest // MEGABYTE,
    )
