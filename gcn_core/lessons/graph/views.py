"""The Graph page's views: the network with its matrices, one node's neighbourhood, and the features."""

import numpy as np

from gcn_core.figures import plots
from gcn_core.figures.builder import FigureBuilder
from gcn_core.figures.class_matrix import MAX_DRAWN_CLASSES, add_class_matrix
from gcn_core.figures.labels import are_short
from gcn_core.figures.matrix_blocks import Block
from gcn_core.figures.sparsity import sparsity_figure
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.layout import MAX_EDITABLE_NODES, Placement, layout_of
from gcn_core.lessons.common.charts import MAX_WHOLE, matrix_chart, network_chart
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.common.findings import ClassMixing, DrawnPart
from gcn_core.lessons.common.sentences import describe_drawn_part
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.graph import sentences
from gcn_core.lessons.graph.findings import Degrees, Density, Homophily, Neighbourhood
from gcn_core.lessons.graph.settings import GraphSettings
from gcn_core.text.translation import _, join_sentences

_HEIGHT = 440
_HEIGHT_WITH_CLASS_MATRIX = 370
_CLASS_MATRIX = "class-matrix"
#: The figures are lower when the editable tables stand above them.
_HEIGHT_UNDER_TABLES = 290
#: Up to so many nodes, with short names and with long ones, there is room for D beside A.
_MAX_NODES_WITH_D = 7
_MAX_LONG_NAMED_NODES_WITH_D = 4
#: The corner of X that is shown has up to so many rows and columns. The identity matrix is shown square.
_MAX_FEATURE_ROWS = 34
_MAX_FEATURE_COLUMNS = 12


def network_view(context: ViewContext[GraphSettings]) -> View:
    """Show the network with its degree histogram and, unless it is large, its adjacency matrix."""
    graph = context.graph
    answer = _network_answer(graph, context.settings.as_tables)
    if graph.n_nodes > MAX_EDITABLE_NODES:
        network = network_chart(graph, context.placement, share=0.56, height=_HEIGHT)
        return View([[network, _degree_chart(graph, share=0.44, height=_HEIGHT - 30)]], answer=answer)
    height = _HEIGHT_UNDER_TABLES if context.settings.as_tables else _HEIGHT
    network = network_chart(graph, context.placement, share=0.54, height=height)
    rows = [[network, _adjacency_chart(graph, share=0.46, height=height)]]
    if graph.n_nodes:
        rows.append([_degree_chart(graph, share=1, height=260)])
    return View(rows, answer=answer)


def _network_answer(graph: Graph, as_tables: bool) -> str:
    if not graph.n_nodes:
        return _("The graph is empty. Each node that you add brings a row and a column to the matrix A.")
    density = Density.of(graph)
    if as_tables:
        return sentences.describe_edge_list(density)
    return sentences.describe_connections(density, Degrees.of(graph), graph)


def neighbourhood_of(context: ViewContext[GraphSettings]) -> Neighbourhood:
    """Return the neighbourhood that the settings choose."""
    centre = context.node_or_default(context.settings.centre)
    return Neighbourhood.of(context.graph, centre, context.settings.hops, MAX_EDITABLE_NODES)


def neighbourhood_view(context: ViewContext[GraphSettings]) -> View:
    """Show the nodes around the chosen centre. A click on one makes it the centre."""
    graph = context.graph
    near = neighbourhood_of(context)
    placement = Placement(near.nodes, layout_of(graph, near.nodes))
    caption = sentences.describe_drawn_neighbourhood(near)
    chart = network_chart(graph, placement, share=1, height=450, caption=caption, chosen=0, pick="centre")
    hint = _("Click another node to make it the centre.") if len(near.nodes) > 1 else ""
    return View([[chart]], footnotes=[hint], answer=sentences.describe_neighbourhood(near, graph))


