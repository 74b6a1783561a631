"""Links and molecules: what is held out stays out, and the one trainer agrees with plain PyG."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score
from torch_geometric import nn as gnn

from gcn_core import ExplorerError, load_graph, to_networkx, to_pyg
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Role
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.learning.experiments.runner import run_experiment
from gcn_core.learning.fast.trainer import Trainer, layer_outputs
from gcn_core.learning.setup import TASK_RECIPES
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import FOLDS, Molecules
from tests.learning.helpers import final_runs, last
from tests.support.graphs import AWKWARD, graphs

KARATE = load_graph("karate")


def train_task(task, recipe, **changes):
    setup = replace(TASK_RECIPES[recipe], **{"steps": 10} | changes).resolved()
    return final_runs(task, [setup])[0]


def undirected_edge_mask(graph):
    a = graph.adjacency.toarray()
    return (a + a.T > 0) & ~np.eye(len(a), dtype=bool)


@given(graphs(), st.sampled_from([0.05, 0.15, 0.5]), st.integers(0, 9))
def test_held_out_edges_never_reach_a_hat(graph, share, seed):
    edges = undirected_edge_mask(graph)
    assume(4 <= edges.sum() / 2 <= graph.n_nodes * (graph.n_nodes - 1) / 2 - 2)
    task = Links.from_graph(graph, share, seed)
    i, j = task.pairs.T
    held = task.split != Role.TRAIN
    is_edge = task.labels == 1
    matrix = Trainer(task, TASK_RECIPES["links"], [0], "cpu").problem.matrix.toarray()
    assert (held & is_edge).any() and not (matrix + matrix.T)[i[held], j[held]].any()
    assert (matrix + matrix.T)[i[~held & is_edge], j[~held & is_edge]].all()
    assert len({*zip(i[is_edge], j[is_edge], strict=True)}) == is_edge.sum() == edges.sum() / 2
    assert (i < j).all() and not edges[i, j][held & ~is_edge].any()


@pytest.mark.parametrize("kind", ["links", "molecules"])
def test_what_is_held_out_changes_no_weight(kind):
    task = Links.from_graph(KARATE) if kind == "links" else Molecules.from_collection(mutag())
    held = task.split != Role.TRAIN
    if kind == "links":
        other = replace(task, pairs=np.where(held[:, None], (task.pairs + 5) % 34, task.pairs))
    else:
        other = replace(task, labels=np.where(held, 1 - task.labels, task.labels))
    ours = train_task(task, kind)
    theirs = train_task(other, kind)
    assert ours.test_accuracy != theirs.test_accuracy
    for name, weight in ours.weights.items():
        assert_array_equal(weight, theirs.weights[name])


def test_the_auto_encoder_and_its_auc_are_those_of_pyg():
    task = Links.from_graph(KARATE, 0.4)
    run = train_task(task, "links")
    data = to_pyg(task.graph)
    items = task.items(Role.TEST)
    z = torch.eye(KARATE.n_nodes)
    for k, weight in enumerate(run.weights.values()):
        layer = gnn.GCNConv(*weight.shape, bias=False)
        layer.load_state_dict({"lin.weight": torch.tensor(weight).T})
        z = layer(z.relu() if k else z, data.edge_index, data.edge_weight)
    assert_allclose(layer_outputs(task, run)[-1], z.detach(), atol=1e-5)
    pairs = torch.tensor(task.pairs[items])
    edges = pairs[task.labels[items] == 1].T
    others = pairs[task.labels[items] == 0].T
    assert run.test_accuracy == pytest.approx(gnn.GAE(layer).test(z, edges, others)[0])


def test_the_baseline_counts_common_neighbours_and_a_tie_as_half():
    task = Links.from_graph(KARATE, 0.4)
    network = to_networkx(task.graph)
    items = task.items(Role.TEST)
    counts = [len(nx.common_neighbors(network, KARATE.ids[i], KARATE.ids[j])) for i, j in task.pairs[items]]
    expected = roc_auc_score(task.labels[items], counts)
    labels = torch.tensor(task.labels[items])
    scores = torch.tensor([[[0] * len(counts), counts]]).float()
    assert task.baseline(Role.TEST) == pytest.approx(expected) == task.metric(scores, labels[None]).item()


def test_too_few_edges_are_refused():
    with pytest.raises(ExplorerError, match="at least 4 edges"):
        Links.from_graph(AWKWARD["only loops"])


def test_mutag_has_its_published_sizes_and_each_molecule_is_tested_once():
    data = mutag()
    assert (data.graph.n_nodes, data.graph.n_edges) == (3371, 3721)
    assert np.bincount(data.labels).tolist() == [63, 125]
    senders, receivers, _weights = data.graph.edge_list()
    assert_array_equal(data.owner[senders], data.owner[receivers])
    tested = [Molecules.from_collection(data, fold).items(Role.TEST) for fold in range(FOLDS)]
    assert sorted(np.concatenate(tested)) == list(range(188))
    assert {int(data.labels[items].sum()) for items in tested} == {12, 13}


@pytest.mark.parametrize("pooling", ["sum", "mean"])
def test_gin_with_pooling_takes_the_steps_of_pygs(pooling):
    task = Molecules.from_collection(mutag())
    setup = replace(TASK_RECIPES["molecules"], pooling=pooling, steps=5).resolved()
    trainer = Trainer(task, setup, [0], "cpu")
    data = to_pyg(task.graph)

    def dense(weights, *names):
        weight, bias = (weights[name].detach()[0] for name in names)
        layer = torch.nn.Linear(*weight.shape)
        layer.load_state_dict({"weight": weight.T, "bias": bias.flatten()})
        return layer

    mlps = [
        torch.nn.Sequential(
            dense(w, "weight", "inner.bias"), torch.nn.ReLU(), dense(w, "inner.weight", "bias")
        )
        for w in trainer.network.layers
    ]
    convolutions = []
    for mlp in mlps:
        convolution = gnn.GINConv(torch.nn.Identity())
        convolution.nn = mlp  # The constructor would draw new weights.
        convolutions.append(convolution)
    head = dense(trainer.network.head, "weight", "bias")
    pyg_model = torch.nn.ModuleList([*convolutions, head])
    pool = gnn.global_add_pool if pooling == "sum" else gnn.global_mean_pool
    optimiser = torch.optim.Adam(pyg_model.parameters(), setup.learning_rate)
    train = task.items(Role.TRAIN)
    for _step in range(setup.steps):
        h = data.x
        for layer in convolutions:
            h = layer(h, data.edge_index).relu()
        scores = head(pool(h, torch.tensor(task.molecule_of_node)))
        loss = torch.nn.functional.cross_entropy(scores[train], torch.tensor(task.labels[train]))
        assert trainer.progress()[0].history["train_loss"][-1] == pytest.approx(loss.item(), rel=2e-3)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        trainer.step()


def test_the_stored_results_reach_their_marks_and_one_is_made_again():
    links = stored_result("links")
    assert np.mean(links.cells[0].test) >= 0.89
    assert max(np.mean(cell.test) for cell in stored_result("molecules").cells) >= 0.78
    again = last(run_experiment("links", 1, "cpu"))
    assert [cell.test[0] for cell in again.cells] == pytest.approx([c.test[0] for c in links.cells], abs=0.01)


def test_a_seeds_accuracy_counts_every_molecule_once(monkeypatch):
    whole = EXPERIMENTS["molecules"]
    trial = replace(whole.trials[0], setup=replace(whole.trials[0].setup, steps=8))
    monkeypatch.setitem(EXPERIMENTS, "molecules", replace(whole, trials=(trial, whole.trials[-1])))
    right = 0
    for task in (Molecules.from_collection(mutag(), fold) for fold in range(FOLDS)):
        predicted = train_task(task, "molecules", model="gcn", steps=8).probabilities.argmax(axis=1)
        right += (predicted == task.labels)[task.items(Role.TEST)].sum()
    cells = last(run_experiment("molecules", 1, "cpu")).cells
    assert [cell.test[0] for cell in cells] == pytest.approx([right / 188, 125 / 188], abs=1e-5)
