"""Read a table that is an adjacency matrix, with names above it, beside it, both or neither."""

import re
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import SAMPLE_ROWS, Grid, is_counting
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names, undirected_if_symmetric
from gcn_core.files.readers.vocabulary import TARGET_WORDS, find_names, names_edge_ends
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, join_sentences, ngettext

#: A corner cell which says that rows receive. Otherwise rows send, as in NetworkX, igraph and Gephi.
_ROWS_RECEIVE = re.compile(
    r"""
      ^(to|receiver|target)s? \W+ (from|sender|source)      # to/from
    | rows? \W+ (targets?|to)\b                             # rows: targets
    """,
    re.VERBOSE | re.IGNORECASE,
)
#: A cell that means no edge: 0 in any notation, a dash, or nothing.
_ZERO = re.compile(r"(-?0([.,]0*)?(e[-+]0+)?|[-–—])?")
#: What R adds to a column's name or changes in it: "East Asia" and "1" become East.Asia and X1.
_CHANGED_BY_R = re.compile(r"^x(?=\d)|[\W_]")
_R_DEFAULT_COLUMN_NAME = re.compile(r"V\d+")
_MIN_NUMERIC_SHARE = 0.8
#: A table with more columns of numbers is not taken for a list of edges.
_MAX_EDGE_LIST_WIDTH = 4


class _Margins(NamedTuple):
    """How many rows of names stand above a matrix, and how many columns beside it. Each is 0 or 1."""

    above: int
    beside: int


def has_matching_names(grid: Grid) -> bool:
    """Return whether the same names stand above the columns and beside the rows."""
    corner = grid.row(0)[0]
    if grid.n_rows != grid.n_columns or grid.n_columns <= 2 or is_number(corner):
        return False
    row_names = grid.words[grid.codes[1:, 0]]
    return sorted(map(_normalise_name, _column_names(grid))) == sorted(map(_normalise_name, row_names))


def is_zero(grid: Grid, codes: Array) -> Array:
    """Return for each of the cells whether it is empty or 0, however that is written."""
    used_codes = np.flatnonzero(np.bincount(codes.ravel()))
    code_is_zero = np.zeros(len(grid.words), bool)
    code_is_zero[used_codes] = [bool(_ZERO.fullmatch(word)) for word in grid.words[used_codes]]
    return code_is_zero[codes]


def has_written_zero(grid: Grid, codes: Array) -> bool:
    """Return whether one of the cells is 0 and is not just empty."""
    return bool((is_zero(grid, codes) & (codes > 0)).any())


def refuse_two_mode(grid: Grid) -> None:
    """Refuse a table with rows of one kind and columns of another, such as people and events."""
    if _is_two_mode(grid):
        raise ExplorerError(
            _(
                "This is a two-mode table: its rows, such as “{row}”, are other things than its columns, "
                "such as “{column}”. List each pair that is joined on a line of its own.",
                row=grid.row(1)[0],
                column=grid.row(0)[1],
            )
        )


def _is_two_mode(grid: Grid) -> bool:
    top = grid.row(0)
    row_names = grid.codes[1:, 0]
    body = grid.codes[1:, 1:]
    if min(body.shape) < 2 or grid.n_rows == grid.n_columns:
        return False
    if np.isin(row_names, grid.codes[0]).any():
        return False
    if grid.has_numbers(row_names) or grid.has_numbers(grid.codes[0]) or not all(top[1:]):
        return False
    if len(set(row_names)) < len(row_names) or grid.numeric_share(body) < 1:
        return False
    if _is_binary(grid, body) and not find_names(top, TARGET_WORDS):
        return True
    has_empty_corner = not top[0]
    return has_empty_corner and not names_edge_ends(top)


def looks_like_matrix(grid: Grid, log: ReadLog) -> bool:
    """Tell a matrix from a list of edges. A small square table could be either, and gets a notice."""
    if grid.n_columns < 3:
        return False
    if has_matching_names(grid):
        return True
    if _is_numbered_list(grid):
        return False
    above, beside = _find_margins(grid, has_header=None)
    body = grid.codes[above:, beside:]
    if grid.numeric_share(body) < _MIN_NUMERIC_SHARE:
        return False
    second_column_holds_names = beside and grid.numeric_share(body[:, :1]) < _MIN_NUMERIC_SHARE
    if second_column_holds_names:
        return False
    n_rows, n_columns = body.shape
    if n_rows != n_columns:
        # Whether this is a broken matrix or a two-mode table, its first two columns are not edges.
        is_table_of_bits = grid.n_rows > 2 and n_columns > 2 and _is_binary(grid, body)
        return n_columns > _MAX_EDGE_LIST_WIDTH or is_table_of_bits
    if n_columns > _MAX_EDGE_LIST_WIDTH or (above and beside):
        return True
    is_matrix = _small_square_is_matrix(grid, body)
    if not beside:
        _notice_close_call(grid.n_rows, is_matrix, log)
    return is_matrix and n_rows > 2


