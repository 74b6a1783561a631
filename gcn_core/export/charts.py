"""One chart as a file, in each format that it can be exported in."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gcn_core.export import rendering
from gcn_core.export.print_layout import SIZES, at_frame, for_print
from gcn_core.export.rendering import RenderOrder
from gcn_core.export.tasks import ExportTask, render_figures
from gcn_core.figures.builder import PlotlyDict, plain_text
from gcn_core.figures.network import with_selection
from gcn_core.files.graph_files import write_edge_table
from gcn_core.files.tables import csv_text, encode_csv, tables_to_csv, tables_to_latex, tables_to_numpy
from gcn_core.lessons.common.chart_states import zoomed_ranges
from gcn_core.lessons.common.view import Chart


class FileFormat(NamedTuple):
    """A format's name in the menu, and the end of its files' names."""

    title: str
    suffix: str


FORMATS = {
    "png": FileFormat("PNG", ".png"),
    "svg": FileFormat("SVG", ".svg"),
    "pdf": FileFormat("PDF", ".pdf"),
    "html": FileFormat("HTML", ".html"),
    "gif": FileFormat("GIF", ".gif"),
    "csv": FileFormat("CSV", ".csv"),
    "latex": FileFormat("LaTeX", ".tex"),
    "npy": FileFormat("NumPy", ".npy"),
    "pyvis": FileFormat("pyvis", "-pyvis.html"),
}
#: The shortest time for which a GIF shows a frame.
MIN_GIF_SECONDS = 0.2
_LAST_FRAME_SECONDS = 2
_MAX_GIF_FRAMES = 30
_GIF_WIDTH = 1280


@dataclass(frozen=True)
class ChartRequest:
    """What to export, and how the figure stood on screen."""

    #: A key of `FORMATS`.
    format: str
    #: A key of `SIZES`.
    size: str = "slide"
    frame: int = 0
    #: The ends of each axis that the user has zoomed, by the axis's name in the layout.
    ranges: Mapping[str, list[float]] | None = None
    #: The traces that were switched off in the legend. None leaves them as the figure has them.
    hidden: tuple[int, ...] | None = None
    #: What is selected on the canvas: a node, or the two ends of an edge.
    selected: tuple[str, ...] = ()


def available_formats(chart: Chart) -> list[str]:
    """Return the keys of `FORMATS` that this chart has the content for."""
    has_content = {
        "gif": chart.n_frames > 1,
        "latex": bool(chart.tables),
        "npy": bool(chart.tables) and chart.tables[0].values is not None,
        "pyvis": chart.network is not None,
    }
    return [name for name in FORMATS if has_content.get(name, True)]


def file_suffix(chart: Chart, kind: str) -> str:
    """Return the end of the file's name. Several NumPy arrays go into one archive."""
    if kind == "npy" and len(chart.tables) > 1:
        return ".npz"
    return FORMATS[kind].suffix


def printable_figure(chart: Chart, request: ChartRequest, frame: int | None = None) -> PlotlyDict:
    """Return the figure as the user left it, laid out for a file. ``frame`` overrides the request's."""
    figure = chart.figure
    # In a web page, a click in the legend can switch a trace on again.
    switched_off = "legendonly" if request.format == "html" else False
    for number, trace in enumerate(figure["data"]):
        if number in (request.hidden or ()):
            trace["visible"] = switched_off
        elif trace.get("visible") == "legendonly":
            # It starts switched off. If the browser has not listed it as hidden, the user switched it on.
            trace["visible"] = switched_off if request.hidden is None else True
    if request.selected and chart.network:
        figure["data"] = with_selection(figure["data"], *chart.network, request.selected)
    if frame is None:
        frame = request.frame
    ranges = request.ranges or zoomed_ranges(figure)
    return for_print(figure, frame, request.size, ranges, animated=request.format == "html")


