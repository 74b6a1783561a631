"""A chart in each format that it can be taken away in."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gcn_core.export import rendering
from gcn_core.export.print_layout import SIZES, at_frame, for_print
from gcn_core.export.tasks import ExportTask, render_figures
from gcn_core.figures.builder import PlotlyDict, plain_text
from gcn_core.figures.network import with_selection
from gcn_core.files.graph_files import write_edge_table
from gcn_core.files.tables import csv_text, tables_to_csv, tables_to_latex, tables_to_numpy
from gcn_core.lessons.common.view import Chart

#: Format → its name in the menu, and the end of its file's name.
FORMATS = {
    "png": ("PNG", ".png"),
    "svg": ("SVG", ".svg"),
    "pdf": ("PDF", ".pdf"),
    "html": ("HTML", ".html"),
    "gif": ("GIF", ".gif"),
    "csv": ("CSV", ".csv"),
    "latex": ("LaTeX", ".tex"),
    "npy": ("NumPy", ".npy"),
    "pyvis": ("pyvis", "-pyvis.html"),
}
_MOST_GIF_FRAMES = 30
_GIF_WIDTH = 1280


@dataclass(frozen=True)
class ChartRequest:
    """What to export, and how the figure stood on screen."""

    format: str
    size: str = "slide"
    frame: int = 0
    ranges: Mapping[str, list[float]] | None = None
    #: The traces that were switched off in the legend; None leaves them as the figure has them.
    hidden: tuple[int, ...] | None = None
    #: What is selected on the canvas: a node, or the two ends of an edge.
    selected: tuple[str, ...] = ()


def available_formats(chart: Chart) -> list[str]:
    is_matrix = bool(chart.tables) and chart.tables[0].values is not None
    offered = {"gif": chart.n_frames > 1, "latex": chart.tables, "npy": is_matrix, "pyvis": chart.network}
    return [name for name in FORMATS if offered.get(name, True)]


def file_suffix(chart: Chart, kind: str) -> str:
    return ".npz" if kind == "npy" and len(chart.tables) > 1 else FORMATS[kind][1]


def printable_figure(chart: Chart, request: ChartRequest, frame: int | None = None) -> PlotlyDict:
    figure = chart.figure
    for number, trace in enumerate(figure["data"]):
        if number in (request.hidden or ()):
            trace["visible"] = False
        elif trace.get("visible") == "legendonly":
            trace["visible"] = request.hidden is not None
    if request.selected and chart.network:
        figure["data"] = with_selection(figure["data"], *chart.network, request.selected)
    frame = request.frame if frame is None else frame
    return for_print(figure, frame, request.size, request.ranges or {}, animated=request.format == "html")


def export_chart(chart: Chart, request: ChartRequest) -> bytes:
    """Any file but a GIF. For png and svg: the figure as JSON with its scale, for the browser to render."""
    kind = request.format
    if kind in ("png", "svg"):
        figure = printable_figure(chart, request)
        return json.dumps(figure | {"scale": SIZES[request.size][0] / figure["layout"]["width"]}).encode()
    if kind == "pdf":
        return rendering.render(printable_figure(chart, request), "pdf", SIZES[request.size][1])
    if kind == "html":
        return rendering.figure_page(
            printable_figure(chart, request), chart.figure["layout"]["meta"]["frames"], request.frame
        ).encode()
    if kind == "pyvis" and chart.network:
        return rendering.network_page(*chart.network).encode()
    if kind == "latex":
        return tables_to_latex(chart.tables).encode()
    if kind == "npy":
        return tables_to_numpy(chart.tables)
    if chart.tables:
        return tables_to_csv(chart.tables).encode("utf-8-sig")
    if chart.network and not chart.n_frames:
        return write_edge_table(chart.network[0])
    figure = at_frame(chart.figure, request.frame)
    figure["data"] = [
        trace for number, trace in enumerate(figure["data"]) if number not in (request.hidden or ())
    ]
    return _points_csv(figure).encode("utf-8-sig")


def gif_frames(n: int) -> list[int]:
    """A long animation keeps its early frames, where most happens, and thins the later ones.

    Every stride is odd, so that what swings from side to side at each frame still does.
    """
    frames = [n - 1]
    for wanted in (np.linspace(1, 0, _MOST_GIF_FRAMES - 1) ** 1.6 * (n - 1)).round().astype(int).tolist():
        if wanted < frames[-1]:
            frames.append(wanted + (frames[-1] - wanted + 1) % 2)
    return sorted({0, *frames})


def export_gif(chart: Chart, request: ChartRequest, filename: str) -> ExportTask:
    frames, timing = gif_frames(chart.n_frames), chart.figure["layout"]["meta"]["frames"]
    pictures = yield from render_figures(
        [(printable_figure(chart, request, k), "png", _GIF_WIDTH) for k in frames], 0
    )
    return {
        filename: rendering.encode_gif(pictures, [*(max(0.2, timing[k]["seconds"]) for k in frames[:-1]), 2])
    }


def _points_csv(figure: PlotlyDict) -> str:
    """Every point of every named trace. For a heatmap, x and y are a cell's column and row."""
    titles = {
        note["name"]: plain_text(note["text"]) for note in figure["layout"]["annotations"] if "name" in note
    }
    rows: list[tuple[object, ...]] = [("panel", "series", "label", "x", "y", "value")]
    for trace in (trace for trace in figure["data"] if "name" in trace):
        start = (titles.get(trace["xaxis"], ""), plain_text(trace["name"]))
        if "z" in trace:
            rows += [(*start, "", c, r, v) for r, line in enumerate(trace["z"]) for c, v in enumerate(line)]
            continue
        axis = figure["layout"][trace["xaxis"].replace("x", "xaxis")]
        ticks = dict(zip(axis.get("tickvals", ()), axis.get("ticktext", ()), strict=False))
        colours = trace.get("marker", {}).get("color") if "colorscale" in trace.get("marker", {}) else None
        for i, (x, y) in enumerate(zip(trace["x"], trace["y"], strict=True)):
            label = trace["hovertext"][i] if "hovertext" in trace else ticks.get(x, "")
            rows += [(*start, plain_text(label), x, y, colours[i] if colours else "")] * (y is not None)
    return csv_text(rows)
