"""An experiment's result as a table, beside the published figures."""

from collections.abc import Sequence

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result
from gcn_core.text.translation import _


def rows_and_columns(result: Result) -> tuple[list[str], list[str]]:
    """Return the names of the rows and of the columns, without those of data sets that were skipped."""
    trials = [trial for trial in EXPERIMENTS[result.experiment].trials if trial.dataset not in result.skipped]
    rows = dict.fromkeys(trial.row for trial in trials)
    columns = dict.fromkeys(trial.column for trial in trials)
    return list(rows), list(columns)


def published_figures(result: Result) -> dict[tuple[str, str], str]:
    """Return the published figures by row and column, as their source writes them, such as "81.5 ± 0.5"."""
    trials = EXPERIMENTS[result.experiment].trials
    return {(trial.row, trial.column): trial.published for trial in trials if trial.published}


def published_means(result: Result) -> dict[tuple[str, str], float]:
    """Return the published figures by row and column, as numbers in per cent."""
    return {cell: float(text.split()[0]) for cell, text in published_figures(result).items()}


def result_table(result: Result) -> tuple[Table, list[int]]:
    """Return the table of test accuracies, and the indices of its columns that hold published figures."""
    rows, columns = rows_and_columns(result)
    published = published_figures(result)
    measured = {(cell.row, cell.column): _format_accuracy(cell.test, result.seeds) for cell in result.cells}
    header = [_(EXPERIMENTS[result.experiment].axis)]
    body = {row: [_(row)] for row in rows}
    published_columns = []
    for column in columns:
        header.append(_(column))
        for row in rows:
            body[row].append(measured.get((row, column), "…"))
        if any((row, column) in published for row in rows):
            published_columns.append(len(header))
            header.append(_("published"))
            for row in rows:
                body[row].append(published.get((row, column), ""))
    return Table(header, list(body.values())), published_columns


def _format_accuracy(accuracies: Sequence[float], n_seeds: int) -> str:
    """Return mean ± standard deviation in per cent, with the number of seeds if some are missing."""
    text = f"{100 * np.mean(accuracies):.1f}"
    if len(accuracies) > 1:
        text += f" ± {100 * np.std(accuracies):.1f}"
    if len(accuracies) != n_seeds:
        text += f" (n = {len(accuracies)})"
    return text
