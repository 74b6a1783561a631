"""What holds of Â on the graph in hand. Every finding is measured, never inferred from an operator's name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import bipartite_nodes
from gcn_core.maths.filters import FourierBasis, Response, highest_frequency
from gcn_core.maths.operators import NORMALISATIONS, Operator
from gcn_core.maths.spectrum import MAX_DENSE_NODES, eigenvalues, growth_power, vanishing_nodes
from gcn_core.runtime.cache import cached

DegreeKind = Literal["degree", "in-degree", "out-degree"]
Trend = Literal["explodes", "vanishes", "stable"]

#: `Growth` follows the values through this many layers.
GROWTH_LAYERS = 10
#: Frequencies below this count as low. One layer keeps more than half of each of them.
LOW_FREQUENCY = 0.5
#: If one weight is more than this many times another, an eigensolver loses the lighter one in its rounding.
MAX_WEIGHT_RATIO = 1e9


def nearly_equal(a: float, b: float) -> bool:
    """Return whether two numbers that are not negative agree to nine digits."""
    return bool(np.minimum(a, b) >= (1 - 1e-9) * np.maximum(a, b))


def weights_too_uneven(graph: Graph, self_loops: bool) -> bool:
    """Return whether the small eigenvalues, and the waves, would be rounding error. A self-loop weighs 1."""
    weights = graph.adjacency.data
    if self_loops:
        weights = np.append(weights, 1.0)
    return bool(len(weights) and weights.max() > MAX_WEIGHT_RATIO * weights.min())


@dataclass(frozen=True, eq=False)
class EdgeCases:
    """The nodes to which a special rule applies when Â is built, as arrays of node indices."""

    #: Nothing arrives at these nodes, so their rows of Ã are empty.
    empty_rows: Array
    #: These have arrows out, but also a degree of 0 that Â divides by, so their columns are empty.
    empty_columns: Array
    #: These had a loop before self-loops were added.
    looped: Array
    #: These lie in a bipartite component of an undirected graph, which has no loop in it.
    bipartite: Array

    @classmethod
    def of(cls, graph: Graph, operator: Operator) -> "EdgeCases":
        """Find the nodes of each kind."""
        receives_nothing = operator.degrees == 0
        has_arrows_out = operator.adjacency.sum(axis=0) > 0
        sends_nothing = operator.matrix.sum(axis=0) == 0
        had_loop = operator.self_loops & (graph.adjacency.diagonal() > 0)
        if graph.directed or operator.self_loops:
            is_bipartite = np.zeros(graph.n_nodes, bool)
        else:
            is_bipartite = bipartite_nodes(operator.adjacency) & ~receives_nothing
        return cls(
            empty_rows=np.flatnonzero(receives_nothing),
            empty_columns=np.flatnonzero(receives_nothing & has_arrows_out & sends_nothing),
            looped=np.flatnonzero(had_loop),
            bipartite=np.flatnonzero(is_bipartite),
        )


@dataclass(frozen=True)
class Entries:
    """The entries of Â that are not 0, and how they differ from those of the adjacency matrix."""

    count: int
    #: The number of all entries, including those that are 0.
    total: int
    smallest: float
    largest: float
    has_added_loops: bool
    #: Whether dividing by the degrees has changed any entry.
    is_normalised: bool

    @classmethod
    def of(cls, graph: Graph, operator: Operator) -> "Entries":
        """Compare the operator with the graph that it was built from."""
        weights = operator.matrix.data
        return cls(
            count=len(weights),
            total=graph.n_nodes**2,
            smallest=float(weights.min(initial=np.inf)),
            largest=float(weights.max(initial=0)),
            has_added_loops=operator.adjacency.nnz > graph.adjacency.nnz,
            is_normalised=not _are_equal(operator.adjacency, operator.matrix),
        )


@dataclass(frozen=True, eq=False)
class NodeOutput:
    """What one layer computes for one node."""

    #: The number of rows of H that it aggregates.
    senders: int
    aggregate: Array
    output: Array

    @classmethod
    def of(cls, operator: Operator, node: int, aggregates: Array, outputs: Array) -> "NodeOutput":
        """Take the node's rows of Â, ÂH and H′."""
        return cls(operator.matrix[[node]].nnz, aggregates[node], outputs[node])


