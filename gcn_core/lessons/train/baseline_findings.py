"""How the baselines work on the graph in hand: how far labels reach, one walk, and smoothed features."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.graphs.structure import hops_to, sample_nodes
from gcn_core.learning.fast.graph_only.walks import ENDED, NextSteps, Walker
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task, training_features
from gcn_core.maths.operators import build_operator

#: The walk that is shown has at most this many nodes, and is the clearest of so many.
_MAX_WALK_NODES = 7
_WALKS_TRIED = 8
#: The next steps from a node with more neighbours than this are hard to tell apart.
_MAX_CLEAR_DEGREE = 10
#: The most rows and columns of the features that are shown.
_MAX_SHOWN = 42


@dataclass(frozen=True)
class LabelReach:
    """How many nodes label propagation has not reached, and what they are predicted to be."""

    n_unreached: int
    #: The commonest class among the training labels. Of several, it is the first.
    default_class: int

    @classmethod
    def of(cls, task: Task, run: Run) -> "LabelReach":
        """Count the nodes that are further from every training node than the run has taken rounds."""
        a_hat = build_operator(task.graph, run.setup.norm, self_loops=run.setup.self_loops).matrix
        training = task.items(Role.TRAIN)
        hops = hops_to(sp.csr_array(a_hat.T), training, run.steps)
        return cls(int(np.isinf(hops).sum()), int(np.bincount(task.labels[training]).argmax()))


@dataclass(frozen=True, eq=False)
class ExampleWalk:
    """The beginning of one of Node2Vec's walks, and where it can go from there."""

    #: Its nodes in order. There is only one if no edge leaves the start.
    nodes: Array
    #: The possible next steps, and the same with p = q = 1. There are none if no edge leaves the last node.
    steps: NextSteps
    unbiased_steps: NextSteps

    @classmethod
    def of(cls, graph: Graph, starts: Array, p: float, q: float, seed: int) -> "ExampleWalk":
        """Draw some walks from each start, and cut one off where it has the most kinds of next step."""
        walker = Walker(graph.adjacency, p, q)
        walks = walker.walks(np.repeat(starts, _WALKS_TRIED), _MAX_WALK_NODES, np.random.default_rng(seed))
        beginnings = [walk[:n] for walk in walks for n in range(1, len(walk) + 1) if walk[n - 1] != ENDED]

        def clarity(nodes: Array) -> tuple[int, bool, int]:
            if len(nodes) == 1:
                return -1, False, 0
            steps = walker.next_steps(nodes[-2], nodes[-1])
            return len(set(steps.kinds.tolist())), len(steps.nodes) <= _MAX_CLEAR_DEGREE, len(nodes)

        nodes = max(beginnings, key=clarity)
        previous, current = nodes[max(len(nodes) - 2, 0)], nodes[-1]
        unbiased = Walker(graph.adjacency).next_steps(previous, current)
        return cls(nodes, walker.next_steps(previous, current), unbiased)


@dataclass(frozen=True, eq=False)
class SmoothedFeatures:
    """A block of X and the same block of Â^K X, sorted so that each class has its own rows and columns."""

    #: The labelled nodes that are the rows, by class.
    nodes: Array
    #: The features that are the columns, by the class whose training nodes have the most of them.
    columns: Array
    before: Array
    after: Array

    @classmethod
    def of(cls, task: Task, setup: Setup) -> "SmoothedFeatures":
        """Sample the nodes, and choose the features that are most typical of a class after smoothing."""
        a_hat = build_operator(task.graph, setup.norm, self_loops=setup.self_loops).matrix
        features = training_features(task, setup)
        nodes = sample_nodes(np.flatnonzero(task.labels != NO_LABEL), _MAX_SHOWN)
        nodes = nodes[np.argsort(task.labels[nodes], kind="stable")]

        # Each row of these weights picks one node, or averages the training nodes of one class.
        training = task.items(Role.TRAIN)
        classes = np.unique(task.labels[training])[:_MAX_SHOWN]
        weights = np.zeros((len(nodes) + len(classes), task.graph.n_nodes))
        weights[np.arange(len(nodes)), nodes] = 1
        for row, label in enumerate(classes, start=len(nodes)):
            members = training[task.labels[training] == label]
            weights[row, members] = 1 / len(members)
        for _hop in range(setup.layers):
            weights = weights @ a_hat
        smoothed, class_means = np.split(np.nan_to_num(weights @ features, posinf=0, neginf=0), [len(nodes)])

        columns = _typical_columns(class_means)
        return cls(nodes, columns, features[nodes][:, columns].toarray(), smoothed[:, columns])


def _typical_columns(class_means: Array) -> Array:
    """Return, for one class after another, the columns in which it leads the mean of the classes most."""
    leads = class_means - class_means.mean(axis=0)
    owners = leads.argmax(axis=0)
    n_classes, n_columns = class_means.shape
    most = _MAX_SHOWN if n_columns <= _MAX_SHOWN else _MAX_SHOWN // n_classes
    columns = []
    for label in range(n_classes):
        own = np.flatnonzero(owners == label)
        columns.append(own[np.argsort(-leads[label, own], kind="stable")[:most]])
    return np.concatenate(columns)
