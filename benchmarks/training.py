"""Training time against PyG, on the same data, recipe and evaluation, side by side in one run.

    python -m benchmarks.training [--device cuda] [--only cora-tutorial ...]

A single run evaluates training and validation nodes, without dropout, after every step. The 100-seed case
evaluates only at the end. Early stopping is off on both sides, so both take the same number of steps. Times
include building the model and the final test, and exclude loading the graph. The three take turns, so that a
slow spell of the machine falls on all of them. A single run's time is the best of five turns. Each first
takes three untimed steps, since a GPU loads its kernels when they are first used.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import mean

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_torch_csr_tensor

from benchmarks.measuring import alone
from gcn_core.graphs.datasets import load_built_in, missing_download
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.pyg import to_data
from gcn_core.learning.fast.trainer import train_seeds
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.setup import Setup, make_setup

#: Name → graph, recipe, seeds, and the CPU's target against the tutorial's code. Against tuned PyG it is 3.
#: On a GPU, the target is 50 for the hundred seeds.
CASES = {
    "cora-tutorial": ("cora", "tutorial", 1, 15),
    "cora-kipf": ("cora", "kipf", 1, 15),
    "facebook": ("facebook", "tutorial", 1, 15),
    "cora-100-seeds": ("cora", "tutorial", 100, 60),
}


def with_pyg(data: Data, setup: Setup, seed: int, tuned: bool, curves: bool) -> float:
    """``GCNConv`` as tutorials write it, or tuned: cached normalisation, sparse adjacency and features."""
    torch.manual_seed(seed)
    x, edges, y = data.x, data.edge_index, data.y
    if setup.normalise_features:
        x = x / x.sum(dim=1, keepdim=True).clamp(min=1)
    if tuned:
        edges = to_torch_csr_tensor(edges[:, edges[0] != edges[1]], size=len(x))
        x = x.to_sparse_csr() if x.count_nonzero() < x.numel() / 4 else x
    sizes = [(x.shape[1], setup.hidden), (setup.hidden, int(y.max()) + 1)]
    first, second = (GCNConv(*size, cached=tuned, bias=not setup.plain_glorot).to(y.device) for size in sizes)
    groups = [(first, setup.weight_decay), (second, setup.inner_decay)]
    optimiser = torch.optim.Adam(
        [{"params": layer.parameters(), "weight_decay": decay} for layer, decay in groups],
        setup.learning_rate,
    )

    def drop(h: Tensor, rate: float) -> Tensor:
        if rate and h.layout == torch.sparse_csr:
            values = functional.dropout(h.values(), rate)
            return torch.sparse_csr_tensor(h.crow_indices(), h.col_indices(), values, h.shape)
        return functional.dropout(h, rate) if rate else h

    def forward(rate: float) -> Tensor:
        return second(drop(first(drop(x, rate), edges).relu(), rate), edges)

    @torch.no_grad()
    def evaluate(*masks: Tensor) -> list[tuple[float, float]]:
        scores = forward(0)
        return [
            (
                float(functional.cross_entropy(scores[m], y[m])),
                float((scores[m].argmax(1) == y[m]).float().mean()),
            )
            for m in masks
        ]

    for _ in range(setup.steps):
        optimiser.zero_grad()
        functional.cross_entropy(forward(setup.dropout)[data.train_mask], y[data.train_mask]).backward()
        optimiser.step()
        if curves:
            evaluate(data.train_mask, data.val_mask)
    return evaluate(data.test_mask)[0][1]


def pyg_seeds(data: Data, setup: Setup, seeds: int, tuned: bool) -> list[float]:
    return [with_pyg(data, setup, seed, tuned, curves=seeds == 1) for seed in range(seeds)]


def our_seeds(graph: Graph, setup: Setup, seeds: int, device: str) -> list[float]:
    batches = train_seeds(graph, setup, range(seeds), device, curves=seeds == 1)
    return [run.test_accuracy or 0.0 for batch in batches for run in batch]


def timed(work: Callable[[], list[float]]) -> tuple[float, float]:
    start = time.perf_counter()
    accuracy = mean(work())
    return time.perf_counter() - start, accuracy


def train_facebook() -> None:
    our_seeds(load_built_in("facebook"), Setup(), 1, "cpu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    choice = DeviceChoice(arguments.device)
    device = choice.device
    print(choice.machine)
    print(
        "| Work | Ours | Tutorial | Ratio (target) | Tuned PyG | Ratio (target) | Accuracies |\n"
        + "|---" * 7
        + "|"
    )
    for case in arguments.only:
        name, recipe, seeds, target = CASES[case]
        if missing_download(name):
            print(f"| {case} | skipped: run `gcn-explorer download {name}` |")
            continue
        graph, setup = load_built_in(name), make_setup(recipe, stopping="never")
        data, repeats = to_data(graph).to(device), 5 if seeds == 1 else 1
        rivals = [
            partial(our_seeds, graph, device=arguments.device),
            *(partial(pyg_seeds, data, tuned=is_tuned) for is_tuned in (False, True)),
        ]
        for work in rivals:
            work(replace(setup, steps=3), min(seeds, 2))
        rounds = [[timed(partial(work, setup, seeds)) for work in rivals] for _ in range(repeats)]
        ours, plain, tuned = map(min, zip(*rounds, strict=True))
        print(
            f"| {case} | {ours[0]:.2f} s | {plain[0]:.2f} s | {plain[0] / ours[0]:.1f}× ({target}×) "
            f"| {tuned[0]:.2f} s | {tuned[0] / ours[0]:.1f}× (3×) "
            f"| {ours[1]:.1%} / {plain[1]:.1%} / {tuned[1]:.1%} |",
            flush=True,
        )
    if "facebook" in arguments.only and not missing_download("facebook") and device.type == "cpu":
        print(f"Loading Facebook and training on it peaks at {alone(train_facebook)[1]}.")


if __name__ == "__main__":
    main()
