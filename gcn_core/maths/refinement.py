"""Colour refinement (the Weisfeiler–Leman test), and untrained networks to compare with it.

Two graphs are refined as one, side by side, so that a colour means the same in both.
"""

from collections.abc import Hashable, Iterable, Iterator

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.text.translation import N_

AGGREGATORS = {
    "sum": N_("Sum aggregation"),
    "mean": N_("Mean aggregation"),
    "max": N_("Max aggregation"),
    "gcn": "GCN",
}
_HIDDEN_WIDTH = 16
#: The standard deviation of the random biases.
_BIAS_SCALE = 0.3


def refine_colours(adjacency: Array, colours: Array) -> list[Array]:
    """Run colour refinement until a round splits no colour.

    In each round, two nodes keep a common colour only if their neighbours have the same multiset of colours.

    Parameters
    ----------
    adjacency : ndarray, shape (n, n)
    colours : ndarray of int, shape (n,)
        The initial colours.

    Returns
    -------
    list of ndarray of int, each of shape (n,)
        The initial colours and those after each round, including the last round, which changes nothing.
        Colours are numbered from 0, in the order in which they first appear.

    Examples
    --------
    >>> path = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> refine_colours(path, np.zeros(3, dtype=int))
    [array([0, 0, 0]), array([0, 1, 0]), array([0, 1, 0])]
    """
    rounds = [_number_by_first_appearance(colours.tolist())]
    while True:
        previous = rounds[-1]
        signatures = [
            (own_colour, *sorted(previous[row > 0]))
            for own_colour, row in zip(previous, adjacency, strict=True)
        ]
        refined = _number_by_first_appearance(signatures)
        rounds.append(refined)
        if refined.max() <= previous.max():
            return rounds


def untrained_embeddings(adjacency: Array, colours: Array, aggregator: str, seed: int) -> Iterator[Array]:
    """Yield the embeddings of a network with random weights, layer by layer and without end.

    A layer is tanh(h W + a W′ + b), where a is the aggregate of the neighbours. The GCN's layer is
    tanh(ÂHW′ + b).

    Parameters
    ----------
    adjacency : ndarray, shape (n, n)
    colours : ndarray of int, shape (n,)
        Nodes of one colour start with the same random vector.
    aggregator : {"sum", "mean", "max", "gcn"}
    seed : int
        The seed of the starting vectors and the weights.

    Yields
    ------
    ndarray, shape (n, 16)
        H⁽⁰⁾, H⁽¹⁾ and so on.

    Examples
    --------
    One layer of sums tells the middle of a path from its ends, but not one end from the other.

    >>> path = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> layers = untrained_embeddings(path, np.zeros(3, dtype=int), "sum", seed=0)
    >>> h0, h1 = next(layers), next(layers)
    >>> np.allclose(h1[0], h1[1]), np.allclose(h1[0], h1[2])
    (False, True)
    """
    rng = np.random.default_rng(seed)
    colour_vectors = rng.uniform(-1, 1, size=(colours.max() + 1, _HIDDEN_WIDTH))
    h = colour_vectors[colours]
    while True:
        yield h
        w_self, w_neighbours = rng.normal(0, _HIDDEN_WIDTH**-0.5, size=(2, _HIDDEN_WIDTH, _HIDDEN_WIDTH))
        bias = rng.normal(0, _BIAS_SCALE, size=_HIDDEN_WIDTH)
        if aggregator == "gcn":
            w_self = 0 * w_self  # The node's own row comes in through its self-loop instead.
        aggregate = _aggregate(adjacency, h, aggregator)
        h = np.tanh(h @ w_self + aggregate @ w_neighbours + bias)


def _aggregate(adjacency: Array, h: Array, aggregator: str) -> Array:
    degrees = adjacency.sum(axis=1, keepdims=True)
    if aggregator == "gcn":
        a_hat = (adjacency + np.eye(len(h))) / np.sqrt((degrees + 1) * (degrees.T + 1))
        return a_hat @ h
    if aggregator == "max":
        # No entry of H is below −1, so that value stands for "not a neighbour".
        return np.where(adjacency[..., None] > 0, h, -1).max(axis=1)
    if aggregator == "mean":
        return adjacency @ h / np.maximum(degrees, 1)
    # One divisor for all nodes can be seen as a part of W′. It keeps the sum from saturating tanh.
    return adjacency @ h / np.maximum(degrees.max(), 1)


def _number_by_first_appearance(keys: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
