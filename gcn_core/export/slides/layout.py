"""Where everything stands on a slide. The figures get the room that the text leaves."""

from bisect import bisect_left
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from gcn_core.export.line_breaks import wrap_lines
from gcn_core.export.slides.boxes import (
    BOTTOM,
    CONTENT_WIDTH,
    FONT_SIZES,
    HEIGHT,
    LEFT,
    TITLE_HEIGHT,
    TOP,
    WIDTH,
    Box,
    Layout,
)
from gcn_core.export.slides.plan import Slide, SlideFigure
from gcn_core.export.tasks import COMPUTING_SHARE, ExportProgress
from gcn_core.export.typesetting import Formula, typeset
from gcn_core.text.notation import width_in_ems
from gcn_core.text.translation import _

#: A line's height, in units of the size of its type.
_LINE_HEIGHT = 1.22
#: How much wider bold type is.
_BOLD_WIDTH = 1.07
#: The room between boxes: one under another, and side by side.
_GAP = 10
_GUTTER = 24
#: The width of the column of text beside the figures.
_SIDE_WIDTH = 370
#: The most lines of text that may stand above the figures.
_MAX_LINES_ABOVE = 3
#: How much larger the type is on a slide without figures.
_TEXT_ONLY_SCALE = 1.35
#: The text shrinks until the figures have this share of their size on screen.
_WANTED_ZOOM = 0.95
_MAX_ZOOM = 1.6
#: How many zooms are considered, each 1% smaller than the one before.
_ZOOM_STEPS = 255

_Row = Sequence[SlideFigure]


def lay_out_slides(
    slides: Sequence[Slide], any_frame: bool = False
) -> Generator[ExportProgress, None, list[Layout]]:
    """Lay out each slide as part of an export, with a notice for each that is crowded."""
    layouts = []
    for slide in slides:
        layout = lay_out(slide, any_frame)
        layouts.append(layout)
        notice = ""
        if layout.is_crowded:
            notice = _(
                "“{title}” has so much text that its type or figures are small. Split it in two.",
                title=slide.title,
            )
        yield ExportProgress(COMPUTING_SHARE, _("Laying out the slides"), notice)
    return layouts


def lay_out(slide: Slide, any_frame: bool = False) -> Layout:
    """Place a slide's text and figures. With ``any_frame``, a caption has room for every frame's text."""
    if slide.is_title_page:
        return Layout(_title_box(slide.title, top=200, height=280, font_size=56))
    title = None
    top = TOP
    if slide.title:
        title = _title_box(slide.title, TOP, TITLE_HEIGHT, FONT_SIZES["title"])
        top += TITLE_HEIGHT + _GAP
    texts = _without_empty(text=slide.text, question=slide.question, answer=slide.answer)
    if not slide.rows:
        texts |= _without_empty(remarks=slide.remarks)
        return Layout(title, above=_text_column(texts, top + _GAP, CONTENT_WIDTH, _TEXT_ONLY_SCALE))

    # A few lines go above the figures. Prose goes beside them instead, if they are larger that way.
    formula = typeset(slide.formula) if slide.formula else None
    n_lines = sum(len(wrap_lines(text, CONTENT_WIDTH / FONT_SIZES[role])) for role, text in texts.items())
    is_short = n_lines <= _MAX_LINES_ABOVE
    candidates = []
    if is_short:
        candidates.append(_fit_figures(slide, texts, formula, LEFT, top, any_frame))
    if slide.text or not is_short:
        figures = _fit_figures(slide, {}, formula, LEFT + _SIDE_WIDTH + _GUTTER, top, any_frame)
        candidates.append(replace(figures, side=_text_column(texts, top, _SIDE_WIDTH, scale=1)))
    best = max(candidates, key=lambda layout: layout.zoom)
    return replace(best, title=title)


def _without_empty(**texts: str) -> dict[str, str]:
    return {role: text for role, text in texts.items() if text}


def _fit_figures(
    slide: Slide, texts: Mapping[str, str], formula: Formula | None, left: float, top: float, any_frame: bool
) -> Layout:
    """Place the figures between these texts and the remarks. The type shrinks until they are large enough."""
    width = WIDTH - LEFT - left
    for scale in _shrinking(1):
        above = _stack_texts(texts, left, top, width, scale)
        y = _next_top(above, top)
        if formula:
            above.append(_formula_box(formula, left, y, width, scale))
            y += above[-1].height + _GAP
        room = BOTTOM - y
        if slide.remarks:
            room -= _text_height(slide.remarks, width, scale * FONT_SIZES["remarks"]) + _GAP
        grid = _FigureGrid(slide.rows, left, width, scale * FONT_SIZES["caption"], any_frame)
        zoom = grid.largest_zoom(room)
        # The smaller the type has become, the less is asked for the figures.
        if zoom >= min(grid.max_zoom, _WANTED_ZOOM * scale**3):
            break

    # A third of the spare height goes above the figures.
    y += max(0, room - grid.height(zoom)) / 3
    rows, y = grid.place(y, zoom)
    below = _stack_texts(_without_empty(remarks=slide.remarks), left, y, width, scale)
    return Layout(title=None, above=above, rows=rows, below=below)


def _next_top(boxes: Sequence[Box], top: float) -> float:
    """Return where the next box goes under these, which start at ``top``."""
    if not boxes:
        return top
    return boxes[-1].y + boxes[-1].height + _GAP


