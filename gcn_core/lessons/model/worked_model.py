"""The model that the page shows: its inputs, its weights, and its steps."""

from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.graphs.layout import Placement, layout_of
from gcn_core.graphs.node_data import class_names, natural_sort_key, with_colours_of, with_split
from gcn_core.graphs.structure import hops_to
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import as_task, training_problem
from gcn_core.lessons.common.charts import MAX_WHOLE
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.model.cost import Cost
from gcn_core.lessons.model.settings import ModelSettings
from gcn_core.lessons.model.stages import RUN
from gcn_core.maths.backpropagation import TrainingStep, gradient_descent
from gcn_core.maths.trace import glorot
from gcn_core.runtime.cache import cached
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.text.translation import _

#: Up to this many nodes, cells have room for their numbers.
MAX_NUMBERED = 11
MAX_NODES = 25_000
#: How a graph that is too large to show whole is trained first: the tutorial's recipe, without biases.
TRAINING = Setup(plain_glorot=True)
_SHOWN_FEATURES = 12
#: In a small graph with up to so many features, dense products are quicker than sparse ones.
_DENSE_FEATURES = 1000


@dataclass(frozen=True)
class WorkedModel:
    context: ViewContext[ModelSettings]

    @cached_property
    def graph(self) -> Graph:
        """With its split, and with two classes at least, so that there is something to choose between."""
        graph = with_split(self.context.graph, self.context.settings.split_rule)
        spare = (name for name in map(str, count()) if name not in graph.classes)
        if len(graph.classes) >= 2:
            return graph
        classes = tuple(
            sorted([*graph.classes, *islice(spare, 2 - len(graph.classes))], key=natural_sort_key)
        )
        labels = [classes.index(name) if name else NO_LABEL for name in class_names(graph)]
        return with_colours_of(replace(graph, classes=classes, labels=np.array(labels)), graph)

    @cached_property
    def targets(self) -> Array:
        """The class of each node that trains, and −1 for the others."""
        return np.where(np.asarray(self.graph.split) == Role.TRAIN, np.asarray(self.graph.labels), NO_LABEL)

    @property
    def is_whole(self) -> bool:
        return self.graph.n_nodes <= MAX_WHOLE

    @property
    def is_trained(self) -> bool:
        return not (self.is_whole or training_problem(self.context.graph, self.context.settings.split_rule))

    @cached_property
    def a_hat(self) -> sp.csr_array:
        return self.context.operator.matrix

    @cached_property
    def ax(self) -> Any:
        def gather() -> Any:
            x = self.graph.inputs
            is_small = self.is_whole and x.shape[1] <= _DENSE_FEATURES
            return self.a_hat @ (x.toarray() if is_small or 4 * x.nnz > np.prod(x.shape) else x)

        return cached(("gathered", *self._operator_key), gather)

    @property
    def units(self) -> int:
        """The width of the hidden layer."""
        typed = self.context.settings.weights("w0")
        if typed is not None and len(typed) == self.graph.inputs.shape[1]:
            return int(typed.shape[1])
        return self._default_units

    @property
    def _default_units(self) -> int:
        if not self.is_whole:
            return TRAINING.hidden
        return 2 if self.graph.n_nodes <= MAX_NUMBERED else 4

    def initial_weights(self) -> tuple[Array, Array]:
        """Those that were typed, where they fit; else Glorot's, with W⁰'s columns of positive sum."""
        settings, graph = self.context.settings, self.graph
        features, classes = graph.inputs.shape[1], len(graph.classes)
        rng = np.random.default_rng(settings.seed)
        w0, typed = glorot(rng, features, self._default_units), settings.weights("w0")
        if typed is not None and len(typed) == features:
            w0 = typed
        else:  # most features are positive, and a unit that ReLU shuts at every node would never learn
            w0 = w0 * np.where(w0.sum(axis=0) < 0, -1, 1)
        w1, typed = glorot(rng, w0.shape[1], classes), settings.weights("w1")
        return w0, typed if typed is not None and typed.shape == w1.shape else w1

    def carry_over_w1(self, earlier: "WorkedModel") -> Array:
        """W¹ for this graph's classes, with the column that each had in the earlier one."""
        w1, old = self.initial_weights()[1].copy(), earlier.initial_weights()[1]
        for column, name in enumerate(self.graph.classes):
            if name in earlier.graph.classes:
                w1[:, column] = old[:, earlier.graph.classes.index(name)]
        return w1

    def run_descent(self, weights: tuple[Array, Array], wanted: list[int]) -> dict[int, TrainingStep]:
        """The steps of these numbers, as far as they stay finite."""
        y = (self.targets[:, None] == np.arange(len(self.graph.classes))).astype(float)
        steps = gradient_descent(
            to_dense(self.a_hat) if self.is_whole else self.a_hat,
            self.ax,
            *weights,
            y,
            self.context.settings.rate,
        )
        kept = {}
        for number, step in enumerate(islice(steps, max(wanted) + 1)):
            checkpoint()
            if number in wanted:
                kept[number] = step
        return kept

    def cost(self, wanted: list[int]) -> Cost:
        """What the `run_descent` to these steps would take."""
        units = TRAINING.hidden if self.is_trained else self.units
        classes = len(self.graph.classes)
        return Cost.of(self.a_hat, self.graph.inputs, units, classes, max(wanted) + 1, len(wanted))

    @cached_property
    def steps(self) -> dict[int, TrainingStep]:
        """The step on show and those of Run, by the number of steps before each."""
        settings = self.context.settings
        if self.graph.n_nodes > MAX_NODES:
            raise ExplorerError(_("This page follows graphs of up to {limit:,} nodes.", limit=MAX_NODES))
        wanted = [settings.taken + later for later in (0, *RUN)]
        cost = self.cost(wanted)
        cost.check()

        def compute() -> dict[int, TrainingStep]:
            weights = self._trained() if self.is_trained else self.initial_weights()
            with Reservation(int(cost.memory)):
                return self.run_descent(weights, wanted)

        if self.is_whole and not cost.is_heavy:
            return self.run_descent(self.initial_weights(), wanted)
        start = settings.split_rule, settings.seed, *settings.typed_weights().values()
        key = ("descent", *self._operator_key, *start, settings.rate, settings.taken)
        return cached(key, compute, heavy=True)

    @property
    def current_step(self) -> TrainingStep:
        return self.steps[self.context.settings.taken]

    def matrices(self, step: TrainingStep) -> dict[str, Any]:
        """Every block by its name, whole. Some are sparse."""
        rate = self.context.settings.rate
        inputs = {"a": self.a_hat, "x": self.graph.inputs, "ax": self.ax, "y": self.targets[:, None]}
        updated = {"new0": step.w0 - rate * step.dw0, "new1": step.w1 - rate * step.dw1}
        return inputs | vars(step) | updated | {"rate": np.array([[rate]])}

    @cached_property
    def centre(self) -> int:
        """By default a node that trains. In a large graph, one whose two hops can all be shown."""
        context = self.context
        if (
            chosen := context.node_index(context.settings.node if self.is_whole else context.settings.centre)
        ) is not None:
            return chosen
        training = np.flatnonzero(self.targets != NO_LABEL)[:300]
        candidates = training if len(training) else np.arange(min(self.graph.n_nodes, 300))
        if self.is_whole:
            return int(candidates[0])
        near = self.a_hat[candidates]
        heard = np.diff(sp.csr_array(near + near @ self.a_hat).indptr)
        return int(candidates[abs(heard - MAX_NUMBERED + 2).argmin()])

    @cached_property
    def field(self) -> Array:
        """The nodes within two hops of the centre, nearest first."""
        distance = hops_to(self.a_hat, np.array([self.centre]), 2)
        return np.argsort(distance, kind="stable")[: np.isfinite(distance).sum()]

    @cached_property
    def placement(self) -> Placement:
        if self.is_whole:
            return self.context.placement
        return Placement(nodes := self.field[:MAX_NUMBERED], layout_of(self.graph, nodes))

    @cached_property
    def shown(self) -> dict[str, Array]:
        """What a block's rows or columns count → which of them are drawn."""
        width = self.graph.inputs.shape[1]
        features = np.arange(width)
        if width > (MAX_WHOLE if self.is_whole else _SHOWN_FEATURES):  # those that reach the centre most
            arriving = abs(self.a_hat[[self.centre]] @ self.graph.inputs).toarray()[0]
            features = np.sort(np.argsort(-arriving, kind="stable")[:_SHOWN_FEATURES])
        units, classes = (np.arange(each) for each in self.current_step.w1.shape)
        return {
            "node": self.placement.nodes,
            "feature": features,
            "unit": units,
            "class": classes,
            "one": np.arange(1),
        }

    @property
    def _operator_key(self) -> tuple[object, ...]:
        return self.context.graph.fingerprint, self.context.settings.norm, self.context.settings.loops

    def _trained(self) -> tuple[Array, Array]:
        settings = self.context.settings

        def train() -> tuple[Array, Array]:
            from gcn_core.learning.fast.trainer import train_seeds

            setup = replace(TRAINING, norm=settings.norm, self_loops=settings.loops)
            task = as_task(self.context.graph, settings.split_rule)
            *_steps, (run,) = train_seeds(task, setup, [settings.seed], "cpu", curves=False)
            return run.weights["layers.0.weight"].astype(float), run.weights["layers.1.weight"].astype(float)

        key = ("trained", *self._operator_key, settings.split_rule, settings.seed)
        return cached(key, train, heavy=True)


def to_dense(matrix: Any) -> Array:
    return matrix.toarray() if sp.issparse(matrix) else matrix
