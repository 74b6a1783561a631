"""A table of text cells, from delimited text or a sheet. It does not yet know what the table means."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.numbers import is_number, parse_numbers
from gcn_core.files.readers.options import SEPARATORS, Options
from gcn_core.files.readers.parsed import Log
from gcn_core.graphs.graph import MAX_EDGES, Array, check_size
from gcn_core.text.translation import _

MAX_CELLS = 26_000_000
_MAX_COLUMNS = 20_000
_SAMPLE_LINES = 200
#: The apostrophe that keeps a spreadsheet from running a cell as a formula.
_GUARD = re.compile(r"'(?='*[-=+@])")


@dataclass(frozen=True)
class Grid:
    """Cell (r, c) is ``words[codes[r, c]]``, and code 0 is the empty cell.

    Work on words is done once each.
    """

    codes: Array
    words: Array
    lines: Array
    comments: tuple[str, ...] = ()
    separator: str = ""

    @classmethod
    def of(cls, cells: Array, lines: Array, comments: tuple[str, ...] = (), separator: str = "") -> "Grid":
        """Trims the cells, and leaves out empty rows and columns."""
        codes, words = pd.factorize(np.concatenate([np.array([""], dtype=object), cells.ravel()]))
        codes = codes[1:].reshape(cells.shape)
        if re.search(r"\0[\s']|\s\0", "\0".join([*words, ""])):
            trimmed = [word[1:] if _GUARD.match(word) else word for word in map(str.strip, words)]
            merged, words = pd.factorize(np.array(trimmed, dtype=object))
            codes = merged[codes]
        return cls(codes, words, lines, comments, separator).take(slice(None))

    def take(self, rows: slice | Array) -> "Grid":
        codes, lines = self.codes[rows], self.lines[rows]
        if not codes.all():
            filled = codes.any(axis=1)
            codes, lines = codes[filled][:, codes.any(axis=0)], lines[filled]
        return replace(self, codes=codes, lines=lines)

    def row(self, r: int) -> list[str]:
        return list(self.words[self.codes[r]])

    def numbers(self, codes: Array, lines: Array, decimal: str | None, blank: float, log: Log) -> Array:
        """Some of the cells as numbers. ``lines`` goes with the first axis of ``codes``."""
        used = np.flatnonzero(np.bincount(codes.ravel(), minlength=1)[1:]) + 1

        def locate(position: int, problem: str) -> str:
            line = lines[np.argwhere(codes == used[position])[0][0]]
            return _("Line {line}: {problem}", line=line, problem=problem)

        values = np.full(len(self.words), blank)
        values[used], mark = parse_numbers(self.words[used], decimal, locate, self.separator == "semicolon")
        log.understood.setdefault("decimal", mark)
        return values[codes]

    def numeric_share(self, codes: Array) -> float:
        """Of the first filled cells, the share that are numbers."""
        sample = codes[:300].ravel()[:3000]
        sample = sample[sample > 0]
        return float(np.mean([is_number(word) for word in self.words[sample]])) if len(sample) else 0.0


def text_grid(text: str, options: Options) -> Grid:
    skipped = options.skip_rows or 0
    if skipped:
        text = "\n" * skipped + "".join(text.split("\n", skipped)[skipped:])
    if text.count("\n") > MAX_EDGES + _SAMPLE_LINES:
        check_size(0, text.count("\n") - text.count("\n\n"))
    separator = options.separator
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's own hint
        names = {mark: name for name, mark in SEPARATORS.items()}
        text, separator = text[stated.end() - 1 :], separator or names.get(stated[1])
    if " {" in text[:100_000]:  # NetworkX's write_edgelist puts a dictionary after each edge
        text = re.sub(r" \{(?:.*'weight': (?:np\.\w+\()?([^,})]+))?.*\}$", r" \1", text, flags=re.M)
    separator = separator or _guess_separator(_sample(text))
    text, comments = _without_comments(text, separator)

    mark = SEPARATORS[separator]
    width = max(map(len, _split(_sample(text), separator)), default=1)
    while True:
        if width > _MAX_COLUMNS or width * text.count("\n") > MAX_CELLS:
            raise ExplorerError(
                _(
                    "This table is too large: the limit is {cells:,} cells, in up to {columns:,} columns.",
                    cells=MAX_CELLS,
                    columns=_MAX_COLUMNS,
                )
            )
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
    return Grid.of(cells, _line_numbers(cells, text), comments, separator)


def _line_numbers(cells: Array, text: str) -> Array:
    """Each row's first line. A quoted cell can span several."""
    lines = np.arange(1, len(cells) + 1)
    if len(cells) < text.count("\n") + (not text.endswith("\n")):
        lines[1:] += np.cumsum(["".join(row).count("\n") for row in cells[:-1]], dtype=int)
    return lines


def _sample(text: str) -> list[str]:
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
        if with_comma and all(map(is_number, with_comma)):  # they are decimal commas
            scores.pop("comma", None)
    if "tab" in scores and not all("\t" in line for line in lines[len(lines) // 2 :]):
        alike = len({len(row) for row in split["space"][len(lines) // 2 :]}) == 1
        scores["tab"] *= not alike  # columns lined up with tabs and spaces alike
    marks = [name for name in scores if name != "space" and scores[name]]
    return max(marks, key=lambda name: scores[name], default="space")


def _without_comments(text: str, separator: str) -> tuple[str, tuple[str, ...]]:
    """Blank the lines that start with #, % or //, unless they are rows whose first name starts so."""
    if not any(marker in text for marker in ("#", "%", "//")):
        return text, ()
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
        text = re.sub(r" # .*", "", text)
    return text, tuple(comments)
