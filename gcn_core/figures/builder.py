"""A figure under construction: panels, traces and animation frames."""

import html
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcn_core.figures import theme

PlotlyDict = dict[str, Any]

#: The width of the page beside the sidebar, on a 1280×720 screen. Figures are designed for it, then scaled.
PAGE_WIDTH = 960
HIDDEN_AXIS: PlotlyDict = {"visible": False, "fixedrange": True}
FRAMED_AXIS: PlotlyDict = {
    "showticklabels": False,
    "showgrid": False,
    "mirror": True,
    "linecolor": theme.FAINT,
}
_POWERS = 10.0 ** np.arange(23)
_AXIS: PlotlyDict = {
    "gridcolor": theme.GRID,
    "linecolor": theme.EDGE,
    "showline": True,
    "zeroline": False,
    "exponentformat": "power",
    "minorloglabels": "complete",
    "tickfont": {"size": 13, "color": theme.MUTED},
    "constrain": "domain",
}


def escape_label(text: str) -> str:
    """Plotly reads tags and entities in every label. Users' text goes through here."""
    return html.escape(text, quote=False)


def plain_text(label: str) -> str:
    """A figure's label without its tags, and with users' text as they typed it."""
    return html.unescape(re.sub(r"<[^>]*>", "", label.replace("<br>", " ").replace("<sup>", "^")))


def to_json_list(values: ArrayLike, digits: int = 6) -> Any:
    """For JSON: so many significant digits, and None where there is no finite number."""
    array = np.asarray(values, dtype=float)
    size = abs(array)
    is_usual = size.size and size.max() < 10.0 ** (digits - 1) and not size.any(where=size < 1e-12)
    if is_usual:  # in few steps
        scale = _POWERS.take(digits + 15 - (np.log10(size + 1e-15) + 16).astype(int), mode="clip")
        return ((array * scale).round() / scale).tolist()
    finite = np.isfinite(array)
    array = np.where(finite & (abs(array) > 1e-300), array, 0)
    places = digits - 1 - np.floor(np.log10(np.where(array == 0, 1, abs(array))))
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    rounded = (array * up / down).round() * down / up
    return (
        rounded.tolist()
        if finite.all()
        else np.where(finite, rounded.astype(object), np.array(None)).tolist()
    )


def deep_merge(base: PlotlyDict, changes: PlotlyDict) -> PlotlyDict:
    return base | {
        key: deep_merge(base.get(key) or {}, v) if isinstance(v, dict) else v for key, v in changes.items()
    }


class FigureBuilder:
    """``share`` is the part of the page's width that the figure is designed for."""

    def __init__(
        self, share: float = 1.0, height: int = 400, margin: tuple[int, int, int, int] = (8, 8, 8, 8)
    ) -> None:
        self.width, self.height = round(share * PAGE_WIDTH), height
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
        self._panels = 0

    def add_panel(
        self,
        x: tuple[float, float] = (0, 1),
        y: tuple[float, float] = (0, 1),
        title: str = "",
        xaxis: PlotlyDict | None = None,
        yaxis: PlotlyDict | None = None,
        square: bool = False,
    ) -> "Panel":
        """A pair of axes in part of the sheet. With ``square``, a unit is as long on both."""
        self._panels += 1
        panel = Panel(self, "" if self._panels == 1 else str(self._panels))
        for letter, other, domain, own in (("x", panel.y, x, xaxis), ("y", panel.x, y, yaxis)):
            axis = _AXIS | {"domain": list(domain), "anchor": other} | (own or {})
            if "title" in axis:
                axis["title"] = {"text": axis["title"], "standoff": 6, "font": {"size": 14}}
            self.layout[f"{letter}axis{panel.number}"] = axis
        if square:
            self.layout[f"yaxis{panel.number}"]["scaleanchor"] = panel.x
        if title:
            place = {"x": sum(x) / 2, "y": y[1], "xref": "paper", "yref": "paper", "xanchor": "center"}
            self.layout["annotations"].append(
                {"text": f"<b>{title}</b>", "yanchor": "bottom", "showarrow": False, "name": panel.x} | place
            )
        return panel

    def show_legend(self) -> None:
        """Along the bottom edge."""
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
        self, name: str, changes: dict[int, PlotlyDict], seconds: float, caption: str = "", **more: str | int
    ) -> None:
        """A state of some traces, by their numbers, and how long playing takes to reach it.

        ``more`` may name its ``chapter``, which gets a button, and give ``code`` to fold out beneath it. With
        ``press``, a single button of that label leads on from it. A clicker halts at it unless ``passing``.
        """
        self.frames.append({"name": name, "traces": list(changes), "data": list(changes.values())})
        self.layout["meta"]["frames"].append({"seconds": seconds, "caption": caption} | more)

    def update_traces(self, changes: dict[int, PlotlyDict]) -> None:
        """Make a state of some traces the one that they start in."""
        for number, change in changes.items():
            self.data[number] = deep_merge(self.data[number], change)

    def figure(self) -> PlotlyDict:
        return {"data": self.data, "layout": self.layout, "frames": self.frames}


