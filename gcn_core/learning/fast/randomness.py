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
        self._for_noise = [
            torch.Generator(device).manual_seed(int(torch.randint(2**62, (), generator=generator)))
            for generator in self._for_weights
        ]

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
        bits = torch.empty(len(self._for_noise), count // 4 + 1, dtype=torch.int64, device=self.device)
        for row, generator in zip(bits, self._for_noise, strict=True):
            row.random_(-(2**63), None, generator=generator)
        return bits.view(torch.int16)[:, :count].float()
