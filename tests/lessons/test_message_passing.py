from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from gcn_core.lessons.message_passing import sentences
from gcn_core.lessons.message_passing.findings import GcnComparison, RaceResult, Reach, Senders
from gcn_core.lessons.message_passing.race import Measurement
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES, LayerRule, pass_messages
from tests.lessons.test_views import view, words
from tests.support.dense import a_hat, a_tilde, checks, number, on_awkward_graphs, reached, subject_of
from tests.support.graphs import features


@checks(GcnComparison)
@on_awkward_graphs
def test_a_layer_is_called_a_gcn_layer_exactly_if_it_computes_one(graph, choice):
    context, h = subject_of(graph, choice), features(graph)
    for steps in product(MESSAGES, AGGREGATORS, UPDATES):
        rule = LayerRule(*steps, "none")
        kind = GcnComparison.of(rule, context.operator, context.operator_for("sym", True)).kind
        if kind in ("gcn", "matrix"):
            passing = pass_messages(context.operator, h, rule)
            weight = (
                passing.weights["W"]
                if rule.message == "copy"
                else passing.weights["M"] @ passing.weights["W"]
            )
            assert np.allclose(passing.output, a_hat(graph, "sym", True) @ h @ weight) == (kind == "gcn")
        else:
            assert getattr(rule, kind) in ("mlp", "max", "attention", "gru")


@checks(Senders, Reach)
@on_awkward_graphs
def test_whom_a_node_hears_and_depends_on(graph, choice):
    operator, tilde, shown = subject_of(graph, choice).operator, a_tilde(graph, choice[1]), np.array([0])
    found = Senders.of(operator, 0, shown)
    assert found == Senders(np.count_nonzero(tilde[0]), tilde[0, 0] > 0, tilde[0, 0] > 0)
    start = sentences.describe_stages(found, LayerRule(), "a", np.ones(1), np.ones(1))[0]
    assert ("itself" in start, "no node" in start) == (tilde[0, 0] > 0, not tilde[0].any())
    for k, each in enumerate(Reach.by_layer(operator, 0, 4, shown)):
        assert (
            number(sentences.describe_reach(each, "a", 9), "on # of")
            == reached(a_hat(graph, *choice), k)[0].sum()
        )


@checks(RaceResult)
@given(st.lists(st.floats(1e-6, 10), min_size=3, max_size=3))
def test_the_races_ratios(times):
    laps = [
        Measurement(name, 3000, seconds, 0, 0)
        for name, seconds in zip(("loop", "dense", "sparse"), times, strict=True)
    ]
    said = sentences.describe_race(
        RaceResult.of([Measurement("loop", 30, 1, 0, 0), *laps, Measurement("sparse", 9000, 1, 0, 0)])
    )
    assert number(said, "loop takes #") == approx(times[0] / times[2], rel=0.05)
    assert number(said, "dense product #") == approx(times[1] / times[2], rel=0.05)


@pytest.mark.parametrize("graph", ["karate", "six-node", "cora"])
def test_it_opens_on_one_node_with_something_to_show_under_every_aggregator(graph):
    ends = [
        view("message-passing", graph=graph, aggregate=name)
        .charts[0]
        .figure["layout"]["meta"]["frames"][-1]["caption"]
        for name in AGGREGATORS
    ]
    assert len({text.split()[1] for text in ends}) == 1
    assert sum("[0, 0]" in text for text in ends) <= 1 and len(set(ends)) >= 4


def test_attention_shows_the_scores_whose_softmax_are_its_weights():
    [table] = view("message-passing", graph="six-node", node="C", aggregate="attention").charts[0].tables
    scores, weights = (
        np.array([row[table.header.index(name)] for row in table.rows[:-2]])
        for name in ("score 1", "weight 1")
    )
    assert_allclose(weights, np.exp(scores) / np.exp(scores).sum())


def test_a_hubs_terms_are_lumped_in_words_and_exported_whole():
    built = view("message-passing", graph="cora", node="35")
    assert "lists 7 of the 169 senders" in words(built) and "only 12 of the 169" in words(built)
    *terms, aggregate, _ = built.charts[0].tables[0].rows
    assert len(terms) == 169 and sum(row[-1] for row in terms) == approx(aggregate[-1])
