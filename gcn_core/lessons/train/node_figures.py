"""The panels beside the curves of node classification: the predictions on the graph, and the embedding."""

from collections.abc import Sequence

import numpy as np

from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    TraceChanges,
    to_json_list,
)
from gcn_core.figures.classes import add_class_key, class_palette
from gcn_core.figures.network import NetworkPanel, add_node_cloud
from gcn_core.figures.predictions import PredictedNodes
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.embedding import decision_regions
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.text.translation import N_, _

_EMBEDDING_TITLES = {
    "last": N_("Last layer in 2-D"),
    "scores": N_("Class scores in 2-D"),
    "hidden": N_("Hidden layer H"),
    "gathered": N_("Hidden layer, gathered: ÂH"),
}
_GRAPH_X = (0.315, 0.665)
_EMBEDDING_X = (0.68, 1)
_PANELS_Y = (0.12, 1)
#: Among more nodes than this, a hub or two lie so far out that they would leave the rest no room.
_MANY_NODES = 200


def add_node_panels(builder: FigureBuilder, graph: Graph, placement: Placement, run: Run) -> SnapshotPainter:
    """Add the embedding and the graph, and return what fills them in at a step."""
    paint_embedding = _add_embedding(builder, graph, run.snapshots)

    is_whole = len(placement.nodes) == graph.n_nodes
    title = _("Predicted classes") if is_whole else _("Predicted classes, in a part")
    network = NetworkPanel.create(builder, graph, placement, _GRAPH_X, _PANELS_Y, title)
    network.draw_edges()
    predicted_nodes = PredictedNodes.create(network)
    key = builder.add_panel((_GRAPH_X[0], 1), (0, 0.1), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    add_class_key(key, graph)

    def paint(snapshot: Snapshot) -> TraceChanges:
        nodes = placement.nodes
        changes = predicted_nodes.trace_changes(snapshot.predicted[nodes], snapshot.confidence[nodes])
        return changes | paint_embedding(snapshot)

    return paint


def _add_embedding(builder: FigureBuilder, graph: Graph, snapshots: Sequence[Snapshot]) -> SnapshotPainter:
    """Add the nodes in two dimensions, over the classes' decision regions if the snapshots have those."""
    latest = snapshots[-1]
    title = _(_EMBEDDING_TITLES[latest.space])
    panel = builder.add_panel(_EMBEDDING_X, _PANELS_Y, title, FRAMED_AXIS, FRAMED_AXIS, square=True)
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
                panel.add(x=[], y=[], mode="none", fill="toself", fillcolor=colour, opacity=0.18)
            )
    cloud_trace = add_node_cloud(panel, graph, latest.nodes, latest.points)

    def paint(snapshot: Snapshot) -> TraceChanges:
        outlines = [] if snapshot.plane is None else decision_regions(snapshot.plane, box)
        changes = {}
        for trace, points in zip([cloud_trace, *region_traces], [snapshot.points, *outlines], strict=True):
            changes[trace] = {"x": to_json_list(points[:, 0], 4), "y": to_json_list(points[:, 1], 4)}
        return changes

    return paint
