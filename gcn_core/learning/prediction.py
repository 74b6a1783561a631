"""Run a trained model on another graph, with no retraining."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField
from gcn_core.learning.fast.trainer import restore_network
from gcn_core.learning.footprint import forward_bytes
from gcn_core.learning.hardware import CPU, explain_out_of_memory
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_setup import UserSetup
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import worker_slot
from gcn_core.text.translation import _


def check_can_run_again(run: Run) -> None:
    """Refuse a run that has no model to run on a changed graph, and say why."""
    if run.setup.reuse_problem:
        raise ExplorerError(run.setup.reuse_problem)
    if run.probabilities is None or not run.weights:
        raise ExplorerError(_("This run has no trained weights. Train it to the end first."))
    if run.diverged:
        raise ExplorerError(_("This run diverged, so it has no predictions. Try a lower learning rate."))


def task_for(run: Run, graph: Graph) -> Task:
    """Return a task that only serves to run a finished run's model on a graph, which needs no labels."""
    n_classes = np.asarray(run.probabilities).shape[1]
    labels = np.zeros(graph.n_nodes, dtype=int)
    return Task(graph, labels, np.full_like(labels, Role.TRAIN), n_classes, fingerprint="")


def with_data(run: Run, data: Any) -> Run:
    """Return a run whose module, if it is a user's, gets this PyG graph. With None it gets the task's."""
    if not isinstance(run.setup, UserSetup) or run.setup.code is None:
        return run
    return replace(run, setup=replace(run.setup, code=replace(run.setup.code, data=data)))


@explain_out_of_memory()
def predict(run: Run, graph: Graph) -> Array:
    """Return the probabilities (nodes, classes) on a graph that has the run's features, from the CPU."""
    task = task_for(run, graph)
    if isinstance(run.setup, UserSetup):
        from gcn_core.learning.user_models.watched_trainer import with_restored_module  # It imports PyG.

        return softmax(with_restored_module(task, run, lambda trainer: trainer.current_scores()), axis=1)
    with Reservation(forward_bytes(task, run.setup)), worker_slot(), torch.no_grad():
        nodes = np.arange(graph.n_nodes)
        field = ReceptiveField(Problem.from_task(task, run.setup), nodes, nodes[:0], seeds=1, device=CPU)
        return restore_network(task, run)(field)[0].softmax(dim=-1).numpy()
