"""Models as students write them, sound and faulty, and graphs to try them on.

A model's class takes the numbers of features and classes. Its other arguments put faults in or take them out.
"""

from copy import copy
from functools import cache
from itertools import pairwise

import torch
import torch.nn.functional as F
import torch_geometric.nn as gnn
from torch import nn
from torch_geometric.data import Data
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import stochastic_blockmodel_graph

import gcn_core as gcn


def blocks(inside, between, sizes=(70, 70, 70), signal=1.0):
    """Return a block model whose 16 features tell the classes apart as far as ``signal`` says."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        probabilities = torch.full((len(sizes), len(sizes)), between).fill_diagonal_(inside)
        y = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
        x = torch.randn(len(y), 16) + signal * torch.randn(len(sizes), 16)[y]
        role = torch.randint(3, (len(y),))
        edge_index = stochastic_blockmodel_graph(sizes, probabilities)
    return Data(x, edge_index, y=y, train_mask=role == 0, val_mask=role == 1, test_mask=role == 2)


@cache
def graph(name):
    if name == "blocks":
        return blocks(0.1, 0.01, signal=0.4)
    if name == "dense":
        return blocks(0.5, 0.2)
    if name == "mixed":
        return blocks(0.05, 0.05)
    if name == "uneven":
        return blocks(0.03, 0.03, sizes=(270, 30), signal=0)
    data = gcn.to_pyg(gcn.load_graph(name.removesuffix("-normalised")))
    if data.x is None:
        data.x = torch.eye(data.num_nodes)
    if name.endswith("-normalised"):
        data.x = F.normalize(data.x, p=1)
    return data


def fit(model, data, steps=60, class_weights=None):
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    model.train()
    for _step in range(steps):
        optimiser.zero_grad()
        scores = model(copy(data)) if isinstance(model, TakesData) else model(data.x, data.edge_index)
        F.cross_entropy(scores[data.train_mask], data.y[data.train_mask], class_weights).backward()
        optimiser.step()
    return model


def widths(n_features, n_classes, layers, hidden):
    return pairwise([n_features, *[hidden] * (layers - 1), n_classes])


def sparse_a_hat(edge_index, n):
    edge_index, weights = gcn_norm(edge_index, num_nodes=n)
    return torch.sparse_coo_tensor(edge_index.flip(0), weights, (n, n), check_invariants=False)


class Stack(nn.Module):
    """Layers of one kind with an activation between them."""

    def __init__(
        self,
        n_features,
        n_classes,
        layers=2,
        hidden=16,
        conv=gnn.GCNConv,
        activation=F.relu,
        finish=lambda scores: scores,
        container=nn.ModuleList,
        passes_mode=True,
        prepare=lambda convs: None,
    ):
        super().__init__()
        self.convs = container([conv(a, b) for a, b in widths(n_features, n_classes, layers, hidden)])
        self.activation = activation
        self.finish = finish
        self.passes_mode = passes_mode
        with torch.no_grad():
            prepare(self.convs)

    def forward(self, x, edge_index):
        for conv in self.convs[:-1]:
            x = self.activation(conv(x, edge_index))
            x = F.dropout(x, 0.2, training=self.training or not self.passes_mode)
        return self.finish(self.convs[-1](x, edge_index))


class SparseConv(nn.Module):
    def __init__(self, a, b):
        super().__init__()
        self.linear = nn.Linear(a, b)

    def forward(self, x, edge_index):
        return torch.sparse.mm(sparse_a_hat(edge_index, len(x)), self.linear(x))


class DenseConv(nn.Module):
    def __init__(self, a, b):
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(a, b)))

    def forward(self, x, edge_index):
        return sparse_a_hat(edge_index, len(x)).to_dense() @ (x @ self.weight)


class IndexAddConv(nn.Linear):
    def forward(self, x, edge_index):
        messages = super().forward(x)
        summed = messages.index_add(0, edge_index[1], messages[edge_index[0]])
        return summed / (edge_index[1].bincount(minlength=len(x))[:, None] + 1)


class ForgetsEdges(nn.Linear):
    def forward(self, x, edge_index):
        return super().forward(x)


class DiscardsMessages(gnn.GCNConv):
    def forward(self, x, edge_index):
        super().forward(x, edge_index)
        return self.lin(x)


class KeepsItsMatrix(SparseConv):
    """It builds Â on the first call, and ignores the edges from then on."""

    a_hat = None

    def forward(self, x, edge_index):
        if self.a_hat is None:
            self.a_hat = sparse_a_hat(edge_index, len(x))
        return self.a_hat @ self.linear(x)


class WeightIsATensor(nn.Module):
    def __init__(self, a, b):
        super().__init__()
        self.weight = nn.init.xavier_uniform_(torch.empty(a, b))
        self.bias = nn.Parameter(torch.zeros(b))

    def forward(self, x, edge_index):
        return sparse_a_hat(edge_index, len(x)) @ (x @ self.weight) + self.bias


class TakesData(nn.Module):
    def __init__(self, n_features, n_classes):
        super().__init__()
        self.conv1 = gnn.GCNConv(n_features, 16)
        self.relu = nn.ReLU(inplace=True)
        self.conv2 = gnn.GCNConv(16, n_classes)

    def forward(self, data):
        data.x = self.relu(self.conv1(data.x, data.edge_index))
        return F.log_softmax(self.conv2(data.x, data.edge_index), dim=1)


class Residual(nn.Module):
    """A dense layer, graph layers that each add to their input, and a dense layer."""

    def __init__(self, n_features, n_classes, layers=16, norm=nn.Identity, conv=gnn.GCNConv, shared=False):
        super().__init__()
        self.first = nn.Linear(n_features, 32)
        self.convs = nn.ModuleList(
            [conv(32, 32)] * layers if shared else [conv(32, 32) for _ in range(layers)]
        )
        self.norms = nn.ModuleList(norm(32) for _ in range(layers))
        self.last = nn.Linear(32, n_classes)

    def forward(self, x, edge_index):
        x = self.first(x)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = x + F.relu(norm(conv(x, edge_index)))
        return self.last(x)


class DeepGCN(nn.Module):
    def __init__(self, n_features, n_classes, layers=14):
        super().__init__()
        self.first = nn.Linear(n_features, 32)
        self.blocks = nn.ModuleList(
            gnn.DeepGCNLayer(gnn.GCNConv(32, 32), nn.LayerNorm(32), nn.ReLU()) for _ in range(layers)
        )
        self.last = nn.Linear(32, n_classes)

    def forward(self, x, edge_index):
        x = self.first(x)
        for block in self.blocks:
            x = block(x, edge_index)
        return self.last(x.relu())


class GCNII(nn.Module):
    def __init__(self, n_features, n_classes, layers=32):
        super().__init__()
        self.first = nn.Linear(n_features, 32)
        self.convs = nn.ModuleList(gnn.GCN2Conv(32, 0.1, 0.5, k + 1) for k in range(layers))
        self.last = nn.Linear(32, n_classes)

    def forward(self, x, edge_index):
        x = initial = self.first(x).relu()
        for conv in self.convs:
            x = conv(x, initial, edge_index).relu()
        return self.last(x)


class Propagated(nn.Module):
    """An MLP, and then products with Â, to each of which a share ``alpha`` of the start is added."""

    def __init__(self, n_features, n_classes, hops=10, alpha=0.1):
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(n_features, 32), nn.ReLU(), nn.Linear(32, n_classes))
        self.propagation = gnn.APPNP(hops, alpha)

    def forward(self, x, edge_index):
        return self.propagation(self.mlp(x), edge_index)


class BareLoop(nn.Module):
    """It has no submodule but its last, and multiplies by Â in its own forward."""

    def __init__(self, n_features, n_classes, hops=2):
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_features, 16)))
        self.last = nn.Linear(16, n_classes)
        self.hops = hops

    def forward(self, x, edge_index):
        a_hat = sparse_a_hat(edge_index, len(x))
        x = x @ self.weight
        for _hop in range(self.hops):
            x = a_hat @ x
        return self.last(x)


class Gated(Residual):
    """Each residual branch has a gate that starts at 0."""

    def __init__(self, n_features, n_classes):
        super().__init__(n_features, n_classes, layers=4)
        self.gates = nn.Parameter(torch.zeros(4))

    def forward(self, x, edge_index):
        x = self.first(x)
        for gate, conv in zip(self.gates, self.convs, strict=True):
            x = x + gate * conv(x, edge_index).relu()
        return self.last(x)


class EmbeddingAlone(nn.Module):
    """It has a row of weights for each node, and reads no features."""

    def __init__(self, n_features, n_classes, conv=ForgetsEdges):
        super().__init__()
        self.embedding = nn.Embedding(3000, 16)
        self.conv = conv(16, n_classes)

    def forward(self, x, edge_index):
        return self.conv(self.embedding.weight[: len(x)], edge_index)


class ScaledParameter(DenseConv):
    def __init__(self, a, b):
        nn.Module.__init__(self)
        self.weight = nn.Parameter(torch.randn(a, b)) * 0.1


def gin_with_batch_norm(a, b):
    return gnn.GINConv(nn.Sequential(nn.Linear(a, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, b)))


def summing_conv(a, b):
    return gnn.GCNConv(a, b, normalize=False)


def stack(**options):
    return lambda n_features, n_classes: Stack(n_features, n_classes, **options)


def built_in(kind, layers, **options):
    return lambda n_features, n_classes: kind(n_features, 32, layers, n_classes, **options)


def with_options(kind, **options):
    return lambda n_features, n_classes: kind(n_features, n_classes, **options)


def sequential(n_features, n_classes):
    layers = [(gnn.GCNConv(n_features, 16), "x, edge_index -> x"), nn.ReLU(), nn.Dropout(0.3)]
    return gnn.Sequential("x, edge_index", [*layers, (gnn.SAGEConv(16, n_classes), "x, edge_index -> x")])


def zero_last_layer(convs):
    convs[-1].lin.weight.zero_()


SOUND = {
    "gcn": stack(),
    "gcn of 4 layers": stack(layers=4, hidden=32),
    "log_softmax": TakesData,
    "tanh": stack(layers=3, activation=torch.tanh),
    "cached": stack(conv=lambda a, b: gnn.GCNConv(a, b, cached=True)),
    "lazy": stack(conv=lambda a, b: gnn.SAGEConv(-1, b)),
    "sgc": lambda a, b: gnn.SGConv(a, b, K=2, cached=True),
    "sparse": stack(conv=SparseConv),
    "sparse of 3 layers": stack(conv=SparseConv, layers=3),
    "dense": stack(conv=DenseConv),
    "index_add": stack(conv=IndexAddConv),
    "keeps its matrix": stack(conv=KeepsItsMatrix),
    "bare products": BareLoop,
    "sequential": sequential,
    "last layer starts at 0": stack(prepare=zero_last_layer),
    "gat": built_in(gnn.GAT, 2, heads=4, dropout=0.5, act="elu"),
    "sage": built_in(gnn.GraphSAGE, 3),
    "gin": stack(conv=lambda a, b: gnn.GINConv(gnn.MLP([a, 32, b], norm=None))),
    "gin with batch norm": built_in(gnn.GIN, 5, norm="batch_norm"),
    "gin with inner batch norm": stack(conv=gin_with_batch_norm, layers=5, hidden=32),
    "jumping knowledge": built_in(gnn.GCN, 16, jk="cat"),
    "pairnorm": stack(layers=12, hidden=32, activation=lambda h: gnn.PairNorm()(h).relu()),
    "appnp": Propagated,
    "gcnii": GCNII,
    "residual": Residual,
    "residual of 32 layers": with_options(Residual, layers=32, norm=nn.LayerNorm),
    "residual with batch norm": with_options(Residual, norm=nn.BatchNorm1d),
    "residual by hand": with_options(Residual, conv=SparseConv),
    "one layer called 4 times": with_options(Residual, layers=4, shared=True),
    "deepgcn": DeepGCN,
    "gates that start at 0": Gated,
}


def scale_weights(factor):
    return lambda convs: [conv.lin.weight.mul_(factor) for conv in convs]


#: Each fault has the kind of finding, the faulty model, and the model after following the advice.
FAULTY = {
    "deep plain gcn": ("over-smoothing", stack(layers=48, hidden=32), stack(layers=2, hidden=32)),
    "deep gat": ("over-smoothing", built_in(gnn.GAT, 32), built_in(gnn.GAT, 32, jk="cat")),
    "deep by hand": ("over-smoothing", stack(layers=32, conv=SparseConv), stack(conv=SparseConv)),
    "no teleport": ("over-smoothing", with_options(Propagated, hops=400, alpha=0), Propagated),
    "log of 0": ("exploding-values", stack(finish=lambda scores: scores.relu().log()), stack()),
    "embedding alone": ("edges-ignored", EmbeddingAlone, with_options(EmbeddingAlone, conv=gnn.GCNConv)),
    "scaled parameter": ("unregistered-parameters", stack(conv=ScaledParameter), stack(conv=DenseConv)),
    "many bare products": ("over-smoothing", with_options(BareLoop, hops=400), BareLoop),
    "deep and narrow": (
        "vanishing-gradients",
        stack(layers=32),
        with_options(Residual, layers=32, norm=nn.LayerNorm),
    ),
    "sigmoids": ("vanishing-gradients", stack(layers=8, activation=torch.sigmoid), stack(layers=3)),
    "tiny weights": ("vanishing-gradients", stack(layers=4, prepare=scale_weights(0.01)), stack(layers=4)),
    "detached": ("vanishing-gradients", stack(activation=lambda h: h.relu().detach()), stack()),
    "sums": ("exploding-values", stack(layers=10, conv=summing_conv), stack(layers=4)),
    "huge weights": ("exploding-values", stack(layers=4, prepare=scale_weights(50)), stack(layers=4)),
    "log of a negative": ("exploding-values", stack(activation=torch.log), stack()),
    "root of 0": ("exploding-values", stack(activation=lambda h: (h * (h > 0)).sqrt()), stack()),
    "negative bias": (
        "dead-units",
        stack(prepare=lambda convs: convs[0].bias.fill_(-10)),
        stack(prepare=lambda convs: convs[0].bias.fill_(-10), activation=F.leaky_relu),
    ),
    "all weights 0": ("dead-units", stack(prepare=scale_weights(0)), stack()),
    "one bias": ("one-class", stack(prepare=lambda convs: convs[-1].bias[1].fill_(20)), stack()),
    "forgets the edges": ("edges-ignored", stack(conv=ForgetsEdges), stack(conv=SparseConv)),
    "discards its messages": ("edges-ignored", stack(conv=DiscardsMessages), stack()),
    "softmax": (
        "softmax-output",
        stack(finish=lambda scores: scores.softmax(dim=1)),
        stack(finish=lambda scores: scores.log_softmax(dim=1)),
    ),
    "dropout always on": ("random-in-eval", stack(passes_mode=False), stack()),
    "plain list": ("unregistered-parameters", stack(container=list), stack(container=nn.ModuleList)),
    "plain tensor": ("unregistered-parameters", stack(conv=WeightIsATensor), stack(conv=DenseConv)),
}


def build(make, data, seed=0):
    torch.manual_seed(seed)
    return make(data.num_features, int(data.y.max()) + 1)
