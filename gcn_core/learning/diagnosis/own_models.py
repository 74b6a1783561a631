"""Gather the evidence about one of our own models, as ``user_models/probing.py`` does about a user's."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array, Role
from gcn_core.learning.diagnosis.evidence import (
    Embedding,
    Evidence,
    LayerMeasures,
    NodeSample,
    embedding_name,
)
from gcn_core.learning.fast.network import Network
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField
from gcn_core.learning.fast.trainer import restore_network
from gcn_core.learning.hardware import CPU
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task


def network_evidence(task: Task, run: Run) -> Evidence:
    """Make a forward and a backward pass with a run's weights, or without any, with its first ones."""
    network = restore_network(task, run)
    problem = Problem.from_task(task, run.setup)
    train_nodes = task.items(Role.TRAIN)
    with torch.enable_grad():
        scores, outputs = _forward(network, problem)
        loss = torch.nn.functional.cross_entropy(scores[train_nodes], torch.tensor(task.labels[train_nodes]))
        gradients = torch.autograd.grad(loss, outputs, materialize_grads=True)

    sample = NodeSample(task.graph)
    arrays = [output[0].detach().numpy() for output in outputs]
    dead_inputs: list[Any] = [np.zeros(0, bool), *(~h.any(axis=0) for h in arrays[:-1])]
    layers = [
        LayerMeasures(
            embedding_name(k),
            h,
            sample,
            hops=min(run.setup.architecture.reach, 1),
            gradient=float(gradient.double().norm()),
            dead_inputs=dead,
        )
        for k, (h, gradient, dead) in enumerate(zip(arrays, gradients, dead_inputs, strict=True), start=1)
    ]
    # Two class scores hardly have a direction of their own, so the layer before them stands in.
    judged = -1 if arrays[-1].shape[1] > 2 or len(arrays) == 1 else -2

    @torch.no_grad()
    def rows_without_features() -> Array:
        zeros = sp.csr_array(problem.features.shape)
        _scores, without = _forward(network, replace(problem, features=zeros))
        return without[judged][0].numpy()[sample.nodes]

    embedding = Embedding(arrays[judged][sample.nodes], rows_without_features)
    final = scores.detach().numpy()
    return Evidence(
        task.graph, problem.features, layers, embedding, final, final, has_taken_steps=bool(run.weights)
    )


def _forward(network: Network, problem: Problem) -> tuple[Tensor, list[Tensor]]:
    """Return the scores (nodes, classes) and each graph layer's output (1, nodes, width), without dropout."""
    nodes = np.arange(problem.task.graph.n_nodes)
    field = ReceptiveField(problem, nodes, problem.task.items(Role.TRAIN), seeds=1, device=CPU)
    outputs: list[Tensor] = []
    return network(field, layer_outputs=outputs)[0], outputs
