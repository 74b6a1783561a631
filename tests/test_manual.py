"""The manual is true: its examples run, its links lead somewhere, and its generated parts are current."""

import doctest
import inspect
import re
import shlex
import sys
from textwrap import dedent
from urllib.parse import parse_qsl, urlsplit

import pytest

import gcn_core
from gcn_core.cli import main
from gcn_core.learning.experiments.catalogue import EXPERIMENTS
from gcn_core.learning.experiments.result import stored_result
from gcn_core.lessons.catalogue import PAGES as APP_PAGES
from gcn_core.lessons.catalogue import Settings, view_name
from gcn_core.state.deck_files import read_deck
from gcn_core.state.links import read_link
from scripts import manual
from scripts.catalogues import extract_messages
from scripts.manual import APP_ADDRESS, DOCS
from scripts.manual_pictures import EXAMPLE_EDGES, PICTURE_NAMES
from tests.support.server import ROOT

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(DOCS.glob("*.md"))]
#: The pages of the manual that tell a user what to press.
USER_PAGES = sorted(set(DOCS.glob("*.md")) - {DOCS / "architecture.md", DOCS / "results.md"})
MAX_PICTURE_BYTES = {".png": 200_000, ".gif": 1_000_000}


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(text, language):
    return [dedent(code) for code in re.findall(rf"```{language}\n(.*?) *```", text, re.S)]


def block(page, language):
    return blocks(read(page), language)[0]


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.S)


def links(page):
    return re.findall(r"\]\(([^)]+)\)", prose(page))


def anchors(page):
    """The ids that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def page_id(page):
    return page.relative_to(ROOT).as_posix()


def run_session(page):
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(read(page), "pycon")), {}, page, None, 0)
    outcome = doctest.DocTestRunner().run(session)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize(
    "example", block("commands.md", "console").split("$ gcn-explorer ")[1:], ids=lambda text: text.split()[0]
)
def test_a_command(example, capfd):
    line, expected = example.split("\n", 1)
    assert main(shlex.split(line)) == 0
    printed = capfd.readouterr().out
    assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", ["python.md", "../README.md"])
def test_the_python_session(page):
    run_session(page)


def test_the_steps_for_your_own_model(tmp_path, monkeypatch):
    (tmp_path / "net.py").write_text(block("your-model.md", "python"), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        run_session("your-model.md")
    finally:
        sys.modules.pop("net", None)


def test_the_steps_for_your_own_data(tmp_path, monkeypatch):
    edges, nodes = blocks(read("your-data.md"), "csv")
    assert edges == EXAMPLE_EDGES
    (tmp_path / "edges.csv").write_text(edges, encoding="utf-8")
    (tmp_path / "nodes.csv").write_text(nodes, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for line in block("your-data.md", "sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0
    assert "Eve" in (tmp_path / "predictions.csv").read_text(encoding="utf-8-sig")
    run_session("your-data.md")


def signature_without_types(function):
    parameters = inspect.signature(function).parameters.values()
    untyped = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    return str(inspect.Signature(untyped)).replace("'", '"')


@pytest.mark.parametrize("name", gcn_core.__all__)
def test_a_public_name_has_its_signature_and_an_example(name):
    section = read("python.md").partition(f"### `{name}`\n")[2].partition("\n##")[0]
    assert blocks(section, "pycon")
    public = getattr(gcn_core, name)
    if inspect.isfunction(public):
        assert blocks(section, "text") == [f"{name}{signature_without_types(public)}\n"]
    else:
        first_cells = " ".join(re.findall(r"(?m)^\| (.+?) \|", section))
        assert set(re.findall(r"`(\w+)`", first_cells)) <= {*dir(public), *inspect.get_annotations(public)}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_tables_of_results_are_the_stored_ones(name, capfd):
    assert main(["experiment", name, "--stored"]) == 0
    page = read("results.md")
    assert capfd.readouterr().out in page and f"`{stored_result(name).command}`" in page


def test_the_deck():
    assert read_deck(block("formats.md", "json").encode()).scenes[0].reveal == {"norm": "row"}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=page_id)
def test_each_link_leads_to_a_file_and_a_heading(page):
    for link in map(urlsplit, links(page)):
        if link.scheme:
            continue
        target = page.parent / link.path if link.path else page
        assert target.exists(), link.geturl()
        assert not link.fragment or link.fragment in anchors(target), link.geturl()


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_each_link_into_the_app_names_a_view_and_its_settings(page):
    for link in [urlsplit(link) for link in links(page) if link.startswith(APP_ADDRESS)]:
        app_page = link.path.strip("/") or "home"
        query = dict(parse_qsl(link.query))
        assert app_page in APP_PAGES and query.keys() <= Settings.model_fields.keys(), link.geturl()
        scene, problems = read_link(app_page, query)
        opened = view_name(app_page, scene.settings)
        assert not problems and query.get("view", opened) == opened, link.geturl()


def test_the_contents_list_every_page():
    assert {page.name for page in DOCS.glob("*.md")} - set(links("README.md")) == {"README.md"}


def test_what_is_set_in_bold_is_a_warning_or_a_name_on_screen():
    templates = [message.id[0] if message.pluralizable else message.id for message in extract_messages()]
    # The manual leaves out a number at the end of a name, as in "Replace scene 3".
    on_screen = {re.sub(r" (\{\w+\}|\(\{.*\))$", "", template) for template in templates}
    unknown = []
    for page in USER_PAGES:
        outside_code = re.sub(r"(`+).+?\1", "", prose(page))  # Asterisks in code make nothing bold.
        for bold in re.findall(r"\*\*(.+?)\*\*", outside_code):
            if not bold.endswith("."):
                unknown += [(page.name, name) for name in bold.split(" → ") if name not in on_screen]
    assert unknown == []


def test_the_generated_text_is_current():
    for path, text in manual.current_pages().items():
        assert read(path) == text, "Run python -m scripts.manual --no-pictures"


def test_the_pictures_that_are_shown_are_those_that_the_script_makes():
    shown = set()
    for page in PAGES:
        shown |= {(page.parent / link).resolve() for link in re.findall(r"!\[.+?\]\((.+?)\)", prose(page))}
    made = {(DOCS / "pictures" / name).resolve() for name in PICTURE_NAMES}
    assert shown == made == {path.resolve() for path in (DOCS / "pictures").iterdir()}
    assert [path.name for path in made if path.stat().st_size > MAX_PICTURE_BYTES[path.suffix]] == []
