"""A scene's Markdown, formulas and image: in the deck file, and in PowerPoint, Beamer and HTML."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from pptx import Presentation

from gcn_core.errors import ExplorerError
from gcn_core.export.decks import export_deck
from gcn_core.export.prose_html import prose_html
from gcn_core.export.tasks import iter_progress, run_export
from gcn_core.export.typesetting import typeset
from gcn_core.files.pictures import import_picture
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.scenes import MARKDOWN_FIELDS, TEXT_PAGE, Deck, Scene
from gcn_core.text.markdown import parse_markdown
from gcn_core.text.user_formulas import checked_formula
from tests.files.test_pictures import saved
from tests.support.files import compiled, converted, words, written
from tests.support.formulas import every_command, random_formulas

SAVED = Path(__file__).parents[1] / "saved"
RED = import_picture(saved(Image.new("RGB", (300, 200), "red"), "PNG"))
TEXT = r"""One layer is $\sigma(\hat A H W)$, and **every** weight is $\frac{1}{\sqrt{d_i d_j}}$ here.
$$h_i = \left(\sum_{j \in \mathcal N(i)} h_j\right)$$
- see [the paper](https://example.org/a_b?c=1&d=~2#e), and $x$ too
1. `GCNConv` and <b>raw</b> $\input{secret}$"""
WRITTEN = Scene(TEXT_PAGE, title="Layer", text=TEXT, picture=RED, notes="Slowly.")
OLD_TEXT = "Costs $5 and $6, or 3*4*5\n- not a _list_, nor $x$\n  # <b>"


def exported(kind, *scenes):
    return run_export(export_deck(Deck("", scenes), kind))


def old_deck(version):
    fields = ["question"] if version == 1 else MARKDOWN_FIELDS
    scene = {"page": "home", "settings": {}} | dict.fromkeys(fields, OLD_TEXT)
    return json.dumps(
        {"format": "gcn-explorer-deck", "version": version, "title": "", "scenes": [scene]}
    ), fields


@pytest.mark.parametrize("version", [1, 2])
def test_the_text_of_an_older_deck_reads_as_it_did_however_often_it_is_saved(version):
    content, fields = old_deck(version)
    for _save in range(3):
        deck = read_deck(content.encode())
        for field in fields:
            prose = parse_markdown(getattr(deck.scenes[0], field))
            assert (prose.text, prose.has_formulas, prose.problems) == (OLD_TEXT, False, ())
        content = write_deck(deck)
    assert json.loads(content)["version"] == 3


def test_a_saved_deck_of_version_3_opens_whole():
    [scene] = read_deck((SAVED / "deck-3.json").read_bytes()).scenes
    assert (scene.text, scene.question, scene.afterword) == (TEXT, "Is $A = A^\\top$?", "*Yes.*")
    assert (scene.picture.width, scene.picture.height, scene.picture.description) == (
        300,
        200,
        "A red square",
    )
    assert read_deck(write_deck(Deck("", (scene,))).encode()).scenes[0].picture == scene.picture


@pytest.mark.parametrize(
    "picture",
    [{"data": "https://example.org/a.png"}, {"url": "a.png"}, {"data": "AAAA"}, {"data": "AAAA" * 400_000}],
    ids=["address", "file", "no image", "too large"],
)
def test_a_deck_whose_image_is_not_embedded_or_is_too_large_is_refused(picture):
    document = json.loads(write_deck(Deck("", (WRITTEN,))))
    document["scenes"][0]["picture"] = picture
    with pytest.raises(ExplorerError, match="This deck is damaged"):
        read_deck(json.dumps(document).encode())


def test_html_holds_only_the_tags_that_we_write():
    typed = (
        '<script>a</script> [b](https://e.org/"onclick="x) `<i>` $\\text{"><img src=x>}$ ![c](http://e.org/c)'
    )
    html = prose_html(parse_markdown(typed))
    assert set(re.findall(r"<(\w+)", html)) == {"div", "a", "code", "span", "img"}
    assert set(re.findall(r' (\w+)="', html)) == {"class", "style", "href", "target", "rel", "src", "alt"}
    assert re.findall(r'src="(\w+):', html) == ["data"]


def test_an_export_names_a_mistyped_formula_and_keeps_it_as_text():
    *progress, last = iter_progress(export_deck(Deck("", (WRITTEN,)), "beamer"))
    assert any(r"“Layer”: The formula $\input{secret}$" in update.notice for update in progress)
    source = last.files["slides.tex"].decode()
    assert r"\input" not in source and r"\textbackslash{}input" in source
    assert last.files["figures/01-image.png"] == RED.content


def test_powerpoint_lists_its_notes_master():
    [content] = exported("pptx", Scene(TEXT_PAGE, text="a", notes="b")).values()
    package = zipfile.ZipFile(io.BytesIO(content))
    listed = re.search(
        r'</p:sldMasterIdLst><p:notesMasterIdLst[^>]*>\s*<p:notesMasterId r:id="(\w+)"',
        package.read("ppt/presentation.xml").decode(),
    )
    relationships = Presentation(io.BytesIO(content)).part.rels
    assert relationships[listed[1]].target_ref == "notesMasters/notesMaster1.xml"


def test_the_layers_formula_is_drawn_in_a_sane_box():
    formula = typeset(checked_formula(r"\left(\sum_{j \in N(i) \cup \{i\}} x\right)"))
    assert 2 < formula.height < 4
    assert min(map(float, re.findall(r'<use [^>]*? x="([-\d.]+)"', formula.svg))) >= 0, "left of the bracket"


def glyphs(latex):
    return set(re.findall(r'href="#(\w+)"', typeset(checked_formula(latex)).svg))


@pytest.mark.parametrize("font", ["mathrm", "mathbf", "mathsf", "mathtt", "mathbb", "mathcal", "boldsymbol"])
def test_each_alphabet_has_letters_of_its_own(font):
    one_by_one = glyphs(rf"\{font}{{R}}") | glyphs(rf"\{font}{{E}}")
    assert glyphs(rf"\{font}{{RE}}") == one_by_one and one_by_one.isdisjoint(glyphs("RE"))


@pytest.mark.slow
def test_every_formula_that_passes_the_check_is_drawn():
    backslash = glyphs(r"\text{∖}") | set(
        re.findall(r'href="#(\w+)"', typeset(r"\text{\textbackslash{}}").svg)
    )
    for typed in every_command() + random_formulas(300, seed=0):
        for inline in (True, False):
            formula = typeset(checked_formula(typed), inline=inline)
            assert 0 < formula.height < 8 and 0 < formula.width < 20, typed
        assert "setminus" in typed or backslash.isdisjoint(glyphs(typed)), typed


@pytest.mark.slow
@pytest.mark.parametrize(
    "formulas", [every_command(), random_formulas(300, seed=1)], ids=["pdflatex", "xelatex"]
)
def test_every_formula_that_passes_the_check_compiles(formulas, tmp_path):
    lines = [f"$${{}}{typed} {{}}$$" for typed in formulas]
    scenes = [Scene(TEXT_PAGE, text="\n".join(lines[start : start + 8])) for start in range(0, len(lines), 8)]
    pages = compiled(written(exported("beamer", *scenes), tmp_path) / "slides.tex")
    assert len(pages) == len(scenes)


@pytest.mark.slow
def test_beamer_has_the_text_the_image_and_signs_beside_chinese(tmp_path):
    signs = Scene(TEXT_PAGE, title="在ℝ中", text="在ℝⁿ中∀𝐱∈𝒩，图☀卷积※да $节点 ∈ ℝ$")
    first, second = compiled(written(exported("beamer", WRITTEN, signs), tmp_path) / "slides.tex")
    assert (
        "every weight" in words(first) and "<b>raw</b>" in words(first) and r"\input{secret}" in words(first)
    )
    assert first.render().to_pil().getpixel((330, 100))[:3] == (255, 0, 0)
    assert all(sign in words(second) for sign in "在中∀☀※")


@pytest.mark.slow
def test_in_powerpoint_each_formula_lies_in_a_gap_of_the_text(browser_path, tmp_path):
    path = written(exported("pptx", WRITTEN), tmp_path) / "slides.pptx"
    [slide] = Presentation(path).slides
    formulas = [shape for shape in slide.shapes if shape.name == "formula"]
    assert len(formulas) == 4 and [shape.image.blob for shape in slide.shapes if shape.name == "picture"] == [
        RED.content
    ]

    [[page]] = converted(path)
    assert "every weight" in words(page) and "<b>raw</b>" in words(page)
    for shape in formulas:
        # The displayed one is alone in its row.
        assert_lies_in_a_gap(shape, page, is_beside_words=shape is not formulas[2])


@pytest.mark.slow
def test_in_powerpoint_a_formula_late_in_a_long_line_still_meets_its_gap(browser_path, tmp_path):
    line = "Which of the five normalisations keeps the sum of $H$ the same when we apply $AH$ to it?"
    scene = Scene("matrices", question=line, afterword=line)
    path = written(exported("pptx", scene), tmp_path) / "slides.pptx"
    [pages] = converted(path)
    _question, answer = Presentation(path).slides
    formulas = [shape for shape in answer.shapes if shape.name == "formula"][:4]
    assert max(shape.left.pt for shape in formulas) > 500
    for shape in formulas:
        assert_lies_in_a_gap(shape, pages[1], is_beside_words=True)


def assert_lies_in_a_gap(shape, page, is_beside_words):
    """Check a formula's picture against the letters that LibreOffice has drawn on a PDF page."""
    text = page.get_textpage()
    letters = [text.get_charbox(i) for i in range(text.count_chars()) if text.get_text_range(i, 1).strip()]
    left, top, width, height = (length.pt for length in (shape.left, shape.top, shape.width, shape.height))
    middle = page.get_height() - top - height / 2
    in_row = [(x0, x1) for x0, y0, x1, y1 in letters if y0 - 4 < middle < y1 + 4]
    assert not [x0 for x0, x1 in in_row if x1 > left + 2 and x0 < left + width - 2]
    if is_beside_words:
        assert min(max(left - x1, x0 - left - width) for x0, x1 in in_row) < 12
