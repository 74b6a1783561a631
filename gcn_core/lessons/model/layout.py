"""Where each block stands in the Model page's figure. All lengths are in pixels, with y growing downwards."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from gcn_core.figures.builder import PAGE_WIDTH
from gcn_core.figures.matrix_blocks import CellGrid
from gcn_core.graphs.graph import Array
from gcn_core.lessons.model.stages import BLOCKS
from gcn_core.lessons.model.worked_model import MAX_NODES_WITH_NUMBERS

#: The forward pass runs along the top row. The weights and the gradients stand in the bottom row.
TOP_ROW = ("a", "x", "ax", "z0", "h", "ah", "z1", "p", "y", "losses")
BOTTOM_ROW = ("w0", "dw0", "dz0", "dh", "w1", "dw1", "dz1", "rate")
#: At the update, each block of new weights takes the place of a gradient that is no longer needed.
REPLACED_BLOCK = {"new0": "dz0", "new1": "dz1"}
_OLD_WEIGHTS = {"new0": "w0", "new1": "w1"}
#: The graph stands to the left of the bottom row.
GRAPH_WIDTH = 250
BOTTOM_ROW_LEFT = GRAPH_WIDTH + 8
BLOCK_GAP = 19
_HEADING_HEIGHT = 46
#: A character of a number is about this many times as wide as the type size.
_CHARACTER_WIDTH = 0.47
#: This much of a cell's width stays free, so that the numbers of neighbouring cells do not run together.
_CELL_PADDING = 7
_MIN_WIDTH_FOR_NUMBERS = 16
_MIN_HEIGHT_FOR_NUMBERS = 14
_MAX_CELL_HEIGHT = 30
#: A block gives up its numbers before their width would force them below the smaller of these type sizes.
_MIN_FONT_SIZE = 12
_MAX_FONT_SIZE = 17
#: A row of blocks is taller than this only where that lets the rows of all nodes hold numbers.
_ROW_HEIGHT = 132
_MAX_UNITS_WITH_NUMBERS = 8
#: Blocks give up their numbers in this order.
_FIRST_WITHOUT_NUMBERS = (
    "a", "ax", "x", "dz0", "z0", "dw0", "w0", "dh", "h", "ah", "dw1", "w1", "dz1", "z1", "p",
)  # fmt: skip


@dataclass(frozen=True)
class BlockGrid(CellGrid):
    """The cells of one block, with the indices in its matrix of the rows and columns that are drawn."""

    rows: Array
    columns: Array
    #: The type size of its numbers, or 0 if it shows none.
    font_size: float

    @property
    def right(self) -> float:
        """The x coordinate of its right edge."""
        return self.left + self.cell_width * len(self.columns)

    @property
    def bottom(self) -> float:
        """The y coordinate of its bottom edge."""
        return self.top + self.cell_height * len(self.rows)

    def outline(self, rows: Array | int, column: int | None) -> list[tuple[float, float]]:
        """Return a path around these rows of the matrix, in one column or in all.

        Rows that touch share a rectangle, and what is not drawn has none. Each rectangle ends in a NaN, which
        breaks the line.
        """
        columns = self.columns if column is None else column
        y_spans = self.top + self.cell_height * _runs(np.isin(self.rows, rows))
        x_spans = self.left + self.cell_width * _runs(np.isin(self.columns, columns))
        path = []
        for y0, y1 in y_spans:
            for x0, x1 in x_spans:
                path += [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0), (np.nan, np.nan)]
        return path


def _runs(mask: Array) -> Array:
    """Return the start and the end of each run of True.

    >>> _runs(np.array([True, True, False, True])).tolist()
    [[0, 2], [3, 4]]
    """
    changes = np.diff(mask, prepend=False, append=False)
    return np.flatnonzero(changes).reshape(-1, 2)


@dataclass(frozen=True)
class ModelLayout:
    """The grids of all blocks, and the heights at which the figure's lower parts begin."""

    grids: Mapping[str, BlockGrid]
    #: The graph and the bottom row's headings start here.
    lower_half_top: float
    #: The explanation of the selection starts here.
    footer_top: float

    @classmethod
    def of(
        cls, shown: Mapping[str, Array], text_lengths: Mapping[str, int], names_width: float
    ) -> "ModelLayout":
        """Lay out the two rows of blocks.

        Parameters
        ----------
        shown
            The indices that are drawn, as in `WorkedModel.shown`.
        text_lengths
            For each block, the number of characters in its longest number.
        names_width
            The room for the nodes' names, to the left of the top row.
        """
        n_nodes = len(shown["node"])
        bottom_height = _ROW_HEIGHT
        if len(shown["unit"]) <= _MAX_UNITS_WITH_NUMBERS and n_nodes <= MAX_NODES_WITH_NUMBERS:
            bottom_height = max(_ROW_HEIGHT, _MIN_HEIGHT_FOR_NUMBERS * n_nodes)
        top_height = min(_MAX_CELL_HEIGHT * n_nodes, bottom_height)
        lower_half_top = _HEADING_HEIGHT + top_height + 6
        bottom_row_top = lower_half_top + _HEADING_HEIGHT

        top_area = _Area(names_width, right=PAGE_WIDTH - 22, top=_HEADING_HEIGHT, height=top_height)
        bottom_area = _Area(BOTTOM_ROW_LEFT, right=PAGE_WIDTH - 10, top=bottom_row_top, height=bottom_height)
        grids = _lay_out_row(TOP_ROW, top_area, shown, text_lengths)
        grids |= _lay_out_row(BOTTOM_ROW, bottom_area, shown, text_lengths)
        for block, replaced_block in REPLACED_BLOCK.items():
            weights = grids[_OLD_WEIGHTS[block]]
            replaced = grids[replaced_block]
            font_size = min(weights.font_size, replaced.font_size)
            grids[block] = replace(
                weights, left=replaced.left, cell_width=replaced.cell_width, font_size=font_size
            )
        return cls(grids, lower_half_top, footer_top=bottom_row_top + bottom_height + 4)


