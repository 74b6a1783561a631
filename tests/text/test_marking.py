"""What users read is marked for gettext, as whole templates whose holes are all filled."""

import ast
import re
from string import Formatter

import pytest

from scripts.catalogues import MARKERS
from tests.support.server import ROOT

#: What is printed in a terminal stays English. The last two hold words of other people's files, and of LaTeX.
UNTRANSLATED = (
    "gcn_core/cli/",
    "gcn_ui/launch.py",
    "gcn_ui/addresses.py",
    "gcn_core/files/readers/vocabulary.py",
    "gcn_core/text/maths_commands.py",
)
PATHS = sorted([*ROOT.glob("gcn_*/**/*.py"), *ROOT.glob("pages/*.py")])
NAMES = [path.relative_to(ROOT).as_posix() for path in PATHS]
SOURCES = [name for name in NAMES if not name.startswith(UNTRANSLATED)]
#: A capital and a second word, or three words in a row.
PROSE = re.compile(r"(^|[.:] )[A-Z][a-z]* [a-z]{2}|(?<![\w\\-])[a-z]{2,} [a-z]+ [a-z]{2,}\b")
#: The start of a string that is Python or SQL.
CODE = re.compile(r"@|def |CREATE ")


def called_name(node):
    if not isinstance(node, ast.Call):
        return None
    return getattr(node.func, "id", getattr(node.func, "attr", None))


def is_internal(node):
    """Return whether no user reads the words under this node: a docstring, code, a pattern or a log line."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Constant):
        return bool(CODE.match(str(node.value)))
    if isinstance(node, ast.Call) and ast.unparse(node.func).startswith(("logging.", "re.")):
        return True
    return called_name(node) in ("find", "search")


def placeholder_faults(call, templates):
    holes = set()
    for template in templates:
        holes.update(hole for _, hole, *_ in Formatter().parse(template.value) if hole is not None)
    given = {keyword.arg for keyword in call.keywords}
    if None not in given and holes - {"n"} != given - {"n"}:
        yield call.lineno, f"the holes are {holes}, and the values {given}"


def faults(node):
    if is_internal(node):
        return
    name = called_name(node)
    templates = node.args[: MARKERS[name]] if name in MARKERS else []
    for template in templates:
        if isinstance(template, ast.JoinedStr | ast.BinOp | ast.IfExp):
            yield node.lineno, "a template is put together"
    if name in ("_", "ngettext") and all(isinstance(template, ast.Constant) for template in templates):
        yield from placeholder_faults(node, templates)
    if isinstance(node, ast.BinOp) and {called_name(node.left), called_name(node.right)} & MARKERS.keys():
        yield node.lineno, "a sentence is glued or multiplied"
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and PROSE.search(node.value):
        yield node.lineno, f"unmarked: {node.value[:60]}"
    for child in ast.iter_child_nodes(node):
        if not (child in templates and isinstance(child, ast.Constant)):
            yield from faults(child)


@pytest.mark.parametrize("name", SOURCES)
def test_every_sentence_is_one_marked_template(name):
    assert list(faults(ast.parse((ROOT / name).read_text(encoding="utf-8")))) == []


@pytest.mark.parametrize(
    "code", ['say("It has no nodes.")', '_(f"{n} nodes")', '_("{a} nodes", b=1)', '_("One.") * bool(x)']
)
def test_the_check_finds_each_kind_of_fault(code):
    assert list(faults(ast.parse(code)))
