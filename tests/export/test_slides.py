"""Slides: what is on them, where it stands, and what LibreOffice and TeX make of the files."""

import io
import json
import re
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from pypdf import PdfReader
from pypdfium2 import raw as pdfium

from gcn_core.cli import main
from gcn_core.export.charts import ChartRequest, printable_figure
from gcn_core.export.decks import export_deck
from gcn_core.export.slides.boxes import HEIGHT, WIDTH
from gcn_core.export.slides.layout import lay_out
from gcn_core.export.slides.plan import Slide, deck_slides
from gcn_core.export.slides.problems import find_problems
from gcn_core.export.slides.review import describe_omissions
from gcn_core.export.tasks import iter_progress, run_export
from gcn_core.export.typesetting import typeset
from gcn_core.learning.models import MODELS
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.formulas import latex_words as in_formula
from gcn_core.maths.message_passing import AGGREGATORS, MESSAGES, UPDATES
from gcn_core.maths.remedies import REMEDIES
from gcn_core.state.deck_files import write_deck
from gcn_core.state.lectures import LECTURES, load_lecture
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from gcn_core.text.latex import OUTSIDE_T1, prose_to_latex
from gcn_core.text.markdown import escape_markdown
from gcn_core.text.prose import Prose
from tests.export.test_exports import chart
from tests.support.files import compiled, converted, words, written
from tests.support.graphs import AWKWARD, NASTY
from tests.support.random_decks import five_scene_deck
from tests.support.sizes import examples

TYPED = r"50% of $x_1$ & <b>#2</b> \input{x} a--b ~^ Zoë"
LOOPS = Scene(
    "matrices",
    Settings(graph="four-node", norm="row", loops=False, figures=("formula", "network", "a-hat")),
    title="Self-loops",
    notes="Ask first.",
    question="What changes?",
    reveal={"loops": True},
    afterword="The diagonal fills.",
)
STEPS = Scene("message-passing", Settings(graph="six-node", node="A", figures=("steps",)), title="Steps")
WORDS = Scene(TEXT_PAGE, title=TYPED, text=escape_markdown(f"{TYPED}\n\nD̃⁻¹ ≈ λ"), notes=TYPED)
DECK = Deck("Week 1", (LOOPS, STEPS, WORDS))


def slides_of(*scenes):
    def planning():
        return {"slides": (yield from deck_slides(Deck("", scenes)))}

    return run_export(planning())["slides"]


