"""The sheets of an .xlsx file."""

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

#: In all the sheets together. An empty row before a filled one counts as one cell.
_MAX_CELLS = 5_000_000
#: Excel allows no longer number format.
_LONGEST_FORMAT = 255


def read_sheets(data: bytes) -> dict[str, Grid]:
    """Each sheet that holds anything, by name."""
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            check_xml_nesting(archive.read(member))
    grids, cells_left = {}, _MAX_CELLS
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            grids[sheet.title], cells = _grid(sheet, cells_left)
            cells_left -= cells
    return {name: grid for name, grid in grids.items() if grid.codes.size}


def _grid(sheet: Any, max_cells: int) -> tuple[Grid, int]:
    """The sheet's grid, and the number of cells that were read for it."""
    sheet.reset_dimensions()  # the size that a sheet declares cannot be trusted
    rows, width, count, characters = {}, 0, 0, 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if row:
            rows[line], width = [_text(cell) for cell in row], max(width, len(row))
            characters += sum(map(len, rows[line]))
            check_unpacked_size(characters)  # A long text is stored once, however many cells show it.
        count = len(rows) * width + line - len(rows)
        if count > max_cells or line > 2**20:
            raise ExplorerError(
                _(
                    "The sheet “{name}” is too large: the limit is {limit:,} cells in a workbook.",
                    name=sheet.title,
                    limit=_MAX_CELLS,
                )
            )
    cells = np.array([row + [""] * (width - len(row)) for row in rows.values()], dtype=object)
    return Grid.of(cells.reshape(len(rows), width), np.array(list(rows), dtype=int)), count


def _text(cell: Any) -> str:
    """As the cell is shown: 7 in the format 000 is the id 007."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        number_format = cell.number_format[:_LONGEST_FORMAT]
        return str(int(value)).zfill(len(number_format) if set(number_format) == {"0"} else 0)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)
