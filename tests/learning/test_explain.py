"""`explain`, against removing each edge by hand and running the whole model again."""

import copy
import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.utils import to_dense_adj, to_torch_csr_tensor

import gcn_core as gcn
from gcn_core import ExplorerError
from gcn_core.graphs.graph import adjacency_matrix
from gcn_core.graphs.node_data import with_labels
from gcn_core.learning.explanation import modules, networks
from gcn_core.learning.explanation.attention import read_attention
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField
from gcn_core.learning.fast.trainer import restore_network
from gcn_core.learning.hardware import CPU
from gcn_core.learning.models import MODELS
from gcn_core.learning.tasks.task import as_task
from gcn_core.maths.remedies import REMEDIES
from tests.support.graphs import OPERATORS
from tests.support.sizes import slow_except

N_NODES = 24
N_FEATURES = 5
N_CLASSES = 3


def random_graph(directed=False, weighted=False):
    """Return a thin graph with some loops, in which two layers do not reach every node."""
    rng = np.random.default_rng(3)
    senders, receivers = rng.integers(N_NODES, size=(2, 44 if directed else 30))
    senders[:2] = receivers[:2]
    weights = rng.uniform(0.3, 3, len(senders)) if weighted else None
    graph = gcn.Graph(
        tuple(f"n{node}" for node in range(N_NODES)),
        adjacency_matrix(N_NODES, senders, receivers, weights, directed),
        directed,
        features=rng.normal(size=(N_NODES, N_FEATURES)),
    )
    return with_labels(graph, [str(node % N_CLASSES) for node in range(N_NODES)])


def busiest_node(graph):
    return int(np.diff(graph.adjacency.indptr).argmax())


def all_edges(graph):
    senders, receivers, _weights = graph.edge_list()
    return [(int(a), int(b)) for a, b in zip(senders, receivers, strict=True) if a != b]


def without_edges(graph, edges):
    adjacency = graph.adjacency.toarray()
    for sender, receiver in edges:
        adjacency[receiver, sender] = 0
        if not graph.directed:
            adjacency[sender, receiver] = 0
    return replace(graph, adjacency=adjacency)


def run_on_whole_graph(run, graph):
    task = as_task(graph)
    nodes = np.arange(graph.n_nodes)
    field = ReceptiveField(Problem.from_task(task, run.setup), nodes, nodes[:0], 1, CPU)
    return restore_network(task, run)(field)[0].softmax(dim=-1).detach().numpy()


def assert_run_is_explained_exactly(graph, **settings):
    """An edge that the explanation leaves out must have no effect."""
    [run] = gcn.train(graph, steps=5, seeds=[1], device="cpu", **settings)
    node = busiest_node(graph)
    explanation = gcn.explain(run, graph, graph.ids[node])
    assert_allclose(explanation.probabilities, run.probabilities[node], atol=1e-5)
    label = explanation.predicted
    for a, b in all_edges(graph):
        after = run_on_whole_graph(run, without_edges(graph, [(a, b)]))[node, label]
        effect = explanation.edges.get((graph.ids[a], graph.ids[b]), 0)
        assert effect == pytest.approx(run.probabilities[node, label] - after, abs=2e-5), (a, b)
    return explanation


@pytest.mark.parametrize("model", slow_except(MODELS, ["mlp", "sgc", "gat", "gin", "chebyshev2"]))
@pytest.mark.parametrize("awkward", [False, True])
def test_every_model_is_explained_exactly(model, awkward):
    explanation = assert_run_is_explained_exactly(random_graph(awkward, awkward), model=model)
    assert any(explanation.edges.values()) == (model != "mlp")


@pytest.mark.parametrize("operator", slow_except(OPERATORS, [("col", True), ("sym", False)]))
@pytest.mark.parametrize("directed", [False, True])
def test_every_operator_is_explained_exactly(operator, directed):
    norm, loops = operator
    assert_run_is_explained_exactly(random_graph(directed, weighted=True), norm=norm, self_loops=loops)


@pytest.mark.parametrize("remedy", slow_except(REMEDIES, ["pairnorm"]))
def test_every_remedy_is_explained_exactly(remedy):
    assert_run_is_explained_exactly(random_graph(), remedy=remedy, layers=3)


def test_many_batches_give_what_one_does(monkeypatch):
    monkeypatch.setattr(networks, "_BATCH_NUMBERS", 500)
    assert_run_is_explained_exactly(random_graph())


