"""Recognise edges as people type them: A-B, A -> B, or A: B, C.

A connector is the sign that joins two names. The hard part is to tell such a text from a table whose names
hold dashes or colons, such as "Jean-Paul,Ann" or "GO:1 GO:2". ``connectors`` then reads the edges.
"""

import re
from typing import Literal

from gcn_core.files.readers.delimited import sample_lines
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.vocabulary import EDGE_LIST_WORDS, NODE_LIST_WORDS, names_edge_ends

ConnectorKind = Literal["arrow", "colon", "hyphen"]

#: An arrow with a head, either typed, as in -> and <==, or as one character.
ARROW = r"<?[-=–—－]+[>＞]|<[-=–—]+|[→←↔⟶⟵⟷⇒⇐⇔⇄➔➜➝]"
#: The first kind that a text has joins its names. The later ones are then parts of names, as in
#: "Jean-Paul -> Ann". Each pattern is one group, so that ``split`` returns names and connectors in turn.
CONNECTORS: dict[ConnectorKind, re.Pattern[str]] = {
    "arrow": re.compile(
        rf"""
        ( {ARROW}
        | --+ | [–—－]+          # a long dash
        | (?<=\s)[-−](?=\s)      # a hyphen between spaces
        )
        """,
        re.VERBOSE,
    ),
    "colon": re.compile(r"([:：])"),
    "hyphen": re.compile(
        r"""
        ( (?<=[^\s,;:=(\[])                # It follows a name, and so is not a minus sign.
          (?<!\d[eE](?=-\d+\b(?!-)))       # It is not the sign of an exponent, as in 1e-5.
          [-−]
        | (?<=\s)-(?=[^\W\d])              # Or it stands before a letter, as in "A -B".
        )
        """,
        re.VERBOSE,
    ),
}
_NUMBER = r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"
#: A weight after a name that is marked as one: (3), [weight=3], weight 3, w=3, : 3 or = 3.
MARKED_WEIGHT = re.compile(
    rf"""
    \s* (?:[(\[]\s*)?
    (?: \b(?:weight\s*[=:]? | w\s*[=:]) | [:：=(\[] )
    \s* (?P<weight>{_NUMBER})
    \s* [)\]]? \s* $
    """,
    re.VERBOSE,
)
CELL_SEPARATOR = re.compile(r"[,;\t]")
#: Two or more chains such as A-B or 1-2-3, and then single names, all separated by a comma and a space.
_EDGES_THEN_NAMES = re.compile(r"(?P<edges>\w+(?:-\w+)+(?:, \w+(?:-\w+)+)+)(?P<names>(?:, \w+)+)")

