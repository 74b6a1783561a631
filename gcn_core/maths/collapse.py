"""Measures of collapse for the cases in which the Dirichlet energy cannot detect it.

The energy compares H with the one pattern of row lengths that Â leads to. A directed graph has no such
pattern in general, and an activation that saturates leads to another. The energy also overlooks any part of
a graph that is much lighter than the rest. The measures here compare rows with each other instead, within
each component, and every node counts the same.
"""

import copy
from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array

#: A row has begun to die away once it is shorter than this share of both the longest row of the input and
#: the longest row of its component. From there on it counts in proportion to its length.
FADING_SHARE = 1e-3


def row_lengths(h: Array) -> Array:
    """Return the length of each row, even where the squares of its entries would overflow or underflow.

    Parameters
    ----------
    h : ndarray, shape (n, f)

    Returns
    -------
    ndarray, shape (n,)

    Examples
    --------
    >>> row_lengths(np.array([[3e200, 4e200], [0, 0]]))
    array([5.e+200, 0.e+000])
    """
    largest = abs(h).max(axis=1, initial=0)
    scaled = h / _safe_divisors(largest)[:, None]
    return largest * np.sqrt(np.vecdot(scaled, scaled))


#: A difference that is at least this share of its terms still has ten correct digits.
CANCELLATION_SHARE = 1e-5
#: A sum of squares in this range has neither overflowed nor lost digits to underflow.
_MIN_SQUARE = 1e-280
_MAX_SQUARE = 1e280


class Partition:
    """A partition of the nodes, such as a graph's components.

    Parameters
    ----------
    part : ndarray of int, shape (n,)
        The number of each node's part, counted from 0.

    Examples
    --------
    >>> parts = Partition(np.array([0, 0, 1]))
    >>> parts.sums(np.array([1, 2, 5]))
    array([3., 5.])
    >>> parts.part_maximum(np.array([1, 2, 5]))
    array([2., 2., 5.])
    >>> parts.normalise(np.array([[3], [4], [7]])).ravel()
    array([0.6, 0.8, 1. ])
    """

    def __init__(self, part: Array) -> None:
        self.part = part
        self.sizes = np.bincount(part)
        self._nodes_by_part = np.argsort(part, kind="stable")
        n_nodes = len(part)
        # Column i has one entry, in the row of node i's part.
        self._membership = sp.csc_array(
            (np.ones(n_nodes), part, np.arange(n_nodes + 1)), shape=(len(self.sizes), n_nodes)
        )

    def part_maximum(self, values: Array) -> Array:
        """Return, for each node, the largest of the values in its part. No value may be negative."""
        maxima = np.zeros(len(self.sizes))
        np.maximum.at(maxima, self.part, values)
        return maxima[self.part]

    def normalise(self, h: Array) -> Array:
        """Return H with each part scaled to norm 1. A part that is all zeros stays as it is."""
        largest_entries = self.part_maximum(abs(h).max(axis=1, initial=0))
        h = h / _safe_divisors(largest_entries)[:, None]
        norms = np.sqrt(self.sums(np.vecdot(h, h)))
        return h / _safe_divisors(norms)[self.part, None]

    def sums(self, values: Array) -> Array:
        """Return the sum over each part of ``values``, which has one entry or one row for each node."""
        if values.ndim == 1:
            return np.bincount(self.part, weights=values)
        return self._membership @ values

    def weighted_sums(self, weights: Array, h: Array) -> Array:
        """Return the sum over each part of the rows of H, each times its weight, without copying H."""
        weighted = copy.copy(self._membership)
        weighted.data = weights
        return weighted @ h

    def pair_weight(self, size: int | Array) -> Array:
        """Return the weight of an ordered pair in a part of this size, such that all nodes count the same.

        Otherwise a large part would outweigh the small ones. A node that is alone has no pair, and is left
        out.
        """
        n_paired = self.sizes[self.sizes > 1].sum()
        has_pairs = np.asarray(size > 1)
        return has_pairs / np.maximum((size - 1) * n_paired, 1)

    def stack_by_size(self, h: Array) -> Iterator[Array]:
        """Yield the rows of the parts of two or more nodes, in one (parts, size, f) array for each size."""
        part_sizes = self.sizes[self.part[self._nodes_by_part]]
        for size in np.unique(self.sizes[self.sizes > 1]):
            nodes = self._nodes_by_part[part_sizes == size]
            yield h[nodes].reshape(-1, size, h.shape[1])


def directions(h: Array, components: Partition, input_length: float | Array) -> Array:
    """Scale each row to length 1, except that a row which is dying away shrinks to 0 with it.

    Parameters
    ----------
    h : ndarray, shape (n, f)
    components : Partition
        The graph's components.
    input_length : float or ndarray of shape (n,)
        The length of the input's longest row. See `FADING_SHARE`.

    Returns
    -------
    ndarray, shape (n, f)

    Examples
    --------
    >>> one_component = Partition(np.zeros(2, dtype=int))
    >>> directions(np.array([[3, 4], [0.0001, 0]]), one_component, input_length=1.0)
    array([[0.6, 0.8],
           [0.1, 0. ]])
    """
    lengths = row_lengths(h)
    floor = FADING_SHARE * np.minimum(components.part_maximum(lengths), input_length)
    return h / _safe_divisors(np.maximum(lengths, floor))[:, None]


