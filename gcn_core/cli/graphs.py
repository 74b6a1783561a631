"""The subcommands that describe or fetch a graph."""

import json
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from gcn_core.cli.common import Output, fetch_dataset, open_graph
from gcn_core.errors import ExplorerError
from gcn_core.maths.operators import build_operator

#: A printed matrix is dense, so its size is limited.
_MAX_PRINTED_NODES = 5000


def info(arguments: Namespace) -> Output:
    """Say what a graph holds, and how its file was understood."""
    opened = open_graph(arguments, needs_weights=False)
    graph = opened.graph
    facts = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "self_loops": graph.n_self_loops,
        "directed": graph.directed,
        "weighted": graph.weighted or opened.has_unusable_weights,
        "features": 0 if graph.features is None else graph.features.shape[1],
        "classes": len(graph.classes),
    }
    lines = []
    for key, value in (facts | opened.resolved_options).items():
        heading = key.replace("_", " ")
        lines.append(f"{heading:<13}{value}")
    data = facts | {"notices": opened.notices, "understood": opened.resolved_options}
    return Output(data, "\n".join(lines))


def matrix(arguments: Namespace) -> Iterator[str]:
    """Give the propagation matrix Â as JSON, CSV or LaTeX. It may be large, so it comes row by row."""
    from gcn_core.files.tables import formatted_rows, sparse_matrix_csv, sparse_matrix_latex

    graph = open_graph(arguments).graph
    if graph.n_nodes > _MAX_PRINTED_NODES:
        raise ExplorerError(
            f"This graph has {graph.n_nodes:,} nodes; a matrix is printed for up to {_MAX_PRINTED_NODES:,}."
        )
    a_hat = build_operator(graph, arguments.norm, self_loops=arguments.self_loops).matrix
    if arguments.json:
        return _matrix_json(graph.ids, formatted_rows(a_hat, partial(json.dumps, allow_nan=False)))
    if arguments.format == "latex":
        return chain(sparse_matrix_latex(a_hat), ["\n"])
    return sparse_matrix_csv(a_hat, graph.ids)


def _matrix_json(names: Sequence[str], rows: Iterable[list[str]]) -> Iterator[str]:
    yield f'{{"nodes": {json.dumps(names, ensure_ascii=False)}, "matrix": ['
    separator = ""
    for cells in rows:
        yield f"{separator}[{', '.join(cells)}]"
        separator = ", "
    yield "]}\n"


def download(arguments: Namespace) -> Output:
    """Download a data set unless it is already there, and give its folder."""
    folder = str(fetch_dataset(arguments.name))
    return Output({"folder": folder}, folder)
