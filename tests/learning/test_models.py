"""The contract in ``models.py``: no shortcut changes a result, and a new layer needs none to be right."""

import subprocess
import sys
import textwrap
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.testing import assert_close

from gcn_core import ExplorerError, load_graph, train
from gcn_core.graphs.datasets.generators import GeneratorOptions, generate
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import Role, adjacency_matrix
from gcn_core.learning import models
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.fast.receptive_field import ReceptiveField
from gcn_core.learning.fast.trainer import Trainer, layer_outputs
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.models import GCN, MODELS, Model, Shortcuts
from gcn_core.learning.setup import Setup
from gcn_core.learning.sparse_ops import DenseMatrix, SparseMatrix
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import as_task
from gcn_core.maths.operators import build_operator
from gcn_core.maths.remedies import REMEDIES
from tests.learning.helpers import final_runs
from tests.support.server import PATIENCE, ROOT

SEEDS = [0, 1]
HIDDEN = 8


def directed_task(feature_density):
    """Return a task on a thin, weighted, directed graph, where pruning leaves out many nodes.

    There are as many features as hidden units, so that a wrong skip connection from the features would fit.
    """
    graph = generate("blocks", GeneratorOptions(60))
    rng = np.random.default_rng(0)
    n = graph.n_nodes
    senders, receivers = rng.integers(n, size=(2, 80))
    adjacency = adjacency_matrix(n, senders, receivers, rng.uniform(0.5, 1.5, 80), True)
    features = rng.normal(size=(n, HIDDEN)) * (rng.random((n, HIDDEN)) < feature_density)
    split = rng.permutation(np.repeat([Role.TRAIN, Role.VALIDATION, Role.TEST], [6, 6, n - 12]))
    return as_task(replace(graph, adjacency=adjacency, directed=True, features=features, split=split))


@cache
def load_task(name):
    if name == "links":
        return Links.from_graph(load_graph("karate"))
    if name == "molecules":
        data = mutag()
        atoms = np.flatnonzero(data.owner < 20)
        few = replace(
            data, graph=data.graph.subgraph(atoms), owner=data.owner[atoms], labels=data.labels[:20]
        )
        return Molecules.from_collection(few)
    return directed_task(feature_density=0.2 if name == "sparse features" else 1)


def make_trainer(task_name, **changes):
    pooling = "mean" if task_name == "molecules" else ""
    options = {"layers": 3, "hidden": HIDDEN, "steps": 3, "pooling": pooling} | changes
    return Trainer(load_task(task_name), Setup(**options), SEEDS)


def scale_of(tensor):
    return max(float(tensor.abs().max()), 1e-3)


def assert_nearly_equal(got, expected, label):
    assert_close(got, expected, rtol=0, atol=1e-4 * scale_of(expected), msg=lambda text: f"{label}: {text}")


def column_factors(width):
    """Return the factors of a stand-in for dropout, which zeroes every third column."""
    return torch.where(torch.arange(width) % 3 == 1, 0.0, 1.5)


@pytest.fixture
def predictable_dropout(monkeypatch):
    """Replace dropout by a mask that does not depend on how the nodes are ordered or stored."""

    def drop_columns(_random, h, rate):
        if isinstance(h, SparseMatrix):
            return h.with_values(h.values * column_factors(h.shape[1])[h.matrix.indices])
        if isinstance(h, DenseMatrix):
            return h.with_values(h.values * column_factors(h.values.shape[-1]))
        return h * column_factors(h.shape[-1])

    monkeypatch.setattr(Randomness, "dropout", drop_columns)


def shortcut_choices(model):
    """Yield each of the model's shortcuts by itself, and then all of them together."""
    for name, is_on in asdict(model.shortcuts).items():
        if is_on:
            needed = {"prune_nodes": True} if name == "manual_backward" else {}
            yield Shortcuts(**{name: True} | needed)
    yield model.shortcuts


