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
from gcn_core.runtime.display import Displayable
from gcn_core.text.translation import N_, unknown_choice_error


@dataclass(frozen=True)
class Normalisation:
    """One way to scale Ã by the degrees.

    Attributes
    ----------
    title : str
        Its name on screen.
    receiver_power, sender_power : float
        The powers a and b in Â = D̃⁻ᵃ Ã D̃⁻ᵇ.
    idea : str
        One sentence on what it does, which is true on any graph. What follows from that depends on the graph,
        and is measured.
    by_out_degree : bool
        Whether, on a directed graph, the sender's degree counts what it sends and not what it receives.
    """

    title: str
    receiver_power: float
    sender_power: float
    idea: str
    by_out_degree: bool = False

    def weigh(self, weights: Any, receiver_degrees: Any, sender_degrees: Any) -> Any:
        """Turn entries of Ã into entries of Â.

        Parameters
        ----------
        weights : ndarray or torch.Tensor, shape (..., edges)
            The entries of Ã.
        receiver_degrees, sender_degrees : ndarray or torch.Tensor, shape (..., edges)
            The degrees at the two ends of each edge.

        Returns
        -------
        ndarray or torch.Tensor, shape (..., edges)

        Examples
        --------
        >>> NORMALISATIONS["sym"].weigh(np.array([1]), np.array([4]), np.array([25]))
        array([0.1])
        """
        receiver_factors = inverse_power(receiver_degrees, self.receiver_power)
        sender_factors = inverse_power(sender_degrees, self.sender_power)
        return receiver_factors * weights * sender_factors


NORMALISATIONS = {
    "sum": Normalisation(
        title=N_("Sum"),
        receiver_power=0,
        sender_power=0,
        idea=N_("Each node adds up whatever arrives."),
    ),
    "row": Normalisation(
        title=N_("Mean"),
        receiver_power=1,
        sender_power=0,
        idea=N_("Each node takes the mean of what arrives."),
    ),
    "col": Normalisation(
        title=N_("Share"),
        receiver_power=0,
        sender_power=1,
        idea=N_("Each node shares its value out among those it sends to."),
        by_out_degree=True,
    ),
    "both": Normalisation(
        title=N_("Both"),
        receiver_power=1,
        sender_power=1,
        idea=N_("Each edge is divided by the degrees at both its ends."),
    ),
    "sym": Normalisation(
        title=N_("Symmetric"),
        receiver_power=0.5,
        sender_power=0.5,
        idea=N_("Each edge is divided by the square roots of the degrees at its ends."),
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class Operator(Displayable):
    """The propagation matrix Â and what it was made from, as `build_operator` returns them.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        Â. Entry (i, j) is the weight with which node j sends to node i.
    norm : {"sum", "row", "col", "both", "sym"}
        The normalisation.
    self_loops : bool
        Whether self-loops were added.
    adjacency : scipy.sparse.csr_array, shape (n, n)
        Ã, which is A itself if no self-loops were added.
    degrees : ndarray, shape (n,)
        The row sums of ``adjacency``.
    sender_degrees : ndarray, shape (n,)
        The degrees by which the columns are scaled. They differ from ``degrees`` only for ``col`` on a
        directed graph.
    ids : tuple of str
        The nodes' names, in the order of the rows.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> operator = gcn.build_operator(gcn.Graph.from_edges([(1, 2), (1, 3)]), "sum")
    >>> operator.degrees
    array([3., 2., 2.])
    >>> operator.matrix @ [1, 10, 100]
    array([111.,  11., 101.])
    """

    matrix: sp.csr_array
    norm: str
    self_loops: bool
    adjacency: sp.csr_array
    degrees: Array
    sender_degrees: Array
    ids: tuple[str, ...]

    def __repr__(self) -> str:
        n = len(self.ids)
        return f"Operator({self.norm!r}, self_loops={self.self_loops}, {n}×{n}, {self.matrix.nnz} entries)"


def build_operator(graph: Graph, norm: str = "sym", *, self_loops: bool = True) -> Operator:
    """Build the propagation matrix Â of a graph.

    With Ã = A + I, and the diagonal matrix D̃ of its row sums, the normalisations are::

        sum     Ã                   the sum of the messages
        row     D̃⁻¹ Ã               their mean
        col     Ã D̃⁻¹               each sender shares its value out
        both    D̃⁻¹ Ã D̃⁻¹
        sym     D̃^-½ Ã D̃^-½         the GCN of Kipf and Welling

    On a directed graph messages follow the arrows. Degrees are then in-degrees, except that ``col`` uses
    out-degrees. A degree of 0 has the inverse 0, so that node's row is empty.

    Parameters
    ----------
    graph : Graph
    norm : {"sym", "sum", "row", "col", "both"}, default "sym"
        The normalisation.
    self_loops : bool, default True
        Whether to add a loop of weight 1 to every node. A loop that is already there keeps its weight.

    Returns
    -------
    Operator
        Â is its ``matrix``, which is sparse and has the shape (n, n).

    Raises
    ------
    ExplorerError
        If ``norm`` is not one of the five.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> graph = gcn.Graph.from_edges([(1, 2), (1, 3)])
    >>> gcn.build_operator(graph, "row").matrix.toarray().round(2)
    array([[0.33, 0.33, 0.33],
           [0.5 , 0.5 , 0.  ],
           [0.5 , 0.  , 0.5 ]])
    """
    if norm not in NORMALISATIONS:
        raise unknown_choice_error("normalisation", norm, NORMALISATIONS)
    normalisation = NORMALISATIONS[norm]
    adjacency = with_self_loops(graph.adjacency) if self_loops else graph.adjacency
    degrees = adjacency.sum(axis=1)
    sender_degrees = adjacency.sum(axis=0) if normalisation.by_out_degree else degrees

    i, j = adjacency.tocoo().coords
    matrix = adjacency.copy()
    matrix.data = normalisation.weigh(matrix.data, degrees[i], sender_degrees[j])
    matrix.eliminate_zeros()
    return Operator(matrix, norm, self_loops, adjacency, degrees, sender_degrees, graph.ids)


def with_self_loops(adjacency: sp.csr_array) -> sp.csr_array:
    """Return Ã, which is A with a loop of weight 1 on every node that has none.

    Parameters
    ----------
    adjacency : scipy.sparse.csr_array, shape (n, n)

    Returns
    -------
    scipy.sparse.csr_array, shape (n, n)

    Examples
    --------
    >>> with_self_loops(sp.csr_array([[5, 1], [1, 0]])).toarray()
    array([[5., 1.],
           [1., 1.]])
    """
    missing = np.flatnonzero(adjacency.diagonal() == 0)
    loops = sp.csr_array((np.ones(len(missing)), (missing, missing)), shape=adjacency.shape)
    return adjacency + loops


def inverse_power(degrees: Any, power: float) -> Any:
    """Return d⁻ᵖ for each degree d, and 0 where d is 0.

    Parameters
    ----------
    degrees : ndarray or torch.Tensor
        Numbers that are not negative.
    power : float
        The power p.

    Returns
    -------
    ndarray, torch.Tensor or float
        The result has the type and shape of ``degrees``, except that it is the number 1 if p is 0.

    Examples
    --------
    >>> inverse_power(np.array([4, 0]), 0.5)
    array([0.5, 0. ])
    """
    if power == 0:
        return 1.0
    # Arithmetic on masks stands in for `where`, so that the same lines serve NumPy and torch.
    zeros_made_one = degrees + (degrees == 0)
    return (degrees > 0) * zeros_made_one ** -float(power)
