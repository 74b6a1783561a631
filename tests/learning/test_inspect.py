"""`inspect` finds the faults of a zoo of models, raises no false alarm, and leaves a model as it was."""

import copy
import random
import re

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import torch_geometric.nn as gnn
import torch_geometric.transforms as T
from pytest import approx
from torch import nn
from torch_geometric.data import Data

import gcn_core as gcn
from gcn_core.learning.diagnosis import references
from gcn_core.learning.diagnosis.findings import _WORDINGS
from tests.support import zoo
from tests.support.server import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")

OTHER_GRAPHS = [pytest.param(name, marks=pytest.mark.slow) for name in ("karate", "cora", "cora-normalised")]


def kinds(report):
    return [finding.kind for finding in report.findings]


def inspect_new(make, graph_name, steps=0):
    data = zoo.graph(graph_name)
    model = zoo.build(make, data)
    return gcn.inspect(zoo.fit(model, data, steps) if steps else model, data)


@pytest.mark.parametrize("graph", ["blocks", *OTHER_GRAPHS])
@pytest.mark.parametrize("name", zoo.SOUND)
def test_an_untrained_sound_model_raises_no_alarm(name, graph):
    report = inspect_new(zoo.SOUND[name], graph)
    assert report.findings == [] and "nothing found" in str(report)


@pytest.mark.slow
@pytest.mark.parametrize("name", zoo.SOUND)
def test_a_trained_sound_model_raises_no_alarm(name):
    report = inspect_new(zoo.SOUND[name], "blocks", steps=40)
    assert report.findings == [] and "It is right on" in str(report)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gcn", "gat", "log_softmax", "gin with batch norm"])
def test_a_sound_model_that_was_trained_on_cora_raises_no_alarm(name):
    assert inspect_new(zoo.SOUND[name], "cora", steps=30).findings == []


@pytest.mark.parametrize("graph", ["blocks", *OTHER_GRAPHS[:2]])
@pytest.mark.parametrize("name", zoo.FAULTY)
def test_a_fault_is_found_and_goes_when_the_advice_is_followed(name, graph):
    kind, faulty, mended = zoo.FAULTY[name]
    report = inspect_new(faulty, graph)
    [finding] = [finding for finding in report.findings if finding.kind == kind]
    assert f"“{finding.layer}”" in finding.text and "{" not in finding.text
    assert inspect_new(mended, graph).findings == []


@pytest.mark.parametrize(
    ("graph", "collapses"), [("blocks", True), pytest.param("cora", False, marks=pytest.mark.slow)]
)
def test_many_hops_in_one_layer_are_a_fault_only_where_they_make_the_rows_parallel(graph, collapses):
    data = zoo.graph(graph)
    model = zoo.build(lambda a, b: gnn.SGConv(a, b, K=64), data)
    directions = F.normalize(model(data.x, data.edge_index).detach() - model.lin.bias.detach())
    assert ((directions @ directions.T).abs().median() > 0.9999) == collapses
    assert kinds(gcn.inspect(model, data)) == (["over-smoothing"] if collapses else [])


def test_the_layer_at_fault_is_named():
    def layer_of(name):
        return inspect_new(zoo.FAULTY[name][1], "blocks").findings[0].layer

    assert (
        layer_of("negative bias")
        == layer_of("dropout always on")
        == layer_of("log of a negative")
        == "convs.1"
    )
    assert layer_of("detached") == "convs.0" and layer_of("plain list") == "convs.0"
    assert layer_of("plain tensor") == layer_of("scaled parameter") == "convs.0.weight"


def test_edges_that_say_nothing_hurt_until_a_node_keeps_its_own_features(monkeypatch):
    report = inspect_new(zoo.stack(), "mixed", steps=60)
    [finding] = report.findings
    assert finding.kind == "graph-hurts" and finding.numbers["mlp"] > finding.numbers["own"] + 0.2
    monkeypatch.setattr(references, "_train_mlp", pytest.fail)  # It is trained once a graph.
    assert kinds(inspect_new(zoo.stack(hidden=8), "mixed", steps=60)) == ["graph-hurts"]
    assert inspect_new(zoo.stack(conv=gnn.SAGEConv), "mixed", steps=60).findings == []
    assert inspect_new(zoo.stack(), "mixed").findings == []


@pytest.mark.parametrize(("graph", "layers"), [("uneven", 2), ("dense", 4)])
def test_no_first_weights_of_a_shallow_model_raise_an_alarm(graph, layers):
    data = zoo.graph(graph)
    for seed in range(10):
        assert gcn.inspect(zoo.build(zoo.built_in(gnn.GCN, layers), data, seed), data).findings == []


def test_of_several_results_the_one_with_a_column_for_each_class_counts():
    data = zoo.graph("blocks")
    model = zoo.build(zoo.FAULTY["softmax"][1], data)
    report = gcn.inspect(model, data, forward=lambda model, data: (data.x, model(data.x, data.edge_index)))
    assert kinds(report) == ["softmax-output"]


