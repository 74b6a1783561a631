"""What repeated multiplication by Â tends to, and how fast, from the spectrum of each component.

On an undirected graph every Â = D̃⁻ᵃ Ã D̃⁻ᵇ is similar to a symmetric matrix S = T Â T⁻¹, with the diagonal
T = D̃^((a − b)/2). So its eigenvalues are real, and T H tends in each component to a multiple of the top
eigenvector u of S. Where a + b = 1 (``row``, ``col``, ``sym``), u ∝ √d̃ and its eigenvalue is 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import bipartite_nodes, components, hops_to, undirected_adjacency
from gcn_core.maths.operators import NORMALISATIONS, Operator, build_operator, inverse_power
from gcn_core.runtime.lazy import cached_property

#: Components up to this size are solved whole. Of larger ones, only the ends of the spectrum are found.
MAX_DENSE_NODES = 300
#: `eigenvalues` needs no vectors, so it solves components up to this size whole. Cora's largest component
#: takes about a second.
MAX_FULL_SPECTRUM_NODES = 2500
#: The energy overlooks an edge whose entry of S is below this share of ρ.
_MIN_EDGE_SHARE = 1e-4
#: It also overlooks a node that counts for less than this share of what the heaviest one does.
_MIN_NODE_SHARE = 1e-7
#: A spectral radius that is at least this share of another is equal to it but for rounding.
_NEARLY_ONE = 1 - 1e-9
#: An eigenvalue below this share of the largest is 0 but for rounding.
_NEARLY_ZERO = 1e-12
#: A quadratic form multiplies so many rows at a time, whose product then stays in the processor's cache.
_BLOCK_ROWS = 1024


class QuadraticForm:
    """The function H ↦ trace(Hᵀ M H) of a symmetric M, computed from its diagonal and the entries above it.

    Parameters
    ----------
    symmetric : scipy.sparse.csr_array, shape (n, n)
        The matrix M.

    Examples
    --------
    The Laplacian of one edge gives the squared difference between its ends.

    >>> laplacian = QuadraticForm(sp.csr_array([[1, -1], [-1, 1]]))
    >>> laplacian(np.array([[1], [4]]), squares=np.array([1, 16]))
    9.0
    """

    def __init__(self, symmetric: sp.csr_array) -> None:
        self.diagonal = symmetric.diagonal()
        upper = sp.triu(symmetric, k=1, format="csr")
        starts = range(0, upper.shape[0], _BLOCK_ROWS)
        self._blocks = [(start, upper[start : start + _BLOCK_ROWS]) for start in starts]

    def __call__(self, h: Array, squares: Array) -> float:
        """Return the value for H, of shape (n, f), whose rows have the squared lengths ``squares``."""
        above = sum(np.vdot(h[start : start + _BLOCK_ROWS], block @ h) for start, block in self._blocks)
        return float(self.diagonal @ squares + 2 * above)


@dataclass(frozen=True, eq=False)
class Limit:
    """The space that propagation ends in, which has one direction for each component. See `find_limit`.

    Attributes
    ----------
    symmetric : scipy.sparse.csr_array, shape (n, n)
        S, the symmetric form of Â.
    scaling : ndarray, shape (n,)
        The diagonal of T.
    component : ndarray of int, shape (n,)
        Each node's component, numbered from the largest.
    direction : ndarray, shape (n,)
        The top eigenvector u, which has length 1 within each component.
    radii : ndarray, shape (components,)
        Each component's largest eigenvalue.
    bipartite : ndarray of bool, shape (components,)
        Whether each component is bipartite and has no loop, and so oscillates.
    is_exact : bool
        False for a directed graph, whose arrows were ignored here, or if the solver gave up.
    """

    symmetric: sp.csr_array
    scaling: Array
    component: Array
    direction: Array
    radii: Array
    bipartite: Array
    is_exact: bool

    @property
    def radius(self) -> float:
        """The spectral radius ρ, which is the factor by which H grows a step in the long run."""
        return float(self.radii.max(initial=0))

    def coordinates(self, h: Array) -> Array:
        """Return the coordinates of T H in the limit's space, in an array of shape (components, f)."""
        return self._projection @ h

    def from_coordinates(self, coordinates: Array) -> Array:
        """Return the H, of shape (n, f), that lies in the limit's space and has these `coordinates`."""
        h = coordinates.take(self.component, axis=0)
        h *= (self.direction / self.scaling)[:, None]
        return h

    def asymptote(self, h: Array, steps: int) -> Array:
        """Return the part of (Â/ρ)ᵏ H that lies in the limit's space, and so is left once the rest has died.

        Parameters
        ----------
        h : ndarray, shape (n, f)
        steps : int
            The power k. It matters only if the components grow at different rates.

        Returns
        -------
        ndarray, shape (n, f)

        Examples
        --------
        >>> limit = find_limit(Graph.from_edges([(1, 2)]), "row", self_loops=True)
        >>> limit.asymptote(np.array([[1], [3]]), steps=64).ravel()
        array([2., 2.])
        """
        radius = self.radius if self.radius else 1
        growth = (self.radii / radius) ** steps
        return self.from_coordinates(growth[:, None] * self.coordinates(h))

    @cached_property
    def second_radii(self) -> Array:
        """Each component's largest eigenvalue magnitude after the top one, or NaN if the solver gave up."""
        second = np.where(self.bipartite, self.radii, 0.0)
        for numbers, _, blocks in _small_components(self.symmetric, self.component):
            all_but_top = np.linalg.eigvalsh(blocks)[:, :-1]
            second[numbers] = abs(all_but_top).max(axis=1, initial=0)
        for number, nodes, block in _large_components(self.symmetric, self.component):
            if not self.bipartite[number]:
                second[number] = _deflated_radius(block, self.direction[nodes], self.radii[number])
        # A bipartite component has the eigenvalue −ρ as well as ρ.
        second = np.where(self.bipartite, self.radii, np.minimum(second, self.radii))
        return np.where(second < _NEARLY_ZERO * self.radii, 0.0, second)

    @property
    def rate(self) -> float | None:
        """The rate λ: in every component, the distance to the limit shrinks at least by this factor a step.

        Each component's own growth is divided out, so λ is 1 if any of them oscillates. It is None if the
        limit is not exact, if Â is 0, or if the solver gave up.
        """
        if not self.is_exact or not self.radius or np.isnan(self.second_radii).any():
            return None
        has_edges = self.radii > 0
        return float((self.second_radii[has_edges] / self.radii[has_edges]).max())

    @cached_property
    def energy_detects_collapse(self) -> bool:
        """Whether the energy is near 0 exactly when every component has collapsed.

        It is not if arrows were ignored, if one component outgrows another, or if some edge or node weighs
        next to nothing in it.
        """
        edges = sp.triu(self.symmetric, k=1, format="coo")
        if not edges.nnz:
            return True
        if not self.is_exact or self.radii[self.radii > 0].min() < _NEARLY_ONE * self.radius:
            return False
        peaks = np.zeros(len(self.radii))
        np.maximum.at(peaks, self.component, self.direction)
        relative_heights = self.direction / peaks[self.component]
        lightest_node = min(relative_heights.min(), self.scaling.min() / self.scaling.max()) ** 2
        lightest_edge = edges.data.min()
        return bool(lightest_edge > _MIN_EDGE_SHARE * self.radius and lightest_node > _MIN_NODE_SHARE)

    @cached_property
    def energy_form(self) -> QuadraticForm:
        """The energy's numerator as a form in H, with the matrix T (I − S/ρ) T.

        Each component has its own ρ here. Where that is 0, so is the form.
        """
        radii = self.radii[self.component]
        t = sp.diags_array(np.where(radii > 0, self.scaling, 0.0))
        inverse_radii = sp.diags_array(inverse_power(radii, 1))
        return QuadraticForm(t @ t - t @ inverse_radii @ self.symmetric @ t)

    def energy_numerator(self, h: Array, squares: Array, propagated: Array | None = None) -> float:
        """Return the value of `energy_form`. If ``propagated`` is Â H, that can spare a sparse product."""
        if propagated is None or not self._keeps_size:
            return self.energy_form(h, squares)
        # T S T = T² Â, and here ρ = 1.
        by_node = self.radii[self.component] * self.scaling**2 * (squares - np.vecdot(h, propagated))
        return float(by_node.sum())

    @cached_property
    def _keeps_size(self) -> bool:
        """Whether ρ is 1 in every component with edges, so that Â H neither overflows nor underflows."""
        return bool(np.isin(self.radii, (0, 1)).all())

    @cached_property
    def _projection(self) -> sp.csc_array:
        """The matrix of shape (components, n) whose row c is uᵀT on the nodes of component c."""
        n = len(self.component)
        entries = self.direction * self.scaling
        return sp.csc_array((entries, (self.component, np.arange(n))), shape=(len(self.radii), n))


