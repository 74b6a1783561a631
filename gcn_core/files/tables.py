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
from gcn_core.text.notation import decimal, exact, latex_text

#: The corner of a saved matrix. It tells people, and our reader, that column j sends to row i.
CORNER = "to \\ from"


@dataclass(frozen=True, eq=False)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    #: For a matrix: its numbers without the names.
    values: Array | None = None
    exact: bool = True

    @classmethod
    def of_matrix(
        cls, values: Array, names: Sequence[str], columns: Sequence[str] | None = None, exact: bool = True
    ) -> "Table":
        header = [CORNER, *names] if columns is None else ["node", *columns]
        return cls(
            header, [[name, *row] for name, row in zip(names, values.tolist(), strict=True)], values, exact
        )

    def csv(self) -> str:
        return csv_text([self.header, *self.rows])

    def npy(self) -> bytes:
        buffer = io.BytesIO()
        np.save(buffer, np.asarray(self.values), allow_pickle=False)
        return buffer.getvalue()

    def latex(self) -> str:
        """A matrix needs amsmath; a table needs nothing."""
        if self.values is None:
            head, *body = (
                " & ".join(latex_text(str(cell)).replace("±", r"$\pm$") for cell in row) + r" \\"
                for row in (self.header, *self.rows)
            )
            start = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
            return "\n".join([start, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"])
        write = cache(lambda value: exact(value, latex=True) if self.exact else decimal(value, 4, latex=True))
        lines = " \\\\\n".join(" & ".join(map(write, row)) for row in self.values.tolist())
        if (width := self.values.shape[1]) > 10:  # more than bmatrix takes
            return f"\\left[\\begin{{array}}{{*{{{width}}}{{c}}}}\n{lines}\n\\end{{array}}\\right]"
        return f"\\begin{{bmatrix}}\n{lines}\n\\end{{bmatrix}}"

    def markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)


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
