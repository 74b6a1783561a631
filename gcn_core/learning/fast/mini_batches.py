"""The input of each step of mini-batch training: some training nodes, with their sampled neighbours.

The graph and its features stay in main memory, and only a step's sample goes to the device. NumPy draws it,
so a seed gives the same samples on every device.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Role
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField, is_sparse
from gcn_core.learning.sparse_ops import DenseMatrix, SparseMatrix
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.sampling import NeighbourSampler, Sample
from gcn_core.text.translation import _


class SampledField(ReceptiveField):
    """The receptive field of a batch in its sampled graph, for one seed. Every node of it reaches the loss.

    A sample is in the order that the layers need, so nothing is searched for or renumbered here.
    """

    def __init__(
        self, problem: Problem, sample: Sample, features: sp.csr_array | Array, device: torch.device
    ) -> None:
        self._setup = problem.setup
        self._seeds = 1
        self._device = device
        self._n_targets = sample.sizes[0]
        self._target_rows = None
        self.items = sample.nodes[: self._n_targets]
        self.pooling = None
        # The first layer reads the last hop, and the last layer computes the batch.
        self.sizes = sample.sizes[::-1]
        self.blocks = [self._whole_to_device(sample.matrix)]
        for k in range(2, len(self.sizes)):
            self.blocks.append(self._whole_to_device(sample.matrix[: self.sizes[k], : self.sizes[k - 1]]))

        rows = features[sample.nodes]
        if isinstance(rows, np.ndarray):
            self.features = DenseMatrix(torch.from_numpy(rows).to(device)[None])
        else:
            self.features = self._whole_to_device(rows)

    def _whole_to_device(self, matrix: sp.csr_array) -> SparseMatrix:
        return self._to_device(matrix, gradient_rows=np.ones(matrix.shape[0], dtype=bool))


class MiniBatch(NamedTuple):
    """What one step trains on."""

    field: SampledField
    #: The classes of the batch, of shape (1, nodes).
    labels: Tensor


class MiniBatches:
    """An endless supply of mini-batches, all of which follow from the seed."""

    def __init__(self, problem: Problem, seed: int, device: torch.device) -> None:
        if type(problem.task) is not Task:
            raise ExplorerError(_("Neighbour sampling is offered only for node classification."))
        self._problem = problem
        self._device = device
        setup = problem.setup
        train_nodes = problem.task.items(Role.TRAIN)
        self._samples = NeighbourSampler(problem.matrix).epochs(
            train_nodes, setup.batch_size, setup.fan_out, seed
        )
        with np.errstate(over="ignore"):  # A model that overflows is reported as diverged.
            features = problem.features.astype(np.float32)
        self._features = features if is_sparse(features) else features.toarray()

    def __next__(self) -> MiniBatch:
        field = SampledField(self._problem, next(self._samples), self._features, self._device)
        labels = torch.tensor(self._problem.task.labels[field.items], device=self._device)
        return MiniBatch(field, labels[None])
