"""Many users' trainings stay within one memory budget."""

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
LARGE_BYTES = training_bytes(LARGE.graph, LARGE.settings.setups())


@pytest.fixture
def room_for_one(monkeypatch):
    """Leave room for one large training. Nothing counts as idle until a test says so."""
    cancel_all()
    wait_while(lambda: bool(scheduler._running), PATIENCE)
    monkeypatch.setattr(memory, "_held", weakref.WeakSet())
    monkeypatch.setattr(memory, "budget", lambda: 2 * LARGE_BYTES)
    monkeypatch.setattr(memory, "IDLE_SECONDS", PATIENCE)
    yield
    cancel_all()


def train_steps(runs, context=LARGE, steps=1):
    job = runs.training(context)
    for _ in range(steps):
        job.step()
        job.wait(PATIENCE)
    return job


def train_to_end(runs, context=LARGE):
    job = runs.training(context)
    job.play()
    job.wait(PATIENCE)
    assert job.result is not None, job.error
    return job


def queue_for_memory(runs):
    job = runs.training(LARGE)
    job.play()
    wait_while(lambda: not job.waits_for_memory, PATIENCE)
    return job


def test_a_large_training_builds_nothing_until_it_is_started(room_for_one):
    job = TrainingManager().training(LARGE)
    job.pause()
    assert job.awaits_start
    assert not (job.busy or job._job.busy or job.latest or memory.reserved_bytes())
    assert not TrainingManager().training(SMALL).awaits_start


def test_what_can_never_fit_is_refused_without_a_press(room_for_one):
    job = TrainingManager().training(LARGE.with_settings(hidden=4096, layers=64))
    job.wait(PATIENCE)
    assert "would need about" in job.error
    assert not memory.reserved_bytes()


def test_large_work_waits_in_order_and_small_work_passes_it(room_for_one, monkeypatch):
    monkeypatch.setattr(scheduler, "MAX_WORKERS", 1)
    first = train_steps(TrainingManager())
    second, leaving, third = (queue_for_memory(TrainingManager()) for _ in range(3))
    assert [job.queue_position for job in (second, leaving, third)] == [1, 2, 3]
    assert train_to_end(TrainingManager(), SMALL).result.steps == 3

    leaving.pause()
    wait_while(lambda: third.queue_position != 2, PATIENCE)
    assert leaving.awaits_start
    assert third.queue_position == 2
    assert not second.latest
    first.play()
    third.wait(PATIENCE)
    assert second.result.steps == third.result.steps == 8
    assert not leaving.latest


def test_a_paused_run_gives_way_and_goes_on_to_the_same_result(room_for_one, monkeypatch):
    paused = train_steps(TrainingManager(), steps=3)
    other = queue_for_memory(TrainingManager())
    monkeypatch.setattr(memory, "IDLE_SECONDS", 0)
    other.wait(PATIENCE)
    assert paused.shown_step == 3
    assert not paused.is_evicted
    assert memory.reserved_bytes() < LARGE_BYTES
    paused.play()
    paused.wait(PATIENCE)
    [alone] = train(LARGE.graph, layers=3, hidden=200, steps=8, dropout=0.5, device="cpu")
    assert_array_equal(paused.result.history["train_loss"], alone.history["train_loss"])
    assert_array_equal(paused.result.probabilities, alone.probabilities)


def test_finished_runs_count_and_an_evicted_one_stays_in_the_table(room_for_one, monkeypatch):
    runs = TrainingManager()
    job = train_to_end(runs)
    accuracy = job.result.test_accuracy
    weights = weakref.ref(job.weights()["layers.1.weight"])
    assert memory.reserved_bytes() > 4 * 200 * 200
    monkeypatch.setattr(memory, "IDLE_SECONDS", 0)
    with memory.Reservation(LARGE_BYTES // 2), memory.Reservation(memory.largest_reservation()):
        assert job.is_evicted
        assert weights() is None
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
                totals.append(memory.reserved_bytes())
                yield None

    jobs = [Job(work(LARGE_BYTES * tenths // 10)) for tenths in (15, 1, 9, 4, 12, 2, 5, 7) * 3]
    for job in jobs:
        job.play()
    for job in jobs:
        job.wait(PATIENCE)
    assert len(totals) == 20 * len(jobs)
    assert max(totals) <= 2 * LARGE_BYTES
    assert not memory.reserved_bytes()


def test_a_trainer_is_freed_with_its_reservation_and_not_by_a_later_collection(monkeypatch):
    trainers = weakref.WeakSet()
    build = Trainer.__init__

    def recording_build(self, *args):
        trainers.add(self)
        build(self, *args)

    monkeypatch.setattr(Trainer, "__init__", recording_build)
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


@pytest.mark.parametrize("name", ["lecture-1", "lecture-2", "lecture-3", "lecture-4", "start-here"])
def test_every_scene_that_ships_trains_by_itself(name):
    for scene in load_built_in_deck(name).scenes:
        assert not trains_large_model(scene), scene.title
        assert not trains_large_model(scene.with_reveal_applied()), scene.title


def render_thumbnails(renderer, scenes):
    renderer.request(scenes)
    wait_while(lambda: renderer.busy, PATIENCE)
    return dict(renderer.ready)


def test_a_thumbnail_does_not_train_a_large_model(room_for_one):
    assert (
        "too large" in render_thumbnails(thumbnails.Thumbnails(), {"a": Scene("train", LARGE.settings)})["a"]
    )


@pytest.mark.parametrize(("failures", "first_visit"), [(1, ["b", "a"]), (3, ["b"])])
def test_a_thumbnail_that_fails_is_tried_again(failures, first_visit, monkeypatch):
    scenes = {key: Scene("graph", Settings(graph="karate"), title=key) for key in "ab"}
    real = thumbnails.opening_slide
    errors = [AttributeError()] * failures

    def failing(scene, progress):
        if scene.title == "a" and errors:
            raise errors.pop()
        return real(scene, progress)

    monkeypatch.setattr(thumbnails, "opening_slide", failing)
    renderer = thumbnails.Thumbnails()
    assert list(render_thumbnails(renderer, scenes)) == first_visit
    renderer.stop()
    assert list(render_thumbnails(renderer, scenes)) == ["b", "a"]
