"""Where each matrix of the model stands, in pixels, and how its cells are written."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gcn_core.figures.builder import PAGE_WIDTH
from gcn_core.graphs.graph import Array
from gcn_core.lessons.model.stages import BLOCKS
from gcn_core.lessons.model.worked_model import MAX_NUMBERED

TOP = ("a", "x", "ax", "z0", "h", "ah", "z1", "p", "y", "losses")
BOTTOM = ("w0", "dw0", "dz0", "dh", "w1", "dw1", "dz1", "rate")
#: The updated weights take these blocks' places.
IN_PLACE_OF = {"new0": "dz0", "new1": "dz1"}
#: The graph has the bottom row up to here.
GRAPH_WIDTH = 250
_HEADING, _GAP, _CHARACTER = 46, 19, 6.6
#: The blocks that give up their numbers first, where there is not room for all.
_SPARED = ("a", "ax", "x", "dz0", "z0", "dw0", "w0", "dh", "h", "ah", "dw1", "w1", "dz1", "z1", "p")


@dataclass(frozen=True)
class Place:
    """A block's top left corner and its cells' size, with the rows and columns that it draws."""

    x: float
    y: float
    across: float
    down: float
    rows: Array
    columns: Array
    #: The size of its numbers; 0 if it has none.
    type_size: float

    @property
    def right(self) -> float:
        return self.x + self.across * len(self.columns)

    def outline(self, rows: Array | int, column: int | None) -> list[tuple[float, float]]:
        """The corners of these rows, in one column or all, each outline ending in a break.

        Rows that touch share an outline, and what is not drawn has none.
        """
        spans = []
        for wanted, drawn in ((rows, self.rows), (column, self.columns)):
            inside = np.isin(drawn, drawn if wanted is None else wanted)
            spans.append(np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2))
        ys, xs = self.y + self.down * spans[0], self.x + self.across * spans[1]
        return [
            corner
            for y0, y1 in ys
            for x0, x1 in xs
            for corner in ((x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0), (np.nan, np.nan))
        ]


@dataclass(frozen=True)
class ModelLayout:
    places: Mapping[str, Place]
    #: Where the bottom row's headings start, and where the arithmetic does.
    middle: float
    foot: float

    @classmethod
    def of(cls, shown: Mapping[str, Array], longest: Mapping[str, int], left: float) -> "ModelLayout":
        """``longest`` is the length of each block's longest number, and ``left`` the room for names."""
        n = len(shown["node"])
        tall = min(34 * n, 165 if n <= MAX_NUMBERED and len(shown["unit"]) <= 8 else 140)
        middle, deep = _HEADING + tall + 8, max(tall, 165 if len(shown["unit"]) <= 8 else 140)
        places = _row(TOP, shown, longest, left, PAGE_WIDTH - 22, _HEADING, tall)
        places |= _row(BOTTOM, shown, longest, GRAPH_WIDTH + 8, PAGE_WIDTH - 4, middle + _HEADING, deep)
        for new, old in IN_PLACE_OF.items():
            like = places[f"w{new[-1]}"]
            places[new] = Place(
                places[old].x,
                like.y,
                places[old].across,
                like.down,
                like.rows,
                like.columns,
                min(like.type_size, places[old].type_size),
            )
        return cls(places, middle, middle + _HEADING + deep + 6)


def written(value: float) -> str:
    """In five characters or so. What is not 0 is never written as 0.

    >>> [written(each) for each in (2.0, -1 / 3, 0.001, 123.45, 2.4e7)]
    ['2', '−0.33', '1e−3', '123', '2e7']
    """
    size = abs(value)
    if size >= 1e4 or 1e-12 < size < 0.005:
        text = f"{value:.0e}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-")
    elif abs(value - round(value, 1)) < 1e-12:
        text = f"{round(value, 1) + 0.0:.4g}"
    else:
        text = f"{value:.{2 if size < 9.995 else 1 if size < 99.95 else 0}f}"
    return text.replace("-", "−")


def _row(
    blocks: tuple[str, ...],
    shown: Mapping[str, Array],
    longest: Mapping[str, int],
    start: float,
    end: float,
    y: float,
    tall: float,
) -> dict[str, Place]:
    rows, columns = (
        {name: shown[getattr(BLOCKS[name], side)] for name in blocks} for side in ("rows", "columns")
    )
    down = {name: min(34, tall / len(rows[name])) for name in blocks}
    numbered = {name for name in blocks if down[name] >= 14}

    def width(name: str) -> float:
        count = len(columns[name])
        if name in numbered:
            return max(30, count * (5 + _CHARACTER * longest[name]))
        return min(max(12 * count, 46 if count > 1 else 30), 90)  # with room for its heading

    room = end - start - _GAP * (len(blocks) - 1)
    for name in _SPARED:
        if sum(map(width, blocks)) > 1.22 * room:
            numbered.discard(name)
    scale, places, x = room / sum(map(width, blocks)), {}, start
    for name in blocks:
        across = scale * width(name) / len(columns[name])
        size = min(17, 0.85 * down[name], 1.95 * (across - 2) / (longest[name] + 0.4)) * (name in numbered)
        places[name] = Place(x, y, across, down[name], rows[name], columns[name], round(size, 1))
        x = places[name].right + _GAP
    return places