@dataclass(frozen=True)
class Panel:
    builder: FigureBuilder
    number: str

    @property
    def x(self) -> str:
        return f"x{self.number}"

    @property
    def y(self) -> str:
        return f"y{self.number}"

    @property
    def pixels(self) -> tuple[float, float]:
        """Its designed width and height."""
        layout, margin = self.builder.layout, self.builder.layout["margin"]
        across, up = (float(np.ptp(layout[f"{letter}axis{self.number}"]["domain"])) for letter in "xy")
        return across * (self.builder.width - margin["l"] - margin["r"]), up * (
            self.builder.height - margin["t"] - margin["b"]
        )

    def add(self, kind: str = "scatter", **trace: Any) -> int:
        """Add a trace and return its number. One with a ``name`` is data; the others are decoration."""
        defaults = {"type": kind, "xaxis": self.x, "yaxis": self.y, "showlegend": False}
        quiet = {} if {"hoverinfo", "hovertemplate"} & trace.keys() else {"hoverinfo": "skip"}
        self.builder.data.append(defaults | quiet | trace)
        return len(self.builder.data) - 1

    def add_text(
        self,
        x: ArrayLike,
        y: ArrayLike,
        texts: list[str],
        size: float = 14,
        at: str = "middle center",
        colour: str = theme.INK,
    ) -> int:
        font = {"size": size, "color": colour}
        return self.add(
            x=to_json_list(x),
            y=to_json_list(y),
            text=texts,
            mode="text",
            textposition=at,
            textfont=font,
            cliponaxis=False,
        )

    def merge_text_traces(self) -> None:
        """All that `add_text` has added, as one trace on top. Each trace costs Plotly time, however small."""
        data = self.builder.data
        labels = [each for each in data if each.get("mode") == "text" and each["xaxis"] == self.x]
        data[:] = [each for each in data if not any(each is label for label in labels)]
        of_label = [each for each in labels for _ in each["text"]]
        self.add(
            "scatter",
            **{key: [value for each in labels for value in each[key]] for key in ("x", "y", "text")},
            mode="text",
            textposition=[each["textposition"] for each in of_label],
            textfont={key: [each["textfont"][key] for each in of_label] for key in ("size", "color")},
            cliponaxis=False,
        )

    def add_side_label(self, text: str, height: float, colour: str) -> None:
        """A label to the right of the panel. ``height`` runs from 0 at its bottom to 1 at its top."""
        place = {"x": 1, "y": round(height, 3), "xref": f"{self.x} domain", "yref": f"{self.y} domain"}
        look = {"xanchor": "left", "yanchor": "middle", "showarrow": False, "xshift": 3}
        self.builder.layout["annotations"].append(
            {"text": text, "font": {"size": 14, "color": colour}} | place | look
        )

    def add_highlight_box(self, x: tuple[float, float], y: tuple[float, float], width: float = 2.5) -> None:
        corners = {"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "xref": self.x, "yref": self.y}
        line = {"color": theme.HIGHLIGHT, "width": width}
        self.builder.layout["shapes"].append({"type": "rect", "line": line} | corners)

    def set_ranges(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        for letter, ends in (("x", x), ("y", y)):
            self.builder.layout[f"{letter}axis{self.number}"]["range"] = [float(end) for end in ends]

    def fit_to_points(self, points: Any, padding: float) -> None:
        """Show these points at one scale on both axes, with so many pixels to spare, and fill the panel."""
        low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(2), np.zeros(2))
        room = np.array(self.pixels)
        per_pixel = ((high - low) / np.maximum(room - 2 * padding, 20)).max() or 0.01
        centre, half = (low + high) / 2, per_pixel * room / 2
        self.set_ranges(*((centre[i] - half[i], centre[i] + half[i]) for i in (0, 1)))

    def declare_blank_width(self, pixels: float) -> None:
        """Say how much of its width is blank, half on each side. A file leaves that out."""
        self.builder.layout["meta"]["blank"] = max(0, int(pixels))
