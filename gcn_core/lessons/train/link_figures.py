"""Beside the curves of link prediction: the hidden edges on the graph, and the scores of held-out pairs."""

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, PlotlyDict, escape_label, to_json_list
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.layout import Placement
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.run import Run, Snapshot
from gcn_core.learning.tasks.links import Links
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.text.translation import _

_BACK, _MISSED, _ASKED = theme.PALETTE[2], theme.HIGHLIGHT, theme.RUN_COLOURS[2]
_DOTS = 300


def add_link_panels(
    builder: FigureBuilder, task: Links, placement: Placement, run: Run, asked: list[int]
) -> SnapshotPainter:
    """``asked`` are the nodes that have been clicked."""
    graph, held = Graph(task.graph.ids, task.graph.adjacency, task.graph.directed), task.split != Role.TRAIN
    title = _("Hidden edges") if len(placement.nodes) == graph.n_nodes else _("Hidden edges, in a part")
    network = NetworkPanel.create(builder, graph, placement, (0.315, 0.765), (0.08, 1), title)
    network.draw_edges()
    place = np.full(graph.n_nodes, -1)
    place[placement.nodes] = np.arange(len(placement.nodes))
    hidden = np.flatnonzero(held & (task.labels == 1) & (place[task.pairs] >= 0).all(axis=1))
    ends = network.points[place[task.pairs[hidden]]]
    key = builder.add_panel((0.315, 0.765), (0, 0.07), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    key.set_ranges((0, 1), (-1, 1))
    lines = []
    for left, label, colour, dash in (
        (0.15, _("came back"), _BACK, "solid"),
        (0.55, _("missed"), _MISSED, "dot"),
    ):
        line = {"color": colour, "width": 4, "dash": dash}
        lines.append(network.panel.add(mode="lines", line=line))
        key.add(x=[left, left + 0.08], y=[0, 0], mode="lines", line=line)
        key.add_text([left + 0.1], [0], [label], 14, "middle right")
    x, y = network.points[[place[node] for node in asked if place[node] >= 0]].T
    marks: PlotlyDict = {
        "marker": {"size": network.node_size + 9, "color": _ASKED},
        "line": {"color": _ASKED, "width": 2},
    }
    network.panel.add(x=to_json_list(x), y=to_json_list(y), mode="lines+markers", cliponaxis=False, **marks)
    network.draw_nodes(pick="node")

    groups = [sample_nodes(np.flatnonzero(held & (task.labels == label)), _DOTS) for label in (1, 0)]
    scores = [each.confidence[np.concatenate(groups)].astype(float) for each in run.snapshots]
    low = min(-1, np.percentile(scores, 0.5, method="lower"))
    high = max(1, np.percentile(scores[-1], 99.5, method="higher"))
    xaxis = {"tickvals": [0, 1], "ticktext": [_("hidden edge"), _("no edge")], "range": [-0.5, 1.5]}
    yaxis = plots.axis("", range=[low - 0.05 * (high - low), high + 0.05 * (high - low)])
    strip = builder.add_panel((0.8, 1), (0, 1), _("Scores zᵢ · zⱼ"), xaxis | {"showgrid": False}, yaxis)
    dots = [
        strip.add(
            name=name,
            x=to_json_list(column + np.linspace(-0.3, 0.3, len(items) + 2)[1:-1], 3),
            mode="markers",
            marker={"size": 10 if len(items) <= 40 else 5, "color": theme.EDGE, "opacity": 0.85},
            hoverinfo="text+y",
            hovertext=[
                escape_label(f"{graph.ids[one]} – {graph.ids[other]}") for one, other in task.pairs[items]
            ],
        )
        for column, (name, items) in enumerate(zip(("hidden", "absent"), groups, strict=True))
    ]

    def segments(shown: Array) -> PlotlyDict:
        points = np.where(shown[:, None, None], ends, np.nan)
        x, y = np.pad(points, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
        return {"x": to_json_list(x, 5), "y": to_json_list(y, 5)}

    def at(look: Snapshot) -> dict[int, PlotlyDict]:
        changes = {
            trace: segments(look.predicted[hidden] == back) for trace, back in zip(lines, (1, 0), strict=True)
        }
        for trace, items in zip(dots, groups, strict=True):
            changes[trace] = {"y": to_json_list(look.confidence[items], 3)}
        changes[dots[0]]["marker"] = {"color": np.where(look.predicted[groups[0]], _BACK, _MISSED).tolist()}
        return changes

    return at
