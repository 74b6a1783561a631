"""`gcn.view`, the files that it saves, and the pictures of the public classes."""

import asyncio
import doctest
import html
import io
import subprocess
import sys
import zipfile
from dataclasses import replace
from types import SimpleNamespace
from xml.dom import minidom

import networkx as nx
import numpy as np
import pypdf
import pytest
import scipy.sparse as sp
import torch
from PIL import Image
from pptx import Presentation

import gcn_core as gcn
from gcn_core.export.display.notebook_view import NotebookView
from gcn_core.export.display.plotly_copy import PlotlyCopy, notebook_copy
from gcn_core.export.templates import packed_plotly
from gcn_core.lessons.catalogue import PAGE_SETTINGS, PAGES, Settings
from gcn_core.state.scenes import Scene
from tests.support.graphs import AWKWARD
from tests.support.server import ROOT
from tests.support.sizes import slow_except
from tests.support.views import view_of

MANUAL = ROOT / "docs" / "notebooks.md"
FORMS = [("graph", "load")]
#: Its figure has measured times, which no two builds need share.
RACE = ("message-passing", "race")
ALL_VIEWS = [(page, name) for page, spec in PAGES.items() for name in [*spec.views, *spec.moved_views]]


def content(view):
    charts = [[(chart.name, chart.json, chart.caption) for chart in row] for row in view.rows]
    return charts, view.formula, view.notes, view.listings


def page_content(page, own=None, **settings):
    built, context = view_of(Scene(page, Settings().with_changes(settings), own))
    return content(built.for_projector(context.settings.figures) if context.settings.figures else built)


def output_of(value):
    """Return a notebook's output for the value, without the notebook's copy of Plotly."""
    return value._repr_html_().replace(packed_plotly(), "")


@pytest.mark.parametrize(("page", "name"), [view for view in ALL_VIEWS if view not in (*FORMS, RACE)])
def test_every_view_is_that_of_its_page(page, name, quick_tsne):
    settings = {"view": name, "steps": 2} if page == "train" else {"view": name}
    graph = None if page in ("experiments", "limits") or name == "molecules" else "karate"
    shown = gcn.view(page, graph, **settings)

    chosen = PAGES[page].example if graph is None else {"graph": graph}
    assert shown.charts
    assert content(shown.view) == page_content(page, **chosen | settings)
    assert len(repr(shown)) < 150
    text = html.unescape(output_of(shown))
    assert all(sentence in text for sentence in shown.sentences)


@pytest.mark.slow
def test_the_race_shows_its_listings():
    shown = gcn.view(RACE[0], view=RACE[1])
    assert shown.charts and "def edge_loop" in output_of(shown)


@pytest.mark.parametrize(("page", "name"), FORMS)
def test_a_form_shows_the_network_and_says_what_to_call(page, name):
    shown = gcn.view(page, view=name)
    assert "network" in shown.charts and "gcn." in shown.sentences[0]


def test_every_page_has_its_class_of_settings():
    assert list(PAGE_SETTINGS) == list(PAGES)
    assert {name for kind in PAGE_SETTINGS.values() for name in kind.model_fields} == set(
        Settings.model_fields
    )


@pytest.mark.parametrize(
    ("page", "given", "settings"),
    [
        ("matrices", {"self_loops": False, "node": "C"}, {"loops": False, "node": "C"}),
        ("matrices", {"view": "layer", "norm": None}, {"view": "layer"}),
        ("depth", {"layers": np.int64(5), "remedy": "residual"}, {"depth": 5, "remedy": "residual"}),
        ("depth", {"model": "gat", "steps": 2}, {"source": "trained", "model": "gat", "steps": 2}),
        ("message-passing", {"view": "reach", "layers": 1}, {"view": "reach", "hops": 1}),
        ("model", {"learning_rate": 0.1, "split": (0.5, 0.25, 0.25)}, {"rate": 0.1, "split": "50/25/25"}),
        ("train", {"remedy": "residual", "steps": 2}, {"train_remedy": "residual", "steps": 2}),
        ("limits", {"view": "apart"}, {"view": "apart", "pair": "sidebar"}),
    ],
)
def test_arguments_have_the_names_that_the_api_uses(page, given, settings):
    assert content(gcn.view(page, "circles", **given).view) == page_content(page, graph="circles", **settings)


def test_every_kind_of_graph_gives_the_same_view(tmp_path):
    network = nx.path_graph(5)
    graph = gcn.from_networkx(network)
    nx.write_graphml(network, tmp_path / "path.graphml")
    expected = page_content("matrices", graph, graph="own", node="2")
    given = [(graph, "2"), (network, 2), (gcn.to_pyg(graph), torch.tensor(2)), (tmp_path / "path.graphml", 2)]
    for source, node in given:
        assert content(gcn.view("matrices", source, node=node).view) == expected


