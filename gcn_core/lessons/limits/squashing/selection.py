"""Turns the settings into nodes: the receiver, the sender and the ends of the shortcut."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph, adjacency_matrix
from gcn_core.graphs.structure import components, hops_to, neighbour_counts
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.limits.settings import MAX_SQUASH_LAYERS, LimitsSettings
from gcn_core.maths.resistance import BestShortcut, best_shortcut
from gcn_core.runtime.cache import cached

#: Resistance and smoothing are computed for a component of up to so many nodes and edges.
MAX_NODES = 3000
MAX_EDGES = 30_000
#: If the heaviest edge outweighs the lightest by more than this factor, rounding would spoil both.
MAX_WEIGHT_RATIO = 1e6
#: The nodes that are chosen automatically are at most this many hops apart.
_MAX_AUTOMATIC_HOPS = 5
#: In a larger component, the search for the best shortcut waits for a free worker.
_MAX_QUICK_NODES = 500

#: Why there is no resistance and no smoothing rate. It is empty if there are both.
Obstacle = Literal["", "directed", "large", "weights"]


@dataclass(frozen=True)
class NodePair:
    """The node whose embedding is watched, the node whose signal is followed, and the depth."""

    receiver: int
    sender: int
    #: The length of the shortest path from the sender to the receiver, or None if there is no path.
    hops: int | None
    layers: int


def choose_pair(context: ViewContext[LimitsSettings]) -> NodePair:
    """Return the chosen nodes and depth, on a graph of two nodes or more.

    By default the nodes are far apart, and the depth is the least at which the one reaches the other.
    """
    settings = context.settings
    adjacency = context.graph.adjacency
    sender = context.node_index(settings.sender)
    receiver = context.node_index(settings.node)
    if receiver is None:
        hub = int(neighbour_counts(context.graph).argmax())
        start = _farthest_senders(adjacency, hub)[-1] if sender is None else sender
        receiver = _farthest_senders(sp.csr_array(adjacency.T), start)[0]
    if sender is None or sender == receiver:
        sender = _farthest_senders(adjacency, receiver)[-1]

    distance = hops_to(adjacency, np.array([receiver]), limit=context.graph.n_nodes)[sender]
    hops = int(distance) if np.isfinite(distance) else None
    layers = settings.squash_layers
    if layers is None:
        layers = min(hops or _MAX_AUTOMATIC_HOPS, MAX_SQUASH_LAYERS)
    return NodePair(receiver, sender, hops, layers)


def _farthest_senders(adjacency: sp.csr_array, node: int) -> list[int]:
    """Return the farthest nodes that reach this one within a few hops. If none does, return all others."""
    hops = hops_to(adjacency, np.array([node]), _MAX_AUTOMATIC_HOPS)
    hops[np.isinf(hops)] = 0
    hops[node] = -1
    return np.flatnonzero(hops == hops.max()).tolist()


def component_of(graph: Graph, node: int) -> Array:
    """Return the nodes that a path joins to this one, arrows ignored, in rising order."""
    component = components(graph.adjacency)
    return np.flatnonzero(component == component[node])


def find_obstacle(graph: Graph, node: int) -> Obstacle:
    """Return why resistance and smoothing cannot be computed for this node's component."""
    if graph.directed:
        return "directed"
    nodes = component_of(graph, node)
    if len(nodes) > MAX_NODES:
        return "large"
    weights = sp.triu(graph.adjacency[nodes][:, nodes], k=1).data
    if len(weights) > MAX_EDGES:
        return "large"
    if len(weights) and weights.max() > MAX_WEIGHT_RATIO * weights.min():
        return "weights"
    return ""


def shortcut_weight(graph: Graph, receiver: int) -> float:
    """Return the weight of a shortcut: the median of the edges in the receiver's component, or else 1."""
    if not graph.weighted:
        return 1.0
    nodes = component_of(graph, receiver)
    entries = graph.adjacency[nodes][:, nodes].tocoo()
    weights = entries.data[entries.row != entries.col]
    return float(np.median(weights)) if len(weights) else 1.0


def find_best_shortcut(graph: Graph, receiver: int) -> BestShortcut | None:
    """Return the best shortcut within the receiver's component, or None if there is none to be found."""
    if find_obstacle(graph, receiver):
        return None
    nodes = component_of(graph, receiver)

    def search() -> BestShortcut | None:
        best = best_shortcut(graph.adjacency[nodes][:, nodes], shortcut_weight(graph, receiver))
        if best is None:
            return None
        one, other = best.ends
        return best._replace(ends=(int(nodes[one]), int(nodes[other])))

    key = ("best shortcut", graph.fingerprint, int(nodes[0]))
    return cached(key, search, heavy=len(nodes) > _MAX_QUICK_NODES)


def choose_shortcut(context: ViewContext[LimitsSettings], receiver: int) -> tuple[int, int] | None:
    """Return the start and the end of the chosen shortcut, or None unless they make a new edge."""
    settings = context.settings
    if settings.best_shortcut:
        best = find_best_shortcut(context.graph, receiver)
        return None if best is None else best.ends
    start = context.node_index(settings.shortcut_from)
    end = context.node_index(settings.shortcut_to)
    if start is None or end is None or start == end or context.graph.adjacency[end, start]:
        return None
    return start, end


def with_shortcut(graph: Graph, ends: tuple[int, int], weight: float) -> Graph:
    """Return the bare graph with one more edge. In a directed graph, that is an arrow to the second end."""
    start, end = ends
    edge = adjacency_matrix(graph.n_nodes, [start], [end], [weight], graph.directed)
    return Graph(graph.ids, graph.adjacency + edge, graph.directed)
