"""The two-layer GCN that the Model page works through: its inputs, its weights, and its training steps."""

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
from gcn_core.lessons.model.stages import RUN_STEPS
from gcn_core.maths.backpropagation import TrainingStep, gradient_descent
from gcn_core.maths.trace import glorot
from gcn_core.runtime.cache import cached
from gcn_core.runtime.lazy import cached_property
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import checkpoint
from gcn_core.text.translation import _

#: Up to this many nodes, cells have room for their numbers.
MAX_NODES_WITH_NUMBERS = 11
MAX_NODES = 25_000
#: A graph that is too large to show whole is first trained with the tutorial's recipe, without biases.
PRETRAINING = Setup(plain_glorot=True)
#: This many features are shown where there are too many to show all.
_N_SHOWN_FEATURES = 12
#: Edited weights are stored as text in the settings, so a W⁰ with more cells cannot be edited.
_MAX_EDITABLE_WEIGHTS = 500
#: In a small graph with up to this many features, dense products are quicker than sparse ones.
_MAX_DENSE_FEATURES = 1000
#: In a large graph, the default centre is the candidate whose receptive field is nearest to this size.
_IDEAL_FIELD_SIZE = MAX_NODES_WITH_NUMBERS - 2
_MAX_CENTRE_CANDIDATES = 300


