"""Where everything stands on a slide. Of the ways to arrange it, the one that is easiest to read is taken."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gcn_core.export.slides.boxes import (
    BOTTOM,
    CONTENT_WIDTH,
    FONT_SIZES,
    GAP,
    GUTTER,
    HEIGHT,
    LEFT,
    TITLE_HEIGHT,
    TOP,
    WIDTH,
    Box,
    Layout,
)
from gcn_core.export.slides.figure_fit import MIN_TYPE_SIZE
from gcn_core.export.slides.figure_grid import FigureGrid
from gcn_core.export.slides.plan import Slide, SlideFigure
from gcn_core.export.slides.problems import legibility_cost, smallness_cost
from gcn_core.export.slides.text_rows import LINE_HEIGHT, text_height, text_rows
from gcn_core.export.typesetting import Formula, typeset
from gcn_core.files.pictures import Picture
from gcn_core.text.prose import Prose

#: The widths that the column of text beside the figures may have, the usual one first.
_SIDE_WIDTHS = (370, 270)
#: Up to this many lines of text count as few, and up to the second many may stand above the figures.
_FEW_LINES = 3
_MAX_LINES_ABOVE = 8
#: How much larger the type is on a slide without figures.
_TEXT_ONLY_SCALE = 1.35
#: A picture under the text beside the figures gets at least this height, if its shape lets it use that.
_MIN_PICTURE_HEIGHT = 200
#: The width of the column of text beside a picture, on a slide without figures.
_TEXT_BESIDE_PICTURE_WIDTH = 500
#: A picture is enlarged by no more than this.
_MAX_PICTURE_ZOOM = 2
#: The scales of type that are tried. At the last, all text has the smallest size that is legible.
_SCALES = (1, 0.9, 0.8, 0.62)
#: Figures get at least this zoom, even if the type must shrink to less than is legible.
_MIN_ZOOM = 0.2
#: Text is not shrunk any further once the figures have this zoom.
_AMPLE_ZOOM = 1.05
#: What the audience loses by a figure that is left out, by type of half the size, and by a narrow column.
#: These are compared with the costs in problems.py.
_OMISSION_COST = 2.5
_SHRINKING_COST = 14
_NARROW_COLUMN_COST = 1
#: More than a few lines belong beside the figures, so each further one above them has this cost.
_LINE_ABOVE_COST = 0.4
#: At most so many arrangements have their figures fitted.
_MAX_TRIALS = 14

_Rows = Sequence[Sequence[SlideFigure]]


def lay_out(slide: Slide) -> Layout:
    """Place a slide's text and figures. A caption has room for the text of every frame."""
    if slide.is_title_page:
        return Layout(_title_box(slide.title, top=200, height=280, font_size=56))
    title = None
    top = TOP
    if slide.title:
        title = _title_box(slide.title, TOP, TITLE_HEIGHT, FONT_SIZES["title"])
        top += TITLE_HEIGHT + GAP
    texts = _without_empty(text=slide.text, question=slide.question, answer=slide.answer)
    if slide.rows:
        arrangements = list(_arrangements(slide, texts, top)) or [_last_resort(slide, texts, top)]
        return replace(_best_layout(arrangements), title=title)
    texts |= _without_empty(remarks=Prose.plain(slide.remarks))
    if slide.picture:
        return replace(_text_and_picture(texts, slide.picture, top + GAP), title=title)
    return Layout(title, above=_text_column(texts, top + GAP, CONTENT_WIDTH, _TEXT_ONLY_SCALE))


def lay_out_figures(slide: Slide, width: float, top: float) -> Layout | None:
    """Place only a slide's formula, figures and remarks, in a column and in full-size type, if they fit."""
    start = Layout(title=None, side_width=CONTENT_WIDTH - GUTTER - width)
    arrangements = []
    for n_omitted, rows in _ever_fewer_figures(slide):
        one = _arrange(start, {}, slide, rows, top, scale=1)
        zoom = one.grid.largest_zoom(one.room)
        if zoom >= _MIN_ZOOM:
            arrangements.append(replace(one, cost=_OMISSION_COST * n_omitted + smallness_cost(zoom)))
    return _best_layout(arrangements) if arrangements else None


@dataclass(frozen=True)
class _Arrangement:
    """A slide's text in its place, with the room that is left to figures which have not been fitted yet."""

    #: It has the boxes beside and above the figures.
    layout: Layout
    grid: FigureGrid
    top: float
    room: float
    #: The remarks, as they would stand at the top of the slide.
    below: Sequence[Box]
    #: The cost of what has been given up for it, which fitting the figures can only add to.
    cost: float

    def fitted(self, grid: FigureGrid) -> Layout:
        """Return the finished layout, with the figures in this version of its grid."""
        rows, y = grid.place(self.top, self.room)
        return replace(self.layout, rows=rows, below=[box.moved_down(y) for box in self.below])


