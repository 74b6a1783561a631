"""Findings that apply to any picture of a graph."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.special import entr

from gcn_core.figures.network import MAX_DRAWN_EDGES
from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.structure import class_edge_counts


@dataclass(frozen=True)
class DrawnPart:
    """How much of a graph is in its picture."""

    #: The number of nodes that are drawn, and the number in the graph.
    nodes: int
    all_nodes: int
    #: The number of edges that are drawn, and the number that join two drawn nodes.
    shown_lines: int
    lines: int

    @classmethod
    def of(cls, graph: Graph, nodes: Array) -> "DrawnPart":
        """Measure a picture that shows the nodes with these indices."""
        block = graph.adjacency[nodes][:, nodes]
        lines = block.nnz if graph.directed else sp.triu(block).nnz
        return cls(len(nodes), graph.n_nodes, min(lines, MAX_DRAWN_EDGES), lines)


@dataclass(frozen=True, eq=False)
class ClassMixing:
    """Which classes the neighbours of each class have."""

    #: Entry (a, b) counts the neighbours of class b that the nodes of class a have.
    counts: Array
    #: Each class's share of the labelled nodes, which is its share of neighbours that are drawn at random.
    chance: Array

    @classmethod
    def of(cls, graph: Graph) -> "ClassMixing | None":
        """Measure a graph. It is None with fewer than two classes, or no edge between labelled nodes."""
        if graph.labels is None:
            return None
        sizes = np.bincount(graph.labels[graph.labels != NO_LABEL], minlength=len(graph.classes))
        counts = class_edge_counts(graph)
        if np.count_nonzero(sizes) < 2 or not counts.any():
            return None
        return cls(counts, sizes / sizes.sum())

    @property
    def shares(self) -> Array:
        """The counts with each row divided by its sum. A class without neighbours has a row of NaN."""
        totals = self.counts.sum(axis=1, keepdims=True)
        return self.counts / np.where(totals > 0, totals, np.nan)

    @property
    def informativeness(self) -> float:
        """The share of the entropy of a node's class that one neighbour's class removes.

        This is the label informativeness of Platonov et al. (2023). It is 0 if all rows have the same shares.
        """
        joint = self.counts / self.counts.sum()
        own_entropy = entr(joint.sum(axis=1)).sum()
        mutual_information = own_entropy + entr(joint.sum(axis=0)).sum() - entr(joint).sum()
        return float(np.clip(mutual_information / own_entropy, 0, 1)) if own_entropy > 1e-12 else 0.0
