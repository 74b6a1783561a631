"""One training step of a two-layer GCN, forward and backward, written out in NumPy."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_softmax

from gcn_core.graphs.graph import Array


@dataclass(frozen=True, eq=False)
class TrainingStep:
    """Every matrix of one step. A name with d before it is the gradient of the loss by that matrix."""

    w0: Array
    z0: Array
    h: Array
    ah: Array
    w1: Array
    z1: Array
    p: Array
    #: The cross-entropy of each node that trains, and 0 for the others.
    losses: Array
    loss: float
    dz1: Array
    dw1: Array
    dh: Array
    dz0: Array
    dw0: Array


def step(a_hat: Any, ax: Any, w0: Array, w1: Array, y: Array) -> TrainingStep:
    """``ax`` is ÂX, which no step changes. Row i of ``y`` is one-hot if node i trains, and else 0."""
    trains = y.sum(axis=1, keepdims=True)
    count = max(trains.sum(), 1)

    z0 = ax @ w0
    h = np.maximum(z0, 0)
    ah = a_hat @ h
    z1 = ah @ w1
    log_p = log_softmax(z1, axis=1)
    p = np.exp(log_p)
    losses = -(y * log_p).sum(axis=1, keepdims=True)

    dz1 = (p - y) * trains / count
    dw1 = ah.T @ dz1
    dh = a_hat.T @ dz1 @ w1.T  # by Âᵀ: against the messages
    dz0 = dh * (z0 > 0)
    dw0 = ax.T @ dz0
    return TrainingStep(w0, z0, h, ah, w1, z1, p, losses, losses.sum() / count, dz1, dw1, dh, dz0, dw0)


def gradient_descent(
    a_hat: Any, ax: Any, w0: Array, w1: Array, y: Array, rate: float
) -> Iterator[TrainingStep]:
    """Plain gradient descent, from these weights on. It ends only where the numbers overflow."""
    while True:
        with np.errstate(all="ignore"):
            now = step(a_hat, ax, w0, w1, y)
            w0, w1 = w0 - rate * now.dw0, w1 - rate * now.dw1
        if not all((abs(each) < 1e100).all() for each in (now.z0, now.z1, now.dh, w0, w1)):
            return
        yield now
