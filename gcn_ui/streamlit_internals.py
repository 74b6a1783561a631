"""All the Python code that depends on Streamlit's private names or on the structure of its page.

The CSS of that kind is in ``assets/streamlit.css``, and the JavaScript in ``assets/js/streamlit.js``.
`requirements.txt` holds Streamlit to one minor version. After an upgrade,
``tests/ui/test_streamlit_internals.py`` names each private name that has gone, and
``tests/browser/test_streamlit_selectors.py`` names each selector that no longer matches.
"""

from functools import cache
from importlib.resources import files
from typing import Any

from streamlit import config
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.state import SafeSessionState

#: This selects Streamlit's main script. Its address shows the base path, if the app is served under one.
MAIN_SCRIPT_SELECTOR = "script[type=module][src*='static/js/']"
#: This is the path from the address of that script to the root of the app.
MAIN_SCRIPT_TO_ROOT = "../../"


@cache
def katex_script() -> str:
    """Return the file name of Streamlit's copy of rehype-katex, which stands beside its main script."""
    scripts = files("streamlit") / "static" / "static" / "js"
    return next(script.name for script in scripts.iterdir() if script.name.startswith("rehype-katex."))


def run_command_line(arguments: list[str]) -> int:
    """Run the ``streamlit`` command in this process."""
    from streamlit.web.cli import main

    return main(arguments, prog_name="streamlit")


def is_option_set_by_user(name: str) -> bool:
    """Return whether a Streamlit option was set by the user, and not left at its default."""
    return config.is_manually_set(name)


def apply_patches() -> None:
    """Stop Streamlit from losing an upload or a click that comes just as the page is about to run again.

    Neither problem has a public remedy. Each has a browser test.
    """
    # A new run drops the messages that have not been sent yet, except for these types. If it dropped the
    # address for an upload, the browser would wait for that address forever, and show no error.
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}
    SafeSessionState.on_script_will_rerun = _on_script_will_rerun  # type: ignore[method-assign]


def _on_script_will_rerun(self: SafeSessionState, *args: Any, **kwargs: Any) -> None:
    """Take in the widgets' new values, without first giving way to a newer request.

    Streamlit's own method gives way first, which loses the click that this request carries. The run still
    gives way as soon as this function returns.
    """
    with self._lock:
        self._state.on_script_will_rerun(*args, **kwargs)
