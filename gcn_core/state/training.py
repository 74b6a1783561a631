"""A training as its user sees it. It is computed ahead at full speed, and shown at the user's pace."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array
from gcn_core.learning.run import Run
from gcn_core.runtime.jobs import Job, wait_while
from gcn_core.runtime.memory import Reservation
from gcn_core.text.translation import _

#: A report holds the current run of each of the models that train in step. The main model comes first.
Report = tuple[Run, ...]


class LargeModelFound(Exception):
    """The work raises this if a model that was started unasked turns out to be large once it is built."""

    def __init__(self, needed_bytes: int) -> None:
        super().__init__(needed_bytes)
        self.needed_bytes = needed_bytes


class Training:
    """One user's training of one or more models.

    Parameters
    ----------
    work
        Yields reports as ``live_training`` does. It is given a function that returns the step at which the
        user has stopped the training, or infinity.
    large_model_bytes
        The memory that the training needs, if that is so much that nothing is built until it is played.
    stop_step
        The step at which it is to end as if the user had stopped it there.

    Attributes
    ----------
    is_evicted
        Whether its weights and snapshots were dropped to make room for other work.
    """

    def __init__(
        self,
        work: Callable[[Callable[[], float]], Iterator[Report]],
        large_model_bytes: int = 0,
        stop_step: int | None = None,
    ) -> None:
        self.large_model_bytes = large_model_bytes
        self.is_evicted = False
        self._reservation = Reservation(0, self._evict_if_idle, lambda: self.busy or self._job.busy)
        self._work = work
        self._lock = threading.RLock()

        #: Holds the time at which each step was computed. The test counts as the last step.
        self._ready_times: list[float] = []
        self._latest_untested: Report = ()
        self._tested: Report = ()

        #: This step is to be on view, although it may not be computed yet.
        self._target_step = 0
        self._target_since = 0.0
        #: The user has stopped the training at this step.
        self._planned_stop_step = math.inf if stop_step is None else stop_step
        self._stop_step = self._planned_stop_step
        self._pace = math.inf
        self._playing = False

        self._start_job()
        self._awaits_start = large_model_bytes > 0
        if not self._awaits_start:
            self._job.allow_steps(1)

    @property
    def awaits_start(self) -> bool:
        """Whether it is a large training that waits for its user to start it."""
        return self._awaits_start

    @property
    def stop_step(self) -> int | None:
        """The step at which the training is stopped, or None if it goes on to its end."""
        return None if self._stop_step == math.inf else int(self._stop_step)

    @property
    def latest(self) -> Report:
        """The report on view. It is empty until the model has been built."""
        with self._lock:
            return self._tested if self._shows_test() else self.report_at(self.shown_step)

    def report_at(self, step: int) -> Report:
        """Return the runs as they stood at this step, without a test result."""
        return tuple(run.up_to(step) for run in self._latest_untested)

    @property
    def shown_step(self) -> int:
        """The step on view, which is −1 until the model has been built.

        While playing, a step is due 1/`pace` seconds after the one before, or when it is computed if later.
        """
        with self._lock:
            while self._playing and self._target_step + 1 < len(self._ready_times):
                due = max(self._ready_times[self._target_step + 1], self._target_since + 1 / self._pace)
                if due > time.perf_counter():
                    break
                self._target_step += 1
                self._target_since = due
            return min(self._target_step, len(self._ready_times) - 1)

    @property
    def computed_step(self) -> int:
        """The last step that `report_at` can give."""
        with self._lock:
            last_ready = len(self._ready_times) - 1
            return last_ready - 1 if self._tested else last_ready

    @property
    def done(self) -> bool:
        """Whether the test result is on view, or the work has ended without one."""
        with self._lock:
            return self._shows_test() or (self._job.done and not self._tested)

    @property
    def result(self) -> Run | None:
        """The main model's run once the training is over, and otherwise None."""
        if not self.done:
            return None
        return next(iter(self.latest), None)

    @property
    def playing(self) -> bool:
        """Whether the steps advance at the set pace."""
        return self._playing and not self.done

    @property
    def busy(self) -> bool:
        """Whether what is on view will change by itself."""
        if self.done or self._awaits_start:
            return False
        return self._playing or self._target_step > self.shown_step

    @property
    def error(self) -> str:
        """Why the training failed, or an empty string."""
        return self._job.error

    @property
    def queue_position(self) -> int:
        """The job's position in the queue. It is 0 while there are computed steps left to show."""
        return self._job.queue_position if self.shown_step >= self.computed_step else 0

    @property
    def waits_for_memory(self) -> bool:
        """Whether the job is queued for memory rather than for a worker."""
        return self._job.waits_for_memory

    @property
    def pace(self) -> float:
        """The most steps that are shown per second."""
        return self._pace

    @pace.setter
    def pace(self, pace: float) -> None:
        with self._lock:
            if pace != self._pace:
                self._catch_up()
                self._target_since = time.perf_counter()
                self._pace = pace

    def play(self) -> None:
        """Compute the training to its end, and show the steps at the set pace."""
        with self._lock:
            if not self._playing:
                self._playing = True
                self._target_since = time.perf_counter()
            self._awaits_start = False
            self._job.play()

    def pause(self) -> None:
        """Stay at the step on view.

        A large training that has shown nothing yet leaves the queue, and waits to be started again.
        """
        with self._lock:
            if self.large_model_bytes and not self._ready_times and not self._job.done:
                self._return_to_start()
            else:
                self._pause_after(further_steps=0)

    def step(self) -> None:
        """Show one more step, and pause there."""
        self._pause_after(further_steps=1)

    def stop(self) -> None:
        """End the training at the step on view, and test that step's model.

        If the work is already further on, it starts again: the same seed leads back to the same model.
        """
        with self._lock:
            if self.done:
                return
            step = max(self.shown_step, 0)
            self._stop_step = step
            self._target_step = step
            self._playing = False
            if len(self._ready_times) > step + 1:
                self._job.cancel()
                self._ready_times = self._ready_times[: step + 1]
                self._tested = ()
                self._start_job()
            self.play()

    def cancel(self) -> None:
        """End the work without a test, and release the memory reservation."""
        self._job.cancel()
        self._reservation.release()

    def discard(self) -> None:
        """Cancel the training and free its memory now. Only the curves and the results remain."""
        with self._lock:
            self._latest_untested = _without_model(self._latest_untested)
            self._tested = _without_model(self._tested)
            self.cancel()
            self.is_evicted = True

    def touch(self) -> None:
        """Note that the user is looking at the training, so that it is not evicted now."""
        self._reservation.touch()

    def weights(self) -> Mapping[str, Array]:
        """Return the main model's tested weights, or raise `ExplorerError` if they have been dropped."""
        with self._lock:
            if self.is_evicted or self.result is None:
                raise ExplorerError(
                    _("This model was dropped to free memory. Train it again to get it back.")
                )
            return self.result.weights

    def keep_only(self, runs: Report) -> None:
        """Drop all other runs from a training that is over."""
        self._tested = runs

    def wait(self, seconds: float) -> None:
        """Block until the training is no longer `busy`, but for at most this long."""
        wait_while(lambda: self.busy, seconds)

    def _evict_if_idle(self) -> None:
        with self._lock:
            if self._reservation.is_idle:
                self.discard()

    def _shows_test(self) -> bool:
        return bool(self._tested) and self.shown_step == len(self._ready_times) - 1

    def _catch_up(self) -> None:
        """Advance the target over the steps that have become due, which reading `shown_step` does."""
        self._target_step = max(self.shown_step, self._target_step)

    def _pause_after(self, further_steps: int) -> None:
        with self._lock:
            self._catch_up()
            self._target_step += further_steps
            self._playing = False
            self._awaits_start = False
            if self._target_step > self._stop_step:
                # On its way back to a stop, the work repeats steps that already count as ready.
                self._job.allow_steps(math.inf)
            else:
                self._job.allow_steps(self._target_step + 1 - len(self._ready_times))

    def _return_to_start(self) -> None:
        """Drop the work of a large training that has shown nothing, and wait for the user to start it."""
        self._job.cancel()
        self._target_step = 0
        self._stop_step = self._planned_stop_step
        self._playing = False
        self._awaits_start = True
        self._start_job()

    def _start_job(self) -> None:
        def steps() -> Iterator[None]:
            try:
                for report in self._work(lambda: self._stop_step):
                    with self._lock:
                        if job is self._job and not job.done:
                            self._record_report(report)
                    if not _is_tested(report):
                        yield None
            except LargeModelFound as found:
                with self._lock:
                    if job is self._job and not job.done:
                        self.large_model_bytes = found.needed_bytes
                        self._return_to_start()

        job = Job(steps())
        self._job: Job[None] = job

    def _record_report(self, report: Report) -> None:
        if _is_tested(report):
            self._tested = report
            new_steps = 1
        else:
            new_steps = max(run.steps for run in report) + 1 - len(self._ready_times)
            # There are none while the work is on its way back to where the user stopped.
            if new_steps > 0:
                self._latest_untested = report
        self._ready_times += [time.perf_counter()] * new_steps
        self._reservation.record(sum(run.nbytes for run in (*self._latest_untested, *self._tested)))


def _is_tested(report: Report) -> bool:
    return report[0].probabilities is not None


def _without_model(report: Report) -> Report:
    return tuple(replace(run, weights={}, snapshots=()) for run in report)
