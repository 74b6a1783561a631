"""Shuffles against a permutation matrix, and colour refinement against NetworkX."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from urllib.parse import parse_qsl

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gcn_core import Graph, load_graph, to_networkx
from gcn_core.lessons.catalogue import PAGES, Settings
from gcn_core.lessons.limits import pairs, sentences
from gcn_core.lessons.limits.findings import (
    EmbeddingComparison,
    FirstDifference,
    RefinementRound,
    ShuffledLayer,
)
from gcn_core.lessons.limits.history import PairHistory
from gcn_core.lessons.limits.views import as_own_pair
from gcn_core.state.links import link_query, read_link
from gcn_core.state.scenes import Scene
from gcn_core.state.tab_state import TabState
from tests.support.dense import a_hat, checks, number, on_awkward_graphs
from tests.support.graphs import AWKWARD, features
from tests.support.views import view, words

TEXTS = st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6)).filter(lambda ends: ends[0] != ends[1])).map(
    lambda edges: ", ".join([*"123456", *(f"{i}-{j}" for i, j in edges)])
)


@checks(ShuffledLayer)
@on_awkward_graphs
def test_a_shuffle_changes_a_and_only_moves_h(graph, choice):
    x = features(graph)
    w = np.arange(6.0).reshape(3, 2)
    found = ShuffledLayer.of(graph, x, w, *choice, seed=3)
    a = graph.adjacency.toarray()
    p = np.eye(len(a))[found.order]
    text = sentences.describe_shuffle(found)
    assert_allclose(found.graph.adjacency.toarray(), p @ a @ p.T)
    assert_allclose(found.after, p @ a_hat(graph, *choice) @ x @ w, atol=1e-9)
    changed = (p @ a @ p.T != a).sum()
    if changed:
        assert number(text, "changes #") == changed and "keeps its embedding" in text
    else:
        assert "same adjacency matrix" in text or graph.n_nodes == 1


def weisfeiler_lehman_hash(graph, rounds):
    network = to_networkx(graph)
    nx.set_node_attributes(network, ".", "kind")
    return nx.weisfeiler_lehman_graph_hash(network, node_attr="kind", iterations=rounds)


def colour_counts(graph, k):
    """Return how many nodes have each of NetworkX's hashes after k rounds."""
    network = to_networkx(graph)
    nx.set_node_attributes(network, ".", "kind")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(network, node_attr="kind", iterations=k)
    return Counter(by_round[-1] for by_round in hashes.values())


def are_isomorphic(left, right):
    return nx.is_isomorphic(to_networkx(left), to_networkx(right))


@checks(RefinementRound, FirstDifference)
@pytest.mark.filterwarnings("ignore:The hashes produced")
@given(TEXTS, TEXTS | st.none())
def test_refinement_is_that_of_networkx_and_no_network_does_better(one, other):
    left = pairs.parse_graph(one)
    right = pairs.parse_graph(pairs.rewired_pair(left, 0).right if other is None else other)
    rounds = RefinementRound.all_of(left, right, 0)
    for k, current in enumerate(rounds[1:], 1):
        hashes_differ = weisfeiler_lehman_hash(left, k) != weisfeiler_lehman_hash(right, k)
        sums_differ = current.comparisons["sum"].verdict != "same"
        assert current.counts_differ == hashes_differ == sums_differ
        if "ahead" in sentences.describe_round(rounds, k):
            assert rounds[k + 1].counts_differ and current.comparisons["gcn"].verdict == "apart"

    never_apart = weisfeiler_lehman_hash(left, 12) == weisfeiler_lehman_hash(right, 12)
    same = are_isomorphic(left, right)
    text = sentences.describe_verdict(rounds)
    assert ("however deep" in text) == (never_apart and not same)
    assert ("the same graph" in text) == same
    if never_apart:
        verdicts = {comparison.verdict for current in rounds for comparison in current.comparisons.values()}
        assert verdicts == {"same"}
    else:
        first = next(k for k in range(1, 13) if colour_counts(left, k) != colour_counts(right, k))
        assert number(text, "round #") == number(text, "with # layer") == first
        on_left, on_right = colour_counts(left, first), colour_counts(right, first)
        stated = number(text, "# on the left"), number(text, "# on the right")
        assert stated[0] != stated[1]
        assert stated in [(on_left[colour], on_right[colour]) for colour in on_left | on_right]


