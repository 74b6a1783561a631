"""The route on which a page waits for background work, so that waiting does not run the page's script.

The browser's end is ``assets/js/long_poll.js``.
"""

import asyncio
import time
from collections.abc import Callable
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakValueDictionary

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

#: A browser allows only a few requests at once, so none is held open for long.
_HOLD_SECONDS = 5
_CHECK_INTERVAL_SECONDS = 0.1
_NO_STORE = {"cache-control": "no-store"}


class Feed(Protocol):
    """A source of updates for the view that is on screen, such as the next steps of a training run."""

    def is_due(self) -> bool:
        """Return whether there is an update to send now."""

    def next_update(self) -> dict[str, Any]:
        """Return the update, in the form that ``view.js`` takes."""

    def view(self) -> Any:
        """Return the view as it stands now, for export."""


@dataclass(eq=False)
class PollState:
    """What one run of a page is waiting for.

    Its functions are called from other threads, so they must not touch the `TabState`.
    """

    #: The page runs again as soon as one of these returns True.
    rerun_conditions: list[Callable[[], bool]] = field(default_factory=list)
    feed: Feed | None = None
    #: The feed runs with the context variables of the page's run, which include the language.
    context: Context = field(default_factory=copy_context)


#: Each state is stored under a secret that only its own page knows.
POLL_STATES: WeakValueDictionary[str, PollState] = WeakValueDictionary()


async def handle_poll(request: Request) -> Response:
    """Wait until there is something to tell a page.

    The answer is ``{"rerun": true}``, an update from the feed, or ``{}`` if nothing happens for a while.
    Once the page has run again, its old secret gets status 204.
    """
    update: dict[str, Any] = {}
    deadline = time.perf_counter() + _HOLD_SECONDS
    while not update and time.perf_counter() < deadline:
        state = POLL_STATES.get(request.path_params["secret"])
        if state is None:
            return Response(status_code=204, headers=_NO_STORE)
        if any(condition() for condition in state.rerun_conditions):
            update = {"rerun": True}
        elif state.feed is not None and state.feed.is_due():
            update = await run_in_threadpool(state.context.copy().run, state.feed.next_update)
        else:
            await asyncio.sleep(_CHECK_INTERVAL_SECONDS)
    return Response(orjson.dumps(update), media_type="application/json", headers=_NO_STORE)
