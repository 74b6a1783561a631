"""Every model and task against plain PyG, on the same data, recipe and evaluation, side by side in one run.

    python -m benchmarks.models                            the rows that have targets, on Cora and MUTAG
    python -m benchmarks.models gat:8 links                only these rows
    python -m benchmarks.models --graphs karate pubmed     the same rows on other graphs

A row is ``MODEL:LAYERS`` with the recipe ``tutorial``, or ``MODEL:LAYERS:RECIPE``. The rows ``links`` and
``molecules`` have their tasks' recipes, and take a model as in ``molecules:gcn``. A graph is a built-in one,
or a number for a block model of so many nodes.

Both sides evaluate the training and validation items after every step, and neither stops early. Times include
building the model and the final test, and exclude loading the graph. After three untimed steps each, the two
take turns, with a new seed in each round. The best time counts, and the test metric is the mean.
"""

import argparse
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch

from benchmarks.graphs import named_graph
from benchmarks.measuring import Result, add_clock_option, checked_metric, print_header, print_row, race
from benchmarks.plain_pyg import baseline_for
from gcn_core.graphs.datasets import missing_download
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.learning.any_model import train_to_end
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import TASK_RECIPES, Setup, make_setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import Task, as_task

NODE_ROWS = [f"{model}:{layers}" for model in MODELS for layers in (2, 16)]
DEFAULT_ROWS = [*NODE_ROWS, "gat:8", "gat:2:gat", "gat:8:gat", "links", "molecules", "molecules:gcn"]


def task_and_setup(row: str, graph_name: str) -> tuple[Task, Setup]:
    """Return what a row trains."""
    kind, *options = row.split(":")
    if kind not in TASK_RECIPES:
        layers, *recipe = options
        setup = make_setup(*recipe, model=kind, layers=int(layers), stopping="never")
        return as_task(named_graph(graph_name)), setup
    setup = replace(TASK_RECIPES[kind], model=options[0]) if options else TASK_RECIPES[kind]
    if kind == "links":
        return Links.from_graph(named_graph(graph_name)), setup
    return Molecules.from_collection(mutag()), setup


def train_ours(task: Task, device: torch.device, setup: Setup, seed: int, curves: bool) -> float:
    """Train as ``gcn.train`` does, and return the test metric."""
    [run] = train_to_end(task, setup, [seed], device.type, curves)
    return checked_metric(run)


def measure(task: Task, setup: Setup, device: torch.device, arguments: argparse.Namespace) -> list[Result]:
    """Time our trainer and plain PyG."""
    trainers: list[Callable[..., float]] = [
        partial(train_ours, task, device),
        baseline_for(task, setup, device).train,
    ]
    for train in trainers:
        train(replace(setup, steps=3), 0, arguments.curves)
    contenders = [partial(train, setup, curves=arguments.curves) for train in trainers]
    return race(contenders, arguments.rounds, arguments.clock)


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", default=DEFAULT_ROWS)
    parser.add_argument("--graphs", nargs="+", default=["cora"])
    parser.add_argument("--steps", type=int, default=200, help="the most steps that a training takes")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-curves", dest="curves", action="store_false", help="evaluate only at the end")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    add_clock_option(parser)
    return parser.parse_args()


def main() -> None:
    """Print each chosen row on each chosen graph."""
    arguments = parse_arguments()
    warnings.simplefilter("ignore")
    choice = DeviceChoice(arguments.device)
    print(choice.hardware_description)
    print_header(["Graph", "Row", "Steps", "Ours", "PyG", "Ratio", "Test metric: ours, PyG"])
    for graph_name in arguments.graphs:
        if missing_download(graph_name):
            print_row([graph_name, f"skipped: run `gcn-explorer download {graph_name}`"])
            continue
        for row in arguments.rows:
            task, setup = task_and_setup(row, graph_name)
            is_molecules = isinstance(task, Molecules)
            if is_molecules and graph_name != arguments.graphs[0]:
                continue
            setup = replace(setup, steps=min(setup.steps, arguments.steps))
            ours, pyg = measure(task, setup, choice.device, arguments)
            times = [f"{ours.seconds:.2f} s", f"{pyg.seconds:.2f} s", f"{pyg.seconds / ours.seconds:.1f}×"]
            metrics = f"{100 * ours.metric:.1f}, {100 * pyg.metric:.1f}"
            print_row(["mutag" if is_molecules else graph_name, row, str(setup.steps), *times, metrics])


if __name__ == "__main__":
    main()
