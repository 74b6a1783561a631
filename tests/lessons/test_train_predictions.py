"""The Train page shows what the model makes of every node."""

import csv

import numpy as np
import pytest
from pytest import approx

from gcn_core import load_graph, train
from gcn_core.cli import main
from gcn_core.figures import theme
from gcn_core.graphs.graph import Role
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.scenes import Scene
from tests.support.views import view_of

KARATE = load_graph("karate")


def train_and_draw(**changes):
    """Return the Train page's figure after a short run on the karate club, and the run itself."""
    settings = Settings(steps=30, learning_rate=0.05).with_changes(changes)
    built, context = view_of(Scene("train", settings))
    return built.charts[0].figure, context.runs[0]


def channels(colour):
    return np.array(list(bytes.fromhex(colour[1:])))


def split_rgba(colour):
    *rgb, opacity = map(float, colour.removeprefix("rgba(").removesuffix(")").split(","))
    return np.array(rgb), opacity


def luminance(rgb):
    """WCAG's relative luminance."""
    shares = rgb / 255
    linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("swaps", [{}, theme.DARK], ids=["light", "dark"])
def test_a_surer_node_stands_out_more_from_the_page_and_its_name_stays_legible(swaps):
    paper = channels(swaps.get(theme.PAPER, theme.PAPER))
    for code in theme.PALETTE:
        contrasts = []
        for strength in np.linspace(0.2, 1, 17):
            faded = theme.fade(code, strength)
            rgb, opacity = split_rgba(faded.fill)
            seen = opacity * rgb + (1 - opacity) * paper
            contrasts.append(contrast(seen, paper))
            assert contrast(seen, channels(swaps.get(faded.text, faded.text))) > 2.7, (code, strength)
        assert (np.diff(contrasts) > 0).all()


def test_the_graph_is_filled_by_prediction_with_rings_and_crosses():
    figure, run = train_and_draw()
    traces = figure["data"]
    first = next(i for i, trace in enumerate(traces) if "textfont" in trace and trace.get("name") == "nodes")
    nodes, crosses = traces[first : first + 2]
    predicted = run.probabilities.argmax(axis=1)
    confidence = run.probabilities.max(axis=1)
    assert all(KARATE.classes[c] in text for c, text in zip(predicted, nodes["hovertext"], strict=True))
    assert crosses["marker"]["opacity"] == list(predicted != KARATE.labels)
    has_ring = [width == 3 for width in nodes["marker"]["line"]["width"]]
    assert has_ring == list(KARATE.split == Role.TRAIN)
    chance = 1 / 4
    for colour, label, probability in zip(nodes["marker"]["color"], predicted, confidence, strict=True):
        strength = 0.2 + 0.8 * (probability - chance) / (1 - chance)
        rgb, opacity = split_rgba(colour)
        assert list(rgb) == list(channels(theme.colour(label))) and opacity == approx(strength, abs=0.006)
    keys = [trace.get("text") for trace in traces]
    assert list(KARATE.classes) in keys
    assert ["fainter: less certain", "wrong prediction", "training node"] in keys


def contains(region, point):
    """Return whether a point lies in a convex polygon whose corners run anticlockwise."""
    corners = np.array([region["x"], region["y"]]).T
    edges = np.roll(corners, -1, axis=0) - corners
    to_point = point - corners
    cross_products = edges[:, 0] * to_point[:, 1] - edges[:, 1] * to_point[:, 0]
    return bool(edges.any() and (cross_products >= -1e-9).all())


def class_regions(figure):
    return [trace for trace in figure["data"] if "fill" in trace]


@pytest.mark.parametrize(
    "changes",
    [
        {"hidden": 2},
        {"hidden": 2, "model": "mlp"},
        {"hidden": 2, "layers": 3, "train_remedy": "residual"},
        {"recipe": "karate"},
    ],
    ids=str,
)
def test_with_two_units_each_node_lies_in_the_region_of_its_prediction(changes):
    figure, run = train_and_draw(**changes)
    regions = class_regions(figure)
    runner_up, highest = np.sort(run.probabilities, axis=1)[:, -2:].T
    clear_cases = np.flatnonzero(highest - runner_up > 0.005)
    assert len(regions) == 4
    assert len(clear_cases) > 10
    for node in clear_cases:
        inside = [contains(region, run.snapshots[-1].points[node]) for region in regions]
        assert inside == list(run.probabilities[node] == highest[node])


def test_a_model_whose_last_layer_is_not_linear_gets_no_regions():
    figure, _run = train_and_draw(hidden=2, model="sage")
    assert not class_regions(figure)


@pytest.mark.parametrize(
    "changes", [{"hidden": 2, "steps": 200}, {"norm": "sum", "layers": 8, "baselines": True}], ids=str
)
def test_no_curve_leaves_its_axis(changes):
    figure, _run = train_and_draw(**changes)
    curves = [trace for trace in figure["data"] if "legendgroup" in trace]
    for trace in curves:
        axis = figure["layout"][trace["yaxis"].replace("y", "yaxis")]
        low, high = 10 ** np.array(axis["range"]) if axis.get("type") == "log" else axis["range"]
        assert all(low <= value <= high for value in trace["y"] if value is not None)


def test_the_command_writes_every_nodes_prediction(tmp_path):
    edges = tmp_path / "e.txt"
    edges.write_text("a b\nb c\nc d\n")
    nodes = tmp_path / "n.csv"
    nodes.write_text("id,class\na,x\nb,\nc,\nd,y\n")
    assert main(["train", str(edges), "--nodes", str(nodes), "--predictions", str(tmp_path / "p.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["node"], row["label"], row["predicted"]) for row in rows] == [
        ("a", "x", "x"),
        ("b", "", "x"),
        ("c", "", "y"),
        ("d", "y", "y"),
    ]
    run = train(load_graph(edges, nodes=nodes))[0]
    assert [float(row["probability"]) for row in rows] == approx(run.probabilities.max(axis=1), abs=1e-4)
