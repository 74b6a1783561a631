"""The pictures of neighbour sampling, the questions about it, and what a sampled run says."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from gcn_core import ExplorerError, Graph, load_graph
from gcn_core.graphs.graph import Role
from gcn_core.graphs.projection import printable_features
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.setup import Setup
from gcn_core.lessons.catalogue import build_view
from gcn_core.lessons.message_passing.sampling.findings import N_DRAWS, Estimates, Growth, SampledTree
from gcn_core.lessons.questions.marking import judge_reply
from gcn_core.lessons.train.sampling.findings import StepSize
from gcn_core.lessons.train.sampling.sentences import describe_step_size
from gcn_core.maths.sampling import mean_neighbourhood_sizes
from tests.learning.test_sampling import random_task
from tests.lessons.test_every_view import OWN_GRAPHS, check_exports, check_view
from tests.lessons.test_questions import ask
from tests.support.dense import a_hat, checks, number, on_awkward_graphs, reached, subject_of
from tests.support.views import view


def within(graph, hops):
    return reached(graph.adjacency.toarray() + np.eye(graph.n_nodes), hops)


def shown(graph, choice, **settings):
    return build_view("message-passing", subject_of(graph, choice, view="reach", **settings))


@checks(Growth)
@on_awkward_graphs
def test_the_growth_is_that_of_the_powers_of_a(graph, choice):
    built = shown(graph, choice, reach_mode="growth", hops=3, first_fan_out=5, later_fan_out=2)
    means = [within(graph, hops).sum() / graph.n_nodes for hops in range(1, 5)]
    _hops, listed_means, bounds = zip(*built.charts[0].tables[0].rows, strict=True)
    assert listed_means == approx(means)
    assert bounds == (6, 16, 36, 76)
    if means[0] == 1:
        assert "nothing to sample" in built.answer
        return
    assert number(built.answer, "depend on # nodes") == approx(means[2], rel=0.05)
    assert number(built.answer, "which is #") == approx(means[2] / graph.n_nodes, abs=0.0051)
    assert number(built.answer, "up to # nodes, which is no limit") == 36 >= graph.n_nodes


@pytest.mark.parametrize(
    ("hops", "bound"),
    [
        (1, "a fan-out of 5 keeps even the worst case to 6 nodes"),
        (2, "5 and 2 neighbours per node at successive hops keeps even the worst case to 16"),
    ],
)
def test_the_bound_is_given_for_the_chosen_layers(hops, bound):
    settings = {"hops": hops, "first_fan_out": 5, "later_fan_out": 2}
    assert bound in view("message-passing", view="reach", reach_mode="growth", **settings).answer


@pytest.mark.slow
def test_the_growth_on_facebook_is_estimated_within_four_per_cent(shared, monkeypatch):
    monkeypatch.setenv("GCN_EXPLORER_DATA", str(shared / "datasets/test-only"))
    graph = load_graph("facebook")
    exact = mean_neighbourhood_sizes(graph.adjacency, np.arange(graph.n_nodes), 4)
    assert Growth.of(graph).means == approx(exact, rel=0.04)
    built = view("message-passing", graph="facebook", view="reach", reach_mode="growth", hops=3)
    assert number(built.answer, "about # nodes") == approx(exact[2], rel=0.04)
    assert "estimated from 1,024 of the 22,470" in built.charts[0].caption


@checks(SampledTree, Estimates)
@on_awkward_graphs
def test_the_sampled_tree_and_its_estimates(graph, choice):
    settings = {"reach_mode": "sample", "hops": 3, "first_fan_out": 2, "later_fan_out": 1}
    built = shown(graph, choice, node=graph.ids[0], **settings)
    dense = a_hat(graph, *choice)
    neighbours = [j for j in np.flatnonzero(dense[0]) if j != 0]
    if not neighbours:
        assert "nothing to sample" in built.answer
        return

    # The tree has edges of Â only, and its stand-ins make up each node's number of neighbours.
    tree, estimates = built.charts
    _numbers, _hops, names, parents = zip(*tree.tables[0].rows, strict=True)
    for parent in set(parents) - {""}:
        children = [name for name, its_parent in zip(names, parents, strict=True) if its_parent == parent]
        receiver = graph.ids.index(names[parent])
        senders = {graph.ids[j] for j in np.flatnonzero(dense[receiver]) if j != receiver}
        sampled = [name for name in children if name in senders]
        assert len(set(sampled)) == min(len(senders), 1 if parent else 2)
        assert sum(int(name) for name in children if name not in senders) == len(senders) - len(sampled)
    assert number(built.answer, "uses # of") == len(set(names) & set(graph.ids))
    assert number(built.answer, "of the # nodes") == reached(dense + np.eye(len(dense)), 3)[0].sum()

    # Every possible draw is listed, so their mean and their spread are exact.
    x = printable_features(graph.inputs, 3)[:, 0]
    size = min(2, len(neighbours))

    def estimate(subset):
        return dense[0, 0] * x[0] + len(neighbours) / size * sum(dense[0, j] * x[j] for j in subset)

    possible = np.array([estimate(subset) for subset in combinations(neighbours, size)])
    assert possible.mean() == approx(dense[0] @ x)
    if possible.std() < 1e-12:
        assert "same value" in estimates.caption
        return
    first_hop = [name for name, parent in zip(names, parents, strict=True) if parent == 0]
    on_view = estimate([graph.ids.index(name) for name in first_hop if name in graph.ids])
    assert number(built.answer, "layer as #") == approx(on_view, rel=0.01, abs=1e-9)
    assert number(built.answer, "the exact #") == approx(possible.mean(), rel=0.01, abs=1e-9)
    assert number(estimates.caption, "deviation is #") == approx(possible.std(), rel=0.12)
    error = 4 * possible.std() / N_DRAWS**0.5
    assert number(estimates.caption, "mean is #") == approx(possible.mean(), rel=0.01, abs=error)
    assert f"by {len(neighbours)}/2" in tree.caption


def test_drawing_again_gives_another_tree_under_the_same_histogram():
    first, same, other = (
        view("message-passing", view="reach", reach_mode="sample", draw=n) for n in (0, 0, 1)
    )
    assert first.charts[0].json == same.charts[0].json != other.charts[0].json
    assert first.charts[1].figure["data"][0] == other.charts[1].figure["data"][0]


@pytest.mark.parametrize("mode", ["growth", "sample"])
def test_every_awkward_graph_has_a_picture_that_can_be_exported(mode):
    for name, graph in OWN_GRAPHS.items():
        built = view("message-passing", graph, view="reach", reach_mode=mode, norm="sum", first_fan_out=1)
        check_view(built, name)
        check_exports(built, name)


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        ("20", "left out the root"),
        ("15", "only the last hop"),
        ("9", "instead of adding"),
        ("19", "reversed"),
    ],
)
def test_the_size_of_a_tree_is_asked_for(reply, feedback):
    question = ask("tree-size", load_graph("karate"), first_fan_out=5, later_fan_out=3)
    assert judge_reply(question, "21").is_right
    assert feedback in judge_reply(question, reply).feedback


def test_a_tree_reaches_the_size_that_the_question_names():
    arrows = [(child, (child - 1) // 4) for child in range(1, 85)]
    graph = Graph.from_edges(arrows, nodes=range(85), directed=True)
    settings = {"hops": 3, "first_fan_out": 3, "later_fan_out": 2, "node": "0"}
    built = shown(graph, ("sym", True), reach_mode="sample", **settings)
    assert ask("tree-size", graph, **settings).solve().answers == [number(built.answer, "uses # of")]


def test_the_factor_of_a_sampled_sum_is_asked_for():
    karate = load_graph("karate")
    question = ask("sample-factor", karate, node="0", first_fan_out=4)
    assert "has 16 neighbours, samples them with a fan-out of 4" in question.prompt
    assert judge_reply(question, "4").is_right
    assert "probability of being sampled" in judge_reply(question, "1/4").feedback
    assert "Do not count the node itself" in judge_reply(question, "17/4").feedback
    covers_all = ask("sample-factor", karate, node="0", first_fan_out=20)
    assert judge_reply(covers_all, "1").is_right
    assert "more neighbours than it has" in judge_reply(covers_all, "16/20").feedback
    with pytest.raises(ExplorerError, match="at least two neighbours"):
        ask("sample-factor", karate, node="11")


@checks(StepSize)
@pytest.mark.parametrize("directed", [False, True])
def test_a_run_says_how_many_nodes_its_first_step_has_used(directed):
    task = random_task(directed)
    setup = Setup(fan_out=(2, 1), batch_size=5)
    trainer = Trainer(task, setup, [4])
    sentence = describe_step_size(StepSize.of(task, setup, seed=4))
    field = next(trainer._mini_batches).field
    assert number(sentence, "batch of # uses") == len(field.items) == 5
    assert number(sentence, "uses # of") == field.features.values.shape[1]
    assert number(sentence, "the # nodes") == within(task.graph, 2)[task.items(Role.TRAIN)].any(axis=0).sum()
    assert number(sentence, "epoch is #") == 5
