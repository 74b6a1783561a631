"""The measures of smoothing match brute force, known values and the theoretical bound."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm as length
from numpy.testing import assert_allclose

from gcn_core import build_operator, load_graph
from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.maths.collapse import Partition, largest_move
from gcn_core.maths.measures import SmoothnessMeter, dirichlet_energy
from gcn_core.maths.smoothing import Stack, embeddings, measure_layers, predicted_distance
from gcn_core.maths.spectrum import QuadraticForm, find_limit
from tests.support.graphs import OPERATORS, features, graphs

KARATE = load_graph("karate")


def measure_stack(graph, choice=("sym", True), start=None, **stack):
    norm, loops = choice
    if start is None:
        start = np.eye(graph.n_nodes)
    layers = embeddings(build_operator(graph, norm, self_loops=loops), start, Stack(**stack))
    limit = find_limit(graph, *choice)
    are_powers = Stack(**stack).only_propagates
    return measure_layers(graph, limit, layers, np.arange(graph.n_nodes), are_powers=are_powers)


def test_karate_reference_values():
    curves = measure_stack(KARATE).curves
    layers = [0, 1, 2, 4, 8, 16, 32, 64]
    expected = [0.763688, 0.422107, 0.194189, 0.063322, 0.019112, 3.08093e-3, 9.29502e-5, 8.33061e-8]
    assert_allclose(curves["energy"][layers], expected, rtol=3e-5)
    assert_allclose(
        curves["plain"][layers], [156, 15.588, 4.512, 1.892, 1.228, 1.009, 0.970, 0.969], atol=5e-4
    )


@given(graphs(), st.sampled_from(OPERATORS))
def test_the_energy_is_the_same_whether_or_not_it_uses_the_next_layer(graph, choice):
    operator = build_operator(graph, choice[0], self_loops=choice[1])
    layers = list(embeddings(operator, features(graph), Stack(layers=6)))
    plain, faster = (
        measure_layers(graph, find_limit(graph, *choice), layers, np.arange(0), are_powers=are_powers)
        for are_powers in (False, True)
    )
    assert_allclose(faster.curves.get("energy", []), plain.curves.get("energy", []), rtol=1e-8)


@pytest.mark.parametrize("n", [1, 1024, 2500])
def test_a_quadratic_form_counts_every_block_of_rows(n):
    half = sp.random_array((n, n), density=min(1, 3 / n), rng=0, format="csr")
    symmetric = half + half.T
    h = np.random.default_rng(0).normal(size=(n, 3))
    assert QuadraticForm(symmetric)(h, np.vecdot(h, h)) == pytest.approx(np.trace(h.T @ (symmetric @ h)))


def test_coras_rate():
    assert find_limit(load_graph("cora"), "sym", self_loops=True).rate == pytest.approx(0.9964, abs=5e-5)


@given(graphs(directed=False, connected=True), st.sampled_from([("sym", 0.5), ("row", 0), ("col", 1)]))
def test_the_limit_is_proportional_to_a_power_of_the_degree(graph, case):
    norm, power = case
    operator = build_operator(graph, norm)
    x = features(graph)
    far = np.linalg.matrix_power(operator.matrix.toarray(), 2**14) @ x
    assert_allclose(find_limit(graph, norm, self_loops=True).asymptote(x, 64), far, atol=1e-8)
    assert_allclose(np.ptp(far / operator.degrees[:, None] ** power, axis=0), 0, atol=1e-8)


@given(graphs(directed=False), st.sampled_from(OPERATORS), st.booleans())
def test_distance_to_the_limit_obeys_the_bound(graph, choice, weights):
    limit = find_limit(graph, *choice)
    stack = {"layers": 12, "weights": weights}
    distance = measure_stack(graph, choice, features(graph), **stack).curves["distance"]
    bound = predicted_distance(limit, Stack(**stack), 3)
    if bound is None:
        assert not limit.radius
    else:
        allowed = distance[0] * (bound * limit.radius ** np.arange(13))[: len(distance)]
        assert not (distance > allowed * (1 + 1e-6) + 1e-12).any()


@given(graphs(directed=False), st.floats(-100, 100))
def test_energy_is_the_sum_over_edges_and_ignores_scale(graph, exponent):
    h = features(graph)
    degrees = build_operator(graph).degrees
    scaled = h / np.sqrt(degrees)[:, None]
    i, j, weights = graph.edge_list()
    expected = weights @ ((scaled[i] - scaled[j]) ** 2).sum(axis=1) / (h**2).sum()
    limit = find_limit(graph, "sym", self_loops=True)
    assert dirichlet_energy(limit, h * 10**exponent) == pytest.approx(expected, abs=1e-12)


def test_other_measures_by_brute_force():
    h = features(KARATE)
    reading = SmoothnessMeter(KARATE, find_limit(KARATE, "sym", True)).measure(h)
    units = h / np.linalg.norm(h, axis=1)[:, None]
    shares = np.linalg.svdvals(h) / np.linalg.svdvals(h).sum()
    within = sum(units[KARATE.labels == c].var(axis=0).sum() * (KARATE.labels == c).sum() for c in range(4))
    assert reading["cosine"] == pytest.approx((1 - units @ units.T).sum() / (34 * 33))
    assert reading["rank"] == pytest.approx(np.exp(-shares @ np.log(shares)))
    assert reading["separation"] == pytest.approx(1 - within / (34 * units.var(axis=0).sum()))


@pytest.mark.parametrize("unlabelled", [0, 9])
def test_the_measures_keep_their_digits_as_the_layers_collapse(unlabelled):
    """They match differences taken pair by pair, while the energy falls by twelve orders of magnitude."""
    labels = np.where(np.arange(34) < unlabelled, -1, KARATE.labels)
    profile = measure_stack(replace(KARATE, labels=labels), start=features(KARATE), layers=130)
    i, j, _weights = KARATE.edge_list()
    root_degrees = np.sqrt(build_operator(KARATE).degrees)[:, None]
    assert profile.curves["energy"][-1] < 1e-12 * profile.curves["energy"][0]
    for k, h in enumerate(profile.rows[1:], 1):
        units = h / np.linalg.norm(h, axis=1)[:, None]
        before = profile.rows[k - 1]
        groups = [units[labels == c] for c in np.unique(labels[labels >= 0])]
        within = sum(len(g) * g.var(axis=0).sum() for g in groups)
        whole = np.vstack(groups)
        expected = {
            "energy": ((h[i] / root_degrees[i] - h[j] / root_degrees[j]) ** 2).sum() / (h**2).sum(),
            "distance": np.linalg.norm(h - root_degrees @ root_degrees.T @ h / (root_degrees**2).sum()),
            "plain": ((h[i] - h[j]) ** 2).sum(),
            "cosine": ((units[:, None] - units) ** 2).sum() / (2 * 34 * 33),
            "separation": 1 - within / (len(whole) * whole.var(axis=0).sum()),
            "change": np.linalg.norm(h / np.linalg.norm(h) - before / np.linalg.norm(before)),
        }
        assert {name: profile.curves[name][k] for name in expected} == pytest.approx(
            expected, rel=1e-7, abs=0
        )


@pytest.mark.parametrize(("weight", "stop_reason"), [(500, ""), (1e6, "underflow")])
def test_a_component_that_fades_beside_another_keeps_its_direction(weight, stop_reason):
    """Four nodes come to share one direction, at a right angle to the lone node's: 4 of the 10 pairs."""
    heavy = adjacency_matrix(5, [0, 1, 2, 2], [1, 2, 0, 3], np.full(4, float(weight)))
    profile = measure_stack(Graph(tuple("abcde"), heavy), ("both", True))
    assert profile.stop_reason == stop_reason and profile.last_layer > 40
    assert_allclose(profile.curves["cosine"][40:], 0.4)


