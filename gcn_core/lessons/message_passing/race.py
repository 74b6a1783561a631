"""One layer implemented in three ways, with their time and memory measured as the graph grows."""

import json
import os
import subprocess
import sys
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph, adjacency_matrix
from gcn_core.maths.operators import build_operator
from gcn_core.text.translation import N_

#: The numbers of nodes of the graphs in the race.
SIZES = (30, 100, 300, 1000, 3000, 10_000, 30_000)
#: The number of features, going in and coming out.
WIDTH = 16
#: This gives a mean degree of 8.
_EDGES_PER_NODE = 4

# The page shows the source of the next three functions in narrow columns, so they have short lines and no
# docstrings.
COO: TypeAlias = sp.coo_array


def edge_loop(a_hat: COO, h: Array, w: Array) -> Array:
    total = np.zeros_like(h)
    for k in range(a_hat.nnz):
        i, j = a_hat.row[k], a_hat.col[k]
        total[i] += a_hat.data[k] * h[j]
    return np.maximum(total @ w, 0)


def dense_product(a_hat: COO, h: Array, w: Array) -> Array:
    total = a_hat.toarray() @ h
    return np.maximum(total @ w, 0)


def sparse_product(a_hat: COO, h: Array, w: Array) -> Array:
    total = a_hat.tocsr() @ h
    return np.maximum(total @ w, 0)


class Implementation(NamedTuple):
    """One way of computing ReLU(ÂHW)."""

    title: str
    function: Callable[[COO, Array, Array], Array]
    #: It is not run on larger graphs, so that the race stays short.
    max_nodes: int


IMPLEMENTATIONS = {
    "loop": Implementation(N_("Per-edge loop"), edge_loop, max_nodes=3000),
    "dense": Implementation(N_("Dense product"), dense_product, max_nodes=3000),
    "sparse": Implementation(N_("Sparse product"), sparse_product, max_nodes=SIZES[-1]),
}


@dataclass(frozen=True)
class Measurement:
    """The time and memory that one implementation took on one graph."""

    implementation: str
    nodes: int
    seconds: float
    peak_bytes: int
    #: The largest difference from the sparse product's result.
    difference: float


def measure_implementations(norm: str, self_loops: bool) -> Iterator[Measurement]:
    """Measure each implementation on a random graph of each size. A time is the best of three."""
    rng = np.random.default_rng(0)
    for n in SIZES:
        senders, receivers = rng.integers(n, size=(2, _EDGES_PER_NODE * n))
        graph = Graph(tuple(map(str, range(n))), adjacency_matrix(n, senders, receivers))
        a_hat = build_operator(graph, norm, self_loops=self_loops).matrix.tocoo()
        h = rng.normal(size=(n, WIDTH))
        w = rng.normal(size=(WIDTH, WIDTH))
        expected = sparse_product(a_hat, h, w)
        for name, implementation in IMPLEMENTATIONS.items():
            if n > implementation.max_nodes:
                continue
            layer = partial(implementation.function, a_hat, h, w)
            tracemalloc.start()
            result = layer()
            _current_bytes, peak_bytes = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            seconds = min(timeit.repeat(layer, number=1, repeat=3))
            yield Measurement(name, n, seconds, peak_bytes, difference=float(abs(result - expected).max()))


def run_race(norm: str, self_loops: bool) -> list[Measurement]:
    """Take the measurements in a process of their own, on one thread.

    In the server's process, tracemalloc would count, and slow down, everything else that the server does.
    """
    command = [sys.executable, "-m", "gcn_core.lessons.message_passing.race", norm, str(int(self_loops))]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    package_parent = Path(__file__).parents[3]
    output = subprocess.check_output(command, cwd=package_parent, env=environment)
    return [Measurement(**fields) for fields in json.loads(output)]


if __name__ == "__main__":
    measurements = measure_implementations(norm=sys.argv[1], self_loops=sys.argv[2] == "1")
    print(json.dumps([asdict(measurement) for measurement in measurements]))
