"""Explain the predictions of a finished run, be its model one of ours or a user's module."""

from collections.abc import Callable
from typing import Any, TypeVar

from gcn_core.learning.explanation.effects import Predictor
from gcn_core.learning.explanation.networks import NetworkPredictor
from gcn_core.learning.footprint import forward_bytes
from gcn_core.learning.hardware import explain_out_of_memory
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_setup import UserSetup
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import worker_slot

T = TypeVar("T")


def with_predictor(task: Task, run: Run, node: int, use: Callable[[Predictor], T]) -> T:
    """Restore a run's model on the CPU, and call ``use`` with its predictor for one node."""
    if isinstance(run.setup, UserSetup):
        return _with_module_predictor(task, run, node, use)
    with explain_out_of_memory(), Reservation(forward_bytes(task, run.setup)), worker_slot():
        return use(NetworkPredictor(task, run, node))


def _with_module_predictor(task: Task, run: Run, node: int, use: Callable[[Predictor], T]) -> T:
    # These modules import PyG, which takes seconds.
    from gcn_core.learning.explanation.modules import module_predictor
    from gcn_core.learning.user_models.watched_trainer import with_restored_module

    def use_module(module: Any, forward: Any, data: Any) -> T:
        with module_predictor(module, forward, data, task.graph, node) as predictor:
            return use(predictor)

    return with_restored_module(task, run, lambda trainer: trainer.with_module(use_module))
