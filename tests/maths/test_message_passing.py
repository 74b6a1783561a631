"""Each way to pass messages matches PyG, torch or the traced GCN layer."""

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


def apply_layer(graph, choice=("sym", True), **rule):
    norm, loops = choice
    operator = build_operator(graph, norm, self_loops=loops)
    return pass_messages(operator, features(graph), LayerRule(**rule))


def parse_numbers(line):
    return [number(text, "#") for text in line.split(", ")]


def edge_index(result):
    return torch.tensor(np.array([result.edges.senders, result.edges.receivers])).long()


@given(
    graphs(), st.sampled_from(OPERATORS), st.sampled_from(list(AGGREGATORS)), st.sampled_from(list(MESSAGES))
)
def test_the_terms_shown_add_up_to_the_nodes_row(graph, choice, aggregate, message):
    result = apply_layer(graph, choice, aggregate=aggregate, message=message)
    for node in range(graph.n_nodes):
        sheet = build_worksheet(graph.ids, node, features(graph), result, LayerRule(message, aggregate))
        lines = sheet.columns[-1].texts
        terms = [parse_numbers(line) for line in lines]
        assert_allclose(np.sum(terms, axis=0), result.aggregate[node], atol=0.005 * len(lines) + 1e-9)


@given(graphs(), st.sampled_from(OPERATORS))
def test_the_default_rule_is_the_traced_gcn_layer(graph, choice):
    result = apply_layer(graph, choice)
    layer = trace_layers(result.edges.operator, features(graph), [result.weights["W"]]).layers[0]
    assert_allclose(result.aggregate, layer.aggregate, atol=1e-12)
    assert_allclose(result.output, layer.output, atol=1e-12)


@given(graphs(), st.sampled_from(["sum", "mean", "max"]), st.booleans())
def test_plain_aggregators_equal_pyg(graph, aggregate, loops):
    result = apply_layer(graph, ("sym", loops), aggregate=aggregate)
    expected = SimpleConv(aggregate)(torch.tensor(features(graph)), edge_index(result))
    assert_allclose(result.aggregate, expected, atol=1e-12)


@given(graphs())
def test_attention_equals_gatconv(graph):
    result = apply_layer(graph, aggregate="attention", message="linear")
    layer = GATConv(3, 2, add_self_loops=False, bias=False).double()
    for parameter, name in ((layer.lin.weight, "M"), (layer.att_src, "a"), (layer.att_dst, "b")):
        parameter.data = torch.tensor(result.weights[name].T).reshape(parameter.shape)
    assert_allclose(
        result.aggregate, layer(torch.tensor(features(graph)), edge_index(result)).detach(), atol=1e-9
    )


def test_gru_equals_torch():
    graph = load_graph("six-node")
    result = apply_layer(graph, update="gru")
    cell = torch.nn.GRUCell(3, 3, bias=False).double()
    cell.weight_ih.data, cell.weight_hh.data = (torch.tensor(result.weights[k].T) for k in ("Ga", "Gh"))
    assert_allclose(
        result.output, cell(torch.tensor(result.aggregate), torch.tensor(features(graph))).detach()
    )


def test_the_receptive_field_grows_a_hop_a_layer():
    rows = influence(build_operator(load_graph("six-node"), "row"), 0, 2)
    assert [int((row > 0).sum()) for row in rows] == [1, 4, 6]
    assert rows[2][4] == pytest.approx(1 / 4 * 1 / 5)


def test_the_three_implementations_agree_and_dense_needs_n_squared(monkeypatch):
    monkeypatch.setattr(race, "SIZES", (300,))
    loop, dense, sparse = race.measure_implementations("sym", True)
    assert max(loop.difference, dense.difference) < 1e-12
    assert dense.peak_bytes >= 8 * 300**2 > sparse.peak_bytes
