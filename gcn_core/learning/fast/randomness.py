"""Every random choice of a run, from generators that belong to its seed alone.

torch's global generator is shared between threads, so two users training at once would disturb each other.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

_LEVELS = 2**16


class Randomness:
    def __init__(self, seeds: Sequence[int], device: torch.device) -> None:
        self.device = device
        # Weights are drawn on the CPU, so that a seed starts from the same model on every device.
        self._for_weights = [torch.Generator().manual_seed(seed) for seed in seeds]
        keys = [int(torch.randint(2**62, (), generator=generator)) for generator in self._for_weights]
        self._bits = _InTurn(keys) if device.type == "cpu" else AtOnce(keys, device)

    def weights(self, rows: int, columns: int, bound: float) -> Tensor:
        """Uniform in ±bound, of shape (seeds, rows, columns)."""
        draws = torch.stack([torch.rand(rows, columns, generator=g) for g in self._for_weights])
        return ((2 * draws - 1) * bound).to(self.device)

    def uniform(self, count: int) -> Tensor:
        """Uniform in [0, 1), of shape (seeds, count)."""
        return self._draw(count) / _LEVELS + 0.5

    def dropout(self, h: Any, rate: float) -> Any:
        """Zero a share of the entries and scale up the rest. Of a sparse matrix, only stored ones."""
        if not isinstance(h, Tensor):
            return h.with_values(self.dropout(h.values, rate))
        keep = self._draw(h[0].numel()).ge_((rate - 0.5) * _LEVELS).mul_(1 / (1 - rate))
        return h * keep.view(h.shape)

    def _draw(self, count: int) -> Tensor:
        """Whole numbers in ±2¹⁵. Cutting 64 random bits in four is three times as quick as ``torch.rand``."""
        return self._bits(count // 4 + 1).view(torch.int16)[:, :count].float()


class _InTurn:
    """64-bit words, (seeds, count), from one generator after another."""

    def __init__(self, keys: Sequence[int]) -> None:
        self._generators = [torch.Generator().manual_seed(key) for key in keys]

    def __call__(self, count: int) -> Tensor:
        bits = torch.empty(len(self._generators), count, dtype=torch.int64)
        for row, generator in zip(bits, self._generators, strict=True):
            row.random_(-(2**63), None, generator=generator)
        return bits


class AtOnce:
    """The same for a GPU, where a launch for each seed would take longer than the step.

    It is SplitMix64 (Steele, Lea and Flood 2014), whose nth word is a hash of the key plus n strides. So a
    seed's numbers do not depend on the seeds beside it.
    """

    _STRIDE, _FIRST, _SECOND = (
        each - 2**64 for each in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
    )

    def __init__(self, keys: Sequence[int], device: torch.device) -> None:
        self._states = torch.tensor(keys, device=device)[:, None]

    def __call__(self, count: int) -> Tensor:
        z = self._states + torch.arange(1, count + 1, device=self._states.device) * self._STRIDE
        self._states.copy_(z[:, -1:])
        return _folded(_folded(_folded(z, 30).mul_(self._FIRST), 27).mul_(self._SECOND), 31)


def _folded(z: Tensor, bits: int) -> Tensor:
    """z xor z shifted right. torch's shift would bring in the sign."""
    return z.bitwise_xor_((z >> bits).bitwise_and_(2 ** (64 - bits) - 1))
