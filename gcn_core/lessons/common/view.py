"""What a view's builder returns: an answer, charts, a formula and notes. Pages and exports both draw it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np
import orjson

from gcn_core.figures.builder import PlotlyDict
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common.settings import CommonSettings

#: The total height in pixels of the rows of figures that fit on a projector, with their captions.
_PROJECTOR_HEIGHT = 500


class Chart:
    """A figure with its caption, and the data that can be exported from it.

    Parameters
    ----------
    name
        Identifies the chart within its view. Links, decks and the names of exported files use it.
    figure
        The Plotly figure, from a ``FigureBuilder``.
    caption
        Plain text.
    tables
        The chart's numbers, where the figure's own points are not those.
    network
        The graph that the figure shows, and where its nodes are.
    frame_setting
        The setting that says which frame of an animation is showing.
    hint
        What a click does, in plain text. A page shows it after the caption, and a slide leaves it out.
    redraw
        Draws the figure anew for a width, a height and a smallest type, where a slide needs more than to
        stretch it.
    """

    def __init__(
        self,
        name: str,
        figure: PlotlyDict,
        caption: str = "",
        tables: tuple[Table, ...] = (),
        network: tuple[Graph, Placement] | None = None,
        frame_setting: str = "",
        hint: str = "",
        redraw: Callable[[float, float, float], PlotlyDict] | None = None,
    ) -> None:
        self.name = name
        self.caption = caption
        self.hint = hint
        self.redraw = redraw
        self.tables = tables
        self.frame_setting = frame_setting
        # Only what is drawn is kept, since a chart would otherwise keep a whole graph alive.
        self.network = None if network is None else _drawn_part(*network)
        self.width = figure["layout"]["meta"]["width"]
        self.height = figure["layout"]["meta"]["height"]
        self.n_frames = len(figure["frames"])
        #: As text, a figure is a fifth of the size, and ready to send.
        self.json = orjson.dumps(figure, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def __repr__(self) -> str:
        return f"Chart({self.name!r})"

    @property
    def figure(self) -> PlotlyDict:
        """A new copy of the figure, parsed from `json`."""
        return orjson.loads(self.json)

    def frame_index(self, settings: CommonSettings) -> int:
        """Return the frame that the settings ask for. A setting of None asks for the last one."""
        if not self.frame_setting:
            return 0
        last = max(0, self.n_frames - 1)
        wanted = getattr(settings, self.frame_setting)
        return last if wanted is None else min(wanted, last)


@dataclass(frozen=True)
class View:
    """All that a view shows, apart from its controls."""

    rows: list[list[Chart]] = field(default_factory=list)
    #: LaTeX, which stands above the charts.
    formula: str = ""
    #: Sentences in plain text, which stand below the charts.
    notes: list[str] = field(default_factory=list)
    #: Source code, by title.
    listings: dict[str, str] = field(default_factory=dict)
    #: Small print in plain text, such as hints on what to click, which talks and slides leave out.
    footnotes: list[str] = field(default_factory=list)
    #: What was found here: a sentence or two that answer the view's question. They stand before all else.
    answer: str = ""
    #: The names of the charts that a slide may leave out where it has no room, the least important first.
    #: Neither the answer, nor a note, nor another chart's caption may refer to one of them.
    spare: Sequence[str] = ()

    def __post_init__(self) -> None:
        """Drop the empty sentences that come from findings with nothing to say."""
        object.__setattr__(self, "notes", [note for note in self.notes if note])
        object.__setattr__(self, "footnotes", [note for note in self.footnotes if note])

    def for_projector(self, parts: Collection[str]) -> "View":
        """Return the view as a talk shows it: only the charts that ``parts`` names.

        The formula stays if ``"formula"`` is among the names. If no chart is named, the result has the
        formula and as many rows as a projector holds.
        """
        named_rows = []
        for row in self.rows:
            named_charts = [chart for chart in row if chart.name in parts]
            if named_charts:
                named_rows.append(named_charts)
        if named_rows:
            formula = self.formula if "formula" in parts else ""
            return View(named_rows, formula, self.notes, answer=self.answer)
        row_bottoms = accumulate(map(_row_height, self.rows))
        n_fitting = sum(bottom <= _PROJECTOR_HEIGHT for bottom in row_bottoms)
        return replace(self, rows=self.rows[: max(1, n_fitting)], listings={}, footnotes=[])

    @property
    def charts(self) -> list[Chart]:
        """All charts, row by row."""
        return [chart for row in self.rows for chart in row]

    @property
    def remarks(self) -> list[str]:
        """The answer and the notes, for a slide or a talk, where all of them stand below the charts."""
        return [self.answer, *self.notes] if self.answer else self.notes

    @property
    def sentences(self) -> list[str]:
        """The answer, the captions and hints, the notes and the footnotes."""
        captions = [text for chart in self.charts for text in (chart.caption, chart.hint)]
        return [text for text in (self.answer, *captions, *self.notes, *self.footnotes) if text]


def _row_height(row: list[Chart]) -> int:
    return max(chart.height for chart in row)


def _drawn_part(graph: Graph, placement: Placement) -> tuple[Graph, Placement]:
    """Return the subgraph of the placed nodes, without features, and the placement within that subgraph."""
    nodes = placement.nodes
    ids = tuple(graph.ids[node] for node in nodes)
    adjacency = graph.adjacency[nodes][:, nodes]
    labels = None if graph.labels is None else graph.labels[nodes]
    part = Graph(ids, adjacency, graph.directed, labels=labels, classes=graph.classes)
    return part, Placement(np.arange(len(nodes)), placement.points)
