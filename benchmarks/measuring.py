"""Helpers for timing, measuring memory and printing tables, which the benchmarks share."""

import argparse
import multiprocessing
import re
import time
import timeit
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from gcn_core.learning.run import Run

T = TypeVar("T")
Clock = Callable[[], float]

MB = 2**20


def add_clock_option(parser: argparse.ArgumentParser) -> None:
    """Add ``--cpu-time``, which sets the argument ``clock``."""
    parser.add_argument(
        "--cpu-time",
        dest="clock",
        action="store_const",
        const=time.process_time,
        default=time.perf_counter,
        help="count only this process's processor time: for one thread on a busy machine",
    )


def best_seconds(work: Callable[[], object], repeats: int = 3, clock: Clock = time.perf_counter) -> float:
    """Return the shortest of several timings, with the garbage collector left on."""
    return min(timeit.repeat(work, setup="gc.enable()", timer=clock, number=1, repeat=repeats))


class Result(NamedTuple):
    """A contender's shortest time in a `race`, and its mean test metric."""

    seconds: float
    metric: float


def race(
    contenders: Sequence[Callable[[int], float]], rounds: int, clock: Clock = time.perf_counter
) -> list[Result]:
    """Let functions take turns, so that a slow spell of the machine falls on all of them.

    Each is given the number of the round as its seed, and returns a test metric.
    """
    seconds: list[list[float]] = [[] for _contender in contenders]
    metrics: list[list[float]] = [[] for _contender in contenders]
    for seed in range(rounds):
        for number, contender in enumerate(contenders):
            start = clock()
            metrics[number].append(contender(seed))
            seconds[number].append(clock() - start)
    return list(map(Result, map(min, seconds), map(mean, metrics)))


def checked_metric(run: "Run") -> float:
    """Return a run's test metric. A run that fell back to the CPU must not be timed as one on the GPU."""
    if run.gpu_problem is not None:
        raise RuntimeError(run.gpu_problem.message)
    return run.test_accuracy or 0.0


def run_in_fresh_process(function: Callable[..., T], *arguments: Any) -> tuple[T, str]:
    """Call a function in a new process, and return its result and the peak memory of that process."""
    with ProcessPoolExecutor(max_workers=1, mp_context=multiprocessing.get_context("spawn")) as process:
        result = process.submit(function, *arguments).result()
        return result, process.submit(peak_memory).result()


def status_bytes(field: str, process: int | str = "self") -> int:
    """Return one of the sizes that Linux reports for a process, such as ``VmRSS``."""
    status = Path(f"/proc/{process}/status").read_text()
    [kilobytes] = re.findall(rf"{field}:\s*(\d+)", status)
    return 1024 * int(kilobytes)


def peak_memory(process: int | str = "self") -> str:
    """Return the peak resident memory of a process as text, on Linux."""
    return f"{status_bytes('VmHWM', process) / MB:,.0f} MB"


def print_row(cells: Sequence[str]) -> None:
    """Print one row of a Markdown table."""
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(header: Sequence[str]) -> None:
    """Print the head of a Markdown table."""
    print_row(header)
    print_row(["---"] * len(header))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a Markdown table, followed by an empty line."""
    print_header(header)
    for row in rows:
        print_row(row)
    print(flush=True)
