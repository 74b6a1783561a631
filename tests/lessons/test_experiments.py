"""What the Experiments page says of a result, against a t-test."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind

from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Cell, Result, stored_result
from gcn_core.lessons.experiments import sentences
from gcn_core.lessons.experiments.findings import ColumnRanking, PublishedAgreement
from gcn_core.lessons.experiments.report import result_table
from tests.support.dense import checks


@checks(ColumnRanking, PublishedAgreement)
@given(st.sampled_from(list(EXPERIMENTS)), st.integers(1, 4), st.integers(0, 99), st.sampled_from([0.3, 1]))
def test_a_winner_is_named_only_if_all_ran_and_it_stands_out(name, seeds, seed, share):
    trials = EXPERIMENTS[name].trials
    rng = np.random.default_rng(seed)
    cells = []
    for trial in trials:
        accuracies = rng.normal(rng.choice([0.75, 0.8]), 0.01, seeds)
        cells.append(Cell(trial.row, trial.column, tuple(accuracies), (1,)))
    result = Result(name, seeds, "", "", cells=tuple(cells[: round(share * len(cells))]), progress=share)
    text = sentences.describe_conclusion(result, is_cancelled=True)
    table, _published_columns = result_table(result)
    assert ("±" in "".join(row[1] for row in table.rows)) == (seeds > 1)
    if share < 1:
        assert "cancelled" in text and "leads" not in text
        assert "Cancelled" in sentences.describe_origin(result, is_stored=False, is_cancelled=True)
        return

    first_column = [cell for cell in cells if cell.column == cells[0].column]
    best, *others = sorted(first_column, key=lambda cell: -np.mean(cell.test))
    stands_out = seeds == 1 or all(ttest_ind(best.test, other.test).statistic > 2 for other in others)
    ranking = ColumnRanking.all_of(result)[0]
    assert (f"{best.row} leads" in sentences.describe_ranking(ranking, axis="")) == stands_out
    gaps = [
        100 * np.mean(cell.test) - float(trial.published.split()[0])
        for cell, trial in zip(cells, trials, strict=True)
        if trial.published
    ]
    assert PublishedAgreement.of(result) == PublishedAgreement(sum(abs(gap) <= 1 for gap in gaps), len(gaps))


def test_the_stored_depth_table_bears_out_what_is_said_of_it():
    at_32 = {cell.row: np.mean(cell.test) for cell in stored_result("depth").cells if cell.column == "32"}
    assert at_32["Residual"] >= 0.74 and at_32["Plain, no dropout"] > at_32["Plain GCN"] + 0.1
