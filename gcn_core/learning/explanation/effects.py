"""What an explanation is, and how it is made from any model. This module does not import torch.

The *effect* of an edge is the predicted class's probability, minus what that is once the edge is removed and
the model is run again. It is exact, but the effects of several edges do not add up.

The *contribution* of a feature is the gradient of that probability times the feature's value, summed over all
nodes. It is the first-order estimate of what the probability would lose if the feature were 0 everywhere.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph
from gcn_core.runtime.memory import raise_if_cancelled
from gcn_core.text.translation import _

#: By default, edges are tried until the model has handled about this many numbers, which takes a second.
_WORK = 3e8
_MIN_TRIED_EDGES = 30
_MAX_TRIED_EDGES = 2000


@dataclass(frozen=True)
class Change:
    """What to take away before the model is run."""

    #: Positions in the graph's ``edge_list()``. An undirected edge goes in both directions.
    edges: tuple[int, ...] = ()
    #: Columns of the model's input, which become 0 at every node.
    features: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.edges or self.features)


class Predictor(Protocol):
    """A model with fixed weights, which predicts the class of one node of one graph."""

    graph: Graph
    node: int
    #: The positions in ``graph.edge_list()`` of the edges that can matter, nearest first.
    edges_in_reach: Array
    #: About how many numbers are handled in trying one edge.
    cost: int
    #: Whether the model holds a copy of the edges, which no change reaches.
    keeps_edges: bool

    def probabilities(self, change: Change) -> Array:
        """Return the node's probabilities (classes,) after a change."""

    def probabilities_without_each(self, edges: Array) -> Array:
        """Return the probabilities (1 + edges, classes) with all edges, and then without each of these."""

    def feature_contributions(self, label: int) -> Array:
        """Return gradient × input for this class's probability, with one number for each feature."""


@dataclass(frozen=True, eq=False)
class Effects:
    """How the edges and the features bear on one node's prediction.

    Attributes
    ----------
    node
        The node's index.
    probabilities
        Its probability for each class.
    edges
        The positions in ``edge_list()`` of the edges that were tried, by falling size of their effect.
    senders, receivers
        The two ends of each of these edges.
    without_edge
        The probabilities without each of these edges, of shape (edges, classes).
    n_edges_in_reach
        How many edges can matter, whether they were tried or not.
    contributions
        Gradient × input for each feature.
    fatal_edges
        The ends of the tried edges without which the output is not finite. They are not among ``edges``.
    model_keeps_edges
        Whether the model holds a copy of the edges, from which none was removed.
    """

    node: int
    probabilities: Array
    edges: Array
    senders: Array
    receivers: Array
    without_edge: Array
    n_edges_in_reach: int
    contributions: Array
    fatal_edges: tuple[tuple[int, int], ...] = ()
    model_keeps_edges: bool = False

    @property
    def predicted(self) -> int:
        """The most probable class."""
        return int(self.probabilities.argmax())

    @property
    def edge_effects(self) -> Array:
        """Each tried edge's effect. It is positive if the edge supports the prediction."""
        return self.probabilities[self.predicted] - self.without_edge[:, self.predicted]

    @property
    def features(self) -> Array:
        """The features that contribute at all, by falling size of their contribution."""
        by_size = np.argsort(-abs(self.contributions), kind="stable")
        return by_size[: np.count_nonzero(self.contributions)]


def measure_effects(predictor: Predictor, max_edges: int | None = None) -> Effects:
    """Try the nearest ``max_edges`` edges one by one. The default is as many as take about a second."""
    if max_edges is None:
        max_edges = int(np.clip(_WORK / predictor.cost, _MIN_TRIED_EDGES, _MAX_TRIED_EDGES))
    edges = predictor.edges_in_reach[:max_edges]
    outcomes = predictor.probabilities_without_each(edges)
    probabilities = outcomes[0]
    if not np.isfinite(probabilities).all():
        raise ExplorerError(
            _("The model's output for this node is not finite, so there is no prediction to explain.")
        )
    predicted = int(probabilities.argmax())
    senders, receivers, _weights = predictor.graph.edge_list()
    is_finite = np.isfinite(outcomes[1:]).all(axis=1)
    fatal = edges[~is_finite]
    without_edge = outcomes[1:][is_finite]
    by_size = np.argsort(-abs(probabilities[predicted] - without_edge[:, predicted]), kind="stable")
    edges = edges[is_finite][by_size]
    return Effects(
        predictor.node,
        probabilities,
        edges,
        senders[edges],
        receivers[edges],
        without_edge[by_size],
        n_edges_in_reach=len(predictor.edges_in_reach),
        contributions=np.nan_to_num(predictor.feature_contributions(predicted)),
        fatal_edges=tuple(zip(senders[fatal].tolist(), receivers[fatal].tolist(), strict=True)),
        model_keeps_edges=predictor.keeps_edges,
    )


def try_edges_one_by_one(predictor: Predictor, edges: Array) -> Array:
    """Do the work of `Predictor.probabilities_without_each` for a model that cannot be run in batches."""
    rows = [predictor.probabilities(Change())]
    for edge in edges.tolist():
        raise_if_cancelled()
        rows.append(predictor.probabilities(Change(edges=(edge,))))
    return np.array(rows)


def nearest_first(edges: Array, sender_hops: Array, receiver_hops: Array) -> Array:
    """Order edges by how many hops their nearer end is from a node, and then by their other end."""
    nearer = np.minimum(sender_hops, receiver_hops)
    further = np.maximum(sender_hops, receiver_hops)
    return edges[np.lexsort((further, nearer))]


class EdgeNumbers:
    """Finds an edge's position in a graph's ``edge_list()`` from its two ends."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        senders, receivers, _weights = graph.edge_list()
        self._keys = self._key(senders, receivers)

    def of(self, senders: Array, receivers: Array) -> Array:
        """Return each pair's position, or −1 if no edge joins it. Only a directed graph minds the order."""
        keys = self._key(senders, receivers)
        positions = np.searchsorted(self._keys, keys)
        is_edge = np.append(self._keys, -1)[positions] == keys
        return np.where(is_edge, positions, -1)

    def _key(self, senders: Array, receivers: Array) -> Array:
        """Return a number for each pair that rises in the order of the edge list."""
        ends = np.array([senders, receivers], dtype=np.int64)
        if not self._graph.directed:
            ends.sort(axis=0)
        return ends[0] * self._graph.n_nodes + ends[1]
