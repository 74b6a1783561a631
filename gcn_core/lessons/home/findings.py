"""What happens to one number per node when every node repeatedly takes the mean with its neighbours."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.maths.operators import Operator

#: Values count as uniform once their range has fallen to this share of the first range.
_UNIFORM_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Mixing:
    """The nodes' values after some rounds of averaging."""

    rounds: int
    values: Array
    #: The mean difference between the two ends of an edge, or None if no edge joins two nodes.
    gap: float | None

    @classmethod
    def after_rounds(cls, rounds: tuple[int, ...], graph: Graph, mean: Operator) -> list["Mixing"]:
        """Return the state after each of these numbers of rounds with the operator ``mean``.

        The nodes start with their first feature, or with 1, 2, 3, … in a graph without features.
        """
        if graph.features is None:
            values = np.arange(1.0, graph.n_nodes + 1)
        else:
            values = graph.features[:, [0]].toarray().ravel()
        senders, receivers, _weights = graph.edge_list()
        joins_two_nodes = senders != receivers
        states = []
        for n_rounds in range(max(rounds) + 1):
            if n_rounds in rounds:
                gaps = abs(values[senders] - values[receivers])[joins_two_nodes]
                mean_gap = float(gaps.mean()) if len(gaps) else None
                states.append(cls(n_rounds, values, mean_gap))
            values = mean.matrix @ values
        return states

    def is_nearly_uniform(self, start: "Mixing") -> bool:
        """Return whether at most a twentieth of the range of the starting values is left."""
        rounding_error = 1e-12 * abs(start.values).max()
        return bool(np.ptp(self.values) <= _UNIFORM_SHARE * np.ptp(start.values) + rounding_error)
