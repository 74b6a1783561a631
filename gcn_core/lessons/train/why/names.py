"""What an explanation calls edges, features and classes. All of these are plain text."""

from dataclasses import replace

import numpy as np

from gcn_core.graphs.graph import NO_LABEL, Graph, short_name
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _

_MAX_NODE_NAME = 14
_MAX_NAME = 24


def node_name(graph: Graph, node: int) -> str:
    """Return a node's name, short enough to stand twice in an edge's."""
    return short_name(graph, node, _MAX_NODE_NAME)


def edge_name(graph: Graph, sender: int, receiver: int) -> str:
    """Return an edge's two ends, with an arrow between them if the graph is directed."""
    link = "→" if graph.directed else "–"
    return f"{node_name(graph, sender)}{link}{node_name(graph, receiver)}"


def feature_name(graph: Graph, column: int) -> str:
    """Return a feature's own name, or else its index as in Python. With X = I, it stands for a node."""
    if graph.features is None:
        return _("“is {node}”", node=node_name(graph, column))
    if graph.feature_names:
        return shorten(graph.feature_names[column], _MAX_NAME, graph.feature_names)
    return f"x[{column}]"


def class_name(graph: Graph, label: int) -> str:
    """Return a class's title."""
    return shorten(graph.class_titles[label], _MAX_NAME, graph.class_titles)


def with_named_classes(graph: Graph, n_classes: int) -> Graph:
    """Return the graph with a name for each column of a model's output.

    If the graph has another number of classes, the columns go by their indices. Its labels are then kept only
    if they are such indices themselves, as those of a PyG graph are.
    """
    if len(graph.classes) == n_classes:
        return graph
    indices = tuple(map(str, range(n_classes)))
    labels = None
    if graph.labels is not None and set(graph.classes) <= set(indices):
        labels = np.array([*map(int, graph.classes), NO_LABEL])[graph.labels]
    return replace(graph, labels=labels, classes=indices)
