"""The neighbour sampler, against dense matrices and NetworkX."""

import tracemalloc
from collections import Counter
from math import comb

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import chisquare

from gcn_core import Graph, build_operator, load_graph
from gcn_core.maths.sampling import NeighbourSampler, mean_neighbourhood_sizes, tree_level_sizes
from tests.support.dense import a_hat
from tests.support.graphs import OPERATORS, graphs

FAN_OUTS = st.lists(st.integers(1, 4), min_size=1, max_size=3)


def sampler_of(graph, norm="sym", loops=True):
    return NeighbourSampler(build_operator(graph, norm, self_loops=loops).matrix)


@pytest.mark.parametrize("fan_out", [1, 2, 3, 5])
def test_every_subset_of_the_neighbours_is_equally_likely(fan_out):
    star = Graph.from_edges([(0, leaf) for leaf in range(1, 7)])
    edges = sampler_of(star).draw(np.zeros(6000, dtype=int), fan_out, np.random.default_rng(0))
    counts = Counter(map(frozenset, edges.senders.reshape(-1, fan_out).tolist()))
    assert len(counts) == comb(6, fan_out)
    assert all(len(subset) == fan_out and 0 not in subset for subset in counts)
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize(("norm", "loops"), OPERATORS)
@pytest.mark.parametrize("directed", [False, True])
def test_the_sampled_matrix_is_a_hat_on_average(norm, loops, directed):
    edges = [
        (1, 0, 0.5),
        (2, 0, 3),
        (3, 0, 1),
        (4, 0, 2),
        (0, 0, 4),
        (2, 1, 1),
        (3, 1, 2),
        (4, 1, 5),
        (1, 2, 1),
    ]
    graph = Graph.from_edges(edges, nodes=range(6), directed=directed)
    sampler = sampler_of(graph, norm, loops)
    n_draws = 5000
    drawn = sampler.draw(np.tile(np.arange(6), n_draws), 2, np.random.default_rng(0))
    mean = np.diag(sampler.loop_weights)
    np.add.at(mean, (drawn.rows % 6, drawn.senders), drawn.weights / n_draws)
    assert_allclose(mean, a_hat(graph, norm, loops), rtol=0.06)


@given(graphs(), st.sampled_from(OPERATORS), FAN_OUTS, st.integers(1, 2))
def test_each_node_draws_once_with_the_fan_out_of_its_hop(graph, choice, fan_outs, batch_size):
    dense = a_hat(graph, *choice)
    batch = np.arange(batch_size)[::-1]
    sample = sampler_of(graph, *choice).sample(batch, fan_outs, np.random.default_rng(0))
    nodes = sample.nodes
    assert list(nodes[:batch_size]) == list(batch)
    assert len(set(nodes)) == len(nodes) == sample.sizes[-1] <= batch_size * sum(tree_level_sizes(fan_outs))

    for position, row in enumerate(sample.matrix.toarray()):
        node = nodes[position]
        hop = np.searchsorted(sample.sizes, position, side="right")
        degree = np.count_nonzero(np.delete(dense[node], node))
        drawn = [column for column in np.flatnonzero(row) if column != position]
        assert len(drawn) == min(degree, fan_outs[hop])
        assert all(column < sample.sizes[hop + 1] for column in drawn)
        assert_allclose(row[drawn] * len(drawn), degree * dense[node, nodes[drawn]])
        assert_allclose(row[position], dense[node, node])
    assert sample.matrix.toarray()[:, batch_size:].any(axis=0).all()


@given(graphs(), st.sampled_from(OPERATORS))
def test_a_fan_out_of_the_highest_degree_gives_a_hat_itself(graph, choice):
    sampler = sampler_of(graph, *choice)
    highest = max(1, sampler.n_neighbours.max())
    sample = sampler.sample(np.array([0]), [highest] * 2, np.random.default_rng(0))
    in_graph_order = np.zeros((sample.sizes[1], graph.n_nodes))
    in_graph_order[:, sample.nodes] = sample.matrix.toarray()
    assert_allclose(in_graph_order, a_hat(graph, *choice)[sample.nodes[: sample.sizes[1]]])


def test_a_sample_takes_no_memory_for_the_rest_of_the_graph_or_of_a_hub():
    n = 200_000
    leaves = np.arange(1, n)
    to_hub = sp.csr_array((np.ones(n - 1), (0 * leaves, leaves)), shape=(n, n))
    sampler = NeighbourSampler(sp.csr_array(to_hub + to_hub.T))
    random = np.random.default_rng(0)
    tracemalloc.start()
    try:
        sample = sampler.sample(np.array([5, n - 1]), [10, 10], random)
        _now, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert sample.sizes == [2, 3, 13]
    assert peak < n // 2


def networkx_means(graph, hops):
    against_the_messages = nx.from_scipy_sparse_array(graph.adjacency, create_using=nx.DiGraph)
    distances = [
        d for _node, lengths in nx.shortest_path_length(against_the_messages) for d in lengths.values()
    ]
    return [np.count_nonzero(np.array(distances) <= hop) / graph.n_nodes for hop in range(1, hops + 1)]


@given(graphs())
def test_neighbourhood_sizes_are_those_of_networkx(graph):
    assert_allclose(
        mean_neighbourhood_sizes(graph.adjacency, np.arange(graph.n_nodes), 4), networkx_means(graph, 4)
    )


def test_neighbourhood_sizes_of_more_nodes_than_a_word_has_bits():
    graph = load_graph("blocks")
    assert graph.n_nodes > 64
    assert_allclose(
        mean_neighbourhood_sizes(graph.adjacency, np.arange(graph.n_nodes), 3), networkx_means(graph, 3)
    )
