"""A student's way through a course: replies, verdicts, other graphs, and the progress that is saved."""

import json

import pytest

from gcn_core import ExplorerError, load_graph
from gcn_core.graphs.editing import Drawing
from gcn_core.lessons.catalogue import build_view
from gcn_core.lessons.model.worked_model import WorkedModel
from gcn_core.lessons.questions.tasks import TASKS
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.lectures import COURSE_NAME, load_built_in_deck, load_lecture
from gcn_core.state.progress import CourseProgress
from gcn_core.state.scenes import Deck, id_from_title
from gcn_core.text.notation import format_decimal
from tests.state.helpers import SAVED, import_from_browser
from tests.support.graphs import AWKWARD
from tests.support.tabs import Tab, owner_cookies

#: The answers are worked out independently, or known from published results. An edit is given as its stroke.
ANSWERS = [
    "c", {"do": "add-edge", "source": "2", "target": "3"}, "4", "8", "C", "grows", "1/4", "1/3", "shrinks",
    "1/√(4x2)", "D", "18", "0", "4", "2", "4", "2", "3.9", "0", "alike",
    {"do": "delete", "source": "D", "target": "E"}, "falls", "rises",
    "1/9", "moved", "no", "better", "better",
    "falls", "4468", "falls", "other",
    "13", "1/180", "faster",
]  # fmt: skip


def start_course(cookies=None, step=None):
    """Open the course in a new tab, at a step counted from 1, and return the tab and the course."""
    query = f"present={COURSE_NAME}"
    if step:
        query += f"&scene={step}"
    tab = Tab({} if cookies is None else cookies, query)
    return tab, tab.tab_state.talk


def give_answer(course, answer):
    if isinstance(answer, dict):
        course.editor.apply_stroke(answer)
    else:
        course.answer(answer)


def test_the_whole_course():
    _tab, course = start_course()
    for index, answer in enumerate(ANSWERS):
        course.jump(index)
        assert course.is_question_open
        assert course.verdict() is None
        give_answer(course, answer)
        assert course.verdict().is_right, course.scene.title
        assert not course.is_question_open, course.scene.title
    assert course.progress.marks(course.deck) == [True] * len(load_lecture(COURSE_NAME).scenes)


@pytest.mark.parametrize(("step", "wrong"), [(6, "shrinks"), (20, "apart"), (25, "same"), (26, "yes")])
def test_a_wrong_prediction_shows_the_answer_but_is_neither_ticked_nor_kept_as_solved(step, wrong):
    cookies = {}
    tab, course = start_course(cookies, step=step)
    course.answer(wrong)
    assert not course.is_question_open
    assert not course.verdict().is_right
    assert course.progress.marks(course.deck)[step - 1] is False
    tab.sync()
    _later, course = start_course(cookies)
    assert course.progress.marks(course.deck)[step - 1] is False


def test_every_figure_that_a_step_names_is_in_its_view():
    for scene in load_lecture(COURSE_NAME).scenes:
        if scene.page == "train":
            continue
        for context in (scene.context(), scene.context().with_settings(**scene.reveal)):
            names = {"formula", *(chart.name for chart in build_view(scene.page, context).charts)}
            assert set(context.settings.figures) <= names, scene.title


def test_a_wrong_answer_keeps_the_figure_back_and_a_click_does_not_change_the_question():
    tab, course = start_course(step=7)
    prompt = course.question().prompt
    course.answer("1/2")
    tab.tab_state.handle_click({"node": "4"})
    assert "swapped" in course.verdict().feedback
    assert "a-hat" not in tab.editor.settings.figures
    assert course.question().prompt == prompt
    course.reveal()
    assert "The entry is 1/4" in course.verdict().feedback
    assert "a-hat" in tab.editor.settings.figures


@pytest.mark.parametrize(("step", "edges"), [(2, 5), (21, 10)])
def test_showing_the_answer_makes_the_edit_whatever_was_tried(step, edges):
    tab, course = start_course(step=step)
    tab.editor.apply_stroke({"do": "add-node", "node": "new", "x": 0, "y": 0})
    course.reveal()
    assert tab.editor.context().graph.n_edges == edges
    assert "new" not in tab.editor.context().graph.ids
    assert course.question().edit_outcome in course.question().solve().answers


def test_progress_is_kept_and_two_tabs_lose_none_of_each_others():
    cookies = {}
    first, one = start_course(cookies)
    first.tab_state.handle_click({"node": "C"})
    first.sync()
    second, other = start_course(cookies, step=3)
    second.sync()
    other.reveal()
    second.sync()
    first.sync()
    one.jump(3)
    one.answer("8")
    first.sync()
    _later, course = start_course(cookies)
    assert course.index == 3
    assert course.progress.marks(course.deck)[:5] == [True, None, False, True, None]