def angular_spread(units: Array, components: Partition) -> float:
    """Return the mean of sin² of the angle between two rows, over the pairs of nodes in one component.

    Parameters
    ----------
    units : ndarray, shape (n, f)
        The rows as `directions` returns them.
    components : Partition
        The graph's components.

    Returns
    -------
    float
        It is 0 exactly if the rows of each component lie on one line through the origin.

    Examples
    --------
    >>> one_component = Partition(np.zeros(3, dtype=int))
    >>> angular_spread(np.eye(3), one_component)
    1.0
    >>> angular_spread(np.array([[1.0, 0], [-1, 0], [0, 0]]), one_component)
    0.0
    """
    total = 0.0
    for rows in components.stack_by_size(units):
        part_size = rows.shape[1]
        total += _squared_sines(rows) * float(components.pair_weight(part_size))
    return max(total, 0.0)


def cosine_spread(units: Array, components: Partition) -> float:
    """Return the mean of 1 − cos of the angle between two rows, over the pairs of nodes in one component.

    Parameters
    ----------
    units : ndarray, shape (n, f)
        The rows as `directions` returns them.
    components : Partition
        The graph's components.

    Returns
    -------
    float
        A number from 0 to 2. Unlike in `angular_spread`, opposite rows count as far apart.

    Examples
    --------
    >>> cosine_spread(np.array([[1.0, 0], [-1, 0]]), Partition(np.zeros(2, dtype=int)))
    2.0
    """
    total_lengths = components.sums(np.sqrt(np.vecdot(units, units)))
    resultants = components.sums(units)
    pair_sums = total_lengths**2 - np.vecdot(resultants, resultants)
    return max(float(pair_sums @ components.pair_weight(components.sizes)), 0.0)


def append_reference(h: Array, reference: Array, components: Partition) -> Array:
    """Append a column to H that turns a difference in the rows' lengths into a difference in direction.

    Parameters
    ----------
    h : ndarray, shape (n, f)
    reference : ndarray, shape (n, 1)
        The pattern of lengths that counts as fully smoothed.
    components : Partition
        The graph's components. H and the reference are each scaled to norm 1 within every component.

    Returns
    -------
    ndarray, shape (n, f + 1)
        Its rows are parallel exactly if those of H are the reference's numbers times one vector.

    Examples
    --------
    >>> append_reference(np.array([[6], [8]]), np.array([[3], [4]]), Partition(np.zeros(2, dtype=int)))
    array([[0.6, 0.6],
           [0.8, 0.8]])
    """
    return np.hstack([components.normalise(h), components.normalise(reference)])


def largest_move(before: Array, after: Array, parts: Partition, squares: Sequence[Array] = ()) -> float:
    """Return the largest distance that any part has moved, with each part scaled to norm 1.

    Parameters
    ----------
    before, after : ndarray, shape (n, f)
        The embeddings at two layers.
    parts : Partition
    squares : pair of ndarray, each of shape (n,), optional
        The squared lengths of the rows of both, if the caller already has them.

    Returns
    -------
    float
        A number from 0 to 2.

    Examples
    --------
    The first part only grows, and the second changes its sign.

    >>> largest_move(np.array([[1], [1]]), np.array([[9], [-1]]), Partition(np.array([0, 1])))
    2.0
    """
    # For parts of norm 1, the squared distance is 2 − 2 cos, which needs no copy of H.
    with np.errstate(all="ignore"):
        squares = squares or [np.vecdot(before, before), np.vecdot(after, after)]
        squared_norms = np.array([parts.sums(layer_squares) for layer_squares in squares])
        cosines = parts.sums(np.vecdot(before, after)) / np.sqrt(squared_norms).prod(axis=0)
    largest_square = 2 - 2 * cosines.min(initial=1)
    is_in_range = ((squared_norms > _MIN_SQUARE) & (squared_norms < _MAX_SQUARE)).all()
    if is_in_range and largest_square > CANCELLATION_SHARE:
        return min(float(largest_square) ** 0.5, 2.0)

    moves = parts.normalise(after) - parts.normalise(before)
    squared_distances = parts.sums(np.vecdot(moves, moves))
    return float(squared_distances.max(initial=0)) ** 0.5


def _squared_sines(rows: Array) -> float:
    """Return Σ ‖uᵢ‖²‖uⱼ‖² − (uᵢ·uⱼ)² over the ordered pairs of rows within each of the stacked parts.

    That is ‖U‖⁴ − ‖UᵀU‖², which would cancel to nothing as the rows collapse. So each row is first split into
    its coordinate along the part's longest row and the rest, and the terms that cancel are left out.
    """
    longest = np.vecdot(rows, rows).argmax(axis=1)
    axis = rows[np.arange(len(rows)), longest]
    axis = axis / _safe_divisors(np.linalg.norm(axis, axis=1))[:, None]
    along = rows @ axis[:, :, None]
    across = rows - along * axis[:, None, :]

    along_size = (along**2).sum(axis=(1, 2))
    across_size = np.vecdot(across, across).sum(axis=1)
    mixed = along.mT @ across
    n_nodes, width = rows.shape[1:]
    # The two Gram matrices have the same norm, so the smaller one is computed.
    gram = across.mT @ across if n_nodes >= width else across @ across.mT
    outer = 2 * along_size @ across_size + across_size @ across_size
    return float(outer - 2 * np.vdot(mixed, mixed) - np.vdot(gram, gram))


def _safe_divisors(divisors: Array) -> Array:
    """Replace each 0 with 1, so that dividing leaves a row of zeros as it is."""
    return np.where(divisors > 0, divisors, 1.0)
