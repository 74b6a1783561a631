"""A table with one node a row, joined to the edges."""

from dataclasses import replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import Log, Parsed
from gcn_core.files.readers.titles import without_title
from gcn_core.files.readers.vocabulary import MISSING, NODE_ID, choose, find
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _, ngettext


def join_node_table(parsed: Parsed, grid: Grid, options: Options, log: Log) -> Parsed:
    """The table gives the node order. Nodes that only the edges name come last."""
    if not grid.codes.size:
        raise ExplorerError(_("The node table is empty."))
    grid = without_title(grid, lambda row: bool(find(row, "id", partly=False)), log)
    known = set(parsed.ids)
    is_node = np.array([word in known for word in grid.words])
    top = grid.row(0)
    matches = [int(is_node[np.unique(column)].sum()) for column in grid.codes.T]
    named = find(top, NODE_ID)
    column = max(range(len(top)), key=lambda c: (matches[c], bool(top[c]), c in named[:1], -c))
    header = not (top[column] in known or is_number(top[column]))
    names = [cell if header and cell else f"column {c + 1}" for c, cell in enumerate(top)]
    if options.node_id is not None:
        column = choose(names, options.node_id)
    if known and not matches[column]:
        raise ExplorerError(
            _("The node table names none of the graph's nodes, such as “{name}”.", name=parsed.ids[0])
        )
    if len(set(names)) < len(names):
        raise ExplorerError(_("Two columns of the node table have the same name."))
    log.choices["node_id"], log.understood["node_id"] = names, names[column]

    codes, lines = grid.codes[int(header) :], grid.lines[int(header) :]
    index: dict[str, int] = {}
    for line, node in zip(lines, grid.words[codes[:, column]], strict=True):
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
        index |= {node: len(codes) + i for i, node in enumerate(absent)}
    check_size(len(index))
    place = np.array([index[node] for node in parsed.ids], dtype=int)

    columns, measured = {}, []
    for name, values in parsed.columns.items():
        moved = np.full(len(index), "", dtype=object)
        moved[place] = values
        columns[name] = list(moved)
    for c, name in enumerate(names):
        if c == column or (header and not top[c] and c == 0):  # or it is a column of row numbers
            continue
        cells, used = grid.words[codes[:, c]], grid.words[np.unique(codes[:, c])]
        filled = [word for word in used if word.casefold() not in MISSING]
        if filled and all(map(is_number, filled)) and name != "class" and not name.startswith("attribute:"):
            if absent or len(filled) < len(used):
                log.notices.append(_("The node column “{name}” has gaps, so it is no feature.", name=name))
            else:
                numbers = grid.numbers(codes[:, c], lines, options.decimal, 0.0, log)
                measured.append(name)
                if not all(word.isdecimal() for word in used):
                    cells = numbers.astype(str)
        elif (
            len(used) > 2 and len(filled) > sum(map(is_number, filled)) > len(filled) / 2 and ":" not in name
        ):
            log.notices.append(_("The node column “{name}” holds some text, so it is no feature.", name=name))
        columns[name] = [*map(str, cells), *[""] * len(absent)]
    return replace(
        parsed,
        ids=list(index),
        senders=place[parsed.senders],
        receivers=place[parsed.receivers],
        columns=columns,
        keep_order=True,
        measured=measured,
    )
