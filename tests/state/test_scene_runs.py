"""A scene holds every run that was on its chart, and a talk, an export and a link make them again."""

import json
import random
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from gcn_core import ExplorerError
from gcn_core.export.slides.plan import deck_slides
from gcn_core.export.staging import build_scene_view, trains_large_model
from gcn_core.export.tasks import ExportProgress
from gcn_core.learning.models import ALL_MODELS
from gcn_core.learning.run import Run
from gcn_core.learning.setup import RECIPES
from gcn_core.learning.user_models.model_files import refresh_model_files
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.train.plotted_runs import MAX_EARLIER_RUNS
from gcn_core.maths.remedies import REMEDIES
from gcn_core.runtime.jobs import wait_while
from gcn_core.state.deck_files import read_deck, write_deck
from gcn_core.state.links import link_query
from gcn_core.state.scene_runs import record_of
from gcn_core.state.scenes import Scene
from gcn_core.state.tab_state import TabState
from tests.support.server import PATIENCE
from tests.support.user_models import NET, offer_model, write_model
from tests.support.views import view_of


def open_tab(**settings):
    tab = TabState()
    tab.open_address("train", {"graph": "karate", "steps": "6", "device": "cpu"} | settings)
    return tab


def train(tab, stop_at=None, pause_at=None, **changes):
    """Change these settings and press Train, or Step some times and perhaps Stop."""
    tab.editor.change(changes)
    job = tab.runs.training(tab.editor.context())
    job.wait(PATIENCE)
    for _ in range(stop_at or pause_at or 0):
        job.step()
        job.wait(PATIENCE)
    if stop_at:
        job.stop()
    elif not pause_at:
        job.play()
    job.wait(PATIENCE)


def on_screen(tab):
    """Return the view as the page draws it, once all that starts by itself has ended."""
    context = tab.editor.context()
    job = tab.runs.training(context)
    job.wait(PATIENCE)
    tab.runs.start_if_due(job)
    wait_while(tab.busy_jobs, PATIENCE)
    return build_view("train", tab.runs.context_with_runs(context, job, with_earlier=True))


def curves(view_or_chart):
    [chart] = getattr(view_or_chart, "charts", [view_or_chart])
    drawn = [trace for trace in chart.figure["data"] if "legendgroup" in trace]
    return sorted((trace["name"], trace["line"]["color"], trace["yaxis"], trace["y"]) for trace in drawn)


def names(view):
    return {name for name, *_rest in curves(view) if not name.endswith("training")}


def finish(steps):
    """Return what an export's steps return, and their notices."""
    notices = []
    try:
        while True:
            notices.append(next(steps).notice)
    except StopIteration as end:
        return end.value, [notice for notice in notices if notice]


def handed_out(tab):
    """Return another user's tab, in which the file of this tab's deck is open."""
    other = TabState()
    other.decks.add(read_deck(write_deck(tab.decks.deck).encode()))
    return other


def assert_kept_everywhere(tab):
    expected = on_screen(tab)
    tab.add_to_deck("Runs")
    other = handed_out(tab)
    [scene] = other.decks.deck.scenes
    exported, _context = view_of(scene)
    assert curves(exported) == curves(expected)
    assert (exported.answer, exported.charts[0].caption) == (expected.answer, expected.charts[0].caption)

    other.present(other.decks.entry_id)
    assert curves(on_screen(other)) == curves(expected)
    other.end_talk()

    other.start_revision()
    assert curves(on_screen(other)) == curves(expected)
    other.end_revision(keep=True)
    assert other.decks.deck.scenes[0].settings == scene.settings

    student = TabState()
    student.open_address("train", dict(parse_qsl(link_query(tab.scene_on_screen()))))
    student.runs.autoplay = True  # In place of a click on Train.
    assert curves(on_screen(student)) == curves(expected)
    return expected


def test_a_gcn_against_an_mlp_keeps_both():
    tab = open_tab()
    train(tab)
    train(tab, model="mlp")
    assert names(assert_kept_everywhere(tab)) == {"GCN, steps 6", "MLP, steps 6"}


