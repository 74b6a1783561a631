"""The tutorial's GCN with its backward pass written out, as in ``maths/backpropagation.py``.

On a graph the size of Cora, autograd's bookkeeping takes as long as the products themselves.
"""

import numpy as np
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array
from gcn_core.learning.fast.network import Network
from gcn_core.learning.fast.receptive_field import ReceptiveField
from gcn_core.learning.setup import Setup
from gcn_core.learning.sparse_ops import DenseMatrix, SparseMatrix
from gcn_core.learning.tasks.task import Task

#: Selecting rows copies them, which pays only if less than this share of them is selected.
_MAX_SELECTED_SHARE = 0.8
#: ``_relu_backward(gradient, output, 0)`` zeroes the gradient wherever the output is 0.
_relu_backward = torch.ops.aten.threshold_backward.default


def supports_manual_backward(setup: Setup, task: Task) -> bool:
    """Return whether the network is only layers ReLU(Â H W + b) that classify nodes, without any noise."""
    has_extras = setup.remedy != "none" or setup.dropout or setup.has_head or setup.has_stem
    return (
        setup.architecture.shortcuts.manual_backward
        and setup.activation == "relu"
        and type(task) is Task
        and not has_extras
    )


class ManualBackward:
    """The forward and backward passes of a plain GCN, without autograd.

    The field may also cover validation nodes. The backward pass uses only the rows that a gradient reaches.

    Parameters
    ----------
    network
        The network whose parameters are used.
    field
        The field to score. Its first items are those that enter the loss.
    labels
        The classes of those items, of shape (seeds, items).
    n_classes
        The number of classes.
    """

    def __init__(self, network: Network, field: ReceptiveField, labels: Tensor, n_classes: int) -> None:
        self._parameters = network.layers
        self._weights = [w["weight"].detach() for w in network.layers]
        self._biases = [w["bias"].detach() for w in network.layers if "bias" in w]
        self._features = field.features
        self._blocks = field.blocks
        self._one_hot = torch.nn.functional.one_hot(labels, n_classes).mT.float().contiguous()
        #: Each layer's output in the latest forward pass.
        self._outputs: list[Tensor] = []

        rows = _find_gradient_rows(field, n_loss_items=labels.shape[1])
        self._output_rows = [torch.tensor(layer_rows, device=labels.device) for layer_rows in rows[1:]]
        self._backward_blocks: list[SparseMatrix | None] = []
        for k, a_hat in enumerate(field.blocks):
            self._backward_blocks.append(None if a_hat is None else a_hat.submatrix(rows[k + 1], rows[k]))
        # A precomputed Â X has the rows of the first layer's output, not those of its input.
        is_precomputed = field.blocks[0] is None
        self._backward_features = field.features.submatrix(rows[1] if is_precomputed else rows[0])

    @torch.inference_mode()
    def forward(self) -> Tensor:
        """Return the class scores of the field's items, of shape (seeds, items, classes)."""
        self._outputs.clear()
        h = self._features
        for k, (weight, a_hat) in enumerate(zip(self._weights, self._blocks, strict=True)):
            if k > 0:
                h = DenseMatrix(self._outputs[-1].relu_())
            if a_hat is None:
                z = h.times(weight)
            elif k > 0 and 2 * a_hat.shape[0] < a_hat.shape[1]:
                # Â H has far fewer rows than H, so (Â H) W is the cheaper order.
                z = a_hat.times(h.values).bmm(weight)
            else:
                z = a_hat.times(h.times(weight))
            if self._biases:
                z.add_(self._biases[k])
            self._outputs.append(z)
        return z

    @torch.inference_mode()
    def backward(self) -> dict[Tensor, Tensor]:
        """Return each parameter's gradient of the mean cross-entropy, at the latest forward pass."""
        *hidden, scores = map(_select_rows, self._outputs, self._output_rows)
        n_items = scores.shape[1]
        probabilities = scores.mT.softmax(dim=1)
        dz = probabilities.sub_(self._one_hot).div_(n_items).mT  # (P − Y) / n

        gradients = {}
        for k in reversed(range(len(self._blocks))):
            w = self._parameters[k]
            a_hat = self._backward_blocks[k]
            h = DenseMatrix(hidden[k - 1]) if k > 0 else self._backward_features
            if "bias" in w:
                gradients[w["bias"]] = dz.sum(dim=1, keepdim=True)
            d_hw = dz if a_hat is None else a_hat.transposed_times(dz)  # Âᵀ dZ
            gradients[w["weight"]] = h.transposed_times(d_hw)  # Hᵀ Âᵀ dZ
            if k > 0:
                dh = d_hw.bmm(self._weights[k].mT)  # Âᵀ dZ Wᵀ
                dz = _relu_backward(dh, h.values, 0)
        return gradients


def _find_gradient_rows(field: ReceptiveField, n_loss_items: int) -> list[Array]:
    """Return the rows that the backward pass needs of each layer's input, and of the last layer's output."""
    rows = [np.arange(n_loss_items)]
    for hops, size in enumerate(reversed(field.sizes[:-1]), start=1):
        reached = np.flatnonzero(field.hops_to_loss[:size] <= hops)
        if len(reached) >= _MAX_SELECTED_SHARE * size:
            reached = np.arange(size)
        rows.insert(0, reached)
    return rows


def _select_rows(h: Tensor, rows: Tensor) -> Tensor:
    return h if len(rows) == h.shape[1] else h.index_select(1, rows)
