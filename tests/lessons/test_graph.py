"""What the Graph page says about a graph, checked against its dense adjacency matrix."""

from dataclasses import replace
from itertools import combinations, cycle, islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import mutual_info_score

import gcn_core as gcn
from gcn_core.figures.builder import FigureBuilder
from gcn_core.figures.network import NetworkPanel
from gcn_core.files.graph_files import write_json
from gcn_core.graphs.graph import Role
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.common.findings import ClassMixing, DrawnPart
from gcn_core.lessons.common.sentences import describe_drawn_part
from gcn_core.lessons.graph import sentences
from gcn_core.lessons.graph.findings import (
    Degrees,
    Density,
    GraphStructure,
    Homophily,
    Neighbourhood,
    label_columns,
    unused_columns,
)
from tests.support.dense import checks, joined, number, on_awkward_graphs, reached
from tests.support.graphs import AWKWARD, DENSE, graphs, labelled
from tests.support.sizes import examples
from tests.support.views import view, words


@checks(GraphStructure, Degrees, Neighbourhood, DrawnPart)
@on_awkward_graphs
def test_what_is_said_of_the_graph(graph, choice):
    graph = with_labels(graph, list(islice(cycle("ab"), graph.n_nodes)))
    a = graph.adjacency.toarray()

    summary = sentences.describe_graph(graph)
    assert number(summary, "# component") == len(np.unique(joined(graph), axis=0))
    assert number(summary, "# edge") == np.count_nonzero(np.triu(a + a.T, 1))
    i, j = np.nonzero(a - np.diag(a.diagonal()))
    if len(i):
        assert number(summary, "homophily #") == approx(np.mean(i % 2 == j % 2), abs=0.006)
    else:
        assert "homophily" not in summary

    degrees = a.sum(axis=1)
    caption = sentences.describe_histogram(Degrees.of(graph))
    assert number(caption, "median degree is #") == approx(np.median(degrees), rel=0.01)
    if "hub" in caption:
        assert number(caption, "hub #") == approx(degrees.max() / np.median(degrees), rel=0.05)

    neighbourhood = Neighbourhood.of(graph, centre=0, hops=2, max_shown=3)
    answer = sentences.describe_neighbourhood(neighbourhood, graph)
    n_others = reached(a + a.T + np.eye(len(a)), 2)[0].sum() - 1
    assert ("no neighbours" in answer) == (n_others == 0)
    if n_others:
        assert number(answer, "holds #") == n_others
        assert number(answer, "or # of the rest") == approx(n_others / (len(a) - 1), abs=0.006)
        assert ("either direction" in answer) == graph.directed
    caption = sentences.describe_drawn_neighbourhood(neighbourhood)
    assert ("nearest 2" in caption) == (n_others > 2)

    drawn = DrawnPart.of(graph, np.arange(len(a)))
    assert not describe_drawn_part(drawn)
    assert drawn.lines == np.count_nonzero(a if graph.directed else np.triu(a))


@checks(Density)
@on_awkward_graphs
def test_the_answer_counts_the_neighbours_and_the_rows_of_the_edge_list(graph, choice):
    a = graph.adjacency.toarray()
    is_joined = [bool(a[i, j] or a[j, i]) for i, j in combinations(range(len(a)), 2)]
    answer = sentences.describe_connections(Density.of(graph), Degrees.of(graph), graph)
    assert ("single node" in answer) == (len(a) == 1)
    assert answer.startswith("No two") == (len(a) > 1 and not any(is_joined))
    assert answer.startswith("Every two") == (len(a) > 1 and all(is_joined))
    if any(is_joined) and not all(is_joined):
        assert (number(answer, "join #"), number(answer, "of the # pairs")) == (
            sum(is_joined),
            len(is_joined),
        )
        assert answer.startswith("Most pairs") == (np.mean(is_joined) < 0.5)

    degrees = a.sum(axis=1)
    assert ("Every node" in answer) == np.allclose(degrees, degrees[0])
    assert number(answer, "(?:has degree|from) #") == approx(degrees.min(), rel=0.01)
    assert number(answer, "(?:has degree|to) #") == approx(degrees.max(), rel=0.01)
    if "number of neighbours" in answer:
        is_neighbour = (a + a.T > 0) & ~np.eye(len(a), dtype=bool)
        assert degrees.tolist() == is_neighbour.sum(axis=1).tolist()

    answer = sentences.describe_edge_list(Density.of(graph))
    assert number(answer, "has # row") == np.count_nonzero(a if graph.directed else np.triu(a))
    assert number(answer, "needs # entr") == a.size


@checks(Homophily)
@examples(300)
@given(graphs(), st.lists(st.sampled_from(["a", "a", "b", "c", ""]), min_size=9, max_size=9))
def test_the_answer_compares_the_edges_with_all_pairs_of_labelled_nodes(graph, classes):
    classes = classes[: graph.n_nodes]
    graph = with_labels(graph, classes)
    a = graph.adjacency.toarray()
    nodes = [node for node, name in enumerate(classes) if name]
    on_pairs = [classes[i] == classes[j] for i in nodes for j in nodes if i != j]
    on_edges = [classes[i] == classes[j] for i in nodes for j in nodes if i != j and a[i, j]]

    answer = sentences.describe_node_data(Homophily.of(graph), graph)
    n_classes = len(set(classes) - {""})
    assert ("no labels" in answer) == (n_classes == 0)
    assert ("same class" in answer) == (n_classes == 1)
    assert ("No edge" in answer) == (n_classes > 1 and not on_edges)
    if n_classes < 2 or not on_edges:
        return
    assert ("No two labelled nodes" in answer) == (not any(on_pairs))
    if not any(on_pairs):
        return
    if graph.weighted:
        weights = [a[i, j] for i in nodes for j in nodes if i != j and a[i, j]]
        assert number(answer, "by weight, #") == approx(np.average(on_edges, weights=weights), abs=0.006)
    share, chance = np.mean(on_edges), np.mean(on_pairs)
    assert number(answer, "# of the edges") == approx(share, abs=0.006)
    assert number(answer, "would give #") == approx(chance, abs=0.006)
    claims = {
        "about as often": abs(share - chance) < 0.051,
        "Most neighbours share": share > max(0.5, chance),
        "more often": chance < share <= 0.5,
        "Most neighbours differ": share < min(0.5, chance),
        "less often": 0.5 <= share < chance,
    }
    assert [is_true for claim, is_true in claims.items() if claim in answer] == [True]


