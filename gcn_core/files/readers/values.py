"""Lists and dictionaries, from code or from JSON, as a graph."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.edge_list import starts_with_header
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.lists import could_be_edge_index
from gcn_core.files.readers.literals import ARC, Code
from gcn_core.files.readers.matrix import is_zero
from gcn_core.files.readers.node_link import is_node_link, read_node_link
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import (
    ParsedGraph,
    ReadLog,
    Record,
    graph_from_edges,
    quote_names,
    undirected_if_symmetric,
)
from gcn_core.files.readers.printed_tables import shortened_print
from gcn_core.files.readers.table_formats import read_shaped, shape_of
from gcn_core.files.readers.vocabulary import (
    EDGES,
    GRAPH,
    MATRIX,
    NODES,
    find,
    find_edge_ends,
    find_weight,
    words,
)
from gcn_core.text.translation import _, ngettext


def from_code(code: Code, text: str, options: Options, log: ReadLog) -> ParsedGraph:
    values, names = dict(code.values), list(code.values)
    flat = [name for name in names if _is_flat(values[name])]
    listed = [values.pop(flat[i]) for i in find(flat, NODES)[:1]]
    ends = (0, 1) if flat[:2] == ["s", "t"] else find_edge_ends(flat)
    if ends:
        titles = dict(zip(("source", "target", "weight"), [*ends, *find_weight(flat)], strict=False))
        name, value = "", {title: values.pop(flat[i]) for title, i in titles.items()}
    else:
        names = [name for name in values if name not in flat] or list(values) or names
        name = names[(find(names, GRAPH) or [0])[0]]
        value = values.pop(name, code.values[name])
        values = {key: each for key, each in values.items() if each is not value}
    parsed = from_value(value, options, log, name or "index" * ("tensor(" in text))
    if listed:
        parsed = _with_nodes(parsed, listed[0], log.resolved_options["input_format"] == "matrix")
    if stated := re.search(r"\b(?:Multi)?(Di|di)?[Gg]raph\(|\bOut\w+View", text):
        parsed = replace(parsed, directed=parsed.directed or bool(stated[1]) or "Out" in stated[0])
    elif re.search(ARC, text):
        parsed = replace(parsed, directed=True)
    if left := [*filter(None, values), *code.skipped]:
        log.notices.append(
            ngettext(
                "This part of the code was left out: {names}.",
                "These parts of the code were left out: {names}.",
                len(left),
                names=quote_names(left),
            )
        )
    return parsed


def from_value(value: Any, options: Options, log: ReadLog, name: str = "") -> ParsedGraph:
    """``name`` is the variable's. It decides what a small table is, whose shape could be several things."""
    if is_node_link(value):
        log.resolved_options["input_format"] = "json"
        return read_node_link(value, options, log)
    if isinstance(value, dict):
        return _from_dictionary(value, options, log)
    rows = [value] if _is_flat(value) and isinstance(value, tuple) else value
    if not rows or not all(isinstance(row, list | tuple) for row in rows):
        raise _no_graph()
    if any(cell in ("...", "Ellipsis") for row in rows for cell in row):
        raise shortened_print()
    widths = {len(row) for row in rows}
    tuples = widths <= {2, 3} and all(isinstance(row, tuple) for row in rows)
    flat = all(map(_is_flat, rows))
    if not flat and (tuples or any(isinstance(row[-1], dict) for row in rows if row)):
        log.resolved_options["input_format"] = "edges"
        return graph_from_edges([], [_edge(*row) for row in rows], None, options, log)
    by_position = {str(i): row for i, row in enumerate(rows)}
    is_list = len(widths) > 1 or (
        not find([name], EDGES) and flat and ("list" in words(name) or _are_mutual(by_position))
    )
    if not flat or (is_list and not tuples and _are_neighbours(by_position)):
        log.notices.append(_("Each list was read as the neighbours of a node, and the first is node 0's."))
        return _from_dictionary(by_position, options, log)

    grid = Grid.of_rows([[cell or "" for cell in row] for row in rows])
    kind = options.input_format or _kind(grid, name, tuples and not isinstance(value, tuple), log)
    if len(widths) > 1 and not (kind == "edges" and widths == {2, 3}):
        odd = next(i for i, row in enumerate(rows) if len(row) != len(rows[0]))
        raise ExplorerError(
            _(
                "Rows 1 and {row} differ in length: {first} and {other} cells.",
                row=odd + 1,
                first=len(rows[0]),
                other=len(rows[odd]),
            )
        )
    header = starts_with_header(grid) if kind == "edges" and options.header is None else options.header
    return read_shaped(grid, kind, replace(options, header=header), log)


