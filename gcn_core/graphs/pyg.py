"""Convert graphs to and from PyTorch Geometric."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric.data import Data
from torch_geometric.io import read_planetoid_data

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Array, Graph, Role, adjacency_matrix
from gcn_core.graphs.node_data import topic_names
from gcn_core.text.translation import _

_MASKS = {"train_mask": Role.TRAIN, "val_mask": Role.VALIDATION, "test_mask": Role.TEST}


def to_data(graph: Graph) -> Data:
    """Convert a graph to a PyG ``Data`` object. `gcn_core.to_pyg` describes the result.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    torch_geometric.data.Data

    Examples
    --------
    >>> to_data(Graph.from_edges([("a", "b")], directed=True)).edge_index.tolist()
    [[0], [1]]
    """
    entries = graph.adjacency.tocoo()
    senders, receivers = entries.col, entries.row
    edge_index = torch.tensor(np.array([senders, receivers]), dtype=torch.long)
    data = Data(edge_index=edge_index, num_nodes=graph.n_nodes)
    if graph.weighted:
        data.edge_weight = torch.tensor(entries.data, dtype=torch.float32)
    if graph.features is not None:
        data.x = torch.tensor(graph.features.astype(np.float32).toarray())
    if graph.labels is not None:
        data.y = torch.tensor(graph.labels)
    if graph.split is not None:
        data.update({mask: torch.tensor(graph.split == role) for mask, role in _MASKS.items()})
    return data


def from_data(data: Any) -> Graph:
    """Convert a PyG ``Data`` object to a graph. `gcn_core.from_pyg` describes what is read and refused.

    Parameters
    ----------
    data : torch_geometric.data.Data

    Returns
    -------
    Graph

    Examples
    --------
    >>> from_data(Data(edge_index=torch.tensor([[0], [1]]), num_nodes=2)).directed
    True
    """
    n = data.num_nodes
    edge_index = _read_array(data, "edge_index")
    if edge_index is None:
        raise ExplorerError(_("This Data object has no edge_index."))
    labels, classes = _read_labels(data, n)
    split = _read_split(data, n)
    weights = _read_array(data, "edge_weight")
    adjacency = adjacency_matrix(n, edge_index[0], edge_index[1], weights, directed=True)
    x = _read_array(data, "x")
    return Graph(
        ids=tuple(map(str, range(n))),
        adjacency=adjacency,
        directed=bool((adjacency != adjacency.T).nnz),
        features=None if x is None else sp.csr_array(x.reshape(n, -1)),
        labels=labels,
        classes=classes,
        split=split,
    )


def read_planetoid(raw_folder: Path, name: str) -> Graph:
    """Read Planetoid's raw files with the reader behind PyG's ``Planetoid``. Nothing is written.

    Parameters
    ----------
    raw_folder : Path
        The folder that holds ``ind.NAME.x`` and the other seven files.
    name : {"cora", "citeseer", "pubmed"}

    Returns
    -------
    Graph
        It has the public split, and classes that are called "Topic 0", "Topic 1" and so on.

    Examples
    --------
    >>> read_planetoid(Path("PubMed/raw"), "pubmed").n_nodes  # doctest: +SKIP
    19717
    """
    graph = from_data(read_planetoid_data(str(raw_folder), name))
    return replace(graph, classes=topic_names(len(graph.classes)), name=name)


def _read_array(data: Any, key: str) -> Array | None:
    if key not in data:
        return None
    return data[key].detach().cpu().to_dense().numpy()


def _read_labels(data: Any, n: int) -> tuple[Array | None, tuple[str, ...]]:
    """Return the labels and the names of the classes. Any negative class number means no label."""
    y = _read_array(data, "y")
    if y is None:
        return None, ()
    if y.size != n or (y != y.round()).any():
        raise ExplorerError(_("Data.y must hold one class number for each node."))
    n_classes = int(y.max()) + 1
    return np.maximum(y.ravel(), NO_LABEL), tuple(map(str, range(n_classes)))


def _read_split(data: Any, n: int) -> Array | None:
    """Return each node's `Role` from the masks, or None if they select no node."""
    split = np.zeros(n)
    for key, role in _MASKS.items():
        mask = _read_array(data, key)
        if mask is None:
            continue
        if mask.shape != (n,):
            raise ExplorerError(_("This Data object has several splits; keep one column of each mask."))
        split[mask.astype(bool)] = role
    return split if split.any() else None
