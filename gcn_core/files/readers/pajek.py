"""Read Pajek's .net files. NetworkX misreads their lists, and the files that have both arcs and edges."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.matrix import graph_from_matrix
from gcn_core.files.readers.notices import lacks_end_error
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.records import Edge, graph_from_records
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _

_TOKEN = re.compile(r'"([^"]*)"|(\S+)')
_SECTION_HEADING = re.compile(r"\n[ \t]*\*(\S*)([^\n]*)")
#: A regular expression for what occurs once for each edge, in each kind of section.
_EDGE_IN_SECTION = {
    "arcs": r"\n[ \t]*\d",
    "edges": r"\n[ \t]*\d",
    "arcslist": r"\d[ \t]+(?=\d)",
    "edgeslist": r"\d[ \t]+(?=\d)",
    "matrix": r"[1-9][\d.,]*(?:[eE][-+]?\d+)?",
}
#: Once there are vertices, these sections are no longer part of the first network.
_SECTIONS_AFTER_NETWORK = ("network", "vertices", "partition", "vector")

#: The attributes of each vertex, by its number.
_Vertices = dict[int, dict[str, str]]


class _Section(NamedTuple):
    name: str
    #: The rest of the heading, and the heading's line.
    arguments: str
    line: int
    #: The text below the heading, from the end of the heading's line on.
    body: str

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the number and the tokens of each line that is neither blank nor a comment."""
        for number, line in enumerate(self.body.split("\n"), self.line):
            if line.strip() and not line.lstrip().startswith("%"):
                yield number, [quoted or bare for quoted, bare in _TOKEN.findall(line)]


def read_pajek(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the first network of a file. Its arcs are arrows, and so is a matrix unless it is symmetric."""
    sections = list(_first_network(text, log))
    edge_sections = [section for section in sections if section.name in _EDGE_IN_SECTION]
    check_size(0, sum(len(re.findall(_EDGE_IN_SECTION[name], body)) for name, *_rest, body in edge_sections))
    vertices: _Vertices = {}
    edges: list[Edge] = []
    for section in sections:
        if section.name == "vertices":
            vertices = _read_vertices(section)
        elif section.name == "matrix":
            edges += _read_matrix(section, vertices, options, log)
        else:
            for line, tokens in section.rows():
                edges += _read_edges(section.name, line, tokens, vertices)
    return graph_from_records(list(vertices.items()), edges, False, options, log)


def _first_network(text: str, log: ReadLog) -> Iterator[_Section]:
    parts = ["", "", *_SECTION_HEADING.split(f"\n{text}")]
    line = 0
    has_vertices = False
    for name, arguments, body in zip(map(str.casefold, parts[::3]), parts[1::3], parts[2::3], strict=True):
        if has_vertices and name in _SECTIONS_AFTER_NETWORK:
            log.add(_("Only the first network was read; the rest starts on line {line}.", line=line))
            return
        yield _Section(name, arguments, line, body)
        has_vertices |= name == "vertices"
        line += body.count("\n") + 1


def _read_vertices(section: _Section) -> _Vertices:
    """Read the number of vertices, and then any of their labels and coordinates."""
    count = re.match(r"\s+(\d+)(\s|$)", section.arguments)
    if not count:
        raise ExplorerError(_("Line {line}: *Vertices must be followed by their number.", line=section.line))
    check_size(int(count[1]))
    vertices = {i: {"label": str(i)} for i in range(1, int(count[1]) + 1)}
    for line, (number, *values) in section.rows():
        record = vertices[_vertex(number, line, vertices)]
        record["label"] = values[0] if values else number
        if len(values) > 2 and is_number(values[1]) and is_number(values[2]):
            record |= {"position:x": values[1], "position:y": values[2]}
    return vertices


def _read_edges(section_name: str, line: int, tokens: list[str], vertices: _Vertices) -> list[Edge]:
    """Read a vertex and its neighbours, or two vertices and any weight. A word in its place is a style."""
    if section_name not in _EDGE_IN_SECTION:
        raise ExplorerError(
            _(
                "Line {line} is in no section that is read: "
                "*Vertices, *Arcs, *Edges, *Arcslist, *Edgeslist, *Matrix.",
                line=line,
            )
        )
    source = _vertex(tokens[0], line, vertices)
    is_arrow = section_name.startswith("arcs")
    if section_name.endswith("list"):
        return [Edge(source, _vertex(token, line, vertices), {}, is_arrow) for token in tokens[1:]]
    if len(tokens) < 2:
        raise lacks_end_error(line, tokens[0])
    record = {"weight": tokens[2]} if len(tokens) > 2 and not tokens[2].isalpha() else {}
    return [Edge(source, _vertex(tokens[1], line, vertices), record, is_arrow)]


def _read_matrix(section: _Section, vertices: _Vertices, options: Options, log: ReadLog) -> list[Edge]:
    rows = [tokens for _line, tokens in section.rows()]
    if {len(rows), *map(len, rows)} != {len(vertices)}:
        raise ExplorerError(
            _("Line {line}: *Matrix needs a row and a column for each vertex.", line=section.line)
        )
    values = np.array([[cell.replace(",", ".") for cell in row] for row in rows], dtype=float)
    parsed = graph_from_matrix([""] * len(rows), values, options, log)
    edges = zip(
        parsed.senders + 1, parsed.receivers + 1, values[parsed.senders, parsed.receivers], strict=True
    )
    return [
        Edge(source, target, {"weight": weight}, bool(parsed.directed)) for source, target, weight in edges
    ]


def _vertex(token: str, line: int, vertices: _Vertices) -> int:
    if not (token.isdecimal() and int(token) in vertices):
        raise ExplorerError(
            _(
                "Line {line}: “{text}” is not a vertex number from 1 to {last}.",
                line=line,
                text=token[:30],
                last=len(vertices),
            )
        )
    return int(token)
