"""From the figure on screen to the same figure for a file."""

import copy
from collections.abc import Mapping

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict, deep_merge, escape_label

#: Name → the width of a PNG and of a PDF, in pixels. A slide is 16:9; a paper figure keeps its own shape.
SIZES = {"slide": (2560, 1280), "paper": (1950, 624)}
MAX_VECTOR_CELLS = 50 * 50


def at_frame(figure: PlotlyDict, frame: int) -> PlotlyDict:
    """A copy with that frame's values in its traces."""
    data = list(figure["data"])
    if figure["frames"]:
        chosen = figure["frames"][frame]
        for number, changes in zip(chosen["traces"], chosen["data"], strict=True):
            data[number] = deep_merge(data[number], changes)
    return figure | {"data": data, "layout": copy.deepcopy(figure["layout"])}


def for_print(
    figure: PlotlyDict, frame: int, size: str, ranges: Mapping[str, list[float]], animated: bool = False
) -> PlotlyDict:
    """At its size, with the axes as the user zoomed them. A still has its frame's name above it."""
    # A frame holds only what differs from the figure's own traces, so a player must start from those.
    still = figure | {"layout": copy.deepcopy(figure["layout"])} if animated else at_frame(figure, frame)
    layout = still["layout"]
    meta = layout.pop("meta")
    width, height, margin = meta["width"], meta["height"], layout["margin"]
    for axis, ends in ranges.items():
        if axis in layout:
            layout[axis] |= {"range": ends, "autorange": False}
    if ranges:  # what the user has zoomed out of sight must not be drawn into the margins
        still["data"] = [
            trace | {"cliponaxis": True} if "marker" in trace else trace for trace in still["data"]
        ]
    if blank := meta.get("blank"):
        low, high = layout["xaxis"]["range"]
        cut = (high - low) * blank / (width - margin["l"] - margin["r"]) / 2
        layout["xaxis"]["range"], width = [low + cut, high - cut], width - blank
    if figure["frames"] and not animated:
        title = {
            "text": escape_label(figure["frames"][frame]["name"]),
            "x": 0.5,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 10},
        }
        layout["title"], margin["t"], height = title, margin["t"] + 34, height + 34
    if size == "slide":
        # A slide is filled by making the figure's own margins wider, which changes nothing inside it.
        unit = int(np.ceil(max((width + 20) / 16, (height + 20) / 9)))
        spare = {
            "l": 16 * unit - width,
            "r": 16 * unit - width,
            "t": 9 * unit - height,
            "b": 9 * unit - height,
        }
        layout["margin"] = {side: margin[side] + room / 2 for side, room in spare.items()}
        width, height = 16 * unit, 9 * unit
        if "legend" in layout:
            layout["legend"]["y"] = spare["b"] / 2 / height
        if "title" in layout:
            layout["title"]["pad"]["t"] += spare["t"] / 2
    # A picture cannot use the page's own font, and text measured in that one would be cut in another.
    layout |= {"width": width, "height": height, "font": layout["font"] | {"family": theme.PRINT_FONT}}
    if animated:
        return still
    traces = [_as_vectors(trace, layout) for trace in still["data"]]
    return {"data": traces, "layout": layout, "frames": []}


def _as_vectors(trace: PlotlyDict, layout: PlotlyDict) -> PlotlyDict:
    """A heatmap is quick on screen but is a bitmap in a file. As bars, one a cell, it looks the same."""
    if "shadow" in trace.get("textfont", {}):  # so is the glow round a label
        return deep_merge(trace, {"textfont": {"shadow": "none"}})
    if trace["type"] != "heatmap" or not 0 < np.size(trace["z"]) <= MAX_VECTOR_CELLS:
        return trace
    rows, columns = np.indices(np.shape(trace["z"])).reshape(2, -1)
    dx, dy = trace.get("dx", 1), trace.get("dy", 1)
    filled = 0.95 if trace.get("xgap") else 1.02  # without a gap, overlap: seams would show
    layout["barmode"] = "overlay"
    marker = {
        "color": np.ravel(trace["z"]).tolist(),
        "cmin": trace["zmin"],
        "cmax": trace["zmax"],
        "colorscale": trace["colorscale"],
        "line": {"width": 0},
    }
    bars = {
        key: trace[key] for key in ("xaxis", "yaxis", "showlegend", "visible", "opacity") if key in trace
    } | {
        "type": "bar",
        "x": (trace.get("x0", 0) + dx * columns).tolist(),
        "base": (trace.get("y0", 0) + dy * (rows - filled / 2)).tolist(),
        "y": [dy * filled] * len(rows),
        "width": dx * filled,
        "marker": marker,
    }
    if "text" in trace:
        bars |= {
            "text": np.ravel(trace["text"]).tolist(),
            "textposition": "inside",
            "insidetextanchor": "middle",
        }
        # A file's font is wider.
        font = trace["textfont"] | {"size": round(0.9 * trace["textfont"]["size"], 1)}
        bars |= {"textangle": 0, "constraintext": "none", "insidetextfont": font}
    return bars
