"""The graphs that fit on a blackboard."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.node_data import with_labels, with_split
from gcn_core.graphs.splits import FIFTH
from gcn_core.text.translation import N_, TranslatableLabel

#: The partition of the karate club with the highest modularity, 0.4198.
_KARATE_GROUPS = (
    (0, 1, 2, 3, 7, 11, 12, 13, 17, 19, 21),
    (4, 5, 6, 10, 16),
    (8, 9, 14, 15, 18, 20, 22, 26, 29, 30, 32, 33),
    (23, 24, 25, 27, 28, 31),
)


def four_node() -> Graph:
    return replace(Graph.from_edges([(1, 2), (1, 3), (1, 4), (3, 4)]), name="four-node")


def worked() -> Graph:
    """The four nodes with two features, and a label on nodes 2 and 4: a step that can be done by hand."""
    features = sp.csr_array([[1, 0], [3, 0], [0, 2], [0, 1]])
    return with_labels(replace(four_node(), features=features, name="worked"), ["", "0", "", "1"])


def six_node() -> Graph:
    return replace(Graph.from_edges(["AB", "AC", "AD", "BC", "CE", "CF"]), name="six-node")


def circles() -> Graph:
    """Two circles of friends, with one number each. In each circle, one node's number is unlike the rest."""
    edges = ["AB", "AC", "BC", "BD", "CD", "DE", "EF", "EG", "FG", "FH", "GH"]
    features = sp.csr_array([[9], [2], [10], [9], [1], [0], [8], [1]])
    return replace(Graph.from_edges(edges), features=features, name="circles")


def karate() -> Graph:
    """Zachary's karate club, unweighted. The best-connected member of each group is labelled for training."""
    import networkx as nx

    club = nx.karate_club_graph()
    graph = Graph.from_edges(club.edges, nodes=club.nodes)
    numbered = enumerate(_KARATE_GROUPS, 1)
    group = {
        node: TranslatableLabel.from_template(N_("Group {number}"), number=i)
        for i, members in numbered
        for node in members
    }
    split = np.zeros(graph.n_nodes)
    split[[max(members, key=lambda node: graph.degrees[node]) for members in _KARATE_GROUPS]] = Role.TRAIN
    graph = with_labels(graph, [group[node] for node in club])
    sides = tuple(side for _, side in club.nodes(data="club"))
    return with_split(replace(graph, split=split, attributes={"club": sides}, name="karate"), FIFTH)
