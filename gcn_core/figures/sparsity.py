"""The sparsity pattern of a matrix that is too large to be shown cell by cell."""

import numpy as np
import scipy.sparse as sp

from gcn_core.figures import theme
from gcn_core.figures.builder import FigureBuilder, PlotlyDict, escape_label, to_json_list
from gcn_core.figures.classes import has_class_legend
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import order_by_class
from gcn_core.text.notation import shorten_all
from gcn_core.text.translation import _

_MAX_BINS = 120
_AXIS: PlotlyDict = {"showgrid": False, "showline": False, "fixedrange": True}


def nodes_per_bin(graph: Graph) -> float:
    """Return how many nodes, on average, share one row or column of the `sparsity_figure`."""
    return graph.n_nodes / min(_MAX_BINS, graph.n_nodes)


def sparsity_figure(graph: Graph, matrix: sp.csr_array, share: float, height: int, name: str) -> PlotlyDict:
    """Draw where the entries of an (n, n) matrix lie, with the nodes ordered by class and counted in bins."""
    counts = _count_entries_in_bins(graph, matrix)
    # The colours are scaled without the diagonal, whose self-loops would outshine everything else.
    off_diagonal = counts[~np.eye(len(counts), dtype=bool) & (counts > 0)]
    colour_limit = float(np.percentile(off_diagonal, 95)) if len(off_diagonal) else 1.0

    builder = FigureBuilder(share, height, margin=(8, 8, 30, 8))
    panel = builder.add_panel(
        title=_("Non-zero entries of {name}", name=name),
        xaxis=_AXIS | {"showticklabels": False},
        yaxis=_AXIS | {"automargin": True, "autorange": "reversed"} | _class_ticks(graph),
        square=True,
    )
    bin_width = nodes_per_bin(graph)
    panel.add(
        "heatmap",
        name="entries",
        z=counts.tolist(),
        x0=bin_width / 2,
        dx=bin_width,
        y0=bin_width / 2,
        dy=bin_width,
        zmin=0,
        zmax=colour_limit,
        colorscale=theme.SEQUENTIAL,
        showscale=False,
        hovertemplate="%{z}<extra></extra>",
    )
    return builder.figure()


def _count_entries_in_bins(graph: Graph, matrix: sp.csr_array) -> Array:
    n = graph.n_nodes
    n_bins = min(_MAX_BINS, n)
    rank_of_node = np.argsort(order_by_class(graph, np.arange(n)))
    bin_of_node = rank_of_node * n_bins // n
    entries = matrix.tocoo()
    flat_bins = bin_of_node[entries.row] * n_bins + bin_of_node[entries.col]
    return np.bincount(flat_bins, minlength=n_bins**2).reshape(n_bins, n_bins)


def _class_ticks(graph: Graph) -> PlotlyDict:
    """Return axis options that name each class in the middle of its rows, if the classes are few enough."""
    if graph.labels is None or not has_class_legend(graph):
        return {}
    # The first group is that of the nodes without a label, which gets no tick.
    group_sizes = np.bincount(np.asarray(graph.labels) + 1, minlength=len(graph.classes) + 1)
    group_centres = group_sizes.cumsum() - group_sizes / 2
    return {
        "tickvals": to_json_list(group_centres[1:]),
        "ticktext": [escape_label(title) for title in shorten_all(graph.class_titles)],
    }
