"""A number or a label that is typed into a matrix on screen."""

from dataclasses import replace

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.node_data import class_names, with_split, with_typed_labels
from gcn_core.lessons.common.settings import CommonSettings, matrix_text
from gcn_core.text.expressions import evaluate
from gcn_core.text.translation import _

_LARGEST = 10**6


def parse_number(text: str) -> float:
    """
    >>> typed_number("−1/4"), typed_number("0,5")
    (-0.25, 0.5)
    """
    value = evaluate(text)
    if value is None or abs(value) > _LARGEST:
        raise ExplorerError(
            _("“{text}” is not a number of up to a million, such as 2, −0.5 or 1/3.", text=text[:30])
        )
    return value


def with_feature(graph: Graph, node: int, column: int, text: str) -> Graph:
    features = graph.inputs.tolil()
    features[node, column] = parse_number(text)
    return replace(graph, features=features)


def with_training_label(graph: Graph, node: int, text: str, rule: str) -> Graph:
    """The node trains with this class; with none, it loses its label.

    The other nodes keep the roles that the split ``rule`` gives them.
    """
    names = class_names(graph)
    names[node] = text.strip()
    labelled = with_typed_labels(graph, names, graph)
    split = np.zeros(graph.n_nodes) if graph.labels is None else np.array(with_split(graph, rule).split)
    split[node] = Role.TRAIN if names[node] else Role.UNUSED
    needs_no_marks = graph.split is None and (split <= Role.TRAIN).all()
    if needs_no_marks and (labelled.labels is None or _all_labels_train(labelled, rule)):
        return labelled
    return replace(labelled, split=split)


def _all_labels_train(graph: Graph, rule: str) -> bool:
    return bool((np.asarray(with_split(graph, rule).split) <= Role.TRAIN).all())


def with_weight(settings: CommonSettings, name: str, row: int, column: int, text: str) -> dict[str, str]:
    weights = np.array(settings.weights(name))
    weights[row, column] = parse_number(text)
    return {name: matrix_text(weights)}
