"""Questions about a graph's shape: components, hops, neighbours."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph

from gcn_core.graphs.graph import NO_LABEL, Array, Graph


def undirected_adjacency(graph: Graph) -> sp.csr_array:
    """A with the arrows forgotten."""
    return sp.csr_array(graph.adjacency.maximum(graph.adjacency.T)) if graph.directed else graph.adjacency


def components(adjacency: sp.csr_array) -> Array:
    """Each node's weakly connected component, numbered from the largest."""
    found = csgraph.connected_components(adjacency, directed=False)[1]
    return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]


def hops_to(matrix: sp.csr_array, targets: Array, limit: int) -> Array:
    """How many steps a node's message needs to reach one of the targets; inf beyond the limit."""
    if not len(targets):
        return np.full(matrix.shape[0], np.inf)
    pattern = sp.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), shape=matrix.shape)
    return csgraph.dijkstra(pattern, indices=targets, unweighted=True, limit=limit, min_only=True)


def neighbourhood(graph: Graph, centre: int, hops: int, most: int) -> tuple[Array, int]:
    """The nearest ``most`` nodes within so many hops, centre first, and how many there are in all."""
    distance = hops_to(undirected_adjacency(graph), np.array([centre]), hops)
    total = int(np.isfinite(distance).sum())
    return np.argsort(distance, kind="stable")[: min(most, total)], total


def homophily(graph: Graph) -> float | None:
    """The share of edges between labelled nodes that join two of the same class."""
    if graph.labels is None:
        return None
    senders, receivers, _ = graph.edge_list()
    one, other = graph.labels[senders], graph.labels[receivers]
    counted = (senders != receivers) & (one != NO_LABEL) & (other != NO_LABEL)
    return float((one == other)[counted].mean()) if counted.any() else None


def sample_nodes(nodes: Array, most: int) -> Array:
    """All of the nodes, or a fixed random choice of ``most``, in order."""
    if len(nodes) <= most:
        return nodes
    return np.sort(np.random.default_rng(0).choice(nodes, most, replace=False))


def bipartite_nodes(adjacency: sp.csr_array) -> Array:
    """Whether each node's component has no odd cycle: then its two copies in the double cover never meet."""
    if not adjacency.shape[0]:
        return np.zeros(0, dtype=bool)
    cover = sp.block_array([[None, adjacency], [adjacency, None]], format="csr")
    one, other = csgraph.connected_components(cover, directed=False)[1].reshape(2, -1)
    return one != other


def order_by_class(graph: Graph, nodes: Array) -> Array:
    """The order that brings nodes of one class together."""
    return np.arange(len(nodes)) if graph.labels is None else np.argsort(graph.labels[nodes], kind="stable")


def neighbour_counts(graph: Graph) -> Array:
    """How many other nodes send to each."""
    return np.diff(graph.adjacency.indptr) - (graph.adjacency.diagonal() > 0)
