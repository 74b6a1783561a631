"""The part of a graph that can reach a set of target nodes, ready on the device.

Only 140 of Cora's nodes enter the loss. The last layer need only compute those, the layer before only their
neighbours, and so on. Nodes are ordered by their distance from the targets, so each layer's nodes are a
prefix of the previous layer's, and each layer gets the block of Â between the two.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from scipy.sparse.linalg import eigsh

from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import hops_to
from gcn_core.learning.fast.products import DenseMatrix, SparseMatrix
from gcn_core.learning.fast.randomness import Randomness
from gcn_core.learning.setup import MODELS, Setup
from gcn_core.maths.operators import NORMALISATIONS, Operator, build_operator, inverse_power
from gcn_core.maths.remedies import REMEDIES, drop_edges, edge_numbers

#: Features with more than this share of entries are stored densely.
_FULL = 0.25


@dataclass(frozen=True)
class Problem:
    """A graph as one setup sees it."""

    graph: Graph
    setup: Setup
    operator: Operator
    #: What the layers multiply by: Â, or a variation of it from Kipf and Welling's Table 3.
    matrix: sp.csr_array
    features: sp.csr_array

    @classmethod
    def of(cls, graph: Graph, setup: Setup) -> "Problem":
        operator = build_operator(graph, setup.norm, self_loops=setup.self_loops)
        matrix, features = operator.matrix, graph.inputs
        identity = sp.eye_array(graph.n_nodes, format="csr")
        if setup.model == "single":
            matrix = identity + matrix
        elif setup.model.startswith("chebyshev"):
            matrix = 2 / _largest_eigenvalue(identity - matrix) * (identity - matrix) - identity
        if setup.normalise_features:
            features = sp.diags_array(inverse_power(abs(features).sum(axis=1), 1)) @ features
        return cls(graph, setup, operator, sp.csr_array(matrix), sp.csr_array(features))


class Field:
    """Features and one block of Â a layer. Row r of the model's output belongs to ``targets[r]``.

    ``learners`` are the targets that enter the loss. Gradients are right only for a loss on those.
    """

    def __init__(
        self, problem: Problem, targets: Array, learners: Array, seeds: int, device: torch.device
    ) -> None:
        setup, remedy = problem.setup, REMEDIES[problem.setup.remedy]
        reach = MODELS[setup.model].reach
        distance = hops_to(problem.matrix, targets, setup.layers * reach)
        others = np.argsort(distance, kind="stable")[len(targets) :]
        order = np.concatenate([targets, others])
        #: How many nodes enter each layer, and how many leave the last.
        self.sizes = [int((distance <= left * reach).sum()) for left in range(setup.layers, -1, -1)]
        if remedy.is_global or setup.model == "gat":
            self.sizes = [len(order) if remedy.is_global else self.sizes[0]] * len(self.sizes)
        self.n_targets = len(targets)

        nodes = order[: self.sizes[0]]
        matrix, features = problem.matrix[nodes][:, nodes], problem.features[nodes]
        matrix.sort_indices()
        # A layer that reaches several hops multiplies again and again, so its block must be square.
        shapes = list(zip(self.sizes[1:] if reach == 1 else self.sizes, self.sizes[:-1], strict=False))
        to_loss = hops_to(problem.matrix, learners, setup.layers * reach)[nodes]
        if remedy.is_global:
            to_loss[:] = 0 if len(learners) else np.inf
        furthest = to_loss[np.isfinite(to_loss)].max(initial=0)
        reaches = [min(left * reach + reach - 1, furthest) for left in range(setup.layers - 1, -1, -1)]
        wanted = list(zip(shapes, reaches, strict=True))
        blocks = {
            (shape, hops): SparseMatrix(matrix[: shape[0], : shape[1]], to_loss <= hops, seeds, device)
            for shape, hops in set(wanted)
        }
        self.blocks: list[SparseMatrix | None] = [blocks[key] for key in wanted]

        # With nothing random between them, Â(XW) = (ÂX)W, and ÂX can be computed once for all steps.
        is_fixed = not (setup.dropout or setup.has_stem or remedy.drops_edges)
        self.features: SparseMatrix | DenseMatrix
        if features.nnz <= _FULL * features.shape[0] * features.shape[1]:
            self.features = SparseMatrix(features, np.isfinite(to_loss), seeds, device)
        else:
            values = features.astype(np.float32).toarray()
            if setup.model in ("gcn", "gnn") and is_fixed:
                values, self.blocks[0] = matrix[: self.sizes[1]].astype(np.float32) @ values, None
            self.features = DenseMatrix(torch.from_numpy(values).to(device).expand(seeds, -1, -1))

        entries = matrix.tocoo()
        self.edge_index = torch.tensor(np.array([entries.col, entries.row]), dtype=torch.long, device=device)
        if remedy.drops_edges:
            self._kind = NORMALISATIONS[setup.norm]
            adjacency = problem.operator.adjacency[nodes][:, nodes]
            self._weights = torch.tensor(
                sp.csr_array(adjacency.multiply(matrix != 0)).sorted_indices().data, device=device
            ).float()
            numbers = edge_numbers(
                entries.row.astype(np.int64), entries.col.astype(np.int64), len(nodes), problem.graph.directed
            )
            self._edge_of_entry = torch.tensor(np.unique(numbers, return_inverse=True)[1], device=device)

    def thinned_blocks(self, random: Randomness) -> list[SparseMatrix | None]:
        """The blocks after DropEdge: each seed draws its own edges, the same for all layers."""
        senders, receivers = self.edge_index
        values = [
            drop_edges(torch, self._kind, self._weights, receivers, senders, self.sizes[0], draws)
            for draws in random.uniform(len(self._weights))[:, self._edge_of_entry]
        ]
        whole = self.blocks[0]
        assert whole is not None
        return [whole.with_values(torch.stack(values).float())] * len(self.blocks)


def _largest_eigenvalue(laplacian: sp.csr_array) -> float:
    """Of a normalised Laplacian. Its upper bound, 2, serves where the graph is too small for the solver."""
    n = laplacian.shape[0]
    if n < 3 or not laplacian.count_nonzero():
        return 2.0
    start = np.random.default_rng(0).normal(size=n)
    return float(eigsh((laplacian + laplacian.T) / 2, 1, which="LA", v0=start, tol=1e-3)[0][0])
