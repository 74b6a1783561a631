"""A short run on the GPU, compared with the same run on the CPU."""

from dataclasses import dataclass

import numpy as np

from gcn_core.graphs.datasets import load_built_in
from gcn_core.learning.fast.trainer import train_seeds
from gcn_core.learning.run import Run
from gcn_core.learning.setup import Setup

STEPS = 20
#: The two devices round differently, and the differences grow from step to step.
TOLERANCE = 2e-3
#: One model has its backward pass written out, and the other uses autograd. Neither has dropout, which the
#: two devices draw differently.
_SETUPS = (Setup(steps=STEPS), Setup(model="gat", steps=STEPS))


@dataclass(frozen=True)
class GpuCheck:
    """The result of the comparison.

    Attributes
    ----------
    passed
        Whether the GPU got through the run with the same losses as the CPU.
    difference
        The largest difference between the training losses, if both devices gave finite ones.
    error
        Why the GPU did not get through the run.
    """

    passed: bool
    difference: float | None = None
    error: str = ""


def compare_with_cpu() -> GpuCheck:
    """Train two small models on both devices, and compare their training losses."""
    differences = []
    for setup in _SETUPS:
        on_cpu = _train(setup, "cpu")
        on_gpu = _train(setup, "cuda")
        if on_gpu.gpu_problem is not None:
            return GpuCheck(passed=False, error=on_gpu.gpu_problem.message)
        if not np.isfinite(on_gpu.history["train_loss"]).all():
            return GpuCheck(passed=False)
        differences.append(abs(on_gpu.history["train_loss"] - on_cpu.history["train_loss"]).max())
    largest = float(max(differences))
    return GpuCheck(passed=largest <= TOLERANCE, difference=largest)


def _train(setup: Setup, device: str) -> Run:
    *_earlier_steps, ended_runs = train_seeds(load_built_in("cora"), setup, [0], device)
    return ended_runs[0]
