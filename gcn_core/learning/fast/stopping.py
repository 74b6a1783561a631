"""Early stopping for seeds that train together: each stops in its own time, and keeps its own weights.

It all happens on the device, so the trainer need not wait for a number after every step.
"""

import torch
from torch import Tensor

_WINDOW = 10
_PATIENCE = 100


class Stopper:
    def __init__(self, rule: str, parameters: list[Tensor]) -> None:
        self.rule, self.parameters = rule, parameters
        self.active = torch.ones(len(parameters[0]), dtype=torch.bool, device=parameters[0].device)
        #: For each seed, its last step, and the step that its kept weights are from.
        self.last_step = torch.zeros_like(self.active, dtype=torch.long)
        self.kept_step = self.last_step.clone()
        self._kept = [p.detach().clone() for p in parameters] if rule != "never" else []
        self._best = torch.full_like(self.active, torch.inf, dtype=torch.float32)

    @torch.no_grad()
    def update(self, losses: Tensor) -> None:
        """Take note of a step. ``losses`` holds the validation losses so far, (steps + 1, seeds)."""
        step = len(losses) - 1
        if self.rule == "never":
            self.last_step.fill_(step)
            self.kept_step.fill_(step)
            return
        self.last_step.masked_fill_(self.active, step)
        keep = self.active & (losses[-1] < self._best) if self.rule == "patience" else self.active
        self.kept_step.masked_fill_(keep, step)
        for kept, parameter in zip(self._kept, self.parameters, strict=True):
            torch.where(keep[:, None, None], parameter, kept, out=kept)
        if self.rule == "patience":
            self._best = torch.where(keep, losses[-1], self._best)
            self.active &= step - self.kept_step < _PATIENCE
        elif step > _WINDOW:
            self.active &= losses[-1] <= losses[-_WINDOW - 1 : -1].mean(dim=0)

    @torch.no_grad()
    def restore(self) -> None:
        """Put each seed's kept weights into the model."""
        for kept, parameter in zip(self._kept, self.parameters, strict=False):
            parameter.copy_(kept)
