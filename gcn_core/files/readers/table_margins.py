"""Drop what stands round a table: titles and notes above it, and the totals that a spreadsheet adds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from gcn_core.files.readers.grid import SAMPLE_ROWS, Grid, filled_cells
from gcn_core.files.readers.notices import notice_title
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.vocabulary import TOTAL_NAME
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

_MAX_TITLE_ROWS = 20
#: A total may be rounded, and so differ from the sum by this share.
_TOLERANCE = 0.01


def without_title(grid: Grid, is_header: Callable[[list[str]], bool], log: ReadLog) -> Grid:
    """Drop the rows above the table, and quote each in a notice.

    ``is_header`` tells whether a row is the header of the kind of table that is expected.
    """
    n_title_rows = _count_title_rows(grid, is_header)
    for r in range(n_title_rows):
        notice_title(grid.lines[r], " ".join(filter(None, grid.row(r))), log)
    return grid.take_rows(slice(n_title_rows, None)) if n_title_rows else grid


def starts_with_unused_word(grid: Grid, r: int) -> bool:
    """Return whether a row's first filled cell is neither a number nor a name further down."""
    first = filled_cells(grid.codes[r])[0]
    return not is_number(grid.words[first]) and not (grid.codes[r + 1 :, :3] == first).any()


def _count_title_rows(grid: Grid, is_header: Callable[[list[str]], bool]) -> int:
    n_empty_at_end = (grid.codes[:SAMPLE_ROWS, ::-1] > 0).argmax(axis=1)
    row_widths = grid.n_columns - n_empty_at_end
    lower_half = row_widths[len(row_widths) // 2 :]
    table_width = int(np.median(lower_half)) if len(lower_half) else 0

    n_title_rows = 0
    for r in range(min(_MAX_TITLE_ROWS, grid.n_rows - 1)):
        is_sentence = grid.separator == "space" and row_widths[r] > table_width + 1
        could_be_header = is_header(grid.row(r)) and not is_sentence
        if could_be_header and all(starts_with_unused_word(grid, above) for above in range(r)):
            return r
        if r == n_title_rows and _is_title(grid, r, table_width):
            n_title_rows += 1
    return n_title_rows


def _is_title(grid: Grid, r: int, table_width: int) -> bool:
    """Judge a row by its words, by its width, and by whether a blank line sets it apart."""
    cells = [cell for cell in grid.row(r) if cell]
    below = grid.codes[r + 1 :]
    is_size_of_matrix = cells == [str(table_width)] and len(below) == table_width > 2
    if not starts_with_unused_word(grid, r):
        return is_size_of_matrix
    if len(cells) == 1:
        return table_width > 1
    second_is_node = np.isin(grid.codes[r, 1], below[:, :2]) and not is_number(cells[1])
    if second_is_node and len(cells) <= table_width:
        return False

    gaps = np.flatnonzero(np.diff(grid.lines[r : r + SAMPLE_ROWS]) > 1)
    is_set_apart = len(gaps) == 1 and gaps[0] < 3 and len(below) > 2 * gaps[0] + 1
    if len(cells) == table_width:
        # A row as wide as the table is a header or an edge, unless a blank line and a header follow.
        return is_set_apart and not grid.has_numbers(below[gaps[0] : gaps[0] + 1])
    if len(cells) > table_width:
        # A header may name columns that most rows leave empty. The words of a sentence are no such names.
        return grid.separator == "space" and (is_set_apart or not is_number(cells[-1]) or len(cells) > 3)
    # A header is one cell short if it has nothing above the rows' names.
    has_empty_corner = not grid.codes[r, 0]
    if len(cells) == table_width - 1 and (len(below) == len(cells) or has_empty_corner):
        return False
    return is_set_apart or grid.numeric_share(below[1:, :2]) == 1 or table_width > 3


def without_totals(grid: Grid, log: ReadLog) -> Grid:
    """Drop a last row of totals, and in a matrix also a last column of totals, with a notice.

    The name alone is not enough, because a node may be called Total. The numbers must add up too.
    """
    row_name = _name_of_totals_row(grid, grid.codes)
    column_name = _name_of_totals_row(grid, grid.codes.T)
    if row_name:
        log.add(
            _("Line {line}, “{name}”, holds totals and was left out.", line=grid.lines[-1], name=row_name)
        )
        grid = grid.take_rows(slice(-1))
    is_matrix_with_extra_column = grid.n_columns > 3 and grid.n_columns - grid.n_rows in (1, 2)
    if column_name and is_matrix_with_extra_column:
        log.add(_("The column “{name}” holds totals and was left out.", name=column_name))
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
