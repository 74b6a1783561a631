"""Give each run of a user's module global random generators of its own.

A user's code draws from the global generators of torch, NumPy and Python, which all threads share. So only
one piece of such code runs at a time, and meanwhile those generators hold the state of its own run.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gcn_core.learning.hardware import CPU

#: Whoever holds it may use the global generators.
global_generators_lock = threading.RLock()


class _State(NamedTuple):
    """The states of the global generators. That of the GPU is None for work on the CPU."""

    torch_cpu: Tensor
    torch_gpu: Tensor | None
    numpy: Any
    python: Any


class RandomStream:
    """The random numbers of one run. They are those that follow ``torch.manual_seed(seed)`` and its like."""

    def __init__(self, seed: int, device: torch.device = CPU) -> None:
        self._device = device
        self._state = _State(
            torch_cpu=_seeded_state(seed, CPU),
            torch_gpu=_seeded_state(seed, device) if device.type == "cuda" else None,
            numpy=_with_list(np.random.RandomState(seed % 2**32).get_state()),
            python=random.Random(seed).getstate(),
        )

    @contextmanager
    def use(self, advance: bool = True) -> Iterator[None]:
        """Let a block draw from this stream, and then put the global generators back as they were.

        Without ``advance``, the stream is put back too, so the block has no effect on the rest of the run.
        """
        with global_generators_lock:
            outer_state = self._read_global_state()
            try:
                self._write_global_state(self._state)
                yield
                if advance:
                    self._state = self._read_global_state()
            finally:
                self._write_global_state(outer_state)

    def has_been_drawn_from(self) -> bool:
        """Return whether the block of `use` that is running has drawn any number so far."""
        pairs = zip(self._read_global_state(), self._state, strict=True)
        return not all(_are_equal(now, before) for now, before in pairs)

    def _read_global_state(self) -> _State:
        torch_gpu = torch.cuda.get_rng_state(self._device) if self._device.type == "cuda" else None
        return _State(torch.get_rng_state(), torch_gpu, _with_list(np.random.get_state()), random.getstate())

    def _write_global_state(self, state: _State) -> None:
        torch.set_rng_state(state.torch_cpu)
        np.random.set_state(state.numpy)
        random.setstate(state.python)
        if state.torch_gpu is not None:  # This comes last, because the GPU may have failed.
            torch.cuda.set_rng_state(state.torch_gpu, self._device)


def _are_equal(one: Any, other: Any) -> bool:
    return torch.equal(one, other) if isinstance(one, Tensor) else one == other


def _with_list(numpy_state: Any) -> tuple[Any, ...]:
    kind, key, *rest = numpy_state
    return kind, key.tolist(), *rest  # NumPy takes a list back twenty times faster than its own array.


def _seeded_state(seed: int, device: torch.device) -> Tensor:
    return torch.Generator(device).manual_seed(seed).get_state()
