"""Join a table with one node a row to the graph that the edges gave."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, is_counting
from gcn_core.files.readers.implied_ids import with_implied_ids
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.numeric_columns import read_node_columns
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, with_new_ids
from gcn_core.files.readers.table_merging import merge_node_data, with_label_guess
from gcn_core.files.readers.titles import notice_comments, without_title
from gcn_core.files.readers.totals import without_totals
from gcn_core.files.readers.vocabulary import (
    LABEL_WORDS,
    MISSING_VALUES,
    NODE_ID_WORDS,
    column_index,
    column_names,
    find_names,
    name_matches,
)
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, ngettext


def join_node_tables(
    parsed: ParsedGraph, tables: list[tuple[Grid, str]], options: Options, log: ReadLog
) -> ParsedGraph:
    """Add the nodes and the columns of some node tables, each with the name of its file, to a graph.

    The first table gives the order of the nodes. Those that it lacks come last.
    """
    log.choices["node_id"] = []
    for number, (grid, filename) in enumerate(tables, 1):
        parsed = _join_node_table(parsed, grid, filename, number, options, log)
    if options.node_id is not None:
        column_index(log.choices["node_id"], options.node_id)  # This refuses a column that no table has.
    return parsed


def _join_node_table(
    parsed: ParsedGraph, grid: Grid, filename: str, number: int, options: Options, log: ReadLog
) -> ParsedGraph:
    if not grid.codes.size:
        raise ExplorerError(_("The node table is empty."))
    log.node_preview_rows = log.node_preview_rows or grid.preview_rows()
    notice_comments(grid, log)
    is_own_format = parsed.is_own_format and grid.row(0)[0] == "Id"
    if not is_own_format:
        grid = without_title(grid, _has_id_title, log)
        grid = without_totals(grid, log)
    chosen_id = (options.node_id or "").removeprefix("column ")
    if not chosen_id.isdecimal() and chosen_id.casefold() not in map(str.casefold, grid.row(0)):
        options = replace(options, node_id=None)  # It is a column of another table.
    grid, id_column, has_header = _find_layout(grid, parsed, options, log, is_own_format=is_own_format)

    body = grid.below_header() if has_header else grid
    titles = grid.row(0) if has_header else [""] * grid.n_columns
    if has_header and body.lacks_title_of_row_numbers(titles):
        titles = ["", *titles[:-1]]
    names = column_names(titles)
    id_column = _resolve_id_column(id_column, names, titles, options, log)
    if len(set(names)) < len(names):
        raise ExplorerError(_("Two columns of the node table have the same name."))
    position_of = _node_positions(body.words[body.codes[:, id_column]], body.lines, parsed, log)
    earlier_ids = parsed.ids
    parsed = _in_order(parsed, list(position_of))

    has_row_numbers = has_header and not titles[0] and body.counts_up(body.codes[:, 0])
    first_column = 1 if has_row_numbers else 0
    data_columns = [c for c in range(first_column, len(names)) if c != id_column]
    data_names = [names[c] for c in data_columns]
    # The numbers that pandas gives to columns are no names.
    has_column_names = has_header and not is_counting(data_names, starts=(0,))
    data = replace(body, codes=body.codes[:, data_columns])
    columns, feature_blocks = read_node_columns(
        data, data_names, len(position_of), options, log, has_column_names=has_column_names
    )
    table = replace(parsed, columns=columns, feature_blocks=feature_blocks, has_column_names=has_column_names)
    parsed = merge_node_data(parsed, with_label_guess(table, filename), number, log)
    parsed = replace(parsed, keep_order=True, is_own_format=is_own_format)
    if number == 1:
        return parsed
    if len(parsed.ids) > len(earlier_ids):
        log.notices.append(
            _(
                "Node table {number} adds nodes that the earlier ones lack. Their other features are 0.",
                number=number,
            )
        )
    return _in_order(parsed, list(dict.fromkeys([*earlier_ids, *parsed.ids])))


def _has_id_title(row: list[str]) -> bool:
    return bool(find_names(row, "id", partly=False))


def _find_layout(
    grid: Grid, parsed: ParsedGraph, options: Options, log: ReadLog, *, is_own_format: bool
) -> tuple[Grid, int, bool]:
    """Guess which column names the nodes, and whether there is a header.

    Return those two after the grid, which gets a column of ids if the table has none.
    """
    known_ids = set(parsed.ids)
    has_labels_on_one_line = grid.codes.shape == (1, len(known_ids)) and len(known_ids) > 2
    if has_labels_on_one_line:
        grid = replace(grid, codes=grid.codes.T, lines=np.repeat(grid.lines, len(known_ids)))
    titled_id_columns = find_names(grid.row(0), NODE_ID_WORDS)[:1]
    for c in {0, *titled_id_columns}:
        grid = _with_float_ids_as_integers(grid, c, known_ids)
    if is_own_format:
        return grid, 0, True

    id_column = _likeliest_id_column(grid, known_ids, titled_id_columns)
    numbered = with_implied_ids(grid, id_column, parsed, log) if options.node_id is None else None
    if numbered is not None:
        return numbered, 0, numbered.row(0)[0] == "id"
    return grid, id_column, _has_header(grid, id_column, known_ids)


def _with_float_ids_as_integers(grid: Grid, c: int, known_ids: set[str]) -> Grid:
    """Rewrite 2.0 as 2 in a column, if the column then names more of the graph's nodes."""
    first_row = 0 if is_number(grid.words[grid.codes[0, c]]) else 1
    rewritten, new_codes = grid.with_floats_as_integers(grid.codes[first_row:, c])
    if rewritten is grid:
        return grid
    n_named_before = len(known_ids.intersection(grid.words[grid.codes[:, c]]))
    n_named_after = len(known_ids.intersection(rewritten.words[new_codes]))
    if n_named_after <= n_named_before:
        return grid
    codes = grid.codes.copy()
    codes[first_row:, c] = new_codes
    return replace(rewritten, codes=codes)