class TwoLayers(nn.Module):
    def __init__(self, conv=pyg.GCNConv, between=None, sizes=(N_FEATURES, 8, N_CLASSES), **options):
        super().__init__()
        self.first = conv(sizes[0], sizes[1], **options)
        self.between = between or nn.Identity()
        self.second = conv(sizes[1], sizes[2], **options)

    def forward(self, x, edge_index):
        return self.second(self.between(self.first(x, edge_index)).relu(), edge_index)


def pyg_probabilities(model, data, node):
    scores = copy.deepcopy(model).eval()(data.x.clone(), data.edge_index)
    return scores[node].softmax(dim=0).detach().numpy()


def remove_by_hand(data, a, b, both_directions=True):
    senders, receivers = data.edge_index
    is_removed = (senders == a) & (receivers == b)
    if both_directions:
        is_removed |= (senders == b) & (receivers == a)
    return data.edge_subgraph(~is_removed)


def test_a_run_on_cora_equals_pyg_with_each_edge_removed_by_hand():
    cora = gcn.load_graph("cora")
    data = gcn.to_pyg(cora)
    [run] = gcn.train(cora, steps=20, device="cpu")
    model = TwoLayers(sizes=(1433, 16, 7))
    for k, conv in enumerate([model.first, model.second]):
        conv.lin.weight.data = torch.tensor(run.weights[f"layers.{k}.weight"].T)
        conv.bias.data = torch.tensor(run.weights[f"layers.{k}.bias"][0])

    node = 1700
    data.x.requires_grad_()
    probabilities = model(data.x, data.edge_index)[node].softmax(dim=0)
    probabilities.max().backward()
    by_autograd = (data.x.grad * data.x).sum(dim=0).detach().numpy()
    label = int(probabilities.argmax())

    for explained in (run, model):
        explanation = gcn.explain(explained, data, node)
        assert explanation.predicted == label
        assert explanation.edges_in_reach == len(explanation.edges) < 500
        for (a, b), effect in list(explanation.edges.items())[:6]:
            after = pyg_probabilities(model, remove_by_hand(data, a, b), node)[label]
            assert effect == pytest.approx(probabilities[label].item() - after, abs=1e-5)
        contributions = [explanation.features.get(column, 0) for column in range(1433)]
        assert_allclose(contributions, by_autograd, atol=1e-5)


class WithEmbedding(TwoLayers):
    def __init__(self):
        super().__init__()
        self.rows = nn.Parameter(torch.randn(N_NODES, N_FEATURES))

    def forward(self, x, edge_index):
        return super().forward(x + self.rows, edge_index)


class ManyHopsInOneLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.dense = nn.Linear(N_FEATURES, N_CLASSES)
        self.spread = pyg.APPNP(K=4, alpha=0.1)

    def forward(self, x, edge_index):
        return self.spread(self.dense(x), edge_index)


class Dense(nn.Module):
    def __init__(self):
        super().__init__()
        self.dense = nn.Linear(N_FEATURES, N_CLASSES)

    def forward(self, x, edge_index):
        a = torch.eye(len(x))
        a[edge_index[1], edge_index[0]] = 1
        scale = a.sum(dim=1) ** -0.5
        a_hat = scale[:, None] * a * scale
        return a_hat @ a_hat @ self.dense(x)


class ChangesItsInput(TwoLayers):
    def forward(self, x, edge_index):
        return super().forward(x.mul_(2), edge_index)


MODULES = {
    "GCN": TwoLayers,
    "GAT": lambda: TwoLayers(pyg.GATConv),
    "maximum": lambda: TwoLayers(pyg.SAGEConv, aggr="max"),
    "against the arrows": lambda: TwoLayers(flow="target_to_source"),
    "Chebyshev": lambda: TwoLayers(pyg.ChebConv, K=3),
    "batch norm": lambda: TwoLayers(between=nn.BatchNorm1d(8)),
    "PairNorm": lambda: TwoLayers(between=pyg.PairNorm()),
    "dropout": lambda: TwoLayers(between=nn.Dropout()),
    "embedding": WithEmbedding,
    "APPNP": ManyHopsInOneLayer,
    "dense": Dense,
    "in place": ChangesItsInput,
}


@pytest.mark.parametrize("name", slow_except(MODULES, ["GCN", "PairNorm", "embedding", "dense"]))
@pytest.mark.parametrize("directed", [False, True])
def test_a_module_is_explained_exactly(name, directed):
    torch.manual_seed(0)
    model = MODULES[name]()
    graph = random_graph(directed)
    data = gcn.to_pyg(graph)
    node = busiest_node(graph)
    explanation = gcn.explain(model, data, node)
    before = pyg_probabilities(model, data, node)
    assert_allclose(explanation.probabilities, before, atol=1e-5)
    for a, b in all_edges(graph):
        after = pyg_probabilities(model, remove_by_hand(data, a, b, not directed), node)
        assert explanation.edges.get((a, b), 0) == pytest.approx((before - after)[before.argmax()], abs=1e-5)


