"""Write tables and matrices as CSV, LaTeX, Markdown and .npy."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcn_core.graphs.graph import Array
from gcn_core.text.latex import signs_to_commands
from gcn_core.text.notation import escape_latex, format_decimal, format_exact
from gcn_core.text.translation import _

#: The corner cell of a saved matrix. It tells people, and our reader, that column j sends to row i.
MATRIX_CORNER = "to \\ from"
#: The LaTeX for each sign that can stand between two matrices.
LATEX_SIGNS = {"": r"\qquad", "·": "", "+": "+", "=": "=", "σ→": r"\xrightarrow{\sigma}"}
_LATEX_DECIMALS = 4
_MAX_BMATRIX_COLUMNS = 10
#: Finding a number's exact form is slow, so this many are remembered.
_CACHED_NUMBERS = 10_000
_LAST_LATIN_1_CHARACTER = "\xff"
_SPREADSHEET_FORMULA = re.compile(r"'*[-=+@]")
_NEGATIVE_NUMBER = re.compile(r"-[\d.]+")


@dataclass(frozen=True, eq=False)
class Table:
    """A table or a matrix that can be exported.

    Attributes
    ----------
    header, rows
        The cells. Those of a matrix include the names of its rows and columns.
    values
        The numbers of a matrix without the names, of shape (rows, columns). None for any other table.
    exact
        Whether LaTeX shows the numbers of a matrix as fractions and roots where it can.
    title, sign
        The name of a matrix that stands among several, and the sign before it, such as · or =.
    symbol
        The name of a matrix on the blackboard, in LaTeX.
    marked
        The row and the column that are pointed at on the blackboard. Either may be None.
    sums
        The sums of the rows and of the columns that the blackboard shows. Either may be None.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    values: Array | None = None
    exact: bool = True
    title: str = ""
    sign: str = ""
    symbol: str = ""
    marked: tuple[int | None, int | None] = (None, None)
    sums: tuple[Array | None, Array | None] = (None, None)

    @classmethod
    def from_matrix(
        cls, values: Array, names: Sequence[str], columns: Sequence[str] | None = None, exact: bool = True
    ) -> "Table":
        """Build the table of a matrix whose rows are the nodes called ``names``.

        Without ``columns``, the matrix is square and its columns are the same nodes.
        """
        header = [MATRIX_CORNER, *names] if columns is None else ["node", *columns]
        rows = [[name, *row] for name, row in zip(names, values.tolist(), strict=True)]
        return cls(header, rows, values, exact)

    def csv(self) -> str:
        """Return the header and the rows as CSV."""
        return csv_text([self.header, *self.rows])

    def csv_file(self) -> bytes:
        """Return the content of a CSV file of this table."""
        return encode_csv(self.csv())

    def latex(self) -> str:
        """Return LaTeX source. That of a matrix needs amsmath, and that of a table needs no package."""
        if self.values is None:
            return self._latex_tabular()
        return "".join(_latex_matrix(self.latex_cells(), width=self.values.shape[1]))

    def _latex_tabular(self) -> str:
        head, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in (self.header, *self.rows))
        alignments = "l" + "r" * (len(self.header) - 1)
        begin = rf"\begin{{tabular}}{{{alignments}}}"
        text = "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"])
        if max(text) <= _LAST_LATIN_1_CHARACTER:
            return text
        advice = _(
            "Some names are not in Latin-1. Compile with XeLaTeX or LuaLaTeX, and a font that has them."
        )
        return f"% {advice}\n{text}"

    def latex_cells(self) -> list[list[str]]:
        """Return each number of the matrix in LaTeX, row by row."""

        @cache
        def to_latex(value: float) -> str:
            if self.exact:
                return format_exact(value, latex=True)
            return format_decimal(value, _LATEX_DECIMALS, latex=True)

        return [list(map(to_latex, row)) for row in np.asarray(self.values).tolist()]

    def markdown(self) -> str:
        """Return a Markdown table. The cells are not escaped."""
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def tables_to_csv(tables: Sequence[Table]) -> str:
    """Return the tables as CSV. Several stand one under another, each below its title."""
    if len(tables) == 1:
        return tables[0].csv()
    return "\n".join(csv_text([[table.title]]) + table.csv() for table in tables)


def tables_to_latex(tables: Sequence[Table]) -> str:
    """Return the tables as LaTeX. Several follow one another, each under a comment with its title."""
    if len(tables) == 1:
        return tables[0].latex() + "\n"
    signs = ["", *(LATEX_SIGNS[table.sign] for table in tables[1:])]
    return "".join(
        f"{sign} % {table.title}\n{table.latex()}\n".lstrip()
        for sign, table in zip(signs, tables, strict=True)
    )


def tables_to_numpy(tables: Sequence[Table]) -> bytes:
    """Return one matrix as an .npy file, or several as an .npz file in which they go by their titles."""
    buffer = io.BytesIO()
    if len(tables) == 1:
        np.save(buffer, np.asarray(tables[0].values), allow_pickle=False)
    else:
        np.savez(buffer, allow_pickle=False, **{table.title: np.asarray(table.values) for table in tables})
    return buffer.getvalue()


def sparse_matrix_csv(matrix: sp.csr_array, names: Sequence[str]) -> Iterator[str]:
    """Yield a square matrix as `Table.csv` writes it, one row at a time, so that it is never held whole."""
    yield csv_text([[MATRIX_CORNER, *names]])
    for name, cells in zip(names, formatted_rows(matrix, _csv_cell), strict=True):
        # Only the name can need quotes. The empty cell brings the comma after it.
        yield csv_text([[name, ""]]).removesuffix("\n") + ",".join(cells) + "\n"


def sparse_matrix_latex(matrix: sp.csr_array) -> Iterator[str]:
    """Yield a matrix as `Table.latex` writes it, one row at a time."""
    to_latex = lru_cache(_CACHED_NUMBERS)(partial(format_exact, latex=True))
    return _latex_matrix(formatted_rows(matrix, to_latex), width=matrix.shape[1])


def formatted_rows(matrix: sp.csr_array, format_number: Callable[[float], str]) -> Iterator[list[str]]:
    """Yield each row of a sparse matrix as text, with its zeros."""
    zeros = [format_number(0.0)] * matrix.shape[1]
    for start, end in pairwise(matrix.indptr):
        cells = zeros.copy()
        for column, value in zip(matrix.indices[start:end], matrix.data[start:end].tolist(), strict=True):
            cells[column] = format_number(value)
        yield cells


def _latex_matrix(rows: Iterable[list[str]], width: int) -> Iterator[str]:
    is_wide = width > _MAX_BMATRIX_COLUMNS
    yield f"\\left[\\begin{{array}}{{*{{{width}}}{{c}}}}\n" if is_wide else "\\begin{bmatrix}\n"
    separator = ""
    for cells in rows:
        yield separator + " & ".join(cells)
        separator = " \\\\\n"
    yield "\n\\end{array}\\right]" if is_wide else "\n\\end{bmatrix}"


def _latex_cell(cell: Any) -> str:
    text = format_decimal(cell, _LATEX_DECIMALS) if isinstance(cell, float) else str(cell)
    return signs_to_commands(escape_latex(text))


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Return the rows as CSV.

    Text that a spreadsheet would run as a formula gets an apostrophe, which our reader takes off again.
    """
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return buffer.getvalue()


def encode_csv(text: str) -> bytes:
    """Return CSV as the content of a file. Without the byte-order mark, Excel would not read it as UTF-8."""
    return text.encode("utf-8-sig")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, str) and _SPREADSHEET_FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value):
        return f"'{value}"
    return value
