"""No kind of finding goes without its check against an independent computation."""

from dataclasses import is_dataclass
from importlib import import_module

from tests.support.dense import CHECKED
from tests.support.server import ROOT


def test_every_kind_of_finding_is_checked():
    # Importing a test module runs its `@checks` decorators, which fill CHECKED.
    for path in (ROOT / "tests" / "lessons").glob("test_*.py"):
        import_module(f"tests.lessons.{path.stem}")
    kinds = set()
    for path in (ROOT / "gcn_core" / "lessons").rglob("findings.py"):
        module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        dataclasses = [value for value in vars(module).values() if is_dataclass(value)]
        kinds |= {kind for kind in dataclasses if kind.__module__ == module.__name__}
    assert kinds == CHECKED