@pytest.mark.parametrize("kind", [TwoLayers, ChangesItsInput])
def test_batches_of_a_modules_copies_do_not_affect_each_other(kind, monkeypatch):
    model = kind()
    in_one_batch = explanation_of(model)
    monkeypatch.setattr(modules, "_BATCH_NODES", 2 * N_NODES + 2)
    assert_same_effects(explanation_of(model), in_one_batch)


def explanation_of(model, data=None, **options):
    graph = random_graph()
    return gcn.explain(model, gcn.to_pyg(graph) if data is None else data, busiest_node(graph), **options)


def assert_same_effects(one, other):
    for edge in {*one.edges, *other.edges}:
        assert one.edges.get(edge, 0) == pytest.approx(other.edges.get(edge, 0), abs=1e-5)


def test_layers_that_cache_the_graph_are_explained_and_keep_their_cache():
    plain = TwoLayers()
    caching = TwoLayers(cached=True)
    caching.load_state_dict(plain.state_dict())
    data = gcn.to_pyg(random_graph())
    caching(data.x, data.edge_index)
    cache = caching.first._cached_edge_index
    assert_same_effects(explanation_of(caching), explanation_of(plain))
    assert caching.first.cached and caching.first._cached_edge_index is cache


@pytest.mark.parametrize("ending", [nn.Softmax(dim=1), nn.LogSoftmax(dim=1)])
def test_an_output_of_probabilities_or_their_logarithms_gives_the_same(ending):
    model = TwoLayers()
    ended = explanation_of(model, forward=lambda model, data: ending(model(data.x, data.edge_index)))
    assert_same_effects(ended, explanation_of(model))


def test_one_output_column_is_the_score_of_the_second_class():
    model = TwoLayers(sizes=(N_FEATURES, 8, 1))
    data = gcn.to_pyg(random_graph())
    second = model(data.x, data.edge_index)[busiest_node(random_graph())].sigmoid().item()
    assert_allclose(explanation_of(model).probabilities, [1 - second, second], atol=1e-6)


@pytest.mark.filterwarnings("ignore:Sparse")
def test_edges_in_a_sparse_or_a_dense_matrix_are_removed_too():
    model = TwoLayers(pyg.SAGEConv)
    data = gcn.to_pyg(random_graph())
    expected = explanation_of(model)
    sparse = Data(x=data.x, adj_t=to_torch_csr_tensor(data.edge_index, size=N_NODES))
    assert_same_effects(explanation_of(model, sparse), expected)
    dense = Data(x=data.x, adj=to_dense_adj(data.edge_index, max_num_nodes=N_NODES)[0])
    explained = explanation_of(model, dense, forward=lambda model, data: model(data.x, data.adj.nonzero().T))
    assert_same_effects(explained, expected)


def test_a_model_that_keeps_its_own_edges_is_pointed_out():
    edge_index = gcn.to_pyg(random_graph()).edge_index
    explanation = explanation_of(TwoLayers(), forward=lambda model, data: model(data.x, edge_index))
    assert "keep its own copy" in " ".join(str(explanation).split())


def test_the_model_the_data_and_the_random_state_are_left_alone():
    model = TwoLayers(between=nn.Sequential(nn.BatchNorm1d(8), nn.Dropout()))
    data = gcn.to_pyg(random_graph())
    before = pickle.dumps([model.state_dict()[name].tolist() for name in model.state_dict()])
    x, state = data.x.clone(), torch.get_rng_state()
    with torch.inference_mode():
        assert explanation_of(model, data, without_features=[0]).features
    assert before == pickle.dumps([model.state_dict()[name].tolist() for name in model.state_dict()])
    assert model.training and all(weight.grad is None for weight in model.parameters())
    assert torch.equal(data.x, x) and torch.equal(torch.get_rng_state(), state)


def test_what_if_equals_the_edited_graph():
    graph = random_graph(weighted=True)
    node = busiest_node(graph)
    edges = [edge for edge in all_edges(graph) if node in edge][:2]
    features = graph.features.toarray()
    features[:, 1] = 0
    edited = replace(without_edges(graph, edges), features=features)

    [run] = gcn.train(graph, steps=5, device="cpu")
    names = [(graph.ids[b], graph.ids[a]) for a, b in edges]
    explanation = gcn.explain(run, graph, graph.ids[node], without_edges=names, without_features=[1])
    assert_allclose(explanation.what_if, run_on_whole_graph(run, edited)[node], atol=1e-6)
    model = TwoLayers()
    explanation = gcn.explain(model, gcn.to_pyg(graph), node, without_edges=edges, without_features=[1])
    assert_allclose(explanation.what_if, pyg_probabilities(model, gcn.to_pyg(edited), node), atol=1e-6)


