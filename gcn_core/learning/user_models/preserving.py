"""Put a user's model back as it was, whatever has been done with it in the meantime."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import nn

from gcn_core.learning.user_models.recording import reachable_modules


@contextmanager
def preserved(model: nn.Module) -> Iterator[None]:
    """Restore a model's weights, buffers, mode, hooks and other attributes when the block ends.

    The model is not copied, because many cannot be: those that keep an activation, for example. Its
    ``.grad`` are not restored, so use ``torch.autograd.grad`` in the block.
    """
    modules = list(reachable_modules(model).values())
    snapshots = [_ModuleSnapshot(module) for module in modules]
    weights = {
        w: w.detach().clone()
        for module in modules
        for w in module.parameters(recurse=False)
        if not nn.parameter.is_lazy(w)
    }
    try:
        for module in modules:
            _replace_what_changes_in_place(module)
        yield
    finally:
        for snapshot in snapshots:
            snapshot.restore()
        for weight, values in weights.items():
            weight.data.copy_(values)


def _replace_what_changes_in_place(module: nn.Module) -> None:
    """Give a module copies of its buffers, such as running means, and of weights that have no shape yet."""
    for name, buffer in module._buffers.items():
        if buffer is not None:
            module._buffers[name] = copy.deepcopy(buffer) if nn.parameter.is_lazy(buffer) else buffer.clone()
    for name, weight in module._parameters.items():
        if weight is not None and nn.parameter.is_lazy(weight):
            module._parameters[name] = copy.deepcopy(weight)


class _ModuleSnapshot:
    """A module's class and attributes, with the items of those that are lists, dictionaries or sets."""

    def __init__(self, module: nn.Module) -> None:
        self._module = module
        self._class = type(module)  # A lazy module changes its class in its first call.
        self._attributes = dict(vars(module))
        containers = (value for value in self._attributes.values() if isinstance(value, list | dict | set))
        self._contents: list[tuple[Any, Any]] = [(container, container.copy()) for container in containers]

    def restore(self) -> None:
        self._module.__class__ = self._class
        vars(self._module).clear()
        vars(self._module).update(self._attributes)
        for container, items in self._contents:
            container.clear()
            if isinstance(container, list):
                container.extend(items)
            else:
                container.update(items)
