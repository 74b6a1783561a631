"""Early stopping for seeds that train together: each stops in its own time, and keeps its own weights.

It all happens on the device, so the trainer need not wait for a number after every step.
"""

from collections import deque

import torch
from torch import Tensor

_WINDOW = 10
_PATIENCE = 100


class Stopper:
    """``rule`` is one of ``setup.STOPPING``. ``groups`` are the parameters with their weight decay."""

    def __init__(self, rule: str, groups: list[tuple[list[Tensor], float]]) -> None:
        self.rule, self.groups = rule, groups
        self.parameters = [p for group, _ in groups for p in group]
        self.active = torch.ones(len(self.parameters[0]), dtype=torch.bool, device=self.parameters[0].device)
        #: For each seed, its last step, and the step that its kept weights are from.
        self.last_step = torch.zeros_like(self.active, dtype=torch.long)
        self.kept_step, self._last_gain = self.last_step.clone(), self.last_step.clone()
        self._kept = [p.detach().clone() for p in self.parameters] if rule != "never" else []
        self._lowest = torch.full_like(self.active, torch.inf, dtype=torch.float32)
        self._highest = -self._lowest
        self._recent: deque[Tensor] = deque(maxlen=_WINDOW)

    @torch.no_grad()
    def update(self, step: int, loss: Tensor, accuracy: Tensor) -> None:
        """Take note of a step, by each seed's validation loss and accuracy."""
        self.last_step.masked_fill_(self.active, step)
        keep = self.active
        if self.rule in ("patience", "both", "best"):
            lower, higher = loss < self._lowest, accuracy > self._highest
            if self.rule == "both":
                higher = accuracy >= self._highest
            keep = keep & {"patience": lower, "best": higher, "both": lower & higher}[self.rule]
            self._last_gain.masked_fill_(lower | higher if self.rule == "both" else lower, step)
            self._lowest, self._highest = self._lowest.fmin(loss), self._highest.fmax(accuracy)
        self.kept_step.masked_fill_(keep, step)
        for kept, parameter in zip(self._kept, self.parameters, strict=False):
            torch.where(keep[:, None, None], parameter, kept, out=kept)
        if self.rule in ("patience", "both"):
            self.active &= step - self._last_gain < _PATIENCE
        elif self.rule == "mean":
            cost = loss + sum(
                decay / 2 * p.square().sum(dim=(1, 2)) for group, decay in self.groups if decay for p in group
            )
            if step > _WINDOW:
                self.active &= cost <= torch.stack([*self._recent]).mean(dim=0)
            self._recent.append(cost)

    @torch.no_grad()
    def restore(self) -> None:
        """Put each seed's kept weights into the model."""
        for kept, parameter in zip(self._kept, self.parameters, strict=False):
            parameter.copy_(kept)
