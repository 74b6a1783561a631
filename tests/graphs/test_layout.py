"""Automatic layouts keep nodes apart and neighbours close."""

import numpy as np
import pytest

from gcn_core import load_graph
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