_COMMENT_OR_BULLET = re.compile(
    r"""
      (?:^|\s) (?:\#|//|%) (?:\s.*)? $          # a comment at the end
    | ^\s* (?:[-*•]|\d+[.)]) \s+ (?=\w)         # a bullet or a number at the start
    """,
    re.VERBOSE,
)
_HEADING_WORDS = "|".join(f"{EDGE_LIST_WORDS} {NODE_LIST_WORDS}".split())
_HEADING = re.compile(
    rf"""
    ^\s* (?:{_HEADING_WORDS}) \s*
    (?: =
      | (?:(?<=\w\w)|(?<=边)) [:：]      # A single letter before a colon is a node, as in "E: A, B".
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)
#: A weight in the middle of its edge, as in "A -2-> B".
_WEIGHT_ON_ARROW = re.compile(rf"^(?P<source>.+?) -+ ?(?P<weight>{_NUMBER}) ?(?P<arrow>-+>?) (?P<target>.+)")
_HAS_OUTER_BRACKET = re.compile(r"[{\[\]}]|[^{]*\}$")
_OUTER_BRACKET = re.compile(r"^[{\[](?!.*\[)|(?<=[^\[])\}$|^\]$")
_NODE_LIST_LINE = re.compile(r"\s*(nodes|vertices|节点)\s*[:：=]|V *=", re.IGNORECASE)
#: The dictionary that NetworkX writes after an edge.
_NETWORKX_ATTRIBUTES = re.compile(r"\{'\w+': ")
#: An arrow with a head, or a dash between spaces.
_CLEAR_ARROW = re.compile(rf"\s(?:--+|[–—－]+|[-−])\s|{ARROW}")
_COLON_BEFORE_SPACE = re.compile(r":(\s|$)|：")
#: Names of up to so many characters, such as A or 12, are taken for those of a typed example.
SHORT_NAME = 2


def detect_connector(text: str) -> ConnectorKind | None:
    """Return the kind of connector that joins the names of a text, or None if the text is a table."""
    lines = [strip_decoration(line) for line in sample_lines(text) if not _NODE_LIST_LINE.match(line)]
    lines = [line for line in lines if line]
    if len(lines) == 1:  # In several lines, "A-1, B-2, 3" is a row of a table.
        lines[0], _lone_names = split_off_lone_names(lines[0])
    if any(_NETWORKX_ATTRIBUTES.search(line) for line in lines):
        return None
    for kind in CONNECTORS:
        if _most_lines_have(kind, lines) and not _is_table(lines, kind):
            return kind
    return None


def strip_decoration(line: str) -> str:
    """Remove a line's comment, bullet, heading such as "Edges:" and outer brackets.

    A weight in the middle of an arrow moves to the end of the line, in parentheses.
    """
    line = _COMMENT_OR_BULLET.sub("", line)
    line = _HEADING.sub("", line).strip(" \t;,。")
    line = _WEIGHT_ON_ARROW.sub(r"\g<source> \g<arrow> \g<target> (\g<weight>)", line)
    if _HAS_OUTER_BRACKET.match(line):
        return _OUTER_BRACKET.sub("", line).strip()
    return line


def split_off_lone_names(line: str) -> tuple[str, list[str]]:
    """Return a list of edges such as "A-B, B-C, D" without the lone names at its end, and those names.

    The commas of such a line separate edges, so D is neither a weight nor another neighbour of B.
    """
    match = _EDGES_THEN_NAMES.fullmatch(line)
    if match is None:
        return line, []
    return match["edges"], re.findall(r"\w+", match["names"])


def _most_lines_have(kind: ConnectorKind, lines: list[str]) -> bool:
    connector = CONNECTORS[kind]
    if kind == "colon":
        matching = [line for line in lines if connector.search(CELL_SEPARATOR.split(line)[0])]
        # In "A-B: 3", the colon only marks a weight.
        if all(CONNECTORS["hyphen"].search(line.split(":")[0]) for line in matching):
            return False
    else:
        matching = [line for line in lines if connector.search(line)]
    return len(matching) > 0 and 2 * len(matching) >= len(lines)


def _is_table(lines: list[str], kind: ConnectorKind) -> bool:
    """Return whether the lines split into columns, and nothing shows that the connectors join names."""
    connector = CONNECTORS[kind]
    rows = _split_as_table(lines, kind)
    has_table_header = names_edge_ends(rows[0]) and not connector.search(lines[0])
    if has_table_header and len(lines) > 1:
        return True
    if kind == "arrow" and any(not re.search(r"\w", row[0]) for row in rows if row):
        # A dash that fills a whole cell, past the place of a connector, stands for an empty cell.
        return any(connector.fullmatch(cell) for row in rows for cell in row[2:])
    most_rows_split = 2 * sum(len(row) > 1 for row in rows) > len(rows)
    n_widths = len({len(row) for row in rows})
    if not most_rows_split or n_widths > 2:
        return False
    if kind == "colon":
        return _colons_are_in_names(lines, rows)
    return _dashes_are_in_names(rows, connector)


def _split_as_table(lines: list[str], kind: ConnectorKind) -> list[list[str]]:
    """Split the lines into the cells that they would have as a table."""
    rows = []
    for line in lines:
        cells = CELL_SEPARATOR.split(line)
        if kind != "colon":
            cells = [MARKED_WEIGHT.sub("", cell) for cell in cells]
        rows.append([cell.strip() for cell in cells])
    if kind == "arrow" and any(_CLEAR_ARROW.search(line) for line in lines):
        return rows
    if kind == "colon" and any(_COLON_BEFORE_SPACE.search(line) for line in lines):
        return rows
    # Otherwise spaces may be what separates the cells.
    for r, row in enumerate(rows):
        if len(row) == 1:
            rows[r] = row[0].split()
    return rows


def _colons_are_in_names(lines: list[str], rows: list[list[str]]) -> bool:
    """Tell a table of names such as "GO:1" from an adjacency list such as "A: B, C"."""
    both_columns_have_colons = all(CONNECTORS["colon"].search(cell) for row in rows for cell in row[:2])
    later_cells = {cell for row in rows for cell in row[1:]}
    first_cell_recurs = any(row[0] in later_cells for row in rows)
    heads = [row[0].replace("：", ":").split(":")[0].strip() for row in rows]
    head_is_repeated = len(set(heads)) < len(heads)
    if both_columns_have_colons or first_cell_recurs or head_is_repeated:
        return True
    neighbours = {name for line in lines for name in re.split(r"[\s,;:：(]+", line)[1:]}
    heads_are_nodes = max(map(len, heads)) <= SHORT_NAME or not neighbours.isdisjoint(heads)
    return not heads_are_nodes


def _dashes_are_in_names(rows: list[list[str]], connector: re.Pattern[str]) -> bool:
    """Tell a table of names such as "Jean-Paul" from lists of edges such as "A-B, B-C"."""
    if all(re.search(ARROW, row[0]) for row in rows if len(row) > 1):
        return False
    all_cells = [cell for row in rows for cell in row]
    cells = [cell for cell in all_cells if not is_number(cell) and cell != "and"]
    if not cells or len(set(cells)) < len(cells):  # A name recurs, but an edge is listed only once.
        return True
    left_words = set()
    right_words = set()
    for cell in cells:
        names = [name.strip() for name in connector.split(cell)[::2]]
        if len(names) < 2 or not names[0]:
            return True
        left_words.add(_first_word(names[0]))
        right_words.add(_first_word(names[-1]))
    are_numbered_names = all(map(is_number, right_words)) and not any(map(is_number, left_words))  # "node-1"
    if are_numbered_names:
        return True
    edges_meet = not left_words.isdisjoint(right_words)
    names_are_short = max(map(len, left_words | right_words)) <= SHORT_NAME
    is_one_long_line = len(rows) == 1 and len(cells) > 2
    return not (edges_meet or names_are_short or is_one_long_line)


def _first_word(name: str) -> str:
    return name.removeprefix("and ").split(" ")[0].rstrip(":")