def export_chart(chart: Chart, request: ChartRequest) -> bytes:
    """Return the content of a file in any format but GIF, for which there is `export_gif`.

    For PNG and SVG it is the figure as JSON, with its scale, which the user's browser renders.
    """
    kind = request.format
    if kind in ("png", "svg"):
        figure = printable_figure(chart, request)
        scale = SIZES[request.size].png / figure["layout"]["width"]
        return json.dumps(figure | {"scale": scale}).encode()
    if kind == "pdf":
        return rendering.render(printable_figure(chart, request), "pdf", SIZES[request.size].vector)
    if kind == "html":
        timing = chart.figure["layout"]["meta"]["frames"]
        return rendering.figure_page(printable_figure(chart, request), timing, request.frame).encode()
    if kind == "pyvis" and chart.network:
        return rendering.network_page(*chart.network).encode()
    if kind == "latex":
        return tables_to_latex(chart.tables).encode()
    if kind == "npy":
        return tables_to_numpy(chart.tables)
    return _export_csv(chart, request)


def _export_csv(chart: Chart, request: ChartRequest) -> bytes:
    """Return the chart's tables, or else its graph's edges, or else the points that are showing."""
    if chart.tables:
        return encode_csv(tables_to_csv(chart.tables))
    if chart.network and not chart.n_frames:
        graph, _placement = chart.network
        return write_edge_table(graph)

    figure = at_frame(chart.figure, request.frame)
    layout = figure["layout"]
    panel_titles = {
        note["name"]: plain_text(note["text"]) for note in layout["annotations"] if "name" in note
    }
    hidden = request.hidden or ()
    rows: list[tuple[object, ...]] = [("panel", "series", "label", "x", "y", "value")]
    for number, trace in enumerate(figure["data"]):
        # A trace without a name is only decoration.
        if "name" in trace and number not in hidden:
            panel = panel_titles.get(trace["xaxis"], "")
            series = plain_text(trace["name"])
            points = _heatmap_points(trace) if "z" in trace else _scatter_points(trace, layout)
            rows += [(panel, series, *point) for point in points]
    return encode_csv(csv_text(rows))


def _heatmap_points(trace: PlotlyDict) -> Iterator[tuple[object, ...]]:
    """Yield each cell as (label, x, y, value), where x and y are its column and its row."""
    for row, values in enumerate(trace["z"]):
        for column, value in enumerate(values):
            yield "", column, row, value


def _scatter_points(trace: PlotlyDict, layout: PlotlyDict) -> Iterator[tuple[object, ...]]:
    """Yield each point as (label, x, y, value), where the value is what its shade stands for, if anything."""
    axis = layout[trace["xaxis"].replace("x", "xaxis")]
    tick_labels = dict(zip(axis.get("tickvals", ()), axis.get("ticktext", ()), strict=False))
    marker = trace.get("marker", {})
    shades = marker.get("color") if "colorscale" in marker else None
    for i, (x, y) in enumerate(zip(trace["x"], trace["y"], strict=True)):
        if y is not None:
            label = trace["hovertext"][i] if "hovertext" in trace else tick_labels.get(x, "")
            value = shades[i] if shades else ""
            yield plain_text(label), x, y, value


def gif_frames(n: int) -> list[int]:
    """Return which of an animation's ``n`` frames go into a GIF.

    A long animation keeps its early frames, where most happens, and thins out the later ones. Every stride
    is odd, so that what oscillates from frame to frame still does.
    """
    last = n - 1
    targets = (np.linspace(1, 0, _MAX_GIF_FRAMES - 1) ** 1.6 * last).round().astype(int)
    frames = [last]
    for target in targets.tolist():
        stride = frames[-1] - target
        if stride > 0:
            frames.append(target if stride % 2 else target + 1)
    return sorted({0, *frames})


def export_pdf(chart: Chart, request: ChartRequest, filename: str) -> ExportTask:
    """Export the chart as a PDF in the background, since the browser that draws it takes seconds to start."""
    order = RenderOrder(printable_figure(chart, request), "pdf", SIZES[request.size].vector)
    [pdf] = yield from render_figures([order], share_before=0)
    return {filename: pdf}


def export_gif(chart: Chart, request: ChartRequest, filename: str) -> ExportTask:
    """Export the chart's animation as a GIF, which pauses on its last frame."""
    frames = gif_frames(chart.n_frames)
    orders = [RenderOrder(printable_figure(chart, request, frame), "png", _GIF_WIDTH) for frame in frames]
    pictures = yield from render_figures(orders, share_before=0)
    timing = chart.figure["layout"]["meta"]["frames"]
    seconds = [max(MIN_GIF_SECONDS, timing[frame]["seconds"]) for frame in frames[:-1]]
    return {filename: rendering.encode_gif(pictures, [*seconds, _LAST_FRAME_SECONDS])}
