"""A graph drawn as nodes and edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    Interval,
    Panel,
    PlotlyDict,
    TextRole,
    escape_label,
    path_with_gaps,
    to_json_list,
)
from gcn_core.figures.classes import (
    class_colours,
)
from gcn_core.figures.labels import (
    NAME_FONT_SIZE,
    ValuePlaces,
    are_short,
    choose_edge_label_places,
    choose_name_sides,
    choose_value_places,
    edge_label_half_size,
    name_boxes,
    node_boxes,
    places_along_edge,
)
from gcn_core.figures.node_size import MIN_DIAMETER_FOR_NAMES, node_diameter, stretch_if_crowded
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role, graph_cache_key
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.structure import sample_nodes, undirected_adjacency
from gcn_core.runtime.cache import array_digest, cached
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.languages import current_language
from gcn_core.text.notation import format_decimal, format_vector, shorten_all
from gcn_core.text.translation import _

#: A graph with more edges than this is drawn with a random sample of them.
MAX_DRAWN_EDGES = 6000
#: Up to this many nodes, their values are written beside them.
MAX_NODES_WITH_VALUES = 7
_MAX_VALUES_PER_NODE = 4
_MAX_NODES_WITH_NAMES = 60
_MAX_EDGES_WITH_WEIGHTS = 40
_MAX_ARROWHEADS = 599
#: Up to so many highlighted edges get a label each, or else an arrowhead each.
_MAX_HIGHLIGHTS_WITH_LABELS = 6
_MAX_HIGHLIGHTS_WITH_ARROWS = 8
#: From these diameters, in pixels, a node has an outline, then rings and self-loops, then its name inside.
_MIN_DIAMETER_FOR_OUTLINE = 8
_MIN_DIAMETER_FOR_DETAILS = 12
_MIN_DIAMETER_FOR_INNER_NAME = 14
#: The places for a self-loop's label, in node diameters from the node's centre.
_LOOP_LABEL_OFFSETS = np.array([(1.35, 0.75), (0.3, 1.25), (-1, 0.9)])
#: A layout's y axis points down, and Plotly's points up.
_FLIP_Y = (1, -1)
_COORDINATE_DIGITS = 5


class _OuterNames(NamedTuple):
    """The names that stand beside their nodes, and the side of each, which is "" if it has no room."""

    texts: list[str]
    sides: list[str]


@dataclass(frozen=True)
class NetworkPanel:
    """A panel that shows a graph. Each call draws on top of the earlier ones.

    Its methods refer to a node by its position in the placement, not by its index in the graph.
    """

    panel: Panel
    graph: Graph
    placement: Placement
    #: The node that the picture is about, whose name is the last to be left out.
    focus: int | None = None
    #: Whether a name that does not fit inside its node may be written beside it.
    writes_outer_names: bool = True

    @classmethod
    def create(
        cls,
        builder: FigureBuilder,
        graph: Graph,
        placement: Placement,
        x: Interval = (0, 1),
        y: Interval = (0, 1),
        title: str = "",
        with_values: bool = False,
        true_to_scale: bool = False,
        focus: int | None = None,
    ) -> "NetworkPanel":
        """Add an empty panel to the figure, with ranges that fit the graph.

        With ``with_values``, a small graph leaves room for `draw_values`. With ``true_to_scale``, a crowded
        graph is not stretched.
        """
        panel = builder.add_panel(x, y, title, HIDDEN_AXIS, HIDDEN_AXIS, square=True)
        if not true_to_scale:
            placement = stretch_if_crowded(placement, panel)
        network = cls(panel, graph, placement, focus)
        has_outer_names = not network.names_fit and network.node_size >= _MIN_DIAMETER_FOR_DETAILS
        has_values = with_values and len(network.names) <= MAX_NODES_WITH_VALUES
        text_padding = 24 if has_outer_names or has_values else 4
        panel.fit_to_points(network.points, padding=0.9 * network.node_size + text_padding)
        return network

    @cached_property
    def points(self) -> Array:
        """The nodes' coordinates on the panel's axes, with the shape (n, 2)."""
        return self.placement.points * _FLIP_Y

    @cached_property
    def names(self) -> list[str]:
        """The ids of the drawn nodes, not yet escaped."""
        return [self.graph.ids[node] for node in self.placement.nodes]

    @cached_property
    def node_size(self) -> float:
        """A node's diameter in pixels."""
        return node_diameter(self.points, self.panel)

    @property
    def names_fit(self) -> bool:
        """Whether the names are written inside the nodes."""
        return self.node_size >= _MIN_DIAMETER_FOR_INNER_NAME and are_short(self.names)

    @property
    def units_per_pixel(self) -> float:
        """The length of one pixel on either axis."""
        left, right = self.panel.xaxis["range"]
        return (right - left) / self.panel.width

    @property
    def blank_width(self) -> float:
        """The pixels of the panel's width that the graph and its labels do not need."""
        if not self.names:
            return 0
        left, right = self.panel.xaxis["range"]
        filled_share = np.ptp(self.points[:, 0]) / (right - left)
        room_for_labels = 140
        return self.panel.width * (1 - filled_share) - room_for_labels

    # Edges

    def draw_edges(self, adjacency: sp.csr_array | None = None, faint: bool = False) -> None:
        """Draw the graph's edges, or those of another matrix over the same nodes."""
        if adjacency is None:
            adjacency = self.graph.adjacency
        block = adjacency[self.placement.nodes][:, self.placement.nodes]
        entries = block.tocoo() if self.graph.directed else sp.triu(block, format="coo")
        shown = sample_nodes(np.arange(entries.nnz), MAX_DRAWN_EDGES)
        colour = theme.FAINT if faint else theme.EDGE
        self._draw_lines(entries.col[shown], entries.row[shown], _edge_width(len(shown)), colour)

    def highlight_incoming(
        self, receiver: int, senders: Array, weights: Array, texts: Sequence[str] = ()
    ) -> None:
        """Highlight edges into a node, each as thick as its weight and, if they are few, with its text."""
        has_labels = 0 < len(texts) <= _MAX_HIGHLIGHTS_WITH_LABELS
        has_arrows = len(senders) <= _MAX_HIGHLIGHTS_WITH_ARROWS and not has_labels
        max_extra_width = min(7, 0.25 * self.node_size)
        for sender, weight in zip(senders, weights, strict=True):
            width = round(1 + max_extra_width * weight / weights.max(), 2)
            self._draw_lines(np.array([sender]), np.array([receiver]), width, theme.HIGHLIGHT, has_arrows)
        if has_labels:
            self._label_edges(senders, np.full(len(senders), receiver), 0.47, texts, theme.HIGHLIGHT)

    def draw_edge(self, sender: int, receiver: int, width: float, colour: str, dash: str = "solid") -> None:
        """Draw one edge in a style of its own."""
        self._draw_lines(np.array([sender]), np.array([receiver]), width, colour, dash=dash)

    def draw_weights(self) -> None:
        """Write each edge's weight on it, if there is room. On an arrow it stands nearer to the tail."""
        senders, receivers, weights = self.graph.subgraph(self.placement.nodes).edge_list()
        starts = self.points[senders]
        ends = self.points[receivers]
        lengths = np.linalg.norm(starts - ends, axis=1) / self.units_per_pixel
        n_too_short = (lengths[lengths > 0] < self.node_size + 26).sum()
        if len(weights) > _MAX_EDGES_WITH_WEIGHTS or n_too_short > len(lengths) / 5:
            return
        along = 0.38 if self.graph.directed else 0.5
        self._label_edges(senders, receivers, along, list(map(format_decimal, weights)), theme.INK)

    def _draw_lines(
        self,
        senders: Array,
        receivers: Array,
        width: float,
        colour: str,
        arrows: bool = False,
        dash: str = "solid",
    ) -> None:
        is_loop = senders == receivers
        starts = self.points[senders[~is_loop]]
        ends = self.points[receivers[~is_loop]]
        path = path_with_gaps(starts, ends)
        line: PlotlyDict = {"width": width, "color": colour}
        if dash != "solid":
            line["dash"] = dash
        self.panel.add(**_coordinates(path), mode="lines", line=line)
        if (arrows or self.graph.directed) and 0 < len(starts) <= _MAX_ARROWHEADS:
            dx, dy = (ends - starts).T
            angles = to_json_list(np.degrees(np.arctan2(dx, dy)), digits=4)  # Clockwise from straight up.
            arrowhead = {"symbol": "arrow", "size": 8 + 1.8 * width, "color": colour, "angle": angles}
            self.draw_markers(0.35 * starts + 0.65 * ends, arrowhead)
        if is_loop.any() and self.node_size >= _MIN_DIAMETER_FOR_DETAILS:
            ring = {
                "symbol": "circle-open",
                "size": 0.7 * self.node_size,
                "color": colour,
                "line": {"width": width},
                "angle": 225,
                "standoff": 0.55 * self.node_size,
            }
            self.draw_markers(self.points[senders[is_loop]], ring)

    def _label_edges(
        self, senders: Array, receivers: Array, along: float, texts: Sequence[str], colour: str
    ) -> None:
        """Write each edge's text about this far along it, where it covers no name. A loop's goes above it."""
        font_size = 17 if self.node_size > 30 and self.names_fit else 14
        pixels = self.points / self.units_per_pixel
        half_sizes = [edge_label_half_size(text, font_size) for text in texts]
        candidates = []
        for sender, receiver, half_size in zip(senders, receivers, half_sizes, strict=True):
            if sender == receiver:
                candidates.append(pixels[sender] + _LOOP_LABEL_OFFSETS * self.node_size)
            else:
                candidates.append(places_along_edge(pixels[sender], pixels[receiver], along, half_size))
        names = name_boxes(pixels, self.node_size, *self._written_outer_names)
        places = choose_edge_label_places(candidates, half_sizes, node_boxes(pixels, self.node_size), names)
        for place, text in zip(places, texts, strict=True):
            if place is None:
                continue
            x, y = place * self.units_per_pixel
            label = {
                "text": text,
                "x": x,
                "y": y,
                "xref": self.panel.x,
                "yref": self.panel.y,
                "showarrow": False,
                "bgcolor": theme.PAPER,
                "borderpad": 2,
                "font": {"color": colour, "size": font_size},
                "text_role": TextRole.OPTIONAL.value,
            }
            self.panel.builder.layout["annotations"].append(label)

    # Nodes

    def draw_nodes(
        self,
        chosen: int | None = None,
        pick: str = "",
        shading: PlotlyDict | None = None,
        only: Array | None = None,
        rings: bool = False,
    ) -> int:
        """Draw the nodes, coloured by class, and return their trace's number.

        Parameters
        ----------
        chosen
            A node to highlight.
        pick
            The setting that a click on a node sets to that node's id.
        shading
            Plotly marker options that replace the class colours.
        only
            The nodes to draw, if not all.
        rings
            Whether training nodes get a ring. The figure must then explain it, as `add_ring_key` does.
        """
        positions = np.arange(len(self.names)) if only is None else only
        nodes = self.placement.nodes[positions]
        names = [self.names[position] for position in positions]
        colours = class_colours(self.graph, nodes)
        if chosen is not None:
            halo = {"size": self.node_size + (12 if self.names_fit else 7), "color": theme.HIGHLIGHT}
            self.draw_markers(self.points[[chosen]], halo)

        trace: PlotlyDict = {"mode": "markers", "hoverinfo": "text"}
        trace["hovertext"] = describe_nodes(self.graph, nodes)
        trace["text_role"] = TextRole.NODE_NAMES.value
        focus = self.focus if chosen is None else chosen
        if focus is not None and focus in positions:
            trace["focus"] = positions.tolist().index(focus)
        if self.names_fit:
            text_colour = theme.ON_LIGHT if shading else theme.text_colours_on(colours)
            font = {"size": min(17, round(0.56 * self.node_size)), "color": text_colour}
            trace |= {"mode": "markers+text", "text": list(map(escape_label, names)), "textfont": font}
        elif self._has_room_for_outer_names(len(names)):
            trace |= self._outer_name_options(positions)
        if pick:
            trace["meta"] = {"row": pick, "rows": names, "also": {"sender": "", "column": None}}

        outline = {"color": theme.INK, "width": self._outline_widths(nodes, with_rings=rings)}
        marker = {"size": self.node_size, "color": colours, "line": outline, "opacity": 1} | (shading or {})
        coordinates = _coordinates(self.points[positions])
        return self.panel.add(name="nodes", **coordinates, marker=marker, cliponaxis=False, **trace)

    def add_ring_key(self) -> None:
        """Add the ring of a training node to the figure's legend, if any drawn node has room for one."""
        has_training_nodes = _is_training(self.graph, self.placement.nodes).any()
        if not has_training_nodes or self.node_size < _MIN_DIAMETER_FOR_DETAILS:
            return
        self.panel.builder.show_legend()
        ring = {"size": 11, "color": theme.TRANSPARENT, "line": {"color": theme.INK, "width": 3}}
        entry: PlotlyDict = {"x": [None], "y": [None], "showlegend": True, "legendrank": 3000}
        self.panel.add(name=_("Training node"), mode="markers", marker=ring, **entry)

    def draw_markers(self, points: Array, marker: PlotlyDict) -> int:
        """Draw a decorative marker at each of the (n, 2) points, and return the trace's number."""
        return self.panel.add(**_coordinates(points), mode="markers", marker=marker, cliponaxis=False)

    def _outline_widths(self, nodes: Array, with_rings: bool) -> list[float]:
        """Return the width of each node's outline, which is a thick ring for a training node."""
        widths = np.full(len(nodes), 0.8 if self.node_size >= _MIN_DIAMETER_FOR_OUTLINE else 0.0)
        if with_rings and self.node_size >= _MIN_DIAMETER_FOR_DETAILS:
            widths[_is_training(self.graph, nodes)] = 3
        return widths.tolist()

    # Texts beside the nodes

    def draw_values(self, values: Array | None) -> int:
        """Write each node's row of values below or above it, and return the trace's number.

        With None the trace starts without texts, for frames to fill with `value_texts`.
        """
        x, y = self.units_per_pixel * self._value_places.centres.T
        texts = [] if values is None else self.value_texts(values)
        trace = self.panel.add_text(x, y, texts, role=TextRole.OPTIONAL)
        # A glow keeps a text legible where it lies on an edge.
        self.panel.builder.update_traces({trace: {"textfont": {"shadow": "auto"}}})
        return trace

    def value_texts(self, values: Array) -> list[str]:
        """Return a text for each row of the (n, k) values. All are empty if one of them has no room."""
        n_nodes, n_columns = values.shape
        max_width = self._value_places.max_width
        if n_columns > _MAX_VALUES_PER_NODE or not max_width:
            return [""] * n_nodes
        texts = [format_vector(row) for row in values.tolist()]
        character_width = 5.6
        if character_width * max(map(len, texts), default=0) > max_width:
            return [""] * n_nodes
        if n_columns == 1:
            return [text.strip("[]") for text in texts]
        return texts

    def value_hover_texts(self, values: Array) -> list[str]:
        """Return hover texts that give each node's name with its one value."""
        pairs = zip(self.names, values, strict=True)
        return [escape_label(f"{name}: {format_decimal(value)}") for name, value in pairs]

    def _outer_name_options(self, positions: Array) -> PlotlyDict:
        """Return the trace options that write these nodes' names beside them, where there is room."""
        texts = []
        sides = []
        for position in positions:
            side = self._outer_names.sides[position]
            texts.append(escape_label(self._outer_names.texts[position]) if side else "")
            sides.append(side or "bottom center")
        font = {"size": NAME_FONT_SIZE, "shadow": "auto"}
        return {"mode": "markers+text", "text": texts, "textfont": font, "textposition": sides}

    def _has_room_for_outer_names(self, n_names: int) -> bool:
        has_room = n_names <= _MAX_NODES_WITH_NAMES and self.node_size >= MIN_DIAMETER_FOR_NAMES
        return has_room and self.writes_outer_names

    @property
    def _written_outer_names(self) -> _OuterNames:
        """The names with their sides, where no name has a side if none is written beside its node."""
        if self.names_fit or not self._has_room_for_outer_names(len(self.names)):
            return _OuterNames(self.names, [""] * len(self.names))
        return self._outer_names

    @cached_property
    def _linked(self) -> Array:
        """Whether an edge joins two drawn nodes in either direction, with the shape (n, n)."""
        nodes = self.placement.nodes
        return undirected_adjacency(self.graph)[nodes][:, nodes].toarray() > 0

    @cached_property
    def _outer_names(self) -> _OuterNames:
        """The names with their sides. They are cut short only where that makes room for more of them.

        Nodes choose in the placement's order, which in a neighbourhood runs from the centre outwards.
        """
        corner = [self.panel.xaxis["range"][0], self.panel.yaxis["range"][0]]
        pixels = (self.points - corner) / self.units_per_pixel
        panel_size = (self.panel.width, self.panel.height)

        def place(texts: list[str]) -> _OuterNames:
            sides = choose_name_sides(pixels, self._linked, self.node_size, texts, panel_size, self.focus)
            return _OuterNames(texts, sides)

        def omissions(names: _OuterNames) -> tuple[bool, int]:
            is_focus_omitted = not names.sides[self.focus or 0]
            return is_focus_omitted, names.sides.count("")

        long_texts = shorten_all(self.names, 30)
        short_texts = shorten_all(self.names, 12)
        if short_texts == long_texts:
            return place(long_texts)
        return min(place(long_texts), place(short_texts), key=omissions)

    @cached_property
    def _value_places(self) -> ValuePlaces:
        pixels = self.points / self.units_per_pixel
        if not 0 < len(pixels) <= MAX_NODES_WITH_VALUES:
            return ValuePlaces(pixels, max_width=0)
        name_sides = [""] * len(pixels) if self.names_fit else self._outer_names.sides
        return choose_value_places(pixels, self._linked, self.node_size, name_sides)


