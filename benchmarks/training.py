"""Training time against PyG, on the same data, recipe and evaluation, side by side in one run.

    python -m benchmarks.training [--device cuda] [--only cora-tutorial ...]

A single run evaluates training and validation nodes, without dropout, after every step. The 100-seed case
evaluates only at the end. Early stopping is off on both sides, so both take the same number of steps. Times
include building the model and the final test, and exclude loading the graph. The three alternate, so that a
slow spell of the machine falls on all of them. A single run's time is the best of five rounds. Each first
takes three untimed steps, since a GPU loads its kernels when they are first used.

The case ``user-module`` trains one ``nn.Module`` with ``gcn.train`` and in a plain loop, in the same way.
"""

import argparse
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from statistics import mean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_torch_csr_tensor

import gcn_core as gcn
from benchmarks.measuring import (
    Clock,
    Result,
    add_clock_option,
    checked_metric,
    print_header,
    print_row,
    race,
    run_in_fresh_process,
)
from gcn_core.graphs.datasets import load_built_in, missing_download
from gcn_core.graphs.graph import Graph
from gcn_core.graphs.pyg import to_data
from gcn_core.learning.fast.trainer import train_seeds
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.setup import Setup, make_setup


class Case(NamedTuple):
    """One row of the table. ``target`` is the speed-up over the tutorial's code that the CPU should reach."""

    graph: str
    recipe: str
    seeds: int
    target: int


CASES = {
    "cora-tutorial": Case("cora", "tutorial", seeds=1, target=15),
    "cora-kipf": Case("cora", "kipf", seeds=1, target=15),
    "facebook": Case("facebook", "tutorial", seeds=1, target=15),
    "cora-100-seeds": Case("cora", "tutorial", seeds=100, target=60),
}
#: The speed-ups that a GPU should reach, by the number of seeds.
GPU_TARGETS = {1: 5, 100: 50}
TARGET_AGAINST_TUNED_PYG = 3
USER_MODULE = "user-module"


def dropout(h: Tensor, rate: float) -> Tensor:
    """Apply dropout to a dense tensor, or to the stored values of a CSR tensor."""
    if not rate:
        return h
    if h.layout == torch.sparse_csr:
        values = functional.dropout(h.values(), rate)
        return torch.sparse_csr_tensor(h.crow_indices(), h.col_indices(), values, h.shape)
    return functional.dropout(h, rate)


def loss_and_accuracy(scores: Tensor, y: Tensor, mask: Tensor) -> tuple[float, float]:
    """Measure the scores of the masked nodes."""
    loss = functional.cross_entropy(scores[mask], y[mask])
    accuracy = (scores[mask].argmax(dim=1) == y[mask]).float().mean()
    return float(loss), float(accuracy)


def train_with_pyg(data: Data, setup: Setup, seed: int, tuned: bool, curves: bool) -> float:
    """Train two ``GCNConv`` layers, and return the test accuracy.

    The code is that of the tutorials, unless it is ``tuned``. It then caches the normalisation, and has a
    sparse adjacency matrix and sparse features.
    """
    torch.manual_seed(seed)
    x = data.x
    y = data.y
    edges = data.edge_index
    if setup.normalise_features:
        x = x / x.sum(dim=1, keepdim=True).clamp(min=1)
    if tuned:
        edges = to_torch_csr_tensor(edges[:, edges[0] != edges[1]], size=len(x))
        if x.count_nonzero() < x.numel() / 4:
            x = x.to_sparse_csr()
    n_classes = int(y.max()) + 1
    first = GCNConv(x.shape[1], setup.hidden, cached=tuned, bias=not setup.plain_glorot).to(y.device)
    second = GCNConv(setup.hidden, n_classes, cached=tuned, bias=not setup.plain_glorot).to(y.device)
    groups = [
        {"params": first.parameters(), "weight_decay": setup.weight_decay},
        {"params": second.parameters(), "weight_decay": setup.inner_decay},
    ]
    optimiser = torch.optim.Adam(groups, setup.learning_rate)

    def forward(dropout_rate: float) -> Tensor:
        h = first(dropout(x, dropout_rate), edges).relu()
        return second(dropout(h, dropout_rate), edges)

    @torch.no_grad()
    def evaluate(*masks: Tensor) -> list[tuple[float, float]]:
        scores = forward(dropout_rate=0)
        return [loss_and_accuracy(scores, y, mask) for mask in masks]

    for _step in range(setup.steps):
        optimiser.zero_grad()
        scores = forward(setup.dropout)
        functional.cross_entropy(scores[data.train_mask], y[data.train_mask]).backward()
        optimiser.step()
        if curves:
            evaluate(data.train_mask, data.val_mask)
    [(_loss, test_accuracy)] = evaluate(data.test_mask)
    return test_accuracy


def pyg_accuracies(data: Data, setup: Setup, seeds: int, tuned: bool) -> list[float]:
    """Train so many seeds with PyG, and return their test accuracies."""
    return [train_with_pyg(data, setup, seed, tuned, curves=seeds == 1) for seed in range(seeds)]


def our_accuracies(graph: Graph, setup: Setup, seeds: int, device: str) -> list[float]:
    """Train so many seeds with our trainer, and return their test accuracies."""
    batches = train_seeds(graph, setup, range(seeds), device, curves=seeds == 1)
    return [checked_metric(run) for batch in batches for run in batch]


