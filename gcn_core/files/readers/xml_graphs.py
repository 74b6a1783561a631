"""GraphML and GEXF.

NetworkX drops nested graphs and the defaults of keys for all elements, and refuses mixed graphs and much of
GEXF 1.3, so the elements are walked here.
"""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.nesting import check_xml_nesting
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import (
    ParsedGraph,
    ReadLog,
    attribute_bytes,
    check_size_of_defaults,
    graph_from_records,
    notice_first_graph,
    quote_names,
)
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _, ngettext

Values = dict[str, str]
_TRUE = ("true", "1")


def read_graphml(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    root, top = _first_graph(text, log)
    if top.find(".//{*}hyperedge") is not None:
        raise ExplorerError(_("This file has hyperedges. An edge here joins two nodes."))
    keys = root.findall("{*}key")
    names = {key.get("id"): key.get("attr.name", key.get("id", "")) for key in keys}
    defaults = {
        kind: {
            names[key.get("id")]: default
            for key in keys
            if key.get("for", "all") in (kind, "all") and (default := key.findtext("{*}default"))
        }
        for kind in ("graph", "node", "edge")
    }
    _check_defaults(top, defaults, len(text))
    drawn = {key.get("id") for key in keys if "yfiles.type" in key.attrib}
    worded = {key.get("id") for key in keys if key.get("attr.type", "string") == "string"}

    def values(element: Element, kind: str) -> Values:
        found = dict(defaults[kind])
        for data in element.iterfind("{*}data"):
            if (key := data.get("key")) in drawn or len(data):
                found = _from_yed(data) | found
            elif data.text or kind == "node":
                found[names.get(key) or str(key)] = (
                    (data.text or "") if key in worded else (data.text or "").strip()
                )
        return found

    def edges_in(graph: Element, default: str) -> Iterator[tuple[Element, bool]]:
        default = graph.get("edgedefault", default)
        for edge in graph.iterfind("{*}edge"):
            yield (
                edge,
                edge.get("directed", "").lower() in _TRUE
                if "directed" in edge.attrib
                else default == "directed",
            )
        for inner in graph.iterfind("*/{*}graph"):
            yield from edges_in(inner, default)

    arrows = dict(edges_in(top, ""))
    edges = [(*_ends(edge), values(edge, "edge")) for edge in arrows]
    nodes = [(_id(node), values(node, "node")) for node in _members(top, "{*}graph", edges, log)]
    directed = np.array(list(arrows.values())) if edges else top.get("edgedefault") == "directed"
    return graph_from_records(nodes, edges, directed, options, log, values(top, "graph").get(OWN_FORMAT_KEY))


def read_gexf(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    _root, top = _first_graph(text, log)
    declared = {
        kind: top.findall(f"{{*}}attributes[@class='{kind}']/{{*}}attribute") for kind in ("node", "edge")
    }
    names = {
        kind: {a.get("id"): a.get("title", a.get("id", "")) for a in each} for kind, each in declared.items()
    }
    defaults = {
        kind: {names[kind][a.get("id")]: default for a in each if (default := a.findtext("{*}default"))}
        for kind, each in declared.items()
    }
    _check_defaults(top, defaults, len(text))

    def values(element: Element, kind: str) -> Values:
        found = defaults[kind] | {
            key: element.attrib[key] for key in ("label", "weight") if key in element.attrib
        }
        for value in element.iterfind("{*}attvalues/{*}attvalue"):
            key = value.get("for", value.get("id", ""))
            found[names[kind].get(key, key)] = value.get("value", "")
        if (place := element.find("{*}position")) is not None:
            found |= {"position:x": place.get("x", "0"), "position:y": str(-float(place.get("y", 0)))}
        return found

    if top.get("mode") == "dynamic":
        log.notices.append(
            _("This graph changes over time. All its nodes and edges were read, with their last values.")
        )
    default = top.get("defaultedgetype", "undirected")
    elements = top.findall(".//{*}edge")
    edges = [(*_ends(edge), values(edge, "edge")) for edge in elements]
    nodes = [(_id(node), values(node, "node")) for node in _members(top, "{*}nodes", edges, log)]
    directed = np.array([edge.get("type", default) == "directed" for edge in elements])
    return graph_from_records(nodes, edges, directed if edges else default == "directed", options, log)


def _first_graph(text: str, log: ReadLog) -> tuple[Element, Element]:
    check_size(text.count("<node "), text.count("<edge "))
    text = text.lstrip()
    check_xml_nesting(text)
    root = ElementTree.fromstring(text)
    if not (graphs := root.findall("{*}graph")):
        raise ExplorerError(_("This file holds no <graph> element."))
    notice_first_graph(len(graphs), log)
    return root, graphs[0]


def _check_defaults(top: Element, defaults: dict[str, Values], file_length: int) -> None:
    kinds = [kind for kind in ("node", "edge") if defaults[kind]]
    size = sum(attribute_bytes(defaults[kind]) * len(top.findall(f".//{{*}}{kind}")) for kind in kinds)
    check_size_of_defaults(size, file_length)


def _members(top: Element, inside: str, edges: list[tuple[str, str, Values]], log: ReadLog) -> list[Element]:
    """The nodes at every depth. One that only holds others is a box round them, unless an edge ends at it."""
    nodes, ends = top.findall(".//{*}node"), {end for edge in edges for end in edge[:2]}
    boxes = {
        node: _id(node)
        for node in nodes
        if node.find(f"{inside}/{{*}}node") is not None and _id(node) not in ends
    }
    if boxes:
        log.notices.append(
            ngettext(
                "The nodes inside the group {names} were read; the group itself is no node.",
                "The nodes inside the groups {names} were read; the groups themselves are no nodes.",
                len(boxes),
                names=quote_names(boxes.values()),
            )
        )
    return [node for node in nodes if node not in boxes]


def _id(node: Element) -> str:
    if "id" not in node.attrib:
        raise ExplorerError(_("Every node needs an id."))
    return node.attrib["id"]


def _ends(edge: Element) -> tuple[str, str]:
    return edge.get("source", ""), edge.get("target", "")


def _from_yed(data: Element) -> Values:
    """Of how yEd draws something, only its label and its place say anything about the graph."""
    labels = (each.text or "" for kind in ("Node", "Edge") for each in data.iterfind(f".//{{*}}{kind}Label"))
    found = {"label": label} if (label := next(filter(None, map(str.strip, labels)), "")) else {}
    if (box := data.find(".//{*}Geometry")) is not None:
        for axis, size in (("x", "width"), ("y", "height")):
            found[f"position:{axis}"] = str(float(box.get(axis, 0)) + float(box.get(size, 0)) / 2)
    return found
