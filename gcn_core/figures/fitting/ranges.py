"""Fixes the ranges and the places of a figure's axes, which Plotly would otherwise choose for itself."""

import numpy as np

from gcn_core.figures.builder import PlotlyDict, TextRole
from gcn_core.figures.fitting.draft import Area, Draft, Rect
from gcn_core.figures.fitting.ticks import has_tick_labels
from gcn_core.graphs.graph import Array

#: An axis extends beyond its points by this share of their range.
_PADDING = 0.06
#: On a logarithmic axis the lowest bar is this many decades high.
_LOWEST_BAR = 0.3
#: A network spreads into a larger slot by at most this factor, since its nodes do not grow with it.
_MAX_SPREAD = 1.6


def fix_ranges(draft: Draft) -> None:
    """Give each axis that has no range one that holds its traces in all frames."""
    for area in draft.areas.values():
        kinds = {draft.traces[number]["type"] for number in draft.traces_in(area)}
        if has_tick_labels(area.xaxis) and kinds == {"heatmap"}:
            area.yaxis.pop("scaleanchor", None)  # Its numbers matter more than that its cells are square.
        for letter, axis in (("x", area.xaxis), ("y", area.yaxis)):
            if "range" not in axis:
                low, high = _extent(draft, area, letter, is_log=axis.get("type") == "log")
                axis["range"] = [high, low] if axis.pop("autorange", None) == "reversed" else [low, high]
            axis["automargin"] = False
            axis.setdefault("ticks", "")  # Beside a heatmap, Plotly would add marks that push the labels out.


def _extent(draft: Draft, area: Area, letter: str, is_log: bool) -> tuple[float, float]:
    ends: list[float] = []
    for number in draft.traces_in(area):
        trace = draft.traces[number]
        if trace["type"] == "heatmap":
            ends += _heatmap_ends(trace, draft.values(number, "z"), letter)
            continue
        values = _coordinates(draft, number, letter)
        values = np.log10(values[values > 0]) if is_log else values
        if len(values) and trace["type"] == "bar":
            ends += _bar_ends(trace, values, letter, is_log)
        elif len(values):
            padding = _PADDING * np.ptp(values)
            ends += [values.min() - padding, values.max() + padding]
    low, high = float(min(ends, default=0)), float(max(ends, default=1))
    return (low, high) if low < high else (low - 1, high + 1)


def _coordinates(draft: Draft, number: int, letter: str) -> Array:
    """Return the finite values that a trace has on one axis, in any frame."""
    values = np.concatenate([[], *(np.array(part, dtype=float) for part in draft.values(number, letter))])
    return values[np.isfinite(values)]


def _heatmap_ends(trace: PlotlyDict, matrices: list[list[list[float]]], letter: str) -> list[float]:
    matrix = max(matrices, key=len)
    n_cells = len(matrix[0]) if letter == "x" and matrix else len(matrix)
    first, step = trace.get(f"{letter}0", 0), trace.get(f"d{letter}", 1)
    return [first - step / 2, first + step * (n_cells - 0.5)]


def _bar_ends(trace: PlotlyDict, values: Array, letter: str, is_log: bool) -> list[float]:
    is_across_bars = (letter == "y") == (trace.get("orientation") == "h")
    if is_across_bars:
        half_width = 0.6 * np.max(trace.get("width", 0.8))
        return [values.min() - half_width, values.max() + half_width]
    if is_log:
        return [values.min() - _LOWEST_BAR, values.max() + _PADDING * np.ptp(values) + 0.05]
    return [(1 + _PADDING) * min(values.min(), 0), (1 + _PADDING) * max(values.max(), 0)]


class NetworkFrame:
    """The part of a network's axes that its nodes take, which is kept in the middle of any slot."""

    def __init__(self, area: Area, points: Array, designed: Rect) -> None:
        self._area = area
        self._centre = (points.min(axis=0) + points.max(axis=0)) / 2
        self._extent = np.ptp(points, axis=0)
        spans = np.array([np.ptp(area.xaxis["range"]), np.ptp(area.yaxis["range"])])
        size = np.array([designed.width, designed.height])
        self._designed_scale = float((size / spans).min())
        self._padding = float(max(0, (size - self._designed_scale * self._extent).min()))

    def fill_slot(self) -> None:
        """Set the ranges so that the nodes fill the slot, inside the border that they were designed with."""
        size = np.array([self._area.slot.width, self._area.slot.height])
        room = np.maximum(size - self._padding, size / 4)
        scale = min(*(room / self._extent.clip(1e-12)), _MAX_SPREAD * self._designed_scale)
        axes = (self._area.xaxis, self._area.yaxis)
        for axis, centre, length in zip(axes, self._centre, size, strict=True):
            axis["range"] = [float(centre - length / scale / 2), float(centre + length / scale / 2)]


def find_networks(draft: Draft, designed: Draft) -> list[NetworkFrame]:
    """Return a frame for each network that the user has not zoomed. ``designed`` has the size on screen."""
    frames = {}
    for number in draft.traces_with(TextRole.NODE_NAMES):
        area = draft.area_of(number)
        is_zoomed = area.xaxis.get("autorange") is False
        if "scaleanchor" not in area.yaxis or is_zoomed or area.name in frames:
            continue
        edges = [other for other in draft.traces_in(area) if "lines" in draft.traces[other].get("mode", "")]
        x = np.concatenate([_coordinates(draft, trace, "x") for trace in (number, *edges)])
        y = np.concatenate([_coordinates(draft, trace, "y") for trace in (number, *edges)])
        if len(x) and len(x) == len(y):
            frames[area.name] = NetworkFrame(area, np.column_stack([x, y]), designed.areas[area.name].slot)
    return list(frames.values())


def place_axes(draft: Draft) -> None:
    """Put each pair of axes into its slot. Those with one scale stand in the middle of it."""
    for area in draft.areas.values():
        rect = area.slot
        if "scaleanchor" in area.yaxis:
            x_span, y_span = np.ptp(area.xaxis["range"]), np.ptp(area.yaxis["range"])
            scale = min(rect.width / x_span, rect.height / y_span)
            centre = ((rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2)
            rect = Rect.around(*centre, float(scale * x_span), float(scale * y_span))
        area.rect = rect
        area.xaxis["domain"] = np.clip([rect.left / draft.width, rect.right / draft.width], 0, 1).tolist()
        heights = [1 - rect.bottom / draft.height, 1 - rect.top / draft.height]
        area.yaxis["domain"] = np.clip(heights, 0, 1).tolist()
