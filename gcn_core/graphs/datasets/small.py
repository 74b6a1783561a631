"""The graphs that fit on a blackboard."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.node_data import with_labels, with_split
from gcn_core.graphs.splits import FIFTH
from gcn_core.text.translation import N_, TranslatableLabel

#: This partition of the karate club has the highest modularity, 0.4198.
_KARATE_GROUPS = (
    (0, 1, 2, 3, 7, 11, 12, 13, 17, 19, 21),
    (4, 5, 6, 10, 16),
    (8, 9, 14, 15, 18, 20, 22, 26, 29, 30, 32, 33),
    (23, 24, 25, 27, 28, 31),
)


def four_node() -> Graph:
    """Return a triangle with one more node attached to it.

    Examples
    --------
    >>> four_node().degrees
    array([3., 1., 2., 2.])
    """
    return replace(Graph.from_edges([(1, 2), (1, 3), (1, 4), (3, 4)]), name="four-node")


def worked() -> Graph:
    """Return the four nodes with two features and two labels, for a training step that can be done by hand.

    Examples
    --------
    >>> worked().features.shape, worked().labels
    ((4, 2), array([-1,  0, -1,  1]))
    """
    features = sp.csr_array([[1, 0], [3, 0], [0, 2], [0, 1]])
    graph = replace(four_node(), features=features, name="worked")
    return with_labels(graph, ["", "0", "", "1"])


def six_node() -> Graph:
    """Return six nodes, A to F, among which are both a hub and leaves.

    Examples
    --------
    >>> six_node().degrees
    array([3., 2., 4., 1., 1., 1.])
    """
    return replace(Graph.from_edges(["AB", "AC", "AD", "BC", "CE", "CF"]), name="six-node")


def circles() -> Graph:
    """Return two circles of friends with one number a node. In each circle, one number is unlike the rest.

    Examples
    --------
    >>> circles().features.toarray().reshape(2, 4)
    array([[ 9.,  2., 10.,  9.],
           [ 1.,  0.,  8.,  1.]])
    """
    edges = ["AB", "AC", "BC", "BD", "CD", "DE", "EF", "EG", "FG", "FH", "GH"]
    features = sp.csr_array([[9], [2], [10], [9], [1], [0], [8], [1]])
    return replace(Graph.from_edges(edges), features=features, name="circles")


def karate() -> Graph:
    """Return Zachary's karate club, unweighted and labelled with its four communities.

    The best-connected member of each community is a training node. The attribute ``club`` says which side
    each member took.

    Examples
    --------
    >>> graph = karate()
    >>> graph, np.flatnonzero(graph.split == Role.TRAIN)
    (Graph('karate', 34 nodes, 78 edges), array([ 0,  5, 31, 33]))
    """
    import networkx as nx

    club = nx.karate_club_graph()
    graph = Graph.from_edges(club.edges, nodes=club.nodes)
    names = [""] * graph.n_nodes
    split = np.zeros(graph.n_nodes)
    for number, members in enumerate(_KARATE_GROUPS, start=1):
        for node in members:
            names[node] = TranslatableLabel.from_template(N_("Group {number}"), number=number)
        best_connected = max(members, key=lambda node: graph.degrees[node])
        split[best_connected] = Role.TRAIN
    sides = tuple(side for _node, side in club.nodes(data="club"))
    labelled = replace(with_labels(graph, names), split=split, attributes={"club": sides}, name="karate")
    return with_split(labelled, FIFTH)
