"""The record of one training run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.gpu_problems import GpuProblem
from gcn_core.learning.setup import Setup
from gcn_core.text.translation import _, join_sentences

HISTORY_KEYS = ("train_loss", "train_accuracy", "validation_loss", "validation_accuracy")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The model at one step: a sample of the nodes in 2-D, and the norm of each layer's gradient.

    Attributes:
        predicted: Every item's class, as the task's ``verdicts`` give it.
        confidence: The probability of that class, or a pair's score.
        space: What the points are: the ``last`` layer, projected if it is wider than two; or the ``hidden``
            layer before it, as it is or ``gathered`` by Â; or ``pooled``, one point a molecule.
        plane: If [x, y, 1] times a matrix gives a point's class scores, that matrix.
    """

    step: int
    nodes: Array
    points: Array
    gradients: Array
    predicted: Array
    confidence: Array
    space: str = "last"
    plane: Array | None = None


@dataclass(frozen=True, eq=False)
class Run:
    """One model trained from one seed.

    Attributes:
        fingerprint: That of the graph it was trained on. A run is stale once the graph's differs.
        setup: The model and the recipe.
        seed: Decides the first weights and the dropout.
        history: ``train_loss``, ``train_accuracy``, ``validation_loss`` and ``validation_accuracy``, without
            dropout. Item t is the value after t steps. NaN where the graph has no validation nodes.
        test_accuracy: A fraction, or None if the graph has no test nodes or the run is not over.
        probabilities: nodes × classes, or None if the run is not over.
        weights: The parameters that were tested, by name.
        kept_step: The step that those parameters are from.
        diverged: Whether the loss stopped being finite.
        seconds: Time spent in training steps. Seeds that trained together share it equally.
        device: ``cpu``, or ``cuda`` with the GPU's name.
        snapshots: A bounded number of looks inside the model, if they were asked for.
        stopped: Whether the user ended it before its recipe did.
        gpu_problem: Why it ran on the CPU although the machine has a GPU. `fallback` has it in words.
    """

    fingerprint: str
    setup: Setup
    seed: int
    history: Mapping[str, Array]
    test_accuracy: float | None = None
    probabilities: Array | None = None
    weights: Mapping[str, Array] = field(default_factory=dict)
    kept_step: int = 0
    diverged: bool = False
    seconds: float = 0.0
    device: str = "cpu"
    snapshots: tuple[Snapshot, ...] = ()
    stopped: bool = False
    gpu_problem: GpuProblem | None = None

    @property
    def steps(self) -> int:
        """How many steps were taken."""
        return len(self.history["train_loss"]) - 1

    @property
    def fallback(self) -> str:
        """Why the CPU has stood in for a GPU, and how to fix that. It is empty if it has not."""
        if self.gpu_problem is None:
            return ""
        return join_sentences(_("This model trains on the CPU."), self.gpu_problem.message)

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        values = [self.probabilities, *self.history.values(), *self.weights.values()]
        for snapshot in self.snapshots:
            values.extend(vars(snapshot).values())
        return sum(value.nbytes for value in values if isinstance(value, np.ndarray))

    def up_to(self, step: int) -> "Run":
        """A run that is not over, as it stood after so many steps."""
        if step >= self.steps:
            return self
        history = {name: values[: step + 1] for name, values in self.history.items()}
        return replace(
            self,
            history=history,
            kept_step=min(self.kept_step, step),
            diverged=not np.isfinite(history["train_loss"][-1]),
            snapshots=tuple(each for each in self.snapshots if each.step <= step),
        )

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for runs that give the same result."""
        over = self.probabilities is not None
        device = self.device, self.gpu_problem
        return (self.fingerprint, self.setup, self.seed, self.steps, device, self.stopped, over)
