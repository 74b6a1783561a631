"""Writes the numbers of a matrix as precisely as its cells have room for. Lengths are in pixels."""

import numpy as np

from gcn_core.figures.fitting.cells import CELL_PADDING
from gcn_core.figures.fitting.measure import label_width
from gcn_core.figures.matrix_blocks import Block, CellGrid
from gcn_core.graphs.graph import Array
from gcn_core.text.notation import format_decimal, format_exact

#: Numbers are written in cells of at least this width and height. Smaller cells show them on hover.
_MIN_WIDTH_FOR_NUMBER = 23
_MIN_HEIGHT_FOR_NUMBER = 11
#: A single digit needs less width.
_MIN_WIDTH_FOR_DIGIT = 20
#: Narrower cells write 0.5 as .5.
_MIN_WIDTH_FOR_LEADING_ZERO = 32
#: The largest type of a cell's number, and of a sum in the margin.
_MAX_NUMBER_SIZE = 20
_MAX_SUM_SIZE = 16


def cell_texts(block: Block, grid: CellGrid) -> tuple[list[str], float]:
    """Return each cell's number, row by row, and the size of their type. Small cells have none."""
    if grid.cell_height < max(grid.min_font_size, _MIN_HEIGHT_FOR_NUMBER):
        return [], 0
    if grid.min_font_size:
        return _measured_numbers(block, block.values, grid, grid.cell_width)
    holds_only_digits = np.isin(block.values, range(10)).all()
    if grid.cell_width < (_MIN_WIDTH_FOR_DIGIT if holds_only_digits else _MIN_WIDTH_FOR_NUMBER):
        return [], 0
    texts = [_format_cell(block, value, grid.cell_width) for value in block.values.ravel().tolist()]
    by_width = min(0.42 * grid.cell_width + 3, 1.5 * grid.cell_width / max(map(len, texts)))
    return texts, round(min(_MAX_NUMBER_SIZE, 0.8 * grid.cell_height, by_width), 1)


def sum_texts(block: Block, sums: Array, grid: CellGrid, width: float) -> tuple[list[str], float]:
    """Return the sums as texts of at most this width, or none, and the size of their type."""
    if grid.min_font_size:
        texts, font_size = _measured_numbers(block, sums, grid, width)
        return texts, max(grid.min_font_size, min(_MAX_SUM_SIZE, font_size))
    if grid.cell_width < _MIN_WIDTH_FOR_NUMBER:
        return [], 0
    texts = [_format_cell(block, value, grid.cell_width) for value in sums.tolist()]
    # No line separates these numbers, so a gap must be left for when a talk enlarges them.
    longest = max(map(len, texts), default=1)
    return texts, min(_MAX_SUM_SIZE, 0.36 * grid.cell_width + 3, 1.33 * grid.cell_width / longest)


def number_spellings(block: Block, value: float) -> list[str]:
    """Return a number in full, rounded to two digits, and that without its leading zero."""
    if block.exact:
        full = format_exact(value)
    else:
        full = format_decimal(round(value, 2) if abs(value) >= 0.01 else value, digits=3)
    full, rounded = (_marked_as_rounded(text, value) for text in (full, format_decimal(value, digits=2)))
    rounded = min(full, rounded, key=len)
    return [full, rounded, _without_leading_zero(rounded, value)]


def _marked_as_rounded(text: str, value: float) -> str:
    if text.lstrip("−").isdecimal() and abs(value) < 10 and abs(value - round(value)) > 1e-9:
        return f"{text}.0"  # A bare digit would pass for an exact value.
    return text


def _without_leading_zero(text: str, value: float) -> str:
    return text.replace("0.", ".", 1) if abs(value) < 1 else text


def _format_cell(block: Block, value: float, cell_width: float) -> str:
    """Write a number as precisely as its cell has room for."""
    text, rounded, _shortest = number_spellings(block, value)
    # The longest text sets the type size of all, so a long one is rounded further.
    if len(text) > min(cell_width / 5.6, max(5, cell_width / 8)):
        text = rounded
    return _without_leading_zero(text, value) if cell_width < _MIN_WIDTH_FOR_LEADING_ZERO else text


def _measured_numbers(block: Block, values: Array, grid: CellGrid, width: float) -> tuple[list[str], float]:
    """Return the most precise texts that fit this width on a slide, or none, and the size of their type."""
    for texts in zip(*(number_spellings(block, value) for value in values.ravel().tolist()), strict=True):
        ems = max(map(label_width, texts))
        if min(width / (ems + CELL_PADDING), grid.cell_height) >= grid.min_font_size:
            roomy_size = min(_MAX_NUMBER_SIZE, 0.7 * grid.cell_height, width / (ems + 2 * CELL_PADDING))
            return list(texts), max(grid.min_font_size, roomy_size)
    return [], 0
