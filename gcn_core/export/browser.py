"""An installed Chrome, Chromium or Edge, without a window, which draws figures as files.

Its pages stay open for all the figures of an export, because loading Plotly takes longer than drawing one.
"""

import asyncio
import base64
import json
import os
from collections import deque
from collections.abc import Awaitable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any, NamedTuple

import orjson

from gcn_core.export.templates import bundle_scripts, plotly_source
from gcn_core.figures.builder import PlotlyDict
from gcn_core.text.metrics import font_face_css

_TIMEOUT_SECONDS = 60
#: Pages draw side by side, each on a core of its own. A further page pays off for so many figures.
_MAX_PAGES = 4
_FIGURES_PER_PAGE = 12
_PRINT_OPTIONS = {"preferCSSPageSize": True, "printBackground": True, "pageRanges": "1"}


class RenderOrder(NamedTuple):
    """One figure to render."""

    figure: PlotlyDict
    #: "pdf", "svg" or "png".
    kind: str
    #: The width of the result, in pixels.
    width: float


class Renderer:
    """A running browser."""

    def __init__(self, loop: asyncio.Runner, browser: Any) -> None:
        self._loop = loop
        self._browser = browser
        self._pages: list[_Page] = []

    def draw_all(self, orders: Sequence[RenderOrder]) -> Iterator[bytes]:
        """Yield each order's file, in order. The next ones are being drawn meanwhile."""
        n_pages = min(_MAX_PAGES, os.cpu_count() or 1, 1 + len(orders) // _FIGURES_PER_PAGE)
        self._pages += [_Page(self._browser) for _number in range(n_pages - len(self._pages))]
        drawings: deque[asyncio.Task[bytes]] = deque()
        try:
            for order, page in zip(orders, cycle(self._pages)):
                drawing = self._loop.get_loop().create_task(page.draw(order))
                drawing.add_done_callback(_mark_failure_as_seen)
                drawings.append(drawing)
                # Each page has one figure in hand, and one waiting.
                if len(drawings) == 2 * len(self._pages):
                    yield _wait(self._loop, drawings.popleft())
            while drawings:
                yield _wait(self._loop, drawings.popleft())
        finally:
            for drawing in drawings:
                drawing.cancel()


@contextmanager
def start_renderer() -> Iterator[Renderer]:
    """Start the browser, and close it afterwards."""
    from choreographer import Browser

    with asyncio.Runner() as loop:
        browser = Browser(enable_extensions=False)
        try:
            _wait(loop, browser.open())
            yield Renderer(loop, browser)
        finally:
            _wait(loop, browser.close())


def _mark_failure_as_seen(drawing: asyncio.Task[bytes]) -> None:
    """Keep asyncio from logging an abandoned drawing. The driver turns some cancellations into errors."""
    if not drawing.cancelled():
        drawing.exception()


def _wait(loop: asyncio.Runner, work: Awaitable[Any]) -> Any:
    return loop.run(asyncio.wait_for(work, _TIMEOUT_SECONDS))


class _Page:
    """An empty page with Plotly, the app's font and ``printing.js``. It opens when it is first used."""

    def __init__(self, browser: Any) -> None:
        self._browser = browser
        self._tab: Any = None
        self._lock = asyncio.Lock()

    async def draw(self, order: RenderOrder) -> bytes:
        """Return the order's file, once the page has finished the earlier ones."""
        figure, kind, width = order
        async with self._lock:
            if self._tab is None:
                await self._open()
            if kind == "svg":
                return (await self._call("drawSvg", figure, width)).encode()
            if kind == "png":
                return base64.b64decode(await self._call("drawPng", figure, width))
            await self._call("showForPrinting", figure, width)
            printed = await self._send("Page.printToPDF", _PRINT_OPTIONS)
            return base64.b64decode(printed["data"])

    async def _open(self) -> None:
        # In a window of its own, a page is not slowed down as a background tab is.
        self._tab = await self._browser.create_tab("about:blank", window=True)
        await self._evaluate(f"{plotly_source()};\nnull")
        await self._evaluate(str(bundle_scripts("figure_images", "printing")))
        await self._call("loadFont", font_face_css())

    async def _call(self, function: str, *arguments: object) -> Any:
        as_json = orjson.dumps(arguments, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        # The arguments go as one string, so that nothing in them is ever read as code.
        return await self._evaluate(f"{function}(...JSON.parse({json.dumps(as_json)}))")

    async def _evaluate(self, script: str) -> Any:
        options = {"expression": script, "awaitPromise": True, "returnByValue": True}
        reply = await self._send("Runtime.evaluate", options)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description", ""))
        return reply["result"].get("value")

    async def _send(self, command: str, parameters: dict[str, Any]) -> dict[str, Any]:
        response = await self._tab.send_command(command, parameters)
        if "error" in response:
            raise RuntimeError(response["error"].get("message", ""))
        return response["result"]
