"""`Run.predict` on another graph, against the same weights in PyG."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import gcn_core as gcn
from gcn_core import ExplorerError
from tests.learning.test_explain import TwoLayers, random_graph

NAMES = ("age", "hours", "pay", "height", "score")


def named_graph():
    return replace(random_graph(), feature_names=NAMES)


def other_graph():
    """Return a graph of other nodes and edges, without labels."""
    graph = gcn.from_networkx(nx.petersen_graph())
    return replace(graph, features=np.random.default_rng(1).normal(size=(10, 5)), feature_names=NAMES)


def trained(graph, **settings):
    return gcn.train(graph, steps=5, device="cpu", **settings)[0]


def pyg_probabilities(model, graph):
    data = gcn.to_pyg(graph)
    return model.eval()(data.x, data.edge_index).softmax(dim=1).detach().numpy()


def test_a_run_predicts_on_another_graph_as_pyg_does():
    run = trained(named_graph(), hidden=8)
    model = TwoLayers()
    for k, conv in enumerate([model.first, model.second]):
        conv.lin.weight.data = torch.tensor(run.weights[f"layers.{k}.weight"].T)
        conv.bias.data = torch.tensor(run.weights[f"layers.{k}.bias"][0])
    expected = pyg_probabilities(model, other_graph())
    assert_allclose(run.predict(other_graph()), expected, atol=1e-6)
    assert_allclose(run.predict(gcn.to_pyg(other_graph())), expected, atol=1e-6)


def test_a_run_of_a_users_module_predicts_on_the_graph_that_it_is_given():
    run = trained(gcn.to_pyg(named_graph()), model=lambda n_features, n_classes: TwoLayers())
    model = TwoLayers()
    model.load_state_dict(run.weights)
    expected = pyg_probabilities(model, other_graph())
    assert_allclose(run.predict(other_graph()), expected, atol=1e-6)
    assert_allclose(run.predict(gcn.to_pyg(other_graph())), expected, atol=1e-6)


@pytest.mark.parametrize(
    "settings", [{"recipe": "kipf"}, {"model": "sage"}, {"model": "gat"}, {"recipe": "sgc"}]
)
def test_on_its_own_graph_a_run_predicts_what_it_was_tested_with(settings):
    run = trained(named_graph(), **settings)
    assert_allclose(run.predict(named_graph()), run.probabilities, atol=1e-6)


def test_named_features_may_come_in_any_order():
    run = trained(named_graph())
    graph = other_graph()
    reversed_graph = replace(graph, features=graph.features[:, ::-1], feature_names=NAMES[::-1])
    assert_allclose(run.predict(reversed_graph), run.predict(graph), atol=1e-6)


def test_with_one_hot_features_each_node_keeps_its_own_weights():
    karate = gcn.load_graph("karate")
    run = trained(karate)
    order = np.arange(34)[::-1]
    assert_allclose(run.predict(karate.subgraph(order)), run.probabilities[order], atol=1e-6)
    with pytest.raises(ExplorerError, match=r"one-hot.*none for “newcomer”"):
        run.predict(gcn.Graph.from_edges([("0", "newcomer")]))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"feature_names": (*NAMES[:4], "weight")}, "It lacks “score”. The run does not know “weight”"),
        ({"features": None, "feature_names": ()}, "has none. It lacks “age”"),
        ({"features": np.ones((10, 2)), "feature_names": ()}, "trained on 5 features, but this graph has 2"),
    ],
)
def test_other_features_are_refused_by_name(changes, message):
    with pytest.raises(ExplorerError, match=message):
        trained(named_graph()).predict(replace(other_graph(), **changes))


@pytest.mark.parametrize(
    ("model", "reason"), [("node2vec", "embedding"), ("label-propagation", "no weights")]
)
def test_a_model_without_a_network_says_why_it_cannot(model, reason):
    run = trained(named_graph(), model=model)
    with pytest.raises(ExplorerError, match=reason):
        run.predict(other_graph())
    with pytest.raises(ExplorerError, match=reason):
        gcn.explain(run, named_graph(), "n0")
