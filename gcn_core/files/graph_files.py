"""Save a graph so that reading it back gives the same graph."""

import io
import json
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from gcn_core.files.readers.options import OWN_EDGE_HEADER, OWN_FORMAT_KEY, OWN_FORMAT_VERSION
from gcn_core.files.tables import csv_text, encode_csv
from gcn_core.graphs.graph import Array, Graph, colour_numbers
from gcn_core.graphs.node_data import ROLE_NAMES, class_names, with_saved_classes
from gcn_core.text.translation import N_

#: Wider features without names are saved in one column, as "column:value" for each value that is not 0.
_MAX_SEPARATE_FEATURES = 32


def node_columns(graph: Graph, positions: Array | None = None) -> dict[str, list[Any]]:
    """Return all that is saved of the nodes, as columns with one value for each node.

    The prefix of a column's name says what the column is, so that nothing has to be guessed on reading.

    Parameters
    ----------
    graph
        The graph to save.
    positions
        The place of each node in the drawing, of shape (n, 2), or None to save no places.
    """
    columns: dict[str, list[Any]] = {}
    if graph.labels is not None:
        columns["class"] = class_names(graph)
        colours_read_back = colour_numbers(with_saved_classes(graph))
        if colours_read_back != tuple(range(len(colours_read_back))):
            # Saved colours count from 1. The label -1 picks the last entry, so an unlabelled node gets 0.
            colours = np.array([*colour_numbers(graph), -1]) + 1
            columns["class:colour"] = colours[graph.labels].tolist()
    if graph.split is not None:
        columns["split"] = [ROLE_NAMES[role] for role in graph.split]
    if positions is not None:
        columns["position:x"], columns["position:y"] = positions.T.tolist()
    for name, values in graph.attributes.items():
        columns[f"attribute:{name}"] = list(values)
    if graph.features is not None:
        columns |= _feature_columns(graph.features, graph.feature_names)
    return columns


def _feature_columns(features: sp.csr_array, feature_names: tuple[str, ...]) -> dict[str, list[Any]]:
    width = features.shape[1]
    if width > _MAX_SEPARATE_FEATURES and not feature_names:
        stored = zip(features.indices.tolist(), features.data.tolist(), strict=True)
        entries = [f"{column}:{value!r}" for column, value in stored]
        cells = [" ".join(entries[start:end]) or "0:0" for start, end in pairwise(features.indptr)]
        return {f"features:{width}": cells}
    names = feature_names or [f"#{i + 1}" for i in range(width)]
    columns = features.T.toarray().tolist()
    return {f"feature:{name}": values for name, values in zip(names, columns, strict=True)}


def _named_edges(graph: Graph) -> list[tuple[str, str, float]]:
    senders, receivers, weights = (part.tolist() for part in graph.edge_list())
    edges = zip(senders, receivers, weights, strict=True)
    return [(graph.ids[sender], graph.ids[receiver], weight) for sender, receiver, weight in edges]


def node_link_document(graph: Graph, positions: Array | None = None) -> dict[str, Any]:
    """Return the graph in the node-link format that NetworkX and D3 read."""
    columns = {"id": list(graph.ids)} | node_columns(graph, positions)
    nodes = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    named_edges = _named_edges(graph)
    if graph.weighted:
        edges = [{"source": source, "target": target, "weight": w} for source, target, w in named_edges]
    else:
        edges = [{"source": source, "target": target} for source, target, _weight in named_edges]
    return {
        "directed": graph.directed,
        "multigraph": False,
        "graph": {OWN_FORMAT_KEY: OWN_FORMAT_VERSION, "name": graph.name},
        "nodes": nodes,
        "edges": edges,
    }


def to_networkx(graph: Graph, positions: Array | None = None) -> Any:
    """Return a NetworkX graph whose nodes have the attributes of a saved file."""
    import networkx as nx

    return nx.node_link_graph(node_link_document(graph, positions), edges="edges")


def write_json(graph: Graph, positions: Array | None = None) -> bytes:
    """Return the whole graph as node-link JSON, in UTF-8."""
    return json.dumps(node_link_document(graph, positions), ensure_ascii=False).encode()


def write_graphml(graph: Graph, positions: Array | None = None) -> bytes:
    """Return the whole graph as GraphML, in UTF-8."""
    import networkx as nx

    buffer = io.BytesIO()
    nx.write_graphml_xml(to_networkx(graph, positions), buffer)
    return buffer.getvalue()


def write_edge_table(graph: Graph, positions: Array | None = None) -> bytes:
    """Return the edges as CSV, with Gephi's column names.

    ``positions`` is unused, and is there because all writers are called alike.
    """
    edge_type = "Directed" if graph.directed else "Undirected"
    rows = [(edge_type, *edge) for edge in _named_edges(graph)]
    return encode_csv(csv_text([OWN_EDGE_HEADER, *rows]))


def write_node_table(graph: Graph, positions: Array | None = None) -> bytes:
    """Return the nodes as CSV, to be read beside the edge table."""
    columns = {"Id": list(graph.ids)} | node_columns(graph, positions)
    rows = zip(*columns.values(), strict=True)
    return encode_csv(csv_text([list(columns), *rows]))


class Writer(NamedTuple):
    """A format in which a graph can be saved: its title in the app, and the function that writes it."""

    title: str
    write: Callable[..., bytes]


#: The writers, by the end of the file's name.
WRITERS = {
    ".graphml": Writer("GraphML", write_graphml),
    ".json": Writer("JSON", write_json),
    "-edges.csv": Writer(N_("Edge table (CSV)"), write_edge_table),
    "-nodes.csv": Writer(N_("Node table (CSV)"), write_node_table),
}
