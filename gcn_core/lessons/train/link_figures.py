"""The panels beside the curves of link prediction: the hidden edges, and the scores of held-out pairs."""

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    PlotlyDict,
    TraceChanges,
    escape_label,
    path_with_gaps,
    to_json_list,
)
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.run import Run, Snapshot
from gcn_core.learning.tasks.links import Links
from gcn_core.lessons.train.findings import hidden_edge_mask
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.text.translation import _

_RECOVERED_COLOUR = theme.PALETTE[2]
_MISSED_COLOUR = theme.HIGHLIGHT
_CLICKED_COLOUR = theme.RUN_COLOURS[2]
_GRAPH_X = (0.315, 0.765)
#: The most scores that are drawn of hidden edges, and the most of pairs that are no edge.
_MAX_DOTS = 300
#: The pixels under the scores for the names of their two columns.
_TICKS_HEIGHT = 24


def add_link_panels(
    builder: FigureBuilder, task: Links, placement: Placement, run: Run, clicked: list[int]
) -> SnapshotPainter:
    """Add the graph and the scores, and return what fills them in at a step.

    ``clicked`` are the indices of up to two nodes, which are marked on the graph.
    """
    paint_edges = _add_graph(builder, task, placement, clicked)
    paint_scores = _add_scores(builder, task, run)
    return lambda snapshot: paint_edges(snapshot) | paint_scores(snapshot)


def _add_graph(
    builder: FigureBuilder, task: Links, placement: Placement, clicked: list[int]
) -> SnapshotPainter:
    """Add the visible graph, on which each hidden edge is drawn as recovered or as missed."""
    # The copy has no labels, so that its nodes get no class colours.
    graph = Graph(task.graph.ids, task.graph.adjacency, task.graph.directed)
    title = _("The graph with its hidden edges")
    if len(placement.nodes) < graph.n_nodes:
        title = _("Hidden edges among {n} of the {all:,} nodes", n=len(placement.nodes), all=graph.n_nodes)
    network = NetworkPanel.create(builder, graph, placement, _GRAPH_X, (0.08, 1), title)
    network.draw_edges()
    position = np.full(graph.n_nodes, -1)  # in the placement, or −1 for a node that is not drawn
    position[placement.nodes] = np.arange(len(placement.nodes))
    is_drawn = (position[task.pairs] >= 0).all(axis=1)
    hidden = np.flatnonzero(hidden_edge_mask(task) & is_drawn)
    edge_ends = network.points[position[task.pairs[hidden]]]

    key = builder.add_panel(_GRAPH_X, (0, 0.07), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    key.set_ranges((0, 1), (-1, 1))

    def add_edge_trace(label: str, colour: str, dash: str, key_x: float) -> int:
        line = {"color": colour, "width": 4, "dash": dash}
        trace = network.panel.add(mode="lines", line=line)
        key.add(x=[key_x, key_x + 0.08], y=[0, 0], mode="lines", line=line)
        key.add_text([key_x + 0.1], [0], [label], size=14, at="middle right")
        return trace

    recovered_trace = add_edge_trace(_("hidden and found"), _RECOVERED_COLOUR, "solid", key_x=0.03)
    missed_trace = add_edge_trace(_("hidden and missed"), _MISSED_COLOUR, "dot", key_x=0.5)

    x, y = network.points[[position[node] for node in clicked if position[node] >= 0]].T
    network.panel.add(
        x=to_json_list(x),
        y=to_json_list(y),
        mode="lines+markers",
        cliponaxis=False,
        marker={"size": network.node_size + 9, "color": _CLICKED_COLOUR},
        line={"color": _CLICKED_COLOUR, "width": 2},
    )
    network.draw_nodes(pick="node")

    def paint(snapshot: Snapshot) -> TraceChanges:
        predicted = snapshot.predicted[hidden]
        return {
            recovered_trace: _line_segments(edge_ends, is_shown=predicted == 1),
            missed_trace: _line_segments(edge_ends, is_shown=predicted == 0),
        }

    return paint


def _line_segments(ends: Array, is_shown: Array) -> PlotlyDict:
    """Return the x and y of one trace with a gap after each line. ``ends`` has the shape (lines, 2, 2)."""
    points = np.where(is_shown[:, None, None], ends, np.nan)
    x, y = path_with_gaps(points[:, 0], points[:, 1]).T
    return {"x": to_json_list(x, 5), "y": to_json_list(y, 5)}


def _add_scores(builder: FigureBuilder, task: Links, run: Run) -> SnapshotPainter:
    """Add two columns of dots: the scores of hidden edges, and of held-out pairs that are no edge."""
    is_held_out = task.split != Role.TRAIN
    edges = sample_nodes(np.flatnonzero(hidden_edge_mask(task)), _MAX_DOTS)
    non_edges = sample_nodes(np.flatnonzero(is_held_out & (task.labels == 0)), _MAX_DOTS)
    items = np.concatenate([edges, non_edges])
    scores = [snapshot.confidence[items].astype(float) for snapshot in run.snapshots]
    low = min(-1, np.percentile(scores, 0.5, method="lower"))
    high = max(1, np.percentile(scores[-1], 99.5, method="higher"))
    padding = 0.05 * (high - low)
    xaxis = {
        "tickvals": [0, 1],
        "ticktext": [_("hidden edge"), _("no edge")],
        "range": [-0.5, 1.5],
        "showgrid": False,
    }
    yaxis = plots.axis("", range=[low - padding, high + padding])
    y = (builder.share_of_height(_TICKS_HEIGHT), 1)
    panel = builder.add_panel((0.8, 1), y, _("Pair scores zᵢ · zⱼ"), xaxis, yaxis)

    def add_dots(name: str, group: Array, column: int) -> int:
        ids = task.graph.ids
        offsets = np.linspace(-0.3, 0.3, len(group) + 2)[1:-1]
        return panel.add(
            name=name,
            x=to_json_list(column + offsets, 3),
            mode="markers",
            marker={"size": 10 if len(group) <= 40 else 5, "color": theme.EDGE, "opacity": 0.85},
            hoverinfo="text+y",
            hovertext=[escape_label(f"{ids[i]} – {ids[j]}") for i, j in task.pairs[group]],
        )

    edge_trace = add_dots("hidden", edges, column=0)
    non_edge_trace = add_dots("absent", non_edges, column=1)

    def paint(snapshot: Snapshot) -> TraceChanges:
        colours = np.where(snapshot.predicted[edges], _RECOVERED_COLOUR, _MISSED_COLOUR).tolist()
        return {
            edge_trace: {"y": to_json_list(snapshot.confidence[edges], 3), "marker": {"color": colours}},
            non_edge_trace: {"y": to_json_list(snapshot.confidence[non_edges], 3)},
        }

    return paint
