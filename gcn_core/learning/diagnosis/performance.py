"""An accuracy, with what it has to be held against."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.text.notation import format_percent, shorten_all
from gcn_core.text.translation import _, join_with_commas

#: Classes are uneven if the largest has at least so many times the nodes of the smallest.
_UNEVEN_RATIO = 3
_MAX_NAMED_CLASSES = 7
_MAX_CLASS_NAME_LENGTH = 24


@dataclass(frozen=True, eq=False)
class Performance:
    """How some predictions do on a set of nodes, such as those of the test.

    Attributes
    ----------
    labels
        The classes of those nodes.
    is_right
        For each of them, whether its class was predicted.
    """

    labels: Array
    is_right: Array

    @classmethod
    def of(cls, graph: Graph, predicted: Array, role: Role) -> "Performance | None":
        """Hold every node's predicted class against the labels of one role. Return None if it has no node."""
        if graph.labels is None or graph.split is None:
            return None
        nodes = np.flatnonzero((graph.split == role) & (graph.labels >= 0))
        labels = graph.labels[nodes]
        return cls(labels, predicted[nodes] == labels) if len(nodes) else None

    @property
    def accuracy(self) -> float:
        """The share of the nodes that are predicted right."""
        return float(self.is_right.mean())

    @property
    def largest_class_accuracy(self) -> float:
        """What always answering the largest class among these nodes would score."""
        return largest_class_share(self.labels)

    @property
    def progress(self) -> float:
        """How far the accuracy has come, from 0 at that of the largest class to 1 when all are right."""
        room = 1 - self.largest_class_accuracy
        return (self.accuracy - self.largest_class_accuracy) / room if room else self.accuracy

    @property
    def recall(self) -> dict[int, float]:
        """For each class that occurs, the share of its nodes that are predicted right."""
        return {
            int(label): float(self.is_right[self.labels == label].mean()) for label in np.unique(self.labels)
        }

    @property
    def progress_in_recall(self) -> float:
        """The same as `progress` for the mean recall, which is what a loss with class weights aims at."""
        recalls = list(self.recall.values())
        return (sum(recalls) - 1) / max(len(recalls) - 1, 1)

    @property
    def has_uneven_classes(self) -> bool:
        """Whether a class could be missed altogether without much harm to the accuracy."""
        sizes = np.unique(self.labels, return_counts=True)[1]
        return bool(sizes.max() >= _UNEVEN_RATIO * sizes.min())


def largest_class_share(labels: Array) -> float:
    """Return the accuracy of always answering the commonest of these labels."""
    return float(np.bincount(labels).max() / len(labels))


def describe_largest_class(share: float) -> str:
    """Say what an accuracy has to beat."""
    return _("Always answering the largest class scores {share:.1%}.", share=share)


def describe_recall(performance: Performance, graph: Graph) -> str:
    """Give the recall of each class, the lowest first, if the classes are uneven."""
    if not performance.has_uneven_classes:
        return ""
    names = shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
    lowest_first = sorted(performance.recall.items(), key=lambda item: item[1])
    parts = [
        _("{share} of “{name}”", share=format_percent(share), name=names[label])
        for label, share in lowest_first[:_MAX_NAMED_CLASSES]
    ]
    if len(lowest_first) > _MAX_NAMED_CLASSES:
        parts.append("…")
    return _(
        "The classes are uneven, so look at the recall, the share of each class that is found: {recalls}.",
        recalls=join_with_commas(parts),
    )
