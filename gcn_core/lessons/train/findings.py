"""What a run was measured on, and where it is right and wrong."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.graphs.splits import AUTOMATIC, FIFTH, ROLES, has_complete_split, has_few_labels, marked_roles
from gcn_core.graphs.structure import neighbour_counts
from gcn_core.learning.diagnosis.performance import largest_class_share
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules

#: The smallest number of neighbours in each band of degrees.
_DEGREE_BINS = (0, 2, 3, 5, 10, 30, 100)
#: An accuracy counts as learnt once it has come this share of the way from the largest class's to 100%.
_LEARNT_PROGRESS = 0.25
#: Classes count as separated, or as partly so, this far along the way from chance to 100%.
_SEPARATED_PROGRESS = 0.6
_PARTLY_SEPARATED_PROGRESS = 0.2
#: Below this AUC, hidden edges do not count as found.
_USEFUL_AUC = 0.6
#: Training is in single precision, so equal shares may differ by this much.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Split:
    """How the labels were shared out between training, validation and the test."""

    #: How the split came about:
    #: "given" by the graph;
    #: "marked" nodes train, and the others are split at random;
    #: nodes are "held" out by their marks, and the others are split at random;
    #: marked nodes keep their roles, and all the "rest" train;
    #: the marks held out every node, and so are "overruled" by a random split;
    #: the labels are too "few" to share out;
    #: or they are all split at "random".
    origin: str
    #: The indices of the nodes that have each role.
    nodes: dict[Role, Array]
    #: The classes that some node has, but no training node.
    untrained_classes: tuple[int, ...]
    #: The share of the largest class among the nodes of the `evaluated_role`.
    largest_class_share: float
    #: How many labels have no role.
    n_unused: int

    @classmethod
    def of(cls, graph: Graph, rule: str = AUTOMATIC) -> "Split":
        """Complete the graph's split by this rule, and describe the result."""
        labels = np.asarray(graph.labels)
        roles = np.asarray(with_split(graph, rule).split)
        is_labelled = labels != NO_LABEL
        nodes = {role: np.flatnonzero(roles == role) for role in ROLES}
        untrained = np.setdiff1d(labels[is_labelled], labels[nodes[Role.TRAIN]])
        return cls(
            origin=_split_origin(graph, rule, roles),
            nodes=nodes,
            untrained_classes=tuple(untrained.tolist()),
            largest_class_share=largest_class_share(labels[is_labelled & (roles == roles.max())]),
            n_unused=int((roles[is_labelled] == Role.UNUSED).sum()),
        )

    @property
    def evaluated_role(self) -> Role:
        """The role that accuracy is measured on: the test, or where it has no nodes, the next best."""
        return max(role for role, nodes in self.nodes.items() if len(nodes))

    @property
    def evaluated_nodes(self) -> Array:
        """The indices of the nodes that accuracy is measured on."""
        return self.nodes[self.evaluated_role]


def _split_origin(graph: Graph, rule: str, roles: Array) -> str:
    is_labelled = np.asarray(graph.labels) != NO_LABEL
    marks = marked_roles(graph)[is_labelled]
    roles = roles[is_labelled]
    if has_complete_split(graph) or np.array_equal(marks, roles):
        return "given"
    if not marks.any():
        all_train = rule in (AUTOMATIC, FIFTH) and (roles == Role.TRAIN).all()
        return "few" if all_train and has_few_labels(graph) else "random"
    if marks.all():
        return "overruled"
    if (roles[marks == Role.UNUSED] == Role.TRAIN).all():
        return "rest"
    return "marked" if Role.TRAIN in marks else "held"


@dataclass(frozen=True)
class FinalAccuracy:
    """A finished run's accuracy, beside that of always predicting the largest class."""

    #: Both are measured on the nodes of this role.
    role: Role
    accuracy: float
    largest_class_share: float

    @classmethod
    def of(cls, run: Run, split: Split) -> "FinalAccuracy":
        """Take the accuracy of the weights that the run has kept."""
        role = split.evaluated_role
        if role == Role.TEST:
            accuracy = run.test_accuracy or 0.0
        else:
            accuracy = float(run.history[f"{role.name.lower()}_accuracy"][run.kept_step])
        return cls(role, accuracy, split.largest_class_share)

    @property
    def standing(self) -> str:
        """How it compares with the largest class: "better", "slightly better" or "no better"."""
        lead = self.accuracy - self.largest_class_share
        if lead <= _ROUNDING:
            return "no better"
        if lead < _LEARNT_PROGRESS * (1 - self.largest_class_share) - _ROUNDING:
            return "slightly better"
        return "better"


