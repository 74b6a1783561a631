"""The language switch, and translations for the texts of Streamlit's own that users see most."""

import streamlit as st

from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.text.languages import ENGLISH, current_language, language_codes, native_name
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.components import streamlit_style_sections, text_variables
from gcn_ui.session import Session


def show_switch(session: Session) -> None:
    """Show a button for each language, labelled in that language."""
    key = controls.watch_field(f"language-{session.language}", session.language, session.choose_language)
    with st.container(key="languages", width="content"):
        st.segmented_control(
            _("Language"),
            language_codes(),
            default=session.language,
            required=True,
            format_func=native_name,
            key=key,
            label_visibility="collapsed",
        )


def translation_style() -> str:
    """Return CSS that puts translations in place of Streamlit's own texts, which exist only in English."""
    if current_language.get() is ENGLISH:
        return ""
    texts = {
        "upload-text": _("Upload"),
        "upload-limit-text": _("Up to {size} MB", size=MAX_BYTES // 2**20),
        "text-area-hint": _("Press Ctrl+Enter"),
        "input-hint": _("Press Enter"),
    }
    return text_variables(texts) + streamlit_style_sections()["translated"]
