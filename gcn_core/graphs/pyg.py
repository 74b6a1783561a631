"""Graphs to and from PyTorch Geometric."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric.data import Data
from torch_geometric.io import read_planetoid_data

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import NO_LABEL, Graph, Role, adjacency_matrix
from gcn_core.graphs.node_data import topic_names
from gcn_core.text.translation import _

_MASKS = {"train_mask": Role.TRAIN, "val_mask": Role.VALIDATION, "test_mask": Role.TEST}


def to_data(graph: Graph) -> Data:
    entries = graph.adjacency.tocoo()
    data = Data(
        edge_index=torch.tensor(np.array([entries.col, entries.row]), dtype=torch.long),
        num_nodes=graph.n_nodes,
    )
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
    def array(key: str) -> Any:
        return data[key].detach().cpu().to_dense().numpy() if key in data else None

    n, ends, labels = data.num_nodes, array("edge_index"), array("y")
    if ends is None:
        raise ExplorerError(_("This Data object has no edge_index."))
    if labels is not None and (labels.size != n or (labels != labels.round()).any()):
        raise ExplorerError(_("Data.y must hold one class number for each node."))
    if any(mask in data and array(mask).shape != (n,) for mask in _MASKS):
        raise ExplorerError(_("This Data object has several splits; keep one column of each mask."))
    adjacency = adjacency_matrix(n, ends[0], ends[1], array("edge_weight"), directed=True)
    split = np.zeros(n)
    for mask, role in _MASKS.items():
        if mask in data:
            split[array(mask).astype(bool)] = role
    return Graph(
        tuple(map(str, range(n))),
        adjacency,
        directed=bool((adjacency != adjacency.T).nnz),
        features=sp.csr_array(array("x").reshape(n, -1)) if "x" in data else None,
        labels=None if labels is None else np.maximum(labels.ravel(), NO_LABEL),
        classes=() if labels is None else tuple(map(str, range(int(labels.max()) + 1))),
        split=split if split.any() else None,
    )


def read_planetoid(raw_folder: Path, name: str) -> Graph:
    """Planetoid's raw files, by the reader behind PyG's ``Planetoid``; it writes nothing to the folder."""
    graph = from_data(read_planetoid_data(str(raw_folder), name))
    return replace(graph, classes=topic_names(len(graph.classes)), name=name)
