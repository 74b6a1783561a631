"""Layers as students write them: right ones, and wrong ones with the kinds of finding that they must get."""

from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as gnn
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops, degree, scatter, to_dense_adj, to_undirected

RIGHT = {}
WRONG = {}


def right(layer):
    RIGHT[layer.__name__] = layer
    return layer


def wrong(*kinds):
    def register(layer):
        WRONG[layer.__name__] = (layer, set(kinds))
        return layer

    return register


def with_loops(edge_index, x):
    return add_self_loops(edge_index, num_nodes=len(x))[0]


def dense(edge_index, x):
    a = x.new_zeros(len(x), len(x))
    a[edge_index[1], edge_index[0]] = 1
    return a


def normalise(a):
    a = a + torch.eye(len(a))
    scale = a.sum(dim=1).rsqrt()
    return scale[:, None] * a * scale


def a_hat(edge_index, x):
    return normalise(dense(edge_index, x))


class Base(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.lin = nn.Linear(n_in, n_out, bias=False)


class EdgeList(Base):
    """A layer over the edge list, with a switch for each of the usual mistakes."""

    def __init__(
        self,
        n_in,
        n_out,
        *,
        powers=(0.5, 0.5),
        loops=True,
        degree_loops=None,
        reverse=False,
        overwrite=False,
        guard=True,
        activation=None,
        bias=True,
    ):
        super().__init__(n_in, n_out)
        self.bias = nn.Parameter(torch.randn(n_out)) if bias else 0
        self.powers, self.loops, self.reverse, self.overwrite = powers, loops, reverse, overwrite
        self.degree_loops = loops if degree_loops is None else degree_loops
        self.guard = guard
        self.activation = activation or nn.Identity()

    def forward(self, x, edge_index):
        if self.reverse:
            edge_index = edge_index.flip(0)
        degrees = degree(edge_index[1], len(x)) + self.degree_loops
        src, dst = with_loops(edge_index, x) if self.loops else edge_index
        norm = degrees[dst] ** -self.powers[0] * degrees[src] ** -self.powers[1]
        if self.guard:
            norm = norm.nan_to_num(posinf=0)
        messages = norm[:, None] * self.lin(x)[src]
        out = messages.new_zeros(len(x), messages.shape[1])
        if self.overwrite:
            out[dst] += messages
        else:
            out.index_add_(0, dst, messages)
        return self.activation(out + self.bias)


# Right layers

ACTIVATIONS = {
    "none": None,
    "relu": F.relu,
    "tanh": torch.tanh,
    "elu": F.elu,
    "selu": F.selu,
    "sigmoid": torch.sigmoid,
    "leaky_relu": F.leaky_relu,
    "gelu": F.gelu,
    "softplus": F.softplus,
    "relu6": F.relu6,
    "log_softmax": partial(F.log_softmax, dim=1),
}
RIGHT |= {f"index_add, {name}": partial(EdgeList, activation=each) for name, each in ACTIVATIONS.items()}
RIGHT |= {
    "no bias": partial(EdgeList, bias=False),
    "PReLU": lambda n_in, n_out: EdgeList(n_in, n_out, activation=nn.PReLU(n_out)),
    "LayerNorm": lambda n_in, n_out: EdgeList(n_in, n_out, activation=nn.LayerNorm(n_out)),
    "BatchNorm": lambda n_in, n_out: EdgeList(n_in, n_out, activation=nn.BatchNorm1d(n_out)),
    "GCNConv": gnn.GCNConv,
    "GCNConv, cached": partial(gnn.GCNConv, cached=True),
    "GCNConv, lazy": lambda n_in, n_out: gnn.GCNConv(-1, n_out),
    "GCNConv, float64": lambda n_in, n_out: gnn.GCNConv(n_in, n_out).double(),
    "DenseGCNConv": gnn.DenseGCNConv,
    "SGConv": gnn.SGConv,
    "gnn.Sequential": lambda n_in, n_out: gnn.Sequential(
        "x, edge_index", [(gnn.GCNConv(n_in, n_out), "x, edge_index -> x"), nn.ReLU(inplace=True)]
    ),
}


@right
class Tutorial(gnn.MessagePassing):
    """Its bias is inside the linear map, before the aggregation."""

    def __init__(self, n_in, n_out):
        super().__init__(aggr="add")
        self.lin = nn.Linear(n_in, n_out)

    def forward(self, x, edge_index):
        edge_index = with_loops(edge_index, x)
        row, col = edge_index
        scale = degree(col, len(x)).pow(-0.5)
        return self.propagate(edge_index, x=self.lin(x), norm=scale[row] * scale[col])

    def message(self, x_j, norm):
        return norm.view(-1, 1) * x_j


@right
class TwoBiases(Tutorial):
    def __init__(self, n_in, n_out):
        super().__init__(n_in, n_out)
        self.bias = nn.Parameter(torch.ones(1, n_out))

    def forward(self, x, edge_index):
        return torch.tanh(super().forward(x, edge_index) + self.bias)


@right
class SoftmaxAfterInnerBias(Tutorial):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).log_softmax(dim=1)


