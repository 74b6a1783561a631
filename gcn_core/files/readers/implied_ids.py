"""Number the rows of a node table that names no nodes, such as a file of labels alone.

Row i is node i, counted from where the edges count. There may be more rows than the edges have nodes, because
a node need not have an edge.
"""

from dataclasses import replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, is_counting
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, numbers_as_names
from gcn_core.files.readers.vocabulary import LABEL_WORDS, NODE_ID_WORDS, find_names
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, join_sentences

#: A name with more digits is not taken for the number of a row.
_MAX_ROW_NUMBER_DIGITS = 6


def with_implied_ids(grid: Grid, id_column: int, parsed: ParsedGraph, log: ReadLog) -> Grid | None:
    """Put a column of ids before the others, or return None if ``id_column`` holds the ids already.

    The new column is titled "id" if the table has a header.
    """
    nodes_are_numbered = all(name.isdecimal() and len(name) <= _MAX_ROW_NUMBER_DIGITS for name in parsed.ids)
    if not parsed.ids or not nodes_are_numbered or find_names(grid.row(0), NODE_ID_WORDS):
        return None
    numbers = list(map(int, parsed.ids))
    lowest = min(numbers)
    highest = max(numbers)
    n_header_rows = int(_has_header(grid, n_nodes=highest - lowest + 1))
    if _could_be_ids(grid.words[grid.codes[n_header_rows:, id_column]], parsed, grid.n_columns):
        return None
    fits_as_it_is = grid.n_rows - n_header_rows == highest - lowest + 1 and (np.diff(grid.lines) == 1).all()
    if grid.n_columns == 1 and not fits_as_it_is:
        grid = _with_blank_lines(grid, n_header_rows)

    n_rows = grid.n_rows - n_header_rows
    first = 1 if lowest == 1 or (lowest > 1 and highest == n_rows) else 0
    _report_numbering(grid.lines[-n_rows], range(first, first + n_rows), highest, log)
    ids = np.array(["id"] * n_header_rows + numbers_as_names(n_rows, first), dtype=object)
    id_codes = len(grid.words) + np.arange(len(ids))
    return replace(grid, codes=np.column_stack([id_codes, grid.codes]), words=np.append(grid.words, ids))


def _has_header(grid: Grid, n_nodes: int) -> bool:
    """Return whether a table without ids starts with titles, or with pandas' column numbers."""
    top = grid.row(0)
    below = grid.codes[1:]
    if is_counting(top, starts=(0,)):
        # Above other zeros and ones, "0" and "0, 1" are values like the rest.
        has_bits = not {"0", "1"}.isdisjoint(grid.words[np.unique(below)])
        is_like_the_rest = has_bits and all(
            word.lstrip("-").isdecimal() for word in grid.words[below[:1]].flat
        )
        return len(top) > 2 or (grid.n_rows > n_nodes and not is_like_the_rest)
    if grid.has_numbers(grid.codes[0]):
        return False
    return grid.has_numbers(below) or bool(find_names(top, LABEL_WORDS))


def _could_be_ids(cells: Array, parsed: ParsedGraph, n_columns: int) -> bool:
    distinct = set(cells)
    n_named = len(distinct.intersection(parsed.ids))
    if len(distinct) < len(cells):
        # Ids with a few repeats are still ids, and will be refused for those repeats.
        return n_columns > 1 and 2 * n_named > len(cells)
    if not all(map(is_number, distinct)):
        return True
    lists_some_nodes = len(cells) < len(parsed.ids) and n_named > 0
    return all(map(str.isdecimal, distinct)) and (lists_some_nodes or 2 * n_named > len(parsed.ids))


def _with_blank_lines(grid: Grid, n_header_rows: int) -> Grid:
    """Put back the blank lines of a single column, each of which is a node without a value."""
    steps = set(np.diff(grid.lines))
    is_double_spaced_or_one_line = steps in ({0}, {2})
    if grid.comments or is_double_spaced_or_one_line:
        return grid
    first_line = grid.lines[0] if n_header_rows else 1
    lines = np.arange(first_line, grid.lines[-1] + 1)
    check_size(len(lines) - n_header_rows)
    codes = np.zeros((len(lines), 1), dtype=int)
    codes[grid.lines - first_line] = grid.codes
    return replace(grid, codes=codes, lines=lines)


def _report_numbering(first_line: int, nodes: range, highest: int, log: ReadLog) -> None:
    """Say which nodes the rows stand for. Refuse rows that end before the ``highest`` node of an edge."""
    if highest >= nodes.stop:
        raise ExplorerError(
            _(
                "The node table names no nodes, and its rows would be nodes {first} to {last}. "
                "But the edges also name node {name}.",
                first=nodes.start,
                last=nodes.stop - 1,
                name=highest,
            )
        )
    notice = _(
        "The node table names no nodes, so its line {line} is node {name}'s, and so on.",
        line=first_line,
        name=nodes.start,
    )
    doubt = ""
    if highest < nodes.stop - 1:
        doubt = _(
            "No edge names a node after {name}. If the rows belong to other nodes, add a column of ids.",
            name=highest,
        )
    log.notices.append(join_sentences(notice, doubt))
