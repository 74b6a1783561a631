"""A matrix that is to be drawn, and the grid of cells that it is drawn on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gcn_core.figures.builder import (
    PlotlyDict,
)
from gcn_core.graphs.graph import Array


@dataclass(frozen=True, eq=False)
class Block:
    """One matrix of a `matrices_figure`.

    Attributes
    ----------
    values : array of shape (rows, columns)
    row_names
        The nodes of its rows, if its rows are nodes.
    sign
        The sign to its left, such as · or =.
    square
        Whether its columns are the same nodes as its rows.
    exact
        Whether numbers are written as fractions and roots where possible.
    sums
        The row sums and, optionally, the column sums, which are written in its margins.
    clicks
        What a click selects: a ``cell`` of Â, an ``entry`` of a matrix of features, or nothing.
    marked
        A row and a column to outline. With both, only their cell is outlined.
    colour_limit
        The value of the fullest colour, where several blocks share one scale.
    cross
        Whether to outline both the row and the column of the marked row's node.
    also
        Further settings that a click changes.
    edit
        If its cells can be edited: the description of the edited matrix that the browser sends back, and the
        index in that matrix of each row shown.
    wide
        Whether the cells of a square block may be wider than they are high, to give their numbers room.
    """

    title: str
    values: Array
    row_names: Sequence[str] = ()
    sign: str = ""
    square: bool = True
    exact: bool = True
    sums: tuple[Array, Array | None] | None = None
    clicks: str = ""
    marked: tuple[int | None, int | None] = (None, None)
    colour_limit: float | None = None
    cross: bool = False
    also: Mapping[str, str] = field(default_factory=dict)
    edit: tuple[PlotlyDict, Sequence[int]] | None = None
    wide: bool = False


@dataclass(frozen=True)
class CellGrid:
    """The top left corner of a matrix and the size of its cells, in pixels, with y growing downwards."""

    left: float
    top: float
    cell_width: float
    cell_height: float
    #: On a slide no type is smaller than this, and what would need smaller type is left out.
    min_font_size: float = field(default=0, kw_only=True)

    def column_centres(self, n_columns: int) -> Array:
        """Return the x coordinate of the middle of each column."""
        return self.left + self.cell_width * (np.arange(n_columns) + 0.5)

    def row_centres(self, n_rows: int) -> Array:
        """Return the y coordinate of the middle of each row."""
        return self.top + self.cell_height * (np.arange(n_rows) + 0.5)

    def heatmap_position(self) -> PlotlyDict:
        """Return the options that lay a Plotly heatmap on this grid."""
        return {
            "x0": self.left + self.cell_width / 2,
            "dx": self.cell_width,
            "y0": self.top + self.cell_height / 2,
            "dy": self.cell_height,
        }
