"""A training as its user sees it. It is computed ahead at full speed, and shown at their own pace."""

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

#: Each of the models that train in step, as it stands.
Report = tuple[Run, ...]


class Training:
    """One user's training of one or more models.

    Args:
        work: It is given the user's last step, and yields reports as ``live_training`` does.
        large_size: The bytes that it needs, if they are so many that nothing is built until it is played.

    Attributes:
        is_evicted: Whether its weights and snapshots were dropped to make room for other work.
    """

    def __init__(
        self, work: Callable[[Callable[[], float]], Iterator[Report]], large_model_bytes: int = 0
    ) -> None:
        self.large_model_bytes, self.is_evicted = large_model_bytes, False
        self._kept = Reservation(0, self._evict, lambda: self.busy or self._job.busy)
        self._work, self._lock = work, threading.RLock()
        #: When each step was ready, the test counting as the last; the latest report without it and with it.
        self._ready: list[float] = []
        self._ahead: Report = ()
        self._tested: Report = ()
        #: The step that is to be on view, and since when. The user may have set an end.
        self._wanted, self._since, self._last = 0, 0.0, math.inf
        self._pace, self._playing = math.inf, False
        self._start()
        self._is_held = large_model_bytes > 0
        if not self._is_held:
            self._job.allow_steps(1)

    @property
    def awaits_start(self) -> bool:
        """Whether it is a large training that waits to be started by its user."""
        return self._is_held

    @property
    def latest(self) -> Report:
        """What is on view. It is empty until the model has been built."""
        with self._lock:
            return self._tested if self._shows_test() else self.report_at(self.shown_step)

    def report_at(self, step: int) -> Report:
        """Before the test."""
        return tuple(run.up_to(step) for run in self._ahead)

    @property
    def shown_step(self) -> int:
        """A step's turn comes one beat after the last one's, or else when it is ready."""
        with self._lock:
            while self._playing and self._wanted + 1 < len(self._ready):
                due = max(self._ready[self._wanted + 1], self._since + 1 / self._pace)
                if due > time.perf_counter():
                    break
                self._wanted, self._since = self._wanted + 1, due
            return min(self._wanted, len(self._ready) - 1)

    @property
    def computed_step(self) -> int:
        """The last step that `report_at` can give."""
        with self._lock:
            return len(self._ready) - 1 - bool(self._tested)

    @property
    def done(self) -> bool:
        with self._lock:
            return self._shows_test() or (self._job.done and not self._tested)

    @property
    def result(self) -> Run | None:
        """The first model's run, once it is over."""
        return next(iter(self.latest), None) if self.done else None

    @property
    def playing(self) -> bool:
        return self._playing and not self.done

    @property
    def busy(self) -> bool:
        """Whether what is on view will change by itself."""
        return not (self.done or self._is_held) and (self._playing or self._wanted > self.shown_step)

    @property
    def error(self) -> str:
        return self._job.error

    @property
    def queue_position(self) -> int:
        return self._job.queue_position if self.shown_step >= self.computed_step else 0

    @property
    def waits_for_memory(self) -> bool:
        return self._job.waits_for_memory

    @property
    def pace(self) -> float:
        """The most steps a second."""
        return self._pace

    @pace.setter
    def pace(self, pace: float) -> None:
        with self._lock:
            if pace != self._pace:
                self._wanted, self._since, self._pace = (
                    max(self.shown_step, self._wanted),
                    time.perf_counter(),
                    pace,
                )

    def play(self) -> None:
        with self._lock:
            if not self._playing:
                self._playing, self._since = True, time.perf_counter()
            self._is_held = False
            self._job.play()

    def pause(self) -> None:
        """A large training that has shown nothing yet leaves the queue, and waits to be started again."""
        with self._lock:
            if self.large_model_bytes and not self._ready and not self._job.done:
                self._job.cancel()
                self._wanted, self._last, self._playing, self._is_held = 0, math.inf, False, True
                self._start()
            else:
                self._halt(0)

    def step(self) -> None:
        self._halt(1)

    def stop(self) -> None:
        """Test the model that is on view. If the work has reported more, the same seed leads back there."""
        with self._lock:
            if self.done:
                return
            self._last = self._wanted = max(self.shown_step, 0)
            self._playing = False
            if len(self._ready) > self._last + 1:
                self._job.cancel()
                self._ready, self._tested = self._ready[: self._wanted + 1], ()
                self._start()
            self.play()

    def cancel(self) -> None:
        self._job.cancel()
        self._kept.release()

    def discard(self) -> None:
        """Cancel it, and free its memory now. Only the curves and the results remain."""
        with self._lock:
            self._ahead, self._tested = _without_model(self._ahead), _without_model(self._tested)
            self.cancel()
            self.is_evicted = True

    def touch(self) -> None:
        """Note that its user is looking at it, so that it is not evicted now."""
        self._kept.touch()

    def weights(self) -> Mapping[str, Array]:
        """The tested weights of the first model."""
        with self._lock:
            if self.is_evicted or self.result is None:
                raise ExplorerError(
                    _("This model was dropped to free memory. Train it again to get it back.")
                )
            return self.result.weights

    def keep_only(self, runs: Report) -> None:
        """Of a training that is over."""
        self._tested = runs

    def wait(self, seconds: float) -> None:
        wait_while(lambda: self.busy, seconds)

    def _evict(self) -> None:
        with self._lock:
            if self._kept.is_idle:
                self.discard()

    def _shows_test(self) -> bool:
        return bool(self._tested) and self.shown_step == len(self._ready) - 1

    def _halt(self, further: int) -> None:
        with self._lock:
            self._wanted, self._playing = max(self.shown_step, self._wanted) + further, False
            self._is_held = False
            # The way back to a stop passes steps that are ready already.
            self._job.allow_steps(
                math.inf if self._wanted > self._last else self._wanted + 1 - len(self._ready)
            )

    def _start(self) -> None:
        def steps() -> Iterator[None]:
            for report in self._work(lambda: self._last):
                with self._lock:
                    if job is self._job and not job.done:
                        self._note(report)
                if report[0].probabilities is None:
                    yield None

        self._job = job = Job(steps())

    def _note(self, report: Report) -> None:
        new = max(run.steps for run in report) + 1 - len(self._ready)
        if report[0].probabilities is not None:
            self._tested, new = report, 1
        elif new > 0:  # or it is on the way back to where the user stopped
            self._ahead = report
        self._ready += [time.perf_counter()] * new
        self._kept.record(sum(run.nbytes for run in (*self._ahead, *self._tested)))


def _without_model(report: Report) -> Report:
    return tuple(replace(run, weights={}, snapshots=()) for run in report)
