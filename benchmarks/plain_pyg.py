"""Every model and task in plain PyG, as tutorials write it. These are the baselines of ``models.py``.

They take the widths, the dropout and the optimiser's settings from a `Setup`, and the data and the split from
our task. After every step they record the loss and the metric of the training and validation items, as our
trainer does. Nothing is cached: the features are dense, and the edges are a list.
"""

from collections.abc import Callable
from itertools import pairwise

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric import nn as gnn
from torch_geometric.data import Batch, Data
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_remaining_self_loops, negative_sampling

from gcn_core.graphs.graph import Role
from gcn_core.graphs.pyg import to_data
from gcn_core.learning.pyg_equivalents import GAT_HEADS, GCNII_LAMBDA
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.remedies import INITIAL_SHARE

ROLES = (Role.TRAIN, Role.VALIDATION, Role.TEST)


class Dense(nn.Linear):
    """A dense layer that is called as a graph layer is."""

    def forward(self, x: Tensor, *_edges: Tensor) -> Tensor:
        """Return X W + b."""
        return super().forward(x)


class SingleParameter(gnn.GCNConv):
    """The layer (I + S) H W, where S is the normalised adjacency matrix without self-loops."""

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        """Return the neighbours' term plus the node's own."""
        return super().forward(x, edge_index) + self.lin(x)


