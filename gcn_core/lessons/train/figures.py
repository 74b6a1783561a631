"""A run that is over: its mistakes, its gradients and its nodes."""

import textwrap
from collections.abc import Sequence

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    PlotlyDict,
    escape_label,
    to_json_list,
)
from gcn_core.figures.network import add_class_legend, add_node_cloud, legend_height
from gcn_core.graphs.graph import Array, Graph, colour_numbers
from gcn_core.lessons.train.findings import DegreeBand
from gcn_core.text.notation import display_width, format_percent, shorten, shorten_all
from gcn_core.text.translation import _


def confusion_figure(classes: Sequence[str], counts: Array, share: float) -> PlotlyDict:
    builder, n = FigureBuilder(share, 400, (8, 8, 30, 46)), len(classes)
    shown = list(range(0, n, -(-n // 20)))
    plain: PlotlyDict = {
        "tickvals": shown,
        "showgrid": False,
        "showline": False,
        "automargin": True,
        "fixedrange": True,
    }
    brief = shorten_all(classes, 24 if n <= 8 else 14)
    names = ["<br>".join(map(escape_label, textwrap.wrap(brief[i], 14))) for i in shown]
    upright = n * max(display_width(classes[i]) for i in shown) <= 32
    xaxis = plots.axis(_("Predicted class"), ticktext=names, tickangle=0 if upright else -90, **plain)
    yaxis = plots.axis(_("True class"), ticktext=names, autorange="reversed", **plain)
    panel = builder.add_panel(title=_("Confusion matrix"), xaxis=xaxis, yaxis=yaxis, square=True)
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
    return builder.figure()


def degree_figure(bands: Sequence[DegreeBand], share: float) -> PlotlyDict:
    builder = FigureBuilder(share, 400, (52, 8, 30, 60))
    panel = builder.add_panel(
        title=_("Accuracy by neighbours"),
        xaxis=plots.axis(_("Neighbours (and nodes)"), tickangle=0),
        yaxis={"tickformat": ".0%", "range": [0, 1.08]},
    )
    ticks, accuracies = (
        [f"{band.label}<br>({band.nodes})" for band in bands],
        [band.accuracy for band in bands],
    )
    plots.add_bars(panel, "accuracy", ticks, accuracies, theme.ACCENT, list(map(format_percent, accuracies)))
    return builder.figure()


def gradient_figure(gradients: dict[str, Array], share: float) -> PlotlyDict:
    builder = FigureBuilder(share, 400, (58, 12, 30, 76))
    builder.show_legend()
    layers = max(map(len, gradients.values()), default=1)
    panel = builder.add_panel(
        title=_("Gradient size"),
        xaxis=plots.axis(_("Layer"), dtick=max(1, layers // 4)),
        yaxis={"type": "log"},
    )
    for (name, values), colour in zip(gradients.items(), (theme.HIGHLIGHT, theme.ACCENT), strict=False):
        plots.add_curve(
            panel,
            name,
            np.arange(1, layers + 1),
            np.where(values > 0, values, np.nan),
            colour,
            mode="lines+markers",
        )
    plots.set_log_range(panel, list(gradients.values()))
    return builder.figure()


def tsne_figure(
    graph: Graph, nodes: Array, points: Array, wrong: Array, chosen: int, title: str, share: float
) -> PlotlyDict:
    builder = FigureBuilder(share, 420, (8, 8, 30, 8 + legend_height(graph, share)))
    panel = builder.add_panel(title=title, xaxis=FRAMED_AXIS, yaxis=FRAMED_AXIS, square=True)
    panel.fit_to_points(points, 12)
    ring = {"symbol": "circle-open", "size": 24, "color": theme.HIGHLIGHT, "line": {"width": 3}}
    trace = builder.data[add_node_cloud(panel, graph, nodes, points)]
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
    panel.add(x=to_json_list(x), y=to_json_list(y), mode="markers", marker=ring)
    add_class_legend(panel, graph)
    return builder.figure()


def probability_figure(graph: Graph, probabilities: Array, share: float) -> PlotlyDict:
    likely = np.argsort(-probabilities, kind="stable")[:5]
    builder, rows = FigureBuilder(share, 420, (8, 8, 30, 8)), np.arange(len(likely))
    panel = builder.add_panel(title=_("Prediction"), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    panel.set_ranges((0, 1.25), (4.5, -0.7))
    names = [escape_label(shorten(graph.class_titles[i], 26, graph.class_titles)) for i in likely]
    panel.add_text(np.zeros(len(rows)), rows - 0.35, names, 14, "middle right")
    panel.add(
        "bar",
        name="probability",
        orientation="h",
        x=to_json_list(probabilities[likely]),
        y=rows.tolist(),
        width=0.35,
        marker={"color": [theme.colour(colour_numbers(graph)[i]) for i in likely]},
        text=[f"{p:.0%}" for p in probabilities[likely]],
        textposition="outside",
        constraintext="none",
        hoverinfo="text",
        hovertext=names,
    )
    return builder.figure()
