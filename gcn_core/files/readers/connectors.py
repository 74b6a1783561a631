"""Read edges as people type them: A-B, A -> B, or A: B, C.

Lines and semicolons divide the text into statements. Each statement becomes a list of names, and each name
remembers the connector before it. ``connector_syntax`` has the patterns.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.connector_syntax import (
    ARROW,
    CELL_SEPARATOR,
    CONNECTORS,
    MARKED_WEIGHT,
    SHORT_NAME,
    ConnectorKind,
    split_off_lone_names,
    strip_decoration,
)
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, quote_names, undirected_if_symmetric
from gcn_core.files.readers.records import EdgeRecord, edge_ends, graph_from_edges
from gcn_core.files.readers.titles import notice_title
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _, ngettext

_LAST_WORD_WITH_FULL_STOP = re.compile(r"(\w+[.。])\s*\Z")
_COMMENT = re.compile(r"(?:^|\s)((?:#|//|%)\s.*)")
_FORWARD_HEAD = re.compile("[>＞→⟶⇒➔➜➝]")
_BACKWARD_HEAD = re.compile("[<←⟵⇐]")
#: After a colon, the brackets round the neighbours and the arrows between them mean nothing.
_NEIGHBOUR_DECORATION = re.compile(r"^\s*[\[{](.*)[\]}]\s*$|" + ARROW)


@dataclass
class _Name:
    text: str
    #: The connector directly before the name, if there is one.
    connector: str = ""
    #: The weight of the edges that end at this name, as it was typed.
    weight: str = ""


_Statement = list[_Name]


class _SplitStatement(NamedTuple):
    line: int
    #: The texts between the connectors and the connectors themselves, in turn.
    parts: list[str]


def read_connected_names(text: str, kind: ConnectorKind, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a text in which connectors of this kind join the names."""
    check_size(0, text.count("\n") - text.count("\n\n"))
    lines = _content_lines(text, kind, log)
    statements = list(_parse_statements(lines, kind))
    if _trailing_numbers_are_weights(statements, kind):
        log.notices.append(_("The numbers after the edges were read as weights."))
        statements = [_with_trailing_weights(statement) for statement in statements]

    edges: list[EdgeRecord] = []
    is_arrow: list[bool] = []
    for statement in statements:
        _add_edges(statement, edges, is_arrow)
    names = [name.text for statement in statements for name in statement]
    if kind == "colon":  # In an adjacency list, the lines give the order of the nodes.
        names = [statement[0].text for statement in statements] + names
    _notice_doubtful_names(names, edges, kind, log)

    if kind == "colon":
        log.resolved_options["input_format"] = "adjlist"
        return undirected_if_symmetric(graph_from_edges(edges, options, log, names=names))
    log.resolved_options["input_format"] = "edges"
    return graph_from_edges(edges, options, log, names=names, directed=np.array(is_arrow, bool))


def _content_lines(text: str, kind: ConnectorKind, log: ReadLog) -> dict[int, str]:
    """Return the lines that hold names, by their numbers, without comments and without a title."""
    last_word = _LAST_WORD_WITH_FULL_STOP.search(text[-200:])
    if last_word and text.count(last_word[1]) == 1:  # If it occurred again, the stop would be part of a name.
        text = text.rstrip()[:-1]
    stripped_lines = map(strip_decoration, text.split("\n"))
    lines = {number: line for number, line in enumerate(stripped_lines, 1) if line}
    comment = _COMMENT.search(text)
    if comment:
        log.notices.append(_("Comments were skipped, such as “{text}”.", text=comment[1][:60]))
    first = next(iter(lines))
    if _is_title_or_header(lines[first], kind):
        notice_title(first, lines.pop(first), log)
    return lines


def _is_title_or_header(line: str, kind: ConnectorKind) -> bool:
    parts = CONNECTORS[kind].split(line)
    is_sentence = len(parts) == 1 and len(line.split()) > 2 and "," not in line
    names = [part.strip().casefold() for part in parts[::2]]
    return parts[-1].endswith(":") or is_sentence or names in (["source", "target"], ["from", "to"])


