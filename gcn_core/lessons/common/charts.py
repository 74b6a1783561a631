"""The two charts that most lessons show: the network, and matrices side by side."""

import re
from dataclasses import replace

from gcn_core.figures.builder import FigureBuilder, PlotlyDict, plain_text
from gcn_core.figures.classes import add_class_legend, legend_height
from gcn_core.figures.matrices import MatricesDrawing, matrices_figure
from gcn_core.figures.matrix_blocks import Block
from gcn_core.figures.network import NetworkPanel, ring_key_names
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
#: The name of the chart that `network_chart` makes.
NETWORK_CHART = "network"
_NETWORK_MARGIN = 8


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
    """Draw a graph, with its nodes coloured by class.

    Parameters
    ----------
    graph, placement
        The graph, and which of its nodes are drawn where.
    share, height
        The figure's share of the page's width, and its height in pixels.
    caption
        By default, it says what the picture leaves out.
    chosen
        The position in ``placement`` of a node to highlight.
    pick
        The setting that a click on a node sets to the node's name.
    legend
        Whether a key to the classes and the training nodes' rings stands below the graph.
    """
    bottom_margin = _NETWORK_MARGIN
    if legend:
        bottom_margin += legend_height(graph, share, others=ring_key_names(graph, placement))
    builder = FigureBuilder(share, height, (_NETWORK_MARGIN, _NETWORK_MARGIN, _NETWORK_MARGIN, bottom_margin))
    # True to scale, the graph has the same shape as on the canvas.
    network = NetworkPanel.create(builder, graph, placement, true_to_scale=True)
    network.draw_edges()
    if graph.weighted:
        network.draw_weights()
    network.draw_nodes(chosen, pick, rings=True)
    if legend:
        add_class_legend(network.panel, graph)
        network.add_ring_key()
    if not caption:
        caption = sentences.describe_drawn_part(DrawnPart.of(graph, placement.nodes))
    return Chart(NETWORK_CHART, builder.figure(), caption, network=(graph, placement))


def editable_features(graph: Graph, shown: Array, nodes: Array) -> tuple[PlotlyDict, list[int]] | None:
    """Return the ``Block.edit`` that lets the user type over the features of these nodes.

    It is None for a large graph, and if ``shown`` is a projection of X and not X itself.
    """
    if graph.n_nodes > MAX_WHOLE or shown.shape != graph.inputs.shape:
        return None
    return {"what": "x"}, nodes.tolist()


def editable_weights(weights: Array) -> tuple[PlotlyDict, list[int]]:
    """Return the ``Block.edit`` that lets the user type over the first layer's weights."""
    target = {"what": "w0", "also": {"w0": matrix_text(weights)}}
    return target, list(range(len(weights)))


def matrix_chart(name: str, blocks: list[Block], share: float, height: int, caption: str = "") -> Chart:
    """Draw matrices side by side, with a table of each for export.

    The figure takes ``share`` of the page's width, and is ``height`` pixels high.
    """
    tables = tuple(_block_table(block) for block in blocks)
    return Chart(
        name, matrices_figure(blocks, share, height), caption, tables, redraw=MatricesDrawing(blocks)
    )


def _block_table(block: Block) -> Table:
    row_names = block.row_names or _numbers_from_one(len(block.values))
    column_names = None if block.square else _numbers_from_one(block.values.shape[1])
    # A colour scale that several blocks share is the point of their picture, so LaTeX cannot stand in for it.
    symbol = "" if block.colour_limit else _title_in_latex(block.title)
    return replace(
        Table.from_matrix(block.values, row_names, column_names, block.exact),
        title=plain_text(block.title),
        symbol=symbol,
        sign=block.sign,
        marked=block.marked,
        sums=block.sums or (None, None),
    )


def _numbers_from_one(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _title_in_latex(title: str) -> str:
    """Convert a title that may have HTML superscripts to LaTeX text."""
    parts = [escape_latex(plain_text(part)) for part in re.split("</?sup>", title)]
    # Every second part stood between the two tags.
    parts[1::2] = [rf"\textsuperscript{{{part}}}" for part in parts[1::2]]
    return "".join(parts)
