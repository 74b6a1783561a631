"""Compare the estimates in ``learning/footprint.py`` with the measured peak of a process, on Linux.

    python -m benchmarks.memory

Each case trains for a few steps in a process of its own, as the Train page would.
"""

import os
from collections import deque
from dataclasses import replace

import numpy as np
import torch

from benchmarks.measuring import MB, print_row, status_bytes
from gcn_core import Graph, load_graph
from gcn_core.graphs.datasets.generators import GeneratorOptions, generate
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.graphs.graph import adjacency_matrix
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.live import live_training
from gcn_core.learning.setup import RECIPES, TASK_RECIPES, Setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import Task


def cases() -> dict[str, tuple[Graph | Task, Setup]]:
    """Return the task and the setup of each row, by its title."""
    karate = load_graph("karate")
    cora = load_graph("cora")
    edges = np.random.default_rng(0).integers(2000, size=(2, 100_000))
    blocks = generate("blocks", GeneratorOptions(2000))
    crowded = replace(blocks, adjacency=adjacency_matrix(2000, *edges).sign())
    return {
        "karate, 5 × 4000": (karate, Setup(layers=5, hidden=4000)),
        "karate, GIN, 4 × 1500": (karate, Setup("gin", layers=4, hidden=1500)),
        "karate, Chebyshev, 4 × 1000": (
            karate,
            replace(RECIPES["kipf"], model="chebyshev3", layers=4, hidden=1000),
        ),
        "Cora, tutorial": (cora, Setup()),
        "Cora, 2 × 4096": (cora, Setup(hidden=4096)),
        "Cora, deep, 64 × 32": (cora, replace(RECIPES["deep"], layers=64)),
        "Cora, PairNorm, 32 × 64": (cora, replace(RECIPES["deep"], layers=32, hidden=64, remedy="pairnorm")),
        "Cora, GCNII, 16 × 64": (cora, RECIPES["gcnii"]),
        "Cora, GAT, 2 × 1024": (cora, replace(RECIPES["gat"], hidden=1024)),
        "blocks, GAT, 16 × 64": (blocks, Setup("gat", layers=16, hidden=64)),
        "blocks of degree 100, GAT, 2 × 64": (crowded, RECIPES["gat"]),
        "links of Cora, 2 × 1024": (Links.from_graph(cora), replace(TASK_RECIPES["links"], hidden=1024)),
        "molecules, 8 × 256": (
            Molecules.from_collection(mutag()),
            replace(TASK_RECIPES["molecules"], layers=8, hidden=256),
        ),
    }


def train_to_end(task: Graph | Task, setup: Setup) -> None:
    """Train one model as the Train page does, and drop every report."""
    deque(live_training(task, [setup], seed=0, device="cpu"), maxlen=0)


def measured_peak(task: Graph | Task, setup: Setup) -> int:
    """Return the bytes by which a few steps raise the peak memory of this process."""
    # A tiny run comes first, so that loading torch's kernels does not count.
    train_to_end(load_graph("karate"), replace(setup, hidden=8, steps=2, pooling=""))
    before = status_bytes("VmRSS")
    train_to_end(task, replace(setup, steps=6))
    return status_bytes("VmHWM") - before


def main() -> None:
    """Print the estimate and the measured peak of every case."""
    torch.set_num_threads(1)  # A pool of threads does not survive a fork.
    print("| Model | Estimate, MB | Measured, MB |\n|---|---|---|", flush=True)
    for name, (task, setup) in cases().items():
        is_child = os.fork() == 0
        if is_child:
            estimate = training_bytes(task, [setup])
            peak = measured_peak(task, setup)
            print_row([name, f"{estimate // MB:,}", f"{peak // MB:,}"])
            os._exit(0)
        os.wait()


if __name__ == "__main__":
    main()
