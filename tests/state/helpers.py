"""The example scene that the files in tests/saved hold, and a stand-in for the import from a browser."""

import json
from pathlib import Path

import numpy as np

from gcn_core.lessons.catalogue import Settings
from gcn_core.state.browser_import import import_batch, missing_keys
from gcn_core.state.scenes import Scene
from tests.support.graphs import AWKWARD
from tests.support.tabs import Tab

SAVED = Path(__file__).parents[1] / "saved"
#: An earlier release kept these records in the browser's IndexedDB.
RECORDS = json.loads((SAVED / "library-1.json").read_bytes())
GRAPH = AWKWARD["odd labels"]
SCENE = Scene(
    "depth",
    Settings(
        graph="own", norm="row", loops=False, seed=7, strip=(1, 5), node="=1+1", scale=0.35, split="fifth"
    ),
    own=GRAPH,
    positions=np.arange(2.0 * GRAPH.n_nodes).reshape(-1, 2),
    title="贾 <b>",
    notes="Notes",
)


def assert_same_picture(scene, other):
    assert (scene.page, scene.settings, scene.own) == (other.page, other.settings, other.own)
    assert np.array_equal(scene.positions, other.positions)


def import_from_browser(cookies, records=(), slots=None):
    """Do what assets/js/library.js does, one entry at a time, and return a tab on the latest graph."""
    library = Tab(cookies).library
    entries = {record["version"]: ({"record": record}, record["content"]) for record in records}
    entries |= {slot: ({"slot": slot}, text) for slot, text in (slots or {}).items()}
    problems = []
    for key in missing_keys(library.database, library.user, entries):
        header, content = entries[key]
        problems += import_batch(library.database, library.user, [header | {"key": key}], [content.encode()])
    tab = Tab(cookies, "graph=own").sync()
    tab.library.problems += problems
    return tab
