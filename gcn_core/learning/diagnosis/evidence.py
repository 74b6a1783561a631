"""What is measured of a model, whoever wrote it. Each number is computed when it is first asked for."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.structure import components, sample_nodes, undirected_adjacency
from gcn_core.learning.diagnosis.performance import Performance
from gcn_core.maths import collapse
from gcn_core.maths.measures import dirichlet_energy
from gcn_core.maths.spectrum import Limit, find_limit
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.notation import superscript

#: Angles are measured, and embeddings drawn, on no more than so many nodes.
MAX_SAMPLED_NODES = 3000


def root_mean_square(values: Array) -> float:
    """Return the typical size of the entries of a matrix. It is not finite if one of them is not."""
    with np.errstate(all="ignore"):
        total = np.einsum("ij,ij->", values, values, dtype=float)
    return float(np.sqrt(total / max(values.size, 1)))


def embedding_name(k: int) -> str:
    """Return the symbol of the output of our own layer k, which names that layer in any language."""
    return f"H⁽{superscript(k)}⁾"


class NodeSample:
    """The nodes of a graph on which its embeddings are compared. In a small graph these are all."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.nodes = sample_nodes(np.arange(graph.n_nodes), MAX_SAMPLED_NODES)

    def spread(self, rows: Array) -> float:
        """Return the angular spread of the sampled nodes' rows: 0 if those of each component are parallel.

        It is NaN where it would say nothing: for a single column, for zeros, or without any edge.
        """
        has_pairs = (self._components.sizes > 1).any()
        if rows.shape[1] < 2 or not has_pairs or not 0 < root_mean_square(rows) < np.inf:
            return np.nan
        units = collapse.directions(rows.astype(float), self._components, input_length=np.inf)
        return collapse.angular_spread(units, self._components)

    def energy(self, h: Array) -> float:
        """Return the Dirichlet energy of all nodes' rows under the GCN's Â, with the edges undirected."""
        return dirichlet_energy(self._limit, h)

    @cached_property
    def _components(self) -> collapse.Partition:
        sampled = components(self.graph.adjacency)[self.nodes]
        return collapse.Partition(np.unique(sampled, return_inverse=True)[1])

    @cached_property
    def _limit(self) -> Limit:
        undirected = Graph(self.graph.ids, undirected_adjacency(self.graph))
        return find_limit(undirected, "sym", self_loops=True)


@dataclass(frozen=True, eq=False, repr=False)
class LayerMeasures:
    """The measurements of one layer, in training mode but without dropout.

    Attributes
    ----------
    name
        What the layer is called.
    output
        Its result, of shape (nodes, width).
    sample
        The nodes on which angles are measured.
    hops
        How many times it mixes the rows of different nodes.
    is_trainable
        Whether it has weights that take a gradient.
    gradient
        The norm of the loss's gradient at its output, or None if the loss does not lead back to it.
    weight_gradient
        The norm of the gradient of its weight matrices, or None if they get none.
    dead_inputs
        For each column of its input, whether it is 0 for every node. It is empty if the input is unknown.
    """

    name: str
    output: Array
    sample: NodeSample
    hops: int = 1
    is_trainable: bool = True
    gradient: float | None = None
    weight_gradient: float | None = None
    dead_inputs: Array = field(default_factory=lambda: np.zeros(0, bool))

    @property
    def aggregates(self) -> bool:
        """Whether it mixes the rows of different nodes at all."""
        return self.hops > 0

    @cached_property
    def size(self) -> float:
        """The root mean square of the output."""
        return root_mean_square(self.output)

    @cached_property
    def spread(self) -> float:
        """The angular spread of the output: the mean of sin² of the angle between two rows of a component."""
        return self.sample.spread(self.output[self.sample.nodes])

    @cached_property
    def energy(self) -> float:
        """The Dirichlet energy of the output."""
        return self.sample.energy(self.output)

    def __repr__(self) -> str:
        return f"LayerMeasures({self.name!r}, size={self.size:.3g}, spread={self.spread:.3g})"


@dataclass(frozen=True, eq=False)
class Embedding:
    """The last representation that the graph has shaped, on the sampled nodes.

    Attributes
    ----------
    rows
        The sampled nodes' rows.
    rows_without_features
        Those rows if all features are 0. What they share with ``rows`` comes from the biases. The function
        costs a forward pass, and returns None if the model cannot run so.
    """

    rows: Array
    rows_without_features: Callable[[], Array | None]


class Randomness(NamedTuple):
    """The first layer at which two passes differ, and how far their scores do at most."""

    layer: str
    difference: float
    #: Whether all layers agree, and only the scores differ. ``layer`` is then the last.
    is_after_layer: bool = False


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that the rules are given.

    Attributes
    ----------
    graph
        The graph, with any labels and their complete split. It need not have the features.
    features
        The features as a dense or sparse matrix, or None if the model is given none.
    layers
        The layers that aggregate or have a matrix of weights, in the order of their calls.
    embedding
        What over-smoothing is judged by.
    scores, training_scores
        The model's output (nodes, classes) in evaluation mode, and in training mode without dropout.
    has_taken_steps
        Whether an optimiser is known to have changed the weights.
    ignores_edges
        Whether the scores are the same without the edges.
    randomness
        How two passes in evaluation mode differ, or None if they do not.
    unregistered
        The number of entries of each tensor of weights that ``parameters()`` lacks, by its name.
    """

    graph: Graph
    features: Any
    layers: list[LayerMeasures]
    embedding: Embedding
    scores: Array
    training_scores: Array
    has_taken_steps: bool
    ignores_edges: bool = False
    randomness: Randomness | None = None
    unregistered: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def class_scores(self) -> Array | None:
        """The scores with a column for each class, or None if they cannot be held against labels."""
        return (
            with_column_for_each_class(self.scores, len(self.graph.classes)) if self.graph.classes else None
        )

    @cached_property
    def feature_size(self) -> float:
        """The root mean square of the features, or 1 if there are none."""
        features = self.features
        if features is None:
            return 1.0
        if sp.issparse(features):
            return root_mean_square(features.data[None]) * math.sqrt(features.nnz / math.prod(features.shape))
        return root_mean_square(features)

    def performance(self, role: Role) -> Performance | None:
        """Return how the model does on the nodes of one role, or None if that cannot be measured."""
        if self.class_scores is None or not np.isfinite(self.scores).all():
            return None
        return Performance.of(self.graph, self.class_scores.argmax(axis=1), role)


def with_column_for_each_class(scores: Array, n_classes: int) -> Array | None:
    """Return scores with at least so many columns, or None. One column is the score of the second class."""
    if scores.shape[1] == 1 and n_classes == 2:
        are_probabilities = ((scores >= 0) & (scores <= 1)).all()
        return np.hstack([1 - scores if are_probabilities else np.zeros_like(scores), scores])
    return scores if scores.shape[1] >= n_classes else None
