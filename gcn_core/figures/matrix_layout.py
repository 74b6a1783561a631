"""Places a row of matrices in a figure. Lengths are in pixels, unless they are said to be in cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gcn_core.figures.fitting.cells import CELL_PADDING
from gcn_core.figures.fitting.measure import label_width
from gcn_core.figures.matrix_blocks import Block, CellGrid
from gcn_core.figures.matrix_numbers import number_spellings
from gcn_core.graphs.graph import Array

#: Columns are widened into spare room until they reach this width.
_ROOMY_CELL = 46
_MAX_CELL = 78
#: Columns are widened by at most this factor, or by the second one in a figure that has a ``wide`` block.
_MAX_STRETCH = 1.5
_MAX_WIDE_STRETCH = 2.2
#: The top margin holds the titles and the columns' names.
_TOP_MARGIN = 52
_BOTTOM_MARGIN = 6
_RIGHT_MARGIN = 8
#: The gap between two matrices holds a sign, which is one character or a longer one such as σ→.
_GAP = 34
_GAP_FOR_LONG_SIGN = 42
#: On a slide, the columns of a matrix without numbers may shrink to this share of their width.
_COLOUR_ONLY_WIDTH = 0.6
#: Where there is room, columns are this much wider than their numbers need, so that the type can grow.
_ROOMY_NUMBERS = 1.3


class RowLayout(NamedTuple):
    """The positions of a row of blocks, and the measures that they share."""

    grids: list[CellGrid]
    height: int
    #: The y coordinate of the signs.
    middle: float
    gap: int
    #: The room to the right of a block for its row sums.
    sums_width: float
    blank_width: float


def lay_out_blocks(blocks: Sequence[Block], names_width: int, width: float, max_height: int) -> RowLayout:
    """Find the largest cells with which all blocks fit, and centre the blocks in the figure."""
    # These measures are in cells. A narrow matrix beside a tall one gets wider columns, so that it shows.
    n_rows = max(1, *(len(block.values) for block in blocks))
    block_widths = [max(block.values.shape[1], n_rows / 5) for block in blocks]
    sums_width = max(0.95, n_rows / 9)
    margin_widths = [0.0 if block.sums is None else sums_width for block in blocks]
    has_column_sums = any(block.sums is not None and block.sums[1] is not None for block in blocks)
    total_height = n_rows + sums_width * 0.75 if has_column_sums else n_rows

    gap = _GAP_FOR_LONG_SIGN if any(len(block.sign) > 1 for block in blocks) else _GAP
    usable_width = width - names_width - _RIGHT_MARGIN - gap * (len(blocks) - 1)
    usable_height = max_height - _TOP_MARGIN - _BOTTOM_MARGIN
    total_width = sum(block_widths) + sum(margin_widths)
    cell = min(usable_width / total_width, usable_height / total_height, _MAX_CELL)

    # Where the height sets the cells' size, columns that are not nodes take some of the width that is left.
    stretchable = [number for number, block in enumerate(blocks) if block.wide or not block.square]
    if stretchable:
        spare = usable_width / cell - sum(block_widths) - sum(margin_widths)
        stretch_to_fill = 1 + spare / sum(block_widths[number] for number in stretchable)
        max_stretch = _MAX_WIDE_STRETCH if any(block.wide for block in blocks) else _MAX_STRETCH
        stretch = max(1, min(max_stretch, _ROOMY_CELL / cell, stretch_to_fill))
        for number in stretchable:
            block_widths[number] *= stretch

    blank_width = usable_width - cell * (sum(block_widths) + sum(margin_widths))
    left = names_width + blank_width / 2
    grids = []
    for block, block_width, margin_width in zip(blocks, block_widths, margin_widths, strict=True):
        rows, columns = block.values.shape
        top = _TOP_MARGIN + cell * (n_rows - rows) / 2
        grids.append(CellGrid(left, top, cell * block_width / max(columns, 1), cell))
        left += cell * (block_width + margin_width) + gap
    return RowLayout(
        grids,
        height=round(_TOP_MARGIN + _BOTTOM_MARGIN + cell * total_height),
        middle=_TOP_MARGIN + cell * n_rows / 2,
        gap=gap,
        sums_width=cell * sums_width,
        blank_width=blank_width,
    )


def with_room_for_numbers(
    layout: RowLayout, blocks: Sequence[Block], names_width: int, font_size: float
) -> RowLayout:
    """Share the width out anew, so that as many blocks as possible hold their numbers at this size."""
    grids = layout.grids
    n_columns = np.array([block.values.shape[1] for block in blocks])
    has_sums = np.array([block.sums is not None for block in blocks])
    # The last entry stands for the margins that hold sums.
    counts = np.append(n_columns, has_sums.sum())
    widths = np.array([*(grid.cell_width for grid in grids), layout.sums_width])
    room = counts @ widths + layout.blank_width
    if grids[0].cell_height >= font_size:
        widths = _share_width(counts, widths, room, [font_size * ems for ems in _number_widths(blocks)])

    blank_width = room - counts @ widths
    left = names_width + blank_width / 2
    new_grids = []
    for grid, width, count, with_sums in zip(grids, widths.tolist(), n_columns, has_sums, strict=False):
        new_grids.append(replace(grid, left=float(left), cell_width=width, min_font_size=font_size))
        left += count * width + with_sums * widths[-1] + layout.gap
    return layout._replace(grids=new_grids, sums_width=float(widths[-1]), blank_width=float(blank_width))


def _number_widths(blocks: Sequence[Block]) -> list[Array]:
    """Return the ems that a column of each block needs, and last one of sums, from most precise to least."""

    def needed(block: Block, values: Array) -> list[float]:
        spellings = [number_spellings(block, value) for value in np.unique(values).tolist()] or [[""] * 3]
        return [max(map(label_width, texts)) + 2 * CELL_PADDING for texts in zip(*spellings, strict=True)]

    by_block = []
    sums = [[0.0] * 3]
    for block in blocks:
        row_sums, column_sums = block.sums or (None, None)
        values = block.values if column_sums is None else np.append(block.values, column_sums)
        by_block.append(needed(block, values))
        if row_sums is not None:
            sums.append(needed(block, row_sums))
    widths = np.array([*by_block, np.max(sums, axis=0)])
    widths[:, -1] -= 0.9 * CELL_PADDING  # At the least precise, the numbers also stand closest.
    return list(widths.T)


def _share_width(counts: Array, widths: Array, room: float, needs: Sequence[Array]) -> Array:
    """Return the width of each group's columns: what the first of the needs that fits asks, or more.

    If none fits, the groups with the most columns give up their numbers first, and become narrow.
    """
    options = list(needs)
    for group in np.argsort(-counts[:-1], kind="stable")[:-1]:
        options.append(options[-1].copy())
        options[-1][group] = _COLOUR_ONLY_WIDTH * widths[group]
    for needed in options:
        if counts @ needed <= room:
            wanted = np.maximum(_ROOMY_NUMBERS * needed, widths)
            extra = counts @ (wanted - needed)
            return needed + (wanted - needed) * min(1, (room - counts @ needed) / (extra or 1))
    return widths
