"""The part of a graph that can reach a set of target nodes, ready on the device.

Only 140 of Cora's nodes enter the loss. The last layer need only compute those, the layer before only their
neighbours, and so on. Nodes are ordered by their distance from the targets, so each layer's nodes are a
prefix of the previous layer's, and each layer gets the block of Â between the two.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch

from gcn_core.graphs.graph import Array
from gcn_core.graphs.structure import hops_to
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.setup import Setup
from gcn_core.learning.sparse_ops import DenseMatrix, SparseMatrix
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.operators import NORMALISATIONS, Operator, build_operator, inverse_power
from gcn_core.maths.remedies import DROPPED_SHARE

#: Features with more than this share of entries are stored densely.
_FULL = 0.25


@dataclass(frozen=True)
class Problem:
    """A task as one setup sees it."""

    task: Task
    setup: Setup
    operator: Operator
    #: What the layers multiply by: Â, or a variation of it from Kipf and Welling's Table 3.
    matrix: sp.csr_array
    features: sp.csr_array

    @classmethod
    def of(cls, task: Task, setup: Setup) -> "Problem":
        operator = build_operator(task.graph, setup.norm, self_loops=setup.self_loops)
        matrix, features = setup.architecture.matrix(operator.matrix), task.graph.inputs
        if setup.normalise_features:
            features = sp.diags_array(inverse_power(abs(features).sum(axis=1), 1)) @ features
        return cls(task, setup, operator, sp.csr_array(matrix), sp.csr_array(features))


class ReceptiveField:
    """Features and one block of Â a layer, for some items of a task.

    ``learning`` are the items that enter the loss. Gradients are right only for a loss on those.
    """

    def __init__(
        self, problem: Problem, items: Array, learning: Array, seeds: int, device: torch.device
    ) -> None:
        #: Row r of the last layer belongs to ``targets[r]``.
        targets, learners = problem.task.nodes(items), problem.task.nodes(learning)
        pooling, self.items = problem.task.pooling(items, problem.setup.pooling), items
        self.pooling = (
            None if pooling is None else SparseMatrix(pooling, np.isin(items, learning), seeds, device)
        )
        setup, remedy = problem.setup, problem.setup.effective_remedy
        reach = setup.architecture.reach
        distance = hops_to(problem.matrix, targets, setup.layers * reach)
        others = np.argsort(distance, kind="stable")[len(targets) :]
        order = np.concatenate([targets, others])
        #: How many nodes enter each layer, and how many leave the last.
        self.sizes = [int((distance <= left * reach).sum()) for left in range(setup.layers, -1, -1)]
        if remedy.is_global:
            self.sizes = [len(order)] * len(self.sizes)
        self.n_targets = len(targets)

        nodes = order[: self.sizes[0]]
        matrix, features = problem.matrix[nodes][:, nodes], problem.features[nodes]
        matrix.sort_indices()
        # A layer that reaches several hops multiplies again and again, so its block must be square.
        shapes = list(zip(self.sizes[1:] if reach == 1 else self.sizes, self.sizes[:-1], strict=False))
        to_loss = hops_to(problem.matrix, learners, setup.layers * reach)[nodes]
        if remedy.is_global:
            to_loss[:] = 0 if len(learners) else np.inf
        #: For each node, the hops to the nearest that enters the loss.
        self.to_loss = to_loss
        furthest = to_loss[np.isfinite(to_loss)].max(initial=0)
        reaches = [min(left * reach + reach - 1, furthest) for left in range(setup.layers - 1, -1, -1)]
        wanted = list(zip(shapes, reaches, strict=True))
        blocks = {
            (shape, hops): SparseMatrix(matrix[: shape[0], : shape[1]], to_loss <= hops, seeds, device)
            for shape, hops in set(wanted)
        }
        self.blocks: list[SparseMatrix | None] = [blocks[key] for key in wanted]

        # With nothing random between them, Â(XW) = (ÂX)W, and ÂX can be computed once for all steps.
        is_fixed = len(learning) and not (setup.dropout or setup.has_stem or remedy.drops_edges)
        self.features: SparseMatrix | DenseMatrix
        if features.nnz <= _FULL * features.shape[0] * features.shape[1]:
            self.features = SparseMatrix(features, np.isfinite(to_loss), seeds, device)
        else:
            values = features.astype(np.float32).toarray()
            if setup.architecture.propagates_like_gcn and is_fixed:
                values, self.blocks[0] = matrix[: self.sizes[1]].astype(np.float32) @ values, None
            self.features = DenseMatrix(torch.from_numpy(values).to(device).expand(seeds, -1, -1))

        if remedy.drops_edges:
            # Degrees count all of Ã, also the entries that Â has lost to a degree of 0.
            adjacency = problem.operator.adjacency[nodes][:, nodes]
            self._whole = SparseMatrix(adjacency.sorted_indices(), to_loss <= 0, seeds, device)
            ends = np.array(self._whole.matrix.tocoo().coords, dtype=np.int64)
            # Both directions of an undirected edge share a number, and so a draw.
            one, other = ends if problem.task.graph.directed else np.sort(ends, axis=0)
            numbers = np.unique(one * len(nodes) + other, return_inverse=True)[1]
            self._edge_of_entry = torch.tensor(numbers, device=device)
            self._kind = NORMALISATIONS[setup.norm]

    def thinned_blocks(self, random: Randomness) -> list[SparseMatrix | None]:
        """The blocks after DropEdge: each seed draws its own edges, the same for all layers. Loops stay."""
        whole, (receivers, senders) = self._whole, self._whole.ends
        draws = random.uniform(len(self._edge_of_entry)).index_select(1, self._edge_of_entry)
        kept = (whole.values * ((draws >= DROPPED_SHARE) | (receivers.nodes == senders.nodes)))[..., None]
        degrees = receivers.add(kept)
        sender_degrees = senders.add(kept) if self._kind.by_out_degree else degrees
        values = self._kind.weigh(kept, receivers.gather(degrees), senders.gather(sender_degrees))
        return [whole.with_values(values[..., 0])] * len(self.blocks)
