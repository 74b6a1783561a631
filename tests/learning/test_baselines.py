"""Label propagation, Node2Vec and SGC, each against PyG or against its paper's formula."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import cross_entropy, logsigmoid
from torch_geometric.nn import LabelPropagation, SGConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from gcn_core import ExplorerError, Graph, load_graph, train
from gcn_core.cli import main
from gcn_core.graphs.graph import NO_LABEL, Role
from gcn_core.learning import footprint
from gcn_core.learning.any_model import train_to_end
from gcn_core.learning.fast.graph_only import walks
from gcn_core.learning.fast.graph_only.logistic_regression import PENALTY, fit_logistic_regression
from gcn_core.learning.fast.graph_only.skip_gram import WINDOW, skip_gram_gradient
from gcn_core.learning.fast.graph_only.walks import ENDED, Walker
from gcn_core.learning.fast.trainer import Trainer, layer_outputs, restore_network
from gcn_core.learning.setup import BASELINE_RECIPES, make_setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.task import as_task
from tests.learning.helpers import final_runs
from tests.support.graphs import features, graphs, labelled

KARATE = load_graph("karate")
GRAPH_ONLY = ["label-propagation", "node2vec"]


@st.composite
def tasks(draw):
    """Draw a task on an awkward graph, in which the first two nodes and perhaps others train."""
    graph = draw(graphs())
    n = graph.n_nodes
    roles = [Role.TRAIN] * 2 + [draw(st.sampled_from([1, 2, 3, 3])) for _node in range(n - 2)]
    labels = np.arange(n) % 2
    return as_task(replace(graph, labels=labels, classes=("a", "b"), split=roles, features=features(graph)))


def pyg_edges(graph):
    entries = graph.adjacency.tocoo()
    return torch.tensor(np.array([entries.col, entries.row])).long(), torch.tensor(entries.data).float()


def train_once(task, model, **changes):
    [run] = train_to_end(task, make_setup(model=model, **changes), [0], "cpu")
    return run


# Label propagation


@given(tasks(), st.booleans(), st.integers(1, 6), st.sampled_from([0.5, 0.99]))
def test_label_propagation_equals_pygs(task, self_loops, rounds, alpha):
    run = train_once(task, "label-propagation", self_loops=self_loops, steps=rounds, alpha=alpha)
    edges, weights = gcn_norm(*pyg_edges(task.graph), len(task.labels), add_self_loops=self_loops)
    is_training = task.split == Role.TRAIN
    spread = LabelPropagation(rounds, alpha)(
        torch.tensor(task.labels), edges, torch.tensor(is_training), weights
    )
    class_shares = np.bincount(task.labels[is_training]) / is_training.sum()
    expected = [row / row.sum() if row.any() else class_shares for row in spread.numpy()]
    assert_allclose(run.probabilities, expected, atol=1e-5)


def test_without_self_loops_it_is_pygs_default_even_where_a_hub_overflows():
    star = labelled([(0, leaf) for leaf in range(1, 30)], "baaaa")
    task = as_task(replace(star, split=[Role.TEST] + [Role.TRAIN] * 29))
    mask = torch.tensor(task.split == Role.TRAIN)
    spread = LabelPropagation(3, 0.99)(torch.tensor(task.labels), pyg_edges(star)[0], mask)
    assert spread.max() == 1
    run = train_once(task, "label-propagation", self_loops=False, steps=3, alpha=0.99)
    assert_allclose(run.probabilities, spread / spread.sum(dim=1, keepdim=True), atol=1e-5)


def test_labels_advance_one_hop_a_round_and_the_rest_get_the_commonest_class():
    path = labelled([(0, 1), (1, 2), (2, 3)], "aaaabba", nodes=range(7))
    task = as_task(replace(path, split=[1, 3, 3, 3, 1, 1, 3]))
    [run] = final_runs(task, [make_setup(model="label-propagation", steps=2)])
    unreached = [np.flatnonzero(snapshot.predicted == NO_LABEL).tolist() for snapshot in run.snapshots]
    assert unreached == [[1, 2, 3, 6], [2, 3, 6], [3, 6]]
    assert run.probabilities.argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1, 1]
    assert run.test_accuracy == 0.5


# Walks


def paper_probabilities(graph, previous, current, p, q):
    """Return equation 2 of Grover and Leskovec, from the dense matrix whose row v has the edges out of v."""
    w = graph.adjacency.toarray().T
    bias = np.where(w[previous] > 0, 1.0, 1 / q)
    bias[previous] = 1 / p
    return w[current] * bias / (w[current] * bias).sum()


def dense_graph(directed, weighted):
    rng = np.random.default_rng(1)
    pairs = [(i, j) for i in range(7) for j in range(7) if (directed or i <= j) and rng.random() < 0.55]
    edges = [(i, j, rng.choice([0.5, 1, 4]) if weighted else 1) for i, j in pairs]
    return Graph.from_edges([*edges, (0, 7, 1)], nodes=range(9), directed=directed)


@pytest.mark.parametrize("overhead", [0, 10**9], ids=["rejection", "all neighbours"])
@pytest.mark.parametrize(
    ("directed", "weighted", "p", "q"),
    [(False, False, 1, 1), (False, True, 0.2, 3), (True, True, 0.1, 0.5), (True, False, 5, 0.25)],
)
def test_walks_turn_as_often_as_the_papers_formula_says(directed, weighted, p, q, overhead, monkeypatch):
    monkeypatch.setattr(walks, "_ROUND_OVERHEAD", overhead)
    graph = dense_graph(directed, weighted)
    drawn = Walker(graph.adjacency, p, q).walks(np.tile(np.arange(9), 3000), 4, np.random.default_rng(0))
    out_weights = graph.adjacency.toarray().T
    first_steps = np.bincount(drawn[drawn[:, 0] == 0, 1], minlength=9) / 3000
    assert_allclose(first_steps, out_weights[0] / out_weights[0].sum(), atol=0.03)

    triples = np.concatenate([drawn[:, :3], drawn[:, 1:]])
    triples = triples[triples[:, 2] != ENDED]
    pairs = Counter(map(tuple, triples[:, :2].tolist()))
    assert len(pairs) > 15
    for (previous, current), n in pairs.items():
        expected = paper_probabilities(graph, previous, current, p, q)
        counts = np.bincount(triples[(triples[:, :2] == (previous, current)).all(axis=1), 2], minlength=9)
        assert (abs(counts - n * expected) <= 4.5 * np.sqrt(n * expected * (1 - expected)) + 1e-6).all()


@given(graphs(), st.sampled_from([0.01, 1, 100]), st.sampled_from([0.01, 1, 100]))
def test_a_walk_follows_the_edges_and_ends_only_where_none_leaves(graph, p, q):
    w = graph.adjacency.toarray().T
    walker = Walker(graph.adjacency, p, q)
    for walk in walker.walks(np.arange(graph.n_nodes), 5, np.random.default_rng(0)):
        nodes = walk[walk != ENDED]
        assert w[nodes[:-1], nodes[1:]].all() and (walk[len(nodes) :] == ENDED).all()
        assert len(nodes) == 5 or not w[nodes[-1]].any()
        if len(nodes) > 2:
            steps = walker.next_steps(nodes[0], nodes[1])
            expected = paper_probabilities(graph, nodes[0], nodes[1], p, q)
            assert_allclose(steps.probabilities, expected[steps.nodes])


@pytest.mark.parametrize(("p", "q"), [(0.01, 1), (0.01, 100), (1, 100), (100, 0.01)])
def test_a_step_from_a_hub_goes_back_as_often_as_it_should(p, q):
    n = 2000
    star = Graph.from_edges([(0, leaf) for leaf in range(1, n + 1)])
    drawn = Walker(star.adjacency, p, q).walks(np.arange(1, n + 1), 3, np.random.default_rng(0))
    back = (1 / p) / (1 / p + (n - 1) / q)
    assert (drawn[:, 2] == drawn[:, 0]).mean() == pytest.approx(back, abs=4 * np.sqrt(back / n))


# Node2Vec


def test_the_skip_gram_gradient_is_that_of_its_loss():
    generator = torch.Generator().manual_seed(0)
    vectors = torch.randn(2, 6, 3, generator=generator, requires_grad=True)
    drawn = torch.randint(6, (2, WINDOW + 3), generator=generator)
    drawn[1, 4:] = ENDED
    negatives = torch.randint(6, (2, 3), generator=generator)
    z, c = vectors
    loss = 0
    for walk, samples in zip(drawn, negatives, strict=True):
        nodes = walk[walk != ENDED]
        for i, u in enumerate(nodes):
            context = nodes[[j for j in range(len(nodes)) if 0 < abs(i - j) <= WINDOW]]
            loss -= (logsigmoid(c[context] @ z[u]) + logsigmoid(-c[samples] @ z[u]).mean()).sum()
    loss.backward()
    assert_allclose(skip_gram_gradient(vectors.detach(), drawn, negatives), vectors.grad, atol=1e-4)


def test_the_classifier_is_scikit_learns_logistic_regression():
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 3
    rows = (rng.normal(size=(60, 5)) + np.eye(5)[labels]).astype(np.float32)
    weight, bias = fit_logistic_regression(rows, labels, n_classes=3)
    expected = LogisticRegression(C=1 / PENALTY).fit(rows, labels).predict_proba(rows)
    assert_allclose(torch.tensor(rows @ weight + bias).softmax(dim=1), expected, atol=0.01)


def test_a_seed_gives_the_same_node2vec_however_it_is_watched():
    task = as_task(KARATE)
    setup = make_setup(model="node2vec", steps=12, p=0.5, q=2)
    [watched] = final_runs(task, [setup], seed=3)
    other, unwatched = train_to_end(task, setup, [2, 3], "cpu", curves=False)
    assert_array_equal(watched.probabilities, unwatched.probabilities)
    assert not np.allclose(other.probabilities, unwatched.probabilities)
    [stopped] = final_runs(task, [replace(setup, steps=100)], seed=3, last_step=lambda: 12)
    assert stopped.stopped
    assert_array_equal(stopped.probabilities, watched.probabilities)
    assert watched.test_accuracy > 0.7, "the largest class has 0.35"


def test_node2vecs_embedding_depends_on_p_and_q_and_never_on_labels_or_features():
    def embedding(graph, **changes):
        return train_once(graph, "node2vec", steps=3, **changes).weights["embedding"]

    usual = embedding(KARATE)
    assert_array_equal(
        usual, embedding(replace(KARATE, labels=KARATE.labels[::-1], features=features(KARATE)))
    )
    assert not np.allclose(usual, embedding(KARATE, p=4)) and not np.allclose(usual, embedding(KARATE, q=4))


def test_a_node_without_edges_has_no_embedding_but_a_sink_has():
    run = train_once(labelled([(0, 1), (1, 2)], nodes=range(4), directed=True), "node2vec", steps=3)
    assert_allclose(np.linalg.norm(run.weights["embedding"], axis=1), [1, 1, 1, 0], atol=1e-6)
    assert np.isfinite(run.probabilities).all()


@pytest.mark.parametrize("model", GRAPH_ONLY)
def test_no_label_outside_the_training_set_is_used(model):
    task = as_task(KARATE)
    shuffled = replace(task, labels=np.where(task.split == Role.TRAIN, task.labels, 0))
    first, second = (train_once(each, model, steps=4).probabilities for each in (task, shuffled))
    assert_array_equal(first, second)


# SGC


@given(tasks(), st.integers(1, 4), st.booleans())
def test_sgc_takes_the_steps_of_pygs_sgconv(task, hops, self_loops):
    setup = make_setup("sgc", layers=hops, self_loops=self_loops, steps=3, normalise_features=False)
    trainer = Trainer(task, replace(setup, learning_rate=0.01, weight_decay=0.01), [0])
    conv = SGConv(3, 2, K=hops, cached=True, add_self_loops=self_loops)
    [ours] = trainer.network.layers
    conv.lin.load_state_dict({"weight": ours["weight"][0].T, "bias": ours["bias"][0, 0]})
    optimiser = torch.optim.Adam(conv.parameters(), lr=0.01, weight_decay=0.01)
    inputs = torch.tensor(task.graph.inputs.toarray()).float(), *pyg_edges(task.graph)
    nodes = task.items(Role.TRAIN)
    losses = []
    while not trainer.done:
        trainer.step()
        optimiser.zero_grad()
        loss = cross_entropy(conv(*inputs)[nodes], torch.tensor(task.labels[nodes]))
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    [run] = trainer.finish()
    assert_allclose(run.history["train_loss"][:-1], losses, rtol=1e-3, atol=1e-5)
    assert_allclose(run.probabilities, conv(*inputs).softmax(dim=1).detach(), atol=1e-3)
    scores = torch.tensor(layer_outputs(task, run)[-1])
    assert_allclose(scores.softmax(dim=1), run.probabilities, atol=1e-6)


def test_sgc_gives_the_same_where_the_features_are_too_many_to_precompute(monkeypatch):
    setup = make_setup("sgc", steps=5)
    assert footprint.precomputes_features(KARATE, setup)
    precomputed = train_once(KARATE, "sgc", steps=5)
    monkeypatch.setattr(footprint, "_MAX_PRECOMPUTED_FLOATS", 100)
    assert not footprint.precomputes_features(KARATE, setup)
    assert_allclose(train_once(KARATE, "sgc", steps=5).probabilities, precomputed.probabilities, atol=1e-3)


# The ways in


def test_a_baseline_brings_its_own_recipe():
    assert make_setup(model="sgc") == make_setup("sgc") == make_setup("sgc", model="sgc")
    assert make_setup(model="node2vec", q=2) == replace(BASELINE_RECIPES["node2vec"], q=2)
    assert not any(setup.notices for setup in BASELINE_RECIPES.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "node2vec", "recipe": "kipf"}, "has settings of its own"),
        ({"model": "node2vec", "p": 0}, "0.01 ≤ p, q ≤ 100"),
        ({"model": "node2vec", "q": float("nan")}, "0.01 ≤ p, q ≤ 100"),
        ({"model": "node2vec", "device": "tpu"}, "tpu"),
        ({"model": "label-propagation", "alpha": 1}, "0 < alpha < 1"),
        ({"model": "sgc", "remedy": "residual"}, "does not take the remedy"),
    ],
    ids=str,
)
def test_what_cannot_be_trained_is_refused(options, message):
    with pytest.raises(ExplorerError, match=message):
        train(KARATE, **options)


@pytest.mark.parametrize(
    ("model", "option", "message"),
    [
        ("label-propagation", {"hidden": 8}, "“hidden” has no effect on Label propagation"),
        ("label-propagation", {"seeds": [0, 1]}, "every seed gives the same"),
        ("node2vec", {"layers": 3}, "“layers” has no effect on Node2Vec"),
        ("node2vec", {"norm": "row"}, "own way to weigh"),
        ("node2vec", {"device": "cuda"}, "always runs on the CPU"),
        ("sgc", {"dropout": 0.5}, "“dropout” has no effect on SGC"),
        ("gcn", {"p": 2}, "“p” has no effect on GCN"),
    ],
    ids=str,
)
def test_an_option_without_effect_gets_a_notice_and_changes_nothing(model, option, message):
    [plain] = train(KARATE, model=model, steps=2, device="cpu")
    with pytest.warns(UserWarning, match=message):
        *_others, run = train(KARATE, model=model, steps=2, **{"device": "cpu"} | option)
    assert run.setup == plain.setup and run.device == "cpu"
    assert_array_equal(run.probabilities, plain.probabilities)


@pytest.mark.parametrize("model", GRAPH_ONLY)
def test_a_model_without_a_network_says_so(model):
    run = train_once(KARATE, model, steps=1)
    assert not run.setup.has_network
    with pytest.raises(ExplorerError, match="has no layers"):
        restore_network(as_task(KARATE), run)
    with pytest.raises(ExplorerError, match="only for node classification"):
        train_once(Links.from_graph(KARATE), model)


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ("--model label-propagation", 0.68),
        ("--model sgc", 0.805),
        ("--recipe sgc", 0.805),
        pytest.param("--model node2vec --seeds 3", 0.66, marks=pytest.mark.slow),
    ],
)
def test_each_reaches_its_published_accuracy_on_cora(options, least, capfd):
    assert main(f"train cora {options} --device cpu --json".split()) == 0
    printed = capfd.readouterr()
    assert min(json.loads(printed.out)["test_accuracy"]) >= least
    assert ("158 nodes are reached by no label" in printed.err) == ("label-propagation" in options)
