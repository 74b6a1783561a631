"""Node2Vec's second-order random walks (Grover and Leskovec 2016), for many walkers at once.

A walk that has come from t to v goes on to a neighbour x of v with a probability proportional to the weight
of the edge from v to x, times a bias::

    1/p    if x is t                      back
    1      if an edge leads from t to x   near
    1/q    otherwise                      away

On a directed graph walks follow the arrows, and end at a node that no arrow leaves.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array

#: Stands in a walk for the steps after its end.
ENDED = -1
#: The three kinds of step.
BACK, NEAR, AWAY = range(3)
#: A round of rejection sampling takes as long as weighing this many candidates, besides one for each walker.
_ROUND_OVERHEAD = 1000


class NextSteps(NamedTuple):
    """The neighbours that one walk can go to next, each with its kind of step and its probability."""

    nodes: Array
    kinds: Array
    probabilities: Array


class Walker:
    """Draws walks on one graph. It stores nothing for pairs of edges, so its memory is that of the graph.

    Parameters
    ----------
    adjacency
        A, in which entry (i, j) is the weight of the edge from j to i.
    p, q
        The return parameter and the in-out parameter.
    """

    def __init__(self, adjacency: sp.csr_array, p: float = 1.0, q: float = 1.0) -> None:
        outgoing = sp.csr_array(adjacency.T).sorted_indices()
        self._n_nodes = outgoing.shape[0]
        self._first_edge = outgoing.indptr[:-1].astype(np.int64)
        self._targets = outgoing.indices.astype(np.int64)
        #: The number of edges that leave each node.
        self.out_degrees = np.diff(outgoing.indptr)
        sources = np.repeat(np.arange(self._n_nodes), self.out_degrees)
        #: One number for each edge, in ascending order, by which it can be looked up.
        self._keys = sources * self._n_nodes + self._targets
        #: Each edge's share of the weight that leaves its source.
        self._shares = outgoing.data / outgoing.sum(axis=1)[sources]
        self._cumulative_shares = np.concatenate([[0], self._shares.cumsum()])
        self._is_weighted = len(np.unique(outgoing.data)) > 1
        self._biases = np.array([1 / p, 1, 1 / q])

    def walks(self, starts: Array, length: int, rng: np.random.Generator) -> Array:
        """Return a walk of ``length`` nodes from each start, as the rows of a matrix padded with `ENDED`."""
        walks = np.full((length, len(starts)), ENDED)
        walks[0] = starts
        has_bias = bool((self._biases != 1).any())
        moving = np.arange(len(starts))
        for step in range(1, length):
            moving = moving[self.out_degrees[walks[step - 1, moving]] > 0]
            current = walks[step - 1, moving]
            if step > 1 and has_bias:
                walks[step, moving] = self._biased_step(walks[step - 2, moving], current, rng)
            else:
                walks[step, moving] = self._plain_step(current, rng)
        return walks.T

    def next_steps(self, previous: int, current: int) -> NextSteps:
        """Return where a walk that has come from ``previous`` to ``current`` can go, by the formula."""
        edges = self._first_edge[current] + np.arange(self.out_degrees[current])
        nodes = self._targets[edges]
        kinds = self._kinds(np.full(len(nodes), previous), nodes)
        weights = self._shares[edges] * self._biases[kinds]
        return NextSteps(nodes, kinds, weights / weights.sum())

    def _plain_step(self, current: Array, rng: np.random.Generator) -> Array:
        """Choose a neighbour of each node by the weights of the edges alone."""
        first = self._first_edge[current]
        degrees = self.out_degrees[current]
        draws = rng.random(len(current))
        if self._is_weighted:
            edges = _choose_in_segments(self._cumulative_shares, first, degrees, draws)
        else:
            edges = first + (draws * degrees).astype(np.int64)
        return self._targets[edges]

    def _biased_step(self, previous: Array, current: Array, rng: np.random.Generator) -> Array:
        """Choose each walk's next node by rejection sampling, whose cost does not depend on the degree.

        A plain step is accepted with the probability bias / bound. Where the way back has a bias above the
        bound, the excess is drawn first. Walks that are still undecided weigh all their neighbours, as soon
        as that costs less than the rounds so far. Either way the distribution is exact.
        """
        bound = max(self._biases[NEAR], self._biases[AWAY])
        excess = np.zeros(len(current))
        if self._biases[BACK] > bound:
            back_edges, can_go_back = self._find_edges(current, previous)
            excess = can_go_back * self._shares[back_edges] * (self._biases[BACK] - bound)

        chosen = np.empty_like(current)
        waiting = np.arange(len(current))
        work = 0
        while self.out_degrees[current[waiting]].sum() > work + len(waiting):
            work += len(waiting) + _ROUND_OVERHEAD
            proposed = self._plain_step(current[waiting], rng)
            draws = rng.random(len(waiting)) * (bound + excess[waiting])
            goes_back = draws > bound
            is_accepted = draws < self._biases[self._kinds(previous[waiting], proposed)]
            chosen[waiting] = np.where(goes_back, previous[waiting], proposed)
            waiting = waiting[~(goes_back | is_accepted)]
        chosen[waiting] = self._weigh_all_neighbours(previous[waiting], current[waiting], rng)
        return chosen

    def _weigh_all_neighbours(self, previous: Array, current: Array, rng: np.random.Generator) -> Array:
        """Choose each walk's next node from the list of all its candidates."""
        degrees = self.out_degrees[current]
        first = degrees.cumsum() - degrees
        edges = np.arange(degrees.sum()) + np.repeat(self._first_edge[current] - first, degrees)
        candidates = self._targets[edges]
        weights = self._shares[edges] * self._biases[self._kinds(np.repeat(previous, degrees), candidates)]
        cumulative = np.concatenate([[0], weights.cumsum()])
        return candidates[_choose_in_segments(cumulative, first, degrees, rng.random(len(current)))]

    def _kinds(self, previous: Array, candidates: Array) -> Array:
        """Return whether the step to each candidate is one `BACK`, `NEAR` or `AWAY`."""
        _edges, is_near = self._find_edges(previous, candidates)
        kinds = np.where(is_near, NEAR, AWAY)
        kinds[candidates == previous] = BACK
        return kinds

    def _find_edges(self, sources: Array, targets: Array) -> tuple[Array, Array]:
        """Return the number of the edge from each source to its target, and whether there is such an edge."""
        keys = sources * self._n_nodes + targets
        edges = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return edges, self._keys[edges] == keys


def _choose_in_segments(cumulative: Array, first: Array, sizes: Array, draws: Array) -> Array:
    """Choose one item of each segment of a list by its weight, given a uniform draw for each segment.

    ``cumulative[i]`` is the weight of all items before item i.
    """
    low = cumulative[first]
    high = cumulative[first + sizes]
    items = np.searchsorted(cumulative, low + draws * (high - low), side="right") - 1
    # Rounding could otherwise lead into the next segment.
    return np.minimum(items, first + sizes - 1)
