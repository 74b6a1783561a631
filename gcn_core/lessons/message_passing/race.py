"""One layer computed three ways, timed as the graph grows."""

import json
import os
import subprocess
import sys
import timeit
import tracemalloc
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array, Graph, adjacency_matrix
from gcn_core.maths.operators import build_operator
from gcn_core.text.translation import N_

SIZES = (30, 100, 300, 1000, 3000, 10_000, 30_000)
WIDTH = 16


def edge_loop(a_hat: sp.coo_array, h: Array, w: Array) -> Array:
    total = np.zeros_like(h)
    for k in range(a_hat.nnz):
        i, j = a_hat.row[k], a_hat.col[k]
        total[i] += a_hat.data[k] * h[j]
    return np.maximum(total @ w, 0)


def dense_product(a_hat: sp.coo_array, h: Array, w: Array) -> Array:
    total = a_hat.toarray() @ h
    return np.maximum(total @ w, 0)


def sparse_product(a_hat: sp.coo_array, h: Array, w: Array) -> Array:
    total = a_hat.tocsr() @ h
    return np.maximum(total @ w, 0)


#: Each with its title, and the largest graph that it is given, so that the race stays short.
IMPLEMENTATIONS = {
    "loop": (N_("Per-edge loop"), edge_loop, 3000),
    "dense": (N_("Dense product"), dense_product, 3000),
    "sparse": (N_("Sparse product"), sparse_product, SIZES[-1]),
}


@dataclass(frozen=True)
class Measurement:
    runner: str
    nodes: int
    seconds: float
    peak_bytes: int
    #: The largest difference from the sparse product's result.
    difference: float


def measure_implementations(norm: str, self_loops: bool) -> Iterator[Measurement]:
    """On random graphs of mean degree 8. A time is the best of three."""
    rng = np.random.default_rng(0)
    for n in SIZES:
        graph = Graph(tuple(map(str, range(n))), adjacency_matrix(n, *rng.integers(n, size=(2, 4 * n))))
        a_hat = build_operator(graph, norm, self_loops=self_loops).matrix.tocoo()
        inputs = (a_hat, rng.normal(size=(n, WIDTH)), rng.normal(size=(WIDTH, WIDTH)))
        expected = sparse_product(*inputs)
        for name, (_title, function, largest) in IMPLEMENTATIONS.items():
            if n <= largest:
                tracemalloc.start()
                result = function(*inputs)
                peak = tracemalloc.get_traced_memory()[1]
                tracemalloc.stop()
                seconds = min(timeit.repeat(partial(function, *inputs), number=1, repeat=3))
                yield Measurement(name, n, seconds, peak, float(abs(result - expected).max()))


def run_race(norm: str, self_loops: bool) -> list[Measurement]:
    """In a process of its own: tracemalloc would count, and slow, everything else that a server does."""
    command = [sys.executable, "-m", "gcn_core.lessons.message_passing.race", norm, str(int(self_loops))]
    one_thread = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[3], env=one_thread)
    return [Measurement(**lap) for lap in json.loads(printed)]


if __name__ == "__main__":
    print(json.dumps([asdict(lap) for lap in measure_implementations(sys.argv[1], sys.argv[2] == "1")]))
