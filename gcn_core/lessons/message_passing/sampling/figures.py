"""The figures of growing neighbourhoods, of a sampled tree, and of the spread of its estimate."""

from collections.abc import Sequence

import numpy as np

from gcn_core.figures import theme
from gcn_core.figures.builder import HIDDEN_AXIS, FigureBuilder, Panel, PlotlyDict, to_json_list
from gcn_core.figures.plots import add_bars, add_curve, axis
from gcn_core.graphs.graph import Array, Graph
from gcn_core.lessons.message_passing.figures import HEIGHT
from gcn_core.lessons.message_passing.sampling.findings import Estimates, Growth, SampledTree
from gcn_core.lessons.message_passing.sampling.sentences import format_mean
from gcn_core.lessons.message_passing.tree import (
    MAX_LEAVES,
    NODE_SIZE,
    Branch,
    ComputationTree,
    draw_branches,
    draw_connections,
    horizontal_positions,
)
from gcn_core.text.notation import format_decimal
from gcn_core.text.translation import _, pgettext

_TREE_SHARE = 0.6
#: The legend stands below the axis's title.
_MARGIN_WITH_LEGEND = (62, 14, 30, 76)
_REPEAT_COLOUR = "#f5d27a"
_LEFT_OUT_COLOUR = "#b5b5b5"
#: However crowded a level of the tree is, its nodes have this diameter in pixels.
_MIN_NODE_SIZE = 4
_MIN_SIZE_WITH_OUTLINE = 13
_MIN_FONT_SIZE = 12
_N_BINS = 31
_ESTIMATE_COLOUR = "#8a5cd0"


def growth_figure(growth: Growth, bounds: Sequence[int]) -> PlotlyDict:
    """Draw the mean size of a neighbourhood at each number of hops, beside the bound of a sample."""
    builder = FigureBuilder(height=HEIGHT, margin=_MARGIN_WITH_LEGEND)
    yaxis = axis(_("Nodes (log scale)"), logarithmic=True, dtick=1, tickformat=",")
    panel = builder.add_panel(xaxis=axis(_("Hops, one for each layer")), yaxis=yaxis)
    hops = [str(hop) for hop in range(1, len(bounds) + 1)]
    bounds = [min(bound, growth.n_nodes) for bound in bounds]
    means = [format_mean(mean, growth.is_exact) for mean in growth.means]
    series = [
        (_("With all neighbours (mean)"), growth.means, theme.ACCENT, means),
        (_("With sampling (at most)"), bounds, _ESTIMATE_COLOUR, [f"{bound:,}" for bound in bounds]),
    ]
    for name, values, colour, texts in series:
        number = add_bars(panel, name, hops, values, colour, texts, showlegend=True)
        builder.update_traces({number: {"textfont": {"size": 16}}})
    ends = (-0.5, len(hops) - 0.5)
    whole = _("The whole graph: {n:,}", n=growth.n_nodes)
    add_curve(panel, whole, ends, [growth.n_nodes] * 2, theme.MUTED, dash="dash", width=1.5)
    decades = float(np.log10(max(growth.n_nodes, *bounds)))
    panel.set_ranges(ends, (-0.15, 1.1 * decades + 0.05))
    builder.show_legend()
    return builder.figure()


def drawn_tree(graph: Graph, sampled: SampledTree) -> ComputationTree:
    """Return the tree to draw. Where there is room, it has stand-ins for the neighbours that are left out."""
    branches = list(sampled.branches)
    stand_ins = [
        Branch(-count, branches[number].level + 1, parent=number)
        for number, count in sampled.left_out.items()
    ]
    _xs, n_leaves = horizontal_positions(branches + stand_ins)
    if n_leaves <= MAX_LEAVES:
        branches += stand_ins
    return ComputationTree(graph, sampled.hops, branches)


