"""What users read is marked for gettext, as whole templates whose holes are all filled."""

import ast
import re
from string import Formatter

import pytest

from scripts.catalogues import MARKERS as TEMPLATES
from tests.support.server import ROOT

#: The command line's own words stay English, and these are the words that other people's files use.
UNTRANSLATED = ("gcn_core/cli/", "gcn_ui/launch.py", "gcn_core/files/readers/vocabulary.py")
SOURCES = [
    name
    for pattern in ("gcn_*/**/*.py", "pages/*.py")
    for name in sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern))
    if not name.startswith(UNTRANSLATED)
]
#: A capital and a second word, or three words in a row.
PROSE = re.compile(r"(^|[.:] )[A-Z][a-z]* [a-z]{2}|(?<![\w\\-])[a-z]{2,} [a-z]+ [a-z]{2,}\b")
#: `find`, `search` and the logger are given words that no user reads.
INTERNAL = {"find", "search", "exception"}


def called(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", None))


def faults(node):
    name = called(node)
    is_code = isinstance(node, ast.Constant) and re.match(r"@|def ", str(node.value))
    if name in INTERNAL or is_code or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    templates = node.args[: TEMPLATES[name]] if name in TEMPLATES else []
    for template in templates:
        if isinstance(template, ast.JoinedStr | ast.BinOp | ast.IfExp):
            yield node.lineno, "a template is put together"
    if name in ("_", "ngettext") and all(isinstance(each, ast.Constant) for each in templates):
        holes = {
            hole for each in templates for _, hole, *_ in Formatter().parse(each.value) if hole is not None
        }
        given = {keyword.arg for keyword in node.keywords}
        if None not in given and holes - {"n"} != given - {"n"}:
            yield node.lineno, f"the holes are {holes}, and the values {given}"
    if isinstance(node, ast.BinOp) and {called(node.left), called(node.right)} & TEMPLATES.keys():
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
