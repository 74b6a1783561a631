"""The tutorial's GCN with its backward pass written out, as in ``maths/backpropagation.py``.

On a graph the size of Cora, autograd's bookkeeping takes as long as the products themselves.
"""

import torch
from torch import Tensor

from gcn_core.learning.fast.field import Field
from gcn_core.learning.fast.network import Network
from gcn_core.learning.models import Model
from gcn_core.learning.products import DenseMatrix
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task


def is_plain(setup: Setup, task: Task) -> bool:
    """Layers ReLU(ÂHW + b) that classify nodes, with nothing random between them."""
    is_bare = setup.remedy == "none" and not (setup.dropout or setup.has_head or setup.has_stem)
    return is_bare and type(setup.kind) is Model and type(task) is Task and setup.activation == "relu"


class PlainPass:
    """``labels`` are (seeds, items), of the field's first items, which enter the loss."""

    def __init__(self, network: Network, field: Field, labels: Tensor, classes: int) -> None:
        self._stack = [
            ({name: p.detach() for name, p in w.items()}, w, a_hat)
            for w, a_hat in zip(network.layers, field.blocks, strict=True)
        ]
        self._features = field.features
        self._y = torch.nn.functional.one_hot(labels, classes).mT.float().contiguous()
        self._outputs: list[Tensor] = []

    @torch.inference_mode()
    def scores(self) -> Tensor:
        self._outputs.clear()
        h = self._features
        for w, _parameters, a_hat in self._stack:
            z = h.times(w["weight"])
            z = z if a_hat is None else a_hat.times(z)
            self._outputs.append(z.add_(w["bias"]) if "bias" in w else z)
            if len(self._outputs) < len(self._stack):
                h = DenseMatrix(z.relu_())
        return z

    @torch.inference_mode()
    def gradients(self) -> dict[Tensor, Tensor]:
        """Of the mean cross-entropy, at the last `scores`."""
        *hidden, scores = self._outputs
        n, found = self._y.shape[-1], {}
        g = torch.zeros_like(scores)
        g[:, :n] = scores[:, :n].mT.softmax(dim=1).sub_(self._y).div_(n).mT  # (P − Y) / n
        for w, parameters, a_hat in reversed(self._stack):
            if "bias" in w:
                found[parameters["bias"]] = g.sum(dim=1, keepdim=True)
            g = g if a_hat is None else a_hat.transposed_times(g)
            h = DenseMatrix(hidden.pop()) if hidden else self._features
            found[parameters["weight"]] = h.transposed_times(g)
            if h is not self._features:
                g = torch.ops.aten.threshold_backward.default(g @ w["weight"].mT, h.values, 0)
        return found