def sampled_tree_figure(tree: ComputationTree, repeats: frozenset[int]) -> PlotlyDict:
    """Draw every sampled node, with the root at the top. ``repeats`` is as in `SampledTree`."""
    xs, n_leaves = horizontal_positions(tree.branches)
    nodes, levels, _parents = np.array(tree.branches).T
    hops = list(range(1, tree.depth + 1))
    yaxis = {
        "showline": False,
        "fixedrange": True,
        "tickvals": hops,
        "ticktext": [_("Hop {hop}", hop=hop) for hop in hops],
    }
    builder = FigureBuilder(_TREE_SHARE, HEIGHT, margin=(56, 8, 30, 30))
    panel = builder.add_panel(title=_("Sampled computation tree"), xaxis=HIDDEN_AXIS, yaxis=yaxis)
    padding = max(0.7, 0.025 * n_leaves)
    panel.set_ranges((1 - padding, n_leaves + padding), (tree.depth + 0.25, -0.25))
    draw_connections(panel, tree, xs, width=1.3 if n_leaves <= MAX_LEAVES else 0.6)

    colours = np.where(nodes >= 0, theme.NODE, _LEFT_OUT_COLOUR)
    colours[list(repeats)] = _REPEAT_COLOUR
    pixels = xs * panel.width / (n_leaves - 1 + 2 * padding)
    sizes = _node_sizes(pixels, levels)
    number = draw_branches(panel, tree, xs, sizes, colours.tolist(), _MIN_FONT_SIZE)
    # A full outline would hide the colour of a small node.
    outlines = np.where(sizes < _MIN_SIZE_WITH_OUTLINE, 0.3, 0.8).tolist()
    builder.update_traces({number: {"marker": {"line": {"width": outlines}}}})
    meanings = {
        theme.NODE: _("Sampled"),
        _REPEAT_COLOUR: _("Already in the sample"),
        _LEFT_OUT_COLOUR: _("+k: not sampled"),
    }
    for colour, meaning in meanings.items():
        if colour in colours:
            marker = {"size": 12, "color": colour, "line": {"color": theme.INK, "width": 0.8}}
            panel.add(name=meaning, x=[None], y=[None], mode="markers", marker=marker, showlegend=True)
    builder.show_legend()
    return builder.figure()


def _node_sizes(pixels: Array, levels: Array) -> Array:
    """Return each node's diameter, which is the largest at which the nodes of its level stay apart."""
    sizes = np.zeros(len(levels))
    for level in np.unique(levels):
        gaps = np.diff(np.sort(pixels[levels == level]))
        sizes[levels == level] = np.clip(0.95 * gaps.min(initial=np.inf), _MIN_NODE_SIZE, NODE_SIZE)
    return sizes


def estimates_figure(estimates: Estimates) -> PlotlyDict:
    """Draw a histogram of the estimates, with lines at the exact value and at the estimate on view."""
    builder = FigureBuilder(1 - _TREE_SHARE, HEIGHT, _MARGIN_WITH_LEGEND)
    panel = builder.add_panel(
        title=_("Estimates of many draws"),
        xaxis=axis(_("Estimated aggregate"), showgrid=False),
        yaxis=axis(pgettext("how many", "Draws")),
    )
    top = 1.08 * _add_histogram(panel, estimates)
    add_curve(panel, _("Exact"), [estimates.exact] * 2, [0, top], theme.INK, hovertemplate="%{x:.4~g}")
    on_view = [estimates.on_view] * 2
    add_curve(panel, _("This draw"), on_view, [0, top], _ESTIMATE_COLOUR, "dash", hovertemplate="%{x:.4~g}")
    panel.yaxis["range"] = [0, top]
    builder.show_legend()
    return builder.figure()


def _add_histogram(panel: Panel, estimates: Estimates) -> int:
    """Add the bars, and return the height of the tallest. The bins do not depend on the sample on view."""
    if estimates.vary:
        low = estimates.values.min()
        width = np.ptp(estimates.values) / (_N_BINS - 1) or np.ptp(estimates.values)
        bins, counts = np.unique(((estimates.values - low) / width).round(), return_counts=True)
        centres = low + width * bins
    else:
        width = abs(estimates.mean) / _N_BINS or 1.0
        centres = np.array([estimates.mean])
        counts = np.array([len(estimates.values)])
        panel.xaxis.update(tickvals=[estimates.mean], ticktext=[format_decimal(estimates.mean)])
    marked = np.array([*centres, estimates.exact, estimates.on_view])
    padding = width if estimates.vary else _N_BINS / 2 * width
    panel.xaxis["range"] = [float(marked.min() - padding), float(marked.max() + padding)]
    panel.add(
        "bar",
        name="draws",
        x=to_json_list(centres, digits=12),
        y=counts.tolist(),
        width=0.9 * float(width),
        marker={"color": theme.EDGE},
        hovertemplate="%{x:.4~g}: %{y}<extra></extra>",
    )
    return int(counts.max())
