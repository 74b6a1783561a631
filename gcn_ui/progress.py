"""What a user sees while a page is being computed: what is under way, how far it has come, and Cancel."""

from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gcn_core.runtime.offloading import Computation, TabComputations, offloading_to
from gcn_core.text.translation import _
from gcn_ui.components import text_variables

_SECONDS_BEFORE_PANEL = 1.0
_SECONDS_BETWEEN_UPDATES = 0.2


class _CancelledByUser(BaseException):
    """Ends the page. Like Streamlit's own signals, it passes the handlers of ordinary errors."""


def reserve_panel() -> DeltaGenerator:
    """Return the place on the page where `show_progress` draws."""
    return st.container(key="progress", gap="xxsmall")


@contextmanager
def show_progress(place: DeltaGenerator, describe: Callable[[], str]) -> Iterator[None]:
    """Show the progress of any slow computation in the block. If the user has cancelled one, say so instead.

    ``describe`` says what is being computed, for work that does not say so itself. Whenever the panel is
    updated, Streamlit may abandon this run for a newer one, which takes the computation over if it needs it.
    """
    computations = _tab_computations()
    panel = _Panel(place, computations, describe)
    try:
        with offloading_to(panel.wait_for):
            yield
    except _CancelledByUser:
        with st.container(horizontal=True, vertical_alignment="center", key="cancelled"):
            st.text(_("You cancelled this computation."))
            st.button(_("Start it again"), key="once-resume", on_click=computations.forget_cancellation)
    else:
        panel.clear()
        computations.abandon()
        computations.forget_cancellation()


@st.cache_resource(scope="session", on_release=TabComputations.abandon, show_spinner=False)
def _tab_computations() -> TabComputations:
    """Return this tab's computations. Streamlit releases them when the tab closes."""
    return TabComputations()


class _Panel:
    """The progress panel of one run of a page. It is drawn only once a computation turns out to be slow."""

    def __init__(
        self, place: DeltaGenerator, computations: TabComputations, describe: Callable[[], str]
    ) -> None:
        self._place = place
        self._computations = computations
        self._describe = describe
        #: The places of the text, the bar and the button.
        self._slots: list[DeltaGenerator] = []

    def wait_for(self, key: object, compute: Callable[[], Any]) -> Any:
        """Have a value computed, and return it. Meanwhile, keep the panel up to date."""
        if key == self._computations.cancelled_key:
            raise _CancelledByUser
        computation = self._computations.start(key, compute)
        while not wait([computation.future], _SECONDS_BETWEEN_UPDATES).done:
            if computation.seconds > _SECONDS_BEFORE_PANEL:
                self._show(computation)
        self._computations.abandon()
        return computation.future.result()

    def clear(self) -> None:
        """Take the panel down. Streamlit would keep it on the page until the end of the next run."""
        for slot in self._slots:
            slot.empty()

    def _show(self, computation: Computation) -> None:
        if not self._slots:
            self._slots = [self._place.empty() for _part in range(3)]
            self._slots[-1].button(_("Cancel"), key="once-cancel-page", on_click=self._computations.cancel)
        text, bar, _button = self._slots
        status = computation.status or self._describe()
        text.text(_("{status} ({seconds:.0f} s)", status=status, seconds=computation.seconds))
        if computation.share:
            bar.progress(min(computation.share, 1.0))


def busy_label_style() -> str:
    """Return the CSS that gives a label its text.

    ``streamlit.css`` shows the label during any other long run, such as one that waits for a busy server.
    """
    return text_variables({"busy-text": _("Computing…")})
