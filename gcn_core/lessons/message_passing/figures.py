"""Message passing: one node's layer worked through, its receptive field, and its computation tree."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from gcn_core.figures import theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    PlotlyDict,
    escape_label,
    plain_text,
    to_json_list,
)
from gcn_core.figures.network import NetworkPanel, class_colours
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.message_passing.worksheet import Worksheet
from gcn_core.text.notation import shorten, width_in_ems
from gcn_core.text.translation import N_, _, ngettext

STAGES = (N_("Start"), N_("Message"), N_("Aggregate"), N_("Update"))
_MOST_LEAVES = 32


def steps_figure(
    graph: Graph,
    placement: Placement,
    node: int,
    senders: Array,
    weights: Array,
    work: Worksheet,
    captions: Sequence[str],
    values: Array,
    share: float,
) -> PlotlyDict:
    """Messages travel along the edges while the worksheet fills in. Nodes are positions in the placement."""
    builder = FigureBuilder(share, 380)
    network = NetworkPanel.create(builder, graph, placement, (0, 0.4), values=True, about=node)
    network.draw_edges(faint=True)
    network.highlight_incoming(node, senders, np.maximum(weights, 1e-9))
    start, end = network.points[senders], network.points[node]
    marker = {
        "symbol": "square",
        "size": 13,
        "color": "#f2b134",
        "line": {"color": theme.INK, "width": 1},
        "opacity": 0,
    }
    tokens = network.panel.add(x=[], y=[], mode="markers", marker=marker)
    network.draw_nodes(node, pick="node")  # over the messages, which go into it
    network.values(values)

    board = builder.add_panel((0.42, 1), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    n = len(work.columns[0].texts)
    rows = max(n + 2.2 + len(work.update), 9)
    board.set_ranges((0, 1), (rows - 0.3, -0.7))
    # Each column is as wide as its longest text, and the type as large as then fits.
    widths = np.array([max(map(width_in_ems, [plain_text(c.title), *c.texts])) + 1 for c in work.columns])
    longest = max(width_in_ems(plain_text(line)) + 1 for line in (work.aggregate, *work.update))
    size = min(17 if n <= 5 else 15, board.pixels[0] / max(widths.sum(), longest))
    xs = (widths.cumsum() - widths) / widths.sum()
    board.add_text(xs, np.zeros(len(xs)), [f"<b>{c.title}</b>" for c in work.columns], size, "middle right")
    board.add(
        x=[0, 1, None, 0, 1],
        y=[0.5, 0.5, None, n + 0.6, n + 0.6],
        mode="lines",
        line={"color": theme.EDGE, "width": 1},
    )
    #: Each piece of text with the stage at which it appears.
    pieces = [
        (
            c.stage,
            board.add_text(
                np.full(len(c.texts), x),
                np.arange(len(c.texts)) + 1,
                list(map(escape_label, c.texts)),
                size,
                "middle right",
            ),
        )
        for c, x in zip(work.columns, xs, strict=True)
    ]
    pieces.append((2, board.add_text([0], [n + 1.3], [work.aggregate], size, "middle right", theme.ACCENT)))
    places = n + 2.4 + np.arange(len(work.update))
    pieces.append(
        (
            3,
            board.add_text(
                np.zeros(len(places)), places, list(work.update), size, "middle right", theme.HIGHLIGHT
            ),
        )
    )

    for stage, (name, way) in enumerate(zip(STAGES, (0, 0.35, 0.7, 1), strict=True)):
        x, y = (start + way * (end - start)).T
        changes: dict[int, PlotlyDict] = {
            tokens: {"x": to_json_list(x), "y": to_json_list(y), "marker": {"opacity": int(stage in (1, 2))}}
        }
        changes |= {trace: {"opacity": int(stage >= first)} for first, trace in pieces}
        builder.add_frame(_(name), changes, 1.4, captions[stage])
    return builder.figure()


def reach_figure(
    graph: Graph, placement: Placement, node: int, shares: Sequence[Array], captions: Sequence[str]
) -> PlotlyDict:
    """Each node shaded by its share in the chosen node's value, layer by layer."""
    builder = FigureBuilder(0.46, 380, (8, 8, 30, 8))
    network = NetworkPanel.create(builder, graph, placement, title=_("Receptive field"), about=node)
    network.draw_edges()
    scale = [[0, "#f4f6fa"], [0.001, "#fde7c4"], [1, "#ee7d11"]]
    shaded = network.draw_nodes(node, "node", {"color": [], "colorscale": scale, "cmin": 0, "cmax": 1})
    for hop, (share, caption) in enumerate(zip(shares, captions, strict=True)):
        shown = share[placement.nodes]
        shades = np.where(shown > 0, np.maximum(shown / (share.max() or 1), 0.002), 0)
        hover = [
            f"{escape_label(name)}: {value:.3g}" for name, value in zip(network.names, shown, strict=True)
        ]
        name = ngettext("{n} layer", "{n} layers", hop)
        builder.add_frame(
            name, {shaded: {"marker": {"color": to_json_list(shades, 3)}, "hovertext": hover}}, 1.1, caption
        )
    return builder.figure()


