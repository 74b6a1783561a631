"""SGC as its authors train it: Â^K X is computed once, and the steps are those of a logistic regression."""

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array
from gcn_core.learning.fast.network import Network
from gcn_core.learning.fast.receptive_field import Problem
from gcn_core.runtime.scheduler import checkpoint


class PrecomputedFeatures:
    """The forward and backward passes of softmax(S W + b) with S = Â^K X. It is used as `ManualBackward` is.

    Parameters
    ----------
    network
        The network whose parameters are used.
    problem
        The graph's Â and X.
    nodes
        The nodes to score. The first of them are those that enter the loss.
    labels
        The classes of those, of shape (seeds, items).
    """

    def __init__(self, network: Network, problem: Problem, nodes: Array, labels: Tensor) -> None:
        [self._parameters] = network.layers
        rows = smoothed_features(problem.matrix, problem.features, nodes, hops=problem.setup.layers)
        self._features = torch.from_numpy(rows).to(labels.device)  # (nodes, features)
        self._one_hot = torch.nn.functional.one_hot(labels, problem.task.n_outputs).mT.float().contiguous()
        #: The scores (seeds, classes, nodes) of the latest forward pass.
        self._scores = torch.empty(0)

    @torch.inference_mode()
    def forward(self) -> Tensor:
        """Return the class scores of the nodes, of shape (seeds, nodes, classes)."""
        # With the classes of all seeds as its rows, this is a single product of two matrices.
        self._scores = self._parameters["weight"].detach().mT.contiguous() @ self._features.T
        if "bias" in self._parameters:
            self._scores += self._parameters["bias"].detach().mT
        return self._scores.mT

    @torch.inference_mode()
    def backward(self) -> dict[Tensor, Tensor]:
        """Return each parameter's gradient of the mean cross-entropy, at the latest forward pass."""
        n_train = self._one_hot.shape[-1]
        dz = self._scores[..., :n_train].softmax(dim=1).sub_(self._one_hot).div_(n_train)  # (P − Y)ᵀ / n
        gradients = {self._parameters["weight"]: (dz @ self._features[:n_train]).mT}
        if "bias" in self._parameters:
            gradients[self._parameters["bias"]] = dz.sum(dim=-1, keepdim=True).mT
        return gradients


def smoothed_features(a_hat: sp.csr_array, features: sp.csr_array, nodes: Array, hops: int) -> Array:
    """Return the rows of Â^K X for these nodes. Each product has only the rows that the next one reads."""
    blocks = []
    for _hop in range(hops):
        rows = a_hat[nodes]
        nodes = np.unique(rows.indices)
        blocks.append(rows[:, nodes])
    with np.errstate(over="ignore"):  # A model that overflows is reported as diverged.
        h = features[nodes].astype(np.float32).toarray()
        for block in reversed(blocks):
            checkpoint()
            h = block.astype(np.float32) @ h
    return h
