"""Nodes that no network can tell apart, merged so that their common embedding is computed once.

Two nodes that have the same colour after k rounds of the Weisfeiler–Leman test have the same embedding after
k layers, whatever the weights. Molecules repeat a few patterns: for three layers of GIN, MUTAG's 3,371 atoms
are of only 572 kinds. Here a colour also accounts for the features and for the values of Â.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array


class MergedGraph(NamedTuple):
    """A graph with one node for each colour.

    Attributes
    ----------
    representatives
        One of the original nodes for each colour.
    matrix
        Their rows of Â, with each sender replaced by its colour. Two senders of one colour remain two
        entries, because attention counts them separately.
    membership
        The (nodes, colours) matrix that gives each original node the row of its colour.
    """

    representatives: Array
    matrix: sp.csr_array
    membership: sp.csr_array


def merge_equivalent_nodes(a_hat: sp.csr_array, features: sp.csr_array, hops: int) -> MergedGraph:
    """Merge the nodes whose neighbourhoods look the same for so many hops."""
    colours = _number_rows(features, np.arange(features.shape[1]))
    for _hop in range(hops):
        colours = _number_pairs(colours, _number_rows(a_hat, colours))

    _colours, representatives = np.unique(colours, return_index=True)
    n_colours = len(representatives)
    rows = a_hat[representatives]
    matrix = sp.csr_array((rows.data, colours[rows.indices], rows.indptr), shape=(n_colours, n_colours))
    membership = sp.eye_array(n_colours, format="csr")[colours]
    return MergedGraph(representatives, matrix, membership)


def _number_rows(matrix: sp.csr_array, column_colours: Array) -> Array:
    """Give two rows the same number if they have the same multiset of (value, colour of the column).

    Each such pair gets a random code of 64 bits, and a row the sum of its codes. Two different rows have the
    same sum with a chance of about 2⁻⁶⁴.
    """
    kinds = _number_pairs(_number(matrix.data), column_colours[matrix.indices])
    codes = np.random.default_rng(0).integers(2**64, size=matrix.nnz, dtype=np.uint64)
    running_sums = np.cumsum(np.insert(codes[kinds], 0, 0))
    return _number(np.diff(running_sums[matrix.indptr]))


def _number_pairs(first: Array, second: Array) -> Array:
    return _number(first * (second.max(initial=0) + 1) + second)


def _number(values: Array) -> Array:
    """Number the distinct values from 0."""
    _distinct, numbers = np.unique(values, return_inverse=True)
    return numbers
