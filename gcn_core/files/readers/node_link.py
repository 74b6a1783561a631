"""Read lists of nodes and links, as D3, NetworkX, Cytoscape and Graphology write them in JSON."""

from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import Direction, ParsedGraph, ReadLog, numbers_as_names
from gcn_core.files.readers.records import Record, graph_from_records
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
        raise ExplorerError(_("This is a deck of scenes, not a graph. Open it on the Deck page."))
    nodes, edges = _nodes_and_edges(document)
    keys = [_node_key(node, position) for position, node in enumerate(nodes)]
    pairs = [_edge_ends(edge, number) for number, edge in enumerate(edges, 1)]
    ends = dict.fromkeys(end for pair in pairs for end in pair).keys()
    if not nodes:
        keys = list(ends)
        nodes = [{} for _key in keys]
    elif not ends <= set(keys) and ends <= set(numbers_as_names(len(keys))):
        pairs = [(keys[int(source)], keys[int(target)]) for source, target in pairs]
        log.notices.append(_("The links refer to nodes by their position in the list."))

    node_records = [(key, _node_attributes(node)) for key, node in zip(keys, nodes, strict=True)]
    edge_records = [
        (source, target, _without_keys(edge, _EDGE_STRUCTURE_KEYS))
        for (source, target), edge in zip(pairs, edges, strict=True)
    ]
    graph_attributes = document.get("graph")
    own_version = graph_attributes.get(OWN_FORMAT_KEY) if isinstance(graph_attributes, dict) else None
    directed = _stated_direction(document, edges)
    return graph_from_records(node_records, edge_records, directed, options, log, own_version)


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


def _nodes_and_edges(document: dict[str, Any]) -> tuple[list[Record], list[Record]]:
    """Find the two lists, which Cytoscape keeps under "elements", and return their items as flat records."""
    lists = document.get("elements", document)
    if isinstance(lists, list):
        lists = _separate_nodes_from_edges(lists)
    edges = lists.get("links", lists.get("edges")) if isinstance(lists, dict) else None
    if edges is None and "adjacency" in document:
        edges = _edges_from_adjacency(document)
    if edges is None and "elements" in document and isinstance(lists, dict) and "nodes" in lists:
        edges = []
    if not isinstance(edges, list) or not isinstance(lists.get("nodes", []), list):
        raise ExplorerError(_("This JSON has no list of “links” or “edges” beside its list of “nodes”."))
    return list(map(_flatten, lists.get("nodes", []))), list(map(_flatten, edges))


def _separate_nodes_from_edges(items: list[Any]) -> dict[str, list[Record]]:
    lists: dict[str, list[Record]] = {"nodes": [], "edges": []}
    for record in map(_flatten, items):
        is_edge = "source" in record or "from" in record
        lists["edges" if is_edge else "nodes"].append(record)
    return lists


def _edges_from_adjacency(document: dict[str, Any]) -> list[Record]:
    """Return the edges of NetworkX's adjacency format, which has a list of links for each node."""
    edges = []
    for node, links in zip(document["nodes"], document["adjacency"], strict=True):
        edges += [link | {"source": node["id"], "target": link["id"]} for link in links]
    return edges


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


def _node_key(node: Record, position: int) -> str:
    """Return what the edges call a node: its id, its key, its name, or else its position in the list."""
    if "id" in node:
        return str(node["id"])
    for field in ("key", "name"):
        if isinstance(node.get(field), str):
            return node[field]
    return str(position)


def _node_attributes(node: Record) -> Record:
    key_field = "id" if "id" in node else "key"
    return _without_keys(node, (key_field, "index"))


def _edge_ends(edge: Record, number: int) -> tuple[str, str]:
    source = edge.get("source", edge.get("from"))
    target = edge.get("target", edge.get("to"))
    if source is None or target is None:
        raise ExplorerError(_("Edge {number} lacks its “source” or its “target”.", number=number))
    if isinstance(source, dict) and isinstance(
        target, dict
    ):  # D3 leaves whole nodes there after a simulation.
        return _node_key(source, position=-1), _node_key(target, position=-1)
    return str(source), str(target)


def _without_keys(record: Record, keys: tuple[str, ...]) -> Record:
    return {key: value for key, value in record.items() if key not in keys}
