"""What repeated multiplication by Â tends to, and how fast, from the spectrum of each component.

On an undirected graph every Â = D̃⁻ᵃ Ã D̃⁻ᵇ is a symmetric matrix S in disguise: S = T Â T⁻¹, with the diagonal
T = D̃^((a − b)/2). So its eigenvalues are real, and T H tends in each component to a multiple of the top
eigenvector u of S. Where a + b = 1 (`row`, `col`, `sym`), u ∝ √d̃ and its eigenvalue is 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import bipartite_nodes, components, hops_to, undirected_adjacency
from gcn_core.maths.operators import NORMALISATIONS, Operator, build_operator, inverse_power
from gcn_core.runtime.lazy import cached_property

#: Components up to this size are solved whole; of larger ones only the ends of the spectrum are found.
MAX_DENSE_NODES = 300
#: For ``eigenvalues`` alone, which needs no vectors. Cora's largest component takes about a second.
MAX_FULL_SPECTRUM_NODES = 2500
#: The energy overlooks an edge whose entry of S is below this share of ρ.
_WEAKEST_EDGE = 1e-4
#: It also overlooks a node that counts for less than this share of what the heaviest one does.
_LIGHTEST_NODE = 1e-7


@dataclass(frozen=True, eq=False)
class Limit:
    """The space that propagation ends in: one direction for each component.

    Attributes:
        symmetric: S.
        scaling: The diagonal of T.
        component: Each node's component, numbered from the largest.
        direction: u, of length 1 within each component.
        radii: Each component's largest eigenvalue.
        bipartite: For each component, whether it is bipartite and has no loop, and so oscillates.
        known: False for a directed graph, whose arrows were ignored here, or if the solver gave up.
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
        """ρ: the factor by which H grows a step in the long run."""
        return float(self.radii.max(initial=0))

    def coordinates(self, h: Array) -> Array:
        """Of T H in the limit's space: a row for each component."""
        return self._onto @ h

    def from_coordinates(self, coordinates: Array) -> Array:
        """The H that has these coordinates and lies in the limit's space."""
        h = coordinates.take(self.component, axis=0)
        h *= (self.direction / self.scaling)[:, None]
        return h

    def asymptote(self, h: Array, steps: int) -> Array:
        """What is left of (Â/ρ)ᵏ H once the rest has died away."""
        growth = (self.radii / (self.radius or 1)) ** steps
        return self.from_coordinates(growth[:, None] * self.coordinates(h))

    @cached_property
    def second_radii(self) -> Array:
        """Each component's largest eigenvalue magnitude after the top one. NaN where the solver gave up."""
        found = np.where(self.bipartite, self.radii, 0.0)
        for numbers, _, blocks in _small_components(self.symmetric, self.component):
            found[numbers] = abs(np.linalg.eigvalsh(blocks)[:, :-1]).max(axis=1, initial=0)
        for number, nodes, block in _large_components(self.symmetric, self.component):
            if not self.bipartite[number]:
                found[number] = _deflated_radius(block, self.direction[nodes], self.radii[number])
        found = np.where(self.bipartite, self.radii, np.minimum(found, self.radii))
        return np.where(found < 1e-12 * self.radii, 0.0, found)

    @property
    def rate(self) -> float | None:
        """λ: in every component, the distance to the limit shrinks at least by this factor a step.

        Each component's own growth is divided out, so λ is 1 if any of them oscillates.
        """
        if not self.is_exact or not self.radius or np.isnan(self.second_radii).any():
            return None
        alive = self.radii > 0
        return float((self.second_radii[alive] / self.radii[alive]).max())

    @cached_property
    def energy_detects_collapse(self) -> bool:
        """Whether the energy is near 0 just when every component has collapsed.

        It is not if arrows were ignored, if one component outgrows another, or if some edge or node weighs
        next to nothing in it.
        """
        edges = sp.triu(self.symmetric, 1, "coo")
        if not edges.nnz:
            return True
        if not self.is_exact or self.radii[self.radii > 0].min() < (1 - 1e-9) * self.radius:
            return False
        peaks = np.zeros(len(self.radii))
        np.maximum.at(peaks, self.component, self.direction)
        heights = self.direction / peaks[self.component]
        lightest_node = min(heights.min(), self.scaling.min() / self.scaling.max()) ** 2
        return bool(edges.data.min() > _WEAKEST_EDGE * self.radius and lightest_node > _LIGHTEST_NODE)

    @cached_property
    def energy_form(self) -> "QuadraticForm":
        """T (I − S/ρ) T, with each component's own ρ: the energy as a form in H. It is 0 where ρ is."""
        radii = self.radii[self.component]
        t = sp.diags_array(self.scaling * (radii > 0))
        return QuadraticForm(t @ t - t @ sp.diags_array(inverse_power(radii, 1)) @ self.symmetric @ t)

    @cached_property
    def _onto(self) -> sp.csc_array:
        n = len(self.component)
        return sp.csc_array(
            (self.direction * self.scaling, (self.component, np.arange(n))), (len(self.radii), n)
        )


