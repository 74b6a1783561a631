"""Run one of our own trained networks on a graph from which edges or features have been taken.

To try many edges, the network's leading axis of seeds serves as an axis of variants of the graph. Each
variant has its own values of Â on the node's receptive field, and all share the weights and the product X W.
"""

from copy import copy
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.graphs.graph import Array, adjacency_matrix
from gcn_core.graphs.structure import hops_to, undirected_adjacency
from gcn_core.learning.explanation.effects import Change, EdgeNumbers, nearest_first, try_edges_one_by_one
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField
from gcn_core.learning.fast.trainer import restore_network
from gcn_core.learning.hardware import CPU
from gcn_core.learning.run import Run
from gcn_core.learning.sparse_ops import DenseMatrix, SparseMatrix
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.operators import NORMALISATIONS
from gcn_core.runtime.memory import raise_if_cancelled

_NO_ITEMS = np.arange(0)
#: A batch of variants has about this many numbers in one layer.
_BATCH_NUMBERS = 2_000_000
#: Building Â anew costs about as much as handling this many numbers for each entry of Â and X.
_REBUILDING_COST = 30


class NetworkPredictor:
    """The `Predictor` for a finished run of one of our models."""

    keeps_edges = False

    def __init__(self, task: Task, run: Run, node: int) -> None:
        self.graph = task.graph
        self.node = node
        self._network = restore_network(task, run)
        self._setup = run.setup
        if run.setup.effective_remedy.drops_edges:  # That happens only in training.
            self._setup = replace(run.setup, remedy="none")
        self._problem = Problem.from_task(task, self._setup)
        self._field = self._field_of(self._problem)
        self._senders, self._receivers, self._weights = self.graph.edge_list()

        # A layer with a matrix of its own, such as Chebyshev's, may depend on the whole graph through it.
        shortcuts = self._setup.architecture.shortcuts
        has_own_matrix = (self._problem.matrix != self._problem.operator.matrix).nnz > 0
        self._is_batched = shortcuts.prune_nodes and shortcuts.sparse_features and not has_own_matrix
        self.edges_in_reach = self._find_edges_in_reach()

        entries = [block.matrix.nnz + block.shape[1] for block in self._blocks]
        self._layer_numbers = max(entries) * self._setup.hidden
        self.cost = sum(entries) * self._setup.hidden
        if not self._is_batched:
            self.cost += _REBUILDING_COST * (self._problem.matrix.nnz + self._problem.features.nnz)

    @torch.no_grad()
    def probabilities(self, change: Change) -> Array:
        """Return the node's probabilities (classes,) after a change."""
        field = self._field
        if change.edges:
            kept = np.delete(np.arange(len(self._weights)), change.edges)
            senders, receivers, weights = self._senders[kept], self._receivers[kept], self._weights[kept]
            adjacency = adjacency_matrix(self.graph.n_nodes, senders, receivers, weights, self.graph.directed)
            task = replace(self._problem.task, graph=replace(self.graph, adjacency=adjacency))
            field = self._field_of(Problem.from_task(task, self._setup))
        scales = torch.ones(self.graph.inputs.shape[1])
        scales[list(change.features)] = 0
        return self._run(field, scales)[0].numpy()

    @torch.no_grad()
    def probabilities_without_each(self, edges: Array) -> Array:
        """Return the probabilities (1 + edges, classes) with all edges, and then without each of these."""
        if not self._is_batched or not len(edges):
            return try_edges_one_by_one(self, edges)

        scales = torch.ones(self.graph.inputs.shape[1])
        removals = _Removals(self._problem, self._field.nodes, self._blocks, edges)
        n_batches = -(-len(edges) * self._layer_numbers // _BATCH_NUMBERS)
        results = []
        for batch in np.array_split(np.arange(-1, len(edges)), min(n_batches, len(edges))):
            raise_if_cancelled()
            field = copy(self._field)
            field.blocks = list(removals.blocks_without_each(batch))
            results.append(self._run(field, scales, n_variants=len(batch)))
        return torch.cat(results).numpy()

    def feature_contributions(self, label: int) -> Array:
        """Return gradient × input for this class's probability, with one number for each feature.

        That is the derivative by a factor on the feature's whole column, at the factor 1.
        """
        field = self._field_of(self._problem, with_gradients=True)
        with torch.enable_grad():
            scales = torch.ones(self.graph.inputs.shape[1], requires_grad=True)
            [gradient] = torch.autograd.grad(self._run(field, scales)[0, label], scales)
        return gradient.double().numpy()

    @property
    def _blocks(self) -> list[SparseMatrix]:
        return [block for block in self._field.blocks if block is not None]

    def _field_of(self, problem: Problem, with_gradients: bool = False) -> ReceptiveField:
        items = np.array([self.node])
        return ReceptiveField(problem, items, items if with_gradients else _NO_ITEMS, seeds=1, device=CPU)

    def _run(self, field: ReceptiveField, scales: Tensor, n_variants: int = 1) -> Tensor:
        """Return the probabilities (variants, classes), with each column of X multiplied by its scale."""
        scaled = copy(field)
        scaled.features = _ScaledFeatures(field.features, scales, n_variants)
        return self._network(scaled)[:, 0].double().softmax(dim=-1)

    def _find_edges_in_reach(self) -> Array:
        """Return the edges that carry a message towards the node, or count in a degree that weighs one."""
        setup = self._setup
        n_hops = setup.layers * setup.architecture.reach
        target = np.array([self.node])
        is_in_reach = self._senders != self._receivers
        is_local = setup.architecture.shortcuts.prune_nodes and not setup.effective_remedy.is_global
        # Without degrees, a matrix of the layer's own is taken to differ from Â only entry by entry.
        if is_local and (self._is_batched or setup.norm == "sum"):
            hops = hops_to(self.graph.adjacency, target, n_hops)
            matters = self._arrows_that_matter(hops[self._senders], hops[self._receivers], n_hops)
            if not self.graph.directed:
                matters |= self._arrows_that_matter(hops[self._receivers], hops[self._senders], n_hops)
            is_in_reach &= matters
        else:
            hops = hops_to(undirected_adjacency(self.graph), target, self.graph.n_nodes)
        edges = np.flatnonzero(is_in_reach)
        return nearest_first(edges, hops[self._senders[edges]], hops[self._receivers[edges]])

    def _arrows_that_matter(self, sender_hops: Array, receiver_hops: Array, n_hops: int) -> Array:
        carries_message = receiver_hops < n_hops
        normalisation = NORMALISATIONS[self._setup.norm]
        if not n_hops or not normalisation.sender_power:
            return carries_message
        counted_at = sender_hops if normalisation.by_out_degree else receiver_hops
        return carries_message | (counted_at <= n_hops)


class _ScaledFeatures(DenseMatrix):
    """X with a factor on each column. Its products are computed once, and repeated for all variants."""

    def __init__(self, features: SparseMatrix | DenseMatrix, scales: Tensor, n_variants: int) -> None:
        self._features = features
        self._scales = scales
        self._n_variants = n_variants
        if isinstance(features, DenseMatrix):
            super().__init__(features.values * scales)

    def __matmul__(self, weight: Tensor) -> Tensor:
        product = self._features @ (self._scales[:, None] * weight)
        return product.expand(self._n_variants, -1, -1)


class _Removals:
    """Computes the blocks of Â on a receptive field, with one of the tried edges removed from the graph."""

    def __init__(self, problem: Problem, nodes: Array, blocks: list[SparseMatrix], tried: Array) -> None:
        self._normalisation = NORMALISATIONS[problem.setup.norm]
        self._blocks = blocks
        self._n_tried = len(tried)
        adjacency = problem.operator.adjacency
        graph = problem.task.graph
        numbers = EdgeNumbers(graph)
        # Each edge's position among the tried ones. The others, and the added loops, get the next number.
        positions = np.full(graph.adjacency.nnz + 1, len(tried))
        positions[tried] = np.arange(len(tried))

        def weights_by_position(rows: sp.csr_array, are_senders: bool) -> sp.csr_array:
            entries = rows.tocoo()
            ends = (nodes[entries.row], entries.col) if are_senders else (entries.col, nodes[entries.row])
            columns = positions[numbers.of(*ends)]
            return sp.csr_array((entries.data, (entries.row, columns)), shape=(len(nodes), len(tried) + 1))

        # Degrees are summed anew, because subtracting a weight could leave a rounding error in place of 0.
        self._received = weights_by_position(adjacency[nodes], are_senders=False)
        self._sent = self._received
        if self._normalisation.by_out_degree and graph.directed:
            self._sent = weights_by_position(sp.csr_array(adjacency.T)[nodes], are_senders=True)

        #: For each distinct block, the rows, the columns, the weights in Ã and the positions of its entries.
        self._entries = {}
        for block in set(blocks):
            rows, columns = block.matrix.tocoo().coords
            weights = adjacency[nodes[rows], nodes[columns]] if len(rows) else np.zeros(0)
            entry_positions = positions[numbers.of(nodes[columns], nodes[rows])]
            self._entries[block] = (rows, columns, weights, entry_positions)

    def blocks_without_each(self, removed: Array) -> list[SparseMatrix]:
        """Return each layer's block, with a variant for each position among the tried edges. −1 is none."""
        is_kept = removed[:, None] != np.arange(self._n_tried + 1)
        degrees = is_kept @ self._received.T
        sender_degrees = degrees if self._sent is self._received else is_kept @ self._sent.T
        variants = {}
        for block, (rows, columns, weights, positions) in self._entries.items():
            kept_weights = weights * is_kept[:, positions]
            values = self._normalisation.weigh(kept_weights, degrees[:, rows], sender_degrees[:, columns])
            variants[block] = block.with_values(torch.from_numpy(values).float())
        return [variants[block] for block in self._blocks]
