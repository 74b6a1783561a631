"""The public functions that load and convert graphs."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options, in_python
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.graph import NO_LABEL, Array, Graph
from gcn_core.graphs.node_data import MAX_CLASSES, with_split
from gcn_core.learning.tasks.task import requested_rule
from gcn_core.runtime.console_progress import console_progress
from gcn_core.text.translation import _, unknown_choice_error

if TYPE_CHECKING:
    from gcn_core.files.readers.assemble import ReadResult


def load_graph(
    source: str | Path, *, nodes: str | Path | Sequence[str | Path] | None = None, **options: Any
) -> Graph:
    """Load a built-in graph by its name, or read a graph from a file or from a data set's folder.

    Parameters
    ----------
    source : str or Path
        The path of a file or of a folder in the layout of OGB or TUDataset, or the name of a built-in graph
        such as "karate", "cora" or "citeseer". "pubmed", "facebook" and "facebook-full" are downloaded on
        first use. If a file has the name of a built-in graph, pass it as a `Path`; it is also preferred if
        ``nodes`` or any option is given.
    nodes : str or Path, or a list of them, optional
        Further files, with tables of the nodes' features and labels. They are joined.
    **options
        The command line's options for reading a file, each of which replaces a guess: ``input_format``,
        ``encoding``, ``sheet``, ``node_sheet``, ``separator``, ``decimal``, ``header``, ``skip_rows``,
        ``source_column`` (for ``--source``), ``target``, ``weight``, ``directed``, ``reverse``, ``negative``,
        ``node_id``, ``label`` and ``features``. A built-in graph takes only ``directed``.

    Returns
    -------
    Graph

    Raises
    ------
    ExplorerError
        If there is no such file or graph, if the file cannot be read, or if an option does not fit.

    Warns
    -----
    UserWarning
        For each thing that the reader had to guess, merge or leave out.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> gcn.load_graph("karate")
    Graph('karate', 34 nodes, 78 edges)

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "roads.csv")
    ...     _ = path.write_text("from,to,km\\nRome,Naples,225\\n")
    ...     roads = gcn.load_graph(path, weight="km", directed=False)
    >>> roads.ids, roads.degrees
    (('Rome', 'Naples'), array([225., 225.]))
    """
    if not isinstance(source, str | os.PathLike):
        raise ExplorerError(
            _("load_graph takes a path or a name. For an object, use from_pyg or from_networkx.")
        )
    means_file = bool(nodes or options) and Path(source).is_file()
    if isinstance(source, str) and source in DATASETS and not means_file:
        with console_progress(_("Reading {file}", file=source)):
            return _to_options(options).load_built_in(source, nodes)
    from gcn_core.files.readers.dispatch import read_path

    def read() -> "ReadResult":
        with console_progress(_("Reading {file}", file=Path(source).name)):
            return read_path(source, nodes, _to_options(options))

    return _checked_graph(read)


def _to_options(arguments: dict[str, Any]) -> Options:
    """Return the reading options for keyword arguments. The option ``source`` has another name there."""
    field_of = {
        "source_column" if field.name == "source" else field.name: field.name for field in fields(Options)
    }
    for name in arguments.keys() - field_of.keys():
        raise unknown_choice_error("option", name, field_of)
    return Options(**{field_of[name]: value for name, value in arguments.items()})


def _checked_graph(read: Callable[[], "ReadResult"]) -> Graph:
    """Return the graph that is read. Refuse unusable weights, and turn the notices into warnings."""
    token = in_python.set(True)
    try:
        result = read()
    finally:
        in_python.reset(token)
    result.check_weights()
    for notice in result.notices:
        warnings.warn(notice, stacklevel=3)  # The warning points at the caller of the public function.
    return result.graph


def from_networkx(network: Any, **options: Any) -> Graph:
    """Convert a NetworkX graph.

    Weights, classes and masks are found among the attributes as they are in a GraphML file. An attribute that
    holds a vector for every node, such as ``x``, gives features.

    Parameters
    ----------
    network : networkx.Graph, DiGraph, MultiGraph or MultiDiGraph
        The names of its nodes are converted to strings.
    **options
        ``weight``, ``negative``, ``directed``, ``reverse``, ``label`` and ``features``, as for `load_graph`.

    Returns
    -------
    Graph

    Raises
    ------
    ExplorerError
        If its weights cannot be used, as when some are negative, or if it is too large.

    Warns
    -----
    UserWarning
        For each thing that had to be guessed, merged or left out.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> import networkx as nx
    >>> graph = gcn.from_networkx(nx.path_graph(3))
    >>> graph.ids, graph.degrees
    (('0', '1', '2'), array([1., 2., 1.]))
    """
    import networkx as nx

    from gcn_core.files.readers.assemble import assemble
    from gcn_core.files.readers.networkx_graphs import read_networkx_graph
    from gcn_core.files.readers.parsed import ReadLog

    if not isinstance(network, nx.Graph):
        raise ExplorerError(_("Pass a NetworkX graph, and not {kind}.", kind=type(network).__name__))

    def read() -> "ReadResult":
        chosen = _to_options(options)
        log = ReadLog()
        parsed = read_networkx_graph(network, chosen, log, is_from_file=False)
        return assemble(parsed, chosen, log, str(network.name))

    return _checked_graph(read)


def to_networkx(graph: Graph) -> Any:
    """Convert a graph to NetworkX.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    networkx.Graph or networkx.DiGraph
        Its nodes are the ``ids``. They have the attributes of a saved file, such as ``class``, ``split`` and
        ``feature:NAME``, which `from_networkx` reads back. The edges of a weighted graph have a ``weight``.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> network = gcn.to_networkx(gcn.Graph.from_edges([("a", "b", 2.5)]))
    >>> list(network.edges(data=True))
    [('a', 'b', {'weight': 2.5})]
    """
    from gcn_core.files import graph_files

    return graph_files.to_networkx(as_graph(graph))


def from_pyg(data: Any, **options: Any) -> Graph:
    """Convert a PyTorch Geometric ``Data`` object, with the checks that a file gets. Node i stays node i.

    Parameters
    ----------
    data : torch_geometric.data.Data
        Its edges are ``edge_index``, of shape (2, edges), or else ``adj_t`` or ``adj``. Their weights are
        ``edge_weight``, or else a single positive column such as ``weight`` or ``edge_attr``. ``x`` holds the
        features. ``y`` holds class numbers or one-hot rows, where NaN means no label, and so does a negative
        number beside classes from 0 up. The split is ``train_mask``, ``train_idx`` and their like.
    **options
        ``weight``, ``negative``, ``directed``, ``reverse``, ``label`` and ``features``, as for `load_graph`.

    Returns
    -------
    Graph
        Its nodes and classes are named by their numbers. It is directed unless every edge is there in both
        directions, with the same weight.

    Raises
    ------
    ExplorerError
        For a data set, a batch or ``HeteroData``, for a tensor of the wrong shape, for an index past the last
        node, and for weights that cannot be used.

    Warns
    -----
    UserWarning
        For each thing that had to be guessed, merged or left out.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> import torch
    >>> from torch_geometric.data import Data
    >>> graph = gcn.from_pyg(Data(edge_index=torch.tensor([[0, 1], [1, 0]]), x=torch.ones(2, 3)))
    >>> graph.n_edges, graph.directed, graph.features.shape
    (1, False, (2, 3))
    """
    from gcn_core.files.readers.assemble import assemble
    from gcn_core.files.readers.indexed_arrays import read_indexed_arrays
    from gcn_core.files.readers.parsed import ReadLog
    from gcn_core.graphs.pyg import to_arrays

    def read() -> "ReadResult":
        chosen = _to_options(options)
        log = ReadLog()
        return assemble(read_indexed_arrays(to_arrays(data), chosen, log), chosen, log, name="")

    return _with_classes_by_number(_checked_graph(read))


def _with_classes_by_number(graph: Graph) -> Graph:
    """Order numbered classes by value, and add those that no node has: in PyG, class i is column i."""
    if graph.labels is None or not all(name.removeprefix("-").isdecimal() for name in graph.classes):
        return graph
    numbers = [int(name) for name in graph.classes]
    ordered = (
        list(range(max(numbers) + 1)) if min(numbers) >= 0 and max(numbers) < MAX_CLASSES else sorted(numbers)
    )
    if ordered == numbers:
        return graph
    labels = np.array([*map(ordered.index, numbers), NO_LABEL])[graph.labels]
    return replace(graph, labels=labels, classes=tuple(map(str, ordered)))


def to_pyg(graph: Graph, *, split: str | Sequence[float] | None = None) -> Any:
    """Convert a graph to a PyTorch Geometric ``Data`` object.

    Parameters
    ----------
    graph : Graph
    split : str or sequence of float, optional
        The shares of the labels, as for `train`.

    Returns
    -------
    torch_geometric.data.Data
        Its ``edge_index`` lists an undirected edge in both directions. Where the graph has them, there are
        also ``edge_weight``, a dense ``x`` of shape (n, f), and ``y`` with -1 for no label. With labels come
        ``train_mask``, ``val_mask`` and ``test_mask``: the split that `train` uses.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> gcn.to_pyg(gcn.Graph.from_edges([("a", "b")])).edge_index
    tensor([[1, 0],
            [0, 1]])
    """
    from gcn_core.graphs.pyg import to_data

    graph = as_graph(graph)
    return to_data(with_split(graph, requested_rule(graph, split)))


def match_nodes(graph: Any, other: Any) -> Array:
    """Find each node of a graph in a copy whose nodes are in another order, by the features and the edges.

    The bundled Cora, for example, is in the order of its papers' ids, and PyG's ``Planetoid`` is not.

    Parameters
    ----------
    graph, other : Graph, torch_geometric.data.Data or NetworkX graph
        The rows of the features may be scaled differently, as by ``NormalizeFeatures``.

    Returns
    -------
    ndarray of int, shape (n,)
        Entry i is the index in ``other`` of node i of ``graph``. Its ``argsort()`` leads back. Nodes that
        nothing tells apart are matched in any order.

    Raises
    ------
    ExplorerError
        If the two are not the same graph.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> graph = gcn.load_graph("worked")
    >>> gcn.match_nodes(graph, graph.subgraph([2, 0, 3, 1]))
    array([1, 3, 0, 2])
    """
    from gcn_core.graphs.matching import find_matching

    return find_matching(as_graph(graph), as_graph(other))


def as_graph(given: Any) -> Graph:
    """Return a `Graph` as it is, and convert a NetworkX graph or a PyG ``Data`` object."""
    if isinstance(given, Graph):
        return given
    import networkx as nx

    if isinstance(given, np.ndarray | str | int | dict | None):
        raise ExplorerError(
            _("Pass a Graph, a PyG Data or a NetworkX graph, and not {kind}.", kind=type(given).__name__)
        )
    return from_networkx(given) if isinstance(given, nx.Graph) else from_pyg(given)
