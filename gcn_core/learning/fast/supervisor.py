"""Keeps a training going through a shortage of memory and through the failure of a GPU.

Both are handled in the same way. A seed decides the whole run, so the trainers can be thrown away at any
time. They are later built again and taken through the same steps.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, Protocol, Self, TypeVar

from gcn_core.errors import ExplorerError
from gcn_core.learning.hardware import DeviceChoice, GpuFailed
from gcn_core.learning.run import Run
from gcn_core.runtime import memory
from gcn_core.text.translation import join_sentences


class Steppable(Protocol):
    """What a supervisor needs of a trainer."""

    done: bool

    def step(self) -> None:
        """Take one training step."""


S = TypeVar("S", bound=Steppable)
T = TypeVar("T")


class Supervisor(Generic[S]):
    """Owns trainers that step together, and their part of the memory budget. Use it in a ``with`` block.

    Parameters
    ----------
    build
        Makes the trainers on the chosen device.
    bytes_needed
        Returns how much main memory they take while they train on that device. The answer may rise once they
        have been built.
    choice
        The device.
    retries_on_cpu
        Whether to go on when the GPU fails. Otherwise `GpuFailed` reaches the caller.

    Attributes
    ----------
    steps
        How many steps have been taken.
    done
        Whether every trainer has come to its end.
    """

    def __init__(
        self,
        build: Callable[[], Sequence[S]],
        bytes_needed: Callable[[], int],
        choice: DeviceChoice,
        retries_on_cpu: bool = True,
    ) -> None:
        self.steps = 0
        self.done = False
        self._build = build
        self._bytes_needed = bytes_needed
        self._choice = choice
        self._retries_on_cpu = retries_on_cpu
        self._trainers: Sequence[S] = ()
        self._reservation: memory.Reservation | None = None
        #: It is held while the trainers are in use, so that no other thread evicts them then.
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._discard()

    def step(self) -> None:
        """Take one step with every trainer that has not ended."""
        self.call(_step_all)
        self.steps += 1

    def read_runs(self, read: Callable[[Sequence[S]], list[Run]]) -> list[Run]:
        """Return the runs that ``read`` takes from the trainers, with their device and the reason for it."""
        runs = self.call(read)
        return [self._with_device(run) for run in runs]

    def _with_device(self, run: Run) -> Run:
        if not run.setup.has_network:
            return run  # It is on the CPU, even beside models on a GPU.
        return replace(run, device=self._choice.name, gpu_problem=self._choice.problem)

    def call(self, action: Callable[[Sequence[S]], T]) -> T:
        """Call ``action`` with the trainers. It must not keep them, and it may be called twice."""
        with self._lock:
            try:
                return self._attempt(action)
            except GpuFailed:
                self._discard()
                if not self._retries_on_cpu:
                    raise
            return self._attempt(action)

    def _attempt(self, action: Callable[[Sequence[S]], T]) -> T:
        reservation = self._reservation or self._reserve_and_build()
        with self._choice.guard():
            result = action(self._trainers)
        self.done = all(trainer.done for trainer in self._trainers)
        reservation.touch()
        return result

    def _reserve_and_build(self) -> memory.Reservation:
        """Build the trainers, and take them through the steps that were taken before they were discarded."""
        reservation = self._reserve()
        with self._choice.guard():
            self._trainers = self._build()
        if self._bytes_needed() > reservation.size:
            # A user's module is measured as it is built. It must not hold memory while it waits for more.
            self._discard()
            return self._reserve_and_build()
        with self._choice.guard():
            for _step in range(self.steps):
                memory.raise_if_cancelled()
                _step_all(self._trainers)
        return reservation

    def _reserve(self) -> memory.Reservation:
        job = memory.current_job.get()

        def is_in_use() -> bool:
            # Only a paused job can be evicted. One that waits for a worker would lose its work repeatedly.
            return job is None or job.busy

        reservation = memory.Reservation(self._bytes_needed(), evict=self._evict, in_use=is_in_use)
        try:
            reservation.acquire()
        except ExplorerError as refusal:
            if self._choice.problem is None:
                raise
            raise ExplorerError(join_sentences(str(refusal), self._choice.problem.message)) from None
        self._reservation = reservation
        return reservation

    def _evict(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                self._discard()
            finally:
                self._lock.release()

    def _discard(self) -> None:
        self._trainers = ()
        reservation = self._reservation
        self._reservation = None
        if reservation is not None:
            reservation.release()


def _step_all(trainers: Sequence[Steppable]) -> None:
    for trainer in trainers:
        if not trainer.done:
            trainer.step()
