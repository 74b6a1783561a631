"""Training on a CUDA card. Without one, only the replay is tried, with a stand-in for the card's recorder."""

from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from gcn_core import ExplorerError, load_graph
from gcn_core.graphs.datasets.generators import Order, generate
from gcn_core.graphs.datasets.mutag import mutag
from gcn_core.learning.fast import randomness, replay
from gcn_core.learning.fast.trainer import Trainer, train_seeds
from gcn_core.learning.live import live_training
from gcn_core.learning.models import MODELS
from gcn_core.learning.setup import RECIPES, STOPPING, TASK_RECIPES, Setup
from gcn_core.learning.tasks.links import Links
from gcn_core.learning.tasks.molecules import Molecules
from gcn_core.maths.remedies import REMEDIES
from tests.support.graphs import AWKWARD

cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
BLOCKS, CORA = generate("blocks", Order(120, noise=3, homophily=0.3)), load_graph("cora")
SHORT = Setup(steps=12, dropout=0.3)
CASES = {
    "written-out backward pass": (CORA, Setup(steps=12)),
    "attention on Cora": (CORA, replace(RECIPES["gat"], steps=12)),
    "links": (Links.of(CORA), replace(TASK_RECIPES["links"], steps=12)),
    "molecules": (Molecules.of(mutag()), replace(TASK_RECIPES["molecules"], steps=4)),
    **{f"model {name}": (BLOCKS, replace(SHORT, model=name)) for name in MODELS},
    **{f"remedy {name}": (BLOCKS, replace(SHORT, remedy=name, layers=3)) for name in REMEDIES},
    **{
        f"stopping {rule}": (BLOCKS, Setup(stopping=rule, steps=140, learning_rate=0.03)) for rule in STOPPING
    },
    **{
        f"{name}, {change}": (AWKWARD[name], replace(SHORT, norm="col", self_loops=False, **change))
        for name in ("no edges", "directed")
        for change in ({"model": "gat"}, {"remedy": "dropedge"})
    },
}


def trained(case, device, curves=True, seeds=(0, 1)):
    return [run for batch in train_seeds(*CASES[case], seeds, device, curves) for run in batch]


def assert_same(runs, others):
    for run, other in zip(runs, others, strict=True):
        assert run.kept_step == other.kept_step
        assert_array_equal(list(run.history.values()), list(other.history.values()))
        assert_array_equal(run.probabilities, other.probabilities)


class Tape(TorchDispatchMode):
    """As a CUDA graph does, it repeats the same kernels on the same memory, with no Python between them."""

    def __init__(self, work):
        super().__init__()
        self.kernels, self.has_just_run = [], True
        with self:
            work()

    def __torch_dispatch__(self, kernel, types, args=(), kwargs=None):
        waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(kernel.tags)
        assert not waits and kernel is not torch.ops.aten.lift_fresh.default, f"{kernel} cannot be recorded"
        result = kernel(*args, **(kwargs or {}))
        self.kernels.append((kernel, args, kwargs or {}, result))
        return result

    @torch.inference_mode()
    def __call__(self):
        for kernel, args, kwargs, result in [] if self.has_just_run else self.kernels:
            for old, new in zip(tree_leaves(result), tree_leaves(kernel(*args, **kwargs)), strict=True):
                if old is not None and old.data_ptr() != new.data_ptr():
                    old.copy_(new)
        self.has_just_run = False


@pytest.fixture
def the_cards_noise(monkeypatch):
    monkeypatch.setattr(randomness, "_InTurn", lambda keys: randomness.AtOnce(keys, torch.device("cpu")))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=cuda)])
@pytest.mark.parametrize("case", CASES)
def test_a_replayed_step_equals_one_that_python_runs(case, device, monkeypatch, caplog, the_cards_noise):
    """On a card it also shows that a seed gives the same run twice, to the last bit."""
    monkeypatch.setattr(replay, "can_replay", lambda device: True)
    recorder = Tape if device == "cpu" else replay.recorded
    for curves in (True, False):
        monkeypatch.setattr(replay, "recorded", lambda work: work)
        expected = trained(case, device, curves)
        monkeypatch.setattr(replay, "recorded", recorder)
        assert_same(trained(case, device, curves), expected)
    assert "could not be recorded" not in caplog.text


def test_a_step_that_cannot_be_recorded_goes_on_unrecorded(monkeypatch, caplog):
    def fail():
        raise RuntimeError("operation not permitted when stream is capturing")

    expected = trained("model gcn", "cpu")
    monkeypatch.setattr(replay, "can_replay", lambda device: True)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", fail)
    assert_same(trained("model gcn", "cpu"), expected)
    assert "could not be recorded" in caplog.text


@cuda
@pytest.mark.parametrize("case", CASES)
def test_the_card_follows_the_cpu(case, the_cards_noise):
    for cpu, card in zip(trained(case, "cpu"), trained(case, "cuda"), strict=True):
        assert card.device.startswith("cuda (") and (card.steps, card.kept_step) == (cpu.steps, cpu.kept_step)
        for curve in ("train_loss", "validation_loss"):
            assert_allclose(card.history[curve], cpu.history[curve], atol=2e-3, rtol=2e-3)


@cuda
def test_the_train_page_sees_the_same_inside_the_model():
    setups = [Setup(steps=20), Setup(model="gat", steps=20)]
    cpu, card = (deque(live_training(CORA, setups, 0, device))[-1][0] for device in ("cpu", "cuda"))
    assert len(card.snapshots) == 21
    for own, other in zip(card.snapshots, cpu.snapshots, strict=True):
        assert_allclose(own.gradients, other.gradients, rtol=1e-2)
        assert np.mean(own.predicted == other.predicted) > 0.99


@cuda
def test_users_who_share_the_card_get_their_solo_results(caplog):
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda case: trained(case, "cuda"), CASES))
    for case, runs in zip(CASES, together, strict=True):
        assert_same(runs, trained(case, "cuda"))
    assert "could not be recorded" not in caplog.text


@cuda
def test_a_run_that_is_stepped_from_a_new_thread_each_time_is_the_same():
    trainer = Trainer(*CASES["model gcn"], (0, 1), "cuda")
    while not trainer.done:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(trainer.step).result()
    assert_same(trainer.finish(), trained("model gcn", "cuda"))


@cuda
def test_runs_that_end_or_are_dropped_give_their_memory_back():
    def held_after(runs):
        for _ in range(runs):
            trained("attention on Cora", "cuda")
            dropped = Trainer(*CASES["attention on Cora"], [0], "cuda")
            dropped.step(), dropped.step()
        return torch.cuda.memory_reserved()

    assert held_after(3) + 2**25 > held_after(30)


@cuda
@pytest.mark.parametrize("megabytes", [30, 120, 300])
def test_a_card_that_is_really_full_gives_a_message_and_trains_again(megabytes):
    expected = trained("model gcn", "cuda")
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + megabytes * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        with pytest.raises(ExplorerError, match="ran out of memory"):
            trained("attention on Cora", "cuda", seeds=range(30))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert_same(trained("model gcn", "cuda"), expected)
