"""The linear classifier that reads Node2Vec's embeddings."""

import numpy as np
from scipy.optimize import minimize

from gcn_core.graphs.graph import Array

#: The loss is the sum of the cross-entropies, plus half of this times the sum of the squared weights.
PENALTY = 1.0
_MAX_ITERATIONS = 50


def fit_logistic_regression(rows: Array, labels: Array, n_classes: int) -> tuple[Array, Array]:
    """Return the weights (width, classes) and the biases (classes,) that best classify these rows."""
    n = len(rows)
    inputs = np.vstack([rows.T, np.ones(n, dtype=rows.dtype)])  # The last weight of a class is its bias.
    one_hot = np.arange(n_classes)[:, None] == labels

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(n_classes, -1)
        scores = (weights.astype(rows.dtype) @ inputs).astype(float)
        scores -= scores.max(axis=0)
        powers = np.exp(scores)
        totals = powers.sum(axis=0)
        loss = np.log(totals).sum() - scores[one_hot].sum() + PENALTY / 2 * np.square(weights[:, :-1]).sum()
        gradient = ((powers / totals - one_hot).astype(rows.dtype) @ inputs.T).astype(float)
        gradient[:, :-1] += PENALTY * weights[:, :-1]
        return loss / n, gradient.ravel() / n

    start = np.zeros(n_classes * len(inputs))
    options = {"maxiter": _MAX_ITERATIONS, "ftol": 1e-6}
    result = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    weights = result.x.reshape(n_classes, -1).T.astype(rows.dtype)
    return weights[:-1], weights[-1]