class QuadraticForm:
    """The trace of Hᵀ M H for a symmetric M, from its diagonal and the entries above it."""

    def __init__(self, symmetric: sp.csr_array) -> None:
        self.diagonal, self._above = symmetric.diagonal(), sp.triu(symmetric, 1, "csr")

    def __call__(self, h: Array, squares: Array) -> float:
        """`squares` are the squared lengths of H's rows."""
        return float(self.diagonal @ squares + 2 * np.vdot(h, self._above @ h))


def find_limit(graph: Graph, norm: str, self_loops: bool) -> Limit:
    plain = Graph(graph.ids, undirected_adjacency(graph)) if graph.directed else graph
    operator, kind = build_operator(plain, norm, self_loops=self_loops), NORMALISATIONS[norm]
    degrees = np.where(operator.degrees > 0, operator.degrees, 1.0)
    scaling = degrees ** ((kind.receiver_power - kind.sender_power) / 2)
    symmetric = sp.csr_array(sp.diags_array(scaling) @ operator.matrix @ sp.diags_array(1 / scaling))
    component = components(operator.adjacency)
    direction = np.sqrt(degrees / np.bincount(component, degrees)[component])
    radii = (np.bincount(component, operator.degrees) > 0).astype(float)
    known = not graph.directed
    if kind.receiver_power + kind.sender_power != 1:
        for numbers, nodes, blocks in _small_components(symmetric, component):
            values, vectors = np.linalg.eigh(blocks)
            radii[numbers], direction[nodes] = values[:, -1], _positive(vectors[..., -1])
        for number, nodes, block in _large_components(symmetric, component):
            try:
                values, vectors = eigsh(block, 1, which="LA", v0=direction[nodes], ncv=40, maxiter=60)
                radii[number], direction[nodes] = values[0], _positive(vectors[:, 0])
            except ArpackError:
                known, radii[number] = False, block.sum(axis=1).max()
    bipartite = (np.bincount(component, bipartite_nodes(operator.adjacency)) > 0) & (radii > 0)
    return Limit(symmetric, scaling, component, direction, radii, bipartite, known)


def eigenvalues(graph: Graph, operator: Operator) -> tuple[Array, bool]:
    """Eigenvalues of Â, largest first, and whether they are all of them. Complex for a directed graph.

    Of a very large component: the ten at each end. Empty where none can be had.
    """
    if graph.directed:
        if graph.n_nodes > MAX_DENSE_NODES:
            return np.empty(0), False
        return np.sort_complex(np.concatenate(_strong_spectra(operator.matrix)[1]))[::-1], True
    limit, complete = find_limit(graph, operator.norm, operator.self_loops), True
    parts = [np.linalg.eigvalsh(b).ravel() for *_, b in _small_components(limit.symmetric, limit.component)]
    for _, nodes, block in _large_components(limit.symmetric, limit.component):
        if len(nodes) <= MAX_FULL_SPECTRUM_NODES and graph.n_nodes <= 2 * MAX_FULL_SPECTRUM_NODES:
            parts.append(np.linalg.eigvalsh(block.toarray()))
            continue
        start, complete = np.random.default_rng(0).normal(size=len(nodes)), False
        try:
            parts.append(eigsh(block, 20, which="BE", v0=start, ncv=80, tol=1e-5, maxiter=40)[0])
        except ArpackError:
            return np.empty(0), False
    return np.sort(np.concatenate([np.empty(0), *parts]))[::-1], complete


