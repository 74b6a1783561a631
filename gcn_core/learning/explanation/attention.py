"""The attention coefficients of a trained GAT, and what they are worth."""

import numpy as np
import torch
from torch import Tensor

from gcn_core.learning.explanation.coefficients import Attention
from gcn_core.learning.fast.receptive_field import Problem, ReceptiveField
from gcn_core.learning.fast.trainer import restore_network
from gcn_core.learning.footprint import forward_bytes
from gcn_core.learning.hardware import CPU, explain_out_of_memory
from gcn_core.learning.models import GAT
from gcn_core.learning.run import Run
from gcn_core.learning.tasks.task import Task
from gcn_core.runtime.memory import Reservation
from gcn_core.runtime.scheduler import worker_slot

_NO_ITEMS = np.arange(0)


@explain_out_of_memory()
def read_attention(task: Task, run: Run) -> Attention:
    """Run a trained GAT on the CPU, and return every layer's coefficients."""
    model = run.setup.architecture
    assert isinstance(model, GAT)
    with Reservation(forward_bytes(task, run.setup)), worker_slot(), torch.no_grad():
        problem = Problem.from_task(task, run.setup)
        field = ReceptiveField(problem, np.arange(task.graph.n_nodes), _NO_ITEMS, seeds=1, device=CPU)
        network = restore_network(task, run)
        outputs: list[Tensor] = []
        network(field, layer_outputs=outputs)

        inputs = [field.network_input(), *outputs[:-1]]
        coefficients = []
        for h, w, a_hat in zip(inputs, network.layers, field.blocks, strict=True):
            coefficients.append(model.attention(model.messages(h, w), w, a_hat)[0].numpy())

        # With these vectors at 0 all scores are equal, and so every node takes the mean of its neighbours.
        for w in network.layers:
            w["attend_sender"].zero_()
            w["attend_receiver"].zero_()
        predicted_with_mean = network(field)[0].argmax(dim=-1).numpy()

    receivers, senders = problem.matrix.sorted_indices().tocoo().coords
    return Attention(senders, receivers, coefficients, predicted_with_mean)