def _kind(grid: Grid, name: str, tuples: bool, log: ReadLog) -> str:
    rows, width = grid.codes.shape
    if rows == 2 and "index" in words(name):
        return "edge-index"
    if width <= 3 and (tuples or find([name], EDGES)):
        return "edges"
    if rows == width and (find([name], MATRIX) or (rows == 2 and is_zero(grid, grid.codes.diagonal()).all())):
        return "matrix"
    return "edge-index" if could_be_edge_index(grid) else shape_of(grid, log)


def _from_dictionary(table: dict[Any, Any], options: Options, log: ReadLog) -> ParsedGraph:
    """Columns of edges, weights by edge, or each node's neighbours."""
    keys, cells = list(map(_name, table)), list(table.values())
    if {"columns", "data"} <= table.keys() and find_edge_ends(table["columns"]):  # two of pandas' layouts
        keys, cells = table["columns"], list(zip(*table["data"], strict=True))
    elif find_edge_ends(keys) and all(
        isinstance(cell, dict) and cell.keys() == cells[0].keys() for cell in cells
    ):
        cells = [list(cell.values()) for cell in cells]
    if find_edge_ends(keys) and all(map(_is_flat, cells)) and len(set(map(len, cells))) == 1:
        grid = Grid.of_rows([keys, *zip(*cells, strict=True)])
        if starts_with_header(grid):
            return read_shaped(grid, "edges", options, log)
    if table and all(isinstance(key, tuple) and not isinstance(cell, list) for key, cell in table.items()):
        log.resolved_options["input_format"] = "edges"
        return graph_from_edges(
            [], [_edge(*ends[:2], cell) for ends, cell in table.items()], None, options, log
        )
    if not table or not all(isinstance(cell, list | tuple | dict | None) for cell in cells):
        raise _no_graph()
    edges = []
    for key, cell in zip(keys, cells, strict=True):
        for item in cell.items() if isinstance(cell, dict) else cell or ():
            is_node = isinstance(item, str) or (isinstance(item, tuple) and _is_flat(item) and item in table)
            edges.append(_edge(key, item) if is_node else _edge(key, *item))
    log.resolved_options["input_format"] = "adjlist"
    return undirected_if_symmetric(graph_from_edges(keys, edges, None, options, log))


def node_rows(value: Any) -> list[list[str]] | None:
    """A node table from a list or a dictionary of labels, or of rows of features."""
    pairs = value.items() if isinstance(value, dict) else (((), each) for each in value)
    rows = [
        [*([key] if key else []), *([cell] if isinstance(cell, str) else cell or [""])] for key, cell in pairs
    ]
    is_plain = not any(
        isinstance(cell, dict) for cell in (value.values() if isinstance(value, dict) else value)
    )
    return rows if is_plain and all(map(_is_flat, rows)) else None


def _edge(*parts: Any) -> tuple[str, str, Record]:
    match parts:
        case (source, target):
            return _name(source), _name(target), {}
        case (source, target, dict() as record):
            return _name(source), _name(target), record
        case (source, target, str() as weight) if is_number(weight):
            return _name(source), _name(target), {"weight": weight}
    raise _no_graph()


def _name(node: Any) -> str:
    """A node of one of NetworkX's grids is a tuple."""
    if not (isinstance(node, str) or (isinstance(node, tuple) and _is_flat(node))):
        raise _no_graph()
    return node if isinstance(node, str) else f"({', '.join(node)})"


def _with_nodes(parsed: ParsedGraph, names: list[str], are_rows: bool) -> ParsedGraph:
    """A list of nodes names a matrix's rows. Beside edges it gives the order, and those that have none."""
    if are_rows:
        if len(set(names)) != len(parsed.ids):
            raise ExplorerError(_("The matrix's names must all be there, and all be different."))
        return replace(parsed, ids=list(names), keep_order=True)
    index = {name: i for i, name in enumerate(dict.fromkeys([*names, *parsed.ids]))}
    place = np.array([index[name] for name in parsed.ids], dtype=int)
    return replace(parsed, ids=list(index), senders=place[parsed.senders], receivers=place[parsed.receivers])


def _are_neighbours(table: dict[str, Any]) -> bool:
    return all(set(row) <= table.keys() and len(set(row)) == len(row) for row in table.values())


def _are_mutual(table: dict[str, Any]) -> bool:
    return len(table) > 2 and all(
        key != each and key in table.get(each, ()) for key in table for each in table[key]
    )


def _is_flat(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(cell, str | None) for cell in value)


def _no_graph() -> ExplorerError:
    return ExplorerError(
        _(
            "This holds no graph. A graph is a list of pairs, a square matrix, an edge_index, a dictionary "
            "of neighbours, or a list of “links” or “edges” beside a list of “nodes”."
        )
    )