def _coordinates(points: Array, digits: int = _COORDINATE_DIGITS) -> PlotlyDict:
    x, y = points.T
    return {"x": to_json_list(x, digits), "y": to_json_list(y, digits)}


def _edge_width(n_edges: int) -> float:
    if n_edges < 150:
        return 1.6
    return 0.9 if n_edges < 1000 else 0.4


def _is_training(graph: Graph, nodes: Array) -> Array:
    if graph.split is None:
        return np.zeros(len(nodes), bool)
    return graph.split[nodes] == Role.TRAIN


def ring_key_names(graph: Graph, placement: Placement) -> tuple[str, ...]:
    """Return the entries that `NetworkPanel.add_ring_key` may add, so that a legend leaves them room."""
    return (_("Training node"),) if _is_training(graph, placement.nodes).any() else ()


def with_selection(
    traces: list[PlotlyDict], graph: Graph, placement: Placement, names: Sequence[str]
) -> list[PlotlyDict]:
    """Return a network's traces with one named node, or the edge between two, highlighted under the nodes."""
    nodes_trace = next(number for number, trace in enumerate(traces) if trace.get("name") == "nodes")
    selected = [graph.ids.index(name) for name in names if name in graph.ids]
    highlight = {
        "type": "scatter",
        **_coordinates(placement.points[selected] * _FLIP_Y, digits=6),
        "showlegend": False,
        "marker": {"size": traces[nodes_trace]["marker"]["size"] + 12, "color": theme.HIGHLIGHT},
        "mode": "lines" if len(names) > 1 else "markers",
        "line": {"width": 5, "color": theme.HIGHLIGHT},
    }
    return [*traces[:nodes_trace], highlight, *traces[nodes_trace:]]


