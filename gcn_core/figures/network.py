"""A graph as nodes and lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    PAGE_WIDTH,
    FigureBuilder,
    Panel,
    PlotlyDict,
    escape_label,
    to_json_list,
)
from gcn_core.figures.labels import NAME_SIZE, choose_name_sides
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role, colour_numbers, graph_cache_key
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.structure import sample_nodes, undirected_adjacency
from gcn_core.runtime.cache import array_digest, cached
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.languages import current_language
from gcn_core.text.notation import display_width, format_decimal, format_vector, shorten_all
from gcn_core.text.translation import _

MAX_DRAWN_EDGES = 6000
#: Up to this many nodes, their values are written beside them.
MAX_NODES_WITH_VALUES = 7
_MAX_NAMED, _MOST_SPACED = 60, 20
_MAX_WEIGHED = 40


@dataclass(frozen=True)
class NetworkPanel:
    """Draws in layers, from the first call up. Nodes are given by their position in the placement."""

    panel: Panel
    graph: Graph
    placement: Placement
    #: The node that the picture is about, whose name is the last to be left out.
    about: int | None = None

    @classmethod
    def create(
        cls,
        builder: FigureBuilder,
        graph: Graph,
        placement: Placement,
        x: tuple[float, float] = (0, 1),
        y: tuple[float, float] = (0, 1),
        title: str = "",
        values: bool = False,
        true_to_scale: bool = False,
        about: int | None = None,
    ) -> "NetworkPanel":
        """With ``values``, a small graph leaves room for numbers at its nodes."""
        panel = builder.add_panel(x, y, title, HIDDEN_AXIS, HIDDEN_AXIS, square=True)
        network = cls(panel, graph, placement if true_to_scale else _stretched(placement, panel), about)
        named = not network.names_fit and network.node_size >= 12
        spare = 24 if named or (values and len(network.names) <= MAX_NODES_WITH_VALUES) else 4
        network.panel.fit_to_points(network.points, 0.9 * network.node_size + spare)
        return network

    @cached_property
    def points(self) -> Array:
        return self.placement.points * (1, -1)

    @cached_property
    def names(self) -> list[str]:
        return [self.graph.ids[node] for node in self.placement.nodes]

    @cached_property
    def node_size(self) -> float:
        """A node's diameter in pixels."""
        room = np.sqrt(np.prod(self.panel.pixels) / max(len(self.names), 1))
        size = min(0.33 * room, min(self.panel.pixels) / 7.5)
        size = min(size, max(16, 0.62 * _spacing(self.points, self.panel)))
        return float(np.clip(size, 3.5, 38).round(1))

    @property
    def blank_width(self) -> float:
        """The pixels of the panel's width that the graph and its labels do not need."""
        width = self.panel.pixels[0]
        low, high = self.panel.builder.layout[f"xaxis{self.panel.number}"]["range"]
        return width * (1 - np.ptp(self.points[:, 0]) / (high - low)) - 140 if self.names else 0

    @property
    def per_pixel(self) -> float:
        low, high = self.panel.builder.layout[f"xaxis{self.panel.number}"]["range"]
        return (high - low) / self.panel.pixels[0]

    @cached_property
    def _links(self) -> Array:
        return undirected_adjacency(self.graph)[self.placement.nodes][:, self.placement.nodes].toarray() > 0

    @cached_property
    def _labels(self) -> tuple[list[str], list[str]]:
        """The names and their sides. They are cut short only where that makes room for more of them.

        Nodes choose in the placement's order, which in a neighbourhood is from the centre outwards.
        """
        corner = [
            self.panel.builder.layout[f"{letter}axis{self.panel.number}"]["range"][0] for letter in "xy"
        ]
        points = (self.points - corner) / self.per_pixel
        tries = [
            (
                list(names),
                choose_name_sides(points, self._links, self.node_size, names, self.panel.pixels, self.about),
            )
            for names in dict.fromkeys(tuple(shorten_all(self.names, most)) for most in (30, 12))
        ]
        return min(tries, key=lambda each: (not each[1][self.about or 0], each[1].count("")))

    @property
    def names_fit(self) -> bool:
        return self.node_size >= 14 and all(len(name.encode()) <= 3 for name in self.names)

    def draw_edges(self, adjacency: sp.csr_array | None = None, faint: bool = False) -> None:
        """The graph's edges, or those of another matrix over the same nodes."""
        nodes = self.placement.nodes
        block = (self.graph.adjacency if adjacency is None else adjacency)[nodes][:, nodes]
        entries = block.tocoo() if self.graph.directed else sp.triu(block, format="coo")
        shown = sample_nodes(np.arange(entries.nnz), MAX_DRAWN_EDGES)
        width = 1.6 if len(shown) < 150 else 0.9 if len(shown) < 1000 else 0.4
        self._draw_lines(entries.col[shown], entries.row[shown], width, theme.FAINT if faint else theme.EDGE)

    def _draw_lines(
        self, senders: Array, receivers: Array, width: float, colour: str, arrows: bool = False
    ) -> None:
        loops = senders == receivers
        start, end = self.points[senders[~loops]], self.points[receivers[~loops]]
        x, y = np.stack([start, end, np.full_like(start, np.nan)], axis=1).reshape(-1, 2).T
        line = {"width": width, "color": colour}
        self.panel.add(x=to_json_list(x, 5), y=to_json_list(y, 5), mode="lines", line=line)
        if (arrows or self.graph.directed) and 0 < len(start) < 600:
            angles = np.degrees(np.arctan2(*(end - start).T))
            head = {
                "symbol": "arrow",
                "size": 8 + 1.8 * width,
                "color": colour,
                "angle": to_json_list(angles, 4),
            }
            self._markers(0.35 * start + 0.65 * end, head)
        if loops.any() and self.node_size >= 12:
            ring = {
                "symbol": "circle-open",
                "size": 0.7 * self.node_size,
                "color": colour,
                "line": {"width": width},
            }
            self._markers(
                self.points[senders[loops]], ring | {"angle": 225, "standoff": 0.55 * self.node_size}
            )

    def highlight_incoming(
        self, receiver: int, senders: Array, weights: Array, texts: Sequence[str] = ()
    ) -> None:
        """Light up edges into a node, each as thick as its weight."""
        labelled = 0 < len(texts) <= 6
        for sender, weight in zip(senders, weights, strict=True):
            width = round(1 + min(7, 0.25 * self.node_size) * weight / weights.max(), 2)
            self._draw_lines(
                np.array([sender]),
                np.array([receiver]),
                width,
                theme.HIGHLIGHT,
                arrows=len(senders) <= 8 and not labelled,
            )
        if labelled:
            places = 0.53 * self.points[senders] + 0.47 * self.points[receiver]
            for sender, place, text in zip(senders, places, texts, strict=True):
                self._label(
                    place if sender != receiver else self._by_loop(receiver, places), text, theme.HIGHLIGHT
                )

    def draw_weights(self) -> None:
        """Write each edge's weight on it, if there is room. An arrow's stands nearer to its tail."""
        senders, receivers, weights = self.graph.subgraph(self.placement.nodes).edge_list()
        along = 0.38 if self.graph.directed else 0.5
        places = (1 - along) * self.points[senders] + along * self.points[receivers]
        lengths = np.linalg.norm(self.points[senders] - self.points[receivers], axis=1) / self.per_pixel
        if (
            len(weights) <= _MAX_WEIGHED
            and (lengths[lengths > 0] < self.node_size + 26).sum() <= len(lengths) / 5
        ):
            for sender, receiver, place, weight in zip(senders, receivers, places, weights, strict=True):
                self._label(
                    place if sender != receiver else self._by_loop(sender, places),
                    format_decimal(weight),
                    theme.INK,
                )

    def _by_loop(self, node: int, labels: Array) -> Array:
        """The place above a node that is furthest from these labels."""
        ways = np.array([(1.35, 0.75), (0.3, 1.25), (-1, 0.9)])
        places = self.points[node] + ways * self.node_size * self.per_pixel
        others = labels[~np.isclose(labels, self.points[node]).all(axis=1)]
        gaps = np.linalg.norm((places[:, None] - others) * (0.5, 1), axis=2).min(axis=1, initial=np.inf)
        return places[np.minimum(gaps, 30 * self.per_pixel).argmax()]

    def _label(self, at: Array, text: str, colour: str) -> None:
        place = {"x": at[0], "y": at[1], "xref": self.panel.x, "yref": self.panel.y}
        font = {"color": colour, "size": 17 if self.node_size > 30 else 14}
        look = {"showarrow": False, "bgcolor": theme.PAPER, "borderpad": 2, "font": font}
        self.panel.builder.layout["annotations"].append({"text": text} | place | look)

    def draw_nodes(
        self,
        chosen: int | None = None,
        pick: str = "",
        shading: PlotlyDict | None = None,
        only: Array | None = None,
    ) -> int:
        """Coloured by class, or by ``shading``.

        A click sets the setting ``pick``. Returns the trace's number.
        """
        graph, some = self.graph, np.arange(len(self.names)) if only is None else only
        nodes, names = self.placement.nodes[some], [self.names[i] for i in some]
        colours = class_colours(graph, nodes)
        marked = (
            np.zeros(len(nodes), bool) if graph.split is None or shading else graph.split[nodes] == Role.TRAIN
        )
        marked &= self.node_size >= 12
        outline = {"color": theme.INK, "width": np.where(marked, 3, 0.8 * (self.node_size >= 8)).tolist()}
        if chosen is not None:
            halo = {"size": self.node_size + (12 if self.names_fit else 7), "color": theme.HIGHLIGHT}
            self._markers(self.points[[chosen]], halo)
        trace: PlotlyDict = {
            "mode": "markers",
            "hoverinfo": "text",
            "hovertext": describe_nodes(graph, nodes),
        }
        if self.names_fit:
            font = {
                "size": min(17, round(0.56 * self.node_size)),
                "color": theme.ON_LIGHT if shading else theme.text_colours_on(colours),
            }
            trace |= {"mode": "markers+text", "text": list(map(escape_label, names)), "textfont": font}
        elif len(names) <= _MAX_NAMED and self.node_size >= 16:
            sides = np.array(self._labels[1])[some].tolist()
            shown = [
                escape_label(self._labels[0][i]) if side else "" for i, side in zip(some, sides, strict=True)
            ]
            trace |= {
                "mode": "markers+text",
                "text": shown,
                "textfont": {"size": NAME_SIZE, "shadow": "auto"},
            }
            trace["textposition"] = [side or "bottom center" for side in sides]
        if pick:
            trace["meta"] = {"row": pick, "rows": names, "also": {"sender": "", "column": None}}
        marker = {"size": self.node_size, "color": colours, "line": outline, "opacity": 1} | (shading or {})
        x, y = self.points[some].T
        return self.panel.add(
            name="nodes", x=to_json_list(x, 5), y=to_json_list(y, 5), marker=marker, cliponaxis=False, **trace
        )

    def values(self, values: Array | None) -> int:
        """Each node's row of numbers, below or above it. Returns the trace's number."""
        xs, ys = self.per_pixel * self._value_places[0].T
        trace = self.panel.add_text(xs, ys, [] if values is None else self.value_texts(values), 14)
        self.panel.builder.update_traces({trace: {"textfont": {"shadow": "auto"}}})  # it may lie on an edge
        return trace

    def value_texts(self, values: Array) -> list[str]:
        """All are empty if one of them has no room."""
        room = self._value_places[1] * (values.shape[1] <= 4)
        texts = [format_vector(row) for row in values.tolist()] if room else []
        if not texts or 5.6 * max(map(len, texts)) > room:
            return [""] * len(values)
        return [text.strip("[]") if values.shape[1] == 1 else text for text in texts]

    @cached_property
    def _value_places(self) -> tuple[Array, float]:
        """In pixels: the places that leave most room, and how wide a text they leave room for."""
        nodes = self.points / self.per_pixel
        if not 0 < len(nodes) <= MAX_NODES_WITH_VALUES:
            return nodes, 0

        def room(places: Array) -> float:
            labels, discs = abs(places[:, None] - places), abs(places[:, None] - nodes)
            np.fill_diagonal(labels[..., 1], np.inf)
            beside_label = labels[..., 0][labels[..., 1] < 15] - 4
            beside_node = 2 * discs[..., 0][discs[..., 1] < self.node_size / 2 + 6] - self.node_size
            return float(min(110, *beside_label, *beside_node, np.inf))

        across, up = (nodes[None, :, axis] - nodes[:, None, axis] for axis in (0, 1))
        steep = np.sign(up) * (self._links & (abs(up) > 0.7 * abs(across)))

        def at(sides: tuple[int, ...]) -> Array:
            return nodes + np.outer(sides, (0, self.node_size / 2 + 18)) + (0, 3)  # a loop stands above

        # Below is preferred; but a name that does not fit its node may be there.
        named = [""] * len(nodes) if self.names_fit else self._labels[1]
        free = {"bottom": (1,), "top": (-1,)}
        best = max(
            product(*(free.get(side.partition(" ")[0], (-1, 1)) for side in named)),
            key=lambda sides: (min(room(at(sides)), 80), -(steep == np.array(sides)[:, None]).sum()),
        )
        return at(best), room(at(best))

    def _markers(self, points: Array, marker: PlotlyDict) -> None:
        x, y = points.T
        self.panel.add(
            x=to_json_list(x, 5), y=to_json_list(y, 5), mode="markers", marker=marker, cliponaxis=False
        )


