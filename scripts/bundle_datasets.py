"""Make assets/data/*.npz from the public Cora and CiteSeer files.

    python scripts/bundle_datasets.py FOLDER

FOLDER holds cora/ (cora.content.gz, cora.cites, public_split.json) and citeseer/ (Planetoid's raw files).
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


if __name__ == "__main__":
    source = Path(sys.argv[1])
    write_bundled(cora(source / "cora"), ASSETS / "data" / "cora.npz")
    write_bundled(read_planetoid(source / "citeseer", "citeseer"), ASSETS / "data" / "citeseer.npz")
