"""The Home page's rounds of mixing, checked against powers of a dense matrix."""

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
    captions = [frame["caption"] for frame in chart.figure["layout"]["meta"]["frames"]]
    are_neighbours = graph.adjacency.toarray() * (1 - np.eye(graph.n_nodes)) > 0
    mean = a_hat(graph, "row", loops=True)
    for rounds, frame, caption in zip(ROUNDS, chart.figure["frames"], captions, strict=True):
        values = np.linalg.matrix_power(mean, rounds) @ np.arange(1, graph.n_nodes + 1)
        assert frame["data"][0]["marker"]["color"] == approx(values, rel=1e-3)
        assert ("nothing to mix" in caption) == (not are_neighbours.any())
        if are_neighbours.any():
            gap = abs(values - values[:, None])[are_neighbours].mean()
            stated_gap = 0 if "no longer" in caption else number(caption, "differ by #")
            assert gap == approx(stated_gap, rel=0.05, abs=1e-7)
            if "look alike" in caption:
                assert np.ptp(values) <= 0.05 * graph.n_nodes


def test_in_the_example_one_round_brings_each_odd_node_over_to_its_circle():
    example = read_link("home", {})[0]
    (chart,) = build_view("home", example.context()).charts
    rows = chart.tables[0].rows
    is_high_before = np.array([row[1] for row in rows]) > 5
    is_high_after = np.array([row[2] for row in rows]) > 5
    in_first_circle = np.arange(8) < 4
    assert (is_high_before != in_first_circle).sum() == 2
    assert (is_high_after == in_first_circle).all()