def _scales(points: Array, panel: Panel) -> Array:
    """The pixels to a unit at which the points would fill the panel's width, and its height."""
    return np.subtract(panel.pixels, 90).clip(20) / np.ptp(points, axis=0).clip(1)


def _spacing(points: Array, panel: Panel) -> float:
    """In pixels, between the nodes of a small graph where they stand close."""
    if not 1 < len(points) <= _MOST_SPACED:
        return np.inf
    return float(_scales(points, panel).min() * np.percentile(KDTree(points).query(points, [2])[0], 20))


def _stretched(placement: Placement, panel: Panel) -> Placement:
    """A long, crowded graph is drawn wider than it is, where the panel has the room."""
    if _spacing(placement.points, panel) > 60:
        return placement
    scales = _scales(placement.points, panel)
    return Placement(placement.nodes, placement.points * (scales / scales.min()).clip(1, 3))


def with_selection(
    traces: list[PlotlyDict], graph: Graph, placement: Placement, names: Sequence[str]
) -> list[PlotlyDict]:
    """A network's traces, with one node or the edge between two lit up under the nodes."""
    top = next(number for number, trace in enumerate(traces) if trace.get("name") == "nodes")
    x, y = (placement.points[[graph.ids.index(name) for name in names if name in graph.ids]] * (1, -1)).T
    halo = {"size": traces[top]["marker"]["size"] + 12, "color": theme.HIGHLIGHT}
    lit = {"type": "scatter", "x": to_json_list(x), "y": to_json_list(y), "showlegend": False, "marker": halo}
    lit |= {"mode": "lines" if len(names) > 1 else "markers", "line": {"width": 5, "color": theme.HIGHLIGHT}}
    return [*traces[:top], lit, *traces[top:]]


