"""What Python prepares for a course in one file. ``tests/browser/test_course_file.py`` takes such courses."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from gcn_core import ExplorerError
from gcn_core.cli import main
from gcn_core.export import worksheets
from gcn_core.export.course import page
from gcn_core.export.course.steps import Step
from gcn_core.export.decks import export_deck
from gcn_core.export.neighbours import Ring
from gcn_core.export.staging import needs_training
from gcn_core.export.tasks import ExportProgress, iter_progress, run_export
from gcn_core.files.pictures import import_picture
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.deck_files import write_deck
from gcn_core.state.lectures import COURSE_NAME, load_lecture
from gcn_core.state.scenes import TEXT_PAGE, Deck, Scene
from gcn_core.text.languages import use_language
from tests.support.courses import PreparedStep, course_html, outline_of, task_scene

#: The graph "four-node", and the powers of the receiver's and the sender's degree in each normalisation.
A = np.array([[0, 1, 1, 1], [1, 0, 0, 0], [1, 0, 0, 1], [1, 0, 1, 0]])
POWERS = {"sum": (0, 0), "row": (1, 0), "col": (0, 1), "both": (1, 1), "sym": (0.5, 0.5)}
ENTRY = task_scene("entry", settings={"norm": "row", "node": "1", "sender": "2"})
HUB = task_scene("hub")
ADDRESS = "http://127.0.0.1:8501"


def a_hat(norm="row", loops=True):
    a = A + loops * np.eye(4)
    left, right = (np.diag(a.sum(axis=1) ** -float(power)) for power in POWERS[norm])
    return left @ a @ right


def notices_and_files(task):
    reports = list(iter_progress(task))
    return [report.notice for report in reports if report.notice], reports[-1].files


def test_only_a_deck_with_a_task_becomes_a_course():
    [course] = run_export(export_deck(Deck("", (task_scene("mean-degree"),)), "html")).values()
    [slides] = run_export(export_deck(Deck("", (Scene(TEXT_PAGE, text="Words"),)), "html")).values()
    assert b"\nstartCourse(" in course and b"\nstartCourse(" not in slides


@pytest.mark.slow
def test_each_position_of_the_switches_has_its_own_answer_matrix_and_arithmetic():
    step = PreparedStep(course_html(Deck("", (ENTRY,))), 0)
    assert len(step.questions) == 10
    for moved, question in step.questions:
        assert question["key"]["entry"]["answers"][0]["value"] == pytest.approx(a_hat(**moved)[0, 1])

    views = step.views("answered")
    assert len(views) == 10 * (1 + 4 + 16)
    for moved, click, view in views:
        [matrix] = [trace for trace in view["charts"]["a-hat"]["data"] if trace.get("name") == "Â"]
        expected = a_hat(**moved)
        assert np.allclose(matrix["z"], expected, atol=1e-4)
        if click.get("sender") and (click["node"], click["sender"]) != ("1", "2"):
            value = expected[int(click["node"]) - 1, int(click["sender"]) - 1]
            assert float(view["latex"][-1].split()[-1]) == pytest.approx(value, abs=1e-3)
    # Whatever is asked, the open picture is that of the plain sum, which shows no weight.
    assert len({json.dumps(view) for _moved, _click, view in step.views("open")}) == 2


@pytest.mark.slow
def test_no_open_question_of_the_course_has_its_answer_in_words_or_in_later_frames():
    scenes = tuple(scene for scene in load_lecture(COURSE_NAME).scenes if not needs_training(scene))
    html = course_html(Deck("", scenes), max_work=0)
    for index, scene in enumerate(scenes):
        [(_moved, _click, view)] = PreparedStep(html, index).views("open")
        assert view["charts"] and not view["remarks"] and not view["latex"], scene.title
        for chart in view["charts"].values():
            assert not (chart["caption"] or chart["frames"] or chart["layout"]["meta"]["frames"]), scene.title


@pytest.mark.slow
def test_the_limit_on_work_leaves_nothing_out_of_the_course():
    steps = [Step(scene) for scene in load_lecture(COURSE_NAME).scenes if not needs_training(scene)]
    for step in steps:
        list(step.prepare_centre(ExportProgress(0)))
    assert sum(step.work_for(ring) for step in steps for ring in Ring) < 0.95 * page.MAX_WORK


@pytest.mark.slow
def test_a_question_that_is_answered_by_going_through_the_layers_keeps_them():
    scene = task_scene("energy", settings={"graph": "karate", "features": "own"})
    [(_moved, _click, view)] = PreparedStep(course_html(Deck("", (scene,)), max_work=0), 0).views("open")
    assert len(view["charts"]["layers"]["frames"]) > 2 and view["charts"]["layers"]["frame"] == 0


def test_a_question_for_the_audience_cannot_be_played_on_to_its_answer():
    settings = Settings(graph="six-node", view="reach", hop=1)
    scene = Scene("message-passing", settings, question="And after two?", reveal={"hop": 2})
    step = PreparedStep(course_html(Deck("", (scene,)), max_work=0), 0)
    before, after = (step.views(stage)[0][2] for stage in ("open", "answered"))
    assert "2 layers" not in json.dumps([before["remarks"], before["charts"]["receptive-field"]])
    assert "2 layers" in json.dumps(after["charts"]["receptive-field"])


def test_only_the_removal_of_the_bridge_is_right():
    [(_moved, question)] = PreparedStep(course_html(Deck("", (task_scene("cut"),))), 0).questions
    verdicts = {"".join(edit["ends"]): edit["isRight"] for edit in question["edits"]}
    assert verdicts.keys() == {f"{i + 1}{j + 1}" for i, j in np.argwhere(A)}
    assert {ends for ends, is_right in verdicts.items() if is_right} == {"12", "21"}


@pytest.mark.slow
def test_a_task_that_cannot_be_asked_says_why_and_spoils_no_other():
    too_large = task_scene("hub", settings={"graph": "karate"}, title="Large", text="$\\nonsense$")
    notices, files = notices_and_files(export_deck(Deck("", (too_large, task_scene("cut"))), "html"))
    assert len(notices) == 2 and "nonsense" in notices[0] and "at most 15 nodes" in notices[1]
    [html] = files.values()
    assert "at most 15 nodes" in PreparedStep(html, 0).questions[0][1]["problem"]
    assert PreparedStep(html, 1).questions[0][1]["edits"]


@pytest.mark.slow
def test_a_course_that_would_be_too_large_has_fewer_views_and_says_so(monkeypatch):
    deck = Deck("", (HUB, task_scene("reach")))
    smallest, largest = len(course_html(deck, max_work=0)), len(course_html(deck))
    limit = (smallest + largest) // 2
    monkeypatch.setattr(page, "MAX_MEGABYTES", limit / 10**6)
    [notice], files = notices_and_files(export_deck(deck, "html"))
    [html] = files.values()
    assert smallest < len(html) <= limit and "fewer switches or clicks" in notice
    for index in range(2):
        assert PreparedStep(html, index).views("answered") and PreparedStep(html, index).questions


@pytest.mark.slow
def test_a_course_whose_pictures_alone_are_too_large_is_refused():
    noise = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(256, size=(580, 580, 3), dtype=np.uint8)).save(
        noise, "PNG"
    )
    scene = Scene(TEXT_PAGE, picture=import_picture(noise.getvalue()))
    with pytest.raises(ExplorerError, match=r"does not fit into one file of 25 MB: .* at step \d+ of 31"):
        course_html(Deck("", (HUB, *[scene] * 30)))


@pytest.mark.slow
def test_progress_is_kept_under_the_same_names_in_every_language():
    outlines = []
    for language in ("en", "zh"):
        with use_language(language):
            deck = load_lecture(COURSE_NAME)
            outlines.append(outline_of(course_html(replace(deck, scenes=deck.scenes[:1]), COURSE_NAME, 0)))
    english, chinese = outlines
    assert english["id"] == chinese["id"] and english["steps"][0]["id"] == chinese["steps"][0]["id"]
    assert english["steps"][0]["title"] != chinese["steps"][0]["title"]


@pytest.mark.slow
def test_the_command_writes_a_lecturers_course_in_chinese(tmp_path):
    deck_file = tmp_path / "deck.json"
    deck_file.write_text(write_deck(Deck("Week 1", (HUB, Scene("graph", Settings())))), encoding="utf-8")
    assert main(["export", str(deck_file), "--format", "html", "--lang", "zh", "--out", str(tmp_path)]) == 0
    html = (tmp_path / "week-1.html").read_bytes()
    assert "节点" in PreparedStep(html, 0).questions[0][1]["prompt"]
    assert PreparedStep(html, 1).content["substitute"]


@pytest.mark.slow
def test_each_worksheet_has_a_page_that_marks_and_progress_of_its_own(monkeypatch):
    monkeypatch.setattr(worksheets, "_MAX_WORK", 0)
    [notice], files = notices_and_files(worksheets.export_worksheets([1, 2], "html", ADDRESS))
    assert "fewer switches and clicks" in notice
    assert files.keys() == {
        f"worksheet-{n}{end}.html" for n in (1, 2) for end in ("", "-solutions", "-interactive")
    }
    assert b'href="worksheet-1-interactive.html"' in files["worksheet-1.html"]
    assert len({outline_of(files[f"worksheet-{n}-interactive.html"])["id"] for n in (1, 2)}) == 2

    monkeypatch.setattr(worksheets, "MAX_INTERACTIVE_SHEETS", 1)
    [notice], files = notices_and_files(worksheets.export_worksheets([1, 2], "html", ADDRESS))
    assert "left out" in notice and len(files) == 4 and b"-interactive" not in files["worksheet-1.html"]
