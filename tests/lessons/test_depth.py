"""The Depth page's findings and sentences, against dense powers of Â."""

import colorsys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pytest import approx

from gcn_core import Graph, load_graph
from gcn_core.figures import theme
from gcn_core.graphs.projection import aligned_pca
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.depth import sentences
from gcn_core.lessons.depth.findings import LimitPrediction, MeasureChange, RemedyRanking
from gcn_core.lessons.depth.study import DepthStudy
from gcn_core.maths.remedies import REMEDIES
from gcn_core.runtime.scheduler import progress_reporter
from tests.support.dense import (
    BREAKERS,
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
from tests.support.views import view, words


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
    text = sentences.describe_prediction(found, 6)
    assert ("No edge" in text) == (not graph.n_edges)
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
    degrees = a_tilde(graph, choice[1]).sum(axis=1)
    for phrase, power in (("become equal", 0), ("with √degree", 0.5), ("with the degree", 1)):
        if phrase in text:
            assert all(
                np.allclose(far[i] / degrees[i] ** power, far[j] / degrees[j] ** power)
                for i, j in np.argwhere(together & alive)
            )
    # In each component, the largest eigenvalue after the top one sets the rate. The slowest of them counts.
    rate = max(abs(values[:-1]).max(initial=0) / values[-1] for values in spectra)
    assert number(text, "λ = #") == approx(rate, rel=1e-3, abs=1e-7)
    if "weighs each node" not in text and found.n_leading == found.n_components:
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
        ends = {"zero": "0 from layer 1", "noise": "ends at 0"}
        assert profile.last_layer == 0
        assert built.charts[1].tables[0].rows[1] == ["PairNorm", ends[profile.stop_reason]]


@pytest.mark.parametrize("norm", ["sum", "sym"])
def test_a_directed_ring_is_not_drawn_as_converging(norm):
    built = view("depth", BREAKERS["directed ring"], view="predict", norm=norm, loops=False)
    [curve] = [trace["y"] for trace in built.charts[0].figure["data"] if "name" in trace]
    assert curve[1:] == approx([2**0.5] * 64, rel=1e-4)
    assert "still moves H" in words(built) and len(built.charts) == 1


def test_cure_says_that_it_does_not_use_the_trained_model():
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
