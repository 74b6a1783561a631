"""The task of classifying whole graphs. They form one graph, in which no message passes between them."""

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
    """A task whose items are molecules. Of the ten folds, one is for the test and the next for validation."""

    #: The number of the molecule that each node belongs to.
    molecule_of_node: Array

    @classmethod
    def from_collection(cls, data: GraphCollection, fold: int = 0) -> "Molecules":
        """Build the task that tests on this fold.

        The folds are always the same, and each has its share of both classes.
        """
        shuffled = np.random.default_rng(0).permutation(len(data.labels))
        sorted_by_class = shuffled[np.argsort(data.labels[shuffled], kind="stable")]
        # In that order, the molecules are dealt to the folds in rotation.
        rank = np.argsort(sorted_by_class)
        roles = np.full(FOLDS, Role.TRAIN)
        roles[:2] = Role.TEST, Role.VALIDATION
        return cls(
            data.graph,
            data.labels,
            split=roles[(rank - fold) % FOLDS],
            n_outputs=len(data.classes),
            fingerprint=TaskId(data.graph.fingerprint, "molecules", fold=fold).fingerprint,
            molecule_of_node=data.owner,
        )

    def nodes(self, items: Array) -> Array:
        """Return the atoms of these molecules."""
        return np.flatnonzero(np.isin(self.molecule_of_node, items))

    def pooling(self, items: Array, how: str) -> sp.csr_array:
        """Return the (molecules, atoms) matrix that sums or averages the rows of each molecule's atoms."""
        molecules = self.molecule_of_node[self.nodes(items)]
        n_atoms = len(molecules)
        weights = np.ones(n_atoms)
        if how == "mean":
            weights /= np.bincount(molecules)[molecules]
        matrix = sp.csr_array((weights, (molecules, np.arange(n_atoms))), shape=(len(self.labels), n_atoms))
        return matrix[items]
