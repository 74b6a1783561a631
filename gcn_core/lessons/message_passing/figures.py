"""The figures of one node's layer worked through, of its receptive field, and of the race."""

from collections.abc import Sequence

import numpy as np

from gcn_core.figures import plots, theme
from gcn_core.figures.builder import (
    HIDDEN_AXIS,
    FigureBuilder,
    Panel,
    PlotlyDict,
    TraceChanges,
    escape_label,
    to_json_list,
)
from gcn_core.figures.fitting.measure import label_width
from gcn_core.figures.network import NetworkPanel
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.message_passing.race import IMPLEMENTATIONS, Measurement
from gcn_core.lessons.message_passing.worksheet import Stage, Worksheet
from gcn_core.text.translation import N_, _, ngettext, pgettext

#: The height of the figures that stand side by side on this page.
HEIGHT = 365
_STAGE_TITLES = (N_("Start"), N_("Message"), N_("Aggregate"), N_("Update"))
#: How far along their edges the messages are at each stage.
_MESSAGE_PROGRESS = (0, 0.35, 0.7, 1)
_MESSAGE_COLOUR = "#f2b134"
#: A node with any influence at all, however little, is clearly set apart from one with none.
_MIN_INFLUENCE_SHADE = 0.3
#: A worksheet is spaced as if it had at least this many lines.
_MIN_WORKSHEET_LINES = 9
#: The gap between two of its columns, in ems.
_COLUMN_GAP = 0.8
#: Its type is smaller by this factor than would fit, since a file's font or a talk's type is wider.
_ROOM_TO_GROW = 1.2


def steps_figure(
    graph: Graph,
    placement: Placement,
    node: int,
    senders: Array,
    weights: Array,
    worksheet: Worksheet,
    captions: Sequence[str],
    values: Array,
    share: float,
) -> PlotlyDict:
    """Animate messages that travel along the edges into a node, while its worksheet fills in.

    Parameters
    ----------
    node, senders
        The receiver and those of its senders that are drawn, as positions in the placement.
    weights
        The weight of each of those senders.
    captions
        One for each `Stage`.
    values : array of shape (drawn nodes, k)
        The features that are written beside the nodes.
    """
    builder = FigureBuilder(share, HEIGHT)
    network = NetworkPanel.create(builder, graph, placement, x=(0, 0.4), with_values=True, focus=node)
    network.draw_edges(faint=True)
    network.highlight_incoming(node, senders, np.maximum(weights, 1e-9))
    message_marker = {
        "symbol": "square",
        "size": 13,
        "color": _MESSAGE_COLOUR,
        "line": {"color": theme.INK, "width": 1},
        "opacity": 0,
    }
    messages_trace = network.panel.add(x=[], y=[], mode="markers", marker=message_marker)
    # The nodes lie on top, so the messages disappear into them.
    network.draw_nodes(node, pick="node", shading={"color": theme.NODE})
    network.draw_values(values)
    worksheet_panel = builder.add_panel(x=(0.42, 1), xaxis=HIDDEN_AXIS, yaxis=HIDDEN_AXIS)
    first_stage_of_trace = _draw_worksheet(worksheet_panel, worksheet)

    starts = network.points[senders]
    end = network.points[node]
    for stage in Stage:
        x, y = (starts + _MESSAGE_PROGRESS[stage] * (end - starts)).T
        is_travelling = stage in (Stage.MESSAGE, Stage.AGGREGATE)
        messages = {"x": to_json_list(x), "y": to_json_list(y), "marker": {"opacity": int(is_travelling)}}
        changes: TraceChanges = {messages_trace: messages}
        for trace, first_stage in first_stage_of_trace.items():
            changes[trace] = {"opacity": int(stage >= first_stage)}
        builder.add_frame(_(_STAGE_TITLES[stage]), changes, seconds=1.4, caption=captions[stage])
    return builder.figure()


