"""The tutorial's GCN with its backward pass written out, as in ``maths/backpropagation.py``.

On a graph the size of Cora, autograd's bookkeeping takes as long as the products themselves.
"""

import numpy as np
import torch
from torch import Tensor

from gcn_core.learning.fast.network import Network
from gcn_core.learning.fast.receptive_field import ReceptiveField
from gcn_core.learning.models import Model
from gcn_core.learning.setup import Setup
from gcn_core.learning.sparse_ops import DenseMatrix
from gcn_core.learning.tasks.task import Task

#: Picking rows copies them, which pays only below this share.
_WORTH_PICKING = 0.8


def is_plain(setup: Setup, task: Task) -> bool:
    """Layers ReLU(ÂHW + b) that classify nodes, with nothing random between them."""
    is_bare = setup.remedy == "none" and not (setup.dropout or setup.has_head or setup.has_stem)
    return is_bare and type(setup.architecture) is Model and type(task) is Task and setup.activation == "relu"


class PlainPass:
    """``labels`` are (seeds, items), of the field's first items, which enter the loss.

    The field may also serve validation nodes. The backward pass has only the rows that a gradient reaches.
    """

    def __init__(self, network: Network, field: ReceptiveField, labels: Tensor, classes: int) -> None:
        self._parameters, self._features, self._blocks = network.layers, field.features, field.blocks
        self._weights = [{name: p.detach() for name, p in w.items()} for w in network.layers]
        live = [np.arange(labels.shape[1])]
        for hops, size in enumerate(reversed(field.sizes[:-1]), 1):
            reached = np.flatnonzero(field.to_loss[:size] <= hops)
            live.insert(0, reached if len(reached) < _WORTH_PICKING * size else np.arange(size))
        self._live_blocks = [
            None if a_hat is None else a_hat.part(live[k + 1], live[k])
            for k, a_hat in enumerate(field.blocks)
        ]
        self._live_features = field.features.part(live[field.blocks[0] is None])
        self._live = [torch.tensor(rows, device=labels.device) for rows in live[1:]]
        self._y = torch.nn.functional.one_hot(labels, classes).mT.float().contiguous()
        self._outputs: list[Tensor] = []

    @torch.inference_mode()
    def scores(self) -> Tensor:
        self._outputs.clear()
        for k, (w, a_hat) in enumerate(zip(self._weights, self._blocks, strict=True)):
            h = self._outputs[-1].relu_() if k else None
            if h is not None and a_hat is not None and 2 * a_hat.shape[0] < a_hat.shape[1]:
                z = DenseMatrix(a_hat.times(h)).times(w["weight"])  # (ÂH)W, as ÂH has far fewer rows
            else:
                z = (self._features if h is None else DenseMatrix(h)).times(w["weight"])
                z = z if a_hat is None else a_hat.times(z)
            self._outputs.append(z.add_(w["bias"]) if "bias" in w else z)
        return z

    @torch.inference_mode()
    def gradients(self) -> dict[Tensor, Tensor]:
        """Of the mean cross-entropy, at the last `scores`."""
        *hidden, scores = (
            h if len(rows) == h.shape[1] else h.index_select(1, rows)
            for h, rows in zip(self._outputs, self._live, strict=True)
        )
        g, found = scores.mT.softmax(dim=1).sub_(self._y).div_(scores.shape[1]).mT, {}  # (P − Y) / n
        for k in reversed(range(len(self._blocks))):
            w, a_hat = self._parameters[k], self._live_blocks[k]
            if "bias" in w:
                found[w["bias"]] = g.sum(dim=1, keepdim=True)
            g = g if a_hat is None else a_hat.transposed_times(g)
            h = DenseMatrix(hidden[k - 1]) if k else self._live_features
            found[w["weight"]] = h.transposed_times(g)
            if k:
                g = torch.ops.aten.threshold_backward.default(
                    g.bmm(self._weights[k]["weight"].mT), h.values, 0
                )
        return found
