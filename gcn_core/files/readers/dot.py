"""Graphviz's DOT, parsed by pydot.

NetworkX's conversion loses subgraphs' defaults, and keeps ports in names.
"""

import re
import threading
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
from pydot.dot_parser import GraphParser

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import Log, Parsed, from_records
from gcn_core.text.translation import _

#: pydot parses some tens of kilobytes a second.
_MAX_CHARACTERS = 500_000
_PARSER = threading.Lock()
#: The attributes that a graph, a node and an edge start with.
Defaults = dict[str, dict[str, str]]


def read_dot(text: str, options: Options, log: Log) -> Parsed:
    if len(text) > _MAX_CHARACTERS:
        raise ExplorerError(
            _(
                "DOT files are read up to {limit} kB. Save this graph as an edge list.",
                limit=_MAX_CHARACTERS // 1000,
            )
        )
    with _PARSER:  # pydot's own entry points print their errors in place of raising them
        top = GraphParser.parser.parse_string(text, parse_all=True)[0].obj_dict
    nodes: dict[str, dict[str, str]] = {}
    edges: list[tuple[str, str, dict[str, str]]] = []

    def end(point: Any, defaults: Defaults) -> list[str]:
        if isinstance(point, Mapping):
            return walk(point, defaults)
        nodes.setdefault(_name(point), dict(defaults["node"]))
        return [_name(point)]

    def walk(graph: Mapping[str, Any], defaults: Defaults) -> list[str]:
        """Collect a graph's statements in their order, and return the nodes that they name."""
        named = []
        statements = [
            s for part in ("nodes", "edges", "subgraphs") for same in graph[part].values() for s in same
        ]
        for statement in sorted(statements, key=lambda s: s["sequence"] or 0):
            attributes = {key: _unquoted(str(value)) for key, value in statement["attributes"].items()}
            if statement["type"] == "edge":
                sources, targets = (end(point, defaults) for point in statement["points"])
                edges.extend((*pair, defaults["edge"] | attributes) for pair in product(sources, targets))
                named += sources + targets
            elif statement["type"] != "node":
                named += walk(statement, defaults)
            elif (word := statement["name"].casefold()) in defaults:
                defaults = defaults | {word: defaults[word] | attributes}
            else:
                named += end(statement["name"], defaults)
                place = attributes.pop("pos", "").rstrip("!").split(",")
                nodes[named[-1]] |= attributes | dict(zip(("position:x", "position:y"), place, strict=False))
        return list(dict.fromkeys(named))

    walk(top, {"graph": {}, "node": {}, "edge": {}})
    for name, record in nodes.items():
        if "label" in record:
            record["label"] = record["label"].replace("\\N", name)
    is_digraph = top["type"].casefold() == "digraph"
    heads = [record.pop("dir", "forward" if is_digraph else "none") for *_ends, record in edges]
    edges = [(b, a, r) if head == "back" else (a, b, r) for (a, b, r), head in zip(edges, heads, strict=True)]
    directed = np.isin(heads, ("forward", "back")) if edges else is_digraph
    return from_records(list(nodes.items()), edges, directed, options, log)


def _name(point: str) -> str:
    """Without its port."""
    quoted = re.match(r'"(?:[^"\\]|\\.)*"', point, re.S)
    return _unquoted(quoted[0]) if quoted else point.partition(":")[0]


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text
