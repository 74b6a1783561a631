"""Serves the app's scripts and the libraries, and has a browser fetch them while Streamlit is starting."""

import gzip
import re
from functools import cache
from os import PathLike, stat_result
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import FileResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gcn_core.paths import ASSETS
from gcn_ui.components import SCRIPTS_FOLDER

_KEPT_FOR_A_YEAR = "public, max-age=31536000, immutable"
#: Nearly every page runs these scripts, and all that they import.
_FIRST_SCRIPTS = ("bridge.js", "view.js")
_IMPORT = re.compile(r'^import .* from "\./(.+)";$', re.MULTILINE)
#: With these, a page would come compressed, in part or not at all, and nothing could be added to it.
_DROPPED_HEADERS = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")


class CompressedFiles(StaticFiles):
    """A folder whose files are compressed only once. Streamlit would do that anew for every browser.

    With ``is_versioned``, the address changes whenever a file does, so a browser never has to ask again.
    """

    def __init__(self, directory: Path, is_versioned: bool = False) -> None:
        super().__init__(directory=directory)
        self._is_versioned = is_versioned

    def file_response(
        self, full_path: str | PathLike[str], stat_result: stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        """Return the file, or the answer that the browser's copy is still good."""
        response = super().file_response(full_path, stat_result, scope, status_code)
        if self._is_versioned:
            response.headers["cache-control"] = _KEPT_FOR_A_YEAR
        accepts_gzip = "gzip" in Headers(scope=scope).get("accept-encoding", "")
        if not accepts_gzip or not isinstance(response, FileResponse):
            return response
        content = compressed(Path(full_path), stat_result.st_mtime)
        headers = dict(response.headers) | {"content-encoding": "gzip", "vary": "accept-encoding"}
        del headers["content-length"], headers["accept-ranges"]
        return Response(content, status_code, headers)


@cache
def compressed(path: Path, modified: float) -> bytes:
    """Return the file that was modified at this time, compressed."""
    return gzip.compress(path.read_bytes(), compresslevel=5)


class PreloadMiddleware:
    """Name Plotly and our scripts in the head of Streamlit's page.

    A browser would otherwise learn of them only from the page's first run, and then one import at a time.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on to the app, and add to the answer if that is a page."""
        if scope.get("method") != "GET" or "text/html" not in Headers(scope=scope).get("accept", ""):
            return await self._app(scope, receive, send)
        headers = [(name, value) for name, value in scope["headers"] if name not in _DROPPED_HEADERS]
        is_page = False

        async def send_with_tags(message: Message) -> None:
            nonlocal is_page
            if message["type"] == "http.response.start":
                response_headers = MutableHeaders(scope=message)
                is_page = response_headers.get("content-type", "").startswith("text/html")
                if is_page:
                    del response_headers["content-length"]
            elif is_page:
                message["body"] = message["body"].replace(b"</head>", _head_tags() + b"</head>")
            await send(message)

        return await self._app({**scope, "headers": headers}, receive, send_with_tags)


@cache
def _head_tags() -> bytes:
    """Return the tags. Their addresses are relative, like Streamlit's own, and so hold under a base path."""
    tags = ['<link rel="preload" href="./gcn/plotly/plotly.min.js" as="script">']
    for name in _with_imports(_FIRST_SCRIPTS):
        tags.append(f'<link rel="modulepreload" href="./gcn/{SCRIPTS_FOLDER}/{name}">')
    return "".join(tags).encode()


def _with_imports(scripts: tuple[str, ...]) -> list[str]:
    """Return these scripts, and all that they import directly or through others."""
    names = list(scripts)
    for name in names:  # The list grows as it is read.
        source = (ASSETS / "js" / name).read_text(encoding="utf-8")
        names += [imported for imported in _IMPORT.findall(source) if imported not in names]
    return names
