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
from tests.lessons.test_views import view, words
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


def energy(graph, loops, h):
    """Under sym: the sum over edges."""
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
def test_the_outlook_is_where_many_layers_lead(graph, choice):
    study, dense = DepthStudy(subject_of(graph, choice, depth=6)), a_hat(graph, *choice)
    found = LimitPrediction.of(graph, study.limit, study.operator.degrees)
    said = sentences.describe_prediction(found, 6)
    assert ("No edge" in said) == (not graph.n_edges)
    if graph.directed or not graph.n_edges:
        assert "λ" not in said and "In the limit" not in said
        return
    radius = abs(np.linalg.eigvals(dense)).max()
    assert ("explode" in said, "vanish" in said) == (radius > 1 + 1e-9, radius < 1 - 1e-9)
    far, together = np.linalg.matrix_power(dense / radius, 2**22), joined(graph)
    spectra = [np.sort(np.linalg.eigvals(dense[np.ix_(c, c)]).real) for c in np.unique(together, axis=0)]
    spectra = [values for values in spectra if values[-1] > 0]
    assert ("never settle" in said) == any(np.isclose(values[0], -values[-1]) for values in spectra)
    alive = far.diagonal() > 1e-9
    assert (found.n_components, found.n_leading) == (
        len(np.unique(together, axis=0)),
        len(np.unique(together[alive], axis=0)),
    )
    if "never settle" in said:
        return
    degrees = a_tilde(graph, choice[1]).sum(axis=1)
    for phrase, power in (("become equal", 0), ("with √degree", 0.5), ("with the degree", 1)):
        if phrase in said:
            assert all(
                np.allclose(far[i] / degrees[i] ** power, far[j] / degrees[j] ** power)
                for i, j in np.argwhere(together & alive)
            )
    # In each component, the largest eigenvalue after the top one sets the rate. The slowest of them counts.
    rate = max(abs(values[:-1]).max(initial=0) / values[-1] for values in spectra)
    assert number(said, "λ = #") == approx(rate, rel=1e-3, abs=1e-7)
    if "weighs each node" not in said and found.n_leading == found.n_components:
        assert np.linalg.norm(dense / radius - far, 2) <= rate + 1e-6
    if rate > 1e-7:
        assert number(said, "at most # is left") == approx(rate**6, rel=0.05)


@checks(MeasureChange)
@on_awkward_graphs
def test_what_is_said_of_each_layer(graph, choice):
    for kind in ("one-hot", "constant"):
        context = subject_of(graph, choice, depth=3, features=kind)
        profile, a = DepthStudy(context, ("energy", "plain", "change")).profile, graph.adjacency.toarray()
        layers = [
            np.linalg.matrix_power(a_hat(graph, *choice), k) @ context.graph.inputs.toarray()
            for k in range(4)
        ]
        assert profile.last_layer == max(k for k in range(4) if layers[k].any())
        first, last = layers[0], layers[profile.last_layer]
        plain = [(np.maximum(a, a.T) * ((h[:, None] - h) ** 2).sum(axis=2)).sum() / 2 for h in (first, last)]
        found = MeasureChange.of(profile, "plain", profile.last_layer)
        assert [found.start or 0, found.end or 0] == approx(plain, abs=1e-9 * (last**2).sum())
        if found.end is not None:
            assert number(sentences.describe_change(found, "P"), "to #") == approx(plain[1], rel=0.01)
        if profile.last_layer:
            arrows = reached(a + np.eye(len(a)), len(a))
            before, after = layers[profile.last_layer - 1 : profile.last_layer + 1]
            moved = max(
                np.linalg.norm(normalised(after[part]) - normalised(before[part]))
                for part in (*joined(graph), *(arrows & arrows.T))
            )
            assert (
                "still moves"
                in sentences.describe_movement(MeasureChange.of(profile, "change", profile.last_layer))
            ) == (moved > 1e-11)
        if choice[0] == "sym" and not graph.directed and profile.last_layer:
            assert "energy" in profile.curves
            said, (start, end) = (
                sentences.describe_layer(profile, profile.last_layer),
                (energy(graph, choice[1], h) for h in (first, last)),
            )
            assert ("is 0" in said) == (end < 1e-22) and ("began at 0" in said) == (start < 1e-22 <= end)
            if "as much" in said:
                assert (1 if "just as" in said else number(said, "differ #")) == approx(end / start, rel=0.05)


