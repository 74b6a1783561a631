"""The size of a figure's label, which may hold Plotly's tags, and the ways to make it narrower."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise

from gcn_core.figures.builder import escape_label, plain_text
from gcn_core.text.metrics import text_width
from gcn_core.text.notation import display_width, shorten

#: The distance between two lines of a label, in ems.
LINE_SPACING = 1.3
#: An index or an exponent is this much smaller than its symbol.
_SCRIPT_SCALE = 0.7
_MAX_LINES = 3
#: A name is not shortened to fewer characters than this, with its ellipsis.
_MIN_NAME_LENGTH = 5
_TAG = re.compile(r"(<[^>]*>)")
#: A line may break at a space, or between two Chinese characters.
_BREAK = re.compile(r" |(?<=[\u4e00-\u9fff，：、）])(?=[\u4e00-\u9fff（])")


@lru_cache(maxsize=16384)
def label_width(label: str) -> float:
    """Return the width of a label's longest line, in ems.

    >>> label_width("h<sub>j</sub>") < label_width("hj") < label_width("<b>hj</b>")
    True
    """
    widths = [0.0]
    is_bold = False
    scale = 1.0
    for piece in _TAG.split(label):
        if piece == "<br>":
            widths.append(0.0)
        elif piece in ("<b>", "</b>"):
            is_bold = piece == "<b>"
        elif piece in ("<sub>", "<sup>"):
            scale *= _SCRIPT_SCALE
        elif piece in ("</sub>", "</sup>"):
            scale /= _SCRIPT_SCALE
        elif not piece.startswith("<"):
            widths[-1] += scale * text_width(html.unescape(piece), is_bold)
    return max(widths)


def count_lines(label: str) -> int:
    """Return how many lines a label has."""
    return label.count("<br>") + 1


@lru_cache(maxsize=1024)
def break_label(label: str, max_ems: float) -> str:
    """Break a label that is too wide into as few lines of like width as it takes, and at most three.

    >>> break_label("Accuracy by number of neighbours", 10)
    'Accuracy by number<br>of neighbours'
    """
    if label_width(label) <= max_ems:
        return label
    one_line = label.replace("<br>", " ")
    breaks = [match.start() for match in _BREAK.finditer(one_line)]
    best = label
    for n_breaks in range(1, min(_MAX_LINES, len(breaks) + 1)):
        options = (_break_at(one_line, places) for places in combinations(breaks, n_breaks))
        best = min(best, *options, key=label_width)
        if label_width(best) <= max_ems:
            break
    return best


def _break_at(label: str, places: Sequence[int]) -> str:
    return "<br>".join(label[start:end].strip() for start, end in pairwise((0, *places, len(label))))


def shorten_label(label: str, max_ems: float, among: Sequence[str] = ()) -> str:
    """Shorten a name that is too wide, keeping what tells it from the others. It may still be too wide.

    >>> shorten_label("Reinforcement learning", 5)
    'Reinforce…'
    """
    if label_width(label) <= max_ems:
        return label
    name = plain_text(label)
    others = [plain_text(other) for other in among]
    for length in range(display_width(name), _MIN_NAME_LENGTH - 1, -1):
        label = escape_label(shorten(name, length, others))
        if label_width(label) <= max_ems:
            break
    return label
