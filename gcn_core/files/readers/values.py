"""Read nested lists and dictionaries, from code or from JSON, as a graph. Their numbers come as text."""

import re
from dataclasses import replace
from typing import Any

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.edge_list import starts_with_header
from gcn_core.files.readers.grid import Grid
from gcn_core.files.readers.lists import could_be_edge_index
from gcn_core.files.readers.literals import TEXTBOOK_ARC, ParsedCode
from gcn_core.files.readers.matrix import check_matrix_names, is_zero
from gcn_core.files.readers.node_link import is_node_link, read_node_link
from gcn_core.files.readers.notices import notice_left_out
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options
from gcn_core.files.readers.parsed import (
    ParsedGraph,
    ReadLog,
    numbers_as_names,
    undirected_if_symmetric,
    with_nodes_first,
)
from gcn_core.files.readers.printed_tables import TRUNCATED_PRINT
from gcn_core.files.readers.records import Edge, graph_from_edges
from gcn_core.files.readers.table_formats import detect_table_format, read_table_as
from gcn_core.files.readers.vocabulary import (
    EDGE_LIST_WORDS,
    GRAPH_WORDS,
    MATRIX_WORDS,
    NODE_LIST_WORDS,
    find_edge_ends,
    find_weights,
    matching_names,
    name_matches,
    names_edge_ends,
    split_words,
)
from gcn_core.text.translation import _

#: A class of NetworkX or a function of MATLAB, whose name says whether the graph is directed.
_GRAPH_CLASS = re.compile(
    r"""
      \b (?:Multi)? (?P<digraph> Di|di )? [Gg]raph\(
    | \b (?P<view> Out\w+View )                        # Only a directed graph prints its edges so.
    """,
    re.VERBOSE,
)


def read_code(code: ParsedCode, text: str, options: Options, log: ReadLog) -> ParsedGraph:
    """Read the graph among the variables of some code, with any list of nodes. ``text`` is that code."""
    unused = dict(code.values)
    vector_names = [name for name, value in unused.items() if _is_flat(value)]
    node_list_names = matching_names(vector_names, NODE_LIST_WORDS)
    node_list = unused.pop(node_list_names[0]) if node_list_names else None

    name, value = _take_graph_variable(unused, vector_names, code)
    if not name and "tensor(" in text:  # A printed tensor of two rows is most likely an edge_index.
        name = "index"
    parsed = read_value(value, options, log, name)
    if node_list is not None and log.resolved_options["input_format"] == "matrix":
        check_matrix_names(node_list, len(parsed.ids))
        parsed = replace(parsed, ids=list(node_list), keep_order=True)
    elif node_list is not None:
        parsed = with_nodes_first(parsed, node_list)
    notice_left_out([name for name in unused if name] + code.skipped, log)

    if graph_class := _GRAPH_CLASS.search(text):
        return replace(
            parsed, directed=parsed.directed or bool(graph_class["digraph"] or graph_class["view"])
        )
    return replace(parsed, directed=True) if TEXTBOOK_ARC.search(text) else parsed


def _take_graph_variable(
    unused: dict[str, Any], vector_names: list[str], code: ParsedCode
) -> tuple[str, Any]:
    """Take the graph out of ``unused``, and return its name and its value.

    Vectors of sources, targets and weights together become one dictionary of columns, without a name.
    """
    has_matlab_names = vector_names[:2] == ["s", "t"]
    ends = (0, 1) if has_matlab_names else find_edge_ends(vector_names)
    if ends:
        positions = [*ends, *find_weights(vector_names)]
        titled = zip(("source", "target", "weight"), positions, strict=False)
        return "", {title: unused.pop(vector_names[i]) for title, i in titled}

    nested_names = [name for name in unused if name not in vector_names]
    candidates = nested_names or list(unused) or list(code.values)
    candidates = matching_names(candidates, GRAPH_WORDS) or candidates
    value = code.values[candidates[0]]
    for name in list(unused):
        if unused[name] is value:  # Several names may stand for it.
            del unused[name]
    return candidates[0], value


