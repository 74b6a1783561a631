"""The Depth page's findings and sentences, against dense powers of Â."""

import colorsys
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx
from scipy.sparse.csgraph import connected_components

from gcn_core import Graph, build_operator, load_graph
from gcn_core.figures import theme
from gcn_core.graphs.projection import aligned_pca
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.depth import answers, sentences
from gcn_core.lessons.depth.findings import LimitPrediction, MeasureChange, RemedyRanking, SmoothingVerdict
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.maths.remedies import REMEDIES
from gcn_core.maths.smoothing import Stack, embeddings, input_features
from gcn_core.runtime.scheduler import progress_reporter
from gcn_core.state.scenes import Scene
from tests.support.dense import (
    BREAKERS,
    POWERS,
    a_hat,
    a_tilde,
    checks,
    joined,
    number,
    on_awkward_graphs,
    reached,
    subject_of,
)
from tests.support.graphs import features, graphs
from tests.support.views import view, view_of, words


def energy(graph, loops, h):
    """Return the Dirichlet energy under sym, as a sum over the edges."""
    a = a_tilde(graph, loops)
    scaled = h / np.sqrt(np.maximum(a.sum(axis=1), 1e-300))[:, None]
    return (
        sum(a[i, j] * ((scaled[i] - scaled[j]) ** 2).sum() for i, j in np.argwhere(np.triu(a, 1)))
        / (h**2).sum()
    )


def normalised(h):
    return h / (np.linalg.norm(h) or 1)


@checks(LimitPrediction)
@on_awkward_graphs
def test_the_prediction_is_where_many_layers_lead(graph, choice):
    study = DepthStudy(subject_of(graph, choice, depth=6))
    dense = a_hat(graph, *choice)
    found = LimitPrediction.of(graph, study.limit, study.operator.degrees)
    text = sentences.describe_prediction(found)
    if found.has_limit:
        text += sentences.describe_rate(found, 6) + sentences.describe_rate_terms(found)
    assert ("Without edges" in text) == (not graph.n_edges)
    if graph.directed or not graph.n_edges:
        assert "λ" not in text and "In the limit" not in text
        return
    radius = abs(np.linalg.eigvals(dense)).max()
    assert ("explode" in text, "vanish" in text) == (radius > 1 + 1e-9, radius < 1 - 1e-9)
    far = np.linalg.matrix_power(dense / radius, 2**22)
    together = joined(graph)
    spectra = [np.sort(np.linalg.eigvals(dense[np.ix_(c, c)]).real) for c in np.unique(together, axis=0)]
    spectra = [values for values in spectra if values[-1] > 0]
    assert ("never settle" in text) == any(np.isclose(values[0], -values[-1]) for values in spectra)
    alive = far.diagonal() > 1e-9
    assert (found.n_components, found.n_leading) == (
        len(np.unique(together, axis=0)),
        len(np.unique(together[alive], axis=0)),
    )
    if "never settle" in text:
        return
    assert found.has_limit
    degrees = a_tilde(graph, choice[1]).sum(axis=1)
    for phrase, power in (("become equal", 0), ("to √degree", 0.5), ("to the degree", 1)):
        if phrase in text:
            assert all(
                np.allclose(far[i] / degrees[i] ** power, far[j] / degrees[j] ** power)
                for i, j in np.argwhere(together & alive)
            )
    # In each component, the largest eigenvalue after the top one sets the rate. The slowest of them counts.
    rate = max(abs(values[:-1]).max(initial=0) / values[-1] for values in spectra)
    assert number(text, "λ = #") == approx(rate, rel=1e-3, abs=1e-7)
    if "weights each node" not in text and found.n_leading == found.n_components:
        assert np.linalg.norm(dense / radius - far, 2) <= rate + 1e-6
    if rate > 1e-7:
        assert number(text, "at most # is left") == approx(rate**6, rel=0.05)


def plain_energy(graph, h):
    a = graph.adjacency.toarray()
    squared_distances = ((h[:, None] - h) ** 2).sum(axis=2)
    return (np.maximum(a, a.T) * squared_distances).sum() / 2


