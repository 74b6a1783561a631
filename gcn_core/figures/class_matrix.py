"""The class-to-class matrix: which classes the neighbours of each class have."""

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, Interval, escape_label, to_json_list
from gcn_core.figures.classes import class_palette
from gcn_core.graphs.graph import Array, Graph
from gcn_core.text.notation import display_width, shorten_all
from gcn_core.text.translation import _

#: Of more classes than this, only the largest are drawn.
MAX_DRAWN_CLASSES = 8
_MAX_NAME_LENGTH = 16
#: These lengths are in pixels.
_CHARACTER_WIDTH = 6.6
_DOT_WIDTH = 24
_MAX_CELL = 64
#: The row for chance stands this many cells below the others.
_GAP = 0.3


def add_class_matrix(
    builder: FigureBuilder, x: Interval, title: str, graph: Graph, shares: Array, chance: Array
) -> None:
    """Add a panel with each class's shares of neighbours in per cent, and below them a row for chance.

    Each row is named, and each column is marked by its class's colour.
    """
    drawn = np.sort(np.argsort(-chance, kind="stable")[:MAX_DRAWN_CLASSES])
    n = len(drawn)
    titles = shorten_all(graph.class_titles, _MAX_NAME_LENGTH)
    names = [*(titles[label] for label in drawn), _("By chance")]
    rows = np.append(np.arange(n), n + _GAP)

    # The axes count cells, from the middle of the first. The names and the dots lie before it.
    panel = builder.add_panel(x, title=title, xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    names_width = _CHARACTER_WIDTH * max(map(display_width, names)) + _DOT_WIDTH
    cell_width = min(_MAX_CELL, (panel.width - names_width) / n)
    cell_height = min(_MAX_CELL, (panel.height - _DOT_WIDTH) / (n + 1 + _GAP))
    left = -0.5 - (panel.width + names_width - n * cell_width) / 2 / cell_width
    top = -0.5 - _DOT_WIDTH / cell_height
    panel.set_ranges((left, left + panel.width / cell_width), (top + panel.height / cell_height, top))

    for first_row, values in ((0, shares[np.ix_(drawn, drawn)]), (n + _GAP, chance[None, drawn])):
        percentages = 100 * values
        panel.add(
            "heatmap",
            z=to_json_list(percentages, 4),
            y0=first_row,
            dy=1,
            zmin=0,
            zmax=100,
            colorscale=theme.BEHIND_TEXT.unsigned,
            showscale=False,
            xgap=1,
            ygap=1,
            text=[["" if np.isnan(value) else f"{value:.0f}" for value in row] for row in percentages],
            texttemplate="%{text}",
            textfont={"size": 14, "color": theme.INK},
        )

    dot_x = -0.5 - _DOT_WIDTH / 2 / cell_width
    dot_y = -0.5 - _DOT_WIDTH / 2 / cell_height
    colours = [class_palette(graph)[label] for label in drawn]
    panel.add(
        x=to_json_list([*[dot_x] * n, *range(n)]),
        y=to_json_list([*range(n), *[dot_y] * n]),
        mode="markers",
        marker={"size": 13, "color": colours * 2},
        hoverinfo="text",
        hovertext=[escape_label(graph.class_titles[label]) for label in drawn] * 2,
    )
    name_x = np.full(n + 1, -0.5 - _DOT_WIDTH / cell_width)
    panel.add_text(name_x, rows, list(map(escape_label, names)), size=13, at="middle left")
