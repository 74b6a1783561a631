"""Measurements of the graph itself, apart from any operator or model."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from gcn_core.files.readers.vocabulary import NO_CLASS_VALUES
from gcn_core.graphs.graph import NO_LABEL, Array, Graph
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
class Density:
    """How many pairs of different nodes an edge joins, and how much it takes to write the edges down."""

    joined_pairs: int
    all_pairs: int
    #: The rows of the edge list, where each self-loop and each of two opposite arrows has its own.
    list_rows: int
    matrix_entries: int

    @classmethod
    def of(cls, graph: Graph) -> "Density":
        """Count the graph's pairs, edges and entries."""
        list_rows = graph.adjacency.nnz if graph.directed else graph.n_edges + graph.n_self_loops
        return cls(graph.n_edges, comb(graph.n_nodes, 2), list_rows, graph.n_nodes**2)


@dataclass(frozen=True)
class Homophily:
    """How often an edge joins two nodes of one class, beside how often any two nodes are of one class.

    Only labelled nodes count.
    """

    #: The number of classes that some node has.
    n_classes: int
    #: The share of the edges that stay within a class. It is None if no edge joins two labelled nodes.
    of_edges: float | None
    #: The same share among all pairs of nodes, which is what edges that were drawn at random would have.
    of_pairs: float
    #: The share of those edges' weight that stays within a class, if the graph is weighted.
    of_weight: float | None = None

    @classmethod
    def of(cls, graph: Graph) -> "Homophily":
        """Measure the graph."""
        if graph.labels is None:
            return cls(0, None, 0.0)
        class_sizes = np.bincount(graph.labels[graph.labels != NO_LABEL]).tolist()
        same_class_pairs = sum(comb(size, 2) for size in class_sizes)
        all_pairs = comb(sum(class_sizes), 2)
        n_classes = sum(size > 0 for size in class_sizes)
        of_weight = homophily(graph, by_weight=True) if graph.weighted else None
        return cls(
            n_classes, GraphStructure.of(graph).homophily, same_class_pairs / max(all_pairs, 1), of_weight
        )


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


def label_columns(graph: Graph) -> list[str]:
    """Return the names of the node columns that give exactly the graph's labels."""

    def find() -> list[str]:
        labels = class_names(graph)
        return [name for name, cells in graph.attributes.items() if _gives_labels(cells, labels)]

    if not graph.classes or not graph.attributes:
        return []
    return cached(("label columns", graph.fingerprint), find)


def _gives_labels(cells: Sequence[str], labels: Sequence[str]) -> bool:
    """Return whether each cell stands for its node's label, and equal cells for equal labels."""
    pairs = set(zip(cells, labels, strict=True))
    return len(pairs) == len(set(cells)) and all(_stands_for(cell, label) for cell, label in pairs)


def _stands_for(cell: str, label: str) -> bool:
    """Allow for the file readers, which take "2.0" as the class "2", and "NA" or "-1" as no label."""
    if cell == label or (not label and cell.casefold() in NO_CLASS_VALUES):
        return True
    try:
        return float(cell) == float(label) if label else float(cell) < 0
    except ValueError:
        return False


def unused_columns(graph: Graph) -> list[str]:
    """Return the names of the node columns that are neither features nor the labels."""
    used = {*graph.feature_names, *label_columns(graph)}
    return [name for name in graph.attributes if name not in used]
