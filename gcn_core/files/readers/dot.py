"""Graphviz's DOT, parsed by pydot.

NetworkX's conversion loses subgraphs' defaults, and keeps ports in names.
"""

import re
import threading
from collections.abc import Mapping
from itertools import product
from typing import Any

from pydot.dot_parser import GraphParser

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import Log, Parsed, from_records
from gcn_core.text.translation import _

#: pydot parses some tens of kilobytes a second.
_MAX_CHARACTERS = 500_000
_PARSER = threading.Lock()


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

    def end(point: Any, defaults: dict[str, str]) -> list[str]:
        if isinstance(point, Mapping):
            return walk(point, defaults)
        nodes.setdefault(_name(point), {})
        return [_name(point)]

    def walk(graph: Mapping[str, Any], defaults: dict[str, str]) -> list[str]:
        """Collect a graph's statements in their order, and return the nodes that they name."""
        named = []
        statements = [
            s for part in ("nodes", "edges", "subgraphs") for same in graph[part].values() for s in same
        ]
        for statement in sorted(statements, key=lambda s: s["sequence"] or 0):
            attributes = {key: _unquoted(str(value)) for key, value in statement["attributes"].items()}
            if statement["type"] == "edge":
                sources, targets = (end(point, defaults) for point in statement["points"])
                edges.extend((*pair, defaults | attributes) for pair in product(sources, targets))
                named += sources + targets
            elif statement["type"] != "node":
                named += walk(statement, defaults)
            elif statement["name"].casefold() == "edge":
                defaults = defaults | attributes
            elif statement["name"].casefold() not in ("node", "graph"):
                named += end(statement["name"], defaults)
                place = zip(
                    ("position:x", "position:y"),
                    attributes.pop("pos", "").rstrip("!").split(","),
                    strict=False,
                )
                nodes[named[-1]] |= attributes | dict(place)
        return list(dict.fromkeys(named))

    walk(top, {})
    return from_records(list(nodes.items()), edges, top["type"].casefold() == "digraph", options, log)


def _name(point: str) -> str:
    """Without its port."""
    quoted = re.match(r'"(?:[^"\\]|\\.)*"', point, re.S)
    return _unquoted(quoted[0]) if quoted else point.partition(":")[0]


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text
