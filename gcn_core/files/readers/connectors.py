"""Read edges as people type them: A-B, A -> B, or A: B, C.

Lines and semicolons divide the text into statements. Each statement becomes a list of names, and each name
remembers the connector before it. ``connector_syntax`` has the patterns.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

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
from gcn_core.files.readers.notices import lacks_end_error, notice_comments, notice_title, quote_names
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import ParsedGraph, ReadLog, undirected_if_symmetric
from gcn_core.files.readers.records import Edge, edge_ends, graph_from_edges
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


def read_connected_names(text: str, kind: ConnectorKind, options: Options, log: ReadLog) -> ParsedGraph:
    """Read a text in which connectors of this kind join the names."""
    check_size(0, text.count("\n") - text.count("\n\n"))
    statements = _parse_statements(_content_lines(text, kind, log), kind)
    if _trailing_numbers_are_weights(statements, kind):
        log.add(_("The numbers after the edges were read as weights."))
        statements = [_with_trailing_weights(statement) for statement in statements]
    edges = [edge for statement in statements for edge in _edges_of(statement)]
    names = [name.text for statement in statements for name in statement]
    _notice_doubtful_names(names, edges, kind, log)

    log.resolved_options["input_format"] = "adjlist" if kind == "colon" else "edges"
    if kind != "colon":
        return graph_from_edges(edges, options, log, names)
    heads = [statement[0].text for statement in statements]  # They give the order of the nodes.
    return undirected_if_symmetric(
        replace(graph_from_edges(edges, options, log, heads + names), directed=None)
    )


def _content_lines(text: str, kind: ConnectorKind, log: ReadLog) -> dict[int, str]:
    """Return the lines that hold names, by their numbers, without comments and without a title."""
    last_word = _LAST_WORD_WITH_FULL_STOP.search(text[-200:])
    if last_word and text.count(last_word[1]) == 1:  # If it occurred again, the stop would be part of a name.
        text = text.rstrip()[:-1]
    stripped_lines = map(strip_decoration, text.split("\n"))
    lines = {number: line for number, line in enumerate(stripped_lines, 1) if line}
    notice_comments(_COMMENT.findall(text), log)
    first = next(iter(lines))
    if _is_title_or_header(lines[first], kind):
        notice_title(first, lines.pop(first), log)
    return lines


def _is_title_or_header(line: str, kind: ConnectorKind) -> bool:
    parts = CONNECTORS[kind].split(line)
    is_sentence = len(parts) == 1 and len(line.split()) > 2 and "," not in line
    names = [part.strip().casefold() for part in parts[::2]]
    return parts[-1].endswith(":") or is_sentence or names in (["source", "target"], ["from", "to"])


def _edges_of(statement: _Statement) -> Iterator[Edge]:
    """Join each name after a connector to each name before it."""
    left_names: list[str] = []
    right_names: list[str] = []
    connector = ""
    for i, name in enumerate(statement):
        if name.connector:
            left_names, right_names, connector = right_names, [], name.connector
        elif connector and _starts_edge(statement, i):  # This is the second B in "A-B, B-C".
            left_names, right_names, connector = [], [], ""
        right_names.append(name.text)
        points_backward = bool(_BACKWARD_HEAD.search(connector))
        is_arrow = bool(_FORWARD_HEAD.search(connector)) != points_backward
        for left in left_names:
            source, target = (name.text, left) if is_arrow and points_backward else (left, name.text)
            yield Edge(source, target, {"weight": name.weight} if name.weight else {}, is_arrow)


def _starts_edge(statement: _Statement, i: int) -> bool:
    return i + 1 < len(statement) and bool(statement[i + 1].connector)


def _notice_doubtful_names(names: list[str], edges: list[Edge], kind: ConnectorKind, log: ReadLog) -> None:
    connected = set(edge_ends(edges))
    isolated = [name for name in dict.fromkeys(names) if name not in connected]
    if isolated:
        log.add(
            ngettext(
                "{names} has no edge.", "{names} have no edges.", len(isolated), names=quote_names(isolated)
            )
        )
    if kind == "hyphen" and any(len(name) > SHORT_NAME for name in connected):
        log.add(
            _(
                "Hyphens were read as edges. If they are parts of names, choose the separator ({control}).",
                control=option_hint("separator"),
            )
        )


class _NameSplitter:
    """Decides whether the spaces in a cell separate names, from all that the text shows of its names."""

    def __init__(self, statements: list[list[str]]) -> None:
        """Take the texts between the connectors of each statement."""
        #: The cells just before a statement's first connector. Each of them is surely one name.
        self._sources = {CELL_SEPARATOR.split(parts[0])[-1].strip() for parts in statements if parts[1:]}
        self._names_hold_spaces = any(" " in name for name in self._sources)
        all_text = ",".join(part for parts in statements for part in parts)
        self._all_cells = set(map(str.strip, CELL_SEPARATOR.split(all_text)))

    def split(self, cell: str, follows_connector: bool, touches_both_connectors: bool) -> list[str]:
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


def _parse_statements(lines: dict[int, str], kind: ConnectorKind) -> list[_Statement]:
    """Return the names of each statement, in order."""
    max_splits = 1 if kind == "colon" else 0  # 0 means that there is no limit.
    statements = []
    for number, line in lines.items():
        edges, lone_names = split_off_lone_names(line) if len(lines) == 1 else (line, [])
        for text in filter(str.strip, [*edges.split(";"), *lone_names]):
            parts = CONNECTORS[kind].split(text, maxsplit=max_splits)
            needed_parts = parts[:1] if kind == "colon" else parts[::2]  # A node may have no neighbours.
            if not all(CELL_SEPARATOR.sub("", part).strip() for part in needed_parts):
                raise lacks_end_error(number, line)
            statements.append(parts)
    splitter = _NameSplitter([parts[::2] for parts in statements])
    return [_parse_statement(parts, kind, splitter) for parts in statements]


def _parse_statement(parts: list[str], kind: ConnectorKind, splitter: _NameSplitter) -> _Statement:
    """Return the names of one statement, whose parts are in turn some names and a connector."""
    names: _Statement = []
    for i in range(0, len(parts), 2):
        follows_connector = i > 0
        connector = parts[i - 1] if follows_connector else ""
        part = parts[i]
        if kind == "colon" and follows_connector:
            part = _NEIGHBOUR_DECORATION.sub(r"\1 ", part)
        touches_both = 0 < i < len(parts) - 1 and part == part.strip()
        for cell in map(str.strip, CELL_SEPARATOR.split(part)):
            marked_weight = MARKED_WEIGHT.search(cell) if follows_connector else None
            if marked_weight:
                cell = cell[: marked_weight.start()]
            for word in splitter.split(cell, follows_connector, touches_both):
                names.append(_Name(word.strip("\"'“”") or word, connector))
                connector = ""
            if marked_weight and names:
                names[-1].weight = marked_weight["weight"]
    return names


def _trailing_positions(statement: _Statement) -> list[int]:
    """Return the positions of the names that follow a target and start no edge, as C does in "A -> B, C"."""
    first_target = next((i for i, name in enumerate(statement) if name.connector), len(statement))
    later = range(first_target, len(statement))
    return [i for i in later if not statement[i].connector and not _starts_edge(statement, i)]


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
