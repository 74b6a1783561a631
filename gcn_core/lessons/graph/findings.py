"""What holds of the graph itself."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.node_data import class_names
from gcn_core.graphs.structure import components, homophily, neighbourhood
from gcn_core.runtime.cache import cached


@dataclass(frozen=True)
class GraphStructure:
    """Arrows are ignored."""

    components: int
    homophily: float | None

    @classmethod
    def of(cls, graph: Graph) -> "GraphStructure":
        return cached(
            ("shape", graph.fingerprint),
            lambda: cls(len(np.unique(components(graph.adjacency))), homophily(graph)),
        )


@dataclass(frozen=True)
class Degrees:
    low: float
    median: float
    high: float

    @classmethod
    def of(cls, graph: Graph) -> "Degrees":
        return cls(*np.percentile(graph.degrees, [0, 50, 100]).tolist())

    @property
    def regular(self) -> bool:
        return self.low >= (1 - 1e-9) * self.high


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """``nodes`` are those shown, the centre first. ``others`` lie within so many hops, whichever way."""

    nodes: Array
    hops: int
    others: int

    @classmethod
    def of(cls, graph: Graph, centre: int, hops: int, most: int) -> "Neighbourhood":
        nodes, total = neighbourhood(graph, centre, hops, most)
        return cls(nodes, hops, total - 1)


def unused_columns(graph: Graph) -> list[str]:
    """The names of the node columns that are neither features nor the labels."""
    features, labels = set(graph.feature_names), tuple(class_names(graph))
    return [name for name, cells in graph.attributes.items() if name not in features and cells != labels]