def _formula_box(formula: Formula, left: float, y: float, max_width: float, scale: float) -> Box:
    """Return a centred formula, which shrinks to fit the width and a third of the slide's height."""
    em = min(scale * FONT_SIZES["formula"], max_width / formula.width, HEIGHT / 3 / formula.height)
    width = em * formula.width
    x = left + (max_width - width) / 2
    return Box("formula", x, y, width, em * formula.height, font_size=em, formula=formula)


@dataclass(frozen=True)
class _FigureGrid:
    """Rows of figures above their captions. All figures share one zoom, relative to their size on screen."""

    rows: Sequence[_Row]
    left: float
    width: float
    caption_size: float
    any_frame: bool

    @property
    def max_zoom(self) -> float:
        """The largest zoom that the width alone allows."""
        zooms = [self._width_without_gutters(row) / _total_width(row) for row in self.rows]
        return min(_MAX_ZOOM, *zooms)

    def largest_zoom(self, room: float) -> float:
        """Return the largest zoom at which the grid is no higher than ``room``, or 0 if there is none."""
        max_zoom = self.max_zoom
        zooms = [max_zoom * 0.99**step for step in range(_ZOOM_STEPS)]
        first_that_fits = bisect_left(zooms, True, key=lambda zoom: self.height(zoom) <= room)
        return zooms[first_that_fits] if first_that_fits < len(zooms) else 0

    def height(self, zoom: float) -> float:
        """Return the height of all the rows at this zoom."""
        return sum(self._row_height(row, zoom) + _GAP for row in self.rows) - _GAP

    def place(self, y: float, zoom: float) -> tuple[list[list[list[Box]]], float]:
        """Return the cells of each row, from ``y`` downwards, and where the next box goes under them."""
        rows = []
        for row in self.rows:
            rows.append(self._place_row(row, y, zoom))
            y += self._row_height(row, zoom) + _GAP
        return rows, y

    def _place_row(self, row: _Row, y: float, zoom: float) -> list[list[Box]]:
        tallest = zoom * max(figure.height for figure in row)
        caption_y = y + tallest + _GAP / 2
        x = self.left
        cells = []
        for figure, column_width in zip(row, self._column_widths(row, zoom), strict=True):
            width = zoom * figure.width
            height = zoom * figure.height
            centred_x = x + (column_width - width) / 2
            centred_y = y + (tallest - height) / 2
            cell = [
                Box(
                    "figure",
                    centred_x,
                    centred_y,
                    width,
                    height,
                    figure=figure,
                    column_x=x,
                    column_width=column_width,
                )
            ]
            caption_height = self._caption_height(figure, column_width)
            if caption_height:
                cell.append(
                    Box(
                        "caption",
                        x,
                        caption_y,
                        column_width,
                        caption_height,
                        figure.caption,
                        self.caption_size,
                        figure,
                    )
                )
            cells.append(cell)
            x += column_width + _GUTTER
        return cells

    def _row_height(self, row: _Row, zoom: float) -> float:
        height = zoom * max(figure.height for figure in row)
        caption_height = max(map(self._caption_height, row, self._column_widths(row, zoom)))
        if caption_height:
            height += caption_height + _GAP / 2
        return height

    def _width_without_gutters(self, row: _Row) -> float:
        return self.width - _GUTTER * (len(row) - 1)

    def _column_widths(self, row: _Row, zoom: float) -> list[float]:
        """Return each figure's column. The spare width goes mostly to those with long captions."""
        spare = self._width_without_gutters(row) - zoom * _total_width(row)
        needs = [80 + width_in_ems(figure.caption) for figure in row]
        return [
            zoom * figure.width + spare * need / sum(needs) for figure, need in zip(row, needs, strict=True)
        ]

    def _caption_height(self, figure: SlideFigure, width: float) -> float:
        captions = figure.captions if self.any_frame else [figure.caption]
        return max(_text_height(caption, width, self.caption_size) for caption in captions)


def _total_width(row: _Row) -> float:
    return sum(figure.width for figure in row)


def _shrinking(start: float) -> Iterator[float]:
    """Yield sizes without end, each 5% smaller than the one before."""
    return (start * 0.95**step for step in count())


def _title_box(text: str, top: float, height: float, font_size: float) -> Box:
    """Return a title in the largest type, up to this size, that fits the height."""
    sizes = _shrinking(font_size)
    fitting = next(size for size in sizes if _text_height(text, CONTENT_WIDTH, size, bold=True) <= height)
    return Box("title", LEFT, top, CONTENT_WIDTH, height, text, fitting)


def _text_column(texts: Mapping[str, str], top: float, width: float, scale: float) -> list[Box]:
    """Return the texts one under another, in the largest type, up to this scale, that fits the slide."""
    attempts = (_stack_texts(texts, LEFT, top, width, smaller, gap=2 * _GAP) for smaller in _shrinking(scale))
    return next(boxes for boxes in attempts if not boxes or boxes[-1].y + boxes[-1].height <= BOTTOM)


def _stack_texts(
    texts: Mapping[str, str], x: float, y: float, width: float, scale: float, gap: float = _GAP
) -> list[Box]:
    """Return a box for each text, one under another. The texts are keyed by their roles."""
    boxes = []
    for role, text in texts.items():
        font_size = scale * FONT_SIZES[role]
        height = _text_height(text, width, font_size, bold=role == "question")
        boxes.append(Box(role, x, y, width, height, text, font_size))
        y += height + gap
    return boxes


def _text_height(text: str, width: float, font_size: float, bold: bool = False) -> float:
    if not text:
        return 0
    ems_per_line = width / font_size
    if bold:
        ems_per_line /= _BOLD_WIDTH
    return _LINE_HEIGHT * font_size * len(wrap_lines(text, ems_per_line))
