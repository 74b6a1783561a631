"""Run a user's module on a graph from which edges or features have been taken.

Nothing is assumed of the module. Its layers suggest how far it sees, and so which part of the graph it needs.
That part is used only if the module is seen to give the same prediction on copies of it that stand side by
side. Otherwise each edge is tried on the whole graph.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from gcn_core.errors import ExplorerError
from gcn_core.graphs.graph import Array, Graph
from gcn_core.graphs.structure import hops_to, undirected_adjacency
from gcn_core.learning.explanation.effects import Change, EdgeNumbers, nearest_first, try_edges_one_by_one
from gcn_core.learning.user_models.calling import Forward, class_scores
from gcn_core.learning.user_models.inputs import device_of, input_for
from gcn_core.learning.user_models.preserving import preserved
from gcn_core.learning.user_models.random_streams import RandomStream
from gcn_core.learning.user_models.recording import plain_attributes, reachable_modules, record_layers
from gcn_core.runtime.memory import raise_if_cancelled
from gcn_core.text.translation import _

#: A batch of copies has about this many nodes. A larger one is slower, because it leaves the CPU's cache.
_BATCH_NODES = 2500
#: The width that the estimate of the cost takes a hidden layer to have.
_TYPICAL_WIDTH = 64
#: On a part of the graph, each log-probability must agree with that on the whole to within this.
_TOLERANCE = 1e-4
_MATRIX_KEYS = ("adj_t", "adj", "edge_index")


@contextmanager
def module_predictor(
    model: nn.Module, forward: Forward, data: Data, graph: Graph, node: int
) -> Iterator["ModulePredictor"]:
    """Give the `Predictor` for a module, and afterwards leave the module and the data as they were.

    ``graph`` is the same graph as ``data``, and need not have its features.
    """
    with torch.inference_mode(False), preserved(model), torch.no_grad():
        model.eval()
        _forget_cached_graphs(model)
        yield ModulePredictor(model, forward, input_for(model, data, graph.n_nodes), graph, node)


def _forget_cached_graphs(model: nn.Module) -> None:
    """Make PyG's layers with ``cached=True`` read the edges that they are given."""
    for module in reachable_modules(model).values():
        caches = [name for name in vars(module) if name.startswith("_cached_")]
        if caches and hasattr(module, "cached"):
            vars(module).update(dict.fromkeys(caches), cached=False)


def _keeps_edges(model: nn.Module, graph: Graph) -> bool:
    """Return whether a module holds a constant with the shape of an adjacency matrix or of an edge list."""
    for module in reachable_modules(model).values():
        for _name, value in [*module.named_buffers(recurse=False), *plain_attributes(module)]:
            if not isinstance(value, Tensor) or value.requires_grad or value.ndim != 2:
                continue
            is_edge_list = _is_edge_list(value) and len(value) == 2 and value.shape[1] >= graph.n_edges
            if is_edge_list or value.shape == (graph.n_nodes, graph.n_nodes):
                return True
    return False


