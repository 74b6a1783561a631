"""A course that is exported as one file, as a student takes it from the disk."""

import io
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from gcn_core import Graph
from gcn_core.export.staging import needs_training
from gcn_core.files.pictures import import_picture
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.deck_files import write_deck
from gcn_core.state.lectures import COURSE_NAME, load_lecture
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from gcn_core.state.worksheets import build_worksheet
from tests.browser.deck_editor import open_deck
from tests.browser.student import LAPTOP, TABLET_ON_ITS_SIDE, UPRIGHT_TABLET, Student
from tests.support.courses import course_html, task_scene

ENTRY = task_scene(
    "entry",
    settings={"norm": "row", "node": "1", "sender": "2"},
    title="An entry",
    afterword="Rows add to 1.",
)
LAYERS = Scene("limits", Settings(graph="barbell", size=6, view="squash", figures=("influence",)))
SHORT = Deck("Short", (ENTRY, task_scene("hub", title="A hub"), task_scene("limit"), LAYERS))
REFUSE_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Refused", "SecurityError"); },
});"""


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("courses")

    def save_course(deck, **options):
        path = folder / f"{len(list(folder.iterdir()))}.html"
        path.write_bytes(course_html(deck, **options))
        return path.as_uri()

    return save_course


@pytest.fixture(scope="module")
def short(save):
    return save(SHORT)


@pytest.fixture
def enrol(browser):
    students = []

    def new_student(address, **options):
        students.append(Student(browser, address, offline=True, **options))
        return students[-1]

    yield new_student
    for student in students:
        student.leave()


def take(student, deck):
    student.open()
    for number, scene in enumerate(deck.scenes, 1):
        student.is_at(number).solve(scene.task_question())
        assert student.fits_the_width(), scene.title
        if number < len(deck.scenes):
            student.push("Next step")
    student.sees(f"{len(deck.scenes)} of {len(deck.scenes)}.")


def test_each_kind_of_step_of_the_course_can_be_solved(save, enrol):
    scenes = load_lecture(COURSE_NAME).scenes
    by_task = {scene.task: scene for scene in scenes if not needs_training(scene) or scene.task == "new-node"}
    deck = Deck("Start here", tuple(by_task.values()))
    take(enrol(save(deck, max_work=0)), deck)


def test_a_lecturer_exports_a_course_of_their_own_from_the_teach_page(visit, enrol, tmp_path):
    deck = Deck("Mine", (task_scene("cut"),))
    lecturer = open_deck(visit, write_deck(deck))
    lecturer.press("Export")
    course = tmp_path / "mine.html"
    course.write_bytes(lecturer.download(lambda: lecturer.press("Web page")))
    take(enrol(course.as_uri()), deck)


def test_a_worksheet_on_a_tablet(save, enrol):
    deck = build_worksheet("worksheet-7")
    student = enrol(save(deck, max_work=0), **UPRIGHT_TABLET)
    take(student, deck)
    student.page.get_by_text("Worked solution").tap()
    student.sees("Subtract η times each gradient")
    assert student.fits_the_width()


def test_a_reply_is_marked_against_the_question_that_the_switches_ask(short, enrol):
    student = enrol(short).open()
    # Node 1 has degree 3 and node 2 has degree 1, without self-loops.
    student.push("sym")
    student.page.get_by_label("Self-loops").uncheck()
    student.sees("The question now uses “sym” without self-loops")
    student.type_answer("1/4")
    student.is_told("wrong")
    student.push("both")
    expect(student.page.locator(".gcn-verdict")).to_be_hidden()
    student.type_answer("1/3")
    student.is_told("right", "The entry is 1/(3 · 1)")
    expect(student.page.get_by_text("Rows add to 1.")).to_be_hidden()

    student.push("Back to the step's settings")
    student.is_told("shown", "The entry is 1/4.")
    student.sees("Rows add to 1.")
    student.push("col")
    student.reset("Try this step again")
    student.type_answer("1/4")
    student.is_told("wrong", "swapped row and column")


@pytest.mark.parametrize("device", [LAPTOP, TABLET_ON_ITS_SIDE], ids=["laptop", "tablet"])
def test_clicks_and_switches_show_the_arithmetic_once_the_question_is_answered(short, enrol, device):
    student = enrol(short, **device).open()
    student.touch("1")
    student.sees("Answer first.")
    student.push("Show the answer")
    student.sees_equation(r"\dfrac{1}{4}")
    student.touch("3", "4", trace="Â")
    student.sees_equation(r"\dfrac{1}{3}")
    student.push("both")
    student.sees_equation(r"\dfrac{1}{9}")
    student.page.get_by_label("Self-loops").uncheck()
    student.sees_equation(r"\dfrac{1}{4}")
    student.sees("The message from node 4 to node 3 has the weight 1/4.")
    student.touch("2")
    expect(student.figure("network").locator("figcaption")).to_contain_text("ode 2")
    assert student.marks()[0] == "shown" and student.fits_the_width()


def test_a_finger_that_scrolls_from_a_node_does_not_answer_with_it(short, enrol):
    student = enrol(short, **TABLET_ON_ITS_SIDE | {"viewport": {"width": 1024, "height": 400}})
    x, y = student.open(2, f"{short}#2").place_of("1")
    before = student.page.evaluate("scrollY")
    touchscreen = student.context.new_cdp_session(student.page)
    for kind, shift in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60), ("touchEnd", 60)):
        points = [] if kind == "touchEnd" else [{"x": x, "y": y + shift}]
        touchscreen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    student.page.wait_for_function(f"scrollY < {before}")
    student.type_answer("2")
    student.is_told("wrong")


def test_the_layer_is_a_slider_or_an_animation(short, enrol):
    student = enrol(short).open(3, f"{short}#3")
    expect(student.page.locator(".gcn-player")).to_be_hidden()
    student.page.locator(".gcn-options button").first.click()
    expect(student.page.locator(".gcn-player")).to_contain_text("After 64 rounds")
    student.jump(4)
    student.sees("After 3 layers")
    student.page.get_by_label("Layers").fill("6")
    student.sees("After 7 layers")


def test_progress_and_typed_text_outlast_the_page_and_can_be_cleared(short, enrol):
    student = enrol(short).open()
    student.page.get_by_label("Your answer").fill("1/")
    student.jump(2)
    student.type_answer("node 1")
    other = student.another_tab(f"{short}#3").is_at(3)
    other.push("Some are still clearly higher than others")
    other.is_told("shown", "The result is different.")
    student.waits_for(lambda: student.marks() == ["", "found", "shown", ""])
    other.page.close()

    student.page.goto("about:blank")
    student.open(3)
    student.jump(2)
    student.is_told("right")
    student.reset("Clear my progress and start over")
    assert student.is_at(1).marks() == [""] * 4
    student.push("Undo")
    student.is_at(2).page.reload()
    assert student.is_at(2).marks() == ["", "found", "shown", ""]
    student.jump(1)
    expect(student.page.get_by_label("Your answer")).to_have_value("1/")


def test_progress_belongs_to_a_course_and_follows_its_steps(save, enrol):
    hub = task_scene("hub")
    student = enrol(save(Deck("Mine", (hub,)), max_work=0)).open()
    student.type_answer("1")
    student.is_told("right")
    on_other_graph = task_scene("hub", settings={"graph": "six-node"})
    for deck in (Deck("Yours", (hub,)), Deck("Mine", (on_other_graph,))):
        assert student.open(1, save(deck, max_work=0)).marks() == [""]
    [reworded] = Deck("Mine", (hub,)).scenes
    revised = Deck("Mine", (ENTRY, replace(reworded, title="New", text="New words")))
    assert student.open(1, save(revised, max_work=0)).marks() == ["", "found"]


def test_without_storage_it_works_and_says_so(short, enrol):
    student = enrol(short)
    student.page.add_init_script(REFUSE_STORAGE)
    student.open().sees("does not let the page save your progress")
    student.type_answer("0.25")
    student.push("Next step")
    assert student.is_at(2).marks()[0] == "found"


def test_damaged_progress_is_no_obstacle(short, enrol):
    student = enrol(short).open()
    student.page.evaluate("localStorage.setItem(localStorage.key(0), '{\"found\": 7}')")
    student.page.reload()
    student.is_at(1).type_answer("1/4")
    student.is_told("right")


def test_a_lecturers_own_words_pictures_and_awkward_names(save, enrol):
    names = ["</script><b>", "__proto__", "$x$ & “y”", "张三", "{row}"]
    graph = Graph.from_edges(
        [(names[0], name) for name in names[1:4]] + [(names[3], names[4])], directed=True
    )
    image = io.BytesIO()
    Image.new("RGB", (60, 40), "red").save(image, "PNG")
    words = Scene(
        TEXT_PAGE,
        title="<i>Words</i>",
        text="**Bold** and $\\hat A$ <img src='http://127.0.0.1:9/x'>",
        question="Why?",
        afterword="Because.",
        picture=replace(import_picture(image.getvalue()), description="Red"),
    )
    tasks = [task_scene(task, graph) for task in ("hub", "join", "cut", "a-hat", "field")]
    student = enrol(save(Deck("</title>", (words, *tasks)), max_work=0)).open()
    expect(student.page.locator("h1")).to_have_text("<i>Words</i>")
    expect(student.page.locator(".gcn-text strong")).to_have_text("Bold")
    expect(student.page.get_by_text("Because.")).to_be_hidden()
    student.push("Show the answer")
    student.sees("Because.")
    widths = student.page.locator(".gcn-text img").evaluate_all("(all) => all.map((one) => one.naturalWidth)")
    assert len(widths) == 2 and widths[0] > 0 and widths[1] == 60
    for number, scene in enumerate(tasks, 2):
        student.jump(number)
        student.solve(scene.task_question())
    student.sees("5 of 5.")


def test_a_tapped_nodes_tooltip_does_not_stay_for_the_next_step(short, enrol):
    student = enrol(short, **UPRIGHT_TABLET).open()
    student.touch("1")
    tooltips = student.page.locator(".hovertext")
    expect(tooltips).to_contain_text("degree")
    student.push("Next")
    assert student.is_at(2) and tooltips.count() == 0


def test_a_switch_that_does_not_change_the_picture_is_hidden(save, enrol):
    first_step = Deck("First", load_lecture(COURSE_NAME).scenes[:1])
    student = enrol(save(first_step)).open()
    student.push("Show the answer")
    expect(student.is_at(1).page.locator(".gcn-switches")).to_have_text("Self-loops", use_inner_text=True)


def test_a_wide_figure_keeps_its_key_on_an_upright_tablet(save, enrol):
    [molecules] = [
        scene for scene in load_lecture(COURSE_NAME).scenes if scene.title == "Graph classification"
    ]
    student = enrol(save(Deck("Wide", (molecules,))), **UPRIGHT_TABLET).open()
    student.sees("wrong prediction")
    student.is_legible()
