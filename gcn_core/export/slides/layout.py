"""Where everything stands on a slide. The figures get the room that the text leaves."""

from bisect import bisect_left
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from gcn_core.export.slides.boxes import (
    BOTTOM,
    CONTENT_WIDTH,
    FONT_SIZES,
    GUTTER,
    HEIGHT,
    LEFT,
    TITLE_HEIGHT,
    TOP,
    WIDTH,
    Box,
    Layout,
)
from gcn_core.export.slides.plan import Slide, SlideFigure
from gcn_core.export.slides.text_rows import LINE_HEIGHT, text_height
from gcn_core.export.tasks import COMPUTING_SHARE, ExportProgress
from gcn_core.export.typesetting import Formula, typeset
from gcn_core.files.pictures import Picture
from gcn_core.text.metrics import text_width
from gcn_core.text.prose import Prose
from gcn_core.text.translation import _

#: The room between a box and the one under it.
_GAP = 10
#: The width of the column of text beside the figures.
_SIDE_WIDTH = 370
#: The most lines of text that may stand above the figures.
_MAX_LINES_ABOVE = 3
#: How much larger the type is on a slide without figures.
_TEXT_ONLY_SCALE = 1.35
#: A picture under the text beside the figures gets at least this height, if its shape lets it use that.
_MIN_PICTURE_HEIGHT = 200
#: The width of the column of text beside a picture, on a slide without figures.
_TEXT_BESIDE_PICTURE_WIDTH = 500
#: A picture is enlarged by no more than this.
_MAX_PICTURE_ZOOM = 2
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
        texts |= _without_empty(remarks=Prose.plain(slide.remarks))
        if slide.picture:
            return replace(_text_and_picture(texts, slide.picture, top + _GAP), title=title)
        return Layout(title, above=_text_column(texts, top + _GAP, CONTENT_WIDTH, _TEXT_ONLY_SCALE))

    # A few lines go above the figures. Prose goes beside them instead, if they are larger that way.
    formula = typeset(slide.formula) if slide.formula else None
    is_short = _is_short(texts) and not slide.picture
    candidates = []
    if is_short:
        candidates.append(_fit_figures(slide, texts, formula, LEFT, top, any_frame))
    if slide.text or not is_short:
        figures = _fit_figures(slide, {}, formula, LEFT + _SIDE_WIDTH + GUTTER, top, any_frame)
        side = _side_column(texts, slide.picture, top)
        candidates.append(replace(figures, side=side, side_width=_SIDE_WIDTH))
    best = max(candidates, key=lambda layout: layout.zoom)
    return replace(best, title=title)


def _without_empty(**texts: Prose) -> dict[str, Prose]:
    return {role: text for role, text in texts.items() if text}


def _is_short(texts: Mapping[str, Prose]) -> bool:
    """Return whether the texts take so few lines that they can stand above the figures."""
    ems = sum(text_height(text, CONTENT_WIDTH / FONT_SIZES[role]) for role, text in texts.items())
    return round(ems / LINE_HEIGHT) <= _MAX_LINES_ABOVE


def _side_column(texts: Mapping[str, Prose], picture: Picture | None, top: float) -> list[Box]:
    """Return the column beside the figures: the texts, and under them the picture."""
    if picture is None:
        return _text_column(texts, top, _SIDE_WIDTH, scale=1)
    reserved = _picture_box(picture, LEFT, top, _SIDE_WIDTH, _MIN_PICTURE_HEIGHT).height
    boxes = _text_column(texts, top, _SIDE_WIDTH, scale=1, bottom=BOTTOM - reserved - _GAP)
    y = _next_top(boxes, top)
    return [*boxes, _picture_box(picture, LEFT, y, _SIDE_WIDTH, BOTTOM - y)]


def _text_and_picture(texts: Mapping[str, Prose], picture: Picture, top: float) -> Layout:
    """Lay out a slide without figures. The picture is beside the texts, or under a few lines."""
    column = _text_column(texts, top, _TEXT_BESIDE_PICTURE_WIDTH, _TEXT_ONLY_SCALE)
    left = LEFT + _TEXT_BESIDE_PICTURE_WIDTH + GUTTER
    beside = _picture_box(picture, left, top, WIDTH - LEFT - left, BOTTOM - top)
    side_by_side = Layout(title=None, side=column, above=[beside], side_width=_TEXT_BESIDE_PICTURE_WIDTH)
    if not _is_short(texts):
        return side_by_side
    lines = _text_column(texts, top, CONTENT_WIDTH, _TEXT_ONLY_SCALE)
    y = _next_top(lines, top)
    under = _picture_box(picture, LEFT, y, CONTENT_WIDTH, BOTTOM - y)
    return Layout(title=None, above=[*lines, under]) if under.width >= beside.width else side_by_side


