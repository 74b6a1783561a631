"""Training on a GPU. Without one, only the test on the meta device runs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from gcn_core import load_graph
from gcn_core.graphs.datasets.generators import GeneratorOptions, generate
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.learning.fast import randomness
from gcn_core.learning.fast.trainer import Trainer, train_seeds
from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import RECIPES, STOPPING_RULES, TASK_RECIPES, Setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.learning.tasks.task import Task
from gcn_core.maths.remedies import REMEDIES
from tests.learning.helpers import final_runs, needs_cuda
from tests.support.graphs import AWKWARD

BLOCKS = generate("blocks", GeneratorOptions(120, noise=3, homophily=0.3))
CORA = load_graph("cora")
SHORT = Setup(steps=12, dropout=0.3)
CASES = {
    "written-out backward pass": (CORA, Setup(steps=12)),
    "attention on Cora": (CORA, replace(RECIPES["gat"], steps=12)),
    "links": (Links.from_graph(CORA), replace(TASK_RECIPES["links"], steps=12)),
    "molecules": (Molecules.from_collection(mutag()), replace(TASK_RECIPES["molecules"], steps=4)),
    **{f"model {name}": (BLOCKS, replace(SHORT, model=name)) for name in MODELS},
    **{f"remedy {name}": (BLOCKS, replace(SHORT, remedy=name, layers=3)) for name in REMEDIES},
    **{
        f"stopping {rule}": (BLOCKS, Setup(stopping=rule, steps=140, learning_rate=0.03))
        for rule in STOPPING_RULES
    },
    **{
        f"{name}, {change}": (AWKWARD[name], replace(SHORT, norm="col", self_loops=False, **change))
        for name in ("no edges", "directed")
        for change in ({"model": "gat"}, {"remedy": "dropedge"})
    },
}


def train_case(case, device, curves=True, seeds=(0, 1)):
    return [run for batch in train_seeds(*CASES[case], seeds, device, curves) for run in batch]


def assert_same_runs(runs, others):
    for run, other in zip(runs, others, strict=True):
        assert run.kept_step == other.kept_step
        assert_array_equal(list(run.history.values()), list(other.history.values()))
        assert_array_equal(run.probabilities, other.probabilities)


class OneDevice(TorchDispatchMode):
    """Refuses what CUDA refuses: an operation on tensors of two devices, other than a copy or an index.

    Tensors on the meta device have no values, so a number that is read from one is made up.
    """

    def __torch_dispatch__(self, kernel, types, args=(), kwargs=None):
        aten = torch.ops.aten
        kwargs = kwargs or {}
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if torch.is_tensor(leaf) and leaf.dim()]
        if kernel not in (aten.copy_.default, aten.index.Tensor):
            assert len({tensor.device for tensor in tensors}) <= 1, f"{kernel} mixes devices"
        if kernel is aten._local_scalar_dense.default and args[0].is_meta:
            return 1
        return kernel(*args, **kwargs)


@pytest.fixture
def gpu_noise_on_the_cpu(monkeypatch):
    monkeypatch.setattr(
        randomness, "_TorchGenerators", lambda keys: randomness.SplitMix64(keys, torch.device("cpu"))
    )


@pytest.mark.parametrize("case", CASES)
def test_a_step_keeps_all_its_tensors_on_one_device(case, monkeypatch):
    # The AUC is computed in main memory, from values that the meta device does not have.
    monkeypatch.setattr(Links, "metric", Task.metric)
    with OneDevice():
        trainer = Trainer(*CASES[case], (0, 1), "meta")
        trainer.step()
    assert all(gradient.is_meta for gradient in trainer._gradients.values())


@needs_cuda
@pytest.mark.parametrize("case", CASES)
def test_the_gpu_follows_the_cpu(case, gpu_noise_on_the_cpu):
    for cpu, gpu in zip(train_case(case, "cpu"), train_case(case, "cuda"), strict=True):
        assert gpu.device.startswith("cuda (") and (gpu.steps, gpu.kept_step) == (cpu.steps, cpu.kept_step)
        for curve in ("train_loss", "validation_loss"):
            assert_allclose(gpu.history[curve], cpu.history[curve], atol=2e-3, rtol=2e-3)


@needs_cuda
def test_the_train_page_sees_the_same_inside_the_model():
    setups = [Setup(steps=20), Setup(model="gat", steps=20)]
    cpu = final_runs(CORA, setups, seed=0, device="cpu")[0]
    gpu = final_runs(CORA, setups, seed=0, device="cuda")[0]
    assert len(gpu.snapshots) == 21
    for own, other in zip(gpu.snapshots, cpu.snapshots, strict=True):
        assert_allclose(own.gradients, other.gradients, rtol=1e-2)
        assert np.mean(own.predicted == other.predicted) > 0.99


@needs_cuda
def test_users_who_share_the_gpu_get_their_solo_results():
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda case: train_case(case, "cuda"), CASES))
    for case, runs in zip(CASES, together, strict=True):
        assert_same_runs(runs, train_case(case, "cuda"))


@needs_cuda
def test_a_run_that_is_stepped_from_a_new_thread_each_time_is_the_same():
    trainer = Trainer(*CASES["model gcn"], (0, 1), "cuda")
    while not trainer.done:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(trainer.step).result()
    assert_same_runs(trainer.finish(), train_case("model gcn", "cuda"))


@needs_cuda
def test_runs_that_end_or_are_dropped_give_their_memory_back():
    def reserved_after(runs):
        for _ in range(runs):
            train_case("attention on Cora", "cuda")
            dropped = Trainer(*CASES["attention on Cora"], [0], "cuda")
            dropped.step()
            dropped.step()
        return torch.cuda.memory_reserved()

    assert reserved_after(3) + 2**25 > reserved_after(30)


@needs_cuda
@pytest.mark.parametrize("megabytes", [30, 120, 300])
def test_a_gpu_that_is_really_full_leaves_the_run_to_the_cpu_and_trains_again(megabytes):
    expected = train_case("model gcn", "cuda")
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + megabytes * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        runs = train_case("attention on Cora", "cuda", seeds=range(30))
        assert len(runs) == 30 and runs[-1].gpu_problem.kind == "out-of-memory"
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert_same_runs(train_case("model gcn", "cuda"), expected)