def test_a_view_trains_as_train_does():
    graph = gcn.load_graph("karate")
    [run] = gcn.train(graph, steps=5, device="cpu")
    said = " ".join(gcn.view("train", graph, steps=5, device="cpu").sentences)
    assert f"is {run.test_accuracy:.1%}" in said


@pytest.mark.parametrize(
    ("page", "arguments", "message"),
    [
        ("deep", {}, "page 'deep'.*depth"),
        ("depth", {"view": "results"}, "view 'results'.*watch, measure"),
        ("depth", {"nrom": "row"}, "setting 'nrom'.*norm"),
        ("depth", {"norm": "mean"}, "norm='mean'.*row"),
        ("depth", {"layers": 0}, "layers=0.*1"),
        ("depth", {"self_loops": "maybe"}, "self_loops='maybe'"),
        ("depth", {"self_loops": True, "loops": False}, "self_loops and loops"),
        ("matrices", {"graph": "karate", "node": 34}, "node 34.*0, 1, .*…, 33"),
        ("matrices", {"figures": "hat"}, "figure 'hat'.*a-hat"),
        ("matrices", {"graph": "karat"}, "karat"),
        ("model", {"w0": [[1], ["a"]]}, "w0="),
        ("train", {"model": "gat", "remedy": "residual"}, "GAT"),
        ("train", {"split": (80, 10, 10)}, "complete split"),
    ],
)
def test_a_wrong_argument_is_named_with_the_choices(page, arguments, message):
    with pytest.raises(gcn.ExplorerError, match=message):
        gcn.view(page, **arguments)


def test_what_has_no_effect_is_a_warning():
    with pytest.warns(UserWarning, match="hidden has no effect"):
        gcn.view("matrices", hidden=8)
    with pytest.warns(UserWarning, match="yours is not used"):
        gcn.view("experiments", "karate")


def test_a_users_text_cannot_become_markup():
    name = "</script><img src=x>"
    graph = replace(gcn.Graph.from_edges([(name, "<!--")]), name=name)
    report = NotebookView(gcn.view("matrices", graph, node=name).view, name, lead=[name])
    for value in (report, graph, gcn.build_operator(graph)):
        output = output_of(value)
        assert "<img src=x" not in output and "<!--" not in output


def test_the_lead_stands_above_the_charts():
    output = output_of(NotebookView(gcn.view("home").view, "Report", lead=["First\nfinding", "Second"]))
    assert output.index("First\nfinding") < output.index(">Second<") < output.index("<figure")


# One copy of Plotly


def test_only_the_first_output_with_a_figure_holds_plotly():
    notebook_copy.cache_clear()
    values = [gcn.Graph.from_edges([]), *(gcn.view("home") for _output in range(3))]
    assert [packed_plotly() in value._repr_html_() for value in values] == [False, True, False, False]


def test_the_copy_is_replaced_when_its_cell_runs_again_or_is_deleted():
    callbacks = {}
    shell = SimpleNamespace(events=SimpleNamespace(register=callbacks.__setitem__))
    copy = PlotlyCopy(shell)

    def run_cell(cell, n_views, deleted=()):
        shell.parent_header = {"metadata": {"cellId": cell, "deletedCells": deleted}}
        callbacks["pre_run_cell"](None)
        return [copy.claim() for _view in range(n_views)]

    assert run_cell("a", 2) == [True, False]
    assert run_cell("b", 1) == [False]
    assert run_cell("a", 2) == [True, False]
    assert run_cell("c", 0, deleted=["a"]) == []
    assert run_cell("b", 1) == [True]


# Files


def test_the_numbers_are_saved_in_every_format(tmp_path):
    shown = gcn.view("matrices", "four-node", norm="row")
    for name in ("a.npy", "a.CSV", "a.tex"):
        shown.save(tmp_path / name, chart="a-hat")
    shown.save(tmp_path / "product.npz", chart="product")
    shown.save(tmp_path / "graph-pyvis.html")

    a_hat = gcn.build_operator(gcn.load_graph("four-node"), "row").matrix.toarray()
    assert np.allclose(np.load(tmp_path / "a.npy"), a_hat)
    with np.load(tmp_path / "product.npz") as factors:
        assert np.allclose(np.linalg.multi_dot(list(factors.values())), a_hat)
    assert "0.25,0.25,0.25,0.25" in (tmp_path / "a.CSV").read_text(encoding="utf-8")
    assert r"\frac{1}{4}" in (tmp_path / "a.tex").read_text(encoding="utf-8")
    assert "vis-network" in (tmp_path / "graph-pyvis.html").read_text(encoding="utf-8")


