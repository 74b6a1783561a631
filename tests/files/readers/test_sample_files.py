"""The sample files, our own and other people's, give the graphs that their manifests describe."""

import json
from pathlib import Path

import numpy as np
import pytest

from gcn_core import ExplorerError, load_graph
from gcn_core.cli import main
from gcn_core.files.readers.dispatch import read_path
from tests.conftest import SHARED

SMALL = Path(__file__).with_name("small")
REAL_MANIFEST = SHARED / "graph-files" / "manifest.json"
#: Without the shared folder, one placeholder keeps the test, which is then skipped.
REAL_FILES = json.loads(REAL_MANIFEST.read_bytes()) if REAL_MANIFEST.exists() else [None]


def first_file(entry):
    return None if entry is None else entry["files"][0]


def describe(graph):
    """Return the facts about a graph that a manifest can state."""
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "self_loops": graph.n_self_loops,
        "ids": list(graph.ids),
        "directed": graph.directed,
        "weighted": graph.weighted,
        "features": 0 if graph.features is None else graph.features.shape[1],
        "classes": len(graph.classes),
    }


@pytest.mark.parametrize("entry", json.loads((SMALL / "manifest.json").read_bytes()), ids=first_file)
def test_small_files_match_their_manifest(entry):
    paths = [SMALL / name for name in entry["files"]]
    if "refuse" in entry["rule"] and "totals" not in paths[0].name:
        with pytest.raises(ExplorerError, match=r"fewer numbers|two-mode|Mermaid|UCINET"):
            read_path(*paths)
        return
    found = describe(read_path(*paths).graph)
    for key, wanted in entry["want"].items():
        if key == "nodes" and isinstance(wanted, list):
            assert found[key] in wanted, key
        else:
            assert found[key] == wanted, key


def test_research_files_match_their_manifest(shared):
    folder = shared / "research-files"
    for entry in json.loads((folder / "manifest.json").read_bytes()):
        paths = [folder / name for name in entry["files"]]
        found = describe(read_path(*paths).graph)
        for key in found.keys() & entry.keys():
            assert found[key] == (entry[key] or False), (entry["files"], key)


@pytest.mark.parametrize("entry", REAL_FILES, ids=first_file)
def test_real_files_match_their_manifest(shared, entry, capfd):
    first, *nodes = (str(REAL_MANIFEST.parent / name) for name in sorted(entry["files"]))
    arguments = ["info", first, "--json"]
    if nodes:
        arguments += ["--nodes", *nodes]
    assert main(arguments) == 0
    found = json.loads(capfd.readouterr().out)
    for key in ("nodes", "edges", "self_loops", "weighted", "directed"):
        assert found[key] == (entry[key] or False), key


def test_cora_from_its_own_files_is_the_bundled_cora(shared):
    folder = shared / "datasets" / "may-bundle" / "cora"
    bundled = load_graph("cora")
    graph = read_path(folder / "cora.cites", folder / "cora.content.gz").graph
    graph = graph.subgraph(np.array([graph.ids.index(name) for name in bundled.ids]))
    assert not (graph.adjacency != bundled.adjacency).nnz and not (graph.features != bundled.features).nnz
    assert len(set(zip(graph.labels, bundled.labels, strict=True))) == 7
