"""Where everything stands on a slide of 1280×720 pixels. Figures get the room that the words leave."""

import re
from bisect import bisect_left
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from gcn_core.export.charts import printable_figure
from gcn_core.export.slides.plan import Slide, SlideFigure
from gcn_core.export.tasks import COMPUTING_SHARE, ExportProgress
from gcn_core.export.typesetting import Formula, typeset
from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.notation import width_in_ems
from gcn_core.text.translation import _

WIDTH, HEIGHT = 1280, 720
LEFT, TOP, BOTTOM = 48, 20, 696
ACROSS = WIDTH - 2 * LEFT
TITLE_HEIGHT = 60
#: A line's height, in units of its type.
LEADING = 1.22
#: Role → the size of its type in pixels, where there is room.
SIZES = {"title": 36, "text": 22, "question": 24, "answer": 22, "caption": 19, "remarks": 19, "formula": 26}
#: Smaller words than this are reported, and so are figures that words have pressed to less than this zoom.
SMALLEST, _SQUEEZED = 15, 0.8
_GAP, _GUTTER, _SIDE = 10, 24, 370
#: Words give way until the figures have this much of their size on screen.
_LEAST_ZOOM, _MOST_ZOOM = 0.95, 1.6
_ZOOMS = 255
#: What no line break parts: a word or a Chinese character, with the punctuation that clings to it.
_WORD = re.compile(r"[（“]?(?:[\u2e80-\uffef]|[^ \u2e80-\uffef]+)[，。、；：？！）”]* *| +")
#: As in font_sizes.js, type from this size up may grow by so much. A file's font is a ninth larger at one size.
_LEAST_RAISED, _MOST_GROWTH, _BACK_ROW = 12, 1.12, 14.4


@dataclass(frozen=True, eq=False)
class Box:
    """Its role is a key of `SIZES`, or ``figure``."""

    role: str
    x: float
    y: float
    width: float
    height: float
    text: str = ""
    size: float = 0
    figure: SlideFigure | None = None
    formula: Formula | None = None
    #: Of a figure: the left edge and the width of the column that it shares with its caption.
    column: tuple[float, float] = (0, 0)

    @property
    def is_heading(self) -> bool:
        return self.role in ("title", "question")

    def drawing(self, frame: int | None = None, animated: bool = False) -> PlotlyDict:
        """The figure for Plotly, with its type raised."""
        assert self.figure is not None
        request = replace(self.figure.request, format="html" if animated else "png")
        drawn = printable_figure(self.figure.chart, request, frame)
        for part in (drawn["layout"], *drawn["data"]):
            _raise_type(part, _BACK_ROW * self.figure.size[0] / self.width)
        return drawn

    def described(self, animated: bool = False) -> PlotlyDict:
        """For the browser."""
        parts: PlotlyDict = {
            key: getattr(self, key) for key in ("role", "x", "y", "width", "height", "text", "size")
        }
        parts |= {"bold": self.is_heading, "colour": theme.DEEP if self.is_heading else theme.INK}
        if self.formula:
            parts |= {"image": self.formula.address, "text": self.formula.latex}
        if self.role == "figure":
            parts["figure"] = self.drawing(animated=animated)
        return parts


@dataclass(frozen=True)
class Layout:
    """``side`` is a column at the left. The others stand one under another. A cell is a figure's boxes."""

    title: Box | None
    side: Sequence[Box] = ()
    above: Sequence[Box] = ()
    rows: Sequence[Sequence[Sequence[Box]]] = ()
    below: Sequence[Box] = ()

    @cached_property
    def boxes(self) -> list[Box]:
        cells = [box for row in self.rows for cell in row for box in cell]
        return [*filter(None, [self.title]), *self.side, *self.above, *cells, *self.below]

    @property
    def zoom(self) -> float:
        """The figures' size, against that on screen."""
        zooms = (box.width / box.figure.size[0] for box in self.boxes if box.figure and box.role == "figure")
        return min(zooms, default=1)

    @property
    def is_crowded(self) -> bool:
        is_squeezed = bool(self.side) and self.zoom < _SQUEEZED
        return is_squeezed or any(box.text and 0 < box.size < SMALLEST for box in self.boxes)


