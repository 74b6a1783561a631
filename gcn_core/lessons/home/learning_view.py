"""The view that Home opens on: a GCN learns the karate club's groups from a few labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gcn_core.figures.builder import FRAMED_AXIS, HIDDEN_AXIS, FigureBuilder, PlotlyDict, to_json_list
from gcn_core.figures.classes import class_key_entries
from gcn_core.figures.keys import add_key
from gcn_core.figures.network import NetworkPanel, add_node_cloud
from gcn_core.figures.predictions import PredictedNodes, prediction_key_entries
from gcn_core.files.tables import Table
from gcn_core.graphs.datasets import load_built_in
from gcn_core.graphs.graph import Array
from gcn_core.graphs.layout import Placement, place_nodes
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.home import sentences
from gcn_core.lessons.home.findings import Learning
from gcn_core.lessons.home.settings import HomeSettings
from gcn_core.text.translation import _

_HEIGHT = 375
#: The key takes this share of the figure's height.
_KEY_SHARE = 0.07
_SECONDS_PER_FRAME = 0.2
#: Each class's score pulls a node towards one corner of the picture. The corners lie as the groups do.
_CORNERS = np.array([(-1, 1), (-1, -1), (1, 1), (1, -1)])


def learning_view(context: ViewContext[HomeSettings]) -> View:
    """Show the club beside its embedding, with a frame for each few steps of training."""
    learning = Learning.of(load_built_in("karate"), context.settings.labelled)
    graph = learning.graph
    placement = place_nodes(graph, None)
    rows = []
    for node, (label, predicted) in enumerate(
        zip(np.asarray(graph.labels), learning.predicted[-1], strict=True)
    ):
        is_labelled = int(node in learning.labelled)
        rows.append([graph.ids[node], is_labelled, graph.classes[label], graph.classes[predicted]])
    chart = Chart(
        "learning",
        _learning_figure(learning, placement),
        hint=_("Click a node to give it its label, or to take its label away. The GCN then learns again."),
        tables=(Table(["node", "labelled", "class", "predicted"], rows),),
        network=(graph, placement),
        frame_setting="learnt",
    )
    return View([[chart]], answer=sentences.describe_learning(learning))


def toggle_label(settings: HomeSettings, changes: Mapping[str, Any]) -> Mapping[str, Any]:
    """Give the clicked node its label, or take it away. The club's nodes are named by their indices."""
    labelled = set(settings.labelled) ^ {int(changes["node"])}
    return {"labelled": tuple(sorted(labelled))}


def _learning_figure(learning: Learning, placement: Placement) -> PlotlyDict:
    builder = FigureBuilder(height=_HEIGHT, margin=(8, 8, 26, 2))
    above_key = (_KEY_SHARE + 0.01, 1)
    title = _("The club's friendships, coloured by predicted group")
    network = NetworkPanel.create(builder, learning.graph, placement, (0, 0.58), above_key, title)
    network.draw_edges()
    nodes = PredictedNodes.create(network, pick="node")

    points = learning.scores @ _CORNERS
    title = _("Their embeddings, coloured by true group")
    panel = builder.add_panel((0.62, 1), above_key, title, _fixed_axis(), _fixed_axis())
    panel.set_ranges(_range_of(points[..., 0]), _range_of(points[..., 1]))
    dots = add_node_cloud(panel, learning.graph, np.arange(learning.graph.n_nodes), points[0])
    builder.update_traces({dots: {"meta": {"row": "node", "rows": list(learning.graph.ids)}}})
    key = builder.add_panel((0, 1), (0, _KEY_SHARE), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    add_key(key, [[*class_key_entries(learning.graph), *prediction_key_entries()]])

    last_frame = len(learning.steps) - 1
    for frame, step in enumerate(learning.steps):
        predicted = learning.predicted[frame, placement.nodes]
        changes = nodes.trace_changes(predicted, learning.confidence[frame, placement.nodes])
        x, y = points[frame].T
        changes[dots] = {"x": to_json_list(x, digits=3), "y": to_json_list(y, digits=3)}
        builder.add_frame(
            _("Step {step}", step=step),
            changes,
            _SECONDS_PER_FRAME,
            caption=sentences.describe_learning_step(learning, frame),
            passing=frame < last_frame,
        )
    # The player starts by itself whenever this value changes.
    builder.layout["meta"]["autoplay"] = f"labels {learning.labelled}"
    return builder.figure()


def _fixed_axis() -> PlotlyDict:
    return FRAMED_AXIS | {"fixedrange": True}


def _range_of(values: Array) -> tuple[float, float]:
    margin = 0.08 * np.ptp(values)
    return values.min() - margin, values.max() + margin
