"""Compare the estimates in ``learning/footprint.py`` with the measured peak of a process, on Linux.

    python -m benchmarks.memory

Each case trains for a few steps in a process of its own, as the Train page would.
"""

import os
import re
from collections import deque
from dataclasses import replace
from pathlib import Path

import torch

from gcn_core import Graph, load_graph
from gcn_core.graphs.datasets.generators import GeneratorOptions, generate
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.live import live_training
from gcn_core.learning.setup import RECIPES, TASK_RECIPES, Setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import Task

MB = 2**20


def cases() -> dict[str, tuple[Graph | Task, Setup]]:
    karate, cora = load_graph("karate"), load_graph("cora")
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
        "blocks, GAT, 16 × 64": (
            generate("blocks", GeneratorOptions(2000)),
            Setup("gat", layers=16, hidden=64),
        ),
        "links of Cora, 2 × 1024": (Links.from_graph(cora), replace(TASK_RECIPES["links"], hidden=1024)),
        "molecules, 8 × 256": (
            Molecules.from_collection(mutag()),
            replace(TASK_RECIPES["molecules"], layers=8, hidden=256),
        ),
    }


def status_bytes(name: str) -> int:
    [kilobytes] = re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


def measured_peak(task: Graph | Task, setup: Setup) -> int:
    """A tiny run comes first, so that loading torch's kernels does not count."""
    deque(live_training(load_graph("karate"), [replace(setup, hidden=8, steps=2, pooling="")], 0, "cpu"), 0)
    before = status_bytes("VmRSS")
    deque(live_training(task, [replace(setup, steps=6)], 0, "cpu"), 0)
    return status_bytes("VmHWM") - before


def main() -> None:
    torch.set_num_threads(1)  # A pool of threads does not survive a fork.
    print("| Model | Estimate, MB | Measured, MB |\n|---|---|---|", flush=True)
    for name, (task, setup) in cases().items():
        if os.fork() == 0:
            estimate, peak = training_bytes(task, [setup]), measured_peak(task, setup)
            print(f"| {name} | {estimate // MB:,} | {peak // MB:,} |", flush=True)
            os._exit(0)
        os.wait()


if __name__ == "__main__":
    main()