@pytest.mark.slow
def test_runs_of_every_kind_keep_their_names_colours_and_numbers():
    tab = open_tab()
    train(tab, seed=3, layers=4, train_remedy="residual")
    train(tab, seed=0, model="mlp")
    train(tab, recipe="kipf", steps=8, norm="row", loops=False, stop_at=3)
    train(tab, model="sage", fan_out="2,2", batch_size=2, steps=None, pause_at=4)
    train(tab, recipe="tutorial", model="label-propagation", alpha=0.5, steps=4)
    train(tab, model="gcn", steps=5, baselines=True, train_remedy="none", stop_at=2)
    entries = tab.runs.entries(tab.editor.context())
    entries[1].shown = False
    entries[-1].shown = False
    assert len(names(assert_kept_everywhere(tab))) == 6
    assert len(tab.decks.deck.scenes[0].settings.plotted.earlier) == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("view", "change"),
    [("links", {"seed": 2, "model": "sage"}), ("molecules", {"fold": 3, "pooling": "mean"})],
)
def test_the_other_tasks_keep_their_runs(view, change):
    tab = open_tab(view=view)
    train(tab, **change)
    train(tab, seed=0, fold=1, model=None, pooling="sum")
    assert len(names(assert_kept_everywhere(tab))) == 2


@pytest.mark.slow
def test_a_users_model_is_kept_by_its_name_and_left_out_with_a_notice_once_it_has_changed(
    tmp_path, model_files
):
    offer_model(tmp_path)
    tab = open_tab()
    train(tab, model="custom:Net", hidden=4)
    train(tab, model="gcn", hidden=None)
    assert len(names(assert_kept_everywhere(tab))) == 2
    assert "GCNConv" not in write_deck(tab.decks.deck)

    write_model(tmp_path, NET.replace("relu", "tanh") + "\n")
    refresh_model_files()
    tab.add_to_deck("Later")
    assert not tab.decks.deck.scenes[1].settings.plotted.earlier
    assert "Left out: “Net (custom)" in tab.editor.notices[-2]


def scene_with(*earlier, **fields):
    text = json.dumps({"colours": [1], "earlier": [{"colour": 0, "settings": run} for run in earlier]})
    return Scene("train", Settings(steps=3, device="cpu").with_changes({"plotted_runs": text}), **fields)


@pytest.mark.slow
def test_a_run_whose_model_is_missing_is_reported_and_survives_an_edit():
    scene = scene_with({"model": "custom:Gone"}, {"model": "mlp", "steps": 3})
    (view, _context), notices = finish(build_scene_view(scene, ExportProgress(0)))
    assert names(view) == {"GCN, steps 3", "MLP, steps 3"}
    assert len(notices) == 1 and "Gone" in notices[0]
    tab = TabState()
    tab.decks.add_scene(scene)
    tab.start_revision()
    on_screen(tab)
    tab.end_revision(keep=True)
    assert "custom:Gone" in tab.decks.deck.scenes[0].settings.plotted_runs


@pytest.mark.slow
def test_a_reveal_adds_and_takes_away_runs_in_the_talk_as_on_slides():
    tab = open_tab()
    train(tab)
    train(tab, model="mlp")
    tab.add_to_deck("Runs")
    tab.start_revision(answer=True)
    before = curves(on_screen(tab))
    train(tab, model="sage")
    tab.runs.entries(tab.editor.context())[0].shown = False
    after = curves(on_screen(tab))
    tab.end_revision(keep=True)
    assert len({name for name, *_rest in before + after}) == 6 and len(after) == len(before)

    other = handed_out(tab)
    (_title, *slides), _notices = finish(deck_slides(other.decks.deck))
    assert [curves(slide.figures[0].chart) for slide in slides] == [before, after]
    other.present(other.decks.entry_id)
    assert curves(on_screen(other)) == before
    other.advance(1)
    assert curves(on_screen(other)) == after
    other.advance(-1)
    assert curves(on_screen(other)) == before


@pytest.mark.slow
def test_runs_that_answer_a_question_wait_for_the_reveal():
    tab = TabState()
    tab.decks.add_scene(scene_with({"model": "mlp", "steps": 3}, question="Which is better?"))
    tab.present(tab.decks.entry_id)
    untrained = curves(on_screen(tab))
    assert {len(values) for *_rest, values in untrained} == {1}
    tab.advance(1)
    assert names(on_screen(tab)) == {"GCN, steps 3", "MLP, steps 3"}
    tab.advance(-1)
    assert curves(on_screen(tab)) == untrained


