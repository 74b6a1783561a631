import itertools
import threading

from gcn_core import ExplorerError
from gcn_core.runtime import jobs
from gcn_core.runtime.jobs import Job
from tests.support.server import PATIENCE


def counting(should_stop):
    yield from itertools.takewhile(lambda _: not should_stop(), itertools.count())
    yield "tested"


def test_step_pause_and_stop():
    job = Job(counting)
    for expected in (0, 1):
        job.step()
        job.wait(PATIENCE)
        assert job.latest == expected
    job.play()
    job.pause()
    job.wait(PATIENCE)
    assert not (job.busy or job.done)
    job.stop()
    job.wait(PATIENCE)
    assert job.done and job.latest == "tested"


def test_a_failure_becomes_a_message():
    def failing(should_stop):
        yield 1
        raise ExplorerError("No room.")

    job = Job(failing)
    job.play()
    job.wait(PATIENCE)
    assert (job.latest, job.error, job.done) == (1, "No room.", True)


def test_the_pool_is_bounded_and_long_jobs_take_turns(monkeypatch):
    monkeypatch.setattr(jobs, "_TURN_SECONDS", 0)
    started, release = threading.Semaphore(0), threading.Event()

    def endless(should_stop):
        started.release()
        release.wait(PATIENCE)
        yield from itertools.count()

    long_ones = [Job(endless) for _ in range(jobs.WORKERS)]
    for job in long_ones:
        job.play()
        assert started.acquire(timeout=PATIENCE)
    late = [Job(counting), Job(counting)]
    for job in late:
        job.step()
    assert [job.place for job in late] == [1, 2]
    release.set()
    late[1].wait(PATIENCE)
    assert late[1].latest == 0 and not any(job.done for job in long_ones)
    jobs.cancel_all()
    assert all(job.done for job in long_ones)
