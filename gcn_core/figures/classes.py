"""The colours of a graph's classes, and the legends and keys that explain colours and marks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    PAGE_WIDTH,
    Panel,
    PlotlyDict,
    TextRole,
    escape_label,
)
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, colour_numbers
from gcn_core.text.notation import display_width, shorten_all

_MAX_CLASS_NAME_LENGTH = 22
_LEGEND_MARKER_SIZE = 11
#: These measures of a key are in pixels. They leave room for the larger type of a talk.
_KEY_INDENT = 8.0
_KEY_LINE_HEIGHT = 19
_KEY_MARKER_WIDTH = 28
_KEY_CHARACTER_WIDTH = 7


class KeyEntry(NamedTuple):
    """A marker in a key, with what it means. The label is plain text."""

    label: str
    colour: str
    outline_width: float = 0
    symbol: str = "circle"


def class_palette(graph: Graph) -> list[str]:
    """Return the colour of each of the graph's classes."""
    return [theme.colour(number) for number in colour_numbers(graph)]


def class_colours(graph: Graph, nodes: Array) -> list[str]:
    """Return the colour of each of these nodes' classes."""
    labels = np.full(len(nodes), NO_LABEL) if graph.labels is None else graph.labels[nodes]
    colours = [*class_palette(graph), theme.NODE]  # NO_LABEL is −1, and so picks the last colour.
    return [colours[label] for label in labels.tolist()]


def has_class_legend(graph: Graph) -> bool:
    """Return whether the graph has classes, and no more of them than there are colours."""
    return 0 < len(graph.classes) <= len(theme.PALETTE)


def add_class_legend(panel: Panel, graph: Graph, title: str = "") -> None:
    """Add the classes to the figure's legend, unless there are more classes than colours."""
    if not has_class_legend(graph):
        return
    panel.builder.show_legend()
    entry: PlotlyDict = {"x": [None], "y": [None], "mode": "markers", "showlegend": True, "legendrank": 2000}
    if title:
        # The title is an entry, since Plotly leaves a legend's own title out when it decides to wrap.
        panel.add(name=title, marker={"color": theme.TRANSPARENT}, **entry)
    names = shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
    for name, colour in zip(names, class_palette(graph), strict=True):
        panel.add(name=escape_label(name), marker={"size": _LEGEND_MARKER_SIZE, "color": colour}, **entry)


def legend_height(graph: Graph, share: float, titled: bool = False, others: tuple[str, ...] = ()) -> int:
    """Return the pixels that `add_class_legend` needs under a figure of this share of the page's width.

    ``others`` are the names of any further entries of the legend.
    """
    names = list(others)
    if has_class_legend(graph):
        names += shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
    if not names:
        return 0
    # Plotly gives every entry the width of the longest.
    entry_width = 45 + 6.5 * max(map(display_width, names))
    entries_per_line = max(1, share * PAGE_WIDTH // entry_width)
    n_entries = len(names) + 1 if titled else len(names)
    line_height = 21
    return 6 + line_height * int(np.ceil(n_entries / entries_per_line))


def class_key_entries(graph: Graph) -> list[KeyEntry]:
    """Return an entry for each class, or none if there are more classes than colours."""
    if not has_class_legend(graph):
        return []
    names = shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
    return list(map(KeyEntry, names, class_palette(graph)))


def add_key(panel: Panel, groups: Sequence[Sequence[KeyEntry]]) -> None:
    """Fill a panel with a key. Each group of entries starts on a new line."""
    n_lines = 0
    for entries in filter(None, groups):
        xs, lines = _place_entries(entries, panel.width)
        marker = {
            "size": _LEGEND_MARKER_SIZE,
            "color": [entry.colour for entry in entries],
            "symbol": [entry.symbol for entry in entries],
            "line": {"color": theme.INK, "width": [entry.outline_width for entry in entries]},
        }
        panel.add(
            x=xs,
            y=[n_lines + line for line in lines],
            marker=marker,
            text=[escape_label(entry.label) for entry in entries],
            mode="markers+text",
            textposition="middle right",
            textfont={"size": 13},
            text_role=TextRole.KEY.value,
            cliponaxis=False,
        )
        n_lines += lines[-1] + 1
    lines_of_room = max(n_lines, panel.height / _KEY_LINE_HEIGHT)
    panel.set_ranges((0, panel.width), (lines_of_room - 0.5, -0.5))


def key_height(groups: Sequence[Sequence[KeyEntry]], width: float) -> int:
    """Return the pixels that `add_key` needs in a panel of this width."""
    n_lines = 0
    for entries in filter(None, groups):
        _xs, lines = _place_entries(entries, width)
        n_lines += lines[-1] + 1
    return n_lines * _KEY_LINE_HEIGHT


def _place_entries(entries: Sequence[KeyEntry], width: float) -> tuple[list[float], list[int]]:
    """Return each entry's distance from the left edge, and its line."""
    x = _KEY_INDENT
    line = 0
    xs = []
    lines = []
    for entry in entries:
        entry_width = _KEY_MARKER_WIDTH + _KEY_CHARACTER_WIDTH * display_width(entry.label)
        if x + entry_width > width:
            x = _KEY_INDENT
            line += 1
        xs.append(x)
        lines.append(line)
        x += entry_width
    return xs, lines