def add_node_cloud(panel: Panel, graph: Graph, nodes: Array, points: Array) -> int:
    """Draw nodes as dots at the (n, 2) points, without edges, and return the trace's number.

    A node has its class's colour, or is hollow if it has no label. Among few nodes, those that train have a
    ring.
    """
    if len(nodes) <= 50:
        size = 15
        outline_widths = np.where(_is_training(graph, nodes), 2.5, 0.5)
    elif len(nodes) <= 300:
        size = 9
        outline_widths = np.full(len(nodes), 0.5)
    else:
        size = 6
        outline_widths = np.zeros(len(nodes))
    colours = class_colours(graph, nodes)
    if graph.labels is not None:
        is_unlabelled = graph.labels[nodes] == NO_LABEL
        if is_unlabelled.any():
            colours = np.where(is_unlabelled, theme.PAPER, colours).tolist()
            outline_widths[is_unlabelled] = outline_widths[is_unlabelled].clip(min=1)
    outline = {"color": theme.INK, "width": outline_widths.tolist()}
    return panel.add(
        name="nodes",
        **_coordinates(points, digits=4),
        mode="markers",
        marker={"size": size, "color": colours, "opacity": 0.85, "line": outline},
        hoverinfo="text",
        hovertext=describe_nodes(graph, nodes),
    )


def describe_nodes(graph: Graph, nodes: Array) -> list[str]:
    """Return the hover text of each of these nodes: its name, class and degree."""

    def describe(node: int, class_titles: Sequence[str]) -> str:
        name = graph.ids[node]
        degree = format_decimal(graph.degrees[node])
        if graph.labels is None or graph.labels[node] == NO_LABEL:
            return _("{name}: degree {degree}", name=name, degree=degree)
        label = class_titles[graph.labels[node]]
        return _("{name}: {label}, degree {degree}", name=name, label=label, degree=degree)

    def describe_all() -> list[str]:
        class_titles = graph.class_titles
        return [escape_label(describe(node, class_titles)) for node in nodes.tolist()]

    key = ("described", graph_cache_key(graph), array_digest(nodes), current_language.get())
    return cached(key, describe_all)
