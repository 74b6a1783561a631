"""What holds of Â on the graph in hand. Each is measured: none follows from the operator's name."""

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

GROWTH_LAYERS = 10
#: If one weight is more than so many times another, an eigensolver loses the lighter one in its rounding.
WIDEST_WEIGHTS = 1e9


def nearly_equal(values: Array) -> bool:
    return bool(values.min() >= (1 - 1e-9) * values.max())


def weights_too_uneven(graph: Graph, self_loops: bool) -> bool:
    """Whether the small eigenvalues, and the waves, would be rounding error. A self-loop weighs 1."""
    weights = graph.adjacency.data
    if self_loops:
        weights = np.append(weights, 1.0)
    return bool(len(weights) and weights.max() > WIDEST_WEIGHTS * weights.min())


@dataclass(frozen=True, eq=False)
class EdgeCases:
    """Nodes that a rule for an edge case applies to."""

    #: Nothing arrives, so the row of Ã is empty.
    empty_rows: Array
    #: They have arrows out, but a degree of 0 that Â divides by, so their column is empty.
    empty_columns: Array
    #: They had a loop before self-loops were added.
    looped: Array
    #: They lie in a bipartite component of an undirected graph, with no loop in it.
    bipartite: Array

    @classmethod
    def of(cls, graph: Graph, operator: Operator) -> "EdgeCases":
        deaf = operator.degrees == 0
        silenced = deaf & (operator.adjacency.sum(axis=0) > 0) & (operator.matrix.sum(axis=0) == 0)
        looped = operator.self_loops & (graph.adjacency.diagonal() > 0)
        may_swap = not (graph.directed or operator.self_loops)
        swapping = bipartite_nodes(operator.adjacency) & ~deaf if may_swap else np.zeros(0)
        return cls(*map(np.flatnonzero, (deaf, silenced, looped, swapping)))


@dataclass(frozen=True)
class SumRanges:
    """The least and the greatest, of Â's rows and of its columns."""

    rows: tuple[float, float]
    columns: tuple[float, float]

    @classmethod
    def of(cls, matrix: sp.csr_array) -> "SumRanges":
        rows, columns = matrix.sum(axis=1), matrix.sum(axis=0)
        return cls((rows.min(), rows.max()), (columns.min(), columns.max()))


@dataclass(frozen=True)
class CoincidingOperators:
    """The groups of two or more normalisations that give the same matrix."""

    groups: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, matrices: Mapping[str, sp.csr_array]) -> "CoincidingOperators":
        def same(one: sp.csr_array, other: sp.csr_array) -> bool:
            return not (abs(one - other) > 1e-12 * one).nnz

        groups = {
            tuple(n for n, other in matrices.items() if same(one, other)): 0 for one in matrices.values()
        }
        return cls(tuple(group for group in groups if len(group) > 1))


@dataclass(frozen=True)
class Hub:
    """The node of highest degree against one of the lowest: Â's row sums, and column sums.

    On a directed graph a hub may receive many arrows or send many, and ``measured_by`` says which. It is the
    same node under every operator. ``exists`` is false where no node stands out in either way.
    """

    exists: bool
    hub: int
    leaf: int
    collects: tuple[float, float]
    sends: tuple[float, float]
    #: The weight of the hub's own value in its next one.
    keeps: float
    measured_by: Literal["degree", "in-degree", "out-degree"]
    degrees: tuple[float, float]

    @classmethod
    def of(cls, graph: Graph, operator: Operator) -> "Hub":
        adjacency, matrix = graph.adjacency, operator.matrix
        measured_by: Literal["degree", "in-degree", "out-degree"] = (
            "in-degree" if graph.directed else "degree"
        )
        degrees, ends = graph.degrees, _hub_and_leaf(adjacency)
        if graph.directed:
            out_degrees, senders = adjacency.sum(axis=0), _hub_and_leaf(sp.csr_array(adjacency.T))
            if senders and (ends is None or out_degrees.max() > degrees.max()):
                measured_by, degrees, ends = "out-degree", out_degrees, senders
        hub, leaf = ends or (int(degrees.argmax()),) * 2
        rows, columns = matrix.sum(axis=1), matrix.sum(axis=0)
        return cls(
            exists=ends is not None,
            hub=hub,
            leaf=leaf,
            collects=(rows[hub], rows[leaf]),
            sends=(columns[hub], columns[leaf]),
            keeps=matrix[hub, hub],
            measured_by=measured_by,
            degrees=(degrees[hub], degrees[leaf]),
        )


