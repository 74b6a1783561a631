"""The isomorphism test and rewiring agree with NetworkX's atlas, which lists each small graph once."""

from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest

from gcn_core.maths import isomorphism
from gcn_core.maths.isomorphism import is_isomorphic, rewire


def isomorphic_when_shuffled(left, right):
    left = nx.to_numpy_array(left)
    right = nx.to_numpy_array(right)
    order = np.random.default_rng(0).permutation(len(right))
    return is_isomorphic(left, right[np.ix_(order, order)], np.zeros(len(left) + len(right), dtype=int))


def degree_sequence(graph):
    return tuple(sorted(degree for _node, degree in graph.degree))


def test_a_different_graph_is_found_exactly_where_one_exists():
    atlas = [graph for graph in nx.graph_atlas_g() if 0 < len(graph) <= 6]
    counts = Counter(map(degree_sequence, atlas))
    for seed, graph in enumerate(atlas):
        other = nx.from_numpy_array(rewire(nx.to_numpy_array(graph), seed))
        is_only_graph_with_degrees = counts[degree_sequence(graph)] == 1
        assert dict(other.degree) == dict(graph.degree)
        assert (
            nx.is_isomorphic(graph, other)
            == isomorphic_when_shuffled(graph, other)
            == is_only_graph_with_degrees
        )


def torus_graph(steps):
    """Return the 4×4 torus in which each cell is joined to the cells at these offsets."""
    cells = product(range(4), repeat=2)
    return nx.Graph(((x, y), ((x + dx) % 4, (y + dy) % 4)) for x, y in cells for dx, dy in steps)


def disjoint_rings(*sizes):
    return nx.disjoint_union_all(map(nx.cycle_graph, sizes))


ROOK = torus_graph([(0, 1), (0, 2), (1, 0), (2, 0)])
SHRIKHANDE = torus_graph([(0, 1), (1, 0), (1, 1)])


@pytest.mark.parametrize(
    ("one", "other"), [(ROOK, SHRIKHANDE), (disjoint_rings(*[3] * 13), disjoint_rings(*[3] * 11, 6))]
)
def test_pairs_that_defeat_refinement_or_a_plain_search(one, other):
    assert isomorphic_when_shuffled(one, one) is True
    assert isomorphic_when_shuffled(other, other) is True
    assert isomorphic_when_shuffled(one, other) is False


def test_a_search_that_runs_out_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(isomorphism, "_MAX_MATCHINGS", 5)
    assert isomorphic_when_shuffled(ROOK, SHRIKHANDE) is None
