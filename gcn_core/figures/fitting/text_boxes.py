"""Where Plotly will draw each text of a figure. The rules are those of its SVG renderer."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gcn_core.figures.builder import PlotlyDict, TextRole
from gcn_core.figures.fitting.draft import EVERY_FRAME, Area, Draft, Rect, per_point
from gcn_core.figures.fitting.measure import LINE_SPACING, count_lines, label_width
from gcn_core.figures.fitting.ticks import has_tick_labels
from gcn_core.graphs.graph import Array

#: Letters reach so many ems above their baseline and below it. An index or an exponent reaches further.
_ASCENT = 0.72
_DESCENT = 0.16
_SCRIPT_REACH = 0.2
#: A line of an annotation is a box of this height in ems, with its baseline this far down.
_LINE_BOX = 1.42
_BASELINE = 1.02
#: These distances are in pixels.
_ANNOTATION_BORDER = 1
_BAR_TEXT_GAP = 3
_DEFAULT_MARKER_SIZE = 6
#: Bars that stand together take this share of the distance to the next group.
_GROUP_WIDTH = 0.8
_ANCHOR_SIGNS = {"left": -1, "top": -1, "right": 1, "bottom": 1}


class TextBox(NamedTuple):
    """One text, with the rectangle that its letters take."""

    text: str
    rect: Rect
    size: float
    area: Area
    role: TextRole | None = None
    #: The set of frames in which it shows.
    frames: int = EVERY_FRAME
    #: The numbers of its trace and of its point, if it belongs to a trace.
    trace: int | None = None
    point: int = 0
    #: Where it is attached, from left to right.
    anchor: float | None = None


class _PointText(NamedTuple):
    """The text of one point of a trace, in one of the trace's states."""

    point: int
    text: str
    rect: Rect
    size: float
    anchor: float


def text_rect(label: str, size: float, left: float, baseline: float) -> Rect:
    """Return the rectangle of a label whose first line has this baseline."""
    above = _ASCENT
    below = LINE_SPACING * (count_lines(label) - 1) + _DESCENT
    if "<sup>" in label:
        above += _SCRIPT_REACH
    if "<sub>" in label:
        below += _SCRIPT_REACH
    return Rect(left, baseline - size * above, left + size * label_width(label), baseline + size * below)


def point_text_rect(label: str, size: float, x: float, y: float, position: str, marker_size: float) -> Rect:
    """Return the rectangle of a point's text. ``position`` is Plotly's, such as "top left"."""
    down, across = (_ANCHOR_SIGNS.get(word, 0) for word in position.split())
    radius = marker_size / 1.6 + 1 if marker_size else 0
    height = size * (LINE_SPACING * (count_lines(label) - 1) + 1)
    left = x + across * radius + (across - 1) * size * label_width(label) / 2
    baseline = y + 0.75 * size + down * radius + (down - 1) * height / 2
    return text_rect(label, size, left, baseline)


def all_text_boxes(draft: Draft, without: Collection[TextRole] = ()) -> list[TextBox]:
    """Return every text but those of the legend and of these roles. A matrix's numbers are one box."""
    boxes = []
    for number, trace in enumerate(draft.traces):
        if trace.get("text_role") not in without:
            boxes += trace_boxes(draft, number)
    for area in draft.areas.values():
        boxes += tick_boxes(area, "x") + tick_boxes(area, "y")
    for annotation in draft.layout["annotations"]:
        box = annotation_box(draft, annotation)
        if box is not None and box.role not in without:
            boxes.append(box)
    return boxes


def trace_boxes(draft: Draft, number: int) -> list[TextBox]:
    """Return the texts that a trace shows in any frame."""
    trace = draft.traces[number]
    if trace["type"] == "heatmap":
        return _cell_boxes(draft, number)
    if "text" not in trace.get("mode", "") and not (trace["type"] == "bar" and "text" in trace):
        return []
    area = draft.area_of(number)
    frames: dict[_PointText, int] = defaultdict(int)
    for state, state_frames in draft.text_states(number):
        shift = {"x": np.add(state["x"], _shift_in_group(draft, number))} if trace["type"] == "bar" else {}
        for point_text in _point_texts(state | shift, area, draft.layout["font"]["size"]):
            frames[point_text] |= state_frames
    role = trace.get("text_role")
    return [
        TextBox(text, rect, size, area, role, shown_in, number, point, anchor)
        for (point, text, rect, size, anchor), shown_in in frames.items()
    ]


