"""What a notebook shows for a `Graph`, an `Operator` and a `Run`. Each stays small, whatever the graph."""

import numpy as np

from gcn_core.export.display.notebook_view import NotebookView
from gcn_core.figures import plots, theme
from gcn_core.figures.builder import FigureBuilder, PlotlyDict
from gcn_core.figures.matrix_blocks import Block
from gcn_core.figures.sparsity import sparsity_figure
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.layout import MAX_DRAWN_NODES, Placement, layout_of, place_nodes
from gcn_core.graphs.structure import neighbourhood
from gcn_core.learning.diagnosis.performance import describe_largest_class
from gcn_core.learning.run import Run
from gcn_core.lessons.common.charts import MAX_WHOLE, matrix_chart, network_chart
from gcn_core.lessons.common.formulas import operator_product
from gcn_core.lessons.common.view import Chart, View
from gcn_core.lessons.graph.sentences import describe_graph
from gcn_core.lessons.matrices.findings import SumRanges
from gcn_core.lessons.matrices.sentences import describe_sums
from gcn_core.lessons.train.run_log import run_name
from gcn_core.lessons.train.sentences import describe_ending
from gcn_core.maths.operators import Operator
from gcn_core.text.translation import _, join_sentences

#: Of a graph that is too large to draw whole, so many nodes are drawn, from within so many hops of one.
_PART_NODES = 150
_PART_HOPS = 6
#: A large Â is shown in numbers for so many nodes.
_WINDOW_NODES = 8
_HEIGHT = 340
_LARGE_HEIGHT = 460


def object_view(value: Graph | Operator | Run) -> NotebookView:
    """Return the picture of an object of a public class."""
    if isinstance(value, Graph):
        return _graph_view(value)
    if isinstance(value, Operator):
        return _operator_view(value)
    return _run_view(value)


def _graph_view(graph: Graph) -> NotebookView:
    """Show the network with its classes, under a line of facts."""
    if not graph.n_nodes:
        return NotebookView(View(), repr(graph))
    caption = ""
    if graph.n_nodes <= MAX_DRAWN_NODES:
        placement = place_nodes(graph)
    else:
        nodes = _typical_part(graph, _PART_NODES)
        placement = Placement(nodes, layout_of(graph, nodes))
        caption = _(
            "This is the neighbourhood of one node: {n:,} of the {all:,} nodes.",
            n=len(nodes),
            all=graph.n_nodes,
        )
    height = _HEIGHT if graph.n_nodes <= MAX_WHOLE else _LARGE_HEIGHT
    chart = network_chart(graph, placement, share=0.7, height=height, caption=caption)
    return NotebookView(View([[chart]]), graph.name or repr(graph), [describe_graph(graph)])


def _typical_part(graph: Graph, most: int) -> Array:
    """Return the nodes nearest to one that is well connected, but is no hub, which would show only a star."""
    by_degree = np.argsort(np.diff(graph.adjacency.indptr), kind="stable")
    centre = int(by_degree[int(0.9 * graph.n_nodes)])
    return neighbourhood(graph, centre, _PART_HOPS, most).nodes


def _operator_view(operator: Operator) -> NotebookView:
    """Show Â in numbers. Of a large one, show the numbers of a few nodes beside where all its entries lie."""
    matrix = operator.matrix
    n = len(operator.ids)
    if not n:
        return NotebookView(View(), repr(operator))
    formula = rf"\hat A = {operator_product(operator.norm, operator.self_loops, latex=True)}"
    sums = describe_sums(SumRanges.of(matrix))
    if n <= MAX_WHOLE:
        block = Block("Â", matrix.toarray(), operator.ids, sums=(matrix.sum(axis=1), matrix.sum(axis=0)))
        height = int(np.clip(50 * n + 60, 220, _LARGE_HEIGHT))
        row = [matrix_chart("a-hat", [block], share=0.7, height=height, caption=sums)]
        return NotebookView(View([row], formula), repr(operator))

    graph = Graph(operator.ids, operator.adjacency, directed=True)
    nodes = _typical_part(graph, _WINDOW_NODES)
    block = Block("Â", matrix[nodes][:, nodes].toarray(), [operator.ids[node] for node in nodes])
    caption = _("These are the rows and columns of a few neighbouring nodes.")
    row = [
        matrix_chart("a-hat", [block], share=0.55, height=_HEIGHT, caption=caption),
        Chart("sparsity", sparsity_figure(graph, matrix, share=0.45, height=_HEIGHT, name="Â"), sums),
    ]
    return NotebookView(View([row], formula), repr(operator))


def _run_view(run: Run) -> NotebookView:
    """Show the curves of the loss and the accuracy, under the test accuracy."""
    builder = FigureBuilder(share=0.85, height=290, margin=(50, 10, 30, 76))
    builder.show_legend()
    steps_axis = plots.axis(_("Step"))
    loss = builder.add_panel(x=(0, 0.45), title=_("Loss"), xaxis=steps_axis, yaxis={"rangemode": "tozero"})
    percent_axis = {"tickformat": ".0%", "range": [0, 1.03], "dtick": 0.25}
    accuracy = builder.add_panel(x=(0.55, 1), title=_("Accuracy"), xaxis=steps_axis, yaxis=percent_axis)
    parts = [("train", _("Training nodes"), "dot"), ("validation", _("Validation nodes"), "solid")]
    for part, name, dash in parts:
        for measure, panel in (("loss", loss), ("accuracy", accuracy)):
            values = np.asarray(run.history.get(f"{part}_{measure}", ()), dtype=float)
            if np.isfinite(values).any():
                in_legend: PlotlyDict = {"legendgroup": part, "showlegend": panel is loss}
                plots.add_curve(panel, name, np.arange(len(values)), values, theme.ACCENT, dash, **in_legend)

    result = ""
    if run.test_accuracy is not None and not run.diverged:
        result = _("Test accuracy: {results}.", results=f"{run.test_accuracy:.1%}")
        if run.largest_class_accuracy is not None:
            result = join_sentences(result, describe_largest_class(run.largest_class_accuracy))
        marker = {"color": theme.HIGHLIGHT, "size": 11, "symbol": "diamond"}
        accuracy.add(
            name=_("Test nodes"),
            x=[run.kept_step],
            y=[run.test_accuracy],
            mode="markers",
            marker=marker,
            showlegend=True,
            cliponaxis=False,
            hovertemplate="%{y:.1%}",
        )
    lead = join_sentences(result, describe_ending(run))
    return NotebookView(View([[Chart("training", builder.figure())]]), run_name(run), [lead])
