"""Drop the row and the column of totals or means that a spreadsheet adds to a table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.vocabulary import TOTAL_NAME
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

#: A total may be rounded, and so differ from the sum by this share.
_TOLERANCE = 0.01


def without_totals(grid: Grid, log: ReadLog) -> Grid:
    """Drop a last row of totals, and in a matrix also a last column of totals, with a notice.

    The name alone is not enough, because a node may be called Total. The numbers must add up too.
    """
    row_name = _name_of_totals_row(grid, grid.codes)
    column_name = _name_of_totals_row(grid, grid.codes.T)
    if row_name:
        log.notices.append(
            _("Line {line}, “{name}”, holds totals and was left out.", line=grid.lines[-1], name=row_name)
        )
        grid = grid.take_rows(slice(-1))
    is_matrix_with_extra_column = grid.n_columns > 3 and grid.n_columns - grid.n_rows in (1, 2)
    if column_name and is_matrix_with_extra_column:
        log.notices.append(_("The column “{name}” holds totals and was left out.", name=column_name))
        grid = replace(grid, codes=grid.codes[:, :-1])
    return grid


def _name_of_totals_row(grid: Grid, codes: Array) -> str | None:
    """Return the name of the last row of ``codes`` if that row sums up the others."""
    if len(codes) < 3:
        return None
    names = [word for word in grid.words[codes[-1, :3]] if TOTAL_NAME.fullmatch(word)]
    if not names or names[0] in grid.words[codes[1:-1, :3]]:
        return None
    texts = pd.Series(grid.words, dtype=object)
    read_with_point = texts.str.replace(",", "")
    read_with_comma = texts.str.replace(".", "").str.replace(",", ".")
    for plain_texts in (read_with_point, read_with_comma):
        values = pd.to_numeric(plain_texts, errors="coerce").to_numpy(float)[codes]
        has_total = np.isfinite(values[-1])
        n_text_cells = (codes[-1, ~has_total] > 0).sum()
        if n_text_cells > len(names):
            return None
        if has_total.any() and _last_row_sums_up(values[:, has_total]):
            return str(names[0])
    return None


def _last_row_sums_up(values: Array) -> bool:
    """Return whether each number in the last row is the sum, the mean or the count of those above it."""
    above = np.nan_to_num(values[:-1], posinf=0, neginf=0)
    total = above.sum(axis=0)
    total_below_header = above[1:].sum(axis=0)  # A header may hold numbers too.
    mean = total / (len(above) - 1)
    summaries = [total, total_below_header, mean]
    if values.shape[1] == 1:  # A single number may count the rows, with or without the header.
        summaries += [len(above), len(above) - 1]
    matches = [np.isclose(values[-1], summary, rtol=_TOLERANCE) for summary in summaries]
    return bool(np.any(matches, axis=0).all())
