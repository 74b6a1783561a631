"""Run the file that holds a user's model, as Python would import it."""

import importlib
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.learning.user_models.factory import setting_defaults
from gcn_core.learning.user_models.random_streams import RandomStream
from gcn_core.learning.user_models.user_errors import PYG_GENERATED_SUFFIXES
from gcn_core.learning.user_setup import UserCode
from gcn_core.text.translation import _

#: The folders of all files that have been run.
_user_folders: set[Path] = set()


def import_code(
    path: Path, attribute: str, sources: Mapping[Path, bytes], name: str, version: str
) -> UserCode:
    """Run a file and return its model ``attribute``. If that fails, the result holds the exception.

    ``sources`` is the result of ``read_sources``. The files in it are imported anew.
    """
    try:
        # The file may seed or use the global generators, which other runs need.
        with RandomStream(seed=0).use(), _as_if_started_alone(path):
            _forget_modules(sources.keys() - {path}, path.parent)
            factory = _find_attribute(_run_file(path, sources, version), attribute, path)
        return UserCode(name, version, factory, setting_defaults(factory))
    except (Exception, SystemExit) as error:
        return UserCode(name, version, import_error=error)


def _run_file(path: Path, sources: Mapping[Path, bytes], version: str) -> ModuleType:
    if path not in sources:
        raise ExplorerError(_("The file {file} cannot be read.", file=path.name))
    # Its name is not "__main__", and hides no other module. PyG looks a layer's module up by that name.
    module = ModuleType(f"gcn_user_model_{version}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(sources[path], str(path), "exec", dont_inherit=True), vars(module))
    return module


def _find_attribute(module: ModuleType, attribute: str, path: Path) -> Any:
    if not hasattr(module, attribute):
        raise ExplorerError(_("{file} defines nothing called {name}.", file=path.name, name=attribute))
    return getattr(module, attribute)


@contextmanager
def _as_if_started_alone(path: Path) -> Iterator[None]:
    """Let a file import its siblings, and hide our command line from any parser of arguments in it."""
    folder = str(path.parent)
    _user_folders.add(path.parent)
    arguments, writes_no_bytecode = sys.argv, sys.dont_write_bytecode
    sys.argv = [str(path)]
    # Python would take compiled code for current if its source has changed within the same second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, folder)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.argv, sys.dont_write_bytecode = arguments, writes_no_bytecode
        sys.path.remove(folder)
        if folder not in sys.path:
            # A function may import a sibling later. At the end of the path, no sibling hides a library.
            sys.path.append(folder)


def _forget_modules(files: Collection[Path], folder: Path) -> None:
    """Drop these files' modules from Python's cache, and their namesakes from other models' folders."""
    packages = {
        file.relative_to(folder).parts[0].removesuffix(".py") for file in files if folder in file.parents
    }
    for package in filter(_is_user_module, packages):
        for name in list(sys.modules):
            is_generated = name.startswith(f"{package}_") and name.endswith(PYG_GENERATED_SUFFIXES)
            if is_generated or name.partition(".")[0] == package:
                del sys.modules[name]


def _is_user_module(name: str) -> bool:
    module = sys.modules.get(name)
    locations = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
    return any(Path(location).parent in _user_folders for location in locations)
