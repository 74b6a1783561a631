"""Measurements of the graph itself, apart from any operator or model."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.node_data import class_names
from gcn_core.graphs.structure import components, homophily, neighbourhood
from gcn_core.runtime.cache import cached


@dataclass(frozen=True)
class GraphStructure:
    """The number of connected components and the homophily. Both ignore the edges' directions."""

    components: int
    homophily: float | None

    @classmethod
    def of(cls, graph: Graph) -> "GraphStructure":
        """Measure the graph, or take the result from the cache."""

        def measure() -> GraphStructure:
            n_components = len(np.unique(components(graph.adjacency)))
            return cls(n_components, homophily(graph))

        return cached(("shape", graph.fingerprint), measure)


@dataclass(frozen=True)
class Degrees:
    """The lowest, median and highest degree."""

    low: float
    median: float
    high: float

    @classmethod
    def of(cls, graph: Graph) -> "Degrees":
        """Measure a graph that has at least one node."""
        low, median, high = np.percentile(graph.degrees, [0, 50, 100]).tolist()
        return cls(low, median, high)

    @property
    def is_regular(self) -> bool:
        """Whether all nodes have the same degree, to within rounding."""
        return self.low >= (1 - 1e-9) * self.high


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The nodes within some hops of a centre, where a hop may go against an arrow."""

    #: The nodes that are shown, starting with the centre.
    nodes: Array
    hops: int
    #: How many nodes besides the centre are within reach, shown or not.
    others: int

    @classmethod
    def of(cls, graph: Graph, centre: int, hops: int, max_shown: int) -> "Neighbourhood":
        """Find the nodes around the centre, and keep the nearest ``max_shown``."""
        nodes, n_within_reach = neighbourhood(graph, centre, hops, max_shown)
        return cls(nodes, hops, others=n_within_reach - 1)


def unused_columns(graph: Graph) -> list[str]:
    """Return the names of the node columns that are neither features nor the labels."""
    features = set(graph.feature_names)
    labels = tuple(class_names(graph))
    return [name for name, cells in graph.attributes.items() if name not in features and cells != labels]
