"""The time and the peak memory of ``gcn-explorer matrix`` on the largest graph that it prints, on Linux.

    python -m benchmarks.matrix

Each format is printed to the null device by a process of its own. The time includes reading the edge list.
"""

import os
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table, run_in_fresh_process
from gcn_core import cli

N_NODES = 5000
N_EDGES = 50_000


def time_command(*arguments: str) -> float:
    """Run a subcommand without showing its output, and return its seconds."""
    start = time.perf_counter()
    with Path(os.devnull).open("w") as null, redirect_stdout(null), redirect_stderr(null):
        status = cli.main(arguments)
    if status:
        sys.exit(f"The command failed: {arguments}")
    return time.perf_counter() - start


def main() -> None:
    """Print a row for each format, on a random graph with weights."""
    rng = np.random.default_rng(0)
    edges = np.column_stack([rng.integers(N_NODES, size=(N_EDGES, 2)), rng.uniform(0.1, 3, N_EDGES)])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        np.savetxt(path, edges, fmt="%d,%d,%.3f", header="source,target,weight", comments="")
        for flag in ("--format=csv", "--format=latex", "--json"):
            seconds, peak = run_in_fresh_process(time_command, "matrix", str(path), flag)
            rows.append([flag, f"{seconds:.1f} s", peak])
    print_table(["Format", "Time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
