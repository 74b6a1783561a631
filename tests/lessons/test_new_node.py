"""Adding a node to a trained graph."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

import gcn_core as gcn
from gcn_core import ExplorerError
from gcn_core.lessons.train.new_node.addition import read_features
from gcn_core.lessons.train.new_node.findings import Arrival
from gcn_core.lessons.train.new_node.sentences import describe_arrival
from tests.lessons.test_every_view import check_exports, check_view
from tests.support.dense import a_hat, checks, number
from tests.support.graphs import AWKWARD, RING, features, labelled
from tests.support.sizes import slow_except
from tests.support.views import view

GRAPH = labelled(RING, ["cat", "dog", "eel"])
GRAPH = replace(GRAPH, features=features(GRAPH), feature_names=("age", "hours", "pay"))


@checks(Arrival)
@given(st.integers(0, 9999), st.sampled_from([0, 1e-4, 0.05, 1]))
def test_the_answer_names_the_new_class_and_what_happens_to_the_old_ones(seed, scale):
    rng = np.random.default_rng(seed)
    logits = rng.normal(size=(8, 3))
    before = softmax(logits[:7], axis=1)
    after = softmax(logits + scale * rng.normal(size=(8, 3)), axis=1)
    text = describe_arrival(Arrival(before, after), GRAPH)
    assert f"“{GRAPH.classes[after[7].argmax()]}”, with probability {after[7].max():.1%}" in text

    switched = [node for node in range(7) if before[node].argmax() != after[node].argmax()]
    moves = [abs(after[node, before[node].argmax()] - before[node].max()) for node in range(7)]
    if switched:
        assert number(text, "for # old") == len(switched)
        assert int(number(text, "# goes from")) in switched
    elif max(moves) >= 0.001:
        assert number(text, "node # moves most") == np.argmax(moves)
    else:
        assert "No old prediction moves" in text


def test_the_new_node_is_classified_as_the_formula_says():
    [run] = gcn.train(GRAPH, steps=3, device="cpu")
    shown = view("train", GRAPH, view="why", node_lens="new", new_edges=(1, 4), new_features="1, -2, 0.5")
    grown = gcn.Graph.from_edges([*RING, (7, 1), (7, 4)])
    x = np.vstack([GRAPH.features.toarray(), [1, -2, 0.5]])
    a, w = a_hat(grown, "sym", True), run.weights
    hidden = np.maximum(a @ x @ w["layers.0.weight"] + w["layers.0.bias"], 0)
    expected = softmax(a @ hidden @ w["layers.1.weight"] + w["layers.1.bias"], axis=1)
    assert number(shown.answer, "probability #") == pytest.approx(expected[7].max(), abs=6e-4)
    for name, _before, after, _shift in shown.charts[1].tables[0].rows:
        assert after == GRAPH.classes[expected[int(name)].argmax()]


def test_a_copy_without_edges_in_an_mlp_gets_its_originals_prediction():
    [run] = gcn.train(GRAPH, model="mlp", steps=3, device="cpu")
    shown = view("train", GRAPH, view="why", node_lens="new", model="mlp", node="5", new_edges=())
    assert number(shown.answer, "probability #") == pytest.approx(run.probabilities[5].max(), abs=6e-4)
    assert "No old prediction moves" in shown.answer


@pytest.mark.parametrize(
    ("settings", "reason"), [({}, "one-hot"), ({"model": "node2vec"}, "embedding for each")]
)
def test_a_model_that_cannot_take_a_new_node_says_why(settings, reason):
    assert reason in view("train", view="why", node_lens="new", **settings).answer


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1, 2", "3 features here, and you have typed 2"),
        ("1,5 2,5 3,5", "point for decimals"),
        ("1 2 nan", "“nan” is not a number"),
        ("weight=3", "no feature “weight”"),
        ("x[3]=1", r"x\[0\] to x\[2\]"),
        ("age=1, pay", "not a number|no feature"),
    ],
)
def test_features_that_cannot_be_read_are_named(text, message):
    with pytest.raises(ExplorerError, match=message):
        read_features(text, GRAPH, np.zeros(3))


@pytest.mark.parametrize(("typed", "message"), [("1, two", "“two” is not a number"), ("age=3", "no feature")])
def test_mistyped_features_leave_the_picture_of_the_copied_ones(typed, message):
    copied = view("train", view="why", node_lens="new", features="random")
    mistyped = view("train", view="why", node_lens="new", features="random", new_features=typed)
    assert message in mistyped.footnotes[0]
    assert len(copied.charts) == 3
    assert [chart.json for chart in mistyped.charts] == [chart.json for chart in copied.charts]
    assert mistyped.for_projector(()).sentences == copied.for_projector(()).sentences


@pytest.mark.parametrize("name", slow_except(AWKWARD, ["no edges", "directed", "odd labels"]))
@pytest.mark.parametrize("edges", [None, (), (0, 1, 99)])
def test_a_new_node_on_an_awkward_graph(name, edges):
    built = view("train", AWKWARD[name], view="why", node_lens="new", features="random", new_edges=edges)
    check_view(built, name)
    check_exports(built, name)


def test_the_old_nodes_stay_in_place_when_the_new_one_is_joined():
    cora = gcn.load_graph("cora")
    neighbour = int(cora.adjacency[[cora.ids.index("1035")]].indices[0])
    names, places = [], []
    for edges in ((), (neighbour,)):
        built = view("train", graph="cora", view="why", node_lens="new", node="1035", new_edges=edges)
        [nodes] = [trace for trace in built.charts[0].figure["data"] if trace.get("name") == "nodes"]
        names.append([text.split(":")[0] for text in nodes["hovertext"]])
        places.append(np.array(nodes["x"][:-1]) / nodes["x"][0])  # The panel may stretch the whole.
    assert names[0] == names[1]
    assert places[0] == pytest.approx(places[1], rel=1e-3)
