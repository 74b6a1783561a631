"""Shortens or leaves out a figure's less important texts, where they would collide or be cut."""

from collections.abc import Sequence
from functools import reduce
from itertools import count
from operator import or_

import numpy as np

from gcn_core.figures.builder import TextRole
from gcn_core.figures.fitting.draft import Draft
from gcn_core.figures.fitting.measure import shorten_label
from gcn_core.figures.fitting.text_boxes import (
    TextBox,
    annotation_box,
    collisions,
    is_cut,
    overlaps,
    padded_rects,
    trace_boxes,
)

#: Each text keeps this many ems free on either side.
_MARGIN = 0.12


def _crowded_frames(draft: Draft, boxes: Sequence[TextBox], others: Sequence[TextBox]) -> int:
    """Return the set of frames in which one of the boxes is cut, or meets another or one of the others."""
    meetings = np.argwhere(overlaps(padded_rects(boxes, _MARGIN), padded_rects(others, _MARGIN)))
    pairs = collisions(boxes, _MARGIN) + [(boxes[i], others[j]) for i, j in meetings]
    frames = [box.frames for box in boxes if is_cut(draft, box.rect)]
    frames += [first.frames & second.frames for first, second in pairs]
    return reduce(or_, frames, 0)


def thin_series(draft: Draft, number: int) -> None:
    """Keep every second text of a trace, or every third, and so on, if they would touch otherwise."""
    boxes = trace_boxes(draft, number)
    stride = next(stride for stride in count(1) if not collisions(boxes[::stride], 2 * _MARGIN))
    draft.replace_texts(number, {box.point: "" for position, box in enumerate(boxes) if position % stride})


def shorten_names(draft: Draft, number: int, others: Sequence[TextBox]) -> None:
    """Shorten each name of a trace until it has room."""
    boxes = trace_boxes(draft, number)
    names = [box.text for box in boxes]
    for position, box in enumerate(boxes):
        neighbours = [*others, *boxes[:position]]
        while _crowded_frames(draft, [box], neighbours):
            shorter = shorten_label(names[position], box.rect.width / box.size - 0.5, names)
            if shorter == box.text:
                break
            draft.replace_texts(number, {box.point: shorter})
            box = next(new for new in trace_boxes(draft, number) if new.point == box.point)
        boxes[position] = box


def drop_if_crowded(draft: Draft, number: int, others: Sequence[TextBox]) -> None:
    """Leave out all texts of a trace in each frame in which one of them has no room."""
    crowded = _crowded_frames(draft, trace_boxes(draft, number), others)
    followers = [other for other, trace in enumerate(draft.traces) if trace.get("follows") == number]
    for trace in (number, *followers):
        draft.clear_texts(trace, crowded)


def drop_crowded_annotations(draft: Draft, others: Sequence[TextBox]) -> None:
    """Leave out each optional annotation that has no room."""
    taken = list(others)
    kept = []
    for annotation in draft.layout["annotations"]:
        box = annotation_box(draft, annotation)
        if box is None or box.role != TextRole.OPTIONAL:
            kept.append(annotation)
        elif not _crowded_frames(draft, [box], taken):
            kept.append(annotation)
            taken.append(box)
    draft.layout["annotations"] = kept
