"""Neighbour sampling, as in GraphSAGE. The pictures and the trainer both take their samples from here.

A node with d neighbours draws min(f, d) of them, uniformly and without replacement, where f is the fan-out.

aᵢ = Â[i, i] hᵢ + d / min(f, d) · Σ Â[i, j] hⱼ        the sum is over the sampled neighbours j

Each neighbour is drawn with the probability min(f, d) / d, so the mean of aᵢ over all draws is the full
graph's aggregate, whatever the normalisation. A self-loop is always kept, and does not count as a neighbour.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array

#: The neighbourhoods of so many nodes are searched at once, with one bit of a word for each.
_WORD_BITS = 64


class SampledEdges(NamedTuple):
    """The edges that some nodes have drawn. Each array has one entry for each edge."""

    #: The position of the receiver among the nodes that drew.
    rows: Array
    #: The sender's index in the graph.
    senders: Array
    #: The entry of Â, scaled up for the neighbours that were left out.
    weights: Array


@dataclass(frozen=True, eq=False)
class Sample:
    """The part of a graph that one draw has reached from a batch of nodes.

    Attributes
    ----------
    nodes : ndarray of int
        The batch, followed by the nodes that were first met at hop 1, at hop 2, and so on.
    sizes : list of int
        How many of them were met within 0, 1, 2, … hops.
    matrix : scipy.sparse.csr_array, shape (sizes[-2], sizes[-1])
        The sampled Â, in the order of ``nodes``. The nodes of the last hop draw nothing, and have no row.
    """

    nodes: Array
    sizes: list[int]
    matrix: sp.csr_array


class NeighbourSampler:
    """Draws neighbours from the rows of Â. The cost of a draw depends on its size, and not on the graph's.

    Parameters
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        Â. Entry (i, j) is the weight with which node j sends to node i.

    Attributes
    ----------
    loop_weights : ndarray, shape (n,)
        The diagonal of Â.
    n_neighbours : ndarray of int, shape (n,)
        How many other nodes send to each node.

    Examples
    --------
    >>> star = sp.csr_array([[0, 1, 1, 1], [1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]])
    >>> sample = NeighbourSampler(star).sample(np.array([0]), [2], np.random.default_rng(0))
    >>> sample.sizes, sample.matrix.toarray()
    ([1, 3], array([[0. , 1.5, 1.5]]))
    """

    def __init__(self, matrix: sp.csr_array) -> None:
        self.loop_weights = matrix.diagonal()
        entries = matrix.tocoo()
        joins_two = entries.row != entries.col
        ends = (entries.row[joins_two], entries.col[joins_two])
        self._neighbours = sp.csr_array((entries.data[joins_two], ends), shape=matrix.shape)
        self.n_neighbours = np.diff(self._neighbours.indptr)

    def draw(self, nodes: Array, fan_out: int, random: np.random.Generator) -> SampledEdges:
        """Let each of the nodes draw up to ``fan_out`` neighbours. A node may be listed many times."""
        degrees = self.n_neighbours[nodes]
        counts = np.minimum(degrees, fan_out)
        rows = np.repeat(np.arange(len(nodes)), counts)

        # Number each row's edges from 0, which is right for the nodes that keep all their neighbours.
        first_edges = np.cumsum(counts) - counts
        offsets = np.arange(len(rows)) - first_edges[rows]
        must_choose = degrees > fan_out
        if must_choose.any():
            offsets[must_choose[rows]] = _choose_subsets(degrees[must_choose], fan_out, random).ravel()

        entries = self._neighbours.indptr[nodes][rows] + offsets
        factors = degrees[rows] / counts[rows]
        return SampledEdges(rows, self._neighbours.indices[entries], factors * self._neighbours.data[entries])

    def sample(self, batch: Array, fan_outs: Sequence[int], random: np.random.Generator) -> Sample:
        """Sample outwards from a batch of distinct nodes. The first fan-out is that of the batch itself.

        As in PyG's ``NeighborLoader``, a node draws once, at the hop where it is first met, and every layer
        uses that draw.
        """
        nodes = batch
        sizes = [len(batch)]
        hops = []
        n_drawn = 0
        for fan_out in fan_outs:
            edges = self.draw(nodes[n_drawn:], fan_out, random)
            hops.append(edges._replace(rows=n_drawn + edges.rows))
            n_drawn = len(nodes)
            nodes = np.concatenate([nodes, _new_nodes(edges.senders, nodes)])
            sizes.append(len(nodes))

        with_loop = np.flatnonzero(self.loop_weights[nodes[:n_drawn]])
        loops = SampledEdges(with_loop, nodes[with_loop], self.loop_weights[nodes[with_loop]])
        rows, senders, weights = map(np.concatenate, zip(*hops, loops, strict=True))
        # A table from nodes to positions would be as long as the graph, so they are found by bisection.
        order = np.argsort(nodes)
        columns = order[np.searchsorted(nodes[order], senders)]
        matrix = sp.csr_array((weights, (rows, columns)), shape=(n_drawn, len(nodes)))
        return Sample(nodes, sizes, matrix)

    def epochs(self, nodes: Array, batch_size: int, fan_outs: Sequence[int], seed: int) -> Iterator[Sample]:
        """Yield the samples of mini-batches without end. Each epoch shuffles the nodes, and uses each once.

        The last batch of an epoch is smaller if the batch size does not divide the number of nodes.
        """
        random = np.random.default_rng(seed % 2**64)  # torch takes negative seeds, and NumPy does not.
        while len(nodes):
            shuffled = random.permutation(nodes)
            for start in range(0, len(nodes), batch_size):
                yield self.sample(shuffled[start : start + batch_size], fan_outs, random)


def _choose_subsets(sizes: Array, count: int, random: np.random.Generator) -> Array:
    """Choose ``count`` different numbers below each size, with every subset equally likely.

    This is Floyd's algorithm, for all rows at once. Unlike a shuffle, it takes no longer for a hub.
    """
    highest = sizes - count + np.arange(count)[:, None]  # (count, rows)
    chosen = random.integers(highest + 1)
    for k in range(1, count):
        is_taken = (chosen[:k] == chosen[k]).any(axis=0)
        chosen[k, is_taken] = highest[k, is_taken]
    return chosen.T


def _new_nodes(senders: Array, known: Array) -> Array:
    """Return each of the senders that is not among the known nodes, once."""
    ordered = np.sort(senders)
    distinct = ordered[np.diff(ordered, prepend=-1) > 0]
    return distinct[np.isin(distinct, known, assume_unique=True, invert=True, kind="sort")]


def tree_level_sizes(fan_outs: Sequence[int]) -> list[int]:
    """Return the most nodes that each level of a sampled tree can have. Their sum bounds the whole tree.

    Parameters
    ----------
    fan_outs : sequence of int
        One for each hop, starting at the root.

    Returns
    -------
    list of int
        They are 1, f₁, f₁f₂, and so on.

    Examples
    --------
    >>> tree_level_sizes([25, 10])
    [1, 25, 250]
    """
    return list(accumulate(fan_outs, mul, initial=1))


def mean_neighbourhood_sizes(matrix: sp.csr_array, nodes: Array, hops: int) -> Array:
    """Return how many nodes can reach one of these nodes within 1, 2, … hops, on average.

    Parameters
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        A or Â, in which an entry (i, j) means that j sends to i. The weights are ignored.
    nodes : ndarray of int
        The distinct nodes to average over. Each counts as part of its own neighbourhood.
    hops : int

    Returns
    -------
    ndarray, shape (hops,)

    Examples
    --------
    >>> path = sp.csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> mean_neighbourhood_sizes(path, nodes=np.array([0, 1]), hops=2)
    array([2.5, 3. ])
    """
    by_sender = matrix.tocsc()
    senders = np.flatnonzero(np.diff(by_sender.indptr))
    receivers = by_sender.indices.astype(np.intp)
    totals = np.zeros(hops)
    for start in range(0, len(nodes), _WORD_BITS):
        group = nodes[start : start + _WORD_BITS]
        # Bit b of a node's word says whether it reaches node b of the group.
        words = np.zeros(matrix.shape[0], dtype=np.uint64)
        words[group] = np.uint64(1) << np.arange(len(group), dtype=np.uint64)
        for hop in range(hops):
            words[senders] |= np.bitwise_or.reduceat(words[receivers], by_sender.indptr[senders])
            totals[hop] += np.count_nonzero(np.unpackbits(words.view(np.uint8)))
    return totals / len(nodes)
