"""A class on one server: 30 users change settings every few seconds, while 5 more train on Cora.

    python -m benchmarks.classroom

A response lasts from the change until the server has sent the whole page. The baseline is the same changes
by one user alone. No browser draws, but the users' own work shares the machine with the server.
"""

import asyncio
import json
import random
import time
from typing import Any

import numpy as np
import psutil

from benchmarks.measuring import peak_memory, print_table
from benchmarks.student import Student
from gcn_core.maths.operators import NORMALISATIONS
from tests.support.server import Server

USERS, TRAINERS, SECONDS = 30, 5, 90
_PAGES = ("matrices", "message-passing", "depth", "model", "matrices")
_GRAPHS = ("karate", "six-node", "cora", "star", "barbell", "four-node")


async def change_something(student: Student, rng: random.Random) -> float:
    if rng.random() < 0.3:
        return await student.rerun("Self-loops", bool_value=rng.random() < 0.5)
    return await student.rerun("Normalisation", string_array_value={"data": [rng.choice([*NORMALISATIONS])]})


async def take_seat(port: int, number: int, seed: int) -> Student:
    """With a seed of their own, so that nobody's figures come from another's cache."""
    graph = _GRAPHS[number % len(_GRAPHS)]
    return await Student.arrive(port, _PAGES[number % len(_PAGES)], f"graph={graph}&seed={seed}")


async def browse(port: int, number: int, end: float) -> list[float]:
    rng, waits = random.Random(number), []
    await asyncio.sleep(rng.uniform(0, 5))
    student = await take_seat(port, number, number)
    while time.perf_counter() < end:
        await asyncio.sleep(rng.uniform(2, 5))
        waits.append(await change_something(student, rng))
    assert not student.errors, student.errors
    await student.socket.close()
    return waits


async def train(port: int, seed: int, end: float = 0) -> list[Any]:
    """Again and again until the end, polling as the page does. Returns each run's curves."""
    student = await Student.arrive(port, "train", f"graph=cora&seed={seed}")
    curves: list[Any] = []
    while not curves or time.perf_counter() < end:
        await student.rerun("Again" if curves else "Train", trigger_value=True)
        while student.polled:
            await asyncio.sleep(0.2)
            await student.rerun(fragment=student.polled)
        assert "Test accuracy" in student.charts[0]["caption"] and not student.errors, student.errors
        curves.append([trace["y"] for trace in json.loads(student.charts[0]["json"])["data"]])
    await student.socket.close()
    return curves


async def lesson(server: Server) -> None:
    port, end = server.port, time.perf_counter() + SECONDS
    trained, waits = await asyncio.gather(
        asyncio.gather(*(train(port, seed, end) for seed in range(TRAINERS))),
        asyncio.gather(*(browse(port, number, end) for number in range(USERS))),
    )
    solo = [(await train(port, seed))[0] for seed in range(TRAINERS)]
    equal = [run == solo[seed] for seed, runs in enumerate(trained) for run in runs]
    alone = []
    for number in range(USERS):
        student, rng = await take_seat(port, number, USERS + number), random.Random(number)
        alone += [await change_something(student, rng) for _ in range(10)]
        await student.socket.close()
    rows = [
        [name, f"{len(times)}", *(f"{1000 * t:.0f} ms" for t in np.percentile(times, [50, 95, 100]))]
        for name, times in (("In class", np.concatenate(waits)), ("Alone", np.array(alone)))
    ]
    print_table(["", "Changes", "Median", "95th percentile", "Longest"], rows)
    print(f"{sum(equal)} of {len(equal)} runs equal their solo run.")
    print(f"The server's peak memory: {peak_memory(server.process.pid)}.")


async def endurance(server: Server) -> None:
    student, rng, sizes = await take_seat(server.port, 0, 0), random.Random(0), []
    for number in range(2001):
        await change_something(student, rng)
        if number % 500 == 0:
            sizes.append(f"{psutil.Process(server.process.pid).memory_info().rss / 2**20:,.0f}")
    await student.socket.close()
    print(f"Memory after 0, 500, … 2,000 more reruns: {', '.join(sizes)} MB.")


async def main() -> None:
    with Server() as server:
        await train(server.port, 0)  # as the lecturer has, before the room arrives
        await lesson(server)
        await endurance(server)


if __name__ == "__main__":
    asyncio.run(main())
