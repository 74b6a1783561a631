"""Pajek's .net. NetworkX misreads its lists, and its files that have both arcs and edges."""

import re
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, graph_from_records
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _, ngettext

_TOKEN = re.compile(r'"([^"]*)"|(\S+)')
_HEADING = re.compile(r"\n[ \t]*\*(\w*)[^\n]*")
_LINE, _ENTRY = re.compile(r"\n[ \t]*\d"), re.compile(r"[1-9][\d.]*(?:[eE][-+]?\d+)?")
#: The sections that begin what follows a network.
_OF_ANOTHER = ("network", "vertices", "partition", "vector")


def read_pajek(text: str, options: Options, log: ReadLog) -> ParsedGraph:
    nodes: dict[int, dict[str, Any]] = {}
    edges: list[tuple[int, int, dict[str, Any]]] = []
    arrows: list[bool] = []
    section, matrix_row = "", 0
    in_matrix: dict[tuple[int, int], tuple[int, str]] = {}
    check_size(0, _edges_listed(text))

    def node(token: str) -> int:
        if not (token.isdecimal() and int(token) in nodes):
            raise ExplorerError(
                _(
                    "Line {line}: “{text}” is not a vertex number from 1 to {last}.",
                    line=number,
                    text=token[:30],
                    last=len(nodes),
                )
            )
        return int(token)

    for number, line in enumerate(text.split("\n"), 1):
        tokens = [quoted or bare for quoted, bare in _TOKEN.findall(line)]
        if not tokens or line.lstrip().startswith("%"):
            continue
        if tokens[0].startswith("*"):
            section, matrix_row = tokens[0][1:].casefold(), 0
            if nodes and section in _OF_ANOTHER:
                log.notices.append(
                    _("Only the first network was read; the rest starts on line {line}.", line=number)
                )
                break
            if section == "vertices":
                if len(tokens) < 2 or not tokens[1].isdecimal():
                    raise ExplorerError(
                        _("Line {line}: *Vertices must be followed by their number.", line=number)
                    )
                check_size(int(tokens[1]))
                nodes = {i: {"label": str(i)} for i in range(1, int(tokens[1]) + 1)}
        elif section == "vertices":
            record = nodes[node(tokens[0])]
            record["label"] = tokens[min(1, len(tokens) - 1)]
            if len(tokens) > 3 and is_number(tokens[2]) and is_number(tokens[3]):
                record |= {"position:x": tokens[2], "position:y": tokens[3]}
        elif section in ("arcs", "edges"):
            if len(tokens) < 2:
                raise ExplorerError(_("Line {line} lacks one end of its edge.", line=number))
            weight = {"weight": tokens[2]} if len(tokens) > 2 and not tokens[2].isalpha() else {}
            edges.append((node(tokens[0]), node(tokens[1]), weight))
        elif section in ("arcslist", "edgeslist"):
            edges += [(node(tokens[0]), node(token), {}) for token in tokens[1:]]
        elif section == "matrix":
            matrix_row += 1
            if len(tokens) != len(nodes):
                raise ExplorerError(
                    ngettext(
                        "Line {line} has {n} number, but the number of vertices is {vertices}.",
                        "Line {line} has {n} numbers, but the number of vertices is {vertices}.",
                        len(tokens),
                        line=number,
                        vertices=len(nodes),
                    )
                )
            for column, cell in enumerate(tokens, 1):
                if cell.strip("0."):
                    in_matrix[matrix_row, column] = len(edges), cell
                    edges.append((node(str(matrix_row)), column, {"weight": cell}))
        else:
            raise ExplorerError(
                _(
                    "Line {line} is in no section that is read: "
                    "*Vertices, *Arcs, *Edges, *Arcslist, *Edgeslist, *Matrix.",
                    line=number,
                )
            )
        arrows += [not section.startswith("edges")] * (len(edges) - len(arrows))
        check_size(0, len(edges))
    directed = np.array(arrows, bool)
    if all(in_matrix.get((j, i), (0, ""))[1] == cell for (i, j), (_place, cell) in in_matrix.items()):
        directed[[place for place, _cell in in_matrix.values()]] = False
    return graph_from_records(list(nodes.items()), edges, directed, options, log)


def _edges_listed(text: str) -> int:
    """In the first network, counted without reading them, so that too many are refused at once."""
    count, has_vertices = 0, False
    _before, *parts = _HEADING.split(f"\n{text}")
    for heading, body in zip(map(str.casefold, parts[::2]), parts[1::2], strict=True):
        if has_vertices and heading in _OF_ANOTHER:
            break
        has_vertices |= heading == "vertices"
        if heading in ("arcs", "edges"):
            count += len(_LINE.findall(body))
        elif heading in ("arcslist", "edgeslist"):
            count += sum(len(line.split()[1:]) for line in body.split("\n") if "%" not in line)
        elif heading == "matrix":
            count += len(_ENTRY.findall(body))
    return count
