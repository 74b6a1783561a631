"""The panels beside the curves of node classification: the predictions on the graph, and the embedding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    Interval,
    Panel,
    TraceChanges,
    to_json_list,
)
from gcn_core.figures.classes import class_key_entries, class_palette
from gcn_core.figures.keys import KeyEntry, add_key, key_height
from gcn_core.figures.network import NetworkPanel, add_node_cloud
from gcn_core.figures.predictions import PredictedNodes, prediction_key_entries
from gcn_core.graphs.graph import NO_LABEL, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.embedding import decision_regions
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.text.translation import N_, _

_EMBEDDING_TITLES = {
    "last": N_("Embeddings in 2-D, by true class"),
    "scores": N_("Class scores in 2-D, by true class"),
    "hidden": N_("Hidden layer H, by true class"),
    "gathered": N_("Aggregated layer ÂH, by true class"),
}
#: The panels begin here, to the right of the curves.
PANELS_LEFT = 0.315
_GRAPH_X = (PANELS_LEFT, 0.665)
_EMBEDDING_X = (0.68, 1)
#: The pixels between the panels and their key.
_KEY_GAP = 6
#: A narrower share of the figure than this gets a shorter title.
_ROOM_FOR_LONG_TITLE = 0.34
_REGION_OPACITY = 0.18
#: Among more nodes than this, a hub or two lie so far out that they would leave the rest no room.
_MANY_NODES = 200


def add_node_panels(builder: FigureBuilder, graph: Graph, placement: Placement, run: Run) -> SnapshotPainter:
    """Add the embedding and the graph, and return what fills them in at a step."""
    classes = class_key_entries(graph)
    embedding_marks = embedding_key_entries(graph, run.snapshots[-1])
    key, panels_y = add_key_panel(builder, [classes, [*prediction_key_entries(), *embedding_marks]])
    paint_embedding = add_embedding(builder, graph, run.snapshots, _EMBEDDING_X, panels_y)
    predicted_nodes, paint_predictions = add_predictions(builder, graph, placement, _GRAPH_X, panels_y)
    add_key(key, [classes, [*prediction_key_entries(predicted_nodes.has_rings), *embedding_marks]])
    return lambda snapshot: paint_predictions(snapshot) | paint_embedding(snapshot)


def add_key_panel(builder: FigureBuilder, groups: Sequence[Sequence[KeyEntry]]) -> tuple[Panel, Interval]:
    """Add an empty panel with room for this key, and return it with the part of the height above it."""
    key = builder.add_panel((PANELS_LEFT, 1), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    pixels = key_height(groups, key.width)
    key.yaxis["domain"] = [0, builder.share_of_height(pixels)]
    return key, (builder.share_of_height(pixels + _KEY_GAP), 1)


def add_predictions(
    builder: FigureBuilder, graph: Graph, placement: Placement, x: Interval, y: Interval
) -> tuple[PredictedNodes, SnapshotPainter]:
    """Add the graph, and return its nodes with what colours them by their predicted classes."""
    title = _("Predicted classes")
    if len(placement.nodes) < graph.n_nodes:
        title = _("Predictions for {n} of the {all:,} nodes", n=len(placement.nodes), all=graph.n_nodes)
        if x[1] - x[0] < _ROOM_FOR_LONG_TITLE:
            title = _("Predictions for {n} nodes", n=len(placement.nodes))
    network = NetworkPanel.create(builder, graph, placement, x, y, title)
    # In a part of a large graph, names would only crowd the colours. They show on hover.
    network = replace(network, writes_outer_names=len(placement.nodes) == graph.n_nodes)
    network.draw_edges()
    predicted_nodes = PredictedNodes.create(network)

    def paint(snapshot: Snapshot) -> TraceChanges:
        nodes = placement.nodes
        return predicted_nodes.trace_changes(snapshot.predicted[nodes], snapshot.confidence[nodes])

    return predicted_nodes, paint


def embedding_key_entries(graph: Graph, snapshot: Snapshot) -> list[KeyEntry]:
    """Return what the marks of the embedding mean, apart from the classes' colours."""
    entries = []
    if (np.asarray(graph.labels)[snapshot.nodes] == NO_LABEL).any():
        entries.append(KeyEntry(_("no label"), theme.PAPER, outline_width=1))
    if snapshot.plane is not None:
        shade = theme.fade(theme.colour(0), _REGION_OPACITY).fill
        entries.append(KeyEntry(_("decision region"), shade, symbol="square"))
    return entries


def add_embedding(
    builder: FigureBuilder, graph: Graph, snapshots: Sequence[Snapshot], x: Interval, y: Interval
) -> SnapshotPainter:
    """Add the nodes in two dimensions, over the classes' decision regions if the snapshots have those."""
    latest = snapshots[-1]
    title = _(_EMBEDDING_TITLES[latest.space])
    panel = builder.add_panel(x, y, title, FRAMED_AXIS, FRAMED_AXIS, square=True)
    if len(snapshots[0].nodes) > _MANY_NODES:
        percentiles, padding = [1, 99], 28
    else:
        percentiles, padding = [0, 100], 12
    extents = np.percentile([snapshot.points for snapshot in snapshots], percentiles, axis=1)
    panel.fit_to_points(np.concatenate(extents), padding)
    box = np.array([panel.xaxis["range"], panel.yaxis["range"]])

    region_traces = []
    if latest.plane is not None:
        for colour in class_palette(graph):
            region_traces.append(
                panel.add(x=[], y=[], mode="none", fill="toself", fillcolor=colour, opacity=_REGION_OPACITY)
            )
    cloud_trace = add_node_cloud(panel, graph, latest.nodes, latest.points)

    def paint(snapshot: Snapshot) -> TraceChanges:
        outlines = [] if snapshot.plane is None else decision_regions(snapshot.plane, box)
        changes = {}
        for trace, points in zip([cloud_trace, *region_traces], [snapshot.points, *outlines], strict=True):
            changes[trace] = {"x": to_json_list(points[:, 0], 4), "y": to_json_list(points[:, 1], 4)}
        return changes

    return paint
