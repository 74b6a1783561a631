"""The features and Â on the device, cut down to the part of the graph that can reach some target nodes.

Only 140 of Cora's nodes enter the loss. The last layer has to compute only those, the layer before it only
their neighbours, and so on. The nodes are ordered by their distance from the targets. So each layer's nodes
are a prefix of the previous layer's, and each layer gets the block of Â between the two.

That pruning happens only for a model that opts into it, as do sparse features and a precomputed Â X (see
``models.Shortcuts``). Any other model gets the whole graph, in its own order, with dense features. When a
model that prunes is trained on molecules, the atoms that it cannot tell apart also share one row.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array
from gcn_core.graphs.structure import hops_to
from gcn_core.learning.fast.equivalent_nodes import merge_equivalent_nodes
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.setup import Setup
from gcn_core.learning.sparse_ops import DenseMatrix, SparseMatrix
from gcn_core.learning.tasks.task import Task, training_features
from gcn_core.maths.operators import NORMALISATIONS, Operator, build_operator
from gcn_core.maths.remedies import DROPPED_SHARE

#: Features in which more than this share of the entries is not zero are stored densely.
_MAX_SPARSE_DENSITY = 0.25


@dataclass(frozen=True)
class Problem:
    """A task together with the matrices that one setup derives from its graph.

    Attributes
    ----------
    operator
        The operator with the setup's normalisation and self-loops.
    matrix
        What the layers multiply by: Â, or the model's own variation of it.
    features
        The matrix X, with its rows normalised if the setup asks for that.
    """

    task: Task
    setup: Setup
    operator: Operator
    matrix: sp.csr_array
    features: sp.csr_array

    @classmethod
    def from_task(cls, task: Task, setup: Setup) -> "Problem":
        """Build the matrices for this task and setup."""
        operator = build_operator(task.graph, setup.norm, self_loops=setup.self_loops)
        matrix = setup.architecture.propagation_matrix(operator.matrix)
        return cls(task, setup, operator, sp.csr_array(matrix), training_features(task, setup))


class ReceptiveField:
    """What the network needs in order to score some items of a task.

    Parameters
    ----------
    problem
        The task and its matrices.
    items
        The items to score.
    loss_items
        Those of them that enter the loss. Gradients are right only for a loss on these.
    seeds
        How many seeds train side by side.
    device
        Where the tensors are made.

    Attributes
    ----------
    nodes
        The indices in the graph of the field's nodes, in the order of its rows.
    sizes
        How many nodes enter each layer, followed by how many leave the last.
    hops_to_loss
        For each node of the field, the number of hops to the nearest node that enters the loss.
    features
        The rows of X, or those of Â X if that has been precomputed.
    blocks
        Each layer's block of Â. The first is None if Â X has been precomputed.
    pooling
        The matrix that takes the rows of the target nodes to one row for each item, if the task pools.
    """

    def __init__(
        self, problem: Problem, items: Array, loss_items: Array, seeds: int, device: torch.device
    ) -> None:
        task = problem.task
        setup = problem.setup
        self.items = items
        self._setup = setup
        self._seeds = seeds
        self._device = device

        targets = task.nodes(items)
        self._n_targets = len(targets)
        self._target_rows: Tensor | None = None
        if setup.architecture.shortcuts.prune_nodes:
            selection = _select_reaching_nodes(problem, targets, task.nodes(loss_items))
        else:
            selection = _select_all_nodes(problem)
            self._target_rows = torch.tensor(targets, device=device)
        nodes, self.sizes, self.hops_to_loss = selection
        self.nodes = nodes

        matrix = problem.matrix[nodes][:, nodes]
        matrix.sort_indices()
        self.pooling: SparseMatrix | None = None
        pooling = task.pooling(items, setup.pooling)
        if pooling is not None:
            if len(loss_items) and _can_merge_nodes(setup):
                matrix, pooling = self._merge_nodes(matrix, problem.features[nodes], pooling)
            self.pooling = self._to_device(pooling, gradient_rows=np.isin(items, loss_items))
        self.blocks = self._build_blocks(matrix)

        self.features: SparseMatrix | DenseMatrix
        features = problem.features[self.nodes]
        if setup.architecture.shortcuts.sparse_features and is_sparse(features):
            self.features = self._to_device(features, gradient_rows=np.isfinite(self.hops_to_loss))
        else:
            values = features.astype(np.float32).toarray()
            if len(loss_items) and _can_precompute_aggregation(setup):
                values = matrix[: self.sizes[1]].astype(np.float32) @ values
                self.blocks[0] = None
            self.features = DenseMatrix(torch.from_numpy(values).to(device).expand(seeds, -1, -1))

        if setup.effective_remedy.drops_edges:
            # Degrees count all of Ã, including the entries that Â has lost to a degree of 0.
            adjacency = problem.operator.adjacency[nodes][:, nodes].sorted_indices()
            self._adjacency = self._to_device(adjacency, gradient_rows=self.hops_to_loss <= 0)
            edge_numbers = _number_edges(adjacency, directed=task.graph.directed)
            self._edge_of_entry = torch.tensor(edge_numbers, device=device)

    def network_input(self) -> Any:
        """Return the features as the model takes them: as they are stored, or as an ordinary tensor."""
        if self._setup.architecture.shortcuts.sparse_features:
            return self.features
        # The stored tensor is shared by all seeds and steps. With a copy, no layer can damage it.
        return self.features.values.clone()

    def select_targets(self, h: Tensor) -> Tensor:
        """Return the rows of the last layer's output that belong to the target nodes, in their order."""
        if self._target_rows is None:
            return first_rows(h, self._n_targets)
        return h.index_select(1, self._target_rows)

    def drop_edges(self, random: Randomness) -> list[SparseMatrix | None]:
        """Return the blocks after one draw of DropEdge.

        Each seed draws its own edges, which are the same in all layers. Self-loops are never dropped.
        """
        normalisation = NORMALISATIONS[self._setup.norm]
        receivers = self._adjacency.receivers
        senders = self._adjacency.senders
        draws = random.uniform(len(self._edge_of_entry)).index_select(1, self._edge_of_entry)
        is_kept = (draws >= DROPPED_SHARE) | (receivers.nodes == senders.nodes)
        weights = (self._adjacency.values * is_kept)[..., None]

        degrees = receivers.sum(weights)
        sender_degrees = senders.sum(weights) if normalisation.by_out_degree else degrees
        values = normalisation.weigh(weights, receivers.gather(degrees), senders.gather(sender_degrees))
        return [self._adjacency.with_values(values[..., 0])] * len(self.blocks)

    def _merge_nodes(
        self, matrix: sp.csr_array, features: sp.csr_array, pooling: sp.csr_array
    ) -> tuple[sp.csr_array, sp.csr_array]:
        """Keep one node of each kind in a field of whole graphs, and return its Â and its pooling matrix."""
        layers = self._setup.layers
        merged = merge_equivalent_nodes(matrix, features, hops=layers * self._setup.architecture.reach)
        self.nodes = self.nodes[merged.representatives]
        self._n_targets = len(self.nodes)
        self.sizes = [len(self.nodes)] * (layers + 1)
        self.hops_to_loss = np.zeros(len(self.nodes))
        return merged.matrix, pooling @ merged.membership

    def _build_blocks(self, matrix: sp.csr_array) -> list[SparseMatrix | None]:
        """Cut each layer's block out of Â. Layers whose blocks are equal share one."""
        setup = self._setup
        if not setup.architecture.shortcuts.prune_nodes:
            whole = self._to_device(matrix, gradient_rows=np.ones(matrix.shape[0], dtype=bool))
            return [whole] * setup.layers

        reach = setup.architecture.reach
        furthest = self.hops_to_loss[np.isfinite(self.hops_to_loss)].max(initial=0)
        built: dict[tuple[int, int, float], SparseMatrix] = {}
        blocks: list[SparseMatrix | None] = []
        for k in range(1, setup.layers + 1):
            n_columns = self.sizes[k - 1]
            # A layer that reaches several hops multiplies repeatedly, so its block must be square.
            n_rows = self.sizes[k] if reach == 1 else n_columns
            # A gradient comes back through the later layers, and through this layer's later products.
            gradient_hops = min((setup.layers - k) * reach + reach - 1, furthest)
            key = (n_rows, n_columns, gradient_hops)
            if key not in built:
                gradient_rows = self.hops_to_loss <= gradient_hops
                built[key] = self._to_device(matrix[:n_rows, :n_columns], gradient_rows)
            blocks.append(built[key])
        return blocks

    def _to_device(self, matrix: sp.csr_array, gradient_rows: Array) -> SparseMatrix:
        return SparseMatrix(matrix, gradient_rows, self._seeds, self._device)


