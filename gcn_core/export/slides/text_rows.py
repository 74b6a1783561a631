"""Break prose into the rows that it takes up on a slide. All lengths are in ems."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from gcn_core.export.line_breaks import wrap_spans
from gcn_core.export.prose_html import CODE_SIZE, DISPLAY_MARGIN, INDENT
from gcn_core.export.typesetting import typeset
from gcn_core.text.metrics import text_width
from gcn_core.text.notation import display_width
from gcn_core.text.prose import Line, Prose, Span

LINE_HEIGHT = 1.22
#: The part of a row of plain text that lies above its baseline.
TEXT_ASCENT = 0.92
#: The width of a letter of code, in the widest of the usual fonts.
_CODE_WIDTH = 0.61 * CODE_SIZE


@dataclass(frozen=True)
class Piece:
    """A span with its place in a row."""

    span: Span
    x: float
    width: float
    #: How far it reaches above and below the baseline.
    ascent: float = TEXT_ASCENT
    descent: float = LINE_HEIGHT - TEXT_ASCENT
    #: A formula that is wider than the row is drawn smaller, by this factor.
    scale: float = 1


@dataclass(frozen=True)
class Row:
    """As much of a line as fits the width."""

    line: Line
    pieces: tuple[Piece, ...]
    #: Whether the line begins here, with its marker.
    is_first: bool

    @property
    def ascent(self) -> float:
        """The height above the baseline."""
        return max([TEXT_ASCENT, *(piece.ascent + self._margin for piece in self.pieces)])

    @property
    def descent(self) -> float:
        """The height below the baseline."""
        return max([LINE_HEIGHT - TEXT_ASCENT, *(piece.descent + self._margin for piece in self.pieces)])

    @property
    def _margin(self) -> float:
        return DISPLAY_MARGIN if self.line.is_display else 0


@lru_cache(maxsize=1024)
def text_rows(prose: Prose, width: float, bold: bool = False) -> tuple[Row, ...]:
    """Return the rows of the prose in a column of this width."""
    return tuple(row for line in prose.lines for row in _line_rows(line, width, bold))


def text_height(prose: Prose, width: float, bold: bool = False) -> float:
    """Return the height of the prose in a column of this width."""
    return sum(row.ascent + row.descent for row in text_rows(prose, width, bold))


def smallest_scale(prose: Prose, width: float, bold: bool = False) -> float:
    """Return the factor by which the widest formula must shrink to fit the column, or 1 if none must."""
    return min((piece.scale for row in text_rows(prose, width, bold) for piece in row.pieces), default=1)


def _line_rows(line: Line, width: float, bold: bool) -> Iterator[Row]:
    left = INDENT * line.depth
    room = max(width - left, 1)
    place = partial(_place, room=room, bold=bold, inline=not line.is_display)
    for number, spans in enumerate(wrap_spans(line.spans, room, lambda span: place(span, 0).width)):
        x = left
        if line.is_display:
            x += (room - place(spans[0], 0).width) / 2
        pieces = []
        for span in spans:
            pieces.append(place(span, x))
            x += pieces[-1].width
        yield Row(line, tuple(pieces), is_first=number == 0)


def _place(span: Span, x: float, *, room: float, bold: bool, inline: bool) -> Piece:
    if span.is_formula:
        formula = typeset(span.text, inline=inline)
        scale = min(1, room / formula.width)
        depth = scale * max(0, formula.depth)
        return Piece(span, x, scale * formula.width, scale * formula.height - depth, depth, scale)
    if span.style.code:
        return Piece(span, x, _CODE_WIDTH * display_width(span.text))
    return Piece(span, x, text_width(span.text, bold or span.style.bold))
