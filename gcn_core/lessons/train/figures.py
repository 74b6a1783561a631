"""A run while it trains, and afterwards."""

from collections.abc import Mapping, Sequence

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.network import class_legend, legend_height, node_cloud
from gcn_core.figures.sheet import PAGE_WIDTH, Sheet, Spec, listed, safe
from gcn_core.graphs.graph import Array, Graph, Role, colour_numbers
from gcn_core.learning.run import Run
from gcn_core.lessons.train.findings import Band
from gcn_core.lessons.train.ledger import run_name
from gcn_core.text.notation import percent, shortened
from gcn_core.text.translation import _

_FRAMED: Spec = {"showticklabels": False, "showgrid": False, "mirror": True, "linecolor": theme.FAINT}


def live_figure(graph: Graph, first: Run, runs: Mapping[Run, int]) -> Spec:
    """Loss and accuracy of the runs, by colour, and the first run's embedding.

    Once that run is over, its snapshots are frames.
    """
    names = {run: run_name(run) for run in runs}
    # Plotly gives every entry of a legend of several lines the width of the longest.
    lines = -(-len(runs) // max(1, PAGE_WIDTH // (50 + 7 * max(map(len, names.values()), default=0))))
    sheet = Sheet(1, 420 + 20 * lines, (44, 8, 30, 56 + 20 * lines))
    sheet.legend()
    over = first.probabilities is not None
    span = max(run.steps if run.probabilities is not None else run.setup.steps for run in (first, *runs))
    xaxis = plots.axis(_("Step"), range=[0, max(span, 1)])
    # A sum-GNN's loss can start a thousand times higher than the rest.
    ceiling = 1.6 * np.log(max(len(graph.classes), 2))
    loss = sheet.panel((0, 0.27), title=_("Loss"), xaxis=xaxis, yaxis={"range": [0, float(ceiling)]})
    accuracy = sheet.panel(
        (0.335, 0.605), title=_("Accuracy"), xaxis=xaxis, yaxis={"tickformat": ".0%", "range": [0, 1.03]}
    )
    parts = [
        ("train", "dot", 2),
        *[("validation", "solid", 3)] * (Role.VALIDATION in np.asarray(graph.split)),
    ]
    named = parts[-1][0]
    for run, number in reversed(list(runs.items())):
        name, colour, steps = names[run], theme.RUN_COLOURS[number], np.arange(run.steps + 1)
        for panel, measure in ((loss, "loss"), (accuracy, "accuracy")):
            for part, dash, width in parts:
                label = name if part == named else _("{name}, training", name=name)
                plots.curve(
                    panel,
                    label,
                    steps,
                    np.where(
                        np.isfinite(run.history["train_loss"]), run.history[f"{part}_{measure}"], np.nan
                    ),
                    colour,
                    dash,
                    width,
                    legendgroup=name,
                    legendrank=number,
                    cliponaxis=bool(run.steps),
                    showlegend=(part, measure) == (named, "loss"),
                    mode="lines" if run.steps else "markers",
                )
    sheet.layout["legend"] |= {"x": 0, "xanchor": "left"}
    key = [_("dotted: training"), _("solid: validation") if named == "validation" else ""]
    accuracy.text([0.98 * max(span, 1)] * 2, [0.1, 0.04], key, 13, "middle left", theme.MUTED)

    snapshots = first.snapshots
    title = (
        _("Last layer in 2-D")
        if list(runs) == [first]
        else _("Last layer of {name}", name=shortened(run_name(first), 28))
    )
    cloud_panel = sheet.panel((0.63, 1), title=title, xaxis=_FRAMED, yaxis=_FRAMED, square=True)
    # Among hundreds of nodes, a hub or two lie so far out that they would leave the rest no room.
    spared = 1 if len(snapshots[0].nodes) > 200 else 0
    extents = [np.percentile(each.points, [spared, 100 - spared], axis=0) for each in snapshots]
    cloud_panel.fit(np.concatenate(extents), 12 + 16 * spared)
    cloud = node_cloud(cloud_panel, graph, snapshots[-1].nodes, snapshots[-1].points)
    if over:
        line = {"color": theme.MUTED, "width": 1}
        cursors = [
            panel.add(x=[], y=[0, top], mode="lines", line=line)
            for panel, top in ((loss, float(ceiling)), (accuracy, 1.03))
        ]
        for each in snapshots:
            x, y = (listed(column, 4) for column in each.points.T)
            changes: dict[int, Spec] = {cloud: {"x": x, "y": y}} | {
                cursor: {"x": [each.step] * 2} for cursor in cursors
            }
            sheet.frame(_("Step {step}", step=each.step), changes, 0.12)
    return sheet.figure()


def confusion_figure(classes: Sequence[str], counts: Array, share: float) -> Spec:
    sheet, n = Sheet(share, 400, (8, 8, 30, 46)), len(classes)
    shown = list(range(0, n, -(-n // 20)))
    plain: Spec = {
        "tickvals": shown,
        "showgrid": False,
        "showline": False,
        "automargin": True,
        "fixedrange": True,
    }
    xaxis = plots.axis(_("Predicted class"), ticktext=[str(i + 1) for i in shown], tickangle=0, **plain)
    yaxis = plots.axis(
        _("True class"),
        ticktext=[f"{safe(shortened(classes[i]))}  {i + 1}" for i in shown],
        autorange="reversed",
        **plain,
    )
    panel = sheet.panel(title=_("Confusion matrix"), xaxis=xaxis, yaxis=yaxis, square=True)
    texts = (
        {
            "text": [list(map(str, row)) for row in counts.tolist()],
            "texttemplate": "%{text}",
            "textfont": {"size": 14 if n <= 8 else 10, "color": theme.INK},
        }
        if n <= 16
        else {}
    )
    panel.add(
        "heatmap",
        name="nodes",
        z=counts.tolist(),
        zmin=0,
        zmax=int(counts.max()),
        colorscale=theme.BEHIND_TEXT[0],
        showscale=False,
        xgap=1,
        ygap=1,
        hovertemplate="%{z}<extra></extra>",
        **texts,
    )
    return sheet.figure()


def degree_figure(bands: Sequence[Band], share: float) -> Spec:
    sheet = Sheet(share, 400, (52, 8, 30, 60))
    panel = sheet.panel(
        title=_("Accuracy by neighbours"),
        xaxis=plots.axis(_("Neighbours (and nodes)"), tickangle=0),
        yaxis={"tickformat": ".0%", "range": [0, 1.08]},
    )
    ticks, accuracies = (
        [f"{band.label}<br>({band.nodes})" for band in bands],
        [band.accuracy for band in bands],
    )
    plots.bars(panel, "accuracy", ticks, accuracies, theme.ACCENT, list(map(percent, accuracies)))
    return sheet.figure()


def gradient_figure(gradients: dict[str, Array], share: float) -> Spec:
    sheet = Sheet(share, 400, (58, 12, 30, 76))
    sheet.legend()
    layers = max(map(len, gradients.values()), default=1)
    panel = sheet.panel(
        title=_("Gradient size"),
        xaxis=plots.axis(_("Layer"), dtick=max(1, layers // 4)),
        yaxis={"type": "log"},
    )
    for (name, values), colour in zip(gradients.items(), (theme.HIGHLIGHT, theme.ACCENT), strict=False):
        plots.curve(
            panel,
            name,
            np.arange(1, layers + 1),
            np.where(values > 0, values, np.nan),
            colour,
            mode="lines+markers",
        )
    plots.log_range(panel, list(gradients.values()))
    return sheet.figure()


def tsne_figure(
    graph: Graph, nodes: Array, points: Array, wrong: Array, chosen: int, title: str, share: float
) -> Spec:
    sheet = Sheet(share, 420, (8, 8, 30, 8 + legend_height(graph, share)))
    panel = sheet.panel(title=title, xaxis=_FRAMED, yaxis=_FRAMED, square=True)
    panel.fit(points, 12)
    ring = {"symbol": "circle-open", "size": 24, "color": theme.HIGHLIGHT, "line": {"width": 3}}
    trace = sheet.data[node_cloud(panel, graph, nodes, points)]
    trace["marker"] |= {
        "symbol": ["x" if each else "circle" for each in wrong],
        "size": max(trace["marker"]["size"], 8),
    }
    trace["meta"] = {
        "row": "node",
        "rows": [graph.ids[node] for node in nodes],
        "also": {"sender": "", "column": None},
    }
    x, y = points[nodes == chosen].T
    panel.add(x=listed(x), y=listed(y), mode="markers", marker=ring)
    class_legend(panel, graph)
    return sheet.figure()


def belief_figure(graph: Graph, probabilities: Array, share: float) -> Spec:
    likely = np.argsort(-probabilities, kind="stable")[:5]
    sheet = Sheet(share, 420, (44, 8, 30, 50))
    panel = sheet.panel(
        title=_("Prediction"), xaxis={"tickangle": -50}, yaxis={"tickformat": ".0%", "range": [0, 1.08]}
    )
    names = [safe(shortened(graph.classes[i])) for i in likely]
    colours = [theme.colour(colour_numbers(graph)[i]) for i in likely]
    plots.bars(
        panel,
        "probability",
        names,
        probabilities[likely],
        colours,
        [f"{p:.0%}" for p in probabilities[likely]],
    )
    return sheet.figure()
