"""What an experiment found, and the results that ship with the product."""

import json
from dataclasses import dataclass
from functools import cache

from gcn_core.paths import ASSETS


@dataclass(frozen=True)
class Cell:
    """What one trial measured, with one value for each seed.

    Attributes
    ----------
    row, column
        The trial's place in the table.
    test, train
        The metric on the test items and on the training items, as fractions.
    energy
        The Dirichlet energy, if the experiment measures it. It is None where it is undefined.
    seconds
        The time of training, if the experiment measures it.
    """

    row: str
    column: str
    test: tuple[float, ...]
    train: tuple[float, ...]
    energy: tuple[float | None, ...] = ()
    seconds: tuple[float, ...] = ()


@dataclass(frozen=True)
class Ablation:
    """What one variant of the plain GCN measured at one depth, with one value for each seed.

    Attributes
    ----------
    variant
        A key of ``VARIANTS`` in the catalogue.
    layers
        The depth.
    test
        The test accuracy, as a fraction. It is empty for a variant that is a row of the table.
    gradient
        The norm of the gradient of the first layer's weights, in the first step. It is empty for the MLP.
    """

    variant: str
    layers: int
    test: tuple[float, ...]
    gradient: tuple[float, ...]


@dataclass(frozen=True)
class Result:
    """The cells of an experiment that have been measured so far, and how they were made."""

    experiment: str
    seeds: int
    command: str
    hardware: str
    #: The time that the cells took.
    seconds: float = 0.0
    cells: tuple[Cell, ...] = ()
    #: The data sets that were left out because they are not downloaded.
    skipped: tuple[str, ...] = ()
    #: The share of the work that is done.
    progress: float = 0.0
    #: Why the CPU did some or all of the work although the machine has a GPU.
    gpu_note: str = ""
    #: The tests of why a deep GCN fails, and the time that they took. A saved result may lack them.
    ablations: tuple[Ablation, ...] = ()
    ablation_seconds: float = 0.0


@cache
def stored_result(name: str) -> Result:
    """Return the result that ships with the product, as ``gcn-explorer experiment NAME --json`` wrote it."""
    return read_result((ASSETS / "results" / f"{name}.json").read_bytes())


def read_result(text: str | bytes) -> Result:
    """Read a result from its JSON."""
    fields = json.loads(text)
    fields["cells"] = tuple(Cell(**cell) for cell in fields["cells"])
    fields["ablations"] = tuple(Ablation(**ablation) for ablation in fields.get("ablations", ()))
    return Result(**fields)
