"""Many users' trainings within one memory budget."""

import gc
import weakref
from collections import deque

import pytest
from numpy.testing import assert_array_equal

from gcn_core import ExplorerError, load_graph, train
from gcn_core.export.slides import thumbnails
from gcn_core.export.staging import trains_large_model
from gcn_core.learning.fast.trainer import Trainer
from gcn_core.learning.footprint import training_bytes
from gcn_core.learning.live import live_training
from gcn_core.learning.setup import Setup
from gcn_core.lessons.catalogue import Settings
from gcn_core.lessons.common.context import ViewContext
from gcn_core.runtime import memory, scheduler
from gcn_core.runtime.jobs import Job, cancel_all, wait_while
from gcn_core.state.lectures import load_built_in_deck
from gcn_core.state.runs import TrainingManager
from gcn_core.state.scenes import Scene
from tests.support.server import PATIENCE

LARGE = ViewContext.of(Settings(graph="karate", layers=3, hidden=200, steps=8, dropout=0.5, device="cpu"))
SMALL = ViewContext.of(Settings(graph="karate", steps=3, device="cpu"))
SIZE = training_bytes(LARGE.graph, LARGE.settings.setups())


@pytest.fixture
def room_for_one(monkeypatch):
    """One large training fits, and nothing counts as idle until a test says so."""
    cancel_all()
    wait_while(lambda: bool(scheduler._running), PATIENCE)
    monkeypatch.setattr(memory, "_held", weakref.WeakSet())
    monkeypatch.setattr(memory, "budget", lambda: 2 * SIZE)
    monkeypatch.setattr(memory, "IDLE_SECONDS", PATIENCE)
    yield
    cancel_all()


def stepped(runs, context=LARGE, steps=1):
    job = runs.training(context)
    for _ in range(steps):
        job.step()
        job.wait(PATIENCE)
    return job


def finished(runs, context=LARGE):
    job = runs.training(context)
    job.play()
    job.wait(PATIENCE)
    assert job.result is not None, job.error
    return job


def waiting(runs):
    job = runs.training(LARGE)
    job.play()
    wait_while(lambda: not job.waits_for_memory, PATIENCE)
    return job


def test_a_large_training_builds_nothing_until_it_is_started(room_for_one):
    job = TrainingManager().training(LARGE)
    job.pause()
    assert job.awaits_start and not (job.busy or job._job.busy or job.latest or memory.reserved_bytes())
    assert not TrainingManager().training(SMALL).awaits_start


def test_what_can_never_fit_is_refused_without_a_press(room_for_one):
    job = TrainingManager().training(LARGE.with_settings(hidden=4096, layers=64))
    job.wait(PATIENCE)
    assert "would need about" in job.error and not memory.reserved_bytes()


