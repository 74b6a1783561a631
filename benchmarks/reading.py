"""Loading a weighted edge list, against ``pandas.read_csv`` reading the same file as text.

    python -m benchmarks.reading

Cora is then loaded as LINQS distributes it, against ``read_csv`` on its table of nodes.
Each is measured in a process of its own, as the best of three. ``from_pyg`` is held against PyG's own
conversion to a sparse matrix.
"""

import gzip
import io
import tempfile
import warnings
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import best_seconds, print_table, run_in_fresh_process
from gcn_core import from_pyg, load_graph
from gcn_core.errors import ExplorerError
from gcn_core.files.readers.dispatch import read_path
from gcn_core.graphs.node_data import class_names


def write_edges(path: Path, edges: int) -> None:
    """Write a random weighted edge list with a tenth as many nodes as edges."""
    rng = np.random.default_rng(0)
    source, target = rng.integers(edges // 10, size=(2, edges))
    weight = rng.uniform(0.1, 9, edges).round(2)
    pd.DataFrame({"source": source, "target": target, "weight": weight}).to_csv(path, index=False)


def time_edge_list(path: Path) -> tuple[float, float]:
    """Return the seconds that we and pandas take to read this edge list."""
    ours = best_seconds(partial(read_path, path))
    pandas = best_seconds(partial(pd.read_csv, path, dtype=str))
    return ours, pandas


def time_cora(folder: Path) -> tuple[float, float]:
    """Write Cora's two files here, and return the seconds that we and pandas take to read them."""
    cora = load_graph("cora")
    ids = np.array(cora.ids)
    content = folder / "cora.content"
    nodes = pd.DataFrame(cora.inputs.toarray().astype(int), index=ids).assign(name=class_names(cora))
    nodes.to_csv(content, sep="\t", header=False)

    cites = folder / "cora.cites"
    senders, receivers, _weights = cora.edge_list()
    edges = pd.DataFrame([ids[senders], ids[receivers]]).T
    edges.to_csv(cites, sep="\t", header=False, index=False)

    ours = best_seconds(partial(read_path, cites, content))
    pandas = best_seconds(partial(pd.read_csv, content, sep="\t", header=None))
    return ours, pandas


def time_refusal(path: Path) -> float:
    """Return the seconds until this file is refused."""

    def attempt() -> None:
        with suppress(ExplorerError):
            read_path(path)
            raise AssertionError(f"{path.name} was not refused")

    return best_seconds(attempt, repeats=1)


def oversized_files() -> dict[str, bytes]:
    """Return files that each exceed one of the readers' limits, by name."""
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 200_000_000)
    return {
        "60 MB.csv": b"a,b\n" * 15_000_000,
        "2,100,000 edges.csv": b"".join(b"%d,%d\n" % divmod(i, 1500) for i in range(2_100_000)),
        "300,000 nodes.csv": b"".join(b"a%d,b%d\n" % (i, i) for i in range(150_000)),
        "3,000,000 nodes.csv": b"".join(b"a%d,b%d\n" % (i, i) for i in range(1_500_000)),
        "237,000 nodes, met slowly.csv": b"".join(b"%d,%d\n" % (i // 8, i // 7) for i in range(1_659_000)),
        "declares 10⁹ nodes.mtx": b"%%MatrixMarket matrix coordinate pattern general\n"
        b"1000000000 1000000000 1\n1 2\n",
        "2,100,000 edges.net": b"*Vertices 1500\n*Arcs\n"
        + b"".join(b"%d %d\n" % (i // 1500 + 1, i % 1500 + 1) for i in range(2_100_000)),
        "2,250,000 entries.net": b"*Vertices 1500\n*Matrix\n" + (b"1 " * 1500 + b"\n") * 1500,
        "declares 10⁹ nodes.net": b"*Vertices 1000000000\n",
        "unpacks to 200 MB.gz": gzip.compress(b"a,b\n" * 50_000_000),
        "unpacks to 200 MB.xlsx": workbook.getvalue(),
    }


def report_edge_lists(folder: Path) -> None:
    """Print the times for edge lists of three sizes."""
    path = folder / "edges.csv"
    rows = []
    for edges in (100_000, 300_000, 1_000_000):
        write_edges(path, edges)
        (ours, pandas), peak = run_in_fresh_process(time_edge_list, path)
        per_edge = f"{ours / edges * 1e6:.2f} µs"
        rows.append([f"{edges:,}", f"{ours:.2f} s", f"{ours / pandas:.1f}×", per_edge, peak])
    print_table(["Edges", "Time", "Against pandas", "An edge", "Peak memory"], rows)


def report_cora(folder: Path) -> None:
    """Print the time for Cora."""
    (ours, pandas), peak = run_in_fresh_process(time_cora, folder)
    row = ["Cora", f"{ours:.2f} s", f"{ours / pandas:.1f}×", peak]
    print_table(["Graph", "Time", "Against pandas", "Peak memory"], [row])


def report_refusals(folder: Path) -> None:
    """Print how long it takes to refuse each oversized file."""
    rows = []
    for name, content in oversized_files().items():
        path = folder / name
        path.write_bytes(content)
        seconds, peak = run_in_fresh_process(time_refusal, path)
        rows.append([name, f"{seconds:.2f} s", peak])
    print_table(["Refused file", "Time", "Peak memory"], rows)


def report_conversions() -> None:
    """Print the times of ``from_pyg``, against PyG's own conversion of the same edges to a CSR matrix."""
    import torch
    from torch_geometric.data import Data
    from torch_geometric.utils import to_scipy_sparse_matrix, to_undirected

    def time_row(kind: str, data: Data) -> list[str]:
        with warnings.catch_warnings(action="ignore"):
            ours = best_seconds(partial(from_pyg, data))
        pyg = best_seconds(
            lambda: to_scipy_sparse_matrix(data.edge_index, data.edge_weight, data.num_nodes).tocsr()
        )
        return [f"{data.num_edges:,}", kind, f"{ours * 1000:.0f} ms", f"{ours / pyg:.1f}×"]

    rows = []
    for edges in (100_000, 1_000_000, 10_000_000):
        torch.manual_seed(0)
        n = edges // 10
        arrows = torch.randint(n, (2, edges))
        both_ways = to_undirected(arrows[:, ::2])
        shuffled = both_ways[:, torch.randperm(both_ways.shape[1])]
        rows.append(
            time_row("directed, weighted", Data(None, arrows, edge_weight=torch.rand(edges), num_nodes=n))
        )
        rows.append(time_row("undirected", Data(None, shuffled, num_nodes=n)))
        rows.append(time_row("undirected, sorted", Data(None, both_ways, num_nodes=n)))
        rows.append(
            time_row("undirected, with x and y", Data(torch.rand(n, 8), shuffled, y=torch.randint(5, (n,))))
        )
    print_table(["Edges", "Kind", "Time", "Against PyG"], rows)


def main() -> None:
    """Print all the tables."""
    report_conversions()
    with tempfile.TemporaryDirectory() as folder:
        report_edge_lists(Path(folder))
        report_cora(Path(folder))
        report_refusals(Path(folder))


if __name__ == "__main__":
    main()
