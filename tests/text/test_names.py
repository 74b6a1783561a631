"""Names that are too long for their place, and begin alike."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.lessons.train.figures import confusion_figure
from gcn_core.text.notation import display_width, shorten_all
from tests.support.views import view


@pytest.mark.parametrize(
    ("names", "most", "expected"),
    [
        ("Christopher Columbus|Vasco da Gama", 12, "Christopher…|Vasco da Ga…"),
        ("Department of Physics|Department of Chemistry|Library", 12, "…Physics|…Chemistry|Library"),
        ("Department of Physics|Department of Philosophy", 8, "…Physics|…Philos…"),
        ("Department of Physics|Department of Chemistry", 16, "…Physics|…Chemistry"),
        ("Christopher Columbus|Christine Lagarde", 8, "Christo…|Christi…"),
        ("Student_001|Student_002|Student_100", 8, "…001|…002|…100"),
        ("student.111@uni.org|student.112@uni.org", 4, "…111|…112"),
        ("s20240017@uni.org|s20240018@uni.org", 8, "20240017|20240018"),
        ("Undergraduates (first year)|Undergraduates (second year)", 14, "…(first year)|…(second year)"),
        ("Hall of Physics|Hall of Physics II", 12, "…Physics|…Physics II"),
        ("2024000123|2024000124", 8, "…4000123|…4000124"),
        ("北京大学物理学院|北京大学化学学院", 10, "…物理学院|…化学学院"),
    ],
)
def test_a_cut_keeps_what_tells_names_apart(names, most, expected):
    assert shorten_all(names.split("|"), most) == expected.split("|")


@given(st.text("ab 1图", max_size=30), st.text("ab 1图", max_size=30), st.integers(5, 24))
def test_names_that_differ_in_one_place_stay_different_and_fit(start, end, most):
    cut = shorten_all([f"{start}{each}{end}" for each in "xyz"], most)
    assert len(set(cut)) == 3 and max(map(display_width, cut)) <= most


@pytest.mark.parametrize("page", ["matrices", "message-passing", "model"])
def test_a_crowded_drawing_names_the_node_that_it_is_about(page):
    names = [f"Ward {letter} of the hospital" for letter in "ABCDEFGHIJKL"]
    graph = with_labels(Graph.from_edges(combinations(names, 2)), ["a", "b"] * 6)
    for node, name in enumerate(names):
        traces = view(page, graph, node=name).charts[0].figure["data"]
        [drawn] = [trace for trace in traces if trace.get("name") == "nodes"]
        assert drawn["text"][node].startswith(name[:6])


def test_the_confusion_matrix_tells_classes_apart():
    classes = ["Undergraduate students (first year)", "Undergraduate students (second year)"]
    layout = confusion_figure(classes, np.eye(2, dtype=int), 0.4)["layout"]
    assert layout["yaxis"]["ticktext"] == ["…(first year)", "…(second year)"]
