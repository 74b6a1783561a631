"""Measures of collapse for the cases in which the Dirichlet energy cannot tell.

The energy compares H with the one pattern of row lengths that Â leads to. A directed graph has no such
pattern in general, and an activation that saturates leads to another. The energy also overlooks any part of
a graph that is much lighter than the rest. The measures here compare rows with each other instead, within
each component, and every node counts the same.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array

#: A row has begun to die away once it is shorter than this share of both the longest row of the input and
#: the longest row of its component. From there on it counts in proportion to its length.
FADING_SHARE = 1e-3


def row_lengths(h: Array) -> Array:
    """The length of each row, also where the squares of its entries would overflow or underflow."""
    largest = abs(h).max(axis=1, initial=0)
    scaled = h / _nonzero(largest)[:, None]
    return largest * np.sqrt(np.vecdot(scaled, scaled))


class Partition:
    """A partition of the nodes, such as a graph's components. `part` holds each node's part, from 0."""

    def __init__(self, part: Array) -> None:
        self.part = part
        self.sizes = np.bincount(part)
        self._order = np.argsort(part, kind="stable")
        n_nodes = len(part)
        self._members = sp.csr_array(
            (np.ones(n_nodes), (part, np.arange(n_nodes))), (len(self.sizes), n_nodes)
        )

    def part_maximum(self, values: Array) -> Array:
        """For each node, the largest of the values in its part. The values must not be negative."""
        found = np.zeros(len(self.sizes))
        np.maximum.at(found, self.part, values)
        return found[self.part]

    def normalise(self, h: Array) -> Array:
        """H with each part scaled to norm 1. A part that is all zeros stays as it is."""
        h = h / _nonzero(self.part_maximum(abs(h).max(axis=1, initial=0)))[:, None]
        norms = np.sqrt(self.sums(np.vecdot(h, h)))
        return h / _nonzero(norms)[self.part, None]

    def sums(self, values: Array) -> Array:
        return self._members @ values

    def pair_weight(self, size: int | Array) -> Array:
        """What an ordered pair counts for in a part of this size, so that all nodes count the same.

        Otherwise a large part would drown the small ones. A node that is alone has no pair, and is left out.
        """
        n_paired = self.sizes[self.sizes > 1].sum()
        return np.asarray(size > 1) / np.maximum((size - 1) * n_paired, 1)

    def stack_by_size(self, h: Array) -> Iterator[Array]:
        """The parts of two or more nodes, one size at a time, as arrays of shape (parts, nodes, width)."""
        size_by_place = self.sizes[self.part[self._order]]
        for size in np.unique(self.sizes[self.sizes > 1]):
            yield h[self._order[size_by_place == size]].reshape(-1, size, h.shape[1])


def directions(h: Array, components: Partition, input_length: float | Array) -> Array:
    """Each row at length 1, except that a row which is dying away shrinks to 0 with it.

    `input_length` is the length of the input's longest row.
    """
    lengths = row_lengths(h)
    floor = FADING_SHARE * np.minimum(components.part_maximum(lengths), input_length)
    return h / _nonzero(np.maximum(lengths, floor))[:, None]


def angular_spread(units: Array, components: Partition) -> float:
    """The mean of sin² of the angle between two rows, over the pairs of nodes that share a component.

    It is 0 exactly if the rows of each component lie on one line through the origin.

    >>> one_component = Parts(np.zeros(3, dtype=int))
    >>> angular_spread(np.eye(3), one_component)
    1.0
    >>> angular_spread(np.array([[1.0, 0], [-1, 0], [0, 0]]), one_component)
    0.0
    """
    total = 0.0
    for rows in components.stack_by_size(units):
        total += _squared_sines(rows) * float(components.pair_weight(rows.shape[1]))
    return max(total, 0.0)


def cosine_spread(units: Array, components: Partition) -> float:
    """The mean of 1 − cos over the pairs of nodes that share a component. Opposite rows are far apart."""
    lengths = components.sums(np.sqrt(np.vecdot(units, units)))
    resultants = components.sums(units)
    sums = lengths**2 - np.vecdot(resultants, resultants)
    return max(float(sums @ components.pair_weight(components.sizes)), 0.0)


def append_reference(h: Array, reference: Array, components: Partition) -> Array:
    """H with one more column, in which a difference in the rows' lengths becomes a difference in direction.

    The rows of the result are parallel exactly if those of H are the reference's numbers times one vector.
    """
    return np.hstack([components.normalise(h), components.normalise(reference)])


def largest_move(before: Array, after: Array, parts: Partition) -> float:
    """How far the part that moves most has moved, with each part scaled to norm 1 before and after."""
    moved = parts.normalise(after) - parts.normalise(before)
    return float(parts.sums(np.vecdot(moved, moved)).max(initial=0)) ** 0.5


def _squared_sines(rows: Array) -> float:
    """Σ ‖uᵢ‖²‖uⱼ‖² − (uᵢ·uⱼ)² over the ordered pairs of rows within each of the stacked parts.

    That is ‖U‖⁴ − ‖UᵀU‖², which would cancel to nothing as the rows collapse. So each row is first split into
    its coordinate along the part's longest row and the rest, and the terms that cancel are left out.
    """
    longest = np.vecdot(rows, rows).argmax(axis=1)
    axis = rows[np.arange(len(rows)), longest]
    axis = axis / _nonzero(np.linalg.norm(axis, axis=1))[:, None]
    along = rows @ axis[:, :, None]
    across = rows - along * axis[:, None, :]

    along_size = (along**2).sum(axis=(1, 2))
    across_size = np.vecdot(across, across).sum(axis=1)
    mixed = along.mT @ across
    n_nodes, width = rows.shape[1:]
    gram = across.mT @ across if n_nodes >= width else across @ across.mT
    outer = 2 * along_size @ across_size + across_size @ across_size
    return float(outer - 2 * np.vdot(mixed, mixed) - np.vdot(gram, gram))


def _nonzero(divisors: Array) -> Array:
    return np.where(divisors > 0, divisors, 1.0)
