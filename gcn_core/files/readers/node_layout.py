"""Find a node table's header, and the column that names its nodes.

If no column does, row i is node i, counted from where the edges count. There may be more rows than the edges
have nodes, because a node need not have an edge.
"""

from dataclasses import replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, is_counting
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, node_numbers, numbers_as_names
from gcn_core.files.readers.vocabulary import (
    CLASS_WORDS,
    LABEL_WORDS,
    MISSING_VALUES,
    NODE_ID_WORDS,
    column_index,
    column_names,
    find_names,
    name_matches,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, join_sentences


def find_layout(
    grid: Grid, parsed: ParsedGraph, contents: str, options: Options, log: ReadLog
) -> tuple[list[str], Grid, int]:
    """Return the titles, the rows below them, and the column of ids, which is added if there is none.

    ``parsed`` is the graph so far, and ``contents`` what the name of the table's file says that it holds.
    """
    known = set(parsed.ids)
    is_own_format = parsed.is_own_format
    has_labels_on_one_line = grid.codes.shape == (1, len(known)) and len(known) > 2
    if has_labels_on_one_line:
        grid = replace(grid, codes=grid.codes.T, lines=np.repeat(grid.lines, len(known)))
    top = grid.row(0)
    titled_ids = find_names(top, NODE_ID_WORDS)[:1]
    for c in {0, *titled_ids}:
        rewritten = grid.with_floats_as_integers(c, first_row=0 if is_number(top[c]) else 1)
        if len(known.intersection(rewritten.column(c))) > len(known.intersection(grid.column(c))):
            grid = rewritten
    column = 0 if is_own_format else _likeliest_id_column(grid, known, titled_ids)

    # A chosen column that this table lacks may be another table's.
    chosen = (options.node_id or "").removeprefix("column ").casefold()
    is_chosen = chosen.isdecimal() or chosen in [title.casefold() for title in top if title]
    numbered = None if is_chosen or titled_ids else _with_implied_ids(grid, column, parsed, contents, log)
    if numbered is None:
        titles, body = grid.split_header(is_own_format or _has_header(grid, column, known))
    else:
        titles, body = numbered.split_header(numbered.row(0)[0] == "id")
        column = 0

    names = column_names(titles)
    log.choices["node_id"] += [name for name in names if name not in log.choices["node_id"]]
    if is_chosen:
        column = column_index(names, str(options.node_id))
    elif column > 0 and (titles[0] or not any(titles)) and not name_matches(names[column], NODE_ID_WORDS):
        log.add(
            _(
                "The node column “{name}” was read as the nodes' names ({control}).",
                name=names[column],
                control=option_hint("node_id"),
            )
        )
    log.resolved_options.setdefault("node_id", names[column])
    return titles, body, column


def _likeliest_id_column(grid: Grid, known: set[str], titled_ids: list[int]) -> int:
    """Return the column that names most nodes. Ties go by the columns' titles, and then by their order."""
    code_is_node = np.array([word in known for word in grid.words])

    def rank(c: int) -> tuple[int, bool, bool, int]:
        codes = grid.codes[:, c]
        return len(set(codes[code_is_node[codes]].tolist())), bool(codes[0]), c in titled_ids, -c

    return max(range(grid.n_columns), key=rank)


def _has_header(grid: Grid, id_column: int, known: set[str]) -> bool:
    top = grid.row(0)
    below = grid.codes[1:]
    first_id = top[id_column]
    recurs_below = (below == grid.codes[0]).any(axis=0)
    if is_number(first_id):
        return False
    if first_id in known:
        # A node may be called "id". Then the header's cell occurs again, in that node's own row.
        if recurs_below[id_column] and name_matches(first_id, NODE_ID_WORDS):
            return True
        texts = {c: cell for c, cell in enumerate(top[:20]) if c != id_column and not is_number(cell)}
        titled = [c for c, text in texts.items() if text.casefold() not in MISSING_VALUES]
        return len(below) > 1 and any(grid.numeric_share(below[:, c]) == 1 for c in titled)
    if not first_id or find_names(top, f"{NODE_ID_WORDS} {LABEL_WORDS}") or len(top) == 1:
        return True
    # A first node that has no edge is not known either, but its values are like those below it.
    return bool(2 * recurs_below.sum() < len(top) - 1)


def _with_implied_ids(
    grid: Grid, id_column: int, parsed: ParsedGraph, contents: str, log: ReadLog
) -> Grid | None:
    """Put a column of ids first, titled "id" in a header. Return None if ``id_column`` holds them already."""
    known = set(parsed.ids)
    numbers = node_numbers(known)
    if numbers is None:
        return None
    lowest, highest = int(numbers.min()), int(numbers.max())
    has_row_numbers = grid.n_columns > 1 and not grid.codes[0, 0] and grid.counts_up(grid.codes[1:, 0])
    if has_row_numbers and known <= set(grid.column(0)):
        return None
    if has_row_numbers:  # They count from 0 where the edges count from 1, or the reverse.
        grid = replace(grid, codes=grid.codes[:, 1:])
    n_header_rows = int(
        has_row_numbers or _has_header_without_ids(grid, highest - lowest + 1, parsed.keep_order)
    )
    lacks_ids = has_row_numbers or _holds_only_data(grid, id_column, contents)
    if not lacks_ids and _could_be_ids(grid.column(id_column)[n_header_rows:], known, grid.n_columns):
        return None
    fits_as_it_is = grid.n_rows - n_header_rows == highest - lowest + 1 and (np.diff(grid.lines) == 1).all()
    if grid.n_columns == 1 and not fits_as_it_is:
        grid = _with_blank_lines(grid, n_header_rows)

    n_rows = grid.n_rows - n_header_rows
    first = 1 if lowest == 1 or (lowest > 1 and highest == n_rows) else 0
    last = first + n_rows - 1
    numbering = _(
        "The node table has no ids, so its rows are nodes {first} to {last}. Line {line} is node {first}'s.",
        first=first,
        last=last,
        line=grid.lines[-n_rows],
    )
    if highest > last:
        raise ExplorerError(
            join_sentences(numbering, _("But the edges also name node {name}.", name=highest))
        )
    doubt = _(
        "No edge names a node after {name}. If the first line is a header, delete it. If the rows belong to "
        "other nodes, add a column of ids.",
        name=highest,
    )
    log.add(numbering, doubt if highest < last else "")
    ids = np.array(["id"] * n_header_rows + numbers_as_names(n_rows, first), dtype=object)
    id_codes = len(grid.words) + np.arange(len(ids))
    return replace(grid, codes=np.column_stack([id_codes, grid.codes]), words=np.append(grid.words, ids))


def _has_header_without_ids(grid: Grid, n_nodes: int, nodes_are_complete: bool) -> bool:
    """Return whether a table without ids starts with titles, or with pandas' column numbers.

    ``nodes_are_complete`` says that a matrix or an earlier table has listed even the nodes without edges.
    """
    top = grid.row(0)
    below = grid.codes[1:]
    has_spare_row = grid.n_rows > n_nodes
    if is_counting(top, starts=(0,)):
        # Above other zeros and ones, "0" and "0, 1" are values like the rest.
        has_bits = not {"0", "1"}.isdisjoint(grid.words[np.unique(below)])
        has_integers = all(word.lstrip("-").isdecimal() for word in grid.words[below[:1]].flat)
        return len(top) > 2 or (has_spare_row and (nodes_are_complete or not (has_bits and has_integers)))
    if grid.has_numbers(grid.codes[0]):
        return False
    is_unlike_the_rest = has_spare_row and not np.isin(grid.codes[0], below).any()
    return grid.has_numbers(below) or is_unlike_the_rest or bool(find_names(top, LABEL_WORDS))


def _holds_only_data(grid: Grid, id_column: int, contents: str) -> bool:
    """Return whether the names or the first column show that numbers which all differ are still no ids."""
    if grid.n_columns == 1:
        return bool(contents or find_names(grid.row(0), CLASS_WORDS))
    starts_with_measurements = grid.has_numbers(grid.codes[1:, 0]) and not grid.are_whole_numbers(
        grid.codes[1:, 0]
    )
    return id_column > 0 and (starts_with_measurements or contents == "features")


def _could_be_ids(cells: Array, known: set[str], n_columns: int) -> bool:
    distinct = set(cells)
    n_named = len(distinct & known)
    if len(distinct) < len(cells):
        # Ids with a few repeats are still ids, and will be refused for those repeats.
        return n_columns > 1 and 2 * n_named > len(cells)
    if not all(map(is_number, distinct)):
        return True
    lists_some_nodes = len(cells) < len(known) and n_named > 0
    return all(map(str.isdecimal, distinct)) and (lists_some_nodes or 2 * n_named > len(known))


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
