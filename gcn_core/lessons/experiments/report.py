"""A result as a table."""

from collections.abc import Sequence

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result
from gcn_core.text.translation import _


def rows_and_columns(result: Result) -> tuple[list[str], list[str]]:
    """The names of the rows and of the columns."""
    trials = [t for t in EXPERIMENTS[result.experiment].trials if t.dataset not in result.skipped]
    return list({t.row: None for t in trials}), list({t.column: None for t in trials})


def published_figures(result: Result) -> dict[tuple[str, str], str]:
    return {(t.row, t.column): t.published for t in EXPERIMENTS[result.experiment].trials if t.published}


def result_table(result: Result) -> tuple[Table, list[int]]:
    """Test accuracy in per cent, as mean ± standard deviation over seeds; and the published columns."""

    def written(test: Sequence[float]) -> str:
        text = f"{100 * np.mean(test):.1f}" + (f" ± {100 * np.std(test):.1f}" if len(test) > 1 else "")
        return text if len(test) == result.seeds else f"{text} (n = {len(test)})"

    (rows, columns), theirs = rows_and_columns(result), published_figures(result)
    ours = {(cell.row, cell.column): written(cell.test) for cell in result.cells}
    header, body, quoted = [_(EXPERIMENTS[result.experiment].axis)], [[_(row)] for row in rows], []
    for column in columns:
        has_published = any((row, column) in theirs for row in rows)
        header.append(_(column))
        if has_published:
            quoted.append(len(header))
            header.append(_("published"))
        for row, line in zip(rows, body, strict=True):
            line += [ours.get((row, column), "…"), *[theirs.get((row, column), "")] * has_published]
    return Table(header, body), quoted
