"""Embeddings layer by layer: as an animation, as a strip for slides, and beside their limit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    Panel,
    PlotlyDict,
    plain_text,
    to_json_list,
)
from gcn_core.figures.network import NetworkPanel, add_class_legend, add_node_cloud, legend_height
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.text.translation import _

_FRAMED = FRAMED_AXIS | {"fixedrange": True}


@dataclass(frozen=True, eq=False)
class LayerPictures:
    """What is drawn of each layer. ``sampled`` are positions in the placement."""

    graph: Graph
    placement: Placement
    sampled: Array
    points: Sequence[Array]
    similarities: Sequence[Array]

    @property
    def nodes(self) -> Array:
        return self.placement.nodes[self.sampled]

    def shading(self, k: int) -> PlotlyDict:
        """By the first coordinate, on one scale for all layers, whose middle is where most nodes end."""
        firsts = np.array([points[:, 0] for points in self.points])
        middle = float(np.median(firsts[-2:]))  # two layers, since a bipartite graph swings
        reach = float(np.percentile(abs(firsts - middle), 85, axis=1).max())
        reach = max(reach, 1e-6 * float(abs(firsts).max())) or 1.0
        return {
            "color": to_json_list(firsts[k], 3),
            "colorscale": theme.SHADES,
            "cmin": middle - reach,
            "cmax": middle + reach,
        }

    def cloud(
        self,
        builder: FigureBuilder,
        points: Array,
        x: tuple[float, float],
        y: tuple[float, float],
        title: str,
    ) -> tuple[Panel, int]:
        """On axes that hold every layer, so that collapse is seen as collapse."""
        panel = builder.add_panel(x, y, title, _FRAMED, _FRAMED, square=True)
        every = np.concatenate(self.points)
        panel.fit_to_points(np.concatenate([every, every + 1e-6 * abs(every).max()]), 14)
        return panel, add_node_cloud(panel, self.graph, self.nodes, points)


def animation_figure(
    pictures: LayerPictures, energy: Array, captions: Sequence[str], axis_title: str
) -> PlotlyDict:
    """`energy` is the headline measure by layer, which is drawn under the pictures."""
    builder = FigureBuilder(1, 430, (4, 8, 28, 36 + legend_height(pictures.graph, 1, titled=True)))
    top, graph = (0.28, 1), pictures.graph
    network = NetworkPanel.create(
        builder, graph, pictures.placement, (0, 0.35), top, _("Graph, shaded by embedding")
    )
    network.draw_edges(faint=len(pictures.placement.nodes) > 300)
    shading = pictures.shading(0) | {"size": max(network.node_size, 6)}
    shaded = network.draw_nodes(shading=shading, only=pictures.sampled)
    panel, cloud = pictures.cloud(builder, pictures.points[0], (0.365, 0.665), top, _("Embeddings in 2-D"))
    add_class_legend(panel, graph, _("Dots, by class:"))

    signed = any((each < -0.05).any() for each in pictures.similarities)
    compared = len(pictures.similarities[0])
    title = (
        _("Cosine similarity")
        if compared == graph.n_nodes
        else _("Cosine similarity of {n} nodes", n=compared)
    )
    similar = builder.add_panel(
        (0.68, 0.97), top, title, HIDDEN_AXIS, HIDDEN_AXIS | {"autorange": "reversed"}, square=True
    )
    scale = {
        "zmin": -int(signed),
        "zmax": 1,
        "showscale": False,
        "colorscale": theme.DIVERGING if signed else theme.SEQUENTIAL,
    }
    heat = similar.add("heatmap", name="similarity", z=[], hovertemplate="%{z:.2f}<extra></extra>", **scale)
    # Plotly's own colour bar is a gradient, which a PDF loses.
    ticks = {
        "side": "right",
        "tickvals": [-1, 0, 1],
        "showline": False,
        "showgrid": False,
        "fixedrange": True,
    }
    shades = np.linspace(-int(signed), 1, 41)
    bar = builder.add_panel((0.974, 0.984), top, xaxis=HIDDEN_AXIS, yaxis=ticks)
    bar.add("heatmap", z=to_json_list(shades[:, None]), y0=shades[0], dy=shades[1] - shades[0], **scale)

    last = len(pictures.points) - 1
    xaxis = {
        "range": [-0.01 * last - 0.05, 1.01 * last + 0.05],
        "dtick": max(1, last // 8),
        "labelalias": {"0": _("layer 0")},
    }
    strip = builder.add_panel((0.075, 1), (0, 0.23), xaxis=xaxis, yaxis=plots.axis(axis_title, True))
    plots.add_layer_curves(strip, {"energy": energy}, [theme.ACCENT], True, named=False)
    shown = np.flatnonzero(energy > 0)
    gone = int(shown[-1]) + 1 if len(shown) else 0
    if gone <= last / 2:  # a logarithmic axis has no place for 0
        middle = 10 ** np.mean(builder.layout[f"yaxis{strip.number}"]["range"])
        strip.add_text(
            [0.75 * last],
            [middle],
            [_("0 from layer {k} on, to within rounding", k=gone)],
            colour=theme.MUTED,
        )
    dot = strip.add(
        x=[0], y=[None], mode="markers", marker={"size": 13, "color": theme.HIGHLIGHT}, cliponaxis=False
    )
    for k, points in enumerate(pictures.points):
        x, y = (to_json_list(column, 4) for column in points.T)
        changes: dict[int, PlotlyDict] = {
            shaded: {"marker": {"color": x}},
            cloud: {"x": x, "y": y},
            heat: {"z": pictures.similarities[k].round(2).tolist()},
            dot: {"x": [k], "y": to_json_list([energy[k]])},
        }
        # Most of the change comes early, so those layers are given longer.
        seconds = round(0.07 + 1.1 / (1 + 0.35 * k) ** 1.2, 2)
        builder.add_frame(_("Layer {k}", k=k), changes, seconds, captions[k], passing=k > 2)
    return builder.figure()


def strip_figure(pictures: LayerPictures, layers: Sequence[int]) -> PlotlyDict:
    builder = FigureBuilder(1, 440, (8, 8, 30, 10 + legend_height(pictures.graph, 1, titled=True)))
    for column, k in enumerate(layers):
        x = ((column + 0.03) / len(layers), (column + 0.97) / len(layers))
        network = NetworkPanel.create(
            builder, pictures.graph, pictures.placement, x, (0.52, 1), _("Layer {k}", k=k)
        )
        network.draw_edges(faint=True)
        network.draw_nodes(shading=pictures.shading(k), only=pictures.sampled)
        panel, cloud = pictures.cloud(builder, pictures.points[k], x, (0, 0.5), "")
        builder.data[cloud]["marker"]["size"] *= 0.7
        builder.data[cloud]["name"] = _("Layer {k}", k=k)
    add_class_legend(panel, pictures.graph, _("Dots, by class:"))
    return builder.figure()


def limit_figure(pictures: LayerPictures, share: float) -> PlotlyDict:
    """The last of the pictures is the limit."""
    builder, (*layers, limit) = FigureBuilder(share, 400, (8, 8, 30, 8)), pictures.points
    pictures.cloud(builder, layers[-1], (0, 1), (0.55, 1), _("Layer {k}", k=len(layers) - 1))
    pictures.cloud(builder, limit, (0, 1), (0, 0.45), _("Predicted limit"))
    return builder.figure()


def curves_figure(
    panels: Sequence[tuple[str, bool, Mapping[str, Array]]], colours: Sequence[str], share: float = 1
) -> PlotlyDict:
    """Measures side by side, each a title, whether it is logarithmic, and its curves."""
    names = 14 + 8 * max(map(len, map(plain_text, panels[0][2])))
    builder = FigureBuilder(share, 400, (58, names, 30, 48))
    gap = (names + 64) / (builder.width - names - 58)
    wide = (1 + gap) / len(panels)
    last = max(max(len(values) for *_rest, curves in panels for values in curves.values()) - 1, 1)
    for column, (title, logarithmic, curves) in enumerate(panels):
        xaxis = plots.axis(_("Layer"), range=[0, last], dtick=max(1, last // (8 // len(panels))))
        x = (column * wide, min(1, (column + 1) * wide - gap))
        panel = builder.add_panel(x, title=title, xaxis=xaxis, yaxis={"type": "log"} if logarithmic else {})
        plots.add_layer_curves(panel, curves, colours, logarithmic)
        if not any(np.isfinite(values).any() for values in curves.values()):
            panel.add_text(
                [last / 2], [1 if logarithmic else 0.5], [_("0 or undefined throughout")], colour=theme.MUTED
            )
    return builder.figure()
