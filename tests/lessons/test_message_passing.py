"""The Message passing page's findings, sentences and worksheet."""

import inspect
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from gcn_core.lessons.catalogue import PAGES, Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.message_passing import sentences
from gcn_core.lessons.message_passing.findings import GcnComparison, RaceResult, Reach, Senders
from gcn_core.lessons.message_passing.race import IMPLEMENTATIONS, Measurement
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, LayerRule, pass_messages
from tests.support.dense import a_hat, a_tilde, checks, number, on_awkward_graphs, reached, subject_of
from tests.support.graphs import OPERATORS, features, graphs
from tests.support.sizes import examples
from tests.support.views import view, words


@checks(GcnComparison)
@on_awkward_graphs
def test_a_layer_is_called_a_gcn_layer_exactly_if_it_computes_one(graph, choice):
    context = subject_of(graph, choice)
    h = features(graph)
    for message, aggregate, update in product(MESSAGES, AGGREGATORS, UPDATES):
        rule = LayerRule(message, aggregate, update, activation="none")
        kind = GcnComparison.of(rule, context.operator, context.operator_for("sym", loops=True)).kind
        if kind in ("gcn", "matrix"):
            layer = pass_messages(context.operator, h, rule)
            w = layer.weights["W"]
            if message != "copy":
                w = layer.weights["M"] @ w
            assert np.allclose(layer.output, a_hat(graph, "sym", loops=True) @ h @ w) == (kind == "gcn")
        else:
            # The kind names the step that a GCN lacks.
            assert getattr(rule, kind) in ("mlp", "max", "attention", "gru")


@checks(Senders, Reach)
@on_awkward_graphs
def test_a_nodes_senders_and_the_nodes_that_it_depends_on(graph, choice):
    norm, loops = choice
    operator = subject_of(graph, choice).operator
    row = a_tilde(graph, loops)[0]
    has_loop = row[0] > 0
    shown = np.array([0])

    senders = Senders.of(operator, node=0, shown=shown)
    assert senders == Senders(np.count_nonzero(row), includes_itself=has_loop, drawn=int(has_loop))
    captions = sentences.describe_stages(senders, LayerRule(), "a", aggregate=np.ones(1), output=np.ones(1))
    assert ("itself" in captions[0] or "its own" in captions[0]) == has_loop
    assert ("No edge" in captions[0]) == (not row.any())

    for k, reach in enumerate(Reach.by_layer(operator, node=0, layers=4, shown=shown)):
        caption = sentences.describe_reach(reach, "a", n_nodes=9)
        assert number(caption, "on # of") == reached(a_hat(graph, norm, loops), k)[0].sum()

    answer = sentences.describe_receptive_field(Reach.by_layer(operator, 0, 4, shown), "a", graph.n_nodes)
    sizes = [reached(a_hat(graph, norm, loops), k)[0].sum() for k in range(1, 5)]
    assert ("no node's features reach" in answer) == (sizes[-1] == 0)
    if not sizes[-1]:
        return
    n_listed = sizes.index(graph.n_nodes) + 1 if graph.n_nodes in sizes else 4
    if n_listed > 1:
        *first, last = map(str, sizes[:n_listed])
        assert f"has {', '.join(first)} and {last} nodes" in answer
    if graph.n_nodes in sizes:
        assert number(answer, "After # layers?, every node") == sizes.index(graph.n_nodes) + 1
    else:
        assert number(answer, "only # of") == sizes[-1]


@given(graphs(), st.sampled_from(OPERATORS))
@examples(30)
def test_the_answer_about_one_node_is_a_row_of_the_dense_product(graph, choice):
    x = features(graph, 1).round(1)
    graph = replace(graph, features=x, feature_names=())
    context = subject_of(graph, choice, node=graph.ids[0], w0="-2", activation="none")
    answer = build_view("message-passing", context).answer
    n_messages = np.count_nonzero(a_tilde(graph, choice[1])[0])
    aggregate = a_hat(graph, *choice)[0] @ x[:, 0]
    assert ("no messages" in answer) == (n_messages == 0)
    assert number(answer, r"embedding (?:to|is) \[#") == approx(-2 * aggregate, abs=0.006)
    if n_messages:
        assert number(answer, "receives # message") == n_messages
        assert number(answer, r"(?:vector|aggregate) \[#") == approx(aggregate, abs=0.006)
    is_gcn = np.allclose(a_hat(graph, *choice), a_hat(graph, "sym", loops=True), atol=0)
    assert ("exactly a GCN layer" in answer) == is_gcn


@checks(RaceResult)
@given(st.lists(st.floats(1e-6, 10), min_size=3, max_size=3))
def test_the_races_ratios(times):
    loop, dense, sparse = times
    runs = [
        ("loop", 30, 1),
        ("loop", 3000, loop),
        ("dense", 3000, dense),
        ("sparse", 3000, sparse),
        ("sparse", 9000, 1),
    ]
    measurements = [
        Measurement(name, nodes, seconds, peak_bytes=0, difference=0) for name, nodes, seconds in runs
    ]
    caption = sentences.describe_race(RaceResult.of(measurements))
    assert number(caption, "loop takes #") == approx(loop / sparse, rel=0.05)
    assert number(caption, "dense product #") == approx(dense / sparse, rel=0.05)
    assert ("is fastest" in caption) == (sparse < min(loop, dense))


def test_the_listings_fit_in_half_of_the_page():
    sources = "".join(inspect.getsource(each.function) for each in IMPLEMENTATIONS.values())
    assert max(map(len, sources.splitlines())) <= 62


@pytest.mark.parametrize("graph", ["karate", "six-node", "cora"])
def test_it_opens_on_one_node_with_something_to_show_under_every_aggregator(graph):
    answers = [view("message-passing", graph=graph, aggregate=name).answer for name in AGGREGATORS]
    node_names = {answer.split()[1] for answer in answers}
    outputs = [re.search(r"embedding to (\[.*?\])", answer)[1] for answer in answers]
    assert len(node_names) == 1
    assert outputs.count("[0, 0]") <= 1
    assert len(set(outputs)) >= 4


def test_attention_shows_the_scores_whose_softmax_are_its_weights():
    [table] = view("message-passing", graph="six-node", node="C", aggregate="attention").charts[0].tables
    *sender_rows, _aggregate, _output = table.rows
    scores = np.array([row[table.header.index("score 1")] for row in sender_rows])
    weights = np.array([row[table.header.index("weight 1")] for row in sender_rows])
    assert_allclose(weights, np.exp(scores) / np.exp(scores).sum())


def test_a_hubs_terms_are_lumped_in_words_and_exported_whole():
    built = view("message-passing", graph="cora", node="35")
    assert "lists 7 of the 169 senders" in words(built)
    assert "Only 12 of the 169" in words(built)
    *terms, aggregate, _output = built.charts[0].tables[0].rows
    assert len(terms) == 169
    assert sum(row[-1] for row in terms) == approx(aggregate[-1])


def test_the_button_makes_it_a_gcn_layer_and_then_goes():
    toolbar = PAGES["message-passing"].views["steps"].toolbar
    settings = Settings(graph="six-node", norm="sum", loops=False, aggregate="max")
    [button] = toolbar(ViewContext.of(settings))
    after = settings.with_changes(button.changes)
    assert (after.norm, after.loops, after.aggregate) == ("sym", True, "operator")
    assert list(toolbar(ViewContext.of(after))) == []
