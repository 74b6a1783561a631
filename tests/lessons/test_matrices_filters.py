"""Â as a filter, checked against dense products, a general eigensolver and known values."""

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
from tests.support.dense import a_hat, a_tilde, checks, number, reached, subject_of
from tests.support.graphs import AWKWARD, features, graphs
from tests.support.views import view, words

UNDIRECTED = graphs(directed=False)
#: Multiplying a signal by the degrees to this power turns each operator into the symmetric one.
SYMMETRISING_POWERS = {"sym": 0, "row": 0.5, "col": -0.5}
CHOICES = st.tuples(st.sampled_from(["sym", "row", "col"]), st.booleans())


@checks(HighestFrequency)
@given(UNDIRECTED)
def test_the_highest_frequency(graph):
    found = HighestFrequency.of(graph)
    plain = 1 - np.linalg.eigvals(a_hat(graph, "row", loops=False)).real.min()
    looped = 1 - np.linalg.eigvals(a_hat(graph, "row", loops=True)).real.min()
    assert (found.without_loops, found.with_loops) == pytest.approx((plain, looped), abs=1e-9)
    caption = filter_sentences.describe_highest_frequency(found)
    assert ("never fades" in caption) == np.isclose(plain, 2, atol=1e-9, rtol=0)


@pytest.mark.parametrize(("name", "plain", "looped"), [("karate", 1.7146, 1.4201), ("cora", 2, 1.4826)])
def test_self_loops_pull_in_the_highest_frequency(name, plain, looped):
    caption = filter_sentences.describe_highest_frequency(HighestFrequency.of(load_graph(name)))
    assert f"from {plain} to {looped}." in caption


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
    assert (found.without_loops, found.with_loops) == pytest.approx((plain, looped), abs=1e-10)


@checks(FilteredSignal)
@given(UNDIRECTED, CHOICES, st.integers(0, 4))
def test_filtering_the_waves_is_multiplying_by_a_hat(graph, choice, layers):
    norm, loops = choice
    clean, noise = features(graph, 2).T
    signal = clean + noise
    basis = FourierBasis.of(graph, norm, loops)
    start = FilteredSignal.of(basis, signal, clean, layers=0)
    found = FilteredSignal.of(basis, signal, clean, layers)
    expected = np.linalg.matrix_power(a_hat(graph, norm, loops), layers) @ signal
    assert_allclose(found.values, expected, atol=1e-9)

    caption = filter_sentences.describe_filtered_signal(found, start)
    if abs(expected).max() < 1e-9:
        assert "Nothing is left" in caption
        return
    stated_error = number(caption, r"(?:square of|noiseless signal goes from \S+ to) #")
    assert stated_error == pytest.approx(np.sqrt(np.mean((expected - clean) ** 2)), rel=0.05)

    degrees = a_tilde(graph, loops).sum(axis=1)
    scaled = expected * np.where(degrees, degrees, 1) ** SYMMETRISING_POWERS[norm]
    rayleigh_quotient = 1 - scaled @ a_hat(graph, "sym", loops) @ scaled / (scaled @ scaled)
    assert found.frequency == pytest.approx(rayleigh_quotient, abs=1e-6)


@checks(SignalComponent)
@given(UNDIRECTED, CHOICES)
def test_the_components_are_eigenvectors_that_add_up_to_the_signal(graph, choice):
    basis = FourierBasis.of(graph, *choice)
    signal = features(graph, 1)[:, 0]
    n_groups = basis.groups()[-1] + 1
    components = [SignalComponent.of(graph, basis, signal, group) for group in range(n_groups)]
    assert_allclose(sum(component.shape for component in components), signal, atol=1e-8)
    assert sum(component.share for component in components) == pytest.approx(1)
    for component in components:
        wave = component.shape
        assert_allclose(a_hat(graph, *choice) @ wave, (1 - component.frequency) * wave, atol=1e-7)
        have_opposite_signs = np.outer(wave, wave) < 0
        assert component.flips == (have_opposite_signs & (graph.adjacency.toarray() > 0)).sum() / 2


def test_on_a_path_the_waves_are_cosines():
    graph = load_graph("path")
    basis = FourierBasis.of(graph, "row", self_loops=False)
    n = graph.n_nodes
    impulse = np.eye(n)[0]
    for k in range(n):
        component = SignalComponent.of(graph, basis, impulse, group=k)
        angle = np.pi * k / (n - 1)
        assert component.frequency == pytest.approx(1 - np.cos(angle))
        assert_allclose(component.shape / component.shape[0], np.cos(angle * np.arange(n)), atol=1e-9)


