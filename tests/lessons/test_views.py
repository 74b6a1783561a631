"""Particular views in particular states. `test_every_view.py` has the checks that all views must pass."""

from dataclasses import replace

import pytest

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.catalogue import PAGES, Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from tests.support.graphs import AWKWARD
from tests.support.views import GRAPH_VIEWS, view, words


@pytest.mark.parametrize(
    "settings",
    [
        {"source": "untrained", "scale": 4, "norm": "sum", "overlay": "none"},
        {"source": "untrained", "scale": 0.05, "width": 2, "activation": "tanh", "bottleneck": True},
        {"source": "untrained", "remedy": "initial", "overlay": "remedies", "unit_rows": False},
        {"source": "trained", "layers": 3, "train_remedy": "jumping"},
        {"remedy": "dropedge", "features": "constant", "overlay": "loops"},
    ],
    ids=str,
)
def test_depth_with_other_sources(settings):
    assert all(view("depth", view=each, **settings).charts for page, each in GRAPH_VIEWS if page == "depth")


def test_a_cell_shows_its_arithmetic():
    formula = view("matrices", graph="four-node", node="1", sender="3").formula
    assert formula.endswith(r"\dfrac{1}{\sqrt{4} \cdot \sqrt{3}} = \dfrac{1}{\sqrt{12}} \approx 0.2887")
    terms = view("matrices", graph="four-node", view="layer", features="number", norm="row", node="2").formula
    assert terms.endswith(r"\frac{1}{2} \cdot 1 + \frac{1}{2} \cdot 2 = 1.5")


@pytest.mark.parametrize(
    ("graph", "settings", "expected"),
    [
        ("disconnected", {"loops": False}, "Node 5 receives no messages"),
        ("only loops", {}, "not doubled"),
        ("no labels", {"view": "compare"}, "Here row, col and sym coincide"),
        ("directed", {}, "follow the arrows"),
        ("weighted", {}, "sum of weights"),
    ],
)
def test_matrices_explain_what_they_meet(graph, settings, expected):
    assert expected in words(view("matrices", AWKWARD[graph], **settings))


def test_a_window_on_cora_has_the_degrees_of_the_whole_graph():
    built = view("matrices", graph="cora", centre="35", norm="row")
    values = next(chart for chart in built.charts if chart.name == "a-hat").tables[-1].values
    assert values.shape == (8, 8) and values[0, 0] == pytest.approx(1 / 169)


def test_cora_stands_in_for_facebook():
    context = ViewContext.of(Settings(graph="facebook"))
    assert context.graph.name == "cora" and "not downloaded" in context.note


def test_divergence_is_named():
    assert all(
        "diverged" in words(view("train", view=each, learning_rate=1e30)) for each in PAGES["train"].views
    )


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_stored_result_is_whole_and_says_that_it_is_stored(name):
    result = stored_result(name)
    assert [(c.row, c.column, len(c.test)) for c in result.cells] == [
        (trial.row, trial.column, result.seeds) for trial in EXPERIMENTS[name].trials
    ]
    assert f"Stored result of “gcn-explorer experiment {name}" in words(view("experiments", view=name))
    begun = replace(ViewContext.of(Settings(view=name)), result=replace(result, cells=()))
    assert "No run has finished yet" in words(build_view("experiments", begun))