def test_the_textbooks_examples_of_homophily_and_heterophily():
    cora = view("graph", graph="cora", view="data").answer
    assert "called homophily" in cora and number(cora, "has # features") == 1433
    alternating_ring = labelled([(i, (i + 1) % 8) for i in range(8)])
    answer = view("graph", alternating_ring, view="data").answer
    assert "called heterophily" in answer and "X = I" in answer


def test_the_column_of_the_labels_is_known_after_loading_and_after_saving(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nAnn,Bob\nBob,Cy\nCy,Di\n")
    (tmp_path / "nodes.csv").write_text("name,year,twin\nAnn,1.0,2\nBob,2.0,1\nCy,NA,NA\nDi,1.0,2\n")
    with pytest.warns(UserWarning):
        graph = gcn.load_graph(tmp_path / "edges.csv", nodes=tmp_path / "nodes.csv", label="year")
    assert graph.classes == ("1", "2")
    assert label_columns(graph) == ["year"] and "year" not in unused_columns(graph)
    (tmp_path / "saved.json").write_bytes(write_json(graph))
    assert label_columns(gcn.load_graph(tmp_path / "saved.json")) == ["year"]
    assert label_columns(with_labels(graph, ["1", "", "", "1"])) == []


def test_a_ring_is_drawn_only_with_its_key():
    def has_rings_and_key(chart):
        traces = {trace.get("name"): trace for trace in chart.figure["data"]}
        return 3 in traces["nodes"]["marker"]["line"]["width"], "Training node" in traces

    graph = AWKWARD["bipartite"]
    trained = replace(graph, split=[Role.TRAIN] + [Role.TEST] * (graph.n_nodes - 1))
    assert has_rings_and_key(view("graph", graph).charts[0]) == (False, False)
    assert has_rings_and_key(view("graph", trained).charts[0]) == (True, True)
    assert has_rings_and_key(view("matrices", trained).charts[0]) == (False, False)


def test_a_weight_moves_along_its_edge_to_leave_a_name_free():
    """The short edge passes just under the first node, where that node's name stands."""
    graph = gcn.Graph.from_edges([("left", "right", 2.5), ("above", "far")], nodes=["above"])
    points = np.array([(0, -25), (-200, 0), (200, 0), (0, -200)], dtype=float)
    builder = FigureBuilder(0.5, 300, (8, 8, 8, 8))
    network = NetworkPanel.create(builder, graph, Placement(np.arange(4), points), true_to_scale=True)
    network.draw_weights()
    network.draw_nodes()
    figure = builder.figure()
    assert figure["data"][-1]["textposition"][0] == "bottom center"
    [weight] = [note for note in figure["layout"]["annotations"] if note["text"] == "2.5"]
    assert weight["y"] == approx(0)
    assert abs(weight["x"]) / network.units_per_pixel > 30


def test_the_old_ids_of_the_tables_and_of_saving_show_the_network():
    for name, as_tables in (("tables", True), ("save", False)):
        shown = gcn.view("graph", "four-node", view=name)
        assert list(shown.charts) == ["network", "adjacency", "degrees"]
        assert ("edge list" in shown.view.answer) == as_tables


def test_the_caption_says_when_edges_are_left_out():
    text = words(view("graph", DENSE["complete"]))
    assert "Of the 45,150 edges between these nodes, a random 6,000" in text


@checks(ClassMixing)
@given(graphs(), st.integers(0, 1000))
def test_the_class_matrix_counts_neighbours_as_networkx_does(graph, seed):
    names = np.random.default_rng(seed).choice(["", "a", "b", "c"], graph.n_nodes).tolist()
    graph = with_labels(graph, names)
    arrows = nx.DiGraph(graph.adjacency.toarray().T > 0).subgraph(np.flatnonzero(names)).copy()
    arrows.remove_edges_from(list(nx.selfloop_edges(arrows)))
    mixing = ClassMixing.of(graph)
    if len(graph.classes) < 2 or not arrows.edges:
        assert mixing is None
        return
    nx.set_node_attributes(arrows, dict(enumerate(graph.labels)), "label")
    mapping = {label: label for label in range(len(graph.classes))}
    by_sender = nx.attribute_mixing_matrix(arrows, "label", mapping=mapping, normalized=False)
    assert (mixing.counts == by_sender.T).all()
    assert np.trace(mixing.counts) / mixing.counts.sum() == pytest.approx(Homophily.of(graph).of_edges)
    assert mixing.chance.tolist() == [names.count(name) / np.count_nonzero(names) for name in graph.classes]

    senders, receivers = graph.labels[np.array(arrows.edges).T]
    entropy = mutual_info_score(receivers, receivers)
    expected = mutual_info_score(receivers, senders) / entropy if entropy > 1e-9 else 0
    text = sentences.describe_class_mixing(mixing)
    assert number(text, "removes #") == pytest.approx(expected, abs=0.0051)
    assert ("can help" in text) == (expected >= 0.05)