def _add_edges(statement: _Statement, edges: list[EdgeRecord], is_arrow: list[bool]) -> None:
    """Join each name after a connector to each name before it, and note for each edge if it is an arrow."""
    left_names: list[str] = []
    right_names: list[str] = []
    connector = ""
    for i, name in enumerate(statement):
        if name.connector:
            left_names = right_names
            right_names = []
            connector = name.connector
        elif connector and _starts_edge(statement, i):  # This is the second B in "A-B, B-C".
            left_names = []
            right_names = []
            connector = ""
        right_names.append(name.text)
        points_forward = bool(_FORWARD_HEAD.search(connector))
        points_backward = bool(_BACKWARD_HEAD.search(connector))
        record = {"weight": name.weight} if name.weight else {}
        for left in left_names:
            if points_backward and not points_forward:
                edges.append((name.text, left, record))
            else:
                edges.append((left, name.text, record))
            is_arrow.append(points_forward != points_backward)


def _starts_edge(statement: _Statement, i: int) -> bool:
    return i + 1 < len(statement) and bool(statement[i + 1].connector)


def _notice_doubtful_names(
    names: list[str], edges: list[EdgeRecord], kind: ConnectorKind, log: ReadLog
) -> None:
    connected = set(edge_ends(edges))
    isolated = [name for name in dict.fromkeys(names) if name not in connected]
    if isolated:
        log.notices.append(
            ngettext(
                "{names} has no edge.", "{names} have no edges.", len(isolated), names=quote_names(isolated)
            )
        )
    if kind == "hyphen" and any(len(name) > SHORT_NAME for name in connected):
        log.notices.append(
            _(
                "Hyphens were read as edges. If they are parts of names, choose the separator ({control}).",
                control=option_hint("separator"),
            )
        )


class _NameSplitter:
    """Decides whether the spaces in a cell separate names, from all that the text shows of its names."""

    def __init__(self, statements: list[_SplitStatement]) -> None:
        #: The cells just before a statement's first connector. Each of them is surely one name.
        self._sources = {
            CELL_SEPARATOR.split(parts[0])[-1].strip() for _line, parts in statements if len(parts) > 1
        }
        self._names_hold_spaces = any(" " in name for name in self._sources)
        self._all_cells: set[str] = set()
        for _line, parts in statements:
            for part in parts[::2]:
                self._all_cells.update(map(str.strip, CELL_SEPARATOR.split(part)))

    def split(self, cell: str, *, follows_connector: bool, touches_both_connectors: bool) -> list[str]:
        """Return the names in a cell. "B B" in "A-B B-C" is a cell that touches both connectors."""
        if self._names_hold_spaces:
            name, _space, last_word = cell.rpartition(" ")
            words = [name, last_word]
            is_several = follows_connector and self._ends_in_weight(cell)
        else:
            words = cell.split()
            is_several = touches_both_connectors or all(map(self._can_stand_alone, words[1:]))
        if is_several:
            return [word for word in words if word != "and" or word == cell]
        return [cell] if cell else []

    def _can_stand_alone(self, word: str) -> bool:
        return word in self._all_cells or word == "and" or len(word) <= SHORT_NAME or is_number(word)

    def _ends_in_weight(self, cell: str) -> bool:
        """Tell "New York 3" from "Node 3", which is a name if it or "Node 1" is a source somewhere."""
        name, _space, last_word = cell.rpartition(" ")
        if not name or not is_number(last_word) or cell in self._sources:
            return False
        return not any(source.startswith(f"{name} ") for source in self._sources)


