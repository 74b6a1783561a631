"""The panels that show how each baseline works. They stand beside the curves, as those of a GCN do."""

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    FRAMED_AXIS,
    HIDDEN_AXIS,
    FigureBuilder,
    Interval,
    PlotlyDict,
    to_json_list,
)
from gcn_core.figures.classes import class_colours, class_key_entries
from gcn_core.figures.keys import KeyEntry, add_key
from gcn_core.figures.network import NetworkPanel
from gcn_core.figures.predictions import hide_edges_under_nodes, prediction_key_entries
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.learning.run import Run
from gcn_core.lessons.common.context import position_in
from gcn_core.lessons.train.baseline_findings import ExampleWalk, SmoothedFeatures
from gcn_core.lessons.train.baseline_sentences import shares_by_kind
from gcn_core.lessons.train.live_figure import SnapshotPainter
from gcn_core.lessons.train.node_figures import (
    PANELS_LEFT,
    add_embedding,
    add_key_panel,
    add_predictions,
    embedding_key_entries,
)
from gcn_core.text.notation import format_decimal, format_percent
from gcn_core.text.translation import N_, _

#: The colours of a step back, of one that stays near, and of one away.
_STEP_COLOURS = (theme.HIGHLIGHT, "#8a5cd0", "#0f9488")
#: Nodes that are neither on the walk nor a possible next step are this faint.
_BYSTANDER_OPACITY = 0.45
_WALK_X = (PANELS_LEFT, 0.7)
_NEXT_STEP_X = (0.72, 1)
#: The pixels of the bars of the next step, and of their labels and the title beneath them.
_BARS_HEIGHT = 60
_BARS_GAP = 68
_FEATURES_X = (0.33, 0.495)
_SMOOTHED_X = (0.51, 0.675)
_PREDICTIONS_X = (0.69, 1)
#: The pixels under a matrix for the title of its axis.
_AXIS_TITLE_HEIGHT = 22
#: Values above this percentile of the smoothed features all get the strongest colour.
_STRONGEST_PERCENTILE = 98


def add_spreading_panels(builder: FigureBuilder, graph: Graph, placement: Placement) -> SnapshotPainter:
    """Add the graph with the labels that have arrived, and return what fills it in after a round."""
    unreached = KeyEntry(_("not reached"), theme.fade(theme.NODE, 0.4).fill, outline_width=0.8)
    classes = class_key_entries(graph)
    key, y = add_key_panel(builder, [classes, [unreached, *prediction_key_entries()]])
    nodes, paint = add_predictions(builder, graph, placement, (PANELS_LEFT, 1), y)
    add_key(key, [classes, [unreached, *prediction_key_entries(nodes.has_rings)]])
    return paint


def add_walk_panels(
    builder: FigureBuilder, graph: Graph, placement: Placement, walk: ExampleWalk, run: Run
) -> SnapshotPainter:
    """Add a walk, the chances of its next step and the embedding, and return what moves the embedding."""
    marks = [
        KeyEntry(_("the walk so far"), theme.INK, symbol="triangle-right"),
        KeyEntry(_("its last node"), theme.INK, outline_width=2, symbol="square-open"),
        KeyEntry(_("chance if p = q = 1"), theme.INK, outline_width=2, symbol="line-ew"),
        *embedding_key_entries(graph, run.snapshots[-1]),
    ]
    groups = [class_key_entries(graph), marks]
    key, (bottom, top) = add_key_panel(builder, groups)
    add_key(key, groups)
    network = NetworkPanel.create(builder, graph, placement, _WALK_X, (bottom, top), _("A random walk"))
    _draw_walk(network, walk)
    bars_bottom = top - builder.share_of_height(_BARS_HEIGHT)
    _add_next_step_bars(builder, walk, (bars_bottom, top))
    embedding_y = (bottom, bars_bottom - builder.share_of_height(_BARS_GAP))
    return add_embedding(builder, graph, run.snapshots, _NEXT_STEP_X, embedding_y)


def add_smoothing_panels(
    builder: FigureBuilder, graph: Graph, placement: Placement, block: SmoothedFeatures
) -> SnapshotPainter:
    """Add X, Â^K X and the graph with the predictions, and return what fills that in at a step."""
    magnitudes = abs(block.after[block.after != 0])
    strongest = float(np.percentile(magnitudes, _STRONGEST_PERCENTILE)) if len(magnitudes) else 1.0
    value = format_decimal(strongest, 2)
    scale = [
        KeyEntry("0", theme.EMPTY, outline_width=0.5, symbol="square"),
        KeyEntry(f"≥ {value}", theme.ACCENT, symbol="square"),
    ]
    if (block.before < 0).any() or (block.after < 0).any():
        scale.insert(0, KeyEntry(f"≤ −{value}", str(theme.DIVERGING[0][1]), symbol="square"))
    classes = class_key_entries(graph)
    key, (bottom, top) = add_key_panel(builder, [classes, [*scale, *prediction_key_entries()]])

    y = (bottom + builder.share_of_height(_AXIS_TITLE_HEIGHT), top)
    colours = class_colours(graph, block.nodes)
    _add_matrix(builder, block.before, colours, strongest, _FEATURES_X, y, _("Features X"))
    _add_matrix(builder, block.after, colours, strongest, _SMOOTHED_X, y, _("S, computed once"))
    nodes, paint = add_predictions(builder, graph, placement, _PREDICTIONS_X, (bottom, top))
    add_key(key, [classes, [*scale, *prediction_key_entries(nodes.has_rings)]])
    return paint