class ModulePredictor:
    """The `Predictor` for a user's module. `module_predictor` makes it."""

    def __init__(self, model: nn.Module, forward: Forward, data: Data, graph: Graph, node: int) -> None:
        self.graph = graph
        self.node = node
        self._model = model
        self._forward = forward
        self._data = data
        self._edge_numbers = EdgeNumbers(graph)
        self.keeps_edges = _keeps_edges(model, graph)
        self._random = RandomStream(0, device_of(model))

        with self._random.use(advance=False):
            recording = record_layers(model, self._scores, _with_own_features(data))
        self._gives_probabilities = _are_probabilities(recording.scores)
        self._unchanged = self._to_probabilities(recording.scores[[node]])[0].cpu().numpy()
        n_hops = sum(layer.hops for layer in recording.layers)

        senders, receivers, _weights = graph.edge_list()
        hops = hops_to(undirected_adjacency(graph), np.array([node]), graph.n_nodes)
        is_in_reach = senders != receivers
        nearer_end = np.minimum(hops[senders], hops[receivers])
        # The count of hops is too low for some layers, so a wider part gets a second chance.
        for reach in (n_hops, 2 * n_hops + 1):
            self._part = self._verified_part(hops <= reach, far_edges=np.flatnonzero(nearer_end > reach))
            if self._part is not None:
                is_in_reach &= nearer_end <= reach
                break
        edges = np.flatnonzero(is_in_reach)
        self.edges_in_reach = nearest_first(edges, hops[senders[edges]], hops[receivers[edges]])

        n_nodes = graph.n_nodes if self._part is None else len(self._part.nodes)
        n_edges = graph.adjacency.nnz if self._part is None else len(self._part.columns)
        width = 0 if data.x is None else data.x.shape[1:].numel()
        self.cost = n_nodes * width + (n_nodes + n_edges) * _TYPICAL_WIDTH * max(n_hops, 1)

    def probabilities(self, change: Change) -> Array:
        """Return the node's probabilities (classes,) after a change."""
        if not change:
            return self._unchanged
        data = _with_own_features(self._without_edges(np.array(change.edges)))
        if change.features:
            if not _has_feature_matrix(data):
                raise ExplorerError(_("The model's input has no matrix of features to switch off."))
            data.x[:, list(change.features)] = 0
        try:
            return self._run(data, [self.node])[0].cpu().numpy()
        except Exception as error:
            if change.edges:
                error.add_note(
                    _(
                        "This came once an edge was removed. The model must take all that it knows of the "
                        "edges from its input."
                    )
                )
            raise

    def probabilities_without_each(self, edges: Array) -> Array:
        """Return the probabilities (1 + edges, classes) with all edges, and then without each of these."""
        if self._part is None:
            return try_edges_one_by_one(self, edges)

        removed = np.append(_Part.NO_EDGE, edges)
        batch_size = max(1, _BATCH_NODES // len(self._part.nodes))
        results = []
        for start in range(0, len(removed), batch_size):
            raise_if_cancelled()
            results.append(self._run(*self._part.copies_without(removed[start : start + batch_size])))
        return torch.cat(results).cpu().numpy()

    def feature_contributions(self, label: int) -> Array:
        """Return gradient × input for this class's probability, with one number for each feature."""
        if not _has_feature_matrix(self._data):
            return np.zeros(0)
        if self._part is None:
            data, rows = copy(self._data), [self.node]
        else:
            data, rows = self._part.copies_without(np.array([_Part.NO_EDGE]))
        with torch.enable_grad():
            scales = data.x.new_ones(data.x.shape[1]).requires_grad_()
            data.x = data.x * scales
            probability = self._run(data, rows)[0, label]
            if not probability.requires_grad:
                return np.zeros(len(scales))
            [gradient] = torch.autograd.grad(probability, scales, materialize_grads=True)
        return gradient.double().cpu().numpy()

    def _scores(self, model: nn.Module, data: Data) -> Tensor:
        return class_scores(self._forward(model, data), data.num_nodes, len(self.graph.classes))

    def _run(self, data: Data, rows: list[int]) -> Tensor:
        """Return these rows' probabilities. A module that is random gets the same numbers in each pass."""
        with self._random.use(advance=False):
            return self._to_probabilities(self._scores(self._model, data)[rows])

    def _to_probabilities(self, scores: Tensor) -> Tensor:
        scores = scores.double()
        if scores.shape[1] == 1:  # This is the score of the second of two classes.
            second = scores if self._gives_probabilities else scores.sigmoid()
            return torch.cat([1 - second, second], dim=1)
        return scores if self._gives_probabilities else scores.softmax(dim=1)

    def _verified_part(self, is_inside: Array, far_edges: Array) -> "_Part | None":
        """Return the part with these nodes, or None if the module needs more, such as these edges."""
        if not _is_edge_list(self._data.edge_index) or any(key in self._data for key in ("adj", "adj_t")):
            return None
        part = _Part(self._data, self._edge_numbers, is_inside, self.node)
        if 2 * len(part.nodes) > max(self.graph.n_nodes, _BATCH_NODES):
            return None
        # The copy in the middle has no edges, which shows if one copy has a bearing on another.
        copies, rows = part.copies_without(np.array([_Part.NO_EDGE, _Part.ALL_EDGES, _Part.NO_EDGE]))
        features = copies.x
        with suppress(Exception):
            if self._is_unchanged(copies, rows[::2]):
                part.share_features_if_intact(features)
                # On a regular graph the part can look just like the whole, however far the module sees.
                without_far_edges = _with_own_features(self._without_edges(far_edges))
                return part if self._is_unchanged(without_far_edges, [self.node]) else None
        return None

    def _is_unchanged(self, data: Data, rows: list[int]) -> bool:
        return np.allclose(self._run(data, rows).cpu().numpy(), self._unchanged, rtol=_TOLERANCE, atol=0)

    def _without_edges(self, edges: Array) -> Data:
        """Return the whole graph without these edges, in whichever forms it holds them."""
        data = copy(self._data)
        if not len(edges):
            return data
        if _is_edge_list(data.edge_index):
            senders, receivers = data.edge_index.cpu().numpy()
            is_kept = ~np.isin(self._edge_numbers.of(senders, receivers), edges)
            data = data.edge_subgraph(torch.from_numpy(is_kept).to(data.edge_index.device))
        for key in _MATRIX_KEYS:
            if key in data and not (key == "edge_index" and _is_edge_list(data[key])):
                data[key] = self._matrix_without(data[key], edges, rows_send=key == "adj")
        return data

    def _matrix_without(self, matrix: Any, edges: Array, rows_send: bool) -> Tensor:
        """Return a matrix without these edges. ``rows_send`` is PyG's convention for its name."""
        if not isinstance(matrix, Tensor):
            raise ExplorerError(_("Give the edges as edge_index, or as a dense or sparse torch tensor."))
        entries = matrix.to_sparse_coo().coalesce()
        rows, columns = entries.indices().cpu().numpy()
        readings = [self._edge_numbers.of(rows, columns), self._edge_numbers.of(columns, rows)]
        # Beside an edge_index, the matrix may be either way round. It is read so that the two agree best.
        numbers = max(readings if rows_send else readings[::-1], key=lambda found: (found >= 0).sum())
        is_kept = torch.from_numpy(~np.isin(numbers, edges))
        kept = torch.sparse_coo_tensor(
            entries.indices()[:, is_kept], entries.values()[is_kept], matrix.shape, check_invariants=False
        ).coalesce()
        return kept.to_dense() if matrix.layout == torch.strided else kept.to_sparse(layout=matrix.layout)


class _Part:
    """The nodes that a prediction needs, with all their edges.

    An edge that leaves the part counts only in a degree. So one extra node stands in for all its far ends.
    """

    #: In place of an edge's number, these say to remove none, and to remove all.
    NO_EDGE = -2
    ALL_EDGES = -3

    def __init__(self, data: Data, edge_numbers: EdgeNumbers, is_inside: Array, node: int) -> None:
        self._data = data
        inside = np.flatnonzero(is_inside)
        #: The rows of the graph that the part has. The last one is the stand-in's.
        self.nodes = np.append(inside, node)
        local_index = np.full(len(is_inside), len(inside))
        local_index[inside] = np.arange(len(inside))
        self._row = int(local_index[node])

        ends = data.edge_index.cpu().numpy()
        #: The columns of ``edge_index`` that the part has.
        self.columns = np.flatnonzero(is_inside[ends].any(axis=0))
        self._ends = local_index[ends[:, self.columns]]
        self._edge_of_column = edge_numbers.of(*ends[:, self.columns])
        self._shares_features = False
        self._features_by_count: dict[int, Tensor] = {}

    def share_features_if_intact(self, features: Tensor) -> None:
        """Let batches of one size share their ``x``, if the module has left these copies of it unchanged."""
        if _has_feature_matrix(self._data):
            n_copies = len(features) // len(self.nodes)
            self._shares_features = torch.equal(features, self._repeat_nodes(self._data.x, n_copies))

    def copies_without(self, removed: Array) -> tuple[Data, list[int]]:
        """Return one graph with a copy of the part for each removed edge, and the node's row in each."""
        is_kept = (removed[:, None] != self._edge_of_column) & (removed[:, None] != self.ALL_EDGES)
        copies, columns = is_kept.nonzero()
        offsets = len(self.nodes) * np.arange(len(removed))
        edge_rows = torch.from_numpy(self.columns[columns])

        batch = copy(self._data)
        for key, value in self._data.items():
            if key == "edge_index":
                batch[key] = torch.from_numpy(self._ends[:, columns] + offsets[copies]).to(value.device)
            elif key == "x" and self._shares_features:
                batch[key] = self._shared_features(len(removed))
            elif isinstance(value, Tensor) and self._data.is_node_attr(key):
                batch[key] = self._repeat_nodes(value, len(removed))
            elif isinstance(value, Tensor) and self._data.is_edge_attr(key):
                batch[key] = value.index_select(0, edge_rows.to(value.device))
        batch.num_nodes = len(self.nodes) * len(removed)
        return batch, (offsets + self._row).tolist()

    def _shared_features(self, n_copies: int) -> Tensor:
        if n_copies not in self._features_by_count:
            self._features_by_count[n_copies] = self._repeat_nodes(self._data.x, n_copies)
        return self._features_by_count[n_copies]

    def _repeat_nodes(self, value: Tensor, n_copies: int) -> Tensor:
        return value.index_select(0, torch.tensor(np.tile(self.nodes, n_copies), device=value.device))


def _is_edge_list(value: Any) -> bool:
    return isinstance(value, Tensor) and value.layout == torch.strided and not value.is_floating_point()


def _has_feature_matrix(data: Data) -> bool:
    """Return whether ``x`` has a column for each feature. Whole numbers are the indices of an embedding."""
    x = data.x
    return x is not None and x.ndim == 2 and x.is_floating_point() and x.layout == torch.strided


def _with_own_features(data: Data) -> Data:
    """Return the graph with a copy of ``x``, which some modules change in place."""
    data = copy(data)
    if data.x is not None:
        data.x = data.x.clone()
    return data


def _are_probabilities(scores: Tensor) -> bool:
    """Return whether the module has applied the softmax, or for a single column the sigmoid, itself."""
    if not ((scores >= 0) & (scores <= 1)).all():
        return False
    totals = scores.double().sum(dim=1)
    return scores.shape[1] == 1 or bool((totals - 1).abs().max() < 1e-2)
