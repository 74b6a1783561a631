"""``gcn.train`` with a user's own module, held to the plain loop that the user would write."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv
from torch_geometric.nn.models import GCN

import gcn_core as gcn
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.live import live_training
from gcn_core.learning.user_models.factory import bind_factory
from gcn_core.runtime import memory
from tests.learning.helpers import final_runs, last

KARATE = gcn.load_graph("karate")
train = partial(gcn.train, device="cpu", steps=5)


def shuffled_data():
    """Return a graph whose edges are in no order, with its own features, edge attributes and split."""
    generator = torch.Generator().manual_seed(1)
    data = gcn.to_pyg(KARATE)
    data.edge_index = data.edge_index[:, torch.randperm(data.num_edges, generator=generator)]
    data.x = torch.rand(34, 6, generator=generator) + functional.one_hot(data.y, 6)
    data.train_mask, data.val_mask, data.test_mask = (torch.arange(34) % 3 == role for role in range(3))
    return data


DATA = shuffled_data()


class Net(nn.Module):
    def __init__(self, n_features, n_classes, hidden=8, dropout=0.5):
        super().__init__()
        self.first = GCNConv(n_features, hidden, cached=True)
        self.norm = nn.BatchNorm1d(hidden)
        self.second = GATConv(hidden, n_classes, dropout=dropout)
        self.unused = nn.Linear(2, 2)
        self.dropout = dropout

    def forward(self, x, edge_index):
        h = self.norm(self.first(x, edge_index)).relu()
        return self.second(functional.dropout(h, self.dropout, self.training), edge_index)


class TakesData(Net):
    def forward(self, data):
        return super().forward(data.x, data.edge_index).log_softmax(dim=1)


class Noisy(Net):
    """It draws from all three global generators, in evaluation too."""

    def forward(self, x, edge_index):
        return super().forward(x * np.random.rand() * random.random() * torch.rand(1), edge_index)


def lazy(n_classes):
    return Net(-1, n_classes)


def partly_frozen(n_features, n_classes):
    model = Net(n_features, n_classes)
    model.first.requires_grad_(False)
    return model


def scores_of(model, data):
    return model(data) if isinstance(model, TakesData) else model(data.x, data.edge_index)


def plain_loop(build, seed, steps, data=DATA, rate=0.01):
    """Yield the model in evaluation mode, and its scores, before the first step and after each."""
    torch.manual_seed(seed)
    model = build()
    optimiser = torch.optim.Adam(model.parameters(), lr=rate, weight_decay=5e-4)
    loss = functional.nll_loss if isinstance(model, TakesData) else functional.cross_entropy
    for step in range(steps + 1):
        if step:
            model.train()
            optimiser.zero_grad()
            loss(scores_of(model, data)[data.train_mask], data.y[data.train_mask]).backward()
            optimiser.step()
        with torch.no_grad():
            scores = scores_of(model.eval(), data)
        yield model, scores


def loss_on(mask, scores):
    return float(functional.cross_entropy(scores[mask], DATA.y[mask]))


def accuracy_on(mask, scores):
    return float((scores.argmax(dim=1) == DATA.y)[mask].double().mean())


def assert_same_run(first, second):
    assert_array_equal(first.history["train_loss"], second.history["train_loss"])
    assert_array_equal(first.probabilities, second.probabilities)


@pytest.mark.parametrize(
    ("factory", "build"),
    [
        (Net, lambda: Net(6, 4)),
        (lambda f, c: Net(f, c, 5), lambda: Net(6, 4, 5)),
        (lazy, lambda: lazy(4)),
        (partly_frozen, lambda: partly_frozen(6, 4)),
        (GCN, lambda: GCN(6, 16, 2, 4)),
    ],
)
def test_a_seed_is_the_plain_loop_bit_for_bit(factory, build):
    _other, run = train(DATA, model=factory, seeds=[0, 7])
    models, scores = zip(*plain_loop(build, seed=7, steps=5), strict=True)
    assert_allclose(run.history["train_loss"], [loss_on(DATA.train_mask, s) for s in scores], rtol=1e-5)
    assert_allclose(run.history["validation_accuracy"], [accuracy_on(DATA.val_mask, s) for s in scores])
    assert run.test_accuracy == accuracy_on(DATA.test_mask, scores[-1])
    assert_array_equal(run.test_mask, DATA.test_mask)
    torch.testing.assert_close(run.weights, models[-1].state_dict(), rtol=0, atol=0)


def test_log_softmax_trains_as_it_does_with_nll_loss():
    def without_norm(n_features, n_classes):
        # Under batch normalisation, a bias has only rounding error as its gradient, which Adam magnifies.
        model = TakesData(n_features, n_classes)
        model.norm = nn.Identity()
        return model

    [run] = train(DATA, model=without_norm)
    _model, scores = last(plain_loop(lambda: without_norm(6, 4), seed=0, steps=5))
    assert_allclose(run.probabilities, scores.exp(), atol=1e-5)


def test_the_kept_weights_and_buffers_are_those_of_the_best_step_and_load_back():
    [run] = train(DATA, model=Net, recipe="deep", steps=25, learning_rate=0.2)
    scores = [s for _model, s in plain_loop(lambda: Net(6, 4), seed=0, steps=25, rate=0.2)]
    assert 0 < run.kept_step == np.argmax([accuracy_on(DATA.val_mask, s) for s in scores]) < run.steps
    model = Net(6, 4).eval()
    model.load_state_dict(run.weights)
    assert model.norm.num_batches_tracked == run.kept_step
    assert torch.equal(scores_of(model, DATA), scores[run.kept_step])
    assert_allclose(run.probabilities, scores[run.kept_step].softmax(dim=1), atol=1e-6)


def test_kipfs_recipe_scales_the_rows_and_stops_by_his_rule():
    [run] = train(DATA, model=Net, recipe="kipf", steps=200, learning_rate=0.3)
    scaled = DATA.clone()
    scaled.x /= scaled.x.sum(dim=1, keepdim=True)
    _model, first_scores = next(plain_loop(lambda: Net(6, 4), seed=0, steps=0, data=scaled))
    assert run.history["train_loss"][0] == pytest.approx(loss_on(DATA.train_mask, first_scores))
    model = Net(6, 4)
    model.load_state_dict(run.weights)
    assert 10 < run.steps == model.norm.num_batches_tracked < 200


def test_the_global_generators_neither_matter_nor_change():
    def seed_all(seed):
        torch.manual_seed(seed)
        np.random.seed(seed)
        random.seed(seed)

    def draw():
        return torch.rand(1).item(), np.random.rand(), random.random()

    runs = []
    for seed in (1, 2):
        seed_all(seed)
        expected = draw()
        seed_all(seed)
        runs += train(KARATE, model=Noisy)
        with pytest.raises(gcn.ExplorerError):
            train(KARATE, model=lambda: draw())
        assert draw() == expected
    assert_same_run(*runs)


def test_a_run_is_the_same_among_other_threads_and_while_it_is_watched():
    alone = train(KARATE, model=Noisy, seeds=range(3))
    with ThreadPoolExecutor(3) as threads:
        together = threads.map(lambda seed: train(KARATE, model=Noisy, seeds=[seed])[0], range(3))
    tabs = [live_training(KARATE, [run.setup], run.seed, "cpu") for run in alone]
    in_turns = last(zip(*tabs, strict=True))
    for run, threaded, [watched] in zip(alone, together, in_turns, strict=True):
        assert_same_run(run, threaded)
        assert_same_run(run, watched)
    assert alone[0].history["train_loss"][-1] != alone[1].history["train_loss"][-1]


def test_a_run_whose_memory_is_taken_back_retraces_its_steps():
    [expected] = train(KARATE, model=Noisy)
    reports = live_training(KARATE, [expected.setup], 0, "cpu")
    assert [next(reports)[0].steps for _ in range(3)] == [0, 1, 2]
    reserved = memory.reserved_bytes()
    for reservation in list(memory._held):
        reservation.evict()
    assert memory.reserved_bytes() < reserved
    assert_same_run(last(reports)[0], expected)


@pytest.mark.filterwarnings("error::UserWarning:gcn_core")
def test_forward_gets_the_callers_own_attributes_and_leaves_the_data_alone():
    data = DATA.clone()
    data.scale = torch.full((34, 1), 2.0)
    [run] = train(data, model=Net, forward=lambda model, d: model(d.x * d.scale, d.edge_index))
    assert torch.equal(data.x, DATA.x)
    data.x *= 2
    assert_same_run(run, train(data, model=Net)[0])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_repeated_edges_reach_the_module_as_they_were_given():
    data = DATA.clone()
    data.edge_index = torch.cat([data.edge_index, data.edge_index[:, :9]], dim=1)
    [run] = train(data, model=GCN)
    model, _scores = last(plain_loop(lambda: GCN(6, 16, 2, 4), seed=0, steps=5, data=data))
    torch.testing.assert_close(run.weights, model.state_dict(), rtol=0, atol=0)


def test_a_networkx_graph_and_a_pickled_run():
    [run] = train(gcn.to_networkx(KARATE), model=lambda f, c: Net(f, c))
    assert run.probabilities.shape == (34, 4)
    assert "Model (custom)" in run._repr_html_()
    restored = pickle.loads(pickle.dumps(run))
    assert restored.key == run.key and restored.setup.code is None
    assert train(KARATE, model=lambda f, c: Net(f, c, 3))[0].key != run.key


def test_settings_reach_the_factory_by_our_names_and_by_pygs():
    [run] = train(KARATE, model=GCN, layers=3, hidden=5, dropout=0.25)
    shapes = [tuple(value.shape) for value in run.weights.values() if value.ndim == 2]
    assert shapes == [(5, 34), (5, 5), (4, 5)]
    assert run.setup.title == "GCN (custom), layers=3, hidden=5, dropout=0.25"
    [run] = train(KARATE, model=Net, recipe="deep")
    assert len(run.weights["first.bias"]) == run.setup.hidden == 8


@pytest.mark.parametrize(
    ("factory", "expected"),
    [
        (lambda a, b, /: (a, b), (9, 2)),
        (lambda nfeat, nhid, nclass: (nfeat, nhid, nclass), (9, 5, 2)),
        (lambda d, hidden, k, heads=1: (d, hidden, k, heads), (9, 5, 2, 1)),
        (lambda *, num_classes, num_features: (num_features, num_classes), (9, 2)),
        (partial(lambda f, width, out_channels: (f, width, out_channels), width=3), (9, 3, 2)),
        (lambda: (), ()),
    ],
)
def test_the_factorys_arguments(factory, expected):
    assert bind_factory(factory, {"n_features": 9, "n_classes": 2, "hidden": 5})() == expected


class PlainList(nn.Module):
    def __init__(self, n_features, n_classes):
        super().__init__()
        self.layers = [nn.Linear(n_features, n_classes)]

    def forward(self, x):
        return self.layers[0](x)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": Net(34, 4)}, "built already"),
        ({"model": 3}, "class or a function"),
        ({"model": lambda f, c: None}, "returned a NoneType"),
        ({"model": lambda a, b, c: None}, "needs more arguments"),
        ({"model": lambda f, c: Net(f, 9)}, "each of the 4 classes, but its output has the width 9"),
        ({"model": PlainList}, "nn.ModuleList"),
        ({"model": Net, "forward": lambda model, d: model(d.x, d.edge_index).detach()}, "does not depend"),
        ({"model": Net, "forward": lambda model, d: model(d.x, d.edge_index).long()}, "whole numbers"),
        ({"model": Net, "layers": 3}, "“layers” cannot be applied"),
        ({"model": Net, "remedy": "pairnorm"}, "“remedy” does not apply"),
        ({"model": Net, "norm": "sym"}, "“norm” does not apply"),
        ({"model": Net, "hidden": 0}, "hidden ≥ 1"),
        ({"model": "gcn", "forward": print}, "model of your own"),
        ({"model": "custom:Net"}, "Unknown model"),
    ],
)
def test_what_cannot_work_is_refused(arguments, message):
    with pytest.raises(gcn.ExplorerError, match=message):
        train(KARATE, **arguments)


def test_a_factory_that_does_not_vary_with_the_seed_is_pointed_out():
    model = Net(34, 4)
    with pytest.raises(gcn.ExplorerError, match="new model each time"):
        train(KARATE, model=lambda: model, seeds=[0, 1])

    def seeded(n_features, n_classes):
        torch.manual_seed(12345)
        return Net(n_features, n_classes)

    with pytest.warns(UserWarning, match="Every seed gave the same run"):
        train(KARATE, model=seeded, seeds=[0, 1])


def test_an_error_shows_the_users_line_and_keeps_its_cause():
    class Wrong(Net):
        def forward(self, x, edge_index):
            return self.second(x, edge_index)

    with pytest.raises(gcn.ExplorerError) as caught:
        train(KARATE, model=Wrong)
    heading, code, detail = str(caught.value).split("\n")
    number = Wrong.forward.__code__.co_firstlineno + 1
    assert heading == f"The model Wrong failed in test_module_training.py, line {number}:"
    assert code == "    return self.second(x, edge_index)" and detail.startswith("RuntimeError: mat1")
    assert isinstance(caught.value.__cause__, RuntimeError)


def test_a_measured_module_reserves_what_it_needs_and_one_that_cannot_fit_is_stopped(monkeypatch):
    def wide(n_features, n_classes):
        return Net(n_features, n_classes, hidden=60_000)

    [small] = train(KARATE, model=Net, steps=1)
    [large] = train(KARATE, model=wide, steps=1)
    weight_bytes = sum(value.nbytes for value in large.weights.values())
    assert training_bytes(KARATE, [small.setup]) < 6 * weight_bytes < training_bytes(KARATE, [large.setup])
    large.setup.code.measured_bytes.clear()
    reserved = memory.reserved_bytes()
    reports = live_training(KARATE, [large.setup], 0, "cpu")
    next(reports)
    assert memory.reserved_bytes() - reserved > 6 * weight_bytes
    reports.close()

    layers = []

    def endless():
        while True:
            layers.append(nn.Linear(500, 500))

    monkeypatch.setattr(memory, "budget", lambda: 2**27)
    with pytest.raises(gcn.ExplorerError, match="would need about"):
        train(KARATE, model=endless)
    assert 0 < len(layers) * 500 * 500 * 4 < 2**27


def test_snapshots_have_the_gradients_of_the_layers_in_the_order_of_their_calls():
    [run] = train(DATA, model=Net, steps=1)
    [watched] = final_runs(gcn.from_pyg(DATA), [run.setup])
    model, _scores = last(plain_loop(lambda: Net(6, 4), seed=0, steps=1))
    matrices = [
        [p.grad.flatten() for p in layer.parameters() if p.ndim > 1] for layer in (model.first, model.second)
    ]
    assert_allclose(watched.snapshots[-1].gradients, [torch.cat(m).norm() for m in matrices], rtol=1e-5)
