"""The task of classifying nodes, which is also the base class of the other tasks.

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
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.maths.operators import inverse_power
from gcn_core.text.notation import shorten
from gcn_core.text.translation import N_, _

_MAX_TITLE_LENGTH = 40


@dataclass(frozen=True, eq=False)
class Task:
    """Numbered items that are to be classified. In this class they are the nodes.

    Attributes
    ----------
    graph
        The graph that messages travel on.
    labels
        Each item's class.
    split
        Each item's `Role`.
    n_outputs
        The width of the network's output.
    fingerprint
        A text that is equal for tasks with the same graph and the same split. See `TaskId`.
    """

    graph: Graph
    labels: Array
    split: Array
    n_outputs: int
    fingerprint: str

    metric_title: ClassVar[str] = N_("Accuracy")
    #: Whether some of the training items are drawn anew at each step.
    resamples_items: ClassVar[bool] = False

    def items(self, role: Role) -> Array:
        """Return the numbers of the items that have this role."""
        return np.flatnonzero(self.split == role)

    def nodes(self, items: Array) -> Array:
        """Return the nodes whose outputs are needed to score these items."""
        return items

    def pooling(self, items: Array, how: str) -> sp.csr_array | None:
        """Return the matrix that takes the rows of `nodes` to one row for each item, or None without pooling.

        ``how`` is the value of `Setup.pooling`.
        """
        if how:
            raise ExplorerError(_("Pooling is for classifying whole graphs."))
        return None

    def scores(self, outputs: Any, items: Array, step: int = 0) -> Any:
        """Turn the network's outputs into class scores.

        Parameters
        ----------
        outputs
            A tensor (seeds, rows, n_outputs), with the rows of `nodes`, pooled if the task pools.
        items
            The items to score.
        step
            The training step, counted from 1. It is 0 during evaluation.

        Returns
        -------
        Tensor
            The scores, of shape (seeds, items, classes).
        """
        return outputs

    def losses(self, scores: Any, labels: Any) -> Any:
        """Return each item's cross-entropy, of shape (seeds, items).

        The labels have that shape too. The scores are (seeds, classes, items), which is the faster layout.
        """
        from torch.nn.functional import cross_entropy

        return cross_entropy(scores, labels, reduction="none")

    def metric(self, scores: Any, labels: Any) -> Any:
        """Return each seed's accuracy, or NaN if there are no items. The arguments are those of `losses`.

        A subclass may return another fraction, as long as a higher one is better.
        """
        predicted = scores.max(dim=1).indices
        return (predicted == labels).double().mean(dim=-1)

    def predict(self, scores: Array) -> tuple[Array, Array]:
        """Return each item's class and its probability, given the scores (items, classes) of all items."""
        from scipy.special import softmax

        by_class = np.ascontiguousarray(scores.T)  # NumPy is slow at reducing many short rows.
        return scores.argmax(axis=1), softmax(by_class, axis=0).max(axis=0)

    def baseline(self, role: Role) -> float:
        """Return the metric of a rule without weights, which always names the commonest training class."""
        commonest = np.bincount(self.labels[self.items(Role.TRAIN)]).argmax()
        return float((self.labels[self.items(role)] == commonest).mean())


def as_task(given: Graph | Task, rule: str = AUTOMATIC) -> Task:
    """Return a task as it is. A graph becomes that of classifying its nodes, split by this rule."""
    if isinstance(given, Task):
        return given
    problem = training_problem(given, rule)
    if problem:
        raise ExplorerError(problem)
    graph = with_split(given, rule)
    # Rules that choose the same nodes make the same task, and so share their runs.
    candidates = (FIFTH, AUTOMATIC, rule)
    canonical_rule = next(candidate for candidate in candidates if with_split(given, candidate) == graph)
    return Task(
        graph,
        labels=np.asarray(graph.labels),
        split=np.asarray(graph.split),
        n_outputs=len(graph.classes),
        fingerprint=TaskId(given.fingerprint, rule=canonical_rule).fingerprint,
    )


def training_features(task: Task, setup: Setup) -> sp.csr_array:
    """Return the matrix X, with its rows normalised if the setup asks for that."""
    features = task.graph.inputs
    if setup.normalise_features:
        row_sums = abs(features).sum(axis=1)
        row_sums[row_sums < np.finfo(float).tiny] = 0  # The inverse of such a sum would overflow.
        features = sp.diags_array(inverse_power(row_sums, 1)) @ features
    return sp.csr_array(features)


def requested_rule(graph: Graph, split: str | Sequence[float] | None) -> str:
    """Return the rule for the optional ``split`` argument of a command or of a call from Python.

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
    """Return the class's title if all labelled nodes have the same class, and otherwise None."""
    if graph.labels is None:
        return None
    present = np.unique(graph.labels[graph.labels != NO_LABEL])
    if len(present) != 1:
        return None
    return shorten(graph.class_titles[present[0]], _MAX_TITLE_LENGTH)


def training_problem(graph: Graph, rule: str = AUTOMATIC) -> str:
    """Return why no classifier of this graph's nodes can be trained, or an empty string if one can."""
    if graph.labels is None or (graph.labels == NO_LABEL).all():
        return _(
            "This graph has no labels to learn. Give its nodes classes on the page “Your graph”, or load a "
            "node table with a class column."
        )
    name = only_class(graph)
    if name is not None:
        return _(
            "Every labelled node has the class “{name}”, and training needs at least two classes. Give some "
            "nodes another class.",
            name=name,
        )
    is_labelled = graph.labels != NO_LABEL
    if rule != FIFTH and (marked_roles(graph)[is_labelled] > Role.TRAIN).all():
        return _(
            "Every labelled node is marked for validation or testing, so none is left to train on. Remove "
            "some marks, or mark some nodes for training."
        )
    return ""
