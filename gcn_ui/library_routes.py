"""The HTTP routes for backups, and for importing what old versions kept in the browser.

These transfers go over HTTP because Streamlit closes its WebSocket at 25 MB. The cookies alone decide whose
library a request is for. The browser's end is `assets/js/library.js`.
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

#: The library of each open tab is stored under a secret that only that tab knows.
OPEN_LIBRARIES: WeakValueDictionary[str, Library] = WeakValueDictionary()
#: The app's script sends the tab's language in this header. A form or a script on another site cannot send
#: it, so it also guards against cross-site requests.
_LANGUAGE_HEADER = "x-gcn-language"
#: A batch holds 4 MB, or one record of up to 50 MB in base64.
_MAX_BATCH_BYTES = 72 * 2**20
_MAX_KEYS_BYTES = 2**20

#: A handler takes the request and its user, and returns the JSON to answer with.
Handler = Callable[[Request, str], Awaitable[dict[str, Any]]]


def routes(prefix: str) -> list[Route]:
    """Return the library's routes under a path prefix."""
    return [
        Route(f"{prefix}/backup/{{secret}}", _download_backup),
        _post_route(f"{prefix}/missing", _list_missing_keys),
        _post_route(f"{prefix}/import", _import_batch),
        _post_route(f"{prefix}/restore", _restore_upload),
    ]


def _post_route(path: str, handler: Handler) -> Route:
    """Return a route that identifies the user and calls the handler. A refusal has the JSON key ``error``."""

    async def endpoint(request: Request) -> Response:
        user = identity.user_of(request.cookies)
        if user is None or _LANGUAGE_HEADER not in request.headers:
            return Response(status_code=403)
        language = match_language(request.headers[_LANGUAGE_HEADER]) or ENGLISH.code
        try:
            with use_language(language):
                return JSONResponse(await handler(request, user))
        except ExplorerError as error:
            return JSONResponse({"error": str(error)}, status_code=400)
        except (ValueError, TypeError, LookupError, RecursionError, ClientDisconnect):
            return Response(status_code=400)

    return Route(path, endpoint, methods=["POST"])


async def _list_missing_keys(request: Request, user: str) -> dict[str, Any]:
    """Tell the browser which of its old entries have not been imported yet."""
    _check_length(request, _MAX_KEYS_BYTES)
    keys = map(str, await request.json())
    missing = await run_in_threadpool(browser_import.missing_keys, open_database(), user, keys)
    return {"keys": missing}


async def _import_batch(request: Request, user: str) -> dict[str, Any]:
    """Import old entries. The form's first file lists their headers, and the other files are the contents."""
    _check_length(request, _MAX_BATCH_BYTES)
    try:
        async with request.form() as form:
            files = [await file.read() for file in form.getlist("part") if isinstance(file, UploadFile)]
    except OSError as error:
        raise _upload_error(error) from None
    headers_json, *contents = files
    database = open_database()
    headers = json.loads(headers_json)
    problems = await run_in_threadpool(browser_import.import_batch, database, user, headers, contents)
    return {"problems": problems}


async def _restore_upload(request: Request, user: str) -> dict[str, Any]:
    """Add the backup in the request's body to the user's library."""
    if user != identity.OWNER:
        open_database().quotas.check(_content_length(request))
    try:
        with tempfile.TemporaryFile() as file:
            async for chunk in request.stream():
                file.write(chunk)
            result = await run_in_threadpool(_restore_in_worker_slot, user, file)
    except OSError as error:
        raise _upload_error(error) from None
    return {"message": result.summary()}


def _restore_in_worker_slot(user: str, file: IO[bytes]) -> RestoreResult:
    with scheduler.worker_slot():
        return restore_backup(Library(user), file)


def _download_backup(request: Request) -> Response:
    """Stream a backup of the tab's own `Library` object, which includes what the tab could not save."""
    library = OPEN_LIBRARIES.get(request.path_params["secret"])
    if library is None or identity.user_of(request.cookies) not in (library.user, None):
        return PlainTextResponse(_("This address is out of date. Reload the app."), status_code=404)
    chunks = backup_chunks(library)
    # The first chunk is made now, while a failure can still be answered with an error status.
    try:
        first_chunk = next(chunks)
    except ExplorerError as error:
        return PlainTextResponse(str(error), status_code=503)
    today = time.strftime("%Y-%m-%d")
    headers = {
        "content-disposition": f'attachment; filename="gcn-library-{today}.zip"',
        "cache-control": "no-store",
    }
    body = itertools.chain([first_chunk], chunks)
    return StreamingResponse(body, media_type="application/zip", headers=headers)


def _content_length(request: Request) -> int:
    return int(request.headers["content-length"])


def _check_length(request: Request, limit: int) -> None:
    if _content_length(request) > limit:
        raise ValueError(limit)


def _upload_error(error: OSError) -> ExplorerError:
    return ExplorerError(_("The server could not take the file ({detail}).", detail=error.strerror))
