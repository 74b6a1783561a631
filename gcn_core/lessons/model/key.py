"""The key to the colours and marks of the Model page's figure.

Plotly's legend gives every entry the width of the longest once it wraps, and would need twice as many lines.
"""

from dataclasses import dataclass
from typing import NamedTuple

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, PAGE_WIDTH, FigureBuilder, TextRole, escape_label
from gcn_core.figures.classes import class_palette, has_class_legend
from gcn_core.graphs.graph import Graph
from gcn_core.text.notation import shorten_all, width_in_ems
from gcn_core.text.translation import _

_FONT_SIZE = 13
#: A talk enlarges the type, so each text gets the room that it needs at this size.
_ROOM_PER_EM = 14
_MARKER_SIZE = 11
#: An entry's marker, with the gaps on both sides of it, takes this many pixels.
_MARKER_ROOM = 27
_INDENT = 10
_LINE_HEIGHT = 19
_MAX_CLASS_NAME_LENGTH = 22


class _Entry(NamedTuple):
    """A marker and what it means."""

    text: str
    colour: str
    symbol: str = "circle"
    outline_width: float = 0

    @property
    def width(self) -> float:
        return _MARKER_ROOM + _ROOM_PER_EM * width_in_ems(self.text)


@dataclass(frozen=True)
class Key:
    """The entries, each with its x coordinate in pixels and the number of its line."""

    entries: list[_Entry]
    xs: list[float]
    lines: list[int]

    @classmethod
    def of(cls, graph: Graph) -> "Key":
        """Lay out the graph's classes and then the marks, which start the second line if one is too few."""
        classes = _class_entries(graph)
        marks = _mark_entries()
        entries = classes + marks
        fits_one_line = sum(entry.width for entry in entries) <= PAGE_WIDTH
        xs = []
        lines = []
        x = 0.0
        line = 0
        for entry in entries:
            starts_new_group = entry is marks[0] and line == 0 and not fits_one_line
            if x > 0 and (starts_new_group or x + entry.width > PAGE_WIDTH):
                x = 0.0
                line += 1
            xs.append(_INDENT + x)
            lines.append(line)
            x += entry.width
        return cls(entries, xs, lines)

    @property
    def height(self) -> int:
        """The pixels that all its lines take."""
        return _LINE_HEIGHT * (self.lines[-1] + 1) + 2

    def draw(self, builder: FigureBuilder) -> None:
        """Draw the key along the bottom of a figure that has no margins."""
        panel = builder.add_panel(y=(0, self.height / builder.height), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
        panel.set_ranges((0, PAGE_WIDTH), (self.height, 0))
        texts, colours, symbols, outline_widths = map(list, zip(*self.entries, strict=True))
        outline = {"color": theme.INK, "width": outline_widths}
        panel.add(
            x=self.xs,
            y=[_LINE_HEIGHT * (line + 0.5) for line in self.lines],
            mode="markers+text",
            marker={"size": _MARKER_SIZE, "color": colours, "symbol": symbols, "line": outline},
            text=list(map(escape_label, texts)),
            textposition="middle right",
            textfont={"size": _FONT_SIZE, "color": theme.MUTED},
            text_role=TextRole.KEY.value,
            cliponaxis=False,
        )


def _class_entries(graph: Graph) -> list[_Entry]:
    if not has_class_legend(graph):
        return []
    entries = []
    names = shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
    for name, colour in zip(names, class_palette(graph), strict=True):
        text = _("class {name}", name=name) if len(name) <= 2 else name
        entries.append(_Entry(text, colour))
    return entries


def _mark_entries() -> list[_Entry]:
    return [
        _Entry(_("fainter: less certain"), theme.FAINT),
        _Entry(_("training node"), theme.PAPER, outline_width=2.5),
        _Entry(_("wrong prediction"), theme.HIGHLIGHT, "x"),
        _Entry(_("positive"), theme.COOL, "square"),
        _Entry(_("negative"), theme.WARM, "square"),
        _Entry(_("selected"), theme.HIGHLIGHT, "square-open", outline_width=2),
        _Entry(_("this stage"), theme.ACCENT, "square-open", outline_width=2),
    ]
