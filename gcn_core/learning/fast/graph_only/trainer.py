"""What label propagation and Node2Vec share as trainers. Each fills in the loop of ``fast/loop.py``."""

from abc import abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array
from gcn_core.learning.fast.loop import TrainingLoop
from gcn_core.learning.fast.stopping import StoppingRule
from gcn_core.learning.hardware import CPU
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task
from gcn_core.text.translation import _


class GraphOnlyTrainer(TrainingLoop):
    """Trains a baseline from one seed, on the CPU, and keeps its last step.

    A subclass defines `_prepare`, `_update_weights`, `_copy_weights` and `current_scores`.
    """

    def __init__(self, task: Task, setup: Setup, seeds: Sequence[int], curves: bool = True) -> None:
        if type(task) is not Task:
            title = _(setup.architecture.title)
            raise ExplorerError(_("{model} is offered only for node classification.", model=title))
        [seed] = seeds
        super().__init__(task, setup.resolved(), seeds, CPU, curves)
        self._early_stopping = _KeepLastStep("never", n_seeds=1, device=CPU)
        with self._timed_computation():
            self._prepare(seed)
            self._evaluate()

    @abstractmethod
    def current_scores(self, nodes: Array | slice = ...) -> Array:
        """Return the class scores (nodes, classes) after the latest step, by default of all nodes."""

    @abstractmethod
    def _prepare(self, seed: int) -> None:
        """Set up the state before the first step."""

    def _score_evaluated_items(self) -> Tensor:
        return torch.from_numpy(self.current_scores(self._evaluated_items))[None]

    def _score_with_kept_weights(self) -> Tensor:
        return torch.from_numpy(self.current_scores())[None]


class _KeepLastStep(StoppingRule):
    """The rule ``never``, which has no weights to copy."""

    def _keep_weights(self, keeps: Tensor) -> None:
        pass

    def _weight_penalty(self) -> float:
        return 0.0