@checks(FittedFilter)
@given(UNDIRECTED, st.integers(1, 3))
def test_a_fit_of_order_k_is_a_polynomial_of_the_laplacian_and_reaches_k_hops(graph, order):
    heat = TARGET_FILTERS["heat"].response
    basis = FourierBasis.of(graph, "sym", self_loops=False)
    s = a_hat(graph, "sym", loops=False)
    identity = np.eye(len(s))
    laplacian = identity - s
    heat_kernel = expm(-2 * laplacian)
    assert_allclose(FittedFilter.of(basis, heat, heat, node=0).impulse_response, heat_kernel[0], atol=1e-9)

    fit = chebyshev_fit(heat, order)
    coefficients = fit.convert(kind=Polynomial).coef
    dense = sum(c * np.linalg.matrix_power(laplacian, k) for k, c in enumerate(coefficients))
    found = FittedFilter.of(basis, fit, heat, node=0)
    assert_allclose(found.impulse_response, dense[0], atol=1e-9)
    assert found.reached == (abs(dense[0]) > 1e-10).sum() <= reached(s + identity, order)[0].sum()
    assert found.max_error == pytest.approx(np.linalg.norm(dense - heat_kernel, 2), abs=1e-9)


def test_the_fits_have_the_known_coefficients():
    """The coefficients of the Chebyshev series of exp(−2x) are modified Bessel functions."""
    heat = TARGET_FILTERS["heat"].response
    k = np.arange(4)
    assert_allclose(chebyshev_fit(heat, 3).coef, np.exp(-2) * iv(k, 2) * (-1) ** k * np.where(k, 2, 1))
    chebyshev_nodes = 1 + np.cos(np.pi * (np.arange(50) + 0.5) / 50)
    line = 2 - chebyshev_nodes
    assert_allclose(single_parameter_fit(heat)(1), heat(chebyshev_nodes) @ line / (line @ line))


@pytest.mark.parametrize("target", TARGET_FILTERS)
def test_the_single_parameter_filter_is_said_to_explode_only_if_its_powers_do(target):
    graph = load_graph("six-node")
    response = TARGET_FILTERS[target].response
    fit = single_parameter_fit(response)
    dense = fit(1) * (np.eye(6) + a_hat(graph, "sym", loops=False))
    gain = np.linalg.norm(dense, 2)
    found = FittedFilter.of(FourierBasis.of(graph, "sym", self_loops=False), fit, response, node=0)
    caption = filter_sentences.describe_fit(filters.FIT_STEPS.index("Single parameter"), found, n_nodes=6)
    assert ("explode" in caption) == (gain > 1)
    assert number(caption, "(?:multiplied by|factor is) #") == pytest.approx(gain, rel=0.05)


def test_waves_that_would_be_rounding_error_are_not_shown():
    graph = Graph.from_edges([(1, 2, 1e100), (2, 3, 1), (3, 4, 1e-100)])
    built = view("matrices", graph, view="filters", norm="row")
    assert "lost in rounding" in words(built)
    assert "filtering" not in [chart.name for chart in built.charts]


def test_the_last_step_is_a_hat():
    graph = load_graph("six-node")
    [table] = view("matrices", graph, view="filters", lens="fit", node="A").charts[0].tables
    assert_allclose([row[-1] for row in table.rows], a_hat(graph, "sym", True)[0], atol=1e-9)


def test_paint_goes_over_the_signal_and_comes_off_again():
    once = Settings().with_changes(Settings().paint_change("2"))
    context = subject_of(load_graph("four-node"), ("sym", True), signal="blank", paint=once.paint)
    _clean, signal = filters.clean_and_noisy_signal(context)
    assert signal.tolist() == [0, 1, 0, 0]
    twice = once.with_changes(once.paint_change("2"))
    assert twice.painted_values() == {"2": -1}
    assert twice.paint_change("2") == {"paint": ""}


@pytest.mark.parametrize("lens", ["signal", "waves", "fit", "powers"])
def test_every_lens_shows_any_graph_or_says_why_not(lens):
    for name, graph in AWKWARD.items():
        if not graph.n_nodes:
            continue
        for signal in ("halves", "feature", "blank"):
            built = view("matrices", graph, view="filters", lens=lens, signal=signal, loops=False)
            assert built.charts, name
            assert ("symmetric A" in words(built)) == (graph.directed and lens != "powers"), name


def test_a_released_link_to_the_spectrum_shows_the_spectrum():
    assert "spectrum" in [chart.name for chart in view("matrices", view="spectrum").charts]
