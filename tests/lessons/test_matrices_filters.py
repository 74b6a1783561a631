"""Â as a filter, checked against dense products, a general eigensolver and known values."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose
from scipy.linalg import expm, svd
from scipy.special import iv

from gcn_core import Graph, load_graph
from gcn_core.figures import theme
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.catalogue import PAGES, Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.matrices import filter_sentences, filters
from gcn_core.lessons.matrices.findings import (
    FilteredSignal,
    FittedFilter,
    HighestFrequency,
    SignalComponent,
    SignalEnergy,
)
from gcn_core.maths.filters import TARGET_FILTERS, FourierBasis, chebyshev_fit, single_parameter_fit
from tests.support.dense import a_hat, a_tilde, checks, number, reached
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
        ([(i, i + 1) for i in range(0, 1000, 2)], 2, 1),
        ([], 1, 0),
    ],
    ids=["ring", "star", "pairs", "no edges"],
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


def symmetrised(graph, choice, signal):
    """Return the signal in the coordinates in which the operator is the symmetric one."""
    norm, loops = choice
    degrees = a_tilde(graph, loops).sum(axis=1)
    return signal * np.where(degrees, degrees, 1) ** SYMMETRISING_POWERS[norm]


@given(UNDIRECTED, CHOICES)
def test_layers_are_called_a_low_pass_filter_only_if_they_smooth_the_signal(graph, choice):
    signal = features(graph, 1)[:, 0]
    basis = FourierBasis.of(graph, *choice)
    start, after = (FilteredSignal.of(basis, signal, signal, layers) for layers in (0, 2))
    answer = filter_sentences.describe_smoothing(after, start)

    s = a_hat(graph, "sym", choice[1])
    x = symmetrised(graph, choice, signal)
    y = s @ s @ x
    assert ("remove this signal" in answer) == (abs(y).max() < 1e-9)
    if "remove" not in answer:
        first, last = (1 - each @ s @ each / (each @ each) for each in (x, y))
        assert ("low-pass" in answer) == (last < min(first - 1e-6, 0.95 * first))
        assert ("rises" in answer) == (last > max(first + 1e-6, 1.05 * first))
        assert number(answer, "(?:from|still) #") == pytest.approx(first, rel=0.05, abs=1e-6)
        assert number(answer, r"(?:\d to|still) #") == pytest.approx(last, rel=0.05, abs=1e-6)


@checks(SignalEnergy)
@given(UNDIRECTED, CHOICES)
def test_the_share_of_low_frequencies_is_that_of_a_projection(graph, choice):
    signal = features(graph, 1)[:, 0]
    answer = filter_sentences.describe_energy(SignalEnergy.of(FourierBasis.of(graph, *choice), signal))
    laplacian = np.eye(graph.n_nodes) - a_hat(graph, "sym", choice[1])
    vectors, frequencies, _ = svd(laplacian)
    x = symmetrised(graph, choice, signal)
    share = np.sum((x @ vectors[:, frequencies < 0.5 - 1e-12]) ** 2) / (x @ x)
    assert number(answer, "# of its energy") == pytest.approx(share, abs=0.006)
    assert ("varies slowly" in answer) == (share > 0.5)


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
    assert number(caption, "factor is #") == pytest.approx(gain, rel=0.05)


def test_waves_that_would_be_rounding_error_are_not_shown():
    graph = Graph.from_edges([(1, 2, 1e100), (2, 3, 1), (3, 4, 1e-100)])
    built = view("matrices", graph, view="filters", norm="row")
    assert "lost in rounding" in words(built)
    assert "filtering" not in [chart.name for chart in built.charts]


def test_the_last_step_is_a_hat():
    graph = load_graph("six-node")
    [table] = view("matrices", graph, view="filters", lens="fit", node="A").charts[0].tables
    assert_allclose([row[-1] for row in table.rows], a_hat(graph, "sym", True)[0], atol=1e-9)


@pytest.mark.parametrize("target", TARGET_FILTERS)
def test_the_answer_gives_the_errors_of_the_fits_and_the_stored_accuracies(target):
    answer = view("matrices", view="filters", lens="fit", target=target).answer
    frequencies = 1 - np.linalg.eigvals(a_hat(load_graph("karate"), "row", loops=False)).real
    response = TARGET_FILTERS[target].response
    for order, pattern in ((3, "up to #"), (1, "K = 1 by #")):
        error = abs(chebyshev_fit(response, order)(frequencies) - response(frequencies)).max()
        assert number(answer, pattern) == pytest.approx(error, rel=0.05, abs=0.001)
    stored = {
        cell.row: np.mean(cell.test) for cell in stored_result("propagation").cells if cell.column == "Cora"
    }
    assert number(answer, "GCN scores #") == pytest.approx(stored[filters.FIT_STEPS[-1]], abs=0.0006)
    assert number(answer, "K = 3 scores #") == pytest.approx(stored[filters.FIT_STEPS[1]], abs=0.0006)


def signal_of(settings):
    _clean, signal = filters.clean_and_noisy_signal(ViewContext.of(settings))
    return signal


def after_click(settings, node):
    """Return the settings after the browser has reported a click on a node of the signal."""
    spec = PAGES["matrices"].views["filters"]
    traces = spec.build(ViewContext.of(settings)).charts[0].figure["data"]
    [meta] = [trace["meta"] for trace in traces if "meta" in trace]
    changes = meta["also"] | {meta["row"]: meta["rows"][node]}
    return settings.with_changes(spec.on_click(settings, changes))


@pytest.mark.parametrize("lens", ["signal", "waves"])
@pytest.mark.parametrize("signal", ["halves", "spike", "feature", "blank"])
def test_every_click_changes_the_node_until_the_paint_is_off_again(lens, signal):
    for node in range(4):
        settings = Settings(graph="worked", lens=lens, signal=signal)
        for _click in range(3):
            before = signal_of(settings)
            settings = after_click(settings, node)
            assert np.flatnonzero(signal_of(settings) != before).tolist() == [node]
            if not settings.paint:
                break
        assert not settings.paint


@pytest.mark.parametrize("value", [1, -1, 0, 0.5])
def test_stored_paint_is_the_nodes_value_and_a_click_changes_that_too(value):
    for node in range(4):
        settings = Settings(graph="four-node", paint=f'{{"{node + 1}": {value}}}')
        assert signal_of(settings)[node] == value
        assert signal_of(after_click(settings, node))[node] != value


def test_each_frame_has_its_own_scale_which_the_key_states():
    [chart] = view("matrices", view="filters", signal="spike").charts
    [table] = chart.tables
    for column, frame in enumerate(chart.figure["frames"], start=1):
        values = np.array([row[column] for row in table.rows])
        nodes, key = frame["data"][:2]
        assert_allclose(nodes["marker"]["color"], values / values.max(), atol=0.001)
        assert number(key["text"][1], "#") == pytest.approx(values.max(), rel=0.05)


@pytest.mark.parametrize("signal", ["halves", "spike", "feature"])
def test_every_picture_of_cora_has_a_visible_area_of_strong_colour(signal):
    waves = view("matrices", graph="cora", view="filters", lens="waves", signal=signal).charts[0].figure
    layers = view("matrices", graph="cora", view="filters", signal=signal).charts[0].figure
    markers = [trace["marker"] for trace in waves["data"] if trace.get("name") == "nodes"]
    markers += [frame["data"][0]["marker"] for frame in layers["frames"]]
    for marker in markers:
        is_strong = abs(np.array(marker["color"])) > 0.5
        assert (np.array(marker["size"])[is_strong] ** 2).sum() > 100


def test_a_signal_has_the_sign_colours_of_the_matrices():
    for graph, scale in (("karate", theme.BEHIND_TEXT.signed), ("cora", theme.DIVERGING)):
        traces = view("matrices", graph=graph, view="filters").charts[0].figure["data"]
        assert [trace["marker"]["colorscale"] for trace in traces if trace.get("name") == "nodes"] == [
            scale
        ] * 2


@pytest.mark.parametrize("lens", ["signal", "waves", "fit", "powers"])
def test_every_lens_shows_any_graph_or_says_why_not(lens):
    for name, graph in AWKWARD.items():
        if not graph.n_nodes:
            continue
        for signal in ("halves", "feature", "blank"):
            built = view("matrices", graph, view="filters", lens=lens, signal=signal, loops=False)
            assert built.charts, name
            assert ("symmetric adjacency" in words(built)) == (graph.directed and lens != "powers"), name


def test_a_released_link_to_the_spectrum_shows_the_spectrum():
    assert "spectrum" in [chart.name for chart in view("matrices", view="spectrum").charts]
