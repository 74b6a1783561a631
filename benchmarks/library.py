"""How much longer a page takes with a 200 MB library than with an empty one, in a real browser.

    python -m benchmarks.library

The library has 150 graphs of 1 MB, 5 decks of 8 MB, and 2,000 runs on other graphs. Two warm servers are
measured alternately. A page is open when its figure has been drawn, and a stroke is done when the page counts
its node.
"""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.measuring import print_table
from gcn_core import load_graph
from gcn_core.graphs.editing import Drawing
from gcn_core.learning.any_model import train_to_end
from gcn_core.learning.setup import make_setup
from gcn_core.learning.tasks.task import as_task
from gcn_core.lessons.train.run_log import RunLog
from gcn_core.state import codecs
from gcn_core.state.library import Library
from gcn_core.state.scenes import Deck, Scene
from gcn_core.state.tab_state import TabState
from gcn_core.storage.database import Database
from gcn_core.storage.identity import OWNER
from gcn_core.storage.quotas import MEGABYTE, Quotas
from gcn_core.storage.records import Change, Record, new_id
from tests.support.browsers import find_browser
from tests.support.server import Server

_ROUNDS = 9


def fill_library(folder: Path, n_graphs: int = 150, n_decks: int = 5, n_runs: int = 2000) -> float:
    """Write a library into this folder, and return its size in megabytes."""
    database = Database(folder, Quotas())
    tab_state = TabState(Library(OWNER, database))
    karate = load_graph("karate")
    rng = np.random.default_rng(0)
    for number in range(n_graphs):
        features = rng.random((karate.n_nodes, 4000))
        tab_state.editor.graphs.add(Drawing(replace(karate, features=features)), f"Graph {number}")
    for number in range(n_decks):
        scene = Scene(notes=rng.bytes(4 * MEGABYTE).hex())
        tab_state.decks.add(Deck(f"Deck {number}", (scene,)))
    run_log = RunLog()
    run_log.record(train_to_end(as_task(karate), make_setup("tutorial"), seeds=[0], device="cpu"))
    (entry,) = run_log.rows.values()
    for number in range(n_runs):
        graph = f"graph-{number // 10}"
        run = replace(entry.run, fingerprint=graph, seed=number)
        content = codecs.RUN.encode(replace(entry, run=run))
        record = Record(new_id(), "run", graph, time.time(), version=new_id())
        database.apply(OWNER, Change(record, content))
    return database.account(OWNER).used / MEGABYTE


def open_page(path: str, page: Page, server: Server) -> float:
    """Open the page at this path, and return the seconds until its figure is drawn."""
    start = time.perf_counter()
    page.goto(f"{server.url}{path}")
    page.locator(".gcn-plot .main-svg").first.wait_for(state="attached")
    return time.perf_counter() - start


def draw_node(page: Page, server: Server) -> float:
    """Click on the canvas, and return the seconds until the page counts the new node."""
    open_page("/graph?graph=four-node", page, server)
    page.wait_for_timeout(500)
    start = time.perf_counter()
    page.locator(".gcn-surface canvas").click(position={"x": 20, "y": 20})
    page.wait_for_function("document.querySelector('.st-key-facts').innerText.startsWith('5 nodes')")
    return time.perf_counter() - start


def sign_in_as_owner(page: Page, server: Server) -> None:
    """Open the server with its owner's key, and wait for it to warm up."""
    open_page(f"/train?key={server.owner_key()}", page, server)
    page.wait_for_timeout(10_000)


def compare(measure: Callable[[Page, Server], float], owners: list[tuple[Page, Server]]) -> list[str]:
    """Return the median seconds with the empty library and with the full one, and their ratio, as text."""
    rounds = []
    for _round in range(_ROUNDS):
        rounds.append([measure(page, server) for page, server in owners])
    empty, full = np.median(rounds, axis=0)
    return [f"{empty:.2f} s", f"{full:.2f} s", f"{full / empty:.2f}×"]


def main() -> None:
    """Print each wait with both libraries."""
    waits: dict[str, Callable[[Page, Server], float]] = {
        f"Open {title}": partial(open_page, f"/{title.lower()}?graph=karate")
        for title in ("Graph", "Matrices", "Train")
    }
    waits["Draw a node, and have it saved"] = draw_node
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:
        size = fill_library(Path(full))
        with Server(home=empty) as first, Server(home=full) as second, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_browser())
            owners = [(browser.new_page(), server) for server in (first, second)]
            for page, server in owners:
                sign_in_as_owner(page, server)
            rows = [[title, *compare(measure, owners)] for title, measure in waits.items()]
    print_table(["Wait", "Empty library", f"{size:.0f} MB", "Ratio"], rows)


if __name__ == "__main__":
    main()
