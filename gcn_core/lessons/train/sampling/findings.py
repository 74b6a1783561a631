"""How much of the graph one step of a sampled run touches."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.graph import Role
from gcn_core.graphs.structure import hops_to
from gcn_core.learning.setup import Setup
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.operators import build_operator
from gcn_core.maths.sampling import NeighbourSampler


@dataclass(frozen=True)
class StepSize:
    """The nodes whose features the first step of a run reads, beside those that a full-batch step reads."""

    #: The training nodes in the batch, and the nodes of its sample, which include those.
    n_batch: int
    n_sampled: int
    #: The nodes within reach of any training node.
    n_full: int
    steps_per_epoch: int

    @classmethod
    def of(cls, task: Task, setup: Setup, seed: int) -> "StepSize":
        """Draw the same first sample as the trainer does."""
        matrix = build_operator(task.graph, setup.norm, self_loops=setup.self_loops).matrix
        train_nodes = task.items(Role.TRAIN)
        sample = next(NeighbourSampler(matrix).epochs(train_nodes, setup.batch_size, setup.fan_out, seed))
        return cls(
            n_batch=sample.sizes[0],
            n_sampled=sample.sizes[-1],
            n_full=int(np.isfinite(hops_to(matrix, train_nodes, setup.layers)).sum()),
            steps_per_epoch=setup.steps_per_epoch(len(train_nodes)),
        )
