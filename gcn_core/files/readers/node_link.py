"""JSON: node-link as D3 and NetworkX write it, and Cytoscape's."""

import json
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import OWN_MARK, Options
from gcn_core.files.readers.parsed import Log, Parsed, Record, from_records
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _


def read_json(text: str, options: Options, log: Log) -> Parsed:
    check_size(0, text.count('"source"') - 200_000)
    document = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)  # ids stay as typed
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
    stated = top.get("directed")
    about = top.get("graph")
    return from_records(
        [(key, _without(node, "id", "index")) for key, node in zip(keys, nodes, strict=True)],
        [(*pair, _without(edge, "source", "target")) for pair, edge in zip(ends, edges, strict=True)],
        None if stated is None else str(stated).casefold() in ("true", "1"),
        options,
        log,
        about.get(OWN_MARK) if isinstance(about, dict) else None,
    )


def _lists(top: dict[str, Any]) -> tuple[list[Record], list[Record]]:
    holder = top.get("elements", top)
    if isinstance(holder, list):  # nodes and edges in one list
        records = list(map(_flat, holder))
        holder = {
            "nodes": [r for r in records if "source" not in r],
            "edges": [r for r in records if "source" in r],
        }
    edges = holder.get("links", holder.get("edges")) if isinstance(holder, dict) else None
    if edges is None and "elements" in top and isinstance(holder, dict) and "nodes" in holder:
        edges = []
    if not isinstance(edges, list) or not isinstance(holder.get("nodes", []), list):
        raise ExplorerError(_("This JSON has no list of “links” or “edges” beside its list of “nodes”."))
    return list(map(_flat, holder.get("nodes", []))), list(map(_flat, edges))


def _flat(item: Any) -> Record:
    """One node or edge as a plain record, however it was nested."""
    if isinstance(item, list):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        return {"id": item}
    record = item | item["data"] if isinstance(item.get("data"), dict) else item
    place = item.get("position", item.get("pos"))
    if isinstance(place, dict):
        place = [place.get("x"), place.get("y")]
    return (
        record | dict(zip(("position:x", "position:y"), place, strict=False))
        if isinstance(place, list)
        else record
    )


def _key(node: Record, position: int) -> str:
    if "id" not in node and "name" in node and isinstance(node["name"], str):
        return node["name"]
    return str(node.get("id", position))


def _ends(edge: Record, number: int) -> tuple[str, str]:
    source, target = edge.get("source", edge.get("from")), edge.get("target", edge.get("to"))
    if source is None or target is None:
        raise ExplorerError(_("Edge {number} lacks its “source” or its “target”.", number=number))
    if isinstance(source, dict) and isinstance(target, dict):  # as D3 leaves them after a simulation
        return _key(source, -1), _key(target, -1)
    return str(source), str(target)


def _without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}
