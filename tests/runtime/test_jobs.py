"""Background jobs, and how the scheduler shares its workers among them."""

import itertools
import threading
import time

import pytest

from gcn_core import ExplorerError
from gcn_core.runtime import jobs, scheduler
from gcn_core.runtime.cache import cached
from gcn_core.runtime.jobs import Job, wait_while
from gcn_core.runtime.lazy import cached_property
from tests.support.server import PATIENCE


@pytest.fixture
def one_worker(monkeypatch):
    """Leave a single worker slot, whose time slice ends at every checkpoint."""
    jobs.cancel_all()
    wait_while(lambda: bool(scheduler._running), PATIENCE)
    monkeypatch.setattr(scheduler, "MAX_WORKERS", 1)
    monkeypatch.setattr(scheduler, "TIME_SLICE_SECONDS", 0)


def start_job(user, steps):
    before = scheduler.current_user.set(user)
    job = Job(steps)
    scheduler.current_user.reset(before)
    job.play()
    wait_while(lambda: not job.queue_position, PATIENCE)
    return job


def test_steps_are_allowed_and_paused():
    job = Job(itertools.count())
    for expected in (1, 3):
        job.allow_steps(2)
        job.wait(PATIENCE)
        assert job.latest == expected
    job.play()
    job.pause()
    job.wait(PATIENCE)
    assert not (job.busy or job.done)


def test_a_failure_becomes_a_message():
    def failing():
        yield 1
        raise ExplorerError("No room.")

    job = Job(failing())
    job.play()
    job.wait(PATIENCE)
    assert (job.latest, job.error, job.done) == (1, "No room.", True)


def test_a_user_with_many_jobs_gets_no_more_steps_than_one_with_one(one_worker):
    served = []

    def logging_steps(user):
        for _ in range(20):
            yield served.append(user)

    with scheduler.worker_slot():
        all_jobs = [start_job(user, logging_steps(user)) for user in "aaaab"]
        assert [job.queue_position for job in all_jobs] == [1, 2, 3, 4, 5] and not served
    for job in all_jobs:
        job.wait(PATIENCE)
    assert sorted(served[:5]) == [*"aaaab"], "each has its first step before any has a second"
    assert served[5:25].count("b") == 10 and len(served) == 100


def test_a_job_that_is_slow_to_start_keeps_its_slot_until_it_has_something_to_show(one_worker, monkeypatch):
    monkeypatch.setattr(scheduler, "TIME_SLICE_SECONDS", PATIENCE)
    monkeypatch.setattr(jobs, "_PRIORITY_SECONDS", PATIENCE)
    served = []

    def steps(user, delay):
        time.sleep(delay)  # This stands for a wait for Python's global interpreter lock.
        for _ in range(3):
            scheduler.checkpoint()
            yield served.append(user)

    with scheduler.worker_slot():
        both = [start_job("a", steps("a", 0.05)), start_job("b", steps("b", 0))]
    for job in both:
        job.wait(PATIENCE)
    assert served == [*"abaabb"]


def test_a_page_that_is_awaited_goes_before_jobs_that_have_begun(one_worker):
    with scheduler.worker_slot():
        endless = [start_job(user, itertools.count()) for user in "abc"]
    wait_while(lambda: any(job.latest is None for job in endless), PATIENCE)
    with scheduler.worker_slot(scheduler.SlotRequest(PATIENCE)):
        before = [job.latest for job in endless]
        for _ in range(10):
            scheduler.checkpoint()
        assert [job.latest for job in endless] == before
    jobs.cancel_all()


def test_waiting_for_another_users_result_frees_the_slot_that_it_needs(one_worker):
    key = object()
    found = []
    with scheduler.worker_slot():
        other = threading.Thread(target=lambda: found.append(cached(key, lambda: "theirs", heavy=True)))
        other.start()
        wait_while(lambda: not scheduler._waiting, PATIENCE)
        assert cached(key, lambda: "mine") == "theirs"
    other.join()
    assert found == ["theirs"]


def test_two_users_compute_the_same_property_at_once():
    both = threading.Barrier(2, timeout=PATIENCE)

    class Study:
        @cached_property
        def arrival_order(self):
            return both.wait()

    one = Study()
    other = Study()
    thread = threading.Thread(target=lambda: other.arrival_order)
    thread.start()
    mine = one.arrival_order
    thread.join()
    assert {mine, other.arrival_order} == {0, 1}
