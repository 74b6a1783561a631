"""A class on one server: all press Train together, and then all change settings every few seconds.

    python -m benchmarks.classroom [USERS ...]

Each class has a fresh server. No browser draws, but the users' own work shares the machine with the server.

Train: each user has a seed of their own, on Cora, at the default pace. The first point has come when a figure
holds a step, and a run is done when its page has the test result. The baseline is the time that the server
takes to compute the same runs one after another, with their looks inside, and with no page to serve.

Clicks: for a minute, each user switches the self-loops or the normalisation every 2 to 5 seconds, on one of
four pages and six graphs. A click lasts until the server has sent the whole page.
"""

import asyncio
import json
import os
import random
import sys
import time
from collections import deque

import numpy as np
import psutil

from benchmarks.measuring import alone, peak_memory, print_table
from benchmarks.student import Student
from gcn_core.graphs.datasets import load_built_in
from gcn_core.learning.setup import Setup
from gcn_core.maths.operators import NORMALISATIONS
from tests.support.server import Server

SECONDS = 60
_PAGES = ("matrices", "message-passing", "depth", "model", "matrices")
_GRAPHS = ("karate", "six-node", "cora", "star", "barbell", "four-node")


def solo_runs(users: int) -> tuple[float, list[float]]:
    """Their seconds together, on one thread as a server's are, and each one's last training loss."""
    os.environ["OMP_NUM_THREADS"] = "1"
    from gcn_core.learning.live import live_training

    def last_loss(seed: int) -> float:
        [(run,)] = deque(live_training(load_built_in("cora"), [Setup()], seed, "cpu"), maxlen=1)
        return run.history["train_loss"][-1]

    last_loss(0)
    start = time.perf_counter()
    losses = list(map(last_loss, range(1, users + 1)))
    return time.perf_counter() - start, losses


async def train(student: Student) -> tuple[float, float]:
    """The seconds until the first point, and until the end."""
    start, first = time.perf_counter(), 0.0
    await student.rerun("Train", trigger_value=True)
    while student.secret:
        has_point = "Step 0 of" not in student.charts[0]["caption"]
        news = {} if has_point and not first else await student.news()
        first = first or (has_point or "json" in news) * (time.perf_counter() - start)
        if news.get("rerun"):
            await student.rerun()
    assert "Test accuracy" in student.charts[0]["caption"] and not student.errors, student.errors
    return first or time.perf_counter() - start, time.perf_counter() - start


async def train_together(port: int, seeds: range) -> tuple[list[tuple[float, float]], list[float]]:
    """What `train` gives for each, and each one's last training loss."""
    room = [await Student.arrive(port, "train", f"graph=cora&seed={seed}") for seed in seeds]
    for student in room:
        while student.secret:
            await student.rerun()
    times = await asyncio.gather(*map(train, room))
    await asyncio.gather(*(student.socket.close() for student in room))
    curves = (json.loads(student.charts[0]["json"])["data"] for student in room)
    return times, [next(trace for trace in traces if "legendgroup" in trace)["y"][-1] for traces in curves]


async def change_something(student: Student, rng: random.Random) -> float:
    if rng.random() < 0.3:
        return await student.rerun("Self-loops", bool_value=rng.random() < 0.5)
    return await student.rerun("Normalisation", string_array_value={"data": [rng.choice([*NORMALISATIONS])]})


async def take_seat(port: int, number: int) -> Student:
    """With a seed of their own, so that what depends on one comes from nobody else's cache."""
    graph = _GRAPHS[number % len(_GRAPHS)]
    return await Student.arrive(port, _PAGES[number % len(_PAGES)], f"graph={graph}&seed={number}")


async def browse(student: Student, number: int) -> list[float]:
    rng, waits, end = random.Random(number), [], time.perf_counter() + SECONDS
    await asyncio.sleep(rng.uniform(0, 3))
    while time.perf_counter() < end:
        waits.append(await change_something(student, rng))
        await asyncio.sleep(rng.uniform(2, 5))
    assert not student.errors, student.errors
    await student.socket.close()
    return waits


async def lesson(users: int) -> list[str]:
    (solo, losses), _memory = alone(solo_runs, users)
    with Server() as server:
        await train_together(server.port, range(1))  # as the lecturer has, before the room arrives
        times, found = await train_together(server.port, range(1, users + 1))
        assert np.allclose(found, losses, rtol=1e-5), "a run in class differs from the same run alone"
        room = [await take_seat(server.port, number) for number in range(users)]
        clicks = np.concatenate(await asyncio.gather(*map(browse, room, range(users))))
        first, done = np.transpose(times)
        return [
            f"{users}",
            f"{np.percentile(first, 95):.1f} s",
            f"{done.max():.1f} s: {done.max() / solo:.1f}× of {solo:.1f} s",
            " / ".join(f"{each:.2f}" for each in np.percentile(clicks, [50, 95])) + " s",
            peak_memory(server.process.pid),
        ]


async def endurance() -> None:
    with Server() as server:
        student, rng, sizes = await take_seat(server.port, 0), random.Random(0), []
        for number in range(1, 2001):
            await change_something(student, rng)
            if number % 500 == 0:
                sizes.append(f"{psutil.Process(server.process.pid).memory_info().rss / 2**20:,.0f}")
        await student.socket.close()
    print(f"Memory after 500, … 2,000 clicks of one user: {', '.join(sizes)} MB.")


async def main(sizes: list[int]) -> None:
    header = ["Users", "First point, 95%", "All runs done", "A click, median / 95%", "Peak memory"]
    print_table(header, [await lesson(users) for users in sizes or (30, 100)])
    if not sizes:
        await endurance()


if __name__ == "__main__":
    asyncio.run(main(list(map(int, sys.argv[1:]))))
