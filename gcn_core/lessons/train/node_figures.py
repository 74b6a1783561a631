"""Beside the curves of node classification: the graph as the model sees it, and the embedding."""

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import FRAMED_AXIS, HIDDEN_AXIS, FigureBuilder, PlotlyDict, to_json_list
from gcn_core.figures.network import NetworkPanel, add_class_key, add_node_cloud
from gcn_core.figures.predictions import PredictedNodes
from gcn_core.graphs.graph import Graph, colour_numbers
from gcn_core.graphs.layout import Placement
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.embedding import decision_regions
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.text.translation import N_, _

_SPACES = {
    "last": N_("Last layer in 2-D"),
    "hidden": N_("Hidden layer H"),
    "gathered": N_("Hidden layer, gathered: ÂH"),
}
_GRAPH, _CLOUD = (0.315, 0.665), (0.68, 1)


def add_node_panels(builder: FigureBuilder, graph: Graph, placement: Placement, run: Run) -> SnapshotPainter:
    snapshots = run.snapshots
    cloud_panel = builder.add_panel(
        _CLOUD, (0.12, 1), _(_SPACES[snapshots[-1].space]), FRAMED_AXIS, FRAMED_AXIS, square=True
    )
    # Among hundreds of nodes, a hub or two lie so far out that they would leave the rest no room.
    spared = 1 if len(snapshots[0].nodes) > 200 else 0
    extents = np.percentile([each.points for each in snapshots], [spared, 100 - spared], axis=1)
    cloud_panel.fit_to_points(np.concatenate(extents), 12 + 16 * spared)
    colours = [] if snapshots[-1].plane is None else map(theme.colour, colour_numbers(graph))
    regions = [
        cloud_panel.add(x=[], y=[], mode="none", fill="toself", fillcolor=each, opacity=0.18)
        for each in colours
    ]
    cloud = add_node_cloud(cloud_panel, graph, snapshots[-1].nodes, snapshots[-1].points)

    whole = len(placement.nodes) == graph.n_nodes
    title = _("Predicted classes") if whole else _("Predicted classes, in a part")
    network = NetworkPanel.create(builder, graph, placement, _GRAPH, (0.12, 1), title)
    network.draw_edges()
    nodes = PredictedNodes.create(network)
    add_class_key(builder.add_panel((_GRAPH[0], 1), (0, 0.1), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS), graph)
    corners = np.array([builder.layout[f"{letter}axis{cloud_panel.number}"]["range"] for letter in "xy"])

    def at(look: Snapshot) -> dict[int, PlotlyDict]:
        changes = nodes.trace_changes(look.predicted[placement.nodes], look.confidence[placement.nodes])
        outlines = [] if look.plane is None else decision_regions(look.plane, corners)
        for trace, points in zip([cloud, *regions], [look.points, *outlines], strict=True):
            changes[trace] = {"x": to_json_list(points[:, 0], 4), "y": to_json_list(points[:, 1], 4)}
        return changes

    return at
