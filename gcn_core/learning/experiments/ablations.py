"""Measures why a deep GCN fails on Cora, by changing one thing at a time. ``VARIANTS`` lists the changes.

An MLP on ÂᵏX has all the smoothing of k layers and none of their weights. He initialisation restores the size
of the gradient. Identity initialisation does that too, and also passes the features on without mixing them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.graph import Graph
from gcn_core.learning.experiments.catalogue import VARIANTS
from gcn_core.learning.experiments.result import Ablation
from gcn_core.learning.fast.trainer import Trainer, train_seeds
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task, as_task
from gcn_core.maths.operators import build_operator
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import worker_slot

#: Each turns a square matrix of Glorot weights into the weights to start from.
_INITIALISERS: dict[str, Callable[[Tensor], Tensor]] = {
    "glorot": lambda weight: weight,
    "he": lambda weight: weight * 2**0.5,
    "identity": lambda weight: torch.eye(weight.shape[-1]),
}


def run_ablation(name: str, layers: int, n_seeds: int, device: DeviceChoice) -> Iterator[Ablation | None]:
    """Measure one of the ``VARIANTS`` at one depth. Yield None after every step, and at last the result."""
    variant = VARIANTS[name]
    graph = load_built_in("cora")
    make_trainer = partial(Trainer, reinitialise=_INITIALISERS[variant.initialisation])
    gradients = []
    if variant.smooths_features:
        task = as_task(_with_smoothed_features(graph, layers))
        setup = variant.setup
    else:
        task = as_task(graph)
        setup = replace(variant.setup, layers=layers)
        for seed in range(n_seeds):
            gradient = _first_gradient(task, setup, seed, make_trainer)
            gradients.append(float(f"{gradient:.4g}"))
            yield None

    accuracies = []
    if not variant.row:
        for runs in train_seeds(task, setup, range(n_seeds), device, curves=False, make_trainer=make_trainer):
            accuracies += [round(run.test_accuracy or 0.0, 5) for run in runs]
            yield None
    yield Ablation(name, layers, tuple(accuracies), tuple(gradients))


def _with_smoothed_features(graph: Graph, hops: int) -> Graph:
    """Return the graph with ÂᵏX as its features: the smoothing of k layers, without their weights."""
    a_hat = build_operator(graph).matrix
    features = sp.csr_array(graph.inputs).toarray()
    for _hop in range(hops):
        features = a_hat @ features
    return replace(graph, features=features)


def _first_gradient(task: Task, setup: Setup, seed: int, make_trainer: Callable[..., Trainer]) -> float:
    """Return the norm of the gradient of the first layer's weights in the first step, on the CPU."""
    with Reservation(training_bytes(task, [setup])), worker_slot():
        trainer = make_trainer(task, setup, [seed], curves=False)
        trainer.step()
        return float(trainer.gradient_norms()[0])
