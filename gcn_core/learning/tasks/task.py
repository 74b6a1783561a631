"""The first task, which the others vary: a class for each node.

As in ``models.py``, tensors are used through their own methods, so that a page can lay out a task before
torch has loaded.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.node_data import with_split
from gcn_core.text.translation import N_, _


@dataclass(frozen=True, eq=False)
class Task:
    """Items to be classified, by number. Here they are the nodes.

    Attributes:
        graph: All that messages travel on.
        labels: Each item's class.
        split: Each item's `Role`.
        outputs: The width of what the network gives.
        fingerprint: Runs can be compared if theirs is the same.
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


def as_task(given: Graph | Task) -> Task:
    """A graph stands for classifying its nodes."""
    if isinstance(given, Task):
        return given
    if given.labels is None or not (given.labels >= 0).any():
        raise ExplorerError(
            _(
                "This graph has no labels to learn. Give its nodes classes on the Graph page, or load a "
                "node table with a class column."
            )
        )
    graph = with_split(given)
    return Task(graph, given.labels, np.asarray(graph.split), len(graph.classes), given.fingerprint)
