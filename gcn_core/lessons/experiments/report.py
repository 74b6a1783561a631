"""A result as a table, and in a sentence."""

import numpy as np

from gcn_core.files.tables import Table
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result


def axes_of(result: Result) -> tuple[list[str], list[str]]:
    """The names of the rows and of the columns."""
    trials = [t for t in EXPERIMENTS[result.experiment].trials if t.dataset not in result.skipped]
    return list({t.row: None for t in trials}), list({t.column: None for t in trials})


def published(result: Result) -> dict[tuple[str, str], str]:
    return {(t.row, t.column): t.published for t in EXPERIMENTS[result.experiment].trials if t.published}


def result_table(result: Result) -> Table:
    """Test accuracy in per cent, as mean ± standard deviation over seeds.

    Published figures get own columns.
    """
    rows, columns = axes_of(result)
    ours = {
        (c.row, c.column): f"{100 * np.mean(c.test):.1f} ± {100 * np.std(c.test):.1f}" for c in result.cells
    }
    theirs, header = published(result), [EXPERIMENTS[result.experiment].axis]
    body = [[row] for row in rows]
    for column in columns:
        has_published = any((row, column) in theirs for row in rows)
        header += [column, *["published"] * has_published]
        for line in body:
            line += [ours.get((line[0], column), "…"), *[theirs.get((line[0], column), "")] * has_published]
    return Table(header, body)


def finding(result: Result) -> str:
    """Who leads, and how near the published figures are."""
    if not result.cells:
        return "No run has finished yet."
    means = {(c.row, c.column): 100 * float(np.mean(c.test)) for c in result.cells}
    columns, axis = list({c.column: None for c in result.cells}), EXPERIMENTS[result.experiment].axis
    parts = []
    for column in dict.fromkeys([columns[0], columns[-1]] if axis else columns):
        own = {row: mean for (row, each), mean in means.items() if each == column}
        best, worst = max(own, key=own.__getitem__), min(own, key=own.__getitem__)
        parts.append(
            (
                f"{axis} {column}: {best} leads with {own[best]:.1f}%, "
                f"{worst} is last with {own[worst]:.1f}%."
            ).strip()
        )
    gaps = {
        key: means[key] - float(text.split()[0]) for key, text in published(result).items() if key in means
    }
    if gaps and not axis:
        near = sum(abs(gap) <= 1 for gap in gaps.values())
        parts = [*parts[:1], f"{near} of {len(gaps)} results are within 1 point of the published figure."]
    return " ".join(parts)
