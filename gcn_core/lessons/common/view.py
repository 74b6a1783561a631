"""What a view is made of."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gcn_core.figures.sheet import Spec
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common.settings import Common
from gcn_core.lessons.common.subject import Subject


class Chart:
    """A figure with its caption, which is plain text, and what else can be exported from it.

    ``tables`` hold its numbers, where its points are not those. ``frame_setting`` is the setting that says
    which frame is showing.
    """

    def __init__(
        self,
        name: str,
        figure: Spec,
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
        self.json = json.dumps(figure, separators=(",", ":"), allow_nan=False, ensure_ascii=False)

    @property
    def figure(self) -> Spec:
        return json.loads(self.json)

    def frame(self, settings: Common) -> int:
        wanted = getattr(settings, self.frame_setting) if self.frame_setting else 0
        return max(0, self.n_frames - 1 if wanted is None else min(wanted, self.n_frames - 1))


@dataclass(frozen=True)
class View:
    """``formula`` is LaTeX. ``notes`` are plain text, and ``listings`` source code by title."""

    rows: list[list[Chart]] = field(default_factory=list)
    formula: str = ""
    notes: list[str] = field(default_factory=list)
    listings: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """A finding with nothing to say gives an empty sentence."""
        object.__setattr__(self, "notes", list(filter(None, self.notes)))

    @property
    def charts(self) -> list[Chart]:
        return [chart for row in self.rows for chart in row]


@dataclass(frozen=True)
class Tab:
    """One view of a page. ``still_of`` names a frame setting of which it draws only the chosen frame."""

    title: str
    build: Callable[[Subject[Any]], View] = lambda subject: View()
    needs_nodes: bool = True
    still_of: str = ""


@dataclass(frozen=True)
class Page:
    title: str
    views: dict[str, Tab]
    #: The settings that it opens with, for a user who has chosen none.
    example: dict[str, Any] = field(default_factory=dict)


def _drawn_part(graph: Graph, placement: Placement) -> Graph:
    nodes = placement.nodes
    labels = None if graph.labels is None else graph.labels[nodes]
    ids = tuple(graph.ids[node] for node in nodes)
    return Graph(ids, graph.adjacency[nodes][:, nodes], graph.directed, labels=labels, classes=graph.classes)
