"""Find the files that a user's model is written in, without running any of them."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

#: These are never the user's own code, even for a file that lies beside them in a checkout.
_OUR_PACKAGES = ("gcn_core", "gcn_ui")


def read_sources(path: Path) -> dict[Path, bytes]:
    """Return the content of a file, and of all files in its folder that it imports, however indirectly.

    A file that cannot be read is left out.
    """
    sources: dict[Path, bytes] = {}
    pending = [path]
    while pending:
        file = pending.pop()
        if file in sources:
            continue
        with suppress(OSError):
            sources[file] = file.read_bytes()
            pending += _imported_files(sources[file], file, root=path.parent)
    return sources


def _imported_files(source: bytes, file: Path, root: Path) -> Iterator[Path]:
    """Yield every file that the imports of a source could mean. Most do not exist."""
    for level, module in _imported_modules(source):
        parts = module.split(".")
        if level > len(file.parents) or parts[0] in _OUR_PACKAGES:
            continue
        folder = file.parents[level - 1] if level else root
        for part in parts:
            yield folder / f"{part}.py"
            folder /= part
            yield folder / "__init__.py"


@lru_cache(maxsize=256)
def _imported_modules(source: bytes) -> list[tuple[int, str]]:
    """Return each import's number of leading dots and its dotted name, also for imports inside functions."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return []  # Importing the file reports that.
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = f"{node.module}." if node.module else ""
            modules += [(node.level, package + alias.name.replace("*", "__init__")) for alias in node.names]
    return modules
