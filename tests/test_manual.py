"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex

import pytest

from gcn_core.cli import main
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.state.deck_files import read_deck
from tests.support.server import ROOT

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def block(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.S)[1]


@pytest.mark.parametrize(
    "example", block("commands.md", "console").split("$ gcn-explorer ")[1:], ids=lambda text: text.split()[0]
)
def test_a_command(example, capfd):
    line, expected = example.split("\n", 1)
    assert main(shlex.split(line)) == 0
    printed = capfd.readouterr().out
    assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", ["commands.md", "../README.md"])
def test_the_python_session(page):
    session = doctest.DocTestParser().get_doctest(block(page, "pycon"), {}, page, None, 0)
    outcome = doctest.DocTestRunner().run(session)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_tables_of_results_are_the_stored_ones(name, capfd):
    assert main(["experiment", name, "--stored"]) == 0
    page = (ROOT / "docs" / "results.md").read_text(encoding="utf-8")
    assert capfd.readouterr().out in page and f"`{stored_result(name).command}`" in page


def test_the_deck():
    assert read_deck(block("formats.md", "json").encode()).scenes[0].reveal == {"norm": "row"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
