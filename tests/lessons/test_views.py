from dataclasses import replace
from math import comb

import pytest

from gcn_core.export.staging import build_scene_view
from gcn_core.export.tasks import ExportProgress
from gcn_core.graphs.datasets import DATASETS
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.lessons.catalogue import PAGES, Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.state.scenes import Scene
from tests.support.graphs import AWKWARD, OPERATORS

#: The views that show the current graph.
SHOWING = [
    (page, view)
    for page in PAGES
    for view in (*PAGES[page].views, *sorted(PAGES[page].moved_views.keys() - {"product", "powers"}))
    if page != "experiments" and view not in ("race", "load", "save")
]


def view_of(scene):
    """With its subject. A view that cannot be had is a failure here, and not a note."""

    def staging():
        built.extend((yield from build_scene_view(scene, ExportProgress(0))))

    built = []
    notices = [each.notice for each in staging() if each.notice]
    edges, pairs = built[1].graph.n_edges, comb(built[1].graph.n_nodes, 2)
    has_none_to_hide = (scene.page, scene.settings.view) == ("train", "links") and not 4 <= edges <= pairs - 2
    assert len(notices) == bool(built[1].note) + has_none_to_hide, notices
    return built


def view(page, own=None, **settings):
    chosen = Settings(graph="own" if own is not None else "karate", steps=3).with_changes(settings)
    return view_of(Scene(page, chosen, own))[0]


def words(built):
    return " ".join(
        [built.formula, *built.notes, *built.footnotes, *(chart.caption for chart in built.charts)]
    )


@pytest.mark.parametrize("name", AWKWARD)
def test_every_view_of_every_awkward_graph_with_every_normalisation(name, monkeypatch):
    """Self-loops are on and off in turn, from graph to graph and from view to view."""
    monkeypatch.setattr("gcn_core.lessons.train.embedding.tsne", lambda h: (h[:, [0, -1]], False))
    graph = AWKWARD[name]
    for turn, (page, each) in enumerate(SHOWING, list(AWKWARD).index(name)):
        for norm, loops in OPERATORS[turn % 2 :: 2] if page not in ("graph", "home") else OPERATORS[:1]:
            built = view(page, graph, view=each, norm=norm, loops=loops, depth=4, node="".join(graph.ids[:1]))
            assert built.charts or built.notes, (page, each, norm, loops)
            assert not {"nan", "inf", "undefined"} & set(words(built).replace(".", " ").split()), words(built)


@pytest.mark.parametrize("name", [name for name, each in DATASETS.items() if not each.source])
def test_every_view_of_every_built_in_graph(name):
    for page, each in SHOWING:
        built = view(page, graph=name, view=each, depth=4)
        assert built.charts or "no labels" in words(built) or "To hide edges" in words(built), (page, each)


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
    assert all(view("depth", view=each, **settings).charts for page, each in SHOWING if page == "depth")


def test_a_cell_shows_its_arithmetic():
    formula = view("matrices", graph="four-node", node="1", sender="3").formula
    assert formula.endswith(r"\dfrac{1}{\sqrt{4} \cdot \sqrt{3}} = \dfrac{1}{\sqrt{12}} \approx 0.2887")
    terms = view("matrices", graph="four-node", view="layer", features="number", norm="row", node="2").formula
    assert terms.endswith(r"\frac{1}{2} \cdot 1 + \frac{1}{2} \cdot 2 = 1.5")


@pytest.mark.parametrize(
    ("graph", "settings", "expected"),
    [
        ("disconnected", {"loops": False}, "Node 5: nothing arrives"),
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
    from gcn_core.learning.experiments.result import stored_result

    result = stored_result(name)
    assert [(c.row, c.column, len(c.test)) for c in result.cells] == [
        (trial.row, trial.column, result.seeds) for trial in EXPERIMENTS[name].trials
    ]
    assert f"Stored result of “gcn-explorer experiment {name}" in words(view("experiments", view=name))
    begun = replace(ViewContext.of(Settings(view=name)), result=replace(result, cells=()))
    assert "No run has finished yet" in words(build_view("experiments", begun))
