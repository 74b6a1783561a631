"""The Graph page."""

import numpy as np

from gcn_core.figures import plots
from gcn_core.figures.matrices import Block, sparsity_figure
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import MAX_EDITABLE_NODES, Placement, layout_of
from gcn_core.graphs.structure import neighbourhood
from gcn_core.lessons.common.charts import MAX_WHOLE, matrix_chart, network_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import CommonSettings
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.graph import sentences
from gcn_core.lessons.graph.findings import Degrees, Neighbourhood
from gcn_core.text.translation import _


def network_view(context: ViewContext[CommonSettings]) -> View:
    graph, degrees = context.graph, context.graph.degrees
    if graph.n_nodes > MAX_EDITABLE_NODES:
        drawn = network_chart(graph, context.placement, 0.56, 470)
        return View([[drawn, _histogram(graph, 0.44, 440)]])
    drawn = network_chart(graph, context.placement, 0.54, 440)
    if graph.n_nodes > MAX_WHOLE:
        figure = sparsity_figure(graph, graph.adjacency, 0.46, 440, "A")[0]
        matrix = Chart(
            "adjacency",
            figure,
            _("Where the entries of A lie."),
            (Table.from_matrix(graph.adjacency.toarray(), graph.ids),),
        )
    else:
        blocks = [Block("A", graph.adjacency.toarray(), graph.ids, exact=False, sums=(degrees, None))]
        if graph.n_nodes <= (7 if all(len(name.encode()) <= 3 for name in graph.ids) else 4):
            blocks = [
                Block("A", blocks[0].values, graph.ids, exact=False),
                Block("D", np.diag(degrees), graph.ids, exact=False),
            ]
        matrix = matrix_chart(
            "adjacency",
            blocks,
            0.46,
            440,
            _("Row i of A lists who sends to i. Its sum is i's degree, the diagonal of D.")
            if graph.n_nodes
            else _("Add a node, and its row and column appear here."),
        )
    return View([[drawn, matrix], [_histogram(graph, 1, 260)]] if graph.n_nodes else [[drawn, matrix]])


def neighbourhood_of(context: ViewContext[CommonSettings]) -> tuple[Array, int]:
    """The nodes that are shown, from the centre outwards, and how many there are within reach."""
    centre = context.node_or_default(context.settings.centre)
    return neighbourhood(context.graph, centre, context.settings.hops, MAX_EDITABLE_NODES)


def neighbourhood_view(context: ViewContext[CommonSettings]) -> View:
    graph, settings = context.graph, context.settings
    found = Neighbourhood.of(
        graph, context.node_or_default(settings.centre), settings.hops, MAX_EDITABLE_NODES
    )
    placement = Placement(found.nodes, layout_of(graph, found.nodes))
    return View(
        [
            [
                network_chart(
                    graph, placement, 1, 450, sentences.describe_neighbourhood(found, graph), 0, "centre"
                )
            ]
        ]
    )


def node_data_view(context: ViewContext[CommonSettings]) -> View:
    graph, rows, columns = context.graph, min(context.graph.n_nodes, 34), 34
    if graph.features is not None:
        columns = 12
    values = graph.inputs[:rows, :columns].toarray()
    caption = sentences.describe_features(graph, values.shape)
    x = matrix_chart(
        "features", [Block("X", values, graph.ids[:rows], square=False, exact=False)], 0.5, 330, caption
    )
    return View([[network_chart(graph, context.placement, 0.5, 330), x]])


def _histogram(graph: Graph, share: float, height: int) -> Chart:
    caption = sentences.describe_degrees(Degrees.of(graph))
    return Chart("degrees", plots.degree_histogram(graph.degrees, graph.directed, share, height), caption)
