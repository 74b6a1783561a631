"""The switch between languages, and the words of Streamlit's own that users meet most."""

import json

import streamlit as st

from gcn_core.files.readers.options import MAX_BYTES
from gcn_core.text.languages import ENGLISH, current_language, language_codes, native_name
from gcn_core.text.translation import _
from gcn_ui import controls
from gcn_ui.session import Session


def show_switch(session: Session) -> None:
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


def streamlit_style() -> str:
    """Streamlit speaks only English, so a style sheet puts our words in place of its own."""
    if current_language.get() is ENGLISH:
        return ""
    words = {
        "[data-testid=stFileUploaderDropzone] button p": _("Upload"),
        "[data-testid=stFileUploaderDropzoneInstructions] span": _(
            "Up to {size} MB", size=MAX_BYTES // 2**20
        ),
        ".stTextArea [data-testid=InputInstructions] > span": _("Press Ctrl+Enter"),
        ":is(.stTextInput, .stNumberInput) [data-testid=InputInstructions] > span": _("Press Enter"),
    }
    rules = (
        f".stApp {part} {{ font-size: 0; }} "
        f".stApp {part}::after {{ font-size: 0.85rem; content: {json.dumps(text, ensure_ascii=False)}; }}"
        for part, text in words.items()
    )
    return "\n".join(rules)
