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

    def below_header(self) -> "Grid":
        """Return all rows but the first. Unlike ``take_rows``, keep the columns that are then empty."""
        return replace(self, codes=self.codes[1:], lines=self.lines[1:])

    def row(self, r: int) -> list[str]:
        """Return the texts of one row, including the empty ones."""
        return list(self.words[self.codes[r]])

    def preview_rows(self) -> dict[int, list[str]]:
        """Return the first rows by their line numbers."""
        return {int(line): self.row(r) for r, line in enumerate(self.lines[:PREVIEW_ROWS])}

    def counts_up(self, codes: Array) -> bool:
        """Return whether the first of these cells count up from 0 or 1, as row numbers do."""
        return is_counting(list(self.words[codes[:50]]))

    def lacks_title_of_row_numbers(self, titles: list[str]) -> bool:
        """Return whether the titles of these rows stand one column too far to the left.

        That is how R and pandas print a table: with row numbers, but with no title above them.
        """
        return not titles[-1] and bool(self.codes[:, -1].all()) and self.counts_up(self.codes[:, 0])

    def are_whole_numbers(self, codes: Array) -> bool:
        """Return whether the first of these cells are all whole numbers from 0 up, such as 2 or 2.0."""
        words = self.words[codes.ravel()[:_SAMPLE_CELLS]]
        return all(word.isdecimal() for word in floats_as_integers(words) or words)

    def with_floats_as_integers(self, codes: Array) -> "tuple[Grid, Array]":
        """Rewrite 2.0 as 2 in a column of cells, if all of them are such floats.

        Returns
        -------
        grid
            A grid with the same cells that also has the new words, or this grid if nothing was rewritten.
        codes
            The new codes of the given cells.
        """
        if floats_as_integers(self.words[codes[:20]]) is None:  # The first cells rule out most columns.
            return self, codes
        used_codes, inverse = np.unique(codes, return_inverse=True)
        integers = floats_as_integers(self.words[used_codes])
        if integers is None:
            return self, codes
        all_codes, words = _factorize(self.words, integers)
        integer_codes = all_codes[len(self.words) :]
        return replace(self, words=words), integer_codes[inverse]

    def to_numbers(
        self, codes: Array, lines: Array, decimal: str | None, log: ReadLog, *, blank: float
    ) -> Array:
        """Parse some of the cells as numbers, and record their decimal mark in the log.

        Parameters
        ----------
        codes
            The cells, of shape (rows,) or (rows, columns). The result has the same shape.
        lines
            The line of each of those rows, for the message on a cell that is not a number.
        decimal
            "point" or "comma", or None to find out which it is.
        blank
            The value of an empty cell.
        """
        occurrences = np.bincount(codes.ravel(), minlength=1)
        used_codes = np.flatnonzero(occurrences[1:]) + 1

        def locate(position: int, problem: str) -> str:
            first_row = np.argwhere(codes == used_codes[position])[0][0]
            return _("Line {line}: {problem}", line=lines[first_row], problem=problem)

        numbers = parse_numbers(
            self.words[used_codes], decimal, locate, european=self.separator == "semicolon"
        )
        log.resolved_options.setdefault("decimal", numbers.decimal_mark)
        value_of_code = np.full(len(self.words), blank)
        value_of_code[used_codes] = numbers.values
        return value_of_code[codes]

    def numeric_share(self, codes: Array) -> float:
        """Return the share of numbers among the first filled cells, or 0 if none is filled."""
        sample = codes[:SAMPLE_ROWS].ravel()[:_SAMPLE_CELLS]
        sample = filled_cells(sample)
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
