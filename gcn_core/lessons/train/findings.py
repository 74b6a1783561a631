"""What a run was measured on, and where it is right and wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.graphs.splits import AUTOMATIC, FIFTH, ROLES, has_complete_split, has_few_labels, marked_roles
from gcn_core.graphs.structure import neighbour_counts
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules

_DEGREE_BINS = (0, 2, 3, 5, 10, 30, 100)


@dataclass(frozen=True, eq=False)
class Split:
    """How the labels were shared out.

    ``origin`` is ``given`` by the graph; at random round nodes ``marked`` for training, or round nodes
    ``held`` out; all at ``random``; or at random with marks ``overruled``, as they held out every node.
    Or the labels were too ``few`` to share out, or all that are not marked are the ``rest`` that trains.
    """

    origin: str
    nodes: dict[Role, Array]
    #: The classes that some node has, but no training node.
    untrained: tuple[int, ...]
    #: Whether all the ``evaluated_role`` nodes have the same class.
    one_class: bool
    #: How many labels have no role.
    unused: int

    @classmethod
    def of(cls, graph: Graph, rule: str = AUTOMATIC) -> "Split":
        labels, roles = np.asarray(graph.labels), np.asarray(with_split(graph, rule).split)
        nodes = {role: np.flatnonzero(roles == role) for role in ROLES}
        untrained = np.setdiff1d(labels[labels != NO_LABEL], labels[nodes[Role.TRAIN]])
        one_class = len(set(labels[roles == roles.max()])) == 1
        unused = int((roles[labels != NO_LABEL] == Role.UNUSED).sum())
        return cls(_origin(graph, rule, roles), nodes, tuple(untrained.tolist()), one_class, unused)

    @property
    def evaluated_role(self) -> Role:
        """The test nodes; or where there are none, the next best."""
        return max(role for role, nodes in self.nodes.items() if len(nodes))


def _origin(graph: Graph, rule: str, roles: Array) -> str:
    is_labelled = np.asarray(graph.labels) != NO_LABEL
    marks, roles = marked_roles(graph)[is_labelled], roles[is_labelled]
    if has_complete_split(graph) or np.array_equal(marks, roles):
        return "given"
    if not marks.any():
        return "few" if rule in (AUTOMATIC, FIFTH) and has_few_labels(graph) else "random"
    if marks.all():
        return "overruled"
    if (roles[marks == Role.UNUSED] == Role.TRAIN).all():
        return "rest"
    return "marked" if Role.TRAIN in marks else "held"


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """Entry (t, p) of ``counts`` is the number of nodes of class t that were taken for class p."""

    counts: Array

    @classmethod
    def of(cls, labels: Array, predicted: Array, classes: int) -> "ConfusionMatrix":
        return cls(np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, classes))

    @property
    def commonest(self) -> tuple[int, int] | None:
        """True and predicted class of the commonest mistake, if one stands out and is made more than once."""
        wrong = self.counts - np.diag(self.counts.diagonal())
        return (
            divmod(int(wrong.argmax()), len(wrong))
            if wrong.max() > 1 and (wrong == wrong.max()).sum() == 1
            else None
        )


@dataclass(frozen=True)
class DegreeBand:
    """The judged nodes that hear from so many other nodes, and how many of them are right."""

    fewest: int
    most: int
    nodes: int
    right: int

    @classmethod
    def all_of(cls, graph: Graph, judged: Array, correct: Array) -> list["DegreeBand"]:
        neighbours = neighbour_counts(graph)[judged]
        bins = np.digitize(neighbours, _DEGREE_BINS)
        members = (bins == number for number in np.unique(bins))
        return [
            cls(int(neighbours[m].min()), int(neighbours[m].max()), int(m.sum()), int(correct[m].sum()))
            for m in members
        ]

    @property
    def accuracy(self) -> float:
        return self.right / self.nodes

    @property
    def label(self) -> str:
        return str(self.most) if self.fewest == self.most else f"{self.fewest}–{self.most}"


@dataclass(frozen=True)
class NodePrediction:
    """One node: its class, what the model took it for, and the classes of the other nodes that it hears."""

    label: int
    predicted: int
    confidence: float
    trains: bool
    neighbours: dict[int, int]

    @classmethod
    def of(cls, graph: Graph, probabilities: Array, node: int) -> "NodePrediction":
        """The graph has the complete split that the model was trained with."""
        labels, senders, own = np.asarray(graph.labels), graph.adjacency[[node]].indices, probabilities[node]
        classes, counts = np.unique(labels[senders[senders != node]], return_counts=True)
        tally = {int(classes[i]): int(counts[i]) for i in np.argsort(-counts, kind="stable")}
        trains = bool(np.asarray(graph.split)[node] == Role.TRAIN)
        return cls(int(labels[node]), int(own.argmax()), float(own.max()), trains, tally)


@dataclass(frozen=True)
class LinkRecovery:
    """How many of the hidden edges came back, and the AUC of the model and the baseline on those tested."""

    hidden: int
    back: int
    tested: int
    auc: float
    baseline: float

    @classmethod
    def of(cls, task: Links, run: Run) -> "LinkRecovery":
        hidden, tested = (task.split != Role.TRAIN) & (task.labels == 1), len(task.items(Role.TEST)) // 2
        back = int(run.snapshots[-1].predicted[hidden].sum())
        return cls(int(hidden.sum()), back, tested, run.test_accuracy or 0.0, task.baseline(Role.TEST))


@dataclass(frozen=True)
class PairScore:
    """One pair of nodes. Its edge is ``visible``, ``hidden`` or ``absent``; common neighbours are visible."""

    state: str
    score: float
    p: float
    common: int

    @classmethod
    def of(cls, whole: Graph, task: Links, z: Array, pair: list[int]) -> "PairScore":
        seen, there = (each.adjacency[pair, pair[::-1]].sum() for each in (task.graph, whole))
        score, common = float(z[pair[0]] @ z[pair[1]]), int(task.common_neighbours(np.array([pair]))[0])
        return cls("visible" if seen else "hidden" if there else "absent", score, float(expit(score)), common)


@dataclass(frozen=True, eq=False)
class MoleculeTrace:
    """One molecule on its way through a trained model.

    Attributes:
        layers: X, and then each layer's H.
        kinds: For each of those, a number for each atom, which is the same for equal rows.
        votes: What each atom adds to the score of the second class over the first.
    """

    graph: Graph
    layers: list[Array]
    kinds: list[Array]
    pooled: Array
    votes: Array
    probabilities: Array
    label: int
    role: Role

    @classmethod
    def of(cls, task: Molecules, run: Run, outputs: list[Array], molecule: int) -> "MoleculeTrace":
        item = np.array([molecule])
        atoms, weights = task.nodes(item), task.pooling(item, run.setup.pooling).toarray()[0]
        layers = [task.graph.inputs[atoms].toarray(), *(h[atoms].astype(float) for h in outputs)]
        # Training is in single precision, so equal rows may differ in their seventh digit.
        likes = [(cdist(h, h, "chebyshev") <= 2e-6 * abs(h).max()).argmax(axis=1) for h in layers]
        return cls(
            task.graph.subgraph(atoms),
            layers,
            [np.unique(like, return_inverse=True)[1] for like in likes],
            weights @ layers[-1],
            weights * (layers[-1] @ run.weights["head.weight"] @ (-1, 1)),
            np.asarray(run.probabilities)[molecule].astype(float),
            int(task.labels[molecule]),
            Role(task.split[molecule]),
        )