def _shift_in_group(draft: Draft, number: int) -> float:
    """Return how far from their places a trace's upright bars stand, beside those of other traces."""
    if draft.layout.get("barmode") == "overlay" or draft.traces[number].get("orientation") == "h":
        return 0
    on_same_axes = draft.traces_in(draft.area_of(number))
    group = [other for other in on_same_axes if draft.traces[other]["type"] == "bar"]
    return _GROUP_WIDTH * ((group.index(number) + 0.5) / len(group) - 0.5)


def _point_texts(trace: PlotlyDict, area: Area, default_size: float) -> Iterator[_PointText]:
    texts = trace.get("text") or []
    n_points = min(len(texts), len(trace.get("x", ())))
    if not n_points:
        return
    xs, ys = (values.tolist() for values in area.to_pixels(trace["x"], trace["y"]))
    sizes = per_point(trace.get("textfont", {}).get("size", default_size), n_points)
    if trace["type"] == "bar":
        positions = per_point("middle right" if trace.get("orientation") == "h" else "top center", n_points)
        marker_sizes = per_point(1.6 * (_BAR_TEXT_GAP - 1), n_points)
    else:
        positions = per_point(trace.get("textposition", "middle center"), n_points)
        marker_size = trace.get("marker", {}).get("size", _DEFAULT_MARKER_SIZE)
        marker_sizes = per_point(marker_size if "markers" in trace["mode"] else 0, n_points)
    for point, (text, x, y) in enumerate(zip(texts, xs, ys, strict=False)):
        if text.strip() and _is_on_axes(area, x, y):
            rect = point_text_rect(text, sizes[point], x, y, positions[point], marker_sizes[point])
            yield _PointText(point, text, rect, sizes[point], x)


def _is_on_axes(area: Area, x: float, y: float) -> bool:
    """Return whether a point is drawn. Plotly hides one that lies beyond the ends of its axes."""
    rect = area.rect
    return rect.left - 0.01 <= x <= rect.right + 0.01 and rect.top - 0.01 <= y <= rect.bottom + 0.01


def cell_size(area: Area, heatmap: PlotlyDict) -> tuple[float, float]:
    """Return the width and the height of a heatmap's cells."""
    x, y = area.to_pixels([0, heatmap.get("dx", 1)], [0, heatmap.get("dy", 1)])
    return abs(x[1] - x[0]), abs(y[1] - y[0])


def _cell_boxes(draft: Draft, number: int) -> list[TextBox]:
    heatmap = draft.traces[number]
    texts = heatmap.get("text")
    if "texttemplate" not in heatmap or not texts:
        return []
    area = draft.area_of(number)
    size = heatmap["textfont"]["size"]
    x0, y0 = heatmap.get("x0", 0), heatmap.get("y0", 0)
    x1 = x0 + heatmap.get("dx", 1) * (len(texts[0]) - 1)
    y1 = y0 + heatmap.get("dy", 1) * (len(texts) - 1)
    xs, ys = (np.sort(values) for values in area.to_pixels([x0, x1], [y0, y1]))
    left, right = (max(label_width(row[column]) for row in texts) * size / 2 for column in (0, -1))
    rect = Rect(xs[0] - left, ys[0] - 0.4 * size, xs[1] + right, ys[1] + 0.4 * size)
    visible = Rect(*np.maximum(rect[:2], area.rect[:2]), *np.minimum(rect[2:], area.rect[2:]))
    if visible.width <= 0 or visible.height <= 0:
        return []
    return [TextBox(texts[0][0], visible, size, area, frames=draft.frames_showing(number), trace=number)]