def _hub_and_leaf(adjacency: sp.csr_array) -> tuple[int, int] | None:
    """The nodes of highest row sum and of lowest row sum above 0, if those differ.

    The centre of a directed star is the only node with a row sum above 0, and is set against a neighbour.
    """
    degrees = adjacency.sum(axis=1)
    hub = int(degrees.argmax())
    leaf = int(np.where(degrees > 0, degrees, np.inf).argmin())
    if not nearly_equal(degrees[[hub, leaf]]):
        return hub, leaf
    n_neighbours = np.diff(adjacency.indptr) - (adjacency.diagonal() > 0)
    only_sending = np.flatnonzero((degrees == 0) & (adjacency.sum(axis=0) > 0))
    if n_neighbours.max() > 1 and len(only_sending):
        return int(n_neighbours.argmax()), int(only_sending[0])
    return None


@dataclass(frozen=True, eq=False)
class Growth:
    """The root mean square of H by layer, from H = 1."""

    sizes: Array
    #: The share of the nodes that end at a tenth or less.
    shrunk: float

    @classmethod
    def of(cls, operator: Operator) -> "Growth":
        h, sizes = np.ones(len(operator.degrees)), [1.0]
        with np.errstate(all="ignore"):
            for _ in range(GROWTH_LAYERS):
                h = operator.matrix @ h
                sizes.append(np.hypot.reduce(h) / len(h) ** 0.5)
        return cls(np.array(sizes), float(np.mean(h <= 0.1)))

    @property
    def most_shrink(self) -> bool:
        return self.shrunk > 0.5


@dataclass(frozen=True, eq=False)
class Spectrum:
    """In the long run Âᵏ grows like kᵖ ρᵏ, for p = ``power`` and ρ = ``radius``. See ``growth_power``."""

    values: Array
    complete: bool
    radius: float
    power: int
    #: With ρ = 1, at how many nodes values tend to 0 all the same.
    fading: int
    #: Whether the eigenvalues after the largest can be trusted, and a radius of 1 told from one close to it.
    resolved: bool
    #: Whether the operator keeps the powers of Â bounded on every graph, as `row`, `col` and `sym` do.
    bounded: bool

    @classmethod
    def of(cls, graph: Graph, operator: Operator) -> "Spectrum":
        def make() -> Spectrum:
            values, complete = eigenvalues(graph, operator)
            radius = float(abs(values).max(initial=0))
            power = growth_power(operator.matrix) if graph.directed and len(values) else 0
            kind = NORMALISATIONS[operator.norm]
            bounded = kind.receiver_power + kind.sender_power == 1
            resolved = not weights_too_uneven(graph, operator.self_loops)
            if abs(radius - 1) >= 1e-9:
                return cls(values, complete, radius, power, 0, resolved, bounded)
            fading = len(vanishing_nodes(graph, operator))
            return cls(values, complete, 1.0, 0 if bounded else power, fading, resolved, bounded)

        return cached(
            ("spectrum", graph.fingerprint, operator.norm, operator.self_loops),
            make,
            graph.n_nodes > MAX_DENSE_NODES,
        )


