"""Â as a filter. The waves of a graph are the eigenvectors of I − Â, and their frequencies its eigenvalues.

Under `row` and `col` they are those of `sym`, scaled node by node: see `spectrum.py`.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.sparse.linalg import ArpackError, eigsh

from gcn_core.graphs.graph import Array, Graph
from gcn_core.maths.operators import build_operator
from gcn_core.maths.spectrum import MAX_DENSE_NODES, find_limit
from gcn_core.text.translation import N_

#: All waves are found at once, which takes the cube of this in time and its square in memory.
MAX_FOURIER_NODES = 3500
#: From frequencies to the factors by which their waves are multiplied.
Response = Callable[[Array], Array]


@dataclass(frozen=True)
class TargetFilter:
    title: str
    response: Response


TARGET_FILTERS = {
    "heat": TargetFilter(N_("Spreading heat"), lambda at: np.exp(-2 * at)),
    "low": TargetFilter(N_("Low frequencies only"), lambda at: (at < 0.6).astype(float)),
    "band": TargetFilter(N_("Middle frequencies"), lambda at: np.exp(-4 * (at - 1) ** 2)),
    "high": TargetFilter(N_("High frequencies"), lambda at: 1 - np.exp(-(at**2))),
}


@dataclass(frozen=True, eq=False)
class FourierBasis:
    """Of an undirected graph. ``shapes`` is U, with its columns by rising frequency; ``scaling`` is T."""

    frequencies: Array
    shapes: Array
    scaling: Array

    @classmethod
    def of(cls, graph: Graph, norm: str, self_loops: bool) -> "FourierBasis":
        limit = find_limit(graph, norm, self_loops)
        values, shapes = np.linalg.eigh(np.eye(graph.n_nodes) - limit.symmetric.toarray())
        return cls(values.round(12).clip(0, 2), shapes, limit.scaling)

    def amplitudes(self, signal: Array) -> Array:
        return (self.scaling * signal) @ self.shapes

    def signal(self, amplitudes: Array) -> Array:
        return self.shapes @ amplitudes / self.scaling

    def apply_filter(self, signal: Array, response: Response) -> Array:
        return self.signal(response(self.frequencies) * self.amplitudes(signal))

    def groups(self, most: int | None = None) -> Array:
        """Each wave's group: one for each frequency, or ``most`` equal bands if there would be more.

        Waves of one frequency can be mixed at will, so only their group's amplitude means anything.
        """
        groups = np.cumsum(np.diff(self.frequencies, prepend=self.frequencies[0]) > 1e-8)
        if most is None or groups[-1] < most:
            return groups
        return np.unique((self.frequencies * most / 2).round(), return_inverse=True)[1]


def highest_frequency(graph: Graph, self_loops: bool) -> float:
    matrix = build_operator(graph, "sym", self_loops=self_loops).matrix
    if graph.n_nodes > MAX_DENSE_NODES:
        start = np.random.default_rng(0).normal(size=graph.n_nodes)
        with suppress(ArpackError):  # as on a long ring, whose highest frequencies lie close together
            return round(1 - float(eigsh(matrix, 1, which="SA", v0=start, ncv=40, maxiter=60)[0][0]), 12)
    return round(1 - float(np.linalg.eigvalsh(matrix.toarray())[0]), 12)


def chebyshev_fit(target: Response, order: int) -> Chebyshev:
    """The first terms of its Chebyshev series, on the frequencies from 0 to 2."""
    return Chebyshev.interpolate(target, 400, (0, 2)).truncate(order + 1)


def single_parameter_fit(target: Response) -> Polynomial:
    """θ (2 − λ), which is θ (I + D^-½ A D^-½), with the θ that is best by Chebyshev's weighting."""
    level, slope = map(float, chebyshev_fit(target, 1).coef)
    return Polynomial([2, -1]) * (2 * level - slope) / 3
