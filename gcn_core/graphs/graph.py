"""The graph: a drawing, a file and Cora are all this one type."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.characters import UNSAVABLE, escape_unsavable
from gcn_core.text.notation import shorten
from gcn_core.text.translation import TranslatableLabel, _, ngettext

Array = NDArray[Any]

MAX_NODES = 200_000
MAX_EDGES = 2_000_000
#: The most columns of features that a file may have.
MAX_FEATURES = 100_000
#: Within this range, sums and products of a few weights neither overflow nor round to 0.
MIN_WEIGHT = 1e-100
MAX_WEIGHT = 1e100
NO_LABEL = -1


class Role(IntEnum):
    """What a node's label is used for."""

    UNUSED = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable graph of n nodes. Two graphs with the same content are equal, whatever their names.

    Its text holds no control characters but tabs and line feeds, so that it can be saved in every format.

    Attributes:
        ids: The nodes' names, in matrix order.
        adjacency: A, n×n. Entry (i, j) is the weight with which j sends to i: 0, or from 1e-100 to 1e100.
        directed: If false, A is symmetric.
        features: X, n×f, or None. Without features the GCN starts from X = I.
        feature_names: One name a column of X, or empty.
        labels: An index into ``classes`` for each node (-1 where unknown), or None.
        classes: The names of the classes.
        split: For each node 0 (unused), 1 (training), 2 (validation) or 3 (test), or None.
        attributes: Further node columns, as text, from which labels and features can be taken.
        name: What to call the graph on screen.
        colours: A class's name → the number of its colour, where that is not its place in ``classes``.
    """

    ids: tuple[str, ...]
    adjacency: sp.csr_array
    directed: bool = False
    features: sp.csr_array | None = None
    feature_names: tuple[str, ...] = ()
    labels: Array | None = None
    classes: tuple[str, ...] = ()
    split: Array | None = None
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    name: str = "graph"
    colours: Mapping[str, int] = field(default_factory=dict)
    #: The classes that were named by us, and so are shown in the user's language.
    _translatable_classes: Mapping[str, TranslatableLabel] = field(default_factory=dict, kw_only=True)

    def __post_init__(self) -> None:
        n = len(self.ids)
        if ours := {str(name): name for name in self.classes if isinstance(name, TranslatableLabel)}:
            object.__setattr__(self, "_translatable_classes", ours)
            object.__setattr__(self, "classes", tuple(map(str, self.classes)))
        object.__setattr__(self, "adjacency", _frozen_matrix(self.adjacency))
        if self.features is not None:
            features = _frozen_matrix(self.features)
            has_columns = features.shape[-1] > 0
            object.__setattr__(self, "features", features if has_columns else None)
        for part, dtype in (("labels", np.int64), ("split", np.int8)):
            if getattr(self, part) is not None:
                values = np.array(getattr(self, part), dtype=dtype)
                values.flags.writeable = False
                object.__setattr__(self, part, values)
        if len(set(self.ids)) != n:
            raise ExplorerError(_("Two nodes have the same name."))
        per_node = [part.shape[0] for part in (self.features, self.labels, self.split) if part is not None]
        if {*self.adjacency.shape, *per_node, *map(len, self.attributes.values())} != {n}:
            raise ExplorerError(
                ngettext(
                    "The graph has {n} node, but its parts have other numbers of rows.",
                    "The graph has {n} nodes, but its parts have other numbers of rows.",
                    n,
                )
            )
        if not is_usable_weight(self.adjacency.data).all():
            raise ExplorerError(_("Edge weights must be positive and finite, from 1e-100 to 1e100."))
        if not self.directed and (self.adjacency != self.adjacency.T).nnz:
            raise ExplorerError(_("The adjacency matrix of an undirected graph must be symmetric."))
        if self.features is not None and not np.isfinite(self.features.data).all():
            raise ExplorerError(_("Features must be finite numbers."))
        if self.labels is not None and ((self.labels < NO_LABEL) | (self.labels >= len(self.classes))).any():
            raise ExplorerError(_("A label is not one of the graph's classes."))
        for texts in (self.ids, self.classes, self.feature_names, self.attributes, *self.attributes.values()):
            _check_savable(texts)
        if UNSAVABLE.search(self.name):  # It is only a title, and often comes from the name of a file.
            object.__setattr__(self, "name", escape_unsavable(self.name))

    @classmethod
    def from_edges(
        cls, edges: Iterable[Sequence[Any]], *, nodes: Iterable[Any] = (), directed: bool = False
    ) -> Graph:
        """Build a graph from (source, target) or (source, target, weight) rows.

        Nodes stand in the order of ``nodes``, then as first met. Repeated edges become one, with the
        largest weight.

        >>> Graph.from_edges([("a", "b"), ("b", "c", 2.0)]).adjacency.toarray()
        array([[0., 1., 0.],
               [1., 0., 2.],
               [0., 2., 0.]])
        """
        rows = list(edges)
        ids = tuple(dict.fromkeys([*map(str, nodes), *(str(end) for row in rows for end in row[:2])]))
        index = {node: i for i, node in enumerate(ids)}
        senders, receivers = ([index[str(row[end])] for row in rows] for end in (0, 1))
        weights = [row[2] if len(row) > 2 else 1.0 for row in rows]
        return cls(ids, adjacency_matrix(len(ids), senders, receivers, weights, directed), directed)

    @property
    def n_nodes(self) -> int:
        return len(self.ids)

    @property
    def class_titles(self) -> tuple[str, ...]:
        """The classes' names as they are shown: those that we gave are in the user's language."""
        return tuple(
            self._translatable_classes[name].translated if name in self._translatable_classes else name
            for name in self.classes
        )

    @cached_property
    def n_edges(self) -> int:
        """Unordered pairs of different nodes that are joined, in either direction."""
        return int(sp.triu(self.adjacency + self.adjacency.T, k=1).nnz)

    @cached_property
    def n_self_loops(self) -> int:
        return int(np.count_nonzero(self.adjacency.diagonal()))

    @cached_property
    def weighted(self) -> bool:
        return bool((self.adjacency.data != 1).any())

    @cached_property
    def degrees(self) -> Array:
        """Row sums of A: in-degrees, with a loop counted once."""
        return self.adjacency.sum(axis=1)

    @cached_property
    def inputs(self) -> sp.csr_array:
        """H⁽⁰⁾: the features, or the identity where there are none."""
        return sp.eye_array(self.n_nodes, format="csr") if self.features is None else self.features

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything but the name and the colours."""
        text = [self.ids, self.directed, self.feature_names, self.classes, sorted(self.attributes.items())]
        digest = hashlib.sha256(json.dumps(text).encode())
        for matrix in (self.adjacency, self.features):
            digest.update(b"|")
            if matrix is not None:
                for part in (matrix.shape, matrix.indptr, matrix.indices):
                    digest.update(np.asarray(part, dtype=np.int64).tobytes())
                digest.update(matrix.data.tobytes())
        for column in (self.labels, self.split):
            digest.update(b"|" if column is None else b"+" + column.tobytes())
        return digest.hexdigest()[:32]

    def edge_list(self) -> tuple[Array, Array, Array]:
        """Senders, receivers and weights, with each undirected edge once."""
        by_sender = sp.csr_array(self.adjacency.T)
        entries = by_sender.tocoo() if self.directed else sp.triu(by_sender, format="coo")
        return entries.row, entries.col, entries.data

    def subgraph(self, nodes: Array) -> Graph:
        """The graph on the nodes at these positions, in that order."""
        return replace(
            self,
            ids=tuple(self.ids[i] for i in nodes),
            adjacency=self.adjacency[nodes][:, nodes],
            features=None if self.features is None else self.features[nodes],
            labels=None if self.labels is None else self.labels[nodes],
            split=None if self.split is None else self.split[nodes],
            attributes={key: tuple(column[i] for i in nodes) for key, column in self.attributes.items()},
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"Graph({self.name!r}, {self.n_nodes} nodes, {self.n_edges} edges)"


def colour_numbers(graph: Graph) -> tuple[int, ...]:
    """One for each class."""
    return tuple(graph.colours.get(name, place) for place, name in enumerate(graph.classes))


def short_name(graph: Graph, node: int, most: int = 30) -> str:
    return shorten(graph.ids[node], most, graph.ids)


def graph_cache_key(graph: Graph) -> tuple[object, ...]:
    """The key for whatever holds the graph itself, and not only numbers computed from it."""
    return graph.fingerprint, graph.name, colour_numbers(graph), bool(graph._translatable_classes)


def adjacency_matrix(
    n: int, senders: ArrayLike, receivers: ArrayLike, weights: ArrayLike | None = None, directed: bool = False
) -> sp.csr_array:
    """A from lists of edge ends. An edge given more than once keeps its largest weight."""
    columns, rows = np.asarray(senders, dtype=np.int64), np.asarray(receivers, dtype=np.int64)
    values = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=float)
    if not len(rows):
        return sp.csr_array((n, n))
    if not directed:
        rows, columns = np.maximum(rows, columns), np.minimum(rows, columns)
    cells = rows * n + columns
    order = np.argsort(cells)
    cells = cells[order]
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    largest = np.maximum.reduceat(values[order], starts)
    matrix = sp.csr_array((largest, np.divmod(cells[starts], n)), shape=(n, n))
    return matrix if directed else sp.csr_array(matrix + sp.tril(matrix, k=-1).T)


