"""Chooses the ticks of an axis, as many as have room for their labels."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from gcn_core.figures.builder import PlotlyDict
from gcn_core.figures.fitting.draft import share_of_axis
from gcn_core.figures.fitting.measure import (
    LINE_SPACING,
    break_label,
    count_lines,
    label_width,
    shorten_label,
)
from gcn_core.text.notation import format_decimal

#: The least gaps between two labels, in ems: of names, and of numbers on the x axis and on the y axis.
_NAME_GAP = 0.35
_NUMBER_GAPS = {"x": 1.2, "y": 0.3}
#: Ticks that are chosen freely stand at least this many pixels apart.
_FREE_SPACING = {"x": 70, "y": 36}
#: Names that stick out from an axis take at most this share of the figure.
_MAX_NAME_SHARE = 0.33
#: Beyond this power of ten, a logarithmic axis writes its ticks as powers.
_MAX_PLAIN_EXPONENT = 3
_UPRIGHT = -90


class _Ticks(NamedTuple):
    values: Sequence[float]
    labels: Sequence[str]
    angle: float = 0


def has_tick_labels(axis: PlotlyDict) -> bool:
    """Return whether an axis writes anything at its ticks."""
    return axis.get("visible", True) and axis.get("showticklabels", True)


class TickChooser:
    """Remembers what an axis asked for, so that its ticks can be chosen again when its length changes."""

    def __init__(self, axis: PlotlyDict, letter: str) -> None:
        self._axis = axis
        self._letter = letter
        self._asked = dict(axis)
        self._size = axis["tickfont"]["size"]
        texts = self._asked.get("ticktext", ())
        self._has_names = any(character.isalpha() for text in texts for character in text)

    def choose(self, length: float, figure_depth: float) -> None:
        """Write the ticks into the axis. ``figure_depth`` is the figure's size at right angles to it."""
        if "tickvals" in self._asked:
            options = self._given_ticks(length, _MAX_NAME_SHARE * figure_depth / self._size)
        else:
            options = self._regular_ticks(length)
        ticks = next(ticks for ticks in options if self._have_room(ticks, length))
        self._axis.pop("labelalias", None)
        self._axis.update(
            tickmode="array", tickvals=list(ticks.values), ticktext=list(ticks.labels), tickangle=ticks.angle
        )

    def _have_room(self, ticks: _Ticks, length: float) -> bool:
        if len(ticks.values) < 2:
            return True
        if self._letter == "x" and not ticks.angle:
            extents = np.array([label_width(label) for label in ticks.labels])
            gap = _NAME_GAP if "ticktext" in self._asked else _NUMBER_GAPS["x"]
        else:
            extents = np.array([LINE_SPACING * (count_lines(label) - 1) + 0.95 for label in ticks.labels])
            gap = 0 if self._has_names else _NUMBER_GAPS["y"]
        distances = abs(np.diff(length * share_of_axis(self._axis, ticks.values)))
        return bool((distances >= self._size * ((extents[1:] + extents[:-1]) / 2 + gap)).all())

    def _given_ticks(self, length: float, max_ems: float) -> Iterator[_Ticks]:
        """Yield the ticks that the axis lists: as they are, then in ever less room, then ever fewer."""
        values = self._asked["tickvals"]
        labels = self._asked.get("ticktext") or [self._format(value) for value in values]
        shares = share_of_axis(self._axis, values)
        inside = np.flatnonzero((shares > -1e-9) & (shares < 1 + 1e-9))
        values = [values[index] for index in inside]
        labels = [labels[index] for index in inside]
        angle = 0
        if self._has_names:
            if self._letter == "x":
                yield _Ticks(values, labels)
                step = length * np.min(abs(np.diff(shares)), initial=1) / self._size
                yield _Ticks(values, [break_label(label, step - _NAME_GAP) for label in labels])
                angle = _UPRIGHT
            elif all(label_width(label) <= max_ems for label in labels):
                yield _Ticks(values, labels)
            labels = [label.replace("<br>", " ") for label in labels]
            labels = [shorten_label(label, max_ems, labels) for label in labels]
        for stride in count(1):
            yield _Ticks(values[::stride], labels[::stride], angle)

    def _regular_ticks(self, length: float) -> Iterator[_Ticks]:
        """Yield ticks at round numbers, ever further apart."""
        low, high = sorted(self._axis["range"])
        is_log = self._asked.get("type") == "log"
        smallest_step = self._asked.get("dtick")
        if not smallest_step:
            smallest_step = _round_step((high - low or 1) * min(_FREE_SPACING[self._letter] / length, 0.4))
        if is_log:
            smallest_step = math.ceil(smallest_step)
        for step in _growing_steps(smallest_step):
            multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
            if len(multiples) > length:
                continue
            positions = [float(f"{step * multiple:.12g}") for multiple in multiples]
            if is_log:
                yield self._decades([round(position) for position in positions])
            else:
                yield _Ticks(positions, [self._format(position) for position in positions])

    def _decades(self, exponents: Sequence[int]) -> _Ticks:
        exponents = [exponent for exponent in exponents if abs(exponent) <= np.log10(np.finfo(float).max)]
        values = [10.0**exponent for exponent in exponents]
        if "tickformat" in self._asked or all(abs(exponent) <= _MAX_PLAIN_EXPONENT for exponent in exponents):
            return _Ticks(values, [self._format(value) for value in values])
        powers = [f"10<sup>{format_decimal(exponent)}</sup>" if exponent else "1" for exponent in exponents]
        return _Ticks(values, powers)

    def _format(self, value: float) -> str:
        tick_format = self._asked.get("tickformat")
        if tick_format == ".0%":
            label = f"{format_decimal(100 * value, digits=6)}%"
        elif tick_format == ",":
            label = f"{value:,.12g}"
        else:
            label = format_decimal(value, digits=6)
        return self._asked.get("labelalias", {}).get(label, label)


def _round_step(step: float) -> float:
    """Return the next number, from this one up, that is 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(step))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= step * (1 - 1e-9))


def _growing_steps(step: float) -> Iterator[float]:
    """Yield a step and ever larger ones, which are round numbers if it is one, and otherwise its doubles."""
    is_round = math.isclose(step, _round_step(step))
    while True:
        yield step
        step = _round_step(2 * step) if is_round else 2 * step
