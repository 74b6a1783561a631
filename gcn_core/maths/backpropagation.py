"""One training step of a two-layer GCN, forward and backward, written out in NumPy.

Z₀ = Â X W₀        H = ReLU(Z₀)
Z₁ = Â H W₁        P = softmax(Z₁)
loss = the mean of −log P[i, class of i] over the training nodes i
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_softmax

from gcn_core.graphs.graph import Array

#: Gradient descent stops once any value reaches this size, before its products can overflow.
_OVERFLOW_LIMIT = 1e100


@dataclass(frozen=True, eq=False)
class TrainingStep:
    """Every matrix of one training step.

    Attributes
    ----------
    w0, w1 : ndarray, shapes (f, hidden) and (hidden, classes)
        The weights before the step.
    z0, h, ah : ndarray, shape (n, hidden)
        ÂXW₀, the hidden layer H, and ÂH.
    z1, p : ndarray, shape (n, classes)
        The class scores ÂHW₁, and their softmax.
    losses : ndarray, shape (n, 1)
        The cross-entropy of each training node, and 0 for the other nodes.
    loss : float
        The mean cross-entropy of the training nodes.
    dz1, dw1, dh, dz0, dw0 : ndarray
        The gradient of the loss with respect to ``z1``, ``w1`` and so on, each in that matrix's shape.
    """

    w0: Array
    z0: Array
    h: Array
    ah: Array
    w1: Array
    z1: Array
    p: Array
    losses: Array
    loss: float
    dz1: Array
    dw1: Array
    dh: Array
    dz0: Array
    dw0: Array


def step(a_hat: Any, ax: Any, w0: Array, w1: Array, y: Array) -> TrainingStep:
    """Run the forward and the backward pass once.

    Parameters
    ----------
    a_hat : dense or sparse matrix, shape (n, n)
        The propagation matrix Â.
    ax : dense or sparse matrix, shape (n, f)
        The product ÂX. No step changes it, so the caller computes it once.
    w0, w1 : ndarray, shapes (f, hidden) and (hidden, classes)
        The weights of the two layers.
    y : ndarray, shape (n, classes)
        Row i is the one-hot class of node i if that is a training node, and otherwise 0.

    Returns
    -------
    TrainingStep
        All intermediate values and gradients. The weights are not updated.

    Examples
    --------
    With W₁ = 0 both classes have the probability ½, so the loss is log 2.

    >>> one = np.eye(1)
    >>> result = step(a_hat=one, ax=one, w0=one, w1=np.zeros((1, 2)), y=np.array([[1, 0]]))
    >>> print(result.p, result.loss.round(3), result.dw1)
    [[0.5 0.5]] 0.693 [[-0.5  0.5]]
    """
    is_training = y.sum(axis=1, keepdims=True)
    n_training = max(is_training.sum(), 1)

    z0 = ax @ w0
    h = np.maximum(z0, 0)
    ah = a_hat @ h
    z1 = ah @ w1
    log_p = log_softmax(z1, axis=1)
    p = np.exp(log_p)
    losses = -(y * log_p).sum(axis=1, keepdims=True)
    loss = losses.sum() / n_training

    dz1 = (p - y) * is_training / n_training
    dw1 = ah.T @ dz1
    dh = a_hat.T @ dz1 @ w1.T  # Âᵀ carries the gradients against the direction of the messages.
    dz0 = dh * (z0 > 0)
    dw0 = ax.T @ dz0
    return TrainingStep(w0, z0, h, ah, w1, z1, p, losses, loss, dz1, dw1, dh, dz0, dw0)


def gradient_descent(
    a_hat: Any, ax: Any, w0: Array, w1: Array, y: Array, rate: float
) -> Iterator[TrainingStep]:
    """Yield the steps of plain gradient descent, W ← W − rate · dW.

    Parameters
    ----------
    a_hat, ax, w0, w1, y
        The same as for `step`. ``w0`` and ``w1`` are the initial weights.
    rate : float
        The learning rate.

    Yields
    ------
    TrainingStep
        One step after another. The sequence ends only if the numbers overflow.

    Examples
    --------
    >>> one = np.eye(1)
    >>> steps = gradient_descent(one, one, one, np.zeros((1, 2)), y=np.array([[1, 0]]), rate=1.0)
    >>> print(next(steps).w1, next(steps).w1)
    [[0. 0.]] [[ 0.5 -0.5]]
    """
    while True:
        with np.errstate(all="ignore"):
            current = step(a_hat, ax, w0, w1, y)
            w0 = w0 - rate * current.dw0
            w1 = w1 - rate * current.dw1
        for matrix in (current.z0, current.z1, current.dh, w0, w1):
            if not (abs(matrix) < _OVERFLOW_LIMIT).all():
                return
        yield current
