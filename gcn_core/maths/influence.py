"""How much each node's input counts in another node's embedding.

In a linear GCN of k layers, ∂hᵥ/∂xᵤ is (Âᵏ)ᵥᵤ times the product of the weights. That entry is the influence
of u on v: the sum, over all walks of k steps from u to v, of the product of the entries of Â along the walk.
"""

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array

#: Outside this range, a product of floats may have overflowed or lost its digits.
_MIN_INFLUENCE = 1e-290
_MAX_INFLUENCE = 1e290


def influence_on(matrix: sp.csr_array, receiver: int, layers: int) -> Array:
    """Return every node's influence on one node, which is that node's row of Âᵏ.

    Parameters
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        Â, in which an entry (i, j) is the weight with which j sends to i.
    receiver : int
    layers : int
        The power k. It takes k sparse products with a vector, and Âᵏ is never formed.

    Returns
    -------
    ndarray, shape (n,)
        It is exactly 0 for the nodes from which no walk of k steps leads to the receiver.

    Raises
    ------
    FloatingPointError
        If an influence is too large or too small for floating point.

    Examples
    --------
    >>> from gcn_core import Graph, build_operator
    >>> path = build_operator(Graph.from_edges([(0, 1), (1, 2), (2, 3)]), "sum")
    >>> influence_on(path.matrix, receiver=0, layers=2)
    array([2., 2., 1., 0.])
    """
    transposed = matrix.T
    row = np.zeros(matrix.shape[0])
    row[receiver] = 1
    for _layer in range(layers):
        has_walk = transposed @ np.sign(row) > 0
        row = transposed @ row
        is_in_range = (row > _MIN_INFLUENCE) & (row < _MAX_INFLUENCE)
        if not is_in_range[has_walk].all():
            raise FloatingPointError
    return row


def count_walks(matrix: sp.csr_array, receiver: int, sender: int, steps: int) -> int:
    """Count the walks of exactly this many steps from the sender to the receiver.

    Parameters
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        Â. A step may follow any entry that is not 0, and so also a self-loop.
    receiver, sender, steps : int

    Returns
    -------
    int
        It is exact up to 2⁵³.

    Examples
    --------
    >>> count_walks(sp.csr_array([[0.5, 0.5], [0.5, 0.5]]), receiver=0, sender=1, steps=3)
    4
    """
    return int(influence_on(matrix.sign(), receiver, steps)[sender])
