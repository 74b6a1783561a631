"""A table of text cells, from delimited text or a sheet. It does not yet know what the table means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.numbers import floats_as_integers, is_number, parse_numbers
from gcn_core.files.readers.parsed import ReadLog
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

MAX_CELLS = 26_000_000
SHOWN_ROWS = 5
_MAX_COLUMNS = 20_000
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
        codes, words = _factorized([""], cells.ravel())
        codes = codes[1:].reshape(cells.shape)
        if re.search(r"\0[\s']|\s\0", "\0".join([*words, ""])):
            trimmed = [word[1:] if _GUARD.match(word) else word for word in map(str.strip, words)]
            merged, words = _factorized(trimmed)
            codes = merged[codes]
        return cls(codes, words, lines, comments, separator).take(slice(None))

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]]) -> "Grid":
        width = max(map(len, rows), default=0)
        check_cells(len(rows), width)
        cells = np.array([[*row, *[""] * (width - len(row))] for row in rows], dtype=object)
        return cls.of(cells.reshape(len(rows), width), np.arange(1, len(rows) + 1))

    def take(self, rows: slice | Array) -> "Grid":
        codes, lines = self.codes[rows], self.lines[rows]
        if not codes.all():
            filled = codes.any(axis=1)
            codes, lines = codes[filled][:, codes.any(axis=0)], lines[filled]
        return replace(self, codes=codes, lines=lines)

    def row(self, r: int) -> list[str]:
        return list(self.words[self.codes[r]])

    def first_rows(self) -> dict[int, list[str]]:
        return {int(line): self.row(r) for r, line in enumerate(self.lines[:SHOWN_ROWS])}

    def counts(self, codes: Array) -> bool:
        """Whether these cells count up from 0 or 1, as row numbers do."""
        first = list(self.words[codes[:50]])
        return any(first == [str(i + start) for i in range(len(first))] for start in (0, 1))

    def are_whole(self, codes: Array) -> bool:
        """Whether the first of these cells are all whole numbers, from 0 up."""
        words = self.words[codes.ravel()[:3000]]
        return all(word.isdecimal() for word in floats_as_integers(words) or words)

    def whole(self, codes: Array) -> "tuple[Grid, Array]":
        """These cells with 2 for 2.0, if all of them are such floats, and a grid that has the new words."""
        if floats_as_integers(self.words[codes[:20]]) is None:
            return self, codes
        used, places = np.unique(codes, return_inverse=True)
        if (names := floats_as_integers(self.words[used])) is None:
            return self, codes
        merged, words = _factorized(self.words, names)
        return replace(self, words=words), merged[len(self.words) :][places]

    def numbers(self, codes: Array, lines: Array, decimal: str | None, blank: float, log: ReadLog) -> Array:
        """Some of the cells as numbers. ``lines`` goes with the first axis of ``codes``."""
        used = np.flatnonzero(np.bincount(codes.ravel(), minlength=1)[1:]) + 1

        def locate(position: int, problem: str) -> str:
            line = lines[np.argwhere(codes == used[position])[0][0]]
            return _("Line {line}: {problem}", line=line, problem=problem)

        values = np.full(len(self.words), blank)
        values[used], mark = parse_numbers(self.words[used], decimal, locate, self.separator == "semicolon")
        log.resolved_options.setdefault("decimal", mark)
        return values[codes]

    def numeric_share(self, codes: Array) -> float:
        """Of the first filled cells, the share that are numbers."""
        sample = codes[:300].ravel()[:3000]
        sample = sample[sample > 0]
        return float(np.mean([is_number(word) for word in self.words[sample]])) if len(sample) else 0.0


def _factorized(*parts: Sequence[str] | Array) -> tuple[Array, Array]:
    """A code for each of the texts, and the different texts in the order of their codes."""
    # Given nothing but text, pandas compares C strings, which end at a NUL and cannot hold a lone surrogate.
    not_text = [0]
    codes, words = pd.factorize(
        np.concatenate([np.asarray(part, dtype=object) for part in (not_text, *parts)])
    )
    codes -= 1
    return codes[1:], words[1:]


def check_cells(rows: int, width: int) -> None:
    if width > _MAX_COLUMNS or width * rows > MAX_CELLS:
        raise ExplorerError(
            _(
                "This table is too large: the limit is {cells:,} cells, in up to {columns:,} columns.",
                cells=MAX_CELLS,
                columns=_MAX_COLUMNS,
            )
        )
