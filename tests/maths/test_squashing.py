"""Influence against autograd, resistance against NetworkX, and the best shortcut against trying every one."""

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gcn_core import Graph, build_operator
from gcn_core.maths import resistance
from gcn_core.maths.influence import count_walks, influence_on
from gcn_core.maths.resistance import best_shortcut, carrying_bridges, unit_current
from tests.support.dense import a_hat
from tests.support.graphs import OPERATORS, graphs


def network_of(graph):
    network = nx.from_scipy_sparse_array(graph.adjacency)
    network.remove_edges_from(list(nx.selfloop_edges(network)))
    return network


def total_resistance(network):
    return nx.effective_graph_resistance(network, weight="weight", invert_weight=False)


def totals_by_new_edge(network, weight):
    totals = {}
    for one, other in nx.non_edges(network):
        longer = network.copy()
        longer.add_edge(one, other, weight=weight)
        totals[min(one, other), max(one, other)] = total_resistance(longer)
    return totals


@given(graphs(), st.sampled_from(OPERATORS), st.integers(1, 4))
def test_the_jacobian_of_a_linear_gcn_is_the_influence_times_the_weights(graph, choice, layers):
    generator = torch.Generator().manual_seed(0)
    weights = torch.randn(layers, 3, 3, generator=generator, dtype=torch.float64)
    x = torch.randn(graph.n_nodes, 3, generator=generator, dtype=torch.float64)
    a = torch.tensor(a_hat(graph, *choice), dtype=torch.float64)

    def embedding_of_node_1(h):
        for w in weights:
            h = a @ h @ w
        return h[1]

    jacobian = torch.autograd.functional.jacobian(embedding_of_node_1, x).numpy()
    product = np.linalg.multi_dot([np.eye(3), *weights.numpy()])
    influences = influence_on(build_operator(graph, choice[0], self_loops=choice[1]).matrix, 1, layers)
    assert_allclose(jacobian, np.einsum("u,io->oui", influences, product), atol=1e-9)


@pytest.mark.parametrize("weight", [1e-100, 1e100])
def test_an_influence_out_of_range_is_refused_and_not_rounded(weight):
    graph = Graph.from_edges([(i, i + 1, weight) for i in range(4)])
    with pytest.raises(FloatingPointError):
        influence_on(build_operator(graph, "sum").matrix, 0, 4)


@given(graphs(), st.integers(0, 4))
def test_walks_are_counted_whatever_their_weights(graph, steps):
    pattern = (graph.adjacency.toarray() > 0).astype(int)
    assert count_walks(graph.adjacency, 0, 1, steps) == np.linalg.matrix_power(pattern, steps)[0, 1]


@given(graphs(directed=False, connected=True))
def test_resistance_and_currents_are_those_of_networkx(graph):
    network = network_of(graph)
    last = graph.n_nodes - 1
    flow = unit_current(graph.adjacency, last, 0)
    assert_allclose(flow.resistance, nx.resistance_distance(network, 0, last, "weight", invert_weight=False))
    loads = nx.edge_current_flow_betweenness_centrality_subset(network, [last], [0], False, "weight")
    total = sum(load for edge, load in loads.items() if 0 in edge)
    expected = {tuple(sorted(edge)): load / total for edge, load in loads.items()}
    found = dict(zip(map(tuple, flow.edges.tolist()), flow.currents, strict=True))
    assert found == pytest.approx(expected, abs=1e-9)


@given(graphs(directed=False, connected=True), st.sampled_from([1.0, 0.5, 3.0]))
def test_no_other_shortcut_lowers_the_total_resistance_more(graph, weight):
    network = network_of(graph)
    totals = totals_by_new_edge(network, weight)
    best = best_shortcut(graph.adjacency, weight)
    if not totals:
        assert best is None
        return
    assert_allclose([totals[best.ends], best.total_after], min(totals.values()))
    assert_allclose(best.total_before, total_resistance(network))


@pytest.mark.parametrize("seed", range(4))
def test_the_nodes_that_the_search_skips_have_no_better_shortcut(seed, monkeypatch):
    network = nx.lollipop_graph(30, 3 + seed)
    network.remove_edges_from((seed, other) for other in range(10, 20))
    monkeypatch.setattr(resistance, "_BLOCK_SIZE", 1)
    best = best_shortcut(nx.to_scipy_sparse_array(network, dtype=float))
    monkeypatch.setattr(resistance, "_BLOCK_SIZE", len(network))
    exhaustive = best_shortcut(nx.to_scipy_sparse_array(network, dtype=float))
    assert_allclose(best.total_after, exhaustive.total_after)


@pytest.mark.parametrize("weight", [1e-100, 1e100])
def test_scaling_all_weights_only_scales_the_resistances(weight):
    plain = Graph.from_edges([(i, i + 1) for i in range(9)]).adjacency
    assert_allclose(unit_current(weight * plain, 0, 6).resistance, 6 / weight)
    assert best_shortcut(weight * plain, weight).ends == best_shortcut(plain).ends


def test_rounding_neither_hides_a_bridge_nor_makes_one():
    weights = np.random.default_rng(0).choice([1, 1e6], 299)
    path = [(i, i + 1, weight) for i, weight in enumerate(weights)]
    assert len(carrying_bridges(unit_current(Graph.from_edges(path).adjacency, 0, 299))) == 299
    ring = Graph.from_edges([*path, (299, 0, 1e6)])
    assert carrying_bridges(unit_current(ring.adjacency, 0, 299)) == []
    with_weak_bypass = Graph.from_edges([(0, 1, 1e6), (1, 2, 1e6), (2, 3, 1e6), (0, 2, 1)])
    assert carrying_bridges(unit_current(with_weak_bypass.adjacency, 0, 3)) == [3]