def first_step_results(task_name, **changes):
    """Return the first scores of all items, the gradients of the first step, and the first losses."""
    trainer = make_trainer(task_name, **changes)
    _layers, scores = trainer.current_outputs()
    trainer.step()
    results = {name: trainer._gradients[p].clone() for name, p in trainer.network.parameters.items()}
    results["scores"] = torch.tensor(scores)
    for curve in ("train_loss", "validation_loss"):
        results[curve] = torch.tensor([run.history[curve][0] for run in trainer.progress()])
    return results


@pytest.mark.parametrize("task_name", ["sparse features", "dense features", "links", "molecules"])
@pytest.mark.parametrize("name", MODELS)
def test_no_shortcut_changes_the_outputs_or_the_gradients(name, task_name, monkeypatch, predictable_dropout):
    model = MODELS[name]
    variants = [{}, {"dropout": 0.5}]
    if task_name == "sparse features":
        variants += [{"remedy": remedy} for remedy in model.remedies if remedy not in ("none", "dropedge")]
    if task_name == "links" and "dropedge" in model.remedies:
        # DropEdge draws by the order of the nodes, which pruning leaves as it is only for links.
        variants.append({"remedy": "dropedge"})

    for changes in variants:
        # A smooth activation keeps rounding from flipping a unit, but the manual backward pass needs ReLU.
        changes["activation"] = "tanh" if changes else "relu"
        monkeypatch.setitem(MODELS, name, replace(model, shortcuts=Shortcuts()))
        expected = first_step_results(task_name, model=name, **changes)
        for shortcuts in shortcut_choices(model):
            monkeypatch.setitem(MODELS, name, replace(model, shortcuts=shortcuts))
            got = first_step_results(task_name, model=name, **changes)
            for key in expected:
                assert_nearly_equal(got[key], expected[key], f"{key} with {changes} and {shortcuts}")


def test_the_test_graphs_do_trigger_every_shortcut():
    sparse = make_trainer("sparse features")
    assert isinstance(sparse._evaluation_field.features, SparseMatrix)
    assert sparse._evaluation_field.sizes[0] < sparse.task.graph.n_nodes
    assert sparse._manual_backward is not None
    assert make_trainer("dense features")._evaluation_field.blocks[0] is None


# Each naive layer is written twice: as a user would write it here, and in plain torch for one seed, with a
# dense Â of shape (nodes, nodes) and H of shape (nodes, width).


class WithOwnWeights(Model):
    def extra_weight_shapes(self, size_in, size_out, is_last):
        return {"own": (size_in, size_out)}


class SelfTerm(WithOwnWeights):
    def layer(self, h, w, context):
        output = context.a_hat @ h
        output += h
        return output @ w["weight"] + h @ w["own"]

    def dense_layer(self, a_hat, h, w):
        return (a_hat @ h + h) @ w["weight"] + h @ w["own"]


class TwoHops(GCN):
    """It derives from GCN, and has a parameter that it never uses."""

    def extra_weight_shapes(self, size_in, size_out, is_last):
        return {"unused": (1, 1)}

    def layer(self, h, w, context):
        return context.a_hat @ (context.a_hat @ h) @ w["weight"]

    def dense_layer(self, a_hat, h, w):
        return a_hat @ a_hat @ h @ w["weight"]


class Centred(Model):
    def layer(self, h, w, context):
        return (context.a_hat @ (h * h) - h.mean(dim=1, keepdim=True)) @ w["weight"]

    def dense_layer(self, a_hat, h, w):
        return (a_hat @ (h * h) - h.mean(dim=0)) @ w["weight"]


class MeanAndAttention(WithOwnWeights):
    def layer(self, h, w, context):
        receivers = context.a_hat.receivers
        messages = context.a_hat.senders.gather(h)
        alpha = receivers.softmax(messages.sum(dim=-1))
        return receivers.mean(messages) @ w["weight"] + receivers.sum(alpha[..., None] * messages) @ w["own"]

    def dense_layer(self, a_hat, h, w):
        is_edge = (a_hat != 0).float()
        mean = is_edge @ h / is_edge.sum(dim=1, keepdim=True).clamp(min=1)
        powers = is_edge * h.sum(dim=-1).exp()
        alpha = powers / powers.sum(dim=1, keepdim=True).clamp(min=1e-9)
        return mean @ w["weight"] + alpha @ h @ w["own"]


