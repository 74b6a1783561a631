"""Look inside a user's module for the Train and Depth pages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gcn_core.graphs.graph import Array
from gcn_core.learning.diagnosis.evidence import Evidence
from gcn_core.learning.fast.supervisor import Supervisor
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_models.calling import Forward
from gcn_core.learning.user_models.probing import Probe
from gcn_core.learning.user_models.recording import Layer, record_layers
from gcn_core.learning.user_models.trainer import ModuleTrainer
from gcn_core.learning.user_setup import UserSetup
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.scheduler import worker_slot

T = TypeVar("T")


class WatchedModuleTrainer(ModuleTrainer):
    """A trainer for the app. It shows its scores, layers and gradients, and gives its weights as arrays."""

    def current_scores(self) -> Array:
        """Return the scores (nodes, classes) in evaluation mode."""
        return _to_array(self._current_scores())

    def gradient_norms(self) -> Array:
        """Return the norm of the latest gradient of each layer's weights. Before step 1 they are NaN."""
        if not self.steps:
            return np.full(len(self._weights_by_layer), np.nan)
        return np.array([_gradient_norm(weights) for weights in self._weights_by_layer])

    def load_weights(self, weights: Mapping[str, Any]) -> None:
        """Put a run's weights, as arrays or as tensors, into the module."""
        state = {name: torch.as_tensor(values) for name, values in weights.items()}
        with self._user_code(advance=False):
            self.module.load_state_dict(state, strict=False)
        self._scores = None

    def layer_outputs(self) -> dict[str, Array]:
        """Return each layer's output (nodes, width) by name, in order."""
        return {layer.name: _to_array(layer.output) for layer in self._record_layers()}

    def evidence(self) -> Evidence:
        """Return what a diagnosis of the module needs."""
        with self._user_code(advance=False):
            return Probe(self.module, self._forward, self._data, self.task.graph).gather()

    def with_module(self, use: Callable[[nn.Module, Forward, Data], T]) -> T:
        """Call ``use`` with the module, the way to call it and its input, and explain any error of theirs."""
        with self._user_code(advance=False):
            return use(self.module, self._forward, self._data)

    @cached_property
    def _weights_by_layer(self) -> list[list[nn.Parameter]]:
        """The trained matrices of each layer that has some. If none has, the whole module counts as one."""
        modules = dict.fromkeys(layer.module for layer in self._record_layers() if layer.module is not None)
        trained = {parameter for parameter in self._parameters if parameter.ndim > 1}
        by_layer = [[p for p in module.parameters() if p in trained] for module in modules]
        return [weights for weights in by_layer if weights] or [self._parameters]

    def _record_layers(self) -> list[Layer]:
        with torch.no_grad(), self._user_code(advance=False):
            recording = record_layers(self.module.eval(), self._forward, self._data)
        return recording.main_layers or recording.layers

    def _copy_weights(self) -> list[dict[str, Array]]:
        [state] = super()._copy_weights()
        # What has no plain array, such as a sparse buffer, is built again by the factory.
        dense = {name: value for name, value in state.items() if type(value) is Tensor}
        return [{name: _to_array(value) for name, value in dense.items() if value.layout == torch.strided}]


def with_restored_module(task: Task, run: Run, look: Callable[[WatchedModuleTrainer], T]) -> T:
    """Build a run's module again on the CPU, with any weights that the run has, and look inside it."""
    setup = run.setup
    assert isinstance(setup, UserSetup)
    supervisor = Supervisor(
        build=lambda: [WatchedModuleTrainer(task, setup, [run.seed])],
        bytes_needed=lambda: training_bytes(task, [setup]),
        choice=DeviceChoice("cpu"),
    )

    def restore_and_look(trainers: Sequence[WatchedModuleTrainer]) -> T:
        trainers[0].load_weights(run.weights)
        return look(trainers[0])

    with supervisor, worker_slot():
        return supervisor.call(restore_and_look)


def _gradient_norm(parameters: list[nn.Parameter]) -> float:
    norms = [float(p.grad.double().norm()) for p in parameters if p.grad is not None]
    return float(np.linalg.norm(norms))


def _to_array(tensor: Tensor) -> Array:
    if tensor.dtype == torch.bfloat16:  # NumPy has no such type.
        tensor = tensor.float()
    return tensor.cpu().numpy()
