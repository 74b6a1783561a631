"""A key to a figure's colours and marks, which is drawn as traces in a panel of its own."""

from collections.abc import Sequence
from typing import NamedTuple

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    Panel,
    TextRole,
    escape_label,
)
from gcn_core.text.notation import display_width

MARKER_SIZE = 11
_FONT_SIZE = 13
#: These measures of a key are in pixels. They leave room for the larger type of a talk.
_INDENT = 8.0
_LINE_HEIGHT = 19
_MARKER_WIDTH = 28
_CHARACTER_WIDTH = 7


class KeyEntry(NamedTuple):
    """A marker in a key, with what it means. The label is plain text."""

    label: str
    colour: str
    outline_width: float = 0
    symbol: str = "circle"


def add_key(panel: Panel, groups: Sequence[Sequence[KeyEntry]]) -> None:
    """Fill a panel with a key. Each group of entries starts on a new line."""
    n_lines = 0
    for entries in filter(None, groups):
        xs, lines = _place_entries(entries, panel.width)
        add_key_entries(panel, entries, xs, [n_lines + line for line in lines])
        n_lines += lines[-1] + 1
    lines_of_room = max(n_lines, panel.height / _LINE_HEIGHT)
    panel.set_ranges((0, panel.width), (lines_of_room - 0.5, -0.5))


def add_key_entries(
    panel: Panel, entries: Sequence[KeyEntry], xs: Sequence[float], ys: Sequence[float]
) -> int:
    """Draw each entry at its place, with its label on its right, and return the trace's number."""
    marker = {
        "size": MARKER_SIZE,
        "color": [entry.colour for entry in entries],
        "symbol": [entry.symbol for entry in entries],
        "line": {"color": theme.INK, "width": [entry.outline_width for entry in entries]},
    }
    return panel.add(
        x=list(xs),
        y=list(ys),
        marker=marker,
        text=[escape_label(entry.label) for entry in entries],
        mode="markers+text",
        textposition="middle right",
        textfont={"size": _FONT_SIZE},
        text_role=TextRole.KEY.value,
        cliponaxis=False,
    )


def key_height(groups: Sequence[Sequence[KeyEntry]], width: float) -> int:
    """Return the pixels that `add_key` needs in a panel of this width."""
    n_lines = 0
    for entries in filter(None, groups):
        _xs, lines = _place_entries(entries, width)
        n_lines += lines[-1] + 1
    return n_lines * _LINE_HEIGHT


def _place_entries(entries: Sequence[KeyEntry], width: float) -> tuple[list[float], list[int]]:
    """Return each entry's distance from the left edge, and its line."""
    x = _INDENT
    line = 0
    xs = []
    lines = []
    for entry in entries:
        entry_width = _MARKER_WIDTH + _CHARACTER_WIDTH * display_width(entry.label)
        if x + entry_width > width:
            x = _INDENT
            line += 1
        xs.append(x)
        lines.append(line)
        x += entry_width
    return xs, lines
