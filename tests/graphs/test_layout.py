"""Automatic layouts keep nodes apart and neighbours close."""

from itertools import combinations, permutations

import numpy as np
import pytest

from gcn_core import load_graph
from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.graphs.layout import place_nodes
from tests.support.graphs import DENSE


def test_layouts_keep_nodes_apart_and_neighbours_near():
    for name in ("karate", "cora"):
        graph = load_graph(name)
        points = place_nodes(graph).points
        senders, receivers, _ = graph.edge_list()
        mean_edge_length = np.linalg.norm(points[senders] - points[receivers], axis=1).mean()
        assert mean_edge_length < 0.7 * np.linalg.norm(points - points[::-1], axis=1).mean()
        assert len(np.unique(points, axis=0)) > 0.99 * graph.n_nodes


@pytest.mark.parametrize("name", DENSE)
def test_a_dense_graph_is_spread_over_the_plane(name):
    points = place_nodes(DENSE[name]).points
    assert len(np.unique(points, axis=0)) > 0.99 * len(points)
    assert np.linalg.cond(points - points.mean(axis=0)) < 3


def edges_cross(first, second):
    """Solve for the point where two lines meet, and return whether it lies within both edges."""
    directions = np.column_stack([first[1] - first[0], second[0] - second[1]])
    if np.linalg.det(directions) == 0:
        return False
    shares = np.linalg.solve(directions, second[0] - first[0])
    return all(0.01 < share < 0.99 for share in shares)


def test_a_triangle_with_two_horns_is_drawn_without_a_crossing_however_it_is_numbered():
    bull = [(0, 1), (1, 2), (2, 0), (3, 0), (2, 4)]
    for numbers in permutations(range(5)):
        senders, receivers = np.array(numbers)[np.array(bull)].T
        graph = Graph(tuple("abcde"), adjacency_matrix(5, senders, receivers))
        points = place_nodes(graph).points
        edges = np.stack([points[senders], points[receivers]], axis=1)
        assert not any(edges_cross(*pair) for pair in combinations(edges, 2)), numbers
