"""What the server does beside running pages: serve scripts and news, load libraries early, stop cleanly."""

import gc
import importlib
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path

import streamlit as st
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from gcn_core.paths import ASSETS
from gcn_core.runtime.jobs import cancel_all
from gcn_core.runtime.scheduler import MAX_WORKERS, ExpiringLock
from gcn_core.storage.database import open_database
from gcn_ui import addresses, library_routes, long_poll, streamlit_internals
from gcn_ui.components import SCRIPTS

#: The browser gets this long to draw the first picture before torch competes for the processor.
_QUIET_SECONDS = 2.0


def routes() -> list[BaseRoute]:
    """The browser's libraries come from the installed Python packages, so none is fetched or copied."""

    def package(name: str) -> Path:
        spec = find_spec(name)
        assert spec is not None and spec.origin is not None
        return Path(spec.origin).parent

    folders = {
        "js": ASSETS / "js",
        SCRIPTS: ASSETS / "js",
        "plotly": package("plotly") / "package_data",
        "vis": package("pyvis") / "lib" / "vis-9.1.2",
    }
    # Streamlit puts only its own routes under a base path.
    bases = {"", f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")}
    return [
        *(Route(f"{base}/gcn/poll/{{secret}}", long_poll.answer) for base in bases),
        *(route for base in bases for route in library_routes.routes(f"{base}/gcn/library")),
        *(
            Mount(f"{base}/gcn/{name}", StaticFiles(directory=folder))
            for base in bases
            for name, folder in folders.items()
        ),
    ]


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """The pages' code loads while the browser is still fetching Streamlit's own."""
    # Workers that each spread over all cores would spend their time waiting for each other.
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // MAX_WORKERS)))
    threading.Thread(target=_shell, daemon=True).start()
    streamlit_internals.apply()
    open_database()  # which refuses quotas that are no numbers
    addresses.announce()
    try:
        yield
    finally:
        cancel_all()
        _warming.cancel()
        if _warming.is_alive():
            _warming.join()  # an import fails once Python has begun to shut down


def run_script() -> None:
    with _importing:
        from gcn_ui.shell import run
    with _pages.hold():
        run()
    with _importing:
        if _warming.ident is None:
            _warming.start()


_pages = ExpiringLock(0.15)
#: Two threads that import one cycle of modules from different ends can each see it half made.
_importing = threading.Lock()


def _shell() -> None:
    with _importing:
        for module in ("gcn_ui.shell", "networkx", "scipy.optimize"):
            importlib.import_module(module)


def _warm_up() -> None:
    from gcn_core import load_graph, train

    # Not on a GPU, whose context takes memory and may never be needed.
    train(load_graph("karate"), steps=1, device="cpu")
    for module in ("gcn_core.learning.live", "gcn_core.files.readers.dispatch", "sklearn.manifold"):
        if _warming.finished.is_set():  # the server is stopping
            return
        importlib.import_module(module)
    # A figure is very many small lists, which would set off search after search for cycles.
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


_warming = threading.Timer(_QUIET_SECONDS, _warm_up)