@dataclass(frozen=True)
class WorkedModel:
    """The model softmax(Â ReLU(ÂXW⁰) W¹) for one scene. Everything is computed when it is first needed."""

    context: ViewContext[ModelSettings]

    # The inputs

    @cached_property
    def graph(self) -> Graph:
        """The graph with its split, and with placeholder classes added if it has fewer than two."""
        graph = with_split(self.context.graph, self.context.settings.split_rule)
        if len(graph.classes) >= 2:
            return graph
        unused_names = (name for name in map(str, count()) if name not in graph.classes)
        placeholders = islice(unused_names, 2 - len(graph.classes))
        classes = tuple(sorted([*graph.classes, *placeholders], key=natural_sort_key))
        labels = np.full(graph.n_nodes, NO_LABEL)
        for node, name in enumerate(class_names(graph)):
            if name:
                labels[node] = classes.index(name)
        return with_colours_of(replace(graph, classes=classes, labels=labels), graph)

    @cached_property
    def targets(self) -> Array:
        """The class of each node that trains, and `NO_LABEL` for the others."""
        trains = np.asarray(self.graph.split) == Role.TRAIN
        return np.where(trains, np.asarray(self.graph.labels), NO_LABEL)

    @property
    def is_whole(self) -> bool:
        """Whether the graph is small enough for all its nodes to be shown."""
        return self.graph.n_nodes <= MAX_WHOLE

    @property
    def is_pretrained(self) -> bool:
        """Whether the steps start from trained weights, as they do on a large graph that can be trained."""
        if self.is_whole:
            return False
        return not training_problem(self.context.graph, self.context.settings.split_rule)

    @cached_property
    def a_hat(self) -> sp.csr_array:
        """The operator Â."""
        return self.context.operator.matrix

    @cached_property
    def ax(self) -> Any:
        """The product ÂX, which no step changes. It is dense or sparse, whichever is quicker."""

        def multiply() -> Any:
            x = self.graph.inputs
            is_small = self.is_whole and x.shape[1] <= _MAX_DENSE_FEATURES
            is_well_filled = 4 * x.nnz > np.prod(x.shape)
            return self.a_hat @ (x.toarray() if is_small or is_well_filled else x)

        return cached(("aggregated", *self._operator_key), multiply)

    @property
    def _operator_key(self) -> tuple[object, ...]:
        return self.context.graph.fingerprint, self.context.settings.norm, self.context.settings.loops

    # The weights

    def initial_weights(self) -> tuple[Array, Array]:
        """Return W⁰ and W¹ as the user typed them where their shapes fit, and otherwise Glorot's."""
        rng = np.random.default_rng(self.context.settings.seed)
        # W⁰ is drawn even if it was typed, so that typing over it does not change the random W¹.
        random_w0 = glorot(rng, self.graph.inputs.shape[1], self._default_units)
        w0 = self._typed_w0()
        if w0 is None:
            # Most features are positive, and a unit that ReLU shuts at every node would never learn. So each
            # column gets a positive sum.
            w0 = random_w0 * np.where(random_w0.sum(axis=0) < 0, -1, 1)
        random_w1 = glorot(rng, w0.shape[1], len(self.graph.classes))
        typed_w1 = self.context.settings.weights("w1")
        if typed_w1 is not None and typed_w1.shape == random_w1.shape:
            return w0, typed_w1
        return w0, random_w1

    def carry_over_w1(self, earlier: "WorkedModel") -> Array:
        """Return W¹ for this graph's classes, in which each keeps its column from the earlier model."""
        w1 = self.initial_weights()[1].copy()
        earlier_w1 = earlier.initial_weights()[1]
        for column, name in enumerate(self.graph.classes):
            if name in earlier.graph.classes:
                w1[:, column] = earlier_w1[:, earlier.graph.classes.index(name)]
        return w1

    @property
    def has_editable_weights(self) -> bool:
        """Whether the user can type over W⁰ and W¹."""
        return self.is_whole and self.graph.inputs.shape[1] * self._units <= _MAX_EDITABLE_WEIGHTS

    def _typed_w0(self) -> Array | None:
        """Return the W⁰ that the user typed, if it has a row for each feature."""
        w0 = self.context.settings.weights("w0")
        if w0 is not None and len(w0) == self.graph.inputs.shape[1]:
            return w0
        return None

    @property
    def _units(self) -> int:
        """The width of the hidden layer."""
        if self.is_pretrained:
            return PRETRAINING.hidden
        typed_w0 = self._typed_w0()
        return self._default_units if typed_w0 is None else int(typed_w0.shape[1])

    @property
    def _default_units(self) -> int:
        if not self.is_whole:
            return PRETRAINING.hidden
        return 2 if self.graph.n_nodes <= MAX_NODES_WITH_NUMBERS else 4

    def _pretrained_weights(self) -> tuple[Array, Array]:
        settings = self.context.settings

        def train() -> tuple[Array, Array]:
            from gcn_core.learning.fast.trainer import train_seeds

            setup = replace(PRETRAINING, norm=settings.norm, self_loops=settings.loops)
            task = as_task(self.context.graph, settings.split_rule)
            *_progress, final_runs = train_seeds(task, setup, [settings.seed], "cpu", curves=False)
            weights = final_runs[0].weights
            return weights["layers.0.weight"].astype(float), weights["layers.1.weight"].astype(float)

        key = ("trained", *self._operator_key, settings.split_rule, settings.seed)
        return cached(key, train, heavy=True)

    # The steps

    def run_descent(self, weights: tuple[Array, Array], wanted: list[int]) -> dict[int, TrainingStep]:
        """Run gradient descent from W⁰ and W¹, and return the steps of the wanted numbers, counted from 0.

        Those that come after the numbers have overflowed are missing.
        """
        one_hot = (self.targets[:, None] == np.arange(len(self.graph.classes))).astype(float)
        a_hat = to_dense(self.a_hat) if self.is_whole else self.a_hat
        steps = gradient_descent(a_hat, self.ax, *weights, one_hot, self.context.settings.rate)
        kept = {}
        for number, step in enumerate(islice(steps, max(wanted) + 1)):
            checkpoint()
            if number in wanted:
                kept[number] = step
        return kept

    def cost(self, wanted: list[int]) -> Cost:
        """Estimate what `run_descent` would take for these steps."""
        n_classes = len(self.graph.classes)
        return Cost.of(
            self.a_hat, self.graph.inputs, self._units, n_classes, steps=max(wanted) + 1, kept=len(wanted)
        )

    @cached_property
    def steps(self) -> dict[int, TrainingStep]:
        """The step on show and those that Run plays, by the number of steps before each."""
        settings = self.context.settings
        if self.graph.n_nodes > MAX_NODES:
            raise ExplorerError(
                _("This page can only show graphs of up to {limit:,} nodes.", limit=MAX_NODES)
            )
        wanted = [settings.taken + further for further in (0, *RUN_STEPS)]
        cost = self.cost(wanted)
        cost.check()
        if self.is_whole and not cost.is_heavy:
            return self.run_descent(self.initial_weights(), wanted)

        def compute() -> dict[int, TrainingStep]:
            weights = self._pretrained_weights() if self.is_pretrained else self.initial_weights()
            with Reservation(int(cost.memory)):
                return self.run_descent(weights, wanted)

        start_key = (settings.split_rule, settings.seed, *settings.typed_weights().values())
        key = ("descent", *self._operator_key, *start_key, settings.rate, settings.taken)
        return cached(key, compute, heavy=True)

    @property
    def current_step(self) -> TrainingStep:
        """The step on show."""
        return self.steps[self.context.settings.taken]

    def matrices(self, step: TrainingStep) -> dict[str, Any]:
        """Return the whole matrix of every block at this step, by the block's key. Some are sparse."""
        rate = self.context.settings.rate
        inputs = {"a": self.a_hat, "x": self.graph.inputs, "ax": self.ax, "y": self.targets[:, None]}
        updated = {"new0": step.w0 - rate * step.dw0, "new1": step.w1 - rate * step.dw1}
        return inputs | vars(step) | updated | {"rate": np.array([[rate]])}

    # The part that is shown

    @cached_property
    def centre(self) -> int:
        """The node that the picture is about.

        By default it is a node that trains and, in a large graph, one whose two hops can all be shown.
        """
        settings = self.context.settings
        selected = self.context.node_index(settings.node if self.is_whole else settings.centre)
        if selected is not None:
            return selected
        candidates = np.flatnonzero(self.targets != NO_LABEL)
        if not len(candidates):
            candidates = np.arange(self.graph.n_nodes)
        if self.is_whole:
            return int(candidates[0])
        candidates = candidates[:_MAX_CENTRE_CANDIDATES]
        one_hop = self.a_hat[candidates]
        within_two_hops = sp.csr_array(one_hop + one_hop @ self.a_hat)
        field_sizes = np.diff(within_two_hops.indptr)
        return int(candidates[abs(field_sizes - _IDEAL_FIELD_SIZE).argmin()])

    @cached_property
    def receptive_field(self) -> Array:
        """The nodes within two hops of the centre, nearest first."""
        hops = hops_to(self.a_hat, np.array([self.centre]), 2)
        n_within_reach = np.isfinite(hops).sum()
        return np.argsort(hops, kind="stable")[:n_within_reach]

    @cached_property
    def placement(self) -> Placement:
        """The nodes that are shown, with their places in the picture."""
        if self.is_whole:
            return self.context.placement
        nodes = self.receptive_field[:MAX_NODES_WITH_NUMBERS]
        return Placement(nodes, layout_of(self.graph, nodes))

    @cached_property
    def shown(self) -> dict[str, Array]:
        """The indices that are drawn, for each kind of row or column that a `BlockSpec` can name."""
        n_units, n_classes = self.current_step.w1.shape
        return {
            "node": self.placement.nodes,
            "feature": self._shown_features(),
            "unit": np.arange(n_units),
            "class": np.arange(n_classes),
            "one": np.arange(1),
        }

    def _shown_features(self) -> Array:
        """Return all features if they are few, and otherwise the largest in the centre's row of ÂX."""
        n_features = self.graph.inputs.shape[1]
        max_features = MAX_WHOLE if self.is_whole else _N_SHOWN_FEATURES
        if n_features <= max_features:
            return np.arange(n_features)
        aggregated = abs(self.a_hat[[self.centre]] @ self.graph.inputs).toarray()[0]
        largest_first = np.argsort(-aggregated, kind="stable")
        return np.sort(largest_first[:_N_SHOWN_FEATURES])


def to_dense(matrix: Any) -> Array:
    """Return a sparse or dense matrix as a NumPy array."""
    return matrix.toarray() if sp.issparse(matrix) else matrix
