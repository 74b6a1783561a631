"""The browser-side parts. Their code is in assets/js, and is fetched once from this server."""

import hashlib
import json
from typing import Any

import streamlit as st

from gcn_core.paths import ASSETS

_CODE = b"".join(path.read_bytes() for path in sorted((ASSETS / "js").glob("*.js")))
#: The folder's name follows its content, so that after an upgrade no browser runs a cached script.
SCRIPTS = f"js-{hashlib.sha256(_CODE).hexdigest()[:12]}"
#: The app may have a base path, which Streamlit's own script shows. Safari can fail at a top-level await.
_LOADER = """const own = document.querySelector("script[type=module][src*='static/js/']").src;
const part = import(new URL("../../gcn/%s/%s.js", own));
export default (component) => {
  const data = JSON.parse(new TextDecoder().decode(component.data));
  part.then((loaded) => loaded.default({ ...component, data }));
};"""


def mount(name: str, data: dict[str, Any], key: str = "", **events: Any) -> None:
    """The data goes as bytes, since Streamlit would search a dictionary for tables and write it out twice."""
    component = st.components.v2.component(f"gcn_{name}", js=_LOADER % (SCRIPTS, name), isolate_styles=False)
    component(key=key or name, data=json.dumps(data).encode(), **events)
