"""Measure the main memory that a user's module takes, since nothing tells it in advance."""

import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from gcn_core.learning.footprint import module_training_bytes
from gcn_core.runtime import memory


class TooMuchMemory(BaseException):
    """Ends the user's code once it could never fit the budget. No ``except Exception`` there can catch it."""


class MemoryMeter(TorchFunctionMode):
    """Follows the tensors that this thread makes while a module is built and then makes one forward pass.

    Parameters
    ----------
    inputs
        The tensors that exist already, and are not to be counted.
    """

    def __init__(self, inputs: Iterable[Any]) -> None:
        super().__init__()
        storages = map(_storage_of, inputs)
        self._seen = weakref.WeakSet(storage for storage in storages if storage is not None)
        self._live_bytes = 0
        self._peak_bytes = 0
        self._kept_bytes = 0
        #: It is None while the module is being built, when all that is alive counts as its weights.
        self._parameter_bytes: int | None = None

    @property
    def training_bytes(self) -> int:
        """What training the module is estimated to need, from all that has been seen so far."""
        if self._parameter_bytes is None:
            return module_training_bytes(self._live_bytes, kept=0, peak=0)
        peak = max(0, self._peak_bytes - self._parameter_bytes)
        return module_training_bytes(self._parameter_bytes, self._kept_bytes, peak)

    def take_stock(self, module: nn.Module) -> None:
        """Divide what is alive into weights and kept activations. Call it before and after the pass."""
        storages = map(_storage_of, module.parameters())
        self._parameter_bytes = sum(storage.nbytes() for storage in storages if storage is not None)
        self._kept_bytes = max(0, self._live_bytes - self._parameter_bytes)

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        storage = _storage_of(result)
        if storage is not None and storage not in self._seen:
            self._seen.add(storage)
            self._add_bytes(storage.nbytes())
            weakref.finalize(storage, self._add_bytes, -storage.nbytes())
            if self.training_bytes > memory.largest_reservation():
                raise TooMuchMemory(self.training_bytes)
        return result

    def _add_bytes(self, size: int) -> None:
        self._live_bytes += size
        self._peak_bytes = max(self._peak_bytes, self._live_bytes)


def _storage_of(value: Any) -> torch.UntypedStorage | None:
    """Return the memory of an ordinary dense tensor on the CPU, and None for anything else."""
    if type(value) not in (Tensor, nn.Parameter) or value.layout != torch.strided or not value.is_cpu:
        return None
    try:
        return value.untyped_storage()
    except NotImplementedError:  # The tensors inside ``torch.vmap`` have none.
        return None