@dataclass(frozen=True)
class ClassSeparation:
    """How often the node with the nearest embedding has the same class."""

    #: The number of labelled nodes that are compared.
    n_nodes: int
    #: The share of them whose nearest other one has their class. Nodes that tie count in equal parts.
    same_class_share: float
    #: What that share would be if the other node were picked at random.
    chance: float

    @classmethod
    def of(cls, h: Array, labels: Array) -> "ClassSeparation":
        """Compare those rows of ``h`` whose nodes have a label, by Euclidean distance."""
        is_labelled = labels != NO_LABEL
        n = int(is_labelled.sum())
        if n < 2:
            return cls(n, 0.0, 0.0)
        rows = np.nan_to_num(h[is_labelled].astype(float), posinf=0, neginf=0)
        distances = cdist(rows, rows)
        np.fill_diagonal(distances, np.inf)
        is_nearest = distances == distances.min(axis=1, keepdims=True)
        is_same_class = labels[is_labelled, None] == labels[is_labelled]
        shares = (is_nearest & is_same_class).sum(axis=1) / is_nearest.sum(axis=1)
        chance = (is_same_class.sum() - n) / (n * (n - 1))
        return cls(n, float(shares.mean()), float(chance))

    @property
    def standing(self) -> str:
        """Whether the classes are "separated", "partly" so or "mixed", or whether that is "unknown"."""
        if self.chance in (0, 1):
            return "unknown"
        progress = (self.same_class_share - self.chance) / (1 - self.chance)
        if progress >= _SEPARATED_PROGRESS:
            return "separated"
        return "partly" if progress >= _PARTLY_SEPARATED_PROGRESS else "mixed"


@dataclass(frozen=True, eq=False)
class ConfusionMatrix:
    """How often each class was taken for each other."""

    #: Entry (t, p) is the number of nodes of class t that were predicted to be of class p.
    counts: Array

    @classmethod
    def of(cls, labels: Array, predicted: Array, n_classes: int) -> "ConfusionMatrix":
        """Count the pairs of true and predicted class."""
        counts = np.bincount(labels * n_classes + predicted, minlength=n_classes**2)
        return cls(counts.reshape(n_classes, n_classes))

    @property
    def commonest_mistake(self) -> tuple[int, int] | None:
        """Its true and predicted class, if one mistake stands out and is made more than once."""
        mistakes = self.counts - np.diag(self.counts.diagonal())
        most = mistakes.max()
        if most <= 1 or (mistakes == most).sum() > 1:
            return None
        return divmod(int(mistakes.argmax()), len(mistakes))


@dataclass(frozen=True)
class DegreeBand:
    """The evaluated nodes with a similar number of neighbours, and how many of them are predicted right."""

    #: The fewest and the most other nodes that one of them receives from.
    fewest: int
    most: int
    n_nodes: int
    n_right: int

    @classmethod
    def all_of(cls, graph: Graph, nodes: Array, is_right: Array) -> list["DegreeBand"]:
        """Group these nodes into bands, lowest degrees first. ``is_right`` has an entry for each of them."""
        neighbours = neighbour_counts(graph)[nodes]
        bins = np.digitize(neighbours, _DEGREE_BINS)
        bands = []
        for number in np.unique(bins):
            in_band = bins == number
            counts = neighbours[in_band]
            bands.append(cls(int(counts.min()), int(counts.max()), len(counts), int(is_right[in_band].sum())))
        return bands

    @property
    def accuracy(self) -> float:
        """The share of the band's nodes that are predicted right."""
        return self.n_right / self.n_nodes

    @property
    def label(self) -> str:
        """The range of degrees, such as "3–4"."""
        return str(self.most) if self.fewest == self.most else f"{self.fewest}–{self.most}"


@dataclass(frozen=True)
class NodePrediction:
    """One node's class, beside what the model predicts and what its neighbours are."""

    label: int
    predicted: int
    #: The probability of the predicted class.
    confidence: float
    is_training_node: bool
    #: For each class, how many of the other nodes that it receives from have it. The commonest comes first.
    neighbours: dict[int, int]

    @classmethod
    def of(cls, graph: Graph, probabilities: Array, node: int) -> "NodePrediction":
        """Look at one node. The graph must have the complete split that the model was trained with."""
        labels = np.asarray(graph.labels)
        senders = graph.adjacency[[node]].indices
        classes, counts = np.unique(labels[senders[senders != node]], return_counts=True)
        commonest_first = np.argsort(-counts, kind="stable")
        return cls(
            label=int(labels[node]),
            predicted=int(probabilities[node].argmax()),
            confidence=float(probabilities[node].max()),
            is_training_node=bool(np.asarray(graph.split)[node] == Role.TRAIN),
            neighbours={int(classes[i]): int(counts[i]) for i in commonest_first},
        )