def lay_out_slides(
    slides: Sequence[Slide], any_frame: bool = False
) -> Generator[ExportProgress, None, list[Layout]]:
    layouts = []
    for slide in slides:
        layouts.append(each := lay_out(slide, any_frame))
        crowded = _(
            "“{title}” has so much text that its type or figures are small. Split it in two.",
            title=slide.title,
        )
        yield ExportProgress(COMPUTING_SHARE, _("Laying out the slides"), crowded if each.is_crowded else "")
    return layouts


def lay_out(slide: Slide, any_frame: bool = False) -> Layout:
    """With ``any_frame``, a caption has room for whichever frame is showing."""
    if slide.opens:
        return Layout(_fitted("title", slide.title, 200, 280, 56))
    title = _fitted("title", slide.title, TOP, TITLE_HEIGHT, SIZES["title"]) if slide.title else None
    top = TOP + (TITLE_HEIGHT + _GAP if title else 0)
    words = {role: text for role in ("text", "question", "answer") if (text := getattr(slide, role))}
    if not slide.rows:
        words |= {"remarks": slide.remarks} if slide.remarks else {}
        return Layout(title, above=_column(words, top + _GAP, ACROSS, 1.35))
    formula = typeset(slide.formula) if slide.formula else None

    def arranged(is_beside: bool) -> Layout:
        above, left = ({}, LEFT + _SIDE + _GUTTER) if is_beside else (words, LEFT)
        for scale in _shrinking(1):
            layout, zoom, widest = _stage(slide, above, formula, left, top, scale, any_frame)
            if zoom >= min(widest, _LEAST_ZOOM * scale**3):
                break
        return replace(layout, title=title, side=_column(words, top, _SIDE, 1) if is_beside else [])

    # A few lines go above the figures. Prose goes beside them instead, if they are larger that way.
    is_short = sum(_lines(text, ACROSS / SIZES[role]) for role, text in words.items()) <= 3
    ways = [False, True] if slide.text and is_short else [not is_short]
    return max(map(arranged, ways), key=lambda each: each.zoom)


