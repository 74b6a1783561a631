"""Shares a part of a slide among rows of figures and their captions."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gcn_core.export.slides.boxes import GAP, GUTTER, Box
from gcn_core.export.slides.figure_fit import MAX_ZOOM
from gcn_core.export.slides.plan import SlideFigure
from gcn_core.export.slides.text_rows import text_height
from gcn_core.text.metrics import text_width
from gcn_core.text.prose import Prose

#: How many zooms are considered, each 1% smaller than the one before.
_ZOOM_STEPS = 255
#: A figure that is favoured counts as this much wider and higher than it is.
_FAVOUR = 1.45
#: Of an animation's captions, this many of the longest are measured.
_MEASURED_CAPTIONS = 3

_Row = Sequence[SlideFigure]
#: A figure, followed by its caption if it has one.
_Cell = list[Box]


@dataclass(frozen=True)
class FigureGrid:
    """Rows of figures above their captions. All get room for one zoom, and then a share of what is left."""

    rows: Sequence[_Row]
    left: float
    width: float
    caption_size: float
    #: The figures that get more than their share, at the others' expense.
    favoured: Collection[SlideFigure] = ()

    def largest_zoom(self, room: float) -> float:
        """Return the largest zoom at which the grid is no higher than ``room``, or 0 if there is none."""
        by_width = [self._width_without_gutters(row) / sum(map(self._width_of, row)) for row in self.rows]
        zooms = [min(MAX_ZOOM, *by_width) * 0.99**step for step in range(_ZOOM_STEPS)]
        first_that_fits = bisect_left(zooms, True, key=lambda zoom: self._height(zoom) <= room)
        return zooms[first_that_fits] if first_that_fits < len(zooms) else 0

    def place(self, top: float, room: float) -> tuple[list[list[_Cell]], float]:
        """Fit the figures into this height. Return each row's cells, and where the next box goes."""
        zoom = self.largest_zoom(room)
        spare = room - self._height(zoom)
        total = sum(map(self._designed_height, self.rows))
        rows = []
        y = top
        for row in self.rows:
            height = self._figure_height(row, zoom) + spare * self._designed_height(row) / total
            rows.append(self._place_row(row, y, height, self._column_widths(row, zoom)))
            y = max(box.y + box.height for cell in rows[-1] for box in cell) + GAP
        # A third of the height that the figures do not use goes above them.
        shift = max(0, top + room + GAP - y) / 3
        return [[[box.moved_down(shift) for box in cell] for cell in row] for row in rows], y + shift

    def _place_row(self, row: _Row, y: float, height: float, widths: Sequence[float]) -> list[_Cell]:
        all_placed = [figure.fitter.place(width, height) for figure, width in zip(row, widths, strict=True)]
        tallest = max(placed.height for placed in all_placed)
        x = self.left
        cells = []
        for figure, placed, width in zip(row, all_placed, widths, strict=True):
            corner = x + (width - placed.width) / 2, y + (tallest - placed.height) / 2
            size = placed.width, placed.height
            cell = [
                Box("figure", *corner, *size, figure=figure, placed=placed, column_x=x, column_width=width)
            ]
            caption_height = self._caption_height(figure, width)
            if caption_height:
                rectangle = x, y + tallest + GAP / 2, width, caption_height
                cell.append(
                    Box("caption", *rectangle, Prose.plain(figure.caption), self.caption_size, figure)
                )
            cells.append(cell)
            x += width + GUTTER
        return cells

    def _height(self, zoom: float) -> float:
        height = GAP * (len(self.rows) - 1.0)
        for row in self.rows:
            caption_height = max(map(self._caption_height, row, self._column_widths(row, zoom)))
            caption_gap = GAP / 2 if caption_height else 0
            height += self._figure_height(row, zoom) + caption_height + caption_gap
        return height

    def _designed_height(self, row: _Row) -> float:
        has_rivals = len(self.rows) > 1 and any(figure in self.favoured for figure in row)
        return max(figure.fitter.height for figure in row) * (_FAVOUR if has_rivals else 1)

    def _figure_height(self, row: _Row, zoom: float) -> float:
        return zoom * self._designed_height(row) + max(figure.fitter.reserved_height for figure in row)

    def _width_of(self, figure: SlideFigure) -> float:
        return figure.fitter.width * (_FAVOUR if figure in self.favoured else 1)

    def _width_without_gutters(self, row: _Row) -> float:
        return self.width - GUTTER * (len(row) - 1)

    def _column_widths(self, row: _Row, zoom: float) -> list[float]:
        """Return each figure's column. The spare width goes mostly to wide figures and to long captions."""
        widths = [zoom * self._width_of(figure) for figure in row]
        spare = self._width_without_gutters(row) - sum(widths)
        needs = [self._width_of(figure) / 5 + text_width(figure.caption) for figure in row]
        return [width + spare * need / sum(needs) for width, need in zip(widths, needs, strict=True)]

    def _caption_height(self, figure: SlideFigure, width: float) -> float:
        """Return the height of the figure's longest caption, in any frame."""
        longest = sorted(figure.captions, key=text_width)[-_MEASURED_CAPTIONS:]
        ems = int(width / self.caption_size * 4) / 4
        return self.caption_size * max(text_height(Prose.plain(caption), ems) for caption in longest)
