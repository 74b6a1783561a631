"""The built-in graphs, their downloads, the generators, and conversion to and from other libraries."""

import hashlib
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import networkx as nx
import numpy as np
import pytest

from gcn_core import ExplorerError, from_networkx, from_pyg, load_graph, to_networkx, to_pyg
from gcn_core.graphs.datasets import downloads
from gcn_core.graphs.datasets.generators import GENERATORS, GeneratorOptions, generate
from gcn_core.graphs.node_data import with_communities, with_split
from gcn_core.graphs.pyg import read_planetoid
from gcn_core.graphs.structure import components, homophily


def sizes(graph):
    """Return the numbers of nodes, edges and features, and the size of each role in the split."""
    return graph.n_nodes, graph.n_edges, graph.inputs.shape[1], np.bincount(graph.split)[1:].tolist()


def test_bundled_graphs_have_their_published_sizes():
    cora = load_graph("cora")
    citeseer = load_graph("citeseer")
    assert sizes(cora) == (2708, 5278, 1433, [140, 500, 1000])
    assert sizes(citeseer) == (3327, 4552, 3703, [120, 500, 1000])
    assert (cora.inputs.nnz, citeseer.inputs.nnz) == (49_216, 105_165)
    assert (cora.degrees.max(), components(cora.adjacency).max() + 1) == (168, 78)
    assert "Neural Networks" in cora.classes


def test_cora_equals_planetoid_up_to_node_order(shared):
    def to_labelled_network(graph):
        network = nx.from_scipy_sparse_array(graph.adjacency)
        class_sizes = Counter(graph.labels.tolist())
        assert len(set(class_sizes.values())) == 7, "a class is known by its size"
        for node, words in enumerate(graph.inputs.tolil().rows):
            network.nodes[node]["all"] = (
                tuple(words),
                class_sizes[graph.labels[node]],
                int(graph.split[node]),
            )
        return network

    theirs = read_planetoid(shared / "datasets/test-only/Cora/raw", "cora")
    assert nx.vf2pp_is_isomorphic(
        to_labelled_network(load_graph("cora")), to_labelled_network(theirs), node_label="all"
    )


def test_large_graphs_come_from_the_data_folder(shared, monkeypatch):
    from gcn_core.graphs.datasets import DATASETS
    from gcn_core.graphs.datasets.facebook import reduce_features

    monkeypatch.setenv("GCN_EXPLORER_DATA", str(shared / "datasets/test-only"))
    assert sizes(DATASETS["pubmed"].load()) == (19_717, 44_324, 500, [60, 500, 1000])
    facebook = DATASETS["facebook-full"].load()
    assert sizes(facebook) == (22_470, 170_823, 4714, [18_000, 1999, 2469])
    assert (facebook.n_self_loops, facebook.inputs.nnz) == (179, 314_583)
    assert np.allclose(reduce_features(facebook.subgraph(np.arange(600))).inputs.toarray().std(axis=0), 1)


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    """Serve a data set of one file on a loopback server, and yield that file's path."""
    (tmp_path / "edges.csv").write_bytes(b"1,2\n")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    files = {"edges.csv": hashlib.sha256(b"1,2\n").hexdigest()}
    source = downloads.Source("tiny", f"http://127.0.0.1:{server.server_port}/", files, 1)
    monkeypatch.setitem(downloads.SOURCES, "tiny", source)
    monkeypatch.setattr(downloads, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield tmp_path / "edges.csv"
    server.shutdown()
    server.server_close()


def test_a_download_reports_progress_and_happens_once(served_file):
    reports = []
    folder = downloads.fetch("tiny", lambda *report: reports.append(report))
    assert ("edges.csv", 4, 4) in reports and (folder / "edges.csv").read_bytes() == b"1,2\n"
    served_file.unlink()
    assert downloads.fetch("tiny") == folder
    (folder / "edges.csv").write_bytes(b"other")
    with pytest.raises(ExplorerError, match="not the published file"):
        downloads.fetch("tiny")


@pytest.mark.parametrize("cause", ["arrived damaged", "could not be downloaded"])
def test_a_broken_download_leaves_nothing(served_file, cause):
    if "damaged" in cause:
        served_file.write_bytes(b"1,")
    else:
        served_file.unlink()
    with pytest.raises(ExplorerError, match=f"(?s){cause}.*put these files into.*GCN_EXPLORER_DATA"):
        downloads.fetch("tiny")
    assert not [path for path in downloads.cache_folder().rglob("*") if path.is_file()]


def test_generators_make_what_they_are_called():
    names = set(GENERATORS) - {"blocks", "noisy-neighbours"}
    edges = {name: generate(name, GeneratorOptions(12)).n_edges for name in names}
    assert edges == {
        "star": 11, "path": 11, "ring": 12, "grid": 17, "complete": 66, "barbell": 31, "bipartite": 36,
        "tree": 11, "regular": 18, "barabasi-albert": 27,
    }  # fmt: skip


@pytest.mark.parametrize("wanted", [0, 0.5, 0.9])
def test_block_model_has_the_homophily_asked_for(wanted):
    graph = generate("blocks", GeneratorOptions(2000, homophily=wanted))
    assert homophily(graph) == pytest.approx(wanted, abs=0.03)


@pytest.mark.parametrize("size", [36, 37, 600])
def test_noisy_neighbours_are_classmates_or_marked_decoys(size):
    graph = generate("noisy-neighbours", GeneratorOptions(size))
    is_decoy = graph.labels < 0
    assert homophily(graph) == 1 and (~is_decoy).sum() == size // 2
    assert (graph.features.toarray()[:, -1] == is_decoy).all()
    assert (graph.adjacency @ is_decoy == np.where(is_decoy, 0, 6)).all()


def test_communities_and_a_stratified_split():
    graph = with_split(with_communities(generate("barbell", GeneratorOptions(20))))
    assert len(set(graph.labels[:10])) == len(set(graph.labels[10:])) == 1 < len(graph.classes)
    assert [np.bincount(half).tolist() for half in graph.split.reshape(2, -1)] == [[0, 6, 2, 2]] * 2


def test_to_and_from_networkx_and_pyg():
    karate = load_graph("karate")
    assert from_networkx(to_networkx(karate)) == karate
    assert from_networkx(nx.karate_club_graph()).adjacency.sum() == 2 * 231
    arc = from_networkx(nx.DiGraph([(0, 1)]))
    assert to_pyg(arc).edge_index.tolist() == [[0], [1]] and from_pyg(to_pyg(arc)) == arc
    assert sizes(from_pyg(to_pyg(load_graph("cora")))) == sizes(load_graph("cora"))


def test_a_built_in_graph_takes_a_direction_and_names_the_options_that_it_does_not():
    arrows = load_graph("karate", directed=True)
    assert arrows.directed and len(arrows.edge_list()[0]) == 2 * 78
    assert load_graph("karate", directed=False) == load_graph("karate")
    for options in ({"weight": "km"}, {"nodes": "nodes.csv"}):
        with pytest.raises(ExplorerError, match="karate is built in"):
            load_graph("karate", **options)
