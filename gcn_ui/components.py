"""The browser-side parts. Their code is in assets/js, and is fetched once from this server."""

from typing import Any

import streamlit as st


def mount(name: str, data: dict[str, Any], **events: Any) -> None:
    loader = f"export default (await import(`${{location.origin}}/gcn/js/{name}.js`)).default;\n"
    component = st.components.v2.component(f"gcn_{name}", js=loader, isolate_styles=False)
    component(key=name, data=data, **events)