def test_a_model_that_scrambles_good_edges_is_blamed_and_not_the_graph():
    class Scrambled(gnn.GCNConv):
        def forward(self, x, edge_index):
            return super().forward(x, torch.stack([edge_index[0], (edge_index[1] * 37 + 11) % len(x)]))

    data = zoo.blocks(0.1, 0.01)
    model = zoo.fit(zoo.build(zoo.stack(conv=Scrambled, hidden=64), data), data, steps=150)
    [finding] = gcn.inspect(model, data).findings
    assert finding.kind == "graph-hurts" and "not to blame" in finding.text


def test_a_model_that_has_learnt_only_the_largest_class_is_found_until_the_classes_are_weighted():
    data = copy.copy(zoo.graph("uneven"))
    data.x = data.x[:, :2]
    model = zoo.fit(zoo.build(zoo.stack(hidden=8), data), data, steps=40)
    report = gcn.inspect(model, data)
    assert kinds(report) == ["one-class"] and "100% of them" in report.findings[0].text
    largest = data.y[data.val_mask].bincount().max() / data.val_mask.sum()
    assert f"largest class scores {largest:.1%}" in str(report).replace("\n  ", " ")
    assert "0% of “1”, 100% of “0”" in report.notes[1]
    weighted = zoo.fit(model, data, steps=40, class_weights=1 / data.y.bincount())
    assert "one-class" not in kinds(gcn.inspect(weighted, data))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: {"x": data.x * 1e5}, "features_large"),
        (lambda data: {"x": data.x.log()}, "features_not_finite"),
        (lambda data: {"x": data.x * 0}, "features_all_0"),
        (lambda data: {"edge_index": data.edge_index[:, :0]}, "no_edges"),
    ],
)
def test_a_fault_of_the_data_is_called_so(change, cause):
    data = copy.copy(zoo.graph("blocks"))
    data.update(change(data))
    finding = gcn.inspect(zoo.build(zoo.stack(), data), data).findings[0]
    assert finding.cause == cause and "{" not in finding.text