def layout_faults(layout):
    """Yield each box that leaves the slide, and each pair of boxes that overlap."""
    for box in layout.boxes:
        if min(box.x, box.y) < 0 or box.x + box.width > WIDTH or box.y + box.height > HEIGHT:
            yield "outside", box.role
    for a, b in combinations(layout.boxes, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        if across > 0.01 and min(a.y + a.height, b.y + b.height) - max(a.y, b.y) > 0.01:
            yield "overlap", a.role, b.role


def with_quick_training(scene):
    """Two steps of training, and karate in Cora's place, make the same kinds of figure as the real thing."""
    if scene.page != "train":
        return scene
    return replace(scene, settings=scene.settings.with_changes({"steps": 2, "graph": "karate"}))


@pytest.mark.parametrize("name", LECTURES)
def test_a_lecture_has_a_slide_a_scene_and_one_an_answer_and_each_has_room(name):
    scenes = [
        with_quick_training(scene) for scene in load_lecture(name).scenes if scene.settings.view != "race"
    ]
    slides = slides_of(*scenes)
    titles = []
    for scene in scenes:
        titles += [scene.title, scene.title] if scene.has_answer else [scene.title]
    assert [slide.title for slide in slides] == titles
    for slide in slides:
        layout = lay_out(slide)
        assert not list(layout_faults(layout)) and not find_problems(layout), slide.title
        assert not list(describe_omissions(slide, layout)), slide.title
        assert all(box.placed.zoom > 0.85 for box in layout.boxes if box.placed), slide.title


@pytest.fixture(scope="module")
def four_figures():
    return slides_of(Scene("matrices", Settings(graph="four-node")))[0]


@given(
    st.lists(
        st.tuples(st.sampled_from(["ab ", "W", "图", "x\n", ""]), st.integers(0, 300)), min_size=5, max_size=5
    )
)
@examples(24)
@example([("", 0)] * 4 + [("x\n", 300)])
def test_no_amount_of_text_makes_boxes_overlap(four_figures, amounts):
    roles = ("title", "text", "question", "answer", "remarks")
    texts = {role: piece * repeats for role, (piece, repeats) in zip(roles, amounts, strict=True)}
    texts |= {role: Prose.plain(texts[role]) for role in ("text", "question", "answer")}
    for rows in (four_figures.rows, []):
        found = list(layout_faults(lay_out(Slide(rows=rows, **texts))))
        assert not found


def notices_in(progress):
    return [update.notice for update in progress if update.notice]


def test_too_much_text_is_reported():
    deck = Deck("", (Scene(TEXT_PAGE, title="Long", text="word " * 3000),))
    [notice] = notices_in(iter_progress(export_deck(deck, "html")))
    assert notice.startswith("“Long”: The type is") and "too much text" in notice


def test_a_line_of_prose_leaves_wide_figures_their_size_and_a_page_of_it_is_reported():
    [slide] = slides_of(Scene("message-passing", Settings(graph="six-node")))
    brief, wordy = (lay_out(Slide(text=Prose.plain("word " * n), rows=slide.rows)) for n in (10, 500))
    assert all(box.placed.zoom >= 1 for box in brief.boxes if box.placed)
    assert not find_problems(brief) and find_problems(wordy)


@pytest.mark.parametrize(("hop", "plays", "printed_at"), [(0, True, 4), (1, True, 1), (2, False, 2)])
def test_an_animation_plays_unless_it_was_stopped_on_purpose(hop, plays, printed_at):
    [slide] = slides_of(Scene("message-passing", Settings(graph="six-node", view="reach", hop=hop)))
    assert (slide.figures[0].plays, slide.figures[0].request.frame) == (plays, printed_at)


def test_an_answer_in_html_opens_on_its_own_frame():
    scene = Scene("limits", Settings(view="apart", round=0), question="Apart?", reveal={"round": None})
    [page] = run_export(export_deck(Deck("", (scene,)), "html")).values()
    assert re.findall(rb'"frame": ?(\d+)', page)[-2:] == [b"0", b"1"]


def test_a_question_does_not_show_its_answer():
    training = Scene("train", Settings(steps=3), question="Will it learn?")
    mixing = Scene("home", Settings(graph="circles")).with_task("limit")
    plain = Scene("matrices", Settings(graph="ring"), question="What do rows sum to?")
    untrained, trained, unmixed, mixed, uncaptioned, captioned = slides_of(training, mixing, plain)
    assert not untrained.figures[0].chart.n_frames and "test accuracy of" in trained.remarks
    assert (unmixed.figures[0].request.frame, unmixed.figures[0].plays) == (0, False)
    assert (mixed.figures[0].request.frame, mixed.figures[0].plays) == (4, False)
    assert "• All are nearly the same" in unmixed.question.text and "After 64 rounds" in mixed.answer.text
    assert not uncaptioned.figures[1].caption and "Every row sums to 1" in captioned.figures[1].caption


def test_the_answer_to_an_edit_shows_the_edit():
    before, after = slides_of(Scene("graph", Settings(graph="circles")).with_task("cut"))
    assert [slide.figures[0].chart.network[0].n_edges for slide in (before, after)] == [11, 10]


def test_a_scene_that_cannot_be_computed_says_why_and_the_rest_goes_on():
    task = Scene("graph", Settings(graph="ring"), title="Ring").with_task("cut")
    progress = list(iter_progress(export_deck(Deck("", (task, WORDS)), "html")))
    assert (
        any("“Ring”: This question needs" in notice for notice in notices_in(progress)) and progress[-1].files
    )


def test_a_player_starts_from_the_figures_own_traces():
    model = chart("model", "model", graph="worked")
    last = printable_figure(model, ChartRequest("html", "paper", model.n_frames - 1))
    assert last["data"] == model.figure["data"]


def pictures_on(slide):
    return [shape for shape in slide.shapes if not shape.has_text_frame]


def assert_text_is_inside_placeholders(slide, page):
    """Check the lines of text that LibreOffice has drawn on a PDF page, with two points of tolerance."""
    emu_per_point = 12700
    boxes = []
    for shape in slide.placeholders:
        edges = (shape.left, shape.top, shape.left + shape.width, shape.top + shape.height)
        boxes.append([edge / emu_per_point for edge in edges])
    lines = page.get_textpage()
    for left, bottom, right, top in map(lines.get_rect, range(lines.count_rects())):
        # A PDF measures upwards, and a slide downwards.
        upper = page.get_height() - top
        lower = page.get_height() - bottom
        assert any(
            x0 - 2 < left and y0 - 2 < upper and right < x1 + 2 and lower < y1 + 2 for x0, y0, x1, y1 in boxes
        )


def test_a_deck_of_text_in_every_slide_format(browser_path):
    """It has no figure to render, and is quick."""
    deck = Deck("Week 1", (WORDS,))
    [powerpoint] = run_export(export_deck(deck, "pptx")).values()
    _title_page, slide = Presentation(io.BytesIO(powerpoint)).slides
    assert slide.shapes.title.text == slide.notes_slide.notes_text_frame.text == TYPED
    beamer = run_export(export_deck(deck, "beamer"))["week-1.tex"].decode()
    assert r"50\% of" in beamer
    assert r"\input{x}" not in beamer
    [page] = run_export(export_deck(deck, "html")).values()
    assert b"50% of" in page
    assert b"<b>#2" not in page


@pytest.mark.slow
def test_powerpoint(browser_path, tmp_path, capfd):
    deck_path = tmp_path / "deck.json"
    deck_path.write_text(write_deck(DECK), encoding="utf-8")
    assert main(["export", str(deck_path), "--out", str(tmp_path), "--format", "pptx", "--json"]) == 0
    path = tmp_path / "week-1.pptx"
    assert json.loads(capfd.readouterr().out)["files"] == [str(path)]

    presentation = Presentation(path)
    assert presentation.slide_width * 9 == presentation.slide_height * 16
    titles = [slide.shapes.title.text for slide in presentation.slides]
    assert titles == ["Week 1", "Self-loops", "Self-loops", "Steps", TYPED]
    for slide in presentation.slides:
        assert all(shape.is_placeholder and shape.text for shape in slide.shapes if shape.has_text_frame)
        assert not re.search("<a:latin|srgbClr", slide.part.blob.decode()), "that would override the theme"
    _title_page, question, answer, steps, text = presentation.slides
    assert [picture.name for picture in pictures_on(question)] == ["formula", "network", "a-hat"]
    assert Image.open(io.BytesIO(pictures_on(question)[0].image.blob)).getbbox(), "the formula is drawn"
    assert Image.open(io.BytesIO(pictures_on(steps)[0].image.blob)).n_frames == 4
    assert [slide.notes_slide.notes_text_frame.text for slide in (answer, text)] == ["Ask first.", TYPED]

    [pages] = converted(path)
    assert ["The diagonal fills." in words(page) for page in pages] == [False, False, True, False, False]
    assert words(pages[4]).count(TYPED) == 2
    for slide, page in zip(presentation.slides, pages, strict=True):
        assert_text_is_inside_placeholders(slide, page)


@pytest.mark.slow
def test_beamer(browser_path, tmp_path):
    files = run_export(export_deck(DECK, "beamer"))
    source = files["week-1.tex"].decode()
    assert source.count("\\pause") == 1 and "pdflatex" in source
    assert r"\cellcolor{positive!50}\frac{1}{4} & \cellcolor{positive!50}\frac{1}{4}" in source
    assert not any(
        PdfReader(io.BytesIO(files[name])).pages[0].images for name in files if name.endswith(".pdf")
    )
    pages = compiled(written(files, tmp_path) / "week-1.tex")
    assert ["The diagonal fills." in words(page) for page in pages] == [False, False, True, False, False]
    assert "Every row sums to 1" in words(pages[2]) and "updates its embedding to" in words(pages[3])
    assert words(pages[4]).count(TYPED) == 2


def digit_sizes(page):
    """Return the size of each digit on a PDF page, in pixels of a slide."""
    text = page.get_textpage()
    matrix = pdfium.FS_MATRIX()
    sizes = []
    for index in range(text.count_chars()):
        if text.get_text_range(index, 1).isdecimal():
            pdfium.FPDFText_GetMatrix(text, index, matrix)
            sizes.append(pdfium.FPDFText_GetFontSize(text, index) * matrix.a * WIDTH / page.get_width())
    return sizes


@pytest.mark.slow
def test_beamers_numbers_are_as_legible_as_those_of_other_slides(browser_path, tmp_path):
    """Typeset matrices in a crowded slide would shrink to half that size."""
    graph, _steps, matrices, *_others = five_scene_deck("matrices").scenes
    untitled_model = replace(five_scene_deck("model").scenes[3], title="")
    files = run_export(export_deck(Deck("", (graph, matrices, untitled_model)), "beamer"))
    pages = compiled(written(files, tmp_path) / "slides.tex")
    for page in pages:
        sizes = digit_sizes(page)
        assert len(sizes) > 50 and min(sizes) > 14.9
    assert "\uf8ef" in words(pages[0]), "a roomy matrix is still typeset, with brackets"


@pytest.mark.slow
def test_beamer_with_other_scripts_names_its_engine_and_compiles(browser_path, tmp_path):
    settings = Settings(graph="own", node="贾宝玉", sender=NASTY[0], figures=("formula", "a-hat"))
    scene = Scene("matrices", settings, AWKWARD["odd labels"], title="图卷积", text="Привет, мир")
    progress = list(iter_progress(export_deck(Deck("", (scene,)), "beamer")))
    assert any("XeLaTeX" in notice for notice in notices_in(progress)) and "latexmkrc" in progress[-1].files
    [page] = compiled(written(progress[-1].files, tmp_path) / "slides.tex")
    assert "图卷积" in words(page) and "Привет, мир" in words(page)


def test_every_formula_of_the_app_is_drawn_without_a_stray_command():
    tables = MODELS, REMEDIES, AGGREGATORS, MESSAGES, UPDATES
    for latex in (entry.formula for table in tables for entry in table.values()):
        assert typeset(latex).width > 0.5 and not OUTSIDE_T1.search(latex)
        assert glyphs("\\").isdisjoint(re.findall(r'href="#(\w+)"', typeset(latex).svg)), latex


def glyphs(text):
    return set(re.findall(r'href="#(\w+)"', typeset(in_formula(text)).svg))


def test_a_name_in_a_formula_is_its_own_letters():
    assert glyphs("5%_{<") == set().union(*map(glyphs, "5%_{<")) and len(glyphs("5%_{<")) == 5
    assert ">贾 &lt;b&gt;</text>" in typeset(in_formula("贾 <b>")).svg


@given(st.text())
def test_no_text_opens_a_group_or_a_command_of_its_own(text):
    bare = re.sub(r"\\[{}$%#&_^~=,|]", "", prose_to_latex(text))
    assert bare.count("{") == bare.count("}") and not bare.count("$") % 2 and not set("%#&") & set(bare)


def test_a_question_with_a_reveal_does_not_show_the_views_conclusion():
    scene = Scene("depth", Settings(), question="When does it collapse?", reveal={"norm": "row"})
    question, answer = slides_of(scene)
    assert "sets in" not in question.remarks and "sets in" in answer.remarks
