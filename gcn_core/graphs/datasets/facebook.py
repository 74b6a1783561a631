"""The Facebook Page-Page graph (Rozemberczki, Allen and Sarkar), read from the three MUSAE files."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Graph, Role, adjacency_matrix
from gcn_core.graphs.node_data import with_labels

_REDUCED_WIDTH = 128


def read_facebook(folder: Path) -> Graph:
    """Read the graph with all its 4,714 binary features, and with the tutorial's split by node id.

    Parameters
    ----------
    folder : Path
        The folder that holds ``facebook_target.csv``, ``facebook_edges.csv`` and ``facebook.json``.

    Returns
    -------
    Graph

    Examples
    --------
    >>> read_facebook(Path("facebook")).features.shape  # doctest: +SKIP
    (22470, 4714)
    """
    with (folder / "facebook_target.csv").open(encoding="utf-8", newline="") as file:
        pages = sorted(csv.DictReader(file), key=lambda page: int(page["id"]))
    ids = tuple(page["id"] for page in pages)
    edges = np.loadtxt(folder / "facebook_edges.csv", delimiter=",", skiprows=1, dtype=int)
    words_by_node = json.loads((folder / "facebook.json").read_bytes())
    cells = np.array([(int(node), word) for node, words in words_by_node.items() for word in set(words)])
    graph = Graph(
        ids,
        adjacency_matrix(len(ids), *edges.T),
        features=sp.csr_array((np.ones(len(cells)), tuple(cells.T))),
        attributes={"page": tuple(page["page_name"] for page in pages)},
        name="facebook-full",
    )
    # As in the tutorial, nodes 18,000 and 20,000 have no role.
    split = np.zeros(len(ids))
    split[:18_000] = Role.TRAIN
    split[18_001:20_000] = Role.VALIDATION
    split[20_001:] = Role.TEST
    return replace(with_labels(graph, [page["page_type"] for page in pages]), split=split)


def reduce_features(graph: Graph) -> Graph:
    """Reduce the features to 128 standardised columns by a truncated SVD, close to what the tutorial used.

    Parameters
    ----------
    graph : Graph
        The result of `read_facebook`.

    Returns
    -------
    Graph
        Its features have the shape (n, 128), and its name is "facebook".

    Examples
    --------
    >>> reduce_features(Graph.from_edges([], nodes=range(130))).features.shape
    (130, 128)
    """
    from sklearn.decomposition import TruncatedSVD

    scores = TruncatedSVD(_REDUCED_WIDTH, random_state=0).fit_transform(graph.inputs)
    standardised = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    return replace(graph, features=standardised, name="facebook")
