"""Edges as they are written on a board: A-B, A -> B, or A: B, C."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.delimited import sample_lines
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import Options, option_hint
from gcn_core.files.readers.parsed import (
    ParsedGraph,
    ReadLog,
    Record,
    graph_from_edges,
    quote_names,
    undirected_if_symmetric,
)
from gcn_core.files.readers.vocabulary import EDGES, NODES, find_edge_ends
from gcn_core.graphs.graph import check_size
from gcn_core.text.translation import _, ngettext

_ARROW = r"<?[-=–—－]+[>＞]|<[-=–—]+|[→←↔⟶⟵⟷⇒⇐⇔⇄➔➜➝]"
#: The first that a text has joins its names; those after it are parts of names, as in "Jean-Paul -> Ann".
_CONNECTORS = {
    "arrow": re.compile(rf"({_ARROW}|--+|[–—－]+|(?<=\s)[-−](?=\s))"),
    "colon": re.compile(r"([:：])"),
    "hyphen": re.compile(r"((?<=[^\s,;:=(\[])(?<!\d[eE](?=-\d+\b(?!-)))[-−]|(?<=\s)-(?=[^\W\d]))"),
}
_NUMBER = r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"
#: A weight after a name, marked as one: (3), [weight=3], weight 3, w=3, : 3 or = 3.
_WEIGHT = re.compile(
    rf"\s*(?:[(\[]\s*)?(?:\b(?:weight\s*[=:]?|w\s*[=:])|[:：=(\[])\s*({_NUMBER})\s*[)\]]?\s*$"
)
_HEADING = re.compile(
    rf"^\s*(?:{'|'.join(f'{EDGES} {NODES}'.split())})\s*(?:=|(?:(?<=\w\w)|(?<=边))[:：])", re.I
)
_NODE_LINE = re.compile(r"\s*(nodes|vertices|节点)\s*[:：=]|V *=", re.I)
_BETWEEN = re.compile(r"[,;\t]")


@dataclass
class Name:
    text: str
    line: int
    #: The connector before it, if there is one.
    after: str = ""
    weight: str = ""


def find_connector(text: str) -> str | None:
    """None for a table, although its names may hold dashes or colons."""
    lines = [bare for line in sample_lines(text) if not _NODE_LINE.match(line) and (bare := _bare(line))]
    if any(re.search(r"\{'\w+': ", line) for line in lines):  # NetworkX's attributes after an edge
        return None
    for kind, connector in _CONNECTORS.items():
        joined = [
            line for line in lines if connector.search(_BETWEEN.split(line)[0] if kind == "colon" else line)
        ]
        if kind == "colon" and all(_CONNECTORS["hyphen"].search(line.split(":")[0]) for line in joined):
            continue  # "A-B: 3"
        if joined and 2 * len(joined) >= len(lines) and not _is_table(lines, kind):
            return kind
    return None


def read_connected(text: str, kind: str, options: Options, log: ReadLog) -> ParsedGraph:
    check_size(0, text.count("\n") - text.count("\n\n"))
    if (closing := re.search(r"(\w+[.。])\s*\Z", text[-200:])) and text.count(closing[1]) == 1:
        text = text.rstrip()[:-1]  # the sentence's full stop
    lines = {number: bare for number, line in enumerate(text.split("\n"), 1) if (bare := _bare(line))}
    if remark := re.search(r"(?:^|\s)((?:#|//|%)\s.*)", text):
        log.notices.append(_("Comments were skipped, such as “{text}”.", text=remark[1][:60]))
    first = next(iter(lines))
    parts = _CONNECTORS[kind].split(lines[first])
    is_title = parts[-1].endswith(":") or (
        len(parts) == 1 and len(lines[first].split()) > 2 and "," not in parts[0]
    )
    is_header = len(parts) == 3 and [part.strip().casefold() for part in parts[::2]] in (
        ["source", "target"],
        ["from", "to"],
    )
    if is_title or is_header:
        log.notices.append(
            _(
                "Line {line} was taken for a title and skipped: “{text}”.",
                line=first,
                text=lines.pop(first)[:60],
            )
        )
    rows = list(_rows(lines, kind))
    if _extras_are_weights(rows, kind):
        log.notices.append(_("The numbers after the edges were read as weights."))
        rows = [_with_weights(row) for row in rows]

    edges: list[tuple[str, str, Record]] = []
    arrows: list[bool] = []
    for row in rows:
        sources, current, connector = list[str](), list[str](), ""
        for name, following in zip(row, [*row[1:], None], strict=True):
            if name.after:
                sources, current, connector = current, [], name.after
            elif connector and following and following.after:  # it starts the next edge
                sources, current, connector = [], [], ""
            current.append(name.text)
            forward, back = (bool(re.search(heads, connector)) for heads in ("[>＞→⟶⇒➔➜➝]", "[<←⟵⇐]"))
            record = {"weight": name.weight} if name.weight else {}
            for source in sources:
                edges.append(
                    (name.text, source, record) if back and not forward else (source, name.text, record)
                )
                arrows.append(forward != back)
    names = [name.text for row in rows for name in row]
    if kind == "colon":
        names = [row[0].text for row in rows] + names
    joined = {end for edge in edges for end in edge[:2]}
    if lone := [name for name in dict.fromkeys(names) if name not in joined]:
        log.notices.append(
            ngettext("{names} has no edge.", "{names} have no edges.", len(lone), names=quote_names(lone))
        )
    if kind == "hyphen" and any(len(name) > 2 for name in joined):
        log.notices.append(
            _(
                "Hyphens were read as edges. If they are parts of names, choose the separator ({control}).",
                control=option_hint("separator"),
            )
        )
    log.resolved_options["input_format"] = "adjlist" if kind == "colon" else "edges"
    parsed = graph_from_edges(names, edges, None if kind == "colon" else np.array(arrows, bool), options, log)
    return undirected_if_symmetric(parsed) if kind == "colon" else parsed


def _bare(line: str) -> str:
    """Without a remark, a bullet, a heading such as "Edges:", or brackets round it all."""
    line = re.sub(r"(?:^|\s)(?:#|//|%)(?:\s.*)?$|^\s*(?:[-*•]|\d+[.)])\s+(?=\w)", "", line)
    line = _HEADING.sub("", line).strip(" \t;,。")
    line = re.sub(rf"^(.+?) -+ ?({_NUMBER}) ?(-+>?) (.+)", r"\1 \3 \4 (\2)", line)  # a weight on the arrow
    return (
        re.sub(r"^[{\[](?!.*\[)|(?<=[^\[])\}$|^\]$", "", line).strip()
        if re.match(r"[{\[\]}]|[^{]*\}$", line)
        else line
    )


def _is_table(lines: list[str], kind: str) -> bool:
    """Whether the lines split into columns, and nothing shows that the connectors join names."""
    connector = _CONNECTORS[kind]
    rows = [
        [_WEIGHT.sub("", cell).strip() if kind != "colon" else cell.strip() for cell in _BETWEEN.split(line)]
        for line in lines
    ]
    if kind != "arrow" or not any(
        re.search(rf"\s(?:{connector.pattern})\s|{_ARROW}", line) for line in lines
    ):
        spaced = kind == "colon" and any(re.search(r":(\s|$)|：", line) for line in lines)
        rows = [row if len(row) > 1 or spaced else row[0].split() for row in rows]
    if find_edge_ends(rows[0]) and not connector.search(lines[0]) and len(lines) > 1:
        return True
    if any(not re.search(r"\w", cell) for row in rows for cell in row[:1]) and kind == "arrow":
        return any(connector.fullmatch(cell) for row in rows for cell in row[2:])
    if 2 * sum(len(row) > 1 for row in rows) <= len(rows) or len({len(row) for row in rows}) > 2:
        return False
    if kind == "colon":
        heads = [row[0].replace("：", ":").split(":")[0].strip() for row in rows]
        later = {name for line in lines for name in re.split(r"[\s,;:：(]+", line)[1:]}
        is_numbered = all(connector.search(cell) for row in rows for cell in row[:2])
        short = max(map(len, heads)) <= 2
        is_name = any(row[0] in other[1:] for row in rows for other in rows)
        return is_numbered or is_name or len(set(heads)) < len(heads) or not (short or later & set(heads))
    cells = [cell for row in rows for cell in row if not is_number(cell) and cell != "and"]
    ends = [[part.strip() for part in connector.split(cell)[::2]] for cell in cells]
    if all(re.search(_ARROW, row[0]) for row in rows if len(row) > 1):
        return False
    if not ends or any(len(pair) < 2 or not pair[0] for pair in ends) or len(set(cells)) < len(cells):
        return True
    left, right = (
        {pair[end].removeprefix("and ").split(" ")[0].rstrip(":") for pair in ends} for end in (0, -1)
    )
    if all(map(is_number, right)) and not any(map(is_number, left)):  # "node-1"
        return True
    return not (left & right or max(map(len, left | right)) <= 2 or len(rows) == 1 < len(cells) - 1)


def _rows(lines: dict[int, str], kind: str) -> Iterator[list[Name]]:
    """Each statement's names, in order. Spaces separate names unless they are seen to be inside them."""
    connector = _CONNECTORS[kind]
    statements = [
        (number, connector.split(part, maxsplit=int(kind == "colon")))
        for number, line in lines.items()
        for part in line.split(";")
        if part.strip()
    ]
    starts = {_BETWEEN.split(parts[0])[-1].strip() for _number, parts in statements if len(parts) > 1}
    spaced = any(" " in name for name in starts)
    known = starts | {
        cell.strip() for _number, parts in statements for part in parts[::2] for cell in _BETWEEN.split(part)
    }
    for number, parts in statements:
        row: list[Name] = []
        for place in range(0, len(parts), 2):
            piece, after = parts[place], parts[place - 1] if place else ""
            if kind == "colon" and place:
                piece = re.sub(r"^\s*[\[{](.*)[\]}]\s*$|" + _ARROW, r"\1 ", piece)
            if not (cells := [cell.strip() for cell in _BETWEEN.split(piece) if cell.strip()]) and (
                kind != "colon" or not place
            ):
                raise ExplorerError(
                    _(
                        "Line {line}, “{text}”, lacks one end of its edge.",
                        line=number,
                        text=lines[number][:40],
                    )
                )
            tight = 0 < place < len(parts) - 1 and piece == piece.strip()
            for cell in cells:
                marked = _WEIGHT.search(cell) if place else None
                cell = cell[: marked.start()] if marked else cell
                tokens = cell.split()
                apart = tight or all(
                    token in known or token == "and" or len(token) <= 2 or is_number(token)
                    for token in tokens[1:]
                )
                if spaced:  # only a number after a known name is apart from it
                    head, _space, last = cell.rpartition(" ")
                    is_weight = (
                        is_number(last)
                        and cell not in starts
                        and not any(s.startswith(f"{head} ") for s in starts)
                    )
                    tokens, apart = [head, last], bool(place and head and is_weight)
                for token in (
                    [each for each in tokens if each != "and" or each == cell]
                    if apart
                    else [cell] * bool(cell)
                ):
                    row.append(Name(token.strip("\"'“”") or token, number, after))
                    after = ""
                if marked and row:
                    row[-1].weight = marked[1]
        yield row


