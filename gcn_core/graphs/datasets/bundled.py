"""The archive format of the data sets that ship with the product: a compressed .npz without pickles."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Graph, adjacency_matrix
from gcn_core.graphs.node_data import topic_names
from gcn_core.paths import ASSETS


def read_bundled(name: str) -> Graph:
    """Read a citation graph from ``assets/data``.

    Parameters
    ----------
    name : {"cora", "citeseer"}

    Returns
    -------
    Graph
        It has one binary feature for each word, labels, and the public split.

    Examples
    --------
    >>> read_bundled("cora").features.shape
    (2708, 1433)
    """
    with np.load(ASSETS / "data" / f"{name}.npz", allow_pickle=False) as archive:
        ids = tuple(archive["ids"].tolist())
        words = archive["words"]
        features = sp.csr_array(
            (np.ones(len(words)), words, archive["word_offsets"]), shape=tuple(archive["shape"])
        )
        classes = tuple(archive["classes"].tolist())
        # The archive holds plain text. If the names are numbered topics, their translatable form is restored.
        numbered_topics = topic_names(len(classes))
        if classes == numbered_topics:
            classes = numbered_topics
        return Graph(
            ids,
            adjacency_matrix(len(ids), *archive["edges"]),
            features=features,
            labels=archive["labels"],
            classes=classes,
            split=archive["split"],
            name=name,
        )


def write_bundled(graph: Graph, path: Path) -> None:
    """Write a graph in the format that `read_bundled` reads.

    Parameters
    ----------
    graph : Graph
        An undirected, unweighted graph with binary features, labels and a split.
    path : Path
        The .npz file to write.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> graph = Graph(("a",), [[0]], features=[[1]], labels=[0], classes=("cat",), split=[1])
    >>> with TemporaryDirectory() as folder:
    ...     write_bundled(graph, Path(folder, "tiny.npz"))
    ...     [path.name for path in Path(folder).iterdir()]
    ['tiny.npz']
    """
    senders, receivers, _ = graph.edge_list()
    np.savez_compressed(
        path,
        ids=np.array(graph.ids),
        edges=np.array([senders, receivers], dtype=np.int16),
        words=graph.inputs.indices.astype(np.int16),
        word_offsets=graph.inputs.indptr.astype(np.int32),
        shape=graph.inputs.shape,
        labels=np.asarray(graph.labels, dtype=np.int8),
        classes=np.array(graph.classes),
        split=np.asarray(graph.split),
    )