@checks(EmbeddingComparison)
@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [([1, 2], [2, 1], "same"), ([1, 2], [1, 2, 2], "count"), ([1, 2], [1, 2.000001], "apart")],
)
def test_a_verdict(left, right, verdict):
    assert EmbeddingComparison.of(np.array([*left, *right])[:, None], len(left)).verdict == verdict


@pytest.mark.parametrize(
    ("pair", "k", "aggregators"),
    [
        ("triangles", -1, ""),
        ("decalin", -1, ""),
        ("mean", 1, "sum gcn"),
        ("max", 1, "sum mean gcn"),
        ("regular", -1, "sum"),
        ("trees", 1, "gcn"),
        ("trees", 2, "sum gcn"),
    ],
)
def test_the_classic_pairs(pair, k, aggregators):
    left, right = (pairs.parse_graph(text) for text in (pairs.PAIRS[pair].left, pairs.PAIRS[pair].right))
    assert not nx.is_isomorphic(to_networkx(left), to_networkx(right))
    for seed in range(5):
        comparisons = RefinementRound.all_of(left, right, seed)[k].comparisons
        apart = [name for name, comparison in comparisons.items() if comparison.verdict == "apart"]
        assert apart == aggregators.split()


def verdict_and_notes(**settings):
    return words(view("limits", view="apart", **settings))


def test_rewiring_keeps_the_degrees():
    pair = pairs.rewired_pair(load_graph("karate"), 1)
    left = pairs.parse_graph(pair.left)
    right = pairs.parse_graph(pair.right)
    assert left.degrees.tolist() == right.degrees.tolist() and (left.adjacency != right.adjacency).nnz


@pytest.mark.parametrize(
    ("name", "same"), [("ring", False), ("karate", False), ("six-node", True), ("star", True)]
)
def test_a_rewiring_is_another_graph_or_is_said_not_to_be(name, same):
    for seed in range(1, 4):
        pair = pairs.rewired_pair(load_graph(name), seed)
        assert are_isomorphic(pairs.parse_graph(pair.left), pairs.parse_graph(pair.right)) == same
    text = verdict_and_notes(graph=name, pair="sidebar")
    assert ("the same graph" in text, "No way was found" in text) == (same, same)


@pytest.mark.parametrize(("right", "same"), [("b7-a2-a1", True), ("a1-b1-a2", False)])
def test_a_typed_pair_is_one_graph_only_if_its_features_match_too(right, same):
    text = verdict_and_notes(pair="own", left="a1-a2-b1", right=right)
    assert ("the same graph" in text) == same and "however deep" not in text


def test_undo_brings_back_the_pair_that_an_edit_replaced_and_redo_the_edit():
    mine = Settings(pair="own", left="1-2-3", right="1-2, 3")
    history = PairHistory(mine)
    classic = mine.with_changes({"pair": "decalin"})
    history.observe(classic)
    assert not history.can_undo
    edited = classic.with_changes({"pair": "own", "left": "1-2", "right": "3-4"})
    undone = edited.with_changes(history.undo(edited))
    assert undone == classic and not history.can_undo
    assert undone.with_changes(history.redo(undone)) == edited and not history.can_redo


def test_any_graph_can_be_set_against_itself_rewired():
    for graph in AWKWARD.values():
        built = view("limits", graph, view="apart", pair="sidebar")
        assert built.charts or "Choose a graph" in words(built)


def test_two_clicks_join_two_nodes_and_two_more_part_them():
    settings = Settings()
    clicked = PAGES["limits"].views["apart"].on_click
    edges = []
    for node in "1414":
        settings = settings.with_changes(
            clicked(settings, {"held": f"left:{node}", "left": "1-2-3-4", "right": "1"})
        )
        edges.append(pairs.parse_graph(settings.left).n_edges)
    assert edges == [3, 4, 4, 3] and (settings.pair, settings.right) == ("own", "1")
    assert settings.with_changes({"graph": "ring", "pair": "decalin"}).left == settings.left


@pytest.mark.parametrize("text", ["1->2, 2->3", "(1,2),(2,3)", "1 2 0.5", "1 2 3", "1,2\n2,3"])
def test_other_kinds_of_edge_list_are_refused_and_not_misread(text):
    assert "cannot be read" in words(view("limits", view="apart", pair="own", left=text))


