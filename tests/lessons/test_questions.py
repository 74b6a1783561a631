"""Check each question's key against the dense mathematics, and each usual mistake against its hint."""

from contextlib import suppress

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import ExplorerError, Graph, load_graph, to_networkx, train
from gcn_core.lessons.questions.marking import judge_reply
from gcn_core.lessons.questions.question import QuestionContext
from gcn_core.lessons.questions.tasks import TASKS, ask_question
from gcn_core.text.expressions import evaluate
from tests.support.dense import a_hat, on_awkward_graphs, reached, subject_of
from tests.support.graphs import AWKWARD, graphs

FOUR_NODES = load_graph("four-node")
SIX_NODES = load_graph("six-node")


def ask(task, graph, choice=("sym", True), start=None, reveal=None, **settings):
    context = subject_of(graph, choice, **{"features": "number"} | settings)
    return ask_question(task, QuestionContext(context, context.with_settings(**reveal or {}), start or graph))


def accepted_options(question):
    return {reply for reply in question.options if judge_reply(question, reply).is_right}


def nodes_with_highest(graph, values):
    return {name for name, value in zip(graph.ids, values, strict=True) if np.isclose(value, max(values))}


@on_awkward_graphs
def test_the_answers_are_those_of_the_dense_matrices(graph, choice):
    if not graph.n_edges:
        with pytest.raises(ExplorerError, match="needs a graph with some edges"):
            ask("entry", graph, choice)
        return
    a = a_hat(graph, *choice)
    x = np.arange(1, graph.n_nodes + 1)
    index_of = graph.ids.index
    links = (graph.adjacency.toarray() > 0) & ~np.eye(graph.n_nodes, dtype=bool)

    def check_number(task, value_at, **settings):
        question = ask(task, graph, choice, **settings)
        value = value_at(
            *(index_of(question.focus[key]) for key in ("node", "sender") if question.focus.get(key))
        )
        assert judge_reply(question, f"{value:.15f}").is_right
        assert not judge_reply(question, f"{value + 0.5:.3f}").is_right

    check_number("entry", lambda i, j: a[i, j])
    check_number("gather", lambda i: (a @ x)[i])
    check_number("products", lambda: np.count_nonzero(a))
    check_number("reach", lambda i: reached(a, 2)[i].sum(), hop=2)
    check_number("mean-degree", lambda: links.sum(axis=1).mean())
    assert accepted_options(ask("hub", graph, choice)) == nodes_with_highest(graph, links.sum(axis=1))
    if abs(a @ x - x).max() > 1e-9:
        assert accepted_options(ask("changes", graph, choice)) == nodes_with_highest(graph, abs(a @ x - x))
    question = ask("loudest", graph, choice)
    i = index_of(question.focus["node"])
    assert accepted_options(question) == nodes_with_highest(graph, np.where(links[i], a[i], -1))
    values = np.linalg.matrix_power(a, 10).sum(axis=1)
    size = np.sqrt(np.mean(values**2))
    most_last = (values > 0.1).mean() >= 0.5
    if size >= 10:
        growth = "grows"
    elif size > 0.1 and most_last:
        growth = "stays"
    else:
        growth = "shrinks"
    assert accepted_options(ask("growth", graph, choice)) == {growth}


@pytest.mark.parametrize(
    "reply", ["1/√8", "1/sqrt(8)", "sqrt(2)/4", "1/2√2", "8^-0.5", "0.35", "0,354", "０.３５", "= .3535"]
)
def test_an_entry_as_students_write_it(reply):
    verdict = judge_reply(ask("entry", FOUR_NODES, node="1", sender="2"), reply)
    assert verdict.is_right
    assert "1/(√4 · √2) = 1/√8" in verdict.feedback


@pytest.mark.parametrize(
    ("task", "norm", "reply", "hint"),
    [
        ("entry", "sym", "1/sqrt3", "left out the self-loops"),
        ("entry", "sym", "1/8", "without a square root"),
        ("entry", "sym", "1/4", "degree of the receiver"),
        ("entry", "sym", "0.4", "Close."),
        ("entry", "sym", "an eighth", "not a number"),
        ("entry", "sym", "7", "Find the degrees of 1 and 2"),
        ("entry", "row", "1/3", "left out the self-loops"),
        ("entry", "row", "1/2", "swapped row and column"),
        ("gather", "sum", "9", "left out the self-loop"),
        ("gather", "row", "10", "not divided by any degree"),
        ("products", "sym", "8", "left out the self-loops"),
        ("products", "sym", "4", "each way"),
        ("mean-degree", "sym", "1", "two ends"),
    ],
)
def test_a_usual_mistake_has_its_own_hint(task, norm, reply, hint):
    verdict = judge_reply(ask(task, FOUR_NODES, (norm, True), node="1", sender="2"), reply)
    assert not verdict.is_right
    assert hint in verdict.feedback


