"""The server around the pages: its extra routes, loading slow libraries early, and stopping cleanly."""

import gc
import importlib
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route

from gcn_core.paths import ASSETS
from gcn_core.runtime.jobs import cancel_all
from gcn_core.runtime.scheduler import ExpiringLock
from gcn_core.runtime.threads import limit_threads
from gcn_core.storage.database import open_database
from gcn_core.text.metrics import font_face_css
from gcn_ui import activity, addresses, library_routes, long_poll, neighbours, streamlit_internals
from gcn_ui.components import SCRIPTS_FOLDER
from gcn_ui.static_files import CompressedFiles

#: The browser gets this long to draw the first picture before importing torch competes for the processor.
_WARM_UP_DELAY_SECONDS = 2.0
_MAX_PAGE_LOCK_SECONDS = 0.15

#: Pages run one after another, because under Python's global lock a hundred at once would all finish later.
_page_lock = ExpiringLock(_MAX_PAGE_LOCK_SECONDS)
#: Two threads that import one cycle of modules from different ends can each see it half initialised.
_import_lock = threading.Lock()


def routes() -> list[BaseRoute]:
    """Return the routes that the app adds to Streamlit's own."""
    # Plotly and vis-network are served from the installed Python packages, so neither is fetched or copied.
    static_folders = {
        SCRIPTS_FOLDER: ASSETS / "js",
        "plotly": _package_folder("plotly") / "package_data",
        "vis": _package_folder("pyvis") / "lib" / "vis-9.1.2",
    }
    # Streamlit puts only its own routes under a base path.
    prefixes = ["/gcn"]
    base_path = st.get_option("server.baseUrlPath").strip("/")
    if base_path:
        prefixes.append(f"/{base_path}/gcn")

    all_routes: list[BaseRoute] = []
    for prefix in prefixes:
        all_routes.append(Route(f"{prefix}/poll/{{secret}}", long_poll.handle_poll))
        all_routes.append(Route(f"{prefix}/neighbour/{{secret}}", neighbours.handle_request))
        all_routes.append(Route(f"{prefix}/font.css", _send_font))
        all_routes += library_routes.routes(f"{prefix}/library")
        for name, folder in static_folders.items():
            files = CompressedFiles(folder, is_versioned=name == SCRIPTS_FOLDER)
            all_routes.append(Mount(f"{prefix}/{name}", files))
    return all_routes


def _send_font(request: Request) -> Response:
    """Send the app's font as one CSS rule, which the browser copies into the images that it makes."""
    return Response(font_face_css(), media_type="text/css")


def _package_folder(name: str) -> Path:
    """Return the folder of an installed package, without importing it."""
    spec = find_spec(name)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Prepare the server before its first request, and stop all background work when it shuts down."""
    limit_threads()
    # The pages' code loads while the browser is still fetching Streamlit's scripts.
    threading.Thread(target=_import_page_code, daemon=True).start()
    streamlit_internals.apply_patches()
    open_database()  # This stops the server at once if a quota is not a number.
    addresses.announce()
    try:
        yield
    finally:
        cancel_all()
        _warm_up_timer.cancel()
        if _warm_up_timer.is_alive():
            _warm_up_timer.join()  # An import would fail once Python has begun to shut down.


def run_script() -> None:
    """Run the current page once. Streamlit calls this for every rerun in every tab."""
    with _import_lock:
        from gcn_ui.shell import run
    with activity.page_run(), _page_lock.hold():
        run()
    with _import_lock:
        has_started = _warm_up_timer.ident is not None
        if not has_started:
            _warm_up_timer.start()


def _import_page_code() -> None:
    with _import_lock:
        for module in ("gcn_ui.shell", "networkx", "scipy.optimize"):
            importlib.import_module(module)


def _warm_up() -> None:
    """Load torch and the other slow libraries before a user needs them."""
    from gcn_core import load_graph, train

    # This avoids the GPU, whose context takes memory and may never be needed.
    train(load_graph("karate"), steps=1, device="cpu")
    for module in ("gcn_core.learning.live", "gcn_core.files.readers.dispatch", "sklearn.manifold"):
        is_server_stopping = _warm_up_timer.finished.is_set()
        if is_server_stopping:
            return
        importlib.import_module(module)
    # A figure consists of very many small lists, which would set off one garbage collection after another.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


_warm_up_timer = threading.Timer(_WARM_UP_DELAY_SECONDS, _warm_up)
