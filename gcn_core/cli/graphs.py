"""The subcommands that describe or fetch a graph."""

from argparse import Namespace

from gcn_core.cli.common import Output, fetch_dataset, open_graph
from gcn_core.errors import ExplorerError
from gcn_core.maths.operators import build_operator

#: A printed matrix is dense.
_MAX_PRINTED_NODES = 5000


def info(arguments: Namespace) -> Output:
    graph, notices, understood = open_graph(arguments, needs_weights=False)
    data = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "self_loops": graph.n_self_loops,
        "directed": graph.directed,
        "weighted": graph.weighted or understood.pop("signed", False),
        "features": 0 if graph.features is None else graph.features.shape[1],
        "classes": len(graph.classes),
    }
    understood.pop("signed", None)
    text = "\n".join(f"{key.replace('_', ' '):<13}{value}" for key, value in (data | understood).items())
    return data | {"notices": notices, "understood": understood}, text


def matrix(arguments: Namespace) -> Output:
    from gcn_core.files.tables import Table

    graph = open_graph(arguments)[0]
    if graph.n_nodes > _MAX_PRINTED_NODES:
        raise ExplorerError(
            f"This graph has {graph.n_nodes:,} nodes; a matrix is printed for up to {_MAX_PRINTED_NODES:,}."
        )
    values = build_operator(graph, arguments.norm, self_loops=arguments.self_loops).matrix.toarray()
    if arguments.json:
        return {"nodes": graph.ids, "matrix": values.tolist()}, ""
    table = Table.from_matrix(values, graph.ids)
    return {}, table.latex() if arguments.format == "latex" else table.csv()


def download(arguments: Namespace) -> Output:
    folder = str(fetch_dataset(arguments.name))
    return {"folder": folder}, folder