def test_only_a_neighbour_counts_most_even_if_its_weight_is_zero():
    graph = Graph.from_edges(["ab"], nodes="abc", directed=True)
    assert accepted_options(ask("loudest", graph, ("both", False))) == {"a"}


def test_the_worked_step():
    def ask_worked(task, **settings):
        settings |= {"features": "own", "w0": "1,-1;0,1", "w1": "1,0;-1,1"}
        return ask(task, load_graph("worked"), ("row", True), **settings)

    assert accepted_options(ask_worked("loss")) == {"4"}
    assert "no label" in judge_reply(ask_worked("loss"), "1").feedback
    assert judge_reply(ask_worked("gradient"), "4").is_right
    assert "only the training nodes" in judge_reply(ask_worked("gradient"), "2").feedback
    assert accepted_options(ask_worked("surest")) == {"2"}
    assert judge_reply(ask_worked("output", node="3"), "2/3").is_right
    assert "before ReLU" in judge_reply(ask_worked("output", node="1"), "-1/4").feedback
    assert "row of W" in judge_reply(ask_worked("output", node="3"), "1").feedback


def test_smoothing():
    assert judge_reply(
        ask("energy", load_graph("karate"), features="own"), "4"
    ).is_right  # It falls from 0.764 to 0.0633.
    assert accepted_options(ask("limit", SIX_NODES)) == {"alike"}
    assert accepted_options(ask("limit", AWKWARD["disconnected"])) == {"apart"}


@given(graphs(directed=False))
def test_only_a_bridge_stops_the_mixing(start):
    bridges = {frozenset(map(str, pair)) for pair in nx.bridges(to_networkx(start))}
    edges = [(start.ids[j], start.ids[i]) for j, i, _weight in zip(*start.edge_list(), strict=True)]
    if not bridges:
        return
    for edge in edges:
        rest = Graph.from_edges([other for other in edges if other != edge], nodes=start.ids)
        question = ask("cut", rest, start=start)
        assert judge_reply(question, question.edit_outcome).is_right == (frozenset(edge) in bridges)


def test_an_arrow_the_wrong_way_is_row_for_column():
    def after_drawing(*arrows):
        start = Graph.from_edges(["ab", "bc"], directed=True)
        graph = Graph.from_edges(["ab", "bc", *arrows], directed=True)
        return ask("join", graph, start=start, node="a", sender="c")

    right_way = after_drawing("ca")
    wrong_way = after_drawing("ac")
    assert after_drawing().edit_outcome == ""
    assert judge_reply(right_way, right_way.edit_outcome).is_right
    assert "row c, column a" in judge_reply(wrong_way, wrong_way.edit_outcome).feedback


def test_a_prediction_is_judged_by_a_real_training():
    karate = load_graph("karate")
    first, second = (train(karate, steps=30, model=model)[0].test_accuracy for model in ("mlp", "gcn"))
    question = ask("accuracy", karate, features="own", steps=30, model="mlp", reveal={"model": "gcn"})
    assert accepted_options(question) == {"rises"}
    assert f"from {first:.1%} to {second:.1%}" in judge_reply(question, "falls").feedback
    assert (
        f"MLP {first:.1%}"
        in judge_reply(ask("winner", karate, features="own", steps=30, baselines=True), "0").feedback
    )


@pytest.mark.parametrize("task", TASKS)
def test_on_any_graph_a_question_has_an_answer_or_says_what_it_needs(task):
    for graph in AWKWARD.values():
        with suppress(ExplorerError), np.printoptions(floatmode="unique"):
            question = ask(task, graph, steps=2, depth=8)
            key = question.solve()
            assert key.explanation, graph.ids
            assert judge_reply(question, str(key.answers[0])).is_right, graph.ids


@given(st.text("0123456789.,/*^√()-+e sqrt²", max_size=30) | st.text(max_size=20))
def test_any_text_is_a_finite_number_or_none(text):
    value = evaluate(text)
    assert value is None or np.isfinite(value)
