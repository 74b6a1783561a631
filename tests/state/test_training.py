"""A training is computed ahead, and yet all that its user sees is as if it were computed at their pace."""

from collections import deque
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from gcn_core import load_graph
from gcn_core.learning.live import live_training
from gcn_core.learning.setup import Setup
from gcn_core.lessons.catalogue import Settings, build_view
from gcn_core.lessons.common.context import ViewContext
from gcn_core.runtime.jobs import wait_while
from gcn_core.state import training
from gcn_core.state.training import Training
from tests.support.server import PATIENCE

SETUPS = [Setup(steps=40, dropout=0.5), Setup(model="mlp", steps=6)]
WORK = partial(live_training, load_graph("karate"), SETUPS, 3, "cpu")


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(training, "time", SimpleNamespace(perf_counter=lambda: now.seconds))
    return now


def computed_ahead(clock, seconds):
    """Return a training that is computed to its end, and has been shown this long at 8 steps a second."""
    # With this interval, nearly all steps come in one report.
    job = Training(partial(WORK, report_interval=PATIENCE))
    job.pace = 8
    job.play()
    wait_while(lambda: job._job.busy, PATIENCE)
    clock.seconds += seconds
    return job


def test_it_is_shown_at_its_pace_and_pauses_and_steps_where_it_is_shown(clock):
    job = computed_ahead(clock, 1)
    assert [run.steps for run in job.latest] == [8, 6]
    assert job.computed_step == 39
    assert job.busy
    assert not job.done
    job.pause()
    clock.seconds += 100
    job.step()
    assert job.shown_step == 9
    assert not job.busy
    assert job.latest[0].test_accuracy is None
    job.play()
    clock.seconds += 30 / 8
    assert job.shown_step == 39
    assert not job.done
    clock.seconds += 1 / 8
    assert job.done
    assert not job.busy
    assert job.latest[0].test_accuracy is not None


def test_each_step_on_view_is_the_one_that_was_reported_then(clock):
    job = computed_ahead(clock, 0)
    for step, report in enumerate(list(WORK())[:-1]):
        for shown, reported in zip(job.report_at(step), report, strict=True):
            assert np.array_equal(shown.history["train_loss"], reported.history["train_loss"])
            assert [snapshot.step for snapshot in shown.snapshots] == [
                snapshot.step for snapshot in reported.snapshots
            ]


def test_stop_tests_the_model_on_view_and_not_the_one_computed_ahead(clock):
    job = computed_ahead(clock, 10 / 8)
    job.stop()
    wait_while(lambda: job._job.busy, PATIENCE)
    clock.seconds += 1
    [(ten_steps,)] = deque(live_training(load_graph("karate"), [Setup(steps=10, dropout=0.5)], 3, "cpu"), 1)
    assert job.done
    assert job.latest[0].stopped
    assert job.latest[0].steps == 10
    assert np.array_equal(job.latest[0].probabilities, ten_steps.probabilities)


def test_a_piece_of_the_live_figure_has_only_the_new_steps(clock):
    job = computed_ahead(clock, 0)
    context = ViewContext.of(Settings(graph="karate"))
    piece = ViewContext(context.settings, context.base, context.graph, runs=job.report_at(9)[:1], since=5)
    meta = build_view("train", piece).charts[0].figure["layout"]["meta"]
    assert [frame["step"] for frame in meta["frames"]] == [6, 7, 8, 9]
    assert [caption.split()[1] for caption in meta["live"]["captions"]] == ["6", "7", "8", "9"]


def test_a_step_on_the_way_back_to_a_stop_ends_there(clock):
    job = computed_ahead(clock, 10 / 8)
    with job._lock:  # The lock keeps the work from getting there first.
        job.stop()
        job.pause()
        job.step()
    job.wait(PATIENCE)
    assert job.result.stopped
    assert job.result.steps == 10