@pytest.mark.parametrize("name", [name for name in MODELS if MODELS[name].norm is None])
def test_a_model_that_leaves_the_normalisation_to_the_user_responds_to_it(name):
    graph = load_graph("karate")
    [by_row] = train(graph, model=name, norm="row", steps=1, device="cpu")
    [by_sum] = train(graph, model=name, norm="sum", steps=1, device="cpu")
    assert not np.allclose(by_row.probabilities, by_sum.probabilities), 'give the model norm="sum"'


def documented_example():
    """Run the example in the docstring of ``models.py``, and return its model."""
    code = models.__doc__.split("::\n")[1].split("\nThat is all")[0]
    names = {"Model": Model, "MODELS": {}}
    exec(textwrap.dedent(code), names)

    def dense_layer(_self, a_hat, h, w):
        neighbours = torch.where(a_hat[..., None] != 0, h[None], -torch.inf)
        largest = neighbours.amax(dim=1).nan_to_num(neginf=0)
        return largest @ w["weight"] + h @ w["own"]

    names["MaxLayer"].dense_layer = dense_layer
    return names["MODELS"]["max"]


NAIVE_MODELS = {
    "self term": SelfTerm("Self term", "H"),
    "two hops": TwoHops("Two hops", "H"),
    "centred": Centred("Centred", "H"),
    "mean and attention": MeanAndAttention("Mean and attention", "H"),
    "max": documented_example(),
}


@pytest.fixture(params=NAIVE_MODELS)
def naive(request, monkeypatch):
    """Register each naive model as ``naive``."""
    monkeypatch.setitem(MODELS, "naive", NAIVE_MODELS[request.param])
    return MODELS["naive"]


def dense_forward(trainer, parameters, a_hat):
    """Return one seed's outputs in training, computed without any of the trainer's code."""
    setup = trainer.setup

    def dropout(h):
        return h * column_factors(h.shape[-1]) if setup.dropout else h

    h = torch.tensor(trainer.task.graph.inputs.toarray()).float()
    embeddings = []
    for k in range(setup.layers):
        prefix = f"layers.{k}."
        w = {name.removeprefix(prefix): p for name, p in parameters.items() if name.startswith(prefix)}
        z = setup.architecture.dense_layer(a_hat, dropout(h), w) + w["bias"]
        if k == setup.layers - 1 and not setup.has_head:
            return z
        if setup.remedy == "pairnorm":
            z = REMEDIES["pairnorm"].rescale(z)
        has_skip = setup.remedy == "residual" and k > 0
        h = z.tanh() + h if has_skip else z.tanh()
        embeddings.append(h)
    if setup.remedy == "jumping":
        h = torch.stack(embeddings).amax(dim=0)
    if setup.pooling:
        members = torch.nn.functional.one_hot(torch.tensor(trainer.task.molecule_of_node).long()).T.float()
        h = members @ h / members.sum(dim=1, keepdim=True)
    return dropout(h) @ parameters["head.weight"] + parameters["head.bias"]


def dense_gradients(trainer, parameters, a_hat):
    """Return the gradients of one seed's training loss, at the trainer's current step."""
    task = trainer.task
    items = task.items(Role.TRAIN)
    outputs = dense_forward(trainer, parameters, a_hat)
    if isinstance(task, Links):
        scores = task.scores(outputs[None], items, step=trainer.steps)[0]
    else:
        scores = outputs[items]
    loss = torch.nn.functional.cross_entropy(scores, torch.tensor(task.labels[items]))
    gradients = torch.autograd.grad(loss, list(parameters.values()), materialize_grads=True)
    return dict(zip(parameters, gradients, strict=True))


