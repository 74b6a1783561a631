"""A table with one node a row, joined to the edges."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.numeric_columns import split_columns
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.titles import notice_comments, without_title
from gcn_core.files.readers.totals import without_totals
from gcn_core.files.readers.vocabulary import CLASS, LABEL, MISSING, NODE_ID, column_index, find, numbered
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, ngettext


def join_node_table(parsed: ParsedGraph, grid: Grid, options: Options, log: ReadLog) -> ParsedGraph:
    """The table gives the node order. Nodes that only the edges name come last."""
    if not grid.codes.size:
        raise ExplorerError(_("The node table is empty."))
    log.node_preview_rows = grid.first_rows()
    notice_comments(grid, log)
    if not (parsed.own and grid.row(0)[0] == "Id"):
        grid = without_title(grid, lambda row: bool(find(row, "id", partly=False)), log)
        grid, parsed = without_totals(grid, log), replace(parsed, own=False)
    known = set(parsed.ids)
    if grid.codes.shape == (1, len(known)) and len(known) > 2:  # the labels, all on one line
        grid = replace(grid, codes=grid.codes.T, lines=np.repeat(grid.lines, len(known)))
    grid, column = _id_column(grid, known)
    if parsed.own:
        column = 0
    if options.node_id is None and not parsed.own and (numbers := _row_numbers(grid, column, parsed)):
        grid, column = _with_ids(grid, numbers), 0
        log.notices.append(
            _("The node table names no nodes, so its first row is node {name}'s, and so on.", name=numbers[0])
        )
    header = parsed.own or _has_header(grid, column, known)
    titles = grid.row(0) if header else [""] * grid.codes.shape[1]
    codes, lines = grid.codes[int(header) :], grid.lines[int(header) :]
    if header and not titles[-1] and codes[:, -1].all() and grid.counts(codes[:, 0]):
        titles = ["", *titles[:-1]]  # R and pandas print no name above their row numbers
    names = log.choices["node_id"] = numbered(titles)
    if options.node_id is not None:
        column = column_index(names, options.node_id)
    log.resolved_options["node_id"] = names[column]
    if options.node_id is None and column and titles[0] and not find([names[column]], NODE_ID):
        log.notices.append(
            _(
                "The node column “{name}” was read as the nodes' names ({control}).",
                name=names[column],
                control=option_hint("node_id"),
            )
        )
    if len(set(names)) < len(names):
        raise ExplorerError(_("Two columns of the node table have the same name."))
    index = _index(grid.words[codes[:, column]], lines, parsed, log)

    place = np.array([index[node] for node in parsed.ids], dtype=int)
    moved = sp.csr_array(
        (np.ones(len(place)), (place, np.arange(len(place)))), shape=(len(index), len(place))
    )
    columns = {}
    for name, values in parsed.columns.items():
        cells = np.full(len(index), "", dtype=object)
        cells[place] = values
        columns[name] = list(cells)
    row_numbers = header and not titles[0] and grid.counts(codes[:, 0])
    others = [c for c in range(int(row_numbers), len(names)) if c != column]
    body = replace(grid, codes=codes[:, others], lines=lines)
    # pandas' numbers name nothing.
    header = header and [names[c] for c in others] != list(map(str, range(len(others))))
    texts, measured = split_columns(body, [names[c] for c in others], len(index), header, options, log)
    return replace(
        parsed,
        ids=list(index),
        senders=place[parsed.senders],
        receivers=place[parsed.receivers],
        columns=columns | texts,
        measured={name: moved @ block for name, block in parsed.measured.items()} | measured,
        keep_order=True,
        headed=header,
    )


def _id_column(grid: Grid, known: set[str]) -> tuple[Grid, int]:
    """The column that names most nodes. One written as floats is mended if it then names more."""
    top = grid.row(0)
    named = find(top, NODE_ID)[:1]

    def matches(codes: Array) -> int:
        return len(set(codes[is_node[codes]].tolist()))

    is_node = np.array([word in known for word in grid.words])
    for c in {0, *named}:
        start = int(not is_number(top[c]))
        wider, whole = grid.whole(grid.codes[start:, c])
        if wider is not grid and len(known & set(wider.words[whole])) > matches(grid.codes[:, c]):
            grid = replace(wider, codes=grid.codes.copy())
            grid.codes[start:, c] = whole
            is_node = np.array([word in known for word in grid.words])
    return grid, max(range(len(top)), key=lambda c: (matches(grid.codes[:, c]), bool(top[c]), c in named, -c))


def _has_header(grid: Grid, column: int, known: set[str]) -> bool:
    top, below = grid.row(0), grid.codes[1:]
    recurs = (below == grid.codes[0]).any(axis=0)
    if top[column] in known or is_number(top[column]):
        worded = [
            c
            for c, cell in enumerate(top[:20])
            if c != column and cell.casefold() not in MISSING and not is_number(cell)
        ]
        above_numbers = len(below) > 1 and any(grid.numeric_share(below[:, c]) == 1 for c in worded)
        return bool(recurs[column] and find([top[column]], NODE_ID)) or (
            above_numbers and not is_number(top[column])
        )
    # A first node that has no edge is not known either, but its values are like those below it.
    is_named = not top[column] or find(top, f"{NODE_ID} {LABEL}")
    return bool(is_named) or 2 * recurs.sum() < len(top) - 1 or len(top) == 1


def _row_numbers(grid: Grid, column: int, parsed: ParsedGraph) -> list[str]:
    """The nodes that the rows stand for, if no column names them, as in a file of labels alone."""
    top = grid.row(0)
    if find(top, NODE_ID) or not all(name.isdecimal() and len(name) < 7 for name in parsed.ids):
        return []
    cells = grid.codes[int(_titled(grid, len(parsed.ids))) :, column]
    names = set(grid.words[cells])
    is_single = grid.codes.shape[1] == 1
    if len(names) == len(cells):
        if not all(map(is_number, names)) or all(map(str.isdecimal, names)):
            return []
    elif not is_single and 2 * len(names & set(parsed.ids)) > len(cells):
        return []
    numbers = sorted(map(int, parsed.ids))
    first = int(bool(numbers) and numbers[0] > 0 and numbers[-1] == len(cells))
    return (
        [str(first + i) for i in range(len(cells))]
        if numbers and numbers[-1] == first + len(cells) - 1
        else []
    )


def _titled(grid: Grid, nodes: int) -> bool:
    """Whether a table without names starts with its columns' names, or with the numbers that pandas gives."""
    top = grid.row(0)
    if (len(top) > 2 or len(grid.codes) == nodes + 1) and top == [str(i) for i in range(len(top))]:
        return True
    return not grid.numeric_share(grid.codes[0]) and (
        bool(grid.numeric_share(grid.codes[1:])) or bool(find(top, CLASS))
    )