@dataclass(frozen=True)
class LinkRecovery:
    """How well link prediction found the edges that were hidden from it."""

    n_hidden: int
    n_recovered: int
    #: How many of the hidden edges are in the test.
    n_tested: int
    #: The AUC on the test of the model, and of counting common neighbours.
    auc: float
    baseline_auc: float

    @classmethod
    def of(cls, task: Links, run: Run) -> "LinkRecovery":
        """Count the edges that a finished run predicts."""
        is_hidden = hidden_edge_mask(task)
        return cls(
            n_hidden=int(is_hidden.sum()),
            n_recovered=int(run.snapshots[-1].predicted[is_hidden].sum()),
            n_tested=len(task.items(Role.TEST)) // 2,  # Half of the pairs are no edges.
            auc=run.test_accuracy or 0.0,
            baseline_auc=task.baseline(Role.TEST),
        )

    @property
    def standing(self) -> str:
        """Whether the AUC is "poor", or else "better" or "no better" than that of common neighbours."""
        if self.auc < _USEFUL_AUC:
            return "poor"
        return "better" if self.auc > self.baseline_auc + _ROUNDING else "no better"


def hidden_edge_mask(task: Links) -> Array:
    """Return, for each of the task's pairs, whether it is an edge that training does not see."""
    return (task.split != Role.TRAIN) & (task.labels == 1)


@dataclass(frozen=True)
class PairScore:
    """What link prediction makes of one pair of nodes."""

    #: Whether their edge is "visible" to the model, "hidden" from it, or "absent".
    state: str
    #: The dot product of their embeddings.
    score: float
    #: The sigmoid of the score.
    probability: float
    #: How many neighbours they share, along visible edges.
    n_common_neighbours: int

    @classmethod
    def of(cls, whole: Graph, task: Links, z: Array, pair: list[int]) -> "PairScore":
        """Score two nodes by their embeddings in ``z``. ``whole`` is the graph with no edge hidden."""
        i, j = pair
        if _are_joined(task.graph, i, j):
            state = "visible"
        elif _are_joined(whole, i, j):
            state = "hidden"
        else:
            state = "absent"
        score = float(z[i] @ z[j])
        n_common_neighbours = int(task.common_neighbours(np.array([pair]))[0])
        return cls(state, score, float(expit(score)), n_common_neighbours)


def _are_joined(graph: Graph, i: int, j: int) -> bool:
    return bool(graph.adjacency[i, j] or graph.adjacency[j, i])


@dataclass(frozen=True, eq=False)
class MoleculeTrace:
    """One molecule on its way through a trained model."""

    graph: Graph
    #: X, and then each layer's H. Each has a row for each atom.
    layers: list[Array]
    #: For each of those matrices, a number for each atom, which is the same for atoms with equal rows.
    row_groups: list[Array]
    #: The last layer's rows, pooled into one.
    pooled: Array
    #: What each atom adds to the score of the second class over the first.
    votes: Array
    probabilities: Array
    label: int
    role: Role

    @classmethod
    def of(cls, task: Molecules, run: Run, outputs: list[Array], molecule: int) -> "MoleculeTrace":
        """Pick one molecule out of ``outputs``, which hold each layer's H for the atoms of all molecules."""
        item = np.array([molecule])
        atoms = task.nodes(item)
        pooling_weights = task.pooling(item, run.setup.pooling).toarray()[0]
        layers = [task.graph.inputs[atoms].toarray(), *(h[atoms].astype(float) for h in outputs)]
        score_differences = layers[-1] @ run.weights["head.weight"] @ (-1, 1)
        return cls(
            graph=task.graph.subgraph(atoms),
            layers=layers,
            row_groups=[_group_equal_rows(h) for h in layers],
            pooled=pooling_weights @ layers[-1],
            votes=pooling_weights * score_differences,
            probabilities=np.asarray(run.probabilities)[molecule].astype(float),
            label=int(task.labels[molecule]),
            role=Role(task.split[molecule]),
        )

    @property
    def elements(self) -> Array:
        """Each atom's element, as an index into `ELEMENTS`."""
        return self.layers[0].argmax(axis=1)


def _group_equal_rows(h: Array) -> Array:
    """Return a number from 0 for each row, which is the same for equal rows."""
    # Training is in single precision, so equal rows may differ in their seventh digit.
    are_equal = cdist(h, h, "chebyshev") <= 2e-6 * abs(h).max()
    first_equal_row = are_equal.argmax(axis=1)
    return np.unique(first_equal_row, return_inverse=True)[1]
