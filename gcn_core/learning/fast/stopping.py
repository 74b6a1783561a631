"""Early stopping for seeds that train together: each stops in its own time, and keeps its own weights.

It all happens on the device, so a step need not wait for a number from a GPU.
"""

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
        self._recent = self._lowest.repeat(_WINDOW, 1)

    @torch.no_grad()
    def update(self, step: Tensor, loss: Tensor, accuracy: Tensor) -> None:
        """Take note of a step, by each seed's validation loss and accuracy."""
        _set(self.last_step, self.active, step)
        keep = self.active
        if self.rule in ("patience", "both", "best"):
            lower, higher = loss < self._lowest, accuracy > self._highest
            if self.rule == "both":
                higher = accuracy >= self._highest
            keep = keep & {"patience": lower, "best": higher, "both": lower & higher}[self.rule]
            _set(self._last_gain, lower | higher if self.rule == "both" else lower, step)
            torch.fmin(self._lowest, loss, out=self._lowest)
            torch.fmax(self._highest, accuracy, out=self._highest)
        _set(self.kept_step, keep, step)
        for kept, parameter in zip(self._kept, self.parameters, strict=False):
            _set(kept, keep[:, None, None], parameter)
        if self.rule in ("patience", "both"):
            self.active &= step - self._last_gain < _PATIENCE
        elif self.rule == "mean":
            cost = loss + sum(
                decay / 2 * p.square().sum(dim=(1, 2)) for group, decay in self.groups if decay for p in group
            )
            self.active &= (step <= _WINDOW) | (cost <= self._recent.mean(dim=0))
            self._recent.copy_(torch.cat([self._recent[1:], cost[None]]))

    @torch.no_grad()
    def restore(self) -> None:
        """Put each seed's kept weights into the model."""
        for kept, parameter in zip(self._kept, self.parameters, strict=False):
            parameter.copy_(kept)


def _set(target: Tensor, where: Tensor, value: Tensor) -> None:
    torch.where(where, value, target, out=target)
