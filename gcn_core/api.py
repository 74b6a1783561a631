"""The public functions. Each imports its heavy libraries when it is first called."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.graph import Graph
from gcn_core.learning.run import Run
from gcn_core.learning.setup import make_setup
from gcn_core.learning.tasks.task import as_task, requested_rule
from gcn_core.text.translation import _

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


def train(
    graph: Graph,
    *,
    recipe: str = "tutorial",
    seeds: Iterable[int] = (0,),
    device: str = "auto",
    split: str | Sequence[float] | None = None,
    **settings: Any,
) -> list[Run]:
    """Train a model to classify the graph's nodes, once for each seed, and test it.

    Parameters
    ----------
    graph : Graph
        A graph with labels. If it has no features, X = I is used.
    recipe : {"tutorial", "kipf", "deep", "gcnii", "gat", "karate"}, default "tutorial"
        A named set of settings. The default trains a GCN of two layers and 16 hidden units for 101 steps.
    seeds : iterable of int, default (0,)
        Each seed decides the initial weights and the dropout of one run.
    device : {"auto", "cpu", "cuda"}, default "auto"
        With "auto", a GPU is used if there is one that works.
    split : str or sequence of float, optional
        The shares of the labels for training, validation and testing, such as ``(80, 10, 10)`` or
        ``"80/10/10"``. The default is 60, 20 and 20, but with fewer than ten labels a class none are held
        out. Nodes to which ``graph.split`` gives a role keep it.
    **settings
        Values that replace the recipe's: ``model``, ``norm``, ``self_loops``, ``remedy``, ``layers``,
        ``hidden``, ``learning_rate``, ``dropout`` and ``steps``.

    Returns
    -------
    list of Run
        One for each seed, with its history, weights, predictions and test accuracy.

    Raises
    ------
    ExplorerError
        If the graph has no labels to train on, if a setting is unknown or out of range, or if ``split`` is
        given for a graph whose own split is complete.

    Warns
    -----
    UserWarning
        If a setting has no effect on the model, or if the CPU is used because a GPU has failed.

    Examples
    --------
    >>> import gcn_core as gcn
    >>> runs = gcn.train(gcn.load_graph("karate"), seeds=[0, 1], steps=3, device="cpu")
    >>> [(run.seed, run.steps) for run in runs]
    [(0, 3), (1, 3)]
    >>> runs[0].probabilities.shape  # 34 nodes and 4 classes
    (34, 4)
    """
    from gcn_core.learning.fast.trainer import train_seeds

    if not isinstance(seeds, Iterable):
        raise ExplorerError(_("Give the seeds as a list, such as [7] for one or range(3) for three."))
    setup = make_setup(recipe, **settings)
    task = as_task(graph, requested_rule(graph, split))
    for notice in setup.notices:
        warnings.warn(notice, stacklevel=2)
    runs: list[Run] = []
    for finished in train_seeds(task, setup, [int(seed) for seed in seeds], device):
        runs += finished
    if runs and runs[0].fallback:
        warnings.warn(runs[0].fallback, stacklevel=2)
    # The runs were trained on a copy with a completed split, but they belong to the caller's graph.
    return [replace(run, fingerprint=graph.fingerprint) for run in runs]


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
