"""What the Home page finds: how numbers mix along the edges, and what a GCN learns from a few labels."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.special import softmax

from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.maths.backpropagation import gradient_descent
from gcn_core.maths.operators import Operator, build_operator
from gcn_core.maths.trace import glorot
from gcn_core.runtime.lazy import cached_property

#: Values count as uniform once their range has fallen to this share of the first range.
_UNIFORM_SHARE = 0.05
#: The GCN's rate and steps bring its loss on four labels close to 0, at a pace that can be watched.
HIDDEN_WIDTH = 16
LEARNING_RATE = 1.0
N_STEPS = 100
_STEPS_PER_FRAME = 4


@dataclass(frozen=True, eq=False)
class Mixing:
    """The nodes' values after some rounds of averaging."""

    rounds: int
    values: Array
    #: The mean difference between the two ends of an edge, or None if no edge joins two nodes.
    gap: float | None

    @classmethod
    def after_rounds(cls, rounds: tuple[int, ...], graph: Graph, mean: Operator) -> list["Mixing"]:
        """Return the state after each of these numbers of rounds with the operator ``mean``.

        The nodes start with their first feature, or with 1, 2, 3, … in a graph without features.
        """
        if graph.features is None:
            values = np.arange(1.0, graph.n_nodes + 1)
        else:
            values = graph.features[:, [0]].toarray().ravel()
        senders, receivers, _weights = graph.edge_list()
        joins_two_nodes = senders != receivers
        states = []
        for n_rounds in range(max(rounds) + 1):
            if n_rounds in rounds:
                gaps = abs(values[senders] - values[receivers])[joins_two_nodes]
                mean_gap = float(gaps.mean()) if len(gaps) else None
                states.append(cls(n_rounds, values, mean_gap))
            values = mean.matrix @ values
        return states

    def is_nearly_uniform(self, start: "Mixing") -> bool:
        """Return whether at most a twentieth of the range of the starting values is left."""
        rounding_error = 1e-12 * abs(start.values).max()
        return bool(np.ptp(self.values) <= _UNIFORM_SHARE * np.ptp(start.values) + rounding_error)


@dataclass(frozen=True, eq=False)
class Learning:
    """A two-layer GCN without features, as it learns the classes of a graph from the labels of some nodes."""

    #: The graph, in which exactly the labelled nodes are training nodes.
    graph: Graph
    labelled: tuple[int, ...]
    #: The steps after which the model was looked at. The first is 0, before any training.
    steps: range
    #: The output of the last layer after each of those steps, of shape (steps, nodes, classes).
    scores: Array

    @classmethod
    def of(cls, graph: Graph, labelled: Collection[int]) -> "Learning":
        """Train by plain gradient descent, always from the same first weights."""
        nodes = sorted(set(labelled))
        targets = np.zeros((graph.n_nodes, len(graph.classes)))
        targets[nodes, np.asarray(graph.labels)[nodes]] = 1
        a_hat = build_operator(graph).matrix.toarray()
        rng = np.random.default_rng(0)
        w0 = glorot(rng, graph.n_nodes, HIDDEN_WIDTH)
        w1 = glorot(rng, HIDDEN_WIDTH, len(graph.classes))
        descent = gradient_descent(a_hat, a_hat, w0, w1, targets, LEARNING_RATE)  # X = I, so ÂX is Â.
        scores = [step.z1 for step in islice(descent, 0, N_STEPS + 1, _STEPS_PER_FRAME)]
        split = np.where(targets.any(axis=1), Role.TRAIN, Role.TEST)
        steps = range(0, N_STEPS + 1, _STEPS_PER_FRAME)
        return cls(replace(graph, split=split), tuple(nodes), steps, np.stack(scores))

    @cached_property
    def predicted(self) -> Array:
        """The predicted class of each node at each step."""
        return self.scores.argmax(axis=2)

    @cached_property
    def confidence(self) -> Array:
        """The probability of each of those predictions."""
        return softmax(self.scores, axis=2).max(axis=2)

    @property
    def n_unlabelled(self) -> int:
        """The number of nodes whose labels the model is not given."""
        return self.graph.n_nodes - len(self.labelled)

    @property
    def classes_without_label(self) -> list[int]:
        """The classes of which no node is labelled."""
        given = np.asarray(self.graph.labels)[list(self.labelled)]
        return [label for label in range(len(self.graph.classes)) if label not in given]

    def n_right(self, frame: int = -1, labelled: bool = False) -> int:
        """Return how many of the unlabelled nodes, or of the labelled ones, are predicted rightly."""
        is_counted = (self.graph.split == Role.TRAIN) == labelled
        return int((self.predicted[frame] == self.graph.labels)[is_counted].sum())