def tick_boxes(area: Area, letter: str) -> list[TextBox]:
    """Return the labels of the ticks that have been chosen for the x axis or the y axis."""
    axis = area.xaxis if letter == "x" else area.yaxis
    if not has_tick_labels(axis):
        return []
    size = axis["tickfont"]["size"]
    gap = 1.5
    if axis.get("showline", True):
        gap += 0.2 * size
    xs, ys = area.to_pixels(axis["tickvals"], axis["tickvals"])
    boxes = []
    for label, x, y in zip(axis["ticktext"], xs.tolist(), ys.tolist(), strict=True):
        width = size * label_width(label)
        if letter == "y":
            left = area.rect.right + gap if axis.get("side") == "right" else area.rect.left - gap - width
            baseline = y + size * (0.35 - LINE_SPACING * (count_lines(label) - 1) / 2)
            rect = text_rect(label, size, left, baseline)
        elif axis["tickangle"]:
            top = area.rect.bottom + gap + 0.2 * size
            rect = Rect(x - 0.45 * size, top, x + 0.45 * size, top + width + 0.3 * size)
        else:
            rect = text_rect(label, size, x - width / 2, area.rect.bottom + gap + size)
        if label:
            boxes.append(TextBox(label, rect, size, area))
    return boxes


def annotation_box(draft: Draft, annotation: PlotlyDict) -> TextBox | None:
    """Return an annotation's text, or None if it is not drawn. One on the paper names its axes."""
    xref, yref = annotation["xref"], annotation["yref"]
    if xref == "paper":
        area = draft.areas[annotation["name"]]
        x, y = annotation["x"] * draft.width, (1 - annotation["y"]) * draft.height
    else:
        area = draft.areas[xref.removesuffix(" domain")]
        x, y = map(float, area.to_pixels(annotation["x"], annotation["y"]))
        if xref.endswith("domain"):
            x = area.rect.left + annotation["x"] * area.rect.width
        if yref.endswith("domain"):
            y = area.rect.bottom - annotation["y"] * area.rect.height
        if not _is_on_axes(area, x, y):
            return None
    label = annotation["text"]
    size = annotation.get("font", {}).get("size", draft.layout["font"]["size"])
    width = size * label_width(label)
    height = size * (_LINE_BOX + LINE_SPACING * (count_lines(label) - 1))
    border = _ANNOTATION_BORDER + annotation.get("borderpad", 1)
    x_sign = _ANCHOR_SIGNS.get(annotation.get("xanchor", ""), 0)
    y_sign = _ANCHOR_SIGNS.get(annotation.get("yanchor", ""), 0)
    x += annotation.get("xshift", 0) - x_sign * (width / 2 + border)
    y -= y_sign * (height / 2 + border)
    rect = text_rect(label, size, x - width / 2, y - height / 2 + _BASELINE * size)
    if annotation.get("textangle"):
        rect = Rect.around(x, y, height, width)
    return TextBox(label, rect, size, area, annotation.get("text_role"))


def overlaps(rects: Array, others: Array) -> Array:
    """Return whether each of the (n, 4) rectangles meets each of the (m, 4) others, with the shape (n, m)."""
    first, second = rects[:, None], others[None]
    meet_on_each_axis = (first[..., :2] < second[..., 2:]) & (second[..., :2] < first[..., 2:])
    return meet_on_each_axis[..., 0] & meet_on_each_axis[..., 1]


def padded_rects(boxes: Sequence[TextBox], ems: float) -> Array:
    """Return the boxes' rectangles as an (n, 4) array, each wider by so many ems on either side."""
    rects = np.array([box.rect for box in boxes]).reshape(-1, 4)
    return rects + np.outer([box.size for box in boxes], (-ems, 0, ems, 0))


def collisions(boxes: Sequence[TextBox], ems: float) -> list[tuple[TextBox, TextBox]]:
    """Return the pairs of texts that show together, and meet once each is padded by this many ems."""
    rects = padded_rects(boxes, ems)
    pairs = np.argwhere(np.triu(overlaps(rects, rects), k=1)).tolist()
    return [(boxes[i], boxes[j]) for i, j in pairs if boxes[i].frames & boxes[j].frames]


def is_cut(draft: Draft, rect: Rect) -> bool:
    """Return whether a rectangle reaches beyond the figure."""
    beyond = max(-rect.left, -rect.top, rect.right - draft.width, rect.bottom - draft.height)
    return beyond > 0.5 or math.isnan(beyond)
