"""What a card needs, as far as it can be tried without one."""

import pytest
import torch

from gcn_core import ExplorerError, load_graph, train
from gcn_core.learning import hardware
from gcn_core.learning.fast.randomness import AtOnce
from gcn_core.learning.fast.trainer import Trainer, layer_outputs
from gcn_core.learning.setup import Setup

KARATE = load_graph("karate")


@pytest.fixture
def unsupported_card(monkeypatch):
    def fail(*_size, device=None, **options):
        if device == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available\nCompile with…")
        return ones(*_size, device=device, **options)

    ones = torch.ones
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    hardware.card_fault.cache_clear()
    yield
    hardware.card_fault.cache_clear()


def test_the_cpu_stands_in_for_a_card_that_fails_and_says_so(unsupported_card):
    assert train(KARATE, steps=2, device="cpu")[0].device == "cpu"
    assert not hardware.card_fault.cache_info().currsize, "asking for the CPU must leave the card alone"
    with pytest.warns(UserWarning, match=r"this ran on cpu \(CUDA error: no kernel image is available\)"):
        assert train(KARATE, steps=2)[0].steps == 2
    with pytest.raises(ExplorerError, match="no kernel image"):
        train(KARATE, steps=2, device="cuda")


def test_running_out_of_memory_is_a_message_at_every_stage(monkeypatch):
    def full(*_arguments, **_options):
        raise torch.OutOfMemoryError

    trainer, [run] = Trainer(KARATE, Setup(), [0], "cpu"), train(KARATE, steps=1, device="cpu")
    monkeypatch.setattr(torch, "embedding_bag", full)
    stages = lambda: Trainer(KARATE, Setup(), [0], "cpu"), lambda: layer_outputs(KARATE, run)
    for stage in (*stages, trainer.step, trainer.look, trainer.finish):
        with pytest.raises(ExplorerError, match="ran out of memory"):
            stage()


@pytest.mark.parametrize("device", ["cpu", *["cuda"] * torch.cuda.is_available()])
def test_the_words_drawn_at_once_are_splitmix64s_whichever_seeds_are_beside(device):
    """The generator's usual test vector, from the state 1234567."""
    bits = AtOnce([7, 1234567], torch.device(device))
    words = [word % 2**64 for count in (2, 3) for word in bits(count)[1].tolist()]
    assert words == [
        6457827717110365317, 3203168211198807973, 9817491932198370423,
        4593380528125082431, 16408922859458223821,
    ]  # fmt: skip
