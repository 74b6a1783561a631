"""Lists of nodes and links, as D3, NetworkX, Cytoscape and Graphology write them in JSON."""

from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import OWN_FORMAT_KEY, Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, Record, graph_from_records
from gcn_core.text.translation import _

_OF_AN_EDGE = ("source", "target", "from", "to", "undirected", "index")


def is_node_link(document: Any) -> bool:
    if isinstance(document, dict):
        return bool(document.keys() & {"nodes", "links", "edges", "elements", "scenes"})
    return isinstance(document, list) and bool(document) and isinstance(document[0], dict)


def read_node_link(document: Any, options: Options, log: ReadLog) -> ParsedGraph:
    top = document if isinstance(document, dict) else {"elements": document}
    if "scenes" in top:
        raise ExplorerError(_("This is a deck of scenes, not a graph. Open it on the Deck page."))
    nodes, edges = _lists(top)
    keys = [_key(node, position) for position, node in enumerate(nodes)]
    ends = [_ends(edge, number) for number, edge in enumerate(edges, 1)]
    used = {end for pair in ends for end in pair}
    if not nodes:
        keys = list(dict.fromkeys(end for pair in ends for end in pair))
        nodes = [{} for key in keys]
    elif not used <= set(keys) and used <= set(map(str, range(len(keys)))):
        ends = [(keys[int(source)], keys[int(target)]) for source, target in ends]
        log.notices.append(_("The links refer to nodes by their position in the list."))
    about = top.get("graph")
    return graph_from_records(
        [
            (key, _without(node, "id", "index", *["key"] * ("id" not in node)))
            for key, node in zip(keys, nodes, strict=True)
        ],
        [(*pair, _without(edge, *_OF_AN_EDGE)) for pair, edge in zip(ends, edges, strict=True)],
        _direction(top, edges),
        options,
        log,
        about.get(OWN_FORMAT_KEY) if isinstance(about, dict) else None,
    )


def _direction(top: dict[str, Any], edges: list[Record]) -> Any:
    def holds(value: Any) -> bool:
        return str(value).casefold() in ("true", "1")

    if "directed" in top:
        return None if top["directed"] is None else holds(top["directed"])
    kind = top["options"].get("type") if isinstance(top.get("options"), dict) else None  # Graphology's
    if kind == "mixed":
        return np.array([not holds(edge.get("undirected")) for edge in edges], dtype=bool)
    return {"directed": True, "undirected": False}.get(str(kind))


def _lists(top: dict[str, Any]) -> tuple[list[Record], list[Record]]:
    holder = top.get("elements", top)
    if isinstance(holder, list):  # nodes and edges in one list
        records = list(map(_flat, holder))
        holder = {
            "nodes": [r for r in records if not r.keys() & {"source", "from"}],
            "edges": [r for r in records if r.keys() & {"source", "from"}],
        }
    edges = holder.get("links", holder.get("edges")) if isinstance(holder, dict) else None
    if edges is None and "adjacency" in top:  # NetworkX's lists of each node's links
        listed = zip(top["nodes"], top["adjacency"], strict=True)
        edges = [
            link | {"source": node["id"], "target": link["id"]} for node, links in listed for link in links
        ]
    if edges is None and "elements" in top and isinstance(holder, dict) and "nodes" in holder:
        edges = []
    if not isinstance(edges, list) or not isinstance(holder.get("nodes", []), list):
        raise ExplorerError(_("This JSON has no list of “links” or “edges” beside its list of “nodes”."))
    return list(map(_flat, holder.get("nodes", []))), list(map(_flat, edges))


def _flat(item: Any) -> Record:
    """One node or edge as a plain record, however it was nested."""
    if isinstance(item, list | tuple):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        return {"id": item}
    record = item | item["data"] if isinstance(item.get("data"), dict) else item
    record = item["attributes"] | record if isinstance(item.get("attributes"), dict) else record
    record = {key: value for key, value in record.items() if key != "id" or "key" not in item or key in item}
    place = item.get("position", item.get("pos"))
    if isinstance(place, dict):
        place = [place.get("x"), place.get("y")]
    return (
        record | dict(zip(("position:x", "position:y"), place, strict=False))
        if isinstance(place, list)
        else record
    )


def _key(node: Record, position: int) -> str:
    named = (node[key] for key in ("key", "name") if isinstance(node.get(key), str))
    return str(node["id"] if "id" in node else next(named, position))


def _ends(edge: Record, number: int) -> tuple[str, str]:
    source, target = edge.get("source", edge.get("from")), edge.get("target", edge.get("to"))
    if source is None or target is None:
        raise ExplorerError(_("Edge {number} lacks its “source” or its “target”.", number=number))
    if isinstance(source, dict) and isinstance(target, dict):  # as D3 leaves them after a simulation
        return _key(source, -1), _key(target, -1)
    return str(source), str(target)


def _without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}
