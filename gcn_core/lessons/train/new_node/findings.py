"""What a model predicts for a new node, and what that node does to the old predictions."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Array


@dataclass(frozen=True, eq=False)
class Arrival:
    """The probabilities before and after a node is added. ``after`` has the new node as its last row."""

    before: Array
    after: Array

    @property
    def probabilities(self) -> Array:
        """The new node's probability for each class."""
        return self.after[-1]

    @property
    def shifts(self) -> Array:
        """For each old node, how much the probability of the class that it had has risen."""
        rows = np.arange(len(self.before))
        classes = self.before.argmax(axis=1)
        return self.after[rows, classes] - self.before[rows, classes]

    @property
    def switched(self) -> Array:
        """The old nodes whose predicted class has changed."""
        return np.flatnonzero(self.before.argmax(axis=1) != self.after[:-1].argmax(axis=1))

    @property
    def most_affected(self) -> Array:
        """The old nodes: first those that have changed class, and otherwise by the size of their shift."""
        keeps_class = ~np.isin(np.arange(len(self.before)), self.switched)
        return np.lexsort((-abs(self.shifts), keeps_class))