def largest_movement(graph, before, after):
    """Return how far a layer moves H, apart from its size, in any weak or strong component."""
    n = graph.n_nodes
    reaches = reached(graph.adjacency.toarray() + np.eye(n), n)
    components = (*joined(graph), *(reaches & reaches.T))
    return max(np.linalg.norm(normalised(after[part]) - normalised(before[part])) for part in components)


@checks(MeasureChange)
@on_awkward_graphs
def test_what_is_said_of_each_layer(graph, choice):
    norm, loops = choice
    for kind in ("one-hot", "constant"):
        context = subject_of(graph, choice, depth=3, features=kind)
        profile = DepthStudy(context, ("energy", "plain", "change")).profile
        x = context.graph.inputs.toarray()
        layers = [np.linalg.matrix_power(a_hat(graph, *choice), k) @ x for k in range(4)]
        depth = profile.last_layer
        assert depth == max(k for k in range(4) if layers[k].any())
        first, last = layers[0], layers[depth]

        plain = [plain_energy(graph, first), plain_energy(graph, last)]
        found = MeasureChange.of(profile, "plain", depth)
        assert [found.start or 0, found.end or 0] == approx(plain, abs=1e-9 * (last**2).sum())
        if found.end is not None:
            assert number(sentences.describe_change(found, "P"), "to #") == approx(plain[1], rel=0.01)
        if not depth:
            continue

        text = sentences.describe_movement(MeasureChange.of(profile, "change", depth))
        assert ("still moves" in text) == (largest_movement(graph, layers[depth - 1], last) > 1e-11)

        if norm == "sym" and not graph.directed:
            assert "energy" in profile.curves
            text = sentences.describe_layer(profile, depth)
            start = energy(graph, loops, first)
            end = energy(graph, loops, last)
            assert ("is 0" in text) == (end < 1e-22) and ("began at 0" in text) == (start < 1e-22 <= end)
            if "as much" in text:
                ratio = 1 if "just as" in text else number(text, "differ #")
                assert ratio == approx(end / start, rel=0.05)


def propagate_with_remedy(graph, remedy, depth):
    """Return the output of so many layers without weights, from one-hot features."""
    dense = a_hat(graph, "sym", True)
    x = np.eye(graph.n_nodes)
    h = x
    layers = []
    for _layer in range(depth):
        gathered = dense @ h
        if remedy == "residual":
            h = gathered + h
        elif remedy == "initial":
            h = 0.9 * gathered + 0.1 * x
        elif remedy == "pairnorm":
            centred = gathered - gathered.mean(axis=0)
            h = centred / np.sqrt((centred**2).sum(axis=1).mean() + 1e-12)
        else:
            h = gathered
        layers.append(h)
    return np.max(layers, axis=0) if remedy == "jumping" else h


@checks(RemedyRanking)
@given(graphs(directed=False), st.integers(0, 3))
def test_remedies_are_ranked_by_their_energy_on_the_graph_that_propagated(graph, seed):
    context = subject_of(graph, ("sym", True), depth=5, seed=seed)
    studies = {name: DepthStudy(context.with_settings(remedy=name)) for name in REMEDIES}
    expected = {
        name: energy(study.graph, True, propagate_with_remedy(study.graph, name, depth=5))
        for name, study in studies.items()
        if not study.profile.stop_reason
    }
    found = RemedyRanking.of({name: study.profile for name, study in studies.items()}, "energy", 5)
    assert {name: found.values.get(name, 0) for name in expected} == approx(expected, abs=1e-12)
    if found.values:
        assert REMEDIES[max(expected, key=expected.get)].title in sentences.describe_ranking(found)
    assert (studies["dropedge"].graph.adjacency.toarray() <= graph.adjacency.toarray()).all()


def test_dropedge_smooths_the_karate_club_too():
    ends = dict(view("depth", view="cure").charts[1].tables[0].rows)
    assert number(ends["DropEdge"], "#") < 1e-3 < number(ends["Initial residual"], "#")


