"""The archive format of the data sets that ship with the product: a compressed .npz without pickles."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.graphs.node_data import topic_names
from gcn_core.paths import ASSETS


def read_bundled(name: str) -> Graph:
    with np.load(ASSETS / "data" / f"{name}.npz", allow_pickle=False) as archive:
        ids, words = tuple(archive["ids"].tolist()), archive["words"]
        classes = tuple(archive["classes"].tolist())
        features = sp.csr_array(
            (np.ones(len(words)), words, archive["word_offsets"]), tuple(archive["shape"])
        )
        return Graph(
            ids,
            adjacency_matrix(len(ids), *archive["edges"]),
            features=features,
            labels=archive["labels"],
            classes=numbered if classes == (numbered := topic_names(len(classes))) else classes,
            split=archive["split"],
            name=name,
        )


def write_bundled(graph: Graph, path: Path) -> None:
    """Store an undirected, unweighted graph with binary features, labels and a split."""
    np.savez_compressed(
        path,
        ids=np.array(graph.ids),
        edges=np.array(graph.edge_list()[:2], dtype=np.int16),
        words=graph.inputs.indices.astype(np.int16),
        word_offsets=graph.inputs.indptr.astype(np.int32),
        shape=graph.inputs.shape,
        labels=np.asarray(graph.labels, dtype=np.int8),
        classes=np.array(graph.classes),
        split=np.asarray(graph.split),
    )
