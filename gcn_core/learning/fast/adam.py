"""torch's fused Adam kernel by itself.

``torch.optim.Adam`` takes seconds to import the compiler, and on Cora its bookkeeping outlasts the kernel.
"""

import torch
from torch import Tensor


class Adam:
    """``groups`` are the parameters with their weight decay."""

    def __init__(self, groups: list[tuple[list[Tensor], float]], learning_rate: float) -> None:
        self.groups, self._learning_rate = groups, learning_rate
        self.parameters = [p for group, _ in groups for p in group]
        #: Those of the last step.
        self.gradients: dict[Tensor, Tensor] = {}
        #: For each group: its values, and the running means of their gradients and of the squares of those.
        self._states = [
            [[make(p) for p in group] for make in (Tensor.detach, torch.zeros_like, torch.zeros_like)]
            for group, _ in groups
        ]

    def step(self, gradients: dict[Tensor, Tensor], number: Tensor) -> None:
        """Steps count from 1."""
        self.gradients = gradients
        for (group, decay), (values, means, squares) in zip(self.groups, self._states, strict=True):
            torch._fused_adam_(
                values, [gradients[p].contiguous() for p in group], means, squares, [], [number] * len(group),
                lr=self._learning_rate, weight_decay=decay, beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False,
                maximize=False,
            )  # fmt: skip