def _best_layout(arrangements: list[_Arrangement]) -> Layout:
    """Fit the figures of the most promising arrangements, until no other could turn out better."""
    trials: list[tuple[float, Layout]] = []
    for arrangement in _promising_first(arrangements):
        if trials and arrangement.cost >= min(cost for cost, _layout in trials):
            continue
        for layout in _with_favour_if_needed(arrangement):
            trials.append((arrangement.cost + legibility_cost(layout), layout))
    return min(trials, key=lambda trial: trial[0])[1]


def _promising_first(arrangements: list[_Arrangement]) -> list[_Arrangement]:
    """Return the cheapest arrangements, and last those that give the figures most room at any cost."""
    cheapest = sorted(arrangements, key=lambda arrangement: arrangement.cost)
    legible = [one for one in cheapest if legibility_cost(one.layout) == 0] or cheapest
    roomiest = {}
    for arrangement in sorted(legible, key=lambda one: one.room):
        n_figures = sum(map(len, arrangement.grid.rows))
        roomiest[arrangement.layout.side_width, n_figures] = arrangement
    return [*legible[:_MAX_TRIALS], *roomiest.values()]


def _with_favour_if_needed(arrangement: _Arrangement) -> Iterator[Layout]:
    """Yield the arrangement's layout and, if some figures suffer, one in which those have more room."""
    layout = arrangement.fitted(arrangement.grid)
    yield layout
    figures = [cell[0] for row in layout.rows for cell in row]
    needy = [box.figure for box in figures if box.placed and (box.placed.faults or box.placed.lost.matrices)]
    grid = replace(arrangement.grid, favoured=[figure for figure in needy if figure])
    if 0 < len(needy) < len(figures) and grid.largest_zoom(arrangement.room):
        yield arrangement.fitted(grid)


def _arrangements(slide: Slide, texts: Mapping[str, Prose], top: float) -> Iterator[_Arrangement]:
    """Yield the ways to arrange a slide legibly: text above or beside, smaller type, and fewer figures."""
    n_lines = _count_lines(texts)
    side_widths: list[float] = []
    if n_lines <= _MAX_LINES_ABOVE and not slide.picture:
        side_widths.append(0)
    if slide.text or slide.picture or n_lines > _FEW_LINES:
        side_widths += _side_widths(texts, slide.picture)
    for side_width in side_widths:
        side = _side_column(texts, slide.picture, top, side_width) if side_width else []
        if any(box.prose and box.font_size < MIN_TYPE_SIZE for box in side):
            return  # The next column is no wider.
        start = Layout(title=None, side=side, side_width=side_width)
        above = {} if side_width else texts
        side_cost = _shrinking_cost(side)
        if side_width == _SIDE_WIDTHS[-1]:
            side_cost += _NARROW_COLUMN_COST
        if not side_width:
            side_cost += _LINE_ABOVE_COST * max(0, n_lines - _FEW_LINES)
        for n_omitted, rows in _ever_fewer_figures(slide):
            for scale in _SCALES:
                one = _arrange(start, above, slide, rows, top, scale)
                zoom = one.grid.largest_zoom(one.room)
                if zoom >= _MIN_ZOOM:
                    cost = one.cost + side_cost + _OMISSION_COST * n_omitted + smallness_cost(zoom)
                    yield replace(one, cost=cost)
                if zoom >= _AMPLE_ZOOM:
                    break


def _last_resort(slide: Slide, texts: Mapping[str, Prose], top: float) -> _Arrangement:
    """Arrange a slide that has too much on it, with the fewest figures and with type as small as it takes."""
    side_width = _SIDE_WIDTHS[0] if texts or slide.picture else 0
    side = _side_column(texts, slide.picture, top, side_width) if side_width else []
    start = Layout(title=None, side=side, side_width=side_width)
    *_others, (_n_omitted, rows) = _ever_fewer_figures(slide)
    attempts = (_arrange(start, {}, slide, rows, top, scale) for scale in _shrinking(1))
    return next(one for one in attempts if one.grid.largest_zoom(one.room))


def _side_widths(texts: Mapping[str, Prose], picture: Picture | None) -> Sequence[float]:
    """Return the widths to try for the column at the left. Short lines take no more than they need."""
    needed = max((width_of_lines(text, role) for role, text in texts.items()), default=0)
    if picture or needed > _SIDE_WIDTHS[0]:
        return _SIDE_WIDTHS
    return [math.ceil(needed), *(width for width in _SIDE_WIDTHS if width < needed)]


def width_of_lines(text: Prose, role: str) -> float:
    """Return the width of a column in which only those lines break that would on a whole slide."""
    rows = text_rows(text, CONTENT_WIDTH / FONT_SIZES[role], bold=role == "question")
    ends = (piece.x + piece.width for row in rows for piece in row.pieces)
    return FONT_SIZES[role] * (max(ends, default=0) + 1)


def _ever_fewer_figures(slide: Slide) -> Iterator[tuple[int, _Rows]]:
    """Yield the slide's rows without ever more of its spare figures, each time with the number left out."""
    names = {figure.chart.name for figure in slide.figures}
    spare = [name for name in slide.spare if name in names]
    for n_omitted in range(min(len(spare), len(names) - 1) + 1):
        rows = [
            [figure for figure in row if figure.chart.name not in spare[:n_omitted]] for row in slide.rows
        ]
        yield n_omitted, [row for row in rows if row]


