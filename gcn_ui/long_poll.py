"""What happens between two runs of a page. The browser asks for it here, so that waiting runs no script."""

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

#: A browser allows few requests at once, so none is held for long.
_HOLD_SECONDS, _LOOK_SECONDS = 5, 0.1


class Feed(Protocol):
    """More for the view that is on screen."""

    def is_due(self) -> bool: ...
    def next_update(self) -> dict[str, Any]: ...
    def view(self) -> Any: ...


@dataclass(eq=False)
class PollState:
    """Of one run of a page. Its functions are called from other threads, and must leave the desk alone."""

    #: The page is to run again as soon as one of these holds.
    rerun_conditions: list[Callable[[], bool]] = field(default_factory=list)
    feed: Feed | None = None
    context: Context = field(default_factory=copy_context)


#: By a secret that only its own page is told.
WATCHES: WeakValueDictionary[str, PollState] = WeakValueDictionary()


async def answer(request: Request) -> Response:
    """``{"rerun": true}``, more of the view, or ``{}`` after a while. Gone, once the page has run again."""
    said: dict[str, Any] = {}
    deadline = time.perf_counter() + _HOLD_SECONDS
    while not said and time.perf_counter() < deadline:
        if (watch := WATCHES.get(request.path_params["secret"])) is None:
            return Response(status_code=204, headers={"cache-control": "no-store"})
        if any(alarm() for alarm in watch.rerun_conditions):
            said = {"rerun": True}
        elif watch.feed is not None and watch.feed.is_due():
            said = await run_in_threadpool(watch.context.copy().run, watch.feed.next_update)
        else:
            await asyncio.sleep(_LOOK_SECONDS)
    return Response(orjson.dumps(said), media_type="application/json", headers={"cache-control": "no-store"})
