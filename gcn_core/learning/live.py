"""Training as the Train page watches it: several models in step, with looks inside the first."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.projection import aligned_pca
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.fast.supervisor import Supervisor
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.hardware import DeviceChoice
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
    report_interval: float = 0.0,
) -> Iterator[tuple[Run, ...]]:
    """Yields the runs before the first step, after each but the last, and when they have been tested.

    With ``report_interval``, it passes over steps until so many seconds are up: each report waits for the GPU.
    """
    choice = DeviceChoice(device)
    supervisor = Supervisor(
        lambda: [Trainer(task, setup, [seed], choice.device) for setup in setups],
        lambda: training_bytes(task, setups, on_gpu=choice.on_gpu),
        choice,
    )
    snapshots: list[Snapshot] = []
    every = math.ceil(setups[0].steps / (MAX_SNAPSHOTS - 2))

    def look(trainers: Sequence[Trainer]) -> None:
        if not trainers[0].done:
            snapshots.append(_snapshot(trainers[0], supervisor.steps, snapshots))

    def progress(trainers: Sequence[Trainer]) -> list[Run]:
        return _with_snapshots([trainer.progress()[0] for trainer in trainers], snapshots)

    def finish(trainers: Sequence[Trainer]) -> list[Run]:
        runs = [trainer.finish()[0] for trainer in trainers]
        earlier = [each for each in snapshots if each.step < runs[0].kept_step]
        return _with_snapshots(runs, [*earlier, _snapshot(trainers[0], runs[0].kept_step, earlier)])

    with supervisor:
        told, due = -1, 0.0
        while supervisor.steps < last_step() and not supervisor.done:
            if supervisor.steps % every == 0:
                supervisor.use(look)
            if supervisor.steps < 2 or time.perf_counter() >= due:
                yield tuple(supervisor.runs(progress))
                told, due = supervisor.steps, time.perf_counter() + report_interval
            if supervisor.steps < last_step():
                supervisor.step()
        if told < supervisor.steps - 1:
            yield tuple(run.up_to(supervisor.steps - 1) for run in supervisor.runs(progress))
        tested = supervisor.runs(finish)
    yield tuple(tested)


def _with_snapshots(runs: list[Run], snapshots: list[Snapshot]) -> list[Run]:
    return [replace(runs[0], snapshots=tuple(snapshots)), *runs[1:]]


def _snapshot(trainer: Trainer, step: int, earlier: list[Snapshot]) -> Snapshot:
    layers, scores = trainer.current_outputs()
    scores = np.nan_to_num(scores.astype(float), nan=0, posinf=0, neginf=0)
    space, h, plane = _embedding(trainer, layers)
    nodes = sample_nodes(np.arange(len(h)), _SHOWN_NODES)
    h = np.nan_to_num(h[nodes].astype(float), nan=0, posinf=0, neginf=0)
    points = h if h.shape[1] == 2 else aligned_pca(h, earlier[-1].points if earlier else None)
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
    kind = trainer.setup.architecture
    if kind is MODELS["mlp"]:
        return "hidden", layers[-2], plane
    if type(kind).layer is Model.layer:  # ÂHW: the classifier sees ÂH
        return "gathered", trainer.problem.matrix @ layers[-2], plane
    return "hidden", layers[-2], None
