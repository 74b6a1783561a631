"""Moves the edges of a figure's panels, so that the text around each has room. Aligned edges stay aligned."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from gcn_core.figures.builder import TextRole
from gcn_core.figures.fitting.draft import HORIZONTAL, VERTICAL, Area, Draft, Rect
from gcn_core.figures.fitting.text_boxes import TextBox
from gcn_core.graphs.graph import Array

#: The pixels that stay free at the figure's edges, and between the texts of two panels.
_BORDER = 1.5
_GAPS = (6, 2)
#: A panel gives up at most this share of its size to text that sticks out from inside it.
_MAX_OVERHANG_SHARE = 0.35
#: The other panels keep at least this share of their size, whatever is asked for.
_MIN_SCALE = 0.3
#: Places that differ by fewer pixels than this count as one.
_TOLERANCE = 0.05

#: A line that panels' edges lie on: its place, and whether panels start (1) or end (0) there.
_Guide = tuple[float, int]


class _Need(NamedTuple):
    """The least distance between two guides."""

    first: _Guide
    second: _Guide
    distance: float


def make_room(draft: Draft, boxes: Sequence[TextBox], legend_height: float) -> bool:
    """Widen the gaps beside and between the slots until these texts have room. Return whether any moved."""
    outlines = {area: _outline(area, boxes) for area in draft.areas.values()}
    has_moved = False
    new_edges = {area: list(area.slot) for area in outlines}
    for along, length, reserved in ((HORIZONTAL, draft.width, 0), (VERTICAL, draft.height, legend_height)):
        needs = [*_needs_around(outlines, along, length, reserved), *_needs_between(outlines, along)]
        places = _spread_guides(needs, length)
        for area, edges in new_edges.items():
            edges[along], edges[along + 2] = (places[guide] for guide in _guides(area, along))
    for area, edges in new_edges.items():
        has_moved |= not np.allclose(edges, area.slot, atol=0.3, rtol=0)
        area.slot = Rect(*edges)
    return has_moved


def _outline(area: Area, boxes: Sequence[TextBox]) -> Array:
    """Return the (n, 4) rectangles of a panel and of the texts that a smaller panel would bring closer."""
    rects = [area.rect]
    slot = area.slot
    for box in boxes:
        if box.area is not area:
            continue
        left, top, right, bottom = box.rect
        if box.role == TextRole.TITLE and slot.left <= (left + right) / 2:
            # A title finds its own room along its side.
            left, right = max(left, slot.left), min(right, slot.right)
        elif box.role == TextRole.TITLE:
            top, bottom = max(top, slot.top), min(bottom, slot.bottom)
        elif box.anchor is not None:
            limit = _MAX_OVERHANG_SHARE * slot.width
            if box.anchor < (slot.left + slot.right) / 2:
                left, right = max(left, slot.left - limit), min(right, slot.right)
            else:
                left, right = max(left, slot.left), min(right, slot.right + limit)
        if left < slot.left or top < slot.top or right > slot.right or bottom > slot.bottom:
            rects.append(Rect(left, top, right, bottom))
    return np.array(rects)


def _guides(area: Area, along: int) -> tuple[_Guide, _Guide]:
    """Return the guides on which a panel starts and ends in this direction."""
    return (round(area.slot.start(along), 1), 1), (round(area.slot.end(along), 1), 0)


def _needs_around(outlines: dict[Area, Array], along: int, length: float, reserved: float) -> Iterator[_Need]:
    """Yield each panel's own least size, and its least distances from the figure's edges."""
    figure_start: _Guide = (-1, 0)
    figure_end: _Guide = (length + 1, 1)
    for area, rects in outlines.items():
        start, end = _guides(area, along)
        text_starts, text_ends = _extents(rects[1:], along)
        outer_start = np.min(text_starts - _BORDER, initial=area.slot.start(along))
        outer_end = np.max(text_ends + _BORDER, initial=area.slot.end(along))
        yield _Need(figure_start, start, area.slot.start(along) - outer_start)
        yield _Need(end, figure_end, outer_end - area.slot.end(along) + reserved)
        yield _Need(start, end, area.min_width if along == HORIZONTAL else area.min_height)


def _needs_between(outlines: dict[Area, Array], along: int) -> Iterator[_Need]:
    """Yield the least gap between each two panels that follow one another in this direction."""
    across = VERTICAL if along == HORIZONTAL else HORIZONTAL
    for (first, first_rects), (second, second_rects) in permutations(outlines.items(), 2):
        is_beside = _precedes(first, second, HORIZONTAL) or _precedes(second, first, HORIZONTAL)
        if not _precedes(first, second, along) or (along == VERTICAL and is_beside):
            continue
        first_starts, first_ends = _extents(first_rects, across)
        second_starts, second_ends = _extents(second_rects, across)
        face_each_other = (first_starts[:, None] < second_ends) & (second_starts < first_ends[:, None])
        face_each_other[0, 0] = False  # The panels themselves may touch.
        if face_each_other.any():
            first_overhangs = _extents(first_rects, along)[1] - first.slot.end(along)
            second_overhangs = second.slot.start(along) - _extents(second_rects, along)[0]
            overhangs = first_overhangs[:, None] + second_overhangs
            distance = overhangs[face_each_other].max() + _GAPS[along]
            yield _Need(_guides(first, along)[1], _guides(second, along)[0], distance)


def _extents(rects: Array, direction: int) -> tuple[Array, Array]:
    """Return where each of the (n, 4) rectangles starts and ends in this direction."""
    return rects[:, direction], rects[:, direction + 2]


def _precedes(first: Area, second: Area, direction: int) -> bool:
    return first.slot.end(direction) <= second.slot.start(direction) + _TOLERANCE


def _spread_guides(needs: Sequence[_Need], length: float) -> dict[_Guide, float]:
    """Return each guide's new place. The stretches that are too short grow, and the others shrink alike."""
    guides = sorted({guide for need in needs for guide in (need.first, need.second)})
    index = {guide: position for position, guide in enumerate(guides)}
    stretches = np.diff(np.clip([place for place, _starts in guides], 0.0, length))
    spans = [(slice(index[need.first], index[need.second]), need.distance) for need in needs]
    spans = [(span, distance) for span, distance in spans if span.start < span.stop]
    spans.sort(key=lambda item: item[0].stop - item[0].start)  # Short spans are served first.
    is_fixed = np.zeros(len(stretches), bool)
    for _round in range(3):
        for span, distance in spans:
            if stretches[span].sum() < distance - _TOLERANCE:
                weights = stretches[span] + 1e-6
                stretches[span] = distance * weights / weights.sum()
                is_fixed[span] = True
        free = stretches[~is_fixed].sum()
        if free:
            stretches[~is_fixed] *= max(_MIN_SCALE, (length - stretches[is_fixed].sum()) / free)
    stretches *= length / stretches.sum()
    return dict(zip(guides, [0.0, *stretches.cumsum().tolist()], strict=True))
