"""Sentences on what is special about a graph, each said only when it is true."""

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import bipartite_nodes
from gcn_core.maths.operators import Operator
from gcn_core.text.notation import decimal, shortened


def name_some(graph: Graph, nodes: Array) -> str:
    names = ", ".join(shortened(graph.ids[node]) for node in nodes[:3])
    return f"Node {names}" if len(nodes) == 1 else f"{len(nodes):,} nodes ({names}{', …' * (len(nodes) > 3)})"


def on_operator(graph: Graph, operator: Operator) -> list[str]:
    notes, degrees = [], operator.degrees
    if len(empty := np.flatnonzero(degrees == 0)):
        notes.append(
            f"{name_some(graph, empty)}: nothing arrives, so the degree is 0 and the row is empty. "
            "The inverse of "
            "0 is taken as 0. A self-loop would keep the node's own value."
        )
    if operator.self_loops and len(looped := np.flatnonzero(graph.adjacency.diagonal())):
        notes.append(
            f"{name_some(graph, looped)}: a loop was already there. It keeps its weight and is not doubled."
        )
    if graph.n_edges and np.allclose(
        [degrees, operator.adjacency.sum(axis=0)], degrees[0], rtol=1e-12, atol=0
    ):
        notes.append(f"Every node has degree {decimal(degrees[0])}, so row, col and sym are the same matrix.")
    if graph.directed:
        notes.append(
            "Messages follow the arrows: entry (i, j) is what j sends to i. Degrees are in-degrees, but col "
            "divides by the sender's out-degree."
        )
    elif (
        not operator.self_loops
        and (bipartite_nodes(operator.adjacency) & (degrees > 0)).sum() > len(degrees) / 2
    ):
        notes.append(
            "Most nodes lie in a bipartite component. Without self-loops, "
            "values there swap sides at every layer."
        )
    if graph.weighted:
        notes.append("Edges have weights, so a degree is a sum of weights and not a number of neighbours.")
    return notes


def on_sums(operator: Operator) -> str:
    def span(sums: Array, what: str) -> str:
        low, high = decimal(sums.min()), decimal(sums.max())
        return f"every {what} sums to {low}" if low == high else f"{what} sums run from {low} to {high}"

    text = f"{span(operator.matrix.sum(axis=1), 'row')}, and {span(operator.matrix.sum(axis=0), 'column')}."
    return text[0].upper() + text[1:]
