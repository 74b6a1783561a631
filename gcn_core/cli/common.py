"""What the subcommands share: notices, and opening the graph that the arguments name."""

import sys
from argparse import Namespace
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from gcn_core.files.readers.options import Options
from gcn_core.graphs.datasets import DATASETS, downloads, missing_download
from gcn_core.graphs.graph import Graph

#: A subcommand returns its result twice: for ``--json``, and as text.
Output = tuple[dict[str, Any], str]


def print_notice(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def open_graph(arguments: Namespace, needs_weights: bool = True) -> tuple[Graph, list[str], dict[str, Any]]:
    """The graph, the notices about reading it, and the choices that it was read with."""
    options = Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})
    if arguments.graph in DATASETS:
        if source := missing_download(arguments.graph):
            fetch_dataset(source)
        return options.load_built_in(arguments.graph, arguments.nodes), [], {}

    from gcn_core.files.readers.dispatch import read_path

    reading = read_path(arguments.graph, arguments.nodes, options)
    if needs_weights:
        reading.check_weights()
    for notice in reading.notices:
        print_notice(notice)
    understood = {key: value for key, value in asdict(reading.resolved_options).items() if value is not None}
    return reading.graph, list(reading.notices), understood | {"signed": bool(reading.weight_problem)}


def fetch_dataset(name: str) -> Path:
    announced = set()

    def progress(filename: str, done: int, total: int) -> None:
        if filename not in announced:
            announced.add(filename)
            print_notice(f"Downloading {filename}" + (f" ({total / 1000:,.0f} kB)" if total else ""))

    return downloads.fetch(name, progress)
