"""An experiment's result as a table, beside the published figures."""

from collections.abc import Sequence

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array
from gcn_core.learning.experiments.catalogue import EXPERIMENTS, VARIANTS
from gcn_core.learning.experiments.result import Result
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _


def rows_and_columns(result: Result) -> tuple[list[str], list[str]]:
    """Return the names of the rows and of the columns, without those of data sets that were skipped."""
    trials = [trial for trial in EXPERIMENTS[result.experiment].trials if trial.dataset not in result.skipped]
    rows = dict.fromkeys(trial.row for trial in trials)
    columns = dict.fromkeys(trial.column for trial in trials)
    return list(rows), list(columns)


def complete_cells(result: Result) -> dict[tuple[str, str], Array]:
    """Return the test accuracies in per cent by row and column, of the cells that have all their seeds."""
    complete = [cell for cell in result.cells if len(cell.test) == result.seeds]
    return {(cell.row, cell.column): 100 * np.array(cell.test) for cell in complete}


def is_complete(result: Result) -> bool:
    """Return whether every cell of the table has all its seeds."""
    rows, columns = rows_and_columns(result)
    return len(complete_cells(result)) == len(rows) * len(columns)


def variant_accuracies(result: Result) -> dict[tuple[str, int], Array]:
    """Return the test accuracies in per cent of the ablations, by variant and depth."""
    cells = complete_cells(result)
    accuracies = {}
    for ablation in result.ablations:
        row = VARIANTS[ablation.variant].row
        percentages = cells.get((row, str(ablation.layers))) if row else 100 * np.array(ablation.test)
        if percentages is not None:
            accuracies[ablation.variant, ablation.layers] = percentages
    return accuracies


def variant_gradients(result: Result) -> dict[tuple[str, int], float]:
    """Return the median over the seeds of the first layer's gradient, by variant and depth."""
    measured = [ablation for ablation in result.ablations if ablation.gradient]
    return {(ablation.variant, ablation.layers): float(np.median(ablation.gradient)) for ablation in measured}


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


def median_seconds(result: Result) -> dict[tuple[str, str], float]:
    """Return the median time of one seed's training by row and column, for the cells that train anything."""
    return {
        (cell.row, cell.column): float(np.median(cell.seconds)) for cell in result.cells if any(cell.seconds)
    }


def time_table(result: Result) -> Table:
    """Return the seconds of one seed's training, for the rows that train anything."""
    rows, columns = rows_and_columns(result)
    untrained = {trial.row for trial in EXPERIMENTS[result.experiment].trials if trial.is_baseline}
    seconds = {place: format_decimal(value, digits=2) for place, value in median_seconds(result).items()}
    body = [
        [_(row), *(seconds.get((row, column), "…") for column in columns)]
        for row in rows
        if row not in untrained
    ]
    return Table([_("Seconds for one seed"), *map(_, columns)], body)


def ablation_table(result: Result) -> Table:
    """Return the test accuracy of each variant at each depth, and then its first layer's gradient."""
    depths = EXPERIMENTS[result.experiment].ablation_depths
    accuracies = {
        place: _format_accuracy(list(percentages / 100), result.seeds)
        for place, percentages in variant_accuracies(result).items()
    }
    gradients = {place: format_decimal(norm, digits=2) for place, norm in variant_gradients(result).items()}
    accuracy_rows = []
    gradient_rows = []
    for name, variant in VARIANTS.items():
        title = _(variant.title)
        accuracy_rows.append([title, *(accuracies.get((name, layers), "…") for layers in depths)])
        if not variant.smooths_features:
            label = _("{variant}: gradient", variant=title)
            gradient_rows.append([label, *(gradients.get((name, layers), "…") for layers in depths)])
    return Table([_("Layers"), *map(str, depths)], accuracy_rows + gradient_rows)


def _format_accuracy(accuracies: Sequence[float], n_seeds: int) -> str:
    """Return mean ± standard deviation in per cent, with the number of seeds if some are missing."""
    text = f"{100 * np.mean(accuracies):.1f}"
    if len(accuracies) > 1:
        text += f" ± {100 * np.std(accuracies):.1f}"
    if len(accuracies) != n_seeds:
        text += f" (n = {len(accuracies)})"
    return text
