"""Read a NetworkX graph, whose attributes may be any Python objects, and GML, which NetworkX parses."""

import re
from typing import Any

from gcn_core.files.nesting import check_gml_nesting
from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.records import Edge, Record, graph_from_records
from gcn_core.graphs.graph import check_size

#: The attributes of a whole graph that are used, or that only say how it was stored.
_KNOWN_GRAPH_KEYS = {"name", "node_default", "edge_default", "mode", OWN_FORMAT_KEY}
_MULTIGRAPH_FLAG = re.compile(r"\bmultigraph\s+[01]")
_GRAPH_OPENING = re.compile(r'^([^"#]*?\bgraph\s*\[)', re.MULTILINE)
_STRING_OR_EXPONENT = re.compile(
    r"""
      (?P<string> "[^"]*" )      # Strings are matched only so that they are passed over.
    | (?<=\s) (?P<integer> [-+]?\d+ ) (?P<exponent> [eE][-+]?\d+ )
    """,
    re.VERBOSE,
)


def read_networkx_graph(graph: Any, options: Options, log: ReadLog, *, is_from_file: bool) -> ParsedGraph:
    """Read a NetworkX graph of any class, with the default attributes that it may have from GraphML.

    In a file, the nodes' keys are often mere numbers, and their names are in an attribute. Otherwise the keys
    are the names.
    """
    node_default = graph.graph.get("node_default", {})
    edge_default = graph.graph.get("edge_default", {})
    nodes = [(node, _node_record(node_default | data, is_from_file)) for node, data in graph.nodes(data=True)]
    edges = [Edge(source, target, _plain(edge_default | data)) for source, target, data in graph.edges.data()]
    own_version = graph.graph.get(OWN_FORMAT_KEY)
    if not is_from_file:
        notice_left_out([str(key) for key in graph.graph if key not in _KNOWN_GRAPH_KEYS], log)
    return graph_from_records(
        nodes, edges, graph.is_directed(), options, log, own_version, keys_are_names=not is_from_file
    )


def _plain(data: dict[Any, Any]) -> dict[str, Any]:
    """Return attributes with lists and Python's numbers in the place of arrays and tensors."""
    return {str(key): value.tolist() if hasattr(value, "tolist") else value for key, value in data.items()}


def _node_record(data: dict[Any, Any], is_from_file: bool) -> Record:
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
    elif not is_from_file and isinstance(record.get("y"), int) and isinstance(record.get("x"), int | float):
        record["x"] = [record["x"]]  # These are PyG's feature and class, and no coordinates.
    return record


def read_gml(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read GML.

    Every file is read as a multigraph, because files repeat edges without saying so. Nodes go by their ids,
    because many files have no labels.
    """
    import networkx as nx

    n_nodes = len(re.findall(r"\bnode\s*\[", text))
    n_edges = len(re.findall(r"\bedge\s*\[", text))
    check_size(n_nodes, n_edges)
    check_gml_nesting(text)
    text = _MULTIGRAPH_FLAG.sub("", text)
    text = _GRAPH_OPENING.sub(r"\1 multigraph 1 ", text, count=1)
    # NetworkX would read 1e-05 as 1, followed by a key "e", so it becomes 1.0e-05.
    text = _STRING_OR_EXPONENT.sub(lambda match: match["string"] or f"{match[2]}.0{match[3]}", text)
    return read_networkx_graph(nx.parse_gml(text, label=None), options, log, is_from_file=True)
