"""Run an experiment, reporting after every training step so that it can be watched and cancelled."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gcn_core.graphs.datasets import missing_download
from gcn_core.graphs.graph import Array, Role
from gcn_core.learning.experiments.catalogue import EXPERIMENTS, Trial
from gcn_core.learning.experiments.result import Cell, Result
from gcn_core.learning.fast.trainer import layer_outputs, train_seeds
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.measures import dirichlet_energy
from gcn_core.maths.spectrum import find_limit


def run_experiment(name: str, seeds: int | None = None, device: str = "auto") -> Iterator[Result]:
    """Yields the result so far. Seeds are 0, 1, 2, …"""
    experiment, start = EXPERIMENTS[name], time.perf_counter()
    seeds = seeds or experiment.seeds
    skipped = {trial.dataset for trial in experiment.trials if missing_download(trial.dataset)}
    trials = [trial for trial in experiment.trials if trial.dataset not in skipped]
    command = f"gcn-explorer experiment {name} --seeds {seeds}"
    choice = DeviceChoice(device)
    result = Result(name, seeds, command, choice.machine, skipped=(*sorted(skipped),), gpu_note=choice.note)
    yield result
    for number, trial in enumerate(trials):
        earlier, cell = result.cells, Cell(trial.row, trial.column, (), ())
        for measured in _measured(trial, seeds, choice, experiment.measures_energy):
            if measured:
                cell = _extended(cell, measured, experiment.measures_energy)
                result = replace(
                    result,
                    cells=(*earlier, cell),
                    hardware=choice.machine,
                    gpu_note=choice.note,
                    progress=(number + len(cell.test) / seeds) / len(trials),
                    seconds=round(time.perf_counter() - start, 1),
                )
            yield result


def _measured(trial: Trial, seeds: int, device: DeviceChoice, with_energy: bool) -> Iterator[list[Array]]:
    """After every step, the seeds that have just been through all their folds, usually none.

    Each has its test and training metric and its energy: means over the folds, by their test items.
    """
    for folds, group in trial.folds_and_seeds(seeds):
        sizes = [len(task.items(Role.TEST)) for task in folds]
        found: dict[int, list[tuple[float, ...]]] = {seed: [] for seed in group}
        for task in folds:
            for ended in _on_one_fold(trial, task, group, device, with_energy):
                for seed, values in ended.items():
                    found[seed].append(values)
                yield [np.average(found[seed], 0, sizes) for seed in ended if task is folds[-1]]


def _on_one_fold(
    trial: Trial, task: Task, seeds: range, device: DeviceChoice, with_energy: bool
) -> Iterator[dict[int, tuple[float, ...]]]:
    if trial.is_baseline:
        yield dict.fromkeys(seeds, (task.baseline(Role.TEST), task.baseline(Role.TRAIN), np.nan))
        return
    limit = find_limit(task.graph, trial.setup.norm, trial.setup.self_loops) if with_energy else None
    last_hidden = -1 if trial.setup.has_head else -2
    for runs in train_seeds(task, trial.setup, seeds, device, curves=False):
        yield {
            run.seed: (
                run.test_accuracy or 0.0,
                run.history["train_accuracy"][run.kept_step],
                dirichlet_energy(limit, layer_outputs(task, run)[last_hidden]) if limit else np.nan,
            )
            for run in runs
        }


def _extended(cell: Cell, measured: list[Array], with_energy: bool) -> Cell:
    test, train, energies = np.transpose(measured).tolist()
    return replace(
        cell,
        test=(*cell.test, *(round(each, 5) for each in test)),
        train=(*cell.train, *(round(each, 5) for each in train)),
        energy=(
            *cell.energy,
            *(float(f"{e:.4g}") if np.isfinite(e) else None for e in energies if with_energy),
        ),
    )
