"""How well one node reaches another, how fast their graph smooths, and what a shortcut does to both."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.limits.squashing.selection import (
    NodePair,
    Obstacle,
    component_of,
    find_obstacle,
    shortcut_weight,
    with_shortcut,
)
from gcn_core.maths.influence import influence_on
from gcn_core.maths.operators import build_operator
from gcn_core.maths.resistance import UnitCurrent, carrying_bridges, unit_current
from gcn_core.maths.spectrum import MAX_DENSE_NODES, find_limit
from gcn_core.runtime.cache import cached

#: The embeddings count as smoothed once this share of their distance to the limit is left.
SMOOTHED_SHARE = 0.01
#: A node that is no neighbour counts as squashed if it has less than this share of the largest influence.
SQUASHED_SHARE = 0.1
#: Numbers that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-9
#: The rate of a large component comes from an iterative solver, and is known to within this.
_SOLVER_ERROR = 1e-6

SmoothingChange = Literal["faster", "slower", "same", "joins", "elsewhere", "unknown"]


@dataclass(frozen=True)
class Bottleneck:
    """The edge that carries most of a unit current between two nodes."""

    ends: tuple[int, int]
    current: float
    #: How many edges lie on every path between the two nodes, apart from a node's only edge. If any does,
    #: this edge is one of them.
    n_bridges: int
    #: Whether it is the only edge of one of its ends.
    is_only_edge: bool

    @classmethod
    def of(cls, flow: UnitCurrent) -> "Bottleneck":
        """Find the first of the edges that tie for the most current."""
        is_only_edge = (np.bincount(flow.edges.ravel())[flow.edges] == 1).any(axis=1)
        bridges = [edge for edge in carrying_bridges(flow) if not is_only_edge[edge]]
        ties = np.flatnonzero(flow.currents >= (1 - _ROUNDING) * flow.currents.max())
        busiest = bridges[0] if bridges else ties[0]
        one, other = flow.edges[busiest].tolist()
        return cls((one, other), float(flow.currents[busiest]), len(bridges), bool(is_only_edge[busiest]))


@dataclass(frozen=True)
class SmoothingRate:
    """How fast repeated multiplication by Â smooths one component."""

    #: λ: each layer keeps at most this share of the distance to the limit.
    rate: float
    #: Whether the component is bipartite and has no loop, so that it never settles.
    oscillates: bool
    #: By how much the rate may be wrong.
    error: float

    @property
    def layers(self) -> int | None:
        """The least k for which λᵏ is at most `SMOOTHED_SHARE`, or None if λ cannot be told from 1."""
        if self.rate > 1 - self.error:
            return None
        if self.rate <= SMOOTHED_SHARE:
            return 1
        return math.ceil(math.log(SMOOTHED_SHARE) / math.log(self.rate) - _ROUNDING)

    @classmethod
    def of(cls, component: Graph, norm: str, loops: bool) -> "SmoothingRate | None":
        """Measure a connected graph. The result is None for a single node, or if the solver gave up."""
        if component.n_nodes == 1:
            return None
        limit = find_limit(component, norm, loops)
        if limit.rate is None:
            return None
        error = _ROUNDING if component.n_nodes <= MAX_DENSE_NODES else _SOLVER_ERROR
        return cls(limit.rate, bool(limit.bipartite.any()), error)


@dataclass(frozen=True, eq=False)
class Reach:
    """How well the sender reaches the receiver in one graph, and how fast their component smooths."""

    pair: NodePair
    #: Every node's influence on the receiver.
    influences: Array
    #: The nodes of the receiver's component.
    component: Array
    obstacle: Obstacle
    #: The current from the sender to the receiver. It is None with an obstacle, or if no path joins them.
    flow: UnitCurrent | None
    smoothing: SmoothingRate | None

    @property
    def influence(self) -> float:
        """The sender's influence on the receiver."""
        return float(self.influences[self.pair.sender])

    @property
    def share(self) -> float:
        """The sender's influence, as a share of the largest that any node but the receiver itself has."""
        largest = np.delete(self.influences, self.pair.receiver).max()
        return self.influence / largest if largest else 0.0

    @property
    def resistance(self) -> float | None:
        """The effective resistance, which is infinite without a path. It is None with an obstacle."""
        if self.obstacle:
            return None
        return math.inf if self.flow is None else self.flow.resistance

    @classmethod
    def of(cls, graph: Graph, pair: NodePair, norm: str, loops: bool) -> "Reach":
        """Measure a graph, or raise `FloatingPointError` if an influence is out of range."""
        operator = build_operator(graph, norm, self_loops=loops)
        influences = influence_on(operator.matrix, pair.receiver, pair.layers)
        nodes = component_of(graph, pair.receiver)
        obstacle = find_obstacle(graph, pair.receiver)
        if obstacle:
            return cls(pair, influences, nodes, obstacle, flow=None, smoothing=None)

        component = Graph(graph.ids, graph.adjacency).subgraph(nodes)
        flow = None
        if pair.sender in nodes:
            source, sink = np.searchsorted(nodes, [pair.sender, pair.receiver])
            flow = unit_current(component.adjacency, source, sink)
            flow = flow._replace(edges=nodes[flow.edges])
        return cls(pair, influences, nodes, obstacle, flow, SmoothingRate.of(component, norm, loops))


def measure_reach(graph: Graph, pair: NodePair, norm: str, loops: bool) -> Reach:
    """Return `Reach.of` from the cache."""
    key = ("squashing", graph.fingerprint, pair, norm, loops)
    return cached(key, lambda: Reach.of(graph, pair, norm, loops))


@dataclass(frozen=True, eq=False)
class ShortcutEffect:
    """The same measurements without a shortcut and with it."""

    ends: tuple[int, int]
    weight: float
    before: Reach
    after: Reach

    @property
    def influence_change(self) -> Literal["rises", "falls", "same"]:
        """What becomes of the sender's influence. It can fall, since the shortcut raises two degrees."""
        if math.isclose(self.before.influence, self.after.influence, rel_tol=_ROUNDING):
            return "same"
        return "rises" if self.after.influence > self.before.influence else "falls"

    @property
    def smoothing_change(self) -> SmoothingChange:
        """What becomes of the smoothing of the receiver's component."""
        if len(self.after.component) > len(self.before.component):
            return "joins"
        if self.ends[0] not in self.before.component:
            return "elsewhere"
        before = self.before.smoothing
        after = self.after.smoothing
        if before is None or after is None:
            return "unknown"
        if abs(after.rate - before.rate) <= before.error:
            return "same"
        return "faster" if after.rate < before.rate else "slower"

    @classmethod
    def of(
        cls, graph: Graph, pair: NodePair, ends: tuple[int, int], norm: str, loops: bool
    ) -> "ShortcutEffect":
        """Measure both graphs, or raise `FloatingPointError` if an influence is out of range."""
        weight = shortcut_weight(graph, pair.receiver)
        before = measure_reach(graph, pair, norm, loops)
        after = measure_reach(with_shortcut(graph, ends, weight), pair, norm, loops)
        return cls(ends, weight, before, after)
