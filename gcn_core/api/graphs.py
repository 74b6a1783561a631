"""The public functions that load and convert graphs."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gcn_core.files.readers.options import Options
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.graph import Graph

if TYPE_CHECKING:
    from gcn_core.files.readers.assemble import ReadResult


def load_graph(source: str | Path, *, nodes: str | Path | None = None, **options: Any) -> Graph:
    """Load a built-in graph by its name, or read a graph from a file.

    Parameters
    ----------
    source : str or Path
        The path of a file, or the name of a built-in graph such as "karate", "cora" or "citeseer". "pubmed",
        "facebook" and "facebook-full" are downloaded on first use. If a file has the name of a built-in
        graph, pass it as a `Path`; it is also preferred if ``nodes`` or any option is given.
    nodes : str or Path, optional
        A second file, with a table of the nodes' features and labels.
    **options
        The command line's options for reading a file, each of which replaces a guess: ``input_format``,
        ``encoding``, ``sheet``, ``node_sheet``, ``separator``, ``decimal``, ``header``, ``skip_rows``,
        ``target``, ``weight``, ``directed``, ``reverse``, ``negative``, ``node_id``, ``label`` and
        ``features``. A built-in graph takes only ``directed``.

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
    means_file = bool(nodes or options) and Path(source).is_file()
    if isinstance(source, str) and source in DATASETS and not means_file:
        return Options(**options).load_built_in(source, nodes)
    from gcn_core.files.readers.dispatch import read_path

    return _checked_graph(read_path(source, nodes, Options(**options)))


def _checked_graph(result: "ReadResult") -> Graph:
    """Return the graph that was read. Refuse unusable weights, and turn the notices into warnings."""
    result.check_weights()
    for notice in result.notices:
        warnings.warn(notice, stacklevel=3)  # The warning points at the caller of the public function.
    return result.graph


def from_networkx(network: Any) -> Graph:
    """Convert a NetworkX graph.

    Weights and classes are found among the attributes as they are in a GraphML file.

    Parameters
    ----------
    network : networkx.Graph, DiGraph, MultiGraph or MultiDiGraph
        The names of its nodes are converted to strings.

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
    from gcn_core.files.readers.assemble import assemble
    from gcn_core.files.readers.gml import from_networkx_graph
    from gcn_core.files.readers.parsed import ReadLog

    log = ReadLog()
    parsed = from_networkx_graph(network, Options(), log)
    return _checked_graph(assemble(parsed, Options(), log, str(network.name)))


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

    return graph_files.to_networkx(graph)


def from_pyg(data: Any) -> Graph:
    """Convert a PyTorch Geometric ``Data`` object.

    Parameters
    ----------
    data : torch_geometric.data.Data
        It needs ``edge_index``, of shape (2, edges). ``edge_weight``, ``x``, ``y``, ``train_mask``,
        ``val_mask`` and ``test_mask`` are used if they are there. A negative ``y`` means no label.

    Returns
    -------
    Graph
        Its nodes and classes are named by their numbers. It is directed unless every edge is there in both
        directions, with the same weight.

    Raises
    ------
    ExplorerError
        If ``edge_index`` is missing, if ``y`` is not one class number for each node, or if a mask has several
        columns.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> import torch
    >>> from torch_geometric.data import Data
    >>> graph = gcn.from_pyg(Data(edge_index=torch.tensor([[0, 1], [1, 0]]), x=torch.ones(2, 3)))
    >>> graph.n_edges, graph.directed, graph.features.shape
    (1, False, (2, 3))
    """
    from gcn_core.graphs.pyg import from_data

    return from_data(data)


def to_pyg(graph: Graph) -> Any:
    """Convert a graph to a PyTorch Geometric ``Data`` object.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    torch_geometric.data.Data
        Its ``edge_index`` lists an undirected edge in both directions. Where the graph has them, there are
        also ``edge_weight``, a dense ``x`` of shape (n, f), ``y`` with -1 for no label, and ``train_mask``,
        ``val_mask`` and ``test_mask``.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> gcn.to_pyg(gcn.Graph.from_edges([("a", "b")])).edge_index
    tensor([[1, 0],
            [0, 1]])
    """
    from gcn_core.graphs.pyg import to_data

    return to_data(graph)


def as_graph(given: Any) -> Graph:
    """Return a `Graph` as it is, and convert a NetworkX graph or a PyG ``Data`` object."""
    if isinstance(given, Graph):
        return given
    import networkx as nx

    return from_networkx(given) if isinstance(given, nx.Graph) else from_pyg(given)