@pytest.mark.parametrize(
    ("graph", "kind"), [("complete", "own"), ("ring", "constant"), ("bipartite", "degree")]
)
def test_pairnorm_shows_no_rounding_error_as_structure(graph, kind):
    """In exact arithmetic H is 0 by layer 1, or never leaves the span of a node's side."""
    built = view("depth", graph=graph, features=kind, view="cure", norm="row", remedy="pairnorm")
    profile = DepthStudy(
        ViewContext.of(Settings(graph=graph, features=kind, norm="row", remedy="pairnorm"))
    ).profile
    if graph == "bipartite":
        assert all(np.ptp(h[2:]) < 1e-3 for h in profile.rows)
    else:
        ends = {"zero": "0 from layer 1", "noise": "ends at layer 0"}
        assert profile.last_layer == 0
        assert built.charts[1].tables[0].rows[1] == ["PairNorm", ends[profile.stop_reason]]


@pytest.mark.parametrize("norm", ["sum", "sym"])
def test_a_directed_ring_is_not_drawn_as_converging(norm):
    built = view("depth", BREAKERS["directed ring"], view="predict", norm=norm, loops=False)
    [curve] = [trace["y"] for trace in built.charts[0].figure["data"] if "name" in trace]
    assert curve[1:] == approx([2**0.5] * 64, rel=1e-4)
    assert "still moves the embeddings" in words(built) and len(built.charts) == 1


def test_the_remedies_say_that_they_do_not_use_the_trained_model():
    text = words(view("depth", view="cure", source="trained"))
    assert "compared on an untrained GCN" in text and "No model has been trained" not in text


def test_shading_has_no_hue_of_the_first_classes():
    def hue(code):
        return colorsys.rgb_to_hsv(*bytes.fromhex(code[1:]))[0]

    traces = view("depth", graph="barbell").charts[0].figure["data"]
    marker = next(trace["marker"] for trace in traces if "name" in trace)
    assert min(abs(hue(a) - hue(b)) for _, a in marker["colorscale"] for b in theme.PALETTE[:9]) > 0.1


def test_the_default_picture_collapses_and_never_flips():
    points = DepthStudy(ViewContext.of(Settings())).pictures().points
    assert np.ptp(points[64], axis=0).max() < 0.01 * np.ptp(points[2], axis=0).max()
    assert min(np.corrcoef(points[k][:, 0], points[k + 1][:, 0])[0, 1] for k in range(2, 64)) > 0.9
    first = aligned_pca(features(load_graph("karate")), None)
    assert_allclose(aligned_pca(-0.5 * features(load_graph("karate")), first), 0.5 * first, atol=1e-12)


def test_a_comparison_reports_its_progress_once_from_start_to_end():
    shares = []
    graph = Graph.from_edges([(i, i + 1) for i in range(17)])
    before = progress_reporter.set(lambda share, _doing: shares.append(share))
    build_view(
        "depth", ViewContext.of(Settings(graph="own", view="measure", overlay="operators", depth=9), graph)
    )
    progress_reporter.reset(before)
    assert shares == approx(np.arange(50) / 50)


def cosine_spread(graph, h):
    """Return the mean cosine distance from a node to the others of its component, pair by pair.

    A row fades out below a thousandth of its component's longest, or of the input's, which has length 1.
    """
    together = joined(graph)
    lengths = np.linalg.norm(h, axis=1)
    floors = 1e-3 * np.minimum((together * lengths).max(axis=1), 1)
    units = h / np.maximum(np.maximum(lengths, floors), 1e-300)[:, None]
    sizes = np.linalg.norm(units, axis=1)
    distances = (np.outer(sizes, sizes) - units @ units.T) * together
    partners = together.sum(axis=1) - 1
    return (distances.sum(axis=1)[partners > 0] / partners[partners > 0]).mean()


def spread_shares(graph, layers):
    """Return each layer's cosine spread as a share of the first one's."""
    spreads = np.array([cosine_spread(graph, h) for h in layers])
    return spreads / spreads[0]


def powers(graph, choice, depth):
    dense = a_hat(graph, *choice)
    return [np.linalg.matrix_power(dense, k) for k in range(depth + 1)]


def onset_of(shares):
    """Return the layer from which all shares are below 1%, or None."""
    return next((k for k in range(len(shares)) if (shares[k:] < 0.01).all()), None)


