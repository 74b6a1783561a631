"""Building blocks for a Plotly figure: panels, traces and animation frames."""

import html
import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcn_core.figures import theme
from gcn_core.graphs.graph import Array

PlotlyDict = dict[str, Any]
#: Changes to some of a figure's traces, by trace number.
TraceChanges = dict[int, PlotlyDict]
#: The two ends of a range on one axis.
Interval = tuple[float, float]

#: The width of the page beside the sidebar, on a 1280×720 screen. Figures are designed for it, then scaled.
PAGE_WIDTH = 960
HIDDEN_AXIS: PlotlyDict = {"visible": False, "fixedrange": True}
FRAMED_AXIS: PlotlyDict = {
    "showticklabels": False,
    "showgrid": False,
    "mirror": True,
    "linecolor": theme.FAINT,
}
_DEFAULT_AXIS: PlotlyDict = {
    "gridcolor": theme.GRID,
    "linecolor": theme.EDGE,
    "showline": True,
    "zeroline": False,
    "exponentformat": "power",
    "minorloglabels": "complete",
    "tickfont": {"size": 13, "color": theme.MUTED},
    "constrain": "domain",
}
#: These are the powers of ten that a float holds exactly.
_POWERS_OF_TEN = 10.0 ** np.arange(23)
#: However much padding is asked for, the points in a panel get this many pixels.
_MIN_CONTENT_PIXELS = 20


class TextRole(StrEnum):
    """How a text may give way when its figure is fitted to a slide. Any other text has to stay as it is.

    A trace or an annotation has its role under the key ``text_role``, which Plotly ignores.
    """

    #: The names of nodes, which may move beside them, be shortened or be left out. The ``focus`` comes first.
    NODE_NAMES = "node names"
    #: Names that may be shortened.
    NAMES = "names"
    #: Labels in a row or a column, of which every second or third is enough.
    SERIES = "series"
    #: Texts that are left out together if one has no room, along with those of a trace that ``follows`` them.
    OPTIONAL = "optional"
    #: The entries of a key in a panel of its own, which may flow into more lines.
    KEY = "key"
    #: The title of a panel or of an axis, which may break into lines.
    TITLE = "title"


def escape_label(text: str) -> str:
    """Escape the user's text for a figure, since Plotly reads tags and entities in every label."""
    return html.escape(text, quote=False)


def plain_text(label: str) -> str:
    """Return a figure's label without its tags, and with the user's text as it was typed."""
    label = label.replace("<br>", " ").replace("<sup>", "^")
    return html.unescape(re.sub(r"<[^>]*>", "", label))


def to_json_list(values: ArrayLike, digits: int = 6) -> Any:
    """Return nested lists of the values, rounded to significant digits, with None for NaN and infinity."""
    array = np.asarray(values, dtype=float)
    magnitudes = abs(array)
    is_ordinary = (
        magnitudes.size
        and magnitudes.max() < 10.0 ** (digits - 1)
        and not magnitudes.any(where=magnitudes < 1e-12)
    )
    if not is_ordinary:
        return _round_any_magnitude(array, digits)
    # This common case takes few NumPy calls. Adding 16 makes the logarithm positive, so the cast floors it.
    shifted_exponents = (np.log10(magnitudes + 1e-15) + 16).astype(int)
    scale = _POWERS_OF_TEN.take(digits + 15 - shifted_exponents, mode="clip")
    return ((array * scale).round() / scale).tolist()


def path_with_gaps(starts: Array, ends: Array) -> Array:
    """Return the points of one trace that has a line from each start to its end. A NaN breaks the line."""
    return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1).reshape(-1, 2)


def _round_any_magnitude(array: Array, digits: int) -> Any:
    """Do the work of `to_json_list` for values that may be huge, tiny or not finite."""
    is_finite = np.isfinite(array)
    array = np.where(is_finite & (abs(array) > 1e-300), array, 0)
    exponents = np.floor(np.log10(np.where(array == 0, 1, abs(array))))
    decimals = digits - 1 - exponents
    multiplier = 10.0 ** np.maximum(decimals, 0)
    divisor = 10.0 ** np.maximum(-decimals, 0)
    rounded = (array * multiplier / divisor).round() * divisor / multiplier
    if is_finite.all():
        return rounded.tolist()
    return np.where(is_finite, rounded.astype(object), np.array(None)).tolist()


def deep_merge(base: PlotlyDict, changes: PlotlyDict) -> PlotlyDict:
    """Return a copy of ``base`` with the changes applied, merging nested dictionaries key by key."""
    merged = base.copy()
    for key, value in changes.items():
        if isinstance(value, dict):
            merged[key] = deep_merge(base.get(key) or {}, value)
        else:
            merged[key] = value
    return merged


