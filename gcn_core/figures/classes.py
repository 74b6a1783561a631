"""The colours of a graph's classes, and their legend."""

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    PAGE_WIDTH,
    Panel,
    PlotlyDict,
    escape_label,
)
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, colour_numbers
from gcn_core.text.notation import display_width, shorten_all

_MAX_CLASS_NAME_LENGTH = 22
_LEGEND_MARKER_SIZE = 11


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


def add_class_key(panel: Panel, graph: Graph) -> None:
    """Fill a panel with a key to the classes, for a figure whose legend names other things."""
    if not has_class_legend(graph):
        return
    names = shorten_all(graph.class_titles, _MAX_CLASS_NAME_LENGTH)
    indent = 8.0
    x = indent
    line = 0
    entry_xs = []
    entry_lines = []
    for name in names:
        entry_width = 26 + 7 * display_width(name)
        if x + entry_width > panel.width:
            x = indent
            line += 1
        entry_xs.append(x)
        entry_lines.append(line)
        x += entry_width
    panel.set_ranges((0, panel.width), (max(line + 0.5, 1.5), -0.5))
    panel.add(
        x=entry_xs,
        y=entry_lines,
        marker={"size": _LEGEND_MARKER_SIZE, "color": class_palette(graph)},
        text=list(map(escape_label, names)),
        mode="markers+text",
        textposition="middle right",
        textfont={"size": 13},
        cliponaxis=False,
    )