def test_a_run_of_a_users_module_equals_that_module():
    data = gcn.to_pyg(random_graph())
    [run] = gcn.train(data, model=lambda n_features, n_classes: TwoLayers(), steps=5, device="cpu")
    model = TwoLayers()
    model.load_state_dict(run.weights)
    assert_same_effects(explanation_of(run), explanation_of(model))
    assert_allclose(
        explanation_of(run).probabilities, run.probabilities[busiest_node(random_graph())], atol=1e-6
    )


def test_a_hub_has_its_own_edges_tried_first_and_says_how_many():
    karate = nx.karate_club_graph()
    explanation = gcn.explain(TwoLayers(sizes=(34, 8, 2)), karate, 33, max_edges=17)
    assert {frozenset(edge) for edge in explanation.edges} == {frozenset((33, other)) for other in karate[33]}
    assert explanation.edges[33, 8] == explanation.edges[8, 33]
    assert f"nearest 17 of the {explanation.edges_in_reach} edges" in str(explanation)
    assert "Effect of an edge" in explanation._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node": "nobody"}, "No node has the name “nobody”.*such as “n0”"),
        ({"data": "pyg", "node": N_NODES}, "index from 0 to 23"),
        ({"data": "pyg", "node": -1}, "index from 0 to 23"),
        ({"without_edges": [("n0", "n0")]}, "No edge leads"),
        ({"without_edges": ("n0", "n1")}, "list of pairs"),
        ({"without_features": [N_FEATURES]}, "index from 0 to 4"),
        ({"data": "karate", "node": "0"}, "trained on 5 features, but this graph has none"),
        ({"model": "list"}, r"runs\[0\]"),
        ({"model": "class"}, "has been built"),
        ({"max_edges": 0}, "at least 1"),
    ],
)
def test_bad_input_is_told_what_to_do(options, message):
    graph = random_graph()
    runs = gcn.train(graph, steps=1, device="cpu")
    arguments = {"model": "run", "data": "graph", "node": "n0"} | options
    arguments["model"] = {"run": runs[0], "list": runs, "class": TwoLayers}[arguments["model"]]
    graphs = {"graph": graph, "pyg": gcn.to_pyg(graph), "karate": gcn.load_graph("karate")}
    arguments["data"] = graphs[arguments["data"]]
    with pytest.raises(ExplorerError, match=message):
        gcn.explain(**arguments)


@pytest.mark.parametrize("directed", [False, True])
def test_attention_equals_that_of_gatconv_with_the_same_weights(directed):
    graph = random_graph(directed, weighted=True)
    [run] = gcn.train(graph, model="gat", layers=3, steps=30, device="cpu")
    attention = read_attention(as_task(graph), run)
    data = gcn.to_pyg(graph)
    h = data.x
    for k, coefficients in enumerate(attention.coefficients):
        w = {name.split(".")[-1]: torch.tensor(w) for name, w in run.weights.items() if f".{k}." in name}
        heads, width = w["attend_sender"].shape
        conv = pyg.GATConv(h.shape[1], width, heads)
        conv.lin.weight.data = w["weight"].T
        conv.att_src.data, conv.att_dst.data = w["attend_sender"][None], w["attend_receiver"][None]
        conv.bias.data = w["bias"][0]
        output, (edge_index, alpha) = conv(h, data.edge_index, return_attention_weights=True)
        expected = dict(zip(map(tuple, edge_index.T.tolist()), alpha.tolist(), strict=True))
        messages = list(zip(attention.senders.tolist(), attention.receivers.tolist(), strict=True))
        assert sorted(messages) == sorted(expected)
        assert_allclose(coefficients, [expected[message] for message in messages], atol=1e-5)
        h = output.relu()


def test_the_prediction_with_a_plain_mean_is_that_of_a_gcn_with_the_same_weights():
    graph = random_graph()
    [run] = gcn.train(graph, model="gat", steps=30, device="cpu")
    mean = gcn.build_operator(graph, "row").matrix
    w = run.weights
    hidden = np.maximum(mean @ (graph.inputs @ w["layers.0.weight"]) + w["layers.0.bias"], 0)
    scores = mean @ hidden @ w["layers.1.weight"] + w["layers.1.bias"]
    assert (read_attention(as_task(graph), run).predicted_with_mean == scores.argmax(axis=1)).all()


