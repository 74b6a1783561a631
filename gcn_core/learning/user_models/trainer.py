"""Train a user's module.

A run takes exactly the steps of this loop::

    torch.manual_seed(seed)
    model = factory(n_features, n_classes)
    optimiser = torch.optim.Adam(model.parameters(), lr=learning_rate, weight_decay=weight_decay)
    for step in range(steps):
        model.train()
        optimiser.zero_grad()
        cross_entropy(model(x, edge_index)[train_mask], y[train_mask]).backward()
        optimiser.step()

The cross-entropy is the same for logits and for their ``log_softmax``, so a module may return either.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any
from weakref import WeakValueDictionary

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph
from gcn_core.learning.fast.loop import TrainingLoop
from gcn_core.learning.hardware import CPU
from gcn_core.learning.setup import USER_MODEL_PREFIX
from gcn_core.learning.tasks.task import Task, as_task
from gcn_core.learning.user_models.calling import class_scores, forward_by_signature
from gcn_core.learning.user_models.factory import bind_factory
from gcn_core.learning.user_models.inputs import module_input
from gcn_core.learning.user_models.memory_meter import MemoryMeter, TooMuchMemory
from gcn_core.learning.user_models.random_streams import RandomStream
from gcn_core.learning.user_models.stopping import ModuleStopping
from gcn_core.learning.user_models.user_errors import (
    SourceLine,
    describe_user_error,
    explain_user_errors,
    find_backward_error,
)
from gcn_core.learning.user_setup import UserCode, UserSetup
from gcn_core.runtime import memory
from gcn_core.text.translation import _

#: Every parameter that a run has trained, by its ``id``. No second run may start from one of them.
_trained_parameters: WeakValueDictionary[int, nn.Parameter] = WeakValueDictionary()


class ModuleTrainer(TrainingLoop):
    """Trains a user's module from one seed. `TrainingLoop` has the parameters and the loop."""

    _early_stopping: ModuleStopping

    def __init__(
        self,
        task: Graph | Task,
        setup: UserSetup,
        seeds: Sequence[int],
        device: str | torch.device = "cpu",
        curves: bool = True,
    ) -> None:
        [seed] = seeds
        self._code = available_code(setup.code or UserCode(setup.model.removeprefix(USER_MODEL_PREFIX)))
        super().__init__(as_task(task), setup, seeds, device, curves)
        self._random = RandomStream(seed, self.device)
        self._data = module_input(self.task, setup).to(self.device)
        self._train_nodes = torch.tensor(self._train_items, device=self.device)
        self._evaluated_nodes = torch.tensor(self._evaluated_items, device=self.device)

        self._build_and_measure(setup)
        self._parameters = _parameters_to_train(self.module)
        # With ``foreach``, Adam takes the same steps in half the time.
        self._optimiser = torch.optim.Adam(
            self._parameters, setup.learning_rate, weight_decay=setup.weight_decay, foreach=True
        )
        self._early_stopping = ModuleStopping(
            self._stopping_rule, self.module, self._parameters, setup.weight_decay, self.device
        )
        with self._timed_computation():
            self._evaluate()

    def _build_and_measure(self, setup: UserSetup) -> None:
        """Build the module, make the forward pass of step 0, and note how much memory both took."""
        assert self._code.factory is not None
        sizes = {"n_features": self.task.graph.inputs.shape[1], "n_classes": self.task.n_outputs}
        build = bind_factory(self._code.factory, sizes | setup.arguments)
        meter = MemoryMeter(self._data.to_dict().values())
        try:
            with self._user_code(), meter:
                self.module = _checked_module(build()).to(self.device)
                self._forward = self._code.forward or forward_by_signature(self.module)
            meter.take_stock(self.module)
            # A lazy module draws its weights in this pass. With gradients on, activations are kept.
            is_lazy = any(map(nn.parameter.is_lazy, self.module.parameters()))
            with self._user_code(advance=is_lazy), torch.enable_grad(), meter:
                scores = self._run_module(training=False)
        except TooMuchMemory as excess:
            memory.refuse_if_too_large(*excess.args)
        meter.take_stock(self.module)
        #: The scores of all nodes in evaluation mode. They are None while they are out of date.
        self._scores: Tensor | None = scores.detach()
        measured = self._code.measured_bytes
        key = setup.size_key(self.task.graph)
        measured[key] = max(meter.training_bytes, measured.get(key, 0))

    def _update_weights(self) -> None:
        if self.steps == 1:
            _trained_parameters.update({id(parameter): parameter for parameter in self._parameters})
        self._scores = None
        with torch.enable_grad(), self._user_code(find_line=lambda: find_backward_error(self._training_loss)):
            self._optimiser.zero_grad()
            self._training_loss().backward()
            self._optimiser.step()

    def _training_loss(self) -> Tensor:
        scores = self._run_module(training=True)
        if not scores.requires_grad:
            raise ExplorerError(
                _("The model's output does not depend on any of its parameters, so it cannot be trained.")
            )
        return cross_entropy(scores.index_select(0, self._train_nodes), self._train_labels[0])

    def _score_evaluated_items(self) -> Tensor:
        return self._current_scores().index_select(0, self._evaluated_nodes)[None]

    def _score_with_kept_weights(self) -> Tensor:
        if self._stopping_rule != "never":
            with self._user_code(advance=False):
                self._early_stopping.restore_kept_weights()
            self._scores = None
        return self._current_scores().float()[None]

    def _copy_weights(self) -> list[dict[str, Any]]:
        with self._user_code(advance=False):
            state = deepcopy(self.module.state_dict())
        for name, value in state.items():
            if isinstance(value, Tensor):
                state[name] = value.cpu()
        return [state]

    def _current_scores(self) -> Tensor:
        """Return the scores (nodes, classes) in evaluation mode. Looking never changes the run."""
        if self._scores is None:
            with torch.no_grad(), self._user_code(advance=False):
                self._scores = self._run_module(training=False)
        return self._scores

    def _run_module(self, training: bool) -> Tensor:
        self.module.train(training)
        scores = class_scores(
            self._forward(self.module, self._data), self.task.graph.n_nodes, self.task.n_outputs
        )
        if not scores.is_floating_point():
            raise ExplorerError(_("The model must return scores, and not whole numbers such as classes."))
        if scores.shape[1] != self.task.n_outputs:
            raise ExplorerError(
                _(
                    "The model must return a score for each of the {classes:,} classes, but its output has "
                    "the width {width:,}.",
                    classes=self.task.n_outputs,
                    width=scores.shape[1],
                )
            )
        return scores

    @contextmanager
    def _user_code(
        self, advance: bool = True, find_line: Callable[[], SourceLine | None] = lambda: None
    ) -> Iterator[None]:
        """Run a block of the user's code, with the run's own random numbers and with its errors explained."""
        with self._random.use(advance), explain_user_errors(self._code.name, self.device != CPU, find_line):
            yield


