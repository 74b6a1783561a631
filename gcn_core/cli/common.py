"""What the subcommands share: their result, and opening the graph that the arguments name."""

from argparse import Namespace
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

from gcn_core.files.readers.options import Options
from gcn_core.graphs.datasets import DATASETS, downloads, missing_download
from gcn_core.graphs.graph import Graph
from gcn_core.runtime.console_progress import console_progress, print_notice


class Output(NamedTuple):
    """A subcommand's result, as data for ``--json`` and as text. Only one of them is printed."""

    data: dict[str, Any]
    text: str


class OpenedGraph(NamedTuple):
    """A graph that the arguments name, and how its file was read."""

    graph: Graph
    notices: list[str]
    #: These are the reading options that were used, whether they were given or guessed.
    resolved_options: dict[str, Any]
    #: This is true if the file has weights, such as negative ones, that the graph could not take.
    has_unusable_weights: bool = False


def open_graph(arguments: Namespace, needs_weights: bool = True) -> OpenedGraph:
    """Load the built-in graph or the file that the arguments name, and print the reader's notices.

    A file whose weights cannot be used is refused, unless ``needs_weights`` is false.
    """
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    if arguments.graph in DATASETS:
        source = missing_download(arguments.graph)
        if source:
            fetch_dataset(source)
        with console_progress(f"Loading {arguments.graph}"):
            graph = options.load_built_in(arguments.graph, arguments.nodes)
        return OpenedGraph(graph, notices=[], resolved_options={})

    from gcn_core.files.readers.dispatch import read_path

    with console_progress(f"Reading {Path(arguments.graph).name}", in_logs=True):
        result = read_path(arguments.graph, arguments.nodes, options)
    if needs_weights:
        result.check_weights()
    for notice in result.notices:
        print_notice(notice)
    resolved = {key: value for key, value in asdict(result.resolved_options).items() if value is not None}
    return OpenedGraph(result.graph, list(result.notices), resolved, bool(result.weight_problem))


def fetch_dataset(name: str) -> Path:
    """Return the folder of a data set's files, and print the name of each that has to be downloaded."""
    announced = set()

    def announce(filename: str, done: int, total: int) -> None:
        if filename in announced:
            return
        announced.add(filename)
        size = f" ({total / 1000:,.0f} kB)" if total else ""
        print_notice(f"Downloading {filename}{size}")

    with console_progress(f"Fetching {name}", in_logs=True):
        return downloads.fetch(name, progress=announce)
