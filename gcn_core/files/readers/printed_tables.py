"""Turn tables in other notations into plain ones: LaTeX, linked lists, and what R and SciPy print."""

import re

from gcn_core.errors import ExplorerError
from gcn_core.files.readers.delimited import sample_lines
from gcn_core.files.readers.numbers import evaluate_notation
from gcn_core.text.translation import N_, _

TRUNCATED_PRINT = N_(
    "Dots stand for rows or columns that were not printed. Save the whole array, as with numpy.save."
)
_SCALED_MATRIX = N_(
    "A factor, a power or another term stands beside this matrix. Paste its own numbers, worked out."
)
_LATEX_TABLE = re.compile(
    r"""
    \\begin\{ (?P<environment> \w*matrix\*? | array | tabular ) \} (?:\[\w+\])?
    (?P<body> .*? )
    \\end\{ (?P=environment) \}
    """,
    re.VERBOSE | re.DOTALL,
)
_LATEX_COMMENT = re.compile(r"(?<!\\)%.*")
#: What may stand round a matrix without changing its value.
_LATEX_SURROUNDINGS = re.compile(
    r"""
      \\(left|right)\W                                          # brackets
    | \\[\[\]] | \$                                             # the start or the end of a formula
    | \\(begin|end)\{(equation|align|displaymath)\*?\}
    """,
    re.VERBOSE,
)
_ENDS_IN_FACTOR = re.compile(r"(^|=)[^=\n]*[\d}-]$")
_STARTS_WITH_TERM = re.compile(r"[-+^\d]")
_LATEX_COLUMN_STYLES = re.compile(r"\s*\{(?:[^{}]|\{[^{}]*\})*\}")
_LATEX_DOTS = re.compile(r"\\[lcvd]?dots")
_LATEX_ROW_END = re.compile(r"\\\\(?:\[[^\]]*\])?|\\cr\b")
#: These are applied to a row in this order. What is left after them is the cells' text.
_LATEX_REPLACEMENTS = (
    # Rules, styles and spaces become one space.
    (r"\\(?:hline|[a-z]+rule|displaystyle|[,;! ])|\\cline\{.*?\}|[$~]", " "),
    # \sqrt{2} becomes √2.
    (r"\\sqrt\s*(?:\{([\d.]+)\}|(\d))", r"√\1\2"),
    # \frac{1}{2} and \frac12 become 1/2.
    (r"\\[dt]?frac\s*(?:\{([^{}]*)\}|(\d))\s*(?:\{([^{}]*)\}|(\d))", r"\1\2/\3\4"),
    # \times 10 becomes ×10.
    (r"\s*\\(?:times|cdot)\s*10", "×10"),
    # Fonts and braces go.
    (r"\\(?:text|math)\w*|(?<!\\)[{}]", ""),
    # An escaped character becomes itself.
    (r"\\([%&_#])", r"\1"),
)
#: The line above a matrix by which MATLAB says that all its numbers are scaled.
_MATLAB_SCALE_FACTOR = re.compile(r"^ *1\.0e[-+]\d+ \*$", re.MULTILINE)
#: The link and the end of a textbook's linked list, such as "A -> B -> NULL".
_LIST_LINK = re.compile(r" *(?:->|→|:) *")
_LIST_END = re.compile(r" *(->|→|:) *(null|none|nil|[∧^/]) *$", re.IGNORECASE)
#: One entry of a sparse matrix as SciPy prints it, and the line that stands for those that it leaves out.
_SCIPY_ENTRY = re.compile(r"^ *\((\d+), (\d+)\)\t(\S+) *$", re.MULTILINE)
_SCIPY_OMISSION = re.compile(r"^ *:\t:", re.MULTILINE)
#: R prints [,1] above the first column of a matrix, and [1,] beside its first row.
_R_FIRST_COLUMN = re.compile(r"\s*\[,1\]")
_R_INDEX = re.compile(r"\[(\d*),(\d*)\]")


def to_plain_table(text: str) -> tuple[str, str | None]:
    """Rewrite a table in another notation as delimited text, and return any ``input_format`` that it tells.

    Any other text stays as it is.
    """
    if "\\begin{" in text[:2000] and _LATEX_TABLE.search(latex := _LATEX_COMMENT.sub("", text)):
        return _from_latex(latex)
    if _MATLAB_SCALE_FACTOR.search(text[:200]):
        raise ExplorerError(_(_SCALED_MATRIX))
    lines = sample_lines(text)
    if lines and all(_LIST_END.search(line) for line in lines):
        rows = [_LIST_LINK.sub("\t", _LIST_END.sub("", line)) for line in text.split("\n")]
        return "\n".join(rows), "adjlist"
    if _SCIPY_ENTRY.search(text[:2000]):
        if _SCIPY_OMISSION.search(text):
            raise ExplorerError(_(TRUNCATED_PRINT))
        rows = ["\t".join(entry) for entry in _SCIPY_ENTRY.findall(text)]
        return "row\tcol\tweight\n" + "\n".join(rows), "edges"
    if _R_FIRST_COLUMN.match(text):
        return _R_INDEX.sub(r"\1\2", text), "matrix"
    return _split_single_line(text), None


def _split_single_line(text: str) -> str:
    """Give a line to each of the rows that were typed on one, as in "0 1; 1 0" or "A B, B C, C D"."""
    line = text.strip(" \n;")
    if "\n" in line:
        return text
    rows = line.split(";")
    if len(rows) >= 2 and all(re.search(r"\S[ ,]+\S", row) for row in rows):
        return "\n".join(rows)
    rows = line.split(",")
    if len(rows) >= 3 and all(re.search(r"\S +\S", row) for row in rows):  # Two could be "Ann Lee, Bob Ray".
        return "\n".join(rows)
    return text


def _from_latex(text: str) -> tuple[str, str | None]:
    before, environment, body, after, *other_tables = _LATEX_TABLE.split(text)
    if other_tables:
        raise ExplorerError(_("This LaTeX holds several matrices. Keep only the adjacency matrix."))
    before, after = (_LATEX_SURROUNDINGS.sub("", part).strip() for part in (before, after))
    is_matrix = environment != "tabular"
    if is_matrix and (_ENDS_IN_FACTOR.search(before) or _STARTS_WITH_TERM.match(after)):
        raise ExplorerError(_(_SCALED_MATRIX))
    if environment in ("array", "tabular"):
        body = _LATEX_COLUMN_STYLES.sub("", body, count=1)
    if _LATEX_DOTS.search(body):
        raise ExplorerError(_(TRUNCATED_PRINT))
    rows = []
    for row in _LATEX_ROW_END.split(body):
        row = re.sub(r"(?<!\\)&", "\t", " ".join(row.split()))
        for pattern, replacement in _LATEX_REPLACEMENTS:
            row = re.sub(pattern, replacement, row)
        rows.append("\t".join(evaluate_notation(cell.strip()) for cell in row.split("\t")))
    return "\n".join(rows), "matrix" if is_matrix else None
