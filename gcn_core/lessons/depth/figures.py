"""The Depth page's figures: the embeddings layer by layer, and the curves that measure them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    Panel,
    PlotlyDict,
    TraceChanges,
    plain_text,
    to_json_list,
)
from gcn_core.figures.classes import add_class_legend, legend_height
from gcn_core.figures.conclusions import mark_conclusion
from gcn_core.figures.keys import KeyEntry
from gcn_core.figures.network import NetworkPanel, add_node_cloud
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.depth import keys
from gcn_core.lessons.depth.keys import KEY_HEIGHT
from gcn_core.text.translation import _

_FIXED_FRAME = FRAMED_AXIS | {"fixedrange": True}
#: The vertical extent of the animation's pictures. The curve stands below them.
_PICTURES_Y = (0.38, 1)
#: The pixels under a curve for its tick labels, and for those with the title of the axis.
_TICKS_HEIGHT = 24
_TITLED_TICKS_HEIGHT = 46
_CURVES_HEIGHT = 385
#: With more nodes than this, the edges are drawn faint.
_MANY_NODES = 300
#: A similarity below this is visibly negative, and needs a colour scale with two signs.
_VISIBLY_NEGATIVE = -0.05


@dataclass(frozen=True, eq=False)
class LayerPictures:
    """What is drawn of each layer."""

    graph: Graph
    placement: Placement
    #: The positions, in the placement, of the nodes that are drawn.
    sampled: Array
    #: For each layer, those nodes' embeddings in two dimensions, of shape (len(sampled), 2).
    points: Sequence[Array]
    #: For each layer, the square matrix of cosine similarities between some of those nodes.
    similarities: Sequence[Array]

    @property
    def nodes(self) -> Array:
        """The indices, in the graph, of the nodes that are drawn."""
        return self.placement.nodes[self.sampled]

    def shading(self, k: int) -> PlotlyDict:
        """Return the marker colours of layer ``k``, which show each node's first coordinate.

        All layers share one scale, whose middle is where most nodes end up.
        """
        first_coordinates = np.array([points[:, 0] for points in self.points])
        # The last two layers are used, since a bipartite graph oscillates.
        middle = float(np.median(first_coordinates[-2:]))
        spread = float(np.percentile(abs(first_coordinates - middle), 85, axis=1).max())
        rounding_error = 1e-6 * float(abs(first_coordinates).max())
        half_range = max(spread, rounding_error) or 1.0
        return {
            "color": to_json_list(first_coordinates[k], 3),
            "colorscale": theme.SHADES,
            "cmin": middle - half_range,
            "cmax": middle + half_range,
        }

    def add_cloud(
        self,
        builder: FigureBuilder,
        points: Array,
        x: tuple[float, float],
        y: tuple[float, float],
        title: str = "",
    ) -> tuple[Panel, int]:
        """Add a scatter plot of one layer's points, and return its panel and its trace's number.

        The axes hold every layer, so that a collapse is seen as a collapse.
        """
        panel = builder.add_panel(x, y, title, _FIXED_FRAME, _FIXED_FRAME, square=True)
        all_points = np.concatenate(self.points)
        # A slightly shifted copy keeps the axes from zooming in on rounding error.
        shifted = all_points + 1e-6 * abs(all_points).max()
        panel.fit_to_points(np.concatenate([all_points, shifted]), padding=14)
        return panel, add_node_cloud(panel, self.graph, self.nodes, points)


class CurvePanel(NamedTuple):
    """One measure, with a named curve for each stack. A curve has a value for each layer."""

    title: str
    curves: Mapping[str, Array]
    logarithmic: bool = True
    #: For each curve, the layer at which over-smoothing sets in, if that is to be marked.
    onsets: Sequence[int | None] = ()


class LayerCurve(NamedTuple):
    """The headline measure at each layer, and the layer at which over-smoothing sets in, if it does."""

    title: str
    values: Array
    onset: int | None


def animation_figure(pictures: LayerPictures, headline: LayerCurve, captions: Sequence[str]) -> PlotlyDict:
    """Return the graph, the embeddings and their similarities, with a frame for each layer.

    The ``headline`` curve is plotted under the pictures.
    """
    graph = pictures.graph
    builder = FigureBuilder(1, 410, (4, 8, 26, 2 + legend_height(graph, 1, titled=True)))
    network = NetworkPanel.create(
        builder, graph, pictures.placement, (0, 0.35), _PICTURES_Y, _("Graph, shaded by embedding")
    )
    network.draw_edges(faint=len(pictures.placement.nodes) > _MANY_NODES)
    shading = pictures.shading(0) | {"size": max(network.node_size, 6)}
    node_trace = network.draw_nodes(shading=shading, only=pictures.sampled)
    panel, cloud_trace = pictures.add_cloud(
        builder, pictures.points[0], (0.365, 0.665), _PICTURES_Y, _("Embeddings in 2-D")
    )
    add_class_legend(panel, graph, _("Class of each dot:"))
    heatmap_trace = _add_similarity_heatmap(builder, pictures)
    cursor_trace, curve_entries = _add_headline_curve(builder, headline, last_layer=len(pictures.points) - 1)
    cloud_entries = keys.cloud_entries(builder.data[cloud_trace])
    keys.add_key(builder, [*keys.shading_entries(), *cloud_entries, *curve_entries])

    for k, points in enumerate(pictures.points):
        x, y = (to_json_list(column, 4) for column in points.T)
        changes: TraceChanges = {
            node_trace: {"marker": {"color": x}},
            cloud_trace: {"x": x, "y": y},
            heatmap_trace: {"z": pictures.similarities[k].round(2).tolist()},
            cursor_trace: {"x": [k], "y": to_json_list([headline.values[k]])},
        }
        # Most of the change comes early, so those layers are given longer.
        seconds = round(0.07 + 1.1 / (1 + 0.35 * k) ** 1.2, 2)
        builder.add_frame(_("Layer {k}", k=k), changes, seconds, captions[k], passing=k > 2)
    return builder.figure()


def _add_similarity_heatmap(builder: FigureBuilder, pictures: LayerPictures) -> int:
    """Add an empty heatmap with its colour bar, and return the number of the trace that the frames fill."""
    n_compared = len(pictures.similarities[0])
    if n_compared == pictures.graph.n_nodes:
        title = _("Cosine similarity")
    else:
        title = _("Cosine similarity of {n} nodes", n=n_compared)
    top_down = HIDDEN_AXIS | {"autorange": "reversed"}
    panel = builder.add_panel((0.68, 0.97), _PICTURES_Y, title, HIDDEN_AXIS, top_down, square=True)

    is_signed = any((matrix < _VISIBLY_NEGATIVE).any() for matrix in pictures.similarities)
    lowest = -1 if is_signed else 0
    scale = {
        "zmin": lowest,
        "zmax": 1,
        "showscale": False,
        "colorscale": theme.DIVERGING if is_signed else theme.SEQUENTIAL,
    }
    trace = panel.add("heatmap", name="similarity", z=[], hovertemplate="%{z:.2f}<extra></extra>", **scale)

    # Plotly's own colour bar is a gradient, which a PDF loses.
    ticks = {
        "side": "right",
        "tickvals": [-1, 0, 1],
        "showline": False,
        "showgrid": False,
        "fixedrange": True,
    }
    shades = np.linspace(lowest, 1, 41)
    bar = builder.add_panel((0.974, 0.984), _PICTURES_Y, xaxis=HIDDEN_AXIS, yaxis=ticks)
    bar.add("heatmap", z=to_json_list(shades[:, None]), y0=shades[0], dy=shades[1] - shades[0], **scale)
    return trace


def _add_headline_curve(
    builder: FigureBuilder, headline: LayerCurve, last_layer: int
) -> tuple[int, list[KeyEntry]]:
    """Add the curve under the pictures. Return the trace that marks the current layer, and the marks' key."""
    values = headline.values
    xaxis = {
        "range": [-0.01 * last_layer - 0.05, 1.01 * last_layer + 0.05],
        "dtick": max(1, last_layer // 8),
        "labelalias": {"0": _("layer 0")},
    }
    # The panel is too low for a title of more than one word a line.
    yaxis = plots.axis(headline.title.replace(" ", "<br>"), logarithmic=True)
    y = (builder.share_of_height(KEY_HEIGHT + _TICKS_HEIGHT), _PICTURES_Y[0] - 0.04)
    panel = builder.add_panel((0.095, 1), y, xaxis=xaxis, yaxis=yaxis)
    first_trace = len(builder.data)
    plots.add_layer_curves(panel, {"energy": values}, [theme.ACCENT], logarithmic=True, named=False)

    # A logarithmic axis has no place for 0, so a curve that ends early is explained in words.
    positive_layers = np.flatnonzero(values > 0)
    zero_from = int(positive_layers[-1]) + 1 if len(positive_layers) else 0
    if zero_from <= last_layer / 2:
        middle = 10 ** np.mean(panel.yaxis["range"])
        note = _("0 from layer {k} on, to within rounding", k=zero_from)
        panel.add_text([0.75 * last_layer], [middle], [note], colour=theme.MUTED)

    onset_entries = _mark_onsets(panel, _onset_points([values], [headline.onset]))
    mark_conclusion(builder.layout, range(first_trace, len(builder.data)), axes=[f"yaxis{panel.number}"])
    marker = {"size": 13, "color": theme.HIGHLIGHT}
    cursor_trace = panel.add(x=[0], y=[None], mode="markers", marker=marker, cliponaxis=False)
    return cursor_trace, [KeyEntry(_("Layer shown"), theme.HIGHLIGHT), *onset_entries]


def _onset_points(curves: Iterable[Array], onsets: Sequence[int | None]) -> list[tuple[int, float]]:
    """Return the point of each curve at which over-smoothing sets in, if a logarithmic axis can show it."""
    pairs = zip(curves, onsets, strict=False)
    return [(onset, values[onset]) for values, onset in pairs if onset is not None and values[onset] > 0]


def _mark_onsets(panel: Panel, points: Sequence[tuple[int, float]]) -> list[KeyEntry]:
    """Draw a diamond at each point, and return their key, which is empty if there are none."""
    if not points:
        return []
    entry = keys.onset_entry()
    outline = {"color": theme.INK, "width": entry.outline_width}
    marker = {"size": 10, "symbol": entry.symbol, "color": entry.colour, "line": outline}
    layers, values = zip(*points, strict=True)
    trace = panel.add(x=list(layers), y=to_json_list(values), mode="markers", marker=marker, cliponaxis=False)
    mark_conclusion(panel.builder.layout, [trace])
    return [entry]


def strip_figure(pictures: LayerPictures, layers: Sequence[int]) -> PlotlyDict:
    """Return these layers side by side, each as the shaded graph above its embeddings."""
    builder = FigureBuilder(1, 430, (8, 8, 30, 2 + legend_height(pictures.graph, 1, titled=True)))
    clouds_y = (builder.share_of_height(KEY_HEIGHT + 6), 0.53)
    for column, k in enumerate(layers):
        x = ((column + 0.03) / len(layers), (column + 0.97) / len(layers))
        title = _("Layer {k}", k=k)
        network = NetworkPanel.create(builder, pictures.graph, pictures.placement, x, (0.55, 1), title)
        network.draw_edges(faint=True)
        network.draw_nodes(shading=pictures.shading(k), only=pictures.sampled)
        panel, cloud_trace = pictures.add_cloud(builder, pictures.points[k], x, clouds_y)
        builder.data[cloud_trace]["marker"]["size"] *= 0.7
        builder.data[cloud_trace]["name"] = title
    add_class_legend(panel, pictures.graph, _("Class of each dot:"))
    keys.add_key(builder, [*keys.shading_entries(), *keys.cloud_entries(builder.data[cloud_trace])])
    return builder.figure()


def limit_figure(pictures: LayerPictures, share: float) -> PlotlyDict:
    """Return the last layer's embeddings above their predicted limit, which is the last of the pictures."""
    builder = FigureBuilder(share, _CURVES_HEIGHT, (8, 8, 30, 2))
    *layers, limit = pictures.points
    pictures.add_cloud(builder, layers[-1], (0, 1), (0.58, 1), _("Layer {k}", k=len(layers) - 1))
    y = (builder.share_of_height(KEY_HEIGHT + 4), 0.49)
    _panel, cloud_trace = pictures.add_cloud(builder, limit, (0, 1), y, _("Predicted limit"))
    mark_conclusion(builder.layout, [cloud_trace])
    keys.add_key(builder, keys.cloud_entries(builder.data[cloud_trace]))
    return builder.figure()


def curves_figure(panels: Sequence[CurvePanel], colours: Sequence[str], share: float = 1) -> PlotlyDict:
    """Return measures against the layer, side by side. Each curve has its name at its right end."""
    left_margin = 58
    longest_name = max(len(plain_text(name)) for name in panels[0].curves)
    name_width = 14 + 8 * longest_name
    builder = FigureBuilder(share, _CURVES_HEIGHT, (left_margin, name_width, 30, 2))
    onset_points = [_onset_points(measure.curves.values(), measure.onsets) for measure in panels]
    key_height = KEY_HEIGHT if any(onset_points) else 0
    y = (builder.share_of_height(key_height + _TITLED_TICKS_HEIGHT), 1)
    gap = (name_width + 64) / (builder.width - name_width - left_margin)
    pitch = (1 + gap) / len(panels)
    longest_curve = max(len(values) for measure in panels for values in measure.curves.values())
    last_layer = max(longest_curve - 1, 1)
    ticks_per_panel = 8 // len(panels)

    key_entries = []
    for column, (title, curves, logarithmic, _onsets) in enumerate(panels):
        xaxis = plots.axis(_("Layer"), range=[0, last_layer], dtick=max(1, last_layer // ticks_per_panel))
        yaxis = {"type": "log"} if logarithmic else {}
        x = (column * pitch, min(1, (column + 1) * pitch - gap))
        panel = builder.add_panel(x, y, title, xaxis=xaxis, yaxis=yaxis)
        _add_outcome_curves(panel, curves, colours, logarithmic)
        key_entries += _mark_onsets(panel, onset_points[column])
        if not any(np.isfinite(values).any() for values in curves.values()):
            height = 1 if logarithmic else 0.5
            panel.add_text([last_layer / 2], [height], [_("0 or undefined throughout")], colour=theme.MUTED)
    keys.add_key(builder, key_entries)
    return builder.figure()


def _add_outcome_curves(
    panel: Panel, curves: Mapping[str, Array], colours: Sequence[str], logarithmic: bool
) -> None:
    """Add curves over all layers, marked so that a question can hold back them and their ordered names."""
    builder = panel.builder
    first_trace = len(builder.data)
    first_name = len(builder.layout["annotations"])
    plots.add_layer_curves(panel, curves, colours, logarithmic)
    traces = range(first_trace, len(builder.data))
    names = range(first_name, len(builder.layout["annotations"]))
    mark_conclusion(builder.layout, traces, names, [f"yaxis{panel.number}"], kind="outcome")
