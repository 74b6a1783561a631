"""Node tables that a split has been saved as: a file of indices or a mask for each role, or a table each."""

from dataclasses import replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.parsed import ParsedGraph
from gcn_core.files.readers.stored_splits import role_named_by
from gcn_core.files.readers.vocabulary import NODE_ID_WORDS, find_names
from gcn_core.text.translation import _


def _stem(filename: str) -> str:
    return filename.partition(".")[0]


def lists_nodes_of_a_role(grid: Grid, filename: str) -> bool:
    """Tell a file such as "train_idx.csv" from a mask, in which values repeat."""
    return (
        grid.n_columns == 1
        and bool(role_named_by(_stem(filename)))
        and len(set(grid.column(0))) == grid.n_rows
    )


def with_role(parsed: ParsedGraph, grid: Grid, filename: str) -> ParsedGraph:
    """Add a mask, named like the file, of the nodes that it lists. Its first line may be a header."""
    listed = grid.with_floats_as_integers(0, first_row=0).column(0)
    known = set(parsed.ids)
    for line, node in zip(grid.lines[1:], listed[1:], strict=True):
        if node not in known:
            raise ExplorerError(
                _("Line {line} of “{file}” names no node: “{name}”.", line=line, file=filename, name=node)
            )
    selected = set(listed)
    mask = ["1" if node in selected else "" for node in parsed.ids]
    return replace(parsed, columns=parsed.columns | {_stem(filename): mask})


def with_title_of_split(grid: Grid, filename: str) -> Grid:
    """Give the single column of a file such as "train_mask.npy" or "split.csv" that name as its title."""
    name = _stem(filename)
    if grid.n_columns != 1 or not (role_named_by(name) or name == "split"):
        return grid
    cells = grid.column(0)
    has_title = (
        cells[0] not in cells[1:]
        and not is_number(cells[0])
        and grid.n_rows > 1
        and not role_named_by(cells[0])
    )
    first_row = int(has_title)
    return Grid.from_rows(
        [[name], *cells[first_row:, None]], np.append(grid.lines[first_row] - 1, grid.lines[first_row:])
    )


def stack_parts(tables: list[tuple[Grid, str]]) -> list[tuple[Grid, str]]:
    """Join successive tables that have the same header and other nodes, as train.csv and test.csv do."""
    stacked = tables[:1]
    for grid, filename in tables[1:]:
        above = stacked[-1][0]
        has_same_header = grid.codes.size and above.codes.size and grid.row(0) == above.row(0)
        id_columns = find_names(grid.row(0), NODE_ID_WORDS) if has_same_header else []
        if id_columns and set(grid.column(id_columns[0])[1:]).isdisjoint(above.column(id_columns[0])):
            cells = np.vstack([above.words[above.codes], grid.words[grid.codes[1:]]])
            stacked[-1] = (Grid.from_cells(cells, np.append(above.lines, grid.lines[1:])), "")
        else:
            stacked.append((grid, filename))
    return stacked