def _extras(row: list[Name]) -> list[int]:
    """The places of the names that follow a target, and start no edge."""
    first = next((i for i, name in enumerate(row) if name.after), len(row))
    return [
        i for i in range(first, len(row)) if not row[i].after and not (i + 1 < len(row) and row[i + 1].after)
    ]


def _extras_are_weights(rows: list[list[Name]], kind: str) -> bool:
    """In "A -> B, 3" the 3 is a weight. In "1 -> 2, 3" it is a neighbour, if no node starts two lines."""
    numbers = [row[i].text for row in rows for i in _extras(row) if is_number(row[i].text)]
    heads = [row[0].text for row in rows]
    if not numbers or not all(map(is_number, heads)):
        return bool(numbers) and not any(is_number(name.text) for row in rows for name in row if name.after)
    if not all(number.isdecimal() for number in numbers):
        return True
    single = all(i + 1 not in _extras(row) for row in rows for i in _extras(row))
    targets = {name.text for row in rows for name in row if name.after}
    every = all(_extras(row) for row in rows)
    listed = len(set(heads)) == len(heads) and (not every or set(numbers) <= {*heads, *targets})
    return kind != "colon" and single and (kind == "hyphen" or not listed)


def _with_weights(row: list[Name]) -> list[Name]:
    weights = [i for i in _extras(row) if is_number(row[i].text)]
    for i in weights:
        row[i - 1].weight = row[i].text
    return [name for i, name in enumerate(row) if i not in weights]
