"""What a layout costs the audience, and which of its faults a lecturer has to be told of."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from gcn_core.export.slides.boxes import Box, Layout
from gcn_core.export.slides.figure_fit import MIN_TYPE_SIZE

#: A panel at less than this share of its size on screen is too small to show anything.
_MIN_PANEL_SCALE = 0.3
#: These costs are compared with each other, and with those in layout.py.
_FAULT_COST = 100
_LOST_NUMBERS_COST = 25
_LOST_NAMES_COST = 7
_LOST_VALUES_COST = 3
_SMALLNESS_COST = 60
#: A figure's most squeezed panel adds this share of the cost of its smallness.
_SQUEEZE_WEIGHT = 0.15


class Fault(Enum):
    """What can be wrong with a box, the worst first."""

    SMALL_TYPE = auto()
    SMALL_FORMULA = auto()
    COLLIDING_LABELS = auto()
    TINY_FIGURE = auto()
    NO_NUMBERS = auto()


class Problem(NamedTuple):
    """A box that cannot be read."""

    fault: Fault
    box: Box


def find_problems(layout: Layout) -> list[Problem]:
    """Return the boxes that cannot be read, the worst first."""
    problems = [Problem(fault, box) for box in layout.boxes for fault in _faults(box)]
    return sorted(problems, key=lambda problem: problem.fault.value)


def _faults(box: Box) -> Iterator[Fault]:
    if box.placed:
        if box.placed.faults:
            yield Fault.COLLIDING_LABELS
        elif box.placed.panel_scale < _MIN_PANEL_SCALE:
            yield Fault.TINY_FIGURE
        elif box.placed.lost.matrices == 1:
            yield Fault.NO_NUMBERS
    elif box.formula:
        if box.font_size < MIN_TYPE_SIZE - 0.01:
            yield Fault.SMALL_FORMULA
    elif box.font_size and box.font_size < MIN_TYPE_SIZE - 0.01:
        yield Fault.SMALL_TYPE
    elif box.prose and box.smallest_font_size < MIN_TYPE_SIZE - 0.01:
        yield Fault.SMALL_FORMULA


def smallness_cost(scale: float) -> float:
    """Return the cost of figures that have this share of their size on screen."""
    return _SMALLNESS_COST * max(0, 1.05 - scale) ** 2


def legibility_cost(layout: Layout) -> float:
    """Return the cost of a layout's faults, and of what its figures have lost."""
    cost: float = _FAULT_COST * sum(fault != Fault.NO_NUMBERS for fault, _box in find_problems(layout))
    for box in layout.boxes:
        if box.placed:
            lost = box.placed.lost
            cost += len(box.placed.faults) + _LOST_NUMBERS_COST * lost.matrices
            cost += _SQUEEZE_WEIGHT * smallness_cost(box.placed.panel_scale)
            cost += _LOST_NAMES_COST * lost.names + _LOST_VALUES_COST * lost.values
    return cost
