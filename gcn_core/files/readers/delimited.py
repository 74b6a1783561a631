"""Split delimited text into a grid of cells."""

import csv
import io
import re
from dataclasses import replace
from itertools import islice
from statistics import mode

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, check_table_size
from gcn_core.files.readers.options import SEPARATORS
from gcn_core.graphs.graph import MAX_EDGES, Array, check_size
from gcn_core.text.translation import _

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 1_000_000
#: Full-width separators, and the plain ones for them. The marks that a Chinese or Japanese keyboard types are
#: tried first. The wide spaces come second, because names may hold them.
_PLAIN_SEPARATORS = {"，、；": ",,;", "\u3000\u00a0": "  "}
_CODE_FENCE = re.compile(r"^```.*", re.MULTILINE)
_COMMENT_LINE = re.compile(r"\s*(#+|%+|//)\s")
_EXCEL_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\n')
#: The marks that may separate cells. Of several that every row has, the first does.
_MARKS = "\t;,|"
_SEPARATOR_OF_MARK = {mark: name for name, mark in SEPARATORS.items()}
#: The parts of a line whose marks separate nothing.
_INSIDE_CELL = re.compile(
    r"""
      "[^"]*"                                      # a quotation
    | [ ]\#[ ][^\d\n].*                            # a comment
    | (?<=[ \t;|]) -?\d[\d.]*,\d+ (?![^\s;|])      # a number with a decimal comma,
    | ^ -?\d+,\d+ (?=[ \t;|]+-?\d)                 # also as the first of a matrix's row
    """,
    re.VERBOSE | re.MULTILINE,
)
#: The dictionary that NetworkX's write_edgelist puts after each edge.
_NETWORKX_ATTRIBUTES = re.compile(
    r"""
    (?P<separator> [ ,;\t] )
    \{
    (?: .*'weight':[ ] (?:np\.\w+\()? (?P<weight> [^,})]+ ) )?
    (?: .*':.*               # further attributes,
      | .*(?<=[{\d)])        # or else the end of a number, or nothing at all
    )
    \}$
    """,
    re.VERBOSE | re.MULTILINE,
)
#: A horizontal rule of a table in Markdown, or of one that a database prints.
_HORIZONTAL_RULE = re.compile(r"^(?=.*--)[-|:+ ]+$", re.MULTILINE)


def blank_first_lines(text: str, n_lines: int | None) -> str:
    """Empty the first lines of a text, so that the other lines keep their numbers."""
    if not n_lines:
        return text
    rest = "".join(text.split("\n", n_lines)[n_lines:])
    return "\n" * n_lines + rest