def check_size(nodes: int, edges: int = 0) -> None:
    """Refuse a graph that is past the limits, before anything of that size is built."""
    if nodes > MAX_NODES:
        raise TooLargeError(
            ngettext(
                "This graph has at least {n:,} node; the limit is {limit:,}.",
                "This graph has at least {n:,} nodes; the limit is {limit:,}.",
                int(nodes),
                limit=MAX_NODES,
            )
        )
    if edges > MAX_EDGES:
        raise TooLargeError(
            ngettext(
                "This graph has at least {n:,} edge; the limit is {limit:,}.",
                "This graph has at least {n:,} edges; the limit is {limit:,}.",
                int(edges),
                limit=MAX_EDGES,
            )
        )


def check_feature_count(columns: int) -> None:
    """Refuse features that are wider than the limit, before anything of that width is built."""
    if columns > MAX_FEATURES:
        raise TooLargeError(
            _(
                "The features have {columns:,} columns; the limit is {limit:,}.",
                columns=int(columns),
                limit=MAX_FEATURES,
            )
        )


def is_usable_weight(weights: ArrayLike) -> Array:
    """For each number, whether an edge may have it as its weight.

    >>> is_usable_weight([2.5, 0, -1, 1e-320, np.nan])
    array([ True, False, False, False, False])
    """
    values = np.asarray(weights, dtype=float)
    return (values >= MIN_WEIGHT) & (values <= MAX_WEIGHT)


def _check_savable(texts: Collection[str]) -> None:
    found = UNSAVABLE.search("".join(map(str, texts)))
    if found:
        text = next(text for text in map(str, texts) if found[0] in text)
        raise ExplorerError(
            _(
                "“{text}” holds the character U+{code:04X}, which cannot be saved in a file. Remove it.",
                text=shorten(escape_unsavable(text), 40),
                code=ord(found[0]),
            )
        )


def _frozen_matrix(matrix: Any) -> sp.csr_array:
    result = sp.csr_array(matrix, dtype=float, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    result.data.flags.writeable = False
    return result
