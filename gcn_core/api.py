"""The public functions. Each imports its heavy libraries when it is first called."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options
from gcn_core.graphs.datasets import DATASETS
from gcn_core.graphs.graph import Graph
from gcn_core.learning.run import Run
from gcn_core.learning.setup import make_setup
from gcn_core.learning.tasks.task import as_task, requested_rule
from gcn_core.text.translation import _


def load_graph(source: str | Path, *, nodes: str | Path | None = None, **options: Any) -> Graph:
    """A built-in graph by name, or a file with an optional node table.

    The options are the command line's, such as ``directed=True`` or ``weight="km"``. What the reader had to
    guess or merge is given as warnings.
    """
    means_file = (nodes or options) and Path(source).is_file()
    if isinstance(source, str) and source in DATASETS and not means_file:
        return Options(**options).load_built_in(source, nodes)
    from gcn_core.files.readers.dispatch import read_path

    return _accepted(read_path(source, nodes, Options(**options)))


def _accepted(reading: Any) -> Graph:
    reading.check_weights()
    for notice in reading.notices:
        warnings.warn(notice, stacklevel=3)
    return reading.graph


def train(
    graph: Graph,
    *,
    recipe: str = "tutorial",
    seeds: Iterable[int] = (0,),
    device: str = "auto",
    split: str | Sequence[float] | None = None,
    **settings: Any,
) -> list[Run]:
    """Train once for each seed, and test.

    The settings replace the recipe's: ``model``, ``norm``, ``self_loops``, ``remedy``, ``layers``,
    ``hidden``, ``learning_rate``, ``dropout`` and ``steps``.

    ``split`` gives the shares of the labels for training, validation and testing, such as ``(80, 10, 10)``.
    The default is 60, 20 and 20. Nodes that the graph marks keep their roles.
    """
    from gcn_core.learning.fast.trainer import train_seeds

    if not isinstance(seeds, Iterable):
        raise ExplorerError(_("Give the seeds as a list, such as [7] for one or range(3) for three."))
    setup = make_setup(recipe, **settings)
    task = as_task(graph, requested_rule(graph, split))
    for notice in setup.notices:
        warnings.warn(notice, stacklevel=2)
    runs = [run for ended in train_seeds(task, setup, list(map(int, seeds)), device) for run in ended]
    if runs and runs[0].fallback:
        warnings.warn(runs[0].fallback, stacklevel=2)
    return [replace(run, fingerprint=graph.fingerprint) for run in runs]


def from_networkx(network: Any) -> Graph:
    """Weights and classes are found among the attributes as they are in a GraphML file."""
    from gcn_core.files.readers.assemble import assemble
    from gcn_core.files.readers.gml import from_networkx_graph
    from gcn_core.files.readers.parsed import ReadLog

    log = ReadLog()
    return _accepted(
        assemble(from_networkx_graph(network, Options(), log), Options(), log, str(network.name))
    )


def to_networkx(graph: Graph) -> Any:
    """A ``Graph`` or ``DiGraph``, with the node attributes of a saved file."""
    from gcn_core.files import graph_files

    return graph_files.to_networkx(graph)


def from_pyg(data: Any) -> Graph:
    """From a PyG ``Data``. It is directed unless every edge is there both ways."""
    from gcn_core.graphs.pyg import from_data

    return from_data(data)


def to_pyg(graph: Graph) -> Any:
    """A PyG ``Data``, with ``x``, ``y``, ``edge_weight`` and the masks where the graph has them."""
    from gcn_core.graphs.pyg import to_data

    return to_data(graph)
