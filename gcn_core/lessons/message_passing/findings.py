"""What holds of one node's layer, of its receptive field, and of the race between implementations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.lessons.message_passing.race import Measurement
from gcn_core.maths.message_passing import AGGREGATORS, LayerRule, pass_messages
from gcn_core.maths.operators import Operator

#: These aggregators' weights depend on the graph alone, so a layer with one is a product of matrices.
_LINEAR_AGGREGATORS = ("operator", "sum", "mean")


@dataclass(frozen=True)
class GcnComparison:
    """How a layer compares with the GCN's on this graph.

    ``kind`` is "gcn" if the two are the same, and "matrix" if they differ only in Â. Otherwise it names the
    first step in which they differ.
    """

    kind: Literal["gcn", "matrix", "message", "aggregate", "update"]

    @classmethod
    def of(cls, rule: LayerRule, operator: Operator, gcn: Operator) -> "GcnComparison":
        """Compare the layer of this rule and operator with that of the GCN's operator."""
        if rule.message == "mlp":
            return cls("message")
        if rule.aggregate not in _LINEAR_AGGREGATORS:
            return cls("aggregate")
        if rule.update != "linear":
            return cls("update")
        layer = pass_messages(operator, np.ones((len(operator.degrees), 1)), rule)
        edges = layer.edges
        if len(edges.senders) != gcn.matrix.nnz:
            return cls("matrix")
        gcn_weights = gcn.matrix[edges.receivers, edges.senders]
        has_gcn_weights = np.allclose(layer.coefficients[:, 0], gcn_weights, rtol=1e-12, atol=0)
        return cls("gcn" if has_gcn_weights else "matrix")


@dataclass(frozen=True)
class Senders:
    """The nodes that send to one node: how many, whether it is one of them, and how many are drawn."""

    count: int
    includes_itself: bool
    drawn: int

    @classmethod
    def of(cls, operator: Operator, node: int, shown: Array) -> "Senders":
        """Count the node's senders. ``shown`` holds the nodes that are in the picture."""
        senders = operator.adjacency[[node]].indices
        return cls(len(senders), includes_itself=node in senders, drawn=int(np.isin(senders, shown).sum()))


@dataclass(frozen=True)
class Reach:
    """How many nodes' inputs are in a node's value after some layers, and how many of them are drawn."""

    layers: int
    nodes: int
    drawn: int

    @classmethod
    def by_layer(cls, operator: Operator, node: int, layers: int, shown: Array) -> list["Reach"]:
        """Return the node's reach after 0, 1, … ``layers`` layers. ``shown`` holds the drawn nodes."""
        is_reached = np.arange(len(operator.degrees)) == node
        pattern = operator.matrix.astype(bool)
        reaches = []
        for k in range(layers + 1):
            reaches.append(cls(k, nodes=int(is_reached.sum()), drawn=int(is_reached[shown].sum())))
            is_reached = is_reached @ pattern
        return reaches


@dataclass(frozen=True)
class RaceResult:
    """How the implementations compare on the largest graph that all three ran."""

    nodes: int
    #: These are the times of the loop and of the dense product, as multiples of the sparse product's.
    loop_ratio: float
    dense_ratio: float
    #: The largest difference between their outputs, on any graph.
    difference: float

    @classmethod
    def of(cls, measurements: Sequence[Measurement]) -> "RaceResult":
        """Summarise the measurements of one race."""
        nodes = max(run.nodes for run in measurements if run.implementation == "loop")
        seconds = {run.implementation: run.seconds for run in measurements if run.nodes == nodes}
        return cls(
            nodes,
            loop_ratio=seconds["loop"] / seconds["sparse"],
            dense_ratio=seconds["dense"] / seconds["sparse"],
            difference=max(run.difference for run in measurements),
        )


def most_illustrative_node(operator: Operator, h: Array, rule: LayerRule, candidates: Array) -> int:
    """Return the first candidate for which the most aggregators give different outputs other than 0."""
    outputs = [
        pass_messages(operator, h, replace(rule, aggregate=name), candidates).output for name in AGGREGATORS
    ]

    def count_distinct_outputs(node: int) -> int:
        return len({tuple(output[node].round(2)) for output in outputs if output[node].any()})

    return int(max(candidates, key=count_distinct_outputs))
