"""The propagation matrix Â, in five kinds. Every page and the trainer take it from here.

Ã = A + I              with self-loops; without them Ã = A
Â = D̃⁻ᵃ Ã D̃⁻ᵇ          each kind is a choice of the two powers a and b
Â[i, j] = Ã[i, j] / (d̃[i]ᵃ · d̃[j]ᵇ)        the weight with which j sends to i
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph
from gcn_core.text.translation import N_, unknown_choice_error


@dataclass(frozen=True)
class Normalisation:
    """One way to scale Ã by degrees."""

    title: str
    receiver_power: float
    sender_power: float
    #: What it does, on any graph. What comes of that depends on the graph, and is measured.
    idea: str
    #: On a directed graph, divide by what the sender sends out, not by what it receives.
    by_out_degree: bool = False

    def weigh(self, weights: Any, receiver_degrees: Any, sender_degrees: Any) -> Any:
        """Entries of Â from entries of Ã and the degrees at their two ends. Takes NumPy or torch arrays."""
        return (
            inverse_power(receiver_degrees, self.receiver_power)
            * weights
            * inverse_power(sender_degrees, self.sender_power)
        )


NORMALISATIONS = {
    "sum": Normalisation(N_("Sum"), 0, 0, N_("Each node adds up whatever arrives.")),
    "row": Normalisation(N_("Mean"), 1, 0, N_("Each node takes the mean of what arrives.")),
    "col": Normalisation(
        N_("Share"), 0, 1, N_("Each node shares its value out among those it sends to."), by_out_degree=True
    ),
    "both": Normalisation(N_("Both"), 1, 1, N_("Each edge is divided by the degrees at both its ends.")),
    "sym": Normalisation(
        N_("Symmetric"), 0.5, 0.5, N_("Each edge is divided by the square roots of the degrees at its ends.")
    ),
}


@dataclass(frozen=True, eq=False)
class Operator:
    """Â and what it was made from.

    Attributes:
        matrix: Â, n×n and sparse.
        norm: Its kind: ``sum``, ``row``, ``col``, ``both`` or ``sym``.
        self_loops: Whether loops were added.
        adjacency: Ã, or A without self-loops.
        degrees: The row sums of ``adjacency``.
        sender_degrees: What columns are scaled by. Differs from ``degrees`` for a directed ``col``.
    """

    matrix: sp.csr_array
    norm: str
    self_loops: bool
    adjacency: sp.csr_array
    degrees: Array
    sender_degrees: Array


def build_operator(graph: Graph, norm: str = "sym", *, self_loops: bool = True) -> Operator:
    """The propagation matrix of a graph.

    A loop that is already there keeps its weight. A degree of 0 has the inverse 0, so that node's row is
    empty. On a directed graph messages follow the arrows, and degrees are in-degrees.

    >>> build_operator(Graph.from_edges([(1, 2), (1, 3)]), "row").matrix.toarray().round(2)
    array([[0.33, 0.33, 0.33],
           [0.5 , 0.5 , 0.  ],
           [0.5 , 0.  , 0.5 ]])
    """
    if norm not in NORMALISATIONS:
        raise unknown_choice_error("normalisation", norm, NORMALISATIONS)
    kind = NORMALISATIONS[norm]
    adjacency = with_self_loops(graph.adjacency) if self_loops else graph.adjacency
    degrees = adjacency.sum(axis=1)
    sender_degrees = adjacency.sum(axis=0) if kind.by_out_degree else degrees

    entries = adjacency.tocoo()
    i, j = entries.row, entries.col
    values = kind.weigh(entries.data, degrees[i], sender_degrees[j])
    matrix = sp.csr_array((values, (i, j)), shape=adjacency.shape)
    matrix.eliminate_zeros()
    return Operator(matrix, norm, self_loops, adjacency, degrees, sender_degrees)


def with_self_loops(adjacency: sp.csr_array) -> sp.csr_array:
    """Ã: a loop of weight 1 on every node that has none."""
    missing = np.flatnonzero(adjacency.diagonal() == 0)
    return adjacency + sp.csr_array((np.ones(len(missing)), (missing, missing)), shape=adjacency.shape)


def inverse_power(degrees: Any, power: float) -> Any:
    """d⁻ᵖ, and 0 where d is 0."""
    if power == 0:
        return 1.0
    return (degrees > 0) * (degrees + (degrees == 0)) ** -float(power)
