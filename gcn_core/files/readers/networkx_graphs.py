"""Read a NetworkX graph, whose attributes may be any Python objects."""

from typing import Any

from gcn_core.files.readers.indexed_arrays import notice_left_out
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.records import Record, graph_from_records

#: The attributes of a whole graph that are used, or that only say how it was stored.
_KNOWN_GRAPH_KEYS = {"name", "node_default", "edge_default", "mode", OWN_FORMAT_KEY}


def read_networkx_graph(graph: Any, options: Options, log: ReadLog, *, is_from_file: bool) -> ParsedGraph:
    """Read a NetworkX graph of any class, with the default attributes that it may have from GraphML.

    In a file, the nodes' keys are often mere numbers, and their names are in an attribute. Otherwise the keys
    are the names.
    """
    node_default = graph.graph.get("node_default", {})
    edge_default = graph.graph.get("edge_default", {})
    nodes = [(node, _node_record(node_default | data)) for node, data in graph.nodes(data=True)]
    edges = [(source, target, _plain(edge_default | data)) for source, target, data in graph.edges(data=True)]
    own_version = graph.graph.get(OWN_FORMAT_KEY)
    if not is_from_file:
        notice_left_out([str(key) for key in graph.graph if key not in _KNOWN_GRAPH_KEYS], log)
    return graph_from_records(
        nodes, edges, graph.is_directed(), options, log, own_version, keys_are_names=not is_from_file
    )


def _plain(data: dict[Any, Any]) -> dict[str, Any]:
    """Return attributes with lists and Python's numbers in the place of arrays and tensors."""
    return {str(key): value.tolist() if hasattr(value, "tolist") else value for key, value in data.items()}


def _node_record(data: dict[Any, Any]) -> Record:
    """Return a node's attributes with its place among them. GEXF and GML keep that in a nested record."""
    record = _plain(data)
    viz = record.get("viz")
    graphics = record.get("graphics")
    if isinstance(viz, dict) and "position" in viz:
        del record["viz"]
        record |= {"position:x": viz["position"]["x"], "position:y": -viz["position"]["y"]}
    elif isinstance(graphics, dict) and {"x", "y"} <= graphics.keys():
        del record["graphics"]
        record |= {"position:x": graphics["x"], "position:y": graphics["y"]}
    elif isinstance(record.get("y"), int) and isinstance(record.get("x"), float):
        record["x"] = [record["x"]]  # These are PyG's feature and class, and no coordinates.
    return record