@dataclass(frozen=True)
class SumRanges:
    """The least and the greatest of a matrix's row sums, and of its column sums."""

    rows: tuple[float, float]
    columns: tuple[float, float]

    @classmethod
    def of(cls, matrix: sp.csr_array) -> "SumRanges":
        """Measure a matrix that has at least one row."""
        row_sums = matrix.sum(axis=1)
        column_sums = matrix.sum(axis=0)
        return cls(rows=(row_sums.min(), row_sums.max()), columns=(column_sums.min(), column_sums.max()))


@dataclass(frozen=True)
class CoincidingOperators:
    """The groups of two or more normalisations that give the same matrix."""

    groups: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, matrices: Mapping[str, sp.csr_array]) -> "CoincidingOperators":
        """Compare the matrices, which are given by their normalisations' names."""
        groups = []
        for matrix in matrices.values():
            group = tuple(norm for norm, other in matrices.items() if _are_equal(matrix, other))
            if len(group) > 1 and group not in groups:
                groups.append(group)
        return cls(tuple(groups))

    @property
    def n_distinct(self) -> int:
        """The number of different matrices among all the normalisations."""
        return len(NORMALISATIONS) - sum(len(group) - 1 for group in self.groups)


def _are_equal(one: sp.csr_array, other: sp.csr_array) -> bool:
    differing_entries = abs(one - other) > 1e-12 * one
    return differing_entries.nnz == 0


@dataclass(frozen=True)
class Hub:
    """The node of highest degree, compared with a leaf, which is a node of lowest degree.

    The two nodes are the same under every operator. Each pair below holds the hub's number, then the leaf's.
    """

    #: Whether any node stands out. If none does, the hub and the leaf are the same node.
    exists: bool
    hub: int
    leaf: int
    #: Their row sums in Â.
    collects: tuple[float, float]
    #: Their column sums in Â.
    sends: tuple[float, float]
    #: The weight of the hub's own value in its next one.
    self_weight: float
    #: On a directed graph a hub may receive many arrows or send many, and this says which.
    measured_by: DegreeKind
    degrees: tuple[float, float]

    @classmethod
    def of(cls, graph: Graph, operator: Operator) -> "Hub":
        """Choose the hub and the leaf from the graph, and measure them in the operator."""
        measured_by: DegreeKind = "in-degree" if graph.directed else "degree"
        degrees = graph.degrees
        pair = _hub_and_leaf(graph.adjacency)
        if graph.directed:
            out_degrees = graph.adjacency.sum(axis=0)
            sending_pair = _hub_and_leaf(sp.csr_array(graph.adjacency.T))
            if sending_pair and (pair is None or out_degrees.max() > degrees.max()):
                measured_by = "out-degree"
                degrees = out_degrees
                pair = sending_pair
        if pair is None:
            hub = leaf = int(degrees.argmax())
        else:
            hub, leaf = pair

        row_sums = operator.matrix.sum(axis=1)
        column_sums = operator.matrix.sum(axis=0)
        return cls(
            exists=pair is not None,
            hub=hub,
            leaf=leaf,
            collects=(row_sums[hub], row_sums[leaf]),
            sends=(column_sums[hub], column_sums[leaf]),
            self_weight=operator.matrix[hub, hub],
            measured_by=measured_by,
            degrees=(degrees[hub], degrees[leaf]),
        )


def _hub_and_leaf(adjacency: sp.csr_array) -> tuple[int, int] | None:
    """Return the nodes of highest row sum and of lowest row sum above 0, if those sums differ.

    The centre of a directed star is the only node with a row sum above 0, so it is paired with a neighbour.
    """
    degrees = adjacency.sum(axis=1)
    hub = int(degrees.argmax())
    leaf = int(np.where(degrees > 0, degrees, np.inf).argmin())
    if not nearly_equal(degrees[hub], degrees[leaf]):
        return hub, leaf
    n_neighbours = np.diff(adjacency.indptr) - (adjacency.diagonal() > 0)
    only_sending = np.flatnonzero((degrees == 0) & (adjacency.sum(axis=0) > 0))
    if n_neighbours.max() > 1 and len(only_sending):
        return int(n_neighbours.argmax()), int(only_sending[0])
    return None


