"""Training as the Train page shows it: several models in step, with snapshots of the first."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.projection import aligned_pca
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.fast.graph_only.label_propagation import LabelPropagationTrainer
from gcn_core.learning.fast.graph_only.node2vec import Node2VecTrainer
from gcn_core.learning.fast.graph_only.trainer import GraphOnlyTrainer
from gcn_core.learning.fast.supervisor import Supervisor
from gcn_core.learning.fast.trainer import Trainer, build_trainer
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.hardware import DeviceChoice, choose_device
from gcn_core.learning.models import GCN, MLP
from gcn_core.learning.run import Run, Snapshot
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task
from gcn_core.learning.user_setup import UserSetup

if TYPE_CHECKING:
    from gcn_core.learning.user_models.watched_trainer import WatchedModuleTrainer

_AnyTrainer: TypeAlias = "Trainer | GraphOnlyTrainer | WatchedModuleTrainer"
MAX_SNAPSHOTS = 60
_MAX_SHOWN_NODES = 700
#: Confidences are stored in half precision, whose largest number is 65,504.
_MAX_CONFIDENCE = 6e4


def live_training(
    task: Graph | Task,
    setups: Sequence[Setup],
    seed: int,
    device: str,
    last_step: Callable[[], float] = lambda: math.inf,
    report_interval: float = 0.0,
) -> Generator[tuple[Run, ...], None, None]:
    """Train several models in step, and report their progress.

    Parameters
    ----------
    task
        What to learn.
    setups
        The models. Only the first one's run has snapshots.
    seed
        The seed of every model.
    device
        One of ``auto``, ``cpu`` and ``cuda``.
    last_step
        Returns the step at which the user wants the training to end. Its answer may change meanwhile.
    report_interval
        Steps go unreported until this many seconds have passed, because each report waits for the GPU.

    Yields
    ------
    tuple of Run
        One run for each setup: before the first step, after each step but the last, and after the test.
    """
    choice = choose_device(device, setups)
    supervisor = Supervisor(
        build=lambda: [_build_trainer(task, setup, seed, choice) for setup in setups],
        bytes_needed=lambda: training_bytes(task, setups, on_gpu=choice.on_gpu),
        choice=choice,
    )
    recorder = _SnapshotRecorder()
    last_reported_step = -1
    next_report_time = 0.0

    with supervisor:
        while supervisor.steps < last_step() and not supervisor.done:
            supervisor.call(recorder.take_snapshot_if_due)
            if supervisor.steps < 2 or time.perf_counter() >= next_report_time:
                yield tuple(supervisor.read_runs(recorder.progress))
                last_reported_step = supervisor.steps
                next_report_time = time.perf_counter() + report_interval
            # The user may have stopped the training while this generator was suspended.
            if supervisor.steps < last_step():
                supervisor.step()
        if last_reported_step < supervisor.steps - 1:
            runs = supervisor.read_runs(recorder.progress)
            yield tuple(run.up_to(supervisor.steps - 1) for run in runs)
        tested_runs = supervisor.read_runs(recorder.finish)
    yield tuple(tested_runs)


def _build_trainer(task: Graph | Task, setup: Setup, seed: int, choice: DeviceChoice) -> _AnyTrainer:
    if not isinstance(setup, UserSetup):
        return build_trainer(task, setup, [seed], choice.device)
    from gcn_core.learning.user_models.watched_trainer import WatchedModuleTrainer  # It imports PyG.

    return WatchedModuleTrainer(task, setup, [seed], choice.device)


class _SnapshotRecorder:
    """Takes snapshots of the first trainer, and attaches them to its run."""

    def __init__(self) -> None:
        self._snapshots: list[Snapshot] = []

    def take_snapshot_if_due(self, trainers: Sequence[_AnyTrainer]) -> None:
        first = trainers[0]
        interval = math.ceil(first.setup.steps / (MAX_SNAPSHOTS - 2))
        if not first.done and first.steps % interval == 0:
            self._snapshots.append(_build_snapshot(first, first.steps, self._snapshots))

    def progress(self, trainers: Sequence[_AnyTrainer]) -> list[Run]:
        first, *others = [trainer.progress()[0] for trainer in trainers]
        return [replace(first, snapshots=tuple(self._snapshots)), *others]

    def finish(self, trainers: Sequence[_AnyTrainer]) -> list[Run]:
        """Test the models. The snapshots then end with one of the kept weights."""
        first, *others = [trainer.finish()[0] for trainer in trainers]
        earlier = [snapshot for snapshot in self._snapshots if snapshot.step < first.kept_step]
        final = _build_snapshot(trainers[0], first.kept_step, earlier)
        return [replace(first, snapshots=(*earlier, final)), *others]


class _Embedding(NamedTuple):
    """The rows to draw. `Snapshot` describes ``space`` and ``plane``."""

    space: str
    rows: Array
    plane: Array | None = None


def _build_snapshot(trainer: _AnyTrainer, step: int, earlier: list[Snapshot]) -> Snapshot:
    if isinstance(trainer, Trainer):
        layer_outputs, scores = trainer.current_outputs()
        embedding = _choose_embedding(trainer, layer_outputs)
    elif isinstance(trainer, Node2VecTrainer):
        scores = trainer.current_scores()
        embedding = _Embedding("last", trainer.embeddings())
    else:
        scores = trainer.current_scores()
        embedding = _Embedding("scores", scores, np.eye(3, 2) if scores.shape[1] == 2 else None)
    nodes = sample_nodes(np.arange(len(embedding.rows)), _MAX_SHOWN_NODES)
    points = _zero_non_finite(embedding.rows[nodes])
    if points.shape[1] != 2:
        previous_points = earlier[-1].points if earlier else None
        points = aligned_pca(points, previous_points)
    predicted, confidence = trainer.task.predict(_zero_non_finite(scores))
    if isinstance(trainer, LabelPropagationTrainer):
        predicted[~trainer.is_reached] = NO_LABEL
    return Snapshot(
        step,
        nodes,
        points,
        gradients=np.empty(0) if isinstance(trainer, GraphOnlyTrainer) else trainer.gradient_norms(),
        predicted=predicted.astype(np.int16),
        confidence=confidence.clip(-_MAX_CONFIDENCE, _MAX_CONFIDENCE).astype(np.float16),
        space=embedding.space,
        plane=embedding.plane,
    )


def _zero_non_finite(values: Array) -> Array:
    return np.where(np.isfinite(values), values, 0).astype(float)


def _choose_embedding(trainer: Trainer, layer_outputs: list[Array]) -> _Embedding:
    """Choose the rows to draw, with the plane that classifies them if there is one.

    A last hidden layer of two units is drawn as it is. Otherwise the last layer is drawn, because the main
    axes of an earlier one mostly show how long the nodes' rows are.
    """
    task = trainer.task
    last = layer_outputs[-1]
    pooling = task.pooling(np.arange(len(task.labels)), trainer.setup.pooling)
    if pooling is not None:
        return _Embedding("pooled", pooling @ last)

    has_two_hidden_units = len(layer_outputs) >= 2 and layer_outputs[-2].shape[1] == 2
    if has_two_hidden_units and not (trainer.setup.has_head or trainer.setup.architecture.is_linear):
        return _hidden_embedding(trainer, layer_outputs[-2])
    if last.shape[1] != 2:
        return _Embedding("last", last)
    if trainer.setup.has_head:
        return _Embedding("last", last, trainer.classifier_weights())
    # The two coordinates are the class scores themselves.
    return _Embedding("last", last, np.eye(3, 2))


def _hidden_embedding(trainer: Trainer, hidden: Array) -> _Embedding:
    """Return the last hidden layer. Only the layers H W and Â H W are known to classify it by a plane."""
    layer = type(trainer.setup.architecture).layer
    if layer is MLP.layer:
        return _Embedding("hidden", hidden, trainer.classifier_weights())
    if layer is GCN.layer:
        # The weights of the last layer see Â H.
        return _Embedding("gathered", trainer.problem.matrix @ hidden, trainer.classifier_weights())
    return _Embedding("hidden", hidden)