class FigureBuilder:
    """A figure under construction.

    Parameters
    ----------
    share
        The fraction of the page's width that the figure is designed for.
    height
        The height in pixels.
    margin
        The left, right, top and bottom margins in pixels.
    """

    def __init__(
        self, share: float = 1.0, height: int = 400, margin: tuple[int, int, int, int] = (8, 8, 8, 8)
    ) -> None:
        self.width = round(share * PAGE_WIDTH)
        self.height = height
        self.data: list[PlotlyDict] = []
        self.frames: list[PlotlyDict] = []
        self.layout: PlotlyDict = {
            "font": {"family": theme.FONT, "size": 15, "color": theme.INK},
            "paper_bgcolor": theme.PAPER,
            "plot_bgcolor": theme.PAPER,
            "margin": dict(zip("lrtb", margin, strict=True)),
            "showlegend": False,
            "hovermode": "closest",
            "hoverlabel": {"bgcolor": theme.PAPER, "bordercolor": theme.EDGE, "font": {"color": theme.INK}},
            "annotations": [],
            "shapes": [],
            "meta": {"width": self.width, "height": height, "frames": []},
        }
        self._n_panels = 0

    def share_of_height(self, pixels: float) -> float:
        """Return this many pixels as a share of the height between the figure's margins."""
        margin = self.layout["margin"]
        return float(pixels / (self.height - margin["t"] - margin["b"]))

    def add_panel(
        self,
        x: Interval = (0, 1),
        y: Interval = (0, 1),
        title: str = "",
        xaxis: PlotlyDict | None = None,
        yaxis: PlotlyDict | None = None,
        square: bool = False,
    ) -> "Panel":
        """Add a pair of axes in a part of the figure.

        Parameters
        ----------
        x, y
            The part of the figure, in fractions of its size, counted from the bottom left.
        xaxis, yaxis
            Plotly's axis options, which replace the defaults. A ``title`` among them is a plain string.
        square
            Whether a unit has the same length on both axes.
        """
        self._n_panels += 1
        panel = Panel(self, "" if self._n_panels == 1 else str(self._n_panels))
        self.layout[f"xaxis{panel.number}"] = _axis_layout(x, panel.y, xaxis)
        self.layout[f"yaxis{panel.number}"] = _axis_layout(y, panel.x, yaxis)
        if square:
            panel.yaxis["scaleanchor"] = panel.x
        if title:
            heading = {
                "text": f"<b>{title}</b>",
                "yanchor": "bottom",
                "showarrow": False,
                "name": panel.x,
                "x": sum(x) / 2,
                "y": y[1],
                "xref": "paper",
                "yref": "paper",
                "xanchor": "center",
            }
            self.layout["annotations"].append(heading)
        return panel

    def show_legend(self) -> None:
        """Show the legend along the bottom edge."""
        self.layout["showlegend"] = True
        self.layout["legend"] = {
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "font": {"size": 13},
            "traceorder": "normal",
        }

    def add_frame(
        self, name: str, changes: TraceChanges, seconds: float, caption: str = "", **more: str | int
    ) -> None:
        """Add an animation frame.

        Parameters
        ----------
        changes
            The state of the traces that change, by trace number.
        seconds
            How long playing takes to reach this frame.
        **more
            Options for the browser's player. ``chapter`` names a group of frames, which gets a button.
            ``code`` is a listing that folds out beneath the frame. ``press`` is the label of a single button
            that leads on from it. A presenter's clicker stops at the frame unless ``passing`` is set.
        """
        self.frames.append({"name": name, "traces": list(changes), "data": list(changes.values())})
        self.layout["meta"]["frames"].append({"seconds": seconds, "caption": caption} | more)

    def update_traces(self, changes: TraceChanges) -> None:
        """Change the state that some traces start in, before any frame is shown."""
        for number, change in changes.items():
            self.data[number] = deep_merge(self.data[number], change)

    def figure(self) -> PlotlyDict:
        """Return the finished figure."""
        return {"data": self.data, "layout": self.layout, "frames": self.frames}


def _axis_layout(domain: Interval, anchor: str, options: PlotlyDict | None) -> PlotlyDict:
    axis = _DEFAULT_AXIS | {"domain": list(domain), "anchor": anchor} | (options or {})
    if "title" in axis:
        axis["title"] = {"text": axis["title"], "standoff": 6, "font": {"size": 14}}
    return axis


