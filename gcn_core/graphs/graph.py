"""The graph type. A drawing, a file and Cora all become a `Graph`."""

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
from gcn_core.runtime.display import Displayable
from gcn_core.runtime.lazy import cached_property
from gcn_core.text.characters import UNSAVABLE, escape_unsavable
from gcn_core.text.notation import shorten
from gcn_core.text.translation import TranslatableLabel, _, ngettext

Array = NDArray[Any]

MAX_NODES = 200_000
MAX_EDGES = 2_000_000
#: A file may have at most this many columns of features.
MAX_FEATURES = 100_000
#: Within this range, sums and products of a few weights neither overflow nor round to 0.
MIN_WEIGHT = 1e-100
MAX_WEIGHT = 1e100
#: This is the entry of `Graph.labels` for a node whose class is unknown.
NO_LABEL = -1


class Role(IntEnum):
    """What a node's label is used for."""

    UNUSED = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Displayable):
    """An immutable graph of n nodes, with optional features, labels and split.

    Most graphs come from `load_graph`, `Graph.from_edges`, `from_networkx` or `from_pyg`. To get a changed
    copy, use `dataclasses.replace`. Two graphs with the same content are equal, even if their ``name`` and
    ``colours`` differ.

    Parameters
    ----------
    ids : tuple of str
        The nodes' names, in the order of the matrices' rows. No two may be the same.
    adjacency : sparse matrix or array_like, shape (n, n)
        A. Entry (i, j) is the weight with which node j sends to node i. It is 0, or from 1e-100 to 1e100.
    directed : bool, default False
        Whether the edges are arrows. If not, A must be symmetric.
    features : sparse matrix or array_like, shape (n, f), optional
        X. Without features, a GCN starts from X = I.
    feature_names : tuple of str, optional
        One name for each column of X.
    labels : array_like of int, shape (n,), optional
        Each node's index into ``classes``, or -1 where its class is unknown.
    classes : tuple of str, optional
        The names of the classes.
    split : array_like of int, shape (n,), optional
        Each node's role: 0 for unused, 1 for training, 2 for validation and 3 for testing.
    attributes : mapping of str to tuple of str, optional
        Further columns of text with one entry for each node, from which labels and features can be taken.
    name : str, default "graph"
        What the graph is called on screen.
    colours : mapping of str to int, optional
        The number of a class's colour, by the class's name. The default is its position in ``classes``.

    Raises
    ------
    ExplorerError
        If two nodes share a name, a part has the wrong number of rows, a weight or a label is out of range,
        a feature is not finite, or an undirected A is not symmetric. Also if some text holds a control
        character other than a tab or a line feed, which could not be saved in every format.

    Notes
    -----
    Each parameter is also an attribute. The matrices are stored as ``scipy.sparse.csr_array``, and ``labels``
    and ``split`` as NumPy arrays. All four are read-only copies.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> graph = gcn.Graph(("a", "b"), adjacency=[[0, 2], [2, 0]], features=[[1], [5]])
    >>> graph.n_nodes, graph.n_edges, graph.weighted
    (2, 1, True)
    >>> graph.degrees
    array([2., 2.])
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
    #: These classes were named by the app and not by the user, so they are shown in the user's language.
    _translatable_classes: Mapping[str, TranslatableLabel] = field(default_factory=dict, kw_only=True)

    def __post_init__(self) -> None:
        self._separate_translatable_classes()
        self._freeze_arrays()
        self._check_nodes()
        self._check_numbers()
        for texts in (self.ids, self.classes, self.feature_names, self.attributes, *self.attributes.values()):
            _check_savable(texts)
        # The name is repaired and not refused, since it is only a title, and often comes from a file's name.
        if UNSAVABLE.search(self.name):
            object.__setattr__(self, "name", escape_unsavable(self.name))

    def _separate_translatable_classes(self) -> None:
        """Make all class names plain strings, and remember which of them can be translated."""
        translatable = {str(name): name for name in self.classes if isinstance(name, TranslatableLabel)}
        if translatable:
            object.__setattr__(self, "_translatable_classes", translatable)
            object.__setattr__(self, "classes", tuple(map(str, self.classes)))

    def _freeze_arrays(self) -> None:
        """Replace each array with a read-only copy of a fixed type. Features without columns become None."""
        object.__setattr__(self, "adjacency", _frozen_matrix(self.adjacency))
        if self.features is not None:
            features = _frozen_matrix(self.features)
            has_columns = features.shape[-1] > 0
            object.__setattr__(self, "features", features if has_columns else None)
        if self.labels is not None:
            object.__setattr__(self, "labels", _frozen_array(self.labels, np.int64))
        if self.split is not None:
            object.__setattr__(self, "split", _frozen_array(self.split, np.int8))

    def _check_nodes(self) -> None:
        """Check that the nodes' names are unique, and that every part has one row for each node."""
        n = len(self.ids)
        if len(set(self.ids)) != n:
            raise ExplorerError(_("Two nodes have the same name."))
        sizes = set(self.adjacency.shape)
        sizes.update(part.shape[0] for part in (self.features, self.labels, self.split) if part is not None)
        sizes.update(len(column) for column in self.attributes.values())
        if sizes != {n}:
            raise ExplorerError(
                ngettext(
                    "The graph has {n} node, but its parts have other numbers of rows.",
                    "The graph has {n} nodes, but its parts have other numbers of rows.",
                    n,
                )
            )

    def _check_numbers(self) -> None:
        """Check the weights, the features and the labels."""
        if not is_usable_weight(self.adjacency.data).all():
            raise ExplorerError(_("Edge weights must be positive and finite, from 1e-100 to 1e100."))
        if not self.directed and (self.adjacency != self.adjacency.T).nnz:
            raise ExplorerError(_("The adjacency matrix of an undirected graph must be symmetric."))
        if self.features is not None and not np.isfinite(self.features.data).all():
            raise ExplorerError(_("Features must be finite numbers."))
        if self.labels is not None and ((self.labels < NO_LABEL) | (self.labels >= len(self.classes))).any():
            raise ExplorerError(_("A label is not one of the graph's classes."))

    @classmethod
    def from_edges(
        cls, edges: Iterable[Sequence[Any]], *, nodes: Iterable[Any] = (), directed: bool = False
    ) -> Graph:
        """Build a graph from a list of edges.

        Parameters
        ----------
        edges : iterable of (source, target) or (source, target, weight)
            The ends are converted to strings, and the default weight is 1. An edge that is given more than
            once keeps its largest weight.
        nodes : iterable, optional
            Nodes that come first, in this order, even if they have no edge. The other nodes follow in the
            order in which they appear in ``edges``.
        directed : bool, default False
            Whether each edge is an arrow from its source to its target.

        Returns
        -------
        Graph
            A graph without features or labels.

        Raises
        ------
        ExplorerError
            If a weight is negative, not finite, or otherwise outside the range from 1e-100 to 1e100. A weight
            of 0 means no edge.

        Examples
        --------
        >>> Graph.from_edges([("a", "b"), ("b", "c", 2.0)]).adjacency.toarray()
        array([[0., 1., 0.],
               [1., 0., 2.],
               [0., 2., 0.]])
        """
        rows = list(edges)
        ends = (end for row in rows for end in row[:2])
        ids = tuple(dict.fromkeys(map(str, [*nodes, *ends])))
        index = {node: i for i, node in enumerate(ids)}
        senders = [index[str(row[0])] for row in rows]
        receivers = [index[str(row[1])] for row in rows]
        weights = [_edge_weight(row) for row in rows]
        return cls(ids, adjacency_matrix(len(ids), senders, receivers, weights, directed), directed)

    @property
    def n_nodes(self) -> int:
        """The number of nodes, n."""
        return len(self.ids)

    @property
    def class_titles(self) -> tuple[str, ...]:
        """The classes' names as they are shown. Those that the app gave are in the user's language."""
        titles = {name: label.translated for name, label in self._translatable_classes.items()}
        return tuple(titles.get(name, name) for name in self.classes)

    @cached_property
    def n_edges(self) -> int:
        """The number of joined pairs of different nodes. Two opposite arrows count once, and loops do not."""
        return int(sp.triu(self.adjacency + self.adjacency.T, k=1).nnz)

    @cached_property
    def n_self_loops(self) -> int:
        """The number of nodes that have an edge to themselves."""
        return int(np.count_nonzero(self.adjacency.diagonal()))

    @cached_property
    def weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        return bool((self.adjacency.data != 1).any())

    @cached_property
    def degrees(self) -> Array:
        """The row sums of A, of shape (n,). They are weighted in-degrees, in which a loop counts once."""
        return self.adjacency.sum(axis=1)

    @cached_property
    def inputs(self) -> sp.csr_array:
        """The sparse input H⁽⁰⁾ of a GCN: the n×f features, or the n×n identity if there are none."""
        if self.features is None:
            return sp.eye_array(self.n_nodes, format="csr")
        return self.features

    @cached_property
    def fingerprint(self) -> str:
        """A digest, in 32 hexadecimal digits, of everything but the name and the colours."""
        # Saved runs refer to their graph by this digest, so what goes into it must never change.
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
        """Return the edges as three arrays, with each undirected edge listed once.

        Returns
        -------
        senders, receivers : ndarray of int, shape (edges,)
            The indices of each edge's ends. In an undirected graph, the sender is the lower index.
        weights : ndarray, shape (edges,)

        Examples
        --------
        >>> senders, receivers, weights = Graph.from_edges([("a", "b"), ("c", "b", 2.0)]).edge_list()
        >>> print(senders, receivers, weights)
        [0 1] [1 2] [1. 2.]
        """
        by_sender = sp.csr_array(self.adjacency.T)
        entries = by_sender.tocoo() if self.directed else sp.triu(by_sender, format="coo")
        return entries.row, entries.col, entries.data

    def subgraph(self, nodes: Array) -> Graph:
        """Return the graph on some of the nodes, with the edges between them and all their data.

        Parameters
        ----------
        nodes : array_like of int
            The indices of the nodes to keep, in the order that they are to have. They are not their names.

        Returns
        -------
        Graph

        Examples
        --------
        >>> part = Graph.from_edges([("a", "b"), ("b", "c")]).subgraph([2, 1])
        >>> part.ids, part.n_edges
        (('c', 'b'), 1)
        """
        attributes = {}
        for key, column in self.attributes.items():
            attributes[key] = tuple(column[i] for i in nodes)
        return replace(
            self,
            ids=tuple(self.ids[i] for i in nodes),
            adjacency=self.adjacency[nodes][:, nodes],
            features=None if self.features is None else self.features[nodes],
            labels=None if self.labels is None else self.labels[nodes],
            split=None if self.split is None else self.split[nodes],
            attributes=attributes,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"Graph({self.name!r}, {self.n_nodes} nodes, {self.n_edges} edges)"


def colour_numbers(graph: Graph) -> tuple[int, ...]:
    """Return the number of each class's colour.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    tuple of int
        One number for each of ``graph.classes``.

    Examples
    --------
    >>> graph = replace(Graph.from_edges([]), classes=("cat", "dog"), colours={"dog": 5})
    >>> colour_numbers(graph)
    (0, 5)
    """
    return tuple(graph.colours.get(name, position) for position, name in enumerate(graph.classes))


def short_name(graph: Graph, node: int, most: int = 30) -> str:
    """Return a node's name, shortened so that it can still be told from the other nodes' names.

    Parameters
    ----------
    graph : Graph
    node : int
        The node's index.
    most : int
        The largest width, in Latin letters.

    Returns
    -------
    str

    Examples
    --------
    >>> short_name(Graph.from_edges([("Alexandria", "Rome")]), 0, most=6)
    'Alexa…'
    """
    return shorten(graph.ids[node], most, graph.ids)


def graph_cache_key(graph: Graph) -> tuple[object, ...]:
    """Return the cache key for a value that holds the graph itself, and not only numbers computed from it.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    tuple
        Unlike the fingerprint, it covers the name, the colours, and whether the classes are translated.

    Examples
    --------
    >>> graph = Graph.from_edges([(1, 2)])
    >>> renamed = replace(graph, name="pair")
    >>> graph == renamed, graph_cache_key(graph) == graph_cache_key(renamed)
    (True, False)
    """
    return graph.fingerprint, graph.name, colour_numbers(graph), bool(graph._translatable_classes)


def adjacency_matrix(
    n: int, senders: ArrayLike, receivers: ArrayLike, weights: ArrayLike | None = None, directed: bool = False
) -> sp.csr_array:
    """Build A from the ends of its edges. An edge that is given more than once keeps its largest weight.

    Parameters
    ----------
    n : int
        The number of nodes.
    senders, receivers : array_like of int, shape (edges,)
        The indices of each edge's ends.
    weights : array_like, shape (edges,), optional
        The default is 1 for every edge.
    directed : bool
        If false, each edge is entered in both directions.

    Returns
    -------
    scipy.sparse.csr_array, shape (n, n)
        Its rows are the receivers, and its columns the senders.

    Examples
    --------
    >>> adjacency_matrix(2, senders=[0, 0], receivers=[1, 1], weights=[3, 5], directed=True).toarray()
    array([[0., 0.],
           [5., 0.]])
    """
    columns = np.asarray(senders, dtype=np.int64)
    rows = np.asarray(receivers, dtype=np.int64)
    values = np.ones(len(rows)) if weights is None else np.asarray(weights, dtype=float)
    if not len(rows):
        return sp.csr_array((n, n))
    if not directed:
        # Both directions of an edge go to one cell of the lower triangle, which is mirrored at the end.
        ends = (rows, columns)
        rows = np.maximum(*ends)
        columns = np.minimum(*ends)

    # Sorting by cell brings the copies of an edge together, so that one pass finds the largest of each.
    cells = rows * n + columns
    order = np.argsort(cells)
    cells = cells[order]
    first_copies = np.flatnonzero(np.diff(cells, prepend=-1))
    largest = np.maximum.reduceat(values[order], first_copies)
    matrix = sp.csr_array((largest, np.divmod(cells[first_copies], n)), shape=(n, n))
    if directed:
        return matrix
    return sp.csr_array(matrix + sp.tril(matrix, k=-1).T)


def check_size(nodes: int, edges: int = 0) -> None:
    """Refuse a graph that is past the limits, before anything of that size is built.

    Parameters
    ----------
    nodes, edges : int
        How many the graph has at least.

    Raises
    ------
    TooLargeError
        If there are more than `MAX_NODES` nodes or `MAX_EDGES` edges.

    Examples
    --------
    >>> check_size(nodes=300_000)
    Traceback (most recent call last):
    gcn_core.errors.TooLargeError: This graph has at least 300,000 nodes; the limit is 200,000.
    """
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
    """Refuse features that are wider than the limit, before anything of that width is built.

    Parameters
    ----------
    columns : int

    Raises
    ------
    TooLargeError
        If there are more than `MAX_FEATURES` columns.

    Examples
    --------
    >>> check_feature_count(200_000)
    Traceback (most recent call last):
    gcn_core.errors.TooLargeError: The features have 200,000 columns; the limit is 100,000.
    """
    if columns > MAX_FEATURES:
        raise TooLargeError(
            _(
                "The features have {columns:,} columns; the limit is {limit:,}.",
                columns=int(columns),
                limit=MAX_FEATURES,
            )
        )


def is_usable_weight(weights: ArrayLike) -> Array:
    """Return, for each number, whether an edge may have it as its weight.

    Parameters
    ----------
    weights : array_like

    Returns
    -------
    ndarray of bool, in the shape of ``weights``

    Examples
    --------
    >>> is_usable_weight([2.5, 0, -1, 1e-320, np.nan])
    array([ True, False, False, False, False])
    """
    values = np.asarray(weights, dtype=float)
    return (values >= MIN_WEIGHT) & (values <= MAX_WEIGHT)


def _edge_weight(row: Sequence[Any]) -> Any:
    return row[2] if len(row) > 2 else 1.0


def _check_savable(texts: Collection[str]) -> None:
    """Refuse the first text that holds a character which some file format cannot store."""
    match = UNSAVABLE.search("".join(map(str, texts)))
    if not match:
        return
    character = match[0]
    text = next(text for text in map(str, texts) if character in text)
    raise ExplorerError(
        _(
            "“{text}” holds the character U+{code:04X}, which cannot be saved in a file. Remove it.",
            text=shorten(escape_unsavable(text), 40),
            code=ord(character),
        )
    )


def _frozen_array(values: ArrayLike, dtype: type[np.integer[Any]]) -> Array:
    result = np.array(values, dtype=dtype)
    result.flags.writeable = False
    return result


def _frozen_matrix(matrix: Any) -> sp.csr_array:
    """Return a read-only copy in canonical form, so that equal matrices have equal bytes."""
    result = sp.csr_array(matrix, dtype=float, copy=True)
    result.sum_duplicates()
    result.eliminate_zeros()
    result.data.flags.writeable = False
    return result