def normalise_separators(text: str) -> str:
    """Replace full-width separators by plain ones, and remove the fence that a chat puts round a table.

    Full-width marks separate cells only if some line has no other mark. Otherwise they are parts of names.
    Columns that are lined up with tabs in some rows, and with spaces in others, get spaces throughout.
    """
    if "```" in text[:2000]:
        text = _CODE_FENCE.sub("", text)
    for wide, plain in _PLAIN_SEPARATORS.items():
        lines = sample_lines(text)
        if any(re.search(f"[{wide}]", line) and not re.search(r"[,;|\t]", line) for line in lines):
            text = text.translate(str.maketrans(wide, plain))
    rows = lines[len(lines) // 2 :]  # These are clear of any title.
    mixes_tabs_and_spaces = len({"\t" in row for row in rows}) == 2
    if mixes_tabs_and_spaces and len({len(row.split()) for row in rows}) == 1:
        return text.replace("\t", " ")
    return text


def sample_lines(text: str) -> list[str]:
    """Return the first lines that are neither empty nor comments. The guesses about a text rest on them."""
    lines = (line for line in io.StringIO(text[:_SAMPLE_CHARACTERS]) if line.strip(" \n\t,;"))
    content = (line.rstrip("\n") for line in lines if not _COMMENT_LINE.match(line))
    return list(islice(content, _SAMPLE_LINES))


def text_to_grid(text: str, separator: str | None) -> Grid:
    """Split a text without its comments and rules at the chosen, the stated or the likeliest separator."""
    hint = _EXCEL_SEPARATOR_HINT.match(text)
    if hint:
        text = blank_first_lines(text, 1)
        separator = separator or _SEPARATOR_OF_MARK.get(hint[1])
    if "{" in text[:100_000]:
        text = _NETWORKX_ATTRIBUTES.sub(r"\g<separator>\g<weight>", text)
    if "--" in text[:2000]:
        text = _HORIZONTAL_RULE.sub("", text)
    separator = separator or _sniff_separator(text)
    text, comments = _without_comments(text, separator)
    return replace(_split_text(text, separator), comments=tuple(comments))


def saved_table_to_grid(text: str) -> Grid:
    """Split a table that this product saved. Every line is a row, and the header shows the separator."""
    mark = re.sub(r"\w", "", text[:10])[:1]
    return _split_text(text, _SEPARATOR_OF_MARK.get(mark, "comma"))


def _sniff_separator(text: str) -> str:
    """Return the separator that the rows have in common, or "space" if there is none."""
    # The sniffer takes neither titles nor rows of several lengths, so it gets only each row's set of marks.
    lines = _INSIDE_CELL.sub("x", "\n".join(sample_lines(text))).split("\n")
    marks = [frozenset(line) & set(_MARKS) for line in lines if re.search(rf"[ {_MARKS}]", line)]
    usual_marks = mode(marks[(len(marks) - 1) // 2 :] or [frozenset()])
    sample = "\n".join("".join(row) for row in marks if row & usual_marks)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_MARKS)
    try:
        return _SEPARATOR_OF_MARK[sniffer.sniff(sample, _MARKS).delimiter]
    except csv.Error:
        return "space"


def _split_text(text: str, separator: str) -> Grid:
    if text.count("\n") > MAX_EDGES + _SAMPLE_LINES:
        check_size(0, text.count("\n") - text.count("\n\n"))
    cells = _read_cells(text, separator, width=1)
    lines = np.arange(1, len(cells) + 1)
    if len(cells) <= text.count("\n", 0, -1):  # A quoted cell spans several lines.
        breaks_in_row = ["".join(row).count("\n") for row in cells[:-1]]
        lines[1:] += np.cumsum(breaks_in_row, dtype=int)
    return replace(Grid.from_cells(cells, lines), separator=separator)


def _read_cells(text: str, separator: str, width: int) -> Array:
    """Return the texts of all cells, in at least ``width`` columns. pandas stops at a row that has more."""
    check_table_size(text.count("\n"), width)
    mark = SEPARATORS[separator]
    line_that_sets_width = mark.join("x" * width) + "\n"
    try:
        frame = pd.read_csv(
            io.BytesIO((line_that_sets_width + text).encode()),
            sep=r"\s+" if separator == "space" else mark,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=separator != "tab",
        )
    except pd.errors.ParserError as error:
        if wider_row := re.search(r"saw (\d+)", str(error)):
            return _read_cells(text, separator, max(int(wider_row[1]), width + width // 2))
        if row := re.search(r"row (\d+)", str(error)):
            raise ExplorerError(_("Line {line}: a quotation mark is never closed.", line=row[1])) from None
        raise
    return frame.to_numpy()[1:]


def _without_comments(text: str, separator: str) -> tuple[str, list[str]]:
    """Take out the comments that start with #, % or //, and return the rest and those comments.

    A line stays if the sign is the start of its first name, as in a table of hashtags.
    """
    if not any(sign in text for sign in ("#", "%", "//")):
        return text, []
    mark = SEPARATORS[separator]
    hashtag_in_later_cell = r"^\S+ +#\w" if separator == "space" else rf"{re.escape(mark)}#\w"
    has_hashtags = bool(re.search(hashtag_in_later_cell, text, re.MULTILINE))
    names_may_start_with_sign = has_hashtags or separator != "space"
    comments = []

    def blank_comment_line(match: re.Match[str]) -> str:
        line = match[0]
        if names_may_start_with_sign and mark in line and re.match(r" *[#%]\w", line):
            return line
        comments.append(line.strip())
        return ""

    def cut_trailing_comment(match: re.Match[str]) -> str:
        comments.append(match["comment"])
        return match["row"]

    text = re.sub(r"^ *(?:#|%|// ).*", blank_comment_line, text, flags=re.MULTILINE)
    if separator == "space":
        row = r'[^"\n]*?\S'
        comment = r"(?:#|//|%) .*" if has_hashtags else r"(?:#|//|% ).*"
    else:
        row = rf'[^"\n{mark}]*[{mark}][^"\n]*?'
        comment = r'(?:#|//) (?!\d)[^"\n]*$'  # "Room # 5" is a name.
    if re.search(rf"[ \t]{comment}", text, re.MULTILINE):  # This is much faster than the full pattern.
        row_with_comment = rf"^(?P<row>{row})[ \t]+(?P<comment>{comment})"
        text = re.sub(row_with_comment, cut_trailing_comment, text, flags=re.MULTILINE)
    return text, comments