class Eigenvalues(NamedTuple):
    """The eigenvalues of Â that could be computed."""

    #: The largest comes first. They are complex for a directed graph.
    values: Array
    is_complete: bool


def find_limit(graph: Graph, norm: str, self_loops: bool) -> Limit:
    """Find the space that repeated multiplication by Â ends in.

    Parameters
    ----------
    graph : Graph
        The arrows of a directed graph are ignored, and its limit is marked as not exact.
    norm : str
        The normalisation, as for `build_operator`.
    self_loops : bool
        Whether Â has a loop on every node.

    Returns
    -------
    Limit

    Examples
    --------
    A path of three nodes has the degrees 2, 3 and 2 with its loops, and u² is proportional to them.

    >>> limit = find_limit(Graph.from_edges([(1, 2), (2, 3)]), "sym", self_loops=True)
    >>> print(7 * limit.direction**2, limit.radius, round(limit.rate, 6))
    [2. 3. 2.] 1.0 0.5
    """
    is_exact = not graph.directed
    if graph.directed:
        graph = Graph(graph.ids, undirected_adjacency(graph))
    operator = build_operator(graph, norm, self_loops=self_loops)
    a = NORMALISATIONS[norm].receiver_power
    b = NORMALISATIONS[norm].sender_power
    degrees = np.where(operator.degrees > 0, operator.degrees, 1.0)
    scaling = degrees ** ((a - b) / 2)
    symmetric = sp.csr_array(sp.diags_array(scaling) @ operator.matrix @ sp.diags_array(1 / scaling))
    component = components(operator.adjacency)

    # Where a + b = 1, the top eigenvector and its eigenvalue have this closed form.
    volumes = np.bincount(component, weights=degrees)
    direction = np.sqrt(degrees / volumes[component])
    has_edges = np.bincount(component, weights=operator.degrees) > 0
    radii = has_edges.astype(float)

    if a + b != 1:
        for numbers, nodes, blocks in _small_components(symmetric, component):
            values, vectors = np.linalg.eigh(blocks)
            radii[numbers] = values[:, -1]
            direction[nodes] = _with_positive_sum(vectors[..., -1])
        for number, nodes, block in _large_components(symmetric, component):
            try:
                values, vectors = eigsh(block, k=1, which="LA", v0=direction[nodes], ncv=40, maxiter=60)
            except ArpackError:
                is_exact = False
                radii[number] = block.sum(axis=1).max()  # The largest row sum bounds the radius from above.
            else:
                radii[number] = values[0]
                direction[nodes] = _with_positive_sum(vectors[:, 0])

    has_no_odd_cycle = np.bincount(component, weights=bipartite_nodes(operator.adjacency)) > 0
    bipartite = has_no_odd_cycle & (radii > 0)
    return Limit(symmetric, scaling, component, direction, radii, bipartite, is_exact)


