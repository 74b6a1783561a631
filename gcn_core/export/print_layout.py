"""How a figure on screen is turned into the same figure for a file."""

import copy
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import PlotlyDict, deep_merge, escape_label


class PrintWidths(NamedTuple):
    """The width in pixels of a PNG, and of a PDF or an SVG."""

    png: int
    vector: int

    def of(self, kind: str) -> int:
        """Return the width of a "png", a "pdf" or an "svg"."""
        return self.png if kind == "png" else self.vector


#: A slide is 16:9, while a figure for a paper keeps its own shape.
SIZES = {"slide": PrintWidths(2560, 1280), "paper": PrintWidths(1950, 624)}
#: A heatmap with more cells than this stays a bitmap.
MAX_VECTOR_CELLS = 50 * 50
#: The height in pixels that a frame's name takes above a still.
FRAME_TITLE_HEIGHT = 34
#: On a slide, that name's type has this size.
_FRAME_TITLE_SIZE = 20
#: The numbers in cells shrink by this factor in the font of a file, which is wider than the page's.
_PRINT_FONT_SCALE = 0.9
#: The least room in pixels that a slide leaves round a figure, both sides together.
_SLIDE_PADDING = 20


def at_frame(figure: PlotlyDict, frame: int) -> PlotlyDict:
    """Return a copy of the figure with that frame's values in its traces."""
    data = list(figure["data"])
    if figure["frames"]:
        chosen = figure["frames"][frame]
        for number, changes in zip(chosen["traces"], chosen["data"], strict=True):
            data[number] = deep_merge(data[number], changes)
    return figure | {"data": data, "layout": copy.deepcopy(figure["layout"])}


def for_print(
    figure: PlotlyDict, frame: int, size: str, ranges: Mapping[str, list[float]], animated: bool = False
) -> PlotlyDict:
    """Return a copy of the figure with a fixed size and font, ready to be rendered.

    Parameters
    ----------
    figure
        The figure as it is sent to the page.
    frame
        The frame that a still shows. Its name is written above the figure.
    size
        A key of `SIZES`.
    ranges
        The ends of each axis that the user has zoomed, by the axis's name in the layout.
    animated
        Whether the copy keeps its frames for a player, instead of becoming a still.
    """
    # A frame holds only what differs from the figure's own traces, so a player must start from those.
    result = figure | {"layout": copy.deepcopy(figure["layout"])} if animated else at_frame(figure, frame)
    layout = result["layout"]
    meta = layout.pop("meta")
    width, height = meta["width"], meta["height"]
    if ranges:
        _apply_zoom(result, ranges)
    if meta.get("blank"):
        _crop_sides(layout, width, meta["blank"])
        width -= meta["blank"]
    if figure["frames"] and not animated:
        layout["title"] = _frame_title(figure["frames"][frame])
        layout["margin"]["t"] += FRAME_TITLE_HEIGHT
        height += FRAME_TITLE_HEIGHT
    if size == "slide":
        width, height = _pad_to_slide(layout, width, height)
    # A picture cannot use the page's own font, and text measured in that one would be cut in another.
    layout |= {"width": width, "height": height, "font": layout["font"] | {"family": theme.PRINT_FONT}}
    if animated:
        return result
    traces = [_as_vectors(trace, layout, _PRINT_FONT_SCALE) for trace in result["data"]]
    return {"data": traces, "layout": layout, "frames": []}


def as_still(fitted: PlotlyDict, frame: int, zoom: float) -> PlotlyDict:
    """Return one frame of a figure that has been fitted to a slide, under its name. The slide zooms it."""
    result = at_frame(fitted, frame)
    layout = result["layout"]
    if fitted["frames"]:
        height = int(FRAME_TITLE_HEIGHT / zoom)
        font = {"size": _FRAME_TITLE_SIZE / zoom}
        layout["title"] = _frame_title(fitted["frames"][frame]) | {"font": font, "pad": {"t": 8 / zoom}}
        layout["margin"]["t"] += height
        layout["height"] += height
    traces = [_as_vectors(trace, layout, font_scale=1) for trace in result["data"]]
    return {"data": traces, "layout": layout, "frames": []}