def _with_ids(grid: Grid, ids: list[str]) -> Grid:
    cells = np.array(["id"] * (len(grid.codes) - len(ids)) + ids, dtype=object)
    codes = np.column_stack([len(grid.words) + np.arange(len(cells)), grid.codes])
    return replace(grid, codes=codes, words=np.concatenate([grid.words, cells]))


def _index(names: Array, lines: Array, parsed: ParsedGraph, log: ReadLog) -> dict[str, int]:
    if parsed.ids and set(names).isdisjoint(parsed.ids):
        raise ExplorerError(
            _(
                "The node table names none of the graph's nodes, such as “{name}”. "
                "If a column does, choose it ({control}). "
                "Rows without names need nodes numbered without gaps.",
                name=parsed.ids[0],
                control=option_hint("node_id"),
            )
        )
    index: dict[str, int] = {}
    for line, node in zip(lines, names, strict=True):
        if not node:
            raise ExplorerError(_("Line {line} of the node table has no id.", line=line))
        if node in index:
            raise ExplorerError(_("Line {line} of the node table repeats “{name}”.", line=line, name=node))
        index[node] = len(index)
    if absent := [node for node in parsed.ids if node not in index]:
        log.notices.append(
            ngettext(
                "The node table lacks {n:,} node: “{name}”.",
                "The node table lacks {n:,} nodes, such as “{name}”.",
                len(absent),
                name=absent[0],
            )
        )
        index |= {node: len(names) + i for i, node in enumerate(absent)}
    check_size(len(index))
    return index
