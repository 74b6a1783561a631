"""Questions about a graph's structure: its components, hops and neighbours."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse import csgraph

from gcn_core.graphs.graph import NO_LABEL, Array, Graph


class Neighbourhood(NamedTuple):
    """The nodes near one node."""

    #: These are the indices of the nearest nodes, by rising distance. The centre comes first.
    nodes: Array
    #: This many nodes are within reach, including those that were left out of ``nodes``.
    total: int


def undirected_adjacency(graph: Graph) -> sp.csr_array:
    """Return A with the directions ignored. Of two opposite arrows, the heavier one counts.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    scipy.sparse.csr_array, shape (n, n)

    Examples
    --------
    >>> undirected_adjacency(Graph.from_edges([(1, 2, 3), (2, 1, 5)], directed=True)).toarray()
    array([[0., 5.],
           [5., 0.]])
    """
    if not graph.directed:
        return graph.adjacency
    return sp.csr_array(graph.adjacency.maximum(graph.adjacency.T))


def components(adjacency: sp.csr_array) -> Array:
    """Return each node's weakly connected component.

    Parameters
    ----------
    adjacency : scipy.sparse.csr_array, shape (n, n)

    Returns
    -------
    ndarray of int, shape (n,)
        The components are numbered from 0, starting with the largest.

    Examples
    --------
    >>> components(Graph.from_edges([("b", "c")], nodes="abc").adjacency)
    array([1, 0, 0])
    """
    _, component = csgraph.connected_components(adjacency, directed=False)
    largest_first = np.argsort(-np.bincount(component), kind="stable")
    rank_by_size = np.argsort(largest_first)
    return rank_by_size[component]


def hops_to(matrix: sp.csr_array, targets: Array, limit: int) -> Array:
    """Return how many steps each node's message needs to reach one of the targets.

    Parameters
    ----------
    matrix : scipy.sparse.csr_array, shape (n, n)
        A or Â, in which an entry (i, j) means that j sends to i. The weights are ignored.
    targets : ndarray of int
    limit : int
        The search stops after this many steps.

    Returns
    -------
    ndarray of float, shape (n,)
        It is ``inf`` for a node that reaches no target within the limit.

    Examples
    --------
    >>> chain = Graph.from_edges([("a", "b"), ("b", "c")], directed=True)
    >>> hops_to(chain.adjacency, targets=np.array([1]), limit=5)
    array([ 1.,  0., inf])
    """
    if not len(targets):
        return np.full(matrix.shape[0], np.inf)
    pattern = sp.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), shape=matrix.shape)
    return csgraph.dijkstra(pattern, indices=targets, unweighted=True, limit=limit, min_only=True)


def neighbourhood(graph: Graph, centre: int, hops: int, most: int) -> Neighbourhood:
    """Return the nodes within some hops of one node. Directions are ignored.

    Parameters
    ----------
    graph : Graph
    centre : int
        The index of that node.
    hops : int
    most : int
        Only this many nodes, the nearest, are returned.

    Returns
    -------
    Neighbourhood

    Examples
    --------
    >>> path = Graph.from_edges([(0, 1), (1, 2), (2, 3)])
    >>> neighbourhood(path, centre=3, hops=2, most=2)
    Neighbourhood(nodes=array([3, 2]), total=3)
    """
    distances = hops_to(undirected_adjacency(graph), np.array([centre]), hops)
    total = int(np.isfinite(distances).sum())
    nearest_first = np.argsort(distances, kind="stable")
    return Neighbourhood(nearest_first[: min(most, total)], total)


def homophily(graph: Graph, by_weight: bool = False) -> float | None:
    """Return the share of the edges between labelled nodes that join two nodes of the same class.

    Parameters
    ----------
    graph : Graph
    by_weight : bool
        Whether an edge counts as much as its weight, and not just once.

    Returns
    -------
    float or None
        None if there is no such edge. Self-loops do not count.

    Examples
    --------
    >>> from gcn_core.graphs.node_data import with_labels
    >>> homophily(with_labels(Graph.from_edges([(1, 2), (2, 3)]), ["cat", "cat", "dog"]))
    0.5
    """
    if graph.labels is None:
        return None
    senders, receivers, weights = graph.edge_list()
    sender_labels = graph.labels[senders]
    receiver_labels = graph.labels[receivers]
    is_counted = (senders != receivers) & (sender_labels != NO_LABEL) & (receiver_labels != NO_LABEL)
    if not is_counted.any():
        return None
    is_same_class = sender_labels == receiver_labels
    return float(np.average(is_same_class[is_counted], weights=weights[is_counted] if by_weight else None))


def class_edge_counts(graph: Graph) -> Array:
    """Count the edges between each two classes.

    Parameters
    ----------
    graph : Graph
        A graph with labels.

    Returns
    -------
    ndarray of int, shape (classes, classes)
        Entry (a, b) counts the edges along which a node of class b sends to one of class a. An undirected
        edge counts in both directions. Weights, self-loops and nodes without a label do not count.

    Examples
    --------
    >>> from gcn_core.graphs.node_data import with_labels
    >>> class_edge_counts(with_labels(Graph.from_edges([(1, 2), (2, 3)]), ["cat", "cat", "dog"])).tolist()
    [[2, 1], [1, 0]]
    """
    n_classes = len(graph.classes)
    receivers, senders = graph.adjacency.tocoo().coords
    rows, columns = np.asarray(graph.labels)[[receivers, senders]]
    is_counted = (receivers != senders) & (rows != NO_LABEL) & (columns != NO_LABEL)
    cells = (rows * n_classes + columns)[is_counted]
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def sample_nodes(nodes: Array, most: int) -> Array:
    """Return all of the nodes or, if there are too many, a fixed random sample of them.

    Parameters
    ----------
    nodes : ndarray of int
    most : int
        The size of the sample.

    Returns
    -------
    ndarray of int
        A sample is sorted.

    Examples
    --------
    >>> len(sample_nodes(np.arange(3), most=10)), len(sample_nodes(np.arange(500), most=10))
    (3, 10)
    """
    if len(nodes) <= most:
        return nodes
    return np.sort(np.random.default_rng(0).choice(nodes, most, replace=False))


def bipartite_nodes(adjacency: sp.csr_array) -> Array:
    """Return, for each node, whether its component is bipartite, that is, has no cycle of odd length.

    Parameters
    ----------
    adjacency : scipy.sparse.csr_array, shape (n, n)
        A symmetric matrix. A self-loop is an odd cycle.

    Returns
    -------
    ndarray of bool, shape (n,)

    Examples
    --------
    >>> triangle_and_pair = Graph.from_edges(["ab", "bc", "ca", "de"])
    >>> bipartite_nodes(triangle_and_pair.adjacency)
    array([False, False, False,  True,  True])
    """
    if not adjacency.shape[0]:
        return np.zeros(0, dtype=bool)
    # The double cover has two copies of each node, and every edge leads from one set of copies to the other.
    # So only an odd cycle can connect the two copies of a node.
    double_cover = sp.block_array([[None, adjacency], [adjacency, None]], format="csr")
    _, component = csgraph.connected_components(double_cover, directed=False)
    of_first_copy, of_second_copy = component.reshape(2, -1)
    return of_first_copy != of_second_copy


def order_by_class(graph: Graph, nodes: Array) -> Array:
    """Return the order that brings the nodes of each class together.

    Parameters
    ----------
    graph : Graph
    nodes : ndarray of int, shape (m,)

    Returns
    -------
    ndarray of int, shape (m,)
        Positions in ``nodes``. Without labels the order is unchanged.

    Examples
    --------
    >>> from gcn_core.graphs.node_data import with_labels
    >>> graph = with_labels(Graph.from_edges([(1, 2), (2, 3)]), ["cat", "dog", "cat"])
    >>> order_by_class(graph, np.arange(3))
    array([0, 2, 1])
    """
    if graph.labels is None:
        return np.arange(len(nodes))
    return np.argsort(graph.labels[nodes], kind="stable")


def neighbour_counts(graph: Graph) -> Array:
    """Return how many other nodes send to each node. Weights and self-loops do not count.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    ndarray of int, shape (n,)

    Examples
    --------
    >>> neighbour_counts(Graph.from_edges([(1, 1), (1, 2, 5), (2, 3)])).tolist()
    [1, 2, 1]
    """
    entries_per_row = np.diff(graph.adjacency.indptr)
    has_loop = graph.adjacency.diagonal() > 0
    return entries_per_row - has_loop