def eigenvalues(graph: Graph, operator: Operator) -> Eigenvalues:
    """Compute the eigenvalues of Â.

    Parameters
    ----------
    graph : Graph
    operator : Operator
        An operator of that graph.

    Returns
    -------
    Eigenvalues
        The values, largest first, and whether they are all n of them. A very large component gives only the
        ten at each end of its spectrum. There are none if the solver gave up, or for a large directed graph.

    Examples
    --------
    >>> pair = Graph.from_edges([(1, 2)])
    >>> eigenvalues(pair, build_operator(pair, self_loops=False))
    Eigenvalues(values=array([ 1., -1.]), is_complete=True)
    """
    if graph.directed:
        if graph.n_nodes > MAX_DENSE_NODES:
            return Eigenvalues(np.empty(0), is_complete=False)
        _, spectra = _strong_spectra(operator.matrix)
        return Eigenvalues(np.sort_complex(np.concatenate(spectra))[::-1], is_complete=True)

    limit = find_limit(graph, operator.norm, operator.self_loops)
    is_complete = True
    spectra = [np.empty(0)]
    for _, _, blocks in _small_components(limit.symmetric, limit.component):
        spectra.append(np.linalg.eigvalsh(blocks).ravel())
    for _, nodes, block in _large_components(limit.symmetric, limit.component):
        if len(nodes) <= MAX_FULL_SPECTRUM_NODES and graph.n_nodes <= 2 * MAX_FULL_SPECTRUM_NODES:
            spectra.append(np.linalg.eigvalsh(block.toarray()))
            continue
        is_complete = False
        start = np.random.default_rng(0).normal(size=len(nodes))
        try:
            both_ends, _ = eigsh(block, k=20, which="BE", v0=start, ncv=80, tol=1e-5, maxiter=40)
        except ArpackError:
            return Eigenvalues(np.empty(0), is_complete=False)
        spectra.append(both_ends)
    return Eigenvalues(np.sort(np.concatenate(spectra))[::-1], is_complete)


