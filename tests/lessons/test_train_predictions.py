"""The Train page shows what the model makes of every node."""

import csv

import numpy as np
import pytest
from pytest import approx

from gcn_core import load_graph, train
from gcn_core.cli import main
from gcn_core.figures import theme
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.scenes import Scene
from tests.lessons.test_views import view_of

KARATE = load_graph("karate")


def trained(**chosen):
    built, context = view_of(Scene("train", Settings(steps=30, learning_rate=0.05).with_changes(chosen)))
    return built.charts[0].figure, context.runs[0]


def test_the_graph_is_filled_by_prediction_with_rings_and_crosses():
    figure, run = trained()
    place = next(
        i for i, trace in enumerate(figure["data"]) if "textfont" in trace and trace.get("name") == "nodes"
    )
    nodes, crosses = figure["data"][place : place + 2]
    predicted, confidence = run.probabilities.argmax(axis=1), run.probabilities.max(axis=1)
    assert all(KARATE.classes[c] in text for c, text in zip(predicted, nodes["hovertext"], strict=True))
    assert crosses["marker"]["opacity"] == list(predicted != KARATE.labels)
    assert [width == 3 for width in nodes["marker"]["line"]["width"]] == list(KARATE.split == 1)
    for colour, c, p in zip(nodes["marker"]["color"], predicted, confidence, strict=True):
        full, found = (254 - np.array(list(bytes.fromhex(each[1:]))) for each in (theme.colour(c), colour))
        assert found == approx(full * (0.2 + 0.8 * (p - 0.25) / 0.75), abs=1)
    assert list(KARATE.classes) in [trace.get("text") for trace in figure["data"]]


def holds(region, point):
    corners = np.array([region["x"], region["y"]]).T
    edges, to_point = np.roll(corners, -1, axis=0) - corners, point - corners
    return edges.any() and (edges[:, 0] * to_point[:, 1] - edges[:, 1] * to_point[:, 0] >= -1e-9).all()


@pytest.mark.parametrize(
    "chosen",
    [
        {"hidden": 2},
        {"hidden": 2, "model": "mlp"},
        {"hidden": 2, "layers": 3, "train_remedy": "residual"},
        {"recipe": "karate"},
    ],
    ids=str,
)
def test_with_two_units_each_node_lies_in_the_region_of_its_prediction(chosen):
    figure, run = trained(**chosen)
    regions, top = [trace for trace in figure["data"] if "fill" in trace], np.sort(run.probabilities, axis=1)
    clear = np.flatnonzero(top[:, -1] - top[:, -2] > 0.005)
    assert len(regions) == 4 and len(clear) > 10
    for node in clear:
        inside = [bool(holds(region, run.snapshots[-1].points[node])) for region in regions]
        assert inside == list(run.probabilities[node] == top[node, -1])


def test_a_model_whose_last_layer_is_not_linear_gets_no_regions():
    assert not [trace for trace in trained(hidden=2, model="sage")[0]["data"] if "fill" in trace]


@pytest.mark.parametrize(
    "chosen", [{"hidden": 2, "steps": 200}, {"norm": "sum", "layers": 8, "baselines": True}], ids=str
)
def test_no_curve_leaves_its_axis(chosen):
    figure = trained(**chosen)[0]
    for trace in (trace for trace in figure["data"] if "legendgroup" in trace):
        axis = figure["layout"][trace["yaxis"].replace("y", "yaxis")]
        low, high = 10 ** np.array(axis["range"]) if axis.get("type") == "log" else axis["range"]
        assert all(low <= value <= high for value in trace["y"] if value is not None)


def test_the_command_writes_every_nodes_prediction(tmp_path):
    (edges := tmp_path / "e.txt").write_text("a b\nb c\nc d\n")
    (nodes := tmp_path / "n.csv").write_text("id,class\na,x\nb,\nc,\nd,y\n")
    assert main(["train", str(edges), "--nodes", str(nodes), "--predictions", str(tmp_path / "p.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text().splitlines()))
    assert [(row["node"], row["label"], row["predicted"]) for row in rows] == [
        ("a", "x", "x"),
        ("b", "", "x"),
        ("c", "", "y"),
        ("d", "y", "y"),
    ]
    run = train(load_graph(edges, nodes=nodes))[0]
    assert [float(row["probability"]) for row in rows] == approx(run.probabilities.max(axis=1), abs=1e-4)
