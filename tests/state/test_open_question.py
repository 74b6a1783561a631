"""Nothing that the app computes answers a question before its reveal."""

import json
from dataclasses import replace

import pytest

from gcn_core.export.slides.plan import deck_slides, opening_slide
from gcn_core.export.tasks import ExportProgress
from gcn_core.lessons.catalogue import Settings
from gcn_core.state.lectures import LECTURES, load_lecture
from gcn_core.state.open_question import before_answer, trains_live
from gcn_core.state.scenes import Deck, Scene
from tests.state.test_scene_figures import EVERY_PICTURE, scene_of
from tests.state.test_scene_runs import finish
from tests.support.views import view_of

QUESTIONS = {
    f"{name}-{number}": scene
    for name in LECTURES
    for number, scene in enumerate(load_lecture(name).scenes, 1)
    if scene.has_answer
}


def opening(scene):
    (slide, _context), _notices = finish(opening_slide(scene, ExportProgress(0)))
    return slide


def words(slide):
    """Return all the computed words on a slide, at any frame."""
    return " ".join(
        [slide.remarks, *(caption for figure in slide.figures for caption in figure.captions)]
    ).strip()


def with_points(figure):
    return [trace for trace in figure["data"] if any(y is not None for y in trace.get("y", ()))]


def test_a_depth_scene_without_a_reveal_shows_only_the_layer_that_it_stands_at():
    scene = Scene("depth", Settings(depth=32), question="What happens after many layers?")
    (question, answer), _notices = finish(deck_slides(Deck("", (scene,))))
    assert "Over-smoothing sets in at layer" in answer.remarks and "In the limit" in words(answer)
    assert not words(question)

    def has_curve_and_onset(slide):
        traces = with_points(slide.figures[0].still)
        texts = json.dumps([traces, slide.figures[0].still["layout"]["annotations"]])
        return (
            any(trace.get("x") == list(range(33)) for trace in traces),
            "diamond" in texts,
            "sets in" in texts,
        )

    assert has_curve_and_onset(answer) == (True, True, True)
    assert has_curve_and_onset(question) == (False, False, False)
    assert question.figures[0].request.frame == 2


def test_the_curves_of_over_smoothing_wait_for_the_answer_unless_a_reveal_changes_them():
    scene = Scene("depth", Settings(view="measure", depth=8), question="Which normalisation smooths fastest?")
    (question, answer), _notices = finish(deck_slides(Deck("", (scene,))))

    def n_curves_and_names(slide):
        figure = slide.figures[0].still
        curves = [trace for trace in with_points(figure) if trace.get("x") == list(range(9))]
        return len(curves), [note["text"] for note in figure["layout"]["annotations"]].count("sym")

    assert n_curves_and_names(question) == (0, 0)
    assert n_curves_and_names(answer) == (10, 2)
    assert n_curves_and_names(opening(replace(scene, reveal={"loops": False}))) == (10, 2)


def test_the_predicted_limit_waits_for_the_answer():
    scene = replace(scene_of("depth", view="measure", overlay="theory"), question="Where does it end?")
    built, _context = view_of(scene)
    whole, concealed = (view.charts[1].figure for view in (built, before_answer(built, scene)))
    assert [trace["xaxis"] for trace in with_points(whole)].count("x2") == 1
    assert "x2" not in [trace["xaxis"] for trace in with_points(concealed)]


@pytest.mark.slow
def test_an_untrained_auto_encoder_does_not_show_how_many_edges_it_finds():
    scene = replace(scene_of("train", view="links"), question="Can it find them?")
    slide = opening(scene)
    drawn = with_points(slide.figures[0].still)
    assert {trace.get("name") for trace in drawn} <= {None, "nodes"}
    on_the_graph = [trace for trace in drawn if trace["xaxis"] == "x3"]
    assert len(on_the_graph) == 2, "the visible edges and the nodes"
    assert "AUC" not in words(slide) and "are hidden" in slide.remarks


def test_an_animation_that_ends_in_the_answer_opens_at_its_start():
    scene = Scene("limits", Settings(view="apart"), question="Can a GCN tell them apart?")
    (question, answer), _notices = finish(deck_slides(Deck("", (scene,))))
    assert "no difference" in json.dumps(answer.figures[0].still)
    assert "no difference" not in json.dumps(question.figures[0].still)


@pytest.mark.slow
def test_a_training_that_the_reveal_only_replays_keeps_its_result_back():
    scene = replace(scene_of("train", epoch=0), question="How far does it get?", reveal={"epoch": None})
    assert not words(opening(scene))
    compared = replace(scene, reveal={"model": "mlp"})
    assert "test accuracy" in words(opening(compared))
    with_formula = replace(scene, reveal={"figures": ["formula", "training"]})
    assert opening(with_formula).figures[0].chart.n_frames == 0, "it has not been trained"


@pytest.mark.slow
@pytest.mark.parametrize(("page", "settings"), EVERY_PICTURE)
def test_no_view_says_anything_under_a_question_without_a_reveal(page, settings):
    scene = replace(scene_of(page, **settings), question="What will happen?")
    slide = opening(scene)
    answered, _context = view_of(scene)
    if not slide.figures:
        assert not answered.charts
    elif trains_live(scene):
        assert not any(sentence in words(slide) for sentence in answered.sentences)
        assert "%" not in words(slide)
    else:
        assert not words(slide)
    for figure in slide.figures:
        assert figure.chart.n_frames <= 1 or figure.request.frame < figure.chart.n_frames - 1
        assert not figure.plays and "autoplay" not in figure.chart.figure["layout"]["meta"]


@pytest.mark.slow
@pytest.mark.parametrize("name", QUESTIONS)
def test_a_lectures_question_has_no_words_but_those_of_its_frame_or_its_training(name):
    scene = QUESTIONS[name]
    scene = replace(scene, settings=scene.settings.with_changes({"steps": 2, "device": "cpu"}))
    slide = opening(scene)
    assert slide.figures
    if not trains_live(scene):
        assert slide.remarks == scene.context().note
        assert not any(figure.chart.caption for figure in slide.figures)
    elif not scene.reveal:
        assert "%" not in words(slide)
        curves = {trace.get("legendgroup") for trace in with_points(slide.figures[0].still)}
        assert curves <= {None, "Nodes reached"}
