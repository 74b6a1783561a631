"""Why the homophily experiment's curves rise again near 0."""

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import ttest_ind

import gcn_core as gcn
from gcn_core.graphs.datasets.generators import GeneratorOptions, block_model
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.experiments.findings import HomophilyRebound
from gcn_core.lessons.experiments.homophily import describe_rebound
from gcn_core.state.lectures import load_lecture
from tests.lessons.test_experiments import SEEDS, random_result, scores
from tests.support.dense import checks, number
from tests.support.views import view, view_of


@checks(HomophilyRebound)
@given(SEEDS)
def test_a_recovery_is_claimed_only_if_it_is_clear(seed):
    result = random_result("homophily", 4, seed)
    by_column = {cell.column: scores(result, "GCN", cell.column) for cell in result.cells}
    worst = min(by_column.values(), key=np.mean)
    is_clear = ttest_ind(by_column["0"], worst, equal_var=False).pvalue < 0.05
    text = describe_rebound(result)
    assert bool(text) == is_clear
    if text:
        assert number(text, "from #") == pytest.approx(worst.mean() / 100, abs=6e-4)


def test_the_stored_result_is_explained_by_ruling_out_one_of_four_classes():
    text = describe_rebound(stored_result("homophily"))
    assert number(text, "removes #") == pytest.approx(1 - np.log(3) / np.log(4), abs=0.01)
    charts = {chart.name: chart for chart in view("experiments", view="homophily").charts}
    assert text in charts["homophily"].caption
    at_zero = [trace for trace in charts["class-matrices"].figure["data"] if "z" in trace][-2]
    assert np.allclose(at_zero["z"], 100 / 3 * (1 - np.eye(4)), atol=3)


def test_a_gcn_that_reads_only_neighbours_is_worst_where_the_rows_are_alike():
    """With four classes that is at 0.25. A self-loop adds one neighbour of the node's own class."""

    def accuracy(homophily):
        graph = block_model(GeneratorOptions(2000, homophily=homophily, noise=0.8))
        runs = gcn.train(graph, self_loops=False, seeds=range(3), device="cpu")
        return np.mean([run.test_accuracy for run in runs])

    assert min([0, 0.125, 0.25, 0.375], key=accuracy) == 0.25


def test_the_lectures_graph_on_which_the_edges_hurt_is_diagnosed_as_such():
    [scene] = [scene for scene in load_lecture("lecture-4").scenes if "low homophily" in scene.title]
    built, _context = view_of(scene)
    assert any(note.startswith("The edges hurt.") for note in built.notes)