def _draw_walk(network: NetworkPanel, walk: ExampleWalk) -> None:
    """Draw the walk as arrows, and each possible next step as an edge that is as thick as it is likely."""
    network.draw_edges(faint=True)
    path = network.points[np.array([position_in(network.placement, node) for node in walk.nodes])]
    for node, kind, probability in zip(*walk.steps, strict=True):
        position = position_in(network.placement, node)
        if position is not None:
            line = {"color": _STEP_COLOURS[kind], "width": round(5 + 9 * probability, 1)}
            _draw_line(network, np.array([path[-1], network.points[position]]), line)
    _draw_line(network, path, {"color": theme.INK, "width": 2.5})

    is_move = walk.nodes[:-1] != walk.nodes[1:]
    starts, ends = path[:-1][is_move], path[1:][is_move]
    dx, dy = (ends - starts).T
    angles = to_json_list(np.degrees(np.arctan2(dx, dy)), digits=4)  # Clockwise from straight up.
    arrowhead = {"symbol": "arrow", "size": 14, "color": theme.INK, "angle": angles}
    network.draw_markers(0.35 * starts + 0.65 * ends, arrowhead)
    box = {"symbol": "square-open", "size": network.node_size + 8, "color": theme.INK, "line": {"width": 2}}
    network.draw_markers(path[-1:], box)
    hide_edges_under_nodes(network)
    is_involved = np.isin(network.placement.nodes, [*walk.nodes, *walk.steps.nodes])
    trace = network.draw_nodes(pick="node")
    opacities = np.where(is_involved, 1, _BYSTANDER_OPACITY).tolist()
    builder = network.panel.builder
    builder.update_traces({trace: {"marker": {"opacity": opacities}}})
    if not network.names_fit and "text" in builder.data[trace]:
        # Names beside the nodes would hide the walk, so only the two that its sentence mentions stay.
        is_named = np.isin(network.placement.nodes, walk.nodes[-2:])
        builder.data[trace]["text"] = np.where(is_named, builder.data[trace]["text"], "").tolist()


def _draw_line(network: NetworkPanel, points: Array, line: PlotlyDict) -> None:
    network.panel.add(x=to_json_list(points[:, 0]), y=to_json_list(points[:, 1]), mode="lines", line=line)


def _add_next_step_bars(builder: FigureBuilder, walk: ExampleWalk, y: Interval) -> None:
    xaxis = {"tickangle": 0, "range": [-0.5, 2.5], "fixedrange": True}
    yaxis = HIDDEN_AXIS | {"range": [0, 1.05]}
    panel = builder.add_panel(_NEXT_STEP_X, y, _("Chances of its next step"), xaxis, yaxis)
    shares = shares_by_kind(walk.steps)
    names = [N_("back: {share}"), N_("near: {share}"), N_("away: {share}")]
    labels = [
        "<br>".join([_(name, share=format_percent(share)), bias])
        for name, share, bias in zip(names, shares, ("× 1/p", "× 1", "× 1/q"), strict=True)
    ]
    plots.add_bars(panel, "next step", labels, shares, list(_STEP_COLOURS), width=0.5)
    panel.xaxis["automargin"] = False  # The labels have their room, in the middle of the figure.
    dash = {"symbol": "line-ew", "size": 44, "line": {"color": theme.INK, "width": 2}}
    unbiased = to_json_list(shares_by_kind(walk.unbiased_steps))
    panel.add(x=[0, 1, 2], y=unbiased, mode="markers", marker=dash, cliponaxis=False)


def _add_matrix(
    builder: FigureBuilder,
    values: Array,
    row_colours: list[str],
    strongest: float,
    x: Interval,
    y: Interval,
    title: str,
) -> None:
    """Add a block of features, with a dot in the colour of each row's class to its left."""
    n_rows, n_columns = values.shape
    xaxis = FRAMED_AXIS | plots.axis(_("Feature"), showline=False, ticks="", fixedrange=True)
    panel = builder.add_panel(x, y, title, xaxis, HIDDEN_AXIS)
    dot_x = -0.5 - 0.04 * n_columns
    panel.set_ranges((dot_x - 0.04 * n_columns, n_columns - 0.5), (n_rows - 0.5, -0.5))
    panel.add(
        "heatmap",
        name="features",
        z=to_json_list(values, digits=3),
        zmin=-strongest,
        zmax=strongest,
        colorscale=theme.DIVERGING,
        showscale=False,
        hovertemplate="%{z}<extra></extra>",
    )
    dots = {"color": row_colours, "size": 7, "symbol": "square"}
    panel.add(x=[dot_x] * n_rows, y=list(range(n_rows)), mode="markers", marker=dots)