def _is_numbered_list(grid: Grid) -> bool:
    """Return whether this is a long, narrow table with row numbers under an empty corner."""
    is_long_and_narrow = grid.n_columns <= _MAX_EDGE_LIST_WIDTH + 1 and grid.n_rows > grid.n_columns
    return is_long_and_narrow and not grid.codes[0, 0] and grid.counts_up(grid.codes[1:, 0])


def _small_square_is_matrix(grid: Grid, body: Array) -> bool:
    has_zero_diagonal = bool(is_zero(grid, body.diagonal()).all())
    is_symmetric = bool((body == body.T).all())
    # The last two would be odd in a list of edges.
    has_fractional_ends = not grid.are_whole_numbers(body[:, :2])
    has_zero_weight = len(body) > 2 and has_written_zero(grid, body[:, 2])
    return (
        _is_binary(grid, body) or has_zero_diagonal or is_symmetric or has_fractional_ends or has_zero_weight
    )


def _notice_close_call(n_rows: int, is_matrix: bool, log: ReadLog) -> None:
    if is_matrix:
        decision = ngettext(
            "This {n} row could be a matrix or a list of edges, and was read as a matrix.",
            "These {n} rows could be a matrix or a list of edges, and were read as a matrix.",
            n_rows,
        )
    else:
        decision = ngettext(
            "This {n} row could be a matrix or a list of edges, and was read as edges.",
            "These {n} rows could be a matrix or a list of edges, and were read as edges.",
            n_rows,
        )
    advice = _("The format can be chosen ({control}).", control=option_hint("input_format"))
    log.notices.append(join_sentences(decision, advice))


