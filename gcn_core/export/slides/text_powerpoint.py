"""Write a box's prose into a PowerPoint placeholder.

A formula is a picture, which PowerPoint cannot put inside a paragraph. So text with formulas is written row
by row: spaces leave a gap for each formula, and its picture lies over the gap. Other text flows as usual.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from gcn_core.export.prose_html import CODE_SIZE, INDENT
from gcn_core.export.slides.boxes import FONT_SIZES, Box
from gcn_core.export.slides.calibri import calibri_width
from gcn_core.export.slides.text_rows import LINE_HEIGHT, TEXT_ASCENT, Piece, Row
from gcn_core.export.typesetting import typeset
from gcn_core.text.notation import display_width
from gcn_core.text.prose import Line, Span

#: PowerPoint measures in English Metric Units.
EMU_PER_PIXEL = 9525
_POINTS_PER_PIXEL = 0.75
#: The width in ems of a space in Calibri, the font of the theme.
_SPACE_WIDTH = calibri_width(" ")
#: The font of code, and the width in ems of its letters.
_CODE_FONT = "Consolas"
_CODE_WIDTH = 0.55 * CODE_SIZE
#: The highest number with which PowerPoint starts a list.
_MAX_LIST_NUMBER = 32767


def formula_boxes(box: Box) -> Iterator[Box]:
    """Yield a box for each formula in this box's prose, where the text leaves its gap."""
    if not box.prose.has_formulas:
        return
    em = box.font_size
    top = box.y
    for row in box.rows:
        baseline = top + em * row.ascent
        for piece in _as_powerpoint_sets(row, box.is_heading):
            if piece.span.is_formula:
                formula = typeset(piece.span.text, inline=not row.line.is_display, colour=box.colour)
                x = box.x + em * piece.x
                y = baseline - em * piece.ascent
                yield Box(
                    "formula", x, y, em * piece.width, em * (piece.ascent + piece.descent), formula=formula
                )
        top = baseline + em * row.descent


def _as_powerpoint_sets(row: Row, is_heading: bool) -> Iterator[Piece]:
    """Yield the row's pieces where PowerPoint's fonts put them. A formula is in the middle of its gap."""
    x = row.pieces[0].x if row.pieces else 0
    for piece in row.pieces:
        span = piece.span
        if span.is_formula:
            width = _SPACE_WIDTH * _count_spaces(piece)
            yield replace(piece, x=x + (width - piece.width) / 2)
        elif span.style.code:
            width = _CODE_WIDTH * display_width(span.text)
            yield replace(piece, x=x)
        else:
            width = calibri_width(span.text, is_heading or span.style.bold)
            yield replace(piece, x=x)
        x += width


def _count_spaces(formula: Piece) -> int:
    return round(formula.width / _SPACE_WIDTH)


def write_prose(frame: Any, box: Box) -> None:
    """Fill a placeholder's text frame. Only type that had to shrink or grow gets a size of its own."""
    if box.prose.has_formulas:
        _write_rows(frame, box)
        return
    for number, line in enumerate(box.prose.lines):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        _set_list_style(paragraph, line, box.font_size, with_marker=True)
        _add_runs(paragraph, line.spans, box)


def _write_rows(frame: Any, box: Box) -> None:
    """Write each row as a paragraph of a fixed height, with space before it for formulas that are taller."""
    from pptx.util import Emu

    em = EMU_PER_PIXEL * box.font_size
    frame.word_wrap = True
    # Programs differ on whether they leave space before a first paragraph.
    frame.margin_top = Emu(round(em * (box.rows[0].ascent - TEXT_ASCENT)))
    # A row that is a little wider than it was measured must not wrap.
    frame.margin_right = Emu(-round(2 * em))
    overhang = 0.0
    for number, row in enumerate(box.rows):
        paragraph = frame.add_paragraph() if number else frame.paragraphs[0]
        paragraph.line_spacing = Emu(round(em * LINE_HEIGHT))
        if number:
            paragraph.space_before = Emu(round(em * (overhang + row.ascent - TEXT_ASCENT)))
        overhang = row.descent - (LINE_HEIGHT - TEXT_ASCENT)
        _set_list_style(paragraph, row.line, box.font_size, with_marker=row.is_first)
        if row.line.is_display:
            _add_runs(paragraph, [], box)
        else:
            _add_runs(paragraph, map(_with_gap_for_formula, row.pieces), box)


def _with_gap_for_formula(piece: Piece) -> Span:
    """Return a piece's span, or as many spaces as its formula is wide. LibreOffice ignores tab stops."""
    if not piece.span.is_formula:
        return piece.span
    return Span("\N{NO-BREAK SPACE}" * _count_spaces(piece))


def _add_runs(paragraph: Any, spans: Iterable[Span], box: Box) -> None:
    for span in spans:
        run = paragraph.add_run()
        run.text = span.text
        run.font.bold = span.style.bold or None
        run.font.italic = span.style.italic or None
        if span.style.link:
            run.hyperlink.address = span.style.link
        if span.style.code:
            run.font.name = _CODE_FONT
            run.font.size = _font_size(CODE_SIZE * box.font_size)
        elif box.font_size != FONT_SIZES[box.role]:
            run.font.size = _font_size(box.font_size)
    if not paragraph.runs and box.font_size != FONT_SIZES[box.role]:
        _add_element(paragraph._p, "endParaRPr", sz=_font_size(box.font_size).centipoints)


def _font_size(pixels: float) -> Any:
    """Return a size in points, rounded down to a tenth."""
    from pptx.util import Pt

    return Pt(max(1, int(10 * _POINTS_PER_PIXEL * pixels) / 10))


def _set_list_style(paragraph: Any, line: Line, font_size: float, with_marker: bool) -> None:
    """Indent a paragraph, and give it PowerPoint's own bullet or number."""
    if not line.depth:
        return
    indent = round(EMU_PER_PIXEL * font_size * INDENT)
    properties = paragraph._p.get_or_add_pPr()
    properties.set("marL", str(indent * line.depth))
    if not (line.marker and with_marker):
        return
    properties.set("indent", str(-indent))
    number = line.marker[:-1]
    if number:
        scheme = "arabicPeriod" if line.marker.endswith(".") else "arabicParenR"
        _add_element(properties, "buAutoNum", type=scheme, startAt=min(max(int(number), 1), _MAX_LIST_NUMBER))
    else:
        _add_element(properties, "buChar", char=line.marker)


def _add_element(parent: Any, name: str, **attributes: object) -> Any:
    """Append an element of DrawingML that python-pptx has no property for."""
    from pptx.oxml.xmlchemy import OxmlElement

    element = OxmlElement(f"a:{name}")
    element.attrib.update({key: str(value) for key, value in attributes.items()})
    parent.append(element)
    return element