def class_colours(graph: Graph, nodes: Array) -> list[str]:
    labels = np.full(len(nodes), NO_LABEL) if graph.labels is None else graph.labels[nodes]
    colours = [*map(theme.colour, colour_numbers(graph)), theme.NODE]
    return [colours[label] for label in labels.tolist()]


def describe_nodes(graph: Graph, nodes: Array) -> list[str]:
    def describe(node: int, titles: Sequence[str]) -> str:
        holes = {"name": graph.ids[node], "degree": format_decimal(graph.degrees[node])}
        if graph.labels is None or graph.labels[node] == NO_LABEL:
            return escape_label(_("{name}: degree {degree}", **holes))
        return escape_label(_("{name}: {label}, degree {degree}", label=titles[graph.labels[node]], **holes))

    def describe_all() -> list[str]:
        return list(map(partial(describe, titles=graph.class_titles), nodes.tolist()))

    return cached(
        ("described", graph_cache_key(graph), array_digest(nodes), current_language.get()), describe_all
    )


def add_class_legend(panel: Panel, graph: Graph, title: str = "") -> None:
    """Left out where there are more classes than colours."""
    if 0 < len(graph.classes) <= len(theme.PALETTE):
        panel.builder.show_legend()
        entry: PlotlyDict = {
            "x": [None],
            "y": [None],
            "mode": "markers",
            "showlegend": True,
            "legendrank": 2000,
        }
        if title:  # as an entry, since Plotly leaves a legend's own title out when it decides to wrap
            panel.add(name=title, marker={"color": "rgba(0,0,0,0)"}, **entry)
        for number, name in zip(colour_numbers(graph), shorten_all(graph.class_titles, 22), strict=True):
            marker = {"size": 11, "color": theme.colour(number)}
            panel.add(name=escape_label(name), marker=marker, **entry)