def make_layer(setup: Setup, size_in: int, size_out: int, k: int) -> nn.Module:
    """Return layer k of the model, counted from 1."""
    bias = not setup.plain_glorot
    heads = 1 if k == setup.layers else GAT_HEADS
    constructors: dict[str, Callable[[], nn.Module]] = {
        "mlp": lambda: Dense(size_in, size_out, bias),
        "gnn": lambda: gnn.GCNConv(size_in, size_out, normalize=False, bias=False),
        "gcn": lambda: gnn.GCNConv(size_in, size_out, bias=bias),
        "gat": lambda: gnn.GATConv(size_in, size_out // heads, heads, dropout=setup.dropout, bias=bias),
        "sage": lambda: gnn.SAGEConv(size_in, size_out, bias=bias),
        "gin": lambda: gnn.GINConv(
            nn.Sequential(nn.Linear(size_in, size_out), nn.ReLU(), nn.Linear(size_out, size_out))
        ),
        "gcnii": lambda: gnn.GCN2Conv(size_in, INITIAL_SHARE, GCNII_LAMBDA, layer=k),
        "chebyshev3": lambda: gnn.ChebConv(size_in, size_out, K=4, bias=bias),
        "chebyshev2": lambda: gnn.ChebConv(size_in, size_out, K=3, bias=bias),
        "first-order": lambda: gnn.GraphConv(size_in, size_out, bias=bias),
        "single": lambda: SingleParameter(size_in, size_out, add_self_loops=False, bias=bias),
        "sgc": lambda: gnn.SGConv(size_in, size_out, K=setup.layers, cached=True),
    }
    return constructors[setup.model]()


class Net(nn.Module):
    """A stack of the model's layers, with dense layers before and after them if the setup has those."""

    def __init__(self, setup: Setup, n_features: int, n_outputs: int) -> None:
        super().__init__()
        self.setup = setup
        widths = setup.widths(n_features, n_outputs)
        if setup.architecture.is_linear:
            widths = widths[:2]
        self.stem = nn.Linear(n_features, setup.hidden) if setup.has_stem else None
        self.layers = nn.ModuleList(
            make_layer(setup, *sizes, k) for k, sizes in enumerate(pairwise(widths), start=1)
        )
        self.head = nn.Linear(widths[-1], n_outputs) if setup.has_head else None
        self.activate = getattr(functional, setup.activation, nn.Identity())

    def forward(self, data: Data) -> Tensor:
        """Return the outputs of the nodes, or those of the molecules if the setup pools."""
        edges = [data.edge_index] if data.edge_weight is None else [data.edge_index, data.edge_weight]
        h = data.x
        if self.stem is not None:
            h = self.activate(self.stem(self.dropout(h)))
            edges.insert(0, h)
        for layer in self.layers:
            h = layer(self.dropout(h), *edges)
            if self.head is not None or layer is not self.layers[-1]:
                h = self.activate(h)
        if self.setup.pooling:
            pool = gnn.global_add_pool if self.setup.pooling == "sum" else gnn.global_mean_pool
            h = pool(h, data.batch)
        return h if self.head is None else self.head(self.dropout(h))

    def dropout(self, h: Tensor) -> Tensor:
        """Apply the setup's dropout, if it has any."""
        return functional.dropout(h, self.setup.dropout, self.training) if self.setup.dropout else h

    def optimiser(self) -> torch.optim.Adam:
        """Return Adam, with the setup's weight decay for the outer layers and for the inner ones."""
        outer = nn.ModuleList(filter(None, [self.stem or self.layers[0], self.head]))
        inner = self.layers if self.stem else self.layers[1:]
        groups = [
            {"params": outer.parameters(), "weight_decay": self.setup.weight_decay},
            {"params": inner.parameters(), "weight_decay": self.setup.inner_decay},
        ]
        return torch.optim.Adam(groups, self.setup.learning_rate)


def graph_data(task: Task, setup: Setup) -> Data:
    """Return the task's graph with the edges and the features that the model's PyG layer takes."""
    x = torch.tensor(task.graph.inputs.toarray(), dtype=torch.float32)
    data = Data(x=x, edge_index=to_data(task.graph).edge_index)
    if setup.normalise_features:
        data.x = functional.normalize(data.x, p=1, dim=1)
    if setup.model == "gnn":
        data.edge_index, _weights = add_remaining_self_loops(data.edge_index, num_nodes=data.num_nodes)
    if setup.model == "first-order":
        data.edge_index, data.edge_weight = gcn_norm(data.edge_index, None, len(data.x), add_self_loops=False)
    return data


class Baseline:
    """Trains a `Net` to classify nodes. The constructor loads the data, and so is not timed."""

    def __init__(self, task: Task, setup: Setup, device: torch.device) -> None:
        self.task = task
        self.device = device
        self.data = graph_data(task, setup).to(device)
        self.items = {role: torch.tensor(task.items(role), device=device) for role in ROLES}
        self.labels = {role: torch.tensor(task.labels[task.items(role)], device=device) for role in ROLES}

    def train(self, setup: Setup, seed: int, curves: bool = True) -> float:
        """Train a new model, and return its test metric."""
        torch.manual_seed(seed)
        model = Net(setup, self.data.num_features, self.task.n_outputs).to(self.device)
        optimiser = model.optimiser()
        history = []
        for _step in range(setup.steps):
            optimiser.zero_grad()
            self.training_loss(model.train()).backward()
            optimiser.step()
            if curves:
                with torch.no_grad():
                    history.append(self.evaluate(model.eval(), Role.TRAIN, Role.VALIDATION))
        with torch.no_grad():
            [(_loss, test_metric)] = self.evaluate(model.eval(), Role.TEST)
        return test_metric

    def training_loss(self, model: Net) -> Tensor:
        """Make the forward pass of one step."""
        return functional.cross_entropy(model(self.data)[self.items[Role.TRAIN]], self.labels[Role.TRAIN])

    def evaluate(self, model: Net, *roles: Role) -> list[tuple[float, float]]:
        """Return the loss and the metric of each role's items."""
        outputs = model(self.data)
        return [self.measure(outputs[self.items[role]], self.labels[role]) for role in roles]

    def measure(self, scores: Tensor, labels: Tensor) -> tuple[float, float]:
        """Return the loss and the accuracy."""
        accuracy = (scores.argmax(dim=1) == labels).float().mean()
        return float(functional.cross_entropy(scores, labels)), float(accuracy)


class LinkBaseline(Baseline):
    """The graph auto-encoder as in PyG's example of link prediction, with new non-edges in each step."""

    def __init__(self, task: Links, setup: Setup, device: torch.device) -> None:
        super().__init__(task, setup, device)
        self.pairs = {role: torch.tensor(task.pairs[task.items(role)].T, device=device) for role in ROLES}
        self.edges = self.pairs[Role.TRAIN][:, self.labels[Role.TRAIN] == 1]

    def training_loss(self, model: Net) -> Tensor:
        """Make the forward pass of one step."""
        z = model(self.data)
        non_edges = negative_sampling(self.data.edge_index, len(z), self.edges.shape[1])
        senders, receivers = torch.cat([self.edges, non_edges], dim=1)
        labels = torch.cat([z.new_ones(self.edges.shape[1]), z.new_zeros(non_edges.shape[1])])
        return functional.binary_cross_entropy_with_logits((z[senders] * z[receivers]).sum(dim=-1), labels)

    def evaluate(self, model: Net, *roles: Role) -> list[tuple[float, float]]:
        """Return the loss and the AUC of each role's pairs."""
        z = model(self.data)
        results = []
        for role in roles:
            senders, receivers = self.pairs[role]
            results.append(self.measure((z[senders] * z[receivers]).sum(dim=-1), self.labels[role]))
        return results

    def measure(self, scores: Tensor, labels: Tensor) -> tuple[float, float]:
        """Return the loss and the AUC."""
        loss = functional.binary_cross_entropy_with_logits(scores, labels.float())
        return float(loss), float(roc_auc_score(labels.cpu(), scores.cpu()))


class MoleculeBaseline(Baseline):
    """Classifies molecules in one batch for each role. The batches are built once, and not by a loader."""

    def __init__(self, task: Molecules, setup: Setup, device: torch.device) -> None:
        super().__init__(task, setup, device)
        owner = torch.tensor(task.molecule_of_node, device=device)
        self.batches = {
            role: Batch.from_data_list([self.data.subgraph(owner == item) for item in task.items(role)])
            for role in ROLES
        }

    def training_loss(self, model: Net) -> Tensor:
        """Make the forward pass of one step."""
        return functional.cross_entropy(model(self.batches[Role.TRAIN]), self.labels[Role.TRAIN])

    def evaluate(self, model: Net, *roles: Role) -> list[tuple[float, float]]:
        """Return the loss and the accuracy of each role's molecules."""
        return [self.measure(model(self.batches[role]), self.labels[role]) for role in roles]


def baseline_for(task: Task, setup: Setup, device: torch.device) -> Baseline:
    """Return the baseline for this kind of task."""
    if isinstance(task, Links):
        return LinkBaseline(task, setup, device)
    if isinstance(task, Molecules):
        return MoleculeBaseline(task, setup, device)
    return Baseline(task, setup, device)
