"""Compare training on sampled mini-batches with full-batch training and with SGC.

    python -m benchmarks.sampling [--device cuda] [--only steps accuracy] [--seeds 5]

``steps`` measures one step on random graphs of equal mean degree, without evaluation. All sizes take their
steps in turn, so that other work slows them alike, and the fastest step counts. A step's memory
is what it allocates beyond the graph and the model: the peak of NumPy's arrays plus that of torch's tensors.

``accuracy`` trains GraphSAGE and the GCN in both ways, on Cora and on Facebook if that is downloaded.
"""

import argparse
import os
import time
import tracemalloc
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch.profiler import ProfilerActivity, profile

from benchmarks.measuring import MB, print_row, print_table
from gcn_core.graphs.datasets import load_built_in, missing_download
from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.learning.any_model import train_to_end
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.setup import make_setup
from gcn_core.learning.tasks.task import Task, as_task

SIZES = (20_000, 63_000, 200_000)
MEAN_DEGREE = 16
N_FEATURES = 64
N_CLASSES = 4
FAN_OUT = (10, 10)
#: The methods take turns for this many rounds, with so many steps in each.
ROUNDS = 5
STEPS_PER_ROUND = 8
METHODS = {
    "GraphSAGE, fan-out 10,10, batch 64": make_setup(model="sage", fan_out=FAN_OUT),
    "GCN, fan-out 10,10, batch 64": make_setup(model="gcn", fan_out=FAN_OUT),
    "GraphSAGE, full batch": make_setup(model="sage"),
    "SGC, full batch": make_setup(model="sgc"),
}


class Cost(NamedTuple):
    """What one method costs on one graph."""

    preparation_seconds: float
    step_seconds: float
    step_bytes: int


def random_task(n_nodes: int) -> Task:
    """Return a random graph with dense features and random labels, of which 60% are for training."""
    random = np.random.default_rng(0)
    senders, receivers = random.integers(n_nodes, size=(2, n_nodes * MEAN_DEGREE // 2))
    graph = Graph(
        tuple(map(str, range(n_nodes))),
        adjacency_matrix(n_nodes, senders, receivers, np.ones(len(senders)), False),
        features=sp.csr_array(random.normal(size=(n_nodes, N_FEATURES))),
        labels=random.integers(N_CLASSES, size=n_nodes),
        classes=tuple(map(str, range(N_CLASSES))),
    )
    return as_task(graph)


def step_seconds(trainer: Trainer) -> float:
    """Time one step."""
    start = time.perf_counter()
    trainer.step()
    if trainer.device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter() - start


def step_bytes(trainer: Trainer) -> int:
    """Return the memory that one step allocates."""
    tracemalloc.start()
    trainer.step()
    _now, array_peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    if trainer.device.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        trainer.step()
        return array_peak + torch.cuda.max_memory_allocated() - before
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as profiler:
        trainer.step()
    events = sorted(profiler.events(), key=lambda event: event.time_range.start)
    return array_peak + max(accumulate(event.self_cpu_memory_usage for event in events))


def measure(method: str, tasks: list[Task], device: torch.device) -> list[Cost]:
    """Return the method's cost on each graph."""
    setup = replace(METHODS[method], steps=10 * ROUNDS * STEPS_PER_ROUND)
    trainers = []
    preparations = []
    for task in tasks:
        start = time.perf_counter()
        trainer = Trainer(task, setup, [0], device, curves=False)
        trainer.step()  # The first step builds what later ones reuse.
        preparations.append(time.perf_counter() - start)
        trainers.append(trainer)
    timings: list[list[float]] = [[] for _trainer in trainers]
    for _round in range(ROUNDS):
        for trainer, seconds in zip(trainers, timings, strict=True):
            seconds += [step_seconds(trainer) for _step in range(STEPS_PER_ROUND)]
    return list(map(Cost, preparations, map(min, timings), map(step_bytes, trainers)))


def compare_steps(device: torch.device) -> None:
    """Print each method's cost at each size, and how much it grows from the smallest to the largest."""
    tasks = [random_task(n_nodes) for n_nodes in SIZES]
    header = ["Method", *(f"{n:,} nodes" for n in SIZES), "Time grows", "Memory grows", "Preparation"]
    rows = []
    for method in METHODS:
        costs = measure(method, tasks, device)
        first, last = costs[0], costs[-1]
        rows.append(
            [
                method,
                *(f"{1000 * cost.step_seconds:.1f} ms, {cost.step_bytes / MB:.1f} MB" for cost in costs),
                f"{last.step_seconds / first.step_seconds:.2f}×",
                f"{last.step_bytes / first.step_bytes:.2f}×",
                f"{first.preparation_seconds:.1f} to {last.preparation_seconds:.1f} s",
            ]
        )
    print_table(header, rows)


def compare_accuracies(device: str, n_seeds: int) -> None:
    """Print the test accuracy of each model with and without sampling, with its steps and time."""
    header = ["Graph", "Model", "Full batch", "Fan-out 10,10, batch 64"]
    print_row(header)
    print_row(["---"] * len(header))
    for name in ("cora", "facebook"):
        if missing_download(name):
            continue
        task = as_task(load_built_in(name))
        for model in ("sage", "gcn"):
            cells = []
            for fan_out in ((), FAN_OUT):
                setup = make_setup(model=model, fan_out=fan_out)
                runs = train_to_end(task, setup, range(n_seeds), device, curves=False)
                accuracies = 100 * np.array([run.test_accuracy for run in runs])
                seconds = np.mean([run.seconds for run in runs])
                accuracy = f"{accuracies.mean():.1f} ± {accuracies.std():.1f}"
                cells.append(f"{accuracy} in {runs[0].steps} steps, {seconds:.2f} s")
            print_row([name, setup.architecture.title, *cells])


def main() -> None:
    """Run the chosen comparisons."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--only", nargs="+", choices=["steps", "accuracy"], default=["steps", "accuracy"])
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # torch's profiler would report each start and stop.
    choice = DeviceChoice(arguments.device)
    print(f"{choice.hardware_description}\n")
    if "steps" in arguments.only:
        compare_steps(choice.device)
    if "accuracy" in arguments.only:
        compare_accuracies(arguments.device, arguments.seeds)


if __name__ == "__main__":
    main()
