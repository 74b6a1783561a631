"""The Graph page's views: the network with its matrices, one node's neighbourhood, and the features."""

import numpy as np

from gcn_core.figures import plots
from gcn_core.figures.labels import are_short
from gcn_core.figures.matrices import Block
from gcn_core.figures.sparsity import sparsity_figure
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.layout import MAX_EDITABLE_NODES, Placement, layout_of
from gcn_core.lessons.common.charts import MAX_WHOLE, matrix_chart, network_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.settings import CommonSettings
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.graph import sentences
from gcn_core.lessons.graph.findings import Degrees, Neighbourhood
from gcn_core.text.translation import _

_HEIGHT = 440
#: Up to so many nodes, with short names and with long ones, there is room for D beside A.
_MAX_NODES_WITH_D = 7
_MAX_LONG_NAMED_NODES_WITH_D = 4
#: The corner of X that is shown has up to so many rows and columns. The identity matrix is shown square.
_MAX_FEATURE_ROWS = 34
_MAX_FEATURE_COLUMNS = 12


def network_view(context: ViewContext[CommonSettings]) -> View:
    """Show the network with its degree histogram and, unless it is large, its adjacency matrix."""
    graph = context.graph
    if graph.n_nodes > MAX_EDITABLE_NODES:
        network = network_chart(graph, context.placement, share=0.56, height=470)
        return View([[network, _degree_chart(graph, share=0.44, height=_HEIGHT)]])
    network = network_chart(graph, context.placement, share=0.54, height=_HEIGHT)
    rows = [[network, _adjacency_chart(graph, share=0.46)]]
    if graph.n_nodes:
        rows.append([_degree_chart(graph, share=1, height=260)])
    return View(rows)


def neighbourhood_of(context: ViewContext[CommonSettings]) -> Neighbourhood:
    """Return the neighbourhood that the settings choose."""
    centre = context.node_or_default(context.settings.centre)
    return Neighbourhood.of(context.graph, centre, context.settings.hops, MAX_EDITABLE_NODES)


def neighbourhood_view(context: ViewContext[CommonSettings]) -> View:
    """Show the nodes around the chosen centre. A click on one makes it the centre."""
    graph = context.graph
    near = neighbourhood_of(context)
    placement = Placement(near.nodes, layout_of(graph, near.nodes))
    caption = sentences.describe_neighbourhood(near, graph)
    chart = network_chart(graph, placement, share=1, height=450, caption=caption, chosen=0, pick="centre")
    return View([[chart]])


def node_data_view(context: ViewContext[CommonSettings]) -> View:
    """Show the network, coloured by class, beside the top left corner of the feature matrix X."""
    graph = context.graph
    n_rows = min(graph.n_nodes, _MAX_FEATURE_ROWS)
    n_columns = _MAX_FEATURE_ROWS if graph.features is None else _MAX_FEATURE_COLUMNS
    values = graph.inputs[:n_rows, :n_columns].toarray()
    block = Block("X", values, graph.ids[:n_rows], square=False, exact=False)
    caption = sentences.describe_features(graph, values.shape)
    features = matrix_chart("features", [block], share=0.5, height=330, caption=caption)
    network = network_chart(graph, context.placement, share=0.5, height=330)
    return View([[network, features]])


def _adjacency_chart(graph: Graph, share: float) -> Chart:
    """Chart A: with D beside it if there is room, else with its row sums, or as a sparsity pattern."""
    adjacency = graph.adjacency.toarray()
    if graph.n_nodes > MAX_WHOLE:
        figure = sparsity_figure(graph, graph.adjacency, share, _HEIGHT, name="A")
        table = Table.from_matrix(adjacency, graph.ids)
        return Chart("adjacency", figure, _("Where the entries of A lie."), tables=(table,))

    max_nodes_with_d = _MAX_NODES_WITH_D if are_short(graph.ids) else _MAX_LONG_NAMED_NODES_WITH_D
    if graph.n_nodes <= max_nodes_with_d:
        blocks = [
            Block("A", adjacency, graph.ids, exact=False),
            Block("D", np.diag(graph.degrees), graph.ids, exact=False),
        ]
    else:
        blocks = [Block("A", adjacency, graph.ids, exact=False, sums=(graph.degrees, None))]
    if graph.n_nodes:
        caption = _("Row i of A lists who sends to i. Its sum is i's degree, the diagonal of D.")
    else:
        caption = _("Add a node, and its row and column appear here.")
    return matrix_chart("adjacency", blocks, share, _HEIGHT, caption)


def _degree_chart(graph: Graph, share: float, height: int) -> Chart:
    figure = plots.degree_histogram(graph.degrees, graph.directed, share, height)
    return Chart("degrees", figure, sentences.describe_degrees(Degrees.of(graph)))
