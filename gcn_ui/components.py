"""The browser-side parts. Their code is in assets/js, and is fetched once from this server."""

from typing import Any

import streamlit as st


def mount(name: str, data: dict[str, Any], **events: Any) -> None:
    # On one line, Streamlit would take this for a path.
    loader = (
        f"const Part = await import(`${{location.origin}}/gcn/js/{name}.js`);\nexport default Part.default;"
    )
    component = st.components.v2.component(f"gcn_{name}", js=loader, isolate_styles=False)
    component(key=name, data=data, **events)