def test_progress_as_it_was_first_kept_still_counts():
    record = json.loads((SAVED / "progress-1.json").read_bytes())
    _tab, course = start_course(import_from_browser({}, [record]).cookies)
    assert course.scene.title == "Message passing"
    assert course.progress.marks(course.deck)[0] is True


def test_the_students_graph_holds_from_step_to_step_but_not_in_place_of_cora():
    tab, course = start_course(step=12)
    course.jump(6)
    mine = tab.editor.graphs.add(Drawing(AWKWARD["bipartite"]), "Mine")
    course.use_graph(mine)
    assert "row 1, column 2" in course.question().prompt
    course.answer("1/4")
    assert course.verdict().is_right
    course.jump(11)
    course.answer("15")
    assert course.verdict().is_right
    assert tab.editor.entry_id == mine
    course.jump(17)
    assert tab.editor.context().graph == load_graph("cora")


@pytest.mark.parametrize("name", AWKWARD)
def test_no_graph_stops_the_course(name):
    tab, course = start_course()
    course.use_graph(tab.editor.graphs.add(Drawing(AWKWARD[name]), name))
    while course.scene.task != "mean-degree":
        tab.tab_state.advance(1)
    assert course.revealed == set(range(course.index))


@pytest.mark.parametrize("task", [name for name, spec in TASKS.items() if spec.accepts_other_graph])
def test_a_task_that_a_lecturer_sets_brings_its_view_and_can_be_changed(task):
    tab = Tab({}, "graph=worked&norm=col&node=3&sender=1", "depth")
    tab.tab_state.add_to_deck("A step")
    for name in (task, "entry"):
        tab.tab_state.decks.set_task(0, name)
        scene = tab.tab_state.decks.deck.scenes[0]
        shown = build_view(scene.page, scene.context()).for_projector(scene.settings.figures)
        assert {chart.name for chart in shown.charts} == set(scene.settings.figures)
    course = tab.tab_state.present(tab.tab_state.decks.entry_id)
    assert (tab.editor.settings.norm, tab.editor.settings.figures) == ("sum", ("network",))
    course.answer("1/4")
    assert course.verdict().is_right
    assert tab.editor.settings.norm == "col"


def test_a_task_that_does_not_suit_the_graph_says_so_at_once():
    tab = Tab({}, "graph=star")
    tab.tab_state.add_to_deck("A step")
    with pytest.raises(ExplorerError, match="needs a graph with labels"):
        tab.tab_state.decks.set_task(0, "loss")


def test_a_lecturers_own_course_keeps_a_progress_of_its_own():
    tab = Tab({})
    tab.tab_state.decks.add(read_deck((SAVED / "deck-2.json").read_bytes()))
    course = tab.tab_state.present(tab.tab_state.decks.entry_id)
    course.answer("1/6")
    tab.sync()
    assert course.verdict().is_right
    assert tab.tab_state.progress(course.name).found
    assert not tab.tab_state.progress(COURSE_NAME).found


def test_progress_of_format_1_counts_for_every_step_whatever_it_is_called_today():
    released = json.loads((SAVED / "step-titles-1.json").read_bytes())
    for name, titles in released.items():
        progress = {"at": f"0 {titles[-1]}", "found": {f"0 {title}": True for title in titles}}
        record = {"id": f"progress-{name}", "kind": "progress", "name": "", "made": 1, "version": "v"}
        tab_state = import_from_browser({}, [record | {"content": json.dumps(progress)}]).tab_state
        marks = tab_state.progress(name).marks(load_built_in_deck(name))
        assert marks.count(True) == len(titles)
        assert tab_state.progress(name).index(load_built_in_deck(name)) == len(titles) - 1
        ids = [scene.id for scene in load_built_in_deck(name).scenes]
        assert ids[: len(titles)] == [id_from_title(f"0 {title}") for title in titles]


def test_progress_in_ones_own_course_outlives_rewording_moving_and_copying():
    document = json.loads(write_deck(Deck("Mine", load_lecture(COURSE_NAME).scenes[:3])))
    for scene in document["scenes"]:
        del scene["id"]  # The released app wrote no ids.
    records = [
        {"id": "mine", "kind": "deck", "content": json.dumps(document)},
        {"id": "progress-mine", "kind": "progress", "content": '{"found": {"0 What is a graph?": true}}'},
    ]
    for record in records:
        record |= {"name": "Mine", "made": 1, "version": record["kind"]}
    tab = import_from_browser({}, records)
    decks = tab.tab_state.decks
    decks.set_text(0, "title", "什么是图")
    decks.move(0, 2)
    decks.add_scene(decks.deck.scenes[2], 0)
    tab.restart()
    assert tab.tab_state.progress("mine").marks(tab.tab_state.decks.deck) == [None, None, None, True]


