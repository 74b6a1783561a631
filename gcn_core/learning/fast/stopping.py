"""Early stopping for seeds that train together. Each stops at its own step, and keeps its own weights.

It all happens on the device, so that a step does not have to wait for a number from a GPU.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from gcn_core.learning.fast.adam import ParameterGroup

#: The rule ``mean`` compares the cost with its mean over this many steps.
_WINDOW = 10
#: The rules ``patience`` and ``both`` stop after this many steps without an improvement.
_PATIENCE = 100


class StoppingRule(ABC):
    """Applies one of ``setup.STOPPING_RULES`` to every seed. A subclass keeps the weights that it chooses.

    A seed that has stopped goes on training with the others, but its later steps are ignored.

    Attributes
    ----------
    active
        For each seed, whether it has not stopped yet.
    last_step
        For each seed, its last step that counts.
    kept_step
        For each seed, the step that its kept weights are from.
    """

    def __init__(self, rule: str, n_seeds: int, device: torch.device) -> None:
        self.rule = rule
        self.active = torch.ones(n_seeds, dtype=torch.bool, device=device)
        self.last_step = torch.zeros_like(self.active, dtype=torch.long)
        self.kept_step = self.last_step.clone()

        self._last_improvement = self.last_step.clone()
        self._lowest_loss = torch.full_like(self.active, torch.inf, dtype=torch.float32)
        self._highest_accuracy = -self._lowest_loss
        self._recent_costs = self._lowest_loss.repeat(_WINDOW, 1)

    @torch.no_grad()
    def update(self, step: Tensor, loss: Tensor, accuracy: Tensor) -> None:
        """Apply the rule after a step, given each seed's validation loss and accuracy."""
        _assign_where(self.active, self.last_step, step)

        keeps = self.active
        if self.rule in ("patience", "both", "best"):
            keeps = keeps & self._update_records(step, loss, accuracy)
        _assign_where(keeps, self.kept_step, step)
        if self.rule != "never":
            self._keep_weights(keeps)

        if self.rule in ("patience", "both"):
            self.active &= step - self._last_improvement < _PATIENCE
        elif self.rule == "mean":
            cost = loss + self._weight_penalty()
            self.active &= (step <= _WINDOW) | (cost <= self._recent_costs.mean(dim=0))
            self._recent_costs.copy_(torch.cat([self._recent_costs[1:], cost[None]]))

    @abstractmethod
    def _keep_weights(self, keeps: Tensor) -> None:
        """Copy the present weights of the seeds for which ``keeps`` is true."""

    @abstractmethod
    def _weight_penalty(self) -> Tensor | float:
        """Return each seed's L2 penalty, whose gradient is the weight decay."""

    def _update_records(self, step: Tensor, loss: Tensor, accuracy: Tensor) -> Tensor:
        """Update the best values so far, and return for each seed whether this step is its best."""
        has_lowest_loss = loss < self._lowest_loss
        has_improved = has_lowest_loss
        if self.rule == "patience":
            is_best = has_lowest_loss
        elif self.rule == "best":
            is_best = accuracy > self._highest_accuracy
        else:
            has_highest_accuracy = accuracy >= self._highest_accuracy
            is_best = has_lowest_loss & has_highest_accuracy
            has_improved = has_lowest_loss | has_highest_accuracy
        _assign_where(has_improved, self._last_improvement, step)
        torch.fmin(self._lowest_loss, loss, out=self._lowest_loss)
        torch.fmax(self._highest_accuracy, accuracy, out=self._highest_accuracy)
        return is_best


class EarlyStopping(StoppingRule):
    """The stopping rule for our own models, whose parameters have the shape (seeds, rows, columns)."""

    def __init__(self, rule: str, groups: list[ParameterGroup]) -> None:
        example = groups[0].parameters[0]
        super().__init__(rule, len(example), example.device)
        self._groups = groups
        #: A copy of each parameter. With the rule ``never``, the latest weights are kept and none is needed.
        self._kept_weights: dict[Tensor, Tensor] = {}
        if rule != "never":
            for group in groups:
                for parameter in group.parameters:
                    self._kept_weights[parameter] = parameter.detach().clone()

    @torch.no_grad()
    def restore_kept_weights(self) -> None:
        """Put each seed's kept weights into the model."""
        for parameter, kept in self._kept_weights.items():
            parameter.copy_(kept)

    def _keep_weights(self, keeps: Tensor) -> None:
        for parameter, kept in self._kept_weights.items():
            _assign_where(keeps[:, None, None], kept, parameter)

    def _weight_penalty(self) -> Tensor | float:
        penalty: Tensor | float = 0
        for parameters, decay in self._groups:
            if not decay:
                continue
            for parameter in parameters:
                penalty = penalty + decay / 2 * parameter.square().sum(dim=(1, 2))
        return penalty


def _assign_where(condition: Tensor, target: Tensor, value: Tensor) -> None:
    torch.where(condition, value, target, out=target)
