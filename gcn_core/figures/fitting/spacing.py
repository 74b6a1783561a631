"""Moves the edges of a figure's panels, so that the text around each has room. Edges in line stay so."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from gcn_core.figures.builder import TextRole
from gcn_core.figures.fitting.draft import Area, Draft, Rect
from gcn_core.figures.fitting.text_boxes import TextBox
from gcn_core.graphs.graph import Array

#: The pixels that stay free at the figure's edges, and between the texts of two panels.
_BORDER = 1.5
_GAPS = (6, 2)
#: A panel gives up at most this share of its size to text that sticks out from inside it.
_MAX_OVERHANG_SHARE = 0.35
#: The other panels keep at least this share of their size, whatever is asked for.
_MIN_SCALE = 0.3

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
    for along, length in enumerate((draft.width, draft.height)):
        needs = list(_needs(outlines, along, length, reserved=legend_height * along))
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
            left, right = (
                max(left, slot.left),
                min(right, slot.right),
            )  # It finds its own room along its side.
        elif box.role == TextRole.TITLE:
            top, bottom = max(top, slot.top), min(bottom, slot.bottom)
        elif box.anchor is not None:
            limit = _MAX_OVERHANG_SHARE * slot.width
            is_in_left_half = box.anchor < (slot.left + slot.right) / 2
            left = max(left, slot.left - limit * is_in_left_half)
            right = min(right, slot.right + limit * (not is_in_left_half))
        if left < slot.left or top < slot.top or right > slot.right or bottom > slot.bottom:
            rects.append(Rect(left, top, right, bottom))
    return np.array(rects)


def _guides(area: Area, along: int) -> tuple[_Guide, _Guide]:
    return (round(area.slot[along], 1), 1), (round(area.slot[along + 2], 1), 0)


def _needs(outlines: dict[Area, Array], along: int, length: float, reserved: float) -> Iterator[_Need]:
    """Yield what must hold from left to right (``along`` is 0) or from top to bottom (1)."""
    across = 1 - along
    for area, rects in outlines.items():
        start, end = _guides(area, along)
        texts = rects[1:]
        before = area.slot[along] - np.min(texts[:, along] - _BORDER, initial=area.slot[along])
        after = np.max(texts[:, along + 2] + _BORDER, initial=area.slot[along + 2]) - area.slot[along + 2]
        yield _Need((-1, 0), start, before)
        yield _Need(end, (length + 1, 1), after + reserved)
        yield _Need(start, end, (area.min_width, area.min_height)[along])
    for (first, ones), (second, others) in permutations(outlines.items(), 2):
        is_beside = first.slot.right <= second.slot.left + 0.05 or second.slot.right <= first.slot.left + 0.05
        if first.slot[along + 2] > second.slot[along] + 0.05 or (along and is_beside):
            continue
        are_level = (ones[:, None, across] < others[:, across + 2]) & (
            others[:, across] < ones[:, None, across + 2]
        )
        are_level[0, 0] = False
        if are_level.any():
            reach = (ones[:, None, along + 2] - first.slot[along + 2]) + (
                second.slot[along] - others[:, along]
            )
            distance = reach[are_level].max() + _GAPS[along]
            yield _Need(_guides(first, along)[1], _guides(second, along)[0], distance)


def _spread_guides(needs: Sequence[_Need], length: float) -> dict[_Guide, float]:
    """Return each guide's new place. The stretches that are too short grow, and the others shrink alike."""
    guides = sorted({guide for need in needs for guide in (need.first, need.second)})
    index = {guide: position for position, guide in enumerate(guides)}
    stretches = np.diff(np.clip([place for place, _starts in guides], 0.0, length))
    spans = [(slice(index[need.first], index[need.second]), need.distance) for need in needs]
    spans = sorted(
        (item for item in spans if stretches[item[0]].size), key=lambda item: item[0].stop - item[0].start
    )
    is_fixed = np.zeros(len(stretches), bool)
    for _round in range(3):
        for span, distance in spans:
            if stretches[span].sum() < distance - 0.05:
                weights = stretches[span] + 1e-6
                stretches[span] = distance * weights / weights.sum()
                is_fixed[span] = True
        free = stretches[~is_fixed].sum()
        if free:
            stretches[~is_fixed] *= max(_MIN_SCALE, (length - stretches[is_fixed].sum()) / free)
    stretches *= length / stretches.sum()
    return dict(zip(guides, [0.0, *stretches.cumsum().tolist()], strict=True))
