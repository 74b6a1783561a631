"""Read a scene's Markdown as `Prose`. HTML in it is only text, and no picture is fetched."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from gcn_core.text.characters import to_printable
from gcn_core.text.notation import shorten
from gcn_core.text.prose import BULLET, Line, Prose, Span, Style, merge_spans, visible_lines
from gcn_core.text.translation import _, join_sentences
from gcn_core.text.user_formulas import MAX_FORMULA_LENGTH, FormulaError, checked_formula

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_FORMULAS = 100
#: The indentation of a list stops growing at this depth.
_MAX_DEPTH = 4
#: A message quotes this many characters of a formula.
_MAX_QUOTED_LENGTH = 40
_LINK_SCHEMES = ("http://", "https://", "mailto:")
#: Matches what has a meaning anywhere in a line, and what has one only at its start.
_INLINE_SYNTAX = re.compile(r"[\\*_`\[<&$]")
_BLOCK_SYNTAX = re.compile(r"^(?:[#>+~-]|\d+[.)](?=\s|$))")
#: Matches a formula between double dollars. Its lines are joined, since a leading + would start a list.
_DISPLAYED_FORMULA = re.compile(r"(?<!\\)\$\$[^$]+\$\$")
#: Matches what was meant as a formula but is not read as one: between LaTeX's brackets, with spaces inside
#: its dollar signs, or with one of those missing.
_STRAY_FORMULA = re.compile(
    r"(?<!\\)(?:\\\(.+\\\)|\\\[.*[=^_].*\\\]|\$ [^$]+ \$(?! ?\d)|\$[^$]*(?:\^|_\{|\\[A-Za-z]{2}))"
)


def parse_markdown(text: str) -> Prose:
    r"""Read Markdown with ``$…$`` formulas. Every line break is kept.

    A formula that cannot be used stays in the text as it was typed, and `Prose.problems` says why.

    >>> print(parse_markdown("Costs $5 and $6\n- *one* $x^2$").text)
    Costs $5 and $6
    • one $x^{2}$
    """
    if not text:
        return Prose()
    reader = _Reader()
    source = _DISPLAYED_FORMULA.sub(lambda match: match[0].replace("\n", " "), to_printable(text))
    for token in _parser().parse(source):
        reader.read_block(token)
    return Prose(tuple(reader.lines), tuple(dict.fromkeys(reader.problems)))


def escape_markdown(text: str) -> str:
    r"""Return Markdown that reads exactly as this plain text. Text that already does is left as it is.

    >>> print(escape_markdown("Costs $5 and $6"), "|", escape_markdown("or 3*4*5"))
    Costs $5 and $6 | or 3\*4\*5
    """
    if parse_markdown(text) == Prose.plain(text):
        return text
    return "\n".join(map(_escape_line, visible_lines(text)))


def _escape_line(line: str) -> str:
    line = _INLINE_SYNTAX.sub(r"\\\g<0>", line)
    if line[:1].isspace():
        # Markdown drops the white space before a line's first other character.
        return f"&#{ord(line[0])};{line[1:]}"
    return _BLOCK_SYNTAX.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", line)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False})
    # These would swallow what people type on slides: indented lines, dashes, and "[1]: Kipf".
    parser.disable(["code", "hr", "lheading", "reference"])
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
    )
    # The rule for $$ within a paragraph also finds it on lines of its own, and leaves what follows it alone.
    parser.disable("math_block")
    return parser


@dataclass
class _List:
    """A list or a quotation that the reader is inside."""

    #: The number of the next item, or None if there are no numbers.
    number: int | None = None


class _Reader:
    """Turns markdown-it's tokens into lines, one token at a time."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.problems: list[str] = []
        self._lists: list[_List] = []
        #: The marker and the spans of the line that is being read.
        self._marker = ""
        self._spans: list[Span] = []
        #: The styles that have been opened and not yet closed.
        self._styles = [Style()]
        #: The number of the first line of the source that has not been read.
        self._next_source_line = 0
        self._n_formulas = 0

    def read_block(self, token: "Token") -> None:
        """Read a token of the top level."""
        match token.type:
            case "bullet_list_open" | "blockquote_open":
                self._end_empty_item()
                self._lists.append(_List())
            case "ordered_list_open":
                self._end_empty_item()
                self._lists.append(_List(int(token.attrs.get("start", 1))))
            case "bullet_list_close" | "ordered_list_close" | "blockquote_close":
                self._lists.pop()
            case "list_item_open":
                self._start_item(token)
            case "list_item_close":
                self._end_empty_item()
            case "heading_open":
                self._styles.append(Style(bold=True))
            case "heading_close":
                self._styles.pop()
            case "fence":
                self._read_code(token)
            case "inline":
                self._read_paragraph(token)

    def _start_item(self, token: "Token") -> None:
        assert token.map is not None
        self._skip_to(token.map[0], end=token.map[0] + 1)
        current = self._lists[-1]
        if current.number is None:
            self._marker = BULLET
        else:
            self._marker = f"{current.number}{token.markup}"
            current.number += 1

    def _end_empty_item(self) -> None:
        if self._marker:
            self._end_line()

    def _skip_to(self, start: int, end: int) -> None:
        """Keep the empty lines before a block, which takes up these lines of the source."""
        if self.lines and not self.lines[-1].is_display:
            self.lines += [Line()] * (start - self._next_source_line)
        self._next_source_line = end

    def _read_code(self, token: "Token") -> None:
        assert token.map is not None
        self._skip_to(*token.map)
        for line in token.content.splitlines():
            self._spans.append(Span(line.expandtabs(4).rstrip(), Style(code=True)))
            self._end_line()

    def _read_paragraph(self, token: "Token") -> None:
        assert token.map is not None
        self._skip_to(*token.map)
        other_text = token.content
        for child in token.children or []:
            self._read_inline(child)
            if child.type in ("math_inline", "math_inline_double", "code_inline"):
                other_text = other_text.replace(child.markup + child.content + child.markup, "", 1)
        self._end_line_with_text()
        if any(_STRAY_FORMULA.search(line[:MAX_FORMULA_LENGTH]) for line in other_text.splitlines()):
            self.problems.append(_("Put a formula between dollar signs, with no space next to them: $x^2$."))

    def _read_inline(self, token: "Token") -> None:
        style = self._styles[-1]
        match token.type:
            case "softbreak" | "hardbreak":
                self._end_line_with_text()
            case "strong_open":
                self._styles.append(replace(style, bold=True))
            case "em_open":
                self._styles.append(replace(style, italic=True))
            case "link_open":
                address = str(token.attrs["href"])
                is_allowed = address.lower().startswith(_LINK_SCHEMES)
                self._styles.append(replace(style, link=address if is_allowed else ""))
            case "strong_close" | "em_close" | "link_close":
                self._styles.pop()
            case "code_inline":
                self._spans.append(Span(token.content, replace(style, code=True)))
            case "math_inline" | "math_inline_double":
                self._read_formula(token.content, token.markup)
            case "image":
                self._spans.append(Span(f"![{token.content}]({token.attrs['src']})", style))
                self.problems.append(_("An image is never fetched from an address. Choose “Add an image”."))
            case _:
                # A character's code, such as &#10;, must not break a line.
                self._add_text(to_printable(token.content).replace("\n", " "), style)

    def _add_text(self, text: str, style: Style) -> None:
        follows_display = not self._spans and self.lines and self.lines[-1].is_display
        self._spans.append(Span(text.lstrip(" ") if follows_display else text, style))

    def _read_formula(self, source: str, dollars: str) -> None:
        try:
            formula = Span(self._checked(source), is_formula=True)
        except FormulaError as error:
            typed = " ".join(f"{dollars}{source}{dollars}".split())
            self._spans.append(Span(typed, Style(code=True)))
            heading = _("The formula {formula} cannot be shown.", formula=shorten(typed, _MAX_QUOTED_LENGTH))
            self.problems.append(join_sentences(heading, str(error)))
            return
        if dollars == "$":
            self._spans.append(formula)
            return
        self._end_line_with_text()
        while self.lines and self.lines[-1] == Line():
            self.lines.pop()
        self._spans.append(formula)
        self._end_line(is_display=True)

    def _checked(self, source: str) -> str:
        self._n_formulas += 1
        if self._n_formulas > MAX_FORMULAS:
            raise FormulaError(_("One text may have up to {limit} formulas.", limit=MAX_FORMULAS))
        return checked_formula(source)

    def _end_line_with_text(self) -> None:
        if any(span.text.strip() for span in self._spans):
            self._end_line()
        self._spans = []

    def _end_line(self, is_display: bool = False) -> None:
        spans = list(merge_spans(self._spans))
        if spans and not spans[-1].is_formula:
            spans[-1] = replace(spans[-1], text=spans[-1].text.rstrip())
        depth = min(len(self._lists), _MAX_DEPTH)
        self.lines.append(Line(tuple(spans), depth, self._marker, is_display))
        self._marker = ""
        self._spans = []
