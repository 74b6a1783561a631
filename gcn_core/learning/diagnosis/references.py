"""Train the small MLP that a model is held against: on the features alone, or on Âᵏ times the features.

The second shows what k rounds of smoothing leave to be learnt, with no deep network in the way.
"""

from functools import lru_cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.projection import random_projection
from gcn_core.graphs.structure import sample_nodes
from gcn_core.learning.diagnosis.performance import Performance
from gcn_core.learning.setup import Setup

#: The MLP needs no graph, so in a large one it is given only so many nodes of each role.
_MAX_NODES_OF_ROLE = 2000
#: Wider features are projected to this width before they are multiplied by Â.
_MAX_PROPAGATED_WIDTH = 256
#: The features are scaled so that their rows have this length on average, as Cora's do.
_ROW_LENGTH = 4


def judged_nodes(graph: Graph) -> Array:
    """Return the nodes on which the references are measured: for validation, or without any, for training."""
    nodes = _sample_of_role(graph, Role.VALIDATION)
    return nodes if len(nodes) else _sample_of_role(graph, Role.TRAIN)


def reference_performance(
    graph: Graph, features: Any, a_hat: sp.csr_array | None = None, hops: int = 0
) -> Performance:
    """Return how the MLP does on the `judged_nodes`. It is trained once for the same inputs.

    Parameters
    ----------
    graph
        It gives the labels, and a split with training nodes.
    features
        X, dense or sparse.
    a_hat, hops
        X is first multiplied so many times by this matrix.
    """
    train_nodes = _sample_of_role(graph, Role.TRAIN)
    nodes = np.concatenate([train_nodes, judged_nodes(graph)])
    if a_hat is not None:
        features = _propagate(features, a_hat, hops)
    rows = sp.csr_array(features[nodes], dtype=float)
    mean_length = np.sqrt(rows.power(2).sum(axis=1)).mean()
    part = Graph(
        ids=tuple(map(str, range(len(nodes)))),
        adjacency=sp.csr_array((len(nodes), len(nodes))),
        features=rows * (_ROW_LENGTH / (mean_length or 1)),
        labels=np.asarray(graph.labels)[nodes],
        classes=graph.classes,
        split=np.where(np.arange(len(nodes)) < len(train_nodes), Role.TRAIN, Role.VALIDATION),
    )
    remembered = _slot_for(part.fingerprint)
    if not remembered:
        remembered.append(_train_mlp(part))
    return remembered[0]


@lru_cache(maxsize=256)
def _slot_for(fingerprint: str) -> list[Performance]:
    """Return the list that keeps one result. A cache by the graph itself would keep its features alive."""
    return []


def _sample_of_role(graph: Graph, role: Role) -> Array:
    has_role = (graph.split == role) & (np.asarray(graph.labels) >= 0)
    return np.sort(sample_nodes(np.flatnonzero(has_role), _MAX_NODES_OF_ROLE))


def _propagate(features: Any, a_hat: sp.csr_array, hops: int) -> Array:
    if features.shape[1] > _MAX_PROPAGATED_WIDTH:
        features = random_projection(features, _MAX_PROPAGATED_WIDTH)
    h = features.toarray() if sp.issparse(features) else features
    for _hop in range(hops):
        h = a_hat @ h
        h /= abs(h).max() or 1  # A sum would overflow.
    return h


def _train_mlp(graph: Graph) -> Performance:
    from gcn_core.learning.fast.trainer import Trainer

    trainer = Trainer(graph, Setup(model="mlp"), seeds=[0], curves=False)
    while not trainer.done:
        trainer.step()
    [run] = trainer.finish()
    is_judged = graph.split == Role.VALIDATION
    labels = np.asarray(graph.labels)[is_judged]
    predicted = np.asarray(run.probabilities).argmax(axis=1)[is_judged]
    return Performance(labels, predicted == labels)
