"""The two charts that most lessons show: the network, and matrices side by side."""

import re
from dataclasses import replace

from gcn_core.figures.builder import FigureBuilder, PlotlyDict, plain_text
from gcn_core.figures.matrices import Block, matrices_figure
from gcn_core.figures.network import NetworkPanel, add_class_legend, legend_height
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common import sentences
from gcn_core.lessons.common.findings import DrawnPart
from gcn_core.lessons.common.settings import matrix_text
from gcn_core.lessons.common.view import Chart
from gcn_core.text.notation import escape_latex

#: Up to this many nodes, matrices are shown whole.
MAX_WHOLE = 50


def network_chart(
    graph: Graph,
    placement: Placement,
    share: float,
    height: int,
    caption: str = "",
    chosen: int | None = None,
    pick: str = "",
    legend: bool = True,
) -> Chart:
    builder = FigureBuilder(share, height, (8, 8, 8, 8 + legend * legend_height(graph, share)))
    network = NetworkPanel.create(builder, graph, placement, true_to_scale=True)  # as the canvas has it
    network.draw_edges()
    if graph.weighted:
        network.draw_weights()
    network.draw_nodes(chosen, pick)
    if legend:
        add_class_legend(network.panel, graph)
    caption = caption or sentences.describe_drawn_part(DrawnPart.of(graph, placement.nodes))
    return Chart("network", builder.figure(), caption, network=(graph, placement))


def editable_features(graph: Graph, shown: Array, nodes: Array) -> tuple[PlotlyDict, list[int]] | None:
    """For a block of features. A mixture of columns cannot be typed over, nor can a large graph's."""
    is_whole = graph.n_nodes <= MAX_WHOLE and shown.shape == graph.inputs.shape
    return ({"what": "x"}, nodes.tolist()) if is_whole else None


def editable_weights(weights: Array) -> tuple[PlotlyDict, list[int]]:
    return {"what": "w0", "also": {"w0": matrix_text(weights)}}, list(range(len(weights)))


def matrix_chart(name: str, blocks: list[Block], share: float, height: int, caption: str = "") -> Chart:
    def table(block: Block) -> Table:
        columns = None if block.square else [str(c + 1) for c in range(block.values.shape[1])]
        names = block.row_names or [str(r + 1) for r in range(len(block.values))]
        made = Table.from_matrix(block.values, names, columns, block.exact)
        # A colour scale that several share is the point of their picture, so LaTeX does not stand in for it.
        symbol = "" if block.colour_limit else _in_latex(block.title)
        made = replace(made, symbol=symbol, marked=block.marked, sums=block.sums or (None, None))
        return replace(made, title=plain_text(block.title), sign=block.sign)

    return Chart(name, matrices_figure(blocks, share, height), caption, tuple(map(table, blocks)))


def _in_latex(title: str) -> str:
    parts = (escape_latex(plain_text(part)) for part in re.split("</?sup>", title))
    return "".join(rf"\textsuperscript{{{part}}}" if i % 2 else part for i, part in enumerate(parts))
