"""What an experiment found, and the results that ship with the product."""

import json
from dataclasses import dataclass
from functools import cache

from gcn_core.paths import ASSETS


@dataclass(frozen=True)
class Cell:
    """One value a seed: the metric as fractions, and the energy where it was measured (None if undefined)."""

    row: str
    column: str
    test: tuple[float, ...]
    train: tuple[float, ...]
    energy: tuple[float | None, ...] = ()


@dataclass(frozen=True)
class Result:
    experiment: str
    seeds: int
    command: str
    hardware: str
    seconds: float = 0.0
    cells: tuple[Cell, ...] = ()
    #: Data sets that were left out because they are not downloaded.
    skipped: tuple[str, ...] = ()
    #: The share of the work that is done.
    progress: float = 0.0
    #: Why the CPU did some or all of the work although the machine has a GPU.
    gpu_note: str = ""


@cache
def stored_result(name: str) -> Result:
    """Made by ``gcn-explorer experiment NAME --json``, whose output is the file."""
    return read_result((ASSETS / "results" / f"{name}.json").read_bytes())


def read_result(text: str | bytes) -> Result:
    saved = json.loads(text)
    return Result(**saved | {"cells": tuple(Cell(**cell) for cell in saved["cells"])})
