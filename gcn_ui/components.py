"""The browser-side parts. Their code is in assets/js, and is fetched once from this server."""

import hashlib
from typing import Any

import streamlit as st

from gcn_core.paths import ASSETS

_CODE = b"".join(path.read_bytes() for path in sorted((ASSETS / "js").glob("*.js")))
#: The folder's name follows its content, so that after an upgrade no browser runs a cached script.
SCRIPTS = f"js-{hashlib.sha256(_CODE).hexdigest()[:12]}"


def mount(name: str, data: dict[str, Any], **events: Any) -> None:
    # On one line, Streamlit would take this for a path.
    address = f"${{location.origin}}/gcn/{SCRIPTS}/{name}.js"
    loader = f"const Part = await import(`{address}`);\nexport default Part.default;"
    component = st.components.v2.component(f"gcn_{name}", js=loader, isolate_styles=False)
    component(key=name, data=data, **events)
