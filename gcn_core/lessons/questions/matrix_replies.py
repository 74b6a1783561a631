"""Reading a typed matrix: as lines of numbers, or as MATLAB, Python or LaTeX write one, with any labels."""

import re
from collections.abc import Mapping, Sequence

from gcn_core.errors import ExplorerError
from gcn_core.lessons.questions.replies import MAX_REPLY_LENGTH
from gcn_core.text.expressions import TypedNumber, parse_number, to_half_width
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_sentences

#: Each pattern is rewritten in turn, until only labels, entries, commas, semicolons and brackets are left.
_REWRITES = (
    (r"\r\n?", "\n"),
    (r"[^\S\n]+", " "),
    (r"\\(begin|end)\{\w+\}|\\left|\\right|\\hat ?|\$|`", ""),
    (r"\\\\", ";"),
    (r"\b(np\.|numpy\.|torch\.)?(array|tensor|matrix)(?=\()", ""),
    (r"[、&]", ","),
    (r"\|", " "),
    (r"[{]", "("),
    (r"[}]", ")"),
    (r"【", "["),
    (r"】", "]"),
    (r" ?([/*^×·÷]) ?", r"\1"),
    (r"(√|sqrt|根号|[-−]) (?=\S)", r"\1"),
    (r" (?=%|\.\.\.)", ""),
    (r"(?<=[\])])[.。]\s*$", ""),
)
_LABEL_WORDS = r"new|row|node|answer|hat|节点|答案|新的?|第|行"
_LABEL = re.compile(
    rf"((?:(?:{_LABEL_WORDS}) ?){{0,3}}"  # Words may stand before the name,
    r"(?:(?<![\w.])[^\W\d][^\s=≈←:,;\[\]]{0,30}|(?<![\d.])\d+(?= ?行? ?:))"  # a word or a row's number,
    rf"(?: ?(?:{_LABEL_WORDS})){{0,3}})"  # and after it.
    r" ?(?::=?|[=≈←]|<-|(?= ?\[))",
    re.IGNORECASE,
)
#: The ways to split a row: at commas and spaces, with decimal commas, and with spaces inside entries.
_ENTRY_SEPARATORS = (r"[, ]+", r",? [, ]*", r" ?, ?")


def read_matrix(
    reply: str, rows: Sequence[str], width: int, starts: Mapping[str, int]
) -> list[list[TypedNumber]]:
    """Raises ``ExplorerError``, saying what is amiss, unless the reply is a matrix of the right shape.

    Args:
        reply: What the student typed.
        rows: The name of each row.
        width: The number of entries in a row.
        starts: For each name that may label a part of the reply, the row at which that part starts.

    >>> typed = read_matrix("W = [[1/2,0], [0, 1]]", ["a", "b"], 2, {})
    >>> [[number.value for number in row] for row in typed]
    [[0.5, 0.0], [0.0, 1.0]]
    """
    if len(reply) > MAX_REPLY_LENGTH:
        raise ExplorerError(_("That is too long to be this matrix."))
    text = to_half_width(reply)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)

    parts = [(label, _lines(body, width)) for label, body in _labelled_parts(text, starts)]
    lines = _in_order([(label, lines) for label, lines in parts if lines], starts)
    if len(lines) == 1:
        lines = _cut_into_rows(lines[0], len(rows), width)
    if len(lines) != len(rows):
        raise ExplorerError(
            _("Rows wanted: {rows}. Typed: {n}. Give each row a line.", rows=len(rows), n=len(lines))
        )
    lines = _without_row_names(lines, rows, width)
    return [_read_row(line, name, width) for line, name in zip(lines, rows, strict=True)]


def _labelled_parts(text: str, starts: Mapping[str, int]) -> list[tuple[str, str]]:
    """Each label with the text that follows it. The first part has no label."""
    known = {_label_key(name) for name in starts}
    lines = text.split("\n")
    for index, line in enumerate(lines):
        is_heading = line.strip()[:1].isalpha() and _label_key(line) in known and " " not in line.strip()
        if is_heading and not _LABEL.search(line):
            lines[index] = f"{line}="
    unlabelled, *pieces = _LABEL.split("\n".join(lines))
    return [("", unlabelled), *zip(pieces[::2], pieces[1::2], strict=True)]


