"""A whole view as one picture, as high as its charts and sentences need."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Mapping, Sequence

from gcn_core.export.charts import ChartRequest
from gcn_core.export.display.content import TitledView
from gcn_core.export.line_breaks import wrap_lines
from gcn_core.export.rendering import RenderOrder, image_figure, open_renderer
from gcn_core.export.slides.plan import SlideFigure
from gcn_core.export.typesetting import svg_data_url, typeset
from gcn_core.figures import theme
from gcn_core.figures.builder import PAGE_WIDTH, PlotlyDict
from gcn_core.text.characters import to_printable
from gcn_core.text.translation import join_sentences

_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_MARGIN = 20
_GAP = 10
_WIDTH = PAGE_WIDTH + 2 * _MARGIN
#: A line's height, in units of the size of its type.
_LINE_HEIGHT = 1.3
#: DejaVu Sans, which Linux uses if it has nothing like Arial, is this much wider.
_WIDEST_FONT = 1.15
_TEXT_SIZE = 15
_TITLE_SIZE = 20
_SMALL_SIZE = 13
_FORMULA_SIZE = 20
#: How many pixels of a PNG go into one pixel of the layout.
_PNG_RESOLUTION = 2

ET.register_namespace("", _SVG_NAMESPACE)


def view_picture(content: TitledView, kind: str) -> bytes:
    """Return the view as "svg", "pdf" or "png". The last two are rendered from the SVG."""
    rows = []
    for charts in content.view.rows:
        rows.append([SlideFigure(c, ChartRequest("svg", "paper", content.frame_of(c))) for c in charts])
    figures = [figure for row in rows for figure in row]
    orders = [RenderOrder(figure.still, "svg", figure.width) for figure in figures]
    with open_renderer() as render_orders:
        drawings = dict(zip(figures, render_orders(orders), strict=True))
        sheet = _lay_out(content, rows, drawings)
        if kind == "svg":
            return sheet.to_svg()
        width = _PNG_RESOLUTION * _WIDTH if kind == "png" else _WIDTH
        [picture] = render_orders([RenderOrder(sheet.to_figure(), kind, width)])
    return picture


class _Sheet:
    """An SVG drawing that is filled from the top down."""

    def __init__(self) -> None:
        self._root = ET.Element(f"{{{_SVG_NAMESPACE}}}svg")
        ET.SubElement(self._root, "rect", width="100%", height="100%", fill=theme.PAPER)
        #: Where the next part goes.
        self._top: float = _MARGIN

    @property
    def _height(self) -> int:
        return math.ceil(self._top - _GAP + _MARGIN)

    def add_paragraph(self, text: str, size: int = _TEXT_SIZE, **style: str) -> None:
        """Add text across the whole width. ``style`` has attributes of SVG."""
        if text:
            self._top += self._write(text, _MARGIN, self._top, PAGE_WIDTH, size, style) + _GAP

    def add_formula(self, latex: str) -> None:
        """Add a centred formula, which shrinks to fit the width."""
        formula = typeset(latex)
        em = min(_FORMULA_SIZE, PAGE_WIDTH / formula.width)
        width, height = em * formula.width, em * formula.height
        self._draw(formula.svg.encode(), (_WIDTH - width) / 2, self._top, width, height)
        self._top += height + _GAP

    def add_row(self, row: Sequence[SlideFigure], drawings: Mapping[SlideFigure, bytes]) -> None:
        """Add figures side by side, each above its caption."""
        room = PAGE_WIDTH - _GAP * (len(row) - 1)
        stretch = room / sum(figure.chart.width for figure in row)
        zoom = min(1, stretch)
        caption_top = self._top + zoom * max(figure.height for figure in row) + _GAP / 2
        left: float = _MARGIN
        caption_heights = []
        for figure in row:
            column = stretch * figure.chart.width
            width, height = zoom * figure.width, zoom * figure.height
            self._draw(drawings[figure], left + (column - width) / 2, self._top, width, height)
            caption_heights.append(self._write(figure.caption, left, caption_top, column, _TEXT_SIZE, {}))
            left += column + _GAP
        self._top = caption_top + max(caption_heights) + _GAP

    def to_svg(self) -> bytes:
        """Return the drawing as a file."""
        size = {"width": str(_WIDTH), "height": str(self._height), "viewBox": f"0 0 {_WIDTH} {self._height}"}
        self._root.attrib |= size
        return ET.tostring(self._root, "utf-8")

    def to_figure(self) -> PlotlyDict:
        """Return an empty Plotly figure that has the drawing as its one image, for the renderer."""
        return image_figure(svg_data_url(self.to_svg()), "".join(self._root.itertext()), _WIDTH, self._height)

    def _draw(self, svg: bytes, left: float, top: float, width: float, height: float) -> None:
        drawing = ET.fromstring(svg)
        place = {"x": left, "y": top, "width": width, "height": height}
        drawing.attrib |= {name: f"{value:.1f}" for name, value in place.items()}
        self._root.append(drawing)

    def _write(
        self, text: str, left: float, top: float, width: float, size: int, style: Mapping[str, str]
    ) -> float:
        """Write wrapped text, and return its height."""
        attributes = {"font-family": theme.PRINT_FONT, "font-size": str(size), "fill": theme.INK, **style}
        lines = wrap_lines(to_printable(text), width / (_WIDEST_FONT * size))
        for number, line in enumerate(lines):
            baseline = top + size * (1 + number * _LINE_HEIGHT)
            element = ET.SubElement(self._root, "text", attributes, x=f"{left:.1f}", y=f"{baseline:.1f}")
            element.set("xml:space", "preserve")
            element.text = line
        return len(lines) * size * _LINE_HEIGHT


def _lay_out(
    content: TitledView, rows: Sequence[Sequence[SlideFigure]], drawings: Mapping[SlideFigure, bytes]
) -> _Sheet:
    view = content.view
    sheet = _Sheet()
    sheet.add_paragraph(content.title, _TITLE_SIZE, fill=theme.DEEP)
    for paragraph in content.lead:
        sheet.add_paragraph(paragraph)
    if view.formula:
        sheet.add_formula(view.formula)
    for row in rows:
        sheet.add_row(row, drawings)
    for note in view.notes:
        sheet.add_paragraph(note)
    for title, source in view.listings.items():
        sheet.add_paragraph(f"# {title}\n{source}", _SMALL_SIZE, style="font-family: monospace")
    sheet.add_paragraph(join_sentences(*view.footnotes), _SMALL_SIZE, fill=theme.MUTED)
    return sheet
