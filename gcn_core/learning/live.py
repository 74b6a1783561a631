"""Training as the Train page watches it: several models in step, with looks inside the first."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.projection import aligned
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.models import MODELS, Model
from gcn_core.learning.run import Run, Snapshot
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task

MAX_SNAPSHOTS = 60
_SHOWN_NODES = 700


def live_training(
    task: Graph | Task,
    setups: Sequence[Setup],
    seed: int,
    device: str,
    last_step: Callable[[], float] = lambda: math.inf,
    between: float = 0.0,
) -> Iterator[tuple[Run, ...]]:
    """Yields the runs before the first step, after each but the last, and when they have been tested.

    With ``between``, it passes over steps until so many seconds are up: each report waits for the GPU.
    """
    trainers = [Trainer(task, setup, [seed], device) for setup in setups]
    first = trainers[0]
    snapshots: list[Snapshot] = []
    every = -(-first.setup.steps // (MAX_SNAPSHOTS - 2))

    def reported(runs: list[Run]) -> tuple[Run, ...]:
        return (replace(runs[0], snapshots=tuple(snapshots)), *runs[1:])

    step, told, due = 0, -1, 0.0
    while step < last_step() and not all(trainer.done for trainer in trainers):
        if step % every == 0 and not first.done:
            snapshots.append(_snapshot(first, step, snapshots))
        if step < 2 or time.perf_counter() >= due:
            yield reported([trainer.progress()[0] for trainer in trainers])
            told, due = step, time.perf_counter() + between
        if step < last_step():
            for trainer in (each for each in trainers if not each.done):
                trainer.step()
            step += 1
    if told < step - 1:
        yield reported([trainer.progress()[0].up_to(step - 1) for trainer in trainers])
    runs = [trainer.finish()[0] for trainer in trainers]
    snapshots = [each for each in snapshots if each.step < runs[0].kept_step]
    snapshots.append(_snapshot(first, runs[0].kept_step, snapshots))
    yield reported(runs)


def _snapshot(trainer: Trainer, step: int, earlier: list[Snapshot]) -> Snapshot:
    layers, scores = trainer.look()
    scores = np.nan_to_num(scores.astype(float), nan=0, posinf=0, neginf=0)
    space, h, plane = _embedding(trainer, layers)
    nodes = sample_nodes(np.arange(len(h)), _SHOWN_NODES)
    h = np.nan_to_num(h[nodes].astype(float), nan=0, posinf=0, neginf=0)
    points = h if h.shape[1] == 2 else aligned(h, earlier[-1].points if earlier else None)
    predicted, confidence = trainer.task.verdicts(scores)
    verdicts = predicted.astype(np.int16), confidence.clip(-6e4, 6e4).astype(np.float16)
    return Snapshot(step, nodes, points, trainer.gradient_norms(), *verdicts, space, plane)


def _embedding(trainer: Trainer, layers: list[Array]) -> tuple[str, Array, Array | None]:
    """Two hidden units as they are; else the last layer, as an earlier one's axes show mostly nodes' sizes.

    With the plane that classifies them, where one does.
    """
    plane, last = trainer.classifier(), layers[-1]
    if (
        pooling := trainer.task.pooling(np.arange(len(trainer.task.labels)), trainer.setup.pooling)
    ) is not None:
        return "pooled", pooling @ last, None
    if trainer.setup.has_head:
        return "last", last, plane if last.shape[1] == 2 else None
    if len(layers) < 2 or layers[-2].shape[1] != 2:
        return "last", last, np.eye(3, 2) if last.shape[1] == 2 else None
    kind = trainer.setup.kind
    if kind is MODELS["mlp"]:
        return "hidden", layers[-2], plane
    if type(kind).layer is Model.layer:  # ÂHW: the classifier sees ÂH
        return "gathered", trainer.problem.matrix @ layers[-2], plane
    return "hidden", layers[-2], None