def read_value(value: Any, options: Options, log: ReadLog, name: str = "") -> ParsedGraph:
    """Read one value as a graph.

    ``name`` is that of its variable. It decides what a small table is, whose shape could be several things.
    """
    if is_node_link(value):
        log.resolved_options["input_format"] = "json"
        return read_node_link(value, options, log)
    if isinstance(value, dict):
        return _read_dictionary(value, options, log)
    is_single_edge = isinstance(value, tuple) and _is_flat(value)
    rows = [value] if is_single_edge else value
    if not rows or not all(isinstance(row, list | tuple) for row in rows):
        raise _no_graph_error()
    if any(cell in ("...", "Ellipsis") for row in rows for cell in row):
        raise ExplorerError(_(TRUNCATED_PRINT))

    are_edge_tuples = all(isinstance(row, tuple) and len(row) in (2, 3) for row in rows)
    are_flat = all(map(_is_flat, rows))
    have_attributes = any(isinstance(row[-1], dict) for row in rows if row)
    if have_attributes or (are_edge_tuples and not are_flat):
        log.resolved_options["input_format"] = "edges"
        return graph_from_edges([_to_edge(*row) for row in rows], options, log)
    if not are_flat or (not are_edge_tuples and _are_neighbour_lists(rows, name)):
        log.add(_("Each list was read as the neighbours of a node, and the first is node 0's."))
        return _read_dictionary({str(i): row for i, row in enumerate(rows)}, options, log)
    return _read_rows(rows, name, options, log, is_list_of_tuples=are_edge_tuples and isinstance(value, list))


def _are_neighbour_lists(rows: list[Any], name: str) -> bool:
    """Return whether row i lists the neighbours of node i, as in [[1], [0, 2], [1]]."""
    nodes = set(numbers_as_names(len(rows)))
    if not all(set(row) <= nodes and len(set(row)) == len(row) for row in rows):
        return False
    is_ragged = len(set(map(len, rows))) > 1
    if is_ragged or name_matches(name, EDGE_LIST_WORDS):
        return is_ragged
    arrows = {(node, int(neighbour)) for node, row in enumerate(rows) for neighbour in row}
    are_mutual = all(source != target and (target, source) in arrows for source, target in arrows)
    return "list" in split_words(name) or (len(rows) > 2 and are_mutual)


def _read_rows(
    rows: list[Any], name: str, options: Options, log: ReadLog, *, is_list_of_tuples: bool
) -> ParsedGraph:
    """Read rows of plain cells as a table."""
    grid = Grid.from_rows([[cell or "" for cell in row] for row in rows])
    if not grid.codes.size:
        raise _no_graph_error()
    table_format = options.input_format or _guess_table_format(grid, name, is_list_of_tuples, log)
    widths = {len(row) for row in rows}
    only_some_have_weights = table_format == "edges" and widths == {2, 3}
    if len(widths) > 1 and not only_some_have_weights:
        odd = next(i for i, row in enumerate(rows) if len(row) != len(rows[0]))
        raise ExplorerError(_("Rows 1 and {row} differ in length.", row=odd + 1))
    if table_format == "edges" and options.header is None:
        options = replace(options, header=starts_with_header(grid))
    return read_table_as(grid, table_format, options, log)


def _guess_table_format(grid: Grid, name: str, is_list_of_tuples: bool, log: ReadLog) -> str:
    if grid.n_rows == 2 and "index" in split_words(name):
        return "edge-index"
    if grid.n_columns <= 3 and (is_list_of_tuples or name_matches(name, EDGE_LIST_WORDS)):
        return "edges"
    if grid.n_rows == grid.n_columns:
        is_matrix_of_two_nodes = grid.n_rows == 2 and is_zero(grid, grid.codes.diagonal()).all()
        if name_matches(name, MATRIX_WORDS) or is_matrix_of_two_nodes:
            return "matrix"
    if could_be_edge_index(grid):
        return "edge-index"
    return detect_table_format(grid, log)


