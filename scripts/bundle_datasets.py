"""Make assets/data/*.npz from the public Cora, CiteSeer and MUTAG files.

    python scripts/bundle_datasets.py FOLDER

FOLDER holds cora/ (cora.content.gz, cora.cites, public_split.json), citeseer/ (Planetoid's raw files) and
mutag/ (the TU layout).
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcn_core.graphs.datasets.bundled import write_bundled
from gcn_core.graphs.graph import Array, Graph, Role
from gcn_core.graphs.node_data import with_labels
from gcn_core.graphs.pyg import read_planetoid
from gcn_core.paths import ASSETS


def read_cora(folder: Path) -> Graph:
    """Read the original Cora files, and give the papers their roles in the public split."""
    # Each row holds a paper's id, a 0 or 1 for each word, and its topic.
    papers = np.loadtxt(folder / "cora.content.gz", dtype=str)
    papers = papers[np.argsort(papers[:, 0].astype(int))]
    ids = papers[:, 0]
    words = papers[:, 1:-1]
    topics = papers[:, -1]
    citations = np.loadtxt(folder / "cora.cites", dtype=str)
    graph = Graph.from_edges(citations, nodes=ids)
    graph = with_labels(graph, [topic.replace("_", " ") for topic in topics])

    public_split = json.loads((folder / "public_split.json").read_text())
    split = np.zeros(graph.n_nodes)
    for part, role in (("train", Role.TRAIN), ("val", Role.VALIDATION), ("test", Role.TEST)):
        split[np.isin(ids.astype(int), public_split[part])] = role
    return replace(graph, features=words.astype(float), split=split)


def write_mutag(folder: Path, path: Path) -> None:
    """Convert MUTAG from the TU layout to the archive that `gcn_core.graphs.datasets.mutag` reads.

    The TU files count from 1, list each bond in both directions, and label molecules 1 or −1.
    """

    def read_table(name: str) -> Array:
        return np.loadtxt(folder / f"MUTAG_{name}.txt", dtype=np.int16, delimiter=",")

    bonds = read_table("A")
    each_bond_once = bonds[bonds[:, 0] < bonds[:, 1]]
    np.savez_compressed(
        path,
        bonds=each_bond_once.T - 1,
        owner=read_table("graph_indicator") - 1,
        elements=read_table("node_labels"),
        labels=read_table("graph_labels") == 1,
    )


if __name__ == "__main__":
    source = Path(sys.argv[1])
    write_bundled(read_cora(source / "cora"), ASSETS / "data" / "cora.npz")
    write_bundled(read_planetoid(source / "citeseer", "citeseer"), ASSETS / "data" / "citeseer.npz")
    write_mutag(source / "mutag", ASSETS / "data" / "mutag.npz")