@pytest.mark.slow
def test_a_view_of_a_stopped_model_keeps_the_stop():
    tab = open_tab()
    train(tab, stop_at=2)
    tab.editor.change({"view": "results"})
    tab.add_to_deck("Mistakes")
    _view, context = view_of(handed_out(tab).decks.deck.scenes[0])
    assert (context.runs[0].steps, context.runs[0].stopped) == (2, True)


@pytest.mark.parametrize(
    ("change", "is_reused"),
    [
        ({"view": "results"}, True),
        ({"seed": 1}, False),
        ({"steps": 4}, False),
        ({"norm": "row"}, False),
        ({"baselines": True, "steps": 2}, False),
        ({"view": "links"}, False),
        ({"plotted_runs": json.dumps({"colours": [0], "stopped_at": 2})}, False),
    ],
)
def test_an_answer_slide_reuses_the_questions_run_only_if_it_would_make_the_same(change, is_reused):
    question = Scene("train", Settings(graph="karate", steps=3, device="cpu"))
    _view, asked = view_of(question)
    answer = replace(question, settings=question.settings.with_changes(change))
    (_view, answered), _notices = finish(build_scene_view(answer, ExportProgress(0), asked.runs))
    _view, afresh = view_of(answer)
    assert (answered.runs[0] is asked.runs[0]) == is_reused
    assert list(answered.runs[0].history["train_loss"]) == list(afresh.runs[0].history["train_loss"])


def test_an_answer_slide_trains_to_the_end_after_a_question_that_stopped():
    whole = Scene("train", Settings(graph="karate", steps=3, device="cpu"))
    stop = {"plotted_runs": json.dumps({"colours": [0], "stopped_at": 2})}
    _view, asked = view_of(replace(whole, settings=whole.settings.with_changes(stop)))
    (_view, answered), _notices = finish(build_scene_view(whole, ExportProgress(0), asked.runs))
    assert (asked.runs[0].steps, answered.runs[0].steps) == (2, 3)


def test_a_single_run_needs_no_record_and_other_pages_carry_none():
    tab = open_tab()
    train(tab)
    assert "plotted_runs" not in link_query(tab.scene_on_screen())
    private = replace(scene_with({"model": "custom:Secret"}), page="depth")
    assert "Secret" not in link_query(private)


@pytest.mark.slow
def test_a_large_earlier_run_does_not_start_by_itself():
    large = scene_with({"hidden": 4096, "layers": 64})
    assert trains_large_model(large) and not trains_large_model(scene_with({"model": "mlp"}))
    tab = TabState()
    tab.decks.add_scene(large)
    tab.present(tab.decks.entry_id)
    assert {len(values) for *_rest, values in curves(on_screen(tab))} == {1}


@pytest.mark.parametrize(
    "earlier",
    [
        [{"steps": 10**9}],
        [{"model": "os.system"}],
        [{"graph": "pubmed"}],
        [{"plotted_runs": "{}"}],
        [{"learning_rate": float("nan")}],
        [{}] * (MAX_EARLIER_RUNS + 1),
    ],
)
def test_runs_in_a_file_have_the_limits_of_any_other(earlier):
    with pytest.raises(ExplorerError, match="plotted_runs"):
        scene_with(*earlier)


def test_whatever_the_page_can_train_has_a_record():
    choices = {
        "view": ["live", "live", "links", "molecules"],
        "recipe": list(RECIPES),
        "model": list(ALL_MODELS),
        "train_remedy": list(REMEDIES),
        "layers": [1, 2, 16],
        "hidden": [16, 64],
        "weight_decay": [0, 5e-4, 0.1],
        "dropout": [0, 0.5],
        "steps": [101, 200],
        "normalise_features": [True, False],
        "alpha": [0.5],
        "q": [2],
        "norm": ["row"],
        "loops": [False],
        "fan_out": ["5,5"],
        "baselines": [True],
        "pooling": ["mean"],
    }
    rng = random.Random(0)
    for _ in range(150):
        changes = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.5}
        settings = Settings().with_changes(changes)
        elsewhere = Settings(view=settings.view, recipe="deep", layers=5, norm="col", baselines=True)
        for setup in settings.setups():
            run = Run("graph", setup.lengthened(5000), 7, {"train_loss": [1.0]})
            record = record_of(run, 0, elsewhere)
            assert record is not None, changes
            again = elsewhere.for_earlier_run(record.settings)
            assert (again.setups(), again.seed) == ((run.setup,), 7)
