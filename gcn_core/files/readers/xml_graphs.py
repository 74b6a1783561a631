"""Read GraphML and GEXF.

NetworkX drops nested graphs and the defaults of keys for all elements, and refuses mixed graphs and much of
GEXF 1.3, so the elements are walked here. In a path, {*} matches any namespace.
"""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gcn_core.errors import ExplorerError
from gcn_core.files.nesting import check_xml_nesting
from gcn_core.files.readers.notices import notice_first_graph, notice_left_out
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.records import (
    Edge,
    attribute_bytes,
    check_size_of_defaults,
    edge_ends,
    graph_from_records,
)
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _

Attributes = dict[str, str]

_KINDS = ("graph", "node", "edge")


def read_graphml(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the first graph of a GraphML file, with the graphs that are nested in it."""
    root, graph = _parse_first_graph(text, log)
    if graph.find(".//{*}hyperedge") is not None:
        raise ExplorerError(_("This file has hyperedges. An edge here joins two nodes."))
    keys = root.findall("{*}key")
    name_of = _attribute_names(keys, "attr.name")
    yed_ids = {key.get("id") for key in keys if "yfiles.type" in key.attrib}
    string_ids = {key.get("id") for key in keys if key.get("attr.type", "string") == "string"}
    keys_by_kind = {kind: [key for key in keys if key.get("for", "all") in (kind, "all")] for kind in _KINDS}
    defaults = _defaults(graph, keys_by_kind, "attr.name", len(text))

    def attributes(element: Element, kind: str) -> Attributes:
        record = dict(defaults[kind])
        for data in element.iterfind("{*}data"):
            key_id = data.get("key", "")
            if key_id in yed_ids or len(data) > 0:
                record = _yed_attributes(data) | record
            elif data.text or kind == "node":
                value = data.text or ""
                record[name_of.get(key_id) or key_id] = value if key_id in string_ids else value.strip()
        return record

    edges = [_edge(edge, attributes(edge, "edge"), is_arrow) for edge, is_arrow in _graphml_edges(graph)]
    nodes = [
        (node.attrib["id"], attributes(node, "node")) for node in _nodes_without_groups(graph, edges, log)
    ]
    own_version = attributes(graph, "graph").get(OWN_FORMAT_KEY)
    return graph_from_records(nodes, edges, graph.get("edgedefault") == "directed", options, log, own_version)


def _graphml_edges(graph: Element, inherited_default: str = "") -> Iterator[tuple[Element, bool]]:
    """Yield each edge of a graph and of the graphs inside it, and whether it is an arrow."""
    default = graph.get("edgedefault", inherited_default)
    for edge in graph.iterfind("{*}edge"):
        yield edge, edge.get("directed", default).lower() in ("directed", "true", "1")
    for inner_graph in graph.iterfind("*/{*}graph"):
        yield from _graphml_edges(inner_graph, default)


def _yed_attributes(data: Element) -> Attributes:
    """Return the label and the centre of what yEd draws. The rest says nothing about the graph."""
    attributes = {}
    for label in [*data.iterfind(".//{*}NodeLabel"), *data.iterfind(".//{*}EdgeLabel")]:
        text = (label.text or "").strip()
        if text:
            attributes["label"] = text
            break
    box = data.find(".//{*}Geometry")
    if box is not None:
        for axis, size in (("x", "width"), ("y", "height")):
            centre = float(box.get(axis, 0)) + float(box.get(size, 0)) / 2
            attributes[f"position:{axis}"] = str(centre)
    return attributes


def read_gexf(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the first graph of a GEXF file, with the nodes that are nested in others."""
    _root, graph = _parse_first_graph(text, log)
    if graph.get("mode") == "dynamic":
        log.add(_("This graph changes over time. All its nodes and edges were read, with their last values."))
    keys_by_kind = {
        kind: graph.findall(f"{{*}}attributes[@class='{kind}']/{{*}}attribute") for kind in _KINDS
    }
    name_of = {kind: _attribute_names(keys, "title") for kind, keys in keys_by_kind.items()}
    defaults = _defaults(graph, keys_by_kind, "title", len(text))

    def attributes(element: Element, kind: str) -> Attributes:
        record = defaults[kind] | {
            name: value for name, value in element.items() if name in ("label", "weight")
        }
        for value in element.iterfind("{*}attvalues/{*}attvalue"):
            key_id = value.get("for", value.get("id", ""))
            record[name_of[kind].get(key_id, key_id)] = value.get("value", "")
        position = element.find("{*}position")
        if position is not None:
            record["position:x"] = position.get("x", "0")
            record["position:y"] = str(-float(position.get("y", 0)))  # In Gephi, y points upwards.
        return record

    default_type = graph.get("defaultedgetype")
    edges = [
        _edge(edge, attributes(edge, "edge"), edge.get("type", default_type) == "directed")
        for edge in graph.iterfind(".//{*}edge")
    ]
    nodes = [
        (node.attrib["id"], attributes(node, "node")) for node in _nodes_without_groups(graph, edges, log)
    ]
    return graph_from_records(nodes, edges, default_type == "directed", options, log)


def _parse_first_graph(text: str, log: ReadLog) -> tuple[Element, Element]:
    """Return the document's root and its first <graph> element."""
    check_size(text.count("<node "), text.count("<edge "))
    text = text.lstrip()
    check_xml_nesting(text)
    root = ElementTree.fromstring(text)
    graphs = root.findall("{*}graph")
    if not graphs:
        raise ExplorerError(_("This file holds no <graph> element."))
    notice_first_graph(len(graphs), log)
    return root, graphs[0]


def _attribute_names(keys: list[Element], name_field: str) -> dict[str, str]:
    """Return the name of each declared attribute by its id."""
    return {key.get("id", ""): key.get(name_field, key.get("id", "")) for key in keys}


def _defaults(
    graph: Element, keys_by_kind: dict[str, list[Element]], name_field: str, file_length: int
) -> dict[str, Attributes]:
    """Return the default attributes of each kind of element, unless they are too large to give to all."""
    defaults = {}
    n_bytes = 0
    for kind, keys in keys_by_kind.items():
        name_of = _attribute_names(keys, name_field)
        values = {name_of[key.get("id", "")]: key.findtext("{*}default") for key in keys}
        defaults[kind] = {name: value for name, value in values.items() if value}
        if defaults[kind]:
            n_bytes += len(graph.findall(f".//{{*}}{kind}")) * attribute_bytes(defaults[kind])
    check_size_of_defaults(n_bytes, file_length)
    return defaults


def _nodes_without_groups(graph: Element, edges: list[Edge], log: ReadLog) -> list[Element]:
    """Return the nodes at every depth. One that holds others is only a group, unless an edge ends at it."""
    nodes = graph.findall(".//{*}node")
    connected = set(edge_ends(edges))
    unconnected = [node for node in nodes if node.attrib["id"] not in connected]
    groups = {node: node.attrib["id"] for node in unconnected if node.find("*/{*}node") is not None}
    notice_left_out(list(groups.values()), log, _("A group is no node, but the nodes inside it were read."))
    return [node for node in nodes if node not in groups]


def _edge(element: Element, attributes: Attributes, is_arrow: bool) -> Edge:
    return Edge(element.attrib["source"], element.attrib["target"], attributes, is_arrow)
