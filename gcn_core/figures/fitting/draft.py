"""A figure while it is being fitted. All lengths are in pixels, with y growing downwards."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import ArrayLike

from gcn_core.figures.builder import PlotlyDict, TextRole, deep_merge
from gcn_core.graphs.graph import Array

#: A set of frames is an integer with a bit for each. This one has them all.
EVERY_FRAME = -1
#: A direction is the index of its coordinate in a point.
HORIZONTAL = 0
VERTICAL = 1
#: The options of a trace that decide which texts it shows, and where.
_TEXT_OPTIONS = ("x", "y", "text", "textposition", "opacity", "visible")


class Rect(NamedTuple):
    """An upright rectangle."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        """The distance from its left edge to its right."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """The distance from its top to its bottom."""
        return self.bottom - self.top

    def start(self, direction: int) -> float:
        """Return its left edge for `HORIZONTAL`, and its top for `VERTICAL`."""
        return (self.left, self.top)[direction]

    def end(self, direction: int) -> float:
        """Return its right edge for `HORIZONTAL`, and its bottom for `VERTICAL`."""
        return (self.right, self.bottom)[direction]

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> "Rect":
        """Return the rectangle of this size whose centre is (x, y)."""
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


@dataclass(eq=False)
class Area:
    """One pair of axes."""

    #: The name by which traces refer to its x axis.
    name: str
    xaxis: PlotlyDict
    yaxis: PlotlyDict
    #: The part of the figure that it may fill.
    slot: Rect
    #: The part of its slot that it does fill, which is less if its axes have one scale.
    rect: Rect
    #: The size that its slot needs for what is written in it.
    min_width: float = 0
    min_height: float = 0

    def to_pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        """Return where these points of its axes are in the figure. A missing value becomes NaN."""
        across = share_of_axis(self.xaxis, x)
        up = share_of_axis(self.yaxis, y)
        return self.rect.left + across * self.rect.width, self.rect.bottom - up * self.rect.height


def share_of_axis(axis: PlotlyDict, values: ArrayLike) -> Array:
    """Return how far along an axis the values are, from 0 at its start to 1 at its end."""
    positions = np.asarray(values, dtype=float)
    if axis.get("type") == "log":
        positions = np.log10(np.where(positions > 0, positions, np.nan))
    start, end = axis["range"]
    return (positions - start) / (end - start or 1)


class Draft:
    """A copy of a figure at a new size, without margins, in which each pair of axes has a slot of its own.

    Traces and frames are copied only one level deep, so an edit must replace a value and not change it.
    """

    def __init__(self, figure: PlotlyDict, width: float, height: float, type_size: float) -> None:
        self.width = width
        self.height = height
        #: The smallest size that any text may have.
        self.type_size = type_size
        self.layout: PlotlyDict = copy.deepcopy(figure["layout"])
        self.traces: list[PlotlyDict] = [dict(trace) for trace in figure["data"]]
        self.frames = [frame | {"data": list(map(dict, frame["data"]))} for frame in figure["frames"]]
        #: What each frame changes, by the trace's number and then by the frame's position.
        self._changes: dict[int, dict[int, PlotlyDict]] = defaultdict(dict)
        for position, frame in enumerate(self.frames):
            for number, change in zip(frame["traces"], frame["data"], strict=True):
                self._changes[number][position] = change
        self.areas = {area.name: area for area in self._find_areas()}
        self.layout["margin"] = dict.fromkeys("lrtb", 0) | {"autoexpand": False}
        self.layout.update(width=width, height=height)

    def _find_areas(self) -> Iterator[Area]:
        margin = self.layout["margin"]
        inner_width = self.width - margin["l"] - margin["r"]
        inner_height = self.height - margin["t"] - margin["b"]
        for key, xaxis in self.layout.items():
            if key.startswith("xaxis"):
                number = key.removeprefix("xaxis")
                yaxis = self.layout[f"yaxis{number}"]
                left, right = (margin["l"] + share * inner_width for share in xaxis["domain"])
                bottom, top = (margin["t"] + (1 - share) * inner_height for share in yaxis["domain"])
                slot = Rect(left, top, right, bottom)
                min_size = (self.type_size * axis.get("min_ems", 0) for axis in (xaxis, yaxis))
                yield Area(f"x{number}", xaxis, yaxis, slot, slot, *min_size)

    def figure(self) -> PlotlyDict:
        """Return the figure as it now stands."""
        return {"data": self.traces, "layout": self.layout, "frames": self.frames}

    def area_of(self, number: int) -> Area:
        """Return the axes of the trace with this number."""
        return self.areas[self.traces[number].get("xaxis", "x")]

    def traces_in(self, area: Area) -> list[int]:
        """Return the numbers of the traces on these axes."""
        return [number for number in range(len(self.traces)) if self.area_of(number) is area]

    def traces_with(self, role: TextRole) -> list[int]:
        """Return the numbers of the traces whose texts have this role."""
        return [number for number, trace in enumerate(self.traces) if trace.get("text_role") == role]

    def versions(self, number: int) -> list[PlotlyDict]:
        """Return a trace, followed by the changes that the frames make to it."""
        return [self.traces[number], *self._changes[number].values()]

    def values(self, number: int, option: str) -> list[Any]:
        """Return every value that an option of a trace has, at the start or in a frame."""
        return [version[option] for version in self.versions(number) if option in version]

    def edit(self, number: int, option: str, change: Callable[[Any], Any]) -> None:
        """Replace each value of a trace's option by what ``change`` makes of it."""
        for version in self.versions(number):
            if option in version:
                version[option] = change(version[option])

    def replace_texts(self, number: int, texts: dict[int, str]) -> None:
        """Give some of a trace's points another text, in every frame."""
        self.edit(number, "text", lambda old: [texts.get(point, text) for point, text in enumerate(old)])

    def clear_texts(self, number: int, frames: int) -> None:
        """Take away all of a trace's texts in a set of frames, or in all if the frames do not change them."""
        changes = {position: change for position, change in self._changes[number].items() if "text" in change}
        versions = [change for position, change in changes.items() if frames & (1 << position)]
        shows_own_texts = not self.frames or len(changes) < len(self.frames)
        if frames and shows_own_texts:
            versions.append(self.traces[number])
        for version in versions:
            version["text"] = [""] * len(version["text"])

    def frames_showing(self, number: int) -> int:
        """Return the set of frames in which a trace can be seen."""
        trace = self.traces[number]
        if not self._changes[number]:
            return EVERY_FRAME if _is_visible(trace) else 0
        states = (trace | self._changes[number].get(position, {}) for position in range(len(self.frames)))
        return sum(1 << position for position, state in enumerate(states) if _is_visible(state))

    def text_states(self, number: int) -> list[tuple[PlotlyDict, int]]:
        """Return each state in which a trace's texts can be seen, with the set of frames that have it."""
        trace = self.traces[number]
        changes = self._changes[number]
        if not any(option in change for change in changes.values() for option in _TEXT_OPTIONS):
            return [(trace, EVERY_FRAME)] if _is_visible(trace) else []
        states: dict[bytes, PlotlyDict] = {}
        frames: dict[bytes, int] = defaultdict(int)
        for position in range(len(self.frames)):
            change = changes.get(position, {})
            key = orjson.dumps([change.get(option) for option in _TEXT_OPTIONS])
            if key not in states:
                states[key] = deep_merge(trace, change)
            frames[key] |= 1 << position
        return [(state, frames[key]) for key, state in states.items() if _is_visible(state)]


def _is_visible(trace: PlotlyDict) -> bool:
    return trace.get("visible", True) is True and trace.get("opacity", 1) != 0


def per_point(value: Any, n_points: int) -> list[Any]:
    """Return an option that is given either for all points of a trace or for each, as one for each."""
    if isinstance(value, list):
        return value[:n_points] + value[-1:] * (n_points - len(value))
    return [value] * n_points
