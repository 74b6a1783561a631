"""Run an experiment, reporting after every training step so that it can be watched and cancelled."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gcn_core.graphs.datasets import missing_download
from gcn_core.graphs.graph import Graph
from gcn_core.learning.experiments.catalogue import EXPERIMENTS, Trial
from gcn_core.learning.experiments.result import Cell, Result
from gcn_core.learning.fast.trainer import layer_outputs, train_seeds
from gcn_core.learning.hardware import describe_machine, pick_device
from gcn_core.learning.run import Run
from gcn_core.maths.measures import energy
from gcn_core.maths.spectrum import find_limit


def run_experiment(name: str, seeds: int | None = None, device: str = "auto") -> Iterator[Result]:
    """Yields the result so far. Seeds are 0, 1, 2, …"""
    experiment, start = EXPERIMENTS[name], time.perf_counter()
    seeds = seeds or experiment.seeds
    skipped = {trial.dataset for trial in experiment.trials if missing_download(trial.dataset)}
    trials = [trial for trial in experiment.trials if trial.dataset not in skipped]
    command = f"gcn-explorer experiment {name} --seeds {seeds}"
    result = Result(name, seeds, command, describe_machine(pick_device(device)), skipped=(*sorted(skipped),))
    yield result
    for number, trial in enumerate(trials):
        graph, earlier, cell = trial.graph(), result.cells, Cell(trial.row, trial.column, (), ())
        for runs in train_seeds(graph, trial.setup, range(seeds), device, curves=False):
            if runs:
                cell = _extended(cell, trial, graph, runs, experiment.measures_energy)
                result = replace(
                    result,
                    cells=(*earlier, cell),
                    progress=(number + len(cell.test) / seeds) / len(trials),
                    seconds=round(time.perf_counter() - start, 1),
                )
            yield result


def _extended(cell: Cell, trial: Trial, graph: Graph, runs: list[Run], with_energy: bool) -> Cell:
    energies = []
    if with_energy:
        limit = find_limit(graph, trial.setup.norm, trial.setup.self_loops)
        last_hidden = -1 if trial.setup.has_head else -2
        energies = [energy(limit, layer_outputs(graph, run)[last_hidden]) for run in runs]
    return replace(
        cell,
        test=(*cell.test, *(round(run.test_accuracy or 0.0, 5) for run in runs)),
        train=(*cell.train, *(round(float(run.history["train_accuracy"][run.kept_step]), 5) for run in runs)),
        energy=(*cell.energy, *(float(f"{e:.4g}") if np.isfinite(e) else None for e in energies)),
    )
