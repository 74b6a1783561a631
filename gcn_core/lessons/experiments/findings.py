"""What a table of accuracies shows. Only cells that have all their seeds count."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.experiments.report import published_means, rows_and_columns


@dataclass(frozen=True)
class ColumnRanking:
    """The rows of one complete column, ranked by their mean accuracy."""

    column: str
    #: Each row's mean accuracy in per cent, highest first.
    means: dict[str, float]
    #: The best row, and those within two standard errors of it. With one seed, those are its equals.
    leaders: tuple[str, ...]

    @classmethod
    def all_of(cls, result: Result) -> list["ColumnRanking"]:
        """Rank each column in which every row has all its seeds."""
        rows, columns = rows_and_columns(result)
        complete = [cell for cell in result.cells if len(cell.test) == result.seeds]
        rankings = []
        for column in columns:
            percentages = {cell.row: 100 * np.array(cell.test) for cell in complete if cell.column == column}
            if len(percentages) == len(rows):
                rankings.append(cls._rank(column, percentages, result.seeds))
        return rankings

    @classmethod
    def _rank(cls, column: str, percentages: Mapping[str, Array], n_seeds: int) -> "ColumnRanking":
        order = sorted(percentages, key=lambda row: -percentages[row].mean())
        means = {row: float(percentages[row].mean()) for row in order}
        squared_errors = {row: percentages[row].var() / max(n_seeds - 1, 1) for row in order}
        best = order[0]
        leaders = []
        for row in order:
            standard_error = (squared_errors[best] + squared_errors[row]) ** 0.5
            if means[best] - means[row] <= 2 * standard_error + 1e-9:
                leaders.append(row)
        return cls(column, means, tuple(leaders))


@dataclass(frozen=True)
class PublishedAgreement:
    """How many cells are within one percentage point of their published figure, of those that have one."""

    n_near: int
    n_compared: int

    @classmethod
    def of(cls, result: Result) -> "PublishedAgreement":
        """Compare each complete cell that has a published figure with it."""
        published = published_means(result)
        gaps = [
            abs(100 * np.mean(cell.test) - published[cell.row, cell.column])
            for cell in result.cells
            if (cell.row, cell.column) in published and len(cell.test) == result.seeds
        ]
        return cls(int(np.less_equal(gaps, 1).sum()), len(gaps))
