"""The figures of a finished run: its mistakes, its gradients and its nodes."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    PlotlyDict,
    TextRole,
    escape_label,
    to_json_list,
)
from gcn_core.figures.classes import add_class_legend, class_palette, legend_height
from gcn_core.figures.keys import KeyEntry, add_key
from gcn_core.figures.network import add_node_cloud
from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.lessons.train.findings import DegreeBand
from gcn_core.text.notation import display_width, format_percent, shorten, shorten_all
from gcn_core.text.translation import _

#: The heights in pixels of the figures of mistakes, and of those of embeddings.
_MISTAKES_HEIGHT = 400
EMBEDDINGS_HEIGHT = 410
#: The most classes that a confusion matrix names on its axes.
_MAX_TICKS = 20
#: A confusion matrix of up to this many classes has its counts written in its cells.
_MAX_CLASSES_WITH_COUNTS = 16
#: One of up to this many has room for larger type and longer names.
_FEW_CLASSES = 8
#: The most classes whose probabilities are drawn for a node.
_MAX_PROBABILITY_BARS = 5


def confusion_figure(classes: Sequence[str], counts: Array, share: float) -> PlotlyDict:
    """Return the confusion matrix as a heatmap. ``counts`` has a row for each true class."""
    builder = FigureBuilder(share, _MISTAKES_HEIGHT, (8, 8, 30, 46))
    n = len(classes)
    has_room = n <= _FEW_CLASSES
    ticks = list(range(0, n, math.ceil(n / _MAX_TICKS)))
    axis_style: PlotlyDict = {
        "tickvals": ticks,
        "showgrid": False,
        "showline": False,
        "automargin": True,
        "fixedrange": True,
    }
    short_names = shorten_all(classes, 24 if has_room else 14)
    labels = ["<br>".join(map(escape_label, textwrap.wrap(short_names[i], 14))) for i in ticks]
    fit_side_by_side = n * max(display_width(classes[i]) for i in ticks) <= 32
    angle = 0 if fit_side_by_side else -90
    xaxis = plots.axis(_("Predicted class"), ticktext=labels, tickangle=angle, **axis_style)
    yaxis = plots.axis(_("True class"), ticktext=labels, autorange="reversed", **axis_style)
    panel = builder.add_panel(title=_("Confusion matrix"), xaxis=xaxis, yaxis=yaxis, square=True)
    cell_texts: PlotlyDict = {}
    if n <= _MAX_CLASSES_WITH_COUNTS:
        cell_texts = {
            "text": [list(map(str, row)) for row in counts.tolist()],
            "texttemplate": "%{text}",
            "textfont": {"size": 14 if has_room else 10, "color": theme.INK},
        }
    panel.add(
        "heatmap",
        name="nodes",
        z=counts.tolist(),
        zmin=0,
        zmax=int(counts.max()),
        colorscale=theme.BEHIND_TEXT.unsigned,
        showscale=False,
        xgap=1,
        ygap=1,
        hovertemplate="%{z}<extra></extra>",
        **cell_texts,
    )
    return builder.figure()


def degree_figure(bands: Sequence[DegreeBand], share: float) -> PlotlyDict:
    """Return a bar for the accuracy of each band of degrees."""
    builder = FigureBuilder(share, _MISTAKES_HEIGHT, (52, 8, 30, 60))
    panel = builder.add_panel(
        title=_("Accuracy by number of neighbours"),
        xaxis=plots.axis(_("Neighbours (nodes in the group)"), tickangle=0),
        yaxis={"tickformat": ".0%", "range": [0, 1.08]},
    )
    labels = [f"{band.label}<br>({band.n_nodes})" for band in bands]
    accuracies = [band.accuracy for band in bands]
    texts = [format_percent(accuracy) for accuracy in accuracies]
    plots.add_bars(panel, "accuracy", labels, accuracies, theme.ACCENT, texts)
    return builder.figure()


def gradient_figure(gradients: dict[str, Array], share: float) -> PlotlyDict:
    """Return the size of each layer's gradient, with a named curve for each of up to two steps."""
    builder = FigureBuilder(share, _MISTAKES_HEIGHT, (58, 12, 30, 76))
    builder.show_legend()
    layers = max(map(len, gradients.values()), default=1)
    panel = builder.add_panel(
        title=_("Gradient norm by layer"),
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
    graph: Graph, nodes: Array, points: Array, is_wrong: Array, chosen: int, title: str, share: float
) -> PlotlyDict:
    """Return the nodes at these points, with crosses for mistakes and a ring round the chosen node.

    ``points`` and ``is_wrong`` have a row for each of ``nodes``, which are indices in the graph.
    """
    builder = FigureBuilder(share, EMBEDDINGS_HEIGHT, (8, 8, 30, 8 + legend_height(graph, share)))
    panel = builder.add_panel(y=(0.08, 1), title=title, xaxis=FRAMED_AXIS, yaxis=FRAMED_AXIS, square=True)
    panel.fit_to_points(points, padding=12)
    cloud = builder.data[add_node_cloud(panel, graph, nodes, points)]
    cloud["marker"] |= {
        "symbol": np.where(is_wrong, "x", "circle").tolist(),
        "size": max(cloud["marker"]["size"], 8),
    }
    # A click on a point sets the setting "node".
    cloud["meta"] = {
        "row": "node",
        "rows": [graph.ids[node] for node in nodes],
        "also": {"sender": "", "column": None},
    }
    x, y = points[nodes == chosen].T
    ring = {"symbol": "circle-open", "size": 24, "color": theme.HIGHLIGHT, "line": {"width": 3}}
    panel.add(x=to_json_list(x), y=to_json_list(y), mode="markers", marker=ring)
    add_class_legend(panel, graph)
    key = builder.add_panel(y=(0, 0.06), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    add_key(key, [_tsne_key_entries(graph, nodes, is_wrong)])
    return builder.figure()


def _tsne_key_entries(graph: Graph, nodes: Array, is_wrong: Array) -> list[KeyEntry]:
    entries = [KeyEntry(_("selected node"), theme.HIGHLIGHT, outline_width=3, symbol="circle-open")]
    if is_wrong.any():
        entries.append(KeyEntry(_("wrong prediction"), theme.MUTED, symbol="x"))
    if (np.asarray(graph.labels)[nodes] == NO_LABEL).any():
        entries.append(KeyEntry(_("no label"), theme.PAPER, outline_width=1))
    return entries


def probability_figure(graph: Graph, probabilities: Array, share: float) -> PlotlyDict:
    """Return a bar for each of one node's most likely classes."""
    likely = np.argsort(-probabilities, kind="stable")[:_MAX_PROBABILITY_BARS]
    rows = np.arange(len(likely))
    builder = FigureBuilder(share, EMBEDDINGS_HEIGHT, (8, 8, 30, 8))
    panel = builder.add_panel(title=_("Predicted probabilities"), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    panel.set_ranges((0, 1.25), (4.5, -0.7))
    names = [escape_label(shorten(graph.class_titles[i], 26, graph.class_titles)) for i in likely]
    panel.add_text(np.zeros(len(rows)), rows - 0.35, names, at="middle right", role=TextRole.NAMES)
    panel.add(
        "bar",
        name="probability",
        orientation="h",
        x=to_json_list(probabilities[likely]),
        y=rows.tolist(),
        width=0.35,
        marker={"color": [class_palette(graph)[i] for i in likely]},
        text=[f"{p:.0%}" for p in probabilities[likely]],
        textposition="outside",
        constraintext="none",
        hoverinfo="text",
        hovertext=names,
    )
    return builder.figure()
