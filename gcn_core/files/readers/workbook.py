"""The sheets of an .xlsx file."""

import datetime
import io
import warnings
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid
from gcn_core.text.translation import _

_MAX_CELLS = 5_000_000


def read_sheets(data: bytes) -> dict[str, Grid]:
    """Each sheet that holds anything, by name."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        grids = {sheet.title: _grid(sheet) for sheet in book.worksheets}
    return {name: grid for name, grid in grids.items() if grid.codes.size}


def _grid(sheet: Any) -> Grid:
    sheet.reset_dimensions()  # the size that a sheet declares cannot be trusted
    rows, width = {}, 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        if row:
            rows[line], width = [_text(cell) for cell in row], max(width, len(row))
        if len(rows) * width > _MAX_CELLS or line > 2**20:
            raise ExplorerError(
                _(
                    "The sheet “{name}” is too large: the limit is {limit:,} cells.",
                    name=sheet.title,
                    limit=_MAX_CELLS,
                )
            )
    cells = np.array([row + [""] * (width - len(row)) for row in rows.values()], dtype=object)
    return Grid.of(cells.reshape(len(rows), width), np.array(list(rows), dtype=int))


def _text(cell: Any) -> str:
    """As the cell is shown: 7 in the format 000 is the id 007."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)