def _read_dictionary(dictionary: dict[Any, Any], options: Options, log: ReadLog) -> ParsedGraph:
    """Read a dictionary of the edges' columns, of weights by edge, or of each node's neighbours."""
    if not dictionary:
        raise _no_graph_error()
    keys, values = _keys_and_values(dictionary)
    are_columns = names_edge_ends(keys) and all(map(_is_flat, values)) and len(set(map(len, values))) == 1
    if are_columns:
        grid = Grid.from_rows([keys, *zip(*values, strict=True)])
        if starts_with_header(grid):
            return read_table_as(grid, "edges", options, log)
    if all(isinstance(key, tuple) and not isinstance(value, list) for key, value in dictionary.items()):
        log.resolved_options["input_format"] = "edges"
        edges = [_to_edge(*ends[:2], weight) for ends, weight in dictionary.items()]
        return graph_from_edges(edges, options, log)
    if not all(isinstance(value, list | tuple | dict | None) for value in values):
        raise _no_graph_error()
    edges = []
    for node, neighbours in zip(keys, values, strict=True):
        # Each neighbour is a name, or a pair of a name and a weight or attributes.
        for item in neighbours.items() if isinstance(neighbours, dict) else neighbours or ():
            is_name = isinstance(item, str) or (
                isinstance(item, tuple) and _is_flat(item) and item in dictionary
            )
            edges.append(_to_edge(node, item) if is_name else _to_edge(node, *item))
    log.resolved_options["input_format"] = "adjlist"
    return undirected_if_symmetric(graph_from_edges(edges, options, log, names=keys))


def _keys_and_values(dictionary: dict[Any, Any]) -> tuple[list[str], list[Any]]:
    """Return a dictionary's keys as names, and its values. A table of edges from pandas gives its columns."""
    keys = list(map(_node_name, dictionary))
    values = list(dictionary.values())
    if {"columns", "data"} <= dictionary.keys() and names_edge_ends(dictionary["columns"]):
        # This is the layout "split".
        return dictionary["columns"], list(zip(*dictionary["data"], strict=True))
    have_same_keys = all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values)
    if have_same_keys and names_edge_ends(keys):
        # This is the layout "columns", in which each column is a dictionary by row.
        return keys, [list(column.values()) for column in values]
    return keys, values


def code_to_node_grid(code: ParsedCode) -> Grid:
    """Return a node table from code that holds one list or dictionary of labels or of features."""
    value, *other_values = code.values.values()
    keyed_items = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    rows = []
    for key, item in keyed_items:
        cells = item if isinstance(item, list | tuple) else [item or ""]
        rows.append([key, *cells] if key else cells)
    if other_values or not rows or not all(map(_is_flat, rows)):
        raise ExplorerError(
            _("The node table holds no single list of labels or of features. Save it as CSV.")
        )
    return Grid.from_rows(rows)


def _to_edge(*parts: Any) -> Edge:
    match parts:
        case (source, target):
            return Edge(_node_name(source), _node_name(target), {})
        case (source, target, dict() as record):
            return Edge(_node_name(source), _node_name(target), record)
        case (source, target, str() as weight) if is_number(weight):
            return Edge(_node_name(source), _node_name(target), {"weight": weight})
    raise _no_graph_error()


def _node_name(node: Any) -> str:
    if isinstance(node, str):
        return node
    if isinstance(node, tuple) and _is_flat(node):  # The nodes of NetworkX's grids are tuples.
        return f"({', '.join(node)})"
    raise _no_graph_error()


def _is_flat(value: Any) -> bool:
    """Return whether a value is a list or a tuple that holds nothing but texts and None."""
    return isinstance(value, list | tuple) and all(isinstance(cell, str | None) for cell in value)


def _no_graph_error() -> ExplorerError:
    return ExplorerError(
        _(
            "This holds no graph. A graph is a list of pairs, a square matrix, an edge_index, a dictionary "
            "of neighbours, or a list of “links” or “edges” beside a list of “nodes”."
        )
    )
