"""The propagation matrices match calculations by hand and PyG, and a traced layer keeps its stages."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_dense_adj

from gcn_core import ExplorerError, Graph, build_operator, load_graph, to_pyg, trace_layers
from gcn_core.maths.spectrum import eigenvalues
from gcn_core.text.notation import format_decimal, format_exact
from tests.support.graphs import graphs


def dense_a_hat(graph, norm="sym", loops=True):
    return build_operator(graph, norm, self_loops=loops).matrix.toarray()


def test_four_node_by_hand():
    graph = load_graph("four-node")
    row = np.array([[3, 3, 3, 3], [6, 6, 0, 0], [4, 0, 4, 4], [4, 0, 4, 4]]) / 12
    assert graph.degrees.tolist() == [3, 1, 2, 2]
    assert_allclose(dense_a_hat(graph, "row"), row)
    assert_allclose(dense_a_hat(graph, "col"), row.T)
    assert_allclose(dense_a_hat(graph)[0], [1 / 4, 8**-0.5, 12**-0.5, 12**-0.5])
    assert_allclose(dense_a_hat(graph, "both")[0], [1 / 16, 1 / 8, 1 / 12, 1 / 12])
    assert dense_a_hat(graph, "sum", False)[0].tolist() == [0, 1, 1, 1]


def test_six_node_hub_counts_less_than_leaf():
    graph = load_graph("six-node")
    assert (graph.ids, graph.n_edges) == (tuple("ABCDEF"), 6)
    assert_allclose(dense_a_hat(graph)[0], [1 / 4, 12**-0.5, 20**-0.5, 8**-0.5, 0, 0])


def test_isolated_node_has_an_empty_row():
    graph = Graph.from_edges([(0, 1)], nodes=range(3))
    assert dense_a_hat(graph, loops=False).tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


def test_a_loop_is_not_doubled():
    assert_allclose(dense_a_hat(Graph.from_edges([(0, 0), (0, 1)])), 0.5)


def test_both_directions_make_one_edge():
    assert_allclose(dense_a_hat(Graph.from_edges([(0, 1), (1, 0), (1, 2)]))[0], [0.5, 0.4082, 0], atol=5e-5)


def test_messages_follow_the_arrow():
    arc = Graph.from_edges([(0, 1)], directed=True)
    assert_allclose(dense_a_hat(arc) @ [1, 10], [1, 5.7071], atol=5e-5)
    assert_allclose(dense_a_hat(arc, "col"), [[0.5, 0], [0.5, 1]])


@pytest.mark.parametrize(
    ("norm", "radius"), {"sum": 7.7257, "both": 0.2538, "row": 1, "col": 1, "sym": 1}.items()
)
def test_karate_spectrum(norm, radius):
    graph = load_graph("karate")
    values, complete = eigenvalues(graph, build_operator(graph, norm))
    assert complete and not graph.weighted
    assert values[0] == pytest.approx(radius, abs=5e-5)
    if radius == 1:
        assert_allclose(values[[1, -1]], [0.8961, -0.4201], atol=5e-5)


@given(graphs(), st.booleans())
def test_sym_equals_gcn_norm(graph, loops):
    data = to_pyg(graph)
    n = graph.n_nodes
    ends, weights = gcn_norm(data.edge_index, data.edge_weight, n, add_self_loops=loops, dtype=torch.float32)
    expected = to_dense_adj(ends, edge_attr=weights, max_num_nodes=n, batch_size=1)[0].T
    assert_allclose(dense_a_hat(graph, loops=loops), expected, atol=1e-6)


@given(graphs(), st.booleans())
def test_rows_and_columns_sum_to_one_or_are_empty(graph, loops):
    for norm, axis in (("row", 1), ("col", 0)):
        assert set(dense_a_hat(graph, norm, loops).sum(axis=axis).round(12)) <= {0, 1}


def test_trace_keeps_each_stage():
    operator = build_operator(load_graph("four-node"), "sum", self_loops=False)
    first, second = trace_layers(operator, [[1], [2], [3], [4]], [[[1, -1]], None]).layers
    assert first.aggregate.ravel().tolist() == [9, 1, 5, 4]
    assert first.output.tolist() == [[9, 0], [1, 0], [5, 0], [4, 0]]
    assert second.output[:, 0].tolist() == [10, 9, 13, 14]


def test_a_graph_is_its_content():
    one = Graph.from_edges([(1, 2)])
    other = Graph.from_edges([(1, 2), (2, 1)])
    assert one == other != Graph.from_edges([(1, 2, 2)])
    with pytest.raises(ValueError, match="read-only"):
        one.adjacency.data[0] = 3


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_unusable_weights_are_refused(weight):
    with pytest.raises(ExplorerError, match="positive and finite"):
        Graph.from_edges([(1, 2, weight)])


def test_numbers_are_called_exact_only_if_they_are():
    values = (0, 2 / 3, (2 / 3) ** 0.5, 0.123456789)
    assert [format_exact(value) for value in values] == ["0", "2/3", "√2/√3", "0.123"]
    assert format_decimal(-1.5e-7) == "−1.5×10⁻⁷"
