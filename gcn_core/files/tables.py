"""Tables and matrices as CSV, LaTeX, Markdown and .npy."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from gcn_core.graphs.graph import Array
from gcn_core.text.latex import signs_to_commands
from gcn_core.text.notation import escape_latex, format_decimal, format_exact
from gcn_core.text.translation import _

#: The corner of a saved matrix. It tells people, and our reader, that column j sends to row i.
MATRIX_CORNER = "to \\ from"
#: A sign between two matrices → the same in LaTeX.
LATEX_SIGNS = {"": r"\qquad", "·": "", "+": "+", "=": "=", "σ→": r"\xrightarrow{\sigma}"}


@dataclass(frozen=True, eq=False)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    #: For a matrix: its numbers without the names.
    values: Array | None = None
    exact: bool = True
    #: Among several matrices: its name, and the sign that stands before it, such as · or =.
    title: str = ""
    sign: str = ""
    #: For a matrix on the blackboard: its name in LaTeX, the row and the column pointed at, and their sums.
    symbol: str = ""
    marked: tuple[int | None, int | None] = (None, None)
    sums: tuple[Array | None, Array | None] = (None, None)

    @classmethod
    def from_matrix(
        cls, values: Array, names: Sequence[str], columns: Sequence[str] | None = None, exact: bool = True
    ) -> "Table":
        header = [MATRIX_CORNER, *names] if columns is None else ["node", *columns]
        return cls(
            header, [[name, *row] for name, row in zip(names, values.tolist(), strict=True)], values, exact
        )

    def csv(self) -> str:
        return csv_text([self.header, *self.rows])

    def latex(self) -> str:
        """A matrix needs amsmath; a table needs nothing."""
        if self.values is None:
            head, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in (self.header, *self.rows))
            start = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
            text = "\n".join([start, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"])
            advice = _(
                "Some names are not in Latin-1. Compile with XeLaTeX or LuaLaTeX, and a font that has them."
            )
            return text if max(text) <= "\xff" else f"% {advice}\n{text}"
        lines = " \\\\\n".join(" & ".join(row) for row in self.latex_cells())
        if (width := self.values.shape[1]) > 10:  # more than bmatrix takes
            return f"\\left[\\begin{{array}}{{*{{{width}}}{{c}}}}\n{lines}\n\\end{{array}}\\right]"
        return f"\\begin{{bmatrix}}\n{lines}\n\\end{{bmatrix}}"

    def latex_cells(self) -> list[list[str]]:
        write = cache(
            lambda value: (
                format_exact(value, latex=True) if self.exact else format_decimal(value, 4, latex=True)
            )
        )
        return [list(map(write, row)) for row in np.asarray(self.values).tolist()]

    def markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


def tables_to_csv(tables: Sequence[Table]) -> str:
    """Several stand one under another, each below its name."""
    if len(tables) == 1:
        return tables[0].csv()
    return "\n".join(csv_text([[table.title]]) + table.csv() for table in tables)


def tables_to_latex(tables: Sequence[Table]) -> str:
    """Several follow one another, each under a comment with its name."""
    if len(tables) == 1:
        return tables[0].latex() + "\n"
    signs = ["", *(LATEX_SIGNS[table.sign] for table in tables[1:])]
    return "".join(
        f"{sign} % {table.title}\n{table.latex()}\n".lstrip()
        for sign, table in zip(signs, tables, strict=True)
    )


def tables_to_numpy(tables: Sequence[Table]) -> bytes:
    """One matrix as .npy, and several as .npz, by name."""
    buffer = io.BytesIO()
    if len(tables) == 1:
        np.save(buffer, np.asarray(tables[0].values), allow_pickle=False)
    else:
        np.savez(buffer, allow_pickle=False, **{table.title: np.asarray(table.values) for table in tables})
    return buffer.getvalue()


def _latex_cell(cell: Any) -> str:
    return signs_to_commands(escape_latex(format_decimal(cell, 4) if isinstance(cell, float) else str(cell)))


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which our reader takes off again."""

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return repr(float(value)).removesuffix(".0")
        risky = (
            isinstance(value, str) and re.match(r"'*[-=+@]", value) and not re.fullmatch(r"-[\d.]+", value)
        )
        return f"'{value}" if risky else value

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return buffer.getvalue()
