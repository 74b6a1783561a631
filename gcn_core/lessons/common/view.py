"""What a view is made of."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

import numpy as np
import orjson

from gcn_core.figures.builder import PlotlyDict
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import CommonSettings

#: The height of the figures that fit one above another, with their captions.
_SCREEN = 500


class Chart:
    """A figure with its caption, which is plain text, and what else can be exported from it.

    ``tables`` hold its numbers, where its points are not those. ``frame_setting`` is the setting that says
    which frame is showing.
    """

    def __init__(
        self,
        name: str,
        figure: PlotlyDict,
        caption: str = "",
        tables: tuple[Table, ...] = (),
        network: tuple[Graph, Placement] | None = None,
        frame_setting: str = "",
    ) -> None:
        self.name, self.caption, self.tables, self.frame_setting = name, caption, tables, frame_setting
        # Only what is drawn is kept, since a chart would otherwise keep a whole graph alive.
        self.network = network and (
            _drawn_part(*network),
            Placement(np.arange(len(network[1].nodes)), network[1].points),
        )
        self.width, self.height = (figure["layout"]["meta"][key] for key in ("width", "height"))
        self.n_frames = len(figure["frames"])
        #: As text, a figure is a fifth of the size, and ready to send.
        self.json = orjson.dumps(figure, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    @property
    def figure(self) -> PlotlyDict:
        return orjson.loads(self.json)

    def frame_index(self, settings: CommonSettings) -> int:
        wanted = getattr(settings, self.frame_setting) if self.frame_setting else 0
        return max(0, self.n_frames - 1 if wanted is None else min(wanted, self.n_frames - 1))


@dataclass(frozen=True)
class View:
    """``formula`` is LaTeX, and ``listings`` are source code by title.

    ``notes`` are plain text. So is ``footnotes``, the small print, which a talk leaves out.
    """

    rows: list[list[Chart]] = field(default_factory=list)
    formula: str = ""
    notes: list[str] = field(default_factory=list)
    listings: dict[str, str] = field(default_factory=dict)
    footnotes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        """A finding with nothing to say gives an empty sentence."""
        for name in ("notes", "footnotes"):
            object.__setattr__(self, name, list(filter(None, getattr(self, name))))

    def for_projector(self, parts: Collection[str]) -> "View":
        """As a talk shows it: the figures of these names, with ``formula`` if that is among them.

        Where none of its figures is named, it is the formula and as many rows as a screen holds.
        """
        rows = list(filter(None, ([chart for chart in row if chart.name in parts] for row in self.rows)))
        if rows:
            return View(rows, self.formula if "formula" in parts else "", self.notes)
        heights = accumulate(max(chart.height for chart in row) for row in self.rows)
        rows = self.rows[: max(1, sum(height <= _SCREEN for height in heights))]
        return replace(self, rows=rows, listings={}, footnotes=[])

    @property
    def charts(self) -> list[Chart]:
        return [chart for row in self.rows for chart in row]


@dataclass(frozen=True)
class ViewSpec:
    """One view of a page. ``still_of`` gives the frame settings of which it draws only the chosen frame.

    ``on_click`` takes the settings and what a click on a figure has sent, and gives the changes to make.
    """

    title: str
    build: Callable[[ViewContext[Any]], View] = lambda context: View()
    needs_nodes: bool = True
    still_of: Callable[[Any], set[str]] = lambda settings: set()
    on_click: Callable[[Any, Mapping[str, Any]], Mapping[str, Any]] = lambda settings, changes: changes


@dataclass(frozen=True)
class PageSpec:
    title: str
    views: dict[str, ViewSpec]
    #: The settings that it opens with, for a user who has chosen none.
    example: dict[str, Any] = field(default_factory=dict)
    #: The id of a view that has become part of another → the settings that show the same there.
    moved_views: dict[str, dict[str, Any]] = field(default_factory=dict)


def _drawn_part(graph: Graph, placement: Placement) -> Graph:
    nodes = placement.nodes
    labels = None if graph.labels is None else graph.labels[nodes]
    ids = tuple(graph.ids[node] for node in nodes)
    return Graph(ids, graph.adjacency[nodes][:, nodes], graph.directed, labels=labels, classes=graph.classes)