def test_large_work_waits_in_order_and_small_work_passes_it(room_for_one, monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_WORKERS", 1)
    first = stepped(TrainingManager())
    second, leaving, third = (waiting(TrainingManager()) for _ in range(3))
    assert [job.queue_position for job in (second, leaving, third)] == [1, 2, 3]
    assert finished(TrainingManager(), SMALL).result.steps == 3

    leaving.pause()
    wait_while(lambda: third.queue_position != 2, PATIENCE)
    assert leaving.awaits_start and third.queue_position == 2 and not second.latest
    first.play()
    third.wait(PATIENCE)
    assert second.result.steps == third.result.steps == 8 and not leaving.latest


def test_a_paused_run_gives_way_and_goes_on_to_the_same_result(room_for_one, monkeypatch):
    paused = stepped(TrainingManager(), steps=3)
    other = waiting(TrainingManager())
    monkeypatch.setattr(memory, "IDLE_SECONDS", 0)
    other.wait(PATIENCE)
    assert paused.shown_step == 3 and not paused.is_evicted and memory.reserved_bytes() < SIZE
    paused.play()
    paused.wait(PATIENCE)
    [alone] = train(LARGE.graph, layers=3, hidden=200, steps=8, dropout=0.5, device="cpu")
    assert_array_equal(paused.result.history["train_loss"], alone.history["train_loss"])
    assert_array_equal(paused.result.probabilities, alone.probabilities)


def test_finished_runs_count_and_an_evicted_one_stays_in_the_table(room_for_one, monkeypatch):
    runs = TrainingManager()
    job = finished(runs)
    accuracy, weights = job.result.test_accuracy, weakref.ref(job.weights()["layers.1.weight"])
    assert memory.reserved_bytes() > 4 * 200 * 200
    monkeypatch.setattr(memory, "IDLE_SECONDS", 0)
    with memory.Reservation(SIZE // 2), memory.Reservation(memory.largest_reservation()):
        assert job.is_evicted and weights() is None
    with pytest.raises(ExplorerError, match="Train it again"):
        job.weights()
    assert runs.training(LARGE).awaits_start
    assert [entry.run.test_accuracy for entry in runs.entries(LARGE)] == [accuracy]


def test_the_budget_holds_however_many_ask_at_once(room_for_one, monkeypatch):
    monkeypatch.setattr(memory, "_POLL_SECONDS", 0.001)
    totals = []

    def work(size):
        with memory.Reservation(size):
            for _ in range(20):
                yield totals.append(memory.reserved_bytes())

    jobs = [Job(work(SIZE * tenths // 10)) for tenths in (15, 1, 9, 4, 12, 2, 5, 7) * 3]
    for job in jobs:
        job.play()
    for job in jobs:
        job.wait(PATIENCE)
    assert len(totals) == 20 * len(jobs) and max(totals) <= 2 * SIZE and not memory.reserved_bytes()


def test_a_trainer_is_freed_with_its_reservation_and_not_by_a_later_collection(monkeypatch):
    trainers, build = weakref.WeakSet(), Trainer.__init__
    monkeypatch.setattr(Trainer, "__init__", lambda self, *rest: trainers.add(self) or build(self, *rest))
    gc.disable()
    try:
        work = live_training(load_graph("karate"), [Setup(steps=2), Setup("gat", steps=2)], 0, "cpu")
        next(work)
        assert len(trainers) == 2
        deque(work, maxlen=0)
        assert not trainers
    finally:
        gc.enable()


@pytest.mark.parametrize("setting", ["lots", "0", "-1", "nan", "inf"])
def test_a_budget_that_is_no_positive_number_is_refused(setting, monkeypatch):
    monkeypatch.setenv(memory.BUDGET_VARIABLE, setting)
    with pytest.raises(ExplorerError, match=memory.BUDGET_VARIABLE):
        memory.budget.__wrapped__()
    monkeypatch.setenv(memory.BUDGET_VARIABLE, "1.5")
    assert memory.budget.__wrapped__() == 3 * 2**29


@pytest.mark.parametrize("name", ["lecture-1", "lecture-2", "lecture-3", "start-here"])
def test_every_scene_that_ships_trains_by_itself(name):
    scenes = [
        each for scene in load_built_in_deck(name).scenes for each in (scene, scene.with_reveal_applied())
    ]
    assert not [scene.title for scene in scenes if trains_large_model(scene)]


def pictures(made, scenes):
    made.request(scenes)
    wait_while(lambda: made.busy, PATIENCE)
    return dict(made.ready)


def test_a_thumbnail_does_not_train_a_large_model(room_for_one):
    assert "too large" in pictures(thumbnails.Thumbnails(), {"a": Scene("train", LARGE.settings)})["a"]


@pytest.mark.parametrize(("failures", "first_visit"), [(1, ["b", "a"]), (3, ["b"])])
def test_a_thumbnail_that_fails_is_tried_again(failures, first_visit, monkeypatch):
    scenes = {key: Scene("graph", Settings(graph="karate"), title=key) for key in "ab"}
    real, errors = thumbnails.opening_slide, [AttributeError()] * failures

    def failing(scene, progress):
        if scene.title == "a" and errors:
            raise errors.pop()
        return real(scene, progress)

    monkeypatch.setattr(thumbnails, "opening_slide", failing)
    made = thumbnails.Thumbnails()
    assert list(pictures(made, scenes)) == first_visit
    made.stop()
    assert list(pictures(made, scenes)) == ["b", "a"]
