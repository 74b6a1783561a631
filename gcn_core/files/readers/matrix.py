"""Read an adjacency matrix: a table with names above it, beside it, both or neither, or Matrix Market."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.array_values import holds_reals, name_with_shape
from gcn_core.files.readers.grid import SAMPLE_ROWS, Grid, is_counting
from gcn_core.files.readers.notices import notice_close_call
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names, undirected_if_symmetric
from gcn_core.files.readers.vocabulary import TARGET_WORDS, find_names, names_edge_ends
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import N_, _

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
# These repair the header of Matrix Market that networkrepository.com writes.
_BANNER = re.compile(r"^\s*%+matrixmarket", re.IGNORECASE)
_DATA_LINE = re.compile(r"^[^%\n]*\d", re.MULTILINE)
_OPENS_WITH_SIZE_LINE = re.compile(
    r"""
    (%.*\n | \s*\n)*+                      # comments and blank lines
    \s* \d+[ \t]+\d+[ \t]+\d+ \s*\n        # the numbers of rows, columns and entries
    """,
    re.VERBOSE,
)
_SIZE_LINE_IN_COMMENT = re.compile(r"^%\s*(\d+\s+\d+\s+\d+\s*)$", re.MULTILINE)


def has_matching_names(grid: Grid) -> bool:
    """Return whether the same names stand above the columns and beside the rows."""
    corner = grid.row(0)[0]
    if grid.n_rows != grid.n_columns or grid.n_columns <= 2 or is_number(corner):
        return False
    row_names = grid.column(0)[1:]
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
    top = grid.row(0)
    row_names = grid.codes[1:, 0]
    body = grid.codes[1:, 1:]
    if min(body.shape) < 2 or grid.n_rows == grid.n_columns or grid.numeric_share(body) < 1:
        return
    if grid.has_numbers(row_names) or grid.has_numbers(grid.codes[0]) or not all(top[1:]):
        return
    if np.isin(row_names, grid.codes[0]).any() or len(set(row_names)) < len(row_names):
        return
    is_table_of_bits = _is_binary(grid, body) and not find_names(top, TARGET_WORDS)
    has_empty_corner = not top[0] and not names_edge_ends(top)
    if is_table_of_bits or has_empty_corner:
        raise ExplorerError(
            _(
                "This is a two-mode table: its rows, such as “{row}”, are other things than its columns, "
                "such as “{column}”. List each pair that is joined on a line of its own.",
                row=grid.row(1)[0],
                column=top[1],
            )
        )


def looks_like_matrix(grid: Grid, log: ReadLog) -> bool:
    """Tell a matrix from a list of edges. A small square table could be either, and gets a notice."""
    if has_matching_names(grid):
        return True
    is_long_and_narrow = grid.n_columns <= _MAX_EDGE_LIST_WIDTH + 1 and grid.n_rows > grid.n_columns
    has_row_numbers = not grid.codes[0, 0] and grid.counts_up(grid.codes[1:, 0])
    if grid.n_columns < 3 or (is_long_and_narrow and has_row_numbers):
        return False
    above, beside = _find_margins(grid, has_header=None)
    body = grid.codes[above:, beside:]
    second_column_holds_names = beside and grid.numeric_share(body[:, :1]) < _MIN_NUMERIC_SHARE
    if second_column_holds_names or grid.numeric_share(body) < _MIN_NUMERIC_SHARE:
        return False
    n_rows, n_columns = body.shape
    if n_columns > _MAX_EDGE_LIST_WIDTH:
        return True
    if n_rows != n_columns:  # Whether bits are a broken matrix or a two-mode table, they are not edges.
        return grid.n_rows > 2 and n_columns > 2 and _is_binary(grid, body)
    if beside:
        return bool(above) or (n_rows > 2 and _small_square_is_matrix(grid, body))
    if _small_square_is_matrix(grid, body):
        notice_close_call("matrix", "edges", log)
        return True
    notice_close_call("edges", "matrix", log)
    return False


def _small_square_is_matrix(grid: Grid, body: Array) -> bool:
    has_zero_diagonal = is_zero(grid, body.diagonal()).all()
    if _is_binary(grid, body) or has_zero_diagonal or (body == body.T).all():
        return True
    # Fractions as names, and weights of 0, would be odd in a list of edges.
    return not grid.are_whole_numbers(body[:, :2]) or has_written_zero(grid, body[:, 2])


def read_matrix(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """Read an adjacency matrix. Its columns may name the nodes in another order than its rows do."""
    above, beside = _find_margins(grid, options.header)
    log.resolved_options["header"] = bool(above)
    body = replace(grid, codes=grid.codes[above:, beside:], lines=grid.lines[above:])
    n = body.n_rows
    if body.n_columns != n:
        raise ExplorerError(
            _(
                "This looks like a matrix, but its numbers form a {rows}×{columns} table; an adjacency "
                "matrix is square. If each row is an edge, choose that format ({control}).",
                control=option_hint("input_format", "edges"),
                rows=n,
                columns=body.n_columns,
            )
        )
    ids = grid.row(0) if above else numbers_as_names(n)
    if beside:
        ids = list(grid.column(0)[above:])
    check_matrix_names(ids, n)
    rows_receive = False
    if above and beside:
        body = replace(body, codes=body.codes[:, _column_order(ids, _column_names(grid))])
        rows_receive = bool(_ROWS_RECEIVE.search(grid.row(0)[0]))

    zeros = is_zero(body, body.codes)
    _check_row_lengths(body, zeros)
    check_size(n, int((~zeros).sum()) // 2)
    values = body.to_numbers(np.where(zeros, 0, body.codes), options.decimal, log, blank=0.0)
    return graph_from_matrix(ids, values, options, log, rows_receive=rows_receive, lines=body.lines)


def check_matrix_names(names: list[str], n_rows: int) -> None:
    """Refuse names that do not tell a matrix's rows apart."""
    if len(set(names) - {""}) != n_rows:
        raise ExplorerError(_("The matrix's names must all be there, and all be different."))


