"""What the view of over-squashing says, against dense matrices and NetworkX."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import gcn_core as gcn
from gcn_core import ExplorerError, Graph
from gcn_core.lessons.catalogue import PAGES, Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.limits.squashing import selection, sentences
from gcn_core.lessons.limits.squashing.findings import Bottleneck, Reach, ShortcutEffect, SmoothingRate
from gcn_core.lessons.questions.marking import judge_reply
from tests.lessons.test_questions import accepted_options, ask
from tests.maths.test_squashing import network_of
from tests.support.dense import a_hat, checks, joined, number, on_awkward_graphs, subject_of
from tests.support.graphs import AWKWARD, OPERATORS, graphs
from tests.support.tabs import Tab
from tests.support.views import view, words

SPEC = PAGES["limits"].views["squash"]
BARBELL = ViewContext.of(Settings(graph="barbell", size=10)).graph
SYM = ("sym", True)


def squash(own=None, **settings):
    return view("limits", own, view="squash", **settings)


def measurements(built):
    return [row[1:] for row in built.charts[1].tables[0].rows]


def drawn_names(built):
    return [row[0] for row in built.charts[0].tables[0].rows]


def dense_rate(graph, choice, node):
    nodes = np.flatnonzero(joined(graph)[node])
    sizes = np.sort(abs(np.linalg.eigvals(a_hat(graph, *choice)[np.ix_(nodes, nodes)])))
    return sizes[-2] / sizes[-1]


def test_the_worked_example():
    plain = squash(graph="barbell", size=10)
    assert (
        "over-squashing: after 3 layers, the influence of node 9 on node 0 is 0.00556, only 3%"
        in plain.answer
    )
    assert "The edge 4–5 is a bottleneck" in plain.answer
    effect = ShortcutEffect.of(BARBELL, selection.NodePair(0, 9, 3, 3), (1, 8), *SYM)
    for reach, far, near, resistance in [
        (effect.before, 1 / 180, 0.1869, 1.8),
        (effect.after, 1 / 90, 0.1742, 1.1),
    ]:
        assert_allclose([reach.influence, reach.resistance], [far, resistance])
        assert reach.influences[2] == pytest.approx(near, abs=5e-5)
    assert measurements(squash(BARBELL, shortcut_from="1", shortcut_to="8")) == [
        ["0.00556", "1.8", "0.9416", "77"],
        ["0.0111", "1.1", "0.8803", "37"],
    ]


@checks(Reach, Bottleneck, SmoothingRate)
@on_awkward_graphs
def test_what_is_said_of_two_nodes_is_true(graph, choice):
    if graph.n_nodes == 1:
        assert "only one node" in squash(graph).answer
        return
    last = graph.n_nodes - 1
    context = subject_of(graph, choice, node=graph.ids[0], sender=graph.ids[last], squash_layers=2)
    reach = Reach.of(graph, selection.choose_pair(context), *choice)
    row = np.linalg.matrix_power(a_hat(graph, *choice), 2)[0]
    text = sentences.describe_influence(graph, reach)
    arrows = nx.from_scipy_sparse_array(graph.adjacency.T, create_using=nx.DiGraph)
    hops = nx.shortest_path_length(arrows, target=0).get(last)
    assert_allclose(reach.influences, row)
    if row[last]:
        share = row[last] / row[1:].max()
        assert number(text, " is #") == pytest.approx(row[last], rel=0.01)
        assert number(text, "# of the most") == pytest.approx(share, rel=0.06)
        assert ("over-squashing" in text) == (hops > 1 and share < 0.1) or np.isclose(share, 0.1)
    elif hops is None:
        assert "at any depth" in text
    elif hops > 2:
        assert number(text, "needs #") == hops
    else:
        assert "without self-loops" in text and not choice[1]

    if graph.directed:
        assert (reach.resistance, reach.smoothing) == (None, None)
        return
    if joined(graph)[0].sum() > 1:
        rate = dense_rate(graph, choice, 0)
        layers = reach.smoothing.layers
        assert reach.smoothing.rate == pytest.approx(rate, abs=1e-7)
        if layers is None:
            assert rate > 1 - 1e-7
        else:
            assert rate**layers <= 0.01001 and rate ** (layers - 1) > 0.00999
    if hops is None:
        assert reach.resistance == np.inf and not sentences.describe_bottleneck(graph, reach)
        return
    network = network_of(graph).subgraph(np.flatnonzero(joined(graph)[0]).tolist())
    assert_allclose(reach.resistance, nx.resistance_distance(network, 0, last, "weight", invert_weight=False))
    cuts = [
        edge for edge in network.edges if not nx.has_path(nx.restricted_view(network, [], [edge]), 0, last)
    ]
    are_only_edges = [any(len(set(network[node]) - {node}) == 1 for node in edge) for edge in cuts]
    assert ("has no other" in sentences.describe_bottleneck(graph, reach)) == (
        bool(cuts) and all(are_only_edges)
    )
    cuts = [edge for edge, is_only_edge in zip(cuts, are_only_edges, strict=True) if not is_only_edge]
    bottleneck = Bottleneck.of(reach.flow)
    assert ("bottleneck" in sentences.describe_bottleneck(graph, reach)) == bool(cuts)
    if cuts:
        assert bottleneck.n_bridges == len(cuts) and set(bottleneck.ends) in map(set, cuts)


@checks(ShortcutEffect)
@given(graphs(), st.sampled_from(OPERATORS), st.data())
def test_what_is_said_of_a_shortcut_is_true(graph, choice, data):
    a = graph.adjacency.toarray()
    start, end = data.draw(st.permutations(range(graph.n_nodes)))[:2]
    ends = {"shortcut_from": str(start), "shortcut_to": str(end)}
    context = subject_of(graph, choice, view="squash", node="0", sender="1", squash_layers=3, **ends)
    built = build_view("limits", context)
    if a[end, start]:
        assert "no edge joins yet" in words(built) and len(measurements(built)) == 1
        return
    a[end, start] = weight = selection.shortcut_weight(graph, 0)
    longer = Graph(graph.ids, a if graph.directed else np.maximum(a, a.T), graph.directed)
    before, after = (np.linalg.matrix_power(a_hat(g, *choice), 3)[0, 1] for g in (graph, longer))
    if graph.weighted:
        assert number(words(built), "has the weight #") == pytest.approx(weight, rel=0.01)
    if np.isclose(before, after, rtol=1e-9, atol=0):
        assert "leaves the influence" in built.answer
    else:
        assert ("raises" if after > before else "lowers") in built.answer
        assert number(built.answer, "from #") == pytest.approx(before, rel=0.01)
        assert number(built.answer, " to #") == pytest.approx(after, rel=0.01)

    n_inside = joined(graph)[0, [start, end]].sum()
    if n_inside < 2:
        assert ("joins two components" if n_inside else "lies outside") in built.answer
    elif graph.directed:
        assert "cannot be computed" in built.answer and "need an undirected graph" in words(built)
    else:
        before, after = dense_rate(graph, choice, 0), dense_rate(longer, choice, 0)
        change = after - before
        if "hardly changes" in built.answer:
            layers = np.ceil(np.log(0.01) / np.log(np.clip([before, after], 0.01, None)) - 1e-6)
            assert layers[0] == layers[1]
            return
        assert ("It speeds up" in built.answer) == (change < -1e-9)
        assert ("slows" in built.answer) == (change > 1e-9)


@pytest.mark.parametrize(
    ("graph", "ends", "choice", "said", "option"),
    [
        (BARBELL, "18", SYM, "It speeds up", "faster"),
        (Graph.from_edges(pairwise("abcdef")), "ad", ("sym", False), "stays at 1", "same"),
        (Graph.from_edges(["ab", "ac", "ad", "ae"]), "bc", SYM, "slows over-smoothing down", "slower"),
    ],
)
def test_a_shortcut_need_not_speed_up_smoothing(graph, ends, choice, said, option):
    shortcut = {"shortcut_from": ends[0], "shortcut_to": ends[1]}
    assert said in squash(graph, loops=choice[1], **shortcut).answer
    assert accepted_options(ask("shortcut", graph, choice, **shortcut)) == {option}


def test_the_best_shortcut_is_sought_in_the_receivers_component():
    graph = Graph.from_edges([*pairwise("xyz"), *pairwise("abcdefghij"), "pq"])
    built = squash(graph, node="g", best_shortcut=True)
    path = nx.path_graph("abcdefghij")
    fall = 1 - nx.effective_graph_resistance(nx.Graph([*path.edges, "bi"])) / nx.effective_graph_resistance(
        path
    )
    assert "shortcut b–i" in built.answer
    assert number(built.notes[0], "by #") == pytest.approx(fall, abs=0.005)
    assert "shortcut x–z" in squash(graph, node="y", best_shortcut=True).answer
    assert "No edge is missing" in words(squash(graph, node="p", best_shortcut=True))


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (AWKWARD["directed"], "need an undirected graph"),
        (AWKWARD["weighted"], "more than a millionfold"),
        (Graph.from_edges(pairwise(range(selection.MAX_NODES + 1))), "up to 3,000 nodes"),
        (Graph.from_edges(combinations(range(250), 2)), "30,000 edges"),
    ],
)
def test_where_there_is_no_resistance_the_influence_comes_with_the_reason(graph, reason, monkeypatch):
    monkeypatch.delattr(selection, "best_shortcut")
    built = squash(graph, best_shortcut=True)
    assert reason in words(built)
    [[influence]] = measurements(built)
    assert influence in built.answer
    assert not list(SPEC.toolbar(subject_of(graph, SYM)))
    with pytest.raises(ExplorerError, match=reason):
        ask("shortcut", graph)


def test_influences_beyond_floating_point_are_refused():
    graph = Graph.from_edges([(i, i + 1, 1e100) for i in range(5)])
    assert "too large or too small" in squash(graph, norm="sum").answer


@pytest.mark.parametrize("seed", range(3))
def test_the_part_of_cora_holds_a_shortest_path_and_stays_while_a_shortcut_is_drawn(seed):
    network = gcn.to_networkx(gcn.load_graph("cora"))
    largest = sorted(max(nx.connected_components(network), key=len))
    receiver, sender, far = np.random.default_rng(seed).choice(largest, 3, replace=False).tolist()
    pair = {"graph": "cora", "node": receiver, "sender": sender}
    names = drawn_names(squash(**pair))
    assert len(names) < 40
    hops = nx.shortest_path_length(network, receiver, sender)
    assert nx.shortest_path_length(network.subgraph(names), receiver, sender) == hops
    assert drawn_names(squash(**pair, shortcut_from=sender, shortcut_to=receiver)) == names
    assert far in drawn_names(squash(**pair, shortcut_from=sender, shortcut_to=far))


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n_edges", [0, 1, 60, 150, 400])
def test_a_part_is_drawn_of_any_large_graph(n_edges, directed):
    rng = np.random.default_rng(n_edges)
    graph = Graph.from_edges(
        rng.integers(120, size=(n_edges, 2)).tolist(), nodes=range(120), directed=directed
    )
    for _attempt in range(10):
        nodes = [str(node) for node in rng.choice(120, 4, replace=False)]
        built = squash(graph, node=nodes[0], sender=nodes[1], shortcut_from=nodes[2], shortcut_to=nodes[3])
        assert set(nodes if len(measurements(built)) == 2 else nodes[:2]) <= set(drawn_names(built))
        drawn = [trace for trace in built.charts[0].figure["data"] if trace.get("name") == "nodes"][-1]
        assert len(set(zip(drawn["x"], drawn["y"], strict=True))) == len(drawn["x"])


def test_a_larger_influence_is_darker_and_none_is_grey():
    built = squash(BARBELL, squash_layers=2)
    [nodes] = [trace for trace in built.charts[0].figure["data"] if trace.get("name") == "nodes"]
    colours = np.array([list(bytes.fromhex(code[1:])) for code in nodes["marker"]["color"]])
    row = np.linalg.matrix_power(a_hat(BARBELL, *SYM), 2)[0]
    assert ((np.ptp(colours, axis=1) == 0) == (row == 0)).all()
    brightness = colours.sum(axis=1)
    assert row[1] > row[4] > row[5] and brightness[1] < brightness[4] < brightness[5]


def test_clicks_draw_a_shortcut_or_choose_the_nodes():
    settings = Settings(view="squash", node="0", sender="9", best_shortcut=True)

    def click(name):
        return settings.with_changes(SPEC.on_click(settings, {"node": name, "sender": "", "column": None}))

    for name, shortcut in [("1", ("1", "")), ("8", ("1", "8")), ("2", ("2", "")), ("2", ("", ""))]:
        settings = click(name)
        assert (settings.shortcut_from, settings.shortcut_to) == shortcut
        assert (settings.node, settings.sender, settings.best_shortcut) == ("0", "9", False)
    for target, nodes in [("receiver", ("3", "9")), ("sender", ("0", "3"))]:
        settings = settings.with_changes({"squash_click": target})
        assert (click("3").node, click("3").sender) == nodes


@pytest.mark.parametrize(
    ("reply", "is_right", "feedback"),
    [
        ("1/180", True, "There is 1 walk"),
        ("0.0056", True, "1/180"),
        ("1/100", False, "left out the self-loops"),
        ("1", False, "not divided by any degree"),
        ("0", False, "Find every walk"),
        ("0.5", False, "Multiply the entries"),
    ],
)
def test_the_task_on_influence(reply, is_right, feedback):
    verdict = judge_reply(ask("influence", BARBELL), reply)
    assert verdict.is_right == is_right and feedback in verdict.feedback


@pytest.mark.parametrize(
    ("task", "asked", "reply", "revealed"),
    [("influence", "after 4 layers", "", "after 4 layers"), ("shortcut", "1–8", "faster", "1–8 raises")],
)
def test_a_task_hides_its_answer_and_then_shows_the_steps_own_settings(task, asked, reply, revealed):
    tab = Tab({}, "view=squash&graph=barbell&size=10&squash_layers=4&shortcut_from=1&shortcut_to=8", "limits")
    tab.tab_state.add_to_deck("A step")
    tab.tab_state.decks.set_task(0, task)
    course = tab.tab_state.present(tab.tab_state.decks.entry_id)
    assert asked in course.question().prompt
    assert revealed not in build_view("limits", tab.editor.context()).answer
    course.answer(reply or str(np.linalg.matrix_power(a_hat(BARBELL, *SYM), 4)[0, 9]))
    assert course.verdict().is_right
    assert revealed in build_view("limits", tab.editor.context()).answer