def _picture_box(picture: Picture, left: float, top: float, max_width: float, max_height: float) -> Box:
    """Return the picture as large as fits, at the top of this room and centred across it."""
    zoom = min(_MAX_PICTURE_ZOOM, max_width / picture.width, max_height / picture.height)
    width = zoom * picture.width
    return Box("picture", left + (max_width - width) / 2, top, width, zoom * picture.height, picture=picture)


def _fit_figures(
    slide: Slide,
    texts: Mapping[str, Prose],
    formula: Formula | None,
    left: float,
    top: float,
    any_frame: bool,
) -> Layout:
    """Place the figures between these texts and the remarks. The type shrinks until they are large enough."""
    width = WIDTH - LEFT - left
    remarks = Prose.plain(slide.remarks)
    for scale in _shrinking(1):
        above = _stack_texts(texts, left, top, width, scale)
        y = _next_top(above, top)
        if formula:
            above.append(_formula_box(formula, left, y, width, scale))
            y += above[-1].height + _GAP
        room = BOTTOM - y
        if remarks:
            room -= _text_height(remarks, width, scale * FONT_SIZES["remarks"]) + _GAP
        grid = _FigureGrid(slide.rows, left, width, scale * FONT_SIZES["caption"], any_frame)
        zoom = grid.largest_zoom(room)
        # The smaller the type has become, the less is asked for the figures.
        if zoom >= min(grid.max_zoom, _WANTED_ZOOM * scale**3):
            break

    # A third of the spare height goes above the figures.
    y += max(0, room - grid.height(zoom)) / 3
    rows, y = grid.place(y, zoom)
    below = _stack_texts(_without_empty(remarks=remarks), left, y, width, scale)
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
                        Prose.plain(figure.caption),
                        self.caption_size,
                        figure,
                    )
                )
            cells.append(cell)
            x += column_width + GUTTER
        return cells

    def _row_height(self, row: _Row, zoom: float) -> float:
        height = zoom * max(figure.height for figure in row)
        caption_height = max(map(self._caption_height, row, self._column_widths(row, zoom)))
        if caption_height:
            height += caption_height + _GAP / 2
        return height

    def _width_without_gutters(self, row: _Row) -> float:
        return self.width - GUTTER * (len(row) - 1)

    def _column_widths(self, row: _Row, zoom: float) -> list[float]:
        """Return each figure's column. The spare width goes mostly to those with long captions."""
        spare = self._width_without_gutters(row) - zoom * _total_width(row)
        needs = [80 + text_width(figure.caption) for figure in row]
        return [
            zoom * figure.width + spare * need / sum(needs) for figure, need in zip(row, needs, strict=True)
        ]

    def _caption_height(self, figure: SlideFigure, width: float) -> float:
        captions = figure.captions if self.any_frame else [figure.caption]
        return max(_text_height(Prose.plain(caption), width, self.caption_size) for caption in captions)


def _total_width(row: _Row) -> float:
    return sum(figure.width for figure in row)


def _shrinking(start: float) -> Iterator[float]:
    """Yield sizes without end, each 5% smaller than the one before."""
    return (start * 0.95**step for step in count())


def _title_box(text: str, top: float, height: float, font_size: float) -> Box:
    """Return a title in the largest type, up to this size, that fits the height."""
    title = Prose.plain(text)
    sizes = _shrinking(font_size)
    fitting = next(size for size in sizes if _text_height(title, CONTENT_WIDTH, size, bold=True) <= height)
    return Box("title", LEFT, top, CONTENT_WIDTH, height, title, fitting)


def _text_column(
    texts: Mapping[str, Prose], top: float, width: float, scale: float, bottom: float = BOTTOM
) -> list[Box]:
    """Return the texts one under another, in the largest type, up to this scale, that fits the slide."""
    attempts = (_stack_texts(texts, LEFT, top, width, smaller, gap=2 * _GAP) for smaller in _shrinking(scale))
    return next(boxes for boxes in attempts if not boxes or boxes[-1].y + boxes[-1].height <= bottom)


def _stack_texts(
    texts: Mapping[str, Prose], x: float, y: float, width: float, scale: float, gap: float = _GAP
) -> list[Box]:
    """Return a box for each text, one under another. The texts are keyed by their roles."""
    boxes = []
    for role, text in texts.items():
        font_size = scale * FONT_SIZES[role]
        height = _text_height(text, width, font_size, bold=role == "question")
        boxes.append(Box(role, x, y, width, height, text, font_size))
        y += height + gap
    return boxes


def _text_height(text: Prose, width: float, font_size: float, bold: bool = False) -> float:
    return font_size * text_height(text, width / font_size, bold)