def _stage(
    slide: Slide, words: dict[str, str], formula: Formula | None, left: float, top: float, scale: float,
    any_frame: bool,
) -> tuple[Layout, float, float]:  # fmt: skip
    """With type of this scale. Also the figures' zoom, 0 if none fits, and what the width alone allows."""
    across, size = WIDTH - LEFT - left, scale * SIZES["caption"]
    above = list(_stacked(words, left, top, across, scale))
    y = above[-1].y + above[-1].height + _GAP if above else top
    if formula:
        em = min(scale * SIZES["formula"], across / formula.width, HEIGHT / 3 / formula.height)
        width, height = em * formula.width, em * formula.height
        above.append(Box("formula", left + (across - width) / 2, y, width, height, size=em, formula=formula))
        y += height + _GAP
    remarks = _height(slide.remarks, across, scale * SIZES["remarks"])
    room = BOTTOM - y - (remarks and remarks + _GAP)

    def caption_height(figure: SlideFigure, width: float) -> float:
        return max(
            _height(text, width, size) for text in (figure.captions if any_frame else [figure.caption])
        )

    def columns(row: Sequence[SlideFigure], zoom: float) -> list[float]:
        """What the figures do not need goes to those that have much to say."""
        spare = across - _GUTTER * (len(row) - 1) - zoom * sum(figure.size[0] for figure in row)
        needs = [80 + width_in_ems(figure.caption) for figure in row]
        return [
            zoom * each.size[0] + spare * need / sum(needs) for each, need in zip(row, needs, strict=True)
        ]

    def heights(row: Sequence[SlideFigure], zoom: float) -> tuple[float, float]:
        captions = max(map(caption_height, row, columns(row, zoom)))
        return zoom * max(figure.size[1] for figure in row), captions and captions + _GAP / 2

    def needed(zoom: float) -> float:
        return sum(sum(heights(row, zoom)) + _GAP for row in slide.rows) - _GAP

    fitting = ((across - _GUTTER * (len(row) - 1)) / sum(each.size[0] for each in row) for row in slide.rows)
    widest = min(_MOST_ZOOM, *fitting)
    zooms = [widest * 0.99**step for step in range(_ZOOMS)]
    zoom = [*zooms, 0][bisect_left(zooms, True, key=lambda each: needed(each) <= room)]
    y += max(0, room - needed(zoom)) / 3
    rows = []
    for row in slide.rows:
        (tallest, under), x, cells = heights(row, zoom), left, []
        for figure, column in zip(row, columns(row, zoom), strict=True):
            width, height = (zoom * each for each in figure.size)
            place = x + (column - width) / 2, y + (tallest - height) / 2, width, height
            cell = [Box("figure", *place, figure=figure, column=(x, column))]
            if tall := caption_height(figure, column):
                cell.append(
                    Box("caption", x, y + tallest + _GAP / 2, column, tall, figure.caption, size, figure)
                )
            cells.append(cell)
            x += column + _GUTTER
        rows.append(cells)
        y += tallest + under + _GAP
    below = list(_stacked({"remarks": slide.remarks} if remarks else {}, left, y, across, scale))
    return Layout(None, (), above, rows, below), zoom, widest


def _shrinking(start: float) -> Iterator[float]:
    return (start * 0.95**step for step in count())


def _fitted(role: str, text: str, top: float, height: float, size: float) -> Box:
    size = next(each for each in _shrinking(size) if _height(text, ACROSS, each, bold=True) <= height)
    return Box(role, LEFT, top, ACROSS, height, text, size)


def _column(words: dict[str, str], top: float, width: float, scale: float) -> list[Box]:
    tries = (list(_stacked(words, LEFT, top, width, each, 2 * _GAP)) for each in _shrinking(scale))
    return next(boxes for boxes in tries if not boxes or boxes[-1].y + boxes[-1].height <= BOTTOM)


def _stacked(
    words: dict[str, str], x: float, y: float, width: float, scale: float, gap: float = _GAP
) -> Iterator[Box]:
    for role, text in words.items():
        size = scale * SIZES[role]
        height = _height(text, width, size, bold=role == "question")
        yield Box(role, x, y, width, height, text, size)
        y += height + gap


def _height(text: str, width: float, size: float, bold: bool = False) -> float:
    return LEADING * size * _lines(text, width / size / (1.07 if bold else 1)) if text else 0


def _lines(text: str, room: float) -> int:
    """How many it takes where a line holds so many ems."""
    lines = 0
    for line in text.splitlines():
        lines, used = lines + 1, 0.0
        for word in _WORD.findall(line):
            if used and used + width_in_ems(word.rstrip()) > room:
                lines, used = lines + 1, 0
            broken = int(width_in_ems(word.rstrip()) // room)
            lines, used = lines + broken, used + width_in_ems(word) - broken * room
    return lines


def _raise_type(part: PlotlyDict, smallest: float) -> None:
    def raised(size: Any) -> Any:
        if isinstance(size, list):
            return list(map(raised, size))
        return size if size < _LEAST_RAISED else max(size, min(smallest, _MOST_GROWTH * size))

    for key, value in part.items():
        if key.endswith("font") and "size" in value:
            part[key] = value | {"size": raised(value["size"])}
        elif key == "annotations":
            for note in value:
                _raise_type(note, smallest)
        elif isinstance(value, dict) and key != "meta":
            _raise_type(value, smallest)
