"""Prose as HTML that needs no style sheet, script or font. Its formulas are drawings."""

from collections.abc import Iterable, Iterator

from markupsafe import Markup, escape

from gcn_core.export.line_breaks import split_words
from gcn_core.export.typesetting import typeset
from gcn_core.figures import theme
from gcn_core.text.prose import Line, Prose, Span, merge_spans

#: In ems: the indentation of each level of a list, and the room above and below a displayed formula.
INDENT = 1.4
DISPLAY_MARGIN = 0.3
#: The size of code, relative to the text round it.
CODE_SIZE = 0.9

_PROSE = Markup('<div class="gcn-prose" style="white-space: pre-wrap; overflow-wrap: anywhere">{}</div>')
_LINE = Markup('<div style="margin-left: {indent:g}em">{marker}{content}</div>')
_DISPLAY = Markup('<div style="padding: {margin}em 0; text-align: center; line-height: 0">{content}</div>')
_MARKER = Markup('<span style="float: left; margin-left: -{indent}em; min-width: {indent}em">{marker}</span>')
_FORMULA = Markup(
    '<img class="gcn-math" src="{url}" alt="{latex}" '
    'style="width: {width:.3f}em; max-width: 100%; vertical-align: -{depth:.3f}em">'
)
_UNBROKEN = Markup('<span style="white-space: nowrap">{}</span>')
_CODE = Markup(
    '<code style="font: {size}em Consolas, Menlo, monospace; line-height: 1; color: inherit; padding: 0; '
    'background: none; white-space: inherit">{content}</code>'
)
_LINK = Markup('<a href="{address}" target="_blank" rel="noopener noreferrer">{content}</a>')


def prose_html(prose: Prose, colour: str = theme.INK) -> Markup:
    """Return the prose as one element. The text inherits its look, and the formulas have this colour."""
    return _PROSE.format(Markup().join(_line_html(line, colour) for line in prose.lines))


def _line_html(line: Line, colour: str) -> Markup:
    if line.is_display:
        formula = _formula_html(line.spans[0].text, colour, inline=False)
        content = _DISPLAY.format(margin=DISPLAY_MARGIN, content=formula)
    else:
        content = Markup().join(_pieces_html(line.spans, colour)) or Markup("<br>")
    marker = _MARKER.format(indent=INDENT, marker=line.marker) if line.marker else ""
    return _LINE.format(indent=INDENT * line.depth, marker=marker, content=content)


def _pieces_html(spans: Iterable[Span], colour: str) -> Iterator[Markup]:
    """Yield a line's HTML in pieces, so that no line break parts a formula from its comma."""
    text: list[Span] = []
    for word in split_words(tuple(spans)):
        if not any(span.is_formula for span in word):
            text += word
            continue
        yield _spans_html(text, colour)
        # The space after the word stays outside, so that the line can break there.
        last = word[-1]
        trimmed = last.text if last.is_formula else last.text.rstrip(" ")
        text = [Span(last.text.removeprefix(trimmed), last.style)]
        yield _UNBROKEN.format(_spans_html([*word[:-1], Span(trimmed, last.style, last.is_formula)], colour))
    yield _spans_html(text, colour)


def _spans_html(spans: Iterable[Span], colour: str) -> Markup:
    return Markup().join(_span_html(span, colour) for span in merge_spans(spans))


def _span_html(span: Span, colour: str) -> Markup:
    if span.is_formula:
        return _formula_html(span.text, colour, inline=True)
    html = escape(span.text)
    if span.style.code:
        html = _CODE.format(size=CODE_SIZE, content=html)
    if span.style.italic:
        html = Markup("<em>{}</em>").format(html)
    if span.style.bold:
        html = Markup("<strong>{}</strong>").format(html)
    if span.style.link:
        html = _LINK.format(address=span.style.link, content=html)
    return html


def _formula_html(latex: str, colour: str, inline: bool) -> Markup:
    formula = typeset(latex, inline=inline, colour=colour)
    depth = max(0, formula.depth) if inline else 0
    return _FORMULA.format(url=formula.data_url, latex=latex, width=formula.width, depth=depth)