def node_data_view(context: ViewContext[GraphSettings]) -> View:
    """Show the network, coloured by class, beside the classes of neighbours and a corner of X."""
    graph = context.graph
    answer = sentences.describe_node_data(Homophily.of(graph), graph)
    mixing = ClassMixing.of(graph)
    if mixing is None or not context.settings.shows_figure(_CLASS_MATRIX):
        network = network_chart(graph, context.placement, share=0.5, height=_HEIGHT)
        return View([[network, _features_chart(graph, share=0.5, height=_HEIGHT)]], answer=answer)

    height = _HEIGHT_WITH_CLASS_MATRIX
    # The matrix names the classes beside their colours, so the network needs a legend only if it lacks some.
    lacks_classes = len(graph.classes) > MAX_DRAWN_CLASSES
    caption = join_sentences(
        describe_drawn_part(DrawnPart.of(graph, context.placement.nodes)),
        _("A thick ring marks a training node.") if _shows_rings(graph) and not lacks_classes else "",
    )
    network = network_chart(graph, context.placement, 0.32, height, caption, legend=lacks_classes)
    row = [network, _class_matrix_chart(graph, mixing, 0.38, height), _features_chart(graph, 0.3, height)]
    return View(
        [row], notes=[sentences.describe_class_mixing(mixing)], answer=answer, spare=("features", "network")
    )


def _shows_rings(graph: Graph) -> bool:
    return graph.n_nodes <= MAX_EDITABLE_NODES and graph.split is not None and Role.TRAIN in graph.split


def _class_matrix_chart(graph: Graph, mixing: ClassMixing, share: float, height: int) -> Chart:
    builder = FigureBuilder(share, height, (4, 4, 26, 4))
    add_class_matrix(
        builder, (0, 1), _("Classes of the neighbours, in %"), graph, mixing.shares, mixing.chance
    )
    caption = _("Each row divides the neighbours of one class by their own class.")
    if len(graph.classes) > MAX_DRAWN_CLASSES:
        caption = join_sentences(caption, _("Only the {n} largest classes are shown.", n=MAX_DRAWN_CLASSES))
    rows = [[name, *row] for name, row in zip(graph.class_titles, mixing.counts.tolist(), strict=True)]
    table = Table([_("class \\ neighbours"), *graph.class_titles], rows)
    return Chart(_CLASS_MATRIX, builder.figure(), caption, (table,))


def _features_chart(graph: Graph, share: float, height: int) -> Chart:
    n_rows = min(graph.n_nodes, _MAX_FEATURE_ROWS)
    n_columns = _MAX_FEATURE_ROWS if graph.features is None else _MAX_FEATURE_COLUMNS
    values = graph.inputs[:n_rows, :n_columns].toarray()
    block = Block("X", values, graph.ids[:n_rows], square=False, exact=False)
    return matrix_chart("features", [block], share, height, sentences.describe_features(graph, values.shape))


def load_view(context: ViewContext[GraphSettings]) -> View:
    """Say how a graph is loaded. The page draws the form that does it."""
    answer = _(
        "Upload a file, or paste an edge list: one line for each edge, with the names of its two ends. "
        "You can check how it was read, and correct any guess, before it is added to your graphs."
    )
    return View(answer=answer)


def _adjacency_chart(graph: Graph, share: float, height: int) -> Chart:
    """Chart A: with D beside it if there is room, else with its row sums, or as a sparsity pattern."""
    adjacency = graph.adjacency.toarray()
    if graph.n_nodes > MAX_WHOLE:
        figure = sparsity_figure(graph, graph.adjacency, share, height, name="A")
        table = Table.from_matrix(adjacency, graph.ids)
        caption = _("Each mark is an entry of the adjacency matrix A that is not 0.")
        return Chart("adjacency", figure, caption, tables=(table,))

    max_nodes_with_d = _MAX_NODES_WITH_D if are_short(graph.ids) else _MAX_LONG_NAMED_NODES_WITH_D
    if graph.n_nodes <= max_nodes_with_d:
        blocks = [
            Block("A", adjacency, graph.ids, exact=False),
            Block("D", np.diag(graph.degrees), graph.ids, exact=False),
        ]
        caption = _(
            "Row i of A holds the edges into node i. Its sum, the node's degree, is on the diagonal of D."
        )
    else:
        blocks = [Block("A", adjacency, graph.ids, exact=False, sums=(graph.degrees, None))]
        caption = _(
            "Row i of A has a coloured cell for each edge into node i. Its sum Σ is the node's degree."
        )
    return matrix_chart("adjacency", blocks, share, height, caption if graph.n_nodes else "")


def _degree_chart(graph: Graph, share: float, height: int) -> Chart:
    figure = plots.degree_histogram(graph.degrees, graph.directed, share, height)
    return Chart("degrees", figure, sentences.describe_histogram(Degrees.of(graph)))
