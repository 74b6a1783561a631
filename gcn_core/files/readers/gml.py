"""NetworkX's graphs, and GML, which it reads once what it refuses in real files is mended."""

import re
from typing import Any

import networkx as nx

from gcn_core.files.nesting import check_gml_nesting
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, graph_from_records
from gcn_core.graphs.graph import check_size


def from_networkx_graph(graph: Any, options: Options, log: ReadLog) -> ParsedGraph:
    node_default, edge_default = (graph.graph.get(key, {}) for key in ("node_default", "edge_default"))
    nodes = [(node, node_default | _with_position(data)) for node, data in graph.nodes(data=True)]
    edges = [(source, target, edge_default | data) for source, target, data in graph.edges(data=True)]
    return graph_from_records(
        nodes, edges, graph.is_directed(), options, log, graph.graph.get(OWN_FORMAT_KEY)
    )


def read_gml(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """As a multigraph, since files repeat edges without saying so, and by id, since many have no labels."""
    check_size(len(re.findall(r"\bnode\s*\[", text)), len(re.findall(r"\bedge\s*\[", text)))
    check_gml_nesting(text)
    text = re.sub(r"\bmultigraph\s+[01]", "", text)
    text = re.sub(r"(?m)^([^\"#]*?\bgraph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    # NetworkX would read the weight 1e-05 as 1, followed by a key "e".
    text = re.sub(r'("[^"]*")|(?<=\s)([-+]?\d+)([eE][-+]?\d+)', lambda m: m[1] or f"{m[2]}.0{m[3]}", text)
    return from_networkx_graph(nx.parse_gml(text, label=None), options, log)


def _with_position(data: dict[str, Any]) -> dict[str, Any]:
    """GEXF and GML keep a node's place in a nested record."""
    viz = data.get("viz")
    if isinstance(viz, dict) and "position" in viz:
        return data | {"position:x": viz["position"]["x"], "position:y": -viz["position"]["y"]}
    if isinstance(graphics := data.get("graphics"), dict) and {"x", "y"} <= graphics.keys():
        return data | {"position:x": graphics["x"], "position:y": graphics["y"]}
    return data
