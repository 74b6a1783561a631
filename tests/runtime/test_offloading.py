"""A page's computations on other threads."""

import threading

import pytest

from gcn_core.runtime.cache import cached
from gcn_core.runtime.memory import Cancelled
from gcn_core.runtime.offloading import TabComputations, offload, offloading_to
from gcn_core.runtime.scheduler import checkpoint, worker_slot
from tests.support.server import PATIENCE


def endless(started):
    def work():
        while True:
            checkpoint(0.5, "Halfway")
            started.set()

    return work


def test_a_later_run_takes_the_same_computation_over_and_another_one_ends_it():
    tab, started = TabComputations(), threading.Event()
    first = tab.start("a", endless(started))
    assert started.wait(PATIENCE) and (first.share, first.status) == (0.5, "Halfway")
    assert tab.start("a", lambda: "started twice") is first
    assert tab.start("b", lambda: 7).future.result(PATIENCE) == 7
    with pytest.raises(Cancelled):
        first.future.result(PATIENCE)


def test_work_that_cannot_be_interrupted_does_not_hold_up_the_next():
    tab, release = TabComputations(), threading.Event()
    tab.start("slow", lambda: release.wait(PATIENCE))
    tab.cancel()
    assert tab.cancelled_key == "slow"
    assert tab.start("quick", release.is_set).future.result(PATIENCE) is False
    release.set()


def test_one_users_cancelling_leaves_another_the_value():
    key, started = object(), threading.Event()
    mine, theirs = TabComputations(), TabComputations()
    mine.start(key, lambda: cached(key, endless(started)))
    assert started.wait(PATIENCE)
    waiting = theirs.start(key, lambda: cached(key, lambda: "done"))
    mine.cancel()
    assert waiting.future.result(PATIENCE) == "done"


def test_only_what_the_page_itself_misses_is_offloaded():
    tab, outer, inner = TabComputations(), object(), object()
    asked = []

    def computer(key, compute):
        asked.append(key)
        return tab.start(key, compute).future.result(PATIENCE)

    with offloading_to(computer):
        for _run in range(2):
            assert cached(outer, lambda: cached(inner, lambda: 3)) == 3
        with worker_slot():
            assert offload("holding a slot", threading.current_thread) is threading.current_thread()
    assert asked == [outer]
