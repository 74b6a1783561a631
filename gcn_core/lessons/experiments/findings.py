"""What a table of accuracies shows. Only cells that have all their seeds count."""

from dataclasses import dataclass

import numpy as np

from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.report import published_figures, rows_and_columns


@dataclass(frozen=True)
class ColumnRanking:
    """One whole column: its rows by mean accuracy in per cent, highest first.

    ``close`` are the first row and those within two standard errors of it; with one seed, those equal to it.
    """

    column: str
    means: dict[str, float]
    close: tuple[str, ...]

    @classmethod
    def all_of(cls, result: Result) -> list["ColumnRanking"]:
        (rows, columns), found = rows_and_columns(result), []
        for column in columns:
            cells = {
                c.row: 100 * np.array(c.test)
                for c in result.cells
                if (c.column, len(c.test)) == (column, result.seeds)
            }
            if len(cells) == len(rows):
                order = sorted(cells, key=lambda row: -cells[row].mean())
                errors = {row: each.var() / max(result.seeds - 1, 1) for row, each in cells.items()}
                means, best = {row: float(cells[row].mean()) for row in order}, order[0]
                close = (
                    row
                    for row in order
                    if means[best] - means[row] <= 2 * (errors[best] + errors[row]) ** 0.5 + 1e-9
                )
                found.append(cls(column, means, tuple(close)))
        return found


@dataclass(frozen=True)
class PublishedAgreement:
    """Of the ``compared`` cells that have a published figure, how many are within a point of it."""

    near: int
    compared: int

    @classmethod
    def of(cls, result: Result) -> "PublishedAgreement":
        theirs = published_figures(result)
        gaps = [
            abs(100 * np.mean(cell.test) - float(theirs[cell.row, cell.column].split()[0]))
            for cell in result.cells
            if (cell.row, cell.column) in theirs and len(cell.test) == result.seeds
        ]
        return cls(int(np.less_equal(gaps, 1).sum()), len(gaps))
