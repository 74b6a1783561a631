"""Findings that apply to any picture of a graph."""

from dataclasses import dataclass

import scipy.sparse as sp

from gcn_core.figures.network import MAX_DRAWN_EDGES
from gcn_core.graphs.graph import Array, Graph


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
