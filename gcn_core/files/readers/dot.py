"""Read Graphviz's DOT language, after the grammar at https://graphviz.org/doc/info/lang.html.

It is parsed here in one pass. pydot, which NetworkX uses too, takes twice as long for each level of nesting,
and can serve only one thread at a time.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from gcn_core.errors import ExplorerError, TooLargeError
from gcn_core.files.nesting import check_depth
from gcn_core.files.readers.notices import notice_first_graph
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.records import Edge, attribute_bytes, check_size_of_defaults, graph_from_records
from gcn_core.text.translation import _

_MAX_CHARACTERS = 500_000
#: A file of that size cannot list so many edges. Only those between subgraphs, which multiply, get there.
_MAX_EDGES = 200_000
_KEYWORDS = ("strict", "graph", "digraph", "subgraph", "node", "edge")
_TOKEN = re.compile(
    r"""
      (?P<skipped> \s+ | //[^\n]* | \#[^\n]* | /\*.*?\*/ )
    | (?P<quoted> "(?:[^"\\]|\\.)*+" )
    | (?P<mark> -- | -> | [{}\[\]=;,:+] )
    | (?P<word> -?[\d.]++[eE][-+]\d+ | -[\d.]+ | (?:[\w.]|[^\x00-\x7f\s])+ )
    | (?P<html> < )
    """,
    re.VERBOSE | re.DOTALL,
)
_ANGLE_BRACKET = re.compile("[<>]")

Attributes = dict[str, str]
#: The attributes that each "graph", "node" and "edge" starts with.
Defaults = dict[str, Attributes]


class _Token(NamedTuple):
    #: It is "name", "end", a keyword in lower case, or a punctuation mark.
    kind: str
    text: str
    offset: int


def read_dot(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the first graph of a DOT file. An edge's attribute "dir" overrules the kind of the graph."""
    if len(text) > _MAX_CHARACTERS:
        raise _too_large_error()
    graphs = _Parser(text).read_file()
    notice_first_graph(len(graphs), log)
    graph = graphs[0]
    return graph_from_records(list(graph.nodes.items()), graph.edges, graph.is_digraph, options, log)


class _DotGraph(NamedTuple):
    is_digraph: bool
    nodes: dict[str, Attributes]
    edges: list[Edge]


