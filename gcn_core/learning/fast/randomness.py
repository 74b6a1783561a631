"""Every random choice of a run, drawn from generators that belong to its seed alone.

torch's global generator is shared between threads, so two users who train at once would disturb each other.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

#: Noise is drawn as 16-bit integers, so it has this many different values.
_LEVELS = 2**16
_DRAWS_PER_WORD = 4


class Randomness:
    """The source of the first weights and of the noise, for seeds that train side by side."""

    def __init__(self, seeds: Sequence[int], device: torch.device) -> None:
        self._device = device
        # Weights are drawn on the CPU, so that a seed starts from the same model on every device.
        self._weight_generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        keys = [int(torch.randint(2**62, (), generator=generator)) for generator in self._weight_generators]
        #: It takes a count, and returns random 64-bit words of shape (seeds, count).
        self._draw_words: Callable[[int], Tensor]
        if device.type == "cpu":
            self._draw_words = _TorchGenerators(keys)
        else:
            self._draw_words = SplitMix64(keys, device)

    def weights(self, rows: int, columns: int, bound: float) -> Tensor:
        """Draw weights of shape (seeds, rows, columns), uniformly between −bound and bound."""
        draws = [torch.rand(rows, columns, generator=generator) for generator in self._weight_generators]
        return ((2 * torch.stack(draws) - 1) * bound).to(self._device)

    def uniform(self, count: int) -> Tensor:
        """Draw numbers of shape (seeds, count), uniformly in [0, 1)."""
        return self._draw_integers(count) / _LEVELS + 0.5

    def dropout(self, h: Any, rate: float) -> Any:
        """Zero a share of the entries, and scale up the rest.

        ``h`` is a tensor, a `DenseMatrix` or a `SparseMatrix`. Only stored entries are drawn for.
        """
        if not isinstance(h, Tensor):
            return h.with_values(self.dropout(h.values, rate))
        threshold = (rate - 0.5) * _LEVELS
        factors = self._draw_integers(h[0].numel()).ge_(threshold).mul_(1 / (1 - rate))
        return h * factors.view(h.shape)

    def _draw_integers(self, count: int) -> Tensor:
        """Draw whole numbers in [−2¹⁵, 2¹⁵), as floats of shape (seeds, count).

        Cutting 64 random bits into four numbers is three times as fast as ``torch.rand``.
        """
        words = self._draw_words(count // _DRAWS_PER_WORD + 1)
        return words.view(torch.int16)[:, :count].float()


class _TorchGenerators:
    """Draws 64-bit words on the CPU, from one generator for each seed."""

    def __init__(self, keys: Sequence[int]) -> None:
        self._generators = [torch.Generator().manual_seed(key) for key in keys]

    def __call__(self, count: int) -> Tensor:
        words = torch.empty(len(self._generators), count, dtype=torch.int64)
        for row, generator in zip(words, self._generators, strict=True):
            row.random_(-(2**63), None, generator=generator)
        return words


class SplitMix64:
    """Draws 64-bit words for all seeds at once. On a GPU, a launch for each seed would outlast the step.

    This is the generator of Steele, Lea and Flood (2014). Its nth word is a hash of the key plus n strides,
    so a seed's numbers do not depend on the seeds beside it.
    """

    # The published constants are unsigned. Subtracting 2⁶⁴ gives the int64 that has the same bits.
    _STRIDE = 0x9E3779B97F4A7C15 - 2**64
    _FIRST_MULTIPLIER = 0xBF58476D1CE4E5B9 - 2**64
    _SECOND_MULTIPLIER = 0x94D049BB133111EB - 2**64

    def __init__(self, keys: Sequence[int], device: torch.device) -> None:
        self._states = torch.tensor(keys, device=device)[:, None]

    def __call__(self, count: int) -> Tensor:
        """Return the next words, of shape (seeds, count)."""
        z = self._states + torch.arange(1, count + 1, device=self._states.device) * self._STRIDE
        self._states.copy_(z[:, -1:])
        z = _xor_shift(z, bits=30).mul_(self._FIRST_MULTIPLIER)
        z = _xor_shift(z, bits=27).mul_(self._SECOND_MULTIPLIER)
        return _xor_shift(z, bits=31)


def _xor_shift(z: Tensor, bits: int) -> Tensor:
    """Compute ``z ^= z >> bits`` for unsigned words. torch's shift copies the sign, so that is masked off."""
    shifted = (z >> bits).bitwise_and_(2 ** (64 - bits) - 1)
    return z.bitwise_xor_(shifted)
