"""Two ways in which Streamlit loses what a user did, when a request to run the page again comes just then.

Neither has a public remedy. `requirements.txt` holds Streamlit to one minor version, and each has a test.
"""

from typing import Any

from streamlit.runtime import forward_msg_queue
from streamlit.runtime.state import SafeSessionState


def apply() -> None:
    # A new run drops the messages that are not yet sent. Were one the address for an upload, the browser
    # would wait for it in silence.
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"file_urls_response"}
    SafeSessionState.on_script_will_rerun = _take_in_controls  # type: ignore[method-assign]


def _take_in_controls(self: SafeSessionState, *states: Any, **more: Any) -> None:
    """Streamlit's own first gives way to a newer request, and the click that this one carries is gone.

    The run still gives way as soon as this returns.
    """
    with self._lock:
        self._state.on_script_will_rerun(*states, **more)
