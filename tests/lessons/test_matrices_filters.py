"""Â as a filter, against dense products, a general eigensolver and values that are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.special import iv

from gcn_core import Graph, load_graph
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.matrices import filter_sentences, filters
from gcn_core.lessons.matrices.findings import FilteredSignal, FittedFilter, HighestFrequency, SignalComponent
from gcn_core.maths.filters import TARGET_FILTERS, FourierBasis, chebyshev_fit, single_parameter_fit
from tests.lessons.test_views import view, words
from tests.support.dense import a_hat, a_tilde, checks, number, reached, subject_of
from tests.support.graphs import AWKWARD, features, graphs

UNDIRECTED = graphs(directed=False)
CHOICES = st.tuples(st.sampled_from(["sym", "row", "col"]), st.booleans())


@checks(HighestFrequency)
@given(UNDIRECTED)
def test_the_highest_frequency(graph):
    found = HighestFrequency.of(graph)
    plain, looped = (1 - np.linalg.eigvals(a_hat(graph, "row", on)).real.min() for on in (False, True))
    assert (found.plain, found.looped) == pytest.approx((plain, looped), abs=1e-9)
    assert ("never fades" in filter_sentences.describe_highest_frequency(found)) == np.isclose(
        plain, 2, atol=1e-9, rtol=0
    )


@pytest.mark.parametrize(("name", "plain", "looped"), [("karate", 1.7146, 1.4201), ("cora", 2, 1.4826)])
def test_self_loops_pull_in_the_highest_frequency(name, plain, looped):
    assert f"from {plain} to {looped}." in filter_sentences.describe_highest_frequency(
        HighestFrequency.of(load_graph(name))
    )


@pytest.mark.parametrize(
    ("edges", "plain", "looped"),
    [
        (
            [(i, (i + 1) % 1001) for i in range(1001)],
            1 + np.cos(np.pi / 1001),
            (2 + 2 * np.cos(np.pi / 1001)) / 3,
        ),
        ([(0, i) for i in range(1, 1001)], 2, 1.5 - 1 / 1001),
        ([], 1, 0),
    ],
    ids=["ring", "star", "no edges"],
)
def test_the_highest_frequency_of_a_large_graph_is_its_closed_form(edges, plain, looped):
    found = HighestFrequency.of(Graph.from_edges(edges, nodes=range(1001)))
    assert (found.plain, found.looped) == pytest.approx((plain, looped), abs=1e-10)


@checks(FilteredSignal)
@given(UNDIRECTED, CHOICES, st.integers(0, 4))
def test_filtering_the_waves_is_multiplying_by_a_hat(graph, choice, layers):
    clean, noise = features(graph, 2).T
    waves, expected = FourierBasis.of(graph, *choice), np.linalg.matrix_power(a_hat(graph, *choice), layers)
    start, found = (FilteredSignal.of(waves, clean + noise, clean, k) for k in (0, layers))
    assert_allclose(found.values, after := expected @ (clean + noise), atol=1e-9)
    said = filter_sentences.describe_filtered_signal(found, start)
    if abs(after).max() < 1e-9:
        assert "Nothing is left" in said
        return
    assert number(said, r"(?:square of|noiseless signal goes from \S+ to) #") == pytest.approx(
        np.sqrt(np.mean((after - clean) ** 2)), rel=0.05
    )
    degrees = a_tilde(graph, choice[1]).sum(axis=1)
    scaled = after * np.where(degrees, degrees, 1) ** {"sym": 0, "row": 0.5, "col": -0.5}[choice[0]]
    rayleigh = 1 - scaled @ a_hat(graph, "sym", choice[1]) @ scaled / (scaled @ scaled)
    assert found.frequency == pytest.approx(rayleigh, abs=1e-6)


@checks(SignalComponent)
@given(UNDIRECTED, CHOICES)
def test_the_parts_are_eigenvectors_that_add_up_to_the_signal(graph, choice):
    waves, x = FourierBasis.of(graph, *choice), features(graph, 1)[:, 0]
    parts = [SignalComponent.of(graph, waves, x, group) for group in range(waves.groups()[-1] + 1)]
    assert_allclose(sum(part.shape for part in parts), x, atol=1e-8)
    assert sum(part.share for part in parts) == pytest.approx(1)
    for part in parts:
        assert_allclose(a_hat(graph, *choice) @ part.shape, (1 - part.frequency) * part.shape, atol=1e-7)
        opposed = np.outer(part.shape, part.shape) < 0
        assert part.flips == (opposed & (graph.adjacency.toarray() > 0)).sum() / 2


def test_on_a_path_the_waves_are_cosines():
    graph = load_graph("path")
    waves, n = FourierBasis.of(graph, "row", False), graph.n_nodes
    for k in range(n):
        part, angle = SignalComponent.of(graph, waves, np.eye(n)[0], k), np.pi * k / (n - 1)
        assert part.frequency == pytest.approx(1 - np.cos(angle))
        assert_allclose(part.shape / part.shape[0], np.cos(angle * np.arange(n)), atol=1e-9)


@checks(FittedFilter)
@given(UNDIRECTED, st.integers(1, 3))
def test_a_fit_of_order_k_is_a_polynomial_of_the_laplacian_and_reaches_k_hops(graph, order):
    heat, waves, s = (
        TARGET_FILTERS["heat"].response,
        FourierBasis.of(graph, "sym", False),
        a_hat(graph, "sym", False),
    )
    laplacian, fit = np.eye(len(s)) - s, chebyshev_fit(heat, order)
    assert_allclose(
        FittedFilter.of(waves, heat, heat, 0).impulse_response, expm(-2 * laplacian)[0], atol=1e-9
    )
    terms = enumerate(fit.convert(kind=Polynomial).coef)
    dense, found = (
        sum(c * np.linalg.matrix_power(laplacian, k) for k, c in terms),
        FittedFilter.of(waves, fit, heat, 0),
    )
    assert_allclose(found.impulse_response, dense[0], atol=1e-9)
    assert found.reached == (abs(dense[0]) > 1e-10).sum() <= reached(s + np.eye(len(s)), order)[0].sum()
    assert found.max_error == pytest.approx(np.linalg.norm(dense - expm(-2 * laplacian), 2), abs=1e-9)


def test_the_fits_have_the_known_coefficients():
    """The Chebyshev series of exp(−2x) has modified Bessel functions."""
    heat, k = TARGET_FILTERS["heat"].response, np.arange(4)
    assert_allclose(chebyshev_fit(heat, 3).coef, np.exp(-2) * iv(k, 2) * (-1) ** k * np.where(k, 2, 1))
    at = 1 + np.cos(np.pi * (np.arange(50) + 0.5) / 50)
    assert_allclose(single_parameter_fit(heat)(1), heat(at) @ (2 - at) / ((2 - at) @ (2 - at)))


@pytest.mark.parametrize("target", TARGET_FILTERS)
def test_the_single_parameter_filter_is_said_to_explode_only_if_its_powers_do(target):
    graph = load_graph("six-node")
    fit = single_parameter_fit(TARGET_FILTERS[target].response)
    dense = fit(1) * (np.eye(6) + a_hat(graph, "sym", False))
    found = FittedFilter.of(FourierBasis.of(graph, "sym", False), fit, TARGET_FILTERS[target].response, 0)
    said, gain = filter_sentences.describe_fit(4, found, 6), np.linalg.norm(dense, 2)
    assert ("explode" in said) == (gain > 1)
    assert number(said, "(?:multiplied by|factor is) #") == pytest.approx(gain, rel=0.05)


def test_waves_that_would_be_rounding_error_are_not_shown():
    graph = Graph.from_edges([(1, 2, 1e100), (2, 3, 1), (3, 4, 1e-100)])
    built = view("matrices", graph, view="filters", norm="row")
    assert "lost in rounding" in words(built) and "filtering" not in [chart.name for chart in built.charts]


def test_the_last_step_is_a_hat():
    graph = load_graph("six-node")
    [table] = view("matrices", graph, view="filters", lens="fit", node="A").charts[0].tables
    assert_allclose([row[-1] for row in table.rows], a_hat(graph, "sym", True)[0], atol=1e-9)


def test_paint_goes_over_the_signal_and_comes_off_again():
    once = Settings().with_changes(Settings().paint_change("2"))
    context = subject_of(load_graph("four-node"), ("sym", True), signal="blank", paint=once.paint)
    assert filters.clean_and_noisy_signal(context)[1].tolist() == [0, 1, 0, 0]
    twice = once.with_changes(once.paint_change("2"))
    assert twice.painted_values() == {"2": -1} and twice.paint_change("2") == {"paint": ""}


@pytest.mark.parametrize("lens", ["signal", "waves", "fit", "powers"])
def test_every_lens_shows_any_graph_or_says_why_not(lens):
    for name, graph in AWKWARD.items():
        for signal in ("halves", "feature", "blank") * bool(graph.n_nodes):
            built = view("matrices", graph, view="filters", lens=lens, signal=signal, loops=False)
            assert built.charts and ("symmetric A" in words(built)) == (
                graph.directed and lens != "powers"
            ), name


def test_a_released_link_to_the_spectrum_shows_the_spectrum():
    assert "spectrum" in [chart.name for chart in view("matrices", view="spectrum").charts]
