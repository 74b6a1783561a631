"""Colour refinement (the Weisfeiler–Leman test), and untrained networks to hold against it.

Two graphs are refined as one, side by side, so that a colour means the same in both.
"""

from collections.abc import Iterator

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.text.translation import N_

AGGREGATORS = {"sum": N_("Sum"), "mean": N_("Mean"), "max": N_("Maximum"), "gcn": "GCN"}
_WIDTH = 16


def refine_colours(adjacency: Array, colours: Array) -> list[Array]:
    """The colours by round, up to the first round that splits none. They count from 0, as first met."""
    rounds = [_numbered(colours.tolist())]
    while len(rounds) < 2 or rounds[-1].max() > rounds[-2].max():
        old = rounds[-1]
        rounds.append(
            _numbered([(own, *sorted(old[row > 0])) for own, row in zip(old, adjacency, strict=True)])
        )
    return rounds


def untrained_embeddings(adjacency: Array, colours: Array, aggregator: str, seed: int) -> Iterator[Array]:
    """H by layer, without end, from one random vector for each colour.

    A layer is tanh(h W + a W′ + b), with a the aggregate of the neighbours; the GCN's is tanh(ÂHW′ + b).
    """
    rng, degrees = np.random.default_rng(seed), adjacency.sum(axis=1, keepdims=True)
    h = rng.uniform(-1, 1, (colours.max() + 1, _WIDTH))[colours]
    while True:
        yield h
        own, heard = rng.normal(0, _WIDTH**-0.5, (2, _WIDTH, _WIDTH))
        if aggregator == "gcn":
            own, gathered = (
                0 * own,
                (adjacency + np.eye(len(h))) / np.sqrt((degrees + 1) * (degrees.T + 1)) @ h,
            )
        elif aggregator == "max":
            gathered = np.where(adjacency[..., None] > 0, h, -1).max(axis=1)
        else:  # one divisor for all nodes is a part of W′, and keeps a sum from saturating tanh
            gathered = adjacency @ h / np.maximum(degrees if aggregator == "mean" else degrees.max(), 1)
        h = np.tanh(h @ own + gathered @ heard + rng.normal(0, 0.3, _WIDTH))


def _numbered(keys: list[object]) -> Array:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