def growth_power(matrix: sp.csr_array) -> int:
    """The p for which Âᵏ grows like kᵖ ρᵏ. With ρ = 0, Âᵖ is the last power that is not 0.

    It is one less than the longest chain of strongly connected components that each have the radius ρ
    (Rothblum 1975). Above 0, Â is not diagonalisable.
    """
    part, spectra = _strong_spectra(matrix)
    radii = np.array([abs(values).max() for values in spectra])
    counts, entries = (radii >= (1 - 1e-9) * radii.max()).astype(int), matrix.tocoo()
    across = part[entries.row] != part[entries.col]
    chain = counts.copy()
    for _ in spectra:
        receivers = part[entries.row[across]]
        np.maximum.at(chain, receivers, chain[part[entries.col[across]]] + counts[receivers])
    return int(chain.max()) - 1


def vanishing_nodes(graph: Graph, operator: Operator) -> Array:
    """The nodes whose values tend to 0: no part of the graph with a radius of 1 or more sends to them."""
    if not graph.directed:
        limit = find_limit(graph, operator.norm, operator.self_loops)
        return np.flatnonzero(limit.radii[limit.component] < 1 - 1e-9)
    part, spectra = _strong_spectra(operator.matrix)
    lasting = np.flatnonzero(np.array([abs(values).max() for values in spectra])[part] >= 1 - 1e-9)
    return np.flatnonzero(np.isinf(hops_to(sp.csr_array(operator.matrix.T), lasting, graph.n_nodes)))


def _strong_spectra(matrix: sp.csr_array) -> tuple[Array, list[Array]]:
    """Each node's strongly connected component, and their eigenvalues, which together are the matrix's.

    Solved as a whole, rounding would scatter an eigenvalue that several of them share.
    """
    count, part = csgraph.connected_components(matrix, connection="strong")
    dense = matrix.toarray()
    return part, [np.linalg.eigvals(dense[np.ix_(part == p, part == p)]) for p in range(count)]


def _positive(vectors: Array) -> Array:
    return vectors * np.where(vectors.sum(axis=-1, keepdims=True) < 0, -1, 1)


def _deflated_radius(block: sp.csr_array, top: Array, value: float) -> float:
    rest = LinearOperator(block.shape, lambda x: block @ x - value * top * (top @ x), dtype=float)
    start = np.random.default_rng(0).normal(size=len(top))
    try:
        return float(abs(eigsh(rest, 1, v0=start, ncv=40, tol=1e-5, maxiter=100)[0][0]))
    except ArpackError:
        return np.nan


def _small_components(matrix: sp.csr_array, component: Array) -> Iterator[tuple[Array, Array, Array]]:
    """Components of one size at a time, stacked: their numbers, their nodes and their dense blocks."""
    sizes, order = np.bincount(component), np.argsort(component, kind="stable")
    for size in np.unique(sizes[sizes <= MAX_DENSE_NODES]):
        nodes = order[sizes[component[order]] == size]
        entries = matrix[nodes][:, nodes].tocoo()
        blocks = np.zeros((len(nodes), size))
        blocks[entries.row, entries.col % size] = entries.data
        yield np.flatnonzero(sizes == size), nodes.reshape(-1, size), blocks.reshape(-1, size, size)


def _large_components(matrix: sp.csr_array, component: Array) -> Iterator[tuple[int, Array, sp.csr_array]]:
    for number in np.flatnonzero(np.bincount(component) > MAX_DENSE_NODES):
        nodes = np.flatnonzero(component == number)
        yield int(number), nodes, matrix[nodes][:, nodes]