def test_small_weights_lower_only_the_plain_energy():
    full, half = (measure_stack(KARATE, layers=8, weights=True, scale=scale).curves for scale in (1, 0.5))
    assert_allclose(half["energy"], full["energy"])
    assert_allclose(half["plain"], full["plain"] / 4.0 ** np.arange(9))


@pytest.mark.parametrize("remedy", ["jumping", "initial", "pairnorm"])
def test_remedies_hold_the_energy_up(remedy):
    assert (
        measure_stack(KARATE, remedy=remedy).curves["energy"][-1]
        > 1e4 * measure_stack(KARATE).curves["energy"][-1]
    )


def test_noise_and_overflow_are_not_signal():
    assert np.isnan(measure_stack(load_graph("complete")).curves["energy"][1:]).all()
    overflowing = measure_stack(replace(KARATE, adjacency=KARATE.adjacency * 1e20), ("sum", True))
    assert overflowing.stop_reason == "overflow" and np.isfinite(overflowing.curves["norm"]).all()


@pytest.mark.parametrize("scale", [1, 1e-170, 1e170])
@pytest.mark.parametrize("step", [1, 1e-2, 1e-4, 1e-9])
def test_a_layers_largest_move_keeps_its_digits_at_any_size(step, scale):
    rng = np.random.default_rng(0)
    before = rng.normal(size=(12, 3))
    after = 3 * (before + step * rng.normal(size=before.shape))
    part = np.arange(12) % 3
    moves = [
        after[part == p] / length(after[part == p]) - before[part == p] / length(before[part == p])
        for p in range(3)
    ]
    scales = np.where(part == 0, scale, 1)[:, None]
    got = largest_move(scales * before, scales * after, Partition(part))
    assert got == pytest.approx(max(map(length, moves)), rel=1e-10, abs=1e-15)
