"""A table that is an adjacency matrix, with names above it, beside it, both or neither."""

import re

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import Log, Parsed
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, ngettext, paragraph

#: A corner cell which says that rows receive. Otherwise rows send, as in NetworkX, igraph and Gephi.
_ROWS_RECEIVE = re.compile(r"^(to|receiver|target)s?\W+(from|sender|source)|rows?\W+(targets?|to)\b", re.I)


def has_names(grid: Grid) -> bool:
    """Whether the same names stand above the columns and beside the rows."""
    rows, width = grid.codes.shape
    above, beside = [_plain(name) for name in _column_names(grid)], grid.words[grid.codes[1:width, 0]]
    return (
        rows == width > 2 and sorted(above) == sorted(map(_plain, beside)) and not is_number(grid.row(0)[0])
    )


def looks_like_matrix(grid: Grid, log: Log) -> bool:
    codes = grid.codes
    rows, width = codes.shape
    if width < 3:
        return False
    if has_names(grid):
        return True
    above, beside = _margins(grid, None)
    body = codes[above:, beside:]
    if grid.numeric_share(body) < 0.8 or (beside and grid.numeric_share(codes[above:, 1:2]) < 0.8):
        return False
    values = set(grid.words[np.unique(body[:300])])
    binary = values <= {"0", "1", "", "0.0", "1.0"}
    if body.shape[0] != body.shape[1]:
        # Whether a broken matrix or a two-mode table, its first two columns are no edges.
        return body.shape[1] > 4 or (binary and rows > 2 and body.shape[1] > 2)
    if len(body) > 4 or (above and beside):
        return True
    empty_diagonal = set(grid.words[body.diagonal()]) <= {"0", "", "0.0"}
    whole_ends = all(word.isdecimal() for word in grid.words[body[:, :2].ravel()])
    zero_weight = len(body) > 2 and "0" in grid.words[body[:, 2]]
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
        log.notices.append(paragraph(read_as, _("The format can be chosen (--input-format).")))
    return is_matrix and len(body) > 2


def read_matrix(grid: Grid, options: Options, log: Log) -> Parsed:
    above, beside = _margins(grid, options.header)
    body, lines = grid.codes[above:, beside:], grid.lines[above:]
    n = len(body)
    if body.shape[1] != n:
        raise ExplorerError(
            _(
                "This looks like a matrix, but its numbers form a {rows}×{columns} table; an adjacency "
                "matrix is square. If each row is an edge, choose the format edges (--input-format).",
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
    if grid.separator == "space" and not body.all():
        raise ExplorerError(
            _("Line {line} has fewer numbers than the other rows.", line=lines[body.all(axis=1).argmin()])
        )
    if n > 2 and body[:-1].all() and not body[-1, -2:].any():
        raise ExplorerError(
            _("Line {line} has fewer numbers than the other rows. Is the file cut short?", line=lines[-1])
        )
    check_size(n, int((~np.isin(body, np.flatnonzero(np.isin(grid.words, ["", "0", "0.0"])))).sum()) // 2)
    values = grid.numbers(body, lines, options.decimal, 0.0, log)
    log.understood["header"] = bool(above)
    senders, receivers = np.nonzero(values)
    weights, lines = values[senders, receivers], lines[senders]
    if np.array_equal(values, values.T, equal_nan=True):
        once = senders <= receivers
        return Parsed(ids, senders[once], receivers[once], weights[once], False, lines=lines[once])
    rows_receive = bool(above and beside and _ROWS_RECEIVE.search(grid.row(0)[0]))
    if rows_receive:
        senders, receivers = receivers, senders
    log.notices.append(_direction_notice(rows_receive, options))
    return Parsed(ids, senders, receivers, weights, True, lines=lines)


def _direction_notice(rows_receive: bool, options: Options) -> str:
    if options.directed is False:
        return _("The matrix is not symmetric, but was read as undirected, as chosen.")
    if rows_receive == options.reverse:
        return _("The matrix is not symmetric, so it is directed: from row to column (see --reverse).")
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
    return int(header), int(grid.numeric_share(grid.codes[int(header) :, 0]) < 0.5)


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