@dataclass(frozen=True)
class Panel:
    """One pair of axes in a figure, to which traces are added."""

    builder: FigureBuilder
    #: The suffix of its axes' names in Plotly: "" for the first panel, then "2", "3" and so on.
    number: str

    @property
    def x(self) -> str:
        """The name by which traces refer to the x axis."""
        return f"x{self.number}"

    @property
    def y(self) -> str:
        """The name by which traces refer to the y axis."""
        return f"y{self.number}"

    @property
    def xaxis(self) -> PlotlyDict:
        """The x axis's entry in the layout, which may be changed in place."""
        return self.builder.layout[f"xaxis{self.number}"]

    @property
    def yaxis(self) -> PlotlyDict:
        """The y axis's entry in the layout, which may be changed in place."""
        return self.builder.layout[f"yaxis{self.number}"]

    @property
    def width(self) -> float:
        """The width that the panel is designed for, in pixels."""
        margin = self.builder.layout["margin"]
        left, right = self.xaxis["domain"]
        return float(right - left) * (self.builder.width - margin["l"] - margin["r"])

    @property
    def height(self) -> float:
        """The height that the panel is designed for, in pixels."""
        margin = self.builder.layout["margin"]
        bottom, top = self.yaxis["domain"]
        return float(top - bottom) * (self.builder.height - margin["t"] - margin["b"])

    def add(self, kind: str = "scatter", **trace: Any) -> int:
        """Add a trace and return its number.

        A trace with a ``name`` counts as data when the figure is exported, and the others as decoration.
        """
        defaults = {"type": kind, "xaxis": self.x, "yaxis": self.y, "showlegend": False}
        if "hoverinfo" not in trace and "hovertemplate" not in trace:
            defaults["hoverinfo"] = "skip"
        self.builder.data.append(defaults | trace)
        return len(self.builder.data) - 1

    def add_text(
        self,
        x: ArrayLike,
        y: ArrayLike,
        texts: list[str],
        size: float = 14,
        at: str = "middle center",
        colour: str = theme.INK,
        role: TextRole | None = None,
    ) -> int:
        """Write a text at each point, and return the trace's number. ``at`` is Plotly's ``textposition``."""
        number = self.add(
            x=to_json_list(x),
            y=to_json_list(y),
            text=texts,
            mode="text",
            textposition=at,
            textfont={"size": size, "color": colour},
            cliponaxis=False,
        )
        if role:
            self.builder.data[number]["text_role"] = role.value
        return number

    def merge_text_traces(self) -> None:
        """Replace all traces that `add_text` has added by a single one on top.

        Each trace costs Plotly time, however small it is. The numbers of the other traces change.
        """
        merged: dict[str, list[Any]] = {"x": [], "y": [], "text": [], "textposition": []}
        font: dict[str, list[Any]] = {"size": [], "color": []}
        other_traces = []
        for trace in self.builder.data:
            if trace.get("mode") != "text" or trace["xaxis"] != self.x:
                other_traces.append(trace)
                continue
            n_texts = len(trace["text"])
            for key in ("x", "y", "text"):
                merged[key] += trace[key]
            merged["textposition"] += [trace["textposition"]] * n_texts
            for key in font:
                font[key] += [trace["textfont"][key]] * n_texts
        self.builder.data[:] = other_traces
        self.add("scatter", **merged, mode="text", textfont=font, cliponaxis=False)

    def add_side_label(self, text: str, height: float, colour: str) -> None:
        """Add a label to the right of the panel. ``height`` runs from 0 at the bottom to 1 at the top."""
        label = {
            "text": text,
            "font": {"size": 14, "color": colour},
            "x": 1,
            "y": round(height, 3),
            "xref": f"{self.x} domain",
            "yref": f"{self.y} domain",
            "xanchor": "left",
            "yanchor": "middle",
            "showarrow": False,
            "xshift": 3,
        }
        self.builder.layout["annotations"].append(label)

    def add_highlight_box(self, x: Interval, y: Interval, width: float = 2.5) -> None:
        """Outline a rectangle, given in the axes' units, with a line that is ``width`` pixels thick."""
        corners = {"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "xref": self.x, "yref": self.y}
        line = {"color": theme.HIGHLIGHT, "width": width}
        self.builder.layout["shapes"].append({"type": "rect", "line": line} | corners)

    def add_level_line(self, y: float) -> None:
        """Draw a thin, dashed, grey line across the panel, under its curves."""
        ends = {"x0": 0, "x1": 1, "y0": y, "y1": y, "xref": f"{self.x} domain", "yref": self.y}
        line = {"color": theme.MUTED, "width": 1, "dash": "dash"}
        self.builder.layout["shapes"].append({"type": "line", "layer": "below", "line": line} | ends)

    def set_ranges(self, x: Interval, y: Interval) -> None:
        """Fix the ranges of the axes. An axis whose larger end comes first is reversed."""
        self.xaxis["range"] = [float(end) for end in x]
        self.yaxis["range"] = [float(end) for end in y]

    def fit_to_points(self, points: Any, padding: float) -> None:
        """Set the ranges so that the points fill the panel, at one scale on both axes.

        Parameters
        ----------
        points : array of shape (n, 2)
        padding
            The pixels to leave free on each side.
        """
        if len(points):
            low = points.min(axis=0)
            high = points.max(axis=0)
        else:
            low = high = np.zeros(2)
        panel_size = np.array([self.width, self.height])
        content_size = np.maximum(panel_size - 2 * padding, _MIN_CONTENT_PIXELS)
        units_per_pixel = ((high - low) / content_size).max() or 0.01
        centre = (low + high) / 2
        half_range = units_per_pixel * panel_size / 2
        left, bottom = centre - half_range
        right, top = centre + half_range
        self.set_ranges((left, right), (bottom, top))

    def declare_text_size(self, width: float = 0, height: float = 0) -> None:
        """Record how many ems the panel's text needs, so that on a slide the other panels make way for it."""
        self.xaxis["min_ems"] = round(float(width), 2)
        self.yaxis["min_ems"] = round(float(height), 2)

    def declare_blank_width(self, pixels: float) -> None:
        """Record how much of the figure's width is blank, half on each side, so that a file can crop it."""
        self.builder.layout["meta"]["blank"] = max(0, int(pixels))
