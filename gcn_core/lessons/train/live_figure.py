"""A run while it trains: its curves, the graph as the model sees it, and the embedding."""

from collections.abc import Mapping

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.network import NetworkPanel, class_key, node_cloud
from gcn_core.figures.predictions import PredictedNodes
from gcn_core.figures.sheet import HIDDEN, PAGE_WIDTH, Panel, Sheet, Spec, listed
from gcn_core.graphs.graph import Array, Graph, Role, colour_numbers
from gcn_core.graphs.layout import Placement
from gcn_core.learning.run import Run, Snapshot
from gcn_core.lessons.train.embedding import decision_regions
from gcn_core.lessons.train.figures import FRAMED
from gcn_core.lessons.train.ledger import run_name
from gcn_core.text.translation import N_, _

_SPACES = {
    "last": N_("Last layer in 2-D"),
    "hidden": N_("Hidden layer H"),
    "gathered": N_("Hidden layer, gathered: ÂH"),
}
_CURVES, _GRAPH, _CLOUD = (0, 0.29), (0.315, 0.665), (0.68, 1)


def live_figure(graph: Graph, placement: Placement, first: Run, runs: Mapping[Run, int]) -> Spec:
    """Loss and accuracy of the runs, by colour, and what the first run makes of the nodes.

    Once that run is over, its snapshots are frames.
    """
    names = {run: run_name(run) for run in runs}
    # Plotly gives every entry of a legend of several lines the width of the longest.
    lines = -(-len(runs) // max(1, PAGE_WIDTH // (50 + 7 * max(map(len, names.values()), default=0))))
    sheet = Sheet(1, 420 + 20 * lines, (44, 8, 26, 56 + 20 * lines))
    sheet.legend()
    sheet.layout["legend"] |= {"x": 0, "xanchor": "left"}
    panels = _curves(sheet, graph, first, runs)

    snapshots = first.snapshots
    cloud_panel = sheet.panel(_CLOUD, (0.12, 1), _(_SPACES[snapshots[-1].space]), FRAMED, FRAMED, square=True)
    # Among hundreds of nodes, a hub or two lie so far out that they would leave the rest no room.
    spared = 1 if len(snapshots[0].nodes) > 200 else 0
    extents = [np.percentile(each.points, [spared, 100 - spared], axis=0) for each in snapshots]
    cloud_panel.fit(np.concatenate(extents), 12 + 16 * spared)
    colours = [] if snapshots[-1].plane is None else map(theme.colour, colour_numbers(graph))
    regions = [
        cloud_panel.add(x=[], y=[], mode="none", fill="toself", fillcolor=each, opacity=0.18)
        for each in colours
    ]
    cloud = node_cloud(cloud_panel, graph, snapshots[-1].nodes, snapshots[-1].points)

    whole = len(placement.nodes) == graph.n_nodes
    title = _("Predicted classes") if whole else _("Predicted classes, in a part")
    network = NetworkPanel.on(sheet, graph, placement, _GRAPH, (0.12, 1), title)
    network.edges()
    nodes = PredictedNodes.on(network)
    class_key(sheet.panel((_GRAPH[0], 1), (0, 0.1), xaxis=HIDDEN, yaxis=HIDDEN), graph)
    corners = np.array([sheet.layout[f"{letter}axis{cloud_panel.number}"]["range"] for letter in "xy"])

    def at(look: Snapshot) -> dict[int, Spec]:
        changes = nodes.showing(look.predicted[placement.nodes], look.confidence[placement.nodes])
        outlines = [] if look.plane is None else decision_regions(look.plane, corners)
        for trace, points in zip([cloud, *regions], [look.points, *outlines], strict=True):
            changes[trace] = {"x": listed(points[:, 0], 4), "y": listed(points[:, 1], 4)}
        return changes

    sheet.apply(at(snapshots[-1]))
    if first.probabilities is not None:
        line = {"color": theme.MUTED, "width": 1}
        cursors = [panel.add(x=[], y=ends, mode="lines", line=line) for panel, ends in panels]
        for each in snapshots:
            changes = at(each) | {cursor: {"x": [each.step] * 2} for cursor in cursors}
            sheet.frame(_("Step {step}", step=each.step), changes, 0.12, passing=True)
    return sheet.figure()


def _curves(
    sheet: Sheet, graph: Graph, first: Run, runs: Mapping[Run, int]
) -> list[tuple[Panel, list[float]]]:
    """The panels of loss and accuracy, each with the ends of its axis."""
    span = max(
        1, *(run.steps if run.probabilities is not None else run.setup.steps for run in (first, *runs))
    )
    parts = [
        ("train", "dot", 2),
        *[("validation", "solid", 3)] * (Role.VALIDATION in np.asarray(graph.split)),
    ]

    def history(run: Run, name: str) -> Array:
        return np.where(
            np.isfinite(run.history["train_loss"]) & np.isfinite(run.history[name]), run.history[name], np.nan
        )

    loss = sheet.panel(_CURVES, (0.58, 1), _("Loss"), {"range": [0, span], "showticklabels": False})
    losses = np.concatenate(
        [np.zeros(1), *(history(run, f"{part}_loss") for run in runs for part, *_look in parts)]
    )
    usual, highest = np.log(max(len(graph.classes), 2)), np.nanmax(losses)
    ends = [0.0, float(max(1.25 * usual, 1.05 * highest))]
    yaxis = sheet.layout[f"yaxis{loss.number}"]
    yaxis["range"] = ends
    if highest > 4 * usual:  # a sum-GNN's loss can start a thousand times higher than the rest
        yaxis["type"] = "log"
        plots.log_range(loss, [losses])
        ends = [10**end for end in yaxis["range"]]
    xaxis = plots.axis(_("Step"), range=[0, span])
    accuracy = sheet.panel(
        _CURVES, (0, 0.46), _("Accuracy"), xaxis, {"tickformat": ".0%", "range": [0, 1.03], "dtick": 0.25}
    )
    for run, number in reversed(list(runs.items())):
        name, named = run_name(run), parts[-1][0]
        for panel, measure in ((loss, "loss"), (accuracy, "accuracy")):
            for part, dash, width in parts:
                values = history(run, f"{part}_{measure}")
                plots.curve(
                    panel,
                    name if part == named else _("{name}, training", name=name),
                    np.arange(run.steps + 1),
                    np.where(values > 0, values, np.nan) if panel is loss and "type" in yaxis else values,
                    theme.RUN_COLOURS[number],
                    dash,
                    width,
                    legendgroup=name,
                    legendrank=number,
                    cliponaxis=bool(run.steps),
                    showlegend=(part, measure) == (named, "loss"),
                    mode="lines" if run.steps else "markers",
                )
    if len(parts) > 1:
        sheet.layout[f"xaxis{accuracy.number}"]["title"]["text"] = _(
            "Step; dotted: training, solid: validation"
        )
    return [(loss, ends), (accuracy, [0, 1.03])]