def available_code(code: UserCode) -> UserCode:
    """Return the code, or raise an `ExplorerError` that says why it cannot be run."""
    if code.import_error is not None:
        raise ExplorerError(describe_user_error(code.name, code.import_error)) from code.import_error
    if code.factory is None:
        raise ExplorerError(
            _(
                "The model {name} is not available, because the app was started without it. Choose another "
                "model, or start the app with: gcn-explorer --model FILE.py:{name}",
                name=code.name,
            )
        )
    return code


def _checked_module(built: object) -> nn.Module:
    if not isinstance(built, nn.Module):
        raise ExplorerError(
            _(
                "A model's factory must return a torch.nn.Module, but returned a {kind}.",
                kind=type(built).__name__,
            )
        )
    return built


def _parameters_to_train(module: nn.Module) -> list[nn.Parameter]:
    """Return the parameters that are not frozen. One that is still lazy is not used by the forward pass."""
    parameters = [p for p in module.parameters() if p.requires_grad and not nn.parameter.is_lazy(p)]
    if not parameters:
        raise ExplorerError(
            _("The model has no parameters to train. Layers in a plain list need an nn.ModuleList instead.")
        )
    if any(id(parameter) in _trained_parameters for parameter in parameters):
        raise ExplorerError(
            _(
                "The factory returned weights that an earlier run has trained. It must build a new model "
                "each time."
            )
        )
    return parameters
