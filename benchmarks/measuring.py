"""What the benchmarks share."""

import multiprocessing
import timeit
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    return min(timeit.repeat(work, "gc.enable()", number=1, repeat=repeats))


def alone(function: Callable[..., T], *arguments: Any) -> tuple[T, str]:
    """Its result from a fresh process, and that process's peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result(), process.submit(peak_memory).result()


def peak_memory(process: int | str = "self") -> str:
    """As Linux reports it."""
    status = Path(f"/proc/{process}/status").read_text()
    return f"{int(status.split('VmHWM:')[1].split()[0]) / 1024:,.0f} MB"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(
        *(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)),
        "",
        sep="\n",
        flush=True,
    )
