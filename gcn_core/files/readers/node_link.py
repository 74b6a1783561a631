"""Read lists of nodes and links, as D3, NetworkX, Cytoscape and Graphology write them in JSON."""

from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import Direction, ParsedGraph, ReadLog, numbers_as_names
from gcn_core.files.readers.records import Edge, Record, edge_ends, graph_from_records
from gcn_core.text.translation import _

#: The keys of an edge that are not attributes.
_EDGE_STRUCTURE_KEYS = ("source", "target", "from", "to", "undirected", "index")


def is_node_link(document: Any) -> bool:
    """Return whether a value is for ``read_node_link``. So is a deck, which that function refuses by name."""
    if isinstance(document, dict):
        return bool(document.keys() & {"nodes", "links", "edges", "elements", "scenes"})
    return isinstance(document, list) and bool(document) and isinstance(document[0], dict)


def read_node_link(document: Any, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a dictionary with lists of nodes and edges, or one list that holds both."""
    if not isinstance(document, dict):
        document = {"elements": document}
    if "scenes" in document:
        raise ExplorerError(_("This is a deck of scenes, not a graph. Open it on the Teach page."))
    node_items, links = _nodes_and_links(document)
    edges = [_to_edge(link, number) for number, link in enumerate(links, 1)]
    ends = dict.fromkeys(edge_ends(edges)).keys()
    nodes = [_to_node(node, position) for position, node in enumerate(node_items)] or [
        (end, {}) for end in ends
    ]
    keys = [key for key, _record in nodes]
    if not ends <= set(keys) and ends <= set(numbers_as_names(len(keys))):
        edges = [Edge(keys[int(edge.source)], keys[int(edge.target)], edge.record) for edge in edges]
        log.add(_("The links refer to nodes by their position in the list."))
    graph_attributes = document.get("graph")
    own_version = graph_attributes.get(OWN_FORMAT_KEY) if isinstance(graph_attributes, dict) else None
    return graph_from_records(nodes, edges, _stated_direction(document, links), options, log, own_version)


def _stated_direction(document: dict[str, Any], edges: list[Record]) -> Direction:
    if "directed" in document:
        return None if document["directed"] is None else _is_true(document["directed"])
    graphology_options = document.get("options")
    if not isinstance(graphology_options, dict):
        return None
    graph_type = str(graphology_options.get("type"))
    if graph_type == "mixed":
        return np.array([not _is_true(edge.get("undirected")) for edge in edges], dtype=bool)
    return {"directed": True, "undirected": False}.get(graph_type)


def _is_true(value: Any) -> bool:
    return str(value).casefold() in ("true", "1")


def _nodes_and_links(document: dict[str, Any]) -> tuple[list[Record], list[Record]]:
    """Find the two lists, which Cytoscape keeps under "elements", and return their items as flat records."""
    lists = document.get("elements", document)
    if isinstance(lists, list):
        records = list(map(_flatten, lists))
        nodes = [record for record in records if record.keys().isdisjoint(("source", "from"))]
        return nodes, [record for record in records if "source" in record or "from" in record]
    links = lists.get("links", lists.get("edges"))
    if links is None and "adjacency" in lists:  # NetworkX's adjacency format has a list for each node.
        pairs = zip(lists["nodes"], lists["adjacency"], strict=True)
        links = [link | {"source": node["id"], "target": link["id"]} for node, row in pairs for link in row]
    if links is None and "elements" in document and "nodes" in lists:
        links = []
    if not isinstance(links, list) or not isinstance(lists.get("nodes", []), list):
        raise ExplorerError(_("This JSON has no list of “links” or “edges” beside its list of “nodes”."))
    return list(map(_flatten, lists.get("nodes", []))), list(map(_flatten, links))


def _flatten(item: Any) -> Record:
    """Return one node or edge as a plain record, however it was nested."""
    if isinstance(item, list | tuple):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        return {"id": item}
    record = dict(item)
    if isinstance(item.get("data"), dict):  # This is Cytoscape's layout.
        record |= item["data"]
    if isinstance(item.get("attributes"), dict):  # This is Graphology's.
        record = item["attributes"] | record
    if "key" in item and "id" not in item:  # An id among the attributes must not replace the key.
        record.pop("id", None)
    position = item.get("position", item.get("pos"))
    if isinstance(position, dict):
        position = [position.get("x"), position.get("y")]
    if isinstance(position, list):
        record.update(zip(("position:x", "position:y"), position, strict=False))
        return _without_keys(record, ("position", "pos"))
    return record


def _to_node(node: Record, position: int) -> tuple[str, Record]:
    """Return a node's key and attributes. The key is its id, key or name, or else its position."""
    if "id" in node:
        return str(node["id"]), _without_keys(node, ("id", "index"))
    names = [node[field] for field in ("key", "name") if isinstance(node.get(field), str)]
    return names[0] if names else str(position), _without_keys(node, ("key", "index"))


def _to_edge(link: Record, number: int) -> Edge:
    ends = [link.get("source", link.get("from")), link.get("target", link.get("to"))]
    if None in ends:
        raise ExplorerError(_("Edge {number} lacks its “source” or its “target”.", number=number))
    # After a simulation, D3 leaves whole nodes there.
    source, target = (_to_node(end, -1)[0] if isinstance(end, dict) else str(end) for end in ends)
    return Edge(source, target, _without_keys(link, _EDGE_STRUCTURE_KEYS))


def _without_keys(record: Record, keys: tuple[str, ...]) -> Record:
    return {key: value for key, value in record.items() if key not in keys}
