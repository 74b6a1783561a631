"""The two charts that most lessons show: the network, and matrices side by side."""

from gcn_core.figures.matrices import Block, blackboard
from gcn_core.figures.network import MAX_LINES, NetworkPanel, class_legend, legend_height
from gcn_core.figures.sheet import Sheet
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import Placement
from gcn_core.lessons.common.view import Chart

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
    sheet = Sheet(share, height, (8, 8, 8, 8 + legend * legend_height(graph, share)))
    network = NetworkPanel.on(sheet, graph, placement)
    network.edges()
    network.nodes(chosen, pick)
    if legend:
        class_legend(network.panel, graph)
    if len(placement.nodes) < graph.n_nodes and not caption:
        caption = (
            f"The {len(placement.nodes):,} best-connected of {graph.n_nodes:,} nodes, "
            f"and up to {MAX_LINES:,} of their edges."
        )
    return Chart("network", sheet.figure(), caption, network=(graph, placement))


def matrix_chart(name: str, blocks: list[Block], share: float, height: int, caption: str = "") -> Chart:
    signs = {"": r"\qquad", "·": "", "=": "=", "σ→": r"\xrightarrow{\sigma}"}

    def table(block: Block) -> Table:
        columns = None if block.square else [str(c + 1) for c in range(block.values.shape[1])]
        return Table.of_matrix(
            block.values, block.rows or [str(r + 1) for r in range(len(block.values))], columns, block.exact
        )

    tables = tuple((signs[block.before] if i else "", table(block)) for i, block in enumerate(blocks))
    return Chart(name, blackboard(blocks, share, height), caption, tables)
