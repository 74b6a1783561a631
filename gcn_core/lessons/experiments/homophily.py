"""Why accuracy rises again as the homophily nears 0, shown by the graphs' class matrices."""

from gcn_core.figures.builder import FigureBuilder
from gcn_core.figures.class_matrix import add_class_matrix
from gcn_core.graphs.graph import Graph
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import Result
from gcn_core.lessons.common.findings import ClassMixing
from gcn_core.lessons.common.view import Chart
from gcn_core.lessons.experiments.findings import HomophilyRebound
from gcn_core.lessons.experiments.report import rows_and_columns
from gcn_core.runtime.cache import cached
from gcn_core.text.translation import _

_HEIGHT = 270


def describe_rebound(result: Result) -> str:
    """Say why the GCN does better at the lowest homophily than at its worst, if it clearly does."""
    rebound = HomophilyRebound.of(result)
    if rebound is None:
        return ""
    return _(
        "The GCN recovers from {worst_accuracy:.1f}% at {worst} to {last_accuracy:.1f}% at {last}, because "
        "neighbours then rule out their own class: one neighbour's class removes {last_share:.0%} of the "
        "uncertainty about a node's, against {worst_share:.0%}.",
        worst=rebound.worst,
        last=rebound.last,
        worst_accuracy=rebound.accuracies.second,
        last_accuracy=rebound.accuracies.first,
        worst_share=_mixing(rebound.worst)[1].informativeness,
        last_share=_mixing(rebound.last)[1].informativeness,
    )


def class_matrices_chart(result: Result) -> Chart:
    """Show the class matrices of the graphs at both ends, and of the one whose edges say the least."""
    _rows, columns = rows_and_columns(result)
    least_informative = min(columns, key=lambda column: _mixing(column)[1].informativeness)
    builder = FigureBuilder(height=_HEIGHT, margin=(4, 4, 26, 4))
    for place, column in enumerate([columns[0], least_informative, columns[-1]]):
        graph, mixing = _mixing(column)
        title = _("Homophily {value}", value=column)
        add_class_matrix(builder, (place / 3, (place + 0.95) / 3), title, graph, mixing.shares, mixing.chance)
    caption = _(
        "Each row gives the classes of one class's neighbours, in %. Edges say the least about a node where "
        "all rows are alike, as chance would make them, and not where the homophily is lowest."
    )
    return Chart("class-matrices", builder.figure(), caption)


def _mixing(column: str) -> tuple[Graph, ClassMixing]:
    """Return the graph of one column of the experiment, with its class matrix."""

    def measure() -> tuple[Graph, ClassMixing]:
        trial = next(trial for trial in EXPERIMENTS["homophily"].trials if trial.column == column)
        graph = trial.graph()
        mixing = ClassMixing.of(graph)
        assert mixing is not None
        return graph, mixing

    return cached(("homophily graph", column), measure)