def _draw_worksheet(panel: Panel, worksheet: Worksheet) -> dict[int, Stage]:
    """Write the worksheet into a panel, and return the stage at which each of its traces appears."""
    # The y axis counts lines downwards, with the titles at 0.
    n_senders = len(worksheet.columns[0].texts)
    n_lines = max(n_senders + 2.2 + len(worksheet.update), _MIN_WORKSHEET_LINES)
    panel.set_ranges((0, 1), (n_lines - 0.3, -0.7))

    # Each column is as wide as its longest text, and the type is as large as then fits.
    columns = [[f"<b>{column.title}</b>", *map(escape_label, column.texts)] for column in worksheet.columns]
    widths = np.array([_width(column) for column in columns])
    footer_width = _width([worksheet.aggregate, *worksheet.update])
    max_font_size = 17 if n_senders <= 5 else 15
    font_size = min(max_font_size, panel.width / max(widths.sum(), footer_width) / _ROOM_TO_GROW)
    left_edges = (widths.cumsum() - widths) / widths.sum()
    panel.declare_text_size(width=max(widths.sum(), footer_width))

    def write_lines(texts: Sequence[str], x: float, first_y: float) -> int:
        y = first_y + np.arange(len(texts))
        return panel.add_text(np.full(len(texts), x), y, list(texts), font_size, "middle right")

    titles = [column[0] for column in columns]
    panel.add_text(left_edges, np.zeros(len(titles)), titles, font_size, at="middle right")
    upper_rule = 0.5
    lower_rule = n_senders + 0.6
    panel.add(
        x=[0, 1, None, 0, 1],
        y=[upper_rule, upper_rule, None, lower_rule, lower_rule],
        mode="lines",
        line={"color": theme.EDGE, "width": 1},
    )

    first_stage_of_trace = {}
    for column, (_title, *texts), left_edge in zip(worksheet.columns, columns, left_edges, strict=True):
        trace = write_lines(texts, x=left_edge, first_y=1)
        first_stage_of_trace[trace] = column.stage
    aggregate_trace = write_lines([worksheet.aggregate], x=0, first_y=n_senders + 1.3)
    update_trace = write_lines(worksheet.update, x=0, first_y=n_senders + 2.4)
    return first_stage_of_trace | {aggregate_trace: Stage.AGGREGATE, update_trace: Stage.UPDATE}


def _width(texts: Sequence[str]) -> float:
    """Return the width of the longest text in ems, with the gap after it."""
    return max(map(label_width, texts)) + _COLUMN_GAP


def reach_figure(
    graph: Graph, placement: Placement, node: int, influences: Sequence[Array], captions: Sequence[str]
) -> PlotlyDict:
    """Shade each node by its influence on one node, with a frame for each number of layers.

    ``node`` is a position in the placement. ``influences[k]`` is that node's whole row of Âᵏ.
    """
    builder = FigureBuilder(share=0.46, height=HEIGHT, margin=(8, 8, 30, 8))
    network = NetworkPanel.create(builder, graph, placement, title=_("Receptive field"), focus=node)
    network.draw_edges()
    shading = {"color": [], "colorscale": theme.BEHIND_TEXT.unsigned, "cmin": 0, "cmax": 1}
    nodes_trace = network.draw_nodes(node, pick="node", shading=shading)
    if network.names_fit:
        builder.update_traces({nodes_trace: {"textfont": {"color": theme.INK}}})
    for layers, (influence, caption) in enumerate(zip(influences, captions, strict=True)):
        drawn = influence[placement.nodes]
        relative = drawn / (influence.max() or 1)
        shades = np.where(drawn > 0, np.interp(relative, (0, 1), (_MIN_INFLUENCE_SHADE, 1)), 0)
        hover_texts = [
            f"{escape_label(name)}: {value:.3g}" for name, value in zip(network.names, drawn, strict=True)
        ]
        changes = {
            nodes_trace: {"marker": {"color": to_json_list(shades, digits=3)}, "hovertext": hover_texts}
        }
        builder.add_frame(ngettext("{n} layer", "{n} layers", layers), changes, seconds=1.1, caption=caption)
    return builder.figure()


def race_figure(measurements: Sequence[Measurement]) -> PlotlyDict:
    """Plot each implementation's time and memory against the number of nodes."""
    builder = FigureBuilder(height=280, margin=(62, 14, 30, 72))
    builder.show_legend()
    xaxis = plots.axis(pgettext("how many", "Nodes"), logarithmic=True, dtick=1)
    yaxis = {"type": "log", "dtick": 1}

    def add_curves(panel: Panel, values: Array, in_legend: bool) -> None:
        nodes = np.array([run.nodes for run in measurements])
        for number, (name, implementation) in enumerate(IMPLEMENTATIONS.items()):
            is_own = np.array([run.implementation == name for run in measurements])
            plots.add_curve(
                panel,
                _(implementation.title),
                nodes[is_own],
                values[is_own],
                theme.colour(number),
                dash="dash" if name == "sparse" else "solid",
                mode="lines+markers",
                showlegend=in_legend,
            )

    milliseconds = 1e3 * np.array([run.seconds for run in measurements])
    time_panel = builder.add_panel(x=(0, 0.46), title=_("Time (ms)"), xaxis=xaxis, yaxis=yaxis)
    add_curves(time_panel, milliseconds, in_legend=True)
    megabytes = 1e-6 * np.array([run.peak_bytes for run in measurements])
    memory_panel = builder.add_panel(x=(0.54, 1), title=_("Extra memory (MB)"), xaxis=xaxis, yaxis=yaxis)
    add_curves(memory_panel, megabytes, in_legend=False)
    return builder.figure()