@dataclass(frozen=True, eq=False)
class Growth:
    """How the values grow or shrink under Â when every node starts with 1."""

    #: The root mean square of H at the start and after each layer.
    sizes: Array
    #: The share of the nodes that end at a tenth or less.
    shrunk: float
    #: The largest value that any node ends with.
    peak: float

    @classmethod
    def of(cls, operator: Operator) -> "Growth":
        """Multiply by Â once for each of the `GROWTH_LAYERS`."""
        h = np.ones(len(operator.degrees))
        sizes = [1.0]
        with np.errstate(all="ignore"):
            for _layer in range(GROWTH_LAYERS):
                h = operator.matrix @ h
                sizes.append(np.hypot.reduce(h) / len(h) ** 0.5)  # Squaring could overflow.
        return cls(np.array(sizes), shrunk=float(np.mean(h <= 0.1)), peak=float(h.max()))

    @property
    def most_shrink(self) -> bool:
        """Whether more than half of the nodes end at a tenth or less."""
        return self.shrunk > 0.5

    @property
    def trend(self) -> Trend:
        """Whether the values end ten times as large, at a tenth of their size, or in between."""
        size = self.sizes[-1]
        if not size < 10:
            return "explodes"
        if size <= 0.1 or self.most_shrink:
            return "vanishes"
        return "stable"


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The eigenvalues of Â, and what they mean for its powers.

    In the long run Âᵏ grows like kᵖ ρᵏ, where p is ``power`` and ρ is ``radius``. See `growth_power`.
    """

    values: Array
    #: Whether all eigenvalues were computed, and not only those at the two ends.
    complete: bool
    radius: float
    power: int
    #: With ρ = 1, the number of nodes at which values tend to 0 all the same.
    fading: int
    #: Whether the eigenvalues after the largest can be trusted, and a radius of 1 told from one close to it.
    resolved: bool
    #: Whether the operator keeps the powers of Â bounded on every graph, as `row`, `col` and `sym` do.
    bounded: bool

    @classmethod
    def of(cls, graph: Graph, operator: Operator) -> "Spectrum":
        """Compute the spectrum, or take it from the cache."""
        key = ("spectrum", graph.fingerprint, operator.norm, operator.self_loops)
        return cached(key, lambda: cls._compute(graph, operator), heavy=graph.n_nodes > MAX_DENSE_NODES)

    @classmethod
    def _compute(cls, graph: Graph, operator: Operator) -> "Spectrum":
        values, complete = eigenvalues(graph, operator)
        radius = float(abs(values).max(initial=0))
        power = growth_power(operator.matrix) if graph.directed and len(values) else 0
        normalisation = NORMALISATIONS[operator.norm]
        bounded = normalisation.receiver_power + normalisation.sender_power == 1
        resolved = not weights_too_uneven(graph, operator.self_loops)
        if abs(radius - 1) >= 1e-9:
            return cls(values, complete, radius, power, fading=0, resolved=resolved, bounded=bounded)
        if bounded:
            power = 0
        fading = len(vanishing_nodes(graph, operator))
        return cls(values, complete, 1.0, power, fading, resolved, bounded)


@dataclass(frozen=True)
class SenderCount:
    """How many nodes send to one node, and how many of those are in the picture."""

    senders: int
    drawn: int

    @classmethod
    def of(cls, operator: Operator, node: int, shown: Array) -> "SenderCount":
        """Count the entries in the node's row of Â, in all columns and in those of the shown nodes."""
        senders = operator.matrix[[node]].indices
        return cls(len(senders), drawn=int(np.isin(senders, shown).sum()))


@dataclass(frozen=True)
class PowerReach:
    """The fewest and the most entries that are not 0, among some rows of Âᵏ."""

    fewest: int
    most: int

    @classmethod
    def of(cls, operator: Operator, nodes: Array, power: int) -> "PowerReach":
        """Count in the rows of these nodes. The products are boolean, so no entry is lost to underflow."""
        reached = nodes[:, None] == np.arange(len(operator.degrees))
        pattern = operator.matrix.astype(bool)
        for _layer in range(power):
            reached = reached @ pattern
        counts = reached.sum(axis=1)
        return cls(int(counts.min()), int(counts.max()))


@dataclass(frozen=True)
class HighestFrequency:
    """The graph's highest frequency, without self-loops and with them."""

    without_loops: float
    with_loops: float

    @classmethod
    def of(cls, graph: Graph) -> "HighestFrequency":
        """Compute both frequencies, or take them from the cache."""

        def compute() -> HighestFrequency:
            return cls(highest_frequency(graph, self_loops=False), highest_frequency(graph, self_loops=True))

        return cached(("highest", graph.fingerprint), compute)


