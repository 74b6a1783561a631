"""Training on mini-batches with sampled neighbours."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from gcn_core import ExplorerError, Graph, load_graph, train
from gcn_core.cli import main
from gcn_core.graphs.graph import Role
from gcn_core.graphs.node_data import with_labels
from gcn_core.learning.fast.mini_batches import MiniBatches
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.models import ALL_MODELS
from gcn_core.learning.setup import TASK_RECIPES, Setup, make_setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.task import as_task
from tests.learning.helpers import final_runs, needs_cuda
from tests.learning.test_gpu import OneDevice
from tests.support.dense import a_hat
from tests.support.graphs import AWKWARD, OPERATORS, features

SAMPLED_MODELS = [name for name, model in ALL_MODELS.items() if not model.sampling_obstacle]
CPU = torch.device("cpu")


def random_task(directed=False, dense_features=True):
    """Forty nodes with weights, loops and an isolated node. Twenty-four of them are for training."""
    random = np.random.default_rng(0)
    edges = [(*random.integers(39, size=2).tolist(), random.uniform(0.2, 1)) for _ in range(90)]
    graph = with_labels(
        Graph.from_edges([*edges, (0, 0, 2)], nodes=range(40), directed=directed), list("ab" * 20)
    )
    return as_task(replace(graph, features=features(graph, 5)) if dense_features else graph)


def highest_degree(task):
    return int(np.diff(task.graph.adjacency.indptr).max())


def check_against_the_full_graph(task, setup):
    fan_out = (highest_degree(task),) * setup.layers
    full = Trainer(task, setup, [3])
    sampled = Trainer(task, replace(setup, fan_out=fan_out, batch_size=1000), [3])

    _layers, scores = full.current_outputs()
    small_batches = MiniBatches(replace(sampled.problem, setup=replace(sampled.setup, batch_size=5)), 0, CPU)
    field, _labels = next(small_batches)
    assert_allclose(sampled.network(field)[0].detach(), scores[field.items], rtol=1e-4, atol=1e-5)

    for _step in range(2):
        full.step()
        sampled.step()
        for ours, expected in zip(sampled._gradients.values(), in_order(full), strict=True):
            assert_allclose(ours, expected, rtol=1e-3, atol=1e-5)


def in_order(trainer):
    return [trainer._gradients[parameter] for parameter in trainer.network.parameters.values()]


@pytest.mark.parametrize("model", SAMPLED_MODELS)
@pytest.mark.parametrize("layers", [1, 3])
def test_a_fan_out_of_the_highest_degree_gives_the_full_graphs_outputs_and_gradients(model, layers):
    check_against_the_full_graph(random_task(dense_features=layers == 3), Setup(model, layers=layers))


@pytest.mark.parametrize(("norm", "loops"), OPERATORS)
def test_that_holds_under_every_normalisation_on_a_directed_graph(norm, loops):
    check_against_the_full_graph(random_task(directed=True), Setup(norm=norm, self_loops=loops))


@pytest.mark.parametrize("remedy", ["residual", "jumping", "initial"])
def test_that_holds_with_a_remedy(remedy):
    check_against_the_full_graph(random_task(), Setup("sage", layers=3, remedy=remedy))


def test_an_epoch_uses_each_training_node_once_and_its_gradients_add_up_to_the_full_one():
    task = random_task()
    full = Trainer(task, Setup("sage"), [0])
    full.step()
    setup = Setup("sage", fan_out=(40, 40), batch_size=10, learning_rate=1e-12)
    sampled = Trainer(task, setup, [0])
    batches = MiniBatches(sampled.problem, 0, CPU)
    first_epoch, second_epoch = ([next(batches).field.items for _ in range(3)] for _epoch in range(2))
    assert [len(batch) for batch in first_epoch] == [10, 10, 4]
    assert (
        sorted(np.concatenate(first_epoch))
        == sorted(np.concatenate(second_epoch))
        == list(task.items(Role.TRAIN))
    )
    assert list(first_epoch[0]) != list(second_epoch[0])

    total = 0
    for batch in first_epoch:
        sampled.step()
        total += len(batch) / 24 * in_order(sampled)[0]
    assert_allclose(total, in_order(full)[0], rtol=1e-3, atol=1e-6)


def test_the_first_fan_out_belongs_to_the_last_layer():
    task = as_task(with_labels(load_graph("complete"), list("ab" * 50)[: load_graph("complete").n_nodes]))
    trainer = Trainer(task, Setup("sage", fan_out=(1, 3), batch_size=1), [0])
    first, last = next(MiniBatches(trainer.problem, 0, CPU)).field.blocks
    assert list(np.diff(last.matrix.indptr)) == [1]
    assert list(np.diff(first.matrix.indptr)) == [1, 3]


def test_evaluation_uses_all_neighbours():
    graph = random_task().graph
    [run] = train(graph, fan_out=(1, 1), batch_size=4, steps=5, device="cpu")
    w = run.weights
    matrix = a_hat(graph, "sym", loops=True)
    hidden = (matrix @ graph.inputs.toarray() @ w["layers.0.weight"] + w["layers.0.bias"]).clip(min=0)
    log_p = torch.tensor(matrix @ hidden @ w["layers.1.weight"] + w["layers.1.bias"]).log_softmax(1).numpy()
    assert_allclose(run.probabilities, np.exp(log_p), atol=1e-5)
    loss = -log_p[run.val_mask, graph.labels[run.val_mask]].mean()
    assert run.history["validation_loss"][-1] == pytest.approx(loss, abs=1e-5)


@pytest.mark.parametrize("model", ["gcn", "sage"])
def test_a_seed_repeats_exactly_beside_other_seeds_and_in_the_app(model):
    task = random_task()
    settings = {"model": model, "fan_out": (2, 2), "batch_size": 8, "steps": 8, "dropout": 0.3}
    other, run = train(task.graph, seeds=[1, 7], device="cpu", **settings)
    [alone] = train(task.graph, seeds=[7], device="cpu", **settings)
    [watched] = final_runs(task, [make_setup(**settings)], seed=7)
    [stopped] = final_runs(task, [make_setup(**settings | {"steps": 50})], seed=7, last_step=lambda: 8)
    for same in (alone, watched, stopped):
        assert_array_equal(same.probabilities, run.probabilities)
        assert_array_equal(same.history["train_loss"], run.history["train_loss"])
    assert not np.array_equal(other.probabilities, run.probabilities)


@pytest.mark.parametrize("name", ["no edges", "only loops", "directed", "disconnected", "zero features"])
def test_awkward_graphs_train(name):
    [run] = train(AWKWARD[name], model="sage", fan_out=(1, 1), batch_size=1, steps=8, device="cpu")
    assert np.isfinite(run.probabilities).all()


def test_a_recipe_is_lengthened_to_three_epochs_unless_the_steps_are_given():
    sampled = make_setup(fan_out=(10, 10))
    assert [sampled.lengthened(n_train).steps for n_train in (140, 18_000, 10**6)] == [101, 846, 5000]
    assert make_setup(fan_out=(10, 10), steps=20).lengthened(18_000).steps == 20
    assert make_setup().lengthened(18_000) == Setup()
    [run] = final_runs(random_task(), [replace(sampled, steps=2, batch_size=10)])
    assert run.steps == run.setup.steps == 9
    assert len(run.snapshots) == 10


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"fan_out": (10,)}, "fan-out 10 does not match the model's 2 layers.* such as 10,10"),
        ({"fan_out": 10}, "does not match"),
        ({"fan_out": (25, 10), "layers": 3}, "3 layers.* such as 25,10,10"),
        ({"fan_out": (10, 0)}, "whole number from 1"),
        ({"fan_out": (-1, -1)}, "whole number from 1"),
        ({"fan_out": (2.5, 2)}, "whole number from 1"),
        ({"fan_out": "ten,10"}, "whole number from 1"),
        ({"fan_out": (5, 5), "batch_size": 0}, "batch_size"),
        ({"fan_out": (5, 5), "batch_size": 6.4}, "batch_size"),
        ({"batch_size": 64}, "Give a fan-out too"),
        ({"fan_out": (5, 5), "model": "gat"}, "GAT cannot be .* softmax"),
        ({"fan_out": (5, 5), "model": "mlp"}, "MLP cannot be .* ignores the edges"),
        ({"fan_out": (5, 5), "model": "sgc"}, "SGC cannot be .* before training"),
        ({"fan_out": (5, 5), "model": "chebyshev2"}, "several hops"),
        ({"fan_out": (5, 5), "model": "node2vec"}, "no layers"),
        ({"fan_out": (5,), "model": "label-propagation"}, "no layers"),
        ({"fan_out": (5, 5), "remedy": "pairnorm"}, "PairNorm.* whole graph"),
        ({"fan_out": (5, 5), "remedy": "dropedge"}, "DropEdge.* whole graph"),
        ({"fan_out": (5, 5), "model": lambda n_in, n_out: torch.nn.Linear(n_in, n_out)}, "Your own model"),
    ],
)
def test_what_cannot_be_sampled_is_refused_with_the_reason(settings, reason):
    with pytest.raises(ExplorerError, match=reason):
        train(load_graph("karate"), **settings)


def test_links_are_not_sampled():
    with pytest.raises(ExplorerError, match="only for node classification"):
        Trainer(Links.from_graph(load_graph("karate")), replace(TASK_RECIPES["links"], fan_out=(2, 2)), [0])


def test_the_command_line_trains_as_python_does_and_refuses_alike(capfd):
    command = ["train", "cora", "--model", "sage", "--steps", "6", "--device", "cpu", "--json"]
    assert main([*command, "--fan-out", "3,2", "--batch-size", "32"]) == 0
    printed = capfd.readouterr()
    [run] = train(load_graph("cora"), model="sage", fan_out=(3, 2), batch_size=32, steps=6, device="cpu")
    assert json.loads(printed.out)["test_accuracy"] == [run.test_accuracy]
    assert "an epoch is 5 steps" in printed.err
    assert main([*command, "--fan-out", "10"]) != 0
    assert "does not match the model's 2 layers" in capfd.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(("name", "n_seeds"), [("cora", 10), ("facebook", 3)])
def test_sampled_graphsage_is_within_two_points_of_the_full_batch(name, n_seeds, request, monkeypatch, capfd):
    if name == "facebook":
        monkeypatch.setenv("GCN_EXPLORER_DATA", str(request.getfixturevalue("shared") / "datasets/test-only"))

    def accuracy(*flags):
        assert main(["train", name, "--model", "sage", "--seeds", str(n_seeds), "--json", *flags]) == 0
        return np.mean(json.loads(capfd.readouterr().out)["test_accuracy"])

    assert accuracy("--fan-out", "10,10", "--batch-size", "64") == pytest.approx(accuracy(), abs=0.02)


@pytest.mark.parametrize("dense_features", [True, False])
def test_a_sampled_step_keeps_all_its_tensors_on_one_device(dense_features):
    setup = Setup("sage", dropout=0.5, fan_out=(2, 2), batch_size=8)
    with OneDevice():
        trainer = Trainer(random_task(dense_features=dense_features), setup, [0], "meta")
        trainer.step()
    assert all(gradient.is_meta for gradient in trainer._gradients.values())


@needs_cuda
@pytest.mark.parametrize("model", ["gcn", "sage"])
def test_the_gpu_draws_the_same_samples_and_repeats_exactly(model):
    cpu, gpu, again = (
        train(load_graph("cora"), model=model, fan_out=(10, 10), steps=20, device=device)[0]
        for device in ("cpu", "cuda", "cuda")
    )
    assert gpu.device.startswith("cuda (")
    assert_allclose(gpu.history["train_loss"], cpu.history["train_loss"], atol=2e-3, rtol=2e-3)
    assert_array_equal(gpu.probabilities, again.probabilities)