def _check_row_lengths(body: Grid, zeros: Array) -> None:
    """Refuse a row whose empty last cell means a missing number.

    Blanks stand for 0 in a table that writes no 0, or that leaves its diagonal or a triangle empty.
    """
    codes = body.codes
    n = len(codes)
    is_short = codes[:, -1] == 0
    last_row_is_cut = n > 2 and codes[:-1].all() and not codes[-1, -2:].any()
    if body.separator != "space" and not last_row_is_cut:  # Spaces cannot mark an empty cell.
        is_short[-1] &= codes[:-1, :-1].diagonal().all()
        writes_zeros = codes[zeros & ~np.eye(n, dtype=bool)].any()
        is_short &= writes_zeros and 2 * is_short.sum() < n
    if is_short.any():
        line = body.lines[is_short.argmax()]
        raise ExplorerError(
            _("Line {line} has fewer numbers than the other rows. Is it cut short?", line=line)
        )


def graph_from_matrix(
    ids: list[str],
    matrix: Any,
    options: Options,
    log: ReadLog,
    *,
    rows_receive: bool = False,
    lines: Array | None = None,
) -> ParsedGraph:
    """Build a graph from a dense or sparse matrix. It is directed, with a notice, unless it is symmetric.

    With ``rows_receive``, entry (i, j) is an arrow from j to i. ``lines`` has the line of each row.
    """
    if matrix.shape[0] != matrix.shape[1] or not holds_reals(matrix):
        name = name_with_shape(matrix.dtype.name, matrix)
        raise ExplorerError(_("An adjacency matrix is square and real, but this one is {kind}.", kind=name))
    entries = sp.coo_array(matrix.astype(float))
    senders, receivers = entries.row, entries.col
    if rows_receive:
        senders, receivers = receivers, senders
    edge_lines = None if lines is None else lines[entries.row]
    parsed = ParsedGraph(ids, senders, receivers, entries.data, directed=bool(entries.nnz), lines=edge_lines)
    parsed = undirected_if_symmetric(parsed)
    if parsed.directed and options.directed is False:
        log.add(_("The matrix is not symmetric, but was read as undirected, as chosen."))
    elif parsed.directed:
        forward = N_("The matrix is not symmetric, so it is directed: from row to column ({control}).")
        backward = N_("The matrix is not symmetric, so it is directed: from column to row ({control}).")
        notice = forward if rows_receive == options.reverse else backward
        log.add(_(notice, control=option_hint("reverse")))
    return parsed


def _find_margins(grid: Grid, has_header: bool | None) -> tuple[int, int]:
    """Count the rows of names above a matrix, and the columns beside it. Each is 0 or 1.

    ``has_header`` is the user's choice, or None to guess.
    """
    could_have_both = has_header is not False and grid.n_rows > 1
    if could_have_both and (has_matching_names(grid) or _has_names_beside_empty_corner(grid)):
        return 1, 1
    if has_header is None:
        has_column_numbers = grid.n_rows == grid.n_columns + 1 > 4 and is_counting(grid.row(0))
        has_header = has_column_numbers or grid.numeric_share(grid.codes[:1, 1:]) < 0.5
    above = int(has_header)
    has_extra_column = grid.n_columns == grid.n_rows + 1 and grid.n_columns > _MAX_EDGE_LIST_WIDTH
    has_row_numbers = not has_header and has_extra_column and grid.counts_up(grid.codes[:, 0])
    return above, int(has_row_numbers or grid.numeric_share(grid.codes[above:, 0]) < 0.5)


def _has_names_beside_empty_corner(grid: Grid) -> bool:
    """Return whether the first row holds different names, and one empty cell for the column of row names."""
    top = grid.row(0)
    starts_empty = not top[0] and all(top[1:])
    # R leaves the corner out, so that the first row is one cell shorter than the others.
    is_one_short = not top[-1] and all(top[:-1]) and bool(grid.codes[1:, -1].all())
    return (starts_empty or is_one_short) and len(set(top)) == len(top)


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


def read_matrix_market(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a square, real matrix, whose nodes count from 1."""
    import scipy.io

    text = _BANNER.sub("%%MatrixMarket", text)
    if _DATA_LINE.search(text) and not _OPENS_WITH_SIZE_LINE.match(text):
        text = _SIZE_LINE_IN_COMMENT.sub(r"\1", text, count=1)
    data = text.encode() + b"\n"
    n_rows, n_columns, n_entries, *_kinds = scipy.io.mminfo(io.BytesIO(data))
    check_size(max(n_rows, n_columns), n_entries)
    matrix = scipy.io.mmread(io.BytesIO(data), spmatrix=False)
    return graph_from_matrix(numbers_as_names(n_rows, start=1), matrix, options, log)