def test_a_file_for_one_chart_says_which_it_took(tmp_path):
    with pytest.warns(UserWarning, match="'a-hat' is saved.*product") as warned:
        gcn.view("matrices").save(tmp_path / "x.csv")
    assert warned[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "chart", "message"),
    [
        ("x.jpg", None, r"extension '\.jpg'.*\.pdf"),
        ("x.gif", None, r"nothing to save as \.gif.*\.csv"),
        ("x.pdf", "hat", "chart 'hat'.*a-hat"),
        ("x.npy", "product", r"'product' has nothing to save as \.npy.*\.npz"),
    ],
)
def test_a_file_that_cannot_be_made_leaves_the_old_one(name, chart, message, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(gcn.ExplorerError, match=message):
        gcn.view("matrices").save(tmp_path / name, chart=chart)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def text_of_pdf(path):
    [page] = pypdf.PdfReader(path).pages
    assert not page.images  # It is all vectors.
    return page.extract_text()


def text_of_svg(path):
    return " ".join(text.toxml() for text in minidom.parse(str(path)).getElementsByTagName("text"))


def text_of_pptx(path):
    shapes = [shape for slide in Presentation(path).slides for shape in slide.shapes]
    return " ".join(shape.text for shape in shapes if shape.has_text_frame)


def text_of_beamer(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("report.tex").decode()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "read"),
    [("x.pdf", text_of_pdf), ("x.svg", text_of_svg), ("x.pptx", text_of_pptx), ("x.zip", text_of_beamer)],
)
def test_a_whole_view_is_saved_from_inside_an_event_loop(name, read, tmp_path, browser_path):
    report = NotebookView(gcn.view("graph", "karate").view, "Report", lead=["A finding\nin two lines"])

    async def run_cell():
        report.save(tmp_path / name)

    asyncio.run(run_cell())
    text = read(tmp_path / name)
    assert all(words in text for words in ("Report", "in two lines", "Row i of A", "ranges from 1 to 17"))


@pytest.mark.slow
def test_pictures_of_a_view_and_of_a_chart(tmp_path, browser_path):
    shown = gcn.view("home", view="home")
    shown.save(tmp_path / "x.png")
    shown.save(tmp_path / "x.gif")
    shown.save(tmp_path / "chart.pdf", chart="mixing")
    picture = Image.open(io.BytesIO((tmp_path / "x.png").read_bytes())).convert("L")
    assert picture.width == 2000 and np.asarray(picture).std() > 5
    with Image.open(tmp_path / "x.gif") as gif:
        assert gif.n_frames == shown.charts["mixing"].n_frames
    assert shown.title not in text_of_pdf(tmp_path / "chart.pdf")


# The public classes


def test_the_reprs_are_short():
    graph = gcn.load_graph("karate")
    operator = gcn.build_operator(graph, "row")
    [run] = gcn.train(graph, steps=3, device="cpu")
    assert repr(operator) == "Operator('row', self_loops=True, 34×34, 190 entries)"
    assert repr(run) == f"Run('gcn', seed=0, steps=3, test_accuracy={run.test_accuracy:.3f})"
    trace = gcn.trace_layers(operator, np.ones((34, 3)), [None, np.ones((3, 2))])
    assert repr(trace) == "Trace('row', 34 nodes, layers=2, output (34, 2))"
    assert repr(trace.layers[1]) == "Layer(input (34, 3), output (34, 2))"


def test_a_run_shows_its_test_accuracy_unless_it_has_diverged():
    graph = gcn.load_graph("karate")
    [run] = gcn.train(graph, steps=3, device="cpu")
    assert f"Test accuracy: {run.test_accuracy:.1%}" in output_of(run)
    [diverged] = gcn.train(graph, steps=5, learning_rate=1e30, device="cpu")
    assert diverged.diverged and "Test accuracy" not in output_of(diverged)


@pytest.mark.parametrize("name", slow_except(AWKWARD, quick=["empty", "one node", "directed"]))
def test_an_awkward_graph_and_its_operator_have_a_picture(name):
    graph = AWKWARD[name]
    for value in (graph, gcn.build_operator(graph)):
        assert ("<figure" in output_of(value)) == bool(graph.n_nodes)


@pytest.mark.parametrize("n", slow_except([5000, 200_000], quick=[5000]))
def test_the_pictures_of_a_large_graph_are_small(n):
    band = sp.diags_array([1.0] * 4, offsets=[-2, -1, 1, 2], shape=(n, n))
    graph = gcn.Graph(tuple(map(str, range(n))), band)
    for value in (graph, gcn.build_operator(graph)):
        output = output_of(value)
        assert "<figure" in output and len(output) < 150_000


def test_importing_the_package_loads_nothing_that_draws():
    code = (
        "import sys, gcn_core; print(*sorted({'jinja2', 'plotly', 'pydantic', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split() == []


# The manual


def test_the_manuals_example_runs():
    outcome = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed
