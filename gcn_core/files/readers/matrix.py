"""A table that is an adjacency matrix, with names above it, beside it, both or neither."""

import re
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, undirected_if_symmetric
from gcn_core.files.readers.vocabulary import TARGET, find, find_edge_ends
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, join_sentences, ngettext

#: A corner cell which says that rows receive. Otherwise rows send, as in NetworkX, igraph and Gephi.
_ROWS_RECEIVE = re.compile(r"^(to|receiver|target)s?\W+(from|sender|source)|rows?\W+(targets?|to)\b", re.I)
_ZERO = re.compile(r"(-?0([.,]0*)?(e[-+]0+)?|[-–—])?")


def has_names(grid: Grid) -> bool:
    """Whether the same names stand above the columns and beside the rows."""
    rows, width = grid.codes.shape
    above, beside = [_plain(name) for name in _column_names(grid)], grid.words[grid.codes[1:width, 0]]
    return (
        rows == width > 2 and sorted(above) == sorted(map(_plain, beside)) and not is_number(grid.row(0)[0])
    )


def is_zero(grid: Grid, codes: Array) -> Array:
    """For each cell, whether it is 0, however that is written, or empty."""
    used = np.flatnonzero(np.bincount(codes.ravel()))
    zero = np.zeros(len(grid.words), bool)
    zero[used] = [bool(_ZERO.fullmatch(word)) for word in grid.words[used]]
    return zero[codes]


def refuse_two_mode(grid: Grid) -> None:
    """Rows of one kind against columns of another, such as people against events."""
    top, beside, body = grid.row(0), grid.codes[1:, 0], grid.codes[1:, 1:]
    if min(body.shape) < 2 or has_names(grid) or np.isin(beside, grid.codes[0]).any():
        return
    named = not (grid.numeric_share(beside) or grid.numeric_share(grid.codes[0])) and all(top[1:])
    filled = len(set(beside)) == len(beside) and grid.numeric_share(body) == 1
    crossed = (_is_binary(grid, body) and not find(top, TARGET)) or not (top[0] or find_edge_ends(top))
    if named and filled and crossed and body.shape[0] != body.shape[1]:
        raise ExplorerError(
            _(
                "This is a two-mode table: its rows, such as “{row}”, are other things than its columns, "
                "such as “{column}”. List each pair that is joined on a line of its own.",
                row=grid.row(1)[0],
                column=top[1],
            )
        )


def looks_like_matrix(grid: Grid, log: ReadLog) -> bool:
    codes = grid.codes
    rows, width = codes.shape
    if width < 3:
        return False
    if has_names(grid):
        return True
    if width < 6 and rows > width and not grid.row(0)[0] and grid.counts(codes[1:, 0]):  # a numbered list
        return False
    above, beside = _margins(grid, None)
    body = codes[above:, beside:]
    if grid.numeric_share(body) < 0.8 or (beside and grid.numeric_share(codes[above:, 1:2]) < 0.8):
        return False
    binary = _is_binary(grid, body)
    if body.shape[0] != body.shape[1]:
        # Whether a broken matrix or a two-mode table, its first two columns are no edges.
        return body.shape[1] > 4 or (binary and rows > 2 and body.shape[1] > 2)
    if len(body) > 4 or (above and beside):
        return True
    empty_diagonal = bool(is_zero(grid, body.diagonal()).all())
    whole_ends = grid.are_whole(body[:, :2])
    zero_weight = len(body) > 2 and bool((is_zero(grid, body[:, 2]) & (body[:, 2] > 0)).any())
    is_matrix = binary or empty_diagonal or zero_weight or not whole_ends or bool((body == body.T).all())
    if not beside:
        if is_matrix:
            read_as = ngettext(
                "This {n} row could be a matrix or a list of edges, and was read as a matrix.",
                "These {n} rows could be a matrix or a list of edges, and were read as a matrix.",
                rows,
            )
        else:
            read_as = ngettext(
                "This {n} row could be a matrix or a list of edges, and was read as edges.",
                "These {n} rows could be a matrix or a list of edges, and were read as edges.",
                rows,
            )
        log.notices.append(
            join_sentences(
                read_as, _("The format can be chosen ({control}).", control=option_hint("input_format"))
            )
        )
    return is_matrix and len(body) > 2


def read_matrix(grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    above, beside = _margins(grid, options.header)
    body, lines = grid.codes[above:, beside:], grid.lines[above:]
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
    ids = [str(i) for i in range(n)]
    if beside:
        ids = list(grid.words[grid.codes[above:, 0]])
    elif above:
        ids = grid.row(0)
    if len(set(ids) - {""}) < n:
        raise ExplorerError(_("The matrix's names must all be there, and all be different."))
    if above and beside:
        body = body[:, _matching_columns(ids, _column_names(grid))]
    if n > 2 and body[:-1].all() and not body[-1, -2:].any():
        raise ExplorerError(
            _("Line {line} has fewer numbers than the other rows. Is the file cut short?", line=lines[-1])
        )
    # Blanks stand for 0 in a table that writes no 0, or that leaves its diagonal or a triangle empty.
    zero, short = is_zero(grid, body), body[:, -1] == 0
    short[-1] &= grid.separator == "space" or body[:-1, :-1].diagonal().all()
    if short.any() and (
        grid.separator == "space" or (2 * short.sum() < n and body[zero & ~np.eye(n, dtype=bool)].any())
    ):
        raise ExplorerError(
            _("Line {line} has fewer numbers than the other rows.", line=lines[short.argmax()])
        )
    check_size(n, int((~zero).sum()) // 2)
    values = grid.numbers(np.where(zero, 0, body), lines, options.decimal, 0.0, log)
    log.resolved_options["header"] = bool(above)
    rows_receive = bool(above and beside and _ROWS_RECEIVE.search(grid.row(0)[0]))
    return from_matrix(ids, values, options, log, rows_receive, lines)


def from_matrix(
    ids: list[str],
    matrix: Any,
    options: Options,
    log: ReadLog,
    rows_receive: bool = False,
    lines: Array | None = None,
) -> ParsedGraph:
    entries = sp.coo_array(matrix.astype(float))
    ends = (entries.col, entries.row) if rows_receive else (entries.row, entries.col)
    parsed = undirected_if_symmetric(
        ParsedGraph(
            ids, *ends, entries.data, bool(entries.nnz), lines=None if lines is None else lines[entries.row]
        )
    )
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


def _margins(grid: Grid, header: bool | None) -> tuple[int, int]:
    """Whether there is a row of names above, and a column of names beside."""
    rows, width = grid.codes.shape
    top = grid.row(0)
    unnamed_corner = (not top[0] and all(top[1:])) or (
        not top[-1] and all(top[:-1]) and grid.codes[1:, -1].all()
    )
    if header is not False and rows > 1 and (has_names(grid) or (unnamed_corner and len(set(top)) == width)):
        return 1, 1
    if header is None:
        counts = rows == width + 1 and top in ([str(i + start) for i in range(width)] for start in (0, 1))
        header = (counts and width > 3) or grid.numeric_share(grid.codes[:1, 1:]) < 0.5
    if not header and width == rows + 1 > 4 and grid.counts(grid.codes[:, 0]):  # pandas' row numbers
        return 0, 1
    return int(header), int(grid.numeric_share(grid.codes[int(header) :, 0]) < 0.5)


def _is_binary(grid: Grid, body: Array) -> bool:
    return all(_ZERO.fullmatch(re.sub("^1", "0", word)) for word in grid.words[np.unique(body[:300])])


def _column_names(grid: Grid) -> list[str]:
    top = grid.row(0)
    return top[1:] if top[-1] else top[:-1]  # R leaves the corner out


def _matching_columns(rows: list[str], columns: list[str]) -> Array:
    if sorted(rows) == sorted(columns):
        position = {name: i for i, name in enumerate(columns)}
        return np.array([position[name] for name in rows])
    for row, column in zip(rows, columns, strict=True):
        if _plain(row) != _plain(column) and not re.fullmatch(r"V\d+", column):
            raise ExplorerError(
                _(
                    "The matrix has a row “{row}” where it has a column “{column}”. "
                    "Both must name the same nodes.",
                    row=row,
                    column=column,
                )
            )
    return np.arange(len(rows))


def _plain(name: str) -> str:
    """R turns the column names "East Asia" and "1" into East.Asia and X1."""
    return re.sub(r"^x(?=\d)|[\W_]", "", name.casefold())
