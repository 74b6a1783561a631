"""A figure in the room that it gets on a slide: how large it is drawn, and what it loses there."""

from dataclasses import dataclass, replace

from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.print_layout import FRAME_TITLE_HEIGHT, as_still, for_print
from gcn_core.figures.builder import PlotlyDict
from gcn_core.figures.fitting.fit import Content, content_of, fit_figure
from gcn_core.lessons.common.view import Chart
from gcn_core.runtime.lazy import cached_property

#: No type on a slide is smaller than this many pixels, and it has the second size wherever that fits.
MIN_TYPE_SIZE = 15
_GOOD_TYPE_SIZE = 16
MAX_ZOOM = 1.6
#: Matrices are drawn anew for their room, so their zoom sets only their gaps, lines and titles.
_MATRIX_ZOOM = 1.15
#: A figure is stretched in one direction by at most this much more than it is zoomed.
_MAX_STRETCH = 1.5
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
        return self.zoom * self.figure["layout"]["height"] + FRAME_TITLE_HEIGHT * bool(self.figure["frames"])

    @property
    def lost(self) -> Content:
        """The share that it has lost of each kind of content."""
        pairs = zip(self.content, self.content_on_screen, strict=True)
        return Content(
            *(max(0, 1 - shown / (on_screen or 1)) * bool(on_screen) for shown, on_screen in pairs)
        )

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
        return FRAME_TITLE_HEIGHT * bool(self._chart.n_frames)

    def place(self, width: float, height: float) -> PlacedFigure:
        """Return the figure within this room, in the largest type that costs it nothing."""
        size = _rounded_down(width), _rounded_down(height - self.reserved_height)
        if size not in self._placed:
            attempts = []
            for sizes in (
                (_GOOD_TYPE_SIZE, float("inf")),
                (MIN_TYPE_SIZE, 18),
                (MIN_TYPE_SIZE, MIN_TYPE_SIZE),
            ):
                attempts.append(self._fit(*size, *sizes))
                if not any(_drawbacks(attempts[-1])):
                    break
            self._placed[size] = min(attempts, key=_drawbacks)
        return self._placed[size]

    def _fit(self, width: int, height: int, min_type_size: float, max_type_size: float) -> PlacedFigure:
        figure = self._figure
        zoom = min(width / self.width, height / self.height, MAX_ZOOM)
        is_zoomed_in = figure["layout"]["xaxis"].get("autorange") is False
        if self._chart.redraw and not is_zoomed_in:
            scale, zoom = zoom, min(_MATRIX_ZOOM, max(zoom, 0.8 * _MATRIX_ZOOM), min(width, height) / 150)
            drawn = self._chart.redraw(width / zoom, height / zoom, 1.01 * min_type_size / zoom)
            figure = for_print(drawn, 0, "paper", {}, animated=True)
            size = (
                min(figure["layout"]["width"], width / zoom),
                min(figure["layout"]["height"], height / zoom),
            )
        else:
            scale = zoom
            stretch = max(_MAX_STRETCH, 1.2 / zoom)
            size = min(width / zoom, stretch * self.width), min(height / zoom, stretch * self.height)
        fitted = fit_figure(figure, *map(int, size), min_type_size / zoom, max_type_size / zoom)
        contents = content_of(fitted.figure), content_of(self._figure)
        return PlacedFigure(fitted.figure, zoom, fitted.faults, *contents, scale * min(1, fitted.squeeze))


def _rounded_down(pixels: float) -> int:
    return max(_MIN_SIZE, int(pixels // _SIZE_STEP * _SIZE_STEP))


def _drawbacks(placed: PlacedFigure) -> tuple[float, ...]:
    return len(placed.faults), *placed.lost
