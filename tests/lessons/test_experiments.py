"""What the Experiments page says of a result, against SciPy's t-test."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind

from gcn_core.learning.experiments.catalogue import EXPERIMENTS, VARIANTS
from gcn_core.learning.experiments.result import Ablation, Cell, Result, stored_result
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.experiments import sentences
from gcn_core.lessons.experiments.answers import describe_conclusion, describe_further_findings
from gcn_core.lessons.experiments.findings import (
    Comparison,
    DepthCause,
    HomophilyThreshold,
    PublishedAgreement,
)
from gcn_core.lessons.experiments.report import result_table
from gcn_core.state.codecs import RESULT
from tests.support.dense import checks

N_SEEDS = st.integers(1, 4)
SEEDS = st.integers(0, 9999)


def draw(rng, n_seeds, levels=(0.75, 0.8)):
    return tuple(rng.normal(rng.choice(levels), 0.01, n_seeds))


def random_result(name, n_seeds, seed, levels=(0.75, 0.8)):
    rng = np.random.default_rng(seed)
    trials = EXPERIMENTS[name].trials
    cells = [Cell(trial.row, trial.column, draw(rng, n_seeds, levels), (1,)) for trial in trials]
    return Result(name, n_seeds, "", "", cells=tuple(cells), progress=1)


def scores(result, row, column):
    [cell] = [cell for cell in result.cells if (cell.row, cell.column) == (row, column)]
    return 100 * np.array(cell.test)


def beats(first, second):
    is_significant = len(first) == 1 or ttest_ind(first, second, equal_var=False).pvalue < 0.05
    return bool(is_significant and np.mean(first) > np.mean(second))


def view_of_result(result, cancelled=False):
    context = ViewContext.of(Settings(view=result.experiment))
    return build_view("experiments", replace(context, result=result, cancelled=cancelled))


@checks(Comparison)
@given(st.integers(1, 10), SEEDS)
def test_a_difference_is_clear_only_beyond_the_spread(n_seeds, seed):
    rng = np.random.default_rng(seed)
    first, second = (rng.normal(rng.uniform(78, 82), rng.uniform(0.1, 3), n_seeds) for _ in range(2))
    assert Comparison.of(first, second).sign == beats(first, second) - beats(second, first)
    assert Comparison.of(first, first).sign == 0
    assert Comparison.of(np.full(n_seeds, 66.5), np.full(n_seeds, 60.1)).sign == 1


@pytest.mark.parametrize(
    ("name", "first", "second", "if_better", "if_worse"),
    [
        ("operators", ("sym", "With self-loops"), ("sum", "With self-loops"), "helps on", "hurts"),
        ("links", ("Graph auto-encoder", "Cora"), ("Common neighbours", "Cora"), "better", "worse"),
        ("molecules", ("GCN, sum pooling", "MUTAG"), ("GCN, mean pooling", "MUTAG"), "beats", "is worse"),
        ("molecules", ("GIN, sum pooling", "MUTAG"), ("GCN, sum pooling", "MUTAG"), "better", "does worse"),
    ],
)
@given(N_SEEDS, SEEDS)
def test_a_verdict_follows_its_two_cells(name, first, second, if_better, if_worse, n_seeds, seed):
    result = random_result(name, n_seeds, seed)
    one, other = scores(result, *first), scores(result, *second)
    answer = describe_conclusion(result)
    assert (if_better in answer, if_worse in answer) == (beats(one, other), beats(other, one))
    assert f"{one.mean():.1f}%" in answer and f"{other.mean():.1f}%" in answer
    assert ("only one seed" in answer) == (n_seeds == 1)


@given(N_SEEDS, SEEDS)
def test_edges_and_normalisation_help_only_if_each_step_gains(n_seeds, seed):
    result = random_result("models", n_seeds, seed, levels=(0.5, 0.7, 0.9))
    mlp, summed, gcn = (scores(result, row, "Cora") for row in ("MLP", "Sum-GNN", "GCN"))
    assert ("Both help" in describe_conclusion(result)) == (beats(summed, mlp) and beats(gcn, summed))
    assert ("Cora" in describe_further_findings(result)) == beats(mlp, summed)


@given(N_SEEDS, SEEDS)
def test_self_loops_are_counted_where_they_help(n_seeds, seed):
    result = random_result("operators", n_seeds, seed)
    rows = {cell.row for cell in result.cells}
    n = sum(beats(scores(result, row, "With self-loops"), scores(result, row, "Without")) for row in rows)
    assert (f"help {n} of the 5" if n else "no clear gain") in describe_conclusion(result)


@given(N_SEEDS, SEEDS)
def test_the_data_sets_on_which_another_rule_wins_are_named(n_seeds, seed):
    whole = random_result("propagation", n_seeds, seed)
    cells = tuple(cell for cell in whole.cells if cell.column != "PubMed")
    result = replace(whole, cells=cells, skipped=("pubmed",))
    beaten_on = {
        cell.column
        for cell in cells
        if beats(scores(result, cell.row, cell.column), scores(result, "Renormalised (GCN)", cell.column))
    }
    verdict = describe_conclusion(result).split(". ")[0]
    assert ("Another rule" in verdict) == bool(beaten_on)
    named = {name for name in ("Cora", "CiteSeer", "PubMed") if name in verdict}
    assert named == (beaten_on or {"Cora", "CiteSeer"})


@given(N_SEEDS, SEEDS)
def test_the_gain_from_normalising_is_compared_between_even_and_uneven_degrees(n_seeds, seed):
    result = random_result("degrees", n_seeds, seed)
    even, uneven = (scores(result, "GCN", sigma) - scores(result, "Sum-GNN", sigma) for sigma in "02")
    answer = describe_conclusion(result)
    assert ("helps more" in answer, "helps less" in answer) == (beats(uneven, even), beats(even, uneven))


@checks(HomophilyThreshold)
@given(N_SEEDS, SEEDS, st.floats(-0.2, 1.1), st.sampled_from([-0.3, 0, 0.3]))
def test_the_edges_hurt_below_the_threshold_and_not_above_it(n_seeds, seed, true_crossing, slope):
    result = random_result("homophily", n_seeds, seed, levels=(0.6,))
    cells = []
    for cell in result.cells:
        gain = slope * (float(cell.column) - true_crossing) if cell.row == "GCN" else 0
        cells.append(replace(cell, test=tuple(np.add(cell.test, gain))))
    result = replace(result, cells=tuple(cells))
    hurts = {
        cell.column: beats(scores(result, "MLP", cell.column), scores(result, "GCN", cell.column))
        for cell in cells
    }
    threshold = HomophilyThreshold.of(result)
    answer = describe_conclusion(result)
    assert set(threshold.harmful) == {column for column in hurts if hurts[column]}
    assert ("edges hurt" in answer) == any(hurts.values())
    assert ("Below" in answer) == (threshold.crossing is not None)
    if threshold.crossing is not None:
        for column, is_hurt in hurts.items():
            distance = float(column) - threshold.crossing
            assert abs(distance) < 1e-9 or is_hurt == (distance < 0)


@checks(DepthCause)
@given(N_SEEDS, SEEDS)
def test_the_cause_of_the_loss_with_depth_follows_the_ablations(n_seeds, seed):
    rng = np.random.default_rng(seed)
    result = random_result("depth", n_seeds, seed, levels=(0.3, 0.8))
    ablations = {}
    for name, variant in VARIANTS.items():
        for layers in (2, 32):
            test = () if variant.row else draw(rng, n_seeds, levels=(0.3, 0.8))
            gradient = 1.0 if layers == 2 else float(rng.choice([1e-4, 0.5]))
            ablations[name, layers] = Ablation(name, layers, test, (gradient,) * n_seeds)
    result = replace(result, ablations=tuple(ablations.values()))
    mean = {place: 100 * np.mean(ablation.test) for place, ablation in ablations.items() if ablation.test}
    shallow, deep = (scores(result, "Plain GCN", layers) for layers in ("2", "32"))

    def helps(name):
        return beats(100 * np.array(ablations[name, 32].test), deep)

    answer = describe_conclusion(result)
    falls = beats(shallow, deep)
    smoothing_loses_little = mean["smoothing", 2] - mean["smoothing", 32] < (shallow - deep).mean() / 2
    both_help = helps("identity") and beats(scores(result, "Plain, no dropout", "32"), deep)
    assert ("no clear loss" in answer) == (not falls)
    assert ("is not the cause" in answer) == (falls and helps("smoothing") and smoothing_loses_little)
    assert ("keep it from training" in answer) == (falls and both_help)
    assert ("Residual" in describe_further_findings(result)) == beats(scores(result, "Residual", "32"), deep)

    caption = sentences.describe_gradients(DepthCause.of(result))
    vanishes = ablations["plain", 32].gradient[0] == 1e-4
    is_restored = vanishes and ablations["he", 32].gradient[0] == 0.5
    he_gains_little = mean["he", 32] < (deep.mean() + mean["smoothing", 32]) / 2
    assert ("about 10,000 times smaller" if vanishes else "it is 50% of its size") in caption
    assert ("not the whole cause" in caption) == (is_restored and he_gains_little)


@checks(PublishedAgreement)
@given(st.sampled_from(list(EXPERIMENTS)), N_SEEDS, SEEDS, st.sampled_from([0, 0.3, 1]))
def test_only_a_complete_table_has_a_conclusion(name, n_seeds, seed, share):
    whole = random_result(name, n_seeds, seed)
    cells = whole.cells[: round(share * len(whole.cells))]
    result = replace(whole, cells=cells, progress=share)
    built = view_of_result(result, cancelled=share < 1)
    assert (f"only {len(cells)} of its {len(whole.cells)} results" in built.answer) == (share < 1)
    assert ("Cancelled" in " ".join(built.notes)) == (share < 1)
    assert (EXPERIMENTS[name].limitation in built.notes) == (share == 1)
    table, _published_columns = result_table(result)
    assert ("±" in "".join(row[1] for row in table.rows)) == (n_seeds > 1 and bool(cells))
    gaps = [
        100 * np.mean(cell.test) - float(trial.published.split()[0])
        for cell, trial in zip(cells, EXPERIMENTS[name].trials, strict=False)
        if trial.published
    ]
    assert PublishedAgreement.of(result) == PublishedAgreement(sum(abs(gap) <= 1 for gap in gaps), len(gaps))


@pytest.mark.parametrize("n_cells", [0, 1, 9])
def test_the_accuracy_axes_of_a_cancelled_depth_experiment_end_at_100_per_cent(n_cells):
    stored = stored_result("depth")
    result = replace(stored, cells=stored.cells[:n_cells], ablations=(), progress=0.1)
    layout = view_of_result(result, cancelled=True).charts[0].figure["layout"]
    low, high = layout["yaxis"]["range"]
    assert layout["yaxis2"]["range"] == [low, high] and -0.01 <= low < high <= 1.01
    assert all(low <= np.mean(cell.test) <= np.mean(cell.train) <= high for cell in result.cells)


@pytest.mark.parametrize("n_ablations", [1, 7])
def test_a_depth_experiment_that_is_cancelled_among_its_ablations_names_no_cause(n_ablations):
    stored = stored_result("depth")
    built = view_of_result(replace(stored, ablations=stored.ablations[:n_ablations], progress=0.7), True)
    assert "falls from" in built.answer and "does not include the tests" in built.answer
    assert built.charts[0].name == "depth-causes" and "gradient" not in built.charts[0].caption


def test_a_depth_result_that_was_saved_without_ablations_opens():
    fields = asdict(stored_result("depth"))
    del fields["ablations"], fields["ablation_seconds"]
    built = view_of_result(RESULT.decode(json.dumps(fields).encode(), content_format=1))
    assert [chart.name for chart in built.charts] == ["depth", "depth-table"]
    assert "does not include the tests" in built.answer


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("models", ["Both help"]),
        ("propagation", ["no rule clearly beats"]),
        ("operators", ["helps on Cora", "5 of the 5"]),
        ("depth", ["Over-smoothing is not the cause", "keep it from training"]),
        ("degrees", ["helps more"]),
        ("homophily", ["Below a homophily of about 0.35 the edges hurt"]),
        ("links", ["better than"]),
        ("molecules", ["beats their mean", "not clearly different"]),
    ],
)
def test_the_stored_results_give_the_conclusions_that_are_taught(name, phrases):
    answer = describe_conclusion(stored_result(name))
    assert [phrase for phrase in phrases if phrase not in answer] == []