def best_timings(
    trainers: Sequence[Callable[[Setup, int], list[float]]], setup: Setup, seeds: int, clock: Clock
) -> list[Result]:
    """Let these functions take turns at training so many seeds, which are the same in every round."""
    for train in trainers:
        train(replace(setup, steps=3), min(seeds, 2))

    def mean_accuracy(train: Callable[[Setup, int], list[float]], _round: int) -> float:
        return mean(train(setup, seeds))

    rounds = 5 if seeds == 1 else 1
    return race([partial(mean_accuracy, train) for train in trainers], rounds, clock)


def measure_case(case: Case, device: torch.device, clock: Clock) -> list[str]:
    """Time our trainer, the tutorial's code and tuned PyG, and return the cells of the case's row."""
    graph = load_built_in(case.graph)
    data = to_data(graph).to(device)
    setup = make_setup(case.recipe, stopping="never")
    trainers = [
        partial(our_accuracies, graph, device=device.type),
        partial(pyg_accuracies, data, tuned=False),
        partial(pyg_accuracies, data, tuned=True),
    ]
    ours, tutorial, tuned = best_timings(trainers, setup, case.seeds, clock)
    target = GPU_TARGETS[case.seeds] if device.type == "cuda" else case.target
    return [
        f"{ours.seconds:.2f} s",
        f"{tutorial.seconds:.2f} s",
        f"{tutorial.seconds / ours.seconds:.1f}× ({target}×)",
        f"{tuned.seconds:.2f} s",
        f"{tuned.seconds / ours.seconds:.1f}× ({TARGET_AGAINST_TUNED_PYG}×)",
        f"{ours.metric:.1%} / {tutorial.metric:.1%} / {tuned.metric:.1%}",
    ]


class TutorialGCN(torch.nn.Module):
    """The module that a user writes after PyG's tutorial."""

    def __init__(self, n_features: int, n_classes: int) -> None:
        super().__init__()
        self.first = GCNConv(n_features, 16)
        self.second = GCNConv(16, n_classes)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        """Return the class scores."""
        h = self.first(x, edge_index).relu()
        return self.second(functional.dropout(h, 0.5, self.training), edge_index)


def plain_loop_accuracies(data: Data, setup: Setup, seeds: int) -> list[float]:
    """Train `TutorialGCN` in a user's own loop that records our four curves, and return its accuracies."""
    accuracies = []
    for seed in range(seeds):
        torch.manual_seed(seed)
        model = TutorialGCN(data.num_features, int(data.y.max()) + 1).to(data.y.device)
        optimiser = torch.optim.Adam(model.parameters(), setup.learning_rate, weight_decay=setup.weight_decay)
        curves = []
        for step in range(setup.steps + 1):
            if step:
                optimiser.zero_grad()
                scores = model.train()(data.x, data.edge_index)
                functional.cross_entropy(scores[data.train_mask], data.y[data.train_mask]).backward()
                optimiser.step()
            with torch.no_grad():
                scores = model.eval()(data.x, data.edge_index)
            curves.append(
                [loss_and_accuracy(scores, data.y, mask) for mask in (data.train_mask, data.val_mask)]
            )
        accuracies.append(loss_and_accuracy(scores, data.y, data.test_mask)[1])
    return accuracies


def module_accuracies(graph: Graph, setup: Setup, seeds: int, device: str) -> list[float]:
    """Train `TutorialGCN` with ``gcn.train``, and return its test accuracies."""
    runs = gcn.train(graph, model=TutorialGCN, seeds=range(seeds), steps=setup.steps, device=device)
    return [checked_metric(run) for run in runs]


def describe_user_module(device: torch.device, clock: Clock) -> str:
    """Time a user's module on Cora, in ``gcn.train`` and in the user's own loop."""
    graph = load_built_in("cora")
    trainers = [
        partial(module_accuracies, graph, device=device.type),
        partial(plain_loop_accuracies, to_data(graph).to(device)),
    ]
    ours, plain = best_timings(trainers, Setup(), seeds=1, clock=clock)
    return (
        f"A user's module on Cora takes {ours.seconds:.2f} s in gcn.train and {plain.seconds:.2f} s in a "
        f"plain loop, a speed-up of {plain.seconds / ours.seconds:.2f}×. "
        f"The accuracies are {ours.metric:.1%} and {plain.metric:.1%}."
    )


def train_facebook() -> None:
    """Load Facebook and train on it, for the measurement of memory."""
    our_accuracies(load_built_in("facebook"), Setup(), seeds=1, device="cpu")


def main() -> None:
    """Print a row for each chosen case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--only", nargs="+", choices=[*CASES, USER_MODULE], default=[*CASES, USER_MODULE])
    add_clock_option(parser)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    choice = DeviceChoice(arguments.device)

    print(choice.hardware_description)
    header = ["Work", "Ours", "Tutorial", "Ratio (target)", "Tuned PyG", "Ratio (target)", "Accuracies"]
    print_header(header)
    for name in arguments.only:
        if name == USER_MODULE:
            continue
        case = CASES[name]
        if missing_download(case.graph):
            print_row([name, f"skipped: run `gcn-explorer download {case.graph}`"])
        else:
            print_row([name, *measure_case(case, choice.device, arguments.clock)])

    if USER_MODULE in arguments.only:
        print(describe_user_module(choice.device, arguments.clock))
    if "facebook" in arguments.only and not missing_download("facebook") and not choice.on_gpu:
        _result, peak = run_in_fresh_process(train_facebook)
        print(f"Loading Facebook and training on it peaks at {peak}.")


if __name__ == "__main__":
    main()
