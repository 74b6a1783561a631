"""The record of one training run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gcn_core.graphs.graph import Array, Role
from gcn_core.learning.gpu_problems import GpuProblem
from gcn_core.learning.inputs import Inputs
from gcn_core.learning.setup import Setup
from gcn_core.runtime.display import Displayable
from gcn_core.text.translation import _, join_sentences

#: The curves of a run. For links, the two accuracies are AUCs.
HISTORY_KEYS = ("train_loss", "train_accuracy", "validation_loss", "validation_accuracy")
#: What the methods of a `Run` do that need the layers above this one. ``api/predicting.py`` fills it in.
RUN_METHODS: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The model at one step: a sample of the nodes in 2-D, and the norm of each layer's gradient.

    Attributes
    ----------
    step
        The number of steps taken.
    nodes
        The indices of the sampled nodes, or of the molecules if the task pools.
    points
        Their coordinates, of shape (nodes, 2).
    gradients
        The norm of the gradient of each graph layer's weights. It is empty for a model without a network.
    predicted
        Every item's class, as `Task.predict` gives it. In label propagation, a node that no label has
        reached has `NO_LABEL`.
    confidence
        The probability of that class, or a pair's score.
    space
        What the points are. ``last`` is the last layer, projected if it is wider than two. ``hidden`` is the
        layer before it, and ``gathered`` is Â times that layer. ``pooled`` has one point for each molecule.
        ``scores`` is the output of a user's module, or of label propagation.
    plane
        The matrix that takes [x, y, 1] to a point's class scores, if there is such a matrix.
    """

    step: int
    nodes: Array
    points: Array
    gradients: Array
    predicted: Array
    confidence: Array
    space: str = "last"
    plane: Array | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Run(Displayable):
    """One model trained from one seed.

    Attributes
    ----------
    fingerprint
        The fingerprint of the graph that it was trained on. A run is stale once the graph's differs.
    setup
        The model and the recipe.
    seed
        The seed, which decides the first weights and the dropout.
    history
        The curves ``train_loss``, ``train_accuracy``, ``validation_loss`` and ``validation_accuracy``,
        without dropout. Item t is the value after t steps. The last two are NaN without validation nodes.
    test_accuracy
        A fraction, or None if the graph has no test nodes or the run is not over.
    probabilities
        An array of shape (nodes, classes), or None if the run is not over.
    weights
        The parameters that were tested, by name. Label propagation has none. Node2Vec has ``embedding``, with
        a row of length 1 for each node, ``classifier.weight`` and ``classifier.bias``.
    kept_step
        The step that those parameters are from.
    diverged
        Whether the loss stopped being finite.
    seconds
        The time spent in training steps. Seeds that trained together share it equally.
    device
        Either ``cpu``, or ``cuda`` with the GPU's name.
    snapshots
        A bounded number of views inside the model, if they were asked for.
    stopped
        Whether the user ended the run before its recipe did.
    gpu_problem
        Why it ran on the CPU although the machine has a GPU. `fallback` has it in words.
    split
        The role that each node had in training: 0 for unused, 1 for training, 2 for validation and 3 for
        testing. `train_mask`, `val_mask` and `test_mask` give the same as PyG's masks.
    largest_class_accuracy
        What always answering the largest class would score on the test nodes, if there are any.
    inputs
        The features that it was trained on, against which `predict` holds those of another graph.
    classes
        The class that each column of `probabilities` stands for.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> [run] = gcn.train(gcn.load_graph("karate"), steps=3, device="cpu")
    >>> run.steps, len(run.history["train_loss"]), run.probabilities.shape
    (3, 4, (34, 4))
    >>> run.train_mask.nonzero()
    (array([ 0,  5, 31, 33]),)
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
    split: Array | None = None
    largest_class_accuracy: float | None = None
    inputs: Inputs | None = None
    classes: tuple[str, ...] = ()

    @property
    def train_mask(self) -> Array:
        """For each node, whether its label was trained on."""
        return np.asarray(self.split == Role.TRAIN)

    @property
    def val_mask(self) -> Array:
        """For each node, whether its label was used for validation."""
        return np.asarray(self.split == Role.VALIDATION)

    @property
    def test_mask(self) -> Array:
        """For each node, whether it counts in `test_accuracy`."""
        return np.asarray(self.split == Role.TEST)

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

    def __repr__(self) -> str:
        parts = [repr(self.setup.model), f"seed={self.seed}", f"steps={self.steps}"]
        if self.diverged:
            parts.append("diverged=True")
        elif self.test_accuracy is not None:
            parts.append(f"test_accuracy={self.test_accuracy:.3f}")
        return f"Run({', '.join(parts)})"

    def predict(self, graph: Any) -> Array:
        """Classify the nodes of another graph with the same features, with no retraining.

        Parameters
        ----------
        graph : Graph, torch_geometric.data.Data or networkx.Graph
            It needs no labels. Features are matched by name if both graphs name them, and otherwise by
            position.

        Returns
        -------
        ndarray, shape (nodes, classes)
            The probabilities, with a column for each of `classes`.

        Raises
        ------
        ExplorerError
            If the graph has other features, which it names. Also for label propagation and Node2Vec, and for
            new nodes under one-hot features, since those models have nothing for a new node.

        Examples
        --------
        >>> import gcn_core as gcn
        >>> cora = gcn.load_graph("cora")
        >>> [run] = gcn.train(cora, steps=3, device="cpu")
        >>> run.predict(cora.subgraph(range(100))).shape
        (100, 7)
        """
        return RUN_METHODS["predict"](self, graph)

    def up_to(self, step: int) -> "Run":
        """Return this unfinished run as it stood after some of its steps.

        Parameters
        ----------
        step : int
            The number of steps to keep. If the run has no more than that, it is returned as it is.

        Returns
        -------
        Run
            Its history and snapshots end at that step.

        Examples
        --------
        >>> run = Run("fingerprint", Setup(), seed=0, history={"train_loss": [0.9, 0.7, 0.6]})
        >>> run.up_to(1).history
        {'train_loss': [0.9, 0.7]}
        """
        if step >= self.steps:
            return self
        history = {name: values[: step + 1] for name, values in self.history.items()}
        return replace(
            self,
            history=history,
            kept_step=min(self.kept_step, step),
            diverged=not np.isfinite(history["train_loss"][-1]),
            snapshots=tuple(snapshot for snapshot in self.snapshots if snapshot.step <= step),
        )

    @property
    def key(self) -> tuple[object, ...]:
        """A cache key that is equal for runs that give the same result."""
        is_over = self.probabilities is not None
        device = (self.device, self.gpu_problem)
        return (self.fingerprint, self.setup, self.seed, self.steps, device, self.stopped, is_over)