def read_matrix(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """Read an adjacency matrix. Its columns may name the nodes in another order than its rows do."""
    margins = _find_margins(grid, options.header)
    body = grid.codes[margins.above :, margins.beside :]
    lines = grid.lines[margins.above :]
    n = len(body)
    if body.shape[1] != n:
        raise ExplorerError(
            _(
                "This looks like a matrix, but its numbers form a {rows}×{columns} table; an adjacency "
                "matrix is square. If each row is an edge, choose that format ({control}).",
                control=option_hint("input_format", "edges"),
                rows=n,
                columns=body.shape[1],
            )
        )
    ids = _node_names(grid, margins)
    if len(set(ids) - {""}) < n:
        raise ExplorerError(_("The matrix's names must all be there, and all be different."))
    rows_receive = False
    if margins.above and margins.beside:
        body = body[:, _column_order(ids, _column_names(grid))]
        rows_receive = bool(_ROWS_RECEIVE.search(grid.row(0)[0]))

    zeros = _zero_cells(grid, body, lines)
    check_size(n, int((~zeros).sum()) // 2)
    values = grid.to_numbers(np.where(zeros, 0, body), lines, options.decimal, log, blank=0.0)
    log.resolved_options["header"] = bool(margins.above)
    return graph_from_matrix(ids, values, options, log, rows_receive=rows_receive, lines=lines)


def _node_names(grid: Grid, margins: _Margins) -> list[str]:
    if margins.beside:
        return list(grid.words[grid.codes[margins.above :, 0]])
    if margins.above:
        return grid.row(0)
    return numbers_as_names(grid.n_rows)


def _zero_cells(grid: Grid, body: Array, lines: Array) -> Array:
    """Return which cells mean no edge, and refuse a row whose empty last cell means a missing number.

    Blanks stand for 0 in a table that writes no 0, or that leaves its diagonal or a triangle empty.
    """
    n = len(body)
    only_last_row_has_blanks = body[:-1].all()
    if n > 2 and only_last_row_has_blanks and not body[-1, -2:].any():
        raise ExplorerError(
            _("Line {line} has fewer numbers than the other rows. Is the file cut short?", line=lines[-1])
        )
    zeros = is_zero(grid, body)
    ends_in_blank = body[:, -1] == 0
    if grid.separator == "space":  # Spaces cannot mark an empty cell.
        has_short_row = ends_in_blank.any()
    else:
        leaves_diagonal_empty = not body[:-1, :-1].diagonal().all()
        if leaves_diagonal_empty:
            ends_in_blank[-1] = False
        few_rows_end_in_blank = 0 < 2 * ends_in_blank.sum() < n
        has_short_row = few_rows_end_in_blank and _writes_zeros_off_diagonal(body, zeros)
    if has_short_row:
        raise ExplorerError(
            _("Line {line} has fewer numbers than the other rows.", line=lines[ends_in_blank.argmax()])
        )
    return zeros


def _writes_zeros_off_diagonal(body: Array, zeros: Array) -> Any:
    off_diagonal = ~np.eye(len(body), dtype=bool)
    return body[zeros & off_diagonal].any()


def graph_from_matrix(
    ids: list[str],
    matrix: Any,
    options: Options,
    log: ReadLog,
    *,
    rows_receive: bool = False,
    lines: Array | None = None,
) -> ParsedGraph:
    """Build a graph from an adjacency matrix. It is directed, with a notice, unless the matrix is symmetric.

    Parameters
    ----------
    ids
        The names of the n nodes.
    matrix
        The weights, dense or sparse, of shape (n, n).
    rows_receive
        Whether entry (i, j) is an arrow from j to i, and not from i to j.
    lines
        The line of the file that each row stands on, of shape (n,).
    """
    entries = sp.coo_array(matrix.astype(float))
    senders, receivers = entries.row, entries.col
    if rows_receive:
        senders, receivers = receivers, senders
    edge_lines = None if lines is None else lines[entries.row]
    parsed = ParsedGraph(ids, senders, receivers, entries.data, directed=bool(entries.nnz), lines=edge_lines)
    parsed = undirected_if_symmetric(parsed)
    if parsed.directed:
        log.notices.append(_direction_notice(rows_receive, options))
    return parsed


def _direction_notice(rows_receive: bool, options: Options) -> str:
    if options.directed is False:
        return _("The matrix is not symmetric, but was read as undirected, as chosen.")
    if rows_receive == options.reverse:
        return _(
            "The matrix is not symmetric, so it is directed: from row to column. "
            "That can be reversed ({control}).",
            control=option_hint("reverse"),
        )
    if rows_receive:
        return _("The matrix is not symmetric, so it is directed: from column to row, as its corner says.")
    return _("The matrix is not symmetric, so it is directed: from column to row, as chosen.")


def _find_margins(grid: Grid, has_header: bool | None) -> _Margins:
    """Find the names round a matrix. ``has_header`` is the user's choice, or None to guess."""
    could_have_both = has_header is not False and grid.n_rows > 1
    if could_have_both and (has_matching_names(grid) or _has_names_beside_empty_corner(grid)):
        return _Margins(above=1, beside=1)
    if has_header is None:
        has_header = _has_column_numbers(grid) or grid.numeric_share(grid.codes[:1, 1:]) < 0.5
    above = int(has_header)
    has_extra_column = grid.n_columns == grid.n_rows + 1 and grid.n_columns > _MAX_EDGE_LIST_WIDTH
    if not has_header and has_extra_column and grid.counts_up(grid.codes[:, 0]):  # pandas numbers the rows.
        return _Margins(above=0, beside=1)
    has_row_names = grid.numeric_share(grid.codes[above:, 0]) < 0.5
    return _Margins(above, int(has_row_names))


def _has_names_beside_empty_corner(grid: Grid) -> bool:
    """Return whether the first row holds different names, and one empty cell for the column of row names."""
    top = grid.row(0)
    starts_empty = not top[0] and all(top[1:])
    # R leaves the corner out, so that the first row is one cell shorter than the others.
    is_one_short = not top[-1] and all(top[:-1]) and bool(grid.codes[1:, -1].all())
    return (starts_empty or is_one_short) and len(set(top)) == len(top)


def _has_column_numbers(grid: Grid) -> bool:
    return grid.n_rows == grid.n_columns + 1 and grid.n_columns > 3 and is_counting(grid.row(0))


def _is_binary(grid: Grid, body: Array) -> bool:
    """Return whether the first rows hold only 0 and 1, in any notation."""
    words = grid.words[np.unique(body[:SAMPLE_ROWS])]
    return all(_ZERO.fullmatch(re.sub("^1", "0", word)) for word in words)


def _column_names(grid: Grid) -> list[str]:
    top = grid.row(0)
    return top[1:] if top[-1] else top[:-1]  # R leaves the corner out.


def _column_order(row_names: list[str], column_names: list[str]) -> Array:
    """Return the position of each row's node among the columns."""
    if sorted(row_names) == sorted(column_names):
        position_of = {name: i for i, name in enumerate(column_names)}
        return np.array([position_of[name] for name in row_names])
    for row, column in zip(row_names, column_names, strict=True):
        if _normalise_name(row) != _normalise_name(column) and not _R_DEFAULT_COLUMN_NAME.fullmatch(column):
            raise ExplorerError(
                _(
                    "The matrix has a row “{row}” where it has a column “{column}”. "
                    "Both must name the same nodes.",
                    row=row,
                    column=column,
                )
            )
    return np.arange(len(row_names))


def _normalise_name(name: str) -> str:
    return _CHANGED_BY_R.sub("", name.casefold())