@checks(RemedyRanking)
@given(graphs(directed=False), st.integers(0, 3))
def test_remedies_are_ranked_by_their_energy_on_the_graph_that_propagated(graph, seed):
    context = subject_of(graph, ("sym", True), depth=5, seed=seed)
    studies, expected = {name: DepthStudy(context.with_settings(remedy=name)) for name in REMEDIES}, {}
    for name, study in studies.items():
        dense, h, seen = a_hat(study.graph, "sym", True), np.eye(graph.n_nodes), []
        for _ in range(5):
            new = dense @ h
            centred = new - new.mean(axis=0)
            pairnorm = centred / np.sqrt((centred**2).sum(axis=1).mean() + 1e-12)
            h = {"residual": new + h, "initial": 0.9 * new + 0.1 * np.eye(len(h)), "pairnorm": pairnorm}.get(
                name, new
            )
            seen.append(h)
        if not study.profile.stop_reason:
            expected[name] = energy(study.graph, True, np.max(seen, axis=0) if name == "jumping" else h)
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
        assert profile.last_layer == 0 and built.charts[1].tables[0].rows[1] == [
            "PairNorm",
            ends[profile.stop_reason],
        ]


@pytest.mark.parametrize("norm", ["sum", "sym"])
def test_a_directed_ring_is_not_drawn_as_converging(norm):
    built = view("depth", BREAKERS["directed ring"], view="predict", norm=norm, loops=False)
    [curve] = [trace["y"] for trace in built.charts[0].figure["data"] if "name" in trace]
    assert (
        curve[1:] == approx([2**0.5] * 64, rel=1e-4)
        and "still moves H" in words(built)
        and len(built.charts) == 1
    )


def test_cure_says_that_it_does_not_use_the_trained_model():
    said = words(view("depth", view="cure", source="trained"))
    assert "compared on an untrained GCN" in said and "No model has been trained" not in said


def test_shading_has_no_hue_of_the_first_classes():
    def hue(code):
        return colorsys.rgb_to_hsv(*bytes.fromhex(code[1:]))[0]

    marker = next(t for t in view("depth", graph="barbell").charts[0].figure["data"] if "name" in t)["marker"]
    assert min(abs(hue(a) - hue(b)) for _, a in marker["colorscale"] for b in theme.PALETTE[:9]) > 0.1


def test_the_default_picture_collapses_and_never_flips():
    points = DepthStudy(ViewContext.of(Settings())).pictures().points
    assert np.ptp(points[64], axis=0).max() < 0.01 * np.ptp(points[2], axis=0).max()
    assert min(np.corrcoef(points[k][:, 0], points[k + 1][:, 0])[0, 1] for k in range(2, 64)) > 0.9
    first = aligned_pca(features(load_graph("karate")), None)
    assert_allclose(aligned_pca(-0.5 * features(load_graph("karate")), first), 0.5 * first, atol=1e-12)


def test_a_comparison_reports_its_progress_once_from_start_to_end():
    shares, graph = [], Graph.from_edges([(i, i + 1) for i in range(17)])
    before = progress_reporter.set(lambda share, _doing: shares.append(share))
    build_view(
        "depth", ViewContext.of(Settings(graph="own", view="measure", overlay="operators", depth=9), graph)
    )
    progress_reporter.reset(before)
    assert shares == approx(np.arange(50) / 50)
