"""A table of text cells, from delimited text, a sheet or an array, whose meaning is not yet known."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.numbers import floats_as_integers, is_number, parse_numbers
from gcn_core.files.readers.parsed import ReadLog, numbers_as_names
from gcn_core.graphs.graph import Array
from gcn_core.text.translation import _

MAX_CELLS = 26_000_000
PREVIEW_ROWS = 5
#: The guesses about a table look at no more than so many of its rows, and so many of its cells.
SAMPLE_ROWS = 300
_SAMPLE_CELLS = 3000
_MAX_COLUMNS = 20_000
#: The apostrophe that keeps a spreadsheet from running a cell as a formula.
_FORMULA_GUARD = re.compile(r"'(?='*[-=+@])")
#: In cells that are joined by NULs, a space at either end of a cell or an apostrophe at its start.
_NEEDS_TRIMMING = re.compile(r"\0[\s']|\s\0")


@dataclass(frozen=True)
class Grid:
    """A table that stores each different text once, so that work on a text is done only once.

    The cell in row r and column c is ``words[codes[r, c]]``. Code 0 is the empty cell, so ``codes > 0`` marks
    the filled cells, and two cells are equal if their codes are. The methods that take ``codes`` work on any
    selection of the cells.

    Attributes
    ----------
    codes
        The code of each cell, of shape (rows, columns).
    words
        The text of each code.
    lines
        The line of the file on which each row starts, counted from 1, of shape (rows,).
    comments
        The comments that were taken out of the text.
    separator
        The key in ``SEPARATORS`` of what split the text, or an empty text if the cells came ready-made.
    """

    codes: Array
    words: Array
    lines: Array
    comments: tuple[str, ...] = ()
    separator: str = ""

    @classmethod
    def from_cells(cls, cells: Array, lines: Array | None = None) -> "Grid":
        """Build a grid from a matrix of texts, trimmed and without its empty rows and columns.

        Without ``lines``, the rows are numbered from 1.
        """
        if lines is None:
            lines = np.arange(1, len(cells) + 1)
        codes, words = _factorize([""], cells.ravel())
        codes = codes[1:].reshape(cells.shape)
        if _NEEDS_TRIMMING.search("\0".join([*words, ""])):
            new_codes, words = _factorize(list(map(_trim, words)))
            codes = new_codes[codes]
        return cls(codes, words, lines).take_rows(slice(None))

    @classmethod
    def from_rows(cls, rows: Collection[Sequence[str]], lines: Array | None = None) -> "Grid":
        """Build a grid from rows of texts. Short rows are filled up with empty cells."""
        width = max(map(len, rows), default=0)
        check_table_size(len(rows), width)
        padded = [[*row, *[""] * (width - len(row))] for row in rows]
        return cls.from_cells(np.array(padded, dtype=object).reshape(len(rows), width), lines)

    @property
    def n_rows(self) -> int:
        """The number of rows, including any header."""
        return self.codes.shape[0]

    @property
    def n_columns(self) -> int:
        """The number of columns, including any that names or numbers the rows."""
        return self.codes.shape[1]

    def take_rows(self, rows: slice | Array) -> "Grid":
        """Return a grid of some of the rows, without the rows and columns that are then empty."""
        codes = self.codes[rows]
        lines = self.lines[rows]
        if not codes.all():
            filled_rows = codes.any(axis=1)
            filled_columns = codes.any(axis=0)
            codes = codes[filled_rows][:, filled_columns]
            lines = lines[filled_rows]
        return replace(self, codes=codes, lines=lines)

    def row(self, r: int) -> list[str]:
        """Return the texts of one row, including the empty ones."""
        return list(self.words[self.codes[r]])

    def split_header(self, has_header: bool) -> "tuple[list[str], Grid]":
        """Return a title for each column, which is empty if there is no header, and the rows below."""
        if not has_header:
            return [""] * self.n_columns, self
        titles = self.row(0)
        body = replace(self, codes=self.codes[1:], lines=self.lines[1:])
        # R and pandas print row numbers without a title above them, so the titles stand too far to the left.
        if not titles[-1] and body.codes[:, -1].all() and body.counts_up(body.codes[:, 0]):
            titles = ["", *titles[:-1]]
        return titles, body

    def column(self, c: int) -> Array:
        """Return the texts of one column, including the empty ones."""
        return self.words[self.codes[:, c]]

    def preview_rows(self) -> dict[int, list[str]]:
        """Return the first rows by their line numbers."""
        return {int(line): self.row(r) for r, line in enumerate(self.lines[:PREVIEW_ROWS])}

    def counts_up(self, codes: Array) -> bool:
        """Return whether the first of these cells count up from 0 or 1, as row numbers do."""
        return is_counting(list(self.words[codes[:50]]))

    def are_whole_numbers(self, codes: Array) -> bool:
        """Return whether the first of these cells are all whole numbers from 0 up, such as 2 or 2.0."""
        words = self.words[codes.ravel()[:_SAMPLE_CELLS]]
        return all(word.isdecimal() for word in floats_as_integers(words) or words)

    def with_floats_as_integers(self, c: int, first_row: int = 0) -> "Grid":
        """Rewrite 2.0 as 2 in a column, if all its cells from ``first_row`` on are such floats."""
        cells = self.codes[first_row:, c]
        if floats_as_integers(self.words[cells[:20]]) is None:  # The first cells rule out most columns.
            return self
        used_codes, inverse = np.unique(cells, return_inverse=True)
        integers = floats_as_integers(self.words[used_codes])
        if integers is None:
            return self
        all_codes, words = _factorize(self.words, integers)
        codes = self.codes.copy()
        codes[first_row:, c] = all_codes[len(self.words) :][inverse]
        return replace(self, codes=codes, words=words)

    def to_numbers(self, codes: Array, decimal: str | None, log: ReadLog, *, blank: float) -> Array:
        """Parse cells of shape (rows,) or (rows, columns) as numbers, with ``blank`` for an empty one.

        ``decimal`` is "point" or "comma", or None to find out which it is. It is recorded in the log.
        """
        occurrences = np.bincount(codes.ravel(), minlength=1)
        used_codes = np.flatnonzero(occurrences[1:]) + 1

        def locate(position: int, problem: str) -> str:
            first_row = np.argwhere(codes == used_codes[position])[0][0]
            return _("Line {line}: {problem}", line=self.lines[first_row], problem=problem)

        value_of_code = np.full(len(self.words), blank)
        european = self.separator == "semicolon"
        value_of_code[used_codes], mark = parse_numbers(
            self.words[used_codes], decimal, locate, european=european
        )
        log.resolved_options.setdefault("decimal", mark)
        return value_of_code[codes]

    def numeric_share(self, codes: Array) -> float:
        """Return the share of numbers among the first filled cells, or 0 if none is filled."""
        sample = filled_cells(codes[:SAMPLE_ROWS].ravel()[:_SAMPLE_CELLS])
        if len(sample) == 0:
            return 0.0
        return float(np.mean([is_number(word) for word in self.words[sample]]))

    def has_numbers(self, codes: Array) -> bool:
        """Return whether any of the first filled cells is a number."""
        return self.numeric_share(codes) > 0


def filled_cells(codes: Array) -> Array:
    """Return the codes of the cells that are not empty, as a vector."""
    return codes[codes > 0]


def is_counting(texts: list[str], starts: tuple[int, ...] = (0, 1)) -> bool:
    """Return whether the texts are consecutive whole numbers that begin with one of ``starts``."""
    return any(texts == numbers_as_names(len(texts), start) for start in starts)


def check_table_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that has too many columns or cells, before its memory is allocated."""
    if n_columns > _MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        raise ExplorerError(
            _(
                "This table is too large: the limit is {cells:,} cells, in up to {columns:,} columns.",
                cells=MAX_CELLS,
                columns=_MAX_COLUMNS,
            )
        )


def _trim(word: str) -> str:
    word = word.strip()
    return word[1:] if _FORMULA_GUARD.match(word) else word


def _factorize(*parts: Sequence[str] | Array) -> tuple[Array, Array]:
    """Return a code for each of the texts, and the different texts in the order of their codes."""
    # Given nothing but text, pandas compares C strings, which end at a NUL and cannot hold a lone surrogate.
    not_text = [0]
    values = np.concatenate([np.asarray(part, dtype=object) for part in (not_text, *parts)])
    codes, words = pd.factorize(values)
    codes -= 1
    return codes[1:], words[1:]
