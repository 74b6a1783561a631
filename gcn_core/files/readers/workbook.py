"""Read the sheets of an .xlsx file as grids, and choose those that hold the graph and its nodes."""

import datetime
import io
import warnings
import zipfile
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.nesting import check_xml_nesting
from gcn_core.files.readers.edge_list import starts_with_header
from gcn_core.files.readers.grid import Grid, filled_cells
from gcn_core.files.readers.matrix import has_matching_names
from gcn_core.files.readers.notices import notice_left_out, notice_other_candidates
from gcn_core.files.readers.options import NONE_CHOICE, Options, option_hint
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.files.readers.table_margins import without_title
from gcn_core.files.readers.unpacking import check_unpacked_size
from gcn_core.files.readers.vocabulary import (
    GRAPH_SHEET_WORDS,
    NODE_SHEET_NAME,
    matching_names,
    names_edge_ends,
)
from gcn_core.text.translation import _, unknown_choice_error

#: The limit for all the sheets together. An empty row before a filled one counts as one cell.
_MAX_CELLS = 5_000_000
#: Excel allows no more rows, and no longer number format.
_MAX_ROWS = 2**20
_MAX_FORMAT_LENGTH = 255


def read_sheets(data: bytes) -> dict[str, Grid]:
    """Return each sheet that holds anything, by its name."""
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            check_xml_nesting(archive.read(member))
    grids = {}
    cells_left = _MAX_CELLS
    with warnings.catch_warnings(action="ignore"):  # They are about styles, which are not read.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            grids[sheet.title], n_cells = _read_sheet(sheet, cells_left)
            cells_left -= n_cells
    sheets = {name: grid for name, grid in grids.items() if grid.codes.size}
    if not sheets:
        raise ExplorerError(_("This workbook is empty."))
    return sheets


def _read_sheet(sheet: Any, max_cells: int) -> tuple[Grid, int]:
    """Return the sheet's grid, and the number of cells that were read for it."""
    sheet.reset_dimensions()  # The size that a sheet declares cannot be trusted.
    rows_by_line = {}
    width = n_cells = n_characters = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if row:
            rows_by_line[line] = [_cell_text(cell) for cell in row]
            width = max(width, len(row))
            n_characters += sum(map(len, rows_by_line[line]))
            check_unpacked_size(n_characters)  # A long text is stored once, however many cells show it.
        n_empty_rows = line - len(rows_by_line)
        n_cells = len(rows_by_line) * width + n_empty_rows
        if n_cells > max_cells or line > _MAX_ROWS:
            raise ExplorerError(
                _(
                    "The sheet “{name}” is too large: the limit is {limit:,} cells in a workbook.",
                    name=sheet.title,
                    limit=_MAX_CELLS,
                )
            )
    return Grid.from_rows(rows_by_line.values(), np.array(list(rows_by_line), dtype=int)), n_cells


def _cell_text(cell: Any) -> str:
    """Return a cell as it is shown: the number 7 in the format 000 is the id 007."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        digits = str(int(value))
        number_format = cell.number_format[:_MAX_FORMAT_LENGTH]
        pads_with_zeros = set(number_format) == {"0"}
        return digits.zfill(len(number_format)) if pads_with_zeros else digits
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def choose_graph_sheet(sheets: dict[str, Grid], options: Options, log: ReadLog) -> tuple[str, Grid]:
    """Return the name of the chosen or the likeliest sheet of edges, and its rows that are not skipped."""
    log.choices["sheet"] = list(sheets)
    candidates = [options.sheet] if options.sheet else _likely_graph_sheets(sheets, options)
    notice_other_candidates(candidates, log)
    name = candidates[0]
    grid = _get_sheet(sheets, name)
    log.resolved_options["sheet"] = name
    return name, grid.take_rows(grid.lines > (options.skip_rows or 0))


def _likely_graph_sheets(sheets: dict[str, Grid], options: Options) -> list[str]:
    """Return the sheets that show the strongest sign of a graph that any sheet shows."""
    names = [name for name in sheets if name != options.node_sheet and not _is_node_sheet(name, sheets[name])]
    names = names or list(sheets)
    with_graph_header = [name for name in names if _has_graph_header(sheets[name])]
    with_graph_name = matching_names(names, GRAPH_SHEET_WORDS)
    with_two_columns = [name for name in names if sheets[name].n_columns > 1]
    with_shared_names = [name for name in with_two_columns if _first_columns_share_a_name(sheets[name])]
    return with_graph_header or with_graph_name or with_shared_names or with_two_columns or names


def choose_node_sheet(
    sheets: dict[str, Grid], options: Options, log: ReadLog, *, graph_sheet: str | None
) -> Grid | None:
    """Return the chosen or the likeliest sheet of nodes, or None if there is none.

    ``graph_sheet`` is None if the whole workbook was given as the node table. Then any sheet will do.
    """
    names = [name for name in sheets if name != graph_sheet]
    candidates = [name for name in names if _is_node_sheet(name, sheets[name])]
    if not candidates and graph_sheet is None:
        candidates = names
    guess = candidates[0] if candidates else NONE_CHOICE
    chosen = options.node_sheet or guess
    if len(sheets) > 1:
        log.choices["node_sheet"] = names
        log.resolved_options["node_sheet"] = chosen
    advice = _("A sheet can be the node table ({control}).", control=option_hint("node_sheet"))
    notice_left_out([name for name in names if name != chosen], log, advice)
    return None if chosen == NONE_CHOICE else _get_sheet(sheets, chosen)


def _get_sheet(sheets: dict[str, Grid], name: str) -> Grid:
    if name not in sheets:
        raise unknown_choice_error("sheet", name, sheets)
    return sheets[name]


def _is_node_sheet(name: str, grid: Grid) -> bool:
    return bool(NODE_SHEET_NAME.search(name)) and not _has_graph_header(grid)


def _has_graph_header(grid: Grid) -> bool:
    """Return whether the sheet starts, below any title, with the header of an edge list or of a matrix."""
    grid = without_title(grid, names_edge_ends, ReadLog())
    has_edge_header = starts_with_header(grid) and not grid.has_numbers(grid.codes[:1])
    return has_edge_header or has_matching_names(grid)


def _first_columns_share_a_name(grid: Grid) -> bool:
    return bool(np.isin(filled_cells(grid.codes[:, 0]), grid.codes[:, 1]).any())