def add_class_key(panel: Panel, graph: Graph) -> None:
    """A legend of the classes in a panel of its own, for a figure whose legend names other things."""
    if 0 < len(graph.classes) <= len(theme.PALETTE):
        width, names = panel.pixels[0], shorten_all(graph.class_titles, 22)
        xs, lines, x, line = list[float](), list[int](), 8.0, 0
        for room in (26 + 7 * display_width(name) for name in names):
            x, line = (x, line) if x + room <= width else (8.0, line + 1)
            xs, lines, x = [*xs, x], [*lines, line], x + room
        panel.set_ranges((0, width), (max(line + 0.5, 1.5), -0.5))
        marker = {"size": 11, "color": list(map(theme.colour, colour_numbers(graph)))}
        look: PlotlyDict = {
            "mode": "markers+text",
            "textposition": "middle right",
            "textfont": {"size": 13},
            "cliponaxis": False,
        }
        panel.add(x=xs, y=lines, marker=marker, text=list(map(escape_label, names)), **look)


def legend_height(graph: Graph, share: float, titled: bool = False) -> int:
    """The room that ``add_class_legend`` needs. Plotly gives every entry the width of the longest."""
    if not 0 < len(graph.classes) <= len(theme.PALETTE):
        return 0
    entry = 45 + 6.5 * max(map(display_width, shorten_all(graph.class_titles, 22)))
    return 6 + 21 * int(np.ceil((len(graph.classes) + titled) / max(1, share * PAGE_WIDTH // entry)))


def add_node_cloud(panel: Panel, graph: Graph, nodes: Array, points: Array) -> int:
    """Nodes as points, coloured by label and hollow without one. Training nodes have a ring."""
    size = 15 if len(nodes) <= 50 else 9 if len(nodes) <= 300 else 6
    marked = np.zeros(len(nodes), bool) if graph.split is None else graph.split[nodes] == Role.TRAIN
    line = {"color": theme.INK, "width": np.where(marked & (size > 9), 2.5, 0.5 * (size > 6)).tolist()}
    marker = {"size": size, "color": class_colours(graph, nodes), "opacity": 0.85, "line": line}
    if graph.labels is not None and (unknown := graph.labels[nodes] == NO_LABEL).any():
        marker["color"] = np.where(unknown, theme.PAPER, class_colours(graph, nodes)).tolist()
        line["width"] = np.maximum(np.array(line["width"]), unknown).tolist()
    x, y = (to_json_list(column, 4) for column in points.T)
    hover = describe_nodes(graph, nodes)
    return panel.add(name="nodes", x=x, y=y, mode="markers", marker=marker, hoverinfo="text", hovertext=hover)
