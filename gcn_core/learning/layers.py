"""Graph layers. Each is handed a ready block of Â and returns its output before the activation.

Every tensor has a leading axis of seeds, so many runs train side by side: H is (seeds, nodes, width) and W is
(seeds, in, out). The first layer's H is the constant feature matrix. A block may have fewer rows than
columns: its rows are the first nodes of H, the ones that the next layer needs.
"""

from typing import Any

import torch
from torch import Tensor, nn

from gcn_core.learning.fast.products import SparseMatrix


class GCNLayer(nn.Module):
    """Â H W + b, or for one node:  hᵢ′ = Σⱼ Â[i, j] hⱼ W + b.

    Without Â it is a dense layer, as in an MLP.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight)
        self.bias = None if bias is None else nn.Parameter(bias)

    def forward(self, h: Any, a_hat: SparseMatrix | None = None) -> Tensor:
        messages = h @ self.weight
        output = messages if a_hat is None else self.propagate(messages, a_hat)
        return output if self.bias is None else output + self.bias

    def propagate(self, messages: Tensor, a_hat: SparseMatrix) -> Tensor:
        return a_hat @ messages


class FirstOrderLayer(GCNLayer):
    """H W₀ + Â H W₁ + b, with W = [W₀ W₁]. With the mean of the neighbours as Â, this is GraphSAGE."""

    def propagate(self, messages: Tensor, a_hat: SparseMatrix) -> Tensor:
        own, passed = messages.chunk(2, dim=-1)
        return own[:, : a_hat.shape[0]] + a_hat @ passed


class ChebyshevLayer(GCNLayer):
    """Σₖ Tₖ(L̃) H Wₖ + b, with W = [W₀ … W_K]. Clenshaw's recurrence takes K products with L̃."""

    def __init__(self, weight: Tensor, bias: Tensor | None, order: int) -> None:
        super().__init__(weight, bias)
        self.order = order

    def propagate(self, messages: Tensor, a_hat: SparseMatrix) -> Tensor:
        first, *middle, last = messages.chunk(self.order + 1, dim=-1)
        current, previous = last, torch.zeros_like(last)
        for term in reversed(middle):
            current, previous = term + 2 * (a_hat @ current) - previous, current
        return first + a_hat @ current - previous


class IdentityMappedLayer(GCNLayer):
    """H ((1 − β) I + β W): the weights of a GCNII layer, which stay near the identity."""

    def __init__(self, weight: Tensor, beta: float) -> None:
        super().__init__(weight, None)
        self.beta = beta

    def forward(self, h: Any, a_hat: SparseMatrix | None = None) -> Tensor:
        identity = torch.eye(self.weight.shape[-1], device=self.weight.device)
        return h @ torch.lerp(identity, self.weight, self.beta)
