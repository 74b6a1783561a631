"""Save a graph so that reading it back gives the same graph."""

import io
import json
from itertools import pairwise
from typing import Any

import numpy as np

from gcn_core.files.readers.options import OWN_EDGE_HEADER, OWN_FORMAT_KEY, OWN_FORMAT_VERSION
from gcn_core.files.tables import csv_text
from gcn_core.graphs.graph import Array, Graph, colour_numbers
from gcn_core.graphs.node_data import ROLE_NAMES, class_names, with_saved_classes
from gcn_core.text.translation import N_

#: Wider features without names are saved in one column, as "column:value" for each value that is not 0.
_WIDEST_AS_COLUMNS = 32


def node_columns(graph: Graph, positions: Array | None = None) -> dict[str, list[Any]]:
    """Prefixes say what each column is, so that nothing has to be guessed on reading."""
    columns: dict[str, list[Any]] = {}
    if graph.labels is not None:
        columns["class"] = class_names(graph)
        if (read_back := colour_numbers(with_saved_classes(graph))) != tuple(range(len(read_back))):
            columns["class:colour"] = (np.array([*colour_numbers(graph), -1])[graph.labels] + 1).tolist()
    if graph.split is not None:
        columns["split"] = [ROLE_NAMES[role] for role in graph.split]
    if positions is not None:
        columns["position:x"], columns["position:y"] = positions.T.tolist()
    columns |= {f"attribute:{name}": list(values) for name, values in graph.attributes.items()}
    if (features := graph.features) is not None:
        width = features.shape[1]
        if width > _WIDEST_AS_COLUMNS and not graph.feature_names:
            cells = [
                f"{c}:{v!r}" for c, v in zip(features.indices.tolist(), features.data.tolist(), strict=True)
            ]
            columns[f"features:{width}"] = [
                " ".join(cells[a:b]) or "0:0" for a, b in pairwise(features.indptr)
            ]
        else:
            names = graph.feature_names or [f"#{i + 1}" for i in range(width)]
            columns |= {f"feature:{n}": v for n, v in zip(names, features.T.toarray().tolist(), strict=True)}
    return columns


def _edges(graph: Graph) -> list[tuple[str, str, float]]:
    senders, receivers, weights = (part.tolist() for part in graph.edge_list())
    return [(graph.ids[s], graph.ids[r], w) for s, r, w in zip(senders, receivers, weights, strict=True)]


def node_link_document(graph: Graph, positions: Array | None = None) -> dict[str, Any]:
    """Node-link, as NetworkX and D3 read it."""
    columns = {"id": list(graph.ids)} | node_columns(graph, positions)
    return {
        "directed": graph.directed,
        "multigraph": False,
        "graph": {OWN_FORMAT_KEY: OWN_FORMAT_VERSION, "name": graph.name},
        "nodes": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
        "edges": [
            {"source": s, "target": t} | ({"weight": w} if graph.weighted else {})
            for s, t, w in _edges(graph)
        ],
    }


def to_networkx(graph: Graph, positions: Array | None = None) -> Any:
    import networkx as nx

    return nx.node_link_graph(node_link_document(graph, positions), edges="edges")


def write_json(graph: Graph, positions: Array | None = None) -> bytes:
    return json.dumps(node_link_document(graph, positions), ensure_ascii=False).encode()


def write_graphml(graph: Graph, positions: Array | None = None) -> bytes:
    import networkx as nx

    buffer = io.BytesIO()
    nx.write_graphml_xml(to_networkx(graph, positions), buffer)
    return buffer.getvalue()


def write_edge_table(graph: Graph, positions: Array | None = None) -> bytes:
    """With Gephi's column names. The byte-order mark makes Excel read it as UTF-8."""
    kind = "Directed" if graph.directed else "Undirected"
    rows = [OWN_EDGE_HEADER, *((kind, *edge) for edge in _edges(graph))]
    return csv_text(rows).encode("utf-8-sig")


def write_node_table(graph: Graph, positions: Array | None = None) -> bytes:
    columns = {"Id": list(graph.ids)} | node_columns(graph, positions)
    return csv_text([list(columns), *zip(*columns.values(), strict=True)]).encode("utf-8-sig")


#: The end of the file's name → the format's title, and its writer.
WRITERS = {
    ".graphml": ("GraphML", write_graphml),
    ".json": ("JSON", write_json),
    "-edges.csv": (N_("Edge table (CSV)"), write_edge_table),
    "-nodes.csv": (N_("Node table (CSV)"), write_node_table),
}
