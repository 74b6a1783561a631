"""What holds of one node's layer, of its receptive field, and of the race."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.lessons.message_passing.race import Measurement
from gcn_core.maths.message_passing import AGGREGATORS, LayerRule, pass_messages
from gcn_core.maths.operators import Operator

#: The rules whose weights depend on the graph alone, so that a layer is a product of matrices.
_FIXED = ("operator", "sum", "mean")


@dataclass(frozen=True)
class GcnComparison:
    """A rule against the GCN's layer on this graph: the same, the same but for Â, or unlike in a step."""

    kind: Literal["gcn", "matrix", "message", "aggregate", "update"]

    @classmethod
    def of(cls, rule: LayerRule, operator: Operator, gcn: Operator) -> "GcnComparison":
        if rule.message == "mlp":
            return cls("message")
        if rule.aggregate not in _FIXED:
            return cls("aggregate")
        if rule.update != "linear":
            return cls("update")
        passing = pass_messages(operator, np.ones((len(operator.degrees), 1)), rule)
        edges, wanted = passing.edges, gcn.matrix
        same = len(edges.senders) == wanted.nnz and np.allclose(
            passing.coefficients[:, 0], wanted[edges.receivers, edges.senders], rtol=1e-12, atol=0
        )
        return cls("gcn" if same else "matrix")


@dataclass(frozen=True)
class Senders:
    """A node's senders: how many, whether it is one of them, and how many are in the picture."""

    senders: int
    itself: bool
    drawn: int

    @classmethod
    def of(cls, operator: Operator, node: int, shown: Array) -> "Senders":
        senders = operator.adjacency[[node]].indices
        return cls(len(senders), node in senders, int(np.isin(senders, shown).sum()))


@dataclass(frozen=True)
class Reach:
    """How many nodes' inputs are in a node's value after so many layers, and how many are in the picture."""

    layers: int
    nodes: int
    drawn: int

    @classmethod
    def by_layer(cls, operator: Operator, node: int, layers: int, shown: Array) -> list["Reach"]:
        reached, pattern, found = np.arange(len(operator.degrees)) == node, operator.matrix.astype(bool), []
        for k in range(layers + 1):
            found.append(cls(k, int(reached.sum()), int(reached[shown].sum())))
            reached = reached @ pattern
        return found


@dataclass(frozen=True)
class RaceResult:
    """At the largest size that all ran: the loop's and the dense product's time, over the sparse one's."""

    nodes: int
    loop: float
    dense: float
    difference: float

    @classmethod
    def of(cls, laps: Sequence[Measurement]) -> "RaceResult":
        nodes = max(lap.nodes for lap in laps if lap.runner == "loop")
        seconds = {lap.runner: lap.seconds for lap in laps if lap.nodes == nodes}
        loop, dense = (seconds[name] / seconds["sparse"] for name in ("loop", "dense"))
        return cls(nodes, loop, dense, max(lap.difference for lap in laps))


def most_illustrative_node(operator: Operator, h: Array, rule: LayerRule, candidates: Array) -> int:
    """The first of the candidates for which the most aggregators give different outputs other than 0."""
    outputs = [
        pass_messages(operator, h, replace(rule, aggregate=name), candidates).output for name in AGGREGATORS
    ]
    return int(
        max(
            candidates,
            key=lambda node: len({(*each[node].round(2),) for each in outputs if each[node].any()}),
        )
    )
