"""The subcommands that describe or fetch a graph."""

from argparse import Namespace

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


def matrix(arguments: Namespace) -> Output:
    """Give the propagation matrix Â as JSON, CSV or LaTeX."""
    from gcn_core.files.tables import Table

    graph = open_graph(arguments).graph
    if graph.n_nodes > _MAX_PRINTED_NODES:
        raise ExplorerError(
            f"This graph has {graph.n_nodes:,} nodes; a matrix is printed for up to {_MAX_PRINTED_NODES:,}."
        )
    values = build_operator(graph, arguments.norm, self_loops=arguments.self_loops).matrix.toarray()
    # The matrix may be large, so only the form that will be printed is built.
    if arguments.json:
        return Output({"nodes": graph.ids, "matrix": values.tolist()}, text="")
    table = Table.from_matrix(values, graph.ids)
    text = table.latex() if arguments.format == "latex" else table.csv()
    return Output({}, text)


def download(arguments: Namespace) -> Output:
    """Download a data set unless it is already there, and give its folder."""
    folder = str(fetch_dataset(arguments.name))
    return Output({"folder": folder}, folder)
