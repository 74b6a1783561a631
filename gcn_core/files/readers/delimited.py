"""Delimited text to a grid of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.grid import Grid, check_cells
from gcn_core.files.readers.numbers import is_number
from gcn_core.files.readers.options import SEPARATORS, Options
from gcn_core.graphs.graph import MAX_EDGES, Array, check_size
from gcn_core.text.translation import _

_SAMPLE_LINES = 200
#: What a Chinese or Japanese keyboard types between cells; then the wide spaces, which names may hold.
_WIDE = (("，、；", ",,;"), ("\u3000\u00a0", "  "))


def after_line(text: str, skipped: int | None) -> str:
    """The other lines keep their numbers."""
    return "\n" * skipped + "".join(text.split("\n", skipped)[skipped:]) if skipped else text


def with_plain_marks(text: str) -> str:
    """Full-width marks separate cells if some line has no other mark. Otherwise they are parts of names.

    The fence that a chat puts round a table goes too.
    """
    text = re.sub(r"(?m)^```.*", "", text) if "```" in text[:2000] else text
    for wide, plain in _WIDE:
        if any(
            re.search(f"[{wide}]", line) and not re.search(r"[,;|\t]", line) for line in sample_lines(text)
        ):
            text = text.translate(str.maketrans(wide, plain))
    return text


def text_grid(text: str, options: Options, verbatim: bool = False) -> Grid:
    """In a ``verbatim`` table every line is a row, whatever it looks like."""
    if text.count("\n") > MAX_EDGES + _SAMPLE_LINES:
        check_size(0, text.count("\n") - text.count("\n\n"))
    separator, comments = options.separator, list[str]()
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's own hint
        names = {mark: name for name, mark in SEPARATORS.items()}
        text, separator = text[stated.end() - 1 :], separator or names.get(stated[1])
    if not verbatim:
        if "{" in text[:100_000]:  # NetworkX's write_edgelist puts a dictionary after each edge
            text = re.sub(
                r"([ ,;\t])\{(?:.*'weight': (?:np\.\w+\()?([^,})]+))?(?:.*':.*|.*(?<=[{\d)]))\}$",
                r"\1\2",
                text,
                flags=re.M,
            )
        if "--" in text[:2000]:  # the rules of a table in Markdown, or as a database prints it
            text = re.sub(r"(?m)^(?=.*--)[-|:+ ]+$", "", text)
    separator = separator or _guess_separator([line.split(" # ")[0] for line in sample_lines(text)])
    if not verbatim:
        text, comments = _without_comments(text, separator)

    mark = SEPARATORS[separator]
    width = max(map(len, _split(sample_lines(text), separator)), default=1)
    while True:
        check_cells(text.count("\n"), width)
        try:
            # The first line fixes the width, so that pandas takes no column for an index.
            cells = pd.read_csv(
                io.BytesIO((mark.join("x" * width) + "\n" + text).encode()),
                sep=r"\s+" if separator == "space" else mark,
                header=None,
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=separator != "tab",
            ).to_numpy()[1:]
            break
        except pd.errors.ParserError as error:
            if wider := re.search(r"saw (\d+)", str(error)):
                width = max(int(wider[1]), 2 * width)
                continue
            if row := re.search(r"row (\d+)", str(error)):
                raise ExplorerError(
                    _("Line {line}: a quotation mark is never closed.", line=row[1])
                ) from None
            raise ExplorerError(
                _("This table could not be read: {detail}", detail=str(error).strip())
            ) from None
    return Grid.of(cells, _line_numbers(cells, text), tuple(comments), separator)


def _line_numbers(cells: Array, text: str) -> Array:
    """Each row's first line. A quoted cell can span several."""
    lines = np.arange(1, len(cells) + 1)
    if len(cells) < text.count("\n") + (not text.endswith("\n")):
        lines[1:] += np.cumsum(["".join(row).count("\n") for row in cells[:-1]], dtype=int)
    return lines


def sample_lines(text: str) -> list[str]:
    lines = (line for line in io.StringIO(text[:1_000_000]) if line.strip(" \n\t,;"))
    plain = (line.rstrip("\n") for line in lines if not re.match(r"\s*(#+|%+|//)\s", line))
    return list(islice(plain, _SAMPLE_LINES))


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == "space":
        lines = [line.strip().replace("\t", " ") for line in lines]
    try:
        return list(csv.reader(lines, delimiter=SEPARATORS[separator], skipinitialspace=True))
    except csv.Error:
        raise ExplorerError(
            _("This is not a table: one of its cells is over 130,000 characters long.")
        ) from None


def _guess_separator(lines: list[str]) -> str:
    """The mark that splits most lines into the same number of cells. Spaces only if no other does."""
    scores, split = {}, {name: _split(lines, name) for name in SEPARATORS}
    for name, rows in split.items():
        widths = [len(row) for row in rows]
        many = [width for width in widths if width > 1]
        if many and (2 * len(many) > len(widths) or min(widths[-max(2, len(many)) :]) > 1):
            scores[name] = max(Counter(many).values())
    for name in scores.keys() - {"comma"}:
        with_comma = [cell for row in split[name][len(lines) // 2 :] for cell in row if "," in cell]
        if with_comma and all(is_number(cell) and cell[-1] != "," for cell in with_comma):  # decimal commas
            scores.pop("comma", None)
    if "tab" in scores and not all("\t" in line for line in lines[len(lines) // 2 :]):
        alike = len({len(row) for row in split["space"][len(lines) // 2 :]}) == 1
        scores["tab"] *= not alike  # columns lined up with tabs and spaces alike
    marks = [name for name in scores if name != "space" and scores[name]]
    return max(marks, key=lambda name: scores[name], default="space")


def _without_comments(text: str, separator: str) -> tuple[str, list[str]]:
    """Blank the lines that start with #, % or //, unless their first name does, and remarks after a row."""
    if not any(marker in text for marker in ("#", "%", "//")):
        return text, []
    mark, comments = SEPARATORS[separator], []
    hashtags = re.search(r"^\S+ +#\w" if separator == "space" else rf"{re.escape(mark)}#\w", text, re.M)

    def blank(line: re.Match[str]) -> str:
        is_row = mark in line[0] and re.match(r" *[#%]\w", line[0]) and (hashtags or separator != "space")
        if is_row:
            return line[0]
        comments.append(line[0].strip())
        return ""

    text = re.sub(r"^ *(?:#|%|// ).*", blank, text, flags=re.M)
    if separator == "space":
        row, remark = r'[^"\n]*?\S', r"(?:#|//|%) .*" if hashtags else r"(?:#|//|% ).*"
    else:  # "Room # 5" is a name
        row, remark = rf'[^"\n{mark}]*[{mark}][^"\n]*?', r'(?:#|//) (?!\d)[^"\n]*$'

    def cut(line: re.Match[str]) -> str:
        comments.append(line[2])
        return line[1]

    if re.search(rf"[ \t]{remark}", text, re.M):
        text = re.sub(rf"(?m)^({row})[ \t]+({remark})", cut, text)
    return text, comments
