"""Whole trainings of the GAT and of the auto-encoder, whose backward passes are ours, against PyG's."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import chisquare
from sklearn.metrics import roc_auc_score
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv

from gcn_core import load_graph, to_pyg
from gcn_core.graphs.datasets.generators import GeneratorOptions, generate
from gcn_core.graphs.graph import Role, adjacency_matrix
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.setup import TASK_RECIPES, Setup
from gcn_core.learning.tasks import links
from gcn_core.learning.tasks.task import as_task

STEPS = 6
#: The second of two seeds is compared, so that mixing them up would show.
SEEDS = [0, 1]


def second_seed(parameter):
    return parameter[1].detach().clone()


def gat_conv(w):
    heads, width = w["attend_sender"].shape[1:]
    layer = GATConv(w["weight"].shape[1], width, heads)
    state = {
        "lin.weight": second_seed(w["weight"]).T,
        "att_src": second_seed(w["attend_sender"])[None],
        "att_dst": second_seed(w["attend_receiver"])[None],
        "bias": second_seed(w["bias"])[0],
    }
    layer.load_state_dict(state)
    return layer


def gcn_conv(w):
    layer = GCNConv(*w["weight"].shape[1:], bias=False)
    layer.load_state_dict({"lin.weight": second_seed(w["weight"]).T})
    return layer


def forward(layers, h, *edges):
    for k, layer in enumerate(layers):
        h = layer(h.relu() if k else h, *edges)
    return h


def assert_same_gradients(trainer, layers, names):
    for w, layer in zip(trainer.network.layers, layers, strict=True):
        # The receiver's term can cancel in the softmax, and its own gradient is then only rounding error.
        largest = max(float(parameter.grad.abs().max()) for parameter in layer.parameters())
        for ours, theirs in names.items():
            expected = layer.get_parameter(theirs).grad
            expected = expected.T if ours == "weight" else expected
            got = trainer._gradients[w[ours]][1]
            assert_allclose(got.ravel(), expected.ravel(), atol=1e-4 * largest)


@pytest.mark.parametrize(
    ("n_nodes", "n_edges", "n_layers", "feature_scale"),
    [
        pytest.param(60, 70, 3, 1, id="pruned, with nodes that receive nothing"),
        pytest.param(200, 2000, 2, 1, id="enough edges to be summed by columns"),
        pytest.param(60, 200, 2, 100, id="scores whose exponentials overflow"),
    ],
)
def test_a_gat_takes_the_steps_of_gatconv(n_nodes, n_edges, n_layers, feature_scale):
    blocks = generate("blocks", GeneratorOptions(n_nodes))
    senders, receivers = np.random.default_rng(0).integers(n_nodes, size=(2, n_edges))
    adjacency = adjacency_matrix(n_nodes, senders, receivers, np.ones(n_edges), True).sign()
    features = feature_scale * blocks.inputs
    task = as_task(replace(blocks, adjacency=adjacency, directed=True, features=features))
    setup = Setup("gat", layers=n_layers, steps=STEPS)
    trainer = Trainer(task, setup, SEEDS)

    data = to_pyg(task.graph)
    layers = torch.nn.ModuleList(map(gat_conv, trainer.network.layers))
    optimiser = torch.optim.Adam(layers.parameters(), setup.learning_rate, weight_decay=setup.weight_decay)
    for step in range(STEPS):
        scores = forward(layers, data.x, data.edge_index)
        loss = functional.cross_entropy(scores[data.train_mask], data.y[data.train_mask])
        assert trainer.progress()[1].history["train_loss"][step] == pytest.approx(loss.item(), rel=1e-3)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        trainer.step()
        if step == 0:
            names = {"weight": "lin.weight", "attend_sender": "att_src", "attend_receiver": "att_dst"}
            assert_same_gradients(trainer, layers, names)


@pytest.mark.parametrize("curves", [True, False])
def test_the_auto_encoder_takes_the_steps_of_pygs_with_new_non_edges_in_each(curves, monkeypatch):
    task = links.Links.from_graph(load_graph("karate"))
    setup = replace(TASK_RECIPES["links"], steps=STEPS)
    trainer = Trainer(task, setup, SEEDS, curves=curves)
    draws = []
    sample = links._sample_non_edges

    def record_draw(*arguments):
        draws.append(sample(*arguments))
        return draws[-1]

    monkeypatch.setattr(links, "_sample_non_edges", record_draw)
    data = to_pyg(task.graph)
    edges = task.pairs[(task.split == Role.TRAIN) & (task.labels == 1)]
    labels = torch.tensor([1.0, 0.0]).repeat_interleave(len(edges))
    layers = torch.nn.ModuleList(map(gcn_conv, trainer.network.layers))
    optimiser = torch.optim.Adam(layers.parameters(), setup.learning_rate)
    for _step in range(STEPS):
        trainer.step()
        z = forward(layers, torch.eye(data.num_nodes), data.edge_index, data.edge_weight)
        i, j = np.concatenate([edges, draws[-1]]).T
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits((z[i] * z[j]).sum(dim=-1), labels).backward()
        optimiser.step()
        assert_same_gradients(trainer, layers, {"weight": "lin.weight"})
    assert len({draw.tobytes() for draw in draws}) == STEPS


def test_every_non_edge_is_drawn_equally_often_and_no_edge_ever():
    edges = [(0, 1), (0, 5), (2, 3), (4, 5)]
    adjacency = adjacency_matrix(6, *np.transpose(edges))
    rng = np.random.default_rng(0)
    draws = [set(map(tuple, links._sample_non_edges(adjacency, 3, rng).tolist())) for _draw in range(500)]
    counts = Counter(pair for draw in draws for pair in draw)
    assert all(len(draw) == 3 for draw in draws)
    assert set(counts) == set(combinations(range(6), 2)) - set(edges)
    assert chisquare(list(counts.values())).pvalue > 0.01


SCORES = st.lists(st.integers(-3, 3), min_size=1, max_size=12)


@given(SCORES, SCORES)
def test_the_auc_is_scikit_learns_with_any_ties(edges, non_edges):
    expected = roc_auc_score([1] * len(edges) + [0] * len(non_edges), edges + non_edges)
    assert links._auc(np.array(edges), np.array(non_edges)) == pytest.approx(expected)
