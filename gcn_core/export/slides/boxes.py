"""The boxes that a slide of 1280×720 pixels is made of, each with its place and its content."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from gcn_core.export.prose_html import prose_html
from gcn_core.export.slides.figure_fit import PlacedFigure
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
#: The room between a box and the one under it, and between boxes that stand side by side.
GAP = 10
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


@dataclass(frozen=True, eq=False)
class Box:
    """A rectangle on a slide, in pixels, with text, a formula, a figure or a picture in it."""

    #: A key of `FONT_SIZES`, "figure" or "picture".
    role: str
    x: float
    y: float
    width: float
    height: float
    prose: Prose = field(default_factory=Prose)
    font_size: float = 0
    #: The figure that the box shows, or that it is the caption of.
    figure: SlideFigure | None = None
    formula: Formula | None = None
    #: For a figure, the left edge and the width of the column that it shares with its caption.
    column_x: float = 0
    column_width: float = 0
    picture: Picture | None = None
    #: For a figure, how it is drawn in this box.
    placed: PlacedFigure | None = None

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

    def moved_down(self, pixels: float) -> "Box":
        """Return a copy of the box that stands this much lower."""
        return replace(self, y=self.y + pixels)

    def plotly_figure(self, frame: int | None = None, animated: bool = False) -> PlotlyDict:
        """Return the box's figure for Plotly: with all its frames, or at one, by default the printed one."""
        assert self.figure is not None and self.placed is not None
        if animated:
            return self.placed.figure | {"layout": dict(self.placed.figure["layout"])}
        return self.placed.still(self.figure.request.frame if frame is None else frame)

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
