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


def with_output_classes(graph: Graph, n_outputs: int, trained_classes: tuple[str, ...] = ()) -> Graph:
    """Return the graph with a model's classes as its first ones, in the order of the output's columns.

    A model that does not know its classes is taken to have the graph's, if they are as many. Labels are
    matched by name. If no name is shared, they are matched by position, or dropped if that cannot be right.
    """
    classes = trained_classes or tuple(map(str, range(n_outputs)))
    are_as_many = len(graph.classes) == n_outputs
    if graph.classes == classes or (are_as_many and not trained_classes):
        return graph
    if graph.labels is None or set(classes).isdisjoint(graph.classes):
        return replace(graph, labels=graph.labels if are_as_many else None, classes=classes)
    classes = tuple(dict.fromkeys([*classes, *graph.classes]))
    new_labels = np.array([*map(classes.index, graph.classes), NO_LABEL])
    return replace(graph, labels=new_labels[graph.labels], classes=classes)
