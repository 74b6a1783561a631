"""Streamlit's private names still exist, and only three files depend on them or on its page's structure."""

import ast
import re
from pkgutil import resolve_name

import pytest

from tests.support.server import ROOT

PYTHON_MODULE = "gcn_ui/streamlit_internals.py"
STYLE_SHEET = "assets/streamlit.css"
SCRIPT = "assets/js/streamlit.js"

#: This file does not import `gcn_ui.streamlit_internals`, because that would stop at the first missing name.
PRIVATE_NAMES = [
    "streamlit.config:is_manually_set",
    "streamlit.runtime.forward_msg_queue:_LIFECYCLE_MSG_TYPES",
    "streamlit.runtime.state:SafeSessionState.on_script_will_rerun",
    "streamlit.runtime.state:SessionState.on_script_will_rerun",
    "streamlit.proto.ForwardMsg_pb2:ForwardMsg.FILE_URLS_RESPONSE_FIELD_NUMBER",
    "streamlit.web.cli:main",
]
#: This is the type of what `st.container` returns, so any file may use it in annotations.
PUBLIC_IMPORTS = {"streamlit", "streamlit.delta_generator.DeltaGenerator"}
STREAMLIT_SELECTOR = re.compile(r"data-test|dataset\.test|\.st[A-Z]|st-key-|st-emotion|#portal|static/js")


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def file_names(*patterns):
    names = []
    for pattern in patterns:
        names += [path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern)]
    return sorted(names)


PYTHON_FILES = file_names("app.py", "pages/*.py", "gcn_ui/**/*.py")
BROWSER_FILES = file_names("assets/*.css", "assets/js/*.js", "assets/templates/*.html.jinja")


def private_uses(source):
    """Return the parts of Streamlit that the source uses and that are not in its documented `st` API."""
    used = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            used |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            used |= {f"{node.module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Attribute) and re.fullmatch(
            r"st\.(_\w+|runtime|config)", ast.unparse(node)
        ):
            used.add(f"streamlit.{node.attr}")
    return {name for name in used if name.split(".")[0] == "streamlit"} - PUBLIC_IMPORTS


@pytest.mark.parametrize("name", PRIVATE_NAMES)
def test_streamlit_still_has_the_private_name(name):
    try:
        resolve_name(name)
    except (ImportError, AttributeError):
        pytest.fail(f"Streamlit no longer has {name}, which {PYTHON_MODULE} needs.", pytrace=False)


@pytest.mark.parametrize("attribute", ["_lock", "_state"])
def test_streamlits_session_state_still_has_the_private_attribute(attribute):
    state_module = resolve_name("streamlit.runtime.state")
    state = state_module.SafeSessionState(state_module.SessionState(), lambda: None)
    assert attribute in vars(state), (
        f"SafeSessionState no longer has {attribute}, which {PYTHON_MODULE} needs."
    )


def test_every_private_import_is_checked_here():
    checked = [name.replace(":", ".") for name in PRIVATE_NAMES]
    for imported in private_uses(read(PYTHON_MODULE)):
        assert any(name.startswith(imported) for name in checked), f"Add {imported} to PRIVATE_NAMES."


def test_only_one_module_uses_streamlits_private_names():
    assert [name for name in PYTHON_FILES if private_uses(read(name))] == [PYTHON_MODULE]


def test_only_three_files_use_streamlits_selectors():
    users = {name for name in PYTHON_FILES + BROWSER_FILES if STREAMLIT_SELECTOR.search(read(name))}
    assert users == {PYTHON_MODULE, STYLE_SHEET, SCRIPT}


def test_every_key_in_a_selector_is_one_that_python_gives_out():
    python = "\n".join(map(read, PYTHON_FILES))
    keys = set(re.findall(r"st-key-([a-z-]+)", read(STYLE_SHEET) + read(SCRIPT)))
    unknown = []
    for key in sorted(keys):
        # `controls.button` adds this prefix, and a key such as f"verdict-{look}" gets its end at run time.
        name = key.removeprefix("once-") or "once"
        start = name.rpartition("-")[0]
        if not re.search(rf'"({name}["-]|{start}-\{{)', python):
            unknown.append(key)
    assert unknown == []