def growth_power(matrix: sp.csr_array) -> int:
    """Return the p for which Âᵏ grows like kᵖ ρᵏ.

    It is one less than the longest chain of strongly connected components that each have the radius ρ
    (Rothblum 1975).

    Parameters
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        Â, which must be small enough to be made dense.

    Returns
    -------
    int
        If p is above 0, Â is not diagonalisable. If ρ is 0, Âᵖ is the last power that is not 0.

    Examples
    --------
    The k-th power of this matrix has the entry k.

    >>> growth_power(sp.csr_array([[1, 0], [1, 1]]))
    1
    """
    component, spectra = _strong_spectra(matrix)
    radii = _spectral_radii(spectra)
    has_top_radius = (radii >= _NEARLY_ONE * radii.max()).astype(int)

    entries = matrix.tocoo()
    joins_components = component[entries.row] != component[entries.col]
    receivers = component[entries.row[joins_components]]
    senders = component[entries.col[joins_components]]
    # Each pass extends the chains by one edge, and no chain is longer than the number of components.
    chain_lengths = has_top_radius.copy()
    for _ in range(len(spectra)):
        np.maximum.at(chain_lengths, receivers, chain_lengths[senders] + has_top_radius[receivers])
    return int(chain_lengths.max()) - 1


def vanishing_nodes(graph: Graph, operator: Operator) -> Array:
    """Return the nodes whose values tend to 0, because no part with a radius of 1 or more sends to them.

    Parameters
    ----------
    graph : Graph
    operator : Operator
        An operator of that graph.

    Returns
    -------
    ndarray of int
        The indices of those nodes, in rising order.

    Examples
    --------
    Without self-loops, an isolated node receives nothing.

    >>> graph = Graph.from_edges([("a", "b")], nodes="abc")
    >>> vanishing_nodes(graph, build_operator(graph, self_loops=False))
    array([2])
    """
    if not graph.directed:
        limit = find_limit(graph, operator.norm, operator.self_loops)
        return np.flatnonzero(limit.radii[limit.component] < _NEARLY_ONE)
    component, spectra = _strong_spectra(operator.matrix)
    lasting_nodes = np.flatnonzero(_spectral_radii(spectra)[component] >= _NEARLY_ONE)
    reversed_edges = sp.csr_array(operator.matrix.T)
    hops_from_lasting = hops_to(reversed_edges, lasting_nodes, limit=graph.n_nodes)
    return np.flatnonzero(np.isinf(hops_from_lasting))


def _strong_spectra(matrix: sp.csr_array) -> tuple[Array, list[Array]]:
    """Return each node's strongly connected component, and the eigenvalues of each component.

    Together they are the eigenvalues of the matrix. If it were solved as a whole, rounding would scatter an
    eigenvalue that several components share.
    """
    n_components, component = csgraph.connected_components(matrix, connection="strong")
    dense = matrix.toarray()
    spectra = []
    for number in range(n_components):
        is_member = component == number
        spectra.append(np.linalg.eigvals(dense[np.ix_(is_member, is_member)]))
    return component, spectra


def _spectral_radii(spectra: list[Array]) -> Array:
    return np.array([abs(values).max() for values in spectra])


def _with_positive_sum(vectors: Array) -> Array:
    """Flip each vector whose entries have a negative sum. A solver may return either sign."""
    return vectors * np.where(vectors.sum(axis=-1, keepdims=True) < 0, -1, 1)


def _deflated_radius(block: sp.csr_array, top_vector: Array, top_value: float) -> float:
    """Return the spectral radius of the block without its top eigenvalue, or NaN if the solver gives up."""

    def multiply(x: Array) -> Array:
        return block @ x - top_value * top_vector * (top_vector @ x)

    deflated = LinearOperator(block.shape, multiply, dtype=float)
    start = np.random.default_rng(0).normal(size=len(top_vector))
    try:
        values, _ = eigsh(deflated, k=1, v0=start, ncv=40, tol=1e-5, maxiter=100)
    except ArpackError:
        return np.nan
    return float(abs(values[0]))


def _small_components(matrix: sp.csr_array, component: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Yield the small components, with all c components of one size together so that one call solves them.

    Each item holds their numbers (c,), their nodes (c, size) and their dense blocks (c, size, size).
    """
    sizes = np.bincount(component)
    nodes_by_component = np.argsort(component, kind="stable")
    for size in np.unique(sizes[sizes <= MAX_DENSE_NODES]):
        nodes = nodes_by_component[sizes[component[nodes_by_component]] == size]
        entries = matrix[nodes][:, nodes].tocoo()
        blocks = np.zeros((len(nodes), size))
        blocks[entries.row, entries.col % size] = entries.data
        yield np.flatnonzero(sizes == size), nodes.reshape(-1, size), blocks.reshape(-1, size, size)


def _large_components(matrix: sp.csr_array, component: Array) -> Iterator[tuple[int, Array, sp.csr_array]]:
    """Yield the number, the nodes and the sparse block of each large component."""
    for number in np.flatnonzero(np.bincount(component) > MAX_DENSE_NODES):
        nodes = np.flatnonzero(component == number)
        yield int(number), nodes, matrix[nodes][:, nodes]
