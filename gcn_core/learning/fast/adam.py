"""Adam, as a direct call of torch's fused kernel.

``torch.optim.Adam`` takes seconds to import the compiler, and on Cora its bookkeeping takes longer than the
kernel. The kernel ``torch._fused_adam_`` is private, so only this module calls it.
``tests/learning/test_adam.py`` fails if a new version of torch changes it.
"""

from typing import NamedTuple

import torch
from torch import Tensor


class ParameterGroup(NamedTuple):
    """Parameters that have the same weight decay."""

    parameters: list[Tensor]
    weight_decay: float


class _GroupState(NamedTuple):
    #: The parameters' own memory, detached from autograd.
    values: list[Tensor]
    #: The running means of the gradients and of their squares.
    first_moments: list[Tensor]
    second_moments: list[Tensor]


class Adam:
    """An optimiser that takes the same steps as ``torch.optim.Adam`` with its default betas and epsilon."""

    def __init__(self, groups: list[ParameterGroup], learning_rate: float) -> None:
        self._groups = groups
        self._learning_rate = learning_rate
        self._states = [_initial_state(group.parameters) for group in groups]

    def step(self, gradients: dict[Tensor, Tensor], step_number: Tensor) -> None:
        """Update the parameters in place.

        Parameters
        ----------
        gradients
            The gradient of each parameter.
        step_number
            The number of this step, counted from 1, as a float tensor on the parameters' device.
        """
        for group, state in zip(self._groups, self._states, strict=True):
            torch._fused_adam_(
                state.values,
                [gradients[parameter].contiguous() for parameter in group.parameters],
                state.first_moments,
                state.second_moments,
                max_exp_avg_sqs=[],
                state_steps=[step_number] * len(group.parameters),
                lr=self._learning_rate,
                weight_decay=group.weight_decay,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )


def _initial_state(parameters: list[Tensor]) -> _GroupState:
    return _GroupState(
        values=[parameter.detach() for parameter in parameters],
        first_moments=[torch.zeros_like(parameter) for parameter in parameters],
        second_moments=[torch.zeros_like(parameter) for parameter in parameters],
    )
