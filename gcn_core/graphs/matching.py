"""Match the nodes of two copies of one graph."""

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph
from gcn_core.text.translation import _

#: Features are compared to so many decimals of their row's largest, which float32 keeps.
_DECIMALS = 3


def find_matching(graph: Graph, other: Graph) -> Array:
    """Return the index in ``other`` of each node of ``graph``. `gcn_core.match_nodes` has the details.

    Examples
    --------
    >>> arrow = Graph.from_edges([("a", "b")], directed=True)
    >>> find_matching(arrow, arrow.subgraph([1, 0]))
    array([1, 0])
    """
    # Labels and roles tell twins apart, but the copy may lack them or have another split.
    for uses_labels in (True, False):
        first = _to_network(graph, uses_labels)
        second = _to_network(other, uses_labels)
        if nx.utils.graphs_equal(first, second):
            return np.arange(graph.n_nodes)
        matching = (
            nx.vf2pp_isomorphism(first, second, node_label="signature")
            if graph.directed == other.directed
            else None
        )
        if matching is not None:
            return np.array([matching[node] for node in range(graph.n_nodes)])
    raise ExplorerError(_("These are not two copies of one graph: their edges or their features differ."))


def _to_network(graph: Graph, uses_labels: bool) -> Any:
    network = nx.DiGraph() if graph.directed else nx.Graph()
    signatures = _feature_signatures(graph)
    if uses_labels and graph.labels is not None:
        # The copy may number the classes differently, so a class is known by its size.
        class_sizes = Counter(graph.labels.tolist())
        roles = np.zeros(graph.n_nodes) if graph.split is None else graph.split
        signatures = list(zip(signatures, map(class_sizes.get, graph.labels), roles, strict=True))
    network.add_nodes_from((node, {"signature": signature}) for node, signature in enumerate(signatures))
    senders, receivers, _weights = graph.edge_list()
    joins_two = senders != receivers  # A transform may have added self-loops.
    network.add_edges_from(zip(senders[joins_two].tolist(), receivers[joins_two].tolist(), strict=True))
    return network


def _feature_signatures(graph: Graph) -> list[Hashable]:
    if graph.features is None:
        return [None] * graph.n_nodes
    signatures: list[Hashable] = []
    for start, end in pairwise(graph.features.indptr):
        values = graph.features.data[start:end]
        scaled = np.round(values / abs(values).max(initial=0), _DECIMALS) + 0.0
        signatures.append((tuple(graph.features.indices[start:end].tolist()), scaled.tobytes()))
    return signatures
