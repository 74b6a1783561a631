"""A two-layer GCN and its training in plain torch, to be read top to bottom. The recipe is `tutorial`.

The product trains with ``fast/``, which a test holds equal to this, step by step.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.maths.operators import build_operator


class Layer(nn.Module):
    """Â H W + b: W mixes the columns of H, and Â its rows."""

    def __init__(self, size_in: int, size_out: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(size_in, size_out)))
        self.bias = nn.Parameter(torch.zeros(size_out))

    def forward(self, a_hat: Tensor, h: Tensor) -> Tensor:
        """Take H (nodes × size_in) to the layer's output (nodes × size_out)."""
        return a_hat @ (h @ self.weight) + self.bias


class GCN(nn.Module):
    """From features (nodes × features) to scores (nodes × classes)."""

    def __init__(self, n_features: int, n_classes: int, hidden: int = 16) -> None:
        super().__init__()
        self.layers = nn.ModuleList([Layer(n_features, hidden), Layer(hidden, n_classes)])

    def forward(self, a_hat: Tensor, x: Tensor) -> Tensor:
        """Apply both layers, with a ReLU between them."""
        return self.layers[1](a_hat, self.layers[0](a_hat, x).relu())


def fit(model: GCN, graph: Graph, steps: int = 101) -> Iterator[tuple[float, Tensor]]:
    """Before each step, yields the loss and every node's scores."""
    a_hat = torch.tensor(build_operator(graph).matrix.toarray()).float().to_sparse()
    x, labels = torch.tensor(graph.inputs.toarray()).float(), torch.tensor(graph.labels)
    trains = torch.tensor(with_split(graph).split == Role.TRAIN)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(steps):
        scores = model(a_hat, x)  # every node takes part,
        loss = nn.functional.cross_entropy(scores[trains], labels[trains])  # but few labels are seen
        yield loss.item(), scores.detach()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