class _Parser:
    """A recursive-descent parser, with one method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _tokenise(text)
        self._next = next(self._tokens)
        self._graph = _DotGraph(is_digraph=False, nodes={}, edges=[])
        self._edge_count = 0
        self._copied_bytes = 0

    def read_file(self) -> list[_DotGraph]:
        """Read every graph in the text. There must be at least one."""
        graphs: list[_DotGraph] = []
        while not graphs or self._next.kind != "end":
            self._accept("strict")
            keyword = self._expect("graph", "digraph")
            self._graph = _DotGraph(is_digraph=keyword.kind == "digraph", nodes={}, edges=[])
            if self._next.kind == "name":
                self._name()
            self._block({"graph": {}, "node": {}, "edge": {}}, depth=1)
            self._accept(";")
            for name, record in self._graph.nodes.items():
                if "label" in record:  # In a label, \N stands for the name of the node.
                    self._count_bytes(record["label"].count("\\N") * len(name))
                    record["label"] = record["label"].replace("\\N", name)
            graphs.append(self._graph)
        return graphs

    def _block(self, inherited: Defaults, depth: int) -> list[str]:
        """Read the statements between braces, and return the nodes that they name."""
        check_depth(depth)
        self._expect("{")
        defaults = dict(inherited)
        named: list[str] = []
        while not self._accept("}"):
            if self._next.kind in defaults:
                kind = self._expect(*defaults).kind
                defaults[kind] = self._copy(defaults[kind] | self._attributes())
            elif not self._accept(";"):
                named += self._statement(defaults, depth)
        return list(dict.fromkeys(named))

    def _statement(self, defaults: Defaults, depth: int) -> list[str]:
        """Read an assignment, a node, a subgraph or a chain of edges, and return the nodes that it names."""
        first_name = self._name() if self._next.kind == "name" else None
        if first_name is not None and self._accept("="):
            self._name()  # It is an attribute of the whole graph, and says only how to draw it.
            return []
        ends = [self._end(defaults, depth) if first_name is None else self._node_list(first_name, defaults)]
        while self._accept("--") or self._accept("->"):
            ends.append(self._end(defaults, depth))
        attributes = self._attributes()
        if len(ends) > 1:
            self._add_edges(ends, self._copy(defaults["edge"] | attributes))
        elif first_name is not None:
            position = attributes.pop("pos", "").rstrip("!").split(",")
            if len(position) > 1:
                attributes |= {"position:x": position[0], "position:y": position[1]}
            for name in ends[0]:
                self._graph.nodes[name] |= self._copy(attributes)
        return [name for end in ends for name in end]

    def _end(self, defaults: Defaults, depth: int) -> list[str]:
        """Read one end of an edge, which is some nodes or a subgraph, and return its nodes."""
        if self._next.kind == "name":
            return self._node_list(self._name(), defaults)
        if self._accept("subgraph") and self._next.kind == "name":
            self._name()
        return self._block(defaults, depth + 1)

    def _node_list(self, first_name: str, defaults: Defaults) -> list[str]:
        """Read the rest of a list such as ``a:port, b``. A port says only where an edge is drawn."""
        names = [first_name]
        while self._next.kind in (":", ","):
            separator = self._expect(":", ",")
            name = self._name()
            if separator.kind == ",":
                names.append(name)
        for name in names:
            if name not in self._graph.nodes:
                self._graph.nodes[name] = self._copy(defaults["node"])
        return names

    def _attributes(self) -> Attributes:
        attributes = {}
        while self._accept("["):
            while not self._accept("]"):
                key = self._name(or_keyword=True)
                attributes[key] = self._name(or_keyword=True) if self._accept("=") else "true"
                self._accept(",")
                self._accept(";")
        return attributes

    def _name(self, or_keyword: bool = False) -> str:
        """Read a name, which may be several strings joined by +."""
        kinds = ("name", *_KEYWORDS) if or_keyword else ("name",)
        pieces = [self._expect(*kinds).text]
        while self._accept("+"):
            pieces.append(self._expect("name").text)
        return "".join(pieces)

    def _add_edges(self, ends: list[list[str]], attributes: Attributes) -> None:
        direction = attributes.pop("dir", "forward" if self._graph.is_digraph else "none")
        is_arrow = direction in ("forward", "back")
        for sources, targets in pairwise(ends):
            self._edge_count += len(sources) * len(targets)
            if self._edge_count > _MAX_EDGES:
                raise _too_large_error()
            for source, target in product(sources, targets):
                if direction == "back":
                    source, target = target, source
                self._graph.edges.append(Edge(source, target, self._copy(attributes), is_arrow))

    def _copy(self, attributes: Attributes) -> Attributes:
        self._count_bytes(attribute_bytes(attributes))
        return dict(attributes)

    def _count_bytes(self, size: int) -> None:
        self._copied_bytes += size
        check_size_of_defaults(self._copied_bytes, len(self._text))

    def _accept(self, kind: str) -> bool:
        """Pass over the next token if it is of this kind, and say whether it was."""
        is_there = self._next.kind == kind
        if is_there:
            self._next = next(self._tokens)
        return is_there

    def _expect(self, *kinds: str) -> _Token:
        token = self._next
        if token.kind not in kinds:
            raise _syntax_error(self._text, token.offset)
        self._next = next(self._tokens)
        return token


def _tokenise(text: str) -> Iterator[_Token]:
    offset = 0
    while offset < len(text):
        found = _TOKEN.match(text, offset)
        if found is None:
            raise _syntax_error(text, offset)
        written = found[0]
        end = found.end()
        if found.lastgroup == "html":
            end = _html_end(text, offset)
            yield _Token("name", text[offset:end], offset)
        elif found.lastgroup == "quoted":
            yield _Token("name", written[1:-1].replace("\\\n", "").replace('\\"', '"'), offset)
        elif found.lastgroup == "mark" or written.lower() in _KEYWORDS:
            yield _Token(written.lower(), written, offset)
        elif found.lastgroup == "word":
            yield _Token("name", written, offset)
        offset = end
    yield _Token("end", "", offset)


def _html_end(text: str, start: int) -> int:
    """Return the offset after the angle bracket that closes the one at ``start``."""
    depth = 0
    for bracket in _ANGLE_BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "<" else -1
        if depth == 0:
            return bracket.end()
    raise _syntax_error(text, start)


def _syntax_error(text: str, offset: int) -> ExplorerError:
    if offset == len(text):
        return ExplorerError(_("This DOT file ends before its graph does. It may have been cut short."))
    return ExplorerError(
        _(
            "Line {line} is not valid DOT, from “{text}” on.",
            line=text.count("\n", 0, offset) + 1,
            text=text[offset : offset + 30].partition("\n")[0],
        )
    )


def _too_large_error() -> TooLargeError:
    return TooLargeError(
        _(
            "DOT files are read up to {size} kB and {edges:,} edges. Save this graph as an edge list.",
            size=_MAX_CHARACTERS // 1000,
            edges=_MAX_EDGES,
        )
    )