def test_every_kind_of_the_manual_has_its_words():
    manual = (ROOT / "docs" / "inspect-your-model.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"^\| `([a-z]+-[a-z-]+)` \|", manual, re.MULTILINE))
    assert documented == {wording.kind for wording in _WORDINGS.values()}


def test_the_measures_are_those_of_autograd_and_of_their_definitions():
    data = zoo.graph("blocks")
    model = zoo.build(zoo.TakesData, data)
    report = gcn.inspect(model, data)
    hidden = model.conv1(data.x, data.edge_index)
    scores = model.conv2(hidden.relu(), data.edge_index)
    assert list(report.outputs) == ["conv1", "relu", "conv2"]
    assert torch.equal(report.outputs["conv1"], hidden) and torch.equal(report.outputs["conv2"], scores)

    loss = F.cross_entropy(scores[data.train_mask], data.y[data.train_mask])
    at_output, of_weights = torch.autograd.grad(loss, [hidden, model.conv1.lin.weight])
    first = report.layers[0]
    assert first.gradient == approx(float(at_output.norm()), rel=1e-5)
    assert first.weight_gradient == approx(float(of_weights.norm()), rel=1e-5)
    h = hidden.detach().double()
    assert first.size == approx(float(h.pow(2).mean().sqrt()))
    cosines = F.normalize(h) @ F.normalize(h).T
    assert first.spread == approx(float((1 - cosines**2).sum() / (210 * 209)))
    scaled = h / (data.edge_index[0].bincount()[:, None] + 1).sqrt()
    differences = scaled[data.edge_index[0]] - scaled[data.edge_index[1]]
    assert first.energy == approx(float(differences.pow(2).sum() / 2 / h.pow(2).sum()), rel=1e-5)


@pytest.mark.parametrize(
    ("name", "layers"),
    [
        ("one layer called 4 times", ["first", "convs.0", "convs.0#2", "convs.0#3", "convs.0#4", "last"]),
        ("sparse", ["convs.0", "convs.1"]),
        ("appnp", ["mlp.0", "mlp.1", "mlp.2", "propagation"]),
        ("sgc", ["SGConv"]),
    ],
)
def test_outputs_go_by_module_name_in_the_order_of_the_calls(name, layers):
    assert list(inspect_new(zoo.SOUND[name], "blocks").outputs) == layers


def state_of(model, data):
    """Return all that must not change, in a form that can be compared."""
    modules = list(model.modules())
    tensors = [*model.state_dict().values(), *(w.grad for w in model.parameters()), *data.to_dict().values()]
    return (
        [
            (type(m), m.training, len(m._forward_hooks), len(m._forward_pre_hooks), list(vars(m)))
            for m in modules
        ],
        [getattr(m, "_cached_edge_index", None) is None for m in modules],
        [(id(w), w.requires_grad) for w in model.parameters()],
        [None if t is None or nn.parameter.is_lazy(t) else t.tolist() for t in tensors],
        torch.get_rng_state().tolist(),
        np.random.get_state()[1].tolist(),
        random.getstate(),
    )


class Restless(nn.Module):
    """It changes all that a forward pass can, and can be made to fail on one of its calls."""

    def __init__(self, fails_on):
        super().__init__()
        self.conv = gnn.GCNConv(16, 8, cached=True)
        self.norm = nn.BatchNorm1d(8)
        self.lazy = nn.LazyLinear(3)
        self.kept = self.conv.lin.weight * 2  # With this, the model cannot be deep-copied.
        self.history = []
        self.fails_on = fails_on

    def forward(self, x, edge_index):
        self.history.append(np.random.rand() + random.random())
        self.conv.bias.data += 1
        self.scores = self.lazy(F.dropout(self.norm(self.conv(x.mul_(2), edge_index))))
        if self.fails_on == ("training" if self.training else "evaluation"):
            raise ZeroDivisionError("the user's own")
        return self.scores


@pytest.mark.parametrize("fails_on", [None, "evaluation", "training"])
def test_the_model_the_data_and_the_random_state_are_left_as_they_were(fails_on):
    data = zoo.graph("blocks").clone()
    model = Restless(fails_on)
    model.norm.eval()
    model.conv.bias.grad = torch.ones(8)
    model.conv.register_forward_hook(lambda module, inputs, output: None)
    before = state_of(model, data)
    if fails_on:
        with pytest.raises(ZeroDivisionError, match="the user's own"):
            gcn.inspect(model, data)
    else:
        assert "random-in-eval" in kinds(gcn.inspect(model, data))
    assert state_of(model, data) == before and model.history == []
    model.fails_on = None
    assert model(data.x, data.edge_index).shape == (210, 3)


def test_a_backward_pass_that_is_under_way_can_go_on():
    data = zoo.graph("blocks")
    model = zoo.build(zoo.SOUND["gin with batch norm"], data)
    loss = model(data.x, data.edge_index).sum()
    gcn.inspect(model, data)
    loss.backward()
    assert all(weight.grad is not None for weight in model.parameters())


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_gradients_are_measured_even_where_the_caller_has_them_off(mode):
    data = zoo.graph("blocks")
    model = zoo.build(zoo.stack(), data)
    with mode():
        assert gcn.inspect(model, data).layers[0].gradient > 0


def test_a_model_is_called_as_its_signature_or_the_caller_says():
    class Dense(nn.Linear):
        def forward(self, x, adj):
            return adj @ super().forward(x)

    class NeedsMore(nn.Linear):
        def forward(self, x, edge_index, temperature):
            return super().forward(x) / temperature

    data = zoo.graph("blocks")
    a_hat = zoo.sparse_a_hat(data.edge_index, 210)
    assert gcn.inspect(Dense(16, 3), data, forward=lambda model, data: model(data.x, a_hat)).findings == []
    assert gcn.inspect(Dense(16, 3), Data(data.x, y=data.y, adj=a_hat.to_dense())).findings == []
    assert gcn.inspect(zoo.build(zoo.stack(), data), T.ToSparseTensor()(data)).findings == []
    assert gcn.inspect(zoo.build(zoo.stack(), data).double(), gcn.from_pyg(data)).findings == []
    assert kinds(gcn.inspect(nn.Sequential(nn.Linear(16, 8), nn.ReLU(), nn.Linear(8, 3)), data)) == [
        "edges-ignored"
    ]
    with pytest.raises(RuntimeError, match="“adj” was given edge_index"):
        gcn.inspect(Dense(16, 3), data)
    with pytest.raises(gcn.ExplorerError, match=r"“temperature”.*forward="):
        gcn.inspect(NeedsMore(16, 3), data)
    with pytest.raises(gcn.ExplorerError, match="built"):
        gcn.inspect(NeedsMore, data)
    with pytest.raises(gcn.ExplorerError, match="a row for each of the 210 nodes"):
        gcn.inspect(
            nn.Linear(16, 3), data, forward=lambda model, data: model(data.x).mean(dim=0, keepdim=True)
        )


def test_a_graph_without_labels_and_an_output_that_is_no_class_are_inspected_too():
    data = zoo.graph("blocks")
    unlabelled = gcn.inspect(zoo.Stack(16, 5), Data(data.x, data.edge_index))
    assert unlabelled.findings == [] and "no labels" in unlabelled.notes[0]
    narrow = gcn.inspect(zoo.Stack(16, 2), data)
    assert narrow.findings == [] and "2 wide, but there are 3 classes" in narrow.notes[0]


@pytest.mark.parametrize("name", ["deep plain gcn", "log of a negative", "all weights 0", "detached"])
def test_a_report_leads_with_its_findings_and_saves_its_numbers(name, tmp_path):
    kind, faulty, _mended = zoo.FAULTY[name]
    report = inspect_new(faulty, "blocks")
    html = report._repr_html_()
    assert kind in repr(report) and len(repr(report)) < 100
    assert html.index(f"{kind}: ") < html.index("Each dot is the direction")
    report.save(tmp_path / "layers.csv", chart="sizes")
    assert len((tmp_path / "layers.csv").read_text().splitlines()) == 1 + len(report.layers)
