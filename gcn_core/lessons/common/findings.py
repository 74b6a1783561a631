"""What holds of any picture of a graph."""

from dataclasses import dataclass

import scipy.sparse as sp

from gcn_core.figures.network import MAX_DRAWN_EDGES
from gcn_core.graphs.graph import Array, Graph


@dataclass(frozen=True)
class DrawnPart:
    """How much of a graph is in its picture. ``lines`` are all the edges between drawn nodes."""

    nodes: int
    all_nodes: int
    shown_lines: int
    lines: int

    @classmethod
    def of(cls, graph: Graph, nodes: Array) -> "DrawnPart":
        block = graph.adjacency[nodes][:, nodes]
        lines = (block if graph.directed else sp.triu(block)).nnz
        return cls(len(nodes), graph.n_nodes, min(lines, MAX_DRAWN_EDGES), lines)
