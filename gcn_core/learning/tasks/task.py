"""The first task, which the others vary: a class for each node.

As in ``models.py``, tensors are used through their own methods, so that a page can lay out a task before
torch has loaded.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.datasets.generators import GENERATORS
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.graphs.splits import AUTOMATIC, FIFTH, has_complete_split, marked_roles, parse_split_rule
from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.text.notation import shorten
from gcn_core.text.translation import N_, _


@dataclass(frozen=True, eq=False)
class Task:
    """Items to be classified, by number. Here they are the nodes.

    Attributes:
        graph: All that messages travel on.
        labels: Each item's class.
        split: Each item's `Role`.
        outputs: The width of what the network gives.
        fingerprint: Equal for tasks with the same graph and the same split; see `TaskId`.
    """

    graph: Graph
    labels: Array
    split: Array
    outputs: int
    fingerprint: str

    metric_title: ClassVar[str] = N_("Accuracy")
    #: Whether each step learns from other items.
    redraws: ClassVar[bool] = False

    def items(self, role: Role) -> Array:
        return np.flatnonzero(self.split == role)

    def nodes(self, items: Array) -> Array:
        """Those whose outputs are needed to score these items."""
        return items

    def pooling(self, items: Array, how: str) -> sp.csr_array | None:
        """What takes the rows of those nodes to one row an item, before the classifier."""
        if how:
            raise ExplorerError(_("Pooling is for classifying whole graphs."))
        return None

    def scores(self, outputs: Any, items: Array, step: int = 0) -> Any:
        """From the network's outputs to (seeds, items, classes). Steps of training count from 1."""
        return outputs

    def losses(self, scores: Any, labels: Any) -> Any:
        """Each item's cross-entropy. Here and below, scores are (seeds, classes, items), which is quicker."""
        from torch.nn.functional import cross_entropy

        return cross_entropy(scores, labels, reduction="none")

    def metric(self, scores: Any, labels: Any) -> Any:
        """For each seed, a fraction of which more is better. NaN without items."""
        return (scores.max(dim=1).indices == labels).double().mean(dim=-1)

    def verdicts(self, scores: Array) -> tuple[Array, Array]:
        """From all items' scores, each one's class and how sure that is."""
        from scipy.special import softmax

        return scores.argmax(axis=1), softmax(scores, axis=1).max(axis=1)

    def baseline(self, role: Role) -> float:
        """The metric of a rule that learns no weights: always name the commonest class in training."""
        commonest = np.bincount(self.labels[self.items(Role.TRAIN)]).argmax()
        return float((self.labels[self.items(role)] == commonest).mean())


def as_task(given: Graph | Task, rule: str = AUTOMATIC) -> Task:
    """A graph stands for classifying its nodes, with its split completed by this rule."""
    if isinstance(given, Task):
        return given
    if problem := training_problem(given, rule):
        raise ExplorerError(problem)
    graph = with_split(given, rule)
    labels, split = np.asarray(graph.labels), np.asarray(graph.split)
    # Rules that choose the same nodes make the same task, and so share their runs.
    same_as = next(each for each in (FIFTH, AUTOMATIC, rule) if with_split(given, each) == graph)
    return Task(graph, labels, split, len(graph.classes), TaskId(given.fingerprint, rule=same_as).fingerprint)


def requested_rule(graph: Graph, split: str | Sequence[float] | None) -> str:
    """The rule for the ``split`` of a command or of a call from Python, which may be left out.

    Shares that could have no effect are refused. Without any, a generated graph is split as in the app.
    """
    rule = AUTOMATIC if split is None else parse_split_rule(split)
    if rule == AUTOMATIC:
        is_generated = graph.name in GENERATORS and graph == load_built_in(graph.name)
        return FIFTH if is_generated else AUTOMATIC
    if rule != FIFTH and has_complete_split(graph):
        raise ExplorerError(_("This graph comes with a complete split, so its shares cannot be chosen."))
    return rule


def only_class(graph: Graph) -> str | None:
    """The class, as it is shown, if all labelled nodes have the same one."""
    if graph.labels is None:
        return None
    present = np.unique(graph.labels[graph.labels != NO_LABEL])
    return shorten(graph.class_titles[present[0]], 40) if len(present) == 1 else None


def training_problem(graph: Graph, rule: str = AUTOMATIC) -> str:
    """Why no classifier of this graph's nodes can be trained, or nothing if one can."""
    if graph.labels is None or (graph.labels == NO_LABEL).all():
        return _(
            "This graph has no labels to learn. Give its nodes classes on the Graph page, or load a "
            "node table with a class column."
        )
    if (name := only_class(graph)) is not None:
        return _(
            "Every labelled node has the class “{name}”, and training needs at least two classes. Give some "
            "nodes another class.",
            name=name,
        )
    if rule != FIFTH and (marked_roles(graph)[graph.labels != NO_LABEL] > Role.TRAIN).all():
        return _(
            "Every labelled node is marked for validation or testing, so none is left to train on. Remove "
            "some marks, or mark some nodes for training."
        )
    return ""
