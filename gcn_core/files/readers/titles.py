"""Tell a table from the title and notes above it."""

from collections.abc import Callable

import numpy as np

from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.text.translation import _, ngettext

_MOST_TITLE_ROWS = 20


def without_title(grid: Grid, is_header: Callable[[list[str]], bool], log: ReadLog) -> Grid:
    """Drop the rows above the table, and quote them in a notice."""
    top = range(min(_MOST_TITLE_ROWS, len(grid.codes) - 1))
    extents = grid.codes.shape[1] - (grid.codes[:300, ::-1] > 0).argmax(axis=1)
    usual = int(np.median(extents[len(extents) // 2 :])) if len(extents) else 0
    start = 0
    for r in top:
        row = [cell for cell in grid.row(r) if cell]
        prose = grid.separator == "space" and extents[r] > usual + 1
        if is_header(grid.row(r)) and not prose and all(is_foreign(grid, above) for above in range(r)):
            start = r
            break
        if r == start and _is_title(grid, r, row, usual):
            start += 1
    for r in range(start):
        text = " ".join(cell for cell in grid.row(r) if cell)
        log.notices.append(
            _("Line {line} was taken for a title and skipped: “{text}”.", line=grid.lines[r], text=text[:60])
        )
    return grid.take(slice(start, None)) if start else grid


def notice_comments(grid: Grid, log: ReadLog) -> None:
    if grid.comments:
        log.notices.append(
            ngettext(
                "Skipped {n:,} comment: “{text}”.",
                "Skipped {n:,} comments, such as “{text}”.",
                len(grid.comments),
                text=grid.comments[0][:60],
            )
        )


def is_foreign(grid: Grid, r: int) -> bool:
    """Whether a row's first cell is text that is not a name further down."""
    first = grid.codes[r][grid.codes[r] > 0][0]
    return not is_number(grid.words[first]) and not (grid.codes[r + 1 :, :3] == first).any()


def _is_title(grid: Grid, r: int, row: list[str], usual: int) -> bool:
    if row == [str(usual)] and len(grid.codes) - r - 1 == usual > 2:  # a matrix under its size
        return True
    if not is_foreign(grid, r) or np.isin(grid.codes[r][grid.codes[r] > 0], grid.codes[r + 1 :, 0]).all():
        return False
    if len(row) == 1:
        return usual > 1
    below = grid.codes[r + 1 :]
    if np.isin(grid.codes[r, 1], below[:, :2]) and not is_number(row[1]) and len(row) <= usual:
        return False
    gaps = np.flatnonzero(np.diff(grid.lines[r : r + 300]) > 1)
    stands_apart = len(gaps) == 1 and gaps[0] < 3 and len(below) > 2 * gaps[0] + 1
    if len(row) == usual:  # as wide as the table, so a header or an edge unless it is set apart from one
        return stands_apart and (grid.numeric_share(below[gaps[0] : gaps[0] + 1]) == 0)
    if len(row) > usual:
        # A header may name columns that most rows leave empty; the words of a sentence are no such names.
        return grid.separator == "space" and (stands_apart or not is_number(row[-1]) or len(row) > 3)
    # As a header does that stands beside row names.
    labels_columns = len(row) == usual - 1 and (len(below) == len(row) or not grid.codes[r, 0])
    return not labels_columns and (stands_apart or grid.numeric_share(below[1:, :2]) == 1 or usual > 3)