def _arrange(
    start: Layout,
    texts: Mapping[str, Prose],
    slide: Slide,
    rows: _Rows,
    top: float,
    scale: float,
) -> _Arrangement:
    """Put the texts and the formula above the figures and the remarks below them, in type of this scale."""
    width = start.main_width if start.side_width else CONTENT_WIDTH
    left = WIDTH - LEFT - width
    above = _stack_texts(texts, left, top, width, scale)
    if slide.formula:
        above.append(_formula_box(typeset(slide.formula), left, _next_top(above, top), width, scale))
    y = _next_top(above, top)
    below = _stack_texts(_without_empty(remarks=Prose.plain(slide.remarks)), left, 0, width, scale)
    grid = FigureGrid(rows, left, width, _font_size("caption", scale))
    room = BOTTOM - y - _next_top(below, 0)
    return _Arrangement(replace(start, above=above), grid, y, room, below, _SHRINKING_COST * (1 - scale))


def _shrinking_cost(boxes: Sequence[Box]) -> float:
    scales = (box.font_size / FONT_SIZES[box.role] for box in boxes if box.prose)
    return _SHRINKING_COST * (1 - min(scales, default=1))


def _without_empty(**texts: Prose) -> dict[str, Prose]:
    return {role: text for role, text in texts.items() if text}


def _count_lines(texts: Mapping[str, Prose]) -> int:
    """Return how many lines the texts take across the whole slide."""
    ems = sum(text_height(text, CONTENT_WIDTH / FONT_SIZES[role]) for role, text in texts.items())
    return round(ems / LINE_HEIGHT)


def _side_column(texts: Mapping[str, Prose], picture: Picture | None, top: float, width: float) -> list[Box]:
    """Return the column beside the figures: the texts, and under them the picture."""
    if picture is None:
        return _text_column(texts, top, width, scale=1)
    reserved = _picture_box(picture, LEFT, top, width, _MIN_PICTURE_HEIGHT).height
    boxes = _text_column(texts, top, width, scale=1, bottom=BOTTOM - reserved - GAP)
    y = _next_top(boxes, top)
    return [*boxes, _picture_box(picture, LEFT, y, width, BOTTOM - y)]


def _text_and_picture(texts: Mapping[str, Prose], picture: Picture, top: float) -> Layout:
    """Lay out a slide without figures. The picture is beside the texts, or under a few lines."""
    column = _text_column(texts, top, _TEXT_BESIDE_PICTURE_WIDTH, _TEXT_ONLY_SCALE)
    left = LEFT + _TEXT_BESIDE_PICTURE_WIDTH + GUTTER
    beside = _picture_box(picture, left, top, WIDTH - LEFT - left, BOTTOM - top)
    side_by_side = Layout(title=None, side=column, above=[beside], side_width=_TEXT_BESIDE_PICTURE_WIDTH)
    if _count_lines(texts) > _FEW_LINES:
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


def _next_top(boxes: Sequence[Box], top: float) -> float:
    """Return where the next box goes under these, which start at ``top``."""
    if not boxes:
        return top
    return boxes[-1].y + boxes[-1].height + GAP


def _formula_box(formula: Formula, left: float, y: float, max_width: float, scale: float) -> Box:
    """Return a centred formula, which shrinks to fit the width and a third of the slide's height."""
    em = min(_font_size("formula", scale), max_width / formula.width, HEIGHT / 3 / formula.height)
    width = em * formula.width
    x = left + (max_width - width) / 2
    return Box("formula", x, y, width, em * formula.height, font_size=em, formula=formula)


def _shrinking(start: float) -> Iterator[float]:
    """Yield sizes without end, in steps of 5% down to two fifths of the first, and then in larger ones."""
    size = start
    while True:
        yield size
        size *= 0.95 if size > 0.4 * start else 0.7


def _font_size(role: str, scale: float) -> float:
    """Return the size of a role's type. None is too small to read until all have shrunk to that limit."""
    return max(scale * FONT_SIZES[role], MIN_TYPE_SIZE * min(1, scale / _SCALES[-1]))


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
    attempts = (_stack_texts(texts, LEFT, top, width, smaller, gap=2 * GAP) for smaller in _shrinking(scale))
    return next(boxes for boxes in attempts if not boxes or boxes[-1].y + boxes[-1].height <= bottom)


def _stack_texts(
    texts: Mapping[str, Prose], x: float, y: float, width: float, scale: float, gap: float = GAP
) -> list[Box]:
    """Return a box for each text, one under another. The texts are keyed by their roles."""
    boxes = []
    for role, text in texts.items():
        font_size = _font_size(role, scale)
        height = _text_height(text, width, font_size, bold=role == "question")
        boxes.append(Box(role, x, y, width, height, text, font_size))
        y += height + gap
    return boxes


def _text_height(text: Prose, width: float, font_size: float, bold: bool = False) -> float:
    return font_size * text_height(text, width / font_size, bold)