@right
class SubtractsItsBias(EdgeList):
    def forward(self, x, edge_index):
        return (a_hat(edge_index, x) @ (self.lin(x) - self.bias)).relu()


@right
class AggregatesFirst(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.lin = nn.LazyLinear(n_out)

    def forward(self, x, edge_index):
        return self.lin(a_hat(edge_index, x) @ x).relu()


@right
class ZeroWeights(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.w = nn.Parameter(torch.zeros(n_in, n_out))

    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ x @ self.w


@right
class OnesTransposed(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.w = nn.Parameter(torch.ones(n_out, n_in, dtype=torch.float64))

    def forward(self, x, edge_index):
        return torch.einsum("ij,jf,of->io", a_hat(edge_index, x), x, self.w)


@right
class SparseProduct(Base):
    def forward(self, x, edge_index):
        edge_index, weights = gcn_norm(edge_index, num_nodes=len(x))
        matrix = torch.sparse_coo_tensor(edge_index.flip(0), weights, (len(x), len(x)))
        return torch.sparse.mm(matrix, self.lin(x))


@right
class OutDegrees(Base):
    def forward(self, x, edge_index):
        src, dst = with_loops(edge_index, x)
        scale = (torch.bincount(src) + 1e-6).rsqrt()[:, None]
        return scale * scatter((scale * self.lin(x))[src], dst, dim_size=len(x))


@right
class PythonLoop(Base):
    def forward(self, x, edge_index):
        h = self.lin(x)
        neighbours = [[i, *edge_index[0, edge_index[1] == i].tolist()] for i in range(len(x))]
        rows = [sum(h[j] / (len(own) * len(neighbours[j])) ** 0.5 for j in own) for own in neighbours]
        return torch.stack(rows)


@right
class WithDropout(Base):
    def forward(self, x, edge_index):
        print("A line for debugging")
        return a_hat(edge_index, x) @ self.lin(F.dropout(x, 0.9, self.training))


@right
class CachesItsMatrix(Base):
    cached = None

    def forward(self, x, edge_index):
        if self.cached is None:
            self.cached = a_hat(edge_index, x)
        return self.cached @ self.lin(x)


@right
class Symmetrises(Base):
    def forward(self, x, edge_index):
        return a_hat(to_undirected(edge_index), x) @ self.lin(x)


@right
class TakesAdjacency(Base):
    def forward(self, x, adj):
        return normalise(adj) @ self.lin(x)


@right
class TakesAdjacencyFirst(Base):
    def forward(self, A, H):
        return normalise(A.T) @ self.lin(H)


@right
class TakesSparseAdjacency(Base):
    def forward(self, x, adj):
        edge_index, weights = gcn_norm(adj.indices().flip(0), adj.values(), len(x))
        return scatter(weights[:, None] * self.lin(x)[edge_index[0]], edge_index[1])


@right
class TakesABatch(Base):
    def forward(self, node_feats, adj_matrix):
        return torch.bmm(torch.stack([normalise(a) for a in adj_matrix]), self.lin(node_feats))


@right
class CallsItsEdgesAdj(Base):
    def forward(self, x, adj):
        return a_hat(adj, x) @ self.lin(x)


@right
class TakesData(Base):
    def forward(self, data):
        data.x = self.lin(data.x)
        return a_hat(data.edge_index, data.x) @ data.x


@right
class TakesEdgesFirst(Base):
    def forward(self, edge_index, x):
        return a_hat(edge_index, x) @ self.lin(x)


@right
class TakesBothEnds(Base):
    def forward(self, h, src, dst, num_nodes):
        return a_hat(torch.stack([src, dst]), h[:num_nodes]) @ self.lin(h)


@right
class NeedsEdgeWeights(Base):
    def forward(self, x, edge_index, edge_weight):
        a = to_dense_adj(edge_index, edge_attr=edge_weight, max_num_nodes=len(x))[0].T
        return normalise(a) @ self.lin(x)


@right
class Pygcn(Base):
    def forward(self, input, adj):
        return torch.spmm(adj, self.lin(input))


@right
class NamesSayNothing(Base):
    def forward(self, a, b):
        return normalise(b) @ self.lin(a)


@right
class NamesSayNothingGraphFirst(Base):
    def forward(self, a, b):
        return normalise(a) @ self.lin(b)


@right
class NamesSayNothingEdgeList(Base):
    def forward(self, m, n):
        return a_hat(n, m) @ self.lin(m)


@right
class ReturnsItsMatrixToo(Base):
    def forward(self, x, adj):
        return normalise(adj) @ self.lin(x), adj


@right
class BoundsItsWeights(Base):
    def forward(self, x, adj):
        return (normalise(adj) @ x @ self.lin.weight.tanh().T).relu()


@right
class AddsIdentityToItsWeights(Base):
    def forward(self, x, adj):
        weight = self.lin.weight + torch.eye(*self.lin.weight.shape)
        return (normalise(adj) @ x @ weight.T).relu()


@right
class ScalesEachFeature(Base):
    def forward(self, x, adj):
        return self.lin(normalise(adj) @ x * torch.arange(1, x.shape[1] + 1)).tanh()


class AfterTheSum(nn.Module):
    """Computes after(before(ÂX) W + b)."""

    def __init__(self, n_in, n_out, *, before=None, after=None):
        super().__init__()
        self.lin = nn.Linear(n_in, n_out)
        self.before = before or nn.Identity()
        self.after = after or nn.Identity()

    def forward(self, x, adj):
        return self.after(self.lin(self.before(normalise(adj) @ x)))


RIGHT |= {f"W last, {name}": partial(AfterTheSum, after=each) for name, each in ACTIVATIONS.items()}
RIGHT |= {
    "W last, softmax": partial(AfterTheSum, after=nn.Softmax(dim=1)),
    "W last, LayerNorm": lambda n_in, n_out: AfterTheSum(n_in, n_out, after=nn.LayerNorm(n_out)),
    "W last, unit length": partial(AfterTheSum, after=F.normalize),
    "BatchNorm before W": lambda n_in, n_out: AfterTheSum(n_in, n_out, before=nn.BatchNorm1d(n_in)),
    "two matrices": lambda n_in, n_out: AfterTheSum(n_in, n_out, after=nn.Linear(n_out, n_out)),
    "MLP": lambda n_in, n_out: AfterTheSum(n_in, 16, after=nn.Sequential(nn.ReLU(), nn.Linear(16, n_out))),
}


# Wrong layers

SUM, OTHER, NO_LOOPS = "not-normalised", "other-normalisation", "no-self-loops"
DEGREES, REVERSED, OVERWRITTEN = "degrees-without-loops", "reversed-edges", "messages-overwritten"
NAN = "nan-on-isolated-node"
SWITCHES = {
    "sum": ({"powers": (0, 0)}, {SUM}),
    "row": ({"powers": (1, 0)}, {OTHER}),
    "col": ({"powers": (0, 1)}, {OTHER}),
    "both": ({"powers": (1, 1)}, {OTHER}),
    "one root": ({"powers": (0.5, 0)}, {"wrong-degree-power"}),
    "multiplies": ({"powers": (-0.5, -0.5)}, {"wrong-degree-power"}),
    "no loops": ({"loops": False}, {NO_LOOPS}),
    "loops only in degrees": ({"loops": False, "degree_loops": 1}, {NO_LOOPS}),
    "degrees first": ({"degree_loops": 0}, {DEGREES}),
    "degrees first, unguarded": ({"degree_loops": 0, "guard": False, "activation": None}, {DEGREES, NAN}),
    "degrees plus one": ({"degree_loops": 2}, {"wrong-self-loops"}),
    "reversed": ({"reverse": True}, {REVERSED}),
    "overwritten": ({"overwrite": True}, {OVERWRITTEN}),
    "sum, no loops": ({"powers": (0, 0), "loops": False}, {SUM, NO_LOOPS}),
    "sum, overwritten": ({"powers": (0, 0), "overwrite": True}, {SUM, OVERWRITTEN}),
    "reversed, row": ({"reverse": True, "powers": (1, 0)}, {REVERSED, OTHER}),
    "four at once": (
        {"powers": (0, 0), "loops": False, "reverse": True, "overwrite": True},
        {SUM, NO_LOOPS, REVERSED, OVERWRITTEN},
    ),
}
WRONG |= {name: (partial(EdgeList, **options), kinds) for name, (options, kinds) in SWITCHES.items()}
WRONG |= {
    "GCNConv, not normalised": (partial(gnn.GCNConv, normalize=False), {SUM, NO_LOOPS}),
    "GCNConv, against the flow": (partial(gnn.GCNConv, flow="target_to_source"), {REVERSED}),
    "GCNConv, with a maximum": (partial(gnn.GCNConv, aggr="max"), {"wrong-output"}),
    "GCNConv, with a mean": (partial(gnn.GCNConv, aggr="mean"), {"wrong-degree-power"}),
    "SAGEConv": (gnn.SAGEConv, {"wrong-output"}),
    "GATConv": (gnn.GATConv, {"wrong-output"}),
    "two hops": (partial(gnn.SGConv, K=2), {"wrong-output"}),
    "softmax over nodes": (partial(EdgeList, activation=nn.Softmax(dim=0)), {"wrong-output"}),
    "nn.Linear": (nn.Linear, {"edges-ignored"}),
}


@wrong(NO_LOOPS, NAN)
class DividesByZero(Base):
    def forward(self, x, edge_index):
        a = dense(edge_index, x)
        scale = a.sum(dim=1).rsqrt()
        return (scale[:, None] * a * scale) @ self.lin(x)


@wrong(OTHER, NO_LOOPS)
class MeanOfNeighbours(Base):
    def forward(self, x, edge_index):
        return scatter(self.lin(x)[edge_index[0]], edge_index[1], dim_size=len(x), reduce="mean")


@wrong(DEGREES)
class AddsItselfAfterwards(Base):
    def forward(self, x, adj):
        scale = adj.sum(dim=1).clamp(min=1).rsqrt()
        return (scale[:, None] * adj * scale + torch.eye(len(x))) @ self.lin(x)


@wrong("wrong-self-loops")
class LoopsTwice(Base):
    def forward(self, x, adj):
        return normalise(adj + torch.eye(len(x))) @ self.lin(x)


@wrong(OVERWRITTEN)
class OverwritesNeighbours(Base):
    def forward(self, x, edge_index):
        src, dst = edge_index
        scale = (degree(dst, len(x)) + 1).rsqrt()[:, None]
        h = scale * self.lin(x)
        out = h.clone()
        out[dst] += h[src]
        return scale * out


@wrong(OVERWRITTEN)
class KeepsTheFirstMessage(Base):
    def forward(self, x, edge_index):
        edge_index, weights = gcn_norm(edge_index, num_nodes=len(x))
        h = self.lin(x)
        rows = {}
        for (src, dst), weight in zip(edge_index.T.tolist(), weights, strict=True):
            rows.setdefault(dst, weight * h[src])
        return torch.stack([rows[node] for node in range(len(x))])


@wrong(REVERSED)
class FillsItsMatrixTransposed(Base):
    def forward(self, x, edge_index):
        return normalise(to_dense_adj(edge_index, max_num_nodes=len(x))[0]) @ self.lin(x)


@wrong("activation-too-early")
class ActivatesFirst(Base):
    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ self.lin(x).relu()


@wrong("activation-too-early")
class AppliesTanhFirst(Base):
    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ self.lin(x).tanh()


EARLY, FACTOR = "activation-too-early", "constant-factor"
WRONG |= {
    f"{name} before W": (partial(AfterTheSum, before=each), {EARLY})
    for name, each in ACTIVATIONS.items()
    if each
}
WRONG |= {
    "LayerNorm before W": (lambda n_in, n_out: AfterTheSum(n_in, n_out, before=nn.LayerNorm(n_in)), {EARLY}),
    "relu before and after W": (partial(AfterTheSum, before=F.relu, after=F.relu), {EARLY}),
    "tanh before W, softmax after": (partial(AfterTheSum, before=F.tanh, after=nn.Softmax(dim=1)), {EARLY}),
}


@wrong(EARLY)
class ActivatesItsInput(Base):
    def forward(self, x, adj):
        return normalise(adj) @ self.lin(x.relu())


@wrong(EARLY, SUM, NO_LOOPS)
class ActivatesASumBeforeW(Base):
    def forward(self, x, edge_index):
        return self.lin((dense(edge_index, x) @ x).relu())


@wrong(EARLY, SUM)
class SumsItsTanh(Base):
    def forward(self, x, adj):
        return (adj + torch.eye(len(x))) @ self.lin(x).tanh()


@wrong(EARLY, OTHER, NO_LOOPS)
class MeanOfActivatedNeighbours(Base):
    def forward(self, x, edge_index):
        return scatter(self.lin(x).relu()[edge_index[0]], edge_index[1], dim_size=len(x), reduce="mean")


@wrong(OTHER, FACTOR)
class HalvesTheInverseDegree(Base):
    def __init__(self, n_in, n_out):
        super().__init__(n_in, n_out)
        self.unused = nn.Parameter(torch.zeros(n_out))

    def forward(self, x, adj):
        a = adj + torch.eye(len(x))
        scale = a.sum(dim=1) ** -1 / 2
        return (scale[:, None] * a * scale) @ self.lin(x)


@wrong(OTHER, FACTOR)
class HalvesTheMean(Base):
    def forward(self, x, adj):
        a = adj + torch.eye(len(x))
        return a / a.sum(dim=1, keepdim=True) @ self.lin(x) / 2


@wrong(SUM, "edges-doubled")
class SumsReversedEdgesToo(Base):
    def forward(self, x, adj):
        return (adj + adj.T + torch.eye(len(x))) @ self.lin(x)


@wrong("exception")
class NamesSayNothingAndFails(Base):
    def forward(self, a, b):
        return normalise(b) @ self.linear(a)


@wrong("edges-doubled")
class AddsReversedEdges(Base):
    def forward(self, x, adj):
        return normalise(adj + adj.T) @ self.lin(x)


@wrong("neighbours-ignored")
class SendsTheReceiversFeatures(Tutorial):
    def message(self, x_i, norm):
        return norm.view(-1, 1) * x_i


@wrong("constant-factor")
class Doubles(Base):
    def forward(self, x, edge_index):
        return 2 * a_hat(edge_index, x) @ self.lin(x)


@wrong("wrong-bias")
class BiasInEachMessage(EdgeList):
    def forward(self, x, edge_index):
        (src, dst), weights = gcn_norm(edge_index, num_nodes=len(x))
        return scatter(weights[:, None] * self.lin(x)[src] + self.bias, dst)


@wrong("wrong-edge-weights")
class CountsEdgesNotWeights(Base):
    def forward(self, x, adj):
        a = adj + torch.eye(len(x))
        scale = (a > 0).sum(dim=1).rsqrt()
        return (scale[:, None] * a * scale) @ self.lin(x)


@wrong("edges-ignored")
class ForgetsToPropagate(Base):
    def forward(self, x, edge_index):
        a_hat(edge_index, x) @ x
        return self.lin(x).relu()


@wrong("features-ignored")
class DropsTheSum(Base):
    def forward(self, x, edge_index):
        h = self.lin(x)
        out = torch.zeros_like(h)
        out.index_add(0, edge_index[1], h[edge_index[0]])
        return out


@wrong("not-finite")
class PowerOfTheWholeMatrix(Base):
    def forward(self, x, adj):
        a = adj + torch.eye(len(x))
        d = torch.diag(a.sum(dim=1)) ** -0.5
        return d @ a @ d @ self.lin(x)


@wrong("wrong-on-isolated-node")
class CountsNodesByEdges(Base):
    def forward(self, x, edge_index):
        (src, dst), weights = gcn_norm(edge_index)
        return scatter(weights[:, None] * self.lin(x)[src], dst, dim_size=len(x))


@wrong("exception")
class MatrixTooSmall(Base):
    def forward(self, x, edge_index):
        return normalise(to_dense_adj(edge_index)[0].T) @ self.lin(x)


@wrong("depends-on-node-order")
class UsesOnlyEarlierNodes(Base):
    def forward(self, x, edge_index):
        return a_hat(edge_index, x).tril() @ self.lin(x)


@wrong("depends-on-edge-order")
class AssumesSortedEdges(Base):
    def forward(self, x, edge_index):
        counts = torch.bincount(edge_index[0], minlength=len(x))
        senders = torch.arange(len(x)).repeat_interleave(counts)
        return a_hat(torch.stack([senders, edge_index[1]]), x) @ self.lin(x)


@wrong("no-gradient")
class Detaches(Base):
    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ x @ self.lin.weight.data.T


@wrong("no-gradient")
class DetachesItsInput(Base):
    def forward(self, x, edge_index):
        return self.lin(torch.from_numpy(np.asarray(a_hat(edge_index, x)) @ x.detach().numpy()))


@wrong("no-gradient")
class PlainTensor(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.w = torch.randn(n_in, n_out, requires_grad=True)

    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ x @ self.w


@wrong("no-gradient")
class PlainList(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.layers = [nn.Linear(n_in, n_out)]

    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ self.layers[0](x)


@wrong("no-gradient")
class NewLinearEachCall(nn.Module):
    def __init__(self, n_in, n_out):
        super().__init__()
        self.sizes = (n_in, n_out)

    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ nn.Linear(*self.sizes)(x)


@wrong("no-gradient", SUM)
class ResetsEachCall(Base):
    def forward(self, x, edge_index):
        self.lin.reset_parameters()
        return (dense(edge_index, x) + torch.eye(len(x))) @ self.lin(x)


@wrong("uninitialised-weights")
class NeverInitialised(ZeroWeights):
    def __init__(self, n_in, n_out):
        super().__init__(n_in, n_out)
        self.w = nn.Parameter(torch.FloatTensor(n_in, n_out))


@wrong("random-in-eval")
class AlwaysDropsOut(Base):
    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ self.lin(F.dropout(x, 0.5))


@wrong("second-call-differs")
class AddsLoopsInPlace(Base):
    def forward(self, x, adj):
        adj += torch.eye(len(x))
        scale = adj.sum(dim=1).rsqrt()
        return (scale[:, None] * adj * scale) @ self.lin(x)


@wrong("wrong-shape")
class ForgetsItsWeights(Base):
    def forward(self, x, edge_index):
        return a_hat(edge_index, x) @ x


@wrong("wrong-shape")
class ReturnsNothing(Base):
    def forward(self, x, edge_index):
        self.lin(x)


@wrong("exception")
class WrongWidth(Base):
    def forward(self, x, edge_index):
        return torch.zeros_like(x).index_add(0, edge_index[1], self.lin(x)[edge_index[0]])


@wrong("exception")
class SkipsSuperInit(nn.Module):
    def __init__(self, n_in, n_out):
        self.lin = nn.Linear(n_in, n_out)


@wrong("exception")
class BreaksBackward(Base):
    def forward(self, x, edge_index):
        return (a_hat(edge_index, x) @ self.lin(x)).sigmoid().mul_(1)


@wrong("exception")
class FailsInTraining(Base):
    def forward(self, x, edge_index):
        if self.training:
            x = self.dropout(x)
        return a_hat(edge_index, x) @ self.lin(x)


@wrong(SUM)
class WrongOnlyWhenItWidens(Base):
    def forward(self, x, edge_index):
        if self.lin.in_features > self.lin.out_features:
            return a_hat(edge_index, x) @ self.lin(x)
        return self.lin(dense(edge_index, x) @ x + x)
