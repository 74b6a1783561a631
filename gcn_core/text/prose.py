"""Text with emphasis, lists and formulas, as every writer of a slide takes it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from gcn_core.text.characters import to_printable

BULLET = "•"


@dataclass(frozen=True)
class Style:
    """How a piece of text looks."""

    bold: bool = False
    italic: bool = False
    code: bool = False
    #: The address that the text links to.
    link: str = ""


@dataclass(frozen=True)
class Span:
    """A piece of a line: text in one style, or a formula."""

    #: For a formula, this is LaTeX that has passed `checked_formula`.
    text: str
    style: Style = Style()
    is_formula: bool = False


@dataclass(frozen=True)
class Line:
    """What stands between two line breaks of the author's. It wraps if it is too long."""

    spans: tuple[Span, ...] = ()
    #: How many lists or quotations the line is inside.
    depth: int = 0
    #: The bullet or the number of a list's item, which stands to the left of the line.
    marker: str = ""
    #: Whether the line is one formula, which is centred and set in display style.
    is_display: bool = False

    @property
    def text(self) -> str:
        """The line as plain text, with its formulas between dollar signs."""
        texts = [f"${span.text}$" if span.is_formula else span.text for span in self.spans]
        marker = f"{self.marker} " if self.marker else ""
        return marker + "".join(texts)


@dataclass(frozen=True)
class Prose:
    """Lines of text. It is false if there are none."""

    lines: tuple[Line, ...] = ()
    #: What its author should be told, such as that a formula is mistyped.
    problems: tuple[str, ...] = ()

    @classmethod
    def plain(cls, text: str) -> "Prose":
        """Return prose that reads exactly as this text does."""
        return cls(tuple(Line((Span(line),) if line else ()) for line in visible_lines(text)))

    def __bool__(self) -> bool:
        return bool(self.lines)

    def __add__(self, other: "Prose") -> "Prose":
        """Return these lines, followed by the other's."""
        return Prose(self.lines + other.lines, self.problems + other.problems)

    @property
    def text(self) -> str:
        """The prose as plain text."""
        return "\n".join(line.text for line in self.lines)

    @property
    def has_formulas(self) -> bool:
        """Whether any line holds a formula."""
        return any(span.is_formula for line in self.lines for span in line.spans)


def visible_lines(text: str) -> list[str]:
    """Return a text's lines, without white space at their ends and without empty lines round the whole."""
    lines = [line.rstrip() for line in to_printable(text).split("\n")]
    trimmed = "\n".join(lines).strip("\n")
    return trimmed.split("\n") if trimmed else []


def merge_spans(spans: Iterable[Span]) -> Iterator[Span]:
    """Join neighbouring spans of text that have the same style."""
    for (_style, is_formula), group in groupby(spans, key=lambda span: (span.style, span.is_formula)):
        alike = list(group)
        if is_formula:
            yield from alike
        elif text := "".join(span.text for span in alike):
            yield replace(alike[0], text=text)
