"""A class on one server: all press Train together, and then all change settings every few seconds.

    python -m benchmarks.classroom [USERS ...] [--processes N]

Each class has a fresh server. No browser draws, but the users' own work shares the machine with the server.
With several processes, the users are dealt out among them directly, without nginx.

Train: each user has a seed of their own, on Cora, at the default pace. The first point has come when a figure
holds a step, and a run is done when its page has the test result. The baseline is the time that the server
takes to compute the same runs one after another, with their snapshots, and with no page to serve.

Clicks: for a minute, each user switches the self-loops or the normalisation every 2 to 5 seconds, on one of
four pages and six graphs. A click lasts until the server has sent the whole page.
"""

import argparse
import asyncio
import json
import os
import random
import time
from collections import deque
from contextlib import ExitStack
from itertools import cycle
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.measuring import MB, print_table, run_in_fresh_process, status_bytes
from benchmarks.student import Student
from gcn_core.graphs.datasets import load_built_in
from gcn_core.learning.setup import Setup
from gcn_core.maths.operators import NORMALISATIONS
from tests.support.server import Server

_BROWSING_SECONDS = 60
_PAGES = ("matrices", "message-passing", "depth", "model", "matrices")
_GRAPHS = ("karate", "six-node", "cora", "star", "barbell", "four-node")


class TrainingTimes(NamedTuple):
    """The seconds from a press on Train until the first point is drawn, and until the test result."""

    first_point: float
    done: float


def train_one_by_one(users: int) -> tuple[float, list[float]]:
    """Compute every user's run without a server. Return the total seconds and each last training loss."""
    os.environ["OMP_NUM_THREADS"] = "1"  # A server's runs have one thread each, too.
    from gcn_core.learning.live import live_training

    def last_loss(seed: int) -> float:
        reports = live_training(load_built_in("cora"), [Setup()], seed, "cpu")
        [run] = deque(reports, maxlen=1).pop()
        return run.history["train_loss"][-1]

    last_loss(0)  # The first run is an untimed warm-up.
    start = time.perf_counter()
    losses = [last_loss(seed) for seed in range(1, users + 1)]
    return time.perf_counter() - start, losses


async def press_train(student: Student) -> TrainingTimes:
    """Press Train, and follow the run to its end."""
    start = time.perf_counter()
    first_point = None
    await student.rerun("Train", trigger_value=True)
    while student.poll_secret:
        has_point = "Step 0 of" not in student.charts[0]["caption"]
        if has_point and first_point is None:
            first_point = time.perf_counter() - start
        update = await student.poll()
        if "json" in update and first_point is None:
            first_point = time.perf_counter() - start
        if update.get("rerun"):
            await student.rerun()
    assert "was trained for" in student.charts[0]["caption"] and not student.errors, student.errors
    done = time.perf_counter() - start
    return TrainingTimes(done if first_point is None else first_point, done)


def last_loss_on_screen(student: Student) -> float:
    """Return the last point of the training loss in the student's figure."""
    traces = json.loads(student.charts[0]["json"])["data"]
    loss_curve = next(trace for trace in traces if "legendgroup" in trace)
    return loss_curve["y"][-1]


async def train_together(ports: list[int], seeds: range) -> tuple[list[TrainingTimes], list[float]]:
    """Have one student for each seed press Train at once. Return their times and last training losses."""
    students = [
        await Student.open_page(port, "train", f"graph=cora&seed={seed}")
        for seed, port in zip(seeds, cycle(ports))
    ]
    for student in students:
        while student.poll_secret:
            await student.rerun()
    times = await asyncio.gather(*map(press_train, students))
    await asyncio.gather(*(student.socket.close() for student in students))
    return times, [last_loss_on_screen(student) for student in students]


async def change_a_setting(student: Student, rng: random.Random) -> float:
    """Change the self-loops or the normalisation, and return the seconds until the page is complete."""
    if rng.random() < 0.3:
        return await student.rerun("Self-loops", bool_value=rng.random() < 0.5)
    norm = rng.choice(list(NORMALISATIONS))
    return await student.rerun("Normalisation", string_array_value={"data": [norm]})


async def open_own_page(port: int, number: int) -> Student:
    """Open the page and the graph of the student with this number.

    Each has their own seed, so that whatever depends on one cannot come from another student's cache entry.
    """
    page = _PAGES[number % len(_PAGES)]
    graph = _GRAPHS[number % len(_GRAPHS)]
    return await Student.open_page(port, page, f"graph={graph}&seed={number}")


async def browse(student: Student, number: int) -> list[float]:
    """Change a setting every few seconds, and return how long each change took."""
    rng = random.Random(number)
    end = time.perf_counter() + _BROWSING_SECONDS
    waits = []
    await asyncio.sleep(rng.uniform(0, 3))
    while time.perf_counter() < end:
        waits.append(await change_a_setting(student, rng))
        await asyncio.sleep(rng.uniform(2, 5))
    assert not student.errors, student.errors
    await student.socket.close()
    return waits


async def measure_class(users: int, processes: int) -> list[str]:
    """Simulate a class of this size, and return its row of the table."""
    (baseline, expected_losses), _memory = run_in_fresh_process(train_one_by_one, users)
    with ExitStack() as stack:
        servers = [stack.enter_context(Server()) for _ in range(processes)]
        ports = [server.port for server in servers]
        # Each process has trained once before the students arrive.
        for port in ports:
            await train_together([port], range(1))
        times, losses = await train_together(ports, range(1, users + 1))
        assert np.allclose(losses, expected_losses, rtol=1e-5), (
            "a run in class differs from the same run alone"
        )
        first_points, ends = np.transpose(times)

        seats = random.Random(0).sample([ports[number % processes] for number in range(users)], users)
        students = [await open_own_page(port, number) for number, port in enumerate(seats)]
        waits = await asyncio.gather(*map(browse, students, range(users)))
        median_click, slow_click = np.percentile(np.concatenate(waits), [50, 95])
        peak_bytes = sum(status_bytes("VmHWM", server.process.pid) for server in servers)
        return [
            f"{users}",
            f"{np.percentile(first_points, 95):.1f} s",
            f"{ends.max():.1f} s: {ends.max() / baseline:.1f}× of {baseline:.1f} s",
            f"{median_click:.2f} / {slow_click:.2f} s",
            f"{peak_bytes / MB:,.0f} MB",
        ]


async def report_memory_growth() -> None:
    """Print the server's memory after every 500 clicks of one user."""
    rng = random.Random(0)
    sizes = []
    with Server() as server:
        student = await open_own_page(server.port, number=0)
        for clicks in range(1, 2001):
            await change_a_setting(student, rng)
            if clicks % 500 == 0:
                resident = psutil.Process(server.process.pid).memory_info().rss
                sizes.append(f"{resident / MB:,.0f}")
        await student.socket.close()
    print(f"Memory after 500, … 2,000 clicks of one user: {', '.join(sizes)} MB.")


async def main(class_sizes: list[int], processes: int) -> None:
    """Measure classes of these sizes. Without any, measure the usual two and the growth of memory."""
    header = ["Users", "First point, 95%", "All runs done", "A click, median / 95%", "Peak memory"]
    rows = [await measure_class(users, processes) for users in class_sizes or (30, 100)]
    print_table(header, rows)
    if not class_sizes:
        await report_memory_growth()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("users", nargs="*", type=int, help="the sizes of the classes")
    parser.add_argument("--processes", type=int, default=1, help="how many processes serve each class")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.users, arguments.processes))
