"""Read the sheets of an .xlsx file as grids."""

import datetime
import io
import warnings
import zipfile
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.nesting import check_xml_nesting
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.unpacking import check_unpacked_size
from gcn_core.text.translation import _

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