def test_after_a_restart_a_done_step_shows_its_answer_and_can_be_tried_again():
    tab, course = start_course()
    first_visit = []
    for index, answer in enumerate(ANSWERS[:3]):
        course.jump(index)
        give_answer(course, answer)
        first_visit.append((course.verdict().feedback, tab.editor.context().graph.n_edges))
    course.jump(3)
    course.reveal()
    shown = course.verdict()
    tab.restart()
    assert tab.tab_state.talk.verdict() == shown
    assert not shown.is_right
    for later_tab in (tab, start_course(tab.cookies)[0]):
        course = later_tab.tab_state.talk
        for index in range(3):
            course.jump(index)
            assert course.verdict().is_right
            assert not course.is_question_open
            assert (course.verdict().feedback, later_tab.editor.context().graph.n_edges) == first_visit[index]
        assert len(later_tab.editor.graphs.names()) == 1
        course.reset()
        assert course.is_question_open
        assert course.verdict() is None


def test_progress_made_as_a_guest_joins_the_owners(home):
    guest = {}
    for cookies, index in ((owner_cookies(), 0), (guest, 2)):
        tab, course = start_course(cookies, step=index + 1)
        course.answer(ANSWERS[index])
        tab.sync()
    tab, course = start_course(guest | owner_cookies())
    assert course.progress.marks(course.deck)[:4] == [True, None, True, None]
    assert course.index == 2
    assert len(tab.sync().library.records) == 1


def test_a_solved_step_stays_solved_whichever_tab_saves_last():
    solved = CourseProgress(found={"step": True})
    revealed = CourseProgress(found={"step": False})
    assert solved.merged_with(revealed).found == revealed.merged_with(solved).found == {"step": True}


def test_the_step_on_backpropagation_names_only_a_button_under_which_the_loss_falls():
    [scene] = [scene for scene in load_lecture(COURSE_NAME).scenes if scene.task == "gradient"]
    context = scene.with_reveal_applied().context()
    [chart] = build_view(scene.page, context).for_projector(scene.settings.figures).charts
    frames = [frame for frame in chart.figure["layout"]["meta"]["frames"] if frame["chapter"]]
    played = [frame for frame in frames if frame["chapter"] in scene.afterword]
    losses = [step.loss for step in WorkedModel(context).steps.values()]
    assert losses == sorted(set(losses), reverse=True)
    for frame, loss in zip(played, losses[1:], strict=True):
        assert format_decimal(loss) in frame["caption"]


def solve_first_steps(tab, n_steps):
    course = tab.tab_state.talk
    for index, answer in enumerate(ANSWERS[:n_steps]):
        course.jump(index)
        give_answer(course, answer)
        assert course.verdict().is_right
    tab.sync()


def test_starting_over_clears_the_progress_for_good_and_keeps_the_graphs():
    tab, course = start_course()
    solve_first_steps(tab, 3)
    tab.tab_state.restart_course()
    for current in (course, start_course(tab.sync().cookies)[1]):
        assert current.index == 0
        assert not current.progress.found
        for index in range(3):
            current.jump(index)
            assert current.is_question_open
            assert current.verdict() is None
    assert len(tab.editor.graphs.names()) == 1


def test_undo_brings_back_what_starting_over_cleared_and_keeps_what_was_done_since():
    tab, course = start_course()
    solve_first_steps(tab, 3)
    for _slip in range(2):
        tab.tab_state.restart_course()
        tab.sync()
    course.jump(3)
    course.answer(ANSWERS[3])
    course.undo_start_over()
    assert course.verdict().is_right
    _later, course = start_course(tab.sync().cookies)
    assert course.index == 2
    assert course.progress.marks(course.deck)[:5] == [True, True, True, True, None]


def test_starting_over_clears_another_tabs_steps_and_that_tab_does_not_bring_them_back():
    tab, _course = start_course()
    other, other_course = start_course(tab.sync().cookies)
    solve_first_steps(other.sync(), 3)
    tab.sync().tab_state.restart_course()
    tab.sync()
    other.sync()
    other_course.jump(3)
    other_course.answer(ANSWERS[3])
    _later, course = start_course(other.sync().cookies)
    assert course.progress.marks(course.deck)[:5] == [None, None, None, True, None]


def test_an_address_from_the_history_finds_its_step_as_it_was_left_or_leaves_the_course():
    tab = Tab({}, "graph=star", "depth")
    course = tab.tab_state.present(COURSE_NAME)
    course.answer("A")
    hint = course.verdict()
    course.jump(1)
    tab.tab_state.revisit_address("matrices", {"present": COURSE_NAME, "scene": "1"})
    assert (tab.tab_state.talk, course.index, course.verdict()) == (course, 0, hint)
    tab.tab_state.revisit_address("train", {"graph": "ring"})
    assert (tab.tab_state.talk, tab.editor.page, tab.editor.settings.graph) == (None, "train", "star")
    tab.tab_state.revisit_address("matrices", {"present": "lecture-1", "scene": "3"})
    assert tab.tab_state.query() == "present=lecture-1&scene=3"
