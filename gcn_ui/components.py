"""Put the app's own scripts and style sheets on the page.

The scripts are in ``assets/js``, and a browser fetches each of them once from this server.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import streamlit as st

from gcn_core.paths import ASSETS
from gcn_ui.streamlit_internals import MAIN_SCRIPT_SELECTOR, MAIN_SCRIPT_TO_ROOT

_ALL_SCRIPTS = b"".join(path.read_bytes() for path in sorted((ASSETS / "js").glob("*.js")))
#: The scripts are served under this name. It depends on their content, so that after an upgrade no browser
#: runs an old script from its cache.
SCRIPTS_FOLDER = f"js-{hashlib.sha256(_ALL_SCRIPTS).hexdigest()[:12]}"

#: Streamlit runs this module for a component. It imports the component's script, and passes the data on to
#: that script's default export. It has no top-level await, because Safari can fail at one.
_LOADER = """const mainScript = document.querySelector("%(main_script)s");
const loading = import(new URL("%(path)s", mainScript.src));
export default (component) => {
  const data = JSON.parse(new TextDecoder().decode(component.data));
  loading.then((script) => script.default({ ...component, data }));
};"""

_SECTION_HEADING = re.compile(r"^/\* section: ([\w-]+) \*/$", re.MULTILINE)
_CSS_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def mount(name: str, data: dict[str, Any], key: str = "", **events: Any) -> None:
    """Show the component whose script is ``assets/js/NAME.js``, or update it with new data.

    Parameters
    ----------
    name
        The script's file name, without ``.js``.
    data
        What the script's default export receives. It must be serialisable as JSON.
    key
        The component's key, which is needed only if a page has the same component twice.
    **events
        Streamlit callbacks such as ``on_outbox_change``, which declare the state that the script may set.
    """
    path = f"{MAIN_SCRIPT_TO_ROOT}gcn/{SCRIPTS_FOLDER}/{name}.js"
    loader = _LOADER % {"main_script": MAIN_SCRIPT_SELECTOR, "path": path}
    component = st.components.v2.component(f"gcn_{name}", js=loader, isolate_styles=False)
    # The data goes as bytes, because Streamlit would search a dictionary for tables and serialise it twice.
    component(key=key or name, data=json.dumps(data).encode(), **events)


@cache
def style_sheet(filename: str) -> str:
    """Return a style sheet from ``assets``, made compact because every run sends it to the browser."""
    return _compact_css((ASSETS / filename).read_text(encoding="utf-8"))


@cache
def streamlit_style_sections() -> dict[str, str]:
    """Return the sections of ``assets/streamlit.css`` by name. Each applies in one state of the app."""
    source = (ASSETS / "streamlit.css").read_text(encoding="utf-8")
    _introduction, *parts = _SECTION_HEADING.split(source)
    names = parts[::2]
    bodies = parts[1::2]
    return {name: _compact_css(body) for name, body in zip(names, bodies, strict=True)}


def text_variables(texts: Mapping[str, str]) -> str:
    """Return CSS that defines a variable for each text, so that a style sheet can show translated words."""
    declarations = [f"--{name}: {json.dumps(text, ensure_ascii=False)};" for name, text in texts.items()]
    return f":root {{ {' '.join(declarations)} }}"


def _compact_css(source: str) -> str:
    without_comments = _CSS_COMMENT.sub("", source)
    return " ".join(without_comments.split())
