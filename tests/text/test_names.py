"""Names that are too long for their place, and begin alike."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcn_core import Graph
from gcn_core.graphs.node_data import with_labels
from gcn_core.text.notation import all_shortened, characters
from tests.lessons.test_views import SHOWING, view, words


@pytest.mark.parametrize(
    ("names", "most", "expected"),
    [
        ("Christopher Columbus|Vasco da Gama", 12, "Christopher…|Vasco da Ga…"),
        ("Department of Physics|Department of Chemistry|Library", 12, "…Physics|…Chemistry|Library"),
        ("Department of Physics|Department of Philosophy", 8, "…Physics|…Philos…"),
        ("Department of Physics|Department of Chemistry", 16, "…Physics|…Chemistry"),
        ("Christopher Columbus|Christine Lagarde", 8, "Christo…|Christi…"),
        ("Student_001|Student_002|Student_100", 8, "…001|…002|…100"),
        ("Hall of Physics|Hall of Physics II", 12, "…Physics|…Physics II"),
        ("2024000123|2024000124", 8, "…4000123|…4000124"),
        ("北京大学物理学院|北京大学化学学院", 10, "…物理学院|…化学学院"),
    ],
)
def test_a_cut_keeps_what_tells_names_apart(names, most, expected):
    assert all_shortened(names.split("|"), most) == expected.split("|")


@given(st.text("ab 1图", max_size=30), st.text("ab 1图", max_size=30), st.integers(5, 24))
def test_names_that_differ_in_one_place_stay_different_and_fit(start, end, most):
    cut = all_shortened([f"{start}{each}{end}" for each in "xyz"], most)
    assert len(set(cut)) == 3 and max(map(characters, cut)) <= most


def test_every_view_of_a_graph_whose_names_begin_alike_tells_them_apart():
    ends = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)]
    graph = Graph.from_edges(
        [[f"Qualified nurse on the ward of {'ABCDEF'[end]}" for end in edge] for edge in ends]
    )
    graph = with_labels(graph, [f"Quarters in the old wing, floor {i // 3}" for i in range(6)])
    for page, each in SHOWING:
        built = view(page, graph, view=each, depth=4, node=graph.ids[0], sender=graph.ids[1])
        shown = words(built) + "".join(chart.json for chart in built.charts)
        assert not re.findall("Qu[a-z ,]*…", shown), (page, each)