def assert_verdict_holds(text, shares):
    last = len(shares) - 1
    if shares[last] < 0.01:
        assert number(text, "^Over-smoothing sets in at layer #") == onset_of(shares)
        return
    assert number(text, "at layer #(?=, the| they)") == last
    if "at least as much" in text:
        assert shares[last] > 1 - 1e-9
    else:
        assert number(text, "# as much") == approx(shares[last], rel=0.05)
    if text.startswith("Over-smoothing is slow"):
        assert last >= 32 and shares[last] < min(shares[last - 1], 0.9 * shares[last // 2])
    elif text.startswith("Over-smoothing is partial"):
        assert shares[last] < 0.1 + 1e-9
    elif text.startswith("Over-smoothing is only temporary"):
        assert shares[int(number(text, "alike at layer #"))] < 0.01 and shares[last] > 0.1 - 1e-9
    else:
        assert text.startswith("No over-smoothing here") and shares[last] > 0.1 - 1e-9 and shares.min() > 0.01


@checks(SmoothingVerdict)
@on_awkward_graphs
def test_the_verdict_is_what_dense_powers_do(graph, choice):
    for depth in (2, 32):
        text = answers.describe_verdict(
            DepthStudy(subject_of(graph, choice, depth=depth, features="one-hot")).verdict
        )
        layers = powers(graph, choice, depth)
        if not graph.n_edges:
            assert text.startswith("No over-smoothing here: no edge")
        elif not layers[-1].any():
            assert number(text, "all 0 from layer #") == sum(h.any() for h in layers)
        else:
            assert_verdict_holds(text, spread_shares(graph, layers))


@pytest.mark.parametrize("remedy", [name for name in REMEDIES if name != "dropedge"])
def test_the_verdict_on_a_remedy(remedy):
    karate = load_graph("karate")
    layers = [np.eye(34), *(propagate_with_remedy(karate, remedy, k) for k in range(1, 65))]
    assert_verdict_holds(view("depth", remedy=remedy).answer, spread_shares(karate, layers))


@pytest.mark.parametrize(
    "settings",
    [{"source": "untrained"}, {"source": "trained"}, {"source": "trained", "layers": 16, "steps": 50}],
)
def test_the_verdict_on_layers_with_weights(settings):
    built, context = view_of(Scene("depth", Settings(**{"graph": "karate", "steps": 3} | settings)))
    study = DepthStudy(context)
    layers = [rows[np.argsort(study.drawn_nodes)] for rows in study.profile.rows]
    assert_verdict_holds(built.answer, spread_shares(context.graph, layers))
    assert "Weights alone" in words(built)


def test_weights_alone_can_make_embeddings_alike():
    karate = load_graph("karate")
    identity = build_operator(Graph.from_edges([], nodes=range(34)))
    assert spread_shares(karate, embeddings(identity, np.eye(34), Stack(weights=True)))[-1] < 0.01


def test_a_model_that_ignores_the_edges_does_not_over_smooth():
    assert "ignores the edges" in view("depth", source="trained", model="mlp").answer


def test_on_cora_neighbours_become_alike_long_before_distant_nodes():
    """The page measures a random projection of X. X itself is far from smoothed as well."""
    cora = load_graph("cora")
    operator = build_operator(cora).matrix
    _count, component = connected_components(cora.adjacency)

    def spread(h):
        units = h / np.linalg.norm(h, axis=1, keepdims=True)
        parts = [units[component == number] for number in np.unique(component)]
        return sum(len(part) * part.var(axis=0, ddof=1).sum() for part in parts)

    def share_left(x):
        h = x
        for _layer in range(64):
            h = operator @ h
        return spread(h) / spread(x)

    answer = view("depth", graph="cora").answer
    assert answer.startswith("Over-smoothing is slow here")
    assert number(answer, "differ #") == approx(share_left(input_features(cora)), rel=0.05)
    assert number(answer, "down to #") < 0.01 < 0.05 < share_left(cora.inputs.toarray())


def test_a_single_feature_is_judged_by_its_values():
    """All its rows point the same way from the start, so their directions would say nothing."""
    path = Graph.from_edges([(i, i + 1) for i in range(5)])
    x = np.arange(1.0, 7)[:, None]
    values = [power @ x for power in powers(path, ("row", True), 64)]
    variances = np.array([h.var() / (h**2).mean() for h in values])
    answer = view("depth", replace(path, features=x), norm="row").answer
    assert number(answer, "sets in at layer #") == approx(onset_of(variances / variances[0]), abs=1)
    assert "cannot be measured" in view("depth", path, features="constant").answer


def test_components_are_named_where_each_has_its_own_limit():
    assert "within the 2 components" in view("depth", BREAKERS["two cliques"]).answer


@given(graphs(), st.booleans(), st.sampled_from([3, 32]))
def test_a_comparison_puts_each_operator_where_dense_powers_do(graph, loops, depth):
    answer = view("depth", graph, view="measure", loops=loops, depth=depth, features="one-hot").answer
    answer = re.sub("[“”]", "", answer)
    all_layers = {norm: powers(graph, (norm, loops), depth) for norm in POWERS}
    shares = {
        norm: spread_shares(graph, layers)
        for norm, layers in all_layers.items()
        if graph.n_edges and layers[-1].any()
    }
    onsets = {name: int(layer) for name, layer in re.findall(r"(\w+) \(layer (\d+)\)", answer)}
    assert onsets == {norm: onset_of(each) for norm, each in shares.items() if each[-1] < 0.01}

    def named_after(phrase):
        found = re.search(f"{phrase} ([a-z, ]+)", answer)
        return set(re.split(", | and ", found[1])) if found else set()

    absent = named_after("No over-smoothing for")
    partial = named_after("slow or partial for")
    assert sorted([*absent, *partial, *onsets]) == sorted(shares)
    if absent:
        least = min(1, *(shares[norm][-1] for norm in absent))
        assert least > 0.1 - 1e-9 and number(answer, "at least #") == approx(least, rel=0.05)
    elif partial:
        assert number(answer, "up to #") == approx(max(shares[norm][-1] for norm in partial), rel=0.05)


def test_the_marks_on_the_curves_are_at_the_layers_that_the_answer_names():
    built = view("depth", view="cure")
    traces = built.charts[0].figure["data"]
    [marks] = [trace for trace in traces if trace.get("marker", {}).get("symbol") == "diamond"]
    assert sorted(marks["x"]) == [int(layer) for layer in re.findall(r"\(layer (\d+)\)", built.answer)]
    assert built.answer.startswith("No over-smoothing for Jumping knowledge, Initial residual and PairNorm")


@pytest.mark.parametrize(("norm", "layer", "factor"), [("sym", 2, 1), ("sum", 8, 1e-6)])
def test_the_numbers_of_h_are_printed_on_the_karate_club(norm, layer, factor):
    built = view("depth", shown_as="numbers", norm=norm, layer=layer)
    [chart] = built.charts
    cells, labels = chart.figure["data"]
    h = powers(load_graph("karate"), (norm, True), layer)[layer]
    title, *row_names = labels["text"]
    printed = [[number(text, "#") for text in row] for row in cells["text"]]
    assert_allclose(printed, factor * h[list(map(int, row_names)), :16], atol=0.006)
    assert ("× 10⁻⁶" in title) == (factor != 1) and cells["textfont"]["size"] >= 13
    assert "10 of the 34 nodes" in chart.caption and "first 16 of the 34 columns" in chart.caption
    assert_allclose(chart.tables[0].values, h)


@pytest.mark.parametrize("shown_as", ["animation", "strip"])
def test_the_key_names_the_marks_that_are_drawn(shown_as):
    def key(**settings):
        traces = view("depth", shown_as=shown_as, **settings).charts[0].figure["data"]
        return " ".join(text for trace in traces if trace.get("text_role") == "key" for text in trace["text"])

    assert "Shade" in key() and "Training node" in key() and "No label" not in key()
    assert "Training node" not in key(graph="ring")
    assert ("Layer shown" in key(), "sets in" in key()) == (shown_as == "animation",) * 2
    assert "sets in" not in key(depth=2)


def test_the_old_id_of_the_theory_shows_its_charts():
    built = view("depth", view="predict", overlay="remedies")
    assert [chart.name for chart in built.charts] == ["rate", "limit"]
    assert number(built.answer, "λ = #") == 0.8961