@dataclass(frozen=True)
class _Area:
    left: float
    right: float
    top: float
    height: float


def _lay_out_row(
    blocks: tuple[str, ...], area: _Area, shown: Mapping[str, Array], text_lengths: Mapping[str, int]
) -> dict[str, BlockGrid]:
    """Fill the area's width with the blocks, of which as many show their numbers as there is room for."""
    rows = {block: shown[BLOCKS[block].rows] for block in blocks}
    columns = {block: shown[BLOCKS[block].columns] for block in blocks}
    cell_heights = {block: min(_MAX_CELL_HEIGHT, area.height / len(rows[block])) for block in blocks}
    with_numbers = {block for block in blocks if cell_heights[block] >= _MIN_HEIGHT_FOR_NUMBERS}

    def wanted_width(block: str) -> float:
        n_columns = len(columns[block])
        heading_width = 30 if BLOCKS[block].columns == "one" else 48
        if block in with_numbers:
            text_width = _MIN_FONT_SIZE * _CHARACTER_WIDTH * text_lengths[block]
            return max(heading_width, n_columns * max(_MIN_WIDTH_FOR_NUMBERS, text_width + _CELL_PADDING))
        return min(max(12 * n_columns, heading_width), 90)

    usable_width = area.right - area.left - BLOCK_GAP * (len(blocks) - 1)
    for block in _FIRST_WITHOUT_NUMBERS:
        if sum(map(wanted_width, blocks)) > usable_width:
            with_numbers.discard(block)
    scale = usable_width / sum(map(wanted_width, blocks))

    grids = {}
    left = area.left
    for block in blocks:
        cell_width = scale * wanted_width(block) / len(columns[block])
        cell_height = cell_heights[block]
        font_size = 0.0
        if block in with_numbers:
            size_to_fit_width = (cell_width - _CELL_PADDING) / (_CHARACTER_WIDTH * text_lengths[block])
            font_size = round(min(_MAX_FONT_SIZE, 0.85 * cell_height, size_to_fit_width), 1)
        grids[block] = BlockGrid(
            left, area.top, cell_width, cell_height, rows[block], columns[block], font_size
        )
        left = grids[block].right + BLOCK_GAP
    return grids
