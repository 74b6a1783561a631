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
from gcn_core.graphs.graph import Graph, Role
from gcn_core.graphs.node_data import with_labels
from gcn_core.graphs.pyg import read_planetoid
from gcn_core.paths import ASSETS


def cora(folder: Path) -> Graph:
    papers = np.loadtxt(folder / "cora.content.gz", dtype=str)
    papers = papers[np.argsort(papers[:, 0].astype(int))]
    graph = Graph.from_edges(np.loadtxt(folder / "cora.cites", dtype=str), nodes=papers[:, 0])
    graph = with_labels(graph, [topic.replace("_", " ") for topic in papers[:, -1]])
    public = json.loads((folder / "public_split.json").read_text())
    split = np.zeros(graph.n_nodes)
    for part, role in (("train", Role.TRAIN), ("val", Role.VALIDATION), ("test", Role.TEST)):
        split[np.isin(papers[:, 0].astype(int), public[part])] = role
    return replace(graph, features=papers[:, 1:-1].astype(float), split=split)


def write_mutag(folder: Path, path: Path) -> None:
    """The TU files count from 1, list each bond in both directions, and label molecules 1 or −1."""
    bonds, owner, elements, labels = (
        np.loadtxt(folder / f"MUTAG_{name}.txt", np.int16, delimiter=",")
        for name in ("A", "graph_indicator", "node_labels", "graph_labels")
    )
    once = bonds[bonds[:, 0] < bonds[:, 1]]
    np.savez_compressed(path, bonds=once.T - 1, owner=owner - 1, elements=elements, labels=labels == 1)


if __name__ == "__main__":
    source = Path(sys.argv[1])
    write_bundled(cora(source / "cora"), ASSETS / "data" / "cora.npz")
    write_bundled(read_planetoid(source / "citeseer", "citeseer"), ASSETS / "data" / "citeseer.npz")
    write_mutag(source / "mutag", ASSETS / "data" / "mutag.npz")
