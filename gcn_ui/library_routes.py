"""The library's bulk transfers. They go over HTTP, since Streamlit closes its socket at 25 MB.

The other end is `assets/js/library.js`. Whose library it is follows from the cookies alone.
"""

import itertools
import json
import tempfile
import time
from collections.abc import Awaitable, Callable
from typing import IO, Any
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from gcn_core.errors import ExplorerError
from gcn_core.runtime import scheduler
from gcn_core.state import browser_import
from gcn_core.state.backup import RestoreResult, backup_chunks, restore_backup
from gcn_core.state.library import Library
from gcn_core.storage import identity
from gcn_core.storage.database import open_database
from gcn_core.text.languages import ENGLISH, match_language, use_language
from gcn_core.text.translation import _

#: The libraries of the open tabs, each by a secret that only its own page is told.
OPEN_LIBRARIES: WeakValueDictionary[str, Library] = WeakValueDictionary()
#: Our script sends the tab's language in this header. A form or a script of another site cannot send it.
_HEADER = "x-gcn-language"
#: A batch holds 4 MB, or one record of up to 50 MB in base64.
_MAX_BATCH_BYTES = 72 * 2**20
_MAX_KEYS_BYTES = 2**20

Handler = Callable[[Request, str], Awaitable[dict[str, Any]]]


def routes(prefix: str) -> list[Route]:
    posts = {"missing": _missing, "import": _import, "restore": _restore}
    return [
        Route(f"{prefix}/backup/{{secret}}", _backup),
        *(Route(f"{prefix}/{name}", _endpoint(handler), methods=["POST"]) for name, handler in posts.items()),
    ]


def _endpoint(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    """The handler gets the user. Its answer is JSON, and so is a refusal, which has the key ``error``."""

    async def answer(request: Request) -> Response:
        user = identity.user_of(request.cookies)
        if user is None or _HEADER not in request.headers:
            return Response(status_code=403)
        try:
            with use_language(match_language(request.headers[_HEADER]) or ENGLISH.code):
                return JSONResponse(await handler(request, user))
        except ExplorerError as error:
            return JSONResponse({"error": str(error)}, status_code=400)
        except (ValueError, TypeError, LookupError, RecursionError, ClientDisconnect):
            return Response(status_code=400)

    return answer


async def _missing(request: Request, user: str) -> dict[str, Any]:
    _check_length(request, _MAX_KEYS_BYTES)
    keys = map(str, await request.json())
    return {"keys": await run_in_threadpool(browser_import.missing_keys, open_database(), user, keys)}


async def _import(request: Request, user: str) -> dict[str, Any]:
    """The first file of the form is the list of headers, and the others are the contents."""
    _check_length(request, _MAX_BATCH_BYTES)
    try:
        async with request.form() as form:
            files = [await file.read() for file in form.getlist("part") if isinstance(file, UploadFile)]
    except OSError as error:
        raise _no_room(error) from None
    headers, *contents = files
    arguments = open_database(), user, json.loads(headers), contents
    return {"problems": await run_in_threadpool(browser_import.import_batch, *arguments)}


async def _restore(request: Request, user: str) -> dict[str, Any]:
    if user != identity.OWNER:
        open_database().quotas.check(int(request.headers["content-length"]))
    try:
        with tempfile.TemporaryFile() as file:
            async for chunk in request.stream():
                file.write(chunk)
            restored = await run_in_threadpool(_restore_in_turn, user, file)
    except OSError as error:
        raise _no_room(error) from None
    return {"message": restored.summary()}


def _restore_in_turn(user: str, file: IO[bytes]) -> RestoreResult:
    with scheduler.worker_slot():
        return restore_backup(Library(user), file)


def _backup(request: Request) -> Response:
    """Of the tab's library, so that it holds what the tab could not save."""
    library = OPEN_LIBRARIES.get(request.path_params["secret"])
    if library is None or identity.user_of(request.cookies) not in (library.user, None):
        return PlainTextResponse(_("This address is out of date. Reload the app."), status_code=404)
    chunks = backup_chunks(library)
    try:
        first = next(chunks)
    except ExplorerError as error:
        return PlainTextResponse(str(error), status_code=503)
    headers = {
        "content-disposition": f'attachment; filename="gcn-library-{time.strftime("%Y-%m-%d")}.zip"',
        "cache-control": "no-store",
    }
    return StreamingResponse(itertools.chain([first], chunks), media_type="application/zip", headers=headers)


def _check_length(request: Request, limit: int) -> None:
    if int(request.headers["content-length"]) > limit:
        raise ValueError(limit)


def _no_room(error: OSError) -> ExplorerError:
    return ExplorerError(_("The server could not take the file ({detail}).", detail=error.strerror))