@pytest.fixture
def dropedge_draws(monkeypatch):
    """Collect the Â of each draw of DropEdge, as a dense tensor (seeds, nodes, nodes)."""
    draws = []
    drop_edges = ReceptiveField.drop_edges

    def drop_and_collect(field, random):
        blocks = drop_edges(field, random)
        dense = torch.zeros(len(SEEDS), *blocks[0].shape)
        dense[:, blocks[0].receivers.nodes, blocks[0].senders.nodes] = blocks[0].values
        draws.append(dense)
        return blocks

    monkeypatch.setattr(ReceptiveField, "drop_edges", drop_and_collect)
    return draws


@pytest.mark.parametrize(
    ("task_name", "changes"),
    [
        ("dense features", {}),
        ("sparse features", {}),
        ("sparse features", {"dropout": 0.5}),
        ("dense features", {"remedy": "residual"}),
        ("dense features", {"remedy": "jumping", "dropout": 0.5}),
        ("dense features", {"remedy": "pairnorm"}),
        ("dense features", {"remedy": "dropedge"}),
        ("dense features", {"remedy": "dropedge", "norm": "row", "self_loops": False}),
        ("links", {}),
        ("molecules", {"dropout": 0.5}),
    ],
    ids=str,
)
def test_a_naive_layer_has_the_gradients_of_plain_dense_torch(
    naive, task_name, changes, predictable_dropout, dropedge_draws
):
    trainer = make_trainer(task_name, model="naive", activation="tanh", **changes)
    operator = build_operator(trainer.task.graph, trainer.setup.norm, self_loops=trainer.setup.self_loops)
    whole_a_hat = torch.tensor(operator.matrix.toarray()).float()
    while not trainer.done:
        before = {name: p.detach().clone() for name, p in trainer.network.parameters.items()}
        trainer.step()
        for i in range(len(SEEDS)):
            parameters = {name: p[i].requires_grad_() for name, p in before.items()}
            a_hat = dropedge_draws[-1][i] if dropedge_draws else whole_a_hat
            for name, expected in dense_gradients(trainer, parameters, a_hat).items():
                got = trainer._gradients[trainer.network.parameters[name]][i]
                assert_nearly_equal(got, expected, f"{name} at step {trainer.steps}")


def test_a_naive_layer_learns_with_real_dropout_and_many_seeds(naive):
    graph = generate("blocks", GeneratorOptions(120, noise=0.5))
    options = {"model": "naive", "dropout": 0.2, "steps": 40, "learning_rate": 0.03, "device": "cpu"}
    [alone] = train(graph, seeds=[5], **options)
    among = train(graph, seeds=[1, 5, 2], **options)[1]
    assert alone.test_accuracy > 0.45, "chance is 0.25"
    assert_allclose(alone.history["train_loss"][:5], among.history["train_loss"][:5], atol=2e-3)


def test_the_live_view_shows_a_naive_layer_without_the_gcns_decision_plane(naive):
    task = load_task("dense features")
    [run] = final_runs(task, [Setup("naive", hidden=2, steps=2)])
    snapshot = run.snapshots[-1]
    assert snapshot.space == "hidden" and snapshot.plane is None
    assert_allclose(snapshot.points, layer_outputs(task, run)[0], atol=1e-6)
    assert np.isfinite(snapshot.gradients).all()


def test_a_subclass_inherits_nothing_of_the_gcn(naive):
    assert naive.shortcuts == Shortcuts() and naive.pyg_equivalent is None and not naive.propagates_like_gcn
    with pytest.raises(ExplorerError, match="does not take the remedy"):
        Setup("naive", remedy="initial")


def test_a_model_with_its_own_matrix_does_not_take_dropedge():
    class Squared(GCN):
        def propagation_matrix(self, a_hat):
            return a_hat @ a_hat

    assert set(Squared("Squared", "H").remedies) == set(REMEDIES) - {"initial", "dropedge"}


def test_the_memory_estimate_counts_a_naive_layers_dense_input(naive):
    cora = load_graph("cora")
    bytes_of_messages = 4 * cora.adjacency.nnz * cora.inputs.shape[1]
    assert training_bytes(cora, [Setup("naive")]) > training_bytes(cora, [Setup()]) + bytes_of_messages


def test_the_models_load_without_torch():
    program = "import sys, gcn_core.learning.models; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True, timeout=PATIENCE)
