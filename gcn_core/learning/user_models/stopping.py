"""Early stopping for a user's module, which keeps its buffers along with its weights."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from gcn_core.learning.fast.stopping import StoppingRule


class ModuleStopping(StoppingRule):
    """Applies a stopping rule to one module. The weight decay is that of all the given parameters."""

    def __init__(
        self, rule: str, module: nn.Module, parameters: list[nn.Parameter], decay: float, device: torch.device
    ) -> None:
        super().__init__(rule, n_seeds=1, device=device)
        self._module = module
        self._parameters = parameters
        self._decay = decay
        self._kept_state: dict[str, Any] | None = None

    def restore_kept_weights(self) -> None:
        """Put the kept weights and buffers into the module."""
        if self._kept_state is not None:
            self._module.load_state_dict(self._kept_state)

    def _keep_weights(self, keeps: Tensor) -> None:
        # Step 0 is kept even if its loss is NaN, as for our own models.
        if self._kept_state is None or keeps.item():
            self._kept_state = deepcopy(self._module.state_dict())

    def _weight_penalty(self) -> Tensor | float:
        return self._decay / 2 * sum(parameter.square().sum() for parameter in self._parameters)
