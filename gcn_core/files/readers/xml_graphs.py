"""Read GraphML and GEXF.

NetworkX drops nested graphs and the defaults of keys for all elements, and refuses mixed graphs and much of
GEXF 1.3, so the elements are walked here. In a path, {*} matches any namespace.
"""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.nesting import check_xml_nesting
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, quote_names
from gcn_core.files.readers.records import (
    EdgeRecord,
    attribute_bytes,
    check_size_of_defaults,
    edge_ends,
    graph_from_records,
    notice_first_graph,
)
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _, ngettext

Attributes = dict[str, str]


def read_graphml(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the first graph of a GraphML file, with the graphs that are nested in it."""
    root, graph = _parse_first_graph(text, log)
    if graph.find(".//{*}hyperedge") is not None:
        raise ExplorerError(_("This file has hyperedges. An edge here joins two nodes."))
    keys = _GraphmlKeys(root)
    _check_defaults(graph, keys.defaults, len(text))

    is_arrow = dict(_graphml_edges(graph, inherited_default=""))
    edges = [_edge_record(edge, keys.attributes(edge, "edge")) for edge in is_arrow]
    node_elements = _nodes_without_groups(graph, "{*}graph", edges, log)
    nodes = [(_node_id(node), keys.attributes(node, "node")) for node in node_elements]
    directed = np.array(list(is_arrow.values())) if edges else graph.get("edgedefault") == "directed"
    own_version = keys.attributes(graph, "graph").get(OWN_FORMAT_KEY)
    return graph_from_records(nodes, edges, directed, options, log, own_version)


class _GraphmlKeys:
    """The attributes that a GraphML file declares in its <key> elements."""

    def __init__(self, root: Element) -> None:
        keys = root.findall("{*}key")
        self._name_of = {key.get("id"): key.get("attr.name", key.get("id", "")) for key in keys}
        self._yed_ids = {key.get("id") for key in keys if "yfiles.type" in key.attrib}
        self._string_ids = {key.get("id") for key in keys if key.get("attr.type", "string") == "string"}
        self.defaults: dict[str, Attributes] = {"graph": {}, "node": {}, "edge": {}}
        for key in keys:
            default = key.findtext("{*}default")
            for kind, defaults in self.defaults.items():
                if default and key.get("for", "all") in (kind, "all"):
                    defaults[self._name_of[key.get("id")]] = default

    def attributes(self, element: Element, kind: str) -> Attributes:
        """Return the attributes of a "graph", a "node" or an "edge", including the defaults."""
        attributes = dict(self.defaults[kind])
        for data in element.iterfind("{*}data"):
            key_id = data.get("key")
            if key_id in self._yed_ids or len(data) > 0:
                attributes = _yed_attributes(data) | attributes
            elif data.text or kind == "node":
                name = self._name_of.get(key_id) or str(key_id)
                value = data.text or ""
                attributes[name] = value if key_id in self._string_ids else value.strip()
        return attributes


def _graphml_edges(graph: Element, inherited_default: str) -> Iterator[tuple[Element, bool]]:
    """Yield each edge of a graph and of the graphs inside it, and whether it is an arrow."""
    default = graph.get("edgedefault", inherited_default)
    for edge in graph.iterfind("{*}edge"):
        stated = edge.get("directed")
        if stated is None:
            yield edge, default == "directed"
        else:
            yield edge, stated.lower() in ("true", "1")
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
    node_keys = _GexfKeys(graph, "node")
    edge_keys = _GexfKeys(graph, "edge")
    _check_defaults(graph, {"node": node_keys.defaults, "edge": edge_keys.defaults}, len(text))
    if graph.get("mode") == "dynamic":
        log.notices.append(
            _("This graph changes over time. All its nodes and edges were read, with their last values.")
        )

    edge_elements = graph.findall(".//{*}edge")
    edges = [_edge_record(edge, edge_keys.attributes(edge)) for edge in edge_elements]
    node_elements = _nodes_without_groups(graph, "{*}nodes", edges, log)
    nodes = [(_node_id(node), node_keys.attributes(node)) for node in node_elements]
    default_type = graph.get("defaultedgetype", "undirected")
    is_arrow = [edge.get("type", default_type) == "directed" for edge in edge_elements]
    directed = np.array(is_arrow) if edges else default_type == "directed"
    return graph_from_records(nodes, edges, directed, options, log)


class _GexfKeys:
    """The attributes that a GEXF file declares for its nodes, or those for its edges."""

    def __init__(self, graph: Element, kind: str) -> None:
        keys = graph.findall(f"{{*}}attributes[@class='{kind}']/{{*}}attribute")
        self._name_of = {key.get("id"): key.get("title", key.get("id", "")) for key in keys}
        self.defaults: Attributes = {}
        for key in keys:
            default = key.findtext("{*}default")
            if default:
                self.defaults[self._name_of[key.get("id")]] = default

    def attributes(self, element: Element) -> Attributes:
        """Return the attributes of a node or an edge, including the defaults."""
        attributes = dict(self.defaults)
        for name in ("label", "weight"):
            if name in element.attrib:
                attributes[name] = element.attrib[name]
        for value in element.iterfind("{*}attvalues/{*}attvalue"):
            key_id = value.get("for", value.get("id", ""))
            attributes[self._name_of.get(key_id, key_id)] = value.get("value", "")
        position = element.find("{*}position")
        if position is not None:
            attributes["position:x"] = position.get("x", "0")
            attributes["position:y"] = str(-float(position.get("y", 0)))  # In Gephi, y points upwards.
        return attributes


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


def _check_defaults(graph: Element, defaults: dict[str, Attributes], file_length: int) -> None:
    n_bytes = 0
    for kind in ("node", "edge"):
        if defaults[kind]:
            n_elements = len(graph.findall(f".//{{*}}{kind}"))
            n_bytes += n_elements * attribute_bytes(defaults[kind])
    check_size_of_defaults(n_bytes, file_length)


def _nodes_without_groups(
    graph: Element, container_tag: str, edges: list[EdgeRecord], log: ReadLog
) -> list[Element]:
    """Return the nodes at every depth. One that holds others is only a group, unless an edge ends at it.

    ``container_tag`` is that of the element in which a group keeps its nodes.
    """
    nodes = graph.findall(".//{*}node")
    connected = set(edge_ends(edges))
    parents = [node for node in nodes if node.find(f"{container_tag}/{{*}}node") is not None]
    groups = {node: _node_id(node) for node in parents if _node_id(node) not in connected}
    if groups:
        log.notices.append(
            ngettext(
                "The nodes inside the group {names} were read; the group itself is no node.",
                "The nodes inside the groups {names} were read; the groups themselves are no nodes.",
                len(groups),
                names=quote_names(groups.values()),
            )
        )
    return [node for node in nodes if node not in groups]


def _node_id(node: Element) -> str:
    if "id" not in node.attrib:
        raise ExplorerError(_("Every node needs an id."))
    return node.attrib["id"]


def _edge_record(edge: Element, attributes: Attributes) -> EdgeRecord:
    return edge.get("source", ""), edge.get("target", ""), attributes
