import numpy as np
from pytest import approx

from gcn_core.lessons.catalogue import build_view
from gcn_core.lessons.home.findings import Mixing
from gcn_core.lessons.home.settings import ROUNDS
from gcn_core.state.links import read_link
from tests.support.dense import a_hat, checks, number, on_awkward_graphs, subject_of


@checks(Mixing)
@on_awkward_graphs
def test_each_round_is_the_mean_and_its_caption_says_how_neighbours_differ(graph, choice):
    (chart,) = build_view("home", subject_of(graph, choice)).charts
    between = graph.adjacency.toarray() * (1 - np.eye(graph.n_nodes)) > 0
    for rounds, frame, words in zip(
        ROUNDS, chart.figure["frames"], chart.figure["layout"]["meta"]["frames"], strict=True
    ):
        values = np.linalg.matrix_power(a_hat(graph, "row", True), rounds) @ np.arange(1, graph.n_nodes + 1)
        assert frame["data"][0]["marker"]["color"] == approx(values, rel=1e-3)
        said = words["caption"]
        assert ("nothing to mix" in said) == (not between.any())
        if between.any():
            gap = abs(values - values[:, None])[between].mean()
            assert gap == approx(
                0 if "no longer" in said else number(said, "differ by #"), rel=0.05, abs=1e-7
            )
            assert "look alike" not in said or np.ptp(values) <= 0.05 * graph.n_nodes


def test_in_the_example_one_round_brings_each_odd_node_over_to_its_circle():
    (chart,) = build_view("home", read_link("home", {})[0].context()).charts
    before, after = (np.array([row[column] for row in chart.tables[0].rows]) > 5 for column in (1, 2))
    circle = np.arange(8) < 4
    assert (before != circle).sum() == 2 and (after == circle).all()
