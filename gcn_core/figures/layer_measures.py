"""The pictures of a model's layers: their embeddings, and curves of what was measured of them."""

from collections.abc import Mapping, Sequence

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import FRAMED_AXIS, FigureBuilder, PlotlyDict, escape_label
from gcn_core.figures.classes import add_class_legend, legend_height
from gcn_core.figures.network import add_node_cloud
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.projection import aligned_pca
from gcn_core.learning.diagnosis.evidence import LayerMeasures
from gcn_core.maths.measures import unit_rows
from gcn_core.text.notation import shorten_all

MAX_DRAWN_LAYERS = 5
MAX_DRAWN_NODES = 600
#: An axis has room for the names of so many layers.
_MAX_TICKS = 3


def embeddings_figure(layers: Sequence[LayerMeasures], graph: Graph, nodes: Array) -> PlotlyDict:
    """Draw the directions of some nodes' rows in a few layers. On their one scale, a collapse is a dot."""
    builder = FigureBuilder(1, 250 + legend_height(graph, 1), (4, 4, 28, 8 + legend_height(graph, 1)))
    names = shorten_all([layer.name for layer in layers], 18)
    all_points: list[Array] = []
    for layer in layers:
        rows = layer.output[nodes].astype(float)
        all_points.append(aligned_pca(unit_rows(rows), all_points[-1] if all_points else None))
    width = 1 / max(len(layers), 3)
    left = (1 - width * len(layers)) / 2
    for k, (name, points) in enumerate(zip(names, all_points, strict=True)):
        x = (left + k * width + 0.005, left + (k + 1) * width - 0.005)
        panel = builder.add_panel(x, (0, 1), escape_label(name), FRAMED_AXIS, FRAMED_AXIS, square=True)
        panel.fit_to_points(np.concatenate([*all_points, [[-0.1, -0.1], [0.1, 0.1]]]), padding=10)
        add_node_cloud(panel, graph, nodes, points)
    add_class_legend(panel, graph)
    return builder.figure()


def curves_figure(
    title: str, names: Sequence[str], curves: Mapping[str, Sequence[float | None]]
) -> PlotlyDict:
    """Draw some measures on a logarithmic axis, with a point for each of the layers of these names."""
    builder = FigureBuilder(1 / 3, 300, (62, 30, 30, 76))
    numbers = list(range(1, len(names) + 1))
    ticks = np.unique(np.linspace(0, len(names) - 1, _MAX_TICKS).round().astype(int))
    tick_names = [escape_label(name) for name in shorten_all([names[k] for k in ticks], 9)]
    xaxis = plots.axis(
        "", range=[0.5, len(names) + 0.5], tickvals=(ticks + 1).tolist(), ticktext=tick_names, tickangle=0
    )
    panel = builder.add_panel(title=title, xaxis=xaxis, yaxis=plots.axis("", logarithmic=True))
    drawn = []
    for (name, values), colour, dash in zip(
        curves.items(), theme.RUN_COLOURS, ("solid", "dash"), strict=False
    ):
        y = np.array(values, dtype=float)
        drawn.append(np.where(y > 0, y, np.nan))
        hover: PlotlyDict = {"text": list(map(escape_label, names)), "hovertemplate": "%{text}: %{y:.3~g}"}
        plots.add_curve(panel, name, numbers, drawn[-1], colour, dash, mode="lines+markers", **hover)
    plots.set_log_range(panel, drawn)
    builder.show_legend()
    return builder.figure()