def _likeliest_id_column(grid: Grid, known_ids: set[str], titled_id_columns: list[int]) -> int:
    """Return the column that names most nodes. Ties go by the columns' titles, and then by their order."""
    top = grid.row(0)
    code_is_node = np.array([word in known_ids for word in grid.words])

    def rank(c: int) -> tuple[int, bool, bool, int]:
        codes = grid.codes[:, c]
        n_nodes_named = len(set(codes[code_is_node[codes]].tolist()))
        return n_nodes_named, bool(top[c]), c in titled_id_columns, -c

    return max(range(grid.n_columns), key=rank)


def _resolve_id_column(
    guess: int, names: list[str], titles: list[str], options: Options, log: ReadLog
) -> int:
    """Return the chosen column of ids, or else the guess, with a notice if that may come as a surprise."""
    log.choices["node_id"] += [name for name in names if name not in log.choices["node_id"]]
    column = guess if options.node_id is None else column_index(names, options.node_id)
    log.resolved_options.setdefault("node_id", names[column])
    is_first_or_after_row_numbers = column == 0 or not titles[0]
    is_obvious = is_first_or_after_row_numbers or name_matches(names[column], NODE_ID_WORDS)
    if options.node_id is None and not is_obvious:
        log.notices.append(
            _(
                "The node column “{name}” was read as the nodes' names ({control}).",
                name=names[column],
                control=option_hint("node_id"),
            )
        )
    return column


def _has_header(grid: Grid, id_column: int, known_ids: set[str]) -> bool:
    top = grid.row(0)
    first_id = top[id_column]
    recurs_below = (grid.codes[1:] == grid.codes[0]).any(axis=0)
    if is_number(first_id):
        return False
    if first_id in known_ids:
        # A node may be called "id". Then the header's cell occurs again, in that node's own row.
        if recurs_below[id_column] and name_matches(first_id, NODE_ID_WORDS):
            return True
        return _has_title_above_numbers(grid, id_column)
    if not first_id or find_names(top, f"{NODE_ID_WORDS} {LABEL_WORDS}") or len(top) == 1:
        return True
    # A first node that has no edge is not known either, but its values are like those below it.
    return bool(2 * recurs_below.sum() < len(top) - 1)


def _has_title_above_numbers(grid: Grid, id_column: int) -> bool:
    below = grid.codes[1:]
    if len(below) <= 1:
        return False
    for c, cell in enumerate(grid.row(0)[:20]):
        is_word = cell.casefold() not in MISSING_VALUES and not is_number(cell)
        if c != id_column and is_word and grid.numeric_share(below[:, c]) == 1:
            return True
    return False


def _node_positions(table_ids: Array, lines: Array, parsed: ParsedGraph, log: ReadLog) -> dict[str, int]:
    """Number the table's nodes in order, and after them those that only the graph has."""
    if parsed.ids and set(table_ids).isdisjoint(parsed.ids):
        raise ExplorerError(
            _(
                "The node table names none of the graph's nodes, such as “{name}”. "
                "If a column does, choose it ({control}). "
                "Rows without names need nodes numbered without gaps.",
                name=parsed.ids[0],
                control=option_hint("node_id"),
            )
        )
    position_of: dict[str, int] = {}
    for line, node in zip(lines, table_ids, strict=True):
        if not node:
            raise ExplorerError(_("Line {line} of the node table has no id.", line=line))
        if node in position_of:
            raise ExplorerError(_("Line {line} of the node table repeats “{name}”.", line=line, name=node))
        position_of[node] = len(position_of)
    absent = [node for node in parsed.ids if node not in position_of]
    if absent:
        log.notices.append(
            ngettext(
                "The node table lacks {n:,} node: “{name}”.",
                "The node table lacks {n:,} nodes, such as “{name}”.",
                len(absent),
                name=absent[0],
            )
        )
        position_of |= {node: len(table_ids) + i for i, node in enumerate(absent)}
    check_size(len(position_of))
    return position_of


def _in_order(parsed: ParsedGraph, ids: list[str]) -> ParsedGraph:
    """Move the graph's edges and node data to a new list of nodes. A new node gets empty texts and zeros."""
    if ids == parsed.ids:
        return parsed
    n_old = len(parsed.ids)
    n_new = len(ids)
    position_of = {node: position for position, node in enumerate(ids)}
    new_positions = np.array([position_of[node] for node in parsed.ids], dtype=int)
    columns = {}
    for name, values in parsed.columns.items():
        cells = np.full(n_new, "", dtype=object)
        cells[new_positions] = values
        columns[name] = list(cells)
    move_rows = sp.csr_array((np.ones(n_old), (new_positions, np.arange(n_old))), shape=(n_new, n_old))
    feature_blocks = {name: move_rows @ block for name, block in parsed.feature_blocks.items()}
    split = None if parsed.split is None else move_rows @ parsed.split
    parsed = with_new_ids(parsed, ids, new_positions)
    return replace(parsed, columns=columns, feature_blocks=feature_blocks, split=split)