def _parse_statements(lines: dict[int, str], kind: ConnectorKind) -> Iterator[_Statement]:
    """Yield the names of each statement, in order."""
    max_splits = 1 if kind == "colon" else 0  # 0 means that there is no limit.
    is_one_line = len(lines) == 1
    statements = []
    for number, line in lines.items():
        edges, lone_names = split_off_lone_names(line) if is_one_line else (line, [])
        for text in [*edges.split(";"), *lone_names]:
            if text.strip():
                statements.append(_SplitStatement(number, CONNECTORS[kind].split(text, maxsplit=max_splits)))
    splitter = _NameSplitter(statements)
    for number, parts in statements:
        names = _parse_statement(parts, kind, splitter)
        if names is None:
            raise ExplorerError(
                _("Line {line}, “{text}”, lacks one end of its edge.", line=number, text=lines[number][:40])
            )
        yield names


def _parse_statement(parts: list[str], kind: ConnectorKind, splitter: _NameSplitter) -> _Statement | None:
    """Return the names of one statement, or None if a connector has nothing on one side."""
    names: _Statement = []
    for i in range(0, len(parts), 2):
        part = parts[i]
        follows_connector = i > 0
        connector = parts[i - 1] if follows_connector else ""
        is_neighbour_list = kind == "colon" and follows_connector
        if is_neighbour_list:
            part = _NEIGHBOUR_DECORATION.sub(r"\1 ", part)
        cells = [cell.strip() for cell in CELL_SEPARATOR.split(part) if cell.strip()]
        if not cells and not is_neighbour_list:
            return None
        touches_both = follows_connector and i < len(parts) - 1 and part == part.strip()
        for cell in cells:
            marked_weight = MARKED_WEIGHT.search(cell) if follows_connector else None
            if marked_weight:
                cell = cell[: marked_weight.start()]
            words = splitter.split(
                cell, follows_connector=follows_connector, touches_both_connectors=touches_both
            )
            for word in words:
                unquoted = word.strip("\"'“”")
                names.append(_Name(unquoted or word, connector))
                connector = ""
            if marked_weight and names:
                names[-1].weight = marked_weight["weight"]
    return names


def _trailing_positions(statement: _Statement) -> list[int]:
    """Return the positions of the names that follow a target and start no edge, as C does in "A -> B, C"."""
    positions = []
    has_passed_connector = False
    for i, name in enumerate(statement):
        if name.connector:
            has_passed_connector = True
        elif has_passed_connector and not _starts_edge(statement, i):
            positions.append(i)
    return positions


def _trailing_numbers_are_weights(statements: list[_Statement], kind: ConnectorKind) -> bool:
    """Tell whether the numbers after the edges are weights or further neighbours.

    In "A -> B, 3" the 3 is a weight. In "1 -> 2, 3" it is a neighbour, if no node starts two statements.
    """
    trailing = [_trailing_positions(statement) for statement in statements]
    numbers = []
    for statement, positions in zip(statements, trailing, strict=True):
        numbers += [statement[i].text for i in positions if is_number(statement[i].text)]
    heads = [statement[0].text for statement in statements]
    if not numbers:
        return False
    all_names = (name for statement in statements for name in statement)
    targets = {name.text for name in all_names if name.connector}
    if not all(map(is_number, heads)):
        return not any(map(is_number, targets))
    if not all(number.isdecimal() for number in numbers):
        return True

    # The nodes are numbers too, and the trailing numbers are whole.
    has_two_in_a_row = any(i + 1 in positions for positions in trailing for i in positions)
    if kind == "colon" or has_two_in_a_row:
        return False
    if kind == "hyphen" or len(set(heads)) < len(heads):
        return True
    are_all_nodes = set(numbers) <= {*heads, *targets}
    return all(trailing) and not are_all_nodes


def _with_trailing_weights(statement: _Statement) -> _Statement:
    """Make each trailing number the weight of the name before it."""
    positions = [i for i in _trailing_positions(statement) if is_number(statement[i].text)]
    for i in positions:
        statement[i - 1].weight = statement[i].text
    return [name for i, name in enumerate(statement) if i not in positions]
