"""Facebook Page-Page (Rozemberczki, Allen and Sarkar), from the three MUSAE files."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Graph, Role, adjacency_matrix
from gcn_core.graphs.node_data import with_labels


def read_facebook(folder: Path) -> Graph:
    """With all 4,714 binary features, and the tutorial's split by node id."""
    with (folder / "facebook_target.csv").open(encoding="utf-8", newline="") as file:
        pages = sorted(csv.DictReader(file), key=lambda page: int(page["id"]))
    ids = tuple(page["id"] for page in pages)
    edges = np.loadtxt(folder / "facebook_edges.csv", delimiter=",", skiprows=1, dtype=int)
    words = json.loads((folder / "facebook.json").read_bytes())
    cells = np.array([(int(node), word) for node, own in words.items() for word in set(own)])
    graph = Graph(
        ids,
        adjacency_matrix(len(ids), *edges.T),
        features=sp.csr_array((np.ones(len(cells)), tuple(cells.T))),
        attributes={"page": tuple(page["page_name"] for page in pages)},
        name="facebook-full",
    )
    split = np.zeros(len(ids))
    split[:18_000], split[18_001:20_000], split[20_001:] = Role.TRAIN, Role.VALIDATION, Role.TEST
    return replace(with_labels(graph, [page["page_type"] for page in pages]), split=split)


def reduce_features(graph: Graph) -> Graph:
    """With 128 features: a truncated SVD with standardised columns, close to what the tutorial used."""
    from sklearn.decomposition import TruncatedSVD

    scores = TruncatedSVD(128, random_state=0).fit_transform(graph.inputs)
    return replace(graph, features=(scores - scores.mean(axis=0)) / scores.std(axis=0), name="facebook")
