"""The view of a model's layers, for the report of ``inspect``."""

import numpy as np

from gcn_core.figures.layer_measures import (
    MAX_DRAWN_LAYERS,
    MAX_DRAWN_NODES,
    curves_figure,
    embeddings_figure,
)
from gcn_core.files.tables import Table
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.diagnosis.evidence import LayerMeasures
from gcn_core.lessons.common.view import Chart, View
from gcn_core.text.translation import _, join_sentences


def layers_view(layers: list[LayerMeasures], graph: Graph) -> View:
    """Show the embeddings of some layers, above the smoothing, the size and the gradient of every layer."""
    names = [layer.name for layer in layers]
    smoothing = {
        _("Angular spread"): [layer.spread for layer in layers],
        _("Dirichlet energy"): [layer.energy for layer in layers],
    }
    sizes = {_("Root mean square"): [layer.size for layer in layers]}
    gradients = {
        _("At the output"): [layer.gradient for layer in layers],
        _("Of the weights"): [layer.weight_gradient for layer in layers],
    }
    columns = {_("Layer"): names, **smoothing, **sizes, **gradients}
    tables = (Table(list(columns), list(zip(*columns.values(), strict=True))),)
    curves = [
        Chart(
            "smoothing",
            curves_figure(_("Smoothing"), names, smoothing),
            _("How much the nodes' directions differ, and how much neighbours do. 0 is fully smoothed."),
            tables,
        ),
        Chart(
            "sizes",
            curves_figure(_("Size of the activations"), names, sizes),
            _("The typical size of one number in each layer's output."),
            tables,
        ),
        Chart(
            "gradients",
            curves_figure(_("Norm of the gradient"), names, gradients),
            _("The gradient of the cross-entropy. A layer that gets none has no point."),
            tables,
        ),
    ]
    method = _("All this was measured in training mode, with dropout switched off.")
    finite_layers = [layer for layer in layers if np.isfinite(layer.size)]
    if not finite_layers:
        return View(notes=[_("No layer's output is finite, so there is nothing to draw.")])
    return View([[_embeddings_chart(finite_layers, graph, tables)], curves], footnotes=[method])


def _embeddings_chart(layers: list[LayerMeasures], graph: Graph, tables: tuple[Table, ...]) -> Chart:
    nodes = sample_nodes(np.arange(graph.n_nodes), MAX_DRAWN_NODES)
    positions = np.unique(np.linspace(0, len(layers) - 1, MAX_DRAWN_LAYERS).round().astype(int))
    caption = _(
        "Each dot is the direction of a node's embedding, in the layer's two principal components. All "
        "pictures have one scale, so rows that point the same way make one dot."
    )
    if len(nodes) < graph.n_nodes:
        caption = join_sentences(
            caption, _("Nodes shown: {n:,} of {all:,}.", n=len(nodes), all=graph.n_nodes)
        )
    return Chart(
        "embeddings", embeddings_figure([layers[k] for k in positions], graph, nodes), caption, tables
    )