@dataclass(frozen=True, eq=False)
class FilteredSignal:
    """A signal after some layers, each of which multiplies it by Â."""

    layers: int
    values: Array
    #: The mean of its waves' frequencies, weighted by their squared amplitudes, or None if the signal is 0.
    frequency: float | None
    #: Its root mean square distance from the signal without noise.
    error: float

    @classmethod
    def of(cls, basis: FourierBasis, signal: Array, clean: Array, layers: int) -> "FilteredSignal":
        """Filter the signal. It has one value for each node, as has ``clean``, the signal without noise."""
        amplitudes = basis.amplitudes(signal)
        factors = (1 - basis.frequencies) ** layers
        values = basis.signal(amplitudes * factors) if layers else signal
        energies = (_without_rounding_error(amplitudes) * factors) ** 2
        frequency = None
        if energies.any():
            frequency = round(float(np.average(basis.frequencies, weights=energies)), 9)
        return cls(layers, values, frequency, error=float(np.sqrt(np.mean((values - clean) ** 2))))


@dataclass(frozen=True)
class SignalEnergy:
    """How a signal's energy, which is the sum of its squared amplitudes, is spread over the frequencies."""

    #: The share at frequencies below `LOW_FREQUENCY`, or None if the signal is 0.
    low_share: float | None

    @classmethod
    def of(cls, basis: FourierBasis, signal: Array) -> "SignalEnergy":
        """Take the graph Fourier transform of the signal."""
        amplitudes = _without_rounding_error(basis.amplitudes(signal))
        if not amplitudes.any():
            return cls(None)
        energies = (amplitudes / abs(amplitudes).max()) ** 2
        return cls(round(float(energies[basis.frequencies < LOW_FREQUENCY].sum() / energies.sum()), 9))


@dataclass(frozen=True, eq=False)
class SignalComponent:
    """The part of a signal that has one frequency."""

    frequency: float
    #: Its value at each node. If the signal has no such part, this is the first wave of that frequency.
    shape: Array
    #: Its share of the signal's squared size.
    share: float
    #: The number of edges along which its sign changes.
    flips: int

    @classmethod
    def of(cls, graph: Graph, basis: FourierBasis, signal: Array, group: int) -> "SignalComponent":
        """Project the signal onto one of the basis's groups of waves that share a frequency."""
        in_group = basis.groups() == group
        all_amplitudes = _without_rounding_error(basis.amplitudes(signal))
        amplitudes = all_amplitudes * in_group
        if amplitudes.any():
            share = float((amplitudes**2).sum() / (all_amplitudes**2).sum())
        else:
            share = 0.0
            amplitudes = np.arange(len(amplitudes)) == in_group.argmax()
        shape = _without_rounding_error(basis.signal(amplitudes))
        edges = sp.triu(graph.adjacency, k=1, format="coo")
        changes_sign = np.sign(shape[edges.row]) * np.sign(shape[edges.col]) < 0
        return cls(float(basis.frequencies[in_group][0]), shape, share, flips=int(changes_sign.sum()))


@dataclass(frozen=True, eq=False)
class FittedFilter:
    """A filter that stands in for a target filter, measured at this graph's frequencies."""

    response: Response
    frequencies: Array
    #: What it makes of a signal that is 1 on one node and 0 elsewhere.
    impulse_response: Array
    #: The number of nodes at which that is not 0.
    reached: int
    #: Its largest difference from the target.
    max_error: float
    #: The largest factor, in size, by which it multiplies a wave.
    gain: float

    @classmethod
    def of(cls, basis: FourierBasis, response: Response, target: Response, node: int) -> "FittedFilter":
        """Compare the response with the target, and apply it to an impulse on the node."""
        frequencies = basis.frequencies
        impulse = np.arange(len(frequencies)) == node
        impulse_response = basis.apply_filter(impulse, response)
        factors = response(frequencies)
        return cls(
            response,
            frequencies,
            impulse_response,
            reached=int((abs(impulse_response) > 1e-10).sum()),
            max_error=float(abs(factors - target(frequencies)).max()),
            gain=float(abs(factors).max()),
        )


def _without_rounding_error(values: Array) -> Array:
    """Replace by 0 the values that are negligible beside the largest."""
    return np.where(abs(values) > 1e-10 * abs(values).max(), values, 0)
