"""The key to the colours and marks of the Model page's figure.

Plotly's legend gives every entry the width of the longest once it wraps, and would need twice as many lines.
"""

from dataclasses import dataclass

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, PAGE_WIDTH, FigureBuilder
from gcn_core.figures.classes import class_palette, has_class_legend
from gcn_core.figures.keys import KeyEntry, add_key_entries
from gcn_core.graphs.graph import Graph
from gcn_core.text.notation import shorten_all, width_in_ems
from gcn_core.text.translation import _

#: A talk enlarges the type, so each text gets the room that it needs at this size.
_ROOM_PER_EM = 14
#: An entry's marker, with the gaps on both sides of it, takes this many pixels.
_MARKER_ROOM = 27
_INDENT = 10
_LINE_HEIGHT = 19
_MAX_CLASS_NAME_LENGTH = 22


@dataclass(frozen=True)
class Key:
    """The entries, each with its x coordinate in pixels and the number of its line."""

    entries: list[KeyEntry]
    xs: list[float]
    lines: list[int]

    @classmethod
    def of(cls, graph: Graph) -> "Key":
        """Lay out the graph's classes and then the marks, which start the second line if one is too few."""
        classes = _class_entries(graph)
        marks = _mark_entries()
        entries = classes + marks
        fits_one_line = sum(map(_width, entries)) <= PAGE_WIDTH
        xs = []
        lines = []
        x = 0.0
        line = 0
        for entry in entries:
            starts_new_group = entry is marks[0] and line == 0 and not fits_one_line
            if x > 0 and (starts_new_group or x + _width(entry) > PAGE_WIDTH):
                x = 0.0
                line += 1
            xs.append(_INDENT + x)
            lines.append(line)
            x += _width(entry)
        return cls(entries, xs, lines)

    @property
    def height(self) -> int:
        """The pixels that all its lines take."""
        return _LINE_HEIGHT * (self.lines[-1] + 1) + 2

    def draw(self, builder: FigureBuilder) -> None:
        """Draw the key along the bottom of a figure that has no margins."""
        panel = builder.add_panel(y=(0, self.height / builder.height), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
        panel.set_ranges((0, PAGE_WIDTH), (self.height, 0))
        ys = [_LINE_HEIGHT * (line + 0.5) for line in self.lines]
        trace = add_key_entries(panel, self.entries, self.xs, ys)
        builder.update_traces({trace: {"textfont": {"color": theme.MUTED}}})


def _width(entry: KeyEntry) -> float:
    return _MARKER_ROOM + _ROOM_PER_EM * width_in_ems(entry.label)


def _class_entries(graph: Graph) -> list[KeyEntry]:
    if not has_class_legend(graph):
        return []
    entries = []
    names = shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
    for name, colour in zip(names, class_palette(graph), strict=True):
        text = _("class {name}", name=name) if len(name) <= 2 else name
        entries.append(KeyEntry(text, colour))
    return entries


def _mark_entries() -> list[KeyEntry]:
    return [
        KeyEntry(_("fainter: less certain"), theme.FAINT),
        KeyEntry(_("training node"), theme.PAPER, outline_width=2.5),
        KeyEntry(_("wrong prediction"), theme.HIGHLIGHT, symbol="x"),
        KeyEntry(_("positive"), theme.COOL, symbol="square"),
        KeyEntry(_("negative"), theme.WARM, symbol="square"),
        KeyEntry(_("selected"), theme.HIGHLIGHT, symbol="square-open", outline_width=2),
        KeyEntry(_("this stage"), theme.ACCENT, symbol="square-open", outline_width=2),
    ]
