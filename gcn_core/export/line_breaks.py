"""Where the lines of a text break, for files in which no browser lays it out."""

import re
from collections.abc import Iterator

from gcn_core.text.notation import width_in_ems

#: What no line break parts: a word or a Chinese character, with the punctuation that clings to it.
_WORD = re.compile(r"[（“]?(?:[\u2e80-\uffef]|[^ \u2e80-\uffef]+)[，。、；：？！）”]* *| +")


def wrap_lines(text: str, ems_per_line: float) -> list[str]:
    """Return the lines of a text, each no wider than so many times the size of its type.

    >>> wrap_lines("one two three", ems_per_line=4)
    ['one two', 'three']
    """
    return [line.rstrip() for paragraph in text.splitlines() for line in _wrap(paragraph, ems_per_line)]


def _wrap(paragraph: str, ems_per_line: float) -> Iterator[str]:
    line = ""
    used = 0.0
    for word in _WORD.findall(paragraph):
        visible_width = width_in_ems(word.rstrip())
        if used and used + visible_width > ems_per_line:
            yield line
            line, used = "", 0.0
        # A word that is longer than a line is broken wherever the line ends.
        pieces = list(word) if visible_width > ems_per_line else [word]
        for piece in pieces:
            if used and used + width_in_ems(piece.rstrip()) > ems_per_line:
                yield line
                line, used = "", 0.0
            line += piece
            used += width_in_ems(piece)
    yield line
