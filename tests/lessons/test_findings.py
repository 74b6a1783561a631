"""No kind of finding goes without its check against an independent computation."""

from dataclasses import is_dataclass
from importlib import import_module

from tests.support.dense import CHECKED
from tests.support.server import ROOT


def test_every_kind_of_finding_is_checked():
    for path in (ROOT / "tests" / "lessons").glob("test_*.py"):
        import_module(f"tests.lessons.{path.stem}")
    modules = [
        import_module(f"gcn_core.lessons.{path.parent.name}.findings")
        for path in (ROOT / "gcn_core" / "lessons").glob("*/findings.py")
    ]
    kinds = {
        each
        for module in modules
        for each in vars(module).values()
        if is_dataclass(each) and each.__module__ == module.__name__
    }
    assert kinds == CHECKED