def test_a_run_names_its_own_classes_on_a_graph_that_has_others():
    names = np.array(["cat", "dog", "fox"])
    graph = with_labels(random_graph(), names[random_graph().labels].tolist())
    [run] = gcn.train(graph, device="cpu")
    node = int(np.flatnonzero((graph.labels == 1) & (run.probabilities.argmax(axis=1) == 1))[0])
    renamed = with_labels(graph, np.array(["owl", "dog", "fox"])[graph.labels].tolist())
    for other in (renamed, replace(graph, labels=None, classes=()), gcn.to_pyg(graph)):
        explanation = gcn.explain(run, other, graph.ids[node] if isinstance(other, gcn.Graph) else node)
        text = " ".join(str(explanation).split())
        assert explanation.classes == run.classes == ("cat", "dog", "fox")
        assert "predicted to be “dog”" in text and "wrong" not in text and "no label" not in text


@pytest.mark.parametrize("key", ["adj", "adj_t"])
def test_a_matrix_beside_the_edge_list_may_be_either_way_round(key):
    edge_index = torch.tensor([[1, 2, 0], [0, 0, 1]])
    rows_receive = torch.eye(3).index_put_((edge_index[1], edge_index[0]), torch.ones(3))
    x = torch.tensor([[0.0, 0], [3, 0], [0, 1]])
    data = Data(x=x, edge_index=edge_index, **{key: rows_receive})
    edges = gcn.explain(nn.Identity(), data, 0, forward=lambda model, data: data[key] @ data.x).edges
    sigmoid = torch.tensor([2.0, -1, 3]).sigmoid().tolist()
    assert edges == pytest.approx(
        {(1, 0): sigmoid[0] - sigmoid[1], (2, 0): sigmoid[0] - sigmoid[2], (0, 1): 0}
    )


def test_an_edge_without_which_the_output_is_nan_is_named():
    def mean(model, data):
        senders, receivers = data.edge_index
        totals = torch.zeros_like(data.x).index_add_(0, receivers, data.x[senders])
        return totals / receivers.bincount(minlength=len(totals))[:, None]

    data = Data(
        x=torch.tensor([[0.0, 2], [3, 0], [1, 5]]), edge_index=torch.tensor([[0, 1, 1, 2], [1, 0, 2, 1]])
    )
    explanation = gcn.explain(nn.Identity(), data, 0, forward=mean)
    assert np.isnan(explanation.edges[0, 1])
    assert "Without the edge 0–1 the output is not finite" in " ".join(str(explanation).split())
    assert explanation._repr_html_()


def test_no_edge_is_missed_on_a_path_whose_part_looks_like_the_whole():
    def three_hops(model, data):
        a = to_dense_adj(data.edge_index, max_num_nodes=len(data.x))[0] + torch.eye(len(data.x))
        scale = a.sum(dim=1) ** -0.5
        return torch.linalg.matrix_power(scale[:, None] * a * scale, 3) @ data.x

    data = gcn.to_pyg(gcn.from_networkx(nx.path_graph(30)))
    data.x = torch.tensor([[1.0, -1]]).repeat(30, 1)
    edges = gcn.explain(nn.Identity(), data, 15, forward=three_hops).edges
    before = three_hops(None, data)[15].softmax(dim=0)[0].item()
    for a in range(29):
        after = three_hops(None, remove_by_hand(data, a, a + 1))[15].softmax(dim=0)[0].item()
        assert edges.get((a, a + 1), 0) == pytest.approx(before - after, abs=1e-6)


def test_a_model_that_keeps_the_edges_of_one_layer_is_pointed_out():
    model = TwoLayers()
    assert "own copy" not in " ".join(str(explanation_of(model)).split())
    model.register_buffer("a_hat", torch.eye(N_NODES))
    assert "own copy" in " ".join(str(explanation_of(model)).split())


def test_a_tensor_of_edges_has_one_in_each_column():
    data = gcn.to_pyg(random_graph())
    model = TwoLayers()
    columns = data.edge_index[:, data.edge_index[1] == busiest_node(random_graph())][:, :2]
    by_pairs = explanation_of(model, without_edges=columns.T.tolist()).what_if
    assert_allclose(explanation_of(model, without_edges=columns).what_if, by_pairs)


def test_a_regression_is_refused():
    data = gcn.to_pyg(random_graph())
    data.y = torch.rand(N_NODES)
    with pytest.raises(ExplorerError, match="not classes"):
        explanation_of(TwoLayers(), data)