def tree_figure(
    graph: Graph, adjacency: sp.csr_array, root: int, depth: int
) -> tuple[PlotlyDict, Table, bool]:
    """What a node's value is computed from, unfolded; its branches; and whether some were left out."""

    def unfold(most: int) -> list[tuple[int, int, int]]:
        """Each branch as its node, level and parent. −k stands for k nodes that are left out."""
        branches = [(root, 0, -1)]
        for number, (node, level, _parent) in enumerate(branches):
            if level < depth and node >= 0:
                senders = adjacency.indices[adjacency.indptr[node] : adjacency.indptr[node + 1]].tolist()
                shown = senders if len(senders) <= most else [*senders[: most - 1], most - 1 - len(senders)]
                branches += [(sender, level + 1, number) for sender in shown]
        return branches

    for most in (12, 8, 6, 5, 4, 3, 2):
        branches = unfold(most)
        if sum(level == depth for _node, level, _parent in branches) <= _MOST_LEAVES:
            break
    children: dict[int, list[int]] = {}
    for number, (*_rest, parent) in enumerate(branches):
        children.setdefault(parent, []).append(number)
    xs, leaves = np.zeros(len(branches)), 0

    def spread(number: int) -> None:
        nonlocal leaves
        for child in children.get(number, []):
            spread(child)
        xs[number] = xs[children[number]].mean() if number in children else (leaves := leaves + 1)

    spread(0)
    nodes, levels, parents = np.array(branches).T
    builder = FigureBuilder(0.54, 380, (46, 8, 30, 8))
    ticks = {
        "tickvals": list(range(depth + 1)),
        "ticktext": [f"H<sup>({k})</sup>" for k in range(depth, -1, -1)],
    }
    yaxis = {"showline": False, "fixedrange": True, "tickfont": {"size": 15}} | ticks
    panel = builder.add_panel(title=_("Computation tree"), xaxis=HIDDEN_AXIS, yaxis=yaxis)
    panel.set_ranges((0.3, leaves + 0.7), (depth + 0.3, -0.3))
    x, y = (
        np.column_stack([v[1:], v[parents[1:]], np.full(len(v) - 1, np.nan)]).ravel() for v in (xs, levels)
    )
    panel.add(x=to_json_list(x), y=to_json_list(y), mode="lines", line={"color": theme.EDGE, "width": 1.3})
    colours = [
        own if node >= 0 else "#e6e6e6"
        for own, node in zip(class_colours(graph, nodes.clip(0)), nodes, strict=True)
    ]
    names = [graph.ids[node] if node >= 0 else f"+{-node}" for node in nodes]
    sizes = np.where(
        levels == depth, min(34, 0.95 * panel.pixels[0] / (leaves + 0.4)), 34 if leaves < 16 else 26
    )
    panel.add(
        name="tree",
        x=to_json_list(xs),
        y=levels.tolist(),
        mode="markers+text",
        hoverinfo="text",
        hovertext=list(map(escape_label, names)),
        marker={
            "size": to_json_list(sizes),
            "color": colours,
            "opacity": 1,
            "line": {"color": theme.INK, "width": 0.8},
        },
        text=[
            escape_label(shorten(name, 4 if name.isascii() else 6, names))
            if len(name) <= 2 or size > 22
            else ""
            for name, size in zip(names, sizes, strict=True)
        ],
        textfont={
            "size": to_json_list(
                np.clip(sizes * (0.5 if max(map(width_in_ems, names)) < 1.8 else 0.36), 9, 17)
            ),
            "color": theme.text_colours_on(colours),
        },
    )
    rows = [
        [i, level, name, parent if i else ""]
        for i, (level, name, parent) in enumerate(zip(levels.tolist(), names, parents.tolist(), strict=True))
    ]
    return builder.figure(), Table(["branch", "hops", "node", "parent"], rows), bool((nodes < 0).any())