@dataclass(frozen=True)
class SenderCount:
    """How many nodes send to one node, and how many of those are in the picture."""

    senders: int
    drawn: int

    @classmethod
    def of(cls, operator: Operator, node: int, shown: Array) -> "SenderCount":
        senders = operator.matrix[[node]].indices
        return cls(len(senders), int(np.isin(senders, shown).sum()))


@dataclass(frozen=True)
class PowerReach:
    """The fewest and the most entries that are not 0, among some rows of Âᵏ."""

    fewest: int
    most: int

    @classmethod
    def of(cls, operator: Operator, nodes: Array, power: int) -> "PowerReach":
        reached, pattern = nodes[:, None] == np.arange(len(operator.degrees)), operator.matrix.astype(bool)
        for _ in range(power):
            reached = reached @ pattern
        return cls(int(reached.sum(axis=1).min()), int(reached.sum(axis=1).max()))


@dataclass(frozen=True)
class HighestFrequency:
    """The highest frequency, without self-loops and with them."""

    plain: float
    looped: float

    @classmethod
    def of(cls, graph: Graph) -> "HighestFrequency":
        return cached(
            ("highest", graph.fingerprint),
            lambda: cls(*(highest_frequency(graph, on) for on in (False, True))),
        )


@dataclass(frozen=True, eq=False)
class FilteredSignal:
    """A signal after some layers.

    Attributes:
        frequency: The mean of its waves' frequencies, by their squared amplitudes. None if it is 0.
        error: Its root mean square distance from the signal without noise.
    """

    layers: int
    values: Array
    frequency: float | None
    error: float

    @classmethod
    def of(cls, waves: FourierBasis, given: Array, clean: Array, layers: int) -> "FilteredSignal":
        amplitudes = waves.amplitudes(given) * (1 - waves.frequencies) ** layers
        values = waves.signal(amplitudes) if layers else given
        weights = (_beyond_rounding(waves.amplitudes(given)) * (1 - waves.frequencies) ** layers) ** 2
        frequency = round(float(np.average(waves.frequencies, weights=weights)), 9) if weights.any() else None
        return cls(layers, values, frequency, float(np.sqrt(np.mean((values - clean) ** 2))))


@dataclass(frozen=True, eq=False)
class SignalComponent:
    """The wave of one frequency, its share of a signal's squared size, and the edges where its sign flips."""

    frequency: float
    shape: Array
    share: float
    flips: int

    @classmethod
    def of(cls, graph: Graph, waves: FourierBasis, given: Array, group: int) -> "SignalComponent":
        members, amplitudes = waves.groups() == group, _beyond_rounding(waves.amplitudes(given))
        own = amplitudes * members
        share = float((own**2).sum() / (amplitudes**2).sum()) if own.any() else 0.0
        shape = _beyond_rounding(waves.signal(own if own.any() else np.arange(len(own)) == members.argmax()))
        entries = sp.triu(graph.adjacency, k=1, format="coo")
        flips = int((np.sign(shape[entries.row]) * np.sign(shape[entries.col]) < 0).sum())
        return cls(float(waves.frequencies[members][0]), shape, share, flips)


@dataclass(frozen=True, eq=False)
class FittedFilter:
    """A filter in place of another: its ``impulse_response`` of a 1 on one node, and its largest miss on this graph."""

    response: Response
    frequencies: Array
    impulse_response: Array
    reached: int
    max_error: float
    #: The largest factor, in size, by which it multiplies a wave of this graph.
    gain: float

    @classmethod
    def of(cls, waves: FourierBasis, response: Response, target: Response, node: int) -> "FittedFilter":
        at = waves.frequencies
        echo = waves.apply_filter(np.arange(len(at)) == node, response)
        miss = float(abs(response(at) - target(at)).max())
        return cls(response, at, echo, int((abs(echo) > 1e-10).sum()), miss, float(abs(response(at)).max()))


def _beyond_rounding(values: Array) -> Array:
    return np.where(abs(values) > 1e-10 * abs(values).max(), values, 0)