def first_rows(h: Tensor, n_rows: int) -> Tensor:
    """Return the first nodes of a tensor of shape (seeds, nodes, width)."""
    # A slice that removes nothing would still cost a copy in the backward pass.
    return h if h.shape[1] == n_rows else h[:, :n_rows]


class _NodeSelection(NamedTuple):
    """The nodes of a field in their order, with the attributes of `ReceptiveField` that describe them."""

    nodes: Array
    sizes: list[int]
    hops_to_loss: Array


def _select_all_nodes(problem: Problem) -> _NodeSelection:
    """Select the whole graph for every layer. Any node may then affect the loss."""
    n = problem.matrix.shape[0]
    return _NodeSelection(np.arange(n), [n] * (problem.setup.layers + 1), np.zeros(n))


def _select_reaching_nodes(problem: Problem, targets: Array, loss_nodes: Array) -> _NodeSelection:
    """Select the nodes whose messages reach the targets. The targets come first, and then the nearest."""
    layers = problem.setup.layers
    reach = problem.setup.architecture.reach
    distance = hops_to(problem.matrix, targets, layers * reach)
    others = np.argsort(distance, kind="stable")[len(targets) :]
    order = np.concatenate([targets, others])

    if problem.setup.effective_remedy.is_global:
        # Every node affects every other one, so none can be left out.
        n = len(order)
        hops = 0.0 if len(loss_nodes) else np.inf
        return _NodeSelection(order, [n] * (layers + 1), np.full(n, hops))

    sizes = [int((distance <= layers_left * reach).sum()) for layers_left in range(layers, -1, -1)]
    nodes = order[: sizes[0]]
    hops_to_loss = hops_to(problem.matrix, loss_nodes, layers * reach)
    return _NodeSelection(nodes, sizes, hops_to_loss[nodes])


