"""Split delimited text into a grid of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, check_table_size
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import SEPARATORS, Options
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
    """
    if "```" in text[:2000]:
        text = _CODE_FENCE.sub("", text)
    for wide, plain in _PLAIN_SEPARATORS.items():
        lines = sample_lines(text)
        if any(re.search(f"[{wide}]", line) and not re.search(r"[,;|\t]", line) for line in lines):
            text = text.translate(str.maketrans(wide, plain))
    return text


def sample_lines(text: str) -> list[str]:
    """Return the first lines that are neither empty nor comments. The guesses about a text rest on them."""
    lines = (line for line in io.StringIO(text[:_SAMPLE_CHARACTERS]) if line.strip(" \n\t,;"))
    content = (line.rstrip("\n") for line in lines if not _COMMENT_LINE.match(line))
    return list(islice(content, _SAMPLE_LINES))


def text_to_grid(text: str, options: Options, *, verbatim: bool = False) -> Grid:
    """Split a text at the chosen or the likeliest separator.

    In a ``verbatim`` table every line is a row, even if it looks like a comment or a rule.
    """
    if text.count("\n") > MAX_EDGES + _SAMPLE_LINES:
        check_size(0, text.count("\n") - text.count("\n\n"))
    text, stated_separator = _without_separator_hint(text)
    if not verbatim:
        text = _without_markup(text)
    separator = options.separator or stated_separator or _guess_separator(text)
    comments: list[str] = []
    if not verbatim:
        text, comments = _without_comments(text, separator)
    cells = _read_cells(text, separator)
    return Grid.from_cells(cells, _line_numbers(cells, text), tuple(comments), separator)


def _without_separator_hint(text: str) -> tuple[str, str | None]:
    """Empty a first line such as Excel's "sep=;", and return the name of the separator that it states."""
    hint = _EXCEL_SEPARATOR_HINT.match(text)
    if not hint:
        return text, None
    name_of_mark = {mark: name for name, mark in SEPARATORS.items()}
    return text[hint.end() - 1 :], name_of_mark.get(hint[1])


def _without_markup(text: str) -> str:
    """Reduce NetworkX's dictionaries to their weights, and empty the lines that are horizontal rules."""
    if "{" in text[:100_000]:
        text = _NETWORKX_ATTRIBUTES.sub(r"\g<separator>\g<weight>", text)
    if "--" in text[:2000]:
        text = _HORIZONTAL_RULE.sub("", text)
    return text


def _read_cells(text: str, separator: str) -> Array:
    """Return the texts of all cells, of shape (rows, columns). Try again if a later row is wider."""
    mark = SEPARATORS[separator]
    width = max(map(len, _split_lines(sample_lines(text), separator)), default=1)
    while True:
        check_table_size(text.count("\n"), width)
        # A dummy first line fixes the width, so that pandas takes no column for an index.
        dummy_line = mark.join("x" * width) + "\n"
        try:
            frame = pd.read_csv(
                io.BytesIO((dummy_line + text).encode()),
                sep=r"\s+" if separator == "space" else mark,
                header=None,
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=separator != "tab",
            )
        except pd.errors.ParserError as error:
            wider_row = re.search(r"saw (\d+)", str(error))
            if not wider_row:
                raise _table_error(str(error)) from None
            width = max(int(wider_row[1]), 2 * width)
        else:
            return frame.to_numpy()[1:]


def _table_error(pandas_message: str) -> ExplorerError:
    row = re.search(r"row (\d+)", pandas_message)
    if row:
        return ExplorerError(_("Line {line}: a quotation mark is never closed.", line=row[1]))
    return ExplorerError(_("This table could not be read: {detail}", detail=pandas_message.strip()))


def _line_numbers(cells: Array, text: str) -> Array:
    """Return the first line of each row. A quoted cell can span several lines."""
    lines = np.arange(1, len(cells) + 1)
    n_lines = text.count("\n")
    if not text.endswith("\n"):
        n_lines += 1
    if len(cells) < n_lines:
        breaks_in_row = ["".join(row).count("\n") for row in cells[:-1]]
        lines[1:] += np.cumsum(breaks_in_row, dtype=int)
    return lines


def _split_lines(lines: list[str], separator: str) -> list[list[str]]:
    if separator == "space":
        lines = [line.strip().replace("\t", " ") for line in lines]
    try:
        return list(csv.reader(lines, delimiter=SEPARATORS[separator], skipinitialspace=True))
    except csv.Error:
        raise ExplorerError(
            _("This is not a table: one of its cells is over 130,000 characters long.")
        ) from None


def _guess_separator(text: str) -> str:
    """Return the separator that splits most lines into the same number of cells, or "space" if none does."""
    lines = [line.split(" # ")[0] for line in sample_lines(text)]
    rows_by_separator = {name: _split_lines(lines, name) for name in SEPARATORS}
    scores = {name: _count_even_rows(rows) for name, rows in rows_by_separator.items()}
    candidates = [name for name in SEPARATORS if scores[name] > 0]

    # The exceptions look only at the second half of the sample, which is clear of titles and headers.
    middle = len(lines) // 2
    excluded = {"space"}
    if any(_has_decimal_commas(rows_by_separator[name][middle:]) for name in candidates if name != "comma"):
        excluded.add("comma")
    some_lines_lack_tabs = not all("\t" in line for line in lines[middle:])
    spaces_split_evenly = len({len(row) for row in rows_by_separator["space"][middle:]}) == 1
    if some_lines_lack_tabs and spaces_split_evenly:  # The columns are lined up with tabs and spaces alike.
        excluded.add("tab")
    candidates = [name for name in candidates if name not in excluded]
    return max(candidates, key=lambda name: scores[name], default="space")


def _count_even_rows(rows: list[list[str]]) -> int:
    """Count the rows of the commonest width above 1. Return 0 unless most rows, or the last ones, split."""
    widths = [len(row) for row in rows]
    split_widths = [width for width in widths if width > 1]
    if not split_widths:
        return 0
    most_rows_split = 2 * len(split_widths) > len(widths)
    last_rows_split = min(widths[-max(2, len(split_widths)) :]) > 1
    if not (most_rows_split or last_rows_split):
        return 0
    return max(Counter(split_widths).values())


def _has_decimal_commas(rows: list[list[str]]) -> bool:
    cells = (cell for row in rows for cell in row)
    with_comma = [cell for cell in cells if "," in cell]
    return bool(with_comma) and all(is_number(cell) and not cell.endswith(",") for cell in with_comma)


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
