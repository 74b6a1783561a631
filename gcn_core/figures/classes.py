"""The colours of a graph's classes, and the entries of a legend or a key that explain them."""

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    PAGE_WIDTH,
    Panel,
    PlotlyDict,
    escape_label,
)
from gcn_core.figures.keys import MARKER_SIZE, KeyEntry
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, colour_numbers
from gcn_core.text.notation import display_width, shorten_all

_MAX_CLASS_NAME_LENGTH = 22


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
        panel.add(name=escape_label(name), marker={"size": MARKER_SIZE, "color": colour}, **entry)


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
