"""One pass over every view of each graph, which holds each view to all the checks that any view must pass.

A new view is swept without being listed here. A new check goes into `check_view` or `check_exports`.
"""

import csv
import io
import json
import re
from dataclasses import replace
from itertools import cycle, pairwise
from xml.dom import minidom

import pytest

from gcn_core import Graph
from gcn_core.export.charts import ChartRequest, available_formats, export_chart
from gcn_core.export.typesetting import typeset
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.node_data import with_labels
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from tests.support.characters import EVERY_ODD_CHARACTER, NOT_IN_XML, graph_with
from tests.support.files import run
from tests.support.graphs import AWKWARD, NASTY, OPERATORS, RING, features, labelled
from tests.support.sizes import slow_except
from tests.support.views import GRAPH_VIEWS, view, words


def extreme_graph(weight, feature_scale):
    graph = labelled([(*edge, weight) for edge in RING] + [(0, 3)])
    return replace(graph, features=feature_scale * features(graph))


def graph_with_similar_names():
    names = [f"Qualified nurse on the ward of {letter}" for letter in "ABCDEF"]
    ends = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]
    graph = Graph.from_edges([(names[one], names[other]) for one, other in ends])
    return with_labels(graph, [f"Quarters in the old wing, floor {i // 3}" for i in range(6)])


def graph_with_latex_in_its_names():
    """Its names are Latin, so that pdfLaTeX can set them."""
    names = [name for name in NASTY if name.isascii()] + ["Zoë_#&~^\\{", "[σ]"]
    return labelled(list(pairwise(names)), ["50%", "$x_1$", "[é]"])


#: These are at the ends of the range of float64, which training in float32 refuses.
EXTREME = {"tiny numbers": extreme_graph(1e-100, 1e-320), "huge numbers": extreme_graph(1e100, 1e150)}
ODD_TEXT = {"similar names": graph_with_similar_names(), "odd characters": graph_with(EVERY_ODD_CHARACTER)}
OWN_GRAPHS = AWKWARD | EXTREME | ODD_TEXT
QUICK_GRAPHS = ["empty", "one node", "disconnected", "directed", "odd labels", "huge numbers", *ODD_TEXT]
BUNDLED_GRAPHS = [name for name, dataset in DATASETS.items() if not dataset.source]


def check_view(built, where):
    assert built.answer, where
    text = words(built)
    assert not {"nan", "inf", "undefined"} & set(text.replace(".", " ").split()), (where, text)
    figures = "".join(chart.json for chart in built.charts)
    assert not re.search("Qu[a-z ,<>]*…", text + figures), (where, "similar names are cut to the same start")


def check_exports(built, where):
    """Users' text stays text in every format, and no file holds a character that XML lacks."""
    for chart in built.charts:
        kinds = {"svg", "csv", "latex"} & set(available_formats(chart))
        files = {kind: export_chart(chart, ChartRequest(kind)).decode("utf-8-sig") for kind in kinds}
        for kind, text in files.items():
            assert not NOT_IN_XML.search(text), (where, chart.name, kind)

        figure = json.loads(files["svg"])
        for trace in figure["data"]:
            trace.pop("meta", None)
        assert not re.search("</script|<a href", json.dumps(figure)), (where, chart.name)

        for row in csv.reader(io.StringIO(files["csv"])):
            assert not any(cell.startswith("=") for cell in row), (where, chart.name)
        assert not re.search(r"(?<!\\)(50%|_|\$x)", files.get("latex", "")), (where, chart.name)


@pytest.mark.usefixtures("quick_tsne")
@pytest.mark.parametrize("name", slow_except(OWN_GRAPHS, QUICK_GRAPHS))
def test_every_view_of_an_awkward_graph(name):
    """Each view meets every normalisation. Self-loops are on and off in turn, by graph and by view."""
    graph = OWN_GRAPHS[name]
    selected_cell = dict(zip(("node", "sender"), graph.ids, strict=False))
    selected_node = dict(zip(("node",), graph.ids, strict=False))
    for turn, (page, view_id) in enumerate(GRAPH_VIEWS, list(OWN_GRAPHS).index(name)):
        if page == "train" and name in EXTREME:
            continue
        operators = [("sym", True)]
        if name in AWKWARD and page not in ("graph", "home"):
            operators = OPERATORS[turn % 2 :: 2]
        for (norm, loops), selection in zip(operators, cycle([selected_cell, selected_node])):
            built = view(page, graph, view=view_id, norm=norm, loops=loops, depth=4, **selection)
            check_view(built, (page, view_id, norm, loops))
        check_exports(built, (page, view_id))
        if built.formula and name == "odd characters":
            minidom.parseString(typeset(built.formula).svg)


@pytest.mark.parametrize("name", slow_except(BUNDLED_GRAPHS, ["karate", "star"]))
def test_every_view_of_a_built_in_graph(name):
    for page, view_id in GRAPH_VIEWS:
        built = view(page, graph=name, view=view_id, depth=4)
        assert built.charts or re.search("no labels|To hide edges", words(built)), (page, view_id)
        check_view(built, (page, view_id))


@pytest.mark.slow
@pytest.mark.usefixtures("quick_tsne")
def test_the_latex_of_every_view_compiles(tmp_path):
    graph = graph_with_latex_in_its_names()
    views = [view("experiments", view=name) for name in EXPERIMENTS]
    for page, view_id in GRAPH_VIEWS:
        views.append(view(page, graph, view=view_id, norm="both"))
        views.append(view(page, view=view_id))

    parts = []
    for built in views:
        for chart in built.charts:
            if "latex" in available_formats(chart):
                text = export_chart(chart, ChartRequest("latex")).decode()
                is_matrix = chart.tables[0].values is not None
                parts.append(rf"\[{text}\]" if is_matrix else text)
    assert any(r"\sigma" in part and "tabular" in part for part in parts)
    assert any("10$^{-" in part for part in parts)

    lines = [r"\documentclass{article}\usepackage{amsmath}\begin{document}", *parts, r"\end{document}"]
    (tmp_path / "all.tex").write_text("\n\n".join(lines), encoding="utf-8")
    run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex", folder=tmp_path)
