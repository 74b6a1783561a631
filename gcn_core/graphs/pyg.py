"""Convert graphs to and from PyTorch Geometric."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch_geometric import EdgeIndex, Index
from torch_geometric.data import Batch, Data, HeteroData
from torch_geometric.io import read_planetoid_data

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Graph, Role, adjacency_matrix
from gcn_core.graphs.node_data import topic_names
from gcn_core.text.translation import _

_MASKS = {"train_mask": Role.TRAIN, "val_mask": Role.VALIDATION, "test_mask": Role.TEST}
#: These attributes only repeat what the others show.
_BOOKKEEPING_KEYS = ("num_classes", "batch", "ptr")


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
        data.x = torch.from_numpy(graph.features.astype(np.float32).toarray())
    if graph.labels is not None:
        data.y = torch.tensor(graph.labels)
    if graph.split is not None:
        data.update({mask: torch.tensor(graph.split == role) for mask, role in _MASKS.items()})
    return data


def to_arrays(data: Any) -> dict[str, Any]:
    """Return all attributes of a PyG ``Data`` object as NumPy arrays, by name.

    A sparse ``adj_t`` or ``adj`` becomes ``edge_index`` and ``edge_weight``. A dictionary gives an array for
    each of its items. An attribute that holds neither numbers nor text becomes an array of objects.

    Parameters
    ----------
    data : torch_geometric.data.Data

    Returns
    -------
    dict

    Raises
    ------
    ExplorerError
        If ``data`` is not one homogeneous graph with edges.

    Examples
    --------
    >>> to_arrays(Data(adj_t=torch.tensor([[0, 0], [1, 0]]).to_sparse()))["edge_index"].tolist()
    [[0], [1]]
    """
    check_is_one_graph(data)
    arrays: dict[str, Any] = {}
    for key, value in data.items():
        if isinstance(value, dict):
            arrays |= {f"{key}.{name}": _to_array(item) for name, item in value.items()}
        elif key not in _BOOKKEEPING_KEYS:
            arrays[key] = _to_array(value)
    if sp.issparse(arrays.get("edge_index")):  # PyG's layers take a sparse matrix in its place.
        arrays["adj_t"] = arrays.pop("edge_index")
    if "edge_index" not in arrays:
        _replace_matrix_by_edges(arrays)
    return arrays


def without_features(data: Any) -> Data:
    """Return a shallow copy of a ``Data`` object that lacks ``x``, whose conversion would take longest.

    Examples
    --------
    >>> without_features(Data(x=torch.ones(3, 2)))
    Data(num_nodes=3)
    """
    check_is_one_graph(data)
    bare = copy.copy(data)
    if data.x is not None:
        bare.num_nodes = len(data.x)
        del bare.x
    return bare


def check_is_one_graph(data: Any) -> None:
    """Refuse anything but the ``Data`` object of one graph, and say what to pass instead.

    Parameters
    ----------
    data : object

    Examples
    --------
    >>> check_is_one_graph([Data()])
    Traceback (most recent call last):
    gcn_core.errors.ExplorerError: This is a data set of graphs. Pass one of them, such as dataset[0].
    """
    if isinstance(data, HeteroData):
        raise ExplorerError(
            _("This is HeteroData, with several kinds of node or edge. Pass data.to_homogeneous().")
        )
    if isinstance(data, Batch) and data.num_graphs > 1:
        raise ExplorerError(_("This is a batch of graphs. Pass one of them, such as batch[0]."))
    if isinstance(data, torch.utils.data.Dataset | list | tuple):
        raise ExplorerError(_("This is a data set of graphs. Pass one of them, such as dataset[0]."))
    if not isinstance(data, Data):
        raise ExplorerError(
            _(
                "Pass a PyG graph, such as Data(x=x, edge_index=edge_index), and not {kind}.",
                kind=type(data).__name__,
            )
        )


def _to_array(value: Any) -> Any:
    if hasattr(value, "to_torch_sparse_coo_tensor"):  # This is a SparseTensor of torch_sparse.
        value = value.to_torch_sparse_coo_tensor()
    if not isinstance(value, torch.Tensor):
        try:
            return sp.coo_array(value) if sp.issparse(value) else np.asarray(value)
        except (ValueError, TypeError, RuntimeError):
            return np.array(None)
    if value.is_meta:
        raise ExplorerError(_("A tensor on the device “meta” has no values. Pass a graph with real tensors."))
    tensor = value.as_tensor() if isinstance(value, EdgeIndex | Index) else value
    tensor = tensor.detach().cpu()
    if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy or SciPy lacks these types.
        tensor = tensor.float()
    if tensor.layout == torch.strided:
        return tensor.numpy()
    if tensor.ndim != 2 or tensor.dense_dim():
        return tensor.to_dense().numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sp.coo_array((entries.values().numpy(), entries.indices().numpy()), shape=tuple(entries.shape))


def _replace_matrix_by_edges(arrays: dict[str, Any]) -> None:
    """Turn ``adj_t``, whose rows receive, or ``adj``, whose rows send, into an ``edge_index``."""
    name = "adj_t" if "adj_t" in arrays else "adj"
    if name not in arrays:
        raise ExplorerError(_("This Data object has no edge_index, nor an adj_t or adj."))
    matrix = arrays.pop(name)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise ExplorerError(
            _("{name} must be a square matrix, but has the shape {shape}.", name=name, shape=matrix.shape)
        )
    entries = sp.coo_array(matrix)
    arrays["edge_index"] = np.array(entries.coords[::-1] if name == "adj_t" else entries.coords)
    arrays.setdefault("num_nodes", np.array(matrix.shape[0]))
    if (entries.data != 1).any():
        arrays["edge_weight"] = entries.data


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
    data = read_planetoid_data(str(raw_folder), name)
    return Graph(
        ids=tuple(map(str, range(data.num_nodes))),
        adjacency=adjacency_matrix(data.num_nodes, *data.edge_index.numpy()),
        features=sp.csr_array(data.x.numpy()),
        labels=data.y.numpy(),
        classes=topic_names(int(data.y.max()) + 1),
        split=np.max([data[mask].numpy() * role for mask, role in _MASKS.items()], axis=0),
        name=name,
    )
