"""The boxes that a slide of 1280×720 pixels is made of, each with its place and its content."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from gcn_core.export.charts import printable_figure
from gcn_core.export.prose_html import prose_html
from gcn_core.export.slides.plan import SlideFigure
from gcn_core.export.slides.text_rows import Row, smallest_scale, text_rows
from gcn_core.export.typesetting import Formula
from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict
from gcn_core.files.pictures import Picture
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.prose import Prose

WIDTH, HEIGHT = 1280, 720
#: The edges of the content. The right margin is as wide as the left.
LEFT = 48
TOP = 20
BOTTOM = 696
CONTENT_WIDTH = WIDTH - 2 * LEFT
TITLE_HEIGHT = 60
#: The room between boxes that stand side by side.
GUTTER = 24
#: For each role, the size of its type in pixels where there is room.
FONT_SIZES = {
    "title": 36,
    "text": 22,
    "question": 24,
    "answer": 22,
    "caption": 19,
    "remarks": 19,
    "formula": 26,
}
#: A slide is crowded if it has smaller type than this, or if text beside its figures leaves them less zoom.
_MIN_FONT_SIZE = 15
_MIN_ZOOM_BESIDE_TEXT = 0.8
#: As in font_sizes.js, a figure's type of at least this size may grow by this factor.
_MIN_ENLARGED_SIZE = 12
_MAX_FONT_GROWTH = 1.12
#: The size that it grows towards, to be read from the back row. A file's font looks a ninth larger.
_LEGIBLE_SIZE = 14.4


@dataclass(frozen=True, eq=False)
class Box:
    """A rectangle on a slide, in pixels, with text, a formula, a figure or a picture in it."""

    #: A key of `FONT_SIZES`, "figure" or "picture".
    role: str
    x: float
    y: float
    width: float
    height: float
    prose: Prose = Prose()
    font_size: float = 0
    #: The figure that the box shows, or that it is the caption of.
    figure: SlideFigure | None = None
    formula: Formula | None = None
    #: For a figure, the left edge and the width of the column that it shares with its caption.
    column_x: float = 0
    column_width: float = 0
    picture: Picture | None = None

    @property
    def text(self) -> str:
        """The prose as plain text."""
        return self.prose.text

    @property
    def rows(self) -> Sequence[Row]:
        """The prose, broken into rows as wide as the box."""
        return text_rows(self.prose, self.width / self.font_size, self.is_heading)

    @property
    def smallest_font_size(self) -> float:
        """The size of the prose's type, or that of a formula in it which had to shrink to fit."""
        return self.font_size * smallest_scale(self.prose, self.width / self.font_size, self.is_heading)

    @property
    def colour(self) -> str:
        """The colour of the text."""
        return theme.DEEP if self.is_heading else theme.INK

    @property
    def is_heading(self) -> bool:
        """Whether the text is bold and coloured."""
        return self.role in ("title", "question")

    def plotly_figure(self, frame: int | None = None, animated: bool = False) -> PlotlyDict:
        """Return the box's figure for Plotly, with its small type enlarged."""
        assert self.figure is not None
        request = replace(self.figure.request, format="html" if animated else "png")
        figure = printable_figure(self.figure.chart, request, frame)
        legible_size = _LEGIBLE_SIZE * self.figure.width / self.width
        for part in (figure["layout"], *figure["data"]):
            _enlarge_fonts(part, legible_size)
        return figure

    def to_json(self, animated: bool = False) -> dict[str, Any]:
        """Return the box as the browser's scripts take it."""
        fields: dict[str, Any] = {
            "role": self.role,
            "x": self.x,
            "y": self.y,
            "width": self.width,
            "height": self.height,
            "text": self.text,
            "size": self.font_size,
            "bold": self.is_heading,
            "colour": self.colour,
        }
        if self.role in ("text", "question", "answer"):
            fields["html"] = prose_html(self.prose, self.colour)
        if self.picture:
            fields |= {"image": self.picture.data_url, "text": self.picture.description}
        if self.formula:
            fields |= {"image": self.formula.data_url, "text": self.formula.latex}
        if self.role == "figure":
            fields["figure"] = self.plotly_figure(animated=animated)
        return fields


@dataclass(frozen=True)
class Layout:
    """The boxes of one slide. Beside the column at the left, the parts stand one under another."""

    title: Box | None
    #: The text and the picture in a column at the left.
    side: Sequence[Box] = ()
    #: The text and the formula above the figures. On a slide without figures, the picture is here too.
    above: Sequence[Box] = ()
    #: Rows of cells. A cell is a figure, followed by its caption if it has one.
    rows: Sequence[Sequence[Sequence[Box]]] = ()
    #: The remarks below the figures.
    below: Sequence[Box] = ()
    #: The width of the column at the left, if there is one.
    side_width: float = 0

    @property
    def main_width(self) -> float:
        """The width of what stands beside the column at the left."""
        return CONTENT_WIDTH - self.side_width - GUTTER

    @cached_property
    def boxes(self) -> list[Box]:
        """All the boxes, in the order of reading."""
        title = [self.title] if self.title else []
        cells = [cell for row in self.rows for cell in row]
        return [*title, *self.side, *self.above, *chain(*cells), *self.below]

    @property
    def zoom(self) -> float:
        """The size of the figures, relative to their size on screen."""
        zooms = (box.width / box.figure.width for box in self.boxes if box.figure and box.role == "figure")
        return min(zooms, default=1)

    @property
    def is_crowded(self) -> bool:
        """Whether there is so much text that the type or the figures have become too small."""
        if self.side and self.zoom < _MIN_ZOOM_BESIDE_TEXT:
            return True
        return any(box.prose and box.smallest_font_size < _MIN_FONT_SIZE for box in self.boxes)


def _enlarge_fonts(part: PlotlyDict, legible_size: float) -> None:
    """Enlarge every font in a trace or a layout towards this size, in place."""
    for key, value in part.items():
        if key.endswith("font") and "size" in value:
            part[key] = value | {"size": _enlarged_size(value["size"], legible_size)}
        elif key == "annotations":
            for annotation in value:
                _enlarge_fonts(annotation, legible_size)
        elif isinstance(value, dict) and key != "meta":
            _enlarge_fonts(value, legible_size)


def _enlarged_size(size: Any, legible_size: float) -> Any:
    """Return one size enlarged, or each of a list of them."""
    if isinstance(size, list):
        return [_enlarged_size(item, legible_size) for item in size]
    if size < _MIN_ENLARGED_SIZE:
        return size
    return max(size, min(legible_size, _MAX_FONT_GROWTH * size))
