"""A class for each whole graph. The graphs stand side by side as one, so no message passes between them."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.datasets.mutag import GraphCollection
from gcn_core.graphs.graph import Array, Role
from gcn_core.learning.tasks.fingerprints import TaskId
from gcn_core.learning.tasks.task import Task

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Molecules(Task):
    """Items are molecules. One fold is for the test, the next for validation, and the other eight train."""

    #: Each node's molecule.
    owner: Array

    @classmethod
    def from_collection(cls, data: GraphCollection, fold: int = 0) -> "Molecules":
        """The folds are always the same, and each has its share of both classes."""
        shuffled = np.random.default_rng(0).permutation(len(data.labels))
        dealt = np.argsort(shuffled[np.argsort(data.labels[shuffled], kind="stable")])
        roles = np.array([Role.TEST, Role.VALIDATION, *[Role.TRAIN] * (FOLDS - 2)])
        split = roles[(dealt - fold) % FOLDS]
        name = TaskId(data.graph.fingerprint, "molecules", fold=fold).fingerprint
        return cls(data.graph, data.labels, split, len(data.classes), name, data.owner)

    def nodes(self, items: Array) -> Array:
        return np.flatnonzero(np.isin(self.owner, items))

    def pooling(self, items: Array, how: str) -> sp.csr_array:
        owners = self.owner[self.nodes(items)]
        weights = 1 / np.bincount(owners)[owners] if how == "mean" else np.ones(len(owners))
        shape = len(self.labels), len(owners)
        return sp.csr_array((weights, (owners, np.arange(len(owners)))), shape)[items]