def is_sparse(features: sp.csr_array) -> bool:
    """Return whether the features have so many zeros that they are best stored sparsely."""
    n_rows, n_columns = features.shape
    return features.nnz <= _MAX_SPARSE_DENSITY * n_rows * n_columns


def _can_precompute_aggregation(setup: Setup) -> bool:
    """Return whether Â X is the same at every step, so that Â (X W) can be computed as (Â X) W."""
    varies = setup.dropout or setup.has_stem or setup.effective_remedy.drops_edges
    return setup.architecture.shortcuts.precompute_aggregation and not varies


def _can_merge_nodes(setup: Setup) -> bool:
    """Return whether a node's embedding follows from its neighbourhood alone, without any noise."""
    is_local = setup.architecture.shortcuts.prune_nodes and not setup.effective_remedy.is_global
    return is_local and not setup.dropout


def _number_edges(adjacency: sp.csr_array, directed: bool) -> Array:
    """Return the number of each entry's edge. Both directions of an undirected edge have the same one."""
    ends = np.array(adjacency.tocoo().coords, dtype=np.int64)
    if not directed:
        ends = np.sort(ends, axis=0)
    keys = ends[0] * adjacency.shape[0] + ends[1]
    _unique_keys, numbers = np.unique(keys, return_inverse=True)
    return numbers
