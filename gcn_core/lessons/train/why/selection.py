"""What the settings choose to explain: the node, what is taken away, and the layer and head."""

import numpy as np

from gcn_core.graphs.graph import Graph
from gcn_core.learning.explanation.effects import Change
from gcn_core.learning.models import GAT
from gcn_core.learning.setup import Setup
from gcn_core.lessons.common.context import ViewContext
from gcn_core.lessons.train.findings import Split
from gcn_core.lessons.train.settings import TrainSettings
from gcn_core.runtime.cache import cached

_READABLE_DEGREE = 5


def explained_node(context: ViewContext[TrainSettings]) -> int:
    """Return the chosen node, or else an example that does not depend on the model."""
    node = context.node_index(context.settings.node)
    if node is not None:
        return node
    key = ("explained node", context.graph.fingerprint, context.settings.split_rule)
    return cached(key, lambda: example_node(context.graph, context.settings.split_rule))


def example_node(graph: Graph, split_rule: str) -> int:
    """Return a node that was not trained on, with a few neighbours that disagree about its class."""
    nodes = Split.of(graph, split_rule).evaluated_nodes
    labels = np.asarray(graph.labels)
    receivers, senders = graph.adjacency[nodes].tocoo().coords
    degrees = np.bincount(receivers, minlength=len(nodes))
    agreeing = np.bincount(receivers, labels[senders] == labels[nodes][receivers], minlength=len(nodes))
    is_mixed = (agreeing > 0) & (agreeing < degrees)
    return int(nodes[np.lexsort((abs(degrees - _READABLE_DEGREE), ~is_mixed))[0]])


def chosen_change(context: ViewContext[TrainSettings]) -> Change:
    """Return what the settings take away, apart from edges and features that the graph does not have."""
    settings = context.settings
    graph = context.graph
    n_edges = len(graph.edge_list()[0]) if settings.without_edges else 0
    edges = {edge for edge in settings.without_edges if edge < n_edges}
    features = {column for column in settings.without_features if column < graph.inputs.shape[1]}
    return Change(tuple(sorted(edges)), tuple(sorted(features)))


def heads_by_layer(setup: Setup, graph: Graph) -> list[int]:
    """Return how many heads of attention each layer has. The list is empty for a model without attention."""
    model = setup.architecture
    if not isinstance(model, GAT):
        return []
    widths = setup.widths(graph.inputs.shape[1], len(graph.classes))
    heads = []
    for k in range(1, setup.layers + 1):
        shapes = model.extra_weight_shapes(widths[k - 1], widths[k], is_last=k == setup.layers)
        heads.append(shapes["attend_sender"][0])
    return heads


def chosen_layer_and_head(settings: TrainSettings, heads: list[int]) -> tuple[int, int]:
    """Return the chosen layer and head, or the last layer and the mean if the model lacks them."""
    layer = min(settings.attention_layer, len(heads))
    return layer, settings.attention_head if settings.attention_head <= heads[layer - 1] else 0
