"""What taking the mean with one's neighbours does to one number a node."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.maths.operators import Operator


@dataclass(frozen=True, eq=False)
class Mixing:
    rounds: int
    values: Array
    #: The mean difference between the two ends of an edge; None without edges.
    gap: float | None

    @classmethod
    def after_rounds(cls, rounds: tuple[int, ...], graph: Graph, mean: Operator) -> list["Mixing"]:
        """From the first feature; without features, from 1, 2, 3, …"""
        senders, receivers, _weights = graph.edge_list()
        between = senders != receivers
        values = (
            np.arange(1.0, graph.n_nodes + 1)
            if graph.features is None
            else graph.features[:, [0]].toarray().ravel()
        )
        found = []
        for number in range(max(rounds) + 1):
            if number in rounds:
                gaps = abs(values[senders] - values[receivers])[between]
                found.append(cls(number, values, float(gaps.mean()) if len(gaps) else None))
            values = mean.matrix @ values
        return found

    def is_nearly_uniform(self, start: "Mixing") -> bool:
        """Whether at most a twentieth of the first spread is left."""
        return bool(np.ptp(self.values) <= 0.05 * np.ptp(start.values) + 1e-12 * abs(start.values).max())
