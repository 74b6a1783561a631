"""Â as a spectral filter.

The waves of a graph, its Fourier basis, are the eigenvectors of I − Â. Their frequencies are the eigenvalues,
which lie between 0 and 2. Under ``row`` and ``col`` the waves are those of ``sym``, scaled node by node, as
`gcn_core.maths.spectrum` explains.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.polynomial import Chebyshev, Polynomial
from scipy.linalg import eigvals_banded
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import ArpackError, eigsh

from gcn_core.graphs.graph import Array, Graph
from gcn_core.maths.operators import build_operator
from gcn_core.maths.spectrum import MAX_DENSE_NODES, find_limit
from gcn_core.text.translation import N_

#: All waves are found at once, which takes the cube of this in time and its square in memory.
MAX_FOURIER_NODES = 3500
#: Frequencies are rounded to this many decimals, so that an exact 0 or 2 comes out as such.
_FREQUENCY_DECIMALS = 12
#: Two frequencies that differ by no more than this count as one.
_SAME_FREQUENCY = 1e-8
#: A Chebyshev series is cut from an interpolant of this degree, whose first terms are close to the true ones.
_INTERPOLATION_DEGREE = 400
#: A matrix whose entries lie within this distance of its diagonal is solved faster as a band than whole.
_MAX_BANDWIDTH = 40

#: A frequency response maps frequencies to the factors by which their waves are multiplied.
Response = Callable[[Array], Array]


@dataclass(frozen=True)
class TargetFilter:
    """A frequency response that the user can approximate with a polynomial."""

    title: str
    response: Response


TARGET_FILTERS = {
    "heat": TargetFilter(N_("Heat diffusion"), lambda frequency: np.exp(-2 * frequency)),
    "low": TargetFilter(N_("Ideal low-pass"), lambda frequency: (frequency < 0.6).astype(float)),
    "band": TargetFilter(N_("Band-pass"), lambda frequency: np.exp(-4 * (frequency - 1) ** 2)),
    "high": TargetFilter(N_("High-pass"), lambda frequency: 1 - np.exp(-(frequency**2))),
}


@dataclass(frozen=True, eq=False)
class FourierBasis:
    """The waves of an undirected graph, and the graph Fourier transform that they define.

    Attributes
    ----------
    frequencies : ndarray, shape (n,)
        The eigenvalues λ of I − Â, in rising order.
    shapes : ndarray, shape (n, n)
        U, whose columns are the orthonormal eigenvectors of the symmetric form of I − Â, in the same order.
    scaling : ndarray, shape (n,)
        The diagonal of T, for which T Â T⁻¹ is symmetric. It is all ones for ``sym``.

    Examples
    --------
    Two joined nodes have a constant wave and an alternating one. Keeping only the first gives the mean.

    >>> basis = FourierBasis.of(Graph.from_edges([(1, 2)]), "sym", self_loops=False)
    >>> basis.frequencies
    array([0., 2.])
    >>> basis.apply_filter(np.array([1, 3]), lambda frequency: frequency < 1)
    array([2., 2.])
    """

    frequencies: Array
    shapes: Array
    scaling: Array

    @classmethod
    def of(cls, graph: Graph, norm: str, self_loops: bool) -> "FourierBasis":
        """Compute the basis of the operator that `build_operator` builds from the same arguments."""
        limit = find_limit(graph, norm, self_loops)
        laplacian = np.eye(graph.n_nodes) - limit.symmetric.toarray()
        values, shapes = np.linalg.eigh(laplacian)
        return cls(values.round(_FREQUENCY_DECIMALS).clip(0, 2), shapes, limit.scaling)

    def amplitudes(self, signal: Array) -> Array:
        """Return the Fourier transform UᵀTx of a signal x, which has one number for each node."""
        return (self.scaling * signal) @ self.shapes

    def signal(self, amplitudes: Array) -> Array:
        """Return the signal that has these amplitudes. This is the inverse of `amplitudes`."""
        return self.shapes @ amplitudes / self.scaling

    def apply_filter(self, signal: Array, response: Response) -> Array:
        """Return the signal with each of its waves multiplied by the response at that wave's frequency."""
        return self.signal(response(self.frequencies) * self.amplitudes(signal))

    def groups(self, most: int | None = None) -> Array:
        """Group the waves by frequency.

        Waves of one frequency can be mixed at will, so only the amplitude of their group means anything.

        Parameters
        ----------
        most : int, optional
            If there are more frequencies than this, the groups are instead bands of the width 2 / ``most``.

        Returns
        -------
        ndarray of int, shape (n,)
            The number of each wave's group, counted from 0.

        Examples
        --------
        >>> triangle = Graph.from_edges([(1, 2), (2, 3), (3, 1)])
        >>> FourierBasis.of(triangle, "sym", self_loops=False).groups()
        array([0, 1, 1])
        """
        gaps = np.diff(self.frequencies, prepend=self.frequencies[0])
        groups = np.cumsum(gaps > _SAME_FREQUENCY)
        if most is None or groups[-1] < most:
            return groups
        bands = (self.frequencies * most / 2).round()
        _, band_numbers = np.unique(bands, return_inverse=True)
        return band_numbers