def _label_key(label: str) -> str:
    """The same for W⁰, w0, W^(0) and "new W_0"."""
    label = to_half_width(label).casefold()
    return re.sub(rf"{_LABEL_WORDS}|[\W_]", "", label) or label


def _in_order(parts: list[tuple[str, list[str]]], starts: Mapping[str, int]) -> list[str]:
    """The lines of all parts. Where labels say which rows a part holds, they are believed."""
    if len(parts) == 1:
        return parts[0][1]
    known = {_label_key(name): row for name, row in starts.items()}

    def start_of(label: str) -> int | None:
        return starts.get(label, known.get(_label_key(label)))

    if all(start_of(label) is not None for label, _lines in parts):
        parts = sorted(parts, key=lambda part: start_of(part[0]) or 0)
    ordered: list[str] = []
    for label, lines in parts:
        if start_of(label) not in (None, len(ordered)):
            raise ExplorerError(
                _(
                    "“{label}” should start at row {wanted} of the answer, but starts at row {row}.",
                    label=shorten(label),
                    wanted=(start_of(label) or 0) + 1,
                    row=len(ordered) + 1,
                )
            )
        ordered += lines
    return ordered


def _lines(text: str, width: int) -> list[str]:
    """One text for each row. Between brackets, a long row may run over several lines."""
    text = _with_square_brackets(text)
    lines = _split(r"[;\[\]\n]", text)
    unwrapped = _split(r"[;\[\]]", text.replace("\n", " "))

    def are_rows(candidates: list[str]) -> bool:
        return all(len(_entries(line, width)) == width for line in candidates)

    if "[" in text and not are_rows(lines) and are_rows(unwrapped):
        return unwrapped
    return lines


def _cut_into_rows(line: str, height: int, width: int) -> list[str]:
    """A single line may hold all the entries, row after row."""
    entries = _entries(line, height * width)
    if len(entries) != height * width:
        return [line]
    return [", ".join(entries[start : start + width]) for start in range(0, len(entries), width)]


def _split(separator: str, text: str) -> list[str]:
    pieces = (piece.strip(" ,") for piece in re.split(separator, text))
    return [piece for piece in pieces if piece]


def _with_square_brackets(text: str) -> str:
    """Round brackets become square where they hold several entries, as in (1, 2) but not in 1/(2√2)."""
    characters, opened = list(text), []
    for end, character in enumerate(text):
        if character == "(":
            opened.append(end)
        elif character == ")" and opened:
            start = opened.pop()
            is_operand = re.search(r"[\w/*^×·÷√+−-]", text[:start][-1:] + text[end + 1 : end + 2])
            inside = re.sub(r" ?\+ ?", "+", text[start + 1 : end].strip())
            if not is_operand and re.search(r"[\s,;\[]", inside):
                characters[start], characters[end] = "[", "]"
    return "".join(characters)


def _without_row_names(lines: list[str], rows: Sequence[str], width: int) -> list[str]:
    """A table may have each row's name in front of its entries."""
    stripped = []
    for line, name in zip(lines, rows, strict=True):
        first, *rest = re.split(r"[, ]+", line, maxsplit=1)
        if len(_entries(line, width)) != width + 1 or first.casefold() != name.casefold():
            return lines
        stripped += rest
    return stripped


def _entries(line: str, width: int) -> list[str]:
    """By the first way of splitting that gives enough numbers and no more, or else by the plainest."""
    line = re.sub(r" ?\+ ", "+", line)
    splits = [_split(separator, line) for separator in _ENTRY_SEPARATORS]
    for entries in splits:
        if len(entries) == width and all(parse_number(entry) is not None for entry in entries):
            return entries
    return splits[0]


def _read_row(line: str, name: str, width: int) -> list[TypedNumber]:
    entries = _entries(line, width)
    if len(entries) != width:
        count = _("Entries wanted in row {row}: {all}. Typed: {n}.", row=name, all=width, n=len(entries))
        raise ExplorerError(join_sentences(count, _("Put spaces between entries, and none inside one.")))
    numbers = []
    for entry in entries:
        number = parse_number(entry)
        if number is None:
            raise ExplorerError(_("“{text}” in row {row} is not a number.", text=shorten(entry), row=name))
        numbers.append(number)
    return numbers
