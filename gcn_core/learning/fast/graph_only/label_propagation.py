"""Label propagation (Zhou et al. 2004): the training labels spread along the edges, and nothing is learnt.

Y⁽⁰⁾ has a one-hot row for each training node, and zeros elsewhere. Each round computes::

    Y ← α Â Y + (1 − α) Y⁽⁰⁾

and caps the entries at 1, as PyG's ``LabelPropagation`` does. A node's row, scaled to sum to 1, gives its
probabilities. A node that no label has reached gets the classes' shares among the training labels.
"""

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.fast.graph_only.trainer import GraphOnlyTrainer
from gcn_core.maths.operators import build_operator

#: A probability of 0 counts as this in the scores, which are logarithms, so that the loss stays finite.
_SMALLEST_PROBABILITY = 1e-6
_ALL_NODES = slice(None)


class LabelPropagationTrainer(GraphOnlyTrainer):
    """Takes one round of label propagation in each step. The seed plays no part.

    Attributes
    ----------
    spread
        Y, of shape (nodes, classes).
    """

    def _prepare(self, seed: int) -> None:
        setup = self.setup
        self._matrix = (
            setup.alpha * build_operator(self.task.graph, setup.norm, self_loops=setup.self_loops).matrix
        )
        self.spread = np.zeros((self.task.graph.n_nodes, self.task.n_outputs))
        self.spread[self._train_items, self.task.labels[self._train_items]] = 1
        self._known_entries = np.flatnonzero(self.spread)
        self._class_shares = self.spread[self._train_items].mean(axis=0)

    def _update_weights(self) -> None:
        spread = self._matrix @ self.spread
        spread.ravel()[self._known_entries] += 1 - self.setup.alpha
        if spread.max() > 1:  # This is rare, and the check is faster than the cap.
            np.minimum(spread, 1, out=spread)
        self.spread = spread

    def _copy_weights(self) -> list[dict[str, Array]]:
        return [{}]

    @property
    def is_reached(self) -> Array:
        """For each node, whether any label has reached it."""
        return self.spread.sum(axis=1) > 0

    def current_scores(self, nodes: Array | slice = _ALL_NODES) -> Array:
        """Return the logarithms of the probabilities, of shape (nodes, classes)."""
        rows = self.spread[nodes]
        totals = rows.sum(axis=1, keepdims=True)
        probabilities = np.tile(self._class_shares, (len(rows), 1))
        np.divide(rows, totals, out=probabilities, where=totals > 0)
        return np.log(probabilities.clip(min=_SMALLEST_PROBABILITY), dtype=np.float32)
