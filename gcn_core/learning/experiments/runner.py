"""Runs an experiment, reporting after every training step so that it can be watched and cancelled."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from gcn_core.graphs.datasets import missing_download
from gcn_core.graphs.graph import Role
from gcn_core.learning.diagnosis.performance import largest_class_share
from gcn_core.learning.experiments.ablations import run_ablation
from gcn_core.learning.experiments.catalogue import EXPERIMENTS, VARIANTS, Experiment, Trial
from gcn_core.learning.experiments.result import Cell, Result
from gcn_core.learning.fast.trainer import layer_outputs, train_seeds
from gcn_core.learning.hardware import DeviceChoice
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.measures import dirichlet_energy
from gcn_core.maths.spectrum import find_limit


class _Measurement(NamedTuple):
    """What one seed achieved. The energy is NaN unless it was measured."""

    test: float
    train: float
    energy: float
    seconds: float = 0.0


def run_experiment(name: str, seeds: int | None = None, device: str = "auto") -> Iterator[Result]:
    """Run one of the `EXPERIMENTS`, and yield the result so far after every training step.

    ``seeds`` is the number of seeds, which are 0, 1, 2 and so on. By default it is the experiment's own.
    """
    experiment = EXPERIMENTS[name]
    start = time.perf_counter()
    seeds = seeds or experiment.seeds
    skipped = {trial.dataset for trial in experiment.trials if missing_download(trial.dataset)}
    trials = [trial for trial in experiment.trials if trial.dataset not in skipped]
    n_ablations = len(experiment.ablation_depths) * len(VARIANTS)
    choice = DeviceChoice(device)
    result = Result(
        name,
        seeds,
        command=f"gcn-explorer experiment {name} --seeds {seeds}",
        hardware=choice.hardware_description,
        skipped=tuple(sorted(skipped)),
        gpu_note=choice.problem_message,
    )
    yield result

    for trials_done, trial in enumerate(trials):
        earlier_cells = result.cells
        cell = Cell(trial.row, trial.column, test=(), train=())
        for measurements in _run_trial(trial, seeds, choice, experiment.measures_energy):
            if measurements:
                cell = _extend_cell(cell, measurements, experiment)
                result = replace(
                    result,
                    cells=(*earlier_cells, cell),
                    hardware=choice.hardware_description,
                    gpu_note=choice.problem_message,
                    progress=(trials_done + len(cell.test) / seeds) / (len(trials) + n_ablations),
                    seconds=round(time.perf_counter() - start, 1),
                )
            yield result
    yield from add_ablations(result, choice)


def add_ablations(result: Result, device: DeviceChoice) -> Iterator[Result]:
    """Add its experiment's ablations to a result that has all its cells, and yield it after every step."""
    start = time.perf_counter()
    plan = list(product(EXPERIMENTS[result.experiment].ablation_depths, VARIANTS))
    n_cells = len(result.cells)
    for number, (layers, variant) in enumerate(plan, start=1):
        for ablation in run_ablation(variant, layers, result.seeds, device):
            if ablation is not None:
                result = replace(
                    result,
                    ablations=(*result.ablations, ablation),
                    hardware=device.hardware_description,
                    gpu_note=device.problem_message,
                    progress=(n_cells + number) / (n_cells + len(plan)),
                    ablation_seconds=round(time.perf_counter() - start, 1),
                )
            yield result


def _run_trial(
    trial: Trial, n_seeds: int, device: DeviceChoice, with_energy: bool
) -> Iterator[list[_Measurement]]:
    """After every step, yield a measurement for each seed that has just been through all its folds.

    There are usually none. Each is the mean over the folds, weighted by their numbers of test items.
    """
    for folds, seeds in trial.folds_and_seeds(n_seeds):
        test_sizes = [len(task.items(Role.TEST)) for task in folds]
        by_seed: dict[int, list[_Measurement]] = {seed: [] for seed in seeds}
        for task in folds:
            for ended in _run_fold(trial, task, seeds, device, with_energy):
                completed = []
                for seed, measurement in ended.items():
                    by_seed[seed].append(measurement)
                    if task is folds[-1]:
                        means = np.average(by_seed[seed], axis=0, weights=test_sizes)
                        completed.append(_Measurement(*means.tolist()))
                yield completed


def _run_fold(
    trial: Trial, task: Task, seeds: range, device: DeviceChoice, with_energy: bool
) -> Iterator[dict[int, _Measurement]]:
    """After every step, yield the measurements of the seeds that have just ended on this fold."""
    if trial.is_baseline:
        test, train = (_baseline(trial, task, role) for role in (Role.TEST, Role.TRAIN))
        yield dict.fromkeys(seeds, _Measurement(test, train, energy=np.nan))
        return

    setup = trial.setup
    limit = find_limit(task.graph, setup.norm, setup.self_loops) if with_energy else None
    last_hidden_layer = -1 if setup.has_head else -2
    for runs in train_seeds(task, setup, seeds, device, curves=False):
        ended = {}
        for run in runs:
            energy = np.nan
            if limit:
                energy = dirichlet_energy(limit, layer_outputs(task, run)[last_hidden_layer])
            train = run.history["train_accuracy"][run.kept_step]
            ended[run.seed] = _Measurement(run.test_accuracy or 0.0, train, energy, run.seconds)
        yield ended


def _baseline(trial: Trial, task: Task, role: Role) -> float:
    """Return the metric of the task's rule without weights. For nodes it is that of the largest class."""
    if trial.task == "nodes":
        # A public split has equally many training labels of each class, so those name no largest one.
        return largest_class_share(task.labels[task.items(role)])
    return task.baseline(role)


def _extend_cell(cell: Cell, measurements: list[_Measurement], experiment: Experiment) -> Cell:
    """Return the cell with these seeds added, rounded as they are stored."""
    test = tuple(round(measurement.test, 5) for measurement in measurements)
    train = tuple(round(measurement.train, 5) for measurement in measurements)
    cell = replace(cell, test=(*cell.test, *test), train=(*cell.train, *train))
    if experiment.measures_time:
        seconds = tuple(float(f"{measurement.seconds:.3g}") for measurement in measurements)
        cell = replace(cell, seconds=(*cell.seconds, *seconds))
    if not experiment.measures_energy:
        return cell
    energies = tuple(_round_energy(measurement.energy) for measurement in measurements)
    return replace(cell, energy=(*cell.energy, *energies))


def _round_energy(energy: float) -> float | None:
    """Round to four significant digits. An undefined energy becomes None, because JSON has no NaN."""
    return float(f"{energy:.4g}") if np.isfinite(energy) else None
