"""The headline measure of over-smoothing, against dense powers of Â."""

import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from pytest import approx

from gcn_core import Graph, build_operator, load_graph
from gcn_core.cli import main
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.maths import collapse
from gcn_core.maths.smoothing import headline_curve
from gcn_core.maths.spectrum import find_limit
from tests.support.dense import BREAKERS, a_hat, joined, subject_of
from tests.support.graphs import OPERATORS
from tests.support.views import view, words

STAR = Graph.from_edges([(1, leaf) for leaf in range(2, 7)], directed=True)
TREE = Graph.from_edges([(child // 2, child) for child in range(2, 16)], directed=True)
SWAPPING = Graph.from_edges([(1, 2), (2, 3), (3, 1), (3, 4), (5, 6)])
TWO_SOURCES = Graph.from_edges([(1, 3), (2, 3)], directed=True)


def random_graph(seed, weights):
    rng = np.random.default_rng(seed)
    n_nodes = int(rng.integers(3, 8))
    ends = rng.integers(n_nodes, size=(rng.integers(2, 12), 2)).tolist()
    edges = [(one, other, float(rng.choice(weights))) for one, other in ends]
    return Graph.from_edges(edges, nodes=range(n_nodes), directed=seed % 2 == 1)


GRAPHS = [STAR, TREE, SWAPPING, TWO_SOURCES, BREAKERS["directed ring"], BREAKERS["two cliques"]]
GRAPHS += [random_graph(seed, (1, 1, 0.5, 3)) for seed in range(16)]
EXTREME = [random_graph(seed, (1e-100, 1e-12, 1, 1e100)) for seed in range(12)]


def headline(graph, choice, layers):
    """Return the name of the headline measure under a (norm, loops) choice, and its curve."""
    norm, loops = choice
    operator = build_operator(graph, norm, self_loops=loops)
    return headline_curve(graph, operator, find_limit(graph, norm, loops), layers)[:2]


def dense_spread(graph, h):
    """Return the angular spread by its definition, pair by pair. The longest input row has length 1."""
    together = joined(graph)
    lengths = np.hypot.reduce(h, axis=1)
    floors = 1e-3 * np.minimum((together * lengths).max(axis=1), 1)
    units = h / np.maximum(np.maximum(lengths, floors), 1e-300)[:, None]
    areas = np.zeros(together.shape)
    for i, j in permutations(range(len(h)), 2):
        areas[i, j] = ((np.outer(units[i], units[j]) - np.outer(units[j], units[i])) ** 2).sum() / 2
    partners = together.sum(axis=1) - 1
    by_node = (areas * together).sum(axis=1)[partners > 0] / partners[partners > 0]
    return by_node.mean() if len(by_node) else 0.0


@pytest.mark.parametrize("choice", OPERATORS)
def test_the_headline_is_near_0_exactly_where_the_rows_have_collapsed(choice):
    for graph in GRAPHS:
        name, curve = headline(graph, choice, 64)
        spread = dense_spread(graph, np.linalg.matrix_power(a_hat(graph, *choice), 64))
        if name == "angle":
            assert curve[64] == approx(spread, rel=1e-5, abs=1e-21)
        assert spread > 1e-14 or curve[64] < 1e-10
        assert spread < 1e-3 or curve[64] > 1e-8
        study = DepthStudy(subject_of(graph, choice))
        on_the_page = np.nan_to_num(study.profile.curves[study.headline])
        assert study.headline == name and on_the_page == approx(curve[: len(on_the_page)], abs=1e-12)
        assert study.profile.stop_reason in ("", "zero") and not curve[len(on_the_page) :].any()


@pytest.mark.parametrize("choice", OPERATORS)
def test_a_single_feature_collapses_once_it_says_no_more_than_equal_inputs(choice):
    for graph in GRAPHS:
        x = np.random.default_rng(0).uniform(1, 2, (graph.n_nodes, 1))
        name, curve = headline(replace(graph, features=x), choice, 64)
        if name == "energy":
            continue
        power = np.linalg.matrix_power(a_hat(graph, *choice), 64)
        alive = power.any(axis=1)
        means = (power @ x)[alive, 0] / power[alive].sum(axis=1)
        gap = (abs(means[:, None] - means) * joined(graph)[np.ix_(alive, alive)]).max(initial=0)
        sizes = power[alive].sum(axis=1)
        assert name == "length" and curve[0] > 1e-5
        assert gap > 1e-9 or curve[64] < 1e-15
        if gap > 1e-2 and sizes.min() > 1e-3 * sizes.max():
            assert curve[64] > 1e-8


@pytest.mark.parametrize("choice", OPERATORS)
def test_extreme_weights_give_the_same_verdicts_and_no_exception(choice):
    for graph in EXTREME:
        name, curve = headline(graph, choice, 1)
        spread = dense_spread(graph, a_hat(graph, *choice))
        if name == "angle":
            assert curve[1] == approx(spread, abs=1e-9)
        else:
            assert spread < 1e-3 or curve[1] > 1e-8
    for graph in EXTREME[:2]:
        for page, shown in (("depth", "watch"), ("depth", "predict"), ("matrices", "filters")):
            built = view(page, graph, view=shown, norm=choice[0], loops=choice[1], depth=4)
            assert built.charts and "undefined" not in words(built)


def test_opposite_rows_are_on_one_line_but_a_trained_model_may_tell_classes_by_them():
    units = np.array([[0.6, 0.8], [-0.6, -0.8], [0, 1], [0, 0]])
    parts = collapse.Partition(np.array([0, 0, 1, 1]))
    assert collapse.angular_spread(units, parts) == approx(0, abs=1e-30)
    assert collapse.cosine_spread(units, parts) == approx((2 + 2) / 4)


def test_a_directed_star_collapses_and_remedies_that_work_rank_above_the_plain_gcn():
    assert "the angular spread is 0" in words(view("depth", STAR, shown_as="strip"))
    table = view("depth", STAR, view="cure").charts[1].tables[0]
    ends = dict(table.rows)
    assert ends["Plain GCN"] == "≈ 0" and "Angular spread" in words(view("depth", STAR, view="measure"))
    assert float(ends["Initial residual"]) > 1e-3 and float(ends["Jumping knowledge"]) > 1e-3


def test_rows_that_a_saturated_activation_has_made_equal_have_collapsed():
    """Heavy edges drive tanh to ±1 at every node, so the lengths do not follow the degrees."""
    heavy = Graph.from_edges([(1, 2, 1e4), (1, 3, 1e4), (1, 4, 1e4), (3, 4, 1e4)])
    heavy = replace(heavy, features=np.array([[1, 1.001], [1, 1], [1.001, 1], [1, 1]]))
    study = DepthStudy(subject_of(heavy, ("sum", True), source="untrained", activation="tanh", depth=3))
    assert np.ptp(study.profile.rows[-1], axis=0).max() < 1e-3 < study.profile.curves["energy"][-1]
    assert not study.profile.curves[study.headline][-1] > 1e-7


def test_karate_keeps_the_energy_under_every_operator():
    assert "Dirichlet energy goes from 0.764" in words(view("depth", view="measure", overlay="operators"))


@pytest.mark.parametrize("graph", [SWAPPING, load_graph("cora")], ids=["swapping", "cora"])
def test_no_limit_is_predicted_beside_a_component_that_swaps(graph):
    built = view("depth", graph, view="predict", norm="sum", loops=False, depth=8)
    assert [chart.name for chart in built.charts] == ["rate"]
    assert "no limit is predicted" in words(built) and "still moves" in words(built)
    assert "Distance to the limit" not in json.dumps(built.charts[0].figure)
    assert find_limit(graph, "sum", False).rate == 1


def test_a_cycle_that_feeds_a_faster_part_is_still_seen_to_move():
    graph = Graph.from_edges([(1, 2), (2, 1), (2, 3), (3, 3, 5)], directed=True)
    assert "still moves" in words(view("depth", graph, view="predict", norm="sum", loops=False))


@pytest.mark.parametrize("flags", [[], ["--no-self-loops"]])
def test_the_command_names_its_measure_and_reaches_0(tmp_path, capfd, flags):
    path = tmp_path / "star.txt"
    path.write_text("".join(f"1 -> {leaf}\n" for leaf in range(2, 7)))
    assert main(["smooth", str(path), "--layers", "64", "--json", *flags]) == 0
    printed = json.loads(capfd.readouterr().out)
    assert (printed["rate"], printed["measure"]) == (None, "angle")
    assert (printed["energy"][0], printed["energy"][64]) == (approx(1), 0)
