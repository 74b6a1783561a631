"""A figure in the room that it gets on a slide: how large it is drawn, and what it loses there."""

from dataclasses import dataclass, replace

import numpy as np

from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.print_layout import FRAME_TITLE_HEIGHT, as_still, for_print
from gcn_core.figures.builder import PlotlyDict
from gcn_core.figures.fitting.fit import Content, content_of, fit_figure
from gcn_core.lessons.common.view import Chart
from gcn_core.runtime.lazy import cached_property

#: No type on a slide is smaller than this many pixels, and it has the second size wherever that fits.
MIN_TYPE_SIZE = 15
_GOOD_TYPE_SIZE = 16
#: In a crowded figure, headings shrink to this size first.
_HEADING_SIZE = 18
MAX_ZOOM = 1.6
#: Matrices are drawn anew for their room, so their zoom sets only their gaps, lines and titles.
_MATRIX_ZOOMS = (0.92, 1.15)
#: They are drawn at least this many pixels wide and high, and for type that is this much larger than it is.
_MIN_MATRIX_ROOM = 150
_MATRIX_SLACK = 1.01
#: A figure is stretched in one direction by at most this much more than it is zoomed. One that is zoomed out
#: may still reach the second multiple of its size on screen.
_MAX_STRETCH = 1.5
_MIN_STRETCHED_SIZE = 1.2
#: Rooms are rounded down to a multiple of this, so that similar layouts share their figures.
_SIZE_STEP = 4
#: Plotly draws no smaller figure.
_MIN_SIZE = 12


@dataclass(frozen=True, eq=False)
class PlacedFigure:
    """A figure with all its frames, laid out for its room."""

    figure: PlotlyDict
    #: The slide's pixels in one of the figure's.
    zoom: float
    #: The texts that are cut or lie over another.
    faults: tuple[str, ...]
    #: What it shows, and what it shows on screen.
    content: Content
    content_on_screen: Content
    #: The size of its most squeezed panel, relative to that panel on screen.
    panel_scale: float

    @property
    def width(self) -> float:
        """The width on the slide."""
        return self.zoom * self.figure["layout"]["width"]

    @property
    def height(self) -> float:
        """The height on the slide, with the room for a frame's name or for a player."""
        reserved_height = FRAME_TITLE_HEIGHT if self.figure["frames"] else 0
        return self.zoom * self.figure["layout"]["height"] + reserved_height

    @property
    def lost(self) -> Content:
        """The share that it has lost of each kind of content."""
        pairs = zip(self.content, self.content_on_screen, strict=True)
        return Content(*(max(0, 1 - shown / on_screen) if on_screen else 0 for shown, on_screen in pairs))

    def still(self, frame: int) -> PlotlyDict:
        """Return the figure at one frame, under that frame's name."""
        return as_still(self.figure, frame, self.zoom)


class FigureFitter:
    """Fits one chart to the rooms that a slide's layouts offer, and remembers the results."""

    def __init__(self, chart: Chart, request: ChartRequest) -> None:
        self._chart = chart
        self._request = request
        self._placed: dict[tuple[int, int], PlacedFigure] = {}

    @cached_property
    def _figure(self) -> PlotlyDict:
        return printable_figure(self._chart, replace(self._request, format="html", size="paper"))

    @property
    def width(self) -> float:
        """The width that the figure was designed for, without its blank sides."""
        return self._figure["layout"]["width"]

    @property
    def height(self) -> float:
        """The height that the figure was designed for."""
        return self._figure["layout"]["height"]

    @property
    def reserved_height(self) -> float:
        """The slide's pixels that a frame's name or a player takes, whatever the zoom."""
        return FRAME_TITLE_HEIGHT if self._chart.n_frames else 0

    def place(self, width: float, height: float) -> PlacedFigure:
        """Return the figure within this room, in the largest type that costs it nothing."""
        size = _rounded_down(width), _rounded_down(height - self.reserved_height)
        if size not in self._placed:
            zoom = self._scale(*size)
            if self._is_redrawn:
                zoom = min(float(np.clip(zoom, *_MATRIX_ZOOMS)), min(size) / _MIN_MATRIX_ROOM)
            self._placed[size] = self._best_fit(*size, zoom, MIN_TYPE_SIZE)
        return self._placed[size]

    def place_in_talk(self, width: float, height: float, zoom: float) -> PlacedFigure:
        """Return a new figure within this room at a given zoom, with no type under the size of a talk's."""
        return self._best_fit(width, height - self.reserved_height, zoom, _GOOD_TYPE_SIZE)

    @property
    def _is_redrawn(self) -> bool:
        """Whether it is drawn anew for each room. That would undo a zoom of the user's."""
        return (
            self._chart.redraw is not None and self._figure["layout"]["xaxis"].get("autorange") is not False
        )

    def _scale(self, width: float, height: float) -> float:
        return min(width / self.width, height / self.height, MAX_ZOOM)

    def _best_fit(self, width: float, height: float, zoom: float, smallest: float) -> PlacedFigure:
        """Try ever smaller type: the smallest of it, then the largest, and then all of one size."""
        attempts = []
        for sizes in ((_GOOD_TYPE_SIZE, np.inf), (smallest, _HEADING_SIZE), (smallest, smallest)):
            attempts.append(self._fit(width, height, zoom, *sizes))
            if not any(_drawbacks(attempts[-1])):
                break
        return min(attempts, key=_drawbacks)

    def _fit(self, width: float, height: float, zoom: float, smallest: float, largest: float) -> PlacedFigure:
        figure = self._figure
        stretch = max(_MAX_STRETCH, _MIN_STRETCHED_SIZE / zoom)
        if self._chart.redraw and self._is_redrawn:
            drawn = self._chart.redraw(width / zoom, height / zoom, _MATRIX_SLACK * smallest / zoom)
            figure = for_print(drawn, 0, "paper", {}, animated=True)
            stretch = 1
        room = np.array([width, height]) / zoom
        size = np.minimum(room, stretch * np.array([figure["layout"]["width"], figure["layout"]["height"]]))
        fitted = fit_figure(figure, int(size[0]), int(size[1]), smallest / zoom, largest / zoom)
        panel_scale = self._scale(width, height) if self._is_redrawn else zoom * min(1, fitted.squeeze)
        contents = content_of(fitted.figure), content_of(self._figure)
        return PlacedFigure(fitted.figure, zoom, fitted.faults, *contents, panel_scale)


def _rounded_down(pixels: float) -> int:
    return max(_MIN_SIZE, int(pixels // _SIZE_STEP * _SIZE_STEP))


def _drawbacks(placed: PlacedFigure) -> tuple[float, ...]:
    return len(placed.faults), *placed.lost