def highest_frequency(graph: Graph, self_loops: bool) -> float:
    """Return the largest eigenvalue of I − Â, with the symmetric normalisation.

    Parameters
    ----------
    graph : Graph
        An undirected graph.
    self_loops : bool
        Whether Â has a loop on every node.

    Returns
    -------
    float
        A number from 0 to 2.

    Examples
    --------
    >>> pair = Graph.from_edges([(1, 2)])
    >>> highest_frequency(pair, self_loops=False), highest_frequency(pair, self_loops=True)
    (2.0, 1.0)
    """
    a_hat = build_operator(graph, "sym", self_loops=self_loops).matrix
    return round(1 - _lowest_eigenvalue(a_hat), _FREQUENCY_DECIMALS)


def _lowest_eigenvalue(symmetric: sp.csr_array) -> float:
    n = symmetric.shape[0]
    if n > MAX_DENSE_NODES:
        # On a long, thin graph such as a ring, the eigenvalues lie too close together for the sparse solver.
        band = _as_narrow_band(symmetric)
        if band is not None:
            return float(eigvals_banded(band, lower=True, select="i", select_range=(0, 0))[0])
        start = np.random.default_rng(0).normal(size=n)
        with suppress(ArpackError):
            values, _ = eigsh(symmetric, k=1, which="SA", v0=start, ncv=40, maxiter=60)
            return float(values[0])
    return float(np.linalg.eigvalsh(symmetric.toarray())[0])


def _as_narrow_band(symmetric: sp.csr_array) -> Array | None:
    """Reorder the nodes to bring the entries near the diagonal, and return the lower diagonals as rows.

    The result is None if that takes too many diagonals.
    """
    order = reverse_cuthill_mckee(symmetric, symmetric_mode=True)
    entries = sp.tril(symmetric[order][:, order], format="coo")
    diagonals = entries.row - entries.col
    bandwidth = diagonals.max(initial=0)
    if bandwidth > _MAX_BANDWIDTH:
        return None
    band = np.zeros((bandwidth + 1, len(order)))
    band[diagonals, entries.col] = entries.data
    return band


def chebyshev_fit(target: Response, order: int) -> Chebyshev:
    """Approximate a frequency response by the first terms of its Chebyshev series.

    Parameters
    ----------
    target : callable
        The response to approximate, on the frequencies from 0 to 2.
    order : int
        The degree of the polynomial, which is also the number of hops that the filter reaches.

    Returns
    -------
    numpy.polynomial.Chebyshev
        A polynomial in the frequency λ.

    Examples
    --------
    >>> chebyshev_fit(lambda frequency: frequency**2, order=2)(np.array([1, 2]))
    array([1., 4.])
    """
    series = Chebyshev.interpolate(target, _INTERPOLATION_DEGREE, domain=(0, 2))
    return series.truncate(order + 1)


def single_parameter_fit(target: Response) -> Polynomial:
    """Approximate a frequency response by θ (2 − λ), which is the filter θ (I + D^-½ A D^-½).

    Parameters
    ----------
    target : callable
        The response to approximate, on the frequencies from 0 to 2.

    Returns
    -------
    numpy.polynomial.Polynomial
        The polynomial in λ, with the θ that is best by Chebyshev's weighting.

    Examples
    --------
    >>> single_parameter_fit(lambda frequency: 6 - 3 * frequency).coef
    array([ 6., -3.])
    """
    level, slope = map(float, chebyshev_fit(target, order=1).coef)
    return Polynomial([2, -1]) * (2 * level - slope) / 3
