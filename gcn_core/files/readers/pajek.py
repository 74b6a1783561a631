"""Read Pajek's .net files. NetworkX misreads their lists, and the files that have both arcs and edges."""

import re
from typing import Any, NamedTuple

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog
from gcn_core.files.readers.records import EdgeRecord, Record, graph_from_records
from gcn_core.graphs.graph import Array, check_size
from gcn_core.text.translation import _, ngettext

_TOKEN = re.compile(r'"([^"]*)"|(\S+)')
_SECTION_HEADING = re.compile(r"\n[ \t]*\*(\w*)[^\n]*")
_LINE_WITH_NUMBER = re.compile(r"\n[ \t]*\d")
_NONZERO_NUMBER = re.compile(r"[1-9][\d.]*(?:[eE][-+]?\d+)?")
#: Once there are vertices, these sections are no longer part of the first network.
_SECTIONS_AFTER_NETWORK = ("network", "vertices", "partition", "vector")


def read_pajek(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the first network of a file. Its arcs are arrows, and so is a matrix unless it is symmetric."""
    check_size(0, _count_edges(text))
    parser = _Parser()
    parser.read(text, log)
    return graph_from_records(list(parser.nodes.items()), parser.edges, parser.directions(), options, log)


class _MatrixEntry(NamedTuple):
    edge_index: int
    weight: str


class _Parser:
    """Reads a network line by line, with one method for each kind of section."""

    def __init__(self) -> None:
        self.nodes: dict[int, dict[str, Any]] = {}
        self.edges: list[EdgeRecord] = []
        self._is_arrow: list[bool] = []
        self._line = 0
        self._section = ""
        self._matrix_row = 0
        self._matrix_entries: dict[tuple[int, int], _MatrixEntry] = {}

    def read(self, text: str, log: ReadLog) -> None:
        """Read up to the end of the first network."""
        for number, line in enumerate(text.split("\n"), 1):
            self._line = number
            tokens = [quoted or bare for quoted, bare in _TOKEN.findall(line)]
            if not tokens or line.lstrip().startswith("%"):
                continue
            if not tokens[0].startswith("*"):
                self._read_data_line(tokens)
                check_size(0, len(self.edges))
                continue
            self._section = tokens[0][1:].casefold()
            self._matrix_row = 0
            if self.nodes and self._section in _SECTIONS_AFTER_NETWORK:
                log.notices.append(
                    _("Only the first network was read; the rest starts on line {line}.", line=number)
                )
                return
            if self._section == "vertices":
                self._declare_vertices(tokens)

    def directions(self) -> Array:
        """Return for each edge whether it is an arrow."""
        is_arrow = np.array(self._is_arrow, bool)
        if self._matrix_is_symmetric():
            is_arrow[[entry.edge_index for entry in self._matrix_entries.values()]] = False
        return is_arrow

    def _matrix_is_symmetric(self) -> bool:
        for (row, column), entry in self._matrix_entries.items():
            mirrored = self._matrix_entries.get((column, row))
            if mirrored is None or mirrored.weight != entry.weight:
                return False
        return True

    def _declare_vertices(self, tokens: list[str]) -> None:
        if len(tokens) < 2 or not tokens[1].isdecimal():
            raise ExplorerError(
                _("Line {line}: *Vertices must be followed by their number.", line=self._line)
            )
        n_vertices = int(tokens[1])
        check_size(n_vertices)
        self.nodes = {i: {"label": str(i)} for i in range(1, n_vertices + 1)}

    def _read_data_line(self, tokens: list[str]) -> None:
        if self._section == "vertices":
            self._read_vertex(tokens)
        elif self._section in ("arcs", "edges"):
            self._read_edge(tokens)
        elif self._section in ("arcslist", "edgeslist"):
            for token in tokens[1:]:
                self._add_edge(self._vertex(tokens[0]), self._vertex(token), {})
        elif self._section == "matrix":
            self._read_matrix_row(tokens)
        else:
            raise ExplorerError(
                _(
                    "Line {line} is in no section that is read: "
                    "*Vertices, *Arcs, *Edges, *Arcslist, *Edgeslist, *Matrix.",
                    line=self._line,
                )
            )

    def _read_vertex(self, tokens: list[str]) -> None:
        """Read a vertex's number, and optionally its label and its two coordinates."""
        record = self.nodes[self._vertex(tokens[0])]
        record["label"] = tokens[1] if len(tokens) > 1 else tokens[0]
        if len(tokens) > 3 and is_number(tokens[2]) and is_number(tokens[3]):
            record |= {"position:x": tokens[2], "position:y": tokens[3]}

    def _read_edge(self, tokens: list[str]) -> None:
        """Read two vertices and optionally a weight. A word in its place starts the edge's style."""
        if len(tokens) < 2:
            raise ExplorerError(_("Line {line} lacks one end of its edge.", line=self._line))
        has_weight = len(tokens) > 2 and not tokens[2].isalpha()
        record = {"weight": tokens[2]} if has_weight else {}
        self._add_edge(self._vertex(tokens[0]), self._vertex(tokens[1]), record)

    def _read_matrix_row(self, tokens: list[str]) -> None:
        self._matrix_row += 1
        if len(tokens) != len(self.nodes):
            raise ExplorerError(
                ngettext(
                    "Line {line} has {n} number, but the number of vertices is {vertices}.",
                    "Line {line} has {n} numbers, but the number of vertices is {vertices}.",
                    len(tokens),
                    line=self._line,
                    vertices=len(self.nodes),
                )
            )
        for column, weight in enumerate(tokens, 1):
            if weight.strip("0."):
                self._matrix_entries[self._matrix_row, column] = _MatrixEntry(len(self.edges), weight)
                self._add_edge(self._vertex(str(self._matrix_row)), column, {"weight": weight})

    def _add_edge(self, source: int, target: int, record: Record) -> None:
        self.edges.append((source, target, record))
        self._is_arrow.append(self._section not in ("edges", "edgeslist"))

    def _vertex(self, token: str) -> int:
        if not (token.isdecimal() and int(token) in self.nodes):
            raise ExplorerError(
                _(
                    "Line {line}: “{text}” is not a vertex number from 1 to {last}.",
                    line=self._line,
                    text=token[:30],
                    last=len(self.nodes),
                )
            )
        return int(token)


def _count_edges(text: str) -> int:
    """Count the edges of the first network without reading them, so that too many are refused at once."""
    count = 0
    has_vertices = False
    _preamble, *parts = _SECTION_HEADING.split(f"\n{text}")
    sections = map(str.casefold, parts[::2])
    for section, body in zip(sections, parts[1::2], strict=True):
        if has_vertices and section in _SECTIONS_AFTER_NETWORK:
            break
        if section == "vertices":
            has_vertices = True
        elif section in ("arcs", "edges"):
            count += len(_LINE_WITH_NUMBER.findall(body))
        elif section in ("arcslist", "edgeslist"):
            count += sum(len(line.split()[1:]) for line in body.split("\n") if "%" not in line)
        elif section == "matrix":
            count += len(_NONZERO_NUMBER.findall(body))
    return count
