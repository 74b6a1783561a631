"""Sends a browser the views that its other normalisations and self-loops would give, before it needs them.

The browser asks for one at a time, and ``assets/js/swap.js`` shows it as soon as the switch is moved. Nobody
waits for this work, so it is done only while the server has nothing else to do.
"""

import asyncio
import json
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from gcn_core.errors import ExplorerError
from gcn_core.export.neighbours import Changes, operator_switches, other_positions, work_to_build
from gcn_core.lessons.catalogue import Settings, cached_view, view_key, view_spec
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import View
from gcn_core.text.languages import current_language, use_language
from gcn_ui import activity
from gcn_ui.presentation import Presentation

#: On a larger graph, only a view that is declared quick has its neighbours sent ahead.
_MAX_NODES = 100
#: No larger view has them sent. The unit is that of `work_to_build`.
_MAX_WORK = 600_000
#: Once the neighbours of one view have taken this much processor time, no more of them are built.
_MAX_SECONDS = 1.5
#: A request is put off if the server does not become idle within this time.
_HOLD_SECONDS = 2
_CHECK_INTERVAL_SECONDS = 0.05
_NO_STORE = {"cache-control": "no-store"}

#: Each offer is stored under a secret that only its own page knows.
_OFFERS: WeakValueDictionary[str, "Offer"] = WeakValueDictionary()
#: One neighbour is built at a time, however many browsers ask.
_build_lock = asyncio.Lock()


@dataclass(eq=False)
class Offer:
    """The views that a page offers its browser: one for each position of the switches.

    It lasts for as long as nothing changes but those switches. Its methods are called from other threads, so
    it holds nothing of the `TabState`.
    """

    #: Stands for all that the views depend on, apart from the switches.
    key: object
    language: str
    view_context: ViewContext[Settings]
    presentation: Presentation
    #: The names of the settings that the switches set.
    switched_settings: list[str]
    secret: str = field(default_factory=lambda: secrets.token_hex(16))
    seconds_used: float = 0.0

    def __post_init__(self) -> None:
        _OFFERS[self.secret] = self

    def build_json(self, values: Changes) -> bytes:
        """Return the view with the switches at these values, or ``null`` if only the page can show it."""
        start = time.thread_time()
        position = {name: values[name] for name in self.switched_settings if name in values}
        try:
            with use_language(self.language):
                context = self.view_context.with_settings(**position)
                view = cached_view(self.presentation.page, context)
                return json.dumps(self.presentation.describe(view, context.settings)).encode()
        except ExplorerError:
            return b"null"
        finally:
            self.seconds_used += time.thread_time() - start


def make_offer(
    context: ViewContext[Settings], view: View, presentation: Presentation, last_offer: Offer | None
) -> Offer | None:
    """Return the offer of the view's neighbours, if they are worth it. It is the last one if that holds."""
    page = presentation.page
    switches = operator_switches(page, context.settings)
    # Streamlit draws the listings, so they could not change together with the figures.
    if not switches or view.listings or not _is_cheap(page, context, view):
        return None
    language = current_language.get().code
    first_position = {switch.setting: switch.values[0] for switch in switches}
    key = (view_key(page, context.with_settings(**first_position)), presentation, language)
    if last_offer is not None and last_offer.key == key:
        return last_offer
    return Offer(key, language, context, presentation, list(first_position))


def describe_offer(offer: Offer, settings: Settings, control_keys: Mapping[str, str]) -> dict[str, Any]:
    """Return an offer in the form that ``swap.js`` takes, as seen from the view with these settings."""
    switches = operator_switches(offer.presentation.page, settings)
    position = {switch.setting: switch.own for switch in switches}
    nearest_first = sorted(other_positions(switches), key=len)
    return {
        "secret": offer.secret,
        "switches": [
            {"setting": switch.setting, "key": control_keys[switch.setting], "values": switch.values}
            for switch in switches
        ],
        "position": position,
        "other_positions": [position | dict(moved) for moved in nearest_first],
    }


def _is_cheap(page: str, context: ViewContext[Settings], view: View) -> bool:
    """Return whether a view's neighbours cost so little to build and to send that they go ahead."""
    is_quick = context.graph.n_nodes <= _MAX_NODES or view_spec(page, context.settings).is_quick
    return is_quick and work_to_build(view, context) <= _MAX_WORK


async def handle_request(request: Request) -> Response:
    """Send the view whose switches the query names, as soon as the server is idle.

    Status 204 tells the browser to stop asking. Status 202 tells it to ask again later.
    """
    deadline = time.perf_counter() + _HOLD_SECONDS
    while time.perf_counter() < deadline and not activity.is_busy():
        offer = _OFFERS.get(request.path_params["secret"])
        if offer is None or offer.seconds_used > _MAX_SECONDS:
            return Response(status_code=204, headers=_NO_STORE)
        if activity.is_idle() and not _build_lock.locked():
            async with _build_lock:
                content = await run_in_threadpool(offer.build_json, request.query_params)
            return Response(content, media_type="application/json", headers=_NO_STORE)
        await asyncio.sleep(_CHECK_INTERVAL_SECONDS)
    return Response(status_code=202, headers=_NO_STORE)
