"""Read a typed matrix: as lines of numbers, or as MATLAB, Python or LaTeX write one, with any labels."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gcn_core.errors import ExplorerError
from gcn_core.lessons.questions.replies import MAX_REPLY_LENGTH
from gcn_core.text.expressions import TypedNumber, parse_number, to_half_width
from gcn_core.text.notation import shorten
from gcn_core.text.translation import _, join_sentences

#: Each pattern is rewritten in turn, until only labels, entries, commas, semicolons and brackets are left.
_REWRITES = (
    # Line ends and spaces become plain ones.
    (r"\r\n?", "\n"),
    (r"[^\S\n]+", " "),
    # LaTeX's and Python's wrappers go, and LaTeX's end of a row becomes a semicolon.
    (r"\\(begin|end)\{\w+\}|\\left|\\right|\\hat ?|\$|`", ""),
    (r"\\\\", ";"),
    (r"\b(np\.|numpy\.|torch\.)?(array|tensor|matrix)(?=\()", ""),
    # Other separators and brackets become the usual ones.
    (r"[、&]", ","),
    (r"\|", " "),
    (r"[{]", "("),
    (r"[}]", ")"),
    (r"【", "["),
    (r"】", "]"),
    # Spaces inside an entry go, so that the remaining ones separate entries.
    (r" ?([/*^×·÷]) ?", r"\1"),
    (r"(√|sqrt|根号|[-−]) (?=\S)", r"\1"),
    (r" (?=%|\.\.\.)", ""),
    # A word that joins two matrices goes.
    (r"(?<=[\])\d])[ ,;\n]*(?:\band\b|以及|[和与及])", "\n"),
    # A full stop after the last bracket ends the sentence, and goes.
    (r"(?<=[\])])[.。]\s*$", ""),
)
_LABEL_WORDS = r"new|row|node|answer|hat|节点|答案|新的?|第|行"
#: Matches a label such as "new W0 =" or "row 1:". Its one group is the label without the sign after it.
_LABEL = re.compile(
    rf"((?:(?:{_LABEL_WORDS}) ?){{0,3}}"  # Words may stand before the name,
    r"(?:(?<![\w.])[^\W\d][^\s=≈←:,;\[\]]{0,30}|(?<![\d.])\d+(?= ?行? ?:))"  # a word or a row's number,
    rf"(?: ?(?:{_LABEL_WORDS})){{0,3}})"  # and after it.
    r" ?(?::=?|[=≈←]|<-|(?= ?\[))",
    re.IGNORECASE,
)
#: These ways to split a row are tried in turn.
_ENTRY_SEPARATORS = (
    r"[, ]+",  # Any comma or space separates.
    r",? [, ]*",  # A space is needed, so that entries can have decimal commas.
    r" ?, ?",  # A comma is needed, so that entries can have spaces inside.
)


class _Part(NamedTuple):
    """Some rows of the reply, and the label in front of them, which may be empty."""

    label: str
    lines: list[str]


def read_matrix(
    reply: str, row_names: Sequence[str], width: int, label_rows: Mapping[str, int]
) -> list[list[TypedNumber]]:
    """Return the typed matrix row by row, or raise `ExplorerError` with what is wrong with its form.

    Parameters
    ----------
    reply
        What the student typed.
    row_names
        The name of each row that the matrix must have.
    width
        The number of entries in a row.
    label_rows
        For each name that may label a part of the reply, the row at which that part starts.

    Examples
    --------
    >>> typed = read_matrix("W = [[1/2,0], [0, 1]]", ["a", "b"], 2, {})
    >>> [[number.value for number in row] for row in typed]
    [[0.5, 0.0], [0.0, 1.0]]
    """
    if len(reply) > MAX_REPLY_LENGTH:
        raise ExplorerError(_("That is too long to be this matrix."))
    text = to_half_width(reply)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)

    height = len(row_names)
    lines = _join_parts(_split_into_parts(text, width, label_rows), label_rows)
    if len(lines) == 1:
        lines = _cut_into_rows(lines[0], height, width)
    if len(lines) != height:
        raise ExplorerError(
            _(
                "The number of rows should be {rows}, but you typed {n}. Put each row on its own line.",
                rows=height,
                n=len(lines),
            )
        )
    lines = _without_row_names(lines, row_names, width)
    return [_read_row(line, name, width) for line, name in zip(lines, row_names, strict=True)]


def _split_into_parts(text: str, width: int, label_rows: Mapping[str, int]) -> list[_Part]:
    """Split the text at its labels, and drop the parts that have no rows."""
    # The pattern has one group, so labels and the texts after them alternate in the pieces.
    unlabelled, *pieces = _LABEL.split(_mark_headings(text, label_rows))
    labels = ["", *pieces[::2]]
    bodies = [unlabelled, *pieces[1::2]]
    parts = [_Part(label, _split_into_lines(body, width)) for label, body in zip(labels, bodies, strict=True)]
    return [part for part in parts if part.lines]


def _mark_headings(text: str, label_rows: Mapping[str, int]) -> str:
    """Put an equals sign after each known label that stands on a line by itself."""
    known_labels = {_normalise_label(label) for label in label_rows}
    lines = []
    for line in text.split("\n"):
        is_one_word = line.strip()[:1].isalpha() and " " not in line.strip()
        if is_one_word and _normalise_label(line) in known_labels and not _LABEL.search(line):
            line += "="
        lines.append(line)
    return "\n".join(lines)


def _normalise_label(label: str) -> str:
    """Return a form of the label that is the same for W⁰, w0, W^(0) and "new W_0"."""
    label = to_half_width(label).casefold()
    return re.sub(rf"{_LABEL_WORDS}|[\W_]", "", label) or label


def _join_parts(parts: list[_Part], label_rows: Mapping[str, int]) -> list[str]:
    """Return the lines of all parts. Where labels say which rows a part holds, they decide the order."""
    if len(parts) == 1:
        return parts[0].lines
    normalised_rows = {_normalise_label(label): row for label, row in label_rows.items()}
    start_rows = {}
    for part in parts:
        row = label_rows.get(part.label, normalised_rows.get(_normalise_label(part.label)))
        if row is not None:
            start_rows[part.label] = row
    if all(part.label in start_rows for part in parts):
        parts = sorted(parts, key=lambda part: start_rows[part.label])

    lines: list[str] = []
    for part in parts:
        if part.label in start_rows and start_rows[part.label] != len(lines):
            raise ExplorerError(
                _(
                    "“{label}” should start at row {wanted} of the answer, but starts at row {row}.",
                    label=shorten(part.label),
                    wanted=start_rows[part.label] + 1,
                    row=len(lines) + 1,
                )
            )
        lines += part.lines
    return lines


def _split_into_lines(text: str, width: int) -> list[str]:
    """Return one line for each row. Between brackets, a long row may have been typed over several lines."""
    text = _with_square_brackets(text)
    lines = _split(r"[;\[\]\n]", text)
    unwrapped_lines = _split(r"[;\[\]]", text.replace("\n", " "))

    def are_whole_rows(candidates: list[str]) -> bool:
        return all(len(_split_into_entries(line, width)) == width for line in candidates)

    if "[" in text and not are_whole_rows(lines) and are_whole_rows(unwrapped_lines):
        return unwrapped_lines
    return lines


def _cut_into_rows(line: str, height: int, width: int) -> list[str]:
    """Cut a single line into rows if it holds all the entries, row after row."""
    entries = _split_into_entries(line, height * width)
    if len(entries) != height * width:
        return [line]
    return [", ".join(entries[start : start + width]) for start in range(0, len(entries), width)]


def _split(separator: str, text: str) -> list[str]:
    """Split at a pattern, strip commas and spaces from the pieces, and drop the empty ones."""
    pieces = (piece.strip(" ,") for piece in re.split(separator, text))
    return [piece for piece in pieces if piece]


def _with_square_brackets(text: str) -> str:
    """Make round brackets square where they hold several entries, as in (1, 2) but not in 1/(2√2)."""
    characters = list(text)
    open_brackets = []
    for position, character in enumerate(text):
        if character == "(":
            open_brackets.append(position)
        elif character == ")" and open_brackets:
            start = open_brackets.pop()
            if _holds_several_entries(text, start, position):
                characters[start] = "["
                characters[position] = "]"
    return "".join(characters)


def _holds_several_entries(text: str, start: int, end: int) -> bool:
    """Return whether the round brackets at these positions enclose a list rather than part of a number."""
    before = text[:start][-1:]
    after = text[end + 1 : end + 2]
    is_operand = re.search(r"[\w/*^×·÷√+−-]", before + after) is not None
    inside = re.sub(r" ?\+ ?", "+", text[start + 1 : end].strip())
    return not is_operand and re.search(r"[\s,;\[]", inside) is not None


def _without_row_names(lines: list[str], row_names: Sequence[str], width: int) -> list[str]:
    """Remove the row's name from the front of each line, if every line has it, as in a table."""
    stripped = []
    for line, name in zip(lines, row_names, strict=True):
        first, *rest = re.split(r"[, ]+", line, maxsplit=1)
        if len(_split_into_entries(line, width)) != width + 1 or first.casefold() != name.casefold():
            return lines
        stripped += rest
    return stripped


def _split_into_entries(line: str, width: int) -> list[str]:
    """Split a line in the first way that gives exactly ``width`` numbers, or else in the plainest way."""
    line = re.sub(r" ?\+ ", "+", line)
    splits = [_split(separator, line) for separator in _ENTRY_SEPARATORS]
    for entries in splits:
        if len(entries) == width and all(parse_number(entry) is not None for entry in entries):
            return entries
    return splits[0]


def _read_row(line: str, name: str, width: int) -> list[TypedNumber]:
    entries = _split_into_entries(line, width)
    if len(entries) != width:
        count = _(
            "The number of entries in row {row} should be {all}, but you typed {n}.",
            row=name,
            all=width,
            n=len(entries),
        )
        raise ExplorerError(join_sentences(count, _("Put spaces between entries, but not inside an entry.")))
    numbers = []
    for entry in entries:
        number = parse_number(entry)
        if number is None:
            raise ExplorerError(_("“{text}” in row {row} is not a number.", text=shorten(entry), row=name))
        numbers.append(number)
    return numbers
