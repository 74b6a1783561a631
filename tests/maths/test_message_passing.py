import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from torch_geometric.nn import GATConv, SimpleConv

from gcn_core import build_operator, load_graph, trace_layers
from gcn_core.lessons.message_passing import race
from gcn_core.lessons.message_passing.worksheet import build_worksheet
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, LayerRule, influence, pass_messages
from tests.support.dense import number
from tests.support.graphs import OPERATORS, features, graphs


def passed(graph, choice=("sym", True), **rule):
    return pass_messages(
        build_operator(graph, choice[0], self_loops=choice[1]), features(graph), LayerRule(**rule)
    )


def edge_index(passing):
    return torch.tensor(np.array([passing.edges.senders, passing.edges.receivers])).long()


@given(
    graphs(), st.sampled_from(OPERATORS), st.sampled_from(list(AGGREGATORS)), st.sampled_from(list(MESSAGES))
)
def test_the_terms_shown_add_up_to_the_nodes_row(graph, choice, aggregate, message):
    passing = passed(graph, choice, aggregate=aggregate, message=message)
    for node in range(graph.n_nodes):
        lines = (
            build_worksheet(graph.ids, node, features(graph), passing, LayerRule(message, aggregate))
            .columns[-1]
            .texts
        )
        terms = [[number(v, "#") for v in line.split(", ")] for line in lines]
        assert_allclose(np.sum(terms, axis=0), passing.aggregate[node], atol=0.005 * len(lines) + 1e-9)


@given(graphs(), st.sampled_from(OPERATORS))
def test_the_default_rule_is_the_traced_gcn_layer(graph, choice):
    passing = passed(graph, choice)
    layer = trace_layers(passing.edges.operator, features(graph), [passing.weights["W"]]).layers[0]
    assert_allclose(passing.aggregate, layer.aggregate, atol=1e-12)
    assert_allclose(passing.output, layer.output, atol=1e-12)


@given(graphs(), st.sampled_from(["sum", "mean", "max"]), st.booleans())
def test_plain_aggregators_equal_pyg(graph, aggregate, loops):
    passing = passed(graph, ("sym", loops), aggregate=aggregate)
    expected = SimpleConv(aggregate)(torch.tensor(features(graph)), edge_index(passing))
    assert_allclose(passing.aggregate, expected, atol=1e-12)


@given(graphs())
def test_attention_equals_gatconv(graph):
    passing = passed(graph, aggregate="attention", message="linear")
    layer = GATConv(3, 2, add_self_loops=False, bias=False).double()
    for parameter, name in ((layer.lin.weight, "M"), (layer.att_src, "a"), (layer.att_dst, "b")):
        parameter.data = torch.tensor(passing.weights[name].T).reshape(parameter.shape)
    assert_allclose(
        passing.aggregate, layer(torch.tensor(features(graph)), edge_index(passing)).detach(), atol=1e-9
    )


def test_gru_equals_torch():
    graph = load_graph("six-node")
    passing, cell = passed(graph, update="gru"), torch.nn.GRUCell(3, 3, bias=False).double()
    cell.weight_ih.data, cell.weight_hh.data = (torch.tensor(passing.weights[k].T) for k in ("Ga", "Gh"))
    assert_allclose(
        passing.output, cell(torch.tensor(passing.aggregate), torch.tensor(features(graph))).detach()
    )


def test_the_receptive_field_grows_a_hop_a_layer():
    rows = influence(build_operator(load_graph("six-node"), "row"), 0, 2)
    assert [int((row > 0).sum()) for row in rows] == [1, 4, 6]
    assert rows[2][4] == pytest.approx(1 / 4 * 1 / 5)


def test_the_three_racers_agree_and_dense_needs_n_squared(monkeypatch):
    monkeypatch.setattr(race, "SIZES", (300,))
    loop, dense, sparse = race.measure_implementations("sym", True)
    assert max(loop.difference, dense.difference) < 1e-12
    assert dense.peak_bytes >= 8 * 300**2 > sparse.peak_bytes
