"""Applies a number or a label that the user has typed into a matrix on screen."""

from dataclasses import replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.node_data import class_names, with_split, with_typed_labels
from gcn_core.lessons.common.settings import CommonSettings, matrix_text
from gcn_core.text.expressions import evaluate
from gcn_core.text.translation import _

_MAX_MAGNITUDE = 10**6


def parse_number(text: str) -> float:
    """Return the value of a typed number or expression, or raise an `ExplorerError`.

    >>> parse_number("−1/4"), parse_number("0,5")
    (-0.25, 0.5)
    """
    value = evaluate(text)
    if value is None or abs(value) > _MAX_MAGNITUDE:
        raise ExplorerError(
            _(
                "“{text}” is not a number between minus and plus one million. Try 2, −0.5 or 1/3.",
                text=text[:30],
            )
        )
    return value


def with_feature(graph: Graph, node: int, column: int, text: str) -> Graph:
    """Return the graph with one entry of X replaced by the typed number."""
    features = graph.inputs.tolil()
    features[node, column] = parse_number(text)
    return replace(graph, features=features)


def with_training_label(graph: Graph, node: int, text: str, rule: str) -> Graph:
    """Return the graph with the node as a training node of the typed class. Empty text removes its label.

    The other nodes keep the roles that the split ``rule`` gives them.
    """
    names = class_names(graph)
    names[node] = text.strip()
    labelled = with_typed_labels(graph, names, graph)
    split = _roles(graph, rule)
    split[node] = Role.TRAIN if names[node] else Role.UNUSED
    # A graph without a split of its own needs none as long as the rule holds no label out.
    if graph.split is None and _holds_none_out(split) and _holds_none_out(_roles(labelled, rule)):
        return labelled
    return replace(labelled, split=split)


def _roles(graph: Graph, rule: str) -> Array:
    """Return a new array with each node's `Role` under the split rule."""
    if graph.labels is None:
        return np.zeros(graph.n_nodes)
    return np.array(with_split(graph, rule).split)


def _holds_none_out(roles: Array) -> bool:
    return bool((roles <= Role.TRAIN).all())


def with_weight(settings: CommonSettings, name: str, row: int, column: int, text: str) -> dict[str, str]:
    """Return the change of settings that puts the typed number into the weights ``w0`` or ``w1``."""
    weights = np.array(settings.weights(name))
    weights[row, column] = parse_number(text)
    return {name: matrix_text(weights)}