@pytest.mark.parametrize(
    ("left", "right", "letter_features", "verdict", "has_features"),
    [
        ("A-B-C-A", "D-E-F-D", None, "the same graph", False),
        ("A-B-C", "B-A-C", None, "the same graph", False),
        ("u1-u2-u3", "v1-v2-v3", None, "the same graph", False),
        ("A-B-C", "B-A-C", True, "with 1 layer of", True),
        ("a1-a2-b", "a1-b-a2", None, "with 1 layer of", True),
        ("a1-a2-b", "a1-b-a2", False, "the same graph", False),
        ("a1-a2", "a1-b1", None, "a count of 2 on the left and 1 on the right", True),
        ("A-B-C", "D-E", None, "numbers of nodes: 3 and 2", False),
    ],
)
def test_letters_are_features_only_if_asked_for(left, right, letter_features, verdict, has_features):
    text = verdict_and_notes(pair="own", left=left, right=right, letter_features=letter_features)
    assert verdict in text
    assert ("are node features here" in text) == has_features


@pytest.mark.parametrize(
    ("left", "right", "switches"),
    [("1-2", "3-4", []), ("A-B", "C-D", [False]), ("a1-b1", "a1-a2", [True]), ("1->2", "a-b", [])],
)
def test_the_switch_shows_whether_letters_are_features_where_that_matters(left, right, switches):
    context = Scene("limits", Settings(pair="own", left=left, right=right)).context()
    _menu, _editor, *others = PAGES["limits"].views["apart"].sidebar(context)
    assert [switch.value for switch in others] == switches


def test_the_choice_of_features_belongs_to_my_own_pair():
    classic = Settings(pair="mean", letter_features=False)
    assert verdict_and_notes(pair="mean", letter_features=False) == verdict_and_notes(pair="mean")
    history = PairHistory(classic)
    edited = classic.with_changes(as_own_pair(classic, {"left": "a1-b1", "right": "a1-a2"}))
    assert edited.letter_features is None
    assert edited.with_changes(history.undo(edited)) == classic


@pytest.mark.parametrize(
    "change",
    [
        {"pair": "trees"},
        {"left": "1-2"},
        {"right": "1"},
        {"shuffles": 2},
        {"graph": "ring"},
        {"letter_features": True},
    ],
)
def test_another_pair_opens_on_its_last_round(change):
    editor = TabState().editor
    editor.change({"round": 1})
    editor.change({"held": "left:1"})
    assert editor.frame_request.settings.round == editor.settings.round == 1
    editor.change(change)
    assert editor.frame_request.settings.round is editor.settings.round is None


def test_a_link_keeps_its_round_and_its_features():
    settings = Settings(view="apart", pair="own", left="A-B", letter_features=True, round=1)
    query = dict(parse_qsl(link_query(Scene("limits", settings))))
    assert read_link("limits", query)[0].settings == settings


def test_every_mark_among_the_embeddings_is_in_the_key():
    traces = view("limits", view="apart", pair="trees").charts[0].figure["data"]
    in_key = {trace["marker"]["symbol"] for trace in traces if trace["showlegend"]}
    assert in_key == {"square", "circle", "circle-open", "diamond"}


@pytest.mark.parametrize("n_columns", [2, 9])
def test_huge_features_are_scaled_down_and_said_to_be(n_columns):
    star = load_graph("star")
    built = view("limits", replace(star, features=np.full((6, n_columns), 1.7e308)), norm="sum")
    small = view("limits", replace(star, features=np.full((6, n_columns), 1.7)), norm="sum")
    assert built.answer == small.answer and "divided by 1×10³⁰⁸" in words(built)
    assert_allclose(built.charts[2].tables[1].values, small.charts[2].tables[1].values)


def test_a_long_name_keeps_its_number_through_a_shuffle():
    path = Graph.from_edges(pairwise(f"University of {letter}" for letter in "ABCD"))
    built = view("limits", path, shuffles=2)
    _network, unshuffled, shuffled = built.charts
    before = {name: row for name, *row in unshuffled.tables[1].rows}
    after = {name: row for name, *row in shuffled.tables[1].rows}
    assert list(before) != list(after) and before == after and "4 = University of D" in words(built)


def test_what_is_left_out_or_mixed_is_named():
    for name in ("directed", "weighted", "no labels"):
        text = words(view("limits", AWKWARD[name], view="apart", pair="sidebar"))
        assert ("directions and weights of the edges are ignored" in text) == (name != "no labels")
    assert "34 columns" in words(view("limits")) and "columns" not in words(view("limits", graph="six-node"))