def _frame_title(frame: PlotlyDict) -> PlotlyDict:
    return {"text": escape_label(frame["name"]), "x": 0.5, "y": 1, "yanchor": "top", "pad": {"t": 10}}


def _apply_zoom(figure: PlotlyDict, ranges: Mapping[str, list[float]]) -> None:
    for axis, ends in ranges.items():
        if axis in figure["layout"]:
            figure["layout"][axis] |= {"range": ends, "autorange": False}
    figure["data"] = [_clip_markers(trace) for trace in figure["data"]]


def _clip_markers(trace: PlotlyDict) -> PlotlyDict:
    """Return the trace so that markers which are zoomed out of sight are not drawn into the margins."""
    return trace | {"cliponaxis": True} if "marker" in trace else trace


def _crop_sides(layout: PlotlyDict, width: int, blank: int) -> None:
    """Narrow the x axis by so many blank pixels of a figure of this width, half on each side."""
    low, high = layout["xaxis"]["range"]
    plot_width = width - layout["margin"]["l"] - layout["margin"]["r"]
    cut = (high - low) * blank / plot_width / 2
    layout["xaxis"]["range"] = [low + cut, high - cut]


def _pad_to_slide(layout: PlotlyDict, width: int, height: int) -> tuple[int, int]:
    """Widen the margins until the figure is 16:9, which changes nothing inside it. Return its new size."""
    unit = math.ceil(max((width + _SLIDE_PADDING) / 16, (height + _SLIDE_PADDING) / 9))
    slide_width, slide_height = 16 * unit, 9 * unit
    beside = (slide_width - width) / 2
    above = (slide_height - height) / 2
    padding = {"l": beside, "r": beside, "t": above, "b": above}
    layout["margin"] = {side: layout["margin"][side] + padding[side] for side in padding}
    if "legend" in layout:
        layout["legend"]["y"] = above / slide_height
    if "title" in layout:
        layout["title"]["pad"]["t"] += above
    return slide_width, slide_height


def _as_vectors(trace: PlotlyDict, layout: PlotlyDict, font_scale: float) -> PlotlyDict:
    """Return the trace without what a file would hold as a bitmap: a heatmap, or the glow round a label."""
    if "shadow" in trace.get("textfont", {}):
        return deep_merge(trace, {"textfont": {"shadow": "none"}})
    if trace["type"] == "heatmap" and 0 < np.size(trace["z"]) <= MAX_VECTOR_CELLS:
        layout["barmode"] = "overlay"
        return _heatmap_as_bars(trace, font_scale)
    return trace


def _heatmap_as_bars(heatmap: PlotlyDict, font_scale: float) -> PlotlyDict:
    """Return a trace with a bar for each cell. It looks the same, though it would be slow on screen."""
    rows, columns = np.indices(np.shape(heatmap["z"])).reshape(2, -1)
    dx = heatmap.get("dx", 1)
    dy = heatmap.get("dy", 1)
    # Cells without a gap overlap a little, since seams would show otherwise.
    cell_size = 0.95 if heatmap.get("xgap") else 1.02
    shared_keys = ("xaxis", "yaxis", "showlegend", "visible", "opacity")
    bars: PlotlyDict = {key: heatmap[key] for key in shared_keys if key in heatmap}
    bars |= {
        "type": "bar",
        "x": (heatmap.get("x0", 0) + dx * columns).tolist(),
        "base": (heatmap.get("y0", 0) + dy * (rows - cell_size / 2)).tolist(),
        "y": [dy * cell_size] * len(rows),
        "width": dx * cell_size,
        "marker": {
            "color": np.ravel(heatmap["z"]).tolist(),
            "cmin": heatmap["zmin"],
            "cmax": heatmap["zmax"],
            "colorscale": heatmap["colorscale"],
            "line": {"width": 0},
        },
    }
    if "text" in heatmap:
        font = heatmap["textfont"] | {"size": font_scale * heatmap["textfont"]["size"]}
        bars |= {
            "text": np.ravel(heatmap["text"]).tolist(),
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "constraintext": "none",
            "insidetextfont": font,
        }
    return bars
