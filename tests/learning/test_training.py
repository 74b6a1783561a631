"""The trainer against the reference, PyG and published results, and its rules for stopping."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from torch_geometric.nn import GCNConv, PairNorm

from gcn_core import ExplorerError, build_operator, load_graph, to_pyg, train
from gcn_core.graphs.datasets.generators import GeneratorOptions, generate
from gcn_core.graphs.node_data import with_split
from gcn_core.learning.fast.trainer import Trainer, layer_outputs
from gcn_core.learning.live import MAX_SNAPSHOTS
from gcn_core.learning.models import MODELS
from gcn_core.learning.reference import GCN, fit
from gcn_core.learning.setup import Setup
from gcn_core.learning.sparse_ops import SparseMatrix
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.trace import forward
from tests.learning.helpers import final_runs, needs_cuda
from tests.support.graphs import AWKWARD, OPERATORS, features, graphs

BLOCKS = with_split(generate("blocks", GeneratorOptions(120, noise=0.5)))
NOISY = with_split(generate("blocks", GeneratorOptions(120, noise=3, homophily=0.3)))
VARIANTS = [{"model": name} for name in MODELS] + [{"remedy": name, "layers": 3} for name in REMEDIES]


@given(graphs())
def test_the_sparse_product_and_its_gradients_equal_gcnconv(graph):
    data = to_pyg(graph)
    theirs = GCNConv(3, 2, bias=False)
    all_rows = np.ones(graph.n_nodes, bool)
    a_hat = SparseMatrix(build_operator(graph).matrix, all_rows, seeds=1, device=torch.device("cpu"))
    x = torch.tensor(features(graph)).float().requires_grad_()
    got = (a_hat @ theirs.lin(x)[None])[0]
    expected = theirs(x, data.edge_index, data.edge_weight)
    assert_allclose(got.detach(), expected.detach(), atol=1e-5)

    direction = torch.tensor(features(graph, 2))
    got_gradients = torch.autograd.grad(got, [x, theirs.lin.weight], direction)
    expected_gradients = torch.autograd.grad(expected, [x, theirs.lin.weight], direction)
    for own, other in zip(got_gradients, expected_gradients, strict=True):
        assert_allclose(own, other, atol=1e-5)


@pytest.mark.parametrize("name", ["karate", "blocks", "cora"])
def test_the_fast_trainer_equals_the_reference_step_by_step(name):
    graph = BLOCKS if name == "blocks" else load_graph(name)
    fast = Trainer(graph, Setup(), [3, 4], "cpu")
    plain = GCN(graph.inputs.shape[1], len(graph.classes))
    plain.load_state_dict({key: p[1].squeeze(0) for key, p in fast.network.parameters.items()})
    for loss, scores in fit(plain, graph, 40):
        assert fast.progress()[1].history["train_loss"][-1] == pytest.approx(loss, abs=1e-4)
        for key, parameter in plain.named_parameters():
            assert_allclose(
                fast.network.parameters[key][1].detach().squeeze(0), parameter.detach(), atol=1e-3
            )
        last = scores
        fast.step()
    assert (fast.finish()[1].probabilities.argmax(axis=1) == last.argmax(dim=1).numpy()).mean() > 0.97


@pytest.mark.filterwarnings("ignore:.*its own way")
@pytest.mark.filterwarnings("ignore:The setting")
@pytest.mark.parametrize("model", MODELS)
def test_every_model_with_every_remedy_trains_or_is_refused(model):
    for remedy, graph in product(REMEDIES, [BLOCKS, *(AWKWARD[name] for name in ("no edges", "directed"))]):
        taken = remedy in MODELS[model].remedies
        is_used = taken or remedy == MODELS[model].own_remedy
        for norm, loops in OPERATORS if model == "gcn" else [("row", False)]:
            options = {"model": model, "remedy": remedy, "norm": norm, "self_loops": loops}
            if not is_used:
                with pytest.raises(ExplorerError, match="does not take the remedy"):
                    train(graph, **options)
                continue
            [run] = train(graph, layers=3, steps=2, dropout=0.1, device="cpu", **options)
            assert np.isfinite(run.probabilities).all() and run.setup.remedy == (remedy if taken else "none")


@pytest.mark.parametrize("name", ["blocks", "cora"])
def test_a_whole_run_follows_pyg_from_the_same_start(name):
    graph = BLOCKS if name == "blocks" else load_graph(name)
    start = final_runs(graph, [Setup()], last_step=lambda: 0)[0].weights
    data = to_pyg(graph)
    layers = torch.nn.ModuleList([GCNConv(graph.inputs.shape[1], 16), GCNConv(16, len(graph.classes))])
    for k, layer in enumerate(layers):
        layer.lin.weight.data = torch.tensor(start[f"layers.{k}.weight"].T.copy())
    optimiser = torch.optim.Adam(layers.parameters(), 0.01, weight_decay=5e-4)
    losses = []
    for _ in range(16):
        scores = layers[1](layers[0](data.x, data.edge_index).relu(), data.edge_index)
        loss = torch.nn.functional.cross_entropy(scores[data.train_mask], data.y[data.train_mask])
        held_out = torch.nn.functional.cross_entropy(scores[data.val_mask], data.y[data.val_mask])
        losses.append((loss.item(), held_out.item()))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    history = train(graph, steps=15, device="cpu")[0].history
    assert_allclose(np.c_[history["train_loss"], history["validation_loss"]], losses, atol=1e-3)


def test_pairnorm_equals_pyg():
    h = torch.tensor(features(BLOCKS))
    assert_allclose(REMEDIES["pairnorm"].rescale(h.numpy()), PairNorm(eps=1e-12)(h))


@pytest.mark.parametrize("remedy", ["none", "residual", "pairnorm"])
def test_depth_page_and_trainer_compute_the_same_layers(remedy):
    run = train(BLOCKS, remedy=remedy, layers=4, plain_glorot=True, steps=2, device="cpu")[0]
    weights = [run.weights[f"layers.{k}.weight"] for k in range(3)]
    *_, last = forward(build_operator(BLOCKS), BLOCKS.inputs.toarray(), weights, "relu", remedy)
    assert_allclose(layer_outputs(BLOCKS, run)[2], last.output, atol=1e-4)


@pytest.mark.parametrize("changes", VARIANTS, ids=str)
@pytest.mark.filterwarnings("ignore:The setting")
def test_every_model_learns_and_a_seed_ignores_its_neighbours(changes):
    options = changes | {"dropout": 0.2, "steps": 40, "learning_rate": 0.03, "device": "cpu"}
    alone = train(BLOCKS, seeds=[5], **options)[0]
    among = train(BLOCKS, seeds=[1, 5, 2], **options)[1]
    assert alone.test_accuracy > 0.45, "chance is 0.25"
    assert_allclose(alone.history["train_loss"][:15], among.history["train_loss"][:15], atol=2e-3)


def test_users_training_at_once_get_their_solo_results():
    def probabilities(seed):
        return train(BLOCKS, recipe="kipf", seeds=[seed], steps=30, device="cpu")[0].probabilities

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(probabilities, range(4))), list(map(probabilities, range(4))))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize(("recipe", "published"), [("tutorial", 0.8026), ("kipf", 0.815)])
def test_cora_reaches_the_published_accuracy(recipe, published, device):
    runs = train(load_graph("cora"), recipe=recipe, seeds=range(10), device=device)
    assert np.mean([run.test_accuracy for run in runs]) == pytest.approx(published, abs=0.01)
    assert runs[0].device.startswith(device)


def test_kipfs_stopping_counts_the_weight_decay():
    plain = Trainer(NOISY, Setup(weight_decay=0.05, inner_decay=0, steps=300), [0], "cpu")
    costs = []
    while len(costs) < 12 or costs[-1] <= np.mean(costs[-11:-1]):
        squares = sum(p.detach().square().sum().item() for p in plain.network.layers[0].values())
        costs.append(plain.progress()[0].history["validation_loss"][-1] + 0.05 / 2 * squares)
        plain.step()
    [run] = train(NOISY, weight_decay=0.05, inner_decay=0, stopping="mean", steps=300, device="cpu")
    losses = run.history["validation_loss"]
    assert run.steps == len(costs) - 1 and not run.stopped
    assert any(losses[t] > losses[t - 10 : t].mean() for t in range(11, run.steps)), (
        "the loss alone stops sooner"
    )


def test_the_other_stopping_rules_keep_the_step_that_they_say():
    patient, best, both = (
        train(NOISY, stopping=rule, steps=400, device="cpu")[0] for rule in ("patience", "best", "both")
    )
    loss, accuracy = best.history["validation_loss"], best.history["validation_accuracy"]
    assert patient.kept_step == loss.argmin() == patient.steps - 100
    assert (best.kept_step, best.steps) == (accuracy.argmax(), 400)
    lower = loss == np.minimum.accumulate(loss)
    higher = accuracy == np.maximum.accumulate(accuracy)
    assert both.kept_step == np.flatnonzero((lower & higher)[: both.steps])[-1]
    assert both.steps == np.flatnonzero((lower | higher)[: both.steps])[-1] + 100


def test_a_deep_residual_stack_starts_at_a_steady_size_and_learns():
    trainer = Trainer(BLOCKS, Setup(remedy="residual", layers=48, steps=40), [0], "cpu")
    sizes = [np.linalg.norm(h) for h in trainer.current_outputs()[0]]
    while not trainer.done:
        trainer.step()
    assert sizes[-2] < 2 * sizes[0] and trainer.finish()[0].test_accuracy > 0.8


def test_test_labels_do_not_reach_the_model():
    blinded = replace(BLOCKS, labels=np.where(BLOCKS.split == 3, 0, BLOCKS.labels))
    assert_array_equal(
        *(train(g, recipe="kipf", steps=20, device="cpu")[0].probabilities for g in (BLOCKS, blinded))
    )


def test_watching_changes_nothing_and_snapshots_are_bounded():
    run = final_runs(BLOCKS, [Setup(steps=300)], seed=3)[0]
    assert 30 < len(run.snapshots) <= MAX_SNAPSHOTS and run.snapshots[-1].step == 300
    assert_array_equal(run.probabilities, train(BLOCKS, seeds=[3], steps=300, device="cpu")[0].probabilities)


def test_what_cannot_be_trained_says_why(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert train(BLOCKS, learning_rate=1e30, steps=20)[0].diverged
    for graph, options, message in [
        (load_graph("four-node"), {}, "no labels"),
        (BLOCKS, {"device": "cuda"}, "finds no CUDA device"),
        (load_graph("cora"), {"layers": 64, "hidden": 4096}, "would need about"),
        (BLOCKS, {"seeds": 3}, "as a list"),
        (BLOCKS, {"model": "svm"}, "Unknown model"),
    ]:
        with pytest.raises(ExplorerError, match=message):
            train(graph, **options)


def test_numpy_seeds_and_a_models_own_remedy_are_accepted_without_a_warning(recwarn):
    runs = train(BLOCKS, model="gcnii", remedy="initial", seeds=np.arange(2), steps=1, device="cpu")
    assert [run.seed for run in runs] == [0, 1]
    assert not any("remedy" in str(warning.message) for warning in recwarn)
