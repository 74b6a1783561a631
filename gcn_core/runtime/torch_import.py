"""Lets other threads go on computing while one thread imports torch.

SciPy and scikit-learn ask whether an array is a tensor by reading ``sys.modules["torch"].Tensor``. That does
not wait for an import that is under way, so it fails with "partially initialized module" during the second
or so before torch has defined the class. No tensor can exist yet, so an empty class gives the right answer,
and nobody has to wait.
"""

import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


class _NoTensorYet:
    """Stands in for ``torch.Tensor``. Nothing is an instance of it."""


class _Loader(SourceFileLoader):
    """Creates the module ``torch`` with a ``Tensor`` that only other threads can see."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        importing_thread = threading.get_ident()

        def missing_attribute(name: str) -> type:
            if name == "Tensor" and threading.get_ident() != importing_thread:
                return _NoTensorYet
            raise AttributeError(name)

        module = ModuleType(spec.name)
        # torch replaces this function with its own before its import ends.
        vars(module)["__getattr__"] = missing_attribute
        return module


class _Finder:
    """Makes torch, and no other module, load through `_Loader`."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "torch":
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = _Loader(name, spec.loader.path)
        return spec


def guard_torch_import() -> None:
    """Make a later import of torch safe for other threads. Call this before starting any."""
    if "torch" not in sys.modules:
        sys.meta_path.insert(0, _Finder)
